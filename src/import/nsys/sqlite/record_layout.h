/* The fast way to decode records. Rows of an event table have few distinct headers, so where each wanted field lies is
 * worked out once for a header and remembered. */
#ifndef NSIFT_IMPORT_NSYS_SQLITE_RECORD_LAYOUT_H
#define NSIFT_IMPORT_NSYS_SQLITE_RECORD_LAYOUT_H

#include "import/nsys/sqlite/btree_record.h"

enum {
    BLOCK_RECORDS = 64
};

/* Records of consecutive rows. Each step runs over the whole block, so that the processor overlaps the rows' work. */
typedef struct {
    size_t count;
    const uint8_t *bytes[BLOCK_RECORDS];
    uint32_t length[BLOCK_RECORDS];
} record_block;

/* For one thread. NULL if the plan is not suited. */
layout_cache *layout_cache_new(arena *memory, const record_plan *plan, const table_request *table);

/* Fills the chunk's rows from `first_row` on. Returns false, filling none, if a header is unusual or damaged. */
bool layouts_decode(layout_cache *cache, const record_block *block, column_chunk *chunk, size_t first_row);

#endif
