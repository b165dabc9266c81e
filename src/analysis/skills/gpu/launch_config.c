/* Launch configurations, their theoretical occupancy, and the time in which grids leave SMs without a block. */
#include "analysis/skills/gpu/launch_config.h"

#include "analysis/kernels/launch_shape.h"
#include "analysis/time/op_tools.h"

typedef struct {
    tally time;
    const scoped_gpu *gpu;
    const gpu_op *first;
    launch_shape shape;
    occupancy fit;
} configuration;

typedef struct {
    int64_t small_ns;
    interval_set long_small;
    double unused_ns;
} underfill;

static bool is_small_grid(const gpu_op *op, launch_shape shape, const gpu_device *device)
{
    return !op_is_communication(op) && shape.blocks != NO_VALUE && shape.blocks < device->sm_count;
}

/* Kernels side by side fill the GPU together, so this follows the blocks of all that are running. */
static underfill measure_underfill(arena *memory, const scope *within, const value *params, const scoped_gpu *gpu)
{
    double long_ns = 1e3 * value_get_real(params, "min_kernel_us");
    int64_t sm_count = gpu->device->sm_count;
    edge_list edges = op_edges(memory, gpu->ops, within->window);
    underfill found = {0};
    int64_t blocks = 0;
    int64_t long_kernels = 0;
    for (size_t i = 0; i < edges.count; i++) {
        if (blocks > 0 && blocks < sm_count) {
            int64_t length_ns = edges.items[i].key - edges.items[i - 1].key;
            found.small_ns += length_ns;
            if (long_kernels > 0) {
                intervals_append(memory, &found.long_small, (interval){edges.items[i - 1].key, edges.items[i].key});
                found.unused_ns += (double)length_ns * (double)(sm_count - blocks) / (double)sm_count;
            }
        }
        const gpu_op *op = gpu->ops.items[edges.items[i].row / 2];
        if (!op_is_compute(op)) {
            continue;
        }
        int64_t sign = edges.items[i].row % 2 == 0 ? 1 : -1;
        int64_t own = op->kind == OP_KERNEL ? launch_shape_of(scope_kernel_shape(within, op)).blocks : NO_VALUE;
        blocks += sign * (own == NO_VALUE ? sm_count : min_i64(own, sm_count));
        long_kernels += (double)op_duration(op) >= long_ns ? sign : 0;
    }
    return found;
}

interval_set long_small_grid_times(arena *memory, const skill_result *result, size_t gpu)
{
    return measure_underfill(memory, result->within, result->params, &result->within->gpus[gpu]).long_small;
}

static void summarise(skill_run *run, const scoped_gpu *gpu, tally_table *groups)
{
    op_list chosen = kernels_named(run, gpu->ops, NULL);
    double weighted = 0;
    double weight = 0;
    int64_t small_count = 0;
    for (size_t i = 0; i < chosen.count; i++) {
        const gpu_op *op = chosen.items[i];
        const kernel_shape *launched = scope_kernel_shape(run->within, op);
        configuration *group = tallies_add(groups, pack_ids(op->gpu, op->name), (uintptr_t)launched, op_duration(op));
        if (!group->gpu) {
            group->gpu = gpu;
            group->first = op;
            group->shape = launch_shape_of(launched);
            group->fit = occupancy_of(group->shape, gpu->device);
        }
        small_count += is_small_grid(op, group->shape, gpu->device);
        if (op_is_compute(op) && group->fit.limited_by) {
            weighted += group->fit.occupancy_pct * (double)op_duration(op);
            weight += (double)op_duration(op);
        }
    }
    bool known = gpu->device->sm_count > 0;
    underfill found = known ? measure_underfill(run->scratch, run->within, run->params, gpu)
                            : (underfill){NO_VALUE, {0}, (double)NAN};
    int64_t window_ns = interval_length(run->within->window);
    launch_config_summary *summary = SKILL_SUMMARY(run, launch_config_summary);
    summary->gpu = scope_gpu_ref(run->within, gpu->device);
    summary->sm_count = gpu->device->sm_count;
    summary->window_ms = ns_to_ms(window_ns);
    summary->kernel_count = (int64_t)chosen.count;
    summary->avg_occupancy_pct = weight > 0 ? weighted / weight : (double)NAN;
    summary->small_grid_count = known ? small_count : NO_VALUE;
    summary->small_grid_ms = ns_to_ms(found.small_ns);
    summary->small_grid_pct = known ? percent_of(found.small_ns, window_ns) : (double)NAN;
    summary->long_small_grid_ms = ns_to_ms(known ? intervals_length(found.long_small) : NO_VALUE);
    summary->unused_sm_ms = found.unused_ns / 1e6;
    if (!known) {
        skill_warn(run, "The capture does not describe GPU %u, so occupancy and small grids cannot be judged.",
                   gpu->device->number);
    }
}

