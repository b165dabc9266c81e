/* Steps from the order of kernel names. Times play no part, so pauses cannot make steps.
 *
 * The distances between the occurrences of a rare kernel suggest a period; it is accepted if most of the sequence
 * equals itself shifted by that much. Of several periods the longest wins, because layers repeat within a step. */
#include "analysis/steps/step_search.h"
#include "base/threads/task.h"

enum {
    MIN_REPEATS = 5,
    MAX_ANCHORS = 24,
    MAX_STRIDE = 16, /* Occurrences of the anchor in one step. */
    MAX_OCCASIONAL_KERNELS = 3,
};

static const double occasional_time_share = 0.01;

/* Tried in this order: the order of kernels on one stream never varies, while that between streams can. */
typedef enum {
    BUSIEST_STREAM,
    WITH_COMMUNICATION,
    WHOLE_GRAPHS,
    ALL_KERNELS,
} selection;

typedef struct {
    const gpu_op **ops;
    uint32_t *names; /* Numbered by first appearance. */
    size_t count;
    size_t name_count;
    row_buckets places; /* By name. */
} sequence;

typedef struct {
    uint32_t anchor;
    size_t stride;
    size_t length; /* Kernels in a step; 0 if there is no period. */
    size_t repeats;
    size_t first; /* Where the first whole repeat has its anchor. */
    size_t names; /* Distinct kernels in a step. */
    const bool *has_name;
} period;

static uint32_t busiest_stream(arena *scratch, const gpu_op *ops, const step_lane *lane)
{
    key_index streams = {.memory = scratch};
    VECTOR(int64_t) busy_ns = {0};
    uint32_t best = NO_ID;
    for (size_t i = 0; i < lane->ops.count; i++) {
        const gpu_op *op = &ops[lane->ops.items[i]];
        if (op_is_compute(op)) {
            uint32_t index = key_index_add(&streams, op->stream, 0);
            if (index == busy_ns.count) {
                VECTOR_PUSH(scratch, busy_ns, 0);
            }
            busy_ns.items[index] = add_saturating(busy_ns.items[index], op_duration(op));
            best = best == NO_ID || busy_ns.items[index] > busy_ns.items[best] ? index : best;
        }
    }
    return best == NO_ID ? NO_ID : (uint32_t)streams.keys.items[best].first;
}

static bool is_chosen(const gpu_op *op, selection chosen, uint32_t stream)
{
    if (chosen == WHOLE_GRAPHS) {
        return op->kind == OP_GRAPH;
    }
    return !op_is_transfer(op) &&
           (chosen == ALL_KERNELS || op->stream == stream || (chosen == WITH_COMMUNICATION && op_is_communication(op)));
}

/* Empty unless it holds at least a third of the lane's compute time. */
static sequence sequence_of(arena *scratch, profile *capture, const step_lane *lane, selection chosen, uint32_t stream)
{
    const gpu_op *ops = profile_ops(capture)->items;
    double balance_ns = 0;
    sequence all = {UNSET_ARRAY(scratch, const gpu_op *, lane->ops.count),
                    UNSET_ARRAY(scratch, uint32_t, lane->ops.count)};
    key_index names = {.memory = scratch};
    for (size_t i = 0; i < lane->ops.count; i++) {
        const gpu_op *op = &ops[lane->ops.items[i]];
        bool wanted = is_chosen(op, chosen, stream);
        balance_ns += op_is_compute(op) ? (double)op_duration(op) * (wanted ? 2 : -1) : 0;
        if (wanted) {
            all.ops[all.count] = op;
            all.names[all.count++] =
                key_index_add(&names, op->name, op->kind == OP_GRAPH ? profile_graph_of(capture, op) : 0);
        }
    }
    all.count = balance_ns >= 0 ? all.count : 0;
    all.name_count = names.keys.count;
    all.places = bucket_rows(scratch, all.names, all.count, all.name_count);
    return all;
}

