/* Launch correlation, as nsys does it. */
#include "compat/launches.h"

#include <stdatomic.h>

#include "base/collections/gather.h"
#include "base/collections/search.h"
#include "base/error.h"
#include "base/threads/task.h"

const gpu_columns *gpu_columns_of(const nsys_job *job, op_kind kind)
{
    const stored_tables *stored = job->stored;
    return kind == OP_KERNEL ? &stored->kernels.gpu : kind == OP_COPY ? &stored->copies.gpu : &stored->memsets.gpu;
}

const uint32_t *green_contexts_of(const nsys_job *job, op_kind kind)
{
    if (kind == OP_KERNEL) {
        return job->stored->kernels.green_context;
    }
    return kind == OP_COPY ? job->stored->copies.green_context : job->stored->memsets.green_context;
}

row_list select_ops(const nsys_job *job, op_kind kind)
{
    static const event_table tables[] = {
        [OP_KERNEL] = CUDA_EVENTS(kernels),
        [OP_COPY] = CUDA_EVENTS(copies),
        [OP_MEMSET] = CUDA_EVENTS(memsets),
    };
    return job_select(job, tables[kind]);
}

row_list select_calls(const nsys_job *job)
{
    return job_select(job, (event_table)HOST_EVENTS(api));
}

static uint64_t process_key(int64_t global_id, launch_matching matching)
{
    return matching == WITHIN_PROCESS ? (uint64_t)global_process(global_id) : 0;
}

/* Rises with a process's ids, as they do through a capture, so that each search starts near its answer. */
static int64_t join_key(uint64_t process, int64_t correlation)
{
    return (int64_t)(((uint64_t)correlation + (hash_mix(process, 0) << 32)) & INT64_MAX);
}

typedef struct {
    const gpu_columns *gpu;
    const stored_calls *api;
    op_kind kind;
    launch_matching matching;
    row_list ops;
    row_list calls;
    int64_t *keys; /* By place in `ops`. */
    sorted_rows sorted;
    atomic_size_t *total; /* Of the launches found. */
} launch_join;

static void key_ops(void *context, size_t first, size_t end)
{
    launch_join join = *(const launch_join *)context;
    for (size_t place = first; place < end; place++) {
        uint32_t op = join.ops.items[place];
        int64_t id = join.gpu->correlation[op];
        join.keys[place] = id == NO_VALUE ? id : join_key(process_key(join.gpu->global_pid[op], join.matching), id);
    }
}

static inline int64_t key_at(const void *context, size_t at)
{
    const launch_join *join = context;
    return join->keys[join->sorted.items[at]];
}

static void join_calls(const void *context, size_t first, size_t end, writer *found)
{
    launch_join join = *(const launch_join *)context;
    size_t last_places[64] = {0}; /* By process, roughly. */
    for (size_t i = first; i < end; i++) {
        uint32_t call = join.calls.items[i];
        int64_t correlation = join.api->correlation[call];
        uint64_t process = process_key(join.api->global_tid[call], join.matching);
        int64_t key = join_key(process, correlation);
        size_t *near = &last_places[process % COUNT_OF(last_places)];
        *near = search_from(&join, join.sorted.count, key_at, key, *near);
        for (size_t at = *near; at < join.sorted.count && key_at(&join, at) == key; at++) {
            uint32_t op = join.ops.items[join.sorted.items[at]];
            if (join.gpu->correlation[op] == correlation &&
                process_key(join.gpu->global_pid[op], join.matching) == process) {
                write_bytes(found, &(launch){call, op, join.kind}, sizeof(launch));
            }
        }
        if (*join.total + found->length / sizeof(launch) >= NO_ID / 2) {
            fail(FAULT_INPUT, "too many calls and GPU operations share their correlation ids");
        }
    }
    *join.total += found->length / sizeof(launch);
}

