/* GPU operations, and the tables that the model keeps as they are given. */
#include "import/nsys/to_model.h"

enum {
    DIAGNOSTIC_WARNING = 2,
    DIAGNOSTIC_ERROR = 3,
};

#define RELEASE(asked, column, count) arena_release((asked)->memory, (column), (count), sizeof *(column))

static op_events ops_from(table_rows rows, const gpu_columns *gpu)
{
    return (op_events){rows.count,       gpu->start_ns, gpu->end_ns,  gpu->global_pid,
                       gpu->correlation, gpu->device,   gpu->context, gpu->stream};
}

void nsys_load_ops(void *context, const load_request *asked, op_events by_kind[OP_KIND_COUNT])
{
    row_needs needs = ROWS_KERNELS | ROWS_KERNEL_ORIGIN | ROWS_COPIES | ROWS_MEMSETS | ROWS_GRAPHS;
    const stored_tables *stored = row_loader_load(context, asked, needs, asked->scratch);
    by_kind[OP_KERNEL] = ops_from(stored->kernels.rows, &stored->kernels.gpu);
    by_kind[OP_KERNEL].name = stored->kernels.name;
    by_kind[OP_KERNEL].short_name = stored->kernels.short_name;
    by_kind[OP_MEMSET] = ops_from(stored->memsets.rows, &stored->memsets.gpu);
    by_kind[OP_MEMSET].size_bytes = stored->memsets.size_bytes;
    by_kind[OP_GRAPH] = ops_from(stored->graphs.rows, &stored->graphs.gpu);

    copy_kinds kinds = nsys_copy_kinds(context);
    op_events *copies = &by_kind[OP_COPY];
    *copies = ops_from(stored->copies.rows, &stored->copies.gpu);
    copies->size_bytes = stored->copies.size_bytes;
    copies->direction = nsys_recode(stored->copies.copy_kind, copies->count, kinds.direction);
    copies->source_memory = nsys_recode(stored->copies.source_kind, copies->count, kinds.memory);
    copies->target_memory = nsys_recode(stored->copies.target_kind, copies->count, kinds.memory);
}

typedef struct {
    row_loader *loader;
    const load_request *asked;
    const stored_tables *stored;
    event_tables *events;
} conversion;

static void give_target(const conversion *job)
{
    const stored_tables *stored = job->stored;
    job->loader->target = *stored;
    job->loader->strings = job->asked->strings;
    nsys_index_gpus(job->loader);
    job->events->target = (target_facts){
        stored->session.rows.count > 0 ? stored->session.duration_ns[0] : NO_VALUE,
        stored->session_start.rows.count > 0 ? stored->session_start.utc_ns[0] : NO_VALUE,
        stored->gpus.rows.count > 0 ? (int64_t)stored->gpus.rows.count : NO_VALUE,
        {stored->process_names.rows.count, stored->process_names.id, stored->process_names.name},
        {stored->thread_names.rows.count, stored->thread_names.id, stored->thread_names.name},
    };
}

static void give_shapes(const conversion *job)
{
    const stored_kernels *kernels = &job->stored->kernels;
    job->events->shapes = (shape_columns){{kernels->grid[0], kernels->grid[1], kernels->grid[2]},
                                          {kernels->block[0], kernels->block[1], kernels->block[2]},
                                          kernels->registers_per_thread,
                                          kernels->static_shared_bytes,
                                          kernels->dynamic_shared_bytes};
}

static void give_mangled_names(const conversion *job)
{
    job->events->mangled_names = job->stored->kernels.mangled_name;
}

static void give_copy_details(const conversion *job)
{
    static const migration_cause causes[] = {MIGRATION_UNKNOWN,     MIGRATION_USER_PREFETCH, MIGRATION_PAGE_FAULT,
                                             MIGRATION_SPECULATION, MIGRATION_EVICTION,      MIGRATION_ACCESS_COUNTERS};
    const stored_copies *copies = &job->stored->copies;
    for (size_t row = 0; row < copies->rows.count; row++) {
        uint32_t code = copies->migration_cause[row];
        copies->migration_cause[row] = code < COUNT_OF(causes) ? causes[code] : MIGRATION_UNKNOWN;
    }
    job->events->copies = (copy_details){copies->migration_cause, copies->address};
}

