/* Gives findings the field names that nsys-ai's users know. */
#include "judge/findings_view.h"

#include "judge/diagnosis.h"

const field finding_fields[] = {
    {"pattern", "The finding's id"},
    {"topic", "The topic of its cause", true},
    {"verdict", "problem, fine, info or unknown", true},
    {"severity", "critical for a problem that costs a quarter of the window, warning for other problems, else info"},
    {"devices", "The GPUs that it is about", true},
    {"impact_ms", "The most wall time that could be won back"},
    {"impact_pct", "impact_ms as a share of the window"},
    {"confidence", "high, medium or low", true},
    {"evidence", "What was found"},
    {"recommendation", "What to do", true},
    {"verify", "The command that reproduces its main figure", true},
    {0},
};

static const char *severity_of(const value *found)
{
    if (text_equal(value_get_text(found, "verdict"), "problem")) {
        return value_get_real(found, "impact_pct") >= 25 ? "critical" : "warning";
    }
    return text_equal(value_get_text(found, "verdict"), "unknown") ? "warning" : "info";
}

const value *findings_view_rows(skill_run *run)
{
    /* In the order of finding_fields. */
    static const char *const members[] = {"id",         "topic",      "verdict", NULL,     "devices", "impact_ms",
                                          "impact_pct", "confidence", "title",   "advice", "verify"};
    inquiry asked = {.topics = {TOPIC_OVERVIEW}, .topic_count = 1, .whole_run = true, .scope_only = true};
    value *answer = answer_inquiry(run->memory, run->within, &asked);
    if (value_has(run->within->options, "stream")) {
        skill_warn(run, "These streams are judged as if they were the whole GPU. Other streams may fill their gaps.");
    }
    interval steady = steady_scope(run->within)->window;
    if (percent_of(interval_length(steady), interval_length(run->within->window)) <= 100 - MINOR_PCT) {
        skill_warn(run,
                   "This window includes start-up or what follows the steps. For the steady steps, which diagnose "
                   "judges, add --trim %s %s.",
                   scope_seconds_text(run->scratch, steady.start_ns), scope_seconds_text(run->scratch, steady.end_ns));
    }
    value *findings = value_array(run->memory);
    value_push(findings, value_get(answer, "primary"));
    for (size_t i = 0; i < value_count(value_get(answer, "findings")); i++) {
        value_push(findings, value_at(value_get(answer, "findings"), i));
    }
    value_set(answer, "findings", findings);
    size_t wanted = skill_rows_wanted(run, value_count(findings));
    for (size_t i = 0; i < wanted; i++) {
        const value *found = value_at(findings, i);
        value *row = skill_add_row(run, NULL);
        for (size_t k = 0; k < COUNT_OF(members); k++) {
            value_set(row, finding_fields[k].name,
                      members[k] ? value_get(found, members[k]) : value_text(run->memory, severity_of(found)));
        }
    }
    return answer;
}
