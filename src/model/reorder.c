/* Putting stored columns in time order, one at a time, so that a table is never held twice. */
#include "base/task.h"
#include "model/derive.h"

typedef struct {
    const void *from;
    void *to;
    size_t item_size;
    row_list order;
} reorder_job;

static void reorder_part(void *context, size_t first, size_t end)
{
    const reorder_job *job = context;
    const uint32_t *order = job->order.items;
    for (size_t row = first; row < end; row++) {
        if (job->item_size == sizeof(int64_t)) {
            ((int64_t *)job->to)[row] = ((const int64_t *)job->from)[order[row]];
        } else if (job->item_size == sizeof(uint32_t)) {
            ((uint32_t *)job->to)[row] = ((const uint32_t *)job->from)[order[row]];
        } else {
            ((uint8_t *)job->to)[row] = ((const uint8_t *)job->from)[order[row]];
        }
    }
}

void *column_reorder(profile *capture, arena *scratch, void *stored, size_t stored_count, size_t item_size,
                     row_list order)
{
    reorder_job job = {stored, arena_alloc(capture->memory, order.count, item_size), item_size, order};
    parallel_spans(order.count, reorder_part, &job);
    arena_release(scratch, stored, stored_count, item_size);
    return job.to;
}

typedef struct {
    const keyed_row *keys;
    uint32_t *rows;
} rows_job;

static void copy_rows(void *context, size_t first, size_t end)
{
    const rows_job *job = context;
    for (size_t i = first; i < end; i++) {
        job->rows[i] = job->keys[i].row;
    }
}

uint32_t *rows_of_keys(arena *memory, arena *scratch, keyed_row *keys, size_t count, size_t capacity)
{
    rows_job job = {keys, NEW_ARRAY(memory, uint32_t, count)};
    parallel_spans(count, copy_rows, &job);
    arena_release(scratch, keys, capacity, sizeof *keys);
    return job.rows;
}
