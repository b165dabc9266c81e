/* Replays the host's calls in order. Each stream, event and GPU has a frontier: the operation that ends last among
 * those that anything ordered behind it must wait for. */
#include "analysis/dependencies.h"

#include "analysis/launches.h"
#include "analysis/syncs.h"
#include "base/tally.h"

typedef enum {
    OF_STREAM,
    OF_EVENT,
    OF_GPU,
} frontier_kind;

typedef struct {
    tally key;
    uint32_t op_plus_one;
} frontier;

typedef struct {
    profile *capture;
    const op_table *ops;
    const call_table *calls;
    const stored_tables *stored;
    tally_table frontiers;
    uint32_t *follows;
    uint32_t *awaits;
} replay;

static uint32_t later_op(const op_table *ops, uint32_t a, uint32_t b)
{
    if (a == NO_ID || b == NO_ID) {
        return a == NO_ID ? b : a;
    }
    return ops->items[b].end_ns >= ops->items[a].end_ns ? b : a;
}

static frontier *frontier_of(replay *state, frontier_kind kind, uint32_t process, uint64_t id)
{
    return tallies_get(&state->frontiers, pack_ids(kind, process), id);
}

static uint32_t frontier_op(replay *state, frontier_kind kind, uint32_t process, uint64_t id)
{
    return frontier_of(state, kind, process, id)->op_plus_one - 1; /* A new one's 0 wraps round to NO_ID. */
}

/* Returns the frontier's operation before the change. */
static uint32_t advance(replay *state, frontier_kind kind, uint32_t process, uint64_t id, uint32_t op)
{
    frontier *edge = frontier_of(state, kind, process, id);
    uint32_t before = edge->op_plus_one - 1;
    edge->op_plus_one = later_op(state->ops, before, op) + 1;
    return before;
}

static uint64_t stream_key(const gpu_columns *columns, uint32_t row)
{
    return pack_ids(columns->context[row], columns->stream[row]);
}

/* By call: its row in the table, or NO_ID. */
static uint32_t *rows_by_call(arena *memory, const replay *state, const stored_syncs *table)
{
    uint32_t *rows = new_unset_ids(memory, state->calls->count);
    for (size_t row = 0; row < table->rows.count; row++) {
        uint32_t call = call_of_record(state->capture, &table->gpu, row);
        if (call != NO_ID) {
            rows[call] = (uint32_t)row;
        }
    }
    return rows;
}

static void submit(replay *state, uint32_t index, uint32_t call)
{
    const gpu_op *op = &state->ops->items[index];
    const gpu_stream *stream = &state->ops->streams[op->stream];
    uint32_t before = advance(state, OF_STREAM, op->process, pack_ids(stream->context, stream->id), index);
    state->follows[index] = later_op(state->ops, state->follows[index], before < index ? before : NO_ID);
    advance(state, OF_GPU, op->process, op->gpu, index);
    state->awaits[call] = later_op(state->ops, state->awaits[call], index);
}

static void order_or_wait(replay *state, uint32_t call, uint32_t sync_row, uint32_t record_row, uint32_t gpu)
{
    const stored_syncs *syncs = &state->stored->syncs;
    const stored_syncs *records = &state->stored->event_records;
    uint32_t process = profile_thread(state->capture, state->calls->thread[call])->process;
    call_kind kind = state->calls->kind[call];
    if (record_row != NO_ID) {
        uint32_t op = frontier_op(state, OF_STREAM, process, stream_key(&records->gpu, record_row));
        frontier_of(state, OF_EVENT, process, (uint64_t)records->event[record_row])->op_plus_one = op + 1;
    } else if (kind == CALL_DEVICE_SYNC || kind == CALL_FREE) {
        state->awaits[call] = frontier_op(state, OF_GPU, process, gpu);
    } else if (sync_row != NO_ID && kind == CALL_STREAM_SYNC) {
        state->awaits[call] = frontier_op(state, OF_STREAM, process, stream_key(&syncs->gpu, sync_row));
    } else if (sync_row != NO_ID && kind == CALL_EVENT_SYNC) {
        state->awaits[call] = frontier_op(state, OF_EVENT, process, (uint64_t)syncs->event[sync_row]);
    } else if (sync_row != NO_ID && kind == CALL_STREAM_WAIT) {
        uint32_t op = frontier_op(state, OF_EVENT, process, (uint64_t)syncs->event[sync_row]);
        advance(state, OF_STREAM, process, stream_key(&syncs->gpu, sync_row), op);
    }
}

