/* mpi_breakdown: each process's time in MPI, by call, and how much of it its GPUs sit out. */
#include "analysis/skills/communication/mpi_breakdown.h"

#include "analysis/host/host_activity.h"
#include "analysis/host/library_calls.h"
#include "base/collections/tally.h"

typedef struct {
    tally calls; /* By process and name; durations are clipped to the window. */
    tally whole; /* And here they are not. */
    int64_t size_bytes;
    bool has_sizes;
    int64_t exposed_ns;
    int64_t cuda_calls;
    int64_t cuda_ns;
} call_group;

typedef struct {
    interval_set computing; /* Its own kernels and graphs, on any GPU in scope. */
    coverage computes;
    const scoped_gpu *gpu; /* The first that it uses, or NULL. */
    int64_t rank;
    int64_t calls;
    bool has_mpi;
    uint32_t main_call;
} process_facts;

static process_facts *describe_processes(skill_run *run, size_t count)
{
    scope *within = run->within;
    process_facts *processes = NEW_ARRAY(run->scratch, process_facts, count);
    const op_table *ops = scope_op_table(run->within);
    for (size_t i = 0; i < within->ops.count; i++) {
        const gpu_op *op = within->ops.items[i];
        process_facts *process = &processes[ops->streams[op->stream].process];
        process->gpu = process->gpu ? process->gpu : scope_gpu(within, op->gpu);
        if (op_is_compute(op)) {
            intervals_append(run->scratch, &process->computing, interval_clip(op_span(op), within->window));
        }
    }
    for (size_t i = 0; i < count; i++) {
        processes[i].computes = coverage_of(run->scratch, processes[i].computing);
        processes[i].rank = NO_VALUE;
        processes[i].main_call = NO_ID;
    }
    const process_ranks *ranks = &scope_events(run->within, NEED_RANKS)->ranks;
    for (size_t row = 0; row < ranks->count; row++) {
        uint32_t process = scope_find_process(run->within, ranks->process[row]);
        if (process < count) {
            processes[process].rank = ranks->rank[row];
        }
    }
    return processes;
}

static void add_cuda_calls(skill_run *run, call_group *group, uint32_t thread, interval span)
{
    const call_table *calls = scope_call_table(run->within);
    row_list own = scope_calls_of_thread(run->within, calls, thread);
    union_meter inside = NEW_UNION_METER;
    for (size_t i = first_starting_at(calls->start_ns, own.items, own.count, span.start_ns);
         i < own.count && calls->start_ns[own.items[i]] < span.end_ns; i++) {
        union_meter_add(&inside, interval_clip(call_span(calls, own.items[i]), span));
        group->cuda_calls++;
    }
    group->cuda_ns = add_saturating(group->cuda_ns, inside.length_ns);
}

static tally_table group_calls(skill_run *run, process_facts *processes)
{
    const call_table *library = scope_library_call_table(run->within);
    row_list rows = scope_library_calls(run->within);
    tally_table groups = tallies_new(run->scratch, sizeof(call_group));
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.items[i];
        if (library->library[row] != LIBRARY_MPI) {
            continue;
        }
        uint32_t process = scope_thread(run->within, library->thread[row])->process;
        interval span = interval_clip(call_span(library, row), run->within->window);
        call_group *group = tallies_add(&groups, process, library->name[row], interval_length(span));
        tally_count(&group->whole, interval_length(call_span(library, row)));
        group->has_sizes |= library->size_bytes[row] != NO_VALUE;
        group->size_bytes = add_saturating(group->size_bytes, max_i64(0, library->size_bytes[row]));
        group->exposed_ns = add_saturating(group->exposed_ns,
                                           interval_length(span) - coverage_within(&processes[process].computes, span));
        add_cuda_calls(run, group, library->thread[row], span);
        processes[process].has_mpi = true;
        processes[process].calls += library->kind[row] == CALL_COMMUNICATION;
    }
    tallies_rank(&groups);
    return groups;
}

static gpu_ref process_ref(skill_run *run, const process_facts *facts, uint32_t process)
{
    return (gpu_ref){facts->gpu ? (int64_t)facts->gpu->device->number : NO_VALUE, scope_pid(run->within, process)};
}

