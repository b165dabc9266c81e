/* One capture, of any format. Each part is loaded or derived when first asked for and never changes afterwards, so
 * several requests may share a profile. Skills reach events through their scope (analysis/scope/scope.h), not from
 * here. */
#ifndef NSIFT_MODEL_PROFILE_H
#define NSIFT_MODEL_PROFILE_H

#include "model/calls.h"
#include "model/loader.h"
#include "model/ranges.h"

/* The profile lives in `memory` and goes with it. `class_rules` extend the kernel classes. */
profile *profile_new(arena *memory, const char *path, profile_loader loader, text_list class_rules);

/* Before the profile is shared: promises that only this window will be analysed, in the steps that are found without a
 * marker. Ranges (range_sieve.c) and samples' stacks that cannot bear on it may then be left out. */
void profile_focus(profile *capture, interval window);

/* For a focus that is given in steps: only the ranges that it takes to find them are loaded. Nothing else may be asked
 * of the ranges until profile_focus, which voids them and every memo. */
void profile_outline(profile *capture);

/* The time in which host events can bear on the focus; all time without a narrow one. */
interval profile_reach(const profile *capture, arena *scratch);

/* By range: whether it was open at the launch of an operation that can bear on the focus. NULL if all can. */
const bool *profile_ranges_over_focus(profile *capture, arena *memory);

const char *profile_path(const profile *capture);
const profile_loader *profile_loader_of(const profile *capture);
const string_pool *profile_strings(const profile *capture);
const char *profile_text(const profile *capture, uint32_t id); /* NULL for NO_ID. */

/* Loads what is missing, in one pass over the file. The getters below call it, so calling it first only saves passes.
 */
void profile_require(profile *capture, need_set needs);

bool profile_has_loaded(const profile *capture, need_set needs);

/* For an importer that reads more of its file later: runs `body` as a load is run, with none beside it. */
void profile_run_locked(profile *capture, void (*body)(void *context, const load_request *asked), void *context);

/* Only the members that `needs` names may be read. */
const event_tables *profile_events(profile *capture, need_set needs);

const op_table *profile_ops(profile *capture);
const call_table *profile_calls(profile *capture); /* CUDA runtime and driver. */
const call_table *profile_os_calls(profile *capture);
const call_table *profile_library_calls(profile *capture); /* MPI and the video engines. */
const call_table *profile_overhead(profile *capture);
const range_table *profile_ranges(profile *capture);

typedef struct {
    size_t count;
    size_t rejected;
    size_t unclosed;
    interval span;
} range_census;

typedef VECTOR(size_t) thread_counts;

/* As in the table of all ranges, which these do not load. Either takes a pass over the file; the totals come free after
 * the count, which is of the ranges that touch the window, by thread. */
range_census profile_range_totals(profile *capture);
thread_counts profile_count_ranges(profile *capture, arena *memory, interval window);

/* By the row of the call. */
const event_stacks *profile_call_stacks(profile *capture);
const event_stacks *profile_os_call_stacks(profile *capture);

/* Details, each loaded for all operations or ranges when it is first asked for. What is unknown is NO_ID. */
const kernel_shape *profile_kernel_shape(profile *capture, const gpu_op *kernel); /* Equal shapes are one pointer. */
uint32_t profile_mangled_name(profile *capture, const gpu_op *kernel);
uint32_t profile_graph_of(profile *capture, const gpu_op *op);
event_arguments profile_op_arguments(profile *capture, const gpu_op *op);
uint32_t profile_range_text(profile *capture, uint32_t range); /* With its counters. */
event_arguments profile_range_payload(profile *capture, uint32_t range);
event_arguments profile_operator_arguments(profile *capture, uint32_t range);

bool counter_is_of_gpu(const op_table *ops, const gpu_counter *counter, const gpu_device *device);

/* One thread's rows of one of those tables of calls, in time order. */
row_list profile_calls_of_thread(profile *capture, const call_table *calls, uint32_t thread);

/* By the operation's index: the call that launched it, or NO_ID. A graph launch owns many operations. */
const uint32_t *profile_launches(profile *capture);

/* The call of that process with that correlation id, or NO_ID. */
uint32_t profile_find_call(profile *capture, uint32_t process, int64_t correlation);

/* The ranges open when the operation was launched; none if its launch was not captured. */
range_links profile_attribution(profile *capture, const gpu_op *op);

/* "step > forward > aten::mm"; a named domain prefixes its first label, as in "NCCL:ncclAllReduce". */
const char *profile_path_text(profile *capture, arena *memory, uint32_t path);

typedef struct {
    int64_t global_id;
    uint32_t machine;
    uint32_t pid;
    const char *name; /* Or NULL. Never its command line. */
} host_process;

typedef struct {
    int64_t global_id;
    uint32_t tid;
    uint32_t process;
    const char *name; /* Or NULL. */
} host_thread;

/* Those that have events in the derived tables loaded so far. Indices are stable but depend on the order of loading:
 * sort by global_id. */
size_t profile_process_count(const profile *capture);
size_t profile_thread_count(const profile *capture);
const host_process *profile_process(const profile *capture, uint32_t process);
const host_thread *profile_thread(const profile *capture, uint32_t thread);

host_identity profile_identify(const profile *capture, int64_t global_id);

/* For rows of event_tables. Each gives NO_ID when it knows of none. */
uint32_t profile_find_process(profile *capture, int64_t global_id);
uint32_t profile_gpu_of_context(profile *capture, int64_t global_id, uint32_t context);
uint32_t profile_gpu_of_device(profile *capture, int64_t global_id, uint32_t cuda_device);

/* The name of a thread that may have no events, or NULL. */
const char *profile_thread_name(profile *capture, int64_t global_id);

/* The end of the last GPU operation or CUDA call, or NO_VALUE. */
int64_t profile_last_cuda_event_ns(profile *capture);

/* From the first event of any kind to the last. Loads the derived tables, but not ranges that were counted. */
interval profile_event_span(profile *capture);

/* That span, widened by all else that shows that the profiler was recording, which this loads. */
interval profile_traced_span(profile *capture);

/* The events' span, widened to the capture's recorded length. */
interval profile_extent(profile *capture);

/* The wall-clock time of the capture's zero, or NO_VALUE. */
int64_t profile_start_utc_ns(profile *capture);

/* Keeps something that a higher layer derives from the profile alone. `build` runs once for each key (the address of
 * a static), and allocates from `memory`. */
const void *profile_memo(profile *capture, const void *key, const void *(*build)(profile *capture, arena *memory));

#endif
