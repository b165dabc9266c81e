/* Putting a timeline together: start a group, then for each of its tracks add the events and end the track. */
#ifndef NSIFT_ANALYSIS_TIMELINE_BUILDER_H
#define NSIFT_ANALYSIS_TIMELINE_BUILDER_H

#include "analysis/timeline/timeline.h"

typedef struct {
    interval span;
    uint32_t row;
    uint32_t parent; /* An earlier event of the track that this one must lie below, or NO_ID. */
    uint8_t lane;
} pending_event;

/* Start with `timeline_builder build = {.memory = ..., .scratch = ...};`. */
typedef struct {
    arena *memory;
    arena *scratch;
    VECTOR(timeline_group) groups;
    VECTOR(timeline_track) tracks;
    VECTOR(pending_event) events;
    interval extent;
} timeline_builder;

/* A group that gets no track is dropped. */
void builder_start_group(timeline_builder *build, timeline_group group);

/* In order of start. Returns the event's number, for use as a parent. */
uint32_t builder_add_event(timeline_builder *build, interval span, uint32_t row, uint32_t parent);

/* Stacks the events into lanes. Returns the track, valid until the next; without events there is none, and NULL. */
timeline_track *builder_end_track(timeline_builder *build, track_kind kind, const char *name);

timeline *builder_finish(timeline_builder *build);

#endif
