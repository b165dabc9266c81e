/* Summarising one file's ranks. */
#include "analysis/compare/rank_summary.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/host/library_calls.h"
#include "analysis/kernels/launch_shape.h"
#include "analysis/skill_inputs.h"
#include "analysis/thresholds.h"
#include "analysis/time/lost_launches.h"
#include "base/collections/tally.h"
#include "base/text/display.h"

enum {
    MOST_KERNELS = 48,
    MOST_STALLS = 12,
    MOST_STEPS = 2000,
    NAME_WIDTH = 120,
    CALLS_ROUND_WINDOW = 64, /* A call at the window's edge may have its partner just outside. */
};

static const char *hex_text(arena *memory, uint64_t number)
{
    return text_format(memory, "%" PRIx64, number);
}

static stored_budget *budget_as_stored(arena *memory, gpu_budget budget)
{
    stored_budget parts = {budget.compute_ns, budget.exposed_comm_ns, budget.exposed_copy_ns, budget.idle_ns};
    return arena_copy(memory, &parts, sizeof parts);
}

static void add_span(arena *memory, summary_spans *spans, int64_t start_ns, int64_t duration_ns)
{
    VECTOR_PUSH(memory, spans->start_ns, start_ns);
    VECTOR_PUSH(memory, spans->duration_ns, duration_ns);
}

typedef struct {
    tally calls;
    int64_t blocks;
    uint32_t short_name;
} kernel_sum;

static void put_kernels(arena *scratch, scope *within, op_list ops, summary_kernel_list *records)
{
    tally_table kernels = tallies_new(scratch, sizeof(kernel_sum));
    for (size_t i = 0; i < ops.count; i++) {
        const gpu_op *op = ops.items[i];
        if (op_is_compute(op)) {
            kernel_sum *sum = tallies_add(&kernels, op->name, 0, op_duration(op));
            int64_t blocks =
                op->kind == OP_KERNEL ? launch_shape_of(profile_kernel_shape(within->capture, op)).blocks : 1;
            sum->blocks = add_saturating(sum->blocks, max_i64(blocks, 1));
            sum->short_name = op->short_name;
        }
    }
    tallies_rank(&kernels);
    for (size_t i = 0; i < min_size(kernels.count, MOST_KERNELS); i++) {
        const kernel_sum *sum = tallies_at(&kernels, i);
        const char *name = scope_text(within, (uint32_t)sum->calls.key.first);
        summary_kernel *record = summary_kernel_add(within->memory, records);
        record->id = hex_text(within->memory, hash_bytes(name, strlen(name)));
        record->name = text_truncate(within->memory,
                                     text_printable(within->memory, scope_text(within, sum->short_name)), NAME_WIDTH);
        record->calls = sum->calls.count;
        record->total_ns = sum->calls.total;
        record->blocks = sum->blocks;
    }
}

/* Returns the time that the calls it kept cover. */
static interval put_calls(arena *scratch, const scope *within, rank_calls calls, size_t most, summary_calls *record)
{
    size_t first = 0;
    while (first < calls.count && calls.items[first].end_ns <= within->window.start_ns) {
        first++;
    }
    size_t end = first;
    while (end < calls.count && calls.items[end].start_ns < within->window.end_ns) {
        end++;
    }
    bool is_complete = end - first <= most;
    first = is_complete ? first - min_size(first, CALLS_ROUND_WINDOW) : first + (end - first - most) / 2;
    end = is_complete ? min_size(end + CALLS_ROUND_WINDOW, calls.count) : first + most;
    record->complete = is_complete;
    key_index known = {.memory = scratch};
    for (size_t i = first; i < end; i++) {
        const collective_call *call = &calls.items[i];
        uint32_t group = key_index_add(&known, call->communicator, hash_mix((uint64_t)call->size_bytes, call->kind));
        if (group == record->groups.count) {
            summary_call_group *added = summary_call_group_add(within->memory, &record->groups);
            added->kind = collective_name(call->kind);
            added->communicator = call->communicator ? hex_text(within->memory, call->communicator) : NULL;
            added->size_bytes = call->size_bytes;
        }
        VECTOR_PUSH(within->memory, record->group, group);
        add_span(within->memory, &record->spans, call->start_ns, call->end_ns - call->start_ns);
        VECTOR_PUSH(within->memory, record->overlap_ns, call->overlap_ns);
    }
    return is_complete ? within->window : (interval){calls.items[first].start_ns, calls.items[end - 1].end_ns};
}

