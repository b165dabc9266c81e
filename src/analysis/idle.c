/* Idle gaps and their causes. */
#include "analysis/idle.h"

#include "base/task.h"

enum {
    ACTIVITY_COUNT = IDLE_HOST_WORK,
    GAPS_BETWEEN_CHECKS = 1 << 16,
};

/* What one thread was doing in the window, by cause. The sets do not overlap. */
typedef struct {
    interval_set during[ACTIVITY_COUNT];
} thread_activity;

typedef struct {
    thread_activity *threads;
    size_t thread_count;
} host_activity;

static idle_cause cause_of_call(call_kind kind, idle_cause otherwise)
{
    switch (kind) {
    case CALL_PROFILER:
        return IDLE_PROFILER;
    case CALL_MODULE_LOAD:
        return IDLE_MODULE_LOAD;
    case CALL_ALLOCATE:
    case CALL_FREE:
        return IDLE_ALLOCATION;
    case CALL_OS_WAIT:
    case CALL_OS_IO:
        return IDLE_OS_WAIT;
    default:
        return call_blocks(kind) ? IDLE_SYNC : otherwise;
    }
}

static void replace_set(arena *memory, interval_set *set, interval_set replacement)
{
    arena_release(memory, set->items, set->capacity, sizeof(interval));
    *set = replacement;
}

static void add_calls(scope *within, host_activity *host, const call_table *calls, idle_cause otherwise)
{
    arena *memory = within->memory;
    thread_activity *added = NEW_ARRAY(memory, thread_activity, host->thread_count);
    for (size_t call = 0; call < calls->count && calls->start_ns[call] < within->window.end_ns; call++) {
        idle_cause cause = cause_of_call((call_kind)calls->kind[call], otherwise);
        if (cause != IDLE_HOST_WORK) {
            intervals_append(memory, &added[calls->thread[call]].during[cause],
                             interval_clip(call_span(calls, call), within->window));
        }
    }
    for (size_t thread = 0; thread < host->thread_count; thread++) {
        for (int cause = 0; cause < ACTIVITY_COUNT; cause++) {
            interval_set *set = &host->threads[thread].during[cause];
            interval_set *more = &added[thread].during[cause];
            if (set->count > 0 && more->count > 0) {
                replace_set(memory, more, intervals_union(memory, *set, *more));
            }
            if (more->count > 0) {
                replace_set(memory, set, *more);
            }
        }
    }
    arena_release(memory, added, host->thread_count, sizeof *added);
}

static void remove_overlaps(arena *memory, thread_activity *thread)
{
    for (int cause = 1; cause < ACTIVITY_COUNT; cause++) {
        for (int winner = 0; winner < cause; winner++) {
            interval_set *set = &thread->during[cause];
            if (intervals_overlap(*set, thread->during[winner]) > 0) {
                replace_set(memory, set, intervals_subtract(memory, *set, thread->during[winner]));
            }
        }
    }
}

static const void *build_activity(scope *within)
{
    profile *capture = within->capture;
    profile_require(capture, NEED_LAUNCHES | NEED_OS_CALLS | NEED_OVERHEAD_CALLS);
    host_activity *host = NEW(within->memory, host_activity);
    host->thread_count = profile_thread_count(capture);
    host->threads = NEW_ARRAY(within->memory, thread_activity, host->thread_count);
    add_calls(within, host, profile_overhead(capture), IDLE_HOST_WORK);
    add_calls(within, host, profile_os_calls(capture), IDLE_HOST_WORK);
    add_calls(within, host, profile_calls(capture), IDLE_CUDA_CALLS);
    for (size_t thread = 0; thread < host->thread_count; thread++) {
        remove_overlaps(within->memory, &host->threads[thread]);
    }
    return host;
}

typedef struct {
    scope *within;
    const host_activity *host;
    const call_table *calls;
    size_t (*next_interval)[ACTIVITY_COUNT]; /* By thread: gaps come in order, so each set is walked once. */
} gap_walk;

static void split_late_time(const gap_walk *walk, idle_gap *gap)
{
    int64_t unexplained_ns = interval_length(gap->host_late);
    for (int cause = 0; cause < ACTIVITY_COUNT; cause++) {
        interval_set set = walk->host->threads[gap->thread].during[cause];
        size_t *next = &walk->next_interval[gap->thread][cause];
        while (*next < set.count && set.items[*next].end_ns <= gap->host_late.start_ns) {
            (*next)++;
        }
        for (size_t i = *next; i < set.count && set.items[i].start_ns < gap->host_late.end_ns; i++) {
            gap->cause_ns[cause] += interval_length(interval_clip(set.items[i], gap->host_late));
        }
        unexplained_ns -= gap->cause_ns[cause];
    }
    gap->cause_ns[IDLE_HOST_WORK] = unexplained_ns;
}

