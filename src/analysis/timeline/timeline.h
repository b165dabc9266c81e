/* A profile laid out for drawing: groups of tracks, each a stack of lanes whose events do not overlap.
 *
 * It is built once per profile and never changes. timeline_fold then reduces a lane to what a screen can show, in time
 * that follows the number of cells across the view, not the number of events. */
#ifndef NSIFT_ANALYSIS_TIMELINE_TIMELINE_H
#define NSIFT_ANALYSIS_TIMELINE_TIMELINE_H

#include "model/profile.h"

enum {
    TIMELINE_MAX_LANES = 32
};

typedef enum {
    GROUP_GPU,
    GROUP_METRICS, /* Sampled counters of one GPU. */
    GROUP_PROCESS,
    GROUP_BACKGROUND, /* A process's threads that have neither CUDA calls nor NVTX. */
    GROUP_STREAMS,    /* The streams that do next to nothing on a GPU that has many. */
    GROUP_QUEUE,      /* Of a GPU Trace; `device` is the queue's number. */
} group_kind;

typedef enum {
    TRACK_ACTIVITY,  /* A GPU's time budget: compute, exposed communication, exposed copies. First in its group. */
    TRACK_IDLE,      /* The gaps in between, named by their main cause. */
    TRACK_PROJECTED, /* NVTX ranges, from the first GPU operation they launched to the end of the last. */
    TRACK_STREAM,
    TRACK_METRIC,
    TRACK_RANGES,
    TRACK_CALLS,
    TRACK_LIBRARY_CALLS,
    TRACK_OS_CALLS,
    TRACK_OVERHEAD,
    TRACK_LABELLED, /* Events that are not a Nsight Systems profile's, named by timeline.labels. */
} track_kind;

/* What an event is, for choosing its colour. */
typedef enum {
    STYLE_COMPUTE,
    STYLE_COMMUNICATION,
    STYLE_TRANSFER,
    STYLE_RANGE,
    STYLE_LAUNCH,
    STYLE_WAIT,
    STYLE_ALLOCATION,
    STYLE_CALL,
    STYLE_OVERHEAD,
    STYLE_IDLE_HOST, /* The host was late. */
    STYLE_IDLE,
    STYLE_METRIC,
    STYLE_COUNT,
} event_style;

typedef struct {
    size_t count;
    const int64_t *start_ns;       /* See lane_start. */
    const int64_t *busy_before_ns; /* count + 1 running totals of the events' lengths. */
    const uint32_t *row;           /* In the table of the track's kind. */
    bool borrows_starts;           /* start_ns is that table's own column. */
    const double *sum_before;      /* Metrics only: count + 1 running totals of the readings. */
} timeline_lane;

typedef struct {
    track_kind kind;
    uint32_t group;
    const char *name;   /* "Stream 7", "NVTX", "CUDA API", or a metric's name. */
    const char *domain; /* Of NVTX ranges; NULL for the default one. */
    uint32_t stream_id; /* These two are NO_ID where they do not apply. */
    uint32_t tid;
    const char *thread_name; /* Or NULL. */
    const timeline_lane *lanes;
    size_t lane_count; /* At least 1. */
    size_t event_count;
    size_t hidden_count; /* Further events, too deeply stacked to have a lane. */
    double top_reading;  /* Metrics only: the top of the scale, which those of one unit share. */
    double peak_reading; /* Metrics only: the reading furthest from 0. */
    const char *unit;    /* Metrics only; NULL if the name does not tell it. */
} timeline_track;

typedef struct {
    group_kind kind;
    const char *name;   /* "GPU 0", "Process 4004". */
    const char *detail; /* The GPU's or the program's name, or NULL. */
    uint32_t gpu;       /* Into op_table.gpus, or NO_ID. */
    uint32_t device;    /* That GPU's number, or NO_ID. */
    uint32_t pid;       /* Or NO_ID. */
    bool is_minor;      /* Best shown folded at first. */
    size_t first_track;
    size_t track_count;
} timeline_group;

typedef struct {
    const char *name;
    event_style style;
} timeline_label;

