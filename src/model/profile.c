/* The profile's life: what is loaded when, and what each derived table is made from. */
#include "base/text/writer.h"
#include "base/threads/task.h"
#include "model/derive.h"

#define DERIVED_NEEDS                                                                                                  \
    (NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_RANGES | NEED_OS_CALLS | NEED_LIBRARY_CALLS | NEED_OVERHEAD_CALLS |  \
     NEED_CALL_STACKS | NEED_OS_CALL_STACKS | NEED_KERNEL_SHAPES)

enum {
    MAX_PATH_LABELS = 64
};

static void load_events(profile *capture, const load_request *asked)
{
    capture->loader.load_events(capture->loader.context, asked, &capture->events);
}

static void load_target(profile *capture, const load_request *asked)
{
    capture->events.target = (target_facts){NO_VALUE, NO_VALUE, NO_VALUE};
    load_events(capture, asked);
    hosts_index_names(capture);
}

/* In an order in which each comes after those it builds on. */
static const struct derivation {
    need_set gives;
    need_set builds_on;
    void (*derive)(profile *capture, const load_request *asked); /* NULL for a part of the last step. */
    void (*finish)(profile *capture, arena *scratch); /* Once the importer's arrays are freed. May be NULL. */
} derivations[] = {
    {NEED_TARGET, 0, load_target},
    {NEED_OPS | NEED_LAUNCHES, NEED_TARGET, derive_ops, enforce_invariants},
    {NEED_CALLS, NEED_TARGET, derive_calls},
    {NEED_RANGES, NEED_LAUNCHES, derive_ranges},
    {NEED_OS_CALLS, NEED_TARGET, derive_os_calls},
    {NEED_LIBRARY_CALLS, NEED_TARGET, derive_library_calls},
    {NEED_OVERHEAD_CALLS, NEED_TARGET, derive_overhead},
    {NEED_CALL_STACKS, NEED_CALLS, derive_call_stacks},
    {NEED_OS_CALL_STACKS, NEED_OS_CALLS, derive_call_stacks},
    {NEED_RANGE_PAYLOADS, NEED_RANGES},
    {NEED_OPERATOR_ARGUMENTS, NEED_RANGES},
    {NEED_SAMPLE_STACKS, NEED_SAMPLES},
    {NEED_KERNEL_SHAPES, NEED_OPS, derive_kernel_shapes},
    /* All that is kept as it is given, in one pass. */
    {~(DERIVED_NEEDS | NEED_TARGET), NEED_TARGET, load_events},
};

profile *profile_new(arena *memory, const char *path, profile_loader loader, text_list class_rules)
{
    profile *capture = NEW(memory, profile);
    capture->memory = memory;
    capture->path = text_copy(memory, path);
    capture->loader = loader;
    capture->lock = mutex_new(memory);
    capture->memos = memo_table_new(memory);
    capture->strings = string_pool_new(memory);
    capture->classifier = kernel_classifier_new(memory, class_rules);
    capture->processes.ids.memory = memory;
    capture->threads.ids.memory = memory;
    return capture;
}

typedef struct {
    void (*body)(void *context, const load_request *asked);
    void *context;
    load_request asked;
} locked_job;

static void run_body(void *context)
{
    const locked_job *job = context;
    job->body(job->context, &job->asked);
}

void profile_run_locked(profile *capture, void (*body)(void *context, const load_request *asked), void *context)
{
    locked_job job = {body, context, {capture, 0, capture->memory, arena_new(capture->memory), capture->strings}};
    error caught;
    os_mutex_lock(capture->lock);
    bool succeeded = guard(run_body, &job, &caught);
    os_mutex_unlock(capture->lock);
    arena_free(job.asked.scratch);
    if (!succeeded) {
        fail_again(&caught);
    }
}

