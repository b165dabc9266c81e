/* Inside the timeline: the tables that its lanes' rows point to. */
#ifndef NSIFT_ANALYSIS_TIMELINE_SOURCES_H
#define NSIFT_ANALYSIS_TIMELINE_SOURCES_H

#include "analysis/scope/scope.h"
#include "analysis/timeline/builder.h"

/* The rows of TRACK_ACTIVITY. Those of TRACK_IDLE are idle_cause values. */
typedef enum {
    ACTIVITY_COMPUTE,
    ACTIVITY_COMMUNICATION,
    ACTIVITY_TRANSFER,
    ACTIVITY_COUNT,
} activity;

typedef struct timeline_sources {
    const op_table *ops;
    const range_table *ranges;
    const call_table *calls;
    const call_table *os_calls;
    const call_table *library_calls;
    const call_table *overhead;
    const uint32_t *launches;
    uint32_t *track_of_stream; /* By the profile's stream. */
    uint32_t *calls_of_thread; /* The track of a thread's CUDA calls. */
} timeline_sources;

typedef VECTOR(keyed_row) keyed_list;

void timeline_add_metrics(timeline_builder *build, arena *scratch, profile *capture, const gpu_device *device);
void timeline_add_gpus(timeline_builder *build, timeline_sources *sources, scope *whole);
void timeline_add_processes(timeline_builder *build, timeline_sources *sources, profile *capture);

/* Orders rows of the range table by the name of their domain, the default one first, and otherwise leaves them. */
void timeline_sort_by_domain(arena *scratch, profile *capture, const range_table *ranges, uint32_t *rows, size_t count);

static inline uint32_t range_domain(const range_table *ranges, uint32_t range)
{
    return ranges->paths[ranges->path[range]].domain;
}

/* The calls behind a track, or NULL if it is of another kind. */
const call_table *timeline_calls_of(const timeline_sources *sources, track_kind kind);

#endif