void find_launches(const nsys_job *job, op_kind kind, row_list calls, launch_matching matching, launch_list *found)
{
    arena *scratch = arena_new(job->memory);
    atomic_size_t total = found->count;
    launch_join join = {gpu_columns_of(job, kind), &job->stored->api, kind, matching, select_ops(job, kind), calls};
    join.total = &total;
    join.keys = UNSET_ARRAY(scratch, int64_t, join.ops.count);
    parallel_spans(join.ops.count, key_ops, &join);
    join.sorted = sort_by_column(scratch, join.keys, join.ops.count);
    gathered added = gather_from_rows(scratch, join.ops.count > 0 ? calls.count : 0, sizeof(launch), join_calls, &join);
    found->items = arena_resize(job->memory, found->items, found->capacity, total, sizeof(launch));
    memcpy(found->items + found->count, added.items, added.count * sizeof(launch));
    found->count = total;
    found->capacity = total;
    arena_free(scratch);
}

launch_timeline timeline_of(const nsys_job *job, launch_list launches)
{
    const stored_calls *api = &job->stored->api;
    size_t count = launches.count;
    arena *scratch = arena_new(job->memory);
    keyed_row *order = UNSET_ARRAY(scratch, keyed_row, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = (keyed_row){api->start_ns[launches.items[i].call], (uint32_t)i};
    }
    sort_keyed_rows(scratch, order, count);
    key_index threads = {.memory = job->memory};
    uint32_t *thread = UNSET_ARRAY(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        thread[i] = key_index_add(&threads, (uint64_t)api->global_tid[launches.items[order[i].row].call], 0);
    }
    row_buckets by_thread = bucket_rows(job->memory, thread, count, threads.keys.count);
    launch *sorted = UNSET_ARRAY(job->memory, launch, count);
    interval *calls = UNSET_ARRAY(job->memory, interval, count);
    int64_t *latest_end_ns = UNSET_ARRAY(job->memory, int64_t, count);
    for (size_t t = 0; t < threads.keys.count; t++) {
        int64_t latest_ns = INT64_MIN;
        for (size_t i = by_thread.first[t]; i < by_thread.first[t + 1]; i++) {
            sorted[i] = launches.items[order[by_thread.rows[i]].row];
            calls[i] = (interval){api->start_ns[sorted[i].call], api->end_ns[sorted[i].call]};
            latest_ns = max_i64(latest_ns, calls[i].end_ns);
            latest_end_ns[i] = latest_ns;
        }
    }
    arena_free(scratch);
    arena_release(job->memory, launches.items, launches.capacity, sizeof(launch));
    return (launch_timeline){count, sorted, calls, latest_end_ns, threads, by_thread.first};
}

/* The first launch in [low, high) that starts at `time_ns` or later, or `high`. It is usually near `low`. */
static size_t first_starting(const launch_timeline *timeline, size_t low, size_t high, int64_t time_ns)
{
    size_t reach = 0;
    while (low + reach < high && timeline->calls[low + reach].start_ns < time_ns) {
        reach = reach * 2 + 1;
    }
    for (size_t count = min_size(reach, high - low); count > 0;) {
        size_t half = count / 2;
        bool is_earlier = timeline->calls[low + half].start_ns < time_ns;
        low = is_earlier ? low + half + 1 : low;
        count = is_earlier ? count - half - 1 : half;
    }
    return low;
}

timeline_slice timeline_within(const launch_timeline *timeline, timeline_cursor *cursor, int64_t thread, interval span)
{
    timeline_position *at = &cursor->recent[(uint64_t)thread % COUNT_OF(cursor->recent)];
    if (!at->is_set || at->thread != thread) {
        uint32_t t = key_index_find(&timeline->threads, (uint64_t)thread, 0);
        size_t low = t == NO_ID ? 0 : timeline->first[t];
        *at = (timeline_position){true, thread, low, t == NO_ID ? 0 : timeline->first[t + 1], low};
    }
    bool is_ahead = at->last > at->low && timeline->calls[at->last - 1].start_ns >= span.start_ns;
    at->last = first_starting(timeline, is_ahead ? at->low : at->last, at->high, span.start_ns);
    size_t end = first_starting(timeline, at->last, at->high, add_saturating(span.end_ns, 1));
    size_t unsure = end;
    while (unsure > at->last && timeline->latest_end_ns[unsure - 1] > span.end_ns) {
        unsure--;
    }
    return (timeline_slice){at->last, unsure, end};
}
