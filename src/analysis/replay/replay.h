/* Replays the run's graph with some durations changed. Changes apply inside the scope's window, and time and memory are
 * linear in the events. Any number of replays may run at once on one graph. */
#ifndef NSIFT_ANALYSIS_REPLAY_H
#define NSIFT_ANALYSIS_REPLAY_H

#include "analysis/replay/graph.h"
#include "analysis/replay/named_change.h"
#include "analysis/time/budget.h"

typedef enum {
    OF_OP_WORK,   /* graph_op_work */
    OF_OP_DELAY,  /* From its last need until it starts. */
    OF_CALL_WORK, /* graph_call_work */
    OF_HOST_WORK, /* graph_host_work */
    DURATION_KINDS,
} duration_kind;

/* Changes add up, in any order. */
typedef struct {
    arena *memory;
    scope *within;
    const run_graph *graph;
    float **cut[DURATION_KINDS]; /* See cut_at. In pages, each NULL until it is needed: a window touches few. */
    bool *is_unblocked;          /* By call; or NULL. */
    bool ranks_are_free;         /* No rank waits for another, and the job takes as long as its median rank. */
    bool hides_copies;           /* They hold nothing up, but the link must still carry them. */
    bool hides_communication;
} replay_changes;

replay_changes *replay_changes_new(arena *memory, scope *within);

enum {
    CUTS_PER_PAGE = 1 << 16
};

/* By operation or call: the share that goes, all from inside the window. */
static inline float cut_at(const replay_changes *changes, duration_kind kind, uint32_t index)
{
    const float *cuts = changes->cut[kind] ? changes->cut[kind][index / CUTS_PER_PAGE] : NULL;
    return cuts ? cuts[index % CUTS_PER_PAGE] : 0;
}

/* changes.c */
/* The share of a duration that lies in the window, and so can change. */
double changeable_share(const replay_changes *changes, duration_kind kind, uint32_t index);

void change_by_name(replay_changes *changes, named_change which);

/* CHANGE_CUDA_GRAPHS, for launches that are no further apart than this. */
void change_to_graphs(replay_changes *changes, int64_t longest_gap_ns);

/* The rate that CHANGE_PINNED_COPIES assumes. */
double pinned_rate_gbps(const scope *within);

/* Takes that share off what one GPU does in those stretches: its compute, its communication and copies if asked, and
 * while it is idle, the work of the host that feeds it. */
typedef struct {
    interval_set times;
    double share;
    bool cuts_communication;
    bool cuts_copies;
    const char *host_range; /* Ranges of this name that launch nothing go whole, hidden part included; or NULL. */
    bool is_range_alone;    /* Other host work that shares a gap with such a range stays. */
    bool are_stalls;        /* Kernels that run in them are waiting for the copies. */
} stretch_change;

/* One for each of the scope's GPUs. */
void change_stretches(replay_changes *changes, const stretch_change *by_gpu);

typedef struct {
    const char *kind; /* "class", "range" or "kernel"; NULL if nothing matches. */
    int64_t matched;  /* Operations, or ranges. */
} scale_match;

/* Multiplies the duration of what the pattern names. docs/whatif.md says how it is looked up. */
scale_match change_scale(replay_changes *changes, const char *pattern, double factor);

/* replay.c */
typedef struct {
    int64_t window_ns;   /* How long the scope's window becomes. */
    gpu_budget *budgets; /* By the scope's GPUs, if they were asked for. */
} replay_outcome;

typedef enum {
    RESOURCE_NONE,
    RESOURCE_COMPUTE,
    RESOURCE_COMMUNICATION,
    RESOURCE_COPIES,
    RESOURCE_HOST,
    RESOURCE_LATENCY,
    RESOURCE_COUNT,
} run_resource;

/* `probed` is made PROBE_PCT faster as well, to see how much it matters. */
replay_outcome replay_run(arena *memory, const replay_changes *changes, run_resource probed, bool wants_budgets);

enum {
    PROBE_PCT = 10
};

/* The window's length in mean steps, which is fractional if ranks are skewed or some time lies outside them.
 * NaN if it is not made of steps. */
double steps_in_window(scope *within);

/* Whether the graph stands for the capture. */
typedef struct {
    int64_t window_ns;      /* Of an unchanged replay. */
    double error_pct;       /* That against the capture's. */
    double launched_pct;    /* Of the operations, with their launch in the capture. */
    double unexplained_pct; /* Of the window, idle with all that was known to be needed long done. The worst GPU's. */
    bool can_predict;
} replay_fidelity;

const replay_fidelity *scope_replay_fidelity(scope *within);

/* slack.c: by operation, how much later it could end without the scope's last work ending later. */
const int64_t *replay_slack(arena *memory, scope *within);

#endif
