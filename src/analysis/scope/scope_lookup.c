/* What the scope's events refer to by index. */
#include "analysis/scope/scope_lookup.h"

const op_table *scope_op_table(const scope *within)
{
    return profile_ops(within->capture);
}

const call_table *scope_call_table(const scope *within)
{
    return profile_calls(within->capture);
}

const call_table *scope_os_call_table(const scope *within)
{
    return profile_os_calls(within->capture);
}

const call_table *scope_library_call_table(const scope *within)
{
    return profile_library_calls(within->capture);
}

const call_table *scope_overhead_table(const scope *within)
{
    return profile_overhead(within->capture);
}

const range_table *scope_range_table(const scope *within)
{
    return profile_ranges(within->capture);
}

size_t scope_rejected_ranges(const scope *within)
{
    return profile_range_totals(within->capture).rejected;
}

const event_tables *scope_events(const scope *within, need_set needs)
{
    return profile_events(within->capture, needs);
}

const kernel_shape *scope_kernel_shape(const scope *within, const gpu_op *kernel)
{
    return profile_kernel_shape(within->capture, kernel);
}

uint32_t scope_mangled_name(const scope *within, const gpu_op *kernel)
{
    return profile_mangled_name(within->capture, kernel);
}

uint32_t scope_graph_of(const scope *within, const gpu_op *op)
{
    return profile_graph_of(within->capture, op);
}

event_arguments scope_operator_arguments(const scope *within, uint32_t range)
{
    return profile_operator_arguments(within->capture, range);
}

const label_meanings *scope_path_meanings(const scope *within)
{
    return profile_path_meanings(within->capture);
}

host_identity scope_identify(const scope *within, int64_t global_id)
{
    return profile_identify(within->capture, global_id);
}

const char *scope_thread_name(const scope *within, int64_t global_id)
{
    return profile_thread_name(within->capture, global_id);
}

row_list scope_calls_of_thread(const scope *within, const call_table *calls, uint32_t thread)
{
    return profile_calls_of_thread(within->capture, calls, thread);
}

range_links scope_attribution(const scope *within, const gpu_op *op)
{
    return profile_attribution(within->capture, op);
}

const char *scope_path_text(const scope *within, arena *memory, uint32_t path)
{
    return path == NO_ID ? NULL : profile_path_text(within->capture, memory, path);
}

const char *scope_range_path_text(const scope *within, arena *memory, uint32_t range)
{
    return range == NO_ID ? NULL : scope_path_text(within, memory, scope_range_table(within)->path[range]);
}

const host_thread *scope_thread(const scope *within, uint32_t thread)
{
    return profile_thread(within->capture, thread);
}

const host_process *scope_process(const scope *within, uint32_t process)
{
    return profile_process(within->capture, process);
}

uint32_t scope_find_process(const scope *within, int64_t global_id)
{
    return profile_find_process(within->capture, global_id);
}

const scoped_gpu *scope_gpu_of_device(const scope *within, int64_t global_id, uint32_t cuda_device)
{
    uint32_t gpu = profile_gpu_of_device(within->capture, global_id, cuda_device);
    return gpu == NO_ID ? NULL : scope_gpu(within, gpu);
}

int64_t scope_tid(const scope *within, uint32_t thread)
{
    return thread == NO_ID ? NO_VALUE : (int64_t)scope_thread(within, thread)->tid;
}

int64_t scope_device_number(const scope *within, uint32_t gpu)
{
    return gpu == NO_ID ? NO_VALUE : (int64_t)scope_op_table(within)->gpus[gpu].number;
}

size_t scope_thread_count(const scope *within)
{
    return profile_thread_count(within->capture);
}

size_t scope_process_count(const scope *within)
{
    return profile_process_count(within->capture);
}

size_t scope_text_count(const scope *within)
{
    return string_pool_count(profile_strings(within->capture));
}
