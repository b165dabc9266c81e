/* The replay. Operations and calls are taken in the order in which they started, and one time is kept for each;
 * an end that depends on others is worked out when something waits for it.
 *
 * A start keeps the delay that it had after the last thing that it waited for, and has the usual one after the rest. */
#include "analysis/replay/replay.h"

#include "analysis/host/launches.h"
#include "analysis/steps/steps.h"
#include "analysis/thresholds.h"
#include "base/collections/search.h"
#include "base/threads/task.h"
#include "platform/compiler.h"

enum {
    MOST_ERROR_PCT = 5, /* An unchanged replay that is further off predicts nothing. */
    WHOLE_STEPS_PCT = 98,
    SHORT_GAP_NS = SHORT_GAP_US * 1000,
    REMEMBERED_ENDS = 8192, /* Calls: enough for the queues of a few GPUs. */
};

typedef struct {
    int64_t end_ns;
    uint32_t call; /* Plus one. */
} known_end;

typedef struct {
    uint32_t first;
    uint32_t count;
} row_span;

typedef struct {
    const replay_changes *changes;
    const run_graph *graph;
    const gpu_op *ops;
    const call_table *calls;
    run_resource probed;
    int64_t now_ns; /* In the capture: all that started earlier has been replayed, or is before the window. */
    row_span played_ops;
    row_span played_calls;
    uint32_t next_op;
    int64_t *op_done_ns;    /* By played operation, up to that one: the end, if no other rank is waited for. */
    int64_t *call_shift_ns; /* By played call. */
    known_end *ends;        /* A launch's end is asked for twice: by the next call, and by its operation. */
    int64_t *arrival_ns;    /* By collective, so far. */
    int64_t *meeting_ns;    /* By MPI meeting: its last arrival, once asked for. */
    uint32_t *running;      /* By GPU: the latest operation that is no migration. */
    uint32_t latest_call;
} player;

replay_changes *replay_changes_new(arena *memory, scope *within)
{
    replay_changes *changes = NEW(memory, replay_changes);
    *changes = (replay_changes){memory, within, scope_graph(within)};
    return changes;
}

static ALWAYS_INLINE int64_t changed(const player *play, duration_kind kind, uint32_t index, int64_t length_ns,
                                     run_resource resource)
{
    float cut = cut_at(play->changes, kind, index);
    bool is_probed = play->probed != RESOURCE_NONE && resource == play->probed;
    if (!is_probed && cut == 0) {
        return length_ns;
    }
    double factor = 1 - (double)cut;
    if (is_probed) {
        factor -= PROBE_PCT / 100.0 * (factor - 1 + changeable_share(play->changes, kind, index));
    }
    double changed_ns = factor * (double)length_ns;
    return factor == 1 ? length_ns : (int64_t)(changed_ns < 1e15 ? changed_ns : 1e15);
}

static inline run_resource resource_of(const gpu_op *op)
{
    if (op_is_transfer(op)) {
        return RESOURCE_COPIES;
    }
    return op_is_communication(op) ? RESOURCE_COMMUNICATION : RESOURCE_COMPUTE;
}

static inline bool is_hidden(const player *play, const gpu_op *op)
{
    return ((play->changes->hides_copies && op->kind == OP_COPY && op->direction != COPY_DEVICE_TO_DEVICE) ||
            (play->changes->hides_communication && op_is_communication(op))) &&
           interval_touches(op_span(op), play->changes->within->window);
}

/* Of the operation's own time, as recorded. */
static inline int64_t inside_ns(const player *play, uint32_t index)
{
    return interval_length(interval_clip(graph_op_work(play->graph, index), play->changes->within->window));
}

static inline int64_t op_length(const player *play, uint32_t index)
{
    const gpu_op *op = &play->ops[index];
    int64_t length_ns = interval_length(graph_op_work(play->graph, index));
    return is_hidden(play, op) ? length_ns - inside_ns(play, index)
                               : changed(play, OF_OP_WORK, index, length_ns, resource_of(op));
}