typedef struct {
    profile *capture; /* NULL when all tracks are TRACK_LABELLED. */
    interval extent;  /* Of all events. */
    interval focus;   /* The default scope's window. */
    const timeline_group *groups;
    size_t group_count;
    const timeline_track *tracks; /* In the order to show them, group by group. */
    size_t track_count;
    const timeline_label *labels;
    const struct timeline_sources *sources;
} timeline;

typedef struct {
    uint32_t track;
    uint32_t lane;
    uint32_t index;
} event_place;

/* One event, or several that are each shorter than a cell and start in the same one. */
typedef struct {
    interval span; /* Not clipped to the view. */
    int64_t busy_ns;
    uint32_t count;
    uint32_t index; /* The event; of several, the one running when half their time has passed. */
    double reading; /* Metrics only: the mean. */
} timeline_slice;

typedef VECTOR(timeline_slice) slice_list;

const timeline *timeline_new(arena *memory, profile *capture);

/* The same, built once and kept as long as the profile. */
const timeline *profile_timeline(profile *capture);

/* Appends the slices that touch the view, in time order: at most two for each cell. Cells lie on multiples of
 * `cell_ns`, so that panning does not change them; with 0, nothing is folded. */
void timeline_fold(arena *memory, const timeline_lane *lane, interval view, int64_t cell_ns, slice_list *slices);

/* These rise. */
static inline int64_t lane_start(const timeline_lane *lane, size_t index)
{
    return lane->start_ns[lane->borrows_starts ? lane->row[index] : index];
}

static inline interval lane_span(const timeline_lane *lane, size_t index)
{
    int64_t length_ns = lane->busy_before_ns[index + 1] - lane->busy_before_ns[index];
    return (interval){lane_start(lane, index), lane_start(lane, index) + length_ns};
}

/* The first event that starts at or after the instant, or lane->count. */
size_t lane_first_from(const timeline_lane *lane, int64_t time_ns);

bool timeline_has(const timeline *layout, event_place place);
interval timeline_span(const timeline *layout, event_place place);

/* A short name (equal names are one pointer) and a style. */
timeline_label timeline_label_of(const timeline *layout, event_place place);

/* What tells an event from others of its short name: an operation's full name, or a range's path. Others have none. */
uint32_t timeline_identity_of(const timeline *layout, event_place place); /* Within a kind of track; or NO_ID. */
const char *timeline_full_name(arena *memory, const timeline *layout, event_place place); /* Or NULL. */

/* Its events are the profile's own, with names to search for. */
static inline bool track_has_names(track_kind kind)
{
    return kind != TRACK_ACTIVITY && kind != TRACK_IDLE && kind != TRACK_METRIC;
}

const char *event_style_name(event_style style);
const char *track_kind_name(track_kind kind);
const char *group_kind_name(group_kind kind);

/* Sets track, lane, index, start_ns, end_ns and name in a record. */
void timeline_put_place(const timeline *layout, event_place place, value *record);

/* All that is known of an event: its place as above; `facts`, an object for display; and `links`, the places of its
 * launch or of what it launched (the first 200 of `link_count`). */
value *timeline_describe(arena *memory, const timeline *layout, event_place place);

typedef struct {
    size_t count;   /* Of all matches. */
    size_t ordinal; /* Of `place` among them, from 1. */
    event_place place;
} search_result;

/* A text matches part of any name that nsift shows for an event, whatever its case; "…" stands for what was left out.
 * src/apps/web/page/matching.js follows the same rules. */
typedef struct {
    const char *text;
    bool is_exact;           /* The text is the whole of timeline_full_name. */
    const bool *tracks;      /* By track: whether to look there. NULL for all. */
    const interval *window;  /* Only events that touch it; NULL for all. */
    const event_place *from; /* The cursor or, when NULL, `from_ns` is. */
    int64_t from_ns;
    bool backwards;
} search_query;

/* Picks the next match after (or before) the cursor, wrapping round. Time is linear in the events. */
search_result timeline_search(arena *scratch, const timeline *layout, const search_query *query);

#endif
