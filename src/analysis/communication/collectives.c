/* Turns a profile's communication kernels into the matcher's arrays, and the matches into a scope's figures. */
#include "analysis/communication/collectives.h"

#include "analysis/communication/collective_straggler.h"
#include "analysis/communication/nccl_payloads.h"
#include "analysis/steps/steps.h"
#include "analysis/thresholds.h"
#include "analysis/time/budget.h"
#include "analysis/time/op_coverage.h"
#include "model/anomalies.h"

typedef struct {
    collective_matches matches;
    const uint32_t *op_of_call; /* The ranks' calls lie in one array, as do their operations here. */
    collective_call *calls;
    uint32_t *op_of_message;
    int64_t *clock_offset_ns; /* By rank: its calls have been shifted by this. */
} profile_matches;

/* A group of calls makes one kernel: it moves what they send, or else what they receive. */
static void describe_call(profile_matches *all, uint32_t index, const nccl_message *messages, row_list chosen)
{
    collective_call *call = &all->calls[index];
    int64_t bytes[2] = {0, 0};
    bool sized = true;
    const nccl_message *first = &messages[chosen.items[0]];
    call->communicator = first->communicator;
    for (size_t i = 0; i < chosen.count; i++) {
        const nccl_message *message = &messages[chosen.items[i]];
        all->op_of_message[chosen.items[i]] = all->op_of_call[index];
        sized = sized && message->size_bytes != NO_VALUE;
        bytes[message->receives] = add_saturating(bytes[message->receives], max_i64(message->size_bytes, 0));
        call->communicator = message->communicator == first->communicator ? call->communicator : 0;
    }
    call->size_bytes = !sized ? NO_VALUE : bytes[0] > 0 ? bytes[0] : bytes[1];
    call->kind = call->kind == COLLECTIVE_UNKNOWN || first->kind == COLLECTIVE_ALL_TO_ALL ? first->kind : call->kind;
}

/* `launches` are one thread's, by time, as are its `posted` messages. A launch takes the messages posted since the
 * last one. One thread that drives several GPUs posts a message for each, and then launches a kernel for each. */
static void describe_thread(profile *capture, profile_matches *all, const keyed_row *launches, size_t count,
                            row_list posted)
{
    const nccl_message *messages = profile_nccl_messages(capture)->items;
    const range_table *ranges = profile_ranges(capture);
    size_t taken = 0;
    for (size_t i = 0; i < count;) {
        size_t end = taken;
        while (end < posted.count && ranges->start_ns[messages[posted.items[end]].range] <= launches[i].key) {
            end++;
        }
        int64_t next_post_ns = end < posted.count ? ranges->start_ns[messages[posted.items[end]].range] : INT64_MAX;
        size_t batch = 1;
        while (i + batch < count && launches[i + batch].key < next_post_ns) {
            batch++;
        }
        if (end > taken && launches[i].key < ranges->end_ns[messages[posted.items[end - 1]].range]) {
            describe_call(all, launches[i].row, messages, (row_list){posted.items + end - 1, 1});
        } else if (end > taken && (end - taken) % batch == 0) {
            size_t each = (end - taken) / batch;
            for (size_t k = 0; k < batch; k++) {
                describe_call(all, launches[i + k].row, messages, (row_list){posted.items + taken + k * each, each});
            }
        }
        taken = end;
        i += batch;
    }
}

static void add_payloads(arena *memory, arena *scratch, profile *capture, profile_matches *all, row_list op_of_call)
{
    const nccl_messages *messages = profile_nccl_messages(capture);
    if (messages->count == 0) {
        return;
    }
    all->op_of_message = NEW_ARRAY(memory, uint32_t, messages->count);
    const call_table *api = profile_calls(capture);
    const uint32_t *launches = profile_launches(capture);
    const range_table *ranges = profile_ranges(capture);
    size_t thread_count = profile_thread_count(capture);
    uint32_t *thread_of = NEW_ARRAY(scratch, uint32_t, max_size(messages->count, op_of_call.count));
    for (size_t i = 0; i < messages->count; i++) {
        all->op_of_message[i] = NO_ID;
        thread_of[i] = messages->items[i].captured ? NO_ID : ranges->thread[messages->items[i].range];
    }
    row_buckets posted = bucket_rows(scratch, thread_of, messages->count, thread_count);
    for (size_t i = 0; i < op_of_call.count; i++) {
        uint32_t launch = launches[op_of_call.items[i]];
        thread_of[i] = launch == NO_ID || api->kind[launch] == CALL_GRAPH_LAUNCH ? NO_ID : api->thread[launch];
    }
    row_buckets launched = bucket_rows(scratch, thread_of, op_of_call.count, thread_count);
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, op_of_call.count);
    for (size_t thread = 0; thread < thread_count; thread++) {
        size_t count = launched.first[thread + 1] - launched.first[thread];
        for (size_t i = 0; i < count; i++) {
            uint32_t call = launched.rows[launched.first[thread] + i];
            order[i] = (keyed_row){api->start_ns[launches[op_of_call.items[call]]], call};
        }
        sort_keyed_rows(scratch, order, count);
        describe_thread(capture, all, order, count, bucket_list(posted, thread));
    }
}

