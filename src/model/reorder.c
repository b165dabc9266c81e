/* Putting an importer's rows in time order, one column at a time, so that a table is never held twice. */
#include "base/threads/task.h"
#include "model/derive.h"

typedef struct {
    time_check (*check_rows)(void *context, size_t first, size_t end);
    void *context;
    time_check *checks; /* By span. */
} checking_job;

static void check_span(void *context, size_t first, size_t end)
{
    const checking_job *job = context;
    job->checks[first / ROWS_PER_SPAN] = job->check_rows(job->context, first, end);
}

time_check check_times(arena *scratch, size_t row_count,
                       time_check (*check_rows)(void *context, size_t first, size_t end), void *context)
{
    checking_job job = {check_rows, context, NEW_ARRAY(scratch, time_check, span_count(row_count))};
    parallel_spans(row_count, check_span, &job);
    time_check all = {.span = EMPTY_SPAN};
    for (const time_check *check = job.checks; check < job.checks + span_count(row_count); check++) {
        all.rejected += check->rejected;
        all.span = interval_hull(all.span, check->span);
    }
    all.span = all.span.start_ns <= all.span.end_ns ? all.span : (interval){0, 0};
    return all;
}

typedef struct {
    const void *from;
    void *to;
    size_t item_size;
    const uint32_t *order;
} reorder_job;

static void reorder_span(void *context, size_t first, size_t end)
{
    reorder_job job = *(const reorder_job *)context;
    if (job.item_size == sizeof(int64_t)) {
        for (size_t row = first; row < end; row++) {
            ((int64_t *)job.to)[row] = ((const int64_t *)job.from)[job.order[row]];
        }
    } else if (job.item_size == sizeof(uint32_t)) {
        for (size_t row = first; row < end; row++) {
            ((uint32_t *)job.to)[row] = ((const uint32_t *)job.from)[job.order[row]];
        }
    } else if (job.item_size == sizeof(gpu_op)) {
        for (size_t row = first; row < end; row++) {
            ((gpu_op *)job.to)[row] = ((const gpu_op *)job.from)[job.order[row]];
        }
    } else {
        for (size_t row = first; row < end; row++) {
            ((uint8_t *)job.to)[row] = ((const uint8_t *)job.from)[job.order[row]];
        }
    }
}

void *column_reorder(arena *memory, arena *scratch, void *given, size_t given_count, size_t item_size,
                     sorted_rows order)
{
    reorder_job job = {given, arena_alloc_unset(memory, order.count, item_size), item_size, order.items};
    parallel_spans(order.count, reorder_span, &job);
    arena_release(scratch, given, given_count, item_size);
    return job.to;
}
