/* Pages, cells and records, as sqlite.org/fileformat2.html describes them. */
#include "import/sqlite/btree_record.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

enum {
    FILE_HEADER_BYTES = 100,
    SERIAL_NULL = 0,
    SERIAL_LAST_INTEGER = 6,
    SERIAL_REAL = 7,
    SERIAL_ZERO = 8,
    SERIAL_ONE = 9,
    SERIAL_FIRST_BLOB = 12,
    MOST_PLAIN_FIELDS = 64,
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

/* Reads at most nine bytes; the caller checks where it ended. */
static inline uint64_t read_varint(const uint8_t **next)
{
    const uint8_t *bytes = *next;
    uint64_t number = 0;
    for (int i = 0; i < 8; i++) {
        number = number << 7 | (bytes[i] & 0x7f);
        if (bytes[i] < 0x80) {
            *next = bytes + i + 1;
            return number;
        }
    }
    *next = bytes + 9;
    return number << 8 | bytes[8];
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

static inline uint64_t serial_size(uint64_t serial)
{
    static const uint8_t sizes[SERIAL_FIRST_BLOB] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};
    return serial < SERIAL_FIRST_BLOB ? sizes[serial] : (serial - SERIAL_FIRST_BLOB) / 2;
}

static inline uint64_t big_endian_64(const uint8_t *bytes)
{
    return (uint64_t)bytes[0] << 56 | (uint64_t)bytes[1] << 48 | (uint64_t)bytes[2] << 40 | (uint64_t)bytes[3] << 32 |
           (uint64_t)bytes[4] << 24 | (uint64_t)bytes[5] << 16 | (uint64_t)bytes[6] << 8 | bytes[7];
}

static inline void put_field(column_chunk *chunk, size_t column, size_t row, uint64_t serial, const uint8_t *bytes,
                             uint64_t size)
{
    if (serial != SERIAL_NULL && serial <= SERIAL_LAST_INTEGER) {
        chunk_put_int(chunk, column, row, (int64_t)big_endian_64(bytes) >> (64 - 8 * size));
    } else if (serial == SERIAL_ZERO || serial == SERIAL_ONE) {
        chunk_put_int(chunk, column, row, serial == SERIAL_ONE);
    } else if (serial >= SERIAL_FIRST_BLOB) {
        chunk_put_text(chunk, column, row, bytes, (size_t)size);
    } else if (serial == SERIAL_REAL) {
        uint64_t bits = big_endian_64(bytes);
        double real = 0;
        memcpy(&real, &bits, sizeof real);
        chunk_put_real(chunk, column, row, real);
    } else {
        chunk_put_null(chunk, column, row);
    }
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

/* What decode_plain_record needs, copied out of the plan and the chunk so that it stays in registers and cache. */
typedef struct {
    size_t field_count; /* 0 if the table is not suited. */
    size_t target_count;
    struct {
        size_t field;
        size_t column;
        column_type type;
        void *cells; /* At the chunk's first row. */
    } targets[MOST_PLAIN_FIELDS];
    uint8_t sizes[0x80];
} plain_plan;

static void prepare_plain_plan(const record_plan *plan, const column_chunk *chunk, plain_plan *plain)
{
    plain->field_count = 0;
    plain->target_count = plan->target_count;
    if (plan->target_count == 0 || plan->target_count > MOST_PLAIN_FIELDS || plan->targets[0].field == FIELD_ROWID ||
        plan->targets[plan->target_count - 1].field >= MOST_PLAIN_FIELDS) {
        return;
    }
    for (size_t i = 0; i < plan->target_count; i++) {
        const column_request *column = &chunk->table->columns[plan->targets[i].column];
        plain->targets[i].field = (size_t)plan->targets[i].field;
        plain->targets[i].column = plan->targets[i].column;
        plain->targets[i].type = column->type;
        plain->targets[i].cells = (char *)column->data + chunk->first_row * column_item_size(column->type);
        plain->field_count = plain->targets[i].field + 1;
    }
    for (size_t serial = 0; serial < sizeof plain->sizes; serial++) {
        plain->sizes[serial] = (uint8_t)serial_size(serial);
    }
}

/* The usual record, twice as fast as decode_record: every field's type is one byte, so all offsets come from one pass
 * and need one check. Returns false, having put nothing, for any other. */
static inline bool decode_plain_record(const plain_plan *plain, const uint8_t *record, size_t length,
                                       column_chunk *chunk, size_t row)
{
    size_t field_count = plain->field_count;
    size_t offset = record[0];
    if (field_count == 0 || offset <= field_count || offset > length) {
        return false;
    }
    uint16_t offsets[MOST_PLAIN_FIELDS];
    unsigned all_bits = record[0];
    for (size_t field = 0; field < field_count; field++) {
        offsets[field] = (uint16_t)offset;
        all_bits |= record[field + 1];
        offset += plain->sizes[record[field + 1] & 0x7f];
    }
    if (all_bits >= 0x80 || offset > length) {
        return false;
    }
    for (size_t i = 0; i < plain->target_count; i++) {
        unsigned serial = record[plain->targets[i].field + 1];
        const uint8_t *bytes = record + offsets[plain->targets[i].field];
        unsigned size = plain->sizes[serial];
        column_type type = plain->targets[i].type;
        if (type > COLUMN_U32 || serial > SERIAL_ONE || serial == SERIAL_REAL) {
            put_field(chunk, plain->targets[i].column, row, serial, bytes, size);
            continue;
        }
        int64_t integer = size > 0 ? (int64_t)big_endian_64(bytes) >> (64 - 8 * size) : serial == SERIAL_ONE;
        if (type == COLUMN_I64) {
            ((int64_t *)plain->targets[i].cells)[row] = serial == SERIAL_NULL ? NO_VALUE : integer;
        } else {
            ((uint32_t *)plain->targets[i].cells)[row] = serial == SERIAL_NULL ? NO_ID : (uint32_t)integer;
        }
    }
    return true;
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

static void decode_leaf(const record_plan *plan, const plain_plan *plain, const btree_page *leaf, column_chunk *chunk,
                        size_t first_row)
{
    size_t usable = plan->pages->usable_bytes;
    for (size_t cell = 0; cell < leaf->cell_count; cell++) {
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
        if (!decode_plain_record(plain, record, (size_t)length, chunk, first_row + cell) &&
            !decode_record(plan, record, (size_t)length, rowid, chunk, first_row + cell)) {
            btree_fail(plan, leaf->number, "a row's fields do not fit its length");
        }
        if (joined) {
            arena_free(joined);
        }
    }
}

void btree_decode_leaves(const record_plan *plan, const btree_page *leaves, size_t leaf_count, column_chunk *chunk)
{
    plain_plan plain;
    prepare_plain_plan(plan, chunk, &plain);
    size_t row = 0;
    for (const btree_page *leaf = leaves; leaf < leaves + leaf_count; leaf++) {
        decode_leaf(plan, &plain, leaf, chunk, row);
        row += leaf->cell_count;
    }
}
