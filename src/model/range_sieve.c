/* Leaves out the ranges that cannot bear on a profile's focus, as they are read.
 *
 * Steps, phases, collectives and the roles of threads are found on the whole capture, so most kinds of range stay. What
 * goes is the bulk of a PyTorch capture: a library's own range, such as aten::empty, that is far from the focus, holds
 * none that stays, and is not the first of its path. Other threads than the main one also keep their outermost ranges,
 * which tell their role. */
#include "model/derive.h"
#include "model/labels.h"
#include "model/nvtx_label.h"

enum {
    PATH_SLOTS = 1 << 16
};

typedef struct {
    interval span;
    int64_t thread;
    uint32_t label;
    uint32_t domain;
    uint32_t row;
    uint8_t flags;
} sifted_range;

typedef struct {
    sifted_range range;
    uint64_t path;
} stacked_range;

typedef struct {
    VECTOR(stacked_range) open; /* In the default domain. */
    size_t kept_depth;          /* The first so many of them have been kept. */
    bool is_main;
    int64_t last_start_ns;
    int64_t kept_until_ns;    /* The latest end of a closed range that was kept. */
    int64_t last_left_out_ns; /* A start. */
    int64_t near_until_ns;    /* The latest end of a range that is near, and not in the default domain's stack. */
    int64_t owed_from_ns;     /* Ranges stay until then, and `owed` more after it. */
    size_t owed;
} thread_state;

typedef struct {
    uint64_t stem; /* A hash of the label without a step's number; 0 until it is read. */
    bool is_internal;
} label_facts;

typedef struct {
    profile *capture;
    arena *scratch;
    interval reach;
    label_reader *reader;
    VECTOR(label_facts) labels; /* By string id. */
    key_index thread_ids;
    VECTOR(thread_state) threads;
    uint64_t *seen_paths; /* Lossy: a path that is forgotten is only kept once more. */
    VECTOR(sifted_range) kept;
    range_census all;
} sieve;

static interval with_launch(const profile *capture, interval reach, const gpu_op *op)
{
    uint32_t call = capture->call_of_op[op - capture->ops.items];
    reach = interval_hull(reach, op_span(op));
    return call == NO_ID ? reach : interval_hull(reach, call_span(&capture->calls, call));
}

/* The focus with as much again on either side, for the steps at its edges; each GPU's operations in that and next to
 * it; and their launches. */
static interval reach_of(const profile *capture, arena *scratch)
{
    const op_table *ops = &capture->ops;
    interval wide = capture->focus;
    int64_t margin_ns = interval_length(interval_clip(wide, ops->span));
    wide.start_ns = max_i64(wide.start_ns, INT64_MIN / 2) - margin_ns;
    wide.end_ns = min_i64(wide.end_ns, INT64_MAX / 2 - 1) + margin_ns;
    const gpu_op **before = NEW_ARRAY(scratch, const gpu_op *, ops->gpu_count);
    bool *has_passed = NEW_ARRAY(scratch, bool, ops->gpu_count);
    interval reach = wide;
    for (const gpu_op *op = ops->items; op < ops->items + ops->count; op++) {
        if (op->end_ns < wide.start_ns) {
            before[op->gpu] = before[op->gpu] && before[op->gpu]->end_ns > op->end_ns ? before[op->gpu] : op;
        } else if (!has_passed[op->gpu]) {
            reach = with_launch(capture, reach, op);
            has_passed[op->gpu] = op->start_ns > wide.end_ns;
        }
    }
    for (size_t gpu = 0; gpu < ops->gpu_count; gpu++) {
        reach = before[gpu] ? with_launch(capture, reach, before[gpu]) : reach;
    }
    return reach;
}

static const label_facts *facts_of(sieve *job, uint32_t label)
{
    while (job->labels.count <= label) {
        VECTOR_PUSH(job->scratch, job->labels, (label_facts){0});
    }
    label_facts *facts = &job->labels.items[label];
    if (facts->stem == 0) {
        const char *text = profile_text(job->capture, label);
        int64_t number = 0;
        label_meanings harmless = MEANS_LIBRARY | MEANS_OPERATOR | MEANS_FUNCTION_NAME;
        facts->stem = hash_bytes(text, nvtx_split_step_number(text, &number)) | 1;
        facts->is_internal = label_read(job->reader, text, MEANS_LIBRARY) && !label_read(job->reader, text, ~harmless);
    }
    return facts;
}