static void add_summary(skill_run *run, const process_facts *facts, uint32_t process)
{
    interval_set in_mpi = scope_host_communication(run->within)[process];
    int64_t window_ns = interval_length(run->within->window);
    int64_t mpi_ns = intervals_length(in_mpi);
    mpi_breakdown_summary *record = SKILL_SUMMARY(run, mpi_breakdown_summary);
    record->gpu = process_ref(run, facts, process);
    record->rank = facts->rank;
    record->window_ms = ns_to_ms(window_ns);
    record->mpi_ms = ns_to_ms(mpi_ns);
    record->mpi_pct = percent_of(mpi_ns, window_ns);
    record->exposed_mpi_ms = ns_to_ms(facts->gpu ? mpi_ns - intervals_overlap(in_mpi, facts->computing) : NO_VALUE);
    record->mpi_calls = facts->calls;
    record->main_call = scope_text(run->within, facts->main_call);
}

static void add_row(skill_run *run, const process_facts *facts, const call_group *group)
{
    mpi_breakdown_row *row = SKILL_ROW(run, mpi_breakdown_row);
    row->gpu = process_ref(run, facts, (uint32_t)group->calls.key.first);
    row->rank = facts->rank;
    row->call = scope_text(run->within, (uint32_t)group->calls.key.second);
    row->calls = group->calls.count;
    row->total_ms = ns_to_ms(group->calls.total);
    row->exposed_ms = ns_to_ms(facts->gpu ? group->exposed_ns : NO_VALUE);
    row->avg_us = tally_mean(&group->whole, 1e3);
    row->max_us = ns_to_us(group->whole.max);
    row->total_bytes = group->has_sizes ? group->size_bytes : NO_VALUE;
    row->cuda_calls = group->cuda_calls;
    row->cuda_ms = ns_to_ms(group->cuda_ns);
}

static void run_mpi_breakdown(skill_run *run)
{
    if (scope_library_call_table(run->within)->count_by_library[LIBRARY_MPI] == 0) {
        skill_unavailable(run, "The profile has no MPI calls. Capture with --trace=cuda,mpi.");
        return;
    }
    size_t count = scope_process_count(run->within);
    process_facts *processes = describe_processes(run, count);
    tally_table groups = group_calls(run, processes);
    size_t wanted = skill_rows_wanted(run, groups.count);
    for (size_t i = 0; i < groups.count; i++) {
        const call_group *group = tallies_at(&groups, i);
        process_facts *facts = &processes[group->calls.key.first];
        uint32_t name = (uint32_t)group->calls.key.second;
        if (facts->main_call == NO_ID && library_call_kind(scope_text(run->within, name)) == CALL_COMMUNICATION) {
            facts->main_call = name;
        }
        if (i < wanted) {
            add_row(run, facts, group);
        }
    }
    VECTOR(keyed_row) order = {0};
    for (uint32_t process = 0; process < count; process++) {
        if (processes[process].has_mpi) {
            VECTOR_PUSH(run->scratch, order, (keyed_row){scope_process(run->within, process)->global_id, process});
        }
    }
    sort_keyed_rows(run->scratch, order.items, order.count);
    for (size_t i = 0; i < order.count; i++) {
        add_summary(run, &processes[order.items[i].row], order.items[i].row);
    }
    if (order.count == 0) {
        skill_warn(run, "The profile has MPI calls, but none in this scope.");
    }
}

const skill mpi_breakdown_skill = {
    .name = "mpi_breakdown",
    .group = "Communication",
    .question = "How long does each rank spend in MPI, in which calls, and does its GPU compute meanwhile?",
    .method = "Times each process's MPI calls; totals are clipped to the window. A call that is recorded once for each "
              "direction or request counts once. The summary leaves out MPI_Init, MPI_Finalize and file access, which "
              "the rows list. Time in a call includes waiting for other ranks, which cannot be told from transfer.",
    .input = READS_EVENTS,
    .needs = NEED_OPS | NEED_CALLS | NEED_LIBRARY_CALLS | NEED_RANKS,
    .default_limit = 20,
    .summary_type = mpi_breakdown_summary_type,
    .row_type = mpi_breakdown_row_type,
    .run = run_mpi_breakdown,
};
