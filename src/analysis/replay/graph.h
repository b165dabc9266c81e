/* The run's dependency graph: all that each GPU operation and each launch or wait of the host had to wait for.
 * Indices are into the profile's operations and calls. Whatever is waited for began before its waiter went on, so the
 * order of the starts is an order in which to replay. */
#ifndef NSIFT_ANALYSIS_REPLAY_GRAPH_H
#define NSIFT_ANALYSIS_REPLAY_GRAPH_H

#include "analysis/scope/scope.h"
#include "base/collections/tally.h"

#define NEED_GRAPH (NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_SYNCS | NEED_LIBRARY_CALLS | NEED_OS_CALLS)

enum {
    LAUNCH_LATENCY_NS = 5000, /* The usual time from a launch to the start on an idle GPU. */
    QUEUED_LATENCY_NS = 1000, /* And from one queued operation to the next. */
    USUAL_LATENCY_NS = 20000, /* A longer delay means that something unrecorded was waited for. */
};

/* A list of operations, empty if `op` is NO_ID. */
typedef struct {
    uint32_t op;
    uint32_t next; /* Into run_graph.links, or NO_ID. */
} need_list;

enum {
    NODE_INFERRED = 1, /* The last operation that it waits for follows from timing alone. */
    CALL_IN_GRAPH = 2, /* It launches or waits. The time in other calls is host work. */
    CALL_BLOCKS = 4,
    CALL_HELD = 8,     /* See call_tie.holder. */
    CALL_MEETS = 16,   /* See call_tie.seat. */
    CALL_RESUMES = 32, /* See call_tie.drained. */
};

/* One rank's part in an MPI call that all ranks make. */
typedef struct {
    interval call;
    uint32_t before; /* The thread's calls in the graph on either side. */
    uint32_t after;
    uint32_t meeting;
} mpi_seat;

typedef struct {
    int64_t last_start_ns;
    uint32_t first_seat;
    uint32_t seat_count;
} mpi_meeting;

/* What few calls have. */
typedef struct {
    uint32_t holder; /* Another thread's blocking call, which held the driver's lock until just before this returned. */
    uint32_t seat;   /* The MPI call before it, which could not return until all ranks had come. */
    uint32_t drained;  /* The operation that the host awaited before it by sleeping, polling or spinning. */
    int64_t awake_ns;  /* The host's own work before that wait. */
    int64_t waking_ns; /* How long its sleep outlasted that operation. */
} call_tie;

typedef struct {
    const op_table *ops;
    const call_table *calls;
    const uint32_t *launches;
    const uint32_t *gpu_of_call;
    bool has_waits;        /* The host is seen to wait for the GPU at least once. */
    need_list *op_needs;   /* Stream order, events, and what timing shows. */
    need_list *call_needs; /* What a sync or a blocking copy waits for; for a launch, room in the queue. */
    VECTOR(need_list) links;
    /* By call: the one before it in host order, or NO_ID. That is on its own thread, unless another launching thread
     * of the process handed over to it, as PyTorch's main and backward threads do. */
    uint32_t *previous_call;
    uint8_t *op_flags;
    uint8_t *call_flags;
    VECTOR(call_tie) ties;
    uint32_t *tie_of_call;   /* Plus one; NULL until a call has any. */
    uint32_t *collective_of; /* By operation, or NO_ID. NULL if no collective has a partner. */
    uint32_t *last_arrival;  /* By collective: the operation that started last. */
    size_t collective_count;
    VECTOR(mpi_seat) seats;
    VECTOR(mpi_meeting) meetings;
    int64_t begin_ns; /* The window's start, which alone depends on the scope. A thread's first work counts from it. */
} run_graph;

/* Of the whole profile. It is built once, for all its scopes. */
const run_graph *scope_graph(scope *within);

/* graph_host.c: the order of the host's calls, within and across threads and ranks. */
void graph_link_host(arena *memory, profile *capture, run_graph *graph);
call_tie *graph_add_tie(arena *memory, run_graph *graph, uint32_t call);

