/* Assigns each idle gap to the cause whose fix would close it.
 *
 * A call that blocks until the queue is empty costs the host its lead over the GPU. The gaps that follow are that
 * call's fault, up to the time for which it blocked: without it, the host would have been so far ahead. */
#include "analysis/time/idle_blame.h"

#include "analysis/host/host_activity.h"
#include "analysis/host/library_calls.h"
#include "analysis/host/syncs.h"
#include "analysis/thresholds.h"
#include "analysis/time/idle.h"
#include "analysis/time/op_coverage.h"
#include "base/threads/task.h"

#define US(microseconds) ((int64_t)(microseconds)*1000)
#define KIND(kind) (1U << (kind))

static const uint32_t blocking_kinds =
    KIND(CALL_DEVICE_SYNC) | KIND(CALL_STREAM_SYNC) | KIND(CALL_EVENT_SYNC) | KIND(CALL_COPY_BLOCKING);

/* The lead that the host lost to its latest blocking call. */
typedef struct {
    int64_t left_ns;
    const gpu_op *last_op; /* The last that ran before it. */
    blame cause;
    uint32_t range;
    uint32_t call;
} lost_lead;

/* A cause's part of the gap at hand, until it is given its place in time. */
typedef struct {
    blame cause;
    uint32_t sources; /* A bit for each idle_cause whose pieces it was taken from. */
    int64_t left_ns;
} gap_share;

typedef struct {
    scope *within;
    const call_table *calls;
    const call_table *os_calls;
    const call_table *library;
    const call_table *overhead;
    const op_table *ops;
    const uint32_t *launches;
    code_finder *code;
    VECTOR(uint32_t) blocking;   /* The calls that can drain a queue, in time order. */
    const op_coverage *any_work; /* Of the whole profile, whichever GPUs are in scope. NULL with one GPU. */
    uint32_t loader_call;        /* The name of the OS call that fills the ranges named for data loading, or NO_ID. */
    bool keeps_times;
    /* Of the GPU at hand: */
    idle_account *account;
    key_index culprits;
    size_t next_blocking;
    size_t near_work;
    uint32_t last_culprit[BLAME_COUNT]; /* Plus one. */
    lost_lead lead;
    VECTOR(gap_share) shares;
    uint32_t sources;                 /* Of the charges being made. */
    int64_t last_gap_ns[BLAME_COUNT]; /* The start of the last gap counted for each cause. */
} inquest;

const char *const blame_names[BLAME_COUNT] = {
    "data_loading", "host",         "sync",       "launch",    "turnaround",         "allocation",
    "compilation",  "copy_staging", "small_copy", "migration", "host_communication", "other_gpu",
    "dependency",   "profiler",     "no_work",    "unknown",
};

const char *blame_name(blame cause)
{
    return blame_names[cause];
}

static uint32_t launch_of(const inquest *state, const gpu_op *op)
{
    return state->launches[op - state->ops->items];
}

static culprit *find_culprit(inquest *state, blame cause, uint32_t range, uint32_t call)
{
    idle_account *account = state->account;
    uint32_t last = state->last_culprit[cause];
    if (last > 0 && state->culprits.keys.items[last - 1].second == pack_ids(range, call)) {
        return &account->culprits.items[last - 1];
    }
    uint32_t number = key_index_add(&state->culprits, cause, pack_ids(range, call));
    if (number == account->culprits.count) {
        arena *memory = state->within->memory;
        VECTOR_PUSH(memory, account->culprits,
                    (culprit){cause, code_finder_name(state->code, memory, range),
                              profile_text(state->within->capture, call),
                              cause == BLAME_HOST && call != NO_ID && call == state->loader_call});
    }
    state->last_culprit[cause] = number + 1;
    return &account->culprits.items[number];
}

static void add_charge(inquest *state, const idle_gap *gap, blame cause, culprit *blamed, int64_t idle_ns)
{
    idle_account *account = state->account;
    bool is_new_gap = state->last_gap_ns[cause] != gap->span.start_ns;
    state->last_gap_ns[cause] = gap->span.start_ns;
    VECTOR_PUSH(state->culprits.memory, state->shares, (gap_share){cause, state->sources, idle_ns});
    account->idle_ns += idle_ns;
    account->cause_ns[cause] += idle_ns;
    account->gap_count[cause] += is_new_gap;
    blamed->idle_ns += idle_ns;
    blamed->gap_count += blamed->gap_count == 0 || blamed->last_gap_ns != gap->span.start_ns;
    blamed->last_gap_ns = gap->span.start_ns;
    if (idle_ns > blamed->longest_ns) {
        blamed->longest_ns = idle_ns;
        blamed->longest_gap = gap->span;
    }
}

