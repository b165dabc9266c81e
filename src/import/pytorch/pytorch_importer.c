/* The trace of torch.profiler: JSON in Chrome's trace format. */
#include "base/error.h"
#include "import/importer.h"
#include "import/pytorch/to_model.h"
#include "os/path.h"

#define YEAR_2001_NS INT64_C(1000000000000000000)

#define ANOTHER_PROGRAM                                                                                                \
    "%s is a Chrome trace (JSON), but not one of torch.profiler: it lacks PyTorch's operators and CUDA calls. "        \
    "Perfetto's viewer can show it"

static const table_role table_roles[] = {
    {"kernel", "kernels", "time_budget, top_kernels, launch_config", "ProfilerActivity.CUDA"},
    {"gpu_memcpy", "copies", "memory_transfers, memory_bandwidth", "ProfilerActivity.CUDA"},
    {"cuda_runtime", "CUDA calls", "cpu_gpu_pipeline, sync_cost_analysis", "ProfilerActivity.CUDA"},
    {"cpu_op", "operators and annotations", "nvtx_layer_breakdown, iteration_timing", "ProfilerActivity.CPU"},
    {"python_function", "Python calls", "source_lines", "with_stack=True"},
    {"cuda_sync", "waits", "critical_path, across streams", "_ExperimentalConfig(enable_cuda_sync_events=True)"},
    {"[memory]", "allocations", "memory_usage", "profile_memory=True"},
    {0},
};

#define ACTIVITIES "activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]"

static const capture_term capture_terms[] = {
    {"--trace=cuda,nvtx --sample=none", "with_stack=False, record_shapes=False"},
    {"nsys profile --trace=cuda,nvtx,osrt", "torch.profiler.profile(" ACTIVITIES ")"},
    {"nsys profile --trace=cuda,nvtx", "torch.profiler.profile(" ACTIVITIES ")"},
    {"nsys profile --trace=cuda", "torch.profiler.profile(" ACTIVITIES ")"},
    {"--trace=cuda,nvtx --cuda-graph-trace=node", ACTIVITIES},
    {"--trace=cuda,nvtx,osrt", ACTIVITIES},
    {"--trace=cuda,nvtx", ACTIVITIES},
    {"--trace=nvtx", "ProfilerActivity.CPU"},
    {"--pytorch=autograd-nvtx", "ProfilerActivity.CPU"},
    {"--cuda-memory-usage=true", "profile_memory=True"},
    {"--sample=cpu", "with_stack=True"},
    {"--duration", "schedule(active=N)"},
    {"--cuda-flush-interval", "schedule(active=N)"},
    {"--trace-fork-before-exec=true", "torch.profiler.profile()"},
    /* What only Nsight Systems records. */
    {"--trace=cuda,mpi", "nsys profile --trace=cuda,mpi"},
    {"--trace=cuda --cuda-um", "nsys profile --trace=cuda --cuda-um"},
    {"--trace=mpi", "nsys profile --trace=mpi"},
    {"--trace=osrt", "nsys profile --trace=osrt"},
    {"--sample=process-tree", "nsys profile --sample=process-tree"},
    {"--cpuctxsw", "nsys profile --cpuctxsw"},
    {"--gpu-metrics-devices", "nsys profile --gpu-metrics-devices"},
    {"--cuda-graph-trace", "nsys profile --cuda-graph-trace"},
    {"--trace=cuda", "ProfilerActivity.CUDA"},
    {0},
};

static void list_tables(void *context, value *tables)
{
    static const char *const names[] = {
        [EVENT_KERNEL] = "kernel",          [EVENT_COPY] = "gpu_memcpy",   [EVENT_MEMSET] = "gpu_memset",
        [EVENT_CALL] = "cuda_runtime",      [EVENT_OVERHEAD] = "overhead", [EVENT_RANGE] = "cpu_op",
        [EVENT_PYTHON] = "python_function", [EVENT_SYNC] = "cuda_sync",    [EVENT_MEMORY] = "[memory]",
    };
    const trace *whole = ((const trace_loader *)context)->whole;
    for (size_t kind = 0; kind < COUNT_OF(names); kind++) {
        size_t rows = kind == EVENT_PYTHON ? whole->python.rest.count : whole->spans[kind].count;
        if (rows > 0) {
            value *table = value_push_object(tables);
            value_set_text(table, "table", names[kind]);
            value_set_int(table, "rows", (int64_t)rows);
            value_set_array(table, "columns");
        }
    }
}

