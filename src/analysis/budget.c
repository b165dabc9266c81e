/* The time budget. */
#include "analysis/budget.h"

#include "base/task.h"

gpu_budget budget_of_ops(arena *memory, op_list ops, interval window)
{
    gpu_budget budget = {.window_ns = interval_length(window)};
    for (size_t i = 0; i < ops.count; i++) {
        const gpu_op *op = ops.items[i];
        interval span = interval_clip(op_span(op), window);
        intervals_append(memory, &budget.busy, span);
        if (op_is_transfer(op)) {
            intervals_append(memory, &budget.transfers, span);
        } else {
            intervals_append(memory, &budget.kernels, span);
            intervals_append(memory, op_is_communication(op) ? &budget.communication : &budget.compute, span);
        }
    }
    int64_t kernels_ns = intervals_length(budget.kernels);
    int64_t busy_ns = intervals_length(budget.busy);
    budget.compute_ns = intervals_length(budget.compute);
    budget.exposed_comm_ns = kernels_ns - budget.compute_ns;
    budget.exposed_copy_ns = busy_ns - kernels_ns;
    budget.idle_ns = budget.window_ns - busy_ns;
    return budget;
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

void budget_put(const gpu_budget *budget, value *record)
{
    value_set_ms(record, "window_ms", budget->window_ns);
    value_set_ms(record, "compute_ms", budget->compute_ns);
    value_set_ms(record, "exposed_comm_ms", budget->exposed_comm_ns);
    value_set_ms(record, "exposed_copy_ms", budget->exposed_copy_ns);
    value_set_ms(record, "idle_ms", budget->idle_ns);
}
