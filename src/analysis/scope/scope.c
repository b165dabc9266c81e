/* Resolves the scope's window and hands out the events in it. */
#include "analysis/scope/scope_anomalies.h"
#include "analysis/scope/scope_filter.h"
#include "analysis/steps/steps.h"
#include "base/error.h"
#include "base/text/display.h"

static void add_warning(scope *within, const char *warning)
{
    VECTOR_PUSH(within->memory, within->warnings, warning);
}

static const char *span_text(arena *memory, interval span)
{
    return text_format(memory, "%s to %s s", scope_seconds_text(memory, span.start_ns),
                       scope_seconds_text(memory, span.end_ns));
}

static inline bool is_in_window(const scope *within, const gpu_op *op, const op_table *ops)
{
    /* An operation of no length at the very end still belongs to the window that ends with it. */
    bool ends_the_profile = op->start_ns == ops->span.end_ns && op->start_ns == within->window.end_ns;
    return scope_selects(within, op) && (interval_touches(op_span(op), within->window) || ends_the_profile);
}

static void list_ops(scope *within)
{
    const op_table *ops = profile_ops(within->capture);
    size_t *counts = NEW_ARRAY(within->memory, size_t, ops->gpu_count);
    const gpu_op *end = ops->items;
    size_t total = 0;
    for (; end < ops->items + ops->count && end->start_ns <= within->window.end_ns; end++) {
        if (is_in_window(within, end, ops)) {
            counts[end->gpu]++;
            total++;
        }
    }
    scoped_gpu *gpus = NEW_ARRAY(within->memory, scoped_gpu, ops->gpu_count);
    const gpu_op ***next_of_gpu = NEW_ARRAY(within->memory, const gpu_op **, ops->gpu_count);
    within->cache->position_of_gpu = NEW_ARRAY(within->memory, uint32_t, ops->gpu_count);
    within->gpus = gpus;
    for (uint32_t gpu = 0; gpu < ops->gpu_count; gpu++) {
        within->cache->position_of_gpu[gpu] = within->cache->filter.has_gpu[gpu] ? (uint32_t)within->gpu_count : NO_ID;
        if (within->cache->filter.has_gpu[gpu]) {
            next_of_gpu[gpu] = NEW_ARRAY(within->memory, const gpu_op *, counts[gpu]);
            gpus[within->gpu_count++] = (scoped_gpu){&ops->gpus[gpu], gpu, {next_of_gpu[gpu], counts[gpu]}};
        }
    }
    const gpu_op **all = within->gpu_count == 1 ? NULL : NEW_ARRAY(within->memory, const gpu_op *, total);
    within->ops = (op_list){all ? all : gpus[0].ops.items, total};
    for (const gpu_op *op = ops->items; op < end; op++) {
        if (is_in_window(within, op, ops)) {
            *next_of_gpu[op->gpu]++ = op;
            if (all) {
                *all++ = op;
            }
        }
    }
}

static scope *build_scope(arena *memory, profile *capture, const value *options, scope_filter filter, interval window)
{
    scope *within = NEW(memory, scope);
    *within = (scope){.memory = memory, .capture = capture, .options = options, .window = window};
    within->cache = NEW(memory, struct scope_cache);
    within->cache->filter = filter;
    within->cache->memos = memo_table_new(memory);
    list_ops(within);
    return within;
}

static void warn_about_profile(scope *within)
{
    static const char *const numbering_notes[] = {
        [NUMBERED_AS_MACHINE] = "Processes number their GPUs differently (CUDA_VISIBLE_DEVICES), so GPUs carry the "
                                "machine's own numbers, not the deviceId that nsys prints.",
        [NUMBERED_IN_ORDER] = "The GPUs are on several machines or in several files, so they are numbered in that "
                              "order; 'nsift info' says which is which.",
        [NUMBERED_BY_PROCESS] = "Several processes use the same GPU number and the capture does not say which GPU each "
                                "meant, so they are kept apart by pid. If they share a GPU, it was busier than shown.",
    };
    const op_table *ops = profile_ops(within->capture);
    if (ops->numbering != NUMBERED_AS_CUDA) {
        add_warning(within, numbering_notes[ops->numbering]);
    }
    anomaly_list anomalies = profile_op_anomalies(within->capture);
    for (size_t i = 0; i < min_size(anomalies.count, MOST_ANOMALY_WARNINGS); i++) {
        add_warning(within, anomaly_warning(within->memory, within->capture, &anomalies.items[i]));
    }
    if (anomalies.count > MOST_ANOMALY_WARNINGS) {
        add_warning(within, "More of the capture was repaired or rejected; 'nsift info' lists it all.");
    }
    value *facts = value_object(within->memory);
    const profile_loader *loader = profile_loader_of(within->capture);
    loader->describe(loader->context, facts);
    for (size_t i = 0; i < value_count(value_get(facts, "warnings")); i++) {
        add_warning(within, value_as_text(value_at(value_get(facts, "warnings"), i)));
    }
}

