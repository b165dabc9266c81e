/* Reads the changes that were asked for, replays them, and finds what limits the run then. */
#include "judge/whatif.h"

#include <string.h>

#include "analysis/communication/collectives.h"
#include "analysis/skill.h"
#include "analysis/steps/steps.h"
#include "base/threads/task.h"
#include "judge/gains.h"
#include "locales/gains.h"
#include "os/system.h"

enum {
    MOST_FACTOR = 1000,
    UNEXPLAINED_WARNING_PCT = 10,
};

const char *const run_resource_names[] = {"none", "compute", "communication", "copies", "host", "latency"};

typedef struct {
    arena *memory;
    const whatif_request *asked;
    scope *within;
    diagnosis *exam; /* NULL unless a finding is named. */
    whatif_result *result;
    replay_changes *changes;
    replay_changes *modest; /* The same with guesses at their low end; or NULL. */
    replay_outcome outcomes[RESOURCE_COUNT + 1];
} forecast;

static const char *plain_name(arena *memory, const char *typed)
{
    return text_replace(memory, text_lower(memory, text_trim(memory, typed)), "-", "_");
}

static named_change change_named(const char *name)
{
    named_change which = CHANGE_COUNT - 1;
    while (which > CHANGE_NONE && !text_equal(name, named_change_names[which])) {
        which--;
    }
    return which;
}

static const draft *finding_named(const forecast *job, const char *name)
{
    text_list known = {0};
    for (size_t i = 0; i < job->exam->findings.count; i++) {
        const draft *found = job->exam->findings.items[i];
        if (text_equal(found->id->key, name)) {
            return found;
        }
        VECTOR_PUSH(job->memory, known, found->id->key);
    }
    const char *findings = known.count > 0 ? text_join(job->memory, known.items, known.count, ", ") : "none";
    for (named_change which = CHANGE_NONE + 1; which < CHANGE_COUNT; which++) {
        VECTOR_PUSH(job->memory, known, named_change_names[which]);
    }
    fail(FAULT_USAGE, "nothing to fix is called '%s'. Causes in this run: %s. Named changes: %s%s",
         text_printable(job->memory, name), findings,
         text_join(job->memory, named_change_names + 1, CHANGE_COUNT - 1, ", "),
         text_suggestion(job->memory, name, known.items, known.count));
}

static void add_fix(forecast *job, replay_changes *changes, const char *name)
{
    named_change which = change_named(name);
    const draft *found = which == CHANGE_NONE ? finding_named(job, name) : NULL;
    if (found) {
        change_for_finding(changes, job->exam, found, changes == job->modest);
    } else {
        change_by_name(changes, which);
    }
    if (changes == job->modest) {
        return;
    }
    if (found && fix_is_guessed(job->exam, found) && !job->modest) {
        job->modest = replay_changes_new(job->memory, job->within);
    }
    whatif_change *made = whatif_change_add(job->memory, &job->result->changes);
    made->name = name;
    made->kind = found ? "finding" : "change";
    made->assumes = found ? say_fix_assumption(job->exam, found)
                          : say_change_assumption(job->memory, job->asked->spoken, job->within, which);
}

static void add_scale(forecast *job, replay_changes *changes, const char *typed)
{
    arena *memory = job->memory;
    const char *sign = strrchr(typed, '=');
    const char *pattern = sign ? text_trim(memory, text_copy_n(memory, typed, (size_t)(sign - typed))) : "";
    double factor = NAN;
    if (!*pattern || !text_to_double(text_trim(memory, sign + 1), &factor) || !(factor >= 0 && factor <= MOST_FACTOR)) {
        fail(FAULT_USAGE, "--scale takes PATTERN=FACTOR with a factor from 0 to %d (0.5 is twice as fast), not '%s'",
             MOST_FACTOR, text_printable(memory, typed));
    }
    scale_match match = change_scale(changes, pattern, factor);
    if (!match.kind) {
        fail(FAULT_USAGE,
             "no kernel, class, range or operator in scope matches '%s'. The skills top_kernels, kernel_classes and "
             "nvtx_tree list them; compute, copies and host stand for all such work that the window has",
             text_printable(memory, pattern));
    }
    if (changes != job->modest) {
        value *blanks = value_object(memory);
        value_set_int(blanks, "count", match.matched);
        value_set_text(blanks, "kind", match.kind);
        value_set_text(blanks, "name", pattern);
        value_set_text(blanks, "factor", text_format(memory, "%g", factor));
        *whatif_change_add(memory, &job->result->changes) =
            (whatif_change){pattern, match.kind, factor, match.matched,
                            message_text(memory, job->asked->spoken, MSG_ASSUME_SCALE, blanks)};
    }
}