/* What a stretch of the operation inside the window takes, if all its own time takes `length_ns`. */
static int64_t stretch_after(const player *play, uint32_t index, int64_t stretch_ns, int64_t length_ns)
{
    int64_t was_ns = inside_ns(play, index);
    int64_t now_ns = was_ns + length_ns - interval_length(graph_op_work(play->graph, index));
    return was_ns > 0 ? llround((double)stretch_ns / (double)was_ns * (double)max_i64(0, now_ns)) : 0;
}

static inline void place_op(player *play, uint32_t index, int64_t start_ns)
{
    play->op_done_ns[index - play->played_ops.first] = start_ns + op_length(play, index);
    play->next_op = index + 1;
}

static inline bool is_played(const player *play, uint32_t index)
{
    return index >= play->played_ops.first && index < play->next_op;
}

static int64_t op_start(const player *play, uint32_t index)
{
    return is_played(play, index) ? play->op_done_ns[index - play->played_ops.first] - op_length(play, index)
                                  : play->ops[index].start_ns;
}

static inline uint32_t collective_of(const player *play, uint32_t index)
{
    return play->graph->collective_of ? play->graph->collective_of[index] : NO_ID;
}

static int64_t op_end(const player *play, uint32_t index)
{
    const gpu_op *op = &play->ops[index];
    const run_graph *graph = play->graph;
    int64_t start_ns = op_start(play, index);
    uint32_t collective = collective_of(play, index);
    int64_t own_from_ns = graph_op_work(graph, index).start_ns;
    if (collective != NO_ID && own_from_ns == play->ops[graph->last_arrival[collective]].start_ns) {
        if (play->changes->ranks_are_free && own_from_ns > graph->begin_ns) {
            start_ns += max_i64(0, graph->begin_ns - op->start_ns);
        } else {
            start_ns = max_i64(start_ns, play->arrival_ns[collective]);
        }
    }
    return start_ns + op_length(play, index);
}

static int64_t op_progress(const player *play, uint32_t index, int64_t time_ns)
{
    const gpu_op *op = &play->ops[index];
    if (time_ns >= op->end_ns) {
        return op_end(play, index);
    }
    int64_t start_ns = op_start(play, index);
    if (time_ns <= op->start_ns) {
        return start_ns;
    }
    interval done = {graph_op_work(play->graph, index).start_ns, time_ns};
    if (time_ns < done.start_ns && !play->changes->ranks_are_free) {
        return start_ns + time_ns - op->start_ns; /* The last rank may not have been replayed yet. */
    }
    int64_t length_ns = op_length(play, index);
    int64_t done_inside_ns = interval_length(interval_clip(done, play->changes->within->window));
    return op_end(play, index) - length_ns + interval_length(done) - done_inside_ns +
           stretch_after(play, index, done_inside_ns, length_ns);
}

/* When the operation is as far along as it was at that instant of the capture. */
static inline int64_t op_reaches(const player *play, uint32_t index, int64_t time_ns)
{
    bool is_done = time_ns >= play->ops[index].end_ns && is_played(play, index) && collective_of(play, index) == NO_ID;
    return is_done ? play->op_done_ns[index - play->played_ops.first] : op_progress(play, index, time_ns);
}

static inline bool is_unblocked(const player *play, uint32_t call)
{
    return play->changes->is_unblocked && play->changes->is_unblocked[call];
}

/* `call` may be NO_ID. */
static inline int64_t call_shift(const player *play, uint32_t call)
{
    uint32_t place = call - play->played_calls.first;
    return place < play->played_calls.count ? play->call_shift_ns[place] : 0;
}

static inline int64_t call_start(const player *play, uint32_t call)
{
    return play->calls->start_ns[call] + call_shift(play, call);
}

