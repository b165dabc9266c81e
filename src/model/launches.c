/* Joins operations to the calls that launched them. A correlation id is unique only within its process. */
#include "base/task.h"
#include "model/derive.h"

enum {
    /* Neighbouring ids share a block of slots, so a pass in time order stays in the cache. */
    BLOCK_BITS = 6,
    PROBE_STEP = (1 << BLOCK_BITS) + 1,
};

static size_t find_slot(const profile *capture, const host_thread *threads, uint32_t process, uint32_t correlation)
{
    const launch_index *index = &capture->launches;
    size_t at = (size_t)(hash_mix(process, correlation >> BLOCK_BITS) << BLOCK_BITS) + correlation % (1 << BLOCK_BITS);
    for (;; at += PROBE_STEP) {
        at &= index->slot_count - 1;
        uint32_t call = index->slots[at] - 1;
        if (call == NO_ID || (capture->calls.correlation[call] == correlation &&
                              threads[capture->calls.thread[call]].process == process)) {
            return at;
        }
    }
}

static uint32_t find_call(const profile *capture, const host_thread *threads, uint32_t process, uint32_t correlation)
{
    return capture->launches.slots[find_slot(capture, threads, process, correlation)] - 1;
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
    const host_thread *threads = capture->threads.items;
    size_t slot_count = 256;
    while (slot_count < calls->count * 2) {
        slot_count *= 2;
    }
    uint32_t *slots = NEW_ARRAY(capture->memory, uint32_t, slot_count);
    capture->launches = (launch_index){NULL, slots, slot_count};
    for (uint32_t call = 0; call < calls->count; call++) {
        if (calls->correlation[call] == 0) {
            continue;
        }
        /* Of calls that share an id, the outermost one that submits work is the launch. */
        uint32_t *slot =
            &slots[find_slot(capture, threads, threads[calls->thread[call]].process, calls->correlation[call])];
        if (*slot == 0 ||
            (call_submits((call_kind)calls->kind[call]) && !call_submits((call_kind)calls->kind[*slot - 1]))) {
            *slot = call + 1;
        }
    }
    join_job job = {capture, NEW_ARRAY(capture->memory, uint32_t, capture->ops.count)};
    parallel_spans(capture->ops.count, join_part, &job);
    capture->launches.call_of_op = job.call_of_op;
}

uint32_t profile_find_call(profile *capture, uint32_t process, int64_t correlation)
{
    profile_require(capture, NEED_LAUNCHES);
    return find_call(capture, capture->threads.items, process, (uint32_t)correlation);
}