static inline void charge(inquest *state, const idle_gap *gap, blame cause, uint32_t range, uint32_t call,
                          int64_t idle_ns)
{
    if (idle_ns > 0) {
        add_charge(state, gap, cause, find_culprit(state, cause, range, call), idle_ns);
    }
}

static uint32_t label_round_call(inquest *state, uint32_t call)
{
    return code_finder_at(state->code, state->calls->thread[call], call_span(state->calls, call)).family;
}

/* Charges time that the late thread spent in calls of those kinds, under the name of the longest. */
static void charge_calls(inquest *state, const idle_gap *gap, blame cause, uint32_t kinds, int64_t idle_ns)
{
    if (idle_ns <= 0) {
        return;
    }
    uint32_t call = longest_call(state->within->capture, state->calls, gap->thread, gap->host_late, kinds);
    if (call == NO_ID) {
        charge(state, gap, cause, code_finder_at(state->code, gap->thread, gap->host_late).family, NO_ID, idle_ns);
    } else {
        charge(state, gap, cause, label_round_call(state, call), state->calls->name[call], idle_ns);
    }
}

/* The call that waited for the queue to empty at the start of this gap, or NO_ID. */
static uint32_t find_draining_call(inquest *state, const idle_gap *gap)
{
    if (!gap->before || gap->launch == NO_ID) {
        return NO_ID;
    }
    const call_table *calls = state->calls;
    int64_t relaunch_ns = calls->start_ns[gap->launch];
    uint32_t earlier = launch_of(state, gap->before);
    uint32_t earlier_thread = earlier == NO_ID ? NO_ID : calls->thread[earlier];
    uint32_t draining = NO_ID;
    /* A device-to-host copy into pageable memory blocks, whatever its name says. */
    if (earlier != NO_ID && gap->before->kind == OP_COPY && gap->before->direction == COPY_DEVICE_TO_HOST &&
        calls->end_ns[earlier] >= gap->before->end_ns && calls->end_ns[earlier] <= relaunch_ns) {
        draining = earlier;
    }
    for (; state->next_blocking < state->blocking.count; state->next_blocking++) {
        uint32_t call = state->blocking.items[state->next_blocking];
        if (calls->start_ns[call] >= relaunch_ns) {
            break;
        }
        bool is_feeder = calls->thread[call] == gap->thread || calls->thread[call] == earlier_thread;
        /* The clocks of host and GPU differ by some microseconds. */
        bool saw_the_end = calls->end_ns[call] + US(QUEUED_US) / 10 >= gap->before->end_ns &&
                           calls->start_ns[call] < gap->before->end_ns + US(QUEUED_US) / 10;
        bool waits = calls->kind[call] != CALL_FREE || calls->start_ns[call] + US(QUEUED_US) < gap->before->end_ns;
        if (is_feeder && saw_the_end && waits && calls->end_ns[call] <= relaunch_ns &&
            (draining == NO_ID || calls->start_ns[call] < calls->start_ns[draining])) {
            draining = call;
        }
    }
    return draining;
}

static void lose_lead(inquest *state, const idle_gap *gap, const call_table *calls, uint32_t call)
{
    int64_t blocked_ns = max_i64(0, gap->before->end_ns - calls->start_ns[call]);
    blame cause = calls->kind[call] == CALL_FREE ? BLAME_ALLOCATION : BLAME_SYNC;
    uint32_t owner = communication_round(state->within->capture, calls, call);
    if (owner != NO_ID) {
        cause = BLAME_HOST_COMMUNICATION;
        calls = state->library;
        call = owner;
    }
    state->lead = (lost_lead){
        .left_ns = max_i64(blocked_ns, state->lead.left_ns),
        .last_op = 2 * blocked_ns >= state->lead.left_ns ? gap->before : state->lead.last_op,
        .cause = cause,
        .range = code_finder_at(state->code, calls->thread[call], call_span(calls, call)).family,
        .call = calls->name[call],
    };
}

/* Some runtimes wait for the GPU on a lock that a callback releases. Such a wait begins after the last launch, lasts
 * while the queue drains, and ends soon after it has. */