static ALWAYS_INLINE int64_t call_end_unheld(const player *play, uint32_t call, int64_t ready_ns)
{
    const run_graph *graph = play->graph;
    interval work = graph_call_work(graph, call);
    if (graph->call_flags[call] & CALL_BLOCKS && is_unblocked(play, call)) {
        ready_ns = max_i64(ready_ns, min_i64(work.start_ns, graph->begin_ns));
    } else {
        for (need_list need = graph->call_needs[call]; need.op != NO_ID; need = needs_rest(graph, need)) {
            ready_ns = max_i64(ready_ns, op_reaches(play, need.op, work.end_ns));
        }
    }
    return ready_ns + changed(play, OF_CALL_WORK, call, interval_length(work), RESOURCE_HOST);
}

static int64_t find_call_end(const player *play, uint32_t call)
{
    int64_t ready_ns = call_start(play, call);
    if (play->graph->call_flags[call] & CALL_HELD) {
        uint32_t holder = graph_tie(play->graph, call)->holder;
        ready_ns = max_i64(ready_ns, call_end_unheld(play, holder, call_start(play, holder)));
    }
    return call_end_unheld(play, call, ready_ns);
}

static inline int64_t call_end(player *play, uint32_t call)
{
    known_end *known = &play->ends[call % REMEMBERED_ENDS];
    if (known->call != call + 1) {
        /* Once the call is over, all that it waited for has been replayed. */
        bool is_final = play->calls->end_ns[call] < play->now_ns;
        *known = (known_end){find_call_end(play, call), is_final ? call + 1 : 0};
    }
    return known->end_ns;
}

static int64_t last_arrival(player *play, uint32_t index)
{
    const mpi_meeting *meeting = &play->graph->meetings.items[index];
    if (play->meeting_ns[index] == NO_VALUE) {
        for (uint32_t i = 0; i < meeting->seat_count; i++) {
            const mpi_seat *seat = &play->graph->seats.items[meeting->first_seat + i];
            int64_t way_ns = seat->call.start_ns - play->calls->end_ns[seat->before];
            way_ns = changed(play, OF_HOST_WORK, seat->after, way_ns, RESOURCE_HOST);
            play->meeting_ns[index] = max_i64(play->meeting_ns[index], call_end(play, seat->before) + way_ns);
        }
    }
    return play->meeting_ns[index];
}

static void start_call(player *play, uint32_t call)
{
    const run_graph *graph = play->graph;
    uint32_t previous = graph->previous_call[call];
    interval work = graph_host_work(graph, call);
    play->latest_call = call;
    play->now_ns = work.end_ns;
    if (work.start_ns > work.end_ns) {
        play->call_shift_ns[call - play->played_calls.first] = call_shift(play, previous);
        return;
    }
    int64_t work_ns = interval_length(work);
    int64_t met_ns = NO_VALUE;
    if (graph->call_flags[call] & CALL_MEETS) {
        const mpi_seat *seat = &graph->seats.items[graph_tie(graph, call)->seat];
        interval wait = {seat->call.start_ns, graph->meetings.items[seat->meeting].last_start_ns};
        if (play->changes->ranks_are_free && wait.end_ns >= graph->begin_ns) {
            wait = interval_clip(wait, play->changes->within->window);
        } else {
            met_ns = last_arrival(play, seat->meeting) +
                     changed(play, OF_HOST_WORK, call, work.end_ns - wait.end_ns, RESOURCE_HOST);
        }
        work_ns -= interval_length(interval_clip(wait, work));
    }
    int64_t start_ns = previous == NO_ID ? work.start_ns : call_end(play, previous);
    if (graph->call_flags[call] & CALL_RESUMES) {
        const call_tie *tie = graph_tie(graph, call);
        start_ns += tie->awake_ns;
        if (is_unblocked(play, call)) {
            start_ns = max_i64(start_ns, min_i64(work.start_ns, graph->begin_ns));
            work_ns -= tie->waking_ns;
        } else {
            start_ns = max_i64(start_ns, op_reaches(play, tie->drained, work.start_ns));
        }
    }
    start_ns += changed(play, OF_HOST_WORK, call, work_ns, RESOURCE_HOST);
    play->call_shift_ns[call - play->played_calls.first] = max_i64(start_ns, met_ns) - work.end_ns;
}