static void align_clocks(profile *capture, arena *scratch, profile_matches *all, const rank_calls *ranks)
{
    size_t rank_count = profile_ops(capture)->gpu_count;
    bool *is_shifted = NEW_ARRAY(scratch, bool, rank_count);
    anomaly_list anomalies = profile_op_anomalies(capture);
    for (size_t i = 0; i < anomalies.count; i++) {
        if (anomalies.items[i].shift_ns != 0) {
            is_shifted[anomalies.items[i].gpu] = true;
        }
    }
    size_t reference = 0;
    for (size_t rank = 1; rank < rank_count; rank++) {
        reference = ranks[reference].count == 0 ? rank : reference;
        all->clock_offset_ns[rank] =
            collectives_clock_offset(scratch, ranks[rank], ranks[reference], is_shifted[rank] || is_shifted[reference]);
        collective_call *calls = all->calls + (ranks[rank].items - all->calls);
        for (size_t i = 0; i < ranks[rank].count; i++) {
            calls[i].start_ns += all->clock_offset_ns[rank];
            calls[i].end_ns += all->clock_offset_ns[rank];
        }
    }
}

static void add_overlaps(profile *capture, collective_call *calls, row_buckets by_rank)
{
    for (uint32_t rank = 0; rank < profile_ops(capture)->gpu_count; rank++) {
        const op_coverage *compute = profile_compute_coverage(capture, rank);
        size_t near = 0;
        for (size_t i = by_rank.first[rank]; i < by_rank.first[rank + 1]; i++) {
            calls[i].overlap_ns = op_coverage_within(compute, (interval){calls[i].start_ns, calls[i].end_ns}, &near);
        }
    }
}

static uint32_t communicating_gpu(const gpu_op *op, const void *unused)
{
    (void)unused;
    return op_is_communication(op) ? op->gpu : NO_ID;
}

static const void *build_matches(profile *capture, arena *memory)
{
    const op_table *ops = profile_ops(capture);
    arena *scratch = arena_new(memory);
    row_buckets by_rank = ops_by_group(memory, ops, communicating_gpu, NULL, ops->gpu_count);
    size_t count = by_rank.first[ops->gpu_count];
    collective_call *calls = NEW_ARRAY(memory, collective_call, count);
    for (size_t i = 0; i < count; i++) {
        const gpu_op *op = &ops->items[by_rank.rows[i]];
        calls[i] = (collective_call){op->start_ns, op->end_ns, NO_VALUE, 0, (collective_kind)op->collective};
    }
    profile_matches *all = NEW(memory, profile_matches);
    *all = (profile_matches){.op_of_call = by_rank.rows, .calls = calls};
    if (count > 0) {
        add_payloads(memory, scratch, capture, all, (row_list){by_rank.rows, count});
        add_overlaps(capture, calls, by_rank);
    }
    rank_calls *ranks = NEW_ARRAY(memory, rank_calls, ops->gpu_count);
    for (size_t rank = 0; rank < ops->gpu_count; rank++) {
        ranks[rank] = (rank_calls){calls + by_rank.first[rank], by_rank.first[rank + 1] - by_rank.first[rank]};
    }
    all->clock_offset_ns = NEW_ARRAY(memory, int64_t, ops->gpu_count);
    align_clocks(capture, scratch, all, ranks);
    arena_free(scratch);
    all->matches = collectives_match(memory, ranks, ops->gpu_count, 0);
    return all;
}

static const profile_matches *matches_of(profile *capture)
{
    static const char key = 0;
    return profile_memo(capture, &key, build_matches);
}

