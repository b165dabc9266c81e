/* Each table is a list of columns and a function that gives one row's cells in that order. */
#include "import/nsys/model_source.h"

#include <string.h>

#include "import/nsys/column_chunk.h"
#include "import/nsys/nvidia/tables.h"
#include "import/nsys/stored.h"

enum {
    MOST_CELLS = 20,
    NVTX_DOMAIN_CREATION = 75,
};

typedef struct {
    int64_t number;   /* NO_VALUE for NULL. */
    const char *text; /* Instead of the number. It lives in the profile, so equal texts mostly have one address. */
} cell;

typedef struct model_tables model_tables;

typedef struct {
    const char *name;
    const char *columns;
    size_t row_count;
    void (*fill)(const model_tables *from, size_t row, cell *cells);
} derived_table;

struct model_tables {
    profile *capture;
    const op_table *ops;
    const event_tables *events;
    row_buckets ops_by_kind;
    key_index domains;   /* By name; a domain's id is its number plus one. */
    key_index addresses; /* Of the texts in StringIds, by id. */
    text_list strings;
    const derived_table *tables;
};

#define CELLS(target, ...) memcpy((target), (cell[]){__VA_ARGS__}, sizeof((cell[]){__VA_ARGS__}))

static cell id_cell(uint32_t id)
{
    return (cell){id == NO_ID ? NO_VALUE : id};
}

static cell text_cell(const model_tables *from, uint32_t id)
{
    return (cell){NO_VALUE, profile_text(from->capture, id)};
}

static cell host_cell(const model_tables *from, int64_t global_id, bool is_thread)
{
    host_identity host = profile_identify(from->capture, global_id);
    return (cell){(int64_t)(host.pid & 0xffffff) << 24 | (is_thread ? host.tid & 0xffffff : 0)};
}

static cell thread_cell(const model_tables *from, uint32_t thread)
{
    return host_cell(from, profile_thread(from->capture, thread)->global_id, true);
}

static cell memory_cell(uint8_t kind)
{
    static const int64_t codes[] = {
        [MEMORY_PAGEABLE] = 0, [MEMORY_PINNED] = 1, [MEMORY_DEVICE] = 2, [MEMORY_MANAGED] = 4, [MEMORY_UNKNOWN] = 7};
    return (cell){codes[kind]};
}

#define OP_COLUMNS "start end deviceId contextId streamId correlationId globalPid "
#define OP_CELLS 7

static const gpu_op *fill_op(const model_tables *from, op_kind kind, size_t row, cell *cells)
{
    const gpu_op *op = &from->ops->items[from->ops_by_kind.rows[from->ops_by_kind.first[kind] + row]];
    const gpu_stream *stream = &from->ops->streams[op->stream];
    CELLS(cells, {op->start_ns}, {op->end_ns}, {stream->cuda_device}, id_cell(stream->context), id_cell(stream->id),
          {op->correlation}, host_cell(from, profile_process(from->capture, op->process)->global_id, false));
    return op;
}

static void fill_kernel(const model_tables *from, size_t row, cell *cells)
{
    const gpu_op *op = fill_op(from, OP_KERNEL, row, cells);
    const kernel_shape *shape = profile_kernel_shape(from->capture, op);
    CELLS(cells + OP_CELLS, text_cell(from, op->name), text_cell(from, op->short_name), id_cell(shape->grid[0]),
          id_cell(shape->grid[1]), id_cell(shape->grid[2]), id_cell(shape->block[0]), id_cell(shape->block[1]),
          id_cell(shape->block[2]), id_cell(shape->registers_per_thread), id_cell(shape->static_shared_bytes),
          id_cell(shape->dynamic_shared_bytes));
}

static void fill_copy(const model_tables *from, size_t row, cell *cells)
{
    static const int64_t codes[COPY_DIRECTION_COUNT] = {
        [COPY_HOST_TO_DEVICE] = 1,   [COPY_DEVICE_TO_HOST] = 2,          [COPY_DEVICE_TO_DEVICE] = 8,
        [COPY_HOST_TO_HOST] = 9,     [COPY_PEER_TO_PEER] = 10,           [COPY_UNIFIED_TO_DEVICE] = 11,
        [COPY_UNIFIED_TO_HOST] = 12, [COPY_UNIFIED_BETWEEN_DEVICES] = 13};
    const gpu_op *op = fill_op(from, OP_COPY, row, cells);
    CELLS(cells + OP_CELLS, {op->size_bytes}, {codes[op->direction]}, memory_cell(op->source_memory),
          memory_cell(op->target_memory));
}