/* A page moves when a kernel or the host touches it. */
static bool follow_toucher(player *play, uint32_t index, last_need last)
{
    const gpu_op *op = &play->ops[index];
    uint32_t kernel = play->running[op->gpu];
    if (kernel != NO_ID && play->ops[kernel].end_ns > op->start_ns) {
        place_op(play, index, op_reaches(play, kernel, op->start_ns));
        return true;
    }
    if (last.since_ns < op->start_ns - SHORT_GAP_NS) {
        place_op(play, index, op->start_ns + call_shift(play, play->latest_call));
        return true;
    }
    return false;
}

static void start_op(player *play, uint32_t index)
{
    const run_graph *graph = play->graph;
    const gpu_op *op = &play->ops[index];
    play->now_ns = op->start_ns;
    last_need last = graph_last_need(graph, index);
    int64_t launched_ns = graph_launched_ns(graph, index);
    if (launched_ns == NO_VALUE && op_is_migration(op) && follow_toucher(play, index, last)) {
        return;
    }
    int64_t start_ns = last.since_ns == NO_VALUE ? op->start_ns : NO_VALUE;
    int64_t delay_ns = last.since_ns == NO_VALUE ? 0 : op->start_ns - last.since_ns;
    /* Without its launch nothing explains a long wait, so it is left out, and shows as the replay's error. */
    delay_ns = launched_ns == NO_VALUE ? min_i64(delay_ns, SHORT_GAP_NS) : delay_ns;
    delay_ns = changed(play, OF_OP_DELAY, index, delay_ns, RESOURCE_LATENCY);
    if (launched_ns != NO_VALUE) {
        uint32_t call = graph->launches[index];
        start_ns = launched_ns == play->calls->end_ns[call] ? call_end(play, call) : call_start(play, call);
        start_ns += last.op == NO_ID ? delay_ns : min_i64(op->start_ns - launched_ns, LAUNCH_LATENCY_NS);
    }
    for (need_list need = graph->op_needs[index]; need.op != NO_ID; need = needs_rest(graph, need)) {
        int64_t gap_ns = max_i64(0, op->start_ns - play->ops[need.op].end_ns);
        gap_ns = need.op == last.op ? delay_ns : min_i64(gap_ns, QUEUED_LATENCY_NS);
        start_ns = max_i64(start_ns, op_reaches(play, need.op, op->start_ns) + gap_ns);
    }
    /* Work that left the window at its start would count as a gain. */
    start_ns = max_i64(start_ns, graph->begin_ns);
    place_op(play, index, start_ns);
    play->running[op->gpu] = op_is_migration(op) ? play->running[op->gpu] : index;
    if (collective_of(play, index) != NO_ID) {
        int64_t *arrival_ns = &play->arrival_ns[graph->collective_of[index]];
        *arrival_ns = max_i64(*arrival_ns, start_ns);
    }
}

/* The first operation after the window, of one GPU or of any in scope; or NO_ID. */
static uint32_t op_after_window(const player *play, op_list ops, const scoped_gpu *gpu, interval window)
{
    const scope *within = play->changes->within;
    uint32_t first = ops.count > 0 ? (uint32_t)(ops.items[ops.count - 1] - play->ops) : 0;
    for (uint32_t i = first; i < play->graph->ops->count; i++) {
        const gpu_op *op = &play->ops[i];
        if (op->start_ns >= window.end_ns && !op_is_migration(op) && (!gpu || op->gpu == gpu->index) &&
            scope_selects(within, op)) {
            return i;
        }
    }
    return NO_ID;
}

/* Nothing that starts later can move the window's end: the end of its work, and each GPU's next operation. */
static int64_t horizon_of(const player *play)
{
    const scope *within = play->changes->within;
    int64_t horizon_ns = within->window.end_ns;
    for (const scoped_gpu *gpu = within->gpus; gpu < within->gpus + within->gpu_count; gpu++) {
        uint32_t next = op_after_window(play, gpu->ops, gpu, within->window);
        horizon_ns = next == NO_ID ? horizon_ns : max_i64(horizon_ns, play->ops[next].start_ns);
    }
    return horizon_ns;
}

