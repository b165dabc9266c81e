/* Builds the graph by following the host's calls in order. Each stream and event has a frontier: the operations that
 * anything ordered behind it must wait for. */
#include "analysis/replay/graph.h"

#include <string.h>

#include "analysis/communication/collectives.h"
#include "analysis/host/host_activity.h"
#include "analysis/host/launches.h"
#include "analysis/host/syncs.h"
#include "analysis/thresholds.h"
#include "base/threads/task.h"

enum {
    LONG_WAIT_NS = LONG_WAIT_US * 1000,
    WAKING_NS = 50000, /* A host that goes on this soon after the GPU has drained was waiting for it. */
    LOOKED_BACK = 64,  /* Operations among which the one that just ended is sought. */
    DEEP_BACKLOG = 100 /* A slow launch with so many operations ahead of it was waiting for room. */
};

static const need_list NO_NEEDS = {NO_ID, NO_ID};

typedef VECTOR(uint32_t) index_vector;

typedef struct {
    tally key;
    bool is_set;
    uint32_t last;   /* The stream's latest operation. */
    need_list waits; /* What it has been told to wait for since. */
} frontier;

typedef struct {
    arena *memory;
    arena *scratch;
    profile *capture;
    run_graph *graph;
    row_buckets by_gpu;
    tally_table streams;
    tally_table events;
    uint32_t *last_of_stream; /* Submitted so far. */
    uint32_t *last_of_thread;
    uint32_t *last_of_gpu;   /* The one that ends last. */
    index_vector *unsynced;  /* By GPU: the streams with work since the last wait for the whole device. */
    index_vector *submitted; /* By GPU: the first operation of each launch. */
    uint32_t *first_op_of_call;
    uint32_t *next_of_launch; /* By operation. */
    uint32_t *record_of_call; /* The row of its sync or event record. */
} builder;

/* A stream runs in order, so its later operation stands for its earlier ones. Lists share their tails. */
static void add_need(builder *state, need_list *list, uint32_t op)
{
    run_graph *graph = state->graph;
    if (op == NO_ID) {
        return;
    }
    const gpu_op *ops = graph->ops->items;
    need_list rest = *list;
    for (size_t seen = 0; rest.op != NO_ID && seen < LOOKED_BACK; seen++, rest = needs_rest(graph, rest)) {
        if (ops[rest.op].stream == ops[op].stream && ops[rest.op].end_ns >= ops[op].end_ns) {
            return;
        }
    }
    if (list->op != NO_ID && ops[list->op].stream != ops[op].stream) {
        VECTOR_PUSH(state->memory, graph->links, *list);
        list->next = (uint32_t)graph->links.count - 1;
    }
    list->op = op;
}

/* Adds those of a frontier's operations that had ended by then. */
static void add_frontier(builder *state, need_list *list, frontier edge, int64_t by_ns)
{
    const gpu_op *ops = state->graph->ops->items;
    if (edge.last != NO_ID && ops[edge.last].end_ns <= by_ns) {
        add_need(state, list, edge.last);
    }
    for (size_t seen = 0; edge.waits.op != NO_ID && seen < LOOKED_BACK; seen++) {
        if (ops[edge.waits.op].end_ns <= by_ns) {
            add_need(state, list, edge.waits.op);
        }
        edge.waits = needs_rest(state->graph, edge.waits);
    }
}

static frontier *frontier_of(tally_table *table, uint32_t process, uint64_t id)
{
    frontier *edge = tallies_get(table, process, id);
    if (!edge->is_set) {
        *edge = (frontier){edge->key, true, NO_ID, NO_NEEDS};
    }
    return edge;
}

static frontier *stream_frontier(builder *state, uint32_t process, const sync_events *records, uint32_t row)
{
    return frontier_of(&state->streams, process, pack_ids(records->context[row], records->stream[row]));
}