static void fill_memset(const model_tables *from, size_t row, cell *cells)
{
    const gpu_op *op = fill_op(from, OP_MEMSET, row, cells);
    CELLS(cells + OP_CELLS, {op->size_bytes}, memory_cell(MEMORY_DEVICE));
}

static void fill_call_of(const model_tables *from, const call_table *calls, size_t row, cell *cells)
{
    CELLS(cells, {calls->start_ns[row]}, {calls->end_ns[row]}, thread_cell(from, calls->thread[row]),
          text_cell(from, calls->name[row]), {calls->correlation[row]}, {0});
}

static void fill_call(const model_tables *from, size_t row, cell *cells)
{
    fill_call_of(from, profile_calls(from->capture), row, cells);
}

static void fill_overhead(const model_tables *from, size_t row, cell *cells)
{
    fill_call_of(from, profile_overhead(from->capture), row, cells);
}

/* The ranges come first, and then a row for each domain's name in each process that uses it. */
static void fill_range(const model_tables *from, size_t row, cell *cells)
{
    const range_table *ranges = profile_ranges(from->capture);
    if (row >= ranges->count) {
        key_pair domain = from->domains.keys.items[row - ranges->count];
        CELLS(cells, {0}, {NO_VALUE}, {NVTX_DOMAIN_CREATION}, text_cell(from, (uint32_t)domain.first),
              host_cell(from, profile_process(from->capture, (uint32_t)domain.second)->global_id, false),
              {(int64_t)(row - ranges->count) + 1});
        return;
    }
    uint32_t domain = key_index_find(&from->domains, ranges->paths[ranges->path[row]].domain,
                                     profile_thread(from->capture, ranges->thread[row])->process);
    bool is_mark = ranges->flags[row] & RANGE_MARK;
    int64_t type = is_mark ? NVTX_MARK : ranges->flags[row] & RANGE_START_END ? NVTX_START_END : NVTX_PUSH_POP;
    CELLS(cells, {ranges->start_ns[row]}, {is_mark ? NO_VALUE : ranges->end_ns[row]}, {type},
          text_cell(from, ranges->label[row]), thread_cell(from, ranges->thread[row]),
          {domain == NO_ID ? 0 : (int64_t)domain + 1});
}

static void fill_memory(const model_tables *from, size_t row, cell *cells)
{
    const memory_events *usage = &from->events->memory_usage;
    CELLS(cells, {usage->time_ns[row]}, host_cell(from, usage->process[row], false), id_cell(usage->device[row]),
          {usage->address[row]}, {usage->size_bytes[row]}, memory_cell(usage->memory[row]), {usage->frees[row] == 1});
}

static void fill_gpu(const model_tables *from, size_t row, cell *cells)
{
    const gpu_device *gpu = &from->ops->gpus[row];
    CELLS(cells, {gpu->number}, {gpu->number}, {NO_VALUE, gpu->name}, {gpu->memory_bytes}, {gpu->sm_count},
          {gpu->compute_major}, {gpu->compute_minor}, {gpu->threads_per_warp}, {gpu->max_warps_per_sm},
          {gpu->max_registers_per_sm}, {gpu->max_shared_bytes_per_sm});
}

static void fill_process_name(const model_tables *from, size_t row, cell *cells)
{
    const host_names *names = &from->events->target.processes;
    CELLS(cells, host_cell(from, names->id[row], false), text_cell(from, names->name[row]),
          {profile_identify(from->capture, names->id[row]).pid});
}

static void fill_thread_name(const model_tables *from, size_t row, cell *cells)
{
    const host_names *names = &from->events->target.threads;
    CELLS(cells, host_cell(from, names->id[row], true), text_cell(from, names->name[row]));
}

static void fill_rank(const model_tables *from, size_t row, cell *cells)
{
    CELLS(cells, host_cell(from, from->events->ranks.process[row], true), {from->events->ranks.rank[row]});
}

static void fill_start(const model_tables *from, size_t row, cell *cells)
{
    (void)row;
    cells[0] = (cell){from->events->target.start_utc_ns};
}

