/* Putting stored columns in time order, one at a time, so that a table is never held twice. */
#include "base/task.h"
#include "model/derive.h"

enum {
    ROWS_PER_PART = 256 * 1024
};

typedef struct {
    const void *from;
    void *to;
    size_t item_size;
    row_list order;
} reorder_job;

static void reorder_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    const reorder_job *job = context;
    const uint32_t *order = job->order.items;
    size_t end = min_size((part + 1) * ROWS_PER_PART, job->order.count);
    for (size_t row = part * ROWS_PER_PART; row < end; row++) {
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
    parallel_for(NULL, (order.count + ROWS_PER_PART - 1) / ROWS_PER_PART, reorder_part, &job);
    arena_release(scratch, stored, stored_count, item_size);
    return job.to;
}

uint32_t *rows_of_keys(arena *memory, arena *scratch, keyed_row *keys, size_t count, size_t capacity)
{
    uint32_t *rows = NEW_ARRAY(memory, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = keys[i].row;
    }
    arena_release(scratch, keys, capacity, sizeof *keys);
    return rows;
}
