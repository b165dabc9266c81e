/* The time budget. */
#include "analysis/time/budget.h"

#include "base/memory/memo.h"
#include "base/threads/task.h"

struct budget_source {
    arena *memory;
    op_list ops;
    interval window;
    memo_table *sets;
};

static inline bool puts_in_state(const gpu_op *op, gpu_state state)
{
    switch (state) {
    case WHEN_COMPUTING:
        return op_is_compute(op);
    case WHEN_COMMUNICATING:
        return op_is_communication(op);
    case WHEN_TRANSFERRING:
        return op_is_transfer(op);
    case WHEN_IN_KERNELS:
        return !op_is_transfer(op);
    default:
        return true;
    }
}

void budget_meter_add(budget_meter *meter, const gpu_op *op)
{
    interval span = interval_clip(op_span(op), meter->window);
    union_meter_add(&meter->busy, span);
    if (!op_is_transfer(op)) {
        union_meter_add(&meter->kernels, span);
        union_meter_add(op_is_communication(op) ? &meter->communication : &meter->compute, span);
    }
}

gpu_budget budget_measured(const budget_meter *meter)
{
    return (gpu_budget){
        .window_ns = interval_length(meter->window),
        .compute_ns = meter->compute.length_ns,
        .exposed_comm_ns = meter->kernels.length_ns - meter->compute.length_ns,
        .exposed_copy_ns = meter->busy.length_ns - meter->kernels.length_ns,
        .idle_ns = interval_length(meter->window) - meter->busy.length_ns,
        .communication_ns = meter->communication.length_ns,
    };
}

gpu_budget budget_of_ops(arena *memory, op_list ops, interval window)
{
    budget_meter meter = budget_meter_new(window);
    for (size_t i = 0; i < ops.count; i++) {
        budget_meter_add(&meter, ops.items[i]);
    }
    gpu_budget budget = budget_measured(&meter);
    struct budget_source source = {memory, ops, window, memo_table_new(memory)};
    budget.source = arena_copy(memory, &source, sizeof source);
    return budget;
}

typedef struct {
    const struct budget_source *source;
    gpu_state state;
} set_job;

static const void *build_set(void *context)
{
    const set_job *job = context;
    struct budget_source source = *job->source;
    interval_set set = {0};
    for (size_t i = 0; i < source.ops.count; i++) {
        if (puts_in_state(source.ops.items[i], job->state)) {
            intervals_append(source.memory, &set, interval_clip(op_span(source.ops.items[i]), source.window));
        }
    }
    VECTOR_FIT(source.memory, set);
    return arena_copy(source.memory, &set, sizeof set);
}

interval_set budget_times(const gpu_budget *budget, gpu_state state)
{
    static const char keys[WHEN_BUSY + 1];
    set_job job = {budget->source, state};
    return *(const interval_set *)memo_get(budget->source->sets, &keys[state], build_set, &job);
}

typedef struct {
    const scope *within;
    gpu_budget *budgets;
} budget_job;

static void build_one(void *context, size_t gpu, unsigned worker)
{
    (void)worker;
    const budget_job *job = context;
    job->budgets[gpu] = budget_of_ops(job->within->memory, job->within->gpus[gpu].ops, job->within->window);
}

static const void *build_budgets(scope *within)
{
    budget_job job = {within, NEW_ARRAY(within->memory, gpu_budget, within->gpu_count)};
    parallel_for(NULL, within->gpu_count, build_one, &job);
    return job.budgets;
}

const gpu_budget *scope_budgets(scope *within)
{
    static const char key;
    return scope_memo(within, &key, build_budgets);
}

budget_figures budget_figures_of(const gpu_budget *budget)
{
    return (budget_figures){ns_to_ms(budget->window_ns), ns_to_ms(budget->compute_ns),
                            ns_to_ms(budget->exposed_comm_ns), ns_to_ms(budget->exposed_copy_ns),
                            ns_to_ms(budget->idle_ns)};
}