static uint32_t find_draining_wait(inquest *state, const idle_gap *gap)
{
    uint32_t earlier = gap->before && gap->cause_ns[IDLE_OS_WAIT] > 0 ? launch_of(state, gap->before) : NO_ID;
    if (earlier == NO_ID) {
        return NO_ID;
    }
    int64_t drained_ns = gap->before->end_ns;
    uint32_t wait = longest_call(state->within->capture, state->os_calls, gap->thread,
                                 (interval){drained_ns, drained_ns + 1}, KIND(CALL_OS_WAIT));
    if (wait == NO_ID) {
        return NO_ID;
    }
    interval span = call_span(state->os_calls, wait);
    bool fits = span.start_ns >= state->calls->end_ns[earlier] && is_woken_by_gpu(span, drained_ns);
    return fits && code_finder_at(state->code, gap->thread, span).purpose == PURPOSE_UNKNOWN ? wait : NO_ID;
}

/* Whether the host waited for the queue to empty at the start of this gap. */
static bool note_draining(inquest *state, const idle_gap *gap)
{
    const call_table *calls = state->calls;
    uint32_t call = find_draining_call(state, gap);
    if (call == NO_ID) {
        calls = state->os_calls;
        call = find_draining_wait(state, gap);
    }
    if (call != NO_ID) {
        lose_lead(state, gap, calls, call);
    }
    return call != NO_ID;
}

static void charge_lead(inquest *state, const idle_gap *gap, int64_t idle_ns)
{
    charge(state, gap, state->lead.cause, state->lead.range, state->lead.call, idle_ns);
    state->lead.left_ns = max_i64(0, state->lead.left_ns - idle_ns);
}

/* Takes from `idle_ns` the time in the span during which another GPU computed, and returns the rest. */
static int64_t charge_other_gpu(inquest *state, const idle_gap *gap, interval span, int64_t idle_ns)
{
    if (!state->any_work || idle_ns < US(SHORT_GAP_US)) {
        return idle_ns;
    }
    int64_t waited_ns = min_i64(idle_ns, op_coverage_within(state->any_work, span, &state->near_work));
    charge(state, gap, BLAME_OTHER_GPU, NO_ID, NO_ID, waited_ns);
    return idle_ns - waited_ns;
}

/* The host sat in a blocking call although this GPU had nothing to do. */
static void charge_blocked(inquest *state, const idle_gap *gap, bool drained)
{
    int64_t blocked_ns = gap->cause_ns[IDLE_SYNC];
    state->sources = KIND(IDLE_SYNC);
    if (blocked_ns >= US(SHORT_GAP_US)) {
        uint32_t call = longest_call(state->within->capture, state->calls, gap->thread, gap->host_late, blocking_kinds);
        if (call != NO_ID) {
            interval blocked = interval_clip(call_span(state->calls, call), gap->host_late);
            blocked_ns = charge_other_gpu(state, gap, blocked, blocked_ns);
        }
    }
    if (drained && state->lead.cause == BLAME_SYNC) {
        charge(state, gap, BLAME_SYNC, state->lead.range, state->lead.call, blocked_ns);
    } else {
        charge_calls(state, gap, BLAME_SYNC, blocking_kinds, blocked_ns);
    }
}

/* The longest call of the late thread, if calls of its sort fill most of the host's work. */
static uint32_t dominant_call(inquest *state, const idle_gap *gap, int64_t work_ns)
{
    if (2 * gap->cause_ns[IDLE_OS_WAIT] > work_ns) {
        uint32_t call = longest_call(state->within->capture, state->os_calls, gap->thread, gap->host_late, UINT32_MAX);
        return call == NO_ID ? NO_ID : state->os_calls->name[call];
    }
    if (2 * gap->cause_ns[IDLE_CUDA_CALLS] > work_ns) {
        uint32_t call =
            longest_call(state->within->capture, state->calls, gap->thread, gap->host_late, ~blocking_kinds);
        return call == NO_ID ? NO_ID : state->calls->name[call];
    }
    return NO_ID;
}

