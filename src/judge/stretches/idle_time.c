/* Idle time by its blame, and the code that it is blamed on. */
#include "judge/stretches/idle_time.h"

#include "analysis/steps/phases.h"
#include "locales/phrases.h"

static const size_t member_offsets[BLAME_COUNT] = {
    [BLAME_DATA_LOADING] = offsetof(idle_causes_summary, data_loading_ms),
    [BLAME_HOST] = offsetof(idle_causes_summary, host_ms),
    [BLAME_SYNC] = offsetof(idle_causes_summary, sync_ms),
    [BLAME_LAUNCH] = offsetof(idle_causes_summary, launch_ms),
    [BLAME_TURNAROUND] = offsetof(idle_causes_summary, turnaround_ms),
    [BLAME_ALLOCATION] = offsetof(idle_causes_summary, allocation_ms),
    [BLAME_COMPILATION] = offsetof(idle_causes_summary, compilation_ms),
    [BLAME_COPY_STAGING] = offsetof(idle_causes_summary, copy_staging_ms),
    [BLAME_SMALL_COPY] = offsetof(idle_causes_summary, small_copy_ms),
    [BLAME_MIGRATION] = offsetof(idle_causes_summary, migration_ms),
    [BLAME_HOST_COMMUNICATION] = offsetof(idle_causes_summary, host_communication_ms),
    [BLAME_OTHER_GPU] = offsetof(idle_causes_summary, other_gpu_ms),
    [BLAME_DEPENDENCY] = offsetof(idle_causes_summary, dependency_ms),
    [BLAME_PROFILER] = offsetof(idle_causes_summary, profiler_ms),
    [BLAME_NO_WORK] = offsetof(idle_causes_summary, no_work_ms),
    [BLAME_UNKNOWN] = offsetof(idle_causes_summary, unknown_ms),
};

const double *idle_member(const idle_causes_summary *summary, blame cause)
{
    return (const void *)((const char *)summary + member_offsets[cause]);
}

void quote_idle(diagnosis *exam, draft *found, blame cause)
{
    quote_gpus(exam, found, &idle_causes_skill, offsetof(idle_causes_summary, gpu), member_offsets[cause]);
}

interval_set idle_times(const diagnosis *exam, size_t gpu, blame cause)
{
    return scope_idle_accounts(exam->within)[gpu].times[cause];
}

void claim_idle(diagnosis *exam, draft *found)
{
    for (size_t gpu = 0; gpu < exam->gpu_count; gpu++) {
        claim_times(exam, found, gpu, idle_times(exam, gpu, found->rule->blamed));
    }
}

blame idle_cause_in_excess(const idle_account *account, const double *usual_ms)
{
    blame most = BLAME_HOST;
    for (blame cause = 0; cause < BLAME_COUNT; cause++) {
        if (ns_to_ms(account->cause_ns[cause]) - usual_ms[cause] > ns_to_ms(account->cause_ns[most]) - usual_ms[most]) {
            most = cause;
        }
    }
    return most;
}

bool is_os_call(const char *name)
{
    return name && !text_starts_with(name, "cu") && !text_starts_with(name, "hip");
}

bool is_after_warm_up(const diagnosis *exam, interval span)
{
    const step_series *steps = &scope_all_steps(exam->within)->job; /* A narrow window holds too few to tell. */
    const run_phase *judged = exam->within == exam->given ? NULL : scope_phases(exam->given)->main;
    return (judged && judged->kind == PHASE_PASS) ||
           (steps->steady.count >= STEADY_STEPS && interval_touches(span, steps->steady_window));
}

bool names_the_code(const diagnosis *exam, const char *range)
{
    const run_steps *steps = scope_steps(exam->within);
    if (!range || steps->method != STEPS_MARKER || steps->job.count == 0 || steps->job.items[0].range == NO_ID) {
        return range != NULL;
    }
    const range_table *ranges = profile_ranges(exam->within->capture);
    const char *step = scope_text(exam->within, ranges->paths[ranges->path[steps->job.items[0].range]].label);
    return !text_equal(range, step);
}

static const idle_causes_row *costliest_row(const diagnosis *exam, const skill_result *idle, size_t gpu, blame cause)
{
    for (size_t i = 0; i < idle->rows.count; i++) {
        const idle_causes_row *row = idle->rows.items[i];
        if (row->cause == cause && is_of_gpu(exam, row->gpu, gpu)) {
            return row;
        }
    }
    return idle_causes_row_new(exam->memory);
}

const char *say_share_in(const diagnosis *exam, const char *name, double share_pct)
{
    value *blanks = value_object(exam->memory);
    value_set_text(blanks, "name", name);
    value_set_real(blanks, "part_pct", share_pct);
    return say(exam, share_pct >= MOSTLY_PCT ? MSG_PLACE_MOSTLY : MSG_PLACE_PARTLY, blanks);
}

