/* The longest single executions of kernels, with their exact times. */
#include "analysis/kernels/launch_shape.h"
#include "analysis/time/op_tools.h"

// clang-format off
RECORD(kernel_instances_summary,
    (GROUP(gpu_ref), gpu, "The GPU")
    (COUNT, invocations, "Matching executions that touch the window")
    (MS, total_ms, "Their summed duration"))

RECORD(kernel_instances_row,
    (GROUP(gpu_ref), gpu, "The GPU")
    (TEXT, kernel_name, "The kernel's full name")
    (TEXT, short_name, "Its name without template arguments and parameters", .detail = true)
    (NS, start_ns, "When it started, on the capture's clock")
    (NS, end_ns, "When it ended", .detail = true)
    (MS, duration_ms, "Its whole duration")
    (INT, stream_id, "Its stream")
    (INT, device_id, "The same as device", .detail = true)
    (TEXT, grid, "Blocks along each axis")
    (TEXT, block, "Threads of a block along each axis", .detail = true)
    (TEXT, launch_api, "The call that launched it; null if that was not captured", .detail = true)
    (NS, launch_ns, "When that call began", .detail = true)
    (INT, cpu_tid, "The thread that made it", .detail = true)
    (US, queue_us, "From that call's end to the kernel's start; 0 if it started sooner", .detail = true)
    (TEXT, nvtx_path, "The NVTX ranges open at the launch", .detail = true))
// clang-format on

static void put_origin(skill_run *run, kernel_instances_row *row, const gpu_op *op)
{
    const call_table *calls = scope_call_table(run->within);
    uint32_t call = scope_launch(run->within, op);
    if (call != NO_ID) {
        row->launch_api = scope_text(run->within, calls->name[call]);
        row->launch_ns = calls->start_ns[call];
        row->cpu_tid = scope_tid(run->within, calls->thread[call]);
        row->queue_us = ns_to_us(interval_length((interval){calls->end_ns[call], op->start_ns}));
    }
    range_links links = scope_attribution(run->within, op);
    if (links.count > 0) {
        row->nvtx_path = scope_range_path_text(run->within, run->memory, links.items[0].range);
    }
}

static void add_row(skill_run *run, const gpu_op *op)
{
    const scoped_gpu *gpu = scope_gpu(run->within, op->gpu);
    kernel_instances_row *row = SKILL_ROW(run, kernel_instances_row);
    row->gpu = scope_gpu_ref(run->within, gpu->device);
    row->kernel_name = scope_text(run->within, op->name);
    row->short_name = scope_text(run->within, op->short_name);
    row->start_ns = op->start_ns;
    row->end_ns = op->end_ns;
    row->duration_ms = ns_to_ms(op_duration(op));
    row->stream_id = scope_stream_id(run->within, op);
    row->device_id = gpu->device->number;
    row->gpu.pid = scope_pid(run->within, op->process);
    const kernel_shape *shape = scope_kernel_shape(run->within, op);
    row->grid = launch_sides_text(run->memory, shape->grid);
    row->block = launch_sides_text(run->memory, shape->block);
    put_origin(run, row, op);
}

static void run_kernel_instances(skill_run *run)
{
    if (!skill_require_kernels(run)) {
        return;
    }
    scope *within = run->within;
    const char *name = value_get_text(run->params, "name");
    bool by_start = text_equal(value_get_text(run->params, "sort"), "start");
    op_list kernels = kernels_named(run, within->ops, name);
    keyed_row *order = NEW_ARRAY(run->scratch, keyed_row, kernels.count);
    tally *totals = NEW_ARRAY(run->scratch, tally, within->gpu_count);
    for (size_t i = 0; i < kernels.count; i++) {
        const gpu_op *op = kernels.items[i];
        order[i] = (keyed_row){by_start ? op->start_ns : -op_duration(op), (uint32_t)i};
        tally_count(&totals[scope_gpu(within, op->gpu) - within->gpus], op_duration(op));
    }
    for (size_t g = 0; g < within->gpu_count; g++) {
        kernel_instances_summary *summary = SKILL_SUMMARY(run, kernel_instances_summary);
        summary->gpu = scope_gpu_ref(run->within, within->gpus[g].device);
        summary->invocations = totals[g].count;
        summary->total_ms = ns_to_ms(totals[g].total);
    }
    if (name && kernels.count == 0) {
        skill_warn(run, "No kernel in this scope has '%s' in its name; top_kernels lists them.", name);
    }
    sort_keyed_rows(run->scratch, order, kernels.count);
    size_t wanted = skill_rows_wanted(run, kernels.count);
    for (size_t i = 0; i < wanted; i++) {
        add_row(run, kernels.items[order[i].row]);
    }
}

static const param params[] = {
    {"name", PARAM_TEXT, "Only kernels whose full name contains this text, in any letter case"},
    {"sort", PARAM_TEXT, "Longest first, or in time order", "duration", "duration|start"},
    {0},
};

const skill kernel_instances_skill = {
    .name = "kernel_instances",
    .group = "GPU time",
    .question = "When exactly did a kernel run, and who launched it?",
    .method = "Lists single executions, longest first. The name is plain text: no character in it is a wildcard.",
    .input = READS_GPU_WORK,
    .needs = NEED_OPS | NEED_KERNEL_SHAPES | NEED_CALLS | NEED_LAUNCHES | NEED_RANGES,
    .default_limit = 10,
    .params = params,
    .summary_type = kernel_instances_summary_type,
    .row_type = kernel_instances_row_type,
    .run = run_kernel_instances,
};