/* A stretch of the host's own work, with the launch that ends it. */
static void charge_host(inquest *state, const idle_gap *gap, int64_t work_ns, int64_t idle_ns)
{
    static const blame blame_of_purpose[] = {
        [PURPOSE_UNKNOWN] = BLAME_HOST,
        [PURPOSE_DATA_LOADING] = BLAME_DATA_LOADING,
        [PURPOSE_COMPILATION] = BLAME_COMPILATION,
        [PURPOSE_COMMUNICATION] = BLAME_HOST_COMMUNICATION,
    };
    code_piece pieces[MAX_CODE_PIECES];
    size_t count = code_finder_divide(state->code, gap->thread, gap->host_late, pieces);
    bool waits_long = work_ns >= US(LONG_WAIT_US) && 2 * gap->cause_ns[IDLE_OS_WAIT] > work_ns;
    bool may_be_hidden = work_ns < US(LONG_STRETCH_US) && !waits_long;
    uint32_t call = dominant_call(state, gap, work_ns);
    int64_t undivided_ns = interval_length(gap->host_late);
    for (size_t i = 0; i < count && undivided_ns > 0; i++) {
        host_code code = pieces[i].code;
        bool is_last = pieces[i].length_ns >= undivided_ns;
        int64_t piece_ns =
            is_last ? idle_ns : (int64_t)((double)idle_ns * (double)pieces[i].length_ns / (double)undivided_ns);
        undivided_ns -= pieces[i].length_ns;
        idle_ns -= piece_ns;
        bool is_plain = code.purpose == PURPOSE_UNKNOWN;
        int64_t hidden_ns = is_plain && may_be_hidden ? min_i64(piece_ns, state->lead.left_ns) : 0;
        bool holds_call = is_plain && 2 * pieces[i].length_ns > interval_length(gap->host_late);
        charge_lead(state, gap, hidden_ns);
        charge(state, gap, blame_of_purpose[code.purpose], code.family, holds_call ? call : NO_ID,
               piece_ns - hidden_ns);
        state->lead.left_ns = max_i64(0, state->lead.left_ns - (piece_ns - hidden_ns));
    }
}

/* The nodes of a graph are queued together, so no lead of the host would bring them closer. */
static bool was_queued(const inquest *state, const idle_gap *gap)
{
    bool is_within_graph = gap->before && launch_of(state, gap->before) == gap->launch;
    return is_within_graph || (gap->after->start_ns - state->calls->end_ns[gap->launch] >= US(QUEUED_US) &&
                               interval_length(gap->host_late) == 0);
}

static void charge_short_gap(inquest *state, const idle_gap *gap, bool drained, int64_t idle_ns)
{
    if (drained) {
        charge_lead(state, gap, idle_ns);
    } else if (was_queued(state, gap)) {
        charge(state, gap, BLAME_TURNAROUND, NO_ID, NO_ID, idle_ns);
    } else {
        int64_t hidden_ns = min_i64(idle_ns, state->lead.left_ns);
        charge_lead(state, gap, hidden_ns);
        charge(state, gap, BLAME_LAUNCH, NO_ID, NO_ID, idle_ns - hidden_ns);
    }
}

/* Charges what CUDA or the profiler reports doing inside a slow launch call, and returns the rest. */
static int64_t charge_overhead(inquest *state, const idle_gap *gap, interval in_call)
{
    int64_t left_ns = interval_length(in_call);
    uint32_t row = longest_call(state->within->capture, state->overhead, gap->thread, in_call,
                                KIND(CALL_MODULE_LOAD) | KIND(CALL_PROFILER));
    if (row == NO_ID) {
        return left_ns;
    }
    const call_table *overhead = state->overhead;
    if (overhead->kind[row] == CALL_MODULE_LOAD) {
        /* One launch may load several modules and functions, and little else takes it so long. */
        charge(state, gap, BLAME_COMPILATION, label_round_call(state, gap->launch), overhead->name[row], left_ns);
        return 0;
    }
    int64_t profiler_ns = interval_length(interval_clip(call_span(overhead, row), in_call));
    charge(state, gap, BLAME_PROFILER, NO_ID, NO_ID, profiler_ns);
    return left_ns - profiler_ns;
}

