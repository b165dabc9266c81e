/* Decoding the rows of one leaf page. Every offset and length is checked against the page. */
#ifndef NSIFT_IMPORT_NSYS_SQLITE_BTREE_RECORD_H
#define NSIFT_IMPORT_NSYS_SQLITE_BTREE_RECORD_H

#include "import/nsys/column_chunk.h"
#include "import/nsys/sqlite/btree_scan.h"

enum {
    PAGE_TABLE_INTERIOR = 5,
    PAGE_TABLE_LEAF = 13,
    /* Buffers of pages end with this many readable bytes, so that a number can be read before its length is checked. */
    PAGE_SLACK_BYTES = 96,
};

/* A wanted field of the record and the request's column that it fills. */
typedef struct {
    int field;
    size_t column;
} field_target;

typedef struct {
    const page_file *pages;
    const char *table_name;
    const field_target *targets; /* By field, so FIELD_ROWID comes first. */
    size_t target_count;
} record_plan;

typedef struct {
    uint32_t number;
    const uint8_t *bytes;
    uint8_t type;
    size_t cell_count;
    const uint8_t *cell_offsets;
} btree_page;

_Noreturn void btree_fail(const record_plan *plan, uint32_t page, const char *problem);

void btree_read_pages(const record_plan *plan, uint32_t first, size_t count, uint8_t *buffer);

/* Checks the header of a page that has been read. */
btree_page btree_parse_page(const record_plan *plan, uint32_t number, const uint8_t *bytes);

/* The rowid of a leaf's cell, or the key of an interior one. */
int64_t btree_cell_key(const record_plan *plan, const btree_page *page, size_t cell);

/* The child of an interior page; the one after the last cell is the rightmost. */
uint32_t btree_child(const record_plan *plan, const btree_page *page, size_t cell);

typedef struct layout_cache layout_cache;

/* Fills the chunk's rows from `first_row` on. `layouts` (record_layout.h) may be NULL. */
void btree_decode_leaf(const record_plan *plan, layout_cache *layouts, const btree_page *leaf, column_chunk *chunk,
                       size_t first_row);

static inline uint32_t big_endian_16(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static inline uint32_t big_endian_32(const uint8_t *bytes)
{
    return big_endian_16(bytes) << 16 | big_endian_16(bytes + 2);
}

#endif