static const char *unknown_category(const trace *whole, size_t number)
{
    return trace_text(whole, (uint32_t)whole->unknown_categories.keys.items[number].first);
}

static void describe(void *context, value *facts)
{
    const trace_loader *loader = context;
    const trace *whole = loader->whole;
    value_set_text(facts, "format", "PyTorch profiler trace");
    value_set_int(facts, "size_bytes", loader->size_bytes);
    value_set_bool(facts, "simulated", value_get_bool(whole->header, "simulated", false));
    value *unknown = whole->unknown_counts.count > 0 ? value_set_array(facts, "unknown_events") : NULL;
    for (size_t i = 0; i < whole->unknown_counts.count; i++) {
        value *entry = value_push_object(unknown);
        value_set_text(entry, "kind", unknown_category(whole, i));
        value_set_int(entry, "count", whole->unknown_counts.items[i]);
    }
}

static host_identity identify(const void *context, int64_t global_id)
{
    (void)context;
    return (host_identity){process_of_thread(global_id), 0, (uint32_t)(global_id >> 32), (uint32_t)global_id};
}

static int64_t amount(const value *properties, const char *key)
{
    int64_t number = value_get_int(properties, key, 0);
    return number > 0 ? number : NO_VALUE;
}

static void describe_gpu(void *context, int64_t process, uint32_t number, gpu_device *device)
{
    (void)process;
    const trace_loader *loader = context;
    const value *listed = value_get(loader->whole->header, "deviceProperties");
    /* AMD's tracer has numbers of its own, and a machine's GPUs are mostly alike. */
    const value *properties = value_at(listed, 0);
    for (size_t i = 0; i < value_count(listed); i++) {
        properties = value_get_int(value_at(listed, i), "id", -1) == number ? value_at(listed, i) : properties;
    }
    const char *name = value_get_text(properties, "name");
    device->name = name && *name ? name : NULL;
    device->memory_bytes = amount(properties, "totalGlobalMem");
    device->sm_count = amount(properties, "numSms");
    device->threads_per_warp = amount(properties, "warpSize");
    /* AMD's 9.0 is no Hopper, and NVIDIA's rules of occupancy do not hold for it. */
    if (loader->is_amd) {
        return;
    }
    device->compute_major = amount(properties, "computeMajor");
    device->compute_minor = value_get_int(properties, "computeMinor", NO_VALUE);
    device->max_registers_per_sm = amount(properties, "regsPerMultiprocessor");
    device->max_shared_bytes_per_sm = amount(properties, "sharedMemPerMultiprocessor");
    int64_t threads = amount(properties, "maxThreadsPerMultiprocessor");
    if (threads != NO_VALUE && device->threads_per_warp != NO_VALUE) {
        device->max_warps_per_sm = threads / device->threads_per_warp;
    }
}

static void reject_other_kinds(const trace *whole, const char *path)
{
    bool has_calls = whole->spans[EVENT_CALL].count > 0;
    if (!has_calls && whole->ranges.count == 0 && !value_has(whole->header, "schemaVersion")) {
        fail(FAULT_INPUT, ANOTHER_PROGRAM, path);
    }
    for (size_t i = 0; i < whole->unknown_counts.count; i++) {
        const char *category = unknown_category(whole, i);
        if (!has_calls && (text_starts_with(category, "mtia") || text_starts_with(category, "hpu") ||
                           text_ends_with(category, "_runtime"))) {
            fail(
                FAULT_INPUT,
                "%s is a PyTorch trace of another kind of accelerator (%.*s); nsift reads those of NVIDIA and AMD GPUs",
                path, (int)min_size(strspn(category, "abcdefghijklmnopqrstuvwxyz0123456789"), 20), category);
        }
        if (text_equal(category, "cuda_profiler_range") && whole->spans[EVENT_KERNEL].count == 0) {
            fail(FAULT_INPUT,
                 "%s is a PyTorch trace of hardware counters, which has no timeline of kernels; record again without "
                 "profiler_metrics",
                 path);
        }
    }
}

