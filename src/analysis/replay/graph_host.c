/* The host's side of the graph: each thread's order, hand-offs between threads, and MPI between processes.
 *
 * A call that returns within 100 us of another thread's blocking call is taken to have waited for the driver's lock. */
#include "analysis/host/host_activity.h"
#include "analysis/host/launches.h"
#include "analysis/host/syncs.h"
#include "analysis/replay/graph.h"

#define LONG_SILENCE_NS 1000000
#define LOCK_HANDOVER_NS 100000
#define MOST_CALLS_APART 256

/* The calls that launch or wait, and their order within each thread. */
typedef struct {
    VECTOR(uint32_t) calls;
    uint32_t *next;
    bool *launches_kernels; /* By thread. */
} host_order;

static host_order link_each_thread(arena *scratch, profile *capture, run_graph *graph)
{
    const call_table *calls = graph->calls;
    const bool *blocking = profile_blocking_calls(capture);
    size_t thread_count = profile_thread_count(capture);
    uint32_t *last = new_unset_ids(scratch, thread_count);
    host_order order = {{0}, new_unset_ids(scratch, calls->count), NEW_ARRAY(scratch, bool, thread_count)};
    for (uint32_t call = 0; call < calls->count; call++) {
        call_kind kind = calls->kind[call];
        uint32_t thread = calls->thread[call];
        if (blocking[call] || call_submits(kind) || kind == CALL_FREE) {
            graph->call_flags[call] = blocking[call] ? CALL_IN_GRAPH | CALL_BLOCKS : CALL_IN_GRAPH;
            graph->previous_call[call] = last[thread];
            if (last[thread] != NO_ID && calls->end_ns[call] < calls->end_ns[last[thread]]) {
                continue; /* A driver call inside a runtime call. */
            }
            if (last[thread] != NO_ID) {
                order.next[last[thread]] = call;
            }
            last[thread] = call;
            order.launches_kernels[thread] |= kind == CALL_LAUNCH || kind == CALL_GRAPH_LAUNCH;
            VECTOR_PUSH(scratch, order.calls, call);
        }
    }
    return order;
}

call_tie *graph_add_tie(arena *memory, run_graph *graph, uint32_t call)
{
    if (!graph->tie_of_call) {
        graph->tie_of_call = NEW_ARRAY(memory, uint32_t, graph->calls->count);
    }
    if (graph->tie_of_call[call] == 0) {
        VECTOR_PUSH(memory, graph->ties, (call_tie){0});
        graph->tie_of_call[call] = (uint32_t)graph->ties.count;
    }
    return &graph->ties.items[graph->tie_of_call[call] - 1];
}

/* Of one process on one GPU; each is a call plus one. */
typedef struct {
    tally key;
    uint32_t latest;
    uint32_t latest_blocking;
} gpu_user;

/* Threads wake each other without a trace. One is taken to follow another that launches kernels for the same GPU if it
 * had long been silent, or if the other now falls silent. */
static void link_threads(arena *memory, arena *scratch, profile *capture, run_graph *graph, host_order order)
{
    const call_table *calls = graph->calls;
    uint32_t *previous = graph->previous_call;
    const bool *blocking = profile_blocking_calls(capture);
    tally_table users = tallies_new(scratch, sizeof(gpu_user));
    for (size_t i = 0; i < order.calls.count; i++) {
        uint32_t call = order.calls.items[i];
        uint32_t thread = calls->thread[call];
        interval span = call_span(calls, call);
        gpu_user *user = tallies_get(&users, profile_thread(capture, thread)->process, graph->gpu_of_call[call]);
        uint32_t own = previous[call];
        uint32_t other = user->latest - 1;
        if (other != NO_ID && calls->end_ns[other] > span.start_ns) {
            other = previous[other];
        }
        if (other != NO_ID && calls->end_ns[other] <= span.start_ns && (own == NO_ID || other > own)) {
            bool was_silent = own == NO_ID || span.start_ns - calls->end_ns[own] > LONG_SILENCE_NS;
            previous[call] = was_silent || order.next[other] > order.next[call] ? other : own;
        }
        uint32_t holder = user->latest_blocking - 1;
        if (holder != NO_ID && !blocking[call] && calls->thread[holder] != thread &&
            calls->end_ns[holder] > span.start_ns && calls->end_ns[holder] <= span.end_ns &&
            span.end_ns - calls->end_ns[holder] < LOCK_HANDOVER_NS) {
            graph_add_tie(memory, graph, call)->holder = holder;
            graph->call_flags[call] |= CALL_HELD;
        }
        user->latest = order.launches_kernels[thread] ? call + 1 : user->latest;
        user->latest_blocking = blocking[call] ? call + 1 : user->latest_blocking;
    }
}