/* 0 unless it is over a tenth of the window. */
static int64_t time_outside(interval window, interval span)
{
    int64_t outside_ns = interval_length(window) - interval_length(interval_clip(window, span));
    return outside_ns > interval_length(window) / 10 ? outside_ns : 0;
}

/* Each wider span loads more, so it is asked for only where the one before falls short. */
static int64_t untraced_ns(profile *capture, interval window)
{
    const op_table *ops = profile_ops(capture);
    bool is_covered = (ops->count > 0 && time_outside(window, ops->span) == 0) ||
                      time_outside(window, profile_event_span(capture)) == 0;
    return is_covered ? 0 : time_outside(window, profile_traced_span(capture));
}

/* Host events are loaded to find the capture's extent only when the window reaches past the GPU work. */
static interval cut_to_capture(scope *notes, interval asked, interval whole)
{
    arena *memory = notes->memory;
    if (asked.end_ns <= asked.start_ns) {
        fail(FAULT_USAGE, "the window %s is empty: its end must come after its start", span_text(memory, asked));
    }
    if (asked.start_ns >= whole.start_ns && asked.end_ns <= whole.end_ns) {
        return asked;
    }
    interval extent = profile_extent(notes->capture);
    interval window = interval_clip(asked, extent);
    if (interval_length(window) == 0) {
        fail(FAULT_USAGE, "the window %s is outside the capture, which covers %s (its GPU work: %s)",
             span_text(memory, asked), span_text(memory, extent),
             profile_ops(notes->capture)->count > 0 ? span_text(memory, whole) : "none");
    }
    if (window.start_ns != asked.start_ns || window.end_ns != asked.end_ns) {
        add_warning(notes,
                    text_format(memory, "The window was cut to the capture's extent, %s.", span_text(memory, extent)));
    }
    int64_t blank_ns = untraced_ns(notes->capture, window);
    if (blank_ns > 0) {
        add_warning(notes, text_format(memory,
                                       "The profile has events only from %s. The other %s of the window count as idle, "
                                       "though nothing may have been traced then.",
                                       span_text(memory, profile_traced_span(notes->capture)),
                                       display_ms(memory, ns_to_ms(blank_ns))));
    }
    return window;
}

static interval narrow(arena *memory, interval window, interval other, const char *option)
{
    interval both = interval_clip(window, other);
    if (interval_length(both) == 0) {
        fail(FAULT_USAGE, "%s covers %s, which leaves no time in scope", option, span_text(memory, other));
    }
    return both;
}

static value *own_options(arena *memory, const value *options)
{
    value *own = value_object(memory);
    for (size_t i = 0; i < value_count(options); i++) {
        if (param_find(scope_params, value_key_at(options, i))) {
            value_set(own, value_key_at(options, i), value_at(options, i));
        }
    }
    own = params_bind(memory, scope_params, own, "the scope");
    for (const param *option = scope_params; option->name; option++) {
        if (value_is(value_get(own, option->name), VALUE_ARRAY) && value_count(value_get(own, option->name)) == 0) {
            value_remove(own, option->name);
        }
    }
    return own;
}

scope *scope_new(arena *memory, profile *capture, const value *given)
{
    value *options = own_options(memory, given);
    scope_filter filter = scope_filter_of(memory, capture, options);
    interval whole = profile_ops(capture)->count > 0 ? profile_ops(capture)->span : profile_event_span(capture);
    scope notes = {.memory = memory, .capture = capture};
    warn_about_profile(&notes);

    interval window = {INT64_MIN / 2, INT64_MAX / 2};
    bool has_trim = value_has(options, "trim_start_ns") || value_has(options, "trim_end_ns");
    if (has_trim) {
        interval asked = {value_get_int(options, "trim_start_ns", whole.start_ns),
                          value_get_int(options, "trim_end_ns", whole.end_ns)};
        window = cut_to_capture(&notes, asked, whole);
    }
    const char *nvtx = value_get_text(options, "nvtx");
    const char *step = value_get_text(options, "step");
    if (nvtx || step) {
        scope *wide = build_scope(memory, capture, options, filter, whole);
        wide->warnings = notes.warnings;
        if (nvtx) {
            nvtx = scope_nvtx_in_full(wide, nvtx);
            value_set_text(options, "nvtx", nvtx);
            window = narrow(memory, window, scope_nvtx_window(wide, nvtx), "--nvtx");
        }
        window = step ? narrow(memory, window, steps_window(wide, step), "--step") : window;
        notes.warnings = wide->warnings;
    }
    scope *within = build_scope(memory, capture, options, filter, has_trim || nvtx || step ? window : whole);
    within->warnings = notes.warnings;
    return within;
}

static scope *derive_scope(const scope *wide, const value *options, scope_filter filter, interval window)
{
    scope *within = build_scope(wide->memory, wide->capture, options, filter, window);
    for (size_t i = 0; i < wide->warnings.count; i++) {
        add_warning(within, wide->warnings.items[i]);
    }
    return within;
}