/* ", in `range`"; "" if nothing names it. */
static const char *say_place(const diagnosis *exam, const idle_causes_row *row, double cause_ms, bool is_loading_said)
{
    if (!row->range && !row->call) {
        return "";
    }
    value *blanks = value_object(exam->memory);
    value_set_text(blanks, "range", row->range ? say_name(exam, row->range) : NULL);
    value_set_text(blanks, "call", row->call);
    const message *alone = row->range ? MSG_PLACE_RANGE : MSG_PLACE_CALL;
    const char *name = say(exam, row->range && row->call ? MSG_PLACE_RANGE_CALL : alone, blanks);
    if (row->like_data_loading == FLAG_YES && !is_loading_said) {
        name = say_with(exam, MSG_PLACE_LIKE_LOADING, "name", name);
    }
    return say_share_in(exam, name, 100 * row->blamed_ms / cause_ms);
}

void name_idle_cause(diagnosis *exam, draft *found, const skill_result *idle, size_t gpu, blame cause)
{
    const idle_causes_row *row = costliest_row(exam, idle, gpu, cause);
    double cause_ms = *idle_member(SUMMARY_IN(exam, idle, idle_causes, gpu), cause);
    bool is_like_loading = row->like_data_loading == FLAG_YES && row->blamed_ms >= 0.8 * cause_ms;
    value_set_text(found->blanks, "cause",
                   is_like_loading ? say(exam, MSG_CAUSE_LIKE_LOADING, NULL) : say_cause(exam, PART_IDLE, cause));
    value_set_text(found->blanks, "place", say_place(exam, row, cause_ms, is_like_loading));
    if (names_the_code(exam, row->range)) {
        draft_blame(exam, found, CULPRIT_RANGE, row->range);
    } else {
        draft_blame(exam, found, CULPRIT_CALL, row->call);
    }
}

const idle_causes_row *name_idle_code(diagnosis *exam, draft *found)
{
    const skill_result *idle = consult(exam, &idle_causes_skill);
    blame cause = found->rule->blamed;
    size_t worst = draft_worst_gpu(exam, found);
    const idle_causes_row *row = costliest_row(exam, idle, worst, cause);
    name_idle_cause(exam, found, idle, worst, cause);
    /* The share is of the cost that the title states, which may leave out what other causes explain. */
    value_set_text(found->blanks, "place", say_place(exam, row, found->cost_ms[worst], false));
    value_set_text(found->blanks, "call", row->call);
    if (row->longest_start_ns != NO_VALUE) {
        found->events = scope_idle_accounts(exam->within)[worst].gap_count[cause];
        found->window = (interval){row->longest_start_ns, row->longest_end_ns};
    }
    quote_idle(exam, found, cause);
    if (row->range || row->call) {
        QUOTE(exam, found, &row->blamed_ms, &row->cause, &row->range, &row->call);
    }
    return row;
}

bool is_most_of_cost(const diagnosis *exam, const draft *found, const idle_causes_row *row)
{
    return 2 * row->blamed_ms > found->cost_ms[draft_worst_gpu(exam, found)];
}

/* Several causes can share one gap, one after the other. */
static int64_t stall_start(const diagnosis *exam, const draft *found)
{
    interval_set claimed = found->stretches[draft_worst_gpu(exam, found)].claimed;
    size_t first = intervals_first_after(claimed, found->window.start_ns);
    interval own = first < claimed.count ? interval_clip(claimed.items[first], found->window) : found->window;
    return interval_length(own) > 0 ? own.start_ns : found->window.start_ns;
}

void note_single_stall(diagnosis *exam, draft *found, const idle_causes_row *row)
{
    if (2 * row->longest_ms > found->cost_ms[draft_worst_gpu(exam, found)]) {
        value_set_real(found->blanks, "stall_ms", row->longest_ms);
        value_set_text(found->blanks, "time",
                       text_format(exam->memory, "%.3f", (double)stall_start(exam, found) / 1e9));
        bool may_set_up = 1000 * row->longest_ms >= LONG_STRETCH_US && !is_after_warm_up(exam, found->window);
        draft_add_detail(exam, found, may_set_up ? MSG_ONE_STALL_MAYBE_START_UP : MSG_ONE_STALL);
        found->events = 1;
        QUOTE(exam, found, &row->longest_ms, &row->cause, &row->range, &row->call);
    }
}

void describe_idle(diagnosis *exam, draft *found)
{
    note_single_stall(exam, found, name_idle_code(exam, found));
}

bool is_set_up_cost(const diagnosis *exam, const draft *found, const idle_causes_row *row)
{
    return 2 * row->longest_ms > found->cost_ms[draft_worst_gpu(exam, found)] && !is_after_warm_up(exam, found->window);
}