static bool waits_for_ranks(const char *name)
{
    return !text_starts_with(name, "MPI_I") && !text_starts_with(name, "MPI_Test") &&
           !text_starts_with(name, "MPI_Start");
}

/* The seat of a library call, between its thread's calls in the graph. */
static mpi_seat seat_of(profile *capture, const run_graph *graph, uint32_t row)
{
    const call_table *library = profile_library_calls(capture);
    row_list own = profile_calls_of_thread(capture, graph->calls, library->thread[row]);
    mpi_seat seat = {call_span(library, row), NO_ID, NO_ID, (uint32_t)graph->meetings.count};
    size_t at = first_starting_at(graph->calls->start_ns, own.items, own.count, seat.call.start_ns);
    for (size_t i = at; i > 0 && at - i < MOST_CALLS_APART && seat.before == NO_ID; i--) {
        uint32_t call = own.items[i - 1];
        bool is_over = graph->calls->end_ns[call] <= seat.call.start_ns;
        seat.before = graph->call_flags[call] & CALL_IN_GRAPH && is_over ? call : NO_ID;
    }
    at = first_starting_at(graph->calls->start_ns, own.items, own.count, seat.call.end_ns);
    for (size_t i = at; i < own.count && i - at < MOST_CALLS_APART && seat.after == NO_ID; i++) {
        seat.after = graph->call_flags[own.items[i]] & CALL_IN_GRAPH ? own.items[i] : NO_ID;
    }
    return seat;
}

/* Of several meetings with no launch between them, the first stands for all. */
static void add_meeting(arena *memory, profile *capture, run_graph *graph, row_list rows)
{
    mpi_meeting meeting = {NO_VALUE, (uint32_t)graph->seats.count, (uint32_t)rows.count};
    for (size_t i = 0; i < rows.count; i++) {
        mpi_seat seat = seat_of(capture, graph, rows.items[i]);
        if (seat.before == NO_ID || seat.after == NO_ID || graph->call_flags[seat.after] & CALL_MEETS) {
            graph->seats.count = meeting.first_seat;
            return;
        }
        meeting.last_start_ns = max_i64(meeting.last_start_ns, seat.call.start_ns);
        VECTOR_PUSH(memory, graph->seats, seat);
    }
    for (uint32_t i = meeting.first_seat; i < graph->seats.count; i++) {
        const mpi_seat *seat = &graph->seats.items[i];
        if (seat->call.end_ns >= meeting.last_start_ns) {
            graph_add_tie(memory, graph, seat->after)->seat = i;
            graph->call_flags[seat->after] |= CALL_MEETS;
        }
    }
    VECTOR_PUSH(memory, graph->meetings, meeting);
}

/* The ranks' Nth calls of one name meet. A rank that left before the last one came did not wait for it. */
static void link_ranks(arena *memory, arena *scratch, profile *capture, run_graph *graph)
{
    const call_table *library = profile_library_calls(capture);
    tally_table turns = tallies_new(scratch, sizeof(tally));
    key_index groups = {.memory = scratch};
    uint32_t *group_of = new_unset_ids(scratch, library->count);
    for (size_t row = 0; row < library->count; row++) {
        if (library->kind[row] == CALL_COMMUNICATION && waits_for_ranks(profile_text(capture, library->name[row]))) {
            uint32_t process = profile_thread(capture, library->thread[row])->process;
            const tally *turn = tallies_add(&turns, library->name[row], process, 0);
            group_of[row] = key_index_add(&groups, library->name[row], (uint64_t)turn->count);
        }
    }
    row_buckets members = bucket_rows(scratch, group_of, library->count, groups.keys.count);
    for (size_t group = 0; group < groups.keys.count; group++) {
        row_list rows = bucket_list(members, group);
        if (rows.count > 1) {
            add_meeting(memory, capture, graph, rows);
        }
    }
}

void graph_link_host(arena *memory, profile *capture, run_graph *graph)
{
    arena *scratch = arena_new(memory);
    link_threads(memory, scratch, capture, graph, link_each_thread(scratch, capture, graph));
    link_ranks(memory, scratch, capture, graph);
    arena_free(scratch);
}