static inline need_list needs_rest(const run_graph *graph, need_list list)
{
    return list.next == NO_ID ? (need_list){NO_ID, NO_ID} : graph->links.items[list.next];
}

/* Of a list, the operation that ends last, or NO_ID. */
static inline uint32_t needs_last(const run_graph *graph, need_list list)
{
    uint32_t last = list.op;
    for (list = needs_rest(graph, list); list.op != NO_ID; list = needs_rest(graph, list)) {
        last = graph->ops->items[list.op].end_ns > graph->ops->items[last].end_ns ? list.op : last;
    }
    return last;
}

static inline const call_tie *graph_tie(const run_graph *graph, uint32_t call)
{
    return &graph->ties.items[graph->tie_of_call[call] - 1];
}

/* When an operation was handed to the GPU, or NO_VALUE. A call that returns after its operation has started did so at
 * some unknown time, and then this is the call's start. */
static inline int64_t graph_launched_ns(const run_graph *graph, uint32_t op)
{
    uint32_t call = graph->launches[op];
    int64_t start_ns = graph->ops->items[op].start_ns;
    if (call == NO_ID || graph->calls->start_ns[call] > start_ns) {
        return NO_VALUE;
    }
    return graph->calls->end_ns[call] <= start_ns ? graph->calls->end_ns[call] : graph->calls->start_ns[call];
}

/* What an operation waited for last: its launch, or the operation `op`. `since_ns` is NO_VALUE if neither. */
typedef struct {
    int64_t since_ns;
    uint32_t op;
} last_need;

static inline last_need graph_last_need(const run_graph *graph, uint32_t op)
{
    int64_t launched_ns = graph_launched_ns(graph, op);
    uint32_t last = needs_last(graph, graph->op_needs[op]);
    if (last != NO_ID) {
        int64_t ended_ns = min_i64(graph->ops->items[last].end_ns, graph->ops->items[op].start_ns);
        if (launched_ns == NO_VALUE || ended_ns + QUEUED_LATENCY_NS >= launched_ns + LAUNCH_LATENCY_NS) {
            return (last_need){ended_ns, last};
        }
    }
    return (last_need){launched_ns, NO_ID};
}

/* The operation's own time. A collective's begins when the last rank arrives. */
static inline interval graph_op_work(const run_graph *graph, uint32_t op)
{
    interval work = op_span(&graph->ops->items[op]);
    if (graph->collective_of && graph->collective_of[op] != NO_ID) {
        int64_t arrived_ns = graph->ops->items[graph->last_arrival[graph->collective_of[op]]].start_ns;
        work.start_ns = arrived_ns <= work.end_ns ? arrived_ns : work.start_ns;
    }
    return work;
}

/* The call's own time, after any wait. */
static inline interval graph_call_work(const run_graph *graph, uint32_t call)
{
    interval work = call_span(graph->calls, call);
    uint32_t last = needs_last(graph, graph->call_needs[call]);
    if (last != NO_ID) {
        work.start_ns = max_i64(work.start_ns, min_i64(graph->ops->items[last].end_ns, work.end_ns));
    }
    if (graph->call_flags[call] & CALL_HELD) {
        work.start_ns = max_i64(work.start_ns, graph->calls->end_ns[graph_tie(graph, call)->holder]);
    }
    return work;
}

/* The host's time between the call before, or the end of a wait outside CUDA, and this one. */
static inline interval graph_host_work(const run_graph *graph, uint32_t call)
{
    uint32_t previous = graph->previous_call[call];
    int64_t start_ns = graph->calls->start_ns[call];
    if (graph->call_flags[call] & CALL_RESUMES) {
        return (interval){min_i64(graph->ops->items[graph_tie(graph, call)->drained].end_ns, start_ns), start_ns};
    }
    return (interval){previous == NO_ID ? min_i64(graph->begin_ns, start_ns) : graph->calls->end_ns[previous],
                      start_ns};
}

/* No call launches a page's move. */
static inline bool op_is_migration(const gpu_op *op)
{
    return op->kind == OP_COPY && op->direction >= COPY_UNIFIED_TO_DEVICE;
}

#endif
