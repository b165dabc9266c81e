/* Merges the four stored tables of GPU work into one checked list in time order. */
#include <string.h>

#include "base/task.h"
#include "model/copy_kinds.h"
#include "model/derive.h"

typedef struct {
    profile *capture;
    arena *scratch;
    const stored_tables *stored;
    const gpu_columns *columns[OP_KIND_COUNT];
    size_t first_row[OP_KIND_COUNT + 1]; /* Rows are numbered through all four tables. */
    keyed_row *order;
    uint32_t *stream_of_row;
    key_index stream_keys;
    VECTOR(gpu_stream) streams;
    uint16_t *traits_of_name; /* By string id: 0 until known, then 1 + class + 256 * collective. */
    copy_kinds kinds;
    uint32_t copy_names[COPY_DIRECTION_COUNT];
    uint32_t other_names[OP_KIND_COUNT];
    gpu_op *items;
} ops_builder;

static uint32_t add_text(profile *capture, const char *text)
{
    return string_pool_add(capture->strings, text, strlen(text));
}

static uint32_t stream_of(ops_builder *builder, const gpu_columns *columns, size_t row)
{
    int64_t global_id = columns->global_pid[row] == NO_VALUE ? 0 : columns->global_pid[row];
    uint32_t device = columns->device[row] == NO_ID ? 0 : columns->device[row];
    uint32_t stream = key_index_add(&builder->stream_keys, (uint64_t)global_process(global_id) << 24 ^ device,
                                    pack_ids(columns->context[row], columns->stream[row]));
    if (stream == builder->streams.count) {
        gpu_stream added = {.id = columns->stream[row], .context = columns->context[row], .cuda_device = device};
        added.process = hosts_add_process(builder->capture, global_id);
        VECTOR_PUSH(builder->capture->memory, builder->streams, added);
    }
    return stream;
}

static void collect_valid_rows(ops_builder *builder, op_kind kind)
{
    op_table *ops = &builder->capture->ops;
    const gpu_columns *columns = builder->columns[kind];
    size_t first = builder->first_row[kind];
    for (size_t row = 0; row < builder->first_row[kind + 1] - first; row++) {
        if (!times_are_valid(columns->start_ns[row], columns->end_ns[row])) {
            ops->rejected++;
            ops->rejected_by_kind[kind]++;
            continue;
        }
        builder->order[ops->count++] = (keyed_row){columns->start_ns[row], (uint32_t)(first + row)};
        builder->stream_of_row[first + row] = stream_of(builder, columns, row);
        ops->count_by_kind[kind]++;
        span_include(&ops->span, (interval){columns->start_ns[row], columns->end_ns[row]});
    }
}

/* Gives every kernel both names, and classifies each distinct name once. */
static void name_kernels(ops_builder *builder, const stored_kernels *kernels)
{
    profile *capture = builder->capture;
    builder->traits_of_name = NEW_ARRAY(builder->scratch, uint16_t, string_pool_count(capture->strings));
    for (size_t row = 0; row < kernels->rows.count; row++) {
        if (kernels->name[row] == NO_ID) {
            kernels->name[row] =
                kernels->short_name[row] == NO_ID ? builder->other_names[OP_KERNEL] : kernels->short_name[row];
        }
        if (kernels->short_name[row] == NO_ID) {
            kernels->short_name[row] = kernels->name[row];
        }
        uint16_t *traits = &builder->traits_of_name[kernels->name[row]];
        if (*traits == 0) {
            const char *name = profile_text(capture, kernels->name[row]);
            kernel_class category =
                kernel_classify(capture->classifier, name, profile_text(capture, kernels->short_name[row]));
            collective_kind collective =
                category == CLASS_COMMUNICATION ? collective_of_kernel(name) : COLLECTIVE_UNKNOWN;
            *traits = (uint16_t)(1 + category + 256 * collective);
        }
    }
}

