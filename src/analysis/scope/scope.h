/* The scope: which GPUs, processes, streams and time a result is about. An analysis gets its events from here, so it
 * cannot forget to apply it. Lists hold every event that touches the window, whole: clip them for wall-time figures.
 * A scope belongs to one request, whose threads may share it. */
#ifndef NSIFT_ANALYSIS_SCOPE_H
#define NSIFT_ANALYSIS_SCOPE_H

#include "base/data/param.h"
#include "model/profile.h"
#include "result/record.h"

/* trim_start_ns, trim_end_ns, device, pid, stream, nvtx, step, marker and kernel_class. */
extern const param scope_params[];

/* In time order. */
typedef struct {
    const gpu_op *const *items;
    size_t count;
} op_list;

typedef struct {
    const gpu_device *device;
    uint32_t index; /* As in gpu_op.gpu. */
    op_list ops;    /* May be empty: the GPU is then idle for the whole window. */
} scoped_gpu;

typedef struct scope {
    arena *memory;
    profile *capture;
    const value *options; /* The scope_params that were given. */
    interval window;
    const scoped_gpu *gpus; /* By number. None if the profile has no GPU work. */
    size_t gpu_count;
    op_list ops; /* Of all those GPUs. */
    text_list warnings;
    struct scope_cache *cache;
} scope;

/* `given` is an object that may hold scope_params among other members, or NULL.
 * Fails with FAULT_USAGE, listing what the profile has, for a GPU, process, stream, range, step or window it lacks. */
scope *scope_new(arena *memory, profile *capture, const value *given);

/* The same scope in another window, or for one of its GPUs; its options then say so, for commands that reproduce it. */
scope *scope_with_window(const scope *wide, interval window);
scope *scope_with_gpu(const scope *wide, const scoped_gpu *gpu);

/* Whether all of the window lies before or after everything that was recorded. */
bool scope_is_untraced(const scope *within);

/* If much of it does, but not all: the rest, with a warning. Otherwise the scope itself. */
scope *scope_traced_part(scope *given);

/* The scope's entry for an operation's GPU, or NULL. Its position is `entry - within->gpus`. */
const scoped_gpu *scope_gpu(const scope *within, uint32_t gpu);

/* Host events of the scope's processes (with --device, those that use these GPUs), in time order. */
row_list scope_calls(scope *within);         /* Into profile_calls. */
row_list scope_os_calls(scope *within);      /* Into profile_os_calls. */
row_list scope_library_calls(scope *within); /* Into profile_library_calls. */
row_list scope_overhead(scope *within);      /* Into profile_overhead. */
row_list scope_ranges(scope *within);        /* Into profile_ranges. */

/* The CPU samples of running threads, in the order of the file. */
row_list scope_samples(scope *within);

/* For rows of event_tables (allocations, context switches...): is this process in scope? Test their time against
 * `window`. */
bool scope_has_process(const scope *within, int64_t global_id);

/* Whether an operation passes the GPU, process and stream filters, whatever its time. */
bool scope_selects(const scope *within, const gpu_op *op);

/* The operation's index in the profile, and its launch in profile_calls or NO_ID. */
uint32_t scope_op_index(const scope *within, const gpu_op *op);
uint32_t scope_launch(scope *within, const gpu_op *op);

/* Shorthands for what results show. */
const char *scope_text(const scope *within, uint32_t id);
int64_t scope_stream_id(const scope *within, const gpu_op *op); /* Or NO_VALUE. */
uint32_t scope_pid(const scope *within, uint32_t process);

// clang-format off
RECORD(gpu_ref,
    (INT, device, "The GPU, by the deviceId that nsys prints unless a warning says otherwise")
    (INT, pid, "The process", .optional = true))
// clang-format on

/* How a result names a GPU: by `device`, and by `pid` too when the number alone does not identify it. */
gpu_ref scope_gpu_ref(const scope *within, const gpu_device *device);

/* Builds something once per scope, such as the time budgets. The key is the address of a static. */
const void *scope_memo(scope *within, const void *key, const void *(*build)(scope *within));

/* {start_ns, end_ns, devices, pids, not_applied: []} and any of streams, nvtx, step, marker and kernel_class, with
 * `options` as they were given, which scope_new takes back. */
value *scope_describe(const scope *within);

/* An --nvtx selection whose name may be a unique part or a glob, with the range's whole name in its place.
 * Fails with FAULT_USAGE if it fits no name in scope, or several. */
const char *scope_nvtx_in_full(scope *within, const char *selection);

/* Whether the options choose a window: by time, range or step. */
bool scope_options_name_window(const value *options);

/* The options as command-line words, quoted, each after a space: " --trim 39.964 46.123 --device 4". */
const char *scope_options_text(arena *memory, const value *options);

/* A path as one word of such a command: quoted, and never to be taken for an option. */
const char *scope_path_word(arena *memory, const char *path);

/* The first halves of the keys, such as GPU numbers, sorted; and the same as an array. */
int_list scope_sorted_ints(arena *memory, const key_index *numbers);
value *scope_sorted_numbers(arena *memory, const key_index *numbers);

/* Seconds, or a number with a unit (250ms), exactly. Fails with FAULT_USAGE. */
int64_t scope_parse_time(const char *text);
const char *scope_seconds_text(arena *memory, int64_t time_ns);

#endif
