/* `diff` on two GPU Traces: the frame time, and the change by pass, metric, call, shader and stall. */
#ifndef NSIFT_JUDGE_GRAPHICS_GPU_DIFF_H
#define NSIFT_JUDGE_GRAPHICS_GPU_DIFF_H

#include "judge/compare/diff.h"
#include "judge/graphics/source.h"

/* Sources are the trace before and the trace after. The result lacks its `verify` command. */
value *gpu_diff(const gpu_source sources[2], diff_options options);

/* Its lists. */
void gpu_diff_put_changes(const gpu_source sources[2], diff_options options, value *result);

#endif
