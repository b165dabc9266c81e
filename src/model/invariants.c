/* Holds the GPU operations to their invariants: a stream runs in order, nothing runs before its launch, and
 * nothing ends after a sync that waited for it. */
#include "base/threads/task.h"
#include "model/derive.h"

enum {
    /* Dependent launches overlap their neighbours, but do not begin and end inside them by the dozen. */
    MOST_SPANNED = 32,
    /* The profiler maps the GPU's clock to the host's no better than this. */
    CLOCK_SLACK_NS = 10000,
    /* An idle GPU starts work sooner than this after its launch. */
    SLOWEST_START_NS = 200000,
    /* Fewer early operations than this are strays, unless the clock timed nothing else that was launched. */
    CLOCK_WITNESSES = 3,
};

/* One process's work on one GPU: the profiler maps each such pair's clock separately. */
typedef struct {
    size_t launched;
    size_t witnesses;
    int64_t lag_ns;
    int64_t quickest_start_ns; /* The least time from a launch to its start; INT64_MAX without launches. */
    size_t overruns;
    int64_t lead_ns;
    anomaly found[ANOMALY_KIND_COUNT];
} gpu_clock;

typedef struct {
    op_table *table;
    gpu_op *ops;
    uint32_t *call_of_op;
    const call_table *calls;
    VECTOR(gpu_clock) clocks;
    uint32_t *clock_of_stream;
    int64_t *start_ns; /* By operation, once repaired; NO_VALUE for a rejected one. */
} audit;

/* How long before its launch call began the operation started. */
static int64_t early_ns(const audit *check, size_t op)
{
    uint32_t call = check->call_of_op[op];
    return call == NO_ID ? 0 : check->calls->start_ns[call] - check->ops[op].start_ns;
}

/* Page migrations are the driver's, and belong to no stream. */
static bool runs_in_order(const audit *check, const gpu_op *op)
{
    return check->table->streams[op->stream].id != NO_ID &&
           !(op->kind == OP_COPY && op->direction >= COPY_UNIFIED_TO_DEVICE);
}

static gpu_clock *clock_of(const audit *check, size_t op)
{
    return &check->clocks.items[check->clock_of_stream[check->ops[op].stream]];
}

/* Whether anything is early or out of order. Most captures cost no more than this pass. */
static bool survey(const audit *check, arena *scratch)
{
    int64_t *busy_until_ns = NEW_ARRAY(scratch, int64_t, check->table->stream_count);
    for (size_t stream = 0; stream < check->table->stream_count; stream++) {
        busy_until_ns[stream] = INT64_MIN;
    }
    bool is_suspect = false;
    for (size_t i = 0; i < check->table->count; i++) {
        const gpu_op *op = &check->ops[i];
        if (check->call_of_op[i] != NO_ID) {
            gpu_clock *clock = clock_of(check, i);
            clock->quickest_start_ns = min_i64(clock->quickest_start_ns, -early_ns(check, i));
            is_suspect |= early_ns(check, i) > CLOCK_SLACK_NS;
        }
        if (runs_in_order(check, op)) {
            is_suspect |= op->end_ns <= busy_until_ns[op->stream];
            busy_until_ns[op->stream] = op->end_ns;
        }
    }
    return is_suspect;
}

static bool may_lead(const gpu_clock *clock)
{
    return clock->quickest_start_ns > SLOWEST_START_NS && clock->quickest_start_ns != INT64_MAX;
}

/* A queue that never empties also delays every start. Only a sync can tell that from a clock's lead. */
static void measure_leads(profile *capture, const audit *check, row_buckets streams, arena *scratch)
{
    sync_overruns overruns = find_sync_overruns(capture, streams, scratch);
    for (size_t i = 0; i < overruns.count; i++) {
        gpu_clock *clock = &check->clocks.items[check->clock_of_stream[overruns.items[i].stream]];
        int64_t late_ns = overruns.items[i].late_ns;
        if (may_lead(clock) && late_ns > CLOCK_SLACK_NS && late_ns <= clock->quickest_start_ns + CLOCK_SLACK_NS) {
            clock->overruns++;
            clock->lead_ns = max_i64(clock->lead_ns, min_i64(late_ns, clock->quickest_start_ns));
        }
    }
}

