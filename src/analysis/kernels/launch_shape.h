/* A kernel's launch configuration, and the theoretical occupancy that follows from it. */
#ifndef NSIFT_ANALYSIS_LAUNCH_SHAPE_H
#define NSIFT_ANALYSIS_LAUNCH_SHAPE_H

#include "model/ops.h"

/* Each is NO_VALUE if the capture lacks it. */
typedef struct {
    int64_t blocks;
    int64_t threads_per_block;
    int64_t registers_per_thread;
    int64_t shared_bytes; /* Static and dynamic, per block. */
} launch_shape;

typedef struct {
    int64_t blocks_per_sm; /* That fit at once; NO_VALUE if unknown. */
    double occupancy_pct;
    const char *limited_by; /* "warps", "registers", "shared memory", "blocks", or NULL. */
} occupancy;

launch_shape launch_shape_of(const kernel_shape *shape);

/* A kernel's grid or block as "XxYxZ", or NULL. */
const char *launch_sides_text(arena *memory, const uint32_t sides[3]);

occupancy occupancy_of(launch_shape shape, const gpu_device *device);

#endif