/* This holds for operations whose launch was not captured, too. */
static void follow_stream_order(arena *scratch, replay *state)
{
    uint32_t *last = new_unset_ids(scratch, state->ops->stream_count);
    for (uint32_t i = 0; i < state->ops->count; i++) {
        uint32_t stream = state->ops->items[i].stream;
        state->follows[i] = last[stream];
        last[stream] = later_op(state->ops, last[stream], i);
    }
}

/* A thread hands over when it falls silent and another that launches kernels goes on for more than one call. */
static uint32_t *link_host_order(arena *memory, arena *scratch, scope *within, const call_table *calls)
{
    const bool *blocking = scope_blocking_calls(within);
    size_t thread_count = profile_thread_count(within->capture);
    uint32_t *previous = new_unset_ids(memory, calls->count);
    uint32_t *next = new_unset_ids(scratch, calls->count);
    uint32_t *last = new_unset_ids(scratch, thread_count);
    bool *launches_kernels = NEW_ARRAY(scratch, bool, thread_count);
    VECTOR(uint32_t) chain = {0};
    for (uint32_t call = 0; call < calls->count; call++) {
        call_kind kind = calls->kind[call];
        uint32_t thread = calls->thread[call];
        if (blocking[call] || call_submits(kind) || kind == CALL_FREE) {
            previous[call] = last[thread];
            if (last[thread] != NO_ID) {
                next[last[thread]] = call;
            }
            last[thread] = call;
            launches_kernels[thread] |= kind == CALL_LAUNCH || kind == CALL_GRAPH_LAUNCH;
            VECTOR_PUSH(scratch, chain, call);
        }
    }
    uint32_t *last_of_process = new_unset_ids(scratch, profile_process_count(within->capture));
    for (size_t i = 0; i < chain.count; i++) {
        uint32_t call = chain.items[i];
        uint32_t thread = calls->thread[call];
        if (!launches_kernels[thread]) {
            continue;
        }
        uint32_t *latest = &last_of_process[profile_thread(within->capture, thread)->process];
        uint32_t other = *latest;
        if (other != NO_ID && calls->end_ns[other] <= calls->start_ns[call] &&
            (next[other] == NO_ID || next[other] > next[call])) {
            previous[call] = other;
        }
        *latest = call;
    }
    return previous;
}

dependencies dependencies_of(arena *memory, scope *within)
{
    profile *capture = within->capture;
    arena *scratch = arena_new(memory);
    replay state = {capture, profile_ops(capture), profile_calls(capture), profile_stored(capture, NEED_SYNCS),
                    tallies_new(scratch, sizeof(frontier))};
    state.follows = new_unset_ids(memory, state.ops->count);
    state.awaits = new_unset_ids(memory, state.calls->count);
    follow_stream_order(scratch, &state);
    row_buckets owned = bucket_rows(scratch, profile_launches(capture), state.ops->count, state.calls->count);
    const uint32_t *sync_rows = rows_by_call(scratch, &state, &state.stored->syncs);
    const uint32_t *record_rows = rows_by_call(scratch, &state, &state.stored->event_records);
    const uint32_t *gpu_of_call = scope_call_gpus(within);
    for (uint32_t call = 0; call < state.calls->count; call++) {
        for (size_t i = owned.first[call]; i < owned.first[call + 1]; i++) {
            submit(&state, owned.rows[i], call);
        }
        order_or_wait(&state, call, sync_rows[call], record_rows[call], gpu_of_call[call]);
    }
    dependencies found = {state.follows, state.awaits, link_host_order(memory, scratch, within, state.calls)};
    arena_free(scratch);
    return found;
}