static thread_state *thread_of(sieve *job, int64_t global_id)
{
    uint32_t thread = key_index_add(&job->thread_ids, global_id == NO_VALUE ? 0 : (uint64_t)global_id, 0);
    if (thread == job->threads.count) {
        host_identity who = profile_identify(job->capture, (int64_t)job->thread_ids.keys.items[thread].first);
        VECTOR_PUSH(job->scratch, job->threads,
                    (thread_state){.is_main = who.tid == who.pid,
                                   .last_start_ns = INT64_MIN,
                                   .kept_until_ns = INT64_MIN,
                                   .last_left_out_ns = INT64_MIN,
                                   .near_until_ns = INT64_MIN,
                                   .owed_from_ns = INT64_MIN});
    }
    return &job->threads.items[thread];
}

static bool has_ended(const sifted_range *range, int64_t time_ns)
{
    return range->span.end_ns <= time_ns && !(range->flags & RANGE_UNCLOSED);
}

/* Further away than its own length, a range cannot cover half of a call that comes within reach. */
static bool is_far(const sieve *job, interval span)
{
    int64_t length_ns = interval_length(span);
    return add_saturating(span.end_ns, length_ns) < job->reach.start_ns ||
           add_saturating(span.start_ns, -length_ns) > job->reach.end_ns;
}

/* For any range but a mark or one of the default domain's stack. range_covering finds it only until so many ranges have
 * followed it or one inside it, so those stay. Returns false if it comes too late for that. */
static bool keep_followers(const sieve *job, thread_state *thread, const sifted_range *range)
{
    interval span = {range->span.start_ns, range->flags & RANGE_UNCLOSED ? INT64_MAX : range->span.end_ns};
    if (span.end_ns == INT64_MAX || !is_far(job, span)) {
        thread->near_until_ns = max_i64(thread->near_until_ns, span.end_ns);
    }
    if (span.start_ns > thread->near_until_ns) {
        return true;
    }
    thread->owed_from_ns = max_i64(thread->owed_from_ns, span.start_ns);
    thread->owed = COVERING_CANDIDATES;
    return thread->last_left_out_ns < span.start_ns;
}

/* For a push/pop range of the default domain. One that is kept brings along those round it. */
static void sift_nested(sieve *job, thread_state *thread, const sifted_range *range)
{
    interval span = range->span;
    while (thread->open.count > 0 && has_ended(&thread->open.items[thread->open.count - 1].range, span.start_ns)) {
        thread->open.count--;
    }
    thread->kept_depth = min_size(thread->kept_depth, thread->open.count);
    const label_facts *facts = facts_of(job, range->label);
    uint64_t outer = thread->open.count > 0 ? thread->open.items[thread->open.count - 1].path : (uint64_t)range->thread;
    uint64_t path = hash_mix(outer, facts->stem);
    uint64_t *seen = &job->seen_paths[path % PATH_SLOTS];
    bool is_near = !is_far(job, span);
    /* Of two that start together, the later row may be the outer one. */
    bool is_plain = span.start_ns > thread->last_start_ns && (thread->is_main || span.end_ns <= thread->kept_until_ns);
    bool may_go = !is_near && is_plain && facts->is_internal && range->flags == 0 && *seen == path && thread->owed == 0;
    *seen = is_near ? 0 : path; /* The next one of its path tells whether a near one ran cold. */
    thread->owed -= thread->owed > 0 && span.start_ns > thread->owed_from_ns;
    thread->last_left_out_ns = may_go ? span.start_ns : thread->last_left_out_ns;
    thread->last_start_ns = span.start_ns;
    VECTOR_PUSH(job->scratch, thread->open, (stacked_range){*range, path});
    for (; !may_go && thread->kept_depth < thread->open.count; thread->kept_depth++) {
        const sifted_range *kept = &thread->open.items[thread->kept_depth].range;
        VECTOR_PUSH(job->scratch, job->kept, *kept);
        thread->kept_until_ns = max_i64(thread->kept_until_ns, kept->flags == 0 ? kept->span.end_ns : INT64_MIN);
    }
}

/* Stops at what only the whole table can serve: shapes, as an operator's cost is that of its whole call, and a thread's
 * ranges out of order. */