static int64_t start_of_op(const void *ops, size_t at)
{
    return ((const gpu_op *)ops)[at].start_ns;
}

/* What started before the window, or too late to move its end, keeps its recorded times. */
static void choose_played(player *play)
{
    const run_graph *graph = play->graph;
    size_t count = graph->ops->count;
    int64_t horizon_ns = horizon_of(play);
    size_t first = search_from(play->ops, count, start_of_op, graph->begin_ns, 0);
    size_t end = first;
    for (; end < count && play->ops[end].start_ns <= play->changes->within->window.end_ns; end++) {
        horizon_ns = max_i64(horizon_ns, play->ops[end].end_ns);
    }
    end = search_from(play->ops, count, start_of_op, horizon_ns + 1, end);
    play->played_ops = (row_span){(uint32_t)first, (uint32_t)(end - first)};
    first = first_at_least(play->calls->start_ns, 0, play->calls->count, graph->begin_ns);
    end = first_at_least(play->calls->start_ns, first, play->calls->count, horizon_ns + 1);
    play->played_calls = (row_span){(uint32_t)first, (uint32_t)(end - first)};
}

static void play_all(player *play)
{
    const run_graph *graph = play->graph;
    row_span ops = play->played_ops;
    for (size_t collective = 0; collective < graph->collective_count; collective++) {
        uint32_t last = graph->last_arrival[collective];
        play->arrival_ns[collective] = last < ops.first ? play->ops[last].start_ns : NO_VALUE;
    }
    uint32_t call = play->played_calls.first;
    for (uint32_t op = ops.first; op < ops.first + ops.count; op++) {
        for (; call < play->calls->count && play->calls->start_ns[call] <= play->ops[op].start_ns; call++) {
            if (graph->call_flags[call] & CALL_IN_GRAPH) {
                start_call(play, call);
            }
        }
        start_op(play, op);
        if (op % ROWS_PER_SPAN == 0) {
            task_check();
        }
    }
}

/* Where the window's end moves to: with the last work in it, or in a gap, to as long before the next work as it was. */
static int64_t window_end(const player *play, op_list ops, const scoped_gpu *gpu, interval window)
{
    while (ops.count > 0 && ops.items[ops.count - 1]->start_ns >= window.end_ns) {
        ops.count--;
    }
    int64_t was_ns = window.start_ns;
    int64_t now_ns = window.start_ns;
    for (size_t i = 0; i < ops.count; i++) {
        if (!op_is_migration(ops.items[i])) {
            was_ns = max_i64(was_ns, min_i64(ops.items[i]->end_ns, window.end_ns));
            now_ns = max_i64(now_ns, op_reaches(play, (uint32_t)(ops.items[i] - play->ops), window.end_ns));
        }
    }
    uint32_t next = was_ns < window.end_ns ? op_after_window(play, ops, gpu, window) : NO_ID;
    if (next == NO_ID) {
        return now_ns + window.end_ns - was_ns;
    }
    return max_i64(now_ns, op_start(play, next) - (play->ops[next].start_ns - window.end_ns));
}

double steps_in_window(scope *within)
{
    const run_steps *steps = scope_steps(within);
    int64_t window_ns = interval_length(within->window);
    int64_t steady_ns = interval_length(interval_clip(steps->job.steady_window, within->window));
    /* Not the job's own mean, which counts a stall twice if it falls in different steps on two GPUs. */
    double mean_ns = 0;
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        mean_ns = steps->gpus[gpu].steady.count > 0 ? fmax(mean_ns, steps->gpus[gpu].steady.mean) : mean_ns;
    }
    bool is_whole = mean_ns > 0 && percent_of(steady_ns, window_ns) >= WHOLE_STEPS_PCT;
    return is_whole ? (double)window_ns / mean_ns : (double)NAN;
}