/* A rank's activities, as its summary lists them. */
typedef struct {
    scope *within;
    gpu_activity all;
    tally_table steady;
    key_index listed;
    summary_activity_list *records;
} activity_lister;

static int64_t list_activity(activity_lister *lister, activity spent)
{
    if (spent.kind == SPENT_UNNAMED) {
        return -1;
    }
    uint32_t index = key_index_add(&lister->listed, spent.kind, spent.name);
    if (index == lister->records->count) {
        arena *memory = lister->within->memory;
        const tally *steady = tallies_find(&lister->steady, spent.kind, spent.name);
        const char *name = text_printable(memory, scope_text(lister->within, spent.name));
        summary_activity *record = summary_activity_add(memory, lister->records);
        record->kind = activity_kind_names[spent.kind];
        record->name = spent.kind == SPENT_IN_KERNEL ? display_kernel_name(memory, name, NAME_WIDTH)
                                                     : text_truncate(memory, name, NAME_WIDTH);
        record->total_ns = steady ? steady->total : 0;
    }
    return index;
}

static void list_costliest_stalls(arena *scratch, activity_lister *lister)
{
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, lister->steady.count);
    size_t count = 0;
    for (uint32_t i = 0; i < lister->steady.count; i++) {
        const tally *time = tallies_at(&lister->steady, i);
        if (activity_is_stall(activity_of_tally(time).kind)) {
            order[count++] = (keyed_row){-time->total, i};
        }
    }
    sort_keyed_rows(scratch, order, count);
    for (size_t i = 0; i < min_size(count, MOST_STALLS); i++) {
        list_activity(lister, activity_of_tally(tallies_at(&lister->steady, order[i].row)));
    }
}

static bool add_leader(activity_lister *lister, activity_sum sum, summary_leaders *leaders)
{
    VECTOR_PUSH(lister->within->memory, leaders->activity, list_activity(lister, sum.largest));
    VECTOR_PUSH(lister->within->memory, leaders->duration_us, sum.largest_ns / 1000);
    return sum.largest_ns > 0;
}

/* Which rank is late is known only once all are compared, so each keeps what would explain it at every collective. */
static void put_activities(arena *scratch, scope *within, size_t position, interval steady, summary_rank *record)
{
    activity_lister lister = {within,
                              activity_of_gpu(scratch, within, position),
                              tallies_new(scratch, sizeof(tally)),
                              {.memory = scratch},
                              &record->activities};
    activity_add(&lister.all, steady, 1, &lister.steady);
    list_costliest_stalls(scratch, &lister);
    summary_calls *calls = record->collectives;
    int_list starts = calls->spans.start_ns;
    if (starts.count == 0) {
        return;
    }
    int64_t offset_ns = profile_collectives_offset(within->capture, within->gpus[position].index);
    summary_leaders *stalls = summary_leaders_new(within->memory);
    calls->kernels = summary_leaders_new(within->memory);
    for (size_t i = 0; i < starts.count; i++) {
        arena *brief = arena_new(scratch);
        tally_table times = tallies_new(brief, sizeof(tally));
        interval run_up = {starts.items[i - (i > 0)] - offset_ns, starts.items[i] - offset_ns};
        activity_add(&lister.all, run_up, 1, &times);
        add_leader(&lister, activity_sum_of(&times, SPENT_IN_KERNEL), calls->kernels);
        if (add_leader(&lister, activity_sum_of(&times, SPENT_UNNAMED), stalls)) {
            calls->stalls = stalls;
        }
        arena_free(brief);
    }
}