static bool sift_batch(void *context, range_events *batch, size_t first_row)
{
    sieve *job = context;
    tally_ranges(&job->all, batch, job->scratch);
    thread_state *thread = NULL;
    int64_t global_id = 0;
    for (size_t row = 0; batch->lacks_shapes && row < batch->count; row++) {
        sifted_range range = {{batch->start_ns[row], batch->end_ns[row]},
                              batch->thread[row],
                              batch->label[row],
                              batch->domain[row],
                              (uint32_t)(first_row + row),
                              batch->flags[row]};
        if (range.span.start_ns == NO_VALUE) {
            continue;
        }
        thread = thread && range.thread == global_id ? thread : thread_of(job, range.thread);
        global_id = range.thread;
        if ((range.flags & ~RANGE_UNCLOSED) || range.domain != NO_ID) {
            VECTOR_PUSH(job->scratch, job->kept, range);
            if (!(range.flags & RANGE_MARK) && !keep_followers(job, thread, &range)) {
                return false;
            }
        } else if (range.span.start_ns < thread->last_start_ns) {
            return false;
        } else {
            sift_nested(job, thread, &range);
        }
    }
    return batch->lacks_shapes;
}

static sieved_ranges columns_of(const sieve *job, arena *memory)
{
    size_t count = job->kept.count;
    keyed_row *order = UNSET_ARRAY(job->scratch, keyed_row, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (keyed_row){job->kept.items[i].row, i};
    }
    sort_keyed_rows(job->scratch, order, count);
    range_events kept = {count,
                         UNSET_ARRAY(memory, int64_t, count),
                         UNSET_ARRAY(memory, int64_t, count),
                         UNSET_ARRAY(memory, int64_t, count),
                         UNSET_ARRAY(memory, uint32_t, count),
                         UNSET_ARRAY(memory, uint32_t, count),
                         UNSET_ARRAY(memory, uint8_t, count),
                         .lacks_shapes = true};
    uint32_t *rows = UNSET_ARRAY(memory, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        const sifted_range *range = &job->kept.items[order[i].row];
        kept.start_ns[i] = range->span.start_ns;
        kept.end_ns[i] = range->span.end_ns;
        kept.thread[i] = range->thread;
        kept.label[i] = range->label;
        kept.domain[i] = range->domain;
        kept.flags[i] = range->flags;
        rows[i] = range->row;
    }
    return (sieved_ranges){kept, rows, job->all};
}

/* With its margins, a wider focus would leave too little out to repay the work. */
static bool has_narrow_focus(const profile *capture)
{
    interval work = capture->ops.span;
    return capture->focus.start_ns < capture->focus.end_ns &&
           interval_length(interval_clip(capture->focus, work)) < interval_length(work) / 6;
}

interval profile_reach(const profile *capture, arena *scratch)
{
    return has_narrow_focus(capture) ? reach_of(capture, scratch) : (interval){INT64_MIN, INT64_MAX};
}

sieved_ranges sieve_ranges(profile *capture, const load_request *asked)
{
    if (!(has_narrow_focus(capture) || capture->is_outline) || !capture->loader.stream_ranges) {
        return (sieved_ranges){0};
    }
    arena *scratch = arena_new(asked->scratch);
    sieve job = {capture,
                 scratch,
                 capture->is_outline ? EMPTY_SPAN : reach_of(capture, scratch),
                 label_reader_new(scratch),
                 .thread_ids = {.memory = scratch},
                 .seen_paths = NEW_ARRAY(scratch, uint64_t, PATH_SLOTS)};
    bool is_done = capture->loader.stream_ranges(capture->loader.context, asked, (range_sink){&job, sift_batch});
    sieved_ranges sieved = is_done ? columns_of(&job, asked->scratch) : (sieved_ranges){0};
    arena_free(scratch);
    return sieved;
}

const bool *profile_ranges_over_focus(profile *capture, arena *memory)
{
    const range_table *ranges = profile_ranges(capture);
    if (!has_narrow_focus(capture)) {
        return NULL;
    }
    interval reach = reach_of(capture, memory);
    bool *is_over = NEW_ARRAY(memory, bool, ranges->count);
    for (const gpu_op *op = capture->ops.items; op < capture->ops.items + capture->ops.count; op++) {
        bool is_near = op->end_ns >= reach.start_ns && op->start_ns <= reach.end_ns;
        range_links links = is_near ? profile_attribution(capture, op) : (range_links){0};
        for (size_t i = 0; i < links.count; i++) {
            for (uint32_t at = links.items[i].range; at != NO_ID && !is_over[at]; at = ranges->parent[at]) {
                is_over[at] = true;
            }
        }
    }
    return is_over;
}
