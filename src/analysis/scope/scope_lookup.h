/* What the scope's events refer to by index. A table here covers the whole profile: use it to look up the rows that
 * scope.h lists, to size an array by index, or to ask whether anything of a kind was recorded. Walking one would
 * ignore the scope. */
#ifndef NSIFT_ANALYSIS_SCOPE_LOOKUP_H
#define NSIFT_ANALYSIS_SCOPE_LOOKUP_H

#include "analysis/scope/scope.h"
#include "model/labels.h"

const op_table *scope_op_table(const scope *within);
const call_table *scope_call_table(const scope *within); /* CUDA runtime and driver. */
const call_table *scope_os_call_table(const scope *within);
const call_table *scope_library_call_table(const scope *within);
const call_table *scope_overhead_table(const scope *within);
const range_table *scope_range_table(const scope *within);

size_t scope_rejected_ranges(const scope *within); /* Without loading the table. */

/* Samples, metrics and the other parts that are kept as the importer gave them. Filter their rows with
 * scope_has_process and the window. */
const event_tables *scope_events(const scope *within, need_set needs);

/* As their namesakes in model/profile.h. */
const kernel_shape *scope_kernel_shape(const scope *within, const gpu_op *kernel);
uint32_t scope_mangled_name(const scope *within, const gpu_op *kernel);
uint32_t scope_graph_of(const scope *within, const gpu_op *op);
event_arguments scope_operator_arguments(const scope *within, uint32_t range);
const label_meanings *scope_path_meanings(const scope *within);
host_identity scope_identify(const scope *within, int64_t global_id);
const char *scope_thread_name(const scope *within, int64_t global_id);

/* One thread's rows of a table of calls, in time order, whatever the window. */
row_list scope_calls_of_thread(const scope *within, const call_table *calls, uint32_t thread);

/* The ranges open when the operation was launched; none if its launch was not captured. */
range_links scope_attribution(const scope *within, const gpu_op *op);

/* "step > forward > aten::mm", of a path or of a range. NULL for NO_ID. */
const char *scope_path_text(const scope *within, arena *memory, uint32_t path);
const char *scope_range_path_text(const scope *within, arena *memory, uint32_t range);

const host_thread *scope_thread(const scope *within, uint32_t thread);
const host_process *scope_process(const scope *within, uint32_t process);
uint32_t scope_find_process(const scope *within, int64_t global_id); /* Or NO_ID. */

/* The scope's entry for the GPU that a process knows by that number, or NULL. */
const scoped_gpu *scope_gpu_of_device(const scope *within, int64_t global_id, uint32_t cuda_device);

/* The numbers that users know a thread and a GPU by, for a record's INT field. NO_VALUE for NO_ID. */
int64_t scope_tid(const scope *within, uint32_t thread);
int64_t scope_device_number(const scope *within, uint32_t gpu);

/* The lengths of arrays indexed by thread, process or text. */
size_t scope_thread_count(const scope *within);
size_t scope_process_count(const scope *within);
size_t scope_text_count(const scope *within);

#endif
