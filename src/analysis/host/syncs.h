/* The calls in which the host waited for a GPU, each counted once, and the idle time that goes with them. */
#ifndef NSIFT_ANALYSIS_SYNCS_H
#define NSIFT_ANALYSIS_SYNCS_H

#include "analysis/scope/scope.h"

#define NEED_HOST_SYNCS (NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_SYNCS)

typedef struct {
    uint32_t call;
    const scoped_gpu *gpu;
    interval span;    /* Clipped to the window, and to what no earlier sync of its thread covers. */
    int64_t drain_ns; /* The GPU's idle gaps that began during it, up to its own length; one sync claims each gap. */
} host_sync;

typedef VECTOR(host_sync) host_syncs;

/* In time order. */
host_syncs host_syncs_of(arena *memory, scope *within);

/* By call: whether the host waited for the GPU in it. Besides the calls that always do, an asynchronous copy to or
 * from pageable memory can hold its caller. */
const bool *profile_blocking_calls(profile *capture);

static inline const bool *scope_blocking_calls(const scope *within)
{
    return profile_blocking_calls(within->capture);
}

/* Whether a sleep in the OS ended so soon after the GPU had drained that it was a wait for the GPU. */
bool is_woken_by_gpu(interval sleep, int64_t drained_ns);

#endif
