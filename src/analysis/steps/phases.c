/* Phases: runs the searches, says what each phase is, and chooses the one that the run is about. */
#include "analysis/steps/phases.h"

#include "analysis/scope/scope_lookup.h"
#include "analysis/skill_inputs.h"
#include "analysis/steps/phase_search.h"
#include "analysis/steps/rhythm.h"
#include "analysis/thresholds.h"
#include "model/labels.h"

enum {
    LONG_LOOP_REPEATS = 20,
    FRINGE_FRACTION = 10,
    SAMPLED_REPEATS = 2, /* Of a loop, to read its kernels' names. */
    OPENING_OPS = 16,
};

const char *const phase_kind_names[] = {"start_up", "warm_up", "training", "evaluation",
                                        "loop",     "pass",    "between",  "ending"};

bool phase_has_work(const run_phase *phase)
{
    return phase->kind >= PHASE_TRAINING && phase->kind <= PHASE_PASS;
}

const char *main_kernel_in(arena *scratch, const scope *within, interval span)
{
    op_list ops = ops_starting_in(within->ops, span);
    key_index names = {.memory = scratch};
    VECTOR(int64_t) time_ns = {0};
    uint32_t most = NO_ID;
    for (size_t i = 0; i < ops.count; i++) {
        if (op_is_compute(ops.items[i])) {
            uint32_t number = key_index_add(&names, ops.items[i]->name, 0);
            if (number == time_ns.count) {
                VECTOR_PUSH(scratch, time_ns, 0);
            }
            time_ns.items[number] = add_saturating(time_ns.items[number], op_duration(ops.items[i]));
            most = most == NO_ID || time_ns.items[number] > time_ns.items[most] ? number : most;
        }
    }
    return most == NO_ID ? NULL : scope_text(within, (uint32_t)names.keys.items[most].first);
}

regex *gradient_pattern(arena *owner)
{
    return regex_new(owner, "[wd]grad|backward|backprop|(?<![a-z])(?:bwd|bw)(?![a-z])|cutlassB_|grad_?(?:input|weight)",
                     true, "a kernel's name");
}

bool trains_in(arena *scratch, const scope *within, interval span)
{
    op_list ops = ops_starting_in(within->ops, span);
    key_index names = {.memory = scratch};
    regex *gradient = gradient_pattern(scratch);
    for (size_t i = 0; i < ops.count; i++) {
        const gpu_op *op = ops.items[i];
        size_t known = names.keys.count;
        if (op->kind == OP_KERNEL && key_index_add(&names, op->name, 0) == known &&
            (op->category == CLASS_OPTIMISER || regex_search(gradient, scope_text(within, op->name)))) {
            return true;
        }
    }
    return false;
}

static bool runs_a_model(const scope *within, interval span)
{
    op_list ops = ops_starting_in(within->ops, span);
    for (size_t i = 0; i < ops.count; i++) {
        if (ops.items[i]->kind == OP_KERNEL &&
            (ops.items[i]->category == CLASS_GEMM || ops.items[i]->category == CLASS_CONVOLUTION)) {
            return true;
        }
    }
    return false;
}

/* The first loop of several, if it only fills arrays. */
static bool initialises(arena *scratch, const scope *within, const phase_list *found)
{
    bool is_followed = false;
    for (size_t i = 1; i < found->count; i++) {
        is_followed |= found->items[i].repeats > 0;
    }
    const char *name = is_followed && found->items[0].repeats > 0 && !found->items[0].is_steps
                           ? main_kernel_in(scratch, within, found->items[0].span)
                           : NULL;
    const char *pattern = "^[^(<]*(?<![a-z])(?:fill|memset|init|initiali[sz]e)(?-i:(?![a-z]))";
    return name && regex_search(regex_new(scratch, pattern, true, "a kernel's name"), name);
}

/* A solver may have a backward sweep, so kernels make training only beside matrix work. A model that runs without
 * gradients after it was trained is being evaluated. */
