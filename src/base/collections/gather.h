/* Collecting items from millions of rows, on all cores, in the order of the rows. */
#ifndef NSIFT_BASE_GATHER_H
#define NSIFT_BASE_GATHER_H

#include "base/text/writer.h"

typedef struct {
    void *items;
    size_t count;
} gathered;

/* `collect` is called as by parallel_spans, and writes the bytes of its items to `found`. */
gathered gather_from_rows(arena *memory, size_t row_count, size_t item_size,
                          void (*collect)(const void *context, size_t first, size_t end, writer *found),
                          const void *context);

#endif
