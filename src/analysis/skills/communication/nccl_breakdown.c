/* What each kind of collective costs, per GPU and stream. */
#include "analysis/skill_inputs.h"

typedef struct {
    const scoped_gpu *gpu;
    const scoped_collective *first;
    VECTOR(int64_t) durations;
    interval_set running; /* Clipped to the window. */
    rank_waits waits;
    statistics times;
    int64_t exposed_ns;
    int64_t gpu_total_ns;
} group;

typedef VECTOR(group) group_list;

static const interval all_time = {INT64_MIN, INT64_MAX};

static void put_split(value *record, const rank_waits *waits)
{
    value_set_ms(record, "wait_ms", waits->matched > 0 ? waits->wait_ns : NO_VALUE);
    value_set_ms(record, "transfer_ms", waits->matched > 0 ? waits->transfer_ns : NO_VALUE);
    value_set_ms(record, "unmatched_ms", waits->unmatched_ns);
}

static void add_gpu(skill_run *run, size_t position, const gpu_collectives *own, group_list *groups)
{
    const scoped_gpu *gpu = &run->within->gpus[position];
    const gpu_budget *budget = &scope_budgets(run->within)[position];
    key_index index = {.memory = run->scratch};
    size_t first = groups->count;
    rank_waits waits = {0};
    int64_t total_ns = 0;
    for (size_t i = 0; i < own->count; i++) {
        const scoped_collective *item = &own->items[i];
        size_t number = first + key_index_add(&index, item->op->stream, item->call->kind);
        if (number == groups->count) {
            VECTOR_PUSH(run->scratch, *groups, (group){gpu, item});
        }
        group *home = &groups->items[number];
        VECTOR_PUSH(run->scratch, home->durations, op_duration(item->op));
        intervals_append(run->scratch, &home->running, interval_clip(op_span(item->op), run->within->window));
        rank_waits_add(&home->waits, gpu->index, item->call, item->match, all_time);
        rank_waits_add(&waits, gpu->index, item->call, item->match, all_time);
        total_ns = add_saturating(total_ns, op_duration(item->op));
    }
    coverage compute = coverage_of(run->scratch, budget_times(budget, WHEN_COMPUTING));
    for (size_t i = first; i < groups->count; i++) {
        group *item = &groups->items[i];
        item->times = statistics_of(item->durations.items, item->durations.count);
        item->gpu_total_ns = total_ns;
        for (size_t k = 0; k < item->running.count; k++) {
            item->exposed_ns +=
                interval_length(item->running.items[k]) - coverage_within(&compute, item->running.items[k]);
        }
    }
    value *record = skill_add_summary(run, gpu);
    value_set_int(record, "count", (int64_t)own->count);
    value_set_ms(record, "total_ms", total_ns);
    value_set_ms(record, "exposed_ms", budget->exposed_comm_ns);
    value_set_real(record, "exposed_pct", percent_of(budget->exposed_comm_ns, budget->window_ns));
    put_split(record, &waits);
}

static int by_total(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_i64(((const group *)b)->times.sum, ((const group *)a)->times.sum);
}

static void add_group(skill_run *run, const group *item)
{
    value *row = skill_add_row(run, item->gpu);
    value_set_id(row, "stream_id", scope_stream_id(run->within, item->first->op));
    value_set_text(row, "type", collective_name(item->first->call->kind));
    value_set_int(row, "count", (int64_t)item->times.count);
    value_set_ms(row, "total_ms", item->times.sum);
    value_set_real(row, "pct", percent_of(item->times.sum, item->gpu_total_ns));
    value_set_ms(row, "exposed_ms", item->exposed_ns);
    put_split(row, &item->waits);
    value_set_real(row, "avg_ms", item->times.mean / 1e6);
    value_set_real(row, "median_ms", item->times.median / 1e6);
    value_set_ms(row, "min_ms", item->times.min);
    value_set_ms(row, "max_ms", item->times.max);
}

static void run_skill(skill_run *run)
{
    const run_collectives *all = require_collectives(run);
    if (!all) {
        return;
    }
    warn_of_unmatched(run, all);
    group_list groups = {0};
    for (size_t i = 0; i < run->within->gpu_count; i++) {
        add_gpu(run, i, &all->gpus[i], &groups);
    }
    sort_items(run->scratch, groups.items, groups.count, sizeof *groups.items, by_total, NULL);
    size_t wanted = skill_rows_wanted(run, groups.count);
    for (size_t i = 0; i < wanted; i++) {
        add_group(run, &groups.items[i]);
    }
}

// clang-format off
#define COST_FIELDS \
    {"count", "Communication kernels that touch the window"}, \
    {"total_ms", "Sum of their whole durations: wait, transfer and unmatched"}, \
    {"exposed_ms", "Time in the window with one of them running and no compute"}, \
    {"wait_ms", "Sum of the time before the last rank arrived; null without another rank"}, \
    {"transfer_ms", "Sum of the time after that"}, \
    {"unmatched_ms", "Sum of the kernels with no partner in the capture", true}
// clang-format on

const skill nccl_breakdown_skill = {
    .name = "nccl_breakdown",
    .group = "Communication",
    .question = "Which collectives cost time, and is it waiting or transfer?",
    .method = "Groups communication kernels by GPU, stream and kind. Only the exposed time delays the GPU. Wait and "
              "transfer come from matching each collective across GPUs. All-to-all runs as send and receive kernels.",
    .needs = NEED_OPS,
    .default_limit = 50,
    .summary_fields = (const field[]){COST_FIELDS, {"exposed_pct", "exposed_ms as a share of the window"}, {0}},
    .row_fields = (const field[]){{"stream_id", "The stream"},
                                  {"type", "The kind of collective"},
                                  COST_FIELDS,
                                  {"pct", "Share of this GPU's total_ms"},
                                  {"avg_ms", "Mean duration"},
                                  {"median_ms", "Median duration", true},
                                  {"min_ms", "Shortest duration", true},
                                  {"max_ms", "Longest duration"},
                                  {0}},
    .run = run_skill,
};
