/* Each span of rows collects its own items, which are then joined. */
#include "base/collections/gather.h"

#include "base/threads/task.h"

typedef struct {
    void (*collect)(const void *context, size_t first, size_t end, writer *found);
    const void *context;
    arena *scratch;
    writer *found; /* By span. */
} gather_job;

static void collect_span(void *context, size_t first, size_t end)
{
    const gather_job *job = context;
    writer found = {job->scratch};
    job->collect(job->context, first, end, &found);
    job->found[first / ROWS_PER_SPAN] = found;
}

gathered gather_from_rows(arena *memory, size_t row_count, size_t item_size,
                          void (*collect)(const void *context, size_t first, size_t end, writer *found),
                          const void *context)
{
    gather_job job = {collect, context, arena_new(memory)};
    job.found = NEW_ARRAY(job.scratch, writer, span_count(row_count));
    parallel_spans(row_count, collect_span, &job);
    size_t bytes = 0;
    for (size_t span = 0; span < span_count(row_count); span++) {
        bytes += job.found[span].length;
    }
    writer all = {.data = arena_alloc_unset(memory, bytes, 1), .capacity = bytes};
    for (size_t span = 0; span < span_count(row_count); span++) {
        write_bytes(&all, job.found[span].data, job.found[span].length);
    }
    arena_free(job.scratch);
    return (gathered){all.data, bytes / item_size};
}
