/* Putting a timeline together: start a group, then for each of its tracks add the events and end the track. */
#ifndef NSIFT_ANALYSIS_TIMELINE_BUILDER_H
#define NSIFT_ANALYSIS_TIMELINE_BUILDER_H

#include "analysis/timeline/timeline.h"

typedef struct {
    VECTOR(int64_t) start_ns;
    VECTOR(int64_t) busy_before_ns;
    VECTOR(uint32_t) rows;
    int64_t free_from_ns;
} growing_lane;

/* Start with `timeline_builder build = {.memory = ..., .scratch = ...};`. */
typedef struct {
    arena *memory;
    arena *scratch;
    VECTOR(timeline_group) groups;
    VECTOR(timeline_track) tracks;
    growing_lane lanes[TIMELINE_MAX_LANES]; /* Of the track that is being added to. */
    const int64_t *start_of_row;            /* If set, the events start as their rows do, and lanes keep no copy. */
    size_t hidden_count;
    interval extent;
} timeline_builder;

/* A group that gets no track is dropped. */
void builder_start_group(timeline_builder *build, timeline_group group);

/* In order of start. It takes the highest free lane below the lane `above`, which may be NO_ID, and returns that. */
uint32_t builder_add_event(timeline_builder *build, interval span, uint32_t row, uint32_t above);

/* Returns the track, valid until the next; without events there is none, and NULL. */
timeline_track *builder_end_track(timeline_builder *build, track_kind kind, const char *name);

timeline *builder_finish(timeline_builder *build);

#endif
