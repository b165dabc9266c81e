/* Steps: runs the searches, sets warm-up and cut-off steps apart, and joins the GPUs' steps into the job's. */
#include "analysis/steps/steps.h"

#include <inttypes.h>

#include "analysis/steps/step_search.h"
#include "base/error.h"
#include "base/threads/task.h"

static const double warm_up_ratio = 1.25;
static const double outlier_ratio = 1.5;
static const double unusual_spreads = 3;
static const double whole_step_share = 0.9; /* Of the usual operations or duration; less is cut off. */
static const double negligible_gap_share = 0.05;

typedef struct {
    step_lane lane;
    found_steps found;
    bool kernels_repeat;
} searched_lane;

typedef VECTOR(searched_lane) lane_list;
typedef VECTOR(run_step) step_vector;

static uint32_t lane_of_op(const gpu_op *op, const void *lane_of_stream)
{
    return ((const uint32_t *)lane_of_stream)[op->stream];
}

static lane_list lanes_of(arena *memory, arena *scratch, const op_table *ops)
{
    key_index index = {.memory = scratch};
    uint32_t *lane_of_stream = NEW_ARRAY(scratch, uint32_t, ops->stream_count);
    for (size_t i = 0; i < ops->stream_count; i++) {
        lane_of_stream[i] = key_index_add(&index, ops->streams[i].gpu, ops->streams[i].process);
    }
    row_buckets rows = ops_by_group(scratch, ops, lane_of_op, lane_of_stream, index.keys.count);
    lane_list lanes = {0};
    for (size_t i = 0; i < index.keys.count; i++) {
        step_lane lane = {(uint32_t)index.keys.items[i].first, (uint32_t)index.keys.items[i].second,
                          bucket_list(rows, i)};
        VECTOR_PUSH(memory, lanes, (searched_lane){lane});
    }
    return lanes;
}

typedef struct {
    arena *memory;
    profile *capture;
    const char *marker;
    const range_families *families;
    searched_lane *lanes;
} lane_search;

static void search_lane(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const lane_search *search = context;
    searched_lane *item = &search->lanes[index];
    item->found = steps_from_ranges(search->memory, search->families, &item->lane);
    if (item->found.steps.count == 0 && (!search->marker || range_families_empty(search->families))) {
        found_steps found = steps_from_kernels(search->memory, search->capture, &item->lane, search->marker);
        size_t count = found.steps.count;
        if (count > 0) {
            interval span = {found.steps.items[0].work.start_ns, found.steps.items[count - 1].work.end_ns};
            item->found = repeats_are_layers(search->families, item->lane.process, span, count) ? item->found : found;
            item->kernels_repeat = true;
        }
    }
    item->lane.ops.items = NULL; /* They were scratch; the count stays. */
}

static const lane_list *search_lanes(arena *memory, profile *capture, const char *marker)
{
    arena *scratch = arena_new(memory);
    lane_list *lanes = NEW(memory, lane_list);
    *lanes = lanes_of(memory, scratch, profile_ops(capture));
    lane_search search = {memory, capture, marker, range_families_new(scratch, capture, marker), lanes->items};
    parallel_for("Finding steps", lanes->count, search_lane, &search);
    bool marker_exists = !range_families_empty(search.families);
    for (size_t i = 0; i < lanes->count; i++) {
        marker_exists |= lanes->items[i].kernels_repeat;
    }
    arena_free(scratch);
    if (marker && !marker_exists) {
        fail(FAULT_USAGE,
             "no NVTX range or kernel has '%s' in its name; the nvtx_tree skill lists the ranges, and "
             "without a marker steps are found automatically",
             marker);
    }
    return lanes;
}

static const void *search_without_marker(profile *capture, arena *memory)
{
    return search_lanes(memory, capture, NULL);
}

/* Of the processes on a GPU, the one with the best kind of steps and then the most operations. */
static const found_steps *steps_of_gpu(const scope *within, const lane_list *lanes, uint32_t gpu)
{
    const searched_lane *best = NULL;
    for (size_t i = 0; i < lanes->count; i++) {
        const searched_lane *item = &lanes->items[i];
        if (item->lane.gpu != gpu || item->found.steps.count == 0 ||
            !scope_has_process(within, profile_process(within->capture, item->lane.process)->global_id)) {
            continue;
        }
        if (!best || item->found.method < best->found.method ||
            (item->found.method == best->found.method && item->lane.ops.count > best->lane.ops.count)) {
            best = item;
        }
    }
    return best ? &best->found : NULL;
}