static void fill_string(const model_tables *from, size_t row, cell *cells)
{
    CELLS(cells, {(int64_t)row}, {NO_VALUE, from->strings.items[row]});
}

static bool is_string_id(const derived_table *table, const char *column)
{
    const nvidia_column *known = nvidia_column_find(nvidia_table_of(nvidia_table_find(table->name)), column);
    return known && known->type == NVIDIA_STRING_ID;
}

static void read_derived(const model_tables *from, const derived_table *table, table_request *request,
                         column_chunk *chunk)
{
    text_list columns = text_split(chunk->scratch, table->columns, ' ');
    size_t *places = NEW_ARRAY(chunk->scratch, size_t, request->column_count);
    bool *is_id = NEW_ARRAY(chunk->scratch, bool, request->column_count);
    for (size_t i = 0; i < request->column_count; i++) {
        places[i] = text_list_find(columns, request->columns[i].name);
        request->columns[i].present = places[i] < columns.count;
        is_id[i] = is_string_id(table, request->columns[i].name);
    }
    for (size_t row = 0; row < table->row_count; row++) {
        cell cells[MOST_CELLS];
        table->fill(from, row, cells);
        for (size_t i = 0; i < request->column_count; i++) {
            cell own = request->columns[i].present ? cells[places[i]] : (cell){NO_VALUE};
            if (own.text && is_id[i]) {
                chunk_put_int(chunk, i, row, key_index_find(&from->addresses, (uintptr_t)own.text, 0));
            } else if (own.text) {
                chunk_put_text(chunk, i, row, own.text, strlen(own.text));
            } else if (own.number != NO_VALUE) {
                chunk_put_int(chunk, i, row, own.number);
            }
        }
    }
}

static void read_enum(const nvidia_enum *names, table_request *request, column_chunk *chunk)
{
    for (size_t i = 0; i < request->column_count; i++) {
        const char *column = request->columns[i].name;
        request->columns[i].present = true;
        for (size_t row = 0; row < names->row_count; row++) {
            const char *text = text_equal(column, "label")
                                   ? names->rows[row].label
                                   : text_format(chunk->scratch, "%s%s", names->prefix, names->rows[row].name);
            if (text_equal(column, "id")) {
                chunk_put_int(chunk, i, row, names->rows[row].id);
            } else {
                chunk_put_text(chunk, i, row, text, strlen(text));
            }
        }
    }
}

static void read_tables(source *self, table_request *requests, size_t count, arena *memory, string_pool *strings)
{
    const model_tables *from = self->state;
    for (table_request *request = requests; request < requests + count; request++) {
        const derived_table *table = from->tables;
        while (table->name && !text_equal_folded(table->name, request->name)) {
            table++;
        }
        const nvidia_enum *names = nvidia_enum_find(request->name);
        size_t row_count = names ? names->row_count : table->row_count;
        table_begin(request, row_count, memory);
        request->rows.present = row_count > 0;
        column_chunk chunk = chunk_begin(request, 0, row_count, arena_new(memory), strings);
        chunk_clear(&chunk);
        if (names) {
            read_enum(names, request, &chunk);
        } else if (row_count > 0) {
            read_derived(from, table, request, &chunk);
        }
        table_finish(request, &chunk, 1);
        arena_free(chunk.scratch);
    }
}

static table_listings list_tables(source *self, arena *memory)
{
    table_listings listings = {0};
    for (const derived_table *table = ((const model_tables *)self->state)->tables; table->name; table++) {
        if (table->row_count > 0) {
            VECTOR_PUSH(memory, listings,
                        (table_listing){table->name, text_split(memory, table->columns, ' '), table->row_count});
        }
    }
    size_t count = 0;
    const nvidia_enum *enums = nvidia_enums(&count);
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(memory, listings,
                    (table_listing){enums[i].name, text_split(memory, "id name label", ' '), enums[i].row_count});
    }
    return listings;
}

static void describe(source *self, value *facts)
{
    const profile_loader *loader = profile_loader_of(((const model_tables *)self->state)->capture);
    loader->describe(loader->context, facts);
}