/* Of very many steps, neighbours are joined. */
static void put_steps(arena *memory, const step_series *series, interval covered, summary_steps *record)
{
    size_t stride = (series->count + MOST_STEPS - 1) / MOST_STEPS;
    for (size_t i = 0; i < series->count; i += stride) {
        interval span = {series->items[i].span.start_ns,
                         series->items[min_size(i + stride, series->count) - 1].span.end_ns};
        if (interval_touches(span, covered)) {
            VECTOR_PUSH(memory, record->number, series->items[i].number);
            add_span(memory, &record->spans, span.start_ns, interval_length(span));
        }
    }
}

static void put_rank(scope *within, scope *judged, size_t position, size_t most_calls, summary_rank *record)
{
    arena *scratch = arena_new(within->memory);
    const scoped_gpu *gpu = &within->gpus[position];
    const op_table *ops = profile_ops(within->capture);
    record->device = gpu->device->number;
    record->machine_index = gpu->device->machine_index == NO_ID ? NO_VALUE : gpu->device->machine_index;
    key_index pids = {.memory = scratch};
    interval_set in_mpi = {0};
    for (size_t i = 0; i < ops->stream_count; i++) {
        if (ops->streams[i].gpu == gpu->index) {
            in_mpi = in_mpi.count > 0 ? in_mpi : scope_host_communication(within)[ops->streams[i].process];
            key_index_add(&pids, scope_pid(within, ops->streams[i].process), 0);
        }
    }
    record->pids = scope_sorted_ints(within->memory, &pids);
    const step_series *steps = &scope_steps(within)->gpus[position];
    interval steady = steps->steady.count > 1 ? steps->steady_window : within->window;
    op_list steady_ops = ops_starting_in(gpu->ops, steady);
    record->budget_ns = budget_as_stored(within->memory, scope_budgets(within)[position]);
    record->steady_ns = budget_as_stored(within->memory, budget_of_ops(scratch, gpu->ops, steady));
    if (judged != within) {
        record->judged_ns = budget_as_stored(within->memory, scope_budgets(judged)[position]);
    }
    if (in_mpi.count > 0) {
        coverage covered = coverage_of(scratch, in_mpi);
        record->mpi_ns = intervals_length(in_mpi);
        record->judged_mpi_ns = judged != within ? coverage_within(&covered, judged->window) : NO_VALUE;
        record->steady_mpi_pct = percent_of(coverage_within(&covered, steady), interval_length(steady));
    }
    if (steps->steady.count >= STEADY_STEPS) {
        record->steady_start_ns = steady.start_ns;
        record->steady_end_ns = steady.end_ns;
    }
    put_kernels(scratch, within, steady_ops, &record->kernels);
    rank_calls calls = profile_collectives(within->capture)->ranks[gpu->index];
    record->collectives = summary_calls_new(within->memory);
    record->steps = summary_steps_new(within->memory);
    interval covered = put_calls(scratch, within, calls, most_calls, record->collectives);
    put_steps(within->memory, steps, covered, record->steps);
    put_activities(scratch, within, position, steady, record);
    arena_free(scratch);
}

void rank_summary_fill(stored_summary *summary, scope *within, scope *judged, size_t most_calls)
{
    profile_require(within->capture, NEED_STEPS | NEED_KERNEL_SHAPES);
    summary->start_utc_ns = profile_start_utc_ns(within->capture);
    summary->start_ns = within->window.start_ns;
    summary->end_ns = within->window.end_ns;
    if (judged != within) {
        summary->judged_start_ns = judged->window.start_ns;
        summary->judged_end_ns = judged->window.end_ns;
    }
    for (size_t i = 0; i < within->warnings.count; i++) {
        VECTOR_PUSH(within->memory, summary->warnings, within->warnings.items[i]);
    }
    if (scope_launch_tally(within)->is_incomplete) {
        VECTOR_PUSH(within->memory, summary->warnings,
                    "Launches lack their kernels: the capture is incomplete, and shows too much idle time.");
    }
    for (size_t i = 0; i < within->gpu_count; i++) {
        put_rank(within, judged, i, most_calls, summary_rank_add(within->memory, &summary->ranks));
    }
}