/* Steps without GPU work are another kind of step, and no measure for the others. */
static void find_usual_step(arena *memory, step_series *series)
{
    int64_t *durations = NEW_ARRAY(memory, int64_t, series->count);
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        const run_step *step = &series->items[i];
        if (step->state == STEP_STEADY && (!step->is_workless || series->workless_count == series->steady.count)) {
            durations[count++] = step->duration_ns;
        }
    }
    series->steady.median = count > 0 ? select_quantile(durations, count, 0.5) : series->steady.median;
    for (size_t i = 0; i < count; i++) {
        durations[i] = (int64_t)fabs((double)durations[i] - series->steady.median);
    }
    series->spread_ns = 1.4826 * select_quantile(durations, count, 0.5);
}

/* Fills the counts and statistics from the items. */
static void summarise(arena *memory, step_series *series)
{
    int64_t *durations = NEW_ARRAY(memory, int64_t, series->count);
    size_t count = 0;
    *series = (step_series){series->items, series->count};
    for (size_t i = 0; i < series->count; i++) {
        const run_step *step = &series->items[i];
        series->warm_up_count += step->state == STEP_WARM_UP;
        series->cut_off_count += step->state == STEP_CUT_OFF;
        series->outlier_count += step->outlier;
        series->workless_count += step->is_workless && step->state == STEP_STEADY;
        series->phase_count += i == 0 || step->is_workless != series->items[i - 1].is_workless;
        if (step->state == STEP_STEADY) {
            series->steady_window.start_ns = count == 0 ? step->span.start_ns : series->steady_window.start_ns;
            series->steady_window.end_ns = step->span.end_ns;
            durations[count++] = step->duration_ns;
        }
    }
    series->steady = statistics_of(durations, count);
    find_usual_step(memory, series);
}

static bool is_slow(const run_step *step, const step_series *usual, double ratio)
{
    double median = usual->steady.median;
    return !step->is_workless &&
           (double)step->duration_ns > fmax(ratio * median, median + unusual_spreads * usual->spread_ns);
}

static step_series series_of(arena *memory, run_step *steps, size_t count)
{
    step_series series = {steps, count};
    summarise(memory, &series);
    return series;
}

static step_series with_outliers(arena *memory, run_step *steps, size_t count)
{
    step_series usual = series_of(memory, steps, count);
    for (size_t i = 0; i < count; i++) {
        steps[i].outlier = steps[i].state == STEP_STEADY && is_slow(&steps[i], &usual, outlier_ratio);
    }
    return series_of(memory, steps, count);
}

/* The last step has no successor, so its duration lacks the gap before the next: it counts only if that is small. */
static void mark_cut_off(arena *memory, run_step *steps, const found_step *found, size_t count)
{
    size_t last = count - 1;
    size_t first = count > 2 ? 1 : 0; /* The first may be slow, and is no measure for the others. */
    int64_t *sizes = NEW_ARRAY(memory, int64_t, count);
    int64_t *gaps = NEW_ARRAY(memory, int64_t, count);
    int64_t *durations = NEW_ARRAY(memory, int64_t, count);
    size_t inner = 0;
    for (size_t i = first; i < last; i++) {
        sizes[inner] = (int64_t)found[i].op_count;
        gaps[inner] = steps[i].span.end_ns - found[i].work.end_ns;
        durations[inner] = steps[i].duration_ns;
        inner += !steps[i].is_workless;
    }
    double usual_size = select_quantile(sizes, inner, 0.5);
    double usual_ns = select_quantile(durations, inner, 0.5);
    double last_ns = (double)steps[last].duration_ns;
    bool gap_matters = select_quantile(gaps, inner, 0.5) > negligible_gap_share * usual_ns && last_ns < usual_ns;
    bool is_short =
        last_ns < whole_step_share * usual_ns || (double)found[last].op_count < whole_step_share * usual_size;
    if (gap_matters || (count > 2 && is_short)) {
        steps[last].state = STEP_CUT_OFF;
    }
    if (count > 2 && (double)found[0].op_count < whole_step_share * usual_size &&
        (double)steps[0].duration_ns < usual_ns) {
        steps[0].state = STEP_CUT_OFF;
    }
}

/* Leading steps that are slow beside the later half of the run. */
static void mark_warm_up(arena *memory, run_step *steps, size_t count)
{
    size_t half = count / 2;
    step_series later = series_of(memory, steps + half, count - half);
    /* A run that changes pace for good has two phases, not a long warm-up. */
    size_t limit = min_size(half, max_size(5, count / 5));
    size_t slow = 0;
    while (slow < half && later.steady.count > 0 &&
           (steps[slow].state == STEP_CUT_OFF || is_slow(&steps[slow], &later, warm_up_ratio))) {
        slow++;
    }
    if (slow > limit) {
        step_series early = series_of(memory, steps, slow);
        for (slow = 0; slow < limit && is_slow(&steps[slow], &early, warm_up_ratio);) {
            slow++;
        }
    }
    for (size_t i = 0; i < slow; i++) {
        steps[i].state = steps[i].state == STEP_STEADY ? STEP_WARM_UP : steps[i].state;
    }
}