static idle_gap explain_gap(const gap_walk *walk, interval span, const gpu_op *before, const gpu_op *after)
{
    idle_gap gap = {span, before, after, after ? scope_launch(walk->within, after) : NO_ID, NO_ID};
    gap.host_late = (interval){span.start_ns, span.start_ns};
    if (gap.launch == NO_ID) {
        gap.cause_ns[after ? IDLE_NO_LAUNCH : IDLE_NO_MORE_WORK] = interval_length(span);
        return gap;
    }
    interval launch = call_span(walk->calls, gap.launch);
    gap.thread = walk->calls->thread[gap.launch];
    gap.host_late.end_ns = max_i64(span.start_ns, min_i64(launch.start_ns, span.end_ns));
    gap.cause_ns[IDLE_LAUNCH] = interval_length(interval_clip(launch, span));
    gap.cause_ns[IDLE_DEPENDENCY] = interval_length(span) - interval_length(gap.host_late) - gap.cause_ns[IDLE_LAUNCH];
    if (interval_length(gap.host_late) > 0) {
        split_late_time(walk, &gap);
    }
    return gap;
}

/* The GPU's neighbours of the window: the last operation to end before it, and the first to start after it. */
static void find_neighbours(const scope *within, const scoped_gpu *gpu, const gpu_op **before, const gpu_op **after)
{
    const op_table *ops = profile_ops(within->capture);
    if (within->window.start_ns <= ops->span.start_ns && within->window.end_ns >= ops->span.end_ns) {
        return;
    }
    for (const gpu_op *op = ops->items; op < ops->items + ops->count && !*after; op++) {
        if (op->gpu != gpu->index || !scope_selects(within, op)) {
            continue;
        }
        if (op->start_ns >= within->window.end_ns) {
            *after = op;
        } else if (op->end_ns <= within->window.start_ns && (!*before || op->end_ns >= (*before)->end_ns)) {
            *before = op;
        }
    }
}

void idle_for_each_gap(scope *within, const scoped_gpu *gpu, void (*visit)(const idle_gap *gap, void *context),
                       void *context)
{
    static const char key;
    gap_walk walk = {within, scope_memo(within, &key, build_activity), profile_calls(within->capture)};
    arena *scratch = arena_new(within->memory);
    walk.next_interval = arena_alloc(scratch, walk.host->thread_count, sizeof *walk.next_interval);
    const gpu_op *before = NULL;
    const gpu_op *after_window = NULL;
    find_neighbours(within, gpu, &before, &after_window);

    int64_t busy_until_ns = within->window.start_ns;
    for (size_t i = 0; i <= gpu->ops.count; i++) {
        const gpu_op *op = i < gpu->ops.count ? gpu->ops.items[i] : after_window;
        int64_t resumes_ns = i < gpu->ops.count ? op->start_ns : within->window.end_ns;
        if (resumes_ns > busy_until_ns) {
            idle_gap gap = explain_gap(&walk, (interval){busy_until_ns, resumes_ns}, before, op);
            visit(&gap, context);
        }
        if (i < gpu->ops.count && op->end_ns >= busy_until_ns) {
            busy_until_ns = op->end_ns;
            before = op;
        }
        if (i % GAPS_BETWEEN_CHECKS == 0) {
            task_check();
        }
    }
    arena_free(scratch);
}

idle_cause idle_main_cause(const int64_t cause_ns[IDLE_CAUSE_COUNT])
{
    int largest = 0;
    for (int cause = 1; cause < IDLE_CAUSE_COUNT; cause++) {
        largest = cause_ns[cause] > cause_ns[largest] ? cause : largest;
    }
    return (idle_cause)largest;
}

const char *idle_cause_name(idle_cause cause)
{
    static const char *const names[IDLE_CAUSE_COUNT] = {
        "profiler", "module_load", "allocation",          "sync",        "cuda_calls", "os_wait", "host_work",
        "launch",   "dependency",  "launch_not_captured", "no_more_work"};
    return names[cause];
}