static void find_processes(trace_loader *loader)
{
    const trace *whole = loader->whole;
    const trace_spans *calls = &whole->spans[EVENT_CALL];
    const trace_spans *hosts = calls->count > 0 ? calls : &whole->spans[EVENT_RANGE];
    loader->process = hosts->count > 0 ? process_of_thread(hosts->items[0].thread) : 0;
    for (size_t row = 0; row < calls->count; row++) {
        int64_t process = process_of_thread(calls->items[row].thread);
        if (process != loader->process &&
            key_index_add(&loader->correlations, calls->items[row].number, 0) == loader->process_of_calls.count) {
            VECTOR_PUSH(whole->memory, loader->process_of_calls, process);
        }
    }
}

static bool is_of_amd(const trace *whole)
{
    const value *gpu = value_at(value_get(whole->header, "deviceProperties"), 0);
    const char *name = value_get_text(gpu, "name");
    const trace_spans *calls = &whole->spans[EVENT_CALL];
    return amount(gpu, "warpSize") == 64 || (name && text_starts_with(name, "AMD")) ||
           (calls->count > 0 && text_starts_with(trace_text(whole, calls->items[0].name), "hip"));
}

static bool has_range_text(const trace *whole, range_text text)
{
    for (size_t row = 0; row < whole->ranges.count; row++) {
        if (whole->ranges.items[row].texts[text] != NO_ID) {
            return true;
        }
    }
    return false;
}

static const char *first_token(const import_input *input)
{
    const char *head = input->head + text_bom_length(input->head);
    return head + strspn(head, " \t\r\n");
}

/* Any key may come first, so only reading an object tells whether it is a trace. */
static bool recognises(arena *scratch, const import_input *input)
{
    (void)scratch;
    const char *head = first_token(input);
    return input->file && (head[0] == '{' || (head[0] == '[' && strstr(head, "\"ph\"")));
}

static profile_loader open_input(arena *owner, const import_input *input)
{
    if (first_token(input)[0] == '[') {
        fail(FAULT_INPUT, ANOTHER_PROGRAM, input->path);
    }
    trace *whole = trace_read(owner, input->file, input->path, TRACE_CHUNK_BYTES);
    if (!whole->has_events) {
        import_reject(owner, input);
    }
    reject_other_kinds(whole, input->path);
    trace_move_to_zero(whole);
    int64_t start_utc_ns = add_saturating(value_get_int(whole->header, "baseTimeNanoseconds", 0), whole->origin_ns);
    trace_loader *loader = NEW(owner, trace_loader);
    *loader = (trace_loader){
        .whole = whole,
        .size_bytes = (int64_t)os_path_examine(input->path).size_bytes,
        .start_utc_ns = start_utc_ns > YEAR_2001_NS ? start_utc_ns : NO_VALUE,
        .correlations = {.memory = owner},
        .is_amd = is_of_amd(whole),
        .pool_ids = NEW_ARRAY(owner, uint32_t, string_pool_count(whole->texts)),
    };
    find_processes(loader);
    return (profile_loader){
        .context = loader,
        .load_ops = trace_load_ops,
        .load_calls = trace_load_calls,
        .load_ranges = trace_load_ranges,
        .load_events = trace_load_events,
        .identify = identify,
        .describe_gpu = describe_gpu,
        .describe = describe,
        .list_tables = list_tables,
        .table_roles = table_roles,
        .capture_terms = capture_terms,
        .records_stacks = whole->python.rest.count > 0 || has_range_text(whole, TEXT_CALL_STACK),
        .records_shapes = has_range_text(whole, TEXT_SHAPES),
    };
}

const importer pytorch_importer = {recognises, open_input};