static row_list places_of(const sequence *all, uint32_t name)
{
    return bucket_list(all->places, name);
}

/* Whether the `length` kernels from `start` come again straight after, give or take one in ten. */
static bool repeats_at(const sequence *all, size_t start, size_t length)
{
    size_t compared = min_size(length, all->count - start - length);
    size_t differing = 0;
    for (size_t i = 0; i < compared; i++) {
        differing += all->names[start + i] != all->names[start + length + i];
    }
    return 10 * differing <= compared;
}

static period try_period(arena *scratch, const sequence *all, uint32_t anchor, size_t stride)
{
    row_list places = places_of(all, anchor);
    size_t count = (places.count - 1) / stride;
    int64_t *lengths = NEW_ARRAY(scratch, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        lengths[i] = places.items[(i + 1) * stride] - places.items[i * stride];
    }
    period result = {anchor, stride, (size_t)select_rank(lengths, count, count / 2)};
    arena_release(scratch, lengths, count, sizeof *lengths);
    for (size_t i = 0; i < count; i++) {
        size_t start = places.items[i * stride];
        if (places.items[(i + 1) * stride] - start == result.length && repeats_at(all, start, result.length)) {
            result.first = result.repeats++ == 0 ? start : result.first;
        }
    }
    result.repeats++; /* The last has none after it to compare with. */
    if (result.repeats < MIN_REPEATS || 10 * result.repeats * result.length < 6 * all->count) {
        return (period){0};
    }
    bool *seen = NEW_ARRAY(scratch, bool, all->name_count);
    for (size_t i = result.first; i < result.first + result.length; i++) {
        result.names += !seen[all->names[i]];
        seen[all->names[i]] = true;
    }
    result.has_name = seen;
    /* One kernel run over and over is a loop, unless it is a whole graph. */
    return result.names > 1 || all->ops[result.first]->kind == OP_GRAPH ? result : (period){0};
}

/* A longer period that only adds an occasional kernel or two (logging, a convergence test) is not the step. */
static bool only_adds_occasional_work(const sequence *all, const period *longer, const period *shorter)
{
    double extra_ns = 0;
    double total_ns = 0;
    for (size_t i = longer->first; i < longer->first + longer->length; i++) {
        total_ns += (double)op_duration(all->ops[i]);
        extra_ns += shorter->has_name[all->names[i]] ? 0 : (double)op_duration(all->ops[i]);
    }
    return longer->length >= 3 * shorter->length && longer->names <= shorter->names + MAX_OCCASIONAL_KERNELS &&
           extra_ns <= occasional_time_share * total_ns;
}

static period find_period(arena *scratch, const sequence *all)
{
    keyed_row *rarest = NEW_ARRAY(scratch, keyed_row, all->name_count);
    for (uint32_t name = 0; name < all->name_count; name++) {
        rarest[name] = (keyed_row){(int64_t)places_of(all, name).count, name};
    }
    sort_keyed_rows(scratch, rarest, all->name_count);
    period best = {0};
    size_t tried = 0;
    for (size_t i = 0; i < all->name_count && tried < MAX_ANCHORS; i++) {
        size_t occurrences = (size_t)rarest[i].key;
        bool like_two_before = i >= 2 && rarest[i - 2].key == rarest[i].key;
        if (occurrences < MIN_REPEATS || like_two_before) {
            continue;
        }
        tried++;
        task_check();
        period next = {0};
        for (size_t stride = 1; stride <= MAX_STRIDE && !next.length && occurrences >= MIN_REPEATS * stride; stride++) {
            next = try_period(scratch, all, rarest[i].row, stride);
        }
        if (next.length && (!best.length || only_adds_occasional_work(all, &best, &next))) {
            best = next;
        }
    }
    return best;
}