static void fill_detail(const ops_builder *builder, gpu_op *op)
{
    const stored_tables *stored = builder->stored;
    uint32_t row = op->stored_row;
    op->name = builder->other_names[op->kind];
    if (op->kind == OP_KERNEL) {
        op->name = stored->kernels.name[row];
        op->category = (uint8_t)((builder->traits_of_name[op->name] - 1) % 256);
        op->collective = (uint8_t)((builder->traits_of_name[op->name] - 1) / 256);
    } else if (op->kind == OP_COPY) {
        op->size_bytes = stored->copies.size_bytes[row];
        op->direction = builder->kinds.direction[stored->copies.copy_kind[row]];
        op->source_memory = builder->kinds.memory[stored->copies.source_kind[row]];
        op->target_memory = builder->kinds.memory[stored->copies.target_kind[row]];
        op->name = builder->copy_names[op->direction];
    } else if (op->kind == OP_MEMSET) {
        op->size_bytes = stored->memsets.size_bytes[row];
    }
    op->short_name = op->kind == OP_KERNEL ? stored->kernels.short_name[row] : op->name;
    op->size_bytes = op->size_bytes > 0 && op->size_bytes < INT64_C(1) << 48 ? op->size_bytes : 0;
}

static void fill_part(void *context, size_t first, size_t end)
{
    const ops_builder *builder = context;
    for (size_t i = first; i < end; i++) {
        uint32_t merged_row = builder->order[i].row;
        gpu_op *op = &builder->items[i];
        while (merged_row >= builder->first_row[op->kind + 1]) {
            op->kind++;
        }
        const gpu_columns *columns = builder->columns[op->kind];
        op->stored_row = (uint32_t)(merged_row - builder->first_row[op->kind]);
        op->start_ns = columns->start_ns[op->stored_row];
        op->end_ns = columns->end_ns[op->stored_row];
        op->correlation = (uint32_t)columns->correlation[op->stored_row];
        op->stream = builder->stream_of_row[merged_row];
        op->gpu = builder->streams.items[op->stream].gpu;
        op->process = builder->streams.items[op->stream].process;
        fill_detail(builder, op);
    }
}

static void add_fixed_names(ops_builder *builder)
{
    builder->other_names[OP_KERNEL] = add_text(builder->capture, "[unnamed kernel]");
    builder->other_names[OP_MEMSET] = add_text(builder->capture, "[memset]");
    builder->other_names[OP_GRAPH] = add_text(builder->capture, "[CUDA graph]");
    for (int direction = 0; direction < COPY_DIRECTION_COUNT; direction++) {
        const char *name = text_format(builder->scratch, "[copy %s]", copy_direction_name((copy_direction)direction));
        builder->copy_names[direction] = add_text(builder->capture, name);
    }
}

void derive_ops(profile *capture, stored_tables *stored, arena *scratch)
{
    ops_builder builder = {
        .capture = capture,
        .scratch = scratch,
        .stored = stored,
        .columns = {&stored->kernels.gpu, &stored->copies.gpu, &stored->memsets.gpu, &stored->graphs.gpu},
        .stream_keys = {.memory = scratch},
        .kinds = copy_kinds_of(capture, &capture->stored),
    };
    const size_t counts[OP_KIND_COUNT] = {stored->kernels.rows.count, stored->copies.rows.count,
                                          stored->memsets.rows.count, stored->graphs.rows.count};
    for (int kind = 0; kind < OP_KIND_COUNT; kind++) {
        builder.first_row[kind + 1] = builder.first_row[kind] + counts[kind];
    }
    builder.order = NEW_ARRAY(scratch, keyed_row, builder.first_row[OP_KIND_COUNT]);
    builder.stream_of_row = NEW_ARRAY(scratch, uint32_t, builder.first_row[OP_KIND_COUNT]);

    op_table *ops = &capture->ops;
    *ops = (op_table){.span = EMPTY_SPAN};
    for (int kind = 0; kind < OP_KIND_COUNT; kind++) {
        collect_valid_rows(&builder, (op_kind)kind);
    }
    ops->span = ops->count > 0 ? ops->span : (interval){0, 0};
    ops->streams = builder.streams.items;
    ops->stream_count = builder.streams.count;
    derive_gpus(capture, builder.streams.items, scratch);
    add_fixed_names(&builder);
    name_kernels(&builder, &stored->kernels);

    sort_keyed_rows(scratch, builder.order, ops->count);
    builder.items = NEW_ARRAY(capture->memory, gpu_op, ops->count);
    parallel_spans(ops->count, fill_part, &builder);
    ops->items = builder.items;
}