static void name_kinds(arena *scratch, const scope *within, phase_list *found)
{
    label_reader *reader = label_reader_new(scratch);
    bool was_trained = false;
    for (size_t i = 0; i < found->count; i++) {
        run_phase *phase = &found->items[i];
        interval sample = phase->span;
        if (phase->repeats > SAMPLED_REPEATS) {
            sample.start_ns = sample.end_ns - interval_length(sample) / phase->repeats * SAMPLED_REPEATS;
        }
        if (phase->kind == PHASE_WARM_UP || (phase->range && label_read(reader, phase->range, MEANS_WARM_UP))) {
            phase->kind = PHASE_WARM_UP;
        } else if (i == 0 && initialises(scratch, within, found)) {
            phase->kind = PHASE_START_UP;
        } else if (runs_a_model(within, sample) && trains_in(scratch, within, sample)) {
            phase->kind = phase->repeats > 0 ? PHASE_TRAINING : phase->kind;
            was_trained |= phase->repeats > 0;
        } else if (was_trained && runs_a_model(within, sample)) {
            phase->kind = PHASE_EVALUATION;
        }
    }
}

static phase_list find_work(const phase_search *search, const step_series *job)
{
    interval window = search->within->window;
    phase_list found = {0};
    if (job->steady.count < STEADY_STEPS) {
        phases_from_kernels(search, window, &found);
        return found;
    }
    interval warm_up = {job->warm_up_count > 0 ? job->items[0].span.start_ns : job->steady_window.start_ns,
                        job->steady_window.start_ns};
    phases_from_kernels(search, (interval){window.start_ns, job->items[0].span.start_ns}, &found);
    if (interval_length(warm_up) > 0) {
        VECTOR_PUSH(search->within->memory, found, (run_phase){PHASE_WARM_UP, warm_up});
    }
    phases_from_steps(search, job, &found);
    phases_from_kernels(search, (interval){job->items[job->count - 1].span.end_ns, window.end_ns}, &found);
    return found;
}

static void add_phase(const scope *within, phase_list *all, run_phase next)
{
    next.span = interval_clip(next.span, within->window);
    next.compute_ns = compute_sum_in(within, next.span);
    bool is_brief = percent_of(interval_length(next.span), interval_length(within->window)) < START_UP_PCT;
    if (interval_length(next.span) > 0 && (phase_has_work(&next) || next.is_steps || !is_brief)) {
        VECTOR_PUSH(within->memory, *all, next);
    }
}

/* The kernels that open and close a pass are too brief to mark it. They are those that adjoin it without a pause. */
static interval with_fringes(const scope *within, interval pass, interval room)
{
    int64_t reach_ns = interval_length(pass) / FRINGE_FRACTION;
    int64_t pause_ns = reach_ns / FRINGE_FRACTION;
    room = interval_clip(room, (interval){pass.start_ns - reach_ns, add_saturating(pass.end_ns, reach_ns)});
    op_list before = ops_starting_in(within->ops, (interval){room.start_ns, pass.start_ns});
    for (size_t i = before.count; i-- > 0 && pass.start_ns - before.items[i]->end_ns <= pause_ns;) {
        pass.start_ns = before.items[i]->start_ns;
    }
    op_list after = ops_starting_in(within->ops, (interval){pass.end_ns, max_i64(pass.end_ns, room.end_ns)});
    for (size_t i = 0; i < after.count && after.items[i]->start_ns - pass.end_ns <= pause_ns; i++) {
        pass.end_ns = max_i64(pass.end_ns, min_i64(after.items[i]->end_ns, room.end_ns));
    }
    return pass;
}

static phase_list with_surroundings(const scope *within, phase_list work)
{
    phase_list all = {0};
    int64_t reached_ns = within->window.start_ns;
    for (size_t i = 0; i < work.count; i++) {
        run_phase next = work.items[i];
        next.span.start_ns = max_i64(next.span.start_ns, reached_ns);
        if (next.repeats == 0 && next.kind != PHASE_WARM_UP) {
            int64_t free_until_ns = i + 1 < work.count ? work.items[i + 1].span.start_ns : within->window.end_ns;
            next.span = with_fringes(within, next.span, (interval){reached_ns, free_until_ns});
        }
        add_phase(within, &all, (run_phase){i == 0 ? PHASE_START_UP : PHASE_BETWEEN, {reached_ns, next.span.start_ns}});
        add_phase(within, &all, next);
        reached_ns = max_i64(reached_ns, next.span.end_ns);
    }
    add_phase(within, &all,
              (run_phase){work.count > 0 ? PHASE_ENDING : PHASE_PASS, {reached_ns, within->window.end_ns}});
    return all;
}

static const run_phase *longest_loop(phase_list all, bool only_steps)
{
    const run_phase *longest = NULL;
    for (size_t i = 0; i < all.count; i++) {
        const run_phase *next = &all.items[i];
        if (next->repeats > 0 && phase_has_work(next) && (next->is_steps || !only_steps) &&
            (!longest || interval_length(next->span) > interval_length(longest->span))) {
            longest = next;
        }
    }
    return longest;
}

