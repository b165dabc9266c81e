/* NVTX ranges as nsys sees them: their names, their nesting, and the launches inside them. */
#ifndef NSIFT_ANALYSIS_NSYS_NVTX_H
#define NSIFT_ANALYSIS_NSYS_NVTX_H

#include "compat/grouping.h"
#include "compat/launches.h"

#define ROWS_RANGE_NAMES (ROWS_NVTX | ROWS_NVTX_TEXT)
#define ROWS_RANGE_LAUNCHES (ROWS_NVTX_TO_SIFT | ROWS_KERNEL_LAUNCHES)
#define NVTX_SUBJECT "NVTX ranges"

typedef enum {
    STYLE_NONE,
    STYLE_PUSH_POP,
    STYLE_START_END,
} range_style;

typedef struct {
    const nsys_job *job;
    const stored_nvtx *events;
    row_list rows;   /* Events of all kinds that pass the filters. */
    int64_t last_ns; /* Where unclosed ranges end. */
    key_index domains;
    VECTOR(uint32_t) domain_events;
    const uint32_t *file_rows; /* By row; NULL if `events` is the whole table. */
} nvtx_view;

nvtx_view *nvtx_view_of(const nsys_job *job, const stored_nvtx *events, row_list rows);
nvtx_view *nvtx_select(const nsys_job *job);

static inline range_style nvtx_style(const nvtx_view *view, size_t row)
{
    uint8_t type = view->events->event_type[row];
    if (type == NVTX_PUSH_POP || type == NVTX_EXTENDED_PUSH_POP) {
        return STYLE_PUSH_POP;
    }
    return type == NVTX_START_END || type == NVTX_EXTENDED_START_END ? STYLE_START_END : STYLE_NONE;
}

static inline interval nvtx_span(const nvtx_view *view, size_t row)
{
    int64_t end_ns = view->events->end_ns[row];
    return (interval){view->events->start_ns[row], end_ns == NO_VALUE ? view->last_ns : end_ns};
}

static inline int64_t nvtx_duration(const nvtx_view *view, size_t row)
{
    interval span = nvtx_span(view, row);
    return time_between(span.start_ns, span.end_ns);
}

static inline uint32_t nvtx_name(const nvtx_view *view, size_t row)
{
    uint32_t registered = view->events->registered_text[row];
    return registered != NO_ID ? registered : view->events->text[row];
}

/* The range's name, with its domain's as the prefix and its style as the source. */
group_key nvtx_key(const nvtx_view *view, size_t row);

/* "domain:name". The state is the job. */
void write_range_label(writer *out, const void *state, group_key key);
void put_range_label(nsys_row *row, const nsys_job *job, group_key key);
const char *range_style_name(uint32_t style);

/* The span and thread of NAME[@DOMAIN][/INDEX]. Fails with FAULT_USAGE. */
interval nvtx_find_window(const nsys_job *job, const char *wanted, int64_t *thread);

/* A range that starts and ends on one thread, and the launches that start inside it: at least one ends inside too. */
typedef struct {
    uint32_t row;
    uint32_t first;
    uint32_t unsure;
    uint32_t end;
} launching_range;

typedef struct {
    const nvtx_view *view;        /* It may lack the other ranges. */
    const launching_range *items; /* In file order. */
    size_t count;
} launching_ranges;

launching_ranges nvtx_launching_ranges(const nsys_job *job, const launch_timeline *timeline);

/* For each stored kernel: the name of the latest-starting range round its launch, or NO_ID. */
const uint32_t *nvtx_names_of_kernels(const nsys_job *job);

/* A range's parent is the shortest other range of its thread that contains it. Two with the same span are thus each
 * other's parent, and neither they nor the ranges inside have a level. All by place in `rows`. */
typedef struct {
    const nvtx_view *view;
    row_list rows;
    uint32_t *parent;
    uint32_t *level; /* NO_ID if it has none. */
    uint32_t *child_count;
    int64_t *child_ns;
} range_tree;

range_tree nvtx_nest(const nvtx_view *view, row_list rows);

/* Lvl, NumChild, RangeId, ParentId and RangeStack. */
void put_nesting(nsys_row *row, const range_tree *tree, size_t place);

// clang-format off
#define NESTING_COLUMNS {"Lvl"}, {"NumChild"}, {"RangeId"}, {"ParentId"}, {"RangeStack"}
// clang-format on

#endif