/* A node's id holds its graph's in the upper half. NULL if no row is a node. */
static uint32_t *graphs_of_nodes(const load_request *asked, int64_t *nodes, size_t count)
{
    uint32_t *graphs = UNSET_ARRAY(asked->memory, uint32_t, count);
    bool has_any = false;
    for (size_t row = 0; row < count; row++) {
        bool is_node = nodes[row] != NO_VALUE && nodes[row] != 0;
        graphs[row] = is_node ? (uint32_t)((uint64_t)nodes[row] >> 32) : NO_ID;
        has_any |= is_node;
    }
    RELEASE(asked, nodes, count);
    if (!has_any) {
        RELEASE(asked, graphs, count);
    }
    return has_any ? graphs : NULL;
}

static void give_graph_ids(const conversion *job)
{
    const stored_tables *stored = job->stored;
    uint32_t **graph = job->events->graph;
    graph[OP_KERNEL] = graphs_of_nodes(job->asked, stored->kernels.graph_node, stored->kernels.rows.count);
    graph[OP_COPY] = graphs_of_nodes(job->asked, stored->copies.graph_node, stored->copies.rows.count);
    graph[OP_MEMSET] = graphs_of_nodes(job->asked, stored->memsets.graph_node, stored->memsets.rows.count);
    graph[OP_GRAPH] = stored->graphs.graph;
}

static void give_range_texts(const conversion *job)
{
    const stored_nvtx *nvtx = &job->stored->nvtx;
    for (size_t row = 0; row < nvtx->rows.count; row++) {
        nvtx->text[row] = nvtx->registered_text[row] == NO_ID ? nvtx->text[row] : nvtx->registered_text[row];
    }
    RELEASE(job->asked, nvtx->registered_text, nvtx->rows.count);
    job->events->range_texts = nvtx->text;
}

static void give_operator_arguments(const conversion *job)
{
    job->events->operator_arguments = nsys_operator_arguments(job->loader, job->asked);
}

static void give_payloads(const conversion *job)
{
    job->events->range_payloads = nsys_payloads(job->loader, job->asked, job->stored);
}

static void give_python_stacks(const conversion *job)
{
    job->events->range_stacks = nsys_python_stacks(job->loader, job->asked, job->stored);
}

/* The device of these rows can be wrong, so the model goes by their context. */
static sync_events syncs_from(const stored_syncs *rows)
{
    return (sync_events){rows->rows.count,  rows->gpu.global_pid, rows->gpu.correlation,
                         rows->gpu.context, rows->gpu.stream,     rows->event};
}

static void give_syncs(const conversion *job)
{
    job->events->syncs = syncs_from(&job->stored->syncs);
    job->events->event_records = syncs_from(&job->stored->event_records);
}

static void give_samples(const conversion *job)
{
    const stored_samples *samples = &job->stored->samples;
    bool *is_running = NEW_ARRAY(job->asked->memory, bool, samples->rows.count);
    for (size_t row = 0; row < samples->rows.count; row++) {
        is_running[row] = samples->cycles[row] != 0;
    }
    RELEASE(job->asked, samples->cycles, samples->rows.count);
    job->events->samples = (sample_events){samples->rows.count, samples->time_ns, samples->global_tid, is_running};
}

/* Of the samples that can bear on the profile's focus; NULL if too many to repay a search. nsys numbers samples in time
 * order. */
static const id_range *ids_in_reach(const conversion *job)
{
    interval reach = profile_reach(job->asked->capture, job->asked->scratch);
    const stored_samples *samples = &job->stored->samples;
    id_range ids = {INT64_MAX, INT64_MIN};
    size_t count = 0;
    for (size_t row = 0; row < samples->rows.count; row++) {
        int64_t time_ns = job->events->samples.time_ns[row];
        if (time_ns >= reach.start_ns && time_ns <= reach.end_ns) {
            ids = (id_range){min_i64(ids.first, samples->id[row]), max_i64(ids.last, samples->id[row])};
            count++;
        }
    }
    return count > samples->rows.count / 4 ? NULL : arena_copy(job->asked->scratch, &ids, sizeof ids);
}

