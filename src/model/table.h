/* What every table of the model shares. */
#ifndef NSIFT_MODEL_TABLE_H
#define NSIFT_MODEL_TABLE_H

#include "base/collections/sort.h"
#include "base/number.h"

#define NO_CODE UINT8_MAX /* A missing value in a uint8_t column. */

/* The parts of a profile that a command asks to have loaded. */
typedef uint64_t need_set;
#define NEED_BIT(position) ((need_set)1 << (position))

/* Indices into a table. */
typedef struct {
    const uint32_t *items;
    size_t count;
} row_list;

static inline row_list bucket_list(row_buckets buckets, size_t group)
{
    if (group == NO_ID) {
        return (row_list){0};
    }
    return (row_list){buckets.rows + buckets.first[group], buckets.first[group + 1] - buckets.first[group]};
}

#endif
