/* Finds the host's waits by the name of the call, since the sync table's types and devices cannot be trusted. */
#include "analysis/host/syncs.h"

#include "analysis/host/launches.h"
#include "analysis/thresholds.h"
#include "analysis/time/budget.h"

/* A pageable upload up to this size travels in the command itself, and does not wait. */
#define INLINE_COPY_BYTES 65536

/* Pageable memory goes through a staging buffer: a download returns when it is done, an upload with its last piece. */
static bool holds_its_call(const gpu_op *op, int64_t returned_ns)
{
    if (op->kind != OP_COPY || copy_host_memory(op) != MEMORY_PAGEABLE) {
        return false;
    }
    if (op->direction == COPY_HOST_TO_DEVICE) {
        return op->size_bytes > INLINE_COPY_BYTES && op->start_ns < returned_ns;
    }
    return op->direction == COPY_DEVICE_TO_HOST && op->end_ns <= returned_ns;
}

static const void *build_blocking_calls(profile *capture, arena *memory)
{
    const call_table *calls = profile_calls(capture);
    const op_table *ops = profile_ops(capture);
    const uint32_t *launches = profile_launches(capture);
    bool *blocking = NEW_ARRAY(memory, bool, calls->count);
    for (size_t call = 0; call < calls->count; call++) {
        blocking[call] = call_blocks(calls->kind[call]);
    }
    for (size_t i = 0; i < ops->count; i++) {
        const gpu_op *op = &ops->items[i];
        if (launches[i] != NO_ID && holds_its_call(op, calls->end_ns[launches[i]])) {
            blocking[launches[i]] = true;
        }
    }
    return blocking;
}

const bool *profile_blocking_calls(profile *capture)
{
    static const char key = 0;
    return profile_memo(capture, &key, build_blocking_calls);
}

typedef struct {
    interval_set gaps;
    size_t next; /* The first gap that no sync has passed or claimed. */
} gap_cursor;

static int64_t claim_gaps(gap_cursor *cursor, interval span, interval window)
{
    int64_t claimed_ns = 0;
    for (; cursor->next < cursor->gaps.count; cursor->next++) {
        interval gap = cursor->gaps.items[cursor->next];
        if (gap.start_ns > span.end_ns) {
            break;
        }
        /* A gap at the window's start began at some earlier time. */
        if (gap.start_ns >= span.start_ns && gap.start_ns > window.start_ns) {
            claimed_ns += interval_length(gap);
        }
    }
    /* Without the sync, the host would have been earlier by no more than it waited. */
    return min_i64(claimed_ns, interval_length(span));
}

host_syncs host_syncs_of(arena *memory, scope *within)
{
    const call_table *calls = profile_calls(within->capture);
    const bool *blocking = scope_blocking_calls(within);
    const uint32_t *gpu_of_call = scope_call_gpus(within);
    const gpu_budget *budgets = scope_budgets(within);
    gap_cursor *cursors = NEW_ARRAY(memory, gap_cursor, within->gpu_count);
    for (size_t g = 0; g < within->gpu_count; g++) {
        cursors[g].gaps = intervals_gaps(memory, budget_times(&budgets[g], WHEN_BUSY), within->window);
    }
    row_list rows = scope_calls(within);
    size_t thread_count = profile_thread_count(within->capture);
    int64_t *blocked_until_ns = NEW_ARRAY(memory, int64_t, thread_count);
    for (size_t thread = 0; thread < thread_count; thread++) {
        blocked_until_ns[thread] = NO_VALUE;
    }
    host_syncs syncs = {0};
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t call = rows.items[i];
        const scoped_gpu *gpu =
            blocking[call] && gpu_of_call[call] != NO_ID ? scope_gpu(within, gpu_of_call[call]) : NULL;
        int64_t *until_ns = &blocked_until_ns[calls->thread[call]];
        if (!gpu || calls->end_ns[call] <= *until_ns) {
            continue; /* The second is a driver call inside the runtime call that was just counted. */
        }
        interval span = interval_clip(call_span(calls, call), within->window);
        span.start_ns = min_i64(max_i64(span.start_ns, *until_ns), span.end_ns);
        *until_ns = calls->end_ns[call];
        int64_t drain_ns = claim_gaps(&cursors[gpu - within->gpus], span, within->window);
        VECTOR_PUSH(memory, syncs, (host_sync){call, gpu, span, drain_ns});
    }
    return syncs;
}

bool is_woken_by_gpu(interval sleep, int64_t drained_ns)
{
    return sleep.end_ns - drained_ns < min_i64(LONG_WAIT_US * 1000 / 2, (drained_ns - sleep.start_ns) / 2);
}
