/* The part of a chosen window before the first event or after the last. A capture range leaves minutes of it. */
#include "analysis/scope/scope_lookup.h"
#include "judge/cause.h"
#include "locales/causes/untraced_time.h"
#include "locales/confidence.h"

/* A CPU sample shows what the host did, even before its first call. */
static interval traced_span(const scope *within)
{
    interval span = profile_event_span(within->capture);
    const sample_events *samples = &scope_events(within, NEED_SAMPLES)->samples;
    for (size_t i = 0; i < samples->count; i++) {
        interval instant = {samples->time_ns[i], samples->time_ns[i]};
        span = times_are_valid(instant.start_ns, instant.end_ns) ? interval_hull(span, instant) : span;
    }
    return span;
}

static void claim(diagnosis *exam, draft *found)
{
    interval traced = traced_span(exam->within);
    interval_set blank = intervals_gaps(exam->memory, (interval_set){&traced, 1, 1}, exam->within->window);
    for (size_t gpu = 0; gpu < exam->gpu_count; gpu++) {
        claim_times(exam, found, gpu, blank);
    }
}

static void describe(diagnosis *exam, draft *found)
{
    interval traced = traced_span(exam->within);
    interval rest = interval_clip(traced, exam->within->window);
    value_set_text(found->blanks, "option", trim_option(exam, interval_length(rest) > 0 ? rest : traced));
    found->events = 0;
    found->weakness = MSG_BASIS_NO_DATA;
}

const cause_rule untraced_time_cause = {
    .id = MSG_UNTRACED_TIME,
    .subject = TOPIC_IDLE,
    .part = PART_IDLE,
    .standing = STANDING_ORIGIN - 1,
    .threshold_pct = PROBLEM_PCT,
    .needs = NEED_SAMPLES,
    .spoils_capture = true,
    .claim = claim,
    .describe = describe,
};