static void add_step(arena *memory, found_steps *found, const sequence *all, size_t first, size_t end)
{
    found_step step = {op_span(all->ops[first]), end - first, NO_VALUE, NO_ID, false};
    for (size_t i = first; i < end; i++) {
        step.work.end_ns = max_i64(step.work.end_ns, all->ops[i]->end_ns);
    }
    VECTOR_PUSH(memory, found->steps, step);
}

/* Steps begin where the repetition does, `lead` kernels before their anchor. */
static void cut_at_anchors(arena *memory, found_steps *found, const sequence *all, const period *beat)
{
    size_t matching = 0;
    while (matching < beat->first &&
           all->names[beat->first - matching - 1] == all->names[beat->first - matching - 1 + beat->length]) {
        matching++;
    }
    size_t lead = matching % beat->length;
    row_list places = places_of(all, beat->anchor);
    for (size_t i = 0; i < places.count; i += beat->stride) {
        size_t first = places.items[i] - min_size(lead, places.items[i]);
        size_t next = i + beat->stride < places.count ? places.items[i + beat->stride] : 0;
        size_t end = next ? next - min_size(lead, next) : min_size(first + beat->length, all->count);
        if (end > first) {
            add_step(memory, found, all, first, end);
        }
    }
}

static void cut_at_marker(arena *memory, found_steps *found, profile *capture, const sequence *all, const char *marker)
{
    for (uint32_t name = 0; name < all->name_count && found->steps.count == 0; name++) {
        row_list places = places_of(all, name);
        if (text_contains_folded(profile_text(capture, all->ops[places.items[0]]->name), marker)) {
            size_t usual = places.count > 1 ? places.items[places.count - 1] - places.items[places.count - 2] : 0;
            period beat = {name, 1, usual ? usual : all->count};
            cut_at_anchors(memory, found, all, &beat);
        }
    }
}

/* The last step also owns what its other streams run until they pause or the next would have begun. */
static void extend_last_step(found_steps *found, const gpu_op *ops, const step_lane *lane)
{
    found_step *last = &found->steps.items[found->steps.count - 1];
    const found_step *before = last - 1;
    int64_t limit_ns = add_saturating(last->work.end_ns, max_i64(last->work.start_ns - before->work.end_ns, 0));
    for (size_t i = 0; i < lane->ops.count && ops[lane->ops.items[i]].start_ns < limit_ns; i++) {
        const gpu_op *op = &ops[lane->ops.items[i]];
        if (op->start_ns >= last->work.start_ns && !op_is_compute(op)) {
            last->work.end_ns = max_i64(last->work.end_ns, op->end_ns);
        }
    }
}

found_steps steps_from_kernels(arena *memory, profile *capture, const step_lane *lane, const char *marker)
{
    arena *scratch = arena_new(memory);
    const gpu_op *ops = profile_ops(capture)->items;
    found_steps found = {STEPS_NONE};
    sequence all = {0};
    period beat = {0};
    uint32_t stream = busiest_stream(scratch, ops, lane);
    for (selection chosen = marker ? ALL_KERNELS : BUSIEST_STREAM; chosen <= ALL_KERNELS && !beat.length; chosen++) {
        if (chosen == WHOLE_GRAPHS && profile_ops(capture)->count_by_kind[OP_GRAPH] == 0) {
            continue;
        }
        arena_free(scratch);
        scratch = arena_new(memory);
        all = sequence_of(scratch, capture, lane, chosen, stream);
        beat = marker ? beat : find_period(scratch, &all);
    }
    if (marker) {
        cut_at_marker(memory, &found, capture, &all, marker);
    } else if (beat.length) {
        cut_at_anchors(memory, &found, &all, &beat);
    }
    if (found.steps.count > 1) {
        extend_last_step(&found, ops, lane);
    }
    if (found.steps.count > 0) {
        found.method = marker ? STEPS_MARKER : STEPS_KERNEL_SEQUENCE;
        found.label =
            marker ? marker : profile_text(capture, all.ops[places_of(&all, beat.anchor).items[0]]->short_name);
    }
    arena_free(scratch);
    return found;
}