static void give_sample_stacks(const conversion *job)
{
    const stored_samples *samples = &job->stored->samples;
    const chain_reader *chains = samples->rows.count > 0
                                     ? nsys_read_chains(job->loader, job->asked, ROWS_SAMPLE_FRAMES, ids_in_reach(job))
                                     : NULL;
    if (chains) {
        job->events->sample_stacks =
            nsys_stacks(job->asked, chains, samples->id, samples->rows.count, job->asked->memory);
    }
    RELEASE(job->asked, samples->id, samples->rows.count);
}

static void give_scheduling(const conversion *job)
{
    const stored_scheduling *rows = &job->stored->scheduling;
    job->events->scheduling =
        (scheduling_events){rows->rows.count, rows->time_ns, rows->global_tid, rows->scheduled_in};
}

/* A metric's type holds its machine, and in the low byte the machine's number of the GPU. */
static void give_metrics(const conversion *job)
{
    const stored_gpu_metric_names *names = &job->stored->gpu_metric_names;
    const stored_gpu_metrics *rows = &job->stored->gpu_metrics;
    key_index numbers = {.memory = job->asked->scratch};
    for (size_t row = 0; row < names->rows.count; row++) {
        key_index_add(&numbers, (uint64_t)names->type[row], names->metric[row]);
    }
    for (size_t row = 0; row < rows->rows.count; row++) {
        rows->metric[row] = key_index_add(&numbers, (uint64_t)rows->type[row], rows->metric[row]);
    }
    RELEASE(job->asked, rows->type, rows->rows.count);
    gpu_counter *counters = NEW_ARRAY(job->asked->memory, gpu_counter, numbers.keys.count);
    for (size_t i = 0; i < numbers.keys.count; i++) {
        int64_t type = (int64_t)numbers.keys.items[i].first;
        counters[i] = (gpu_counter){NO_ID, global_machine(type), type == NO_VALUE ? NO_ID : (uint32_t)(type & 0xff)};
    }
    for (size_t row = 0; row < names->rows.count; row++) {
        counters[key_index_find(&numbers, (uint64_t)names->type[row], names->metric[row])].name = names->name[row];
    }
    job->events->metrics =
        (metric_events){rows->rows.count, rows->time_ns, rows->metric, rows->reading, counters, numbers.keys.count};
}

static void give_memory_usage(const conversion *job)
{
    const stored_memory_usage *rows = &job->stored->memory_usage;
    copy_kinds kinds = nsys_copy_kinds(job->loader);
    job->events->memory_usage = (memory_events){rows->rows.count,
                                                rows->time_ns,
                                                rows->global_pid,
                                                rows->device,
                                                rows->address,
                                                rows->size_bytes,
                                                nsys_recode(rows->memory_kind, rows->rows.count, kinds.memory),
                                                rows->operation};
}

static void give_diagnostics(const conversion *job)
{
    const stored_diagnostics *rows = &job->stored->diagnostics;
    bool *is_serious = NEW_ARRAY(job->asked->memory, bool, rows->rows.count);
    for (size_t row = 0; row < rows->rows.count; row++) {
        is_serious[row] = rows->severity[row] == DIAGNOSTIC_WARNING || rows->severity[row] == DIAGNOSTIC_ERROR;
    }
    job->events->diagnostics =
        (diagnostic_events){rows->rows.count, rows->time_ns, rows->global_pid, rows->text, is_serious};
}

static void give_ranks(const conversion *job)
{
    const stored_lookup *rows = &job->stored->traces.mpi_ranks;
    job->events->ranks = (process_ranks){rows->rows.count, rows->key, rows->number};
}

