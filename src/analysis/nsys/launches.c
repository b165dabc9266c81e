/* Launch correlation, as nsys does it. */
#include "analysis/nsys/launches.h"

#include "base/error.h"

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

/* One bit for each correlation id, modulo the size: most calls launch nothing, and this spares them the hash table. */
typedef struct {
    uint64_t *words;
    uint64_t mask;
} id_sieve;

static id_sieve sieve_for(arena *memory, size_t id_count)
{
    size_t bits = 64;
    while (bits / 64 < id_count) {
        bits *= 2;
    }
    return (id_sieve){NEW_ARRAY(memory, uint64_t, bits / 64), bits - 1};
}

void find_launches(const nsys_job *job, op_kind kind, row_list calls, launch_matching matching, launch_list *found)
{
    const gpu_columns *gpu = gpu_columns_of(job, kind);
    const stored_calls *api = &job->stored->api;
    row_list ops = select_ops(job, kind);
    arena *scratch = arena_new(job->memory);
    key_index ids = {.memory = scratch};
    id_sieve sieve = sieve_for(scratch, ops.count);
    uint32_t *id_of_op = NEW_ARRAY(scratch, uint32_t, ops.count);
    for (size_t i = 0; i < ops.count; i++) {
        int64_t correlation = gpu->correlation[ops.items[i]];
        uint64_t process = process_key(gpu->global_pid[ops.items[i]], matching);
        id_of_op[i] = correlation == NO_VALUE ? NO_ID : key_index_add(&ids, process, (uint64_t)correlation);
        sieve.words[((uint64_t)correlation & sieve.mask) / 64] |= (uint64_t)1 << ((uint64_t)correlation % 64);
    }
    row_buckets ops_of_id = bucket_rows(scratch, id_of_op, ops.count, ids.keys.count);
    for (size_t i = 0; i < calls.count; i++) {
        uint32_t call = calls.items[i];
        uint64_t correlation = (uint64_t)api->correlation[call];
        if ((sieve.words[(correlation & sieve.mask) / 64] >> (correlation % 64) & 1) == 0) {
            continue;
        }
        uint32_t id = key_index_find(&ids, process_key(api->global_tid[call], matching), correlation);
        row_list matches = bucket_list(ops_of_id, id);
        if (found->count + matches.count >= NO_ID) {
            fail(FAULT_INPUT, "too many calls and GPU operations share their correlation ids");
        }
        for (size_t match = 0; match < matches.count; match++) {
            VECTOR_PUSH(job->memory, *found, (launch){call, ops.items[matches.items[match]], kind});
        }
    }
    arena_free(scratch);
}

launch_timeline timeline_of(const nsys_job *job, launch_list launches)
{
    const stored_calls *api = &job->stored->api;
    size_t count = launches.count;
    arena *scratch = arena_new(job->memory);
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = (keyed_row){api->start_ns[launches.items[i].call], (uint32_t)i};
    }
    sort_keyed_rows(scratch, order, count);
    key_index threads = {.memory = job->memory};
    uint32_t *thread = NEW_ARRAY(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        thread[i] = key_index_add(&threads, (uint64_t)api->global_tid[launches.items[order[i].row].call], 0);
    }
    row_buckets by_thread = bucket_rows(job->memory, thread, count, threads.keys.count);
    launch *sorted = NEW_ARRAY(job->memory, launch, count);
    interval *calls = NEW_ARRAY(job->memory, interval, count);
    int64_t *latest_end_ns = NEW_ARRAY(job->memory, int64_t, count);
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
    return (launch_timeline){count, sorted, calls, latest_end_ns, threads, by_thread.first};
}

/* The first launch in [low, high) that starts at `time_ns` or later, or `high`. */
static size_t first_starting(const launch_timeline *timeline, size_t low, size_t high, int64_t time_ns)
{
    for (size_t count = high - low; count > 0;) {
        size_t half = count / 2;
        bool is_earlier = timeline->calls[low + half].start_ns < time_ns;
        low = is_earlier ? low + half + 1 : low;
        count = is_earlier ? count - half - 1 : half;
    }
    return low;
}

timeline_slice timeline_within(const launch_timeline *timeline, int64_t thread, interval span)
{
    uint32_t t = key_index_find(&timeline->threads, (uint64_t)thread, 0);
    if (t == NO_ID) {
        return (timeline_slice){0};
    }
    size_t high = timeline->first[t + 1];
    size_t first = first_starting(timeline, timeline->first[t], high, span.start_ns);
    /* Most ranges hold few launches, so gallop before searching. */
    size_t reach = 0;
    while (first + reach < high && timeline->calls[first + reach].start_ns <= span.end_ns) {
        reach = reach * 2 + 1;
    }
    size_t end = first_starting(timeline, first, min_size(first + reach, high), add_saturating(span.end_ns, 1));
    size_t unsure = end;
    while (unsure > first && timeline->latest_end_ns[unsure - 1] > span.end_ns) {
        unsure--;
    }
    return (timeline_slice){first, unsure, end};
}
