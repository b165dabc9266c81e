/* A Nsight Graphics GPU Trace as a timeline: for each queue, its markers, its timed calls and its own calls. */
#ifndef NSIFT_ANALYSIS_TIMELINE_GPU_TRACE_H
#define NSIFT_ANALYSIS_TIMELINE_GPU_TRACE_H

#include "analysis/timeline/timeline.h"
#include "import/graphics/trace/trace.h"

/* Times count from the trace's origin. It borrows names from the trace, and has no tracks if that is NULL. */
const timeline *gpu_trace_timeline(arena *memory, const gputrace *trace);

#endif
