/* Joins GPU operations to the API calls that launched them, and finds the launches inside a span of a thread. */
#ifndef NSIFT_ANALYSIS_NSYS_LAUNCHES_H
#define NSIFT_ANALYSIS_NSYS_LAUNCHES_H

#include "compat/job.h"

#define ROWS_KERNEL_LAUNCHES (ROWS_KERNELS | ROWS_KERNEL_ORIGIN | ROWS_API | ROWS_API_ORIGIN)

/* Every match counts: a graph launch has many operations, and an operation can have several calls. */
typedef struct {
    uint32_t call;
    uint32_t op;
    op_kind kind;
} launch;

typedef VECTOR(launch) launch_list;

/* Correlation ids are unique only within a process, but nsys's rules match them across processes too. */
typedef enum {
    WITHIN_PROCESS,
    ACROSS_PROCESSES,
} launch_matching;

const gpu_columns *gpu_columns_of(const nsys_job *job, op_kind kind);
const uint32_t *green_contexts_of(const nsys_job *job, op_kind kind);

/* These two apply the job's filters. */
row_list select_ops(const nsys_job *job, op_kind kind);
row_list select_calls(const nsys_job *job);

/* Appends the launches of one kind of operation, in the order of the calls. */
void find_launches(const nsys_job *job, op_kind kind, row_list calls, launch_matching matching, launch_list *found);

/* Launches by thread, then by the start of the call. */
typedef struct {
    size_t count;
    const launch *launches;
    const interval *calls;
    const int64_t *latest_end_ns; /* Of the thread's calls so far. */
    key_index threads;
    const size_t *first; /* By thread. */
} launch_timeline;

/* Releases the list. */
launch_timeline timeline_of(const nsys_job *job, launch_list launches);

/* The launches [first, end) start within a span. Those before `unsure` end within it too; the others may. */
typedef struct {
    size_t first;
    size_t unsure;
    size_t end;
} timeline_slice;

typedef struct {
    bool is_set;
    int64_t thread;
    size_t low; /* The thread's launches are [low, high). */
    size_t high;
    size_t last; /* Where its last search ended. */
} timeline_position;

/* Makes searches in time order cheap. Start with {0}. */
typedef struct {
    timeline_position recent[61];
} timeline_cursor;

timeline_slice timeline_within(const launch_timeline *timeline, timeline_cursor *cursor, int64_t thread, interval span);

#endif