static void number_strings(arena *owner, model_tables *from, const derived_table *table)
{
    text_list columns = text_split(owner, table->columns, ' ');
    for (size_t i = 0; i < columns.count; i++) {
        for (size_t row = is_string_id(table, columns.items[i]) ? 0 : SIZE_MAX; row < table->row_count; row++) {
            cell cells[MOST_CELLS];
            table->fill(from, row, cells);
            if (cells[i].text && key_index_add(&from->addresses, (uintptr_t)cells[i].text, 0) == from->strings.count) {
                VECTOR_PUSH(owner, from->strings, cells[i].text);
            }
        }
    }
}

static uint32_t kind_of(const gpu_op *op, const void *unused)
{
    (void)unused;
    return op->kind;
}

static void choose_tables(arena *owner, model_tables *from)
{
    const size_t *ops = from->ops->count_by_kind;
    const event_tables *events = from->events;
    derived_table tables[] = {
        {"StringIds", "id value", 0, fill_string},
        {"CUPTI_ACTIVITY_KIND_KERNEL",
         OP_COLUMNS "demangledName shortName gridX gridY gridZ blockX blockY blockZ registersPerThread "
                    "staticSharedMemory dynamicSharedMemory",
         ops[OP_KERNEL], fill_kernel},
        {"CUPTI_ACTIVITY_KIND_MEMCPY", OP_COLUMNS "bytes copyKind srcKind dstKind", ops[OP_COPY], fill_copy},
        {"CUPTI_ACTIVITY_KIND_MEMSET", OP_COLUMNS "bytes memKind", ops[OP_MEMSET], fill_memset},
        {"CUPTI_ACTIVITY_KIND_RUNTIME", "start end globalTid nameId correlationId eventClass",
         profile_calls(from->capture)->count, fill_call},
        {"PROFILER_OVERHEAD", "start end globalTid nameId", profile_overhead(from->capture)->count, fill_overhead},
        {"NVTX_EVENTS", "start end eventType text globalTid domainId",
         profile_ranges(from->capture)->count + from->domains.keys.count, fill_range},
        {"CUDA_GPU_MEMORY_USAGE_EVENTS", "start globalPid deviceId address bytes memKind memoryOperationType",
         events->memory_usage.count, fill_memory},
        {"TARGET_INFO_GPU",
         "id cuDevice name totalMemory smCount computeMajor computeMinor threadsPerWarp maxWarpsPerSm "
         "maxRegistersPerSm maxShmemPerSm",
         from->ops->gpu_count, fill_gpu},
        {"TARGET_INFO_SESSION_START_TIME", "utcEpochNs", events->target.start_utc_ns != NO_VALUE, fill_start},
        {"PROCESSES", "globalPid name pid", events->target.processes.count, fill_process_name},
        {"ThreadNames", "globalTid nameId", events->target.threads.count, fill_thread_name},
        {"MPI_RANKS", "globalTid rank", events->ranks.count, fill_rank},
        {0},
    };
    for (const derived_table *table = tables; table->name; table++) {
        number_strings(owner, from, table);
    }
    tables[0].row_count = from->strings.count;
    from->tables = arena_copy(owner, tables, sizeof tables);
}

source *model_source_open(arena *owner, profile *capture)
{
    model_tables *from = NEW(owner, model_tables);
    *from = (model_tables){capture, profile_ops(capture), profile_events(capture, MODEL_SOURCE_NEEDS),
                           .domains = {.memory = owner}, .addresses = {.memory = owner}};
    from->ops_by_kind = ops_by_group(owner, from->ops, kind_of, NULL, OP_KIND_COUNT);
    const range_table *ranges = profile_ranges(capture);
    for (size_t range = 0; range < ranges->count; range++) {
        uint32_t domain = ranges->paths[ranges->path[range]].domain;
        if (domain != NO_ID) {
            key_index_add(&from->domains, domain, profile_thread(capture, ranges->thread[range])->process);
        }
    }
    choose_tables(owner, from);
    source *derived = NEW(owner, source);
    *derived = (source){
        .path = profile_path(capture), .state = from, .read = read_tables, .list = list_tables, .describe = describe};
    return derived;
}

profile *model_source_profile(const source *tables)
{
    return tables->read == read_tables ? ((const model_tables *)tables->state)->capture : NULL;
}

size_t model_source_range_rows(const source *derived)
{
    const model_tables *from = derived->state;
    return profile_ranges(from->capture)->count + from->domains.keys.count;
}