static void add_changes(forecast *job, replay_changes *changes, text_list fixes)
{
    for (size_t i = 0; i < fixes.count; i++) {
        add_fix(job, changes, fixes.items[i]);
    }
    for (size_t i = 0; i < job->asked->scales.count; i++) {
        add_scale(job, changes, job->asked->scales.items[i]);
    }
}

/* The prediction, a probe of each resource, and the modest prediction. */
static void run_replay(void *context, size_t index, unsigned worker)
{
    (void)worker;
    forecast *job = context;
    bool is_modest = index == RESOURCE_COUNT;
    job->outcomes[index] = replay_run(job->memory, is_modest ? job->modest : job->changes,
                                      is_modest ? RESOURCE_NONE : (run_resource)index, index == RESOURCE_NONE);
}

static const char *say_limit(const forecast *job, whatif_summary *summary)
{
    static const message *const names[RESOURCE_COUNT] = {NULL,
                                                         MSG_WHATIF_LIMIT_COMPUTE,
                                                         MSG_WHATIF_LIMIT_COMMUNICATION,
                                                         MSG_WHATIF_LIMIT_COPIES,
                                                         MSG_WHATIF_LIMIT_HOST,
                                                         MSG_WHATIF_LIMIT_LATENCY};
    int64_t after_ns = job->outcomes[RESOURCE_NONE].window_ns;
    double most_pct = 0;
    for (run_resource each = RESOURCE_NONE + 1; each < RESOURCE_COUNT; each++) {
        double gain_pct = percent_of(after_ns - job->outcomes[each].window_ns, after_ns);
        VECTOR_PUSH(job->memory, summary->limit_gain_pct, (named_number){run_resource_names[each], gain_pct});
        if (gain_pct > most_pct) {
            most_pct = gain_pct;
            summary->limit = each;
        }
    }
    if (!(most_pct > 0)) {
        return NULL;
    }
    value *blanks = value_object(job->memory);
    value_set_text(blanks, "limit", message_text(job->memory, job->asked->spoken, names[summary->limit], NULL));
    value_set_real(blanks, "probe_pct", PROBE_PCT);
    value_set_real(blanks, "gain_pct", most_pct);
    return message_text(job->memory, job->asked->spoken, MSG_WHATIF_LIMIT, blanks);
}

static void predict(forecast *job, whatif_summary *summary)
{
    arena *memory = job->memory;
    language spoken = job->asked->spoken;
    scope *within = job->within;
    parallel_for("Replaying", RESOURCE_COUNT + (job->modest != NULL), run_replay, job);
    double steps = steps_in_window(within);
    double divisor = isnan(steps) ? 1 : steps;
    summary->after_ms = replayed_window_ms(within, job->outcomes[RESOURCE_NONE]);
    summary->worst_after_ms = job->modest ? replayed_window_ms(within, job->outcomes[RESOURCE_COUNT]) : (double)NAN;
    summary->speedup = summary->after_ms > 0 ? summary->before_ms / summary->after_ms : (double)NAN;
    summary->steps = isnan(steps) ? NO_VALUE : (int64_t)scope_steps(within)->job.steady.count;
    summary->step_before_ms = summary->before_ms / steps;
    summary->step_after_ms = summary->after_ms / steps;
    value *blanks = value_object(memory);
    value_set_real(blanks, "before_ms", summary->before_ms / divisor);
    value_set_real(blanks, "speedup", summary->speedup);
    value_set_text(blanks, "time",
                   say_time_after(memory, spoken, summary->after_ms / divisor, summary->worst_after_ms / divisor));
    const message *opening = isnan(steps) ? MSG_WHATIF_WINDOW : MSG_WHATIF_STEPS;
    opening = job->result->changes.count > 0 ? opening : MSG_WHATIF_UNCHANGED;
    job->result->title =
        sentences_join(memory, spoken, message_text(memory, spoken, opening, blanks), say_limit(job, summary));
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        gpu_ref named = scope_gpu_ref(within, within->gpus[gpu].device);
        *whatif_row_add(memory, &job->result->rows) =
            (whatif_row){named, "before", budget_figures_of(&scope_budgets(within)[gpu])};
        *whatif_row_add(memory, &job->result->rows) =
            (whatif_row){named, "after", budget_figures_of(&job->outcomes[RESOURCE_NONE].budgets[gpu])};
    }
    for (size_t i = 0; i < job->result->changes.count; i++) {
        VECTOR_PUSH(memory, job->result->assumptions, job->result->changes.items[i]->assumes);
    }
    VECTOR_PUSH(memory, job->result->assumptions, message_text(memory, spoken, MSG_ASSUME_REST, NULL));
}

