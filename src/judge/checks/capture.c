/* Whether the capture can be judged at all, and which checks it has no data for. */
#include "analysis/scope/scope_lookup.h"
#include "analysis/skills/gpu/tensor_core_usage.h"
#include "analysis/steps/steps.h"
#include "judge/checks/checks.h"
#include "judge/sources.h"
#include "judge/wording.h"
#include "locales/confidence.h"
#include "locales/findings.h"
#include "locales/lost_graphs.h"
#include "locales/recording.h"
#include "locales/skipped.h"
#include "model/framework.h"
#include "model/labels.h"

void skip_check(diagnosis *exam, const char *check, const message *why, const value *blanks)
{
    *skipped_check_add(exam->memory, &exam->not_checked) = (skipped_check){check, say(exam, why, blanks)};
}

bool lacks_os_calls(const diagnosis *exam)
{
    profile *capture = exam->within->capture;
    return !profile_loader_of(capture)->capture_terms && profile_os_calls(capture)->count == 0;
}

bool may_hide_mpi(const diagnosis *exam)
{
    scope *within = exam->within;
    bool communicates = false;
    bool has_several = false;
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        op_list ops = within->gpus[gpu].ops;
        has_several |= ops.count > 0 && ops.items[0]->process != within->ops.items[0]->process;
        communicates |= exam->budgets[gpu].communication_ns > 0;
    }
    bool is_traced = profile_library_calls(within->capture)->count > 0;
    for (size_t path = 0; has_several && path < profile_ranges(within->capture)->path_count; path++) {
        is_traced |= (profile_path_meanings(within->capture)[path] & MEANS_HOST_COMMUNICATION) != 0;
    }
    return has_several && !communicates && !is_traced &&
           profile_frameworks(within->capture)->sign[FRAMEWORK_PYTORCH] == NULL;
}

static void list_skipped_checks(diagnosis *exam, const capture_quality_summary *quality)
{
    scope *within = exam->within;
    bool communicates = false;
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        communicates |= exam->budgets[gpu].communication_ns > 0;
    }
    if (profile_calls(within->capture)->count == 0) {
        skip_check(exam, "idle_causes", MSG_SKIPPED_IDLE_CAUSES, NULL);
    }
    if (profile_ranges(within->capture)->count == 0) {
        skip_check(exam, "code", MSG_SKIPPED_CODE, NULL);
    }
    if (scope_steps(within)->job.steady.count < STEADY_STEPS) {
        const message *why =
            profile_ranges(within->capture)->count == 0 ? MSG_SKIPPED_STEPS_UNMARKED : MSG_SKIPPED_STEPS;
        skip_check(exam, "steps",
                   scope_all_steps(within)->job.steady.count >= STEADY_STEPS ? MSG_SKIPPED_STEPS_WINDOW : why, NULL);
    }
    if (communicates && profile_ops(within->capture)->gpu_count == 1) {
        skip_check(exam, "stragglers", MSG_SKIPPED_STRAGGLERS, NULL);
    }
    if (may_hide_mpi(exam)) {
        skip_check(exam, "mpi", MSG_SKIPPED_MPI, NULL);
    }
    if (quality->whole_graphs > 0) {
        skip_check(exam, "graphs", MSG_SKIPPED_GRAPHS, NULL);
    }
    if (!describes_sms(within)) {
        bool knows_cores = SUMMARY(exam, tensor_core_usage, 0)->has_tensor_cores != FLAG_UNKNOWN;
        skip_check(exam, "gpu_facts", knows_cores ? MSG_SKIPPED_GPU_FACTS_GRIDS : MSG_SKIPPED_GPU_FACTS, NULL);
    }
}

typedef struct {
    const int64_t *lost;
    const int64_t *all;
    bool is_of_graphs;
} loss_count;