static void add_row(skill_run *run, const configuration *group)
{
    const gpu_device *device = group->gpu->device;
    bool sized = device->sm_count > 0 && group->shape.blocks != NO_VALUE;
    launch_config_row *row = SKILL_ROW(run, launch_config_row);
    row->gpu = scope_gpu_ref(run->within, group->gpu->device);
    row->kernel_name = scope_text(run->within, group->first->name);
    row->grid = launch_sides_text(run->memory, scope_kernel_shape(run->within, group->first)->grid);
    row->block = launch_sides_text(run->memory, scope_kernel_shape(run->within, group->first)->block);
    row->blocks = group->shape.blocks;
    row->threads = group->shape.threads_per_block;
    row->registers_per_thread = group->shape.registers_per_thread;
    row->shared_bytes = group->shape.shared_bytes;
    row->invocations = group->time.count;
    row->total_ms = ns_to_ms(group->time.total);
    row->avg_us = tally_mean(&group->time, 1e3);
    row->occupancy_pct = group->fit.occupancy_pct;
    row->limited_by = group->fit.limited_by;
    row->blocks_per_sm = group->fit.blocks_per_sm;
    double room = (double)group->fit.blocks_per_sm * (double)device->sm_count;
    row->waves = sized && group->fit.limited_by ? (double)group->shape.blocks / room : (double)NAN;
    if (sized) {
        row->small_grid = is_small_grid(group->first, group->shape, device);
    }
}

static void run_launch_config(skill_run *run)
{
    if (!skill_require_kernels(run)) {
        return;
    }
    tally_table groups = tallies_new(run->scratch, sizeof(configuration));
    for (size_t g = 0; g < run->within->gpu_count; g++) {
        summarise(run, &run->within->gpus[g], &groups);
    }
    tallies_rank(&groups);
    const char *name = value_get_text(run->params, "name");
    bool only_small = value_get_bool(run->params, "small_only", false);
    VECTOR(const configuration *) listed = {0};
    for (size_t i = 0; i < groups.count; i++) {
        const configuration *group = tallies_at(&groups, i);
        if ((!only_small || is_small_grid(group->first, group->shape, group->gpu->device)) &&
            (!name || text_contains_folded(scope_text(run->within, group->first->name), name))) {
            VECTOR_PUSH(run->scratch, listed, group);
        }
    }
    size_t wanted = skill_rows_wanted(run, listed.count);
    for (size_t i = 0; i < wanted; i++) {
        add_row(run, listed.items[i]);
    }
}

static const param params[] = {
    {"name", PARAM_TEXT, "List only kernels whose name contains this"},
    {"small_only", PARAM_BOOL, "List only grids with fewer blocks than the GPU has SMs", "false"},
    {"min_kernel_us", PARAM_REAL, "A kernel shorter than this would gain nothing from a larger grid", "20", .max = 1e9},
    {0},
};

const skill launch_config_skill = {
    .name = "launch_config",
    .group = "GPU time",
    .question = "Are the kernels launched with enough blocks and warps to fill the GPU?",
    .method = "Occupancy is theoretical: it follows from a kernel's threads, registers and shared memory, and the "
              "GPU's limits. It is not a measure of speed, and fast matrix kernels are low by design. Communication "
              "kernels use few blocks on purpose and never count as small grids.",
    .input = READS_GPU_WORK,
    .needs = NEED_OPS | NEED_KERNEL_SHAPES,
    .default_limit = 20,
    .params = params,
    .summary_type = launch_config_summary_type,
    .row_type = launch_config_row_type,
    .run = run_launch_config,
};
