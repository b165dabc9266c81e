/* From the model to Chrome's trace format, with PyTorch's categories and arguments. */
#include "simulate/trace_writer.h"

#include <inttypes.h>
#include <string.h>

#include "base/data/json.h"
#include "import/import.h"

typedef struct {
    profile *capture;
    writer *out;
} trace_output;

static void begin_event(writer *out, const char *category, const char *name, uint32_t pid, uint32_t tid, interval span)
{
    int64_t start_ns = max_i64(span.start_ns, 0);
    int64_t duration_ns = max_i64(span.end_ns - start_ns, 0);
    write_format(out, ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": ", category);
    json_write_string(out, name, strlen(name));
    write_format(out, ", \"pid\": %u, \"tid\": %u, \"ts\": %" PRId64 ".%03d, \"dur\": %" PRId64 ".%03d, \"args\": {",
                 pid, tid, start_ns / 1000, (int)(start_ns % 1000), duration_ns / 1000, (int)(duration_ns % 1000));
}

static void begin_host_event(const trace_output *to, const char *category, uint32_t name, uint32_t thread,
                             interval span)
{
    const host_thread *host = profile_thread(to->capture, thread);
    begin_event(to->out, category, profile_text(to->capture, name), profile_process(to->capture, host->process)->pid,
                host->tid, span);
}

/* A trace's correlations are unique in the whole file, an export's only within a process. */
static unsigned correlation_of(uint32_t call)
{
    return call + 1;
}

static const char *copy_name(arena *memory, const gpu_op *op)
{
    static const char *const memories[] = {"Unknown", "Pageable", "Pinned", "Device", "Managed"};
    static const char *const ways[COPY_DIRECTION_COUNT] = {"Unknown", "HtoD", "DtoH", "DtoD", "HtoH",
                                                           "PtoP",    "HtoD", "DtoH", "DtoD"};
    return text_format(memory, "Memcpy %s (%s -> %s)", ways[op->direction], memories[op->source_memory],
                       memories[op->target_memory]);
}

static void write_op(arena *scratch, const trace_output *to, const gpu_op *op, uint32_t call)
{
    static const char *const categories[OP_KIND_COUNT] = {"kernel", "gpu_memcpy", "gpu_memset", "kernel"};
    const op_table *ops = profile_ops(to->capture);
    const gpu_stream *stream = &ops->streams[op->stream];
    uint32_t device = ops->gpus[op->gpu].number;
    const char *name = op->kind == OP_COPY     ? copy_name(scratch, op)
                       : op->kind == OP_MEMSET ? "Memset (Device)"
                                               : profile_text(to->capture, op->name);
    begin_event(to->out, categories[op->kind], name, device, stream->id, op_span(op));
    write_format(to->out, "\"device\": %u, \"context\": %u, \"stream\": %u, \"correlation\": %u", device,
                 stream->context, stream->id, correlation_of(call));
    if (op->kind == OP_KERNEL) {
        const kernel_shape *shape = profile_kernel_shape(to->capture, op);
        write_format(to->out,
                     ", \"registers per thread\": %u, \"shared memory\": %u, \"grid\": [%u, %u, %u], "
                     "\"block\": [%u, %u, %u]",
                     shape->registers_per_thread, shape->static_shared_bytes + shape->dynamic_shared_bytes,
                     shape->grid[0], shape->grid[1], shape->grid[2], shape->block[0], shape->block[1], shape->block[2]);
    } else {
        write_format(to->out, ", \"bytes\": %" PRId64, op->size_bytes);
    }
    write_text(to->out, "}}");
}

static value *device_properties(arena *memory, const op_table *ops)
{
    value *listed = value_array(memory);
    for (const gpu_device *gpu = ops->gpus; gpu < ops->gpus + ops->gpu_count; gpu++) {
        value *properties = value_push_object(listed);
        value_set_int(properties, "id", gpu->number);
        value_set_text(properties, "name", gpu->name);
        value_set_int(properties, "totalGlobalMem", gpu->memory_bytes);
        value_set_int(properties, "computeMajor", gpu->compute_major);
        value_set_int(properties, "computeMinor", gpu->compute_minor);
        value_set_int(properties, "numSms", gpu->sm_count);
        value_set_int(properties, "warpSize", gpu->threads_per_warp);
        value_set_int(properties, "regsPerMultiprocessor", gpu->max_registers_per_sm);
        value_set_int(properties, "sharedMemPerMultiprocessor", gpu->max_shared_bytes_per_sm);
        if (gpu->max_warps_per_sm > 0 && gpu->threads_per_warp > 0) {
            value_set_int(properties, "maxThreadsPerMultiprocessor", gpu->max_warps_per_sm * gpu->threads_per_warp);
        }
    }
    return listed;
}

void trace_write_simulated(arena *memory, const char *export_path, os_file *output)
{
    arena *scratch = arena_new(memory);
    trace_output to = {import_profile(scratch, export_path, (text_list){0}), writer_to_file(scratch, output)};
    const op_table *ops = profile_ops(to.capture);
    write_text(to.out, "{\"schemaVersion\": 1, \"simulated\": true, \"deviceProperties\": ");
    json_write(to.out, device_properties(scratch, ops));
    write_format(to.out, ",\n\"baseTimeNanoseconds\": %" PRId64 ", \"traceEvents\": [\n",
                 max_i64(profile_start_utc_ns(to.capture), 0));
    write_text(to.out,
               "{\"ph\": \"X\", \"cat\": \"Trace\", \"name\": \"PyTorch Profiler (0)\", \"ts\": 0, \"dur\": 0}");
    const range_table *ranges = profile_ranges(to.capture);
    for (size_t range = 0; range < ranges->count; range++) {
        bool is_operator = text_starts_with(profile_text(to.capture, ranges->label[range]), "aten::");
        begin_host_event(&to, is_operator ? "cpu_op" : "user_annotation", ranges->label[range], ranges->thread[range],
                         range_span(ranges, range));
        write_text(to.out, "}}");
    }
    const call_table *calls = profile_calls(to.capture);
    for (uint32_t call = 0; call < calls->count; call++) {
        begin_host_event(&to, "cuda_runtime", calls->name[call], calls->thread[call], call_span(calls, call));
        write_format(to.out, "\"correlation\": %u}}", correlation_of(call));
    }
    const call_table *overhead = profile_overhead(to.capture);
    for (uint32_t row = 0; row < overhead->count; row++) {
        begin_host_event(&to, "overhead", overhead->name[row], overhead->thread[row], call_span(overhead, row));
        write_text(to.out, "}}");
    }
    for (size_t op = 0; op < ops->count; op++) {
        write_op(scratch, &to, &ops->items[op], profile_launches(to.capture)[op]);
    }
    write_text(to.out, "\n]}\n");
    writer_flush(to.out);
    os_file_commit(output);
    arena_free(scratch);
}