/* Charges a launch call or a wait after it that is too long to be ordinary latency; returns what is ordinary. */
static int64_t charge_slow_start(inquest *state, const idle_gap *gap)
{
    int64_t launch_ns = gap->cause_ns[IDLE_LAUNCH];
    int64_t queued_ns = gap->cause_ns[IDLE_DEPENDENCY];
    const gpu_op *op = gap->after;
    bool is_staged = op->kind == OP_COPY && op->size_bytes >= (int64_t)SMALL_COPY_KB * 1000 &&
                     copy_host_memory(op) == MEMORY_PAGEABLE;
    if (is_staged || launch_ns >= US(SHORT_GAP_US)) {
        interval in_call = interval_clip(call_span(state->calls, gap->launch), gap->span);
        state->sources = KIND(IDLE_LAUNCH);
        launch_ns = charge_other_gpu(state, gap, in_call, is_staged ? launch_ns : charge_overhead(state, gap, in_call));
        charge(state, gap, is_staged ? BLAME_COPY_STAGING : BLAME_LAUNCH, label_round_call(state, gap->launch),
               state->calls->name[gap->launch], launch_ns);
        launch_ns = 0;
    }
    if (queued_ns >= US(SHORT_GAP_US)) {
        interval queued = {gap->span.end_ns - queued_ns, gap->span.end_ns};
        state->sources = KIND(IDLE_DEPENDENCY);
        charge(state, gap, BLAME_DEPENDENCY, NO_ID, NO_ID, charge_other_gpu(state, gap, queued, queued_ns));
        queued_ns = 0;
    }
    return launch_ns + queued_ns;
}

static bool is_migration(const gpu_op *op)
{
    return op && op->kind == OP_COPY &&
           (op->direction == COPY_UNIFIED_TO_DEVICE || op->direction == COPY_UNIFIED_TO_HOST ||
            op->direction == COPY_UNIFIED_BETWEEN_DEVICES);
}

/* Why the GPU waited for an operation that has no launch. */
static blame blame_without_launch(const inquest *state, const idle_gap *gap)
{
    int64_t idle_ns = gap->cause_ns[IDLE_NO_LAUNCH];
    /* No call launches a page's move: the gap is the handling of its fault. A long one holds other host work. */
    if (is_migration(gap->after)) {
        return idle_ns < US(is_migration(gap->before) ? LONG_WAIT_US : SHORT_GAP_US) ? BLAME_MIGRATION : BLAME_UNKNOWN;
    }
    /* Operations from before the capture began were queued long ago. */
    return state->calls->count > 0 && idle_ns < US(SHORT_GAP_US) ? BLAME_TURNAROUND : BLAME_UNKNOWN;
}

static void charge_untold(inquest *state, const idle_gap *gap)
{
    charge(state, gap, blame_without_launch(state, gap), NO_ID, NO_ID, gap->cause_ns[IDLE_NO_LAUNCH]);
    int64_t rest_ns = charge_other_gpu(state, gap, gap->span, gap->cause_ns[IDLE_NO_MORE_WORK]);
    charge(state, gap, BLAME_NO_WORK, NO_ID, NO_ID, rest_ns);
}

static bool is_small_transfer(const gpu_op *op)
{
    return op && op->kind == OP_COPY && op->size_bytes >= 0 && op->size_bytes < (int64_t)SMALL_COPY_KB * 1000 &&
           (op->direction == COPY_HOST_TO_DEVICE || op->direction == COPY_DEVICE_TO_HOST);
}

/* Blocking or not, the gaps in a train of small copies would go if it were one copy. */
static bool is_within_small_copies(const idle_gap *gap)
{
    return interval_length(gap->span) < US(SHORT_GAP_US) && is_small_transfer(gap->before) &&
           is_small_transfer(gap->after) && gap->before->direction == gap->after->direction;
}

static void charge_library_call(inquest *state, const idle_gap *gap, uint32_t call, int64_t idle_ns)
{
    if (idle_ns > 0) {
        host_code code = code_finder_at(state->code, gap->thread, call_span(state->library, call));
        charge(state, gap, BLAME_HOST_COMMUNICATION, code.family, state->library->name[call], idle_ns);
        state->lead.left_ns = max_i64(0, state->lead.left_ns - idle_ns);
    }
}

/* Gives each communicating call of the late thread its own part of the gap. */
static void charge_communication(inquest *state, const idle_gap *gap)
{
    int64_t left_ns = gap->cause_ns[IDLE_COMMUNICATION];
    interval rest = gap->host_late;
    row_list rows = left_ns > 0 ? library_calls_near(state->within->capture, gap->thread, rest) : (row_list){0};
    for (size_t i = 0; i < rows.count; i++) {
        if (state->library->kind[rows.items[i]] == CALL_COMMUNICATION) {
            interval part = interval_clip(call_span(state->library, rows.items[i]), rest);
            int64_t part_ns = min_i64(interval_length(part), left_ns);
            charge_library_call(state, gap, rows.items[i], part_ns);
            left_ns -= part_ns;
            rest.start_ns = max_i64(rest.start_ns, part.end_ns);
        }
    }
}