/* The number of that GPU's operations that start before the instant. */
static size_t started_before(const builder *state, uint32_t gpu, int64_t time_ns)
{
    size_t low = state->by_gpu.first[gpu];
    size_t high = state->by_gpu.first[gpu + 1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (state->graph->ops->items[state->by_gpu.rows[middle]].start_ns < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low - state->by_gpu.first[gpu];
}

/* Of the first `count` operations of that GPU, the one that ended last in (after_ns, by_ns]; or NO_ID. */
static uint32_t op_just_ended(const builder *state, uint32_t gpu, size_t count, int64_t after_ns, int64_t by_ns)
{
    const uint32_t *rows = state->by_gpu.rows + state->by_gpu.first[gpu];
    uint32_t found = NO_ID;
    for (size_t i = count; i > 0 && count - i < LOOKED_BACK; i--) {
        int64_t end_ns = state->graph->ops->items[rows[i - 1]].end_ns;
        if (end_ns > after_ns && end_ns <= by_ns) {
            found = rows[i - 1];
            after_ns = end_ns;
        }
    }
    return found;
}

static void submit(builder *state, uint32_t index, uint32_t call)
{
    run_graph *graph = state->graph;
    const gpu_op *op = &graph->ops->items[index];
    const gpu_stream *stream = &graph->ops->streams[op->stream];
    frontier *edge = frontier_of(&state->streams, op->process, pack_ids(stream->context, stream->id));
    if (edge->waits.op != NO_ID) {
        add_frontier(state, &graph->op_needs[index], *edge, op->start_ns);
        edge->waits = NO_NEEDS;
    }
    edge->last = index;
    if (state->last_of_stream[op->stream] == NO_ID) {
        VECTOR_PUSH(state->scratch, state->unsynced[op->gpu], op->stream);
    }
    state->last_of_stream[op->stream] = index;
    state->last_of_thread[graph->calls->thread[call]] = index;
    uint32_t *last = &state->last_of_gpu[op->gpu];
    *last = *last == NO_ID || graph->ops->items[*last].end_ns <= op->end_ns ? index : *last;
    if (graph->call_flags[call] & CALL_BLOCKS && op->start_ns < graph->calls->end_ns[call]) {
        add_need(state, &graph->call_needs[call], index);
    }
}

/* The queue holds about QUEUE_DEPTH launches. A slow launch behind a deep backlog shows where it really ended. */
static void wait_for_room(builder *state, uint32_t call, uint32_t first)
{
    run_graph *graph = state->graph;
    const gpu_op *op = &graph->ops->items[first];
    interval span = call_span(graph->calls, call);
    size_t count = state->submitted[op->gpu].count;
    uint32_t room = count >= QUEUE_DEPTH ? state->submitted[op->gpu].items[count - QUEUE_DEPTH] : NO_ID;
    VECTOR_PUSH(state->scratch, state->submitted[op->gpu], first);
    if (room != NO_ID && graph->ops->items[room].end_ns <= span.end_ns) {
        add_need(state, &graph->call_needs[call], room);
    }
    if (interval_length(span) > USUAL_LATENCY_NS && op->start_ns > span.end_ns + USUAL_LATENCY_NS) {
        size_t started = started_before(state, op->gpu, span.end_ns);
        if (started_before(state, op->gpu, op->start_ns) >= started + DEEP_BACKLOG) {
            add_need(state, &graph->call_needs[call],
                     op_just_ended(state, op->gpu, started, span.start_ns, span.end_ns));
        }
    }
}

/* A launch that takes very long, and returns just after an operation ends, stood behind a lock or a full queue. */
static void infer_back_pressure(builder *state, uint32_t call, uint32_t gpu)
{
    run_graph *graph = state->graph;
    interval work = graph_call_work(graph, call);
    if (interval_length(work) > LONG_WAIT_NS) {
        size_t started = started_before(state, gpu, work.end_ns);
        uint32_t op = op_just_ended(state, gpu, started, work.end_ns - interval_length(work) / 10, work.end_ns);
        add_need(state, &graph->call_needs[call], op);
        graph->call_flags[call] |= op != NO_ID ? NODE_INFERRED : 0;
    }
}

/* The thread's wait for the GPU to drain, if it waited outside the calls that block; or an empty span. */
static interval silent_wait(const builder *state, uint32_t thread, interval silence, int64_t drained_ns)
{
    profile *capture = state->capture;
    const call_table *os_calls = profile_os_calls(capture);
    uint32_t sleep =
        longest_call(capture, os_calls, thread, (interval){drained_ns - 1, drained_ns}, 1U << CALL_OS_WAIT);
    if (sleep != NO_ID) {
        interval span = call_span(os_calls, sleep);
        return is_woken_by_gpu(span, drained_ns) ? interval_clip(span, silence) : (interval){0};
    }
    interval just_before = {drained_ns - WAKING_NS, drained_ns};
    bool polls = longest_call(capture, state->graph->calls, thread, just_before, 1U << CALL_QUERY) != NO_ID;
    bool wakes_at_once = interval_length(silence) > LONG_WAIT_NS && silence.end_ns - drained_ns < WAKING_NS;
    return polls || wakes_at_once ? (interval){silence.start_ns, drained_ns} : (interval){0};
}

/* A host can spin on memory that its last kernel writes, and so go on just before that kernel ends. */
static bool spins_on_kernel(const builder *state, uint32_t call, uint32_t index, interval silence)
{
    const run_graph *graph = state->graph;
    if (index == NO_ID || graph->launches[index] != graph->previous_call[call]) {
        return false;
    }
    const gpu_op *op = &graph->ops->items[index];
    int64_t early_ns = op->end_ns - silence.end_ns;
    return interval_length(silence) > LONG_WAIT_NS && op->kind == OP_KERNEL && early_ns > -WAKING_NS &&
           early_ns < min_i64(2 * WAKING_NS, op_duration(op) / 10);
}

static void resume_after(builder *state, uint32_t call, uint32_t op, int64_t awake_ns, int64_t waking_ns)
{
    call_tie *tie = graph_add_tie(state->memory, state->graph, call);
    tie->drained = op;
    tie->awake_ns = awake_ns;
    tie->waking_ns = waking_ns;
    state->graph->call_flags[call] |= CALL_RESUMES;
}

static void infer_silent_wait(builder *state, uint32_t call)
{
    run_graph *graph = state->graph;
    interval silence = graph_host_work(graph, call);
    uint32_t gpu = graph->gpu_of_call[call];
    if (interval_length(silence) < SHORT_GAP_US * 1000 || gpu == NO_ID || state->last_of_gpu[gpu] == NO_ID ||
        graph->previous_call[call] == NO_ID || graph->call_flags[call] & CALL_MEETS) {
        return;
    }
    int64_t drained_ns = graph->ops->items[state->last_of_gpu[gpu]].end_ns;
    uint32_t thread = graph->calls->thread[call];
    bool drains = drained_ns >= silence.start_ns + SHORT_GAP_US * 1000 && drained_ns <= silence.end_ns;
    interval wait = drains ? silent_wait(state, thread, silence, drained_ns) : (interval){0};
    if (interval_length(wait) > 0) {
        resume_after(state, call, state->last_of_gpu[gpu], wait.start_ns - silence.start_ns,
                     max_i64(0, wait.end_ns - drained_ns));
    } else if (spins_on_kernel(state, call, state->last_of_thread[thread], silence)) {
        resume_after(state, call, state->last_of_thread[thread], 0, 0);
    }
}

static void wait_for_device(builder *state, uint32_t call, uint32_t process, uint32_t gpu)
{
    run_graph *graph = state->graph;
    size_t kept = 0;
    for (size_t i = 0; i < state->unsynced[gpu].count; i++) {
        uint32_t stream = state->unsynced[gpu].items[i];
        const gpu_op *op = &graph->ops->items[state->last_of_stream[stream]];
        if (op->process == process && op->end_ns <= graph->calls->end_ns[call]) {
            add_need(state, &graph->call_needs[call], state->last_of_stream[stream]);
            state->last_of_stream[stream] = NO_ID;
        } else {
            state->unsynced[gpu].items[kept++] = stream;
        }
    }
    state->unsynced[gpu].count = kept;
}

/* A sync that returns long after all that it is known to wait for was waiting for whatever had just ended. */
static void infer_wait(builder *state, uint32_t call, uint32_t gpu)
{
    run_graph *graph = state->graph;
    interval work = graph_call_work(graph, call);
    if (graph->call_needs[call].op == NO_ID || interval_length(work) > USUAL_LATENCY_NS) {
        uint32_t op = op_just_ended(state, gpu, started_before(state, gpu, work.end_ns), work.start_ns, work.end_ns);
        add_need(state, &graph->call_needs[call], op);
        graph->call_flags[call] |= op != NO_ID ? NODE_INFERRED : 0;
    }
}

/* `row` is the call's event record or sync, if it has one. */
static void order_or_wait(builder *state, uint32_t call, uint32_t row, const event_tables *tables)
{
    run_graph *graph = state->graph;
    const sync_events *syncs = &tables->syncs;
    uint32_t thread = graph->calls->thread[call];
    uint32_t process = profile_thread(state->capture, thread)->process;
    uint32_t gpu = graph->gpu_of_call[call];
    call_kind kind = graph->calls->kind[call];
    need_list *needs = &graph->call_needs[call];
    int64_t end_ns = graph->calls->end_ns[call];
    if (kind == CALL_EVENT_RECORD && row != NO_ID) {
        frontier edge = *stream_frontier(state, process, &tables->event_records, row);
        frontier *event = frontier_of(&state->events, process, (uint64_t)tables->event_records.event[row]);
        *event = (frontier){event->key, true, edge.last, edge.waits};
    } else if ((kind == CALL_DEVICE_SYNC || kind == CALL_FREE) && gpu != NO_ID) {
        wait_for_device(state, call, process, gpu);
    } else if (kind == CALL_STREAM_SYNC && row != NO_ID) {
        add_frontier(state, needs, *stream_frontier(state, process, syncs, row), end_ns);
    } else if (kind == CALL_STREAM_SYNC) {
        add_frontier(state, needs, (frontier){.last = state->last_of_thread[thread], .waits = NO_NEEDS}, end_ns);
    } else if (kind == CALL_EVENT_SYNC && row != NO_ID) {
        add_frontier(state, needs, *frontier_of(&state->events, process, (uint64_t)syncs->event[row]), end_ns);
    } else if (kind == CALL_STREAM_WAIT && row != NO_ID) {
        add_frontier(state, &stream_frontier(state, process, syncs, row)->waits,
                     *frontier_of(&state->events, process, (uint64_t)syncs->event[row]), INT64_MAX);
    }
    if (call_blocks(kind) && !call_submits(kind) && gpu != NO_ID) {
        infer_wait(state, call, gpu);
    }
}

static void mark_rows(const builder *state, const sync_events *table, bool are_records)
{
    for (size_t row = 0; row < table->count; row++) {
        uint32_t call = call_of_record(state->capture, table, row);
        if (call != NO_ID && (state->graph->calls->kind[call] == CALL_EVENT_RECORD) == are_records) {
            state->record_of_call[call] = (uint32_t)row;
        }
    }
}

static void index_calls(builder *state)
{
    const run_graph *graph = state->graph;
    const event_tables *tables = profile_events(state->capture, NEED_SYNCS);
    state->first_op_of_call = new_unset_ids(state->scratch, graph->calls->count);
    state->next_of_launch = UNSET_ARRAY(state->scratch, uint32_t, graph->ops->count + 1);
    for (uint32_t op = (uint32_t)graph->ops->count; op-- > 0;) {
        uint32_t call = graph->launches[op];
        if (call != NO_ID) {
            state->next_of_launch[op] = state->first_op_of_call[call];
            state->first_op_of_call[call] = op;
        }
    }
    state->record_of_call = new_unset_ids(state->scratch, graph->calls->count);
    mark_rows(state, &tables->syncs, false);
    mark_rows(state, &tables->event_records, true);
}

static void follow_calls(builder *state)
{
    run_graph *graph = state->graph;
    const event_tables *tables = profile_events(state->capture, NEED_SYNCS);
    for (uint32_t call = 0; call < graph->calls->count; call++) {
        uint32_t first_op = state->first_op_of_call[call];
        graph->call_flags[call] |= first_op != NO_ID ? CALL_IN_GRAPH : 0;
        if (graph->call_flags[call] & CALL_IN_GRAPH) {
            infer_silent_wait(state, call);
        }
        for (uint32_t op = first_op; op != NO_ID; op = state->next_of_launch[op]) {
            submit(state, op, call);
        }
        if (first_op != NO_ID) {
            wait_for_room(state, call, first_op);
            infer_back_pressure(state, call, graph->ops->items[first_op].gpu);
        } else if (graph->calls->kind[call] != CALL_OTHER) {
            order_or_wait(state, call, state->record_of_call[call], tables);
        }
        graph->has_waits |=
            graph->call_flags[call] & (CALL_BLOCKS | CALL_RESUMES) || graph->call_needs[call].op != NO_ID;
    }
}

/* This holds for operations whose launch was not captured, too. */
static void follow_stream_order(arena *scratch, run_graph *graph)
{
    const gpu_op *ops = graph->ops->items;
    uint32_t *last = new_unset_ids(scratch, graph->ops->stream_count);
    for (uint32_t i = 0; i < graph->ops->count; i++) {
        uint32_t before = last[ops[i].stream];
        graph->op_needs[i] = (need_list){before, NO_ID};
        last[ops[i].stream] = before == NO_ID || ops[i].end_ns >= ops[before].end_ns ? i : before;
    }
}

/* The default stream, a graph's edges and room on the GPU leave no record but a late start. */
static void infer_order(builder *state)
{
    run_graph *graph = state->graph;
    for (uint32_t gpu = 0; gpu < graph->ops->gpu_count; gpu++) {
        for (size_t i = state->by_gpu.first[gpu]; i < state->by_gpu.first[gpu + 1]; i++) {
            uint32_t op = state->by_gpu.rows[i];
            int64_t start_ns = graph->ops->items[op].start_ns;
            int64_t since_ns = graph_last_need(graph, op).since_ns;
            if (since_ns < start_ns - USUAL_LATENCY_NS) {
                uint32_t ended = op_just_ended(state, gpu, i - state->by_gpu.first[gpu], since_ns, start_ns);
                add_need(state, &graph->op_needs[op], ended);
                graph->op_flags[op] |= ended != NO_ID ? NODE_INFERRED : 0;
            }
        }
    }
}

static void link_collectives(arena *scratch, builder *state)
{
    run_graph *graph = state->graph;
    const collective_matches *matches = profile_collectives(state->capture);
    if (matches->count == 0) {
        return;
    }
    graph->collective_count = matches->count;
    graph->collective_of = new_unset_ids(state->memory, graph->ops->count);
    graph->last_arrival = new_unset_ids(state->memory, matches->count);
    size_t *seen = NEW_ARRAY(scratch, size_t, graph->ops->gpu_count);
    for (uint32_t i = 0; i < graph->ops->count; i++) {
        const gpu_op *op = &graph->ops->items[i];
        uint32_t match = op_is_communication(op) ? matches->match_of[op->gpu][seen[op->gpu]++] : NO_ID;
        if (match != NO_ID) {
            graph->collective_of[i] = match;
            graph->last_arrival[match] = i;
        }
    }
}

static uint32_t gpu_of(const gpu_op *op, const void *unused)
{
    (void)unused;
    return op->gpu;
}

/* The two sides write to different members. */
static void prepare_side(void *context, size_t side, unsigned worker)
{
    (void)worker;
    builder *state = context;
    run_graph *graph = state->graph;
    if (side == 0) {
        graph_link_host(state->memory, state->capture, graph);
        return;
    }
    memset(graph->call_needs, 0xff, graph->calls->count * sizeof(need_list));
    state->by_gpu = ops_by_group(state->scratch, graph->ops, gpu_of, NULL, graph->ops->gpu_count);
    follow_stream_order(state->scratch, graph);
    index_calls(state);
    link_collectives(state->scratch, state);
}

static const void *build_graph(profile *capture, arena *memory)
{
    profile_require(capture, NEED_GRAPH);
    run_graph *graph = NEW(memory, run_graph);
    const op_table *ops = profile_ops(capture);
    const call_table *calls = profile_calls(capture);
    *graph = (run_graph){ops, calls, profile_launches(capture), profile_call_gpus(capture)};
    graph->op_needs = UNSET_ARRAY(memory, need_list, ops->count + 1);
    graph->call_needs = UNSET_ARRAY(memory, need_list, calls->count + 1);
    graph->previous_call = new_unset_ids(memory, calls->count);
    graph->op_flags = NEW_ARRAY(memory, uint8_t, ops->count + 1);
    graph->call_flags = NEW_ARRAY(memory, uint8_t, calls->count + 1);

    arena *scratch = arena_new(memory);
    builder state = {
        .memory = memory,
        .scratch = scratch,
        .capture = capture,
        .graph = graph,
        .streams = tallies_new(scratch, sizeof(frontier)),
        .events = tallies_new(scratch, sizeof(frontier)),
        .last_of_stream = new_unset_ids(scratch, ops->stream_count),
        .last_of_thread = new_unset_ids(scratch, profile_thread_count(capture)),
        .last_of_gpu = new_unset_ids(scratch, ops->gpu_count),
        .unsynced = NEW_ARRAY(scratch, index_vector, ops->gpu_count + 1),
        .submitted = NEW_ARRAY(scratch, index_vector, ops->gpu_count + 1),
    };
    parallel_for(NULL, 2, prepare_side, &state);
    follow_calls(&state);
    infer_order(&state);
    arena_free(scratch);
    return graph;
}

static const void *build_for_window(scope *within)
{
    static const char key;
    run_graph *graph = arena_copy(within->memory, profile_memo(within->capture, &key, build_graph), sizeof *graph);
    graph->begin_ns = within->window.start_ns;
    return graph;
}

const run_graph *scope_graph(scope *within)
{
    static const char key;
    return scope_memo(within, &key, build_for_window);
}