/* Phases that take turns, as training and evaluation do in each epoch, are one loop: what lies between them recurs. */
static const run_phase *main_steps(phase_list all)
{
    const run_phase *longest = longest_loop(all, true);
    size_t others = 0;
    for (size_t i = 0; longest && i < all.count; i++) {
        const run_phase *next = &all.items[i];
        if (next != longest && next->is_steps) {
            others++;
            if (next->kind == longest->kind &&
                text_equal(next->range ? next->range : "", longest->range ? longest->range : "")) {
                return NULL;
            }
        }
    }
    return others > 0 ? longest : NULL;
}

/* Whether it is the one piece of work of a run that spends most of its time setting up. */
static bool follows_set_up(const phase_search *search, const run_phase *loop)
{
    interval window = search->within->window;
    return loop->span.start_ns - window.start_ns > interval_length(window) / 2 &&
           percent_of(loop->compute_ns, search->compute_ns) >= STEADY_WORK_PCT &&
           first_uses_of(search->scratch, search->within, 0).runs_once;
}

/* A loop that no steps vouch for is judged alone if it is the longest phase, or plainly what the program is for. Never
 * if the pauses between phases are longer: a compiler or a loader that runs before each is the run's real cost. */
static const run_phase *main_loop(const phase_search *search, phase_list all)
{
    const run_phase *loop = longest_loop(all, false);
    if (!loop) {
        return NULL;
    }
    int64_t length_ns = interval_length(loop->span);
    int64_t window_ns = interval_length(search->within->window);
    int64_t between_ns = 0;
    int64_t loops_compute_ns = 0;
    bool is_longest = true;
    for (const run_phase *other = all.items; other < all.items + all.count; other++) {
        between_ns += other->kind == PHASE_BETWEEN ? interval_length(other->span) : 0;
        loops_compute_ns = add_saturating(loops_compute_ns, other->repeats > 0 ? other->compute_ns : 0);
        is_longest &= interval_length(other->span) <= length_ns;
    }
    bool is_the_purpose =
        percent_of(loops_compute_ns, search->compute_ns) >= STEADY_WORK_PCT &&
        (is_longest || loop->range || loop->repeats >= LONG_LOOP_REPEATS || follows_set_up(search, loop));
    /* The ends of its own first and last rounds are no other phase. */
    bool leaves_much = percent_of(window_ns - length_ns, window_ns) >= PROBLEM_PCT &&
                       (window_ns - length_ns) / 2 > length_ns / loop->repeats;
    return is_the_purpose && leaves_much && between_ns < length_ns ? loop : NULL;
}

/* Of the last range named for warming up; NO_VALUE if there is none. */
static int64_t end_of_named_warm_up(const phase_search *search)
{
    scope *within = search->within;
    const range_table *ranges = scope_range_table(within);
    const label_meanings *meanings = scope_path_meanings(within);
    int64_t end_ns = NO_VALUE;
    for (uint32_t range = 0; range < ranges->count; range++) {
        if ((meanings[ranges->path[range]] & MEANS_WARM_UP) && !(ranges->flags[range] & RANGE_MARK)) {
            end_ns = max_i64(end_ns, ranges->end_ns[range]);
        }
    }
    return end_ns;
}

/* A cold run may enter the range that fills most of it once more, and is then warm. Returns when, or NO_VALUE. */
static int64_t start_of_second_pass(const phase_search *search)
{
    scope *within = search->within;
    const range_table *ranges = scope_range_table(within);
    for (uint32_t cold = 0; cold < ranges->count; cold++) {
        interval span = {ranges->start_ns[cold], ranges->end_ns[cold]};
        if (interval_length(interval_clip(span, within->window)) <= interval_length(within->window) / 2) {
            continue;
        }
        uint32_t warm = cold + 1;
        while (warm < ranges->count &&
               (ranges->path[warm] != ranges->path[cold] || ranges->thread[warm] != ranges->thread[cold])) {
            warm++;
        }
        if (warm < ranges->count && ranges->start_ns[warm] >= span.end_ns &&
            !(ranges->flags[warm] & (RANGE_MARK | RANGE_UNCLOSED)) &&
            ranges->end_ns[warm] - ranges->start_ns[warm] < interval_length(span) / COLD_SLOWDOWN) {
            return first_uses_of(search->scratch, within, 0).is_cold ? ranges->start_ns[warm] : NO_VALUE;
        }
    }
    return NO_VALUE;
}