static value *options_with_window(const scope *wide, interval window)
{
    value *options = value_clone(wide->memory, wide->options);
    value_remove(options, "nvtx");
    value_remove(options, "step");
    value_set_int(options, "trim_start_ns", window.start_ns);
    value_set_int(options, "trim_end_ns", window.end_ns);
    return options;
}

scope *scope_with_window(const scope *wide, interval window)
{
    return derive_scope(wide, options_with_window(wide, window), wide->cache->filter, window);
}

bool scope_is_untraced(const scope *within)
{
    int64_t blank_ns = untraced_ns(within->capture, within->window);
    return blank_ns > 0 && blank_ns == interval_length(within->window);
}

static const void *build_traced_part(scope *given)
{
    int64_t blank_ns = untraced_ns(given->capture, given->window);
    if (blank_ns == 0 || scope_is_untraced(given)) {
        return given;
    }
    arena *memory = given->memory;
    interval traced = interval_clip(given->window, profile_traced_span(given->capture));
    scope *within = scope_new(memory, given->capture, options_with_window(given, traced));
    add_warning(within, text_format(memory, "Only %s is judged: nothing was traced in the other %s of the window.",
                                    span_text(memory, traced), display_ms(memory, ns_to_ms(blank_ns))));
    return within;
}

scope *scope_traced_part(scope *given)
{
    static const char key;
    return (scope *)scope_memo(given, &key, build_traced_part);
}

/* Keeps those of the listed pids or streams that the GPU has, as naming any other is an error. */
static void keep_those_of_gpu(const scope *wide, const scoped_gpu *gpu, value *options, const char *option)
{
    const op_table *ops = profile_ops(wide->capture);
    key_index kept = {.memory = wide->memory};
    for (size_t i = 0; i < ops->stream_count; i++) {
        const gpu_stream *stream = &ops->streams[i];
        if (wide->cache->filter.has_stream[i] && stream->gpu == gpu->index) {
            key_index_add(&kept, text_equal(option, "pid") ? scope_pid(wide, stream->process) : stream->id, 0);
        }
    }
    value_set(options, option, scope_sorted_numbers(wide->memory, &kept));
}

scope *scope_with_gpu(const scope *wide, const scoped_gpu *gpu)
{
    /* The window of a range or a step depends on the GPUs in scope, so it is pinned. */
    bool pins_window = value_has(wide->options, "nvtx") || value_has(wide->options, "step");
    value *options = pins_window ? options_with_window(wide, wide->window) : value_clone(wide->memory, wide->options);
    value_push_int(value_set_array(options, "device"), gpu->device->number);
    if (value_has(options, "pid") || gpu->device->only_process != NO_ID) {
        keep_those_of_gpu(wide, gpu, options, "pid");
    }
    if (value_has(options, "stream")) {
        keep_those_of_gpu(wide, gpu, options, "stream");
    }
    return derive_scope(wide, options, scope_filter_of(wide->memory, wide->capture, options), wide->window);
}

const scoped_gpu *scope_gpu(const scope *within, uint32_t gpu)
{
    uint32_t position = gpu == NO_ID ? NO_ID : within->cache->position_of_gpu[gpu];
    return position == NO_ID ? NULL : &within->gpus[position];
}

bool scope_has_process(const scope *within, int64_t global_id)
{
    const scope_filter *filter = &within->cache->filter;
    return filter->all_processes ||
           key_index_find(&filter->processes, (uint64_t)profile_identify(within->capture, global_id).process, 0) !=
               NO_ID;
}

bool scope_selects(const scope *within, const gpu_op *op)
{
    return within->cache->filter.has_stream[op->stream];
}

uint32_t scope_op_index(const scope *within, const gpu_op *op)
{
    return (uint32_t)(op - profile_ops(within->capture)->items);
}

uint32_t scope_launch(scope *within, const gpu_op *op)
{
    return profile_launches(within->capture)[scope_op_index(within, op)];
}

const char *scope_text(const scope *within, uint32_t id)
{
    return profile_text(within->capture, id);
}

int64_t scope_stream_id(const scope *within, const gpu_op *op)
{
    uint32_t id = profile_ops(within->capture)->streams[op->stream].id;
    return id == NO_ID ? NO_VALUE : (int64_t)id;
}

uint32_t scope_pid(const scope *within, uint32_t process)
{
    return profile_process(within->capture, process)->pid;
}

gpu_ref scope_gpu_ref(const scope *within, const gpu_device *device)
{
    bool needs_pid = device->only_process != NO_ID;
    return (gpu_ref){device->number, needs_pid ? (int64_t)scope_pid(within, device->only_process) : NO_VALUE};
}

typedef struct {
    scope *within;
    const void *(*build)(scope *within);
} memo_job;

static const void *build_memo(void *context)
{
    const memo_job *job = context;
    return job->build(job->within);
}

const void *scope_memo(scope *within, const void *key, const void *(*build)(scope *within))
{
    return memo_get(within->cache->memos, key, build_memo, &(memo_job){within, build});
}