/* The importer's arrays are freed after each step, which halves the peak memory. */
static void load_missing(void *needs, const load_request *whole)
{
    profile *capture = whole->capture;
    for (const struct derivation *step = derivations; step < derivations + COUNT_OF(derivations); step++) {
        load_request asked = *whole;
        asked.needs = *(const need_set *)needs & step->gives & ~capture->loaded;
        if (!asked.needs || !step->derive) {
            continue;
        }
        task_progress("Indexing the profile", (size_t)(step - derivations), COUNT_OF(derivations));
        asked.scratch = arena_new(whole->scratch);
        /* An importer may pick up the payloads with the ranges, if it knows that they will be asked for next. */
        load_request forewarned = asked;
        forewarned.needs |= asked.needs == NEED_RANGES ? *(const need_set *)needs & NEED_RANGE_PAYLOADS : 0;
        step->derive(capture, &forewarned);
        arena_free(asked.scratch);
        if (step->finish) {
            arena *scratch = arena_new(whole->scratch);
            step->finish(capture, scratch);
            arena_free(scratch);
        }
        capture->loaded |= asked.needs | (step->gives & DERIVED_NEEDS);
    }
}

void profile_require(profile *capture, need_set needs)
{
    if (profile_has_loaded(capture, needs)) {
        return;
    }
    for (size_t i = COUNT_OF(derivations); i-- > 0;) {
        needs |= needs & derivations[i].gives ? derivations[i].builds_on : 0;
    }
    profile_run_locked(capture, load_missing, &needs);
}

bool profile_has_loaded(const profile *capture, need_set needs)
{
    return (needs & ~atomic_load_explicit(&capture->loaded, memory_order_acquire)) == 0;
}

void profile_focus(profile *capture, interval window)
{
    capture->focus = window;
    /* An outline that lacks no range serves any window. */
    if (capture->is_outline && capture->ranges.count < capture->range_totals.count) {
        capture->loaded &= ~NEED_RANGES;
        capture->memos = memo_table_new(capture->memory);
        arena_free(capture->range_memory);
    }
    capture->is_outline = false;
}

void profile_outline(profile *capture)
{
    capture->is_outline = true;
}

const char *profile_path(const profile *capture)
{
    return capture->path;
}

const profile_loader *profile_loader_of(const profile *capture)
{
    return &capture->loader;
}

const string_pool *profile_strings(const profile *capture)
{
    return capture->strings;
}

const char *profile_text(const profile *capture, uint32_t id)
{
    return string_pool_text(capture->strings, id);
}

const event_tables *profile_events(profile *capture, need_set needs)
{
    profile_require(capture, needs);
    return &capture->events;
}

const op_table *profile_ops(profile *capture)
{
    profile_require(capture, NEED_OPS);
    return &capture->ops;
}

const call_table *profile_calls(profile *capture)
{
    profile_require(capture, NEED_CALLS);
    return &capture->calls;
}

const call_table *profile_os_calls(profile *capture)
{
    profile_require(capture, NEED_OS_CALLS);
    return &capture->os_calls;
}

const call_table *profile_library_calls(profile *capture)
{
    profile_require(capture, NEED_LIBRARY_CALLS);
    return &capture->library_calls;
}

const call_table *profile_overhead(profile *capture)
{
    profile_require(capture, NEED_OVERHEAD_CALLS);
    return &capture->overhead;
}

const event_stacks *profile_call_stacks(profile *capture)
{
    profile_require(capture, NEED_CALL_STACKS);
    return &capture->call_stacks;
}

const event_stacks *profile_os_call_stacks(profile *capture)
{
    profile_require(capture, NEED_OS_CALL_STACKS);
    return &capture->os_call_stacks;
}

const range_table *profile_ranges(profile *capture)
{
    profile_require(capture, NEED_RANGES);
    return &capture->ranges;
}

const uint32_t *profile_launches(profile *capture)
{
    profile_require(capture, NEED_LAUNCHES);
    return capture->call_of_op;
}

range_links profile_attribution(profile *capture, const gpu_op *op)
{
    profile_require(capture, NEED_RANGES);
    uint32_t call = capture->call_of_op[op - capture->ops.items];
    if (call == NO_ID || !capture->attribution.links) {
        return (range_links){0};
    }
    const uint32_t *first = capture->attribution.first_link + call;
    return (range_links){capture->attribution.links + first[0], first[1] - first[0]};
}

