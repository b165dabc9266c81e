/* Nsight Systems: a report, its SQLite export, or a folder of them that is one job. */
#include <string.h>

#include "base/error.h"
#include "import/importer.h"
#include "import/job/files.h"
#include "import/nsys/job/job_source.h"
#include "import/nsys/job/trace_details.h"
#include "import/nsys/model_source.h"
#include "import/nsys/report/report.h"
#include "import/nsys/sqlite/sqlite_source.h"
#include "import/nsys/to_model.h"

enum {
    SQLITE_PAGE_BYTES = 4096
};

static const table_role table_roles[] = {
    {"CUPTI_ACTIVITY_KIND_KERNEL", "kernels", "time_budget, top_kernels, launch_config", "--trace=cuda"},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", "copies", "memory_transfers, memory_bandwidth", "--trace=cuda"},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "whole graphs", "cuda_graphs", "--cuda-graph-trace=graph"},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", "CUDA calls", "cpu_gpu_pipeline, sync_cost_analysis", "--trace=cuda"},
    {"CUPTI_ACTIVITY_KIND_CUDA_EVENT", "event records", "critical_path, across streams", "--cuda-event-trace=true"},
    {"NVTX_EVENTS", "NVTX ranges", "nvtx_layer_breakdown, iteration_timing", "--trace=cuda,nvtx"},
    {"OSRT_API", "OS calls", "gpu_idle_gaps, for the host's waits", "--trace=cuda,osrt"},
    {"SAMPLING_CALLCHAINS", "CPU stack frames", "cpu_hotspots", "--sample=process-tree"},
    {"SCHED_EVENTS", "context switches", "thread_utilization", "--cpuctxsw=process-tree"},
    {"GPU_METRICS", "GPU metrics", "gpu_metrics", "--gpu-metrics-devices=all"},
    {"CUDA_GPU_MEMORY_USAGE_EVENTS", "allocations", "memory_usage", "--cuda-memory-usage=true"},
    {0},
};

static bool is_export(const import_input *input)
{
    return text_equal(input->head, "SQLite format 3");
}

static bool is_cut_report(const import_input *input)
{
    return text_starts_with(REPORT_MARK, input->head) && strlen(input->head) == os_file_size(input->file);
}

/* SQLite writes whole pages, and the first of them last. */
static bool is_unfinished_export(const import_input *input)
{
    static const char blank[IMPORT_HEAD_BYTES];
    return memcmp(input->head, blank, sizeof blank) == 0 && os_file_size(input->file) % SQLITE_PAGE_BYTES == 0;
}

static bool recognises(arena *scratch, const import_input *input)
{
    if (!input->file) {
        return job_folder_profiles(scratch, input->path).count > 0;
    }
    return is_export(input) || text_starts_with(input->head, REPORT_MARK) || is_cut_report(input) ||
           is_unfinished_export(input);
}

static source *source_of(arena *owner, const import_input *input)
{
    if (!input->file) {
        return job_source_open(owner, input->path);
    }
    if (is_export(input)) {
        return sqlite_source_open(owner, input->plain_path, input->path, READ_PAGES);
    }
    if (text_starts_with(input->head, REPORT_MARK)) {
        return report_open(owner, input->file, input->path);
    }
    if (is_cut_report(input)) {
        fail(FAULT_INPUT, "%s is truncated: it breaks off at byte %zu, inside a report's first line", input->path,
             strlen(input->head));
    }
    if (is_unfinished_export(input)) {
        fail(FAULT_INPUT,
             "%s has no header yet, like an export that is still being written or was interrupted; wait for it, or "
             "export it again",
             input->path);
    }
    import_reject(owner, input);
}

source *nsys_open_source(arena *owner, const char *path)
{
    import_input input = import_examine(owner, path);
    if (recognises(owner, &input)) {
        return source_of(owner, &input);
    }
    return model_source_open(owner, import_examined(owner, &input, (text_list){0}));
}

static host_identity identify(const void *context, int64_t global_id)
{
    (void)context;
    int64_t process = (int64_t)((uint64_t)global_process(global_id) << 24);
    return (host_identity){process, global_machine(global_id), global_pid(global_id), global_tid(global_id)};
}

static profile_loader loader_for(arena *owner, source *tables)
{
    return (profile_loader){
        .context = row_loader_new(owner, tables),
        .load_ops = nsys_load_ops,
        .load_calls = nsys_load_calls,
        .load_ranges = nsys_load_ranges,
        .stream_ranges = nsys_stream_ranges,
        .load_events = nsys_load_events,
        .identify = identify,
        .describe_gpu = nsys_describe_gpu,
        .describe = row_loader_describe,
        .list_tables = row_loader_list_tables,
        .table_roles = table_roles,
    };
}

profile *nsys_profile_from(arena *owner, source *tables)
{
    return profile_new(owner, tables->path, loader_for(owner, tables), (text_list){0});
}

static profile_loader open_input(arena *owner, const import_input *input)
{
    profile_loader loader = loader_for(owner, source_of(owner, input));
    if (!input->file) {
        job_add_trace_details(&loader);
    }
    return loader;
}

const importer nsys_importer = {recognises, open_input};

static const void *derive_rows(profile *capture, arena *memory)
{
    return row_loader_new(memory, model_source_open(memory, capture));
}

/* Every reader of NVIDIA's rows comes through here. For a profile of another format they are derived from the model. */
row_loader *row_loader_of(profile *capture)
{
    static const char key;
    const profile_loader *loader = profile_loader_of(capture);
    if (loader->load_ops == nsys_load_ops) {
        return loader->context;
    }
    profile_require(capture, MODEL_SOURCE_NEEDS);
    return (row_loader *)profile_memo(capture, &key, derive_rows);
}

void nsys_with_source(profile *capture, void (*use)(source *tables, void *context), void *context)
{
    row_loader_use(row_loader_of(capture), use, context);
}

static void load_shared(void *context, const load_request *asked)
{
    row_loader *loader = row_loader_of(asked->capture);
    row_needs missing = *(const row_needs *)context & ~loader->shared_needs;
    if (missing) {
        row_loader_fill(loader, missing, &loader->shared, asked->memory, asked->strings);
        loader->shared_needs |= missing;
    }
}

const stored_tables *nsys_stored(profile *capture, row_needs needs)
{
    row_loader *loader = row_loader_of(capture);
    bool loads_whole = !loader->tables->reads_tables_apart || (needs | loader->shared_needs) & ROWS_NVTX_TEXT;
    needs |= needs & ROWS_NVTX_TO_SIFT && loads_whole ? ROWS_SIFTED_COLUMNS : 0;
    if (needs & ~loader->shared_needs) {
        profile_run_locked(capture, load_shared, &needs);
    }
    return &loader->shared;
}