static bool numbers_rise(const found_steps *found)
{
    for (size_t i = 0; i < found->steps.count; i++) {
        int64_t number = found->steps.items[i].number;
        if (number == NO_VALUE || (i > 0 && number <= found->steps.items[i - 1].number)) {
            return false;
        }
    }
    return true;
}

/* A GPU whose capture missed the first steps takes its numbers from the GPU that has the most. */
static int64_t first_number(const found_steps *found, const found_steps *reference)
{
    int64_t start_ns = found->steps.items[0].work.start_ns;
    size_t index = 0;
    while (index + found->steps.count < reference->steps.count &&
           start_ns - reference->steps.items[index].work.start_ns >
               reference->steps.items[index + 1].work.start_ns - start_ns) {
        index++;
    }
    return (int64_t)index;
}

static step_series series_of_found(arena *memory, const found_steps *found, const found_steps *reference)
{
    size_t count = found->steps.count;
    const found_step *items = found->steps.items;
    run_step *steps = NEW_ARRAY(memory, run_step, count);
    bool own_numbers = numbers_rise(found);
    int64_t first = first_number(found, reference);
    for (size_t i = 0; i < count; i++) {
        interval span = {items[i].work.start_ns, i + 1 < count ? items[i + 1].work.start_ns : items[i].work.end_ns};
        steps[i] = (run_step){own_numbers ? items[i].number : first + (int64_t)i,
                              span,
                              interval_length(span),
                              items[i].range,
                              items[i].unclosed && i + 1 == count ? STEP_CUT_OFF : STEP_STEADY,
                              .is_workless = items[i].op_count == 0};
    }
    if (count > 1) {
        mark_cut_off(memory, steps, items, count);
    }
    if (found->vary_by_design) {
        return series_of(memory, steps, count);
    }
    if (count > 1) {
        mark_warm_up(memory, steps, count);
    }
    return with_outliers(memory, steps, count);
}

static int by_number(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_i64(((const run_step *)a)->number, ((const run_step *)b)->number);
}

static step_series job_series(arena *memory, const step_series *gpus, size_t gpu_count, bool vary_by_design)
{
    step_vector all = {0};
    for (size_t gpu = 0; gpu < gpu_count; gpu++) {
        for (size_t i = 0; i < gpus[gpu].count; i++) {
            VECTOR_PUSH(memory, all, gpus[gpu].items[i]);
        }
    }
    sort_items(memory, all.items, all.count, sizeof *all.items, by_number, NULL);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        run_step next = all.items[i];
        if (count == 0 || all.items[count - 1].number != next.number) {
            all.items[count++] = next;
            continue;
        }
        run_step *step = &all.items[count - 1];
        if (step->is_workless != next.is_workless) {
            *step = step->is_workless ? next : *step;
            continue;
        }
        step->span = interval_hull(step->span, next.span);
        step->duration_ns = max_i64(step->duration_ns, next.duration_ns);
        step->state = next.state > step->state ? next.state : step->state;
    }
    return vary_by_design ? series_of(memory, all.items, count) : with_outliers(memory, all.items, count);
}

/* Repeats that are far more or fewer than another GPU's are not the same loop. */
static bool same_loop(const found_steps *found, const found_steps *reference)
{
    return found->method == reference->method &&
           (found->method == STEPS_MARKER || 4 * (found->steps.count + 1) >= 3 * reference->steps.count);
}