static void check_losses(diagnosis *exam, const capture_quality_summary *quality)
{
    const loss_count counts[] = {
        {&quality->lost_launches, &quality->launches},
        {&quality->lost_graph_launches, &quality->graph_launches, true},
        {&quality->capture_lost_launches, &quality->capture_launches},
        {&quality->capture_lost_graph_launches, &quality->capture_graph_launches, true},
    };
    /* The first two are the window's. The default window ends with the last kernel that was recorded, so what was lost
     * after it counts too. */
    bool is_chosen = exam->within == exam->given && value_has(exam->given->options, "trim_end_ns");
    const loss_count *worst = NULL;
    double lost_pct = LOST_WARNING_PCT;
    for (size_t i = 0; i < (is_chosen ? 2 : COUNT_OF(counts)); i++) {
        if (*counts[i].lost >= ENOUGH_EVENTS && percent_of(*counts[i].lost, *counts[i].all) >= lost_pct) {
            worst = &counts[i];
            lost_pct = percent_of(*worst->lost, *worst->all);
        }
    }
    if (!worst) {
        return;
    }
    exam->is_incomplete = true;
    draft *found = draft_new(exam, MSG_CAPTURE_INCOMPLETE, TOPIC_OVERVIEW);
    int64_t first_ns = quality->first_lost_ns == NO_VALUE ? 0 : quality->first_lost_ns;
    found->judged = VERDICT_UNKNOWN;
    found->events = *worst->lost;
    found->window = (interval){first_ns, max_i64(first_ns + 1, profile_calls(exam->within->capture)->span.end_ns)};
    value_set_int(found->blanks, "lost", *worst->lost);
    value_set_int(found->blanks, "launches", *worst->all);
    value_set_text(found->blanks, "time", scope_seconds_text(exam->memory, first_ns));
    QUOTE(exam, found, worst->lost);
    QUOTE(exam, found, worst->all);
    if (lost_pct >= LOST_UNUSABLE_PCT) {
        found->title_key = worst->is_of_graphs ? MSG_CAPTURE_INCOMPLETE_GRAPHS : NULL;
        exam->blocker = found;
    } else {
        const message *key = worst->is_of_graphs ? MSG_CAPTURE_INCOMPLETE_GRAPHS_PARTLY : MSG_CAPTURE_INCOMPLETE_PARTLY;
        VECTOR_PUSH(exam->memory, exam->warnings, say(exam, key, found->blanks));
    }
}

/* The lengths of the GPU's work and of the capture, if the first is a sliver of the second; else NULL. */
static value *brief_work(const diagnosis *exam)
{
    interval work = profile_ops(exam->within->capture)->span;
    int64_t captured_ns = interval_length(profile_event_span(exam->within->capture));
    bool is_default = exam->given->window.start_ns == work.start_ns && exam->given->window.end_ns == work.end_ns;
    if (!is_default || !(percent_of(interval_length(work), captured_ns) < BRIEF_WORK_PCT)) {
        return NULL;
    }
    value *blanks = value_object(exam->memory);
    value_set_ms(blanks, "window_ms", interval_length(work));
    value_set_ms(blanks, "capture_ms", captured_ns);
    return blanks;
}

draft *describe_too_little_work(diagnosis *exam)
{
    value *blanks = brief_work(exam);
    if (!blanks || (exam->given->ops.count >= ENOUGH_EVENTS && 1000 * exam->window_ms >= LONG_WAIT_US) ||
        scope_steps(exam->given)->job.steady.count >= STEADY_STEPS) {
        return NULL;
    }
    draft *found = draft_new(exam, MSG_TOO_LITTLE_WORK, TOPIC_OVERVIEW);
    found->judged = VERDICT_UNKNOWN;
    found->blanks = blanks;
    interval captured = profile_event_span(exam->within->capture);
    value_set_text(blanks, "option", trim_option(exam, captured));
    QUOTE(exam, found, &quality_of(exam)->window_ms);
    QUOTE(exam, found, &quality_of(exam)->operations);
    return found;
}