static int64_t median_rank_end(arena *scratch, const player *play)
{
    scope *within = play->changes->within;
    const run_steps *steps = scope_steps(within);
    bool is_steps = !isnan(steps_in_window(within));
    int64_t *ends_ns = NEW_ARRAY(scratch, int64_t, within->gpu_count);
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        /* The job's window also holds the start of an early rank's next step. */
        bool has_own = is_steps && steps->gpus[gpu].steady.count == steps->job.steady.count;
        interval own = has_own ? interval_clip(steps->gpus[gpu].steady_window, within->window) : within->window;
        ends_ns[gpu] =
            window_end(play, within->gpus[gpu].ops, &within->gpus[gpu], own) - own.start_ns + within->window.start_ns;
    }
    return select_rank(ends_ns, within->gpu_count, (within->gpu_count - 1) / 2);
}

/* How long a GPU's link is busy with what was hidden: each direction carries one transfer at a time. */
static int64_t hidden_work_ns(const player *play, op_list ops, run_resource resource)
{
    union_meter busy[COPY_DIRECTION_COUNT];
    for (size_t lane = 0; lane < COPY_DIRECTION_COUNT; lane++) {
        busy[lane] = NEW_UNION_METER;
    }
    int64_t lane_ns[COPY_DIRECTION_COUNT] = {0};
    int64_t most_ns = 0;
    for (size_t i = 0; i < ops.count; i++) {
        const gpu_op *op = ops.items[i];
        if (resource_of(op) == resource && is_hidden(play, op)) {
            uint32_t index = (uint32_t)(op - play->ops);
            size_t lane = op->kind == OP_COPY ? op->direction : 0;
            int64_t before_ns = busy[lane].length_ns;
            union_meter_add(&busy[lane],
                            interval_clip(graph_op_work(play->graph, index), play->changes->within->window));
            int64_t length_ns =
                changed(play, OF_OP_WORK, index, interval_length(graph_op_work(play->graph, index)), resource);
            lane_ns[lane] += stretch_after(play, index, busy[lane].length_ns - before_ns, length_ns);
            most_ns = max_i64(most_ns, lane_ns[lane]);
        }
    }
    return most_ns;
}

static gpu_budget budget_after(arena *scratch, const player *play, op_list ops, interval window)
{
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, ops.count + 1);
    for (size_t i = 0; i < ops.count; i++) {
        uint32_t index = (uint32_t)(ops.items[i] - play->ops);
        order[i] = (keyed_row){op_start(play, index), index};
    }
    sort_keyed_rows(scratch, order, ops.count);
    budget_meter meter = budget_meter_new(window);
    for (size_t i = 0; i < ops.count; i++) {
        gpu_op moved = play->ops[order[i].row];
        moved.start_ns = order[i].key;
        /* What it did after the window as recorded stays out, like the operations that began then. */
        moved.end_ns = op_progress(play, order[i].row, play->changes->within->window.end_ns);
        if (interval_touches(op_span(&moved), window)) {
            budget_meter_add(&meter, &moved);
        }
    }
    gpu_budget budget = budget_measured(&meter);
    /* Hidden transfers show again where there is too little else to hide them. */
    int64_t shown_ns = hidden_work_ns(play, ops, RESOURCE_COMMUNICATION) - budget.compute_ns - budget.exposed_comm_ns;
    shown_ns = min_i64(max_i64(0, shown_ns), budget.idle_ns);
    budget.exposed_comm_ns += shown_ns;
    budget.idle_ns -= shown_ns;
    shown_ns = hidden_work_ns(play, ops, RESOURCE_COPIES) - (budget.window_ns - budget.idle_ns);
    shown_ns = min_i64(max_i64(0, shown_ns), budget.idle_ns);
    budget.exposed_copy_ns += shown_ns;
    budget.idle_ns -= shown_ns;
    return budget;
}

static int64_t *unknown_times(arena *scratch, size_t count)
{
    int64_t *times_ns = UNSET_ARRAY(scratch, int64_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        times_ns[i] = NO_VALUE;
    }
    return times_ns;
}