/* Charges the library for its time, and for starting an operation of its own; returns what is left of the gap. */
static idle_gap charge_library(inquest *state, const idle_gap *gap)
{
    idle_gap rest = *gap;
    state->sources = KIND(IDLE_COMMUNICATION);
    charge_communication(state, gap);
    uint32_t owner = communication_round(state->within->capture, state->calls, gap->launch);
    if (owner != NO_ID) {
        state->sources = KIND(IDLE_LAUNCH) | KIND(IDLE_DEPENDENCY);
        charge_library_call(state, gap, owner, gap->cause_ns[IDLE_LAUNCH] + gap->cause_ns[IDLE_DEPENDENCY]);
        rest.cause_ns[IDLE_LAUNCH] = 0;
        rest.cause_ns[IDLE_DEPENDENCY] = 0;
    }
    return rest;
}

static void charge_gap(inquest *state, const idle_gap *gap)
{
    state->sources = KIND(IDLE_PROFILER);
    charge(state, gap, BLAME_PROFILER, NO_ID, NO_ID, gap->cause_ns[IDLE_PROFILER]);
    state->sources = KIND(IDLE_NO_LAUNCH) | KIND(IDLE_NO_MORE_WORK);
    charge_untold(state, gap);
    state->sources = KIND(IDLE_MODULE_LOAD);
    charge_calls(state, gap, BLAME_COMPILATION, KIND(CALL_MODULE_LOAD), gap->cause_ns[IDLE_MODULE_LOAD]);
    state->sources = KIND(IDLE_ALLOCATION);
    charge_calls(state, gap, BLAME_ALLOCATION, KIND(CALL_ALLOCATE) | KIND(CALL_FREE), gap->cause_ns[IDLE_ALLOCATION]);
    int64_t work_ns = gap->cause_ns[IDLE_CUDA_CALLS] + gap->cause_ns[IDLE_OS_WAIT] + gap->cause_ns[IDLE_HOST_WORK];
    if (gap->launch == NO_ID) {
        return;
    }
    if (state->lead.last_op && gap->after - state->lead.last_op > QUEUE_DEPTH * (ptrdiff_t)state->ops->gpu_count) {
        state->lead.left_ns = 0;
    }
    bool drained = note_draining(state, gap);
    idle_gap rest;
    if (state->library->count > 0) {
        rest = charge_library(state, gap);
        gap = &rest;
    }
    int64_t other_ns = gap->cause_ns[IDLE_SYNC] + gap->cause_ns[IDLE_LAUNCH] + gap->cause_ns[IDLE_DEPENDENCY];
    if (is_within_small_copies(gap)) {
        state->sources = UINT32_MAX;
        charge(state, gap, BLAME_SMALL_COPY, NO_ID, NO_ID, work_ns + other_ns);
        state->lead.left_ns = max_i64(0, state->lead.left_ns - work_ns - other_ns);
        return;
    }
    charge_blocked(state, gap, drained);
    int64_t idle_ns = work_ns + charge_slow_start(state, gap);
    state->sources = UINT32_MAX;
    if (work_ns >= US(SHORT_GAP_US)) {
        charge_host(state, gap, work_ns, idle_ns);
    } else {
        charge_short_gap(state, gap, drained, idle_ns);
    }
}

/* Each piece of the gap goes to the first charges that were taken from its sort. */
static void place_shares(inquest *state, const idle_gap *gap)
{
    gap_share *first = state->shares.items;
    gap_share *end = first + state->shares.count;
    for (size_t i = 0; i < gap->pieces.count; i++) {
        interval rest = gap->pieces.items[i].span;
        while (first < end && first->left_ns == 0) {
            first++;
        }
        for (gap_share *share = first; share < end && rest.start_ns < rest.end_ns; share++) {
            if (share->sources & KIND(gap->pieces.items[i].cause)) {
                interval part = {rest.start_ns, rest.start_ns + min_i64(share->left_ns, interval_length(rest))};
                intervals_append(state->within->memory, &state->account->times[share->cause], part);
                share->left_ns -= interval_length(part);
                rest.start_ns = part.end_ns;
            }
        }
    }
}