static anomaly *note(const audit *check, anomaly_kind kind, size_t index)
{
    const gpu_op *op = &check->ops[index];
    anomaly *found = &clock_of(check, index)->found[kind];
    if (found->count == 0) {
        *found = (anomaly){kind, op->gpu, op->process, .starts = EMPTY_SPAN};
    }
    found->count++;
    found->starts = interval_hull(found->starts, (interval){op->start_ns, op->start_ns + 1});
    return found;
}

/* The nodes of one graph launch may run side by side under one stream's number. */
static bool spans_its_stream(const audit *check, row_list stream, size_t at)
{
    const gpu_op *op = &check->ops[stream.items[at]];
    size_t spanned = 0;
    for (size_t i = at + 1; i < min_size(stream.count, at + 2 * (size_t)MOST_SPANNED); i++) {
        const gpu_op *later = &check->ops[stream.items[i]];
        if (later->start_ns >= op->end_ns) {
            break;
        }
        bool is_same_launch = op->correlation != 0 && later->correlation == op->correlation;
        spanned += later->end_ns < op->end_ns && !is_same_launch && runs_in_order(check, later);
    }
    return spanned >= MOST_SPANNED && runs_in_order(check, op);
}

static bool repeats(const audit *check, size_t op, size_t previous)
{
    uint32_t call = check->call_of_op[op];
    const gpu_op *a = &check->ops[op];
    const gpu_op *b = &check->ops[previous];
    return a->start_ns == b->start_ns && a->end_ns == b->end_ns && a->name == b->name && call != NO_ID &&
           call == check->call_of_op[previous] && check->calls->kind[call] == CALL_LAUNCH;
}

/* A lagging clock keeps a stream in the order of its launches. An operation that runs ahead of earlier launches has
 * the wrong call or the wrong time, and is no witness to a lag. */
static void check_stream(const audit *check, row_list stream)
{
    int64_t later_launched_by_ns = INT64_MAX;
    for (size_t at = stream.count; at-- > 0;) {
        size_t op = stream.items[at];
        uint32_t call = check->call_of_op[op];
        if (at > 0 && repeats(check, op, stream.items[at - 1])) {
            note(check, ANOMALY_DUPLICATE, op);
            check->start_ns[op] = NO_VALUE;
        } else if (spans_its_stream(check, stream, at)) {
            note(check, ANOMALY_OVERLONG, op);
            check->start_ns[op] = NO_VALUE;
        } else if (call != NO_ID) {
            gpu_clock *clock = clock_of(check, op);
            clock->launched++;
            if (early_ns(check, op) > CLOCK_SLACK_NS && check->calls->start_ns[call] <= later_launched_by_ns) {
                clock->witnesses++;
                clock->lag_ns = max_i64(clock->lag_ns, early_ns(check, op));
            }
            later_launched_by_ns = min_i64(later_launched_by_ns, check->calls->end_ns[call]);
        }
    }
}

typedef struct {
    const audit *check;
    row_buckets ops_by_stream;
    row_buckets streams_by_clock;
} stream_checks;

static void check_streams_of_clock(void *context, size_t clock, unsigned worker)
{
    (void)worker;
    const stream_checks *job = context;
    row_list streams = bucket_list(job->streams_by_clock, clock);
    for (size_t i = 0; i < streams.count; i++) {
        check_stream(job->check, bucket_list(job->ops_by_stream, streams.items[i]));
    }
}

/* The least shift that restores the invariants. It falls short by the latency of the quickest launch or sync. */
static int64_t shift_of(const gpu_clock *clock)
{
    if (clock->witnesses > 0 && clock->witnesses >= min_size(CLOCK_WITNESSES, clock->launched)) {
        return clock->lag_ns;
    }
    return clock->overruns >= CLOCK_WITNESSES ? -clock->lead_ns : 0;
}

