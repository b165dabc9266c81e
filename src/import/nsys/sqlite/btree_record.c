/* Pages, cells and records, as sqlite.org/fileformat2.html describes them. */
#include "import/nsys/sqlite/btree_record.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "import/nsys/sqlite/record_fields.h"
#include "import/nsys/sqlite/record_layout.h"

enum {
    FILE_HEADER_BYTES = 100
};

_Noreturn void btree_fail(const record_plan *plan, uint32_t page, const char *problem)
{
    fail(FAULT_INPUT, "%s is damaged: %s (table %s, page %" PRIu32 "); copy or export it again", plan->pages->path,
         problem, plan->table_name, page);
}

void btree_read_pages(const record_plan *plan, uint32_t first, size_t count, uint8_t *buffer)
{
    const page_file *pages = plan->pages;
    if (first == 0 || first > pages->page_count || count > pages->page_count - first + 1) {
        btree_fail(plan, first, "a page lies outside the file");
    }
    os_file_read_at(pages->file, (uint64_t)(first - 1) * pages->page_bytes, buffer, count * pages->page_bytes);
}

btree_page btree_parse_page(const record_plan *plan, uint32_t number, const uint8_t *bytes)
{
    const uint8_t *header = bytes + (number == 1 ? FILE_HEADER_BYTES : 0);
    btree_page page = {number, bytes, header[0], big_endian_16(header + 3), NULL};
    if (page.type != PAGE_TABLE_LEAF && page.type != PAGE_TABLE_INTERIOR) {
        btree_fail(plan, number, "a page is of the wrong kind");
    }
    page.cell_offsets = header + (page.type == PAGE_TABLE_LEAF ? 8 : 12);
    if ((size_t)(page.cell_offsets - bytes) + page.cell_count * 2 > plan->pages->usable_bytes) {
        btree_fail(plan, number, "a page lists more rows than it can hold");
    }
    return page;
}

static inline const uint8_t *cell_at(const record_plan *plan, const btree_page *page, size_t cell)
{
    size_t offset = big_endian_16(page->cell_offsets + cell * 2);
    if (offset >= plan->pages->usable_bytes || page->bytes + offset < page->cell_offsets) {
        btree_fail(plan, page->number, "a row lies outside its page");
    }
    return page->bytes + offset;
}

int64_t btree_cell_key(const record_plan *plan, const btree_page *page, size_t cell)
{
    const uint8_t *next = cell_at(plan, page, cell);
    if (page->type == PAGE_TABLE_INTERIOR) {
        next += 4;
    } else {
        read_varint(&next);
    }
    return (int64_t)read_varint(&next);
}

uint32_t btree_child(const record_plan *plan, const btree_page *page, size_t cell)
{
    return big_endian_32(cell == page->cell_count ? page->cell_offsets - 4 : cell_at(plan, page, cell));
}

/* Returns false if the record contradicts its own length. */
static inline bool decode_record(const record_plan *plan, const uint8_t *record, size_t length, int64_t rowid,
                                 column_chunk *chunk, size_t row)
{
    const field_target *target = plan->targets;
    const field_target *last = target + plan->target_count;
    for (; target < last && target->field == FIELD_ROWID; target++) {
        chunk_put_int(chunk, target->column, row, rowid);
    }
    const uint8_t *header = record;
    uint64_t offset = read_varint(&header);
    if (offset > length) {
        return false;
    }
    const uint8_t *header_end = record + offset;
    for (int field = 0; target < last && header < header_end; field++) {
        uint64_t serial = *header < 0x80 ? *header++ : read_varint(&header);
        uint64_t size = serial_size(serial);
        if (size > length - offset) {
            return false;
        }
        for (; target < last && target->field == field; target++) {
            put_field(chunk, target->column, row, serial, record + offset, size);
        }
        offset += size;
    }
    /* Rows written before a column was added lack it. */
    for (; target < last; target++) {
        chunk_put_null(chunk, target->column, row);
    }
    return header <= header_end;
}

/* Joins a record that goes on in a chain of overflow pages. */
static uint8_t *gather_record(const record_plan *plan, const btree_page *leaf, const uint8_t *start, uint64_t length,
                              arena *scratch)
{
    const page_file *pages = plan->pages;
    size_t carried = pages->usable_bytes - 4;
    size_t least = (pages->usable_bytes - 12) * 32 / 255 - 23;
    size_t local = least + (size_t)((length - least) % carried);
    local = local <= pages->usable_bytes - 35 ? local : least;
    if (length > INT32_MAX || length / carried > pages->page_count ||
        (size_t)(start - leaf->bytes) + local + 4 > pages->usable_bytes) {
        btree_fail(plan, leaf->number, "a row is longer than the file allows");
    }
    uint8_t *record = arena_alloc(scratch, (size_t)length + PAGE_SLACK_BYTES, 1);
    uint8_t *overflow = arena_alloc(scratch, pages->page_bytes, 1);
    memcpy(record, start, local);
    uint32_t next = big_endian_32(start + local);
    for (size_t done = local; done < length; done += carried) {
        btree_read_pages(plan, next, 1, overflow);
        memcpy(record + done, overflow + 4, min_size(carried, (size_t)length - done));
        next = big_endian_32(overflow);
    }
    return record;
}

static void decode_cell(const record_plan *plan, const btree_page *leaf, size_t cell, column_chunk *chunk, size_t row)
{
    size_t usable = plan->pages->usable_bytes;
    const uint8_t *record = cell_at(plan, leaf, cell);
    uint64_t length = read_varint(&record);
    int64_t rowid = (int64_t)read_varint(&record);
    arena *joined = NULL;
    if (length > usable - 35) {
        joined = arena_new(chunk->scratch);
        record = gather_record(plan, leaf, record, length, joined);
    } else if ((size_t)(record - leaf->bytes) + length > usable) {
        btree_fail(plan, leaf->number, "a row runs past the end of its page");
    }
    if (!decode_record(plan, record, (size_t)length, rowid, chunk, row)) {
        btree_fail(plan, leaf->number, "a row's fields do not fit its length");
    }
    arena_free(joined);
}

/* Returns false if a record does not lie whole in the page. */
static bool locate_records(const record_plan *plan, const btree_page *leaf, size_t first, record_block *block)
{
    size_t usable = plan->pages->usable_bytes;
    bool are_whole = true;
    for (size_t i = 0; i < block->count; i++) {
        const uint8_t *record = cell_at(plan, leaf, first + i);
        uint64_t length = read_varint(&record);
        read_varint(&record);
        are_whole &= length <= usable - 35 && (size_t)(record - leaf->bytes) + length <= usable;
        block->bytes[i] = record;
        block->length[i] = (uint32_t)length;
    }
    return are_whole;
}

void btree_decode_leaf(const record_plan *plan, layout_cache *layouts, const btree_page *leaf, column_chunk *chunk,
                       size_t first_row)
{
    record_block block;
    for (size_t first = 0; first < leaf->cell_count; first += BLOCK_RECORDS) {
        block.count = min_size(BLOCK_RECORDS, leaf->cell_count - first);
        bool is_done = layouts && locate_records(plan, leaf, first, &block) &&
                       layouts_decode(layouts, &block, chunk, first_row + first);
        for (size_t cell = first; !is_done && cell < first + block.count; cell++) {
            decode_cell(plan, leaf, cell, chunk, first_row + cell);
        }
    }
}
