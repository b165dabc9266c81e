/* Putting stored rows in time order, one column at a time, so that a table is never held twice. */
#include "base/task.h"
#include "model/derive.h"

typedef struct {
    size_t kept; /* Then the place of the span's first key. */
    size_t rejected;
    interval span;
} span_tally;

typedef struct {
    row_judge judge;
    const void *context;
    span_tally *tallies;
    keyed_row *keys;
} ordering_job;

static void tally_span(void *context, size_t first, size_t end)
{
    ordering_job job = *(const ordering_job *)context;
    span_tally tally = {.span = EMPTY_SPAN};
    for (size_t row = first; row < end; row++) {
        interval times = {0};
        row_fate fate = job.judge(job.context, row, &times);
        tally.kept += fate == ROW_KEPT;
        tally.rejected += fate == ROW_REJECTED;
        if (fate == ROW_KEPT) {
            tally.span = interval_hull(tally.span, times);
        }
    }
    job.tallies[first / ROWS_PER_SPAN] = tally;
}

static void key_span(void *context, size_t first, size_t end)
{
    ordering_job job = *(const ordering_job *)context;
    keyed_row *next = job.keys + job.tallies[first / ROWS_PER_SPAN].kept;
    for (size_t row = first; row < end; row++) {
        interval times = {0};
        if (job.judge(job.context, row, &times) == ROW_KEPT) {
            *next++ = (keyed_row){times.start_ns, (uint32_t)row};
        }
    }
}

ordered_rows order_rows(arena *scratch, size_t row_count, row_judge judge, const void *context)
{
    ordering_job job = {judge, context, NEW_ARRAY(scratch, span_tally, span_count(row_count)), NULL};
    parallel_spans(row_count, tally_span, &job);
    ordered_rows ordered = {.span = EMPTY_SPAN};
    for (span_tally *tally = job.tallies; tally < job.tallies + span_count(row_count); tally++) {
        size_t kept = tally->kept;
        tally->kept = ordered.count;
        ordered.count += kept;
        ordered.rejected += tally->rejected;
        ordered.span = interval_hull(ordered.span, tally->span);
    }
    ordered.span = ordered.count > 0 ? ordered.span : (interval){0, 0};
    job.keys = NEW_ARRAY(scratch, keyed_row, ordered.count);
    parallel_spans(row_count, key_span, &job);
    sort_keyed_rows(scratch, job.keys, ordered.count);
    ordered.keys = job.keys;
    return ordered;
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

row_list rows_in_order(arena *memory, arena *scratch, ordered_rows ordered)
{
    rows_job job = {ordered.keys, NEW_ARRAY(memory, uint32_t, ordered.count)};
    parallel_spans(ordered.count, copy_rows, &job);
    arena_release(scratch, ordered.keys, ordered.count, sizeof(keyed_row));
    return (row_list){job.rows, ordered.count};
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
    for (size_t row = first; row < end; row++) {
        if (job.item_size == sizeof(int64_t)) {
            ((int64_t *)job.to)[row] = ((const int64_t *)job.from)[job.order[row]];
        } else if (job.item_size == sizeof(uint32_t)) {
            ((uint32_t *)job.to)[row] = ((const uint32_t *)job.from)[job.order[row]];
        } else {
            ((uint8_t *)job.to)[row] = ((const uint8_t *)job.from)[job.order[row]];
        }
    }
}

void *column_reorder(profile *capture, arena *scratch, void *stored, size_t stored_count, size_t item_size,
                     row_list order)
{
    reorder_job job = {stored, arena_alloc(capture->memory, order.count, item_size), item_size, order.items};
    parallel_spans(order.count, reorder_span, &job);
    arena_release(scratch, stored, stored_count, item_size);
    return job.to;
}
