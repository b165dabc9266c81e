/* Joins operations to the calls that launched them. A correlation id is unique only within its process. */
#include "base/task.h"
#include "model/derive.h"

enum {
    /* Neighbouring ids share a block of slots, so a pass in time order stays in the cache. */
    BLOCK_BITS = 6,
    PROBE_STEP = (1 << BLOCK_BITS) + 1,
};

static size_t first_slot(uint32_t process, uint32_t correlation)
{
    return (size_t)(hash_mix(process, correlation >> BLOCK_BITS) << BLOCK_BITS) + correlation % (1 << BLOCK_BITS);
}

static bool has_id(const profile *capture, const host_thread *threads, uint32_t call, uint32_t process,
                   uint32_t correlation)
{
    return capture->calls.correlation[call] == correlation && threads[capture->calls.thread[call]].process == process;
}

static uint32_t find_call(const profile *capture, const host_thread *threads, uint32_t process, uint32_t correlation)
{
    const launch_index *index = &capture->launches;
    for (size_t at = first_slot(process, correlation);; at += PROBE_STEP) {
        uint32_t call = atomic_load_explicit(&index->slots[at & (index->slot_count - 1)], memory_order_relaxed) - 1;
        if (call == NO_ID || has_id(capture, threads, call, process, correlation)) {
            return call;
        }
    }
}

/* Of calls that share an id, the outermost one that submits work is the launch, whichever is filed first. */
static bool is_better_launch(const call_table *calls, uint32_t call, uint32_t other)
{
    bool submits = call_submits((call_kind)calls->kind[call]);
    return submits == call_submits((call_kind)calls->kind[other]) ? call < other : submits;
}

static void file_call(const profile *capture, const host_thread *threads, uint32_t call)
{
    const launch_index *index = &capture->launches;
    uint32_t process = threads[capture->calls.thread[call]].process;
    uint32_t correlation = capture->calls.correlation[call];
    for (size_t at = first_slot(process, correlation);;) {
        _Atomic(uint32_t) *slot = &index->slots[at & (index->slot_count - 1)];
        uint32_t held = atomic_load_explicit(slot, memory_order_relaxed);
        if (held != 0 && !has_id(capture, threads, held - 1, process, correlation)) {
            at += PROBE_STEP;
        } else if ((held != 0 && !is_better_launch(&capture->calls, call, held - 1)) ||
                   atomic_compare_exchange_weak(slot, &held, call + 1)) {
            return;
        }
    }
}

static void file_calls(void *context, size_t first, size_t end)
{
    const profile *capture = context;
    const host_thread *threads = capture->threads.items;
    for (size_t call = first; call < end; call++) {
        if (capture->calls.correlation[call] != 0) {
            file_call(capture, threads, (uint32_t)call);
        }
    }
}

typedef struct {
    const profile *capture;
    uint32_t *call_of_op;
} join_job;

static void join_part(void *context, size_t first, size_t end)
{
    const join_job *job = context;
    const op_table *ops = &job->capture->ops;
    const host_thread *threads = job->capture->threads.items;
    for (size_t i = first; i < end; i++) {
        job->call_of_op[i] = find_call(job->capture, threads, ops->items[i].process, ops->items[i].correlation);
    }
}

void derive_launches(profile *capture, stored_tables *stored, arena *scratch)
{
    (void)stored;
    (void)scratch;
    const call_table *calls = &capture->calls;
    size_t slot_count = 256;
    while (slot_count < calls->count * 2) {
        slot_count *= 2;
    }
    capture->launches = (launch_index){NULL, arena_alloc(capture->memory, slot_count, sizeof(uint32_t)), slot_count};
    parallel_spans(calls->count, file_calls, capture);
    join_job job = {capture, NEW_ARRAY(capture->memory, uint32_t, capture->ops.count)};
    parallel_spans(capture->ops.count, join_part, &job);
    capture->launches.call_of_op = job.call_of_op;
}

uint32_t profile_find_call(profile *capture, uint32_t process, int64_t correlation)
{
    profile_require(capture, NEED_LAUNCHES);
    return find_call(capture, capture->threads.items, process, (uint32_t)correlation);
}
