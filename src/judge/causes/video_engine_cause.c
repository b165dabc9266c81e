/* Idle time while the host waits for the video decoder, the encoder or the JPEG engine, which are no CUDA work. */
#include "analysis/scope/scope_lookup.h"
#include "judge/stretches/host_stalls.h"
#include "judge/stretches/idle_time.h"
#include "locales/causes/video_engine.h"

/* Only a call that a thread of these processes makes while the GPU waits for the host. */
static void claim(diagnosis *exam, draft *found)
{
    static const blame waits[] = {BLAME_HOST, BLAME_LAUNCH, BLAME_SYNC, BLAME_DEPENDENCY};
    const call_table *calls = scope_library_call_table(exam->within);
    claim_task(exam, found, TASK_VIDEO);
    if (calls->count_by_library[LIBRARY_VIDEO] == 0) {
        return;
    }
    code_tally *by_name = NEW(exam->memory, code_tally);
    by_name->names.memory = exam->memory;
    found->notes = by_name;
    for (size_t gpu = 0; gpu < exam->gpu_count; gpu++) {
        row_list rows = scope_library_calls(scope_with_gpu(exam->within, &exam->within->gpus[gpu]));
        interval_set in_calls = {0};
        for (size_t i = 0; i < rows.count; i++) {
            interval span = interval_clip(call_span(calls, rows.items[i]), exam->within->window);
            if (calls->library[rows.items[i]] == LIBRARY_VIDEO) {
                intervals_append(exam->memory, &in_calls, span);
                tally_code(by_name, (named_code){CULPRIT_CALL, scope_text(exam->within, calls->name[rows.items[i]]),
                                                 interval_length(span)});
            }
        }
        for (size_t i = 0; i < COUNT_OF(waits); i++) {
            claim_times(exam, found, gpu, intervals_intersect(exam->memory, in_calls, idle_times(exam, gpu, waits[i])));
        }
    }
}

static bool sets_up(const char *call)
{
    static const char *const verbs[] = {"Create", "Destroy", "Open", "Initialize", "Caps"};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (text_contains_folded(call, verbs[i])) {
            return true;
        }
    }
    return false;
}

static void describe(diagnosis *exam, draft *found)
{
    const code_tally *traced = found->notes;
    double cost_ms = found->cost_ms[draft_worst_gpu(exam, found)];
    double traced_ms = traced ? ns_to_ms(traced->most.time_ns) : 0;
    bool is_mostly_traced = traced_ms >= 0.8 * cost_ms;
    value_set_text(found->blanks, "place", "");
    if (!is_mostly_traced) {
        describe_task(exam, found, TASK_VIDEO);
    }
    if (traced_ms > 0) {
        place_in_code(exam, found, traced->most);
        found->advice_key = sets_up(traced->most.name) ? MSG_VIDEO_ENGINE_ADVICE_SET_UP : found->advice_key;
    } else if (!traced) {
        found->advice_key = MSG_VIDEO_ENGINE_ADVICE_UNTRACED;
    }
}

const cause_rule video_engine_cause = {
    .id = MSG_VIDEO_ENGINE,
    .subject = TOPIC_IDLE,
    .part = PART_IDLE,
    .standing = STANDING_ORIGIN,
    .threshold_pct = PROBLEM_PCT,
    .claim = claim,
    .describe = describe,
};
