/* The host's side of GPU work: the calls that launched a GPU's operations, and the GPU that any call concerns. */
#ifndef NSIFT_ANALYSIS_LAUNCHES_H
#define NSIFT_ANALYSIS_LAUNCHES_H

#include "analysis/scope/scope.h"

/* One call, however many operations it owns. */
typedef struct {
    uint32_t call;
    uint32_t op_count;
    const gpu_op *first; /* The first of them to start. */
    int64_t queue_ns;    /* From the call's end to that start; 0 if it started sooner. */
} launch;

typedef struct {
    const launch *items; /* In the order of the calls. */
    size_t count;
    size_t unattributed_count; /* Operations whose launch was not captured. */
    int64_t unattributed_ns;
} launch_list;

/* The launches of each GPU's operations in the scope, in the scope's order; computed once. */
const launch_list *scope_launches(scope *within);

/* By call: the GPU it concerns (as in gpu_op.gpu), or NO_ID if its process used none. That is the GPU of its operation
 * or of its context, or else the one that its thread last worked with. */
const uint32_t *profile_call_gpus(profile *capture);

static inline const uint32_t *scope_call_gpus(const scope *within)
{
    return profile_call_gpus(within->capture);
}

/* The call that made a sync or an event record, or NO_ID. */
uint32_t call_of_record(profile *capture, const sync_events *records, size_t row);

/* An array of NO_ID. */
uint32_t *new_unset_ids(arena *memory, size_t count);

/* The time that threads waited for room in a GPU's queue, inside their launch calls. */
typedef struct {
    coverage *by_thread;
    size_t thread_count;
} queue_waits;

queue_waits queue_waits_of(arena *memory, const scope *within);
int64_t queue_wait_during(const queue_waits *waits, uint32_t thread, interval span);

// clang-format off
RECORD(thread_ref,
    (GROUP(gpu_ref), gpu, NULL)
    (INT, cpu_tid, "The host thread's id")
    (TEXT, thread_name, "Its name, if the capture has one", .detail = true))
// clang-format on

/* How a result names a thread that works with a GPU. It always has a `pid`. */
thread_ref thread_ref_of(const scope *within, const scoped_gpu *gpu, uint32_t thread);

#endif