/* The most time on any GPU in which only operations that the scope leaves out were running. */
static int64_t work_left_out_ns(const diagnosis *exam)
{
    const scope *within = exam->within;
    const op_table *ops = profile_ops(within->capture);
    union_meter *busy = NEW_ARRAY(exam->memory, union_meter, ops->gpu_count);
    for (size_t gpu = 0; gpu < ops->gpu_count; gpu++) {
        busy[gpu] = NEW_UNION_METER;
    }
    for (size_t i = 0; i < ops->count; i++) {
        union_meter_add(&busy[ops->items[i].gpu], interval_clip(op_span(&ops->items[i]), within->window));
    }
    int64_t most_ns = 0;
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        const gpu_budget *own = &exam->budgets[gpu];
        most_ns = max_i64(most_ns, busy[within->gpus[gpu].index].length_ns - (own->window_ns - own->idle_ns));
    }
    return most_ns;
}

/* One stream's gaps are not the GPU's idle time, and its copies and collectives may be hidden by the others' work. */
static void check_filters(diagnosis *exam)
{
    if (exam->scope_only || (!value_has(exam->given->options, "stream") && !value_has(exam->given->options, "pid"))) {
        return;
    }
    double left_out_pct = percent_of(work_left_out_ns(exam), interval_length(exam->within->window));
    if (left_out_pct >= PROBLEM_PCT) {
        exam->is_partial = true;
        exam->blocker = draft_new(exam, MSG_WORK_LEFT_OUT, TOPIC_OVERVIEW);
        exam->blocker->judged = VERDICT_UNKNOWN;
        value_set_real(exam->blocker->blanks, "left_out_pct", left_out_pct);
        QUOTE(exam, exam->blocker, &quality_of(exam)->operations);
    }
}

void check_capture(diagnosis *exam)
{
    const capture_quality_summary *quality = quality_of(exam);
    for (size_t i = 0; i < exam->given->warnings.count; i++) {
        VECTOR_PUSH(exam->memory, exam->warnings, exam->given->warnings.items[i]);
    }
    if (!exam->has_work) {
        exam->blocker = draft_new(exam, MSG_NO_GPU_WORK, TOPIC_OVERVIEW);
        exam->blocker->title_key = exam->gpu_count > 0 ? MSG_NO_GPU_WORK_INSTANT : NULL;
        exam->blocker->judged = VERDICT_UNKNOWN;
        exam->blocker->weakness = MSG_BASIS_NO_DATA;
        if (exam->gpu_count > 0 && scope_is_untraced(exam->within)) {
            exam->blocker->title_key = MSG_NO_GPU_WORK_UNTRACED;
            exam->blocker->advice_key = MSG_NO_GPU_WORK_ADVICE_UNTRACED;
            value_set_text(exam->blocker->blanks, "option",
                           trim_option(exam, profile_ops(exam->within->capture)->span));
        } else if (scope_events(exam->within, NEED_GRAPHICS_WORK)->graphics.count > 0) {
            exam->blocker->advice_key = MSG_NO_GPU_WORK_ADVICE_GRAPHICS;
        } else if (profile_loader_of(exam->within->capture)->capture_terms) {
            exam->blocker->advice_key = MSG_NO_GPU_WORK_ADVICE_TRACE;
        } else if (exam->gpu_count == 0 && profile_calls(exam->within->capture)->count == 0) {
            exam->blocker->advice_key = MSG_RECORDING_NO_CUDA;
        }
        QUOTE(exam, exam->blocker, &quality_of(exam)->operations);
        skip_check(exam, "gpu_work", MSG_SKIPPED_GPU_WORK, NULL);
        return;
    }
    check_filters(exam);
    check_losses(exam, quality);
    const value *brief = brief_work(exam);
    if (brief) {
        VECTOR_PUSH(exam->memory, exam->warnings, say(exam, MSG_BRIEF_WORK, brief));
    }
    list_skipped_checks(exam, quality);
}