static void place_after_launch(const audit *check, size_t op)
{
    int64_t shift_ns = shift_of(clock_of(check, op));
    if (shift_ns != 0) {
        check->ops[op].start_ns += shift_ns;
        check->ops[op].end_ns += shift_ns;
        note(check, shift_ns > 0 ? ANOMALY_CLOCK_BEHIND : ANOMALY_CLOCK_AHEAD, op)->shift_ns = shift_ns;
    }
    if (early_ns(check, op) > CLOCK_SLACK_NS) {
        note(check, ANOMALY_WRONG_LAUNCH, op);
        check->call_of_op[op] = NO_ID;
    }
    check->start_ns[op] = check->ops[op].start_ns;
}

static void repair(profile *capture, const audit *check, arena *scratch)
{
    op_table *table = check->table;
    size_t count = table->count;
    bool has_moved = false;
    table->span = EMPTY_SPAN;
    for (size_t i = 0; i < count; i++) {
        const gpu_op *op = &check->ops[i];
        if (check->start_ns[i] == NO_VALUE) {
            table->count--;
            table->count_by_kind[op->kind]--;
            table->rejected++;
            table->rejected_by_kind[op->kind]++;
        } else {
            place_after_launch(check, i);
            has_moved |= shift_of(clock_of(check, i)) != 0;
            table->span = interval_hull(table->span, op_span(op));
        }
    }
    if (has_moved || table->count < count) {
        sorted_rows order = sort_by_column(scratch, check->start_ns, count);
        table->items = column_reorder(capture->memory, capture->memory, check->ops, count, sizeof(gpu_op), order);
        capture->call_of_op =
            column_reorder(capture->memory, capture->memory, check->call_of_op, count, sizeof(uint32_t), order);
    }
}

static void find_clocks(audit *check, arena *scratch)
{
    size_t stream_count = check->table->stream_count;
    key_index known = {.memory = scratch};
    check->clock_of_stream = NEW_ARRAY(scratch, uint32_t, stream_count);
    for (size_t stream = 0; stream < stream_count; stream++) {
        const gpu_stream *own = &check->table->streams[stream];
        check->clock_of_stream[stream] = key_index_add(&known, own->gpu, own->process);
        if (check->clock_of_stream[stream] == check->clocks.count) {
            VECTOR_PUSH(scratch, check->clocks, (gpu_clock){.quickest_start_ns = INT64_MAX});
        }
    }
}

static uint32_t stream_of(const gpu_op *op, const void *unused)
{
    (void)unused;
    return op->stream;
}

void enforce_invariants(profile *capture, arena *scratch)
{
    const call_table *calls = profile_calls(capture);
    op_table *table = &capture->ops;
    /* Nothing else can see the operations yet. */
    audit check = {table, (gpu_op *)table->items, derive_launches(capture, scratch), calls};
    capture->call_of_op = check.call_of_op;
    capture->op_anomalies = (anomaly_list){0};
    anomalies_add_total(capture->memory, &capture->op_anomalies, ANOMALY_OP_TIMES, table->rejected);
    find_clocks(&check, scratch);
    bool is_suspect = survey(&check, scratch);
    bool any_may_lead = false;
    for (size_t clock = 0; clock < check.clocks.count; clock++) {
        any_may_lead |= may_lead(&check.clocks.items[clock]);
    }
    if (!is_suspect && !any_may_lead) {
        return;
    }
    check.start_ns = NEW_ARRAY(scratch, int64_t, table->count);
    row_buckets streams = ops_by_group(scratch, table, stream_of, NULL, table->stream_count);
    row_buckets by_clock = bucket_rows(scratch, check.clock_of_stream, table->stream_count, check.clocks.count);
    parallel_for(NULL, check.clocks.count, check_streams_of_clock, &(stream_checks){&check, streams, by_clock});
    if (any_may_lead) {
        measure_leads(capture, &check, streams, scratch);
    }
    repair(capture, &check, scratch);
    for (int kind = 0; kind < ANOMALY_KIND_COUNT; kind++) {
        for (size_t clock = 0; clock < check.clocks.count; clock++) {
            if (check.clocks.items[clock].found[kind].count > 0) {
                VECTOR_PUSH(capture->memory, capture->op_anomalies, check.clocks.items[clock].found[kind]);
            }
        }
    }
}