const collective_matches *profile_collectives(profile *capture)
{
    return &matches_of(capture)->matches;
}

int64_t profile_collectives_offset(profile *capture, uint32_t gpu)
{
    return matches_of(capture)->clock_offset_ns[gpu];
}

const nccl_messages *scope_nccl_messages(const scope *within)
{
    return profile_nccl_messages(within->capture);
}

const gpu_op *scope_message_kernel(const scope *within, size_t message)
{
    profile *capture = within->capture;
    const uint32_t *ops = matches_of(capture)->op_of_message;
    return ops && ops[message] != NO_ID ? &profile_ops(capture)->items[ops[message]] : NULL;
}

typedef VECTOR(scoped_collective) collective_vector;

static collective_vector rank_in_window(arena *memory, const scope *within, size_t rank)
{
    const profile_matches *all = matches_of(within->capture);
    const gpu_op *ops = profile_ops(within->capture)->items;
    const rank_calls *calls = &all->matches.ranks[rank];
    collective_vector found = {0};
    for (size_t i = 0; i < calls->count; i++) {
        const gpu_op *op = &ops[all->op_of_call[&calls->items[i] - all->calls]];
        uint32_t match = all->matches.match_of[rank][i];
        scoped_collective item = {op, &calls->items[i], match == NO_ID ? NULL : &all->matches.items[match]};
        if (interval_touches(op_span(op), within->window)) {
            VECTOR_PUSH(memory, found, item);
        }
    }
    return found;
}

/* From a GPU's own clock to that of the calls. */
static interval on_common_clock(const scope *within, uint32_t gpu, interval span)
{
    int64_t offset_ns = matches_of(within->capture)->clock_offset_ns[gpu];
    return (interval){add_saturating(span.start_ns, offset_ns), add_saturating(span.end_ns, offset_ns)};
}

/* Returns one GPU's exposed wait. Where its waits overlap, the time is charged to the late rank of the earlier one.
 * Any compute of the GPU hides a wait, whatever the scope's filters. */
static int64_t charge_exposed_waits(arena *scratch, const scope *within, uint32_t rank, collective_vector calls,
                                    int64_t *caused_ns, interval_set *waiting)
{
    interval *transfers = NEW_ARRAY(scratch, interval, calls.count);
    for (size_t i = 0; i < calls.count; i++) {
        transfers[i] =
            calls.items[i].match ? collective_transfer(calls.items[i].call, calls.items[i].match) : (interval){0};
    }
    interval uncounted = on_common_clock(within, rank, within->window);
    interval_set free_of_transfers =
        intervals_gaps(scratch, intervals_from(scratch, transfers, calls.count), uncounted);
    const op_coverage *compute = profile_compute_coverage(within->capture, rank);
    int64_t offset_ns = matches_of(within->capture)->clock_offset_ns[rank];
    size_t near = 0;
    int64_t total_ns = 0;
    for (const scoped_collective *item = calls.items; item < calls.items + calls.count; item++) {
        interval wait =
            item->match ? interval_clip(collective_wait(item->call, item->match), uncounted) : (interval){0};
        if (interval_length(wait) == 0) {
            continue;
        }
        for (size_t i = intervals_first_after(free_of_transfers, wait.start_ns);
             i < free_of_transfers.count && free_of_transfers.items[i].start_ns < wait.end_ns; i++) {
            interval part = interval_clip(free_of_transfers.items[i], wait);
            interval on_own_clock = {part.start_ns - offset_ns, part.end_ns - offset_ns};
            int64_t exposed_ns = interval_length(part) - op_coverage_within(compute, on_own_clock, &near);
            caused_ns[item->match->last_rank] += exposed_ns;
            total_ns += exposed_ns;
            intervals_append(within->memory, waiting, on_own_clock);
        }
        uncounted.start_ns = wait.end_ns;
    }
    return total_ns;
}

static void keep_selected(const scope *within, collective_vector *calls)
{
    size_t kept = 0;
    for (size_t i = 0; i < calls->count; i++) {
        if (scope_selects(within, calls->items[i].op)) {
            calls->items[kept++] = calls->items[i];
        }
    }
    calls->count = kept;
}

/* The GPU's own waits obey the scope's filters; what it causes falls on other GPUs and does not. */
static rank_waits selected_waits(interval window, collective_vector calls, const rank_waits *unfiltered, uint32_t rank)
{
    rank_waits waits = {.wait_caused_ns = unfiltered->wait_caused_ns, .delay_ns = unfiltered->delay_ns};
    for (size_t i = 0; i < calls.count; i++) {
        rank_waits_add(&waits, rank, calls.items[i].call, calls.items[i].match, window);
    }
    return waits;
}