const char *profile_path_text(profile *capture, arena *memory, uint32_t path)
{
    if (path == NO_ID) {
        return NULL;
    }
    const range_path *paths = profile_ranges(capture)->paths;
    const range_path *chain[MAX_PATH_LABELS];
    size_t length = 0;
    for (; path != NO_ID && length < MAX_PATH_LABELS; path = paths[path].parent) {
        chain[length++] = &paths[path];
    }
    writer *text = writer_to_memory(memory);
    if (path != NO_ID) {
        write_format(text, "(%u more) > ", (unsigned)paths[path].depth + 1);
    }
    if (chain[length - 1]->domain != NO_ID) {
        write_format(text, "%s:", profile_text(capture, chain[length - 1]->domain));
    }
    while (length-- > 0) {
        write_text(text, profile_text(capture, chain[length]->label));
        write_text(text, length > 0 ? " > " : "");
    }
    return writer_text(text);
}

int64_t profile_last_cuda_event_ns(profile *capture)
{
    profile_require(capture, NEED_OPS | NEED_CALLS);
    return max_i64(capture->ops.count > 0 ? capture->ops.span.end_ns : NO_VALUE,
                   capture->calls.count > 0 ? capture->calls.span.end_ns : NO_VALUE);
}

interval profile_event_span(profile *capture)
{
    profile_require(capture, NEED_OPS | NEED_CALLS | NEED_OS_CALLS | NEED_LIBRARY_CALLS);
    range_census ranges = profile_range_totals(capture);
    const struct {
        size_t count;
        interval span;
    } tables[] = {{capture->ops.count, capture->ops.span},
                  {capture->calls.count, capture->calls.span},
                  {ranges.count, ranges.span},
                  {capture->library_calls.count, capture->library_calls.span},
                  {capture->os_calls.count, capture->os_calls.span}};
    interval span = EMPTY_SPAN;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (tables[i].count > 0) {
            span = interval_hull(span, tables[i].span);
        }
    }
    return span.start_ns <= span.end_ns ? span : (interval){0, 0};
}

static interval with_instants(interval span, const int64_t *times_ns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (times_are_valid(times_ns[i], times_ns[i])) {
            span = interval_hull(span, (interval){times_ns[i], times_ns[i]});
        }
    }
    return span;
}

static const void *build_traced_span(profile *capture, arena *memory)
{
    const event_tables *events =
        profile_events(capture, NEED_SAMPLES | NEED_SCHEDULING | NEED_GPU_METRICS | NEED_GRAPHICS_WORK);
    interval span = profile_event_span(capture);
    span = with_instants(span, events->samples.time_ns, events->samples.count);
    span = with_instants(span, events->scheduling.time_ns, events->scheduling.count);
    span = with_instants(span, events->metrics.time_ns, events->metrics.count);
    for (size_t i = 0; i < events->graphics.count; i++) {
        interval drawn = events->graphics.spans[i];
        span = times_are_valid(drawn.start_ns, drawn.end_ns) ? interval_hull(span, drawn) : span;
    }
    return arena_copy(memory, &span, sizeof span);
}

interval profile_traced_span(profile *capture)
{
    static const char key;
    return *(const interval *)profile_memo(capture, &key, build_traced_span);
}

interval profile_extent(profile *capture)
{
    interval extent = profile_event_span(capture);
    int64_t duration_ns = capture->events.target.duration_ns;
    /* Exports with shifted or epoch times no longer start at zero, so their recorded length says nothing. */
    if (times_are_valid(0, duration_ns) && extent.start_ns <= duration_ns) {
        extent = interval_hull(extent, (interval){0, duration_ns});
    }
    return extent;
}

int64_t profile_start_utc_ns(profile *capture)
{
    return profile_events(capture, NEED_TARGET)->target.start_utc_ns;
}

typedef struct {
    profile *capture;
    const void *(*build)(profile *capture, arena *memory);
} memo_job;

static const void *build_memo(void *context)
{
    const memo_job *job = context;
    return job->build(job->capture, job->capture->memory);
}

const void *profile_memo(profile *capture, const void *key, const void *(*build)(profile *capture, arena *memory))
{
    return memo_get(capture->memos, key, build_memo, &(memo_job){capture, build});
}