static void warn(const forecast *job, bool applies, const message *warning, const value *blanks)
{
    if (applies) {
        VECTOR_PUSH(job->memory, job->result->warnings, message_text(job->memory, job->asked->spoken, warning, blanks));
    }
}

/* Returns why it cannot predict, or NULL. */
static const char *weigh_replay(const forecast *job, whatif_summary *summary)
{
    const replay_fidelity *fidelity = scope_replay_fidelity(job->within);
    const run_collectives *collectives = scope_collectives(job->within);
    summary->replay_error_pct = fidelity->error_pct;
    summary->launched_pct = fidelity->launched_pct;
    summary->unexplained_pct = fidelity->unexplained_pct;
    value *blanks = value_object(job->memory);
    value_set_real(blanks, "error_pct", fidelity->error_pct);
    value_set_real(blanks, "launched_pct", fidelity->launched_pct);
    value_set_real(blanks, "unexplained_pct", fidelity->unexplained_pct);
    if (!fidelity->can_predict) {
        const message *why =
            fidelity->launched_pct >= ENOUGH_LAUNCHES_PCT ? MSG_WHATIF_POOR_REPLAY : MSG_WHATIF_NO_LAUNCHES;
        return message_text(job->memory, job->asked->spoken, why, blanks);
    }
    warn(job, fidelity->unexplained_pct >= UNEXPLAINED_WARNING_PCT, MSG_WHATIF_UNEXPLAINED, blanks);
    warn(job, !scope_graph(job->within)->has_waits, MSG_WHATIF_NO_WAITS, NULL);
    warn(job, profile_loader_of(job->within->capture)->records_stacks, MSG_WHATIF_SLOWED_HOST, NULL);
    warn(job, leaves_out_ranks(job->within), MSG_WHATIF_OTHER_RANKS, NULL);
    warn(job, collectives->count > 0 && collectives->matched == 0, MSG_WHATIF_UNSEEN_RANKS, NULL);
    return NULL;
}

static const char *verify_command(arena *memory, const scope *given, const whatif_request *asked, text_list fixes)
{
    const char *words = text_format(memory, "nsift whatif %s", scope_path_word(memory, profile_path(given->capture)));
    for (size_t i = 0; i < fixes.count + asked->scales.count; i++) {
        bool is_fix = i < fixes.count;
        words = text_format(memory, "%s --%s=%s", words, is_fix ? "fix" : "scale",
                            os_shell_quote(memory, is_fix ? fixes.items[i] : asked->scales.items[i - fixes.count]));
    }
    return text_format(memory, "%s%s%s --format json", words, scope_options_text(memory, given->options),
                       asked->whole_run ? " --whole-run" : "");
}

whatif_result *whatif_of(arena *memory, scope *given, const whatif_request *asked)
{
    forecast job = {memory, asked, .result = whatif_result_new(memory)};
    text_list fixes = {0};
    bool names_finding = false;
    for (size_t i = 0; i < asked->fixes.count; i++) {
        text_list names = text_split(memory, asked->fixes.items[i], ',');
        for (size_t k = 0; k < names.count; k++) {
            const char *name = plain_name(memory, names.items[k]);
            names_finding |= change_named(name) == CHANGE_NONE;
            if (!text_list_has(fixes, name)) {
                VECTOR_PUSH(memory, fixes, name);
            }
        }
    }
    profile_require(given->capture, NEED_GRAPH | NEED_RANGES);
    given = scope_traced_part(given);
    job.exam = names_finding ? diagnose(memory, given, &(inquiry){.spoken = asked->spoken}, !asked->whole_run) : NULL;
    job.within = job.exam ? job.exam->within : asked->whole_run ? given : steady_scope(given);
    whatif_result *result = job.result;
    result->schema = 1;
    result->analysis = "whatif";
    result->within = scope_describe(job.within);
    result->definitions = skill_definitions(memory, whatif_summary_type);
    result->verify = verify_command(memory, given, asked, fixes);
    for (size_t i = 0; i < given->warnings.count; i++) {
        VECTOR_PUSH(memory, result->warnings, given->warnings.items[i]);
    }
    whatif_summary *summary = whatif_summary_add(memory, &result->summary);
    summary->before_ms = ns_to_ms(interval_length(job.within->window));
    bool has_work = job.within->ops.count > 0 && summary->before_ms > 0;
    result->reason =
        has_work ? weigh_replay(&job, summary) : message_text(memory, asked->spoken, MSG_WHATIF_NO_WORK, NULL);
    result->status = result->reason ? "unavailable" : "ok";
    result->title = result->reason;
    if (!result->reason) {
        job.changes = replay_changes_new(memory, job.within);
        add_changes(&job, job.changes, fixes);
        if (job.modest) {
            add_changes(&job, job.modest, fixes);
        }
        predict(&job, summary);
    }
    return result;
}