static void examine_gap(const idle_gap *gap, void *context)
{
    inquest *state = context;
    state->shares.count = 0;
    charge_gap(state, gap);
    if (!state->keeps_times) {
        return;
    }
    if (state->shares.count == 1 && state->shares.items[0].left_ns == interval_length(gap->span)) {
        intervals_append(state->within->memory, &state->account->times[state->shares.items[0].cause], gap->span);
    } else if (state->shares.count > 0) {
        place_shares(state, gap);
    }
}

/* From the longest range named for data loading in the whole profile, so that the window makes no difference. */
static uint32_t find_loader_call(inquest *state)
{
    const range_table *ranges = profile_ranges(state->within->capture);
    interval longest = {0};
    uint32_t thread = NO_ID;
    for (uint32_t range = 0; state->os_calls->count > 0 && range < ranges->count; range++) {
        if (interval_length(range_span(ranges, range)) > interval_length(longest) &&
            !(ranges->flags[range] & RANGE_UNCLOSED) &&
            code_finder_purpose(state->code, range) == PURPOSE_DATA_LOADING) {
            longest = range_span(ranges, range);
            thread = ranges->thread[range];
        }
    }
    uint32_t call = thread == NO_ID
                        ? NO_ID
                        : longest_call(state->within->capture, state->os_calls, thread, longest, KIND(CALL_OS_WAIT));
    bool fills_it = call != NO_ID && interval_length(call_span(state->os_calls, call)) > interval_length(longest) / 2;
    return fills_it ? state->os_calls->name[call] : NO_ID;
}

/* The shared state has all the accounts; each GPU works on a copy of its own. */
static void examine_gpu(void *shared, size_t gpu, unsigned worker)
{
    (void)worker;
    inquest state = *(const inquest *)shared;
    idle_account account = {0};
    state.account = &account;
    for (size_t cause = 0; cause < BLAME_COUNT; cause++) {
        state.last_gap_ns[cause] = NO_VALUE;
    }
    idle_for_each_gap(state.within, &state.within->gpus[gpu], examine_gap, &state);
    for (size_t cause = 0; cause < BLAME_COUNT; cause++) {
        VECTOR_FIT(state.within->memory, account.times[cause]);
    }
    ((const inquest *)shared)->account[gpu] = account;
}

/* Unless they are full, the accounts use no ranges and keep no times. */
static const idle_account *make_accounts(scope *within, bool is_full)
{
    profile *capture = within->capture;
    profile_require(capture,
                    NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_OS_CALLS | NEED_LIBRARY_CALLS | NEED_OVERHEAD_CALLS);
    arena *scratch = arena_new(within->memory);
    inquest state = {
        .within = within,
        .calls = profile_calls(capture),
        .os_calls = profile_os_calls(capture),
        .library = profile_library_calls(capture),
        .overhead = profile_overhead(capture),
        .ops = profile_ops(capture),
        .launches = profile_launches(capture),
        .code = code_finder_new(scratch, is_full ? capture : NULL),
        .any_work = profile_ops(capture)->gpu_count > 1 ? profile_work_coverage(capture) : NULL,
        .keeps_times = is_full,
        .account = NEW_ARRAY(within->memory, idle_account, within->gpu_count),
        .culprits = {.memory = scratch},
    };
    state.loader_call = is_full ? find_loader_call(&state) : NO_ID;
    /* A sync just before the window still causes the gaps in it, so the scope's list of calls will not do. */
    for (uint32_t call = 0; call < state.calls->count && state.calls->start_ns[call] < within->window.end_ns; call++) {
        if ((blocking_kinds | KIND(CALL_FREE)) >> state.calls->kind[call] & 1U) {
            VECTOR_PUSH(scratch, state.blocking, call);
        }
    }
    parallel_for("Explaining idle time", within->gpu_count, examine_gpu, &state);
    arena_free(scratch);
    return state.account;
}

static const void *build_accounts(scope *within)
{
    return make_accounts(within, true);
}

const idle_account *scope_idle_accounts(scope *within)
{
    static const char key;
    return scope_memo(within, &key, build_accounts);
}

/* Ranges only divide the host's own time, so the profiler's share is the same without them. */
int64_t most_idle_for_profiler_ns(scope *within)
{
    const idle_account *accounts =
        profile_has_loaded(within->capture, NEED_RANGES) ? scope_idle_accounts(within) : make_accounts(within, false);
    int64_t most_ns = 0;
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        most_ns = max_i64(most_ns, accounts[gpu].cause_ns[BLAME_PROFILER]);
    }
    return most_ns;
}
