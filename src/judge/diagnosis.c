/* Chooses what to judge, and takes a diagnosis through its stages. */
#include "judge/diagnosis.h"

#include "analysis/communication/collectives.h"
#include "analysis/skills/communication/stragglers.h"
#include "analysis/skills/gpu/launch_config.h"
#include "analysis/skills/gpu/tensor_core_usage.h"
#include "analysis/skills/gpu/top_kernels.h"
#include "analysis/skills/host/idle_causes.h"
#include "analysis/skills/memory/copy_causes.h"
#include "analysis/steps/phases.h"
#include "base/threads/task.h"
#include "judge/cause.h"
#include "judge/checks/checks.h"

enum {
    USUAL_SKILLS = 7
};

static const void *build_steady_scope(scope *given)
{
    interval judged = scope_phases(given)->judged;
    return interval_length(judged) < interval_length(given->window) ? scope_with_window(given, judged) : given;
}

scope *steady_scope(scope *given)
{
    static const char key;
    bool stays = given->gpu_count == 0 || scope_options_name_window(given->options);
    return stays ? given : (scope *)scope_memo(given, &key, build_steady_scope);
}

bool describes_sms(const scope *within)
{
    bool is_described = false;
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        is_described |= within->gpus[gpu].device->sm_count != NO_VALUE;
    }
    return is_described;
}

bool can_judge_part(diagnosis *exam, budget_part part)
{
    bool may_be_loss = exam->blocker && quality_of(exam)->lost_launches > 0;
    return part == PART_COMPUTE || !(exam->is_partial || (part == PART_IDLE && may_be_loss));
}

int64_t budget_part_ns(const gpu_budget *budget, budget_part part)
{
    const int64_t parts[PART_COUNT] = {budget->compute_ns, budget->exposed_comm_ns, budget->exposed_copy_ns,
                                       budget->idle_ns};
    return parts[part];
}

double *budget_part_times(const diagnosis *exam, budget_part part)
{
    double *time_ms = NEW_ARRAY(exam->memory, double, exam->gpu_count);
    for (size_t gpu = 0; gpu < exam->gpu_count; gpu++) {
        time_ms[gpu] = ns_to_ms(budget_part_ns(&exam->budgets[gpu], part));
    }
    return time_ms;
}

double window_pct(const diagnosis *exam, double time_ms)
{
    return exam->window_ms > 0 ? 100 * time_ms / exam->window_ms : 0;
}

bool has_problem(const diagnosis *exam)
{
    for (size_t i = 0; i < exam->findings.count; i++) {
        if (exam->findings.items[i]->judged == VERDICT_PROBLEM) {
            return true;
        }
    }
    return false;
}

/* All that the causes will ask for, to load it in one pass, and nothing that they have no use for. */
static need_set needs_of(const scope *given)
{
    need_set needs = NEED_CALLS | NEED_LAUNCHES | NEED_RANGES | NEED_OS_CALLS | NEED_LIBRARY_CALLS |
                     NEED_OVERHEAD_CALLS | NEED_DIAGNOSTICS;
    for (size_t i = 0; profile_ops(given->capture)->gpu_count > 1 && i < given->ops.count; i++) {
        if (op_is_communication(given->ops.items[i])) {
            needs |= NEED_RANGE_PAYLOADS;
            break;
        }
    }
    return needs | needs_of_causes() | (describes_sms(given) ? NEED_KERNEL_SHAPES : 0);
}

/* What does not depend on the steady window is worked out while that is found. */
static void prepare_part(void *given, size_t part, unsigned worker)
{
    (void)worker;
    if (part == 0) {
        scope_steps(given);
    } else {
        profile_collectives(((scope *)given)->capture);
    }
}

static void consult_usual(void *context, size_t index, unsigned worker)
{
    (void)worker;
    diagnosis *exam = context;
    bool communicates = false;
    for (size_t gpu = 0; gpu < exam->gpu_count; gpu++) {
        communicates |= exam->budgets[gpu].communication_ns > 0;
    }
    /* The slowest first. */
    const skill *usual[USUAL_SKILLS] = {
        &idle_causes_skill,       communicates ? &stragglers_skill : NULL,
        &top_kernels_skill,       describes_sms(exam->within) ? &launch_config_skill : NULL,
        &tensor_core_usage_skill, &copy_causes_skill,
        &capture_quality_skill,
    };
    if (usual[index]) {
        consult(exam, usual[index]);
    }
}

static diagnosis *begin_diagnosis(arena *memory, scope *given, const inquiry *asked, bool may_narrow)
{
    diagnosis *exam = NEW(memory, diagnosis);
    exam->memory = memory;
    exam->spoken = asked->spoken;
    exam->scope_only = asked->scope_only;
    exam->given = given;
    exam->within = may_narrow ? steady_scope(given) : given;
    exam->gpu_count = exam->within->gpu_count;
    exam->budgets = scope_budgets(exam->within);
    exam->window_ms = ns_to_ms(interval_length(exam->within->window));
    exam->has_work = exam->gpu_count > 0 && exam->window_ms > 0 && !scope_is_untraced(given);
    exam->memos = memo_table_new(memory);
    exam->counted = NEW_ARRAY(memory, bool, exam->gpu_count + 1);
    for (size_t gpu = 0; gpu < exam->gpu_count; gpu++) {
        exam->counted[gpu] = true;
    }
    return exam;
}

diagnosis *diagnose(arena *memory, scope *given, const inquiry *asked, bool may_narrow)
{
    profile_require(given->capture, needs_of(given));
    given = asked->scope_only ? given : scope_traced_part(given);
    parallel_for(NULL, given->gpu_count > 0 ? 2 : 0, prepare_part, given);
    diagnosis *exam = begin_diagnosis(memory, given, asked, may_narrow);
    /* Most causes share a few skills. Left to them, one thread would run each while the others waited for it. */
    parallel_for("Analysing", exam->has_work ? USUAL_SKILLS : 0, consult_usual, exam);
    check_capture(exam);
    if (exam->has_work) {
        draft_list claims = gather_claims(exam);
        divide_time(exam, claims);
        describe_claims(exam, claims);
        judge_findings(exam);
        check_shape(exam);
    }
    check_unread(exam);
    check_recording(exam);
    if (!exam->blocker && !has_problem(exam)) {
        exam->blocker = describe_too_little_work(exam);
    }
    return exam;
}