static void give_graphics_work(const conversion *job)
{
    const trace_tables *traces = &job->stored->traces;
    const stored_events *tables[] = {&traces->opengl_workloads, &traces->vulkan_workloads, &traces->dx12_workloads};
    VECTOR(interval) spans = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (size_t row = 0; row < tables[i]->rows.count; row++) {
            VECTOR_PUSH(job->asked->memory, spans, (interval){tables[i]->start_ns[row], tables[i]->end_ns[row]});
        }
    }
    job->events->graphics = (graphics_work){spans.count, spans.items};
}

static void give_failed_allocations(const conversion *job)
{
    const uint32_t out_of_memory = 2; /* For the runtime and the driver alike. */
    const stored_calls *calls = &job->stored->api;
    failed_allocations failed = {0, calls->start_ns, calls->global_tid};
    for (size_t row = 0; row < calls->rows.count; row++) {
        failed.are_recorded |= calls->return_value[row] != NO_ID;
        if (calls->return_value[row] == out_of_memory) {
            failed.start_ns[failed.count] = calls->start_ns[row];
            failed.thread[failed.count++] = calls->global_tid[row];
        }
    }
    failed.start_ns =
        arena_resize(job->asked->memory, failed.start_ns, calls->rows.count, failed.count, sizeof(int64_t));
    failed.thread = arena_resize(job->asked->memory, failed.thread, calls->rows.count, failed.count, sizeof(int64_t));
    RELEASE(job->asked, calls->end_ns, calls->rows.count);
    RELEASE(job->asked, calls->name, calls->rows.count);
    RELEASE(job->asked, calls->correlation, calls->rows.count);
    RELEASE(job->asked, calls->return_value, calls->rows.count);
    job->events->failed_allocations = failed;
}

/* Operations have no arguments in these files. */
static const struct {
    need_set part;
    row_needs rows;
    void (*give)(const conversion *job);
} parts[] = {
    {NEED_TARGET, ROWS_TARGET, give_target},
    {NEED_KERNEL_SHAPES, ROWS_KERNEL_SHAPES, give_shapes},
    {NEED_MANGLED_NAMES, ROWS_KERNEL_MANGLED, give_mangled_names},
    {NEED_COPY_DETAIL, ROWS_MIGRATIONS, give_copy_details},
    {NEED_GRAPH_IDS, ROWS_GRAPH_IDS, give_graph_ids},
    {NEED_RANGE_TEXTS, ROWS_NVTX_TEXT, give_range_texts},
    {NEED_OPERATOR_ARGUMENTS, 0, give_operator_arguments},
    {NEED_RANGE_PAYLOADS, ROWS_NVTX_SCHEMAS, give_payloads},
    {NEED_RANGE_STACKS, ROWS_NVTX_SCHEMAS, give_python_stacks},
    {NEED_SYNCS, ROWS_SYNC_TARGETS, give_syncs},
    {NEED_SAMPLES, ROWS_SAMPLES, give_samples},
    {NEED_SAMPLE_STACKS, ROWS_SAMPLE_IDS, give_sample_stacks},
    {NEED_SCHEDULING, ROWS_SCHEDULING, give_scheduling},
    {NEED_GPU_METRICS, ROWS_GPU_METRICS, give_metrics},
    {NEED_MEMORY_USAGE, ROWS_MEMORY_USAGE, give_memory_usage},
    {NEED_DIAGNOSTICS, ROWS_DIAGNOSTICS, give_diagnostics},
    {NEED_RANKS, ROWS_MPI_RANKS, give_ranks},
    {NEED_GRAPHICS_WORK, ROWS_WORKLOADS, give_graphics_work},
    {NEED_FAILED_ALLOCATIONS, ROWS_API | ROWS_API_ORIGIN | ROWS_API_RESULTS, give_failed_allocations},
};

void nsys_load_events(void *context, const load_request *asked, event_tables *events)
{
    row_needs rows = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        rows |= asked->needs & parts[i].part ? parts[i].rows : 0;
    }
    conversion job = {context, asked, row_loader_load(context, asked, rows, asked->memory), events};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (asked->needs & parts[i].part) {
            parts[i].give(&job);
        }
    }
}