static const gpu_op *first_launched_after(scope *within, int64_t end_ns)
{
    for (size_t i = 0; end_ns > within->window.start_ns && i < within->ops.count; i++) {
        uint32_t launch = scope_launch(within, within->ops.items[i]);
        if (launch != NO_ID && scope_call_table(within)->start_ns[launch] >= end_ns) {
            return within->ops.items[i];
        }
    }
    return NULL;
}

/* Work that was queued before the capture began is not recorded, and the profiler may stall the GPU as it starts.
 * Either keeps one of the very first launches waiting. Returns that operation if its wait is most of the window. */
static const gpu_op *first_after_backlog(scope *within)
{
    const call_table *calls = scope_call_table(within);
    const int64_t long_ns = (int64_t)LONG_STRETCH_US * 1000;
    int64_t busy_until_ns = within->window.start_ns;
    for (size_t i = 0; i < min_size(within->ops.count, OPENING_OPS); i++) {
        const gpu_op *op = within->ops.items[i];
        uint32_t launch = scope_launch(within, op);
        if (launch != NO_ID && calls->end_ns[launch] - calls->span.start_ns < long_ns &&
            op->start_ns - max_i64(busy_until_ns, calls->end_ns[launch]) >
                max_i64(long_ns, interval_length(within->window) / 2)) {
            return within->ops.count - i > OPENING_OPS ? op : NULL;
        }
        busy_until_ns = max_i64(busy_until_ns, op->end_ns);
    }
    return NULL;
}

/* A run without a loop is judged from where it is under way. */
static const run_phase *main_pass(const phase_search *search, phase_list all)
{
    scope *within = search->within;
    const gpu_op *named = first_launched_after(within, end_of_named_warm_up(search));
    const gpu_op *warm = named ? named : first_launched_after(within, start_of_second_pass(search));
    const gpu_op *first = warm ? warm : first_after_backlog(within);
    if (!first || first->start_ns <= within->window.start_ns) {
        return NULL;
    }
    run_phase pass = {PHASE_PASS, {first->start_ns, within->window.end_ns}};
    pass.compute_ns = compute_sum_in(within, pass.span);
    /* An autotuner's trials may dwarf the pass that they prepare. */
    bool has_work = percent_of(pass.compute_ns, search->compute_ns) >= MINOR_PCT ||
                    (warm && !named && ops_starting_in(within->ops, pass.span).count > OPENING_OPS);
    for (run_phase *phase = all.items; warm && has_work && phase < all.items + all.count; phase++) {
        bool is_before = 2 * interval_length(interval_clip(phase->span, pass.span)) < interval_length(phase->span);
        phase->kind = is_before && phase->kind == PHASE_PASS ? PHASE_WARM_UP : phase->kind;
    }
    return has_work ? arena_copy(within->memory, &pass, sizeof pass) : NULL;
}

static void choose_judged(const phase_search *search, const run_steps *steps, run_phases *phases)
{
    scope *within = search->within;
    interval steady = interval_clip(steps->job.steady_window, within->window);
    bool is_marked = steps->method == STEPS_MARKER && steps->job.count > 0;
    phases->judged = within->window;
    if (steps->job.steady.count >= STEADY_STEPS && interval_length(steady) > 0 &&
        (is_marked || percent_of(compute_sum_in(within, steady), search->compute_ns) >= STEADY_WORK_PCT)) {
        phases->main = main_steps(phases->all);
        bool is_all = percent_of(interval_length(steady), interval_length(within->window)) > 100 - START_UP_PCT;
        phases->judged = is_all ? within->window : steady;
    } else {
        phases->main = is_marked ? NULL : main_loop(search, phases->all);
        phases->main = phases->main ? phases->main : main_pass(search, phases->all);
    }
    phases->judged = phases->main ? phases->main->span : phases->judged;
}

static const void *build_phases(scope *within)
{
    const run_steps *steps = scope_steps(within);
    arena *scratch = arena_new(within->memory);
    phase_search search = phase_search_new(scratch, within);
    phase_list work = find_work(&search, &steps->job);
    name_kinds(scratch, within, &work);
    run_phases *phases = NEW(within->memory, run_phases);
    phases->all = with_surroundings(within, work);
    choose_judged(&search, steps, phases);
    arena_free(scratch);
    return phases;
}

const run_phases *scope_phases(scope *within)
{
    static const char key = 0;
    return scope_memo(within, &key, build_phases);
}