/* A GPU outside the scope is measured over the steps of those inside. */
static const step_series *steps_of_rank(scope *within, uint32_t rank)
{
    const scoped_gpu *gpu = scope_gpu(within, rank);
    return gpu ? &scope_steps(within)->gpus[gpu - within->gpus] : &scope_steps(within)->job;
}

/* For every GPU of the profile. */
static rank_shares *steady_shares(arena *scratch, scope *within)
{
    const op_table *ops = profile_ops(within->capture);
    budget_meter *meters = NEW_ARRAY(scratch, budget_meter, ops->gpu_count);
    for (uint32_t rank = 0; rank < ops->gpu_count; rank++) {
        const step_series *own = steps_of_rank(within, rank);
        meters[rank] = budget_meter_new(own->steady.count > 1 ? own->steady_window : within->window);
    }
    for (const gpu_op *op = ops->items; op < ops->items + ops->count && op->start_ns < within->window.end_ns; op++) {
        if (op->end_ns > within->window.start_ns) {
            budget_meter_add(&meters[op->gpu], op);
        }
    }
    rank_shares *shares = NEW_ARRAY(scratch, rank_shares, ops->gpu_count);
    for (uint32_t rank = 0; rank < ops->gpu_count; rank++) {
        gpu_budget budget = budget_measured(&meters[rank]);
        shares[rank] =
            rank_shares_of(budget.compute_ns, budget.exposed_comm_ns, budget.exposed_copy_ns, budget.idle_ns);
        shares[rank].has_steps = steps_of_rank(within, rank)->count >= STEADY_STEPS;
    }
    return shares;
}

static uint32_t find_straggler(arena *scratch, scope *within, const rank_waits *waits, size_t rank_count)
{
    int64_t window_ns = interval_length(within->window);
    uint32_t late = collectives_straggler(waits, rank_count, window_ns);
    if (late == NO_ID) {
        return NO_ID;
    }
    const rank_shares *shares = steady_shares(scratch, within);
    rank_shares peers = rank_shares_of_peers(scratch, waits, shares, rank_count, late);
    return judge_lag(&waits[late], shares[late], peers, window_ns) == LAG_HOLDS_OTHERS_UP ? late : NO_ID;
}

static const void *build_collectives(scope *within)
{
    const collective_matches *matches = profile_collectives(within->capture);
    arena *scratch = arena_new(within->memory);
    gpu_collectives *gpus = NEW_ARRAY(within->memory, gpu_collectives, within->gpu_count);
    run_collectives *all = NEW(within->memory, run_collectives);
    const rank_waits *waits = collectives_waits(scratch, matches, within->window);
    int64_t *caused_ns = NEW_ARRAY(scratch, int64_t, matches->rank_count);
    for (uint32_t rank = 0; rank < matches->rank_count; rank++) {
        const scoped_gpu *gpu = scope_gpu(within, rank);
        collective_vector calls = rank_in_window(gpu ? within->memory : scratch, within, rank);
        if (gpu) {
            keep_selected(within, &calls);
        }
        interval window = on_common_clock(within, rank, within->window);
        interval_set waiting = {0};
        int64_t exposed_ns =
            matches->count > 0 ? charge_exposed_waits(scratch, within, rank, calls, caused_ns, &waiting) : 0;
        if (gpu) {
            gpu_collectives *own = &gpus[gpu - within->gpus];
            *own = (gpu_collectives){calls.items, calls.count, selected_waits(window, calls, &waits[rank], rank),
                                     exposed_ns};
            own->clock_offset_ns = matches_of(within->capture)->clock_offset_ns[rank];
            own->waiting = waiting;
            all->count += calls.count;
            all->matched += own->waits.matched;
        }
    }
    for (size_t i = 0; i < within->gpu_count; i++) {
        gpus[i].exposed_wait_caused_ns = caused_ns[within->gpus[i].index];
    }
    all->gpus = gpus;
    all->straggler = find_straggler(scratch, within, waits, matches->rank_count);
    arena_free(scratch);
    return all;
}

const run_collectives *scope_collectives(scope *within)
{
    static const char key = 0;
    return scope_memo(within, &key, build_collectives);
}