replay_outcome replay_run(arena *memory, const replay_changes *changes, run_resource probed, bool wants_budgets)
{
    const run_graph *graph = changes->graph;
    const scope *within = changes->within;
    arena *scratch = arena_new(memory);
    player play = {
        .changes = changes,
        .graph = graph,
        .ops = graph->ops->items,
        .calls = graph->calls,
        .ends = NEW_ARRAY(scratch, known_end, REMEMBERED_ENDS),
        .arrival_ns = UNSET_ARRAY(scratch, int64_t, graph->collective_count + 1),
        .meeting_ns = unknown_times(scratch, graph->meetings.count),
        .running = new_unset_ids(scratch, graph->ops->gpu_count),
        .latest_call = NO_ID,
        .probed = probed,
    };
    choose_played(&play);
    play.op_done_ns = UNSET_ARRAY(scratch, int64_t, play.played_ops.count);
    play.call_shift_ns = NEW_ARRAY(scratch, int64_t, play.played_calls.count);
    play_all(&play);
    interval window = within->window;
    bool has_ranks = within->gpu_count > 1 && (graph->collective_count > 0 || graph->meetings.count > 0);
    window.end_ns = changes->ranks_are_free && has_ranks ? median_rank_end(scratch, &play)
                                                         : window_end(&play, within->ops, NULL, window);
    for (size_t gpu = 0; (changes->hides_copies || changes->hides_communication) && gpu < within->gpu_count; gpu++) {
        int64_t least_ns = max_i64(hidden_work_ns(&play, within->gpus[gpu].ops, RESOURCE_COPIES),
                                   hidden_work_ns(&play, within->gpus[gpu].ops, RESOURCE_COMMUNICATION));
        window.end_ns = max_i64(window.end_ns, window.start_ns + least_ns);
    }
    replay_outcome outcome = {interval_length(window)};
    outcome.budgets = wants_budgets ? NEW_ARRAY(memory, gpu_budget, within->gpu_count + 1) : NULL;
    for (size_t gpu = 0; wants_budgets && gpu < within->gpu_count; gpu++) {
        outcome.budgets[gpu] = budget_after(scratch, &play, within->gpus[gpu].ops, window);
    }
    arena_free(scratch);
    return outcome;
}

static const void *build_fidelity(scope *within)
{
    replay_fidelity *fidelity = NEW(within->memory, replay_fidelity);
    const replay_changes *none = replay_changes_new(within->memory, within);
    const run_graph *graph = none->graph;
    int64_t window_ns = interval_length(within->window);
    int64_t counts[2] = {0, 0}; /* Without and with a launch. */
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        op_list ops = within->gpus[gpu].ops;
        int64_t busy_until_ns = within->window.start_ns;
        int64_t unexplained_ns = 0;
        for (size_t i = 0; i < ops.count; i++) {
            const gpu_op *op = ops.items[i];
            uint32_t index = (uint32_t)(op - graph->ops->items);
            counts[graph_launched_ns(graph, index) != NO_VALUE] += !op_is_migration(op);
            if (op->start_ns - busy_until_ns > SHORT_GAP_NS) {
                int64_t delay_ns = op->start_ns - max_i64(busy_until_ns, graph_last_need(graph, index).since_ns);
                unexplained_ns += delay_ns > SHORT_GAP_NS ? delay_ns : 0;
            }
            busy_until_ns = max_i64(busy_until_ns, op->end_ns);
        }
        fidelity->unexplained_pct = fmax(fidelity->unexplained_pct, percent_of(unexplained_ns, window_ns));
    }
    fidelity->launched_pct = percent_of(counts[1], counts[0] + counts[1]);
    fidelity->window_ns = replay_run(within->memory, none, RESOURCE_NONE, false).window_ns;
    fidelity->error_pct = fabs(percent_of(fidelity->window_ns - window_ns, window_ns));
    fidelity->can_predict = fidelity->launched_pct >= ENOUGH_LAUNCHES_PCT && fidelity->error_pct <= MOST_ERROR_PCT;
    return fidelity;
}

const replay_fidelity *scope_replay_fidelity(scope *within)
{
    static const char key;
    return scope_memo(within, &key, build_fidelity);
}