static const void *build_all_steps(scope *within)
{
    static const char key = 0;
    arena *memory = within->memory;
    profile_require(within->capture, NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_RANGES);
    const char *marker = value_get_text(within->options, "marker");
    const lane_list *lanes = marker ? search_lanes(memory, within->capture, marker)
                                    : profile_memo(within->capture, &key, search_without_marker);
    const found_steps **found = NEW_ARRAY(memory, const found_steps *, within->gpu_count);
    const found_steps *reference = NULL;
    for (size_t i = 0; i < within->gpu_count; i++) {
        found[i] = steps_of_gpu(within, lanes, within->gpus[i].index);
        if (found[i] && (!reference || found[i]->method < reference->method ||
                         (found[i]->method == reference->method && found[i]->steps.count > reference->steps.count))) {
            reference = found[i];
        }
    }
    step_series *gpus = NEW_ARRAY(memory, step_series, within->gpu_count);
    for (size_t i = 0; i < within->gpu_count; i++) {
        bool has_steps = reference && found[i] && same_loop(found[i], reference);
        gpus[i] = has_steps ? series_of_found(memory, found[i], reference) : series_of(memory, NULL, 0);
    }
    run_steps *steps = NEW(memory, run_steps);
    *steps = (run_steps){STEPS_NONE, .gpus = gpus,
                         .job = job_series(memory, gpus, within->gpu_count, reference && reference->vary_by_design)};
    if (reference) {
        steps->method = reference->method;
        steps->label = reference->label;
    } else if (marker) {
        steps->why_none =
            text_format(memory, "No steps were found: no range named '%s' launched work on these GPUs.", marker);
    } else {
        steps->why_none = "No steps were found: there is no step marker, repeating range or repeating kernel sequence. "
                          "Wrap each step in an NVTX range such as \"step 12\" and capture several with "
                          "--trace=cuda,nvtx, or name a range or kernel with --marker.";
    }
    return steps;
}

const run_steps *scope_all_steps(scope *within)
{
    static const char key = 0;
    return scope_memo(within, &key, build_all_steps);
}

/* A sliver of a neighbouring step at the window's edge is left out. */
static step_series series_in_window(arena *memory, const step_series *whole, interval window)
{
    step_vector kept = {0};
    for (size_t i = 0; i < whole->count; i++) {
        run_step step = whole->items[i];
        int64_t length_ns = interval_length(step.span);
        int64_t inside_ns = interval_length(interval_clip(step.span, window));
        if (!interval_touches(step.span, window) || inside_ns < min_i64(length_ns, interval_length(window)) / 2) {
            continue;
        }
        if (inside_ns < length_ns) {
            step.state = STEP_CUT_OFF;
            step.outlier = false;
        }
        VECTOR_PUSH(memory, kept, step);
    }
    return series_of(memory, kept.items, kept.count);
}

static const void *build_steps(scope *within)
{
    const run_steps *whole = scope_all_steps(within);
    run_steps *steps = arena_copy(within->memory, whole, sizeof *whole);
    step_series *gpus = NEW_ARRAY(within->memory, step_series, within->gpu_count);
    for (size_t i = 0; i < within->gpu_count; i++) {
        gpus[i] = series_in_window(within->memory, &whole->gpus[i], within->window);
    }
    steps->gpus = gpus;
    steps->job = series_in_window(within->memory, &whole->job, within->window);
    if (steps->job.count == 0 && !steps->why_none) {
        steps->why_none = "The capture has steps, but none lies in this window. Widen it, or choose steps with --step.";
    }
    return steps;
}

const run_steps *scope_steps(scope *within)
{
    static const char key = 0;
    return scope_memo(within, &key, build_steps);
}

const run_step *steps_find(const step_series *series, int64_t number)
{
    size_t low = 0;
    size_t high = series->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (series->items[middle].number < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < series->count && series->items[low].number == number ? &series->items[low] : NULL;
}

interval steps_window(scope *within, const char *selection)
{
    text_list parts = text_split(within->memory, selection, ':');
    int64_t first = 0;
    int64_t last = 0;
    if (parts.count < 1 || parts.count > 2 || !text_to_int(parts.items[0], &first) ||
        !text_to_int(parts.items[parts.count - 1], &last) || last < first) {
        fail(FAULT_USAGE, "--step takes a step's number N, or N:M with N <= M, not '%s'", selection);
    }
    const run_steps *steps = scope_all_steps(within);
    if (steps->why_none) {
        fail(FAULT_USAGE, "--step %s: %s", selection, steps->why_none);
    }
    const run_step *from = steps_find(&steps->job, first);
    const run_step *to = steps_find(&steps->job, last);
    if (!from || !to) {
        fail(FAULT_USAGE, "there is no step %" PRId64 "; the %zu steps are numbered %" PRId64 " to %" PRId64,
             from ? last : first, steps->job.count, steps->job.items[0].number,
             steps->job.items[steps->job.count - 1].number);
    }
    return (interval){from->span.start_ns, to->span.end_ns};
}

const char *const step_method_names[] = {"none", "marker", "repeating_range", "kernel_sequence"};

const char *step_method_name(step_method method)
{
    return step_method_names[method];
}

const char *const step_state_names[] = {"steady", "warm_up", "cut_off"};

const char *step_state_name(step_state state)
{
    return step_state_names[state];
}
