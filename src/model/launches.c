/* Joins operations to the calls that launched them. A correlation id is unique only within its process. */
#include "base/task.h"
#include "model/derive.h"

enum {
    /* Neighbouring ids share a block of slots, so a pass in time order stays in the cache. */
    BLOCK_BITS = 6,
    PROBE_STEP = (1 << BLOCK_BITS) + 1,
};

/* Calls by process and correlation id. */
typedef struct {
    const call_table *calls;
    const host_thread *threads;
    _Atomic(uint32_t) *slots; /* The call + 1, or 0. */
    size_t slot_mask;
} call_index;

static size_t first_slot(uint32_t process, uint32_t correlation)
{
    return (size_t)(hash_mix(process, correlation >> BLOCK_BITS) << BLOCK_BITS) + correlation % (1 << BLOCK_BITS);
}

static bool has_id(const call_index *index, uint32_t call, uint32_t process, uint32_t correlation)
{
    return index->calls->correlation[call] == correlation &&
           index->threads[index->calls->thread[call]].process == process;
}

static uint32_t find_call(const call_index *index, uint32_t process, uint32_t correlation)
{
    for (size_t at = first_slot(process, correlation);; at += PROBE_STEP) {
        uint32_t call = atomic_load_explicit(&index->slots[at & index->slot_mask], memory_order_relaxed) - 1;
        if (call == NO_ID || has_id(index, call, process, correlation)) {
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

static void file_call(const call_index *index, uint32_t call)
{
    uint32_t process = index->threads[index->calls->thread[call]].process;
    uint32_t correlation = index->calls->correlation[call];
    for (size_t at = first_slot(process, correlation);;) {
        _Atomic(uint32_t) *slot = &index->slots[at & index->slot_mask];
        uint32_t held = atomic_load_explicit(slot, memory_order_relaxed);
        if (held != 0 && !has_id(index, held - 1, process, correlation)) {
            at += PROBE_STEP;
        } else if ((held != 0 && !is_better_launch(index->calls, call, held - 1)) ||
                   atomic_compare_exchange_weak(slot, &held, call + 1)) {
            return;
        }
    }
}

static void file_calls(void *context, size_t first, size_t end)
{
    const call_index *index = context;
    for (size_t call = first; call < end; call++) {
        if (index->calls->correlation[call] != 0) {
            file_call(index, (uint32_t)call);
        }
    }
}

static const void *build_index(profile *capture, arena *memory)
{
    size_t slot_count = 256;
    while (slot_count < capture->calls.count * 2) {
        slot_count *= 2;
    }
    call_index *index = NEW(memory, call_index);
    *index = (call_index){&capture->calls, capture->threads.items, arena_alloc(memory, slot_count, sizeof(uint32_t)),
                          slot_count - 1};
    parallel_spans(capture->calls.count, file_calls, index);
    return index;
}

typedef struct {
    const call_index *index;
    const gpu_op *ops;
    uint32_t *call_of_op;
} join_job;

static void join_span(void *context, size_t first, size_t end)
{
    const join_job *job = context;
    for (size_t i = first; i < end; i++) {
        job->call_of_op[i] = find_call(job->index, job->ops[i].process, job->ops[i].correlation);
    }
}

void derive_launches(profile *capture, stored_tables *stored, arena *scratch)
{
    (void)stored;
    join_job job = {build_index(capture, scratch), capture->ops.items,
                    NEW_ARRAY(capture->memory, uint32_t, capture->ops.count)};
    parallel_spans(capture->ops.count, join_span, &job);
    capture->call_of_op = job.call_of_op;
}

/* Few analyses look calls up, so the index is built again for them and not kept for all. */
uint32_t profile_find_call(profile *capture, uint32_t process, int64_t correlation)
{
    static const char key;
    profile_require(capture, NEED_CALLS);
    return find_call(profile_memo(capture, &key, build_index), process, (uint32_t)correlation);
}
