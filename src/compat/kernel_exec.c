/* The phases of a kernel's life: the launch call, the wait in the queue, and the run. */
#include "compat/catalog.h"
#include "compat/cuda_names.h"
#include "compat/launches.h"

typedef enum {
    PHASE_TOTAL,
    PHASE_API,
    PHASE_QUEUE, /* NO_VALUE if the kernel started before the call returned. */
    PHASE_KERNEL,
    PHASE_COUNT,
} phase;

typedef struct {
    const nsys_job *job;
    kernel_names names;
    launch_list launches;
    /* For the summary: */
    grouping *groups;  /* By kernel; the detail is one of `origins`. */
    key_index origins; /* Thread; device and API function. */
    int64_t *durations[PHASE_COUNT];
} kernel_launches;

static int64_t phase_duration(const stored_tables *stored, launch launched, phase which)
{
    interval call = {stored->api.start_ns[launched.call], stored->api.end_ns[launched.call]};
    interval run = {stored->kernels.gpu.start_ns[launched.op], stored->kernels.gpu.end_ns[launched.op]};
    switch (which) {
    case PHASE_TOTAL:
        return time_between(call.start_ns, max_i64(call.end_ns, run.end_ns));
    case PHASE_API:
        return time_between(call.start_ns, call.end_ns);
    case PHASE_QUEUE:
        return run.start_ns >= call.end_ns ? time_between(call.end_ns, run.start_ns) : NO_VALUE;
    default:
        return time_between(run.start_ns, run.end_ns);
    }
}

static kernel_launches *find_kernel_launches(const nsys_job *job)
{
    kernel_launches *made = NEW(job->memory, kernel_launches);
    *made = (kernel_launches){job, kernel_names_of(job), .origins.memory = job->memory};
    find_launches(job, OP_KERNEL, select_calls(job), WITHIN_PROCESS, &made->launches);
    return made;
}

static void fill_trace_row(const void *state, size_t index, nsys_row *row)
{
    const kernel_launches *made = state;
    const stored_tables *stored = made->job->stored;
    launch launched = made->launches.items[index];
    int64_t queue_ns = phase_duration(stored, launched, PHASE_QUEUE);
    put_int(row, stored->api.start_ns[launched.call]);
    put_int(row, phase_duration(stored, launched, PHASE_API));
    put_int(row, queue_ns == NO_VALUE ? NO_VALUE : stored->api.end_ns[launched.call]);
    put_int(row, queue_ns);
    put_int(row, stored->kernels.gpu.start_ns[launched.op]);
    put_int(row, phase_duration(stored, launched, PHASE_KERNEL));
    put_int(row, phase_duration(stored, launched, PHASE_TOTAL));
    put_pid(row, stored->api.global_tid[launched.call]);
    put_tid(row, stored->api.global_tid[launched.call]);
    put_id(row, stored->kernels.gpu.device[launched.op]);
    put_api_name(row, made->job, stored->api.name[launched.call]);
    put_launch_shape(row, made->job, launched.op);
    put_kernel_label(row, made->job, kernel_key(&made->names, launched.op));
}

static bool run_trace(nsys_job *job, nsys_table *table)
{
    const kernel_launches *made = find_kernel_launches(job);
    row_order order = {0};
    for (size_t i = 0; i < made->launches.count; i++) {
        VECTOR_PUSH(job->memory, order,
                    (keyed_row){job->stored->api.start_ns[made->launches.items[i].call], (uint32_t)i});
    }
    table_set_rows(table, job, order, fill_trace_row, made);
    return job->stored->kernels.rows.present && job->stored->api.rows.present;
}

static void fill_summary_row(const void *state, size_t group, nsys_row *row)
{
    const kernel_launches *made = state;
    group_key key = made->groups->keys.items[group];
    key_pair origin = made->origins.keys.items[key.detail];
    statistics spreads[PHASE_COUNT];
    for (size_t which = 0; which < PHASE_COUNT; which++) {
        spreads[which] = group_statistics(made->groups, made->durations[which], group);
    }
    put_pid(row, (int64_t)origin.first);
    put_tid(row, (int64_t)origin.first);
    put_id(row, (uint32_t)(origin.second >> 32));
    put_int(row, (int64_t)group_size(made->groups, group));
    put_int(row, (int64_t)spreads[PHASE_QUEUE].count);
    for (size_t which = 0; which < PHASE_COUNT; which++) {
        put_spread(row, &spreads[which]);
    }
    put_api_name(row, made->job, (uint32_t)origin.second);
    put_kernel_label(row, made->job, key);
}

static bool run_summary(nsys_job *job, nsys_table *table)
{
    const stored_tables *stored = job->stored;
    kernel_launches *made = find_kernel_launches(job);
    launch_list launches = made->launches;
    made->groups = grouping_new(job);
    for (size_t i = 0; i < launches.count; i++) {
        launch launched = launches.items[i];
        group_key key = kernel_key(&made->names, launched.op);
        key.detail = key_index_add(&made->origins, (uint64_t)stored->api.global_tid[launched.call],
                                   pack_ids(stored->kernels.gpu.device[launched.op], stored->api.name[launched.call]));
        grouping_add(made->groups, key);
    }
    grouping_finish(made->groups);
    int64_t *durations = UNSET_ARRAY(job->memory, int64_t, launches.count);
    for (size_t which = 0; which < PHASE_COUNT; which++) {
        for (size_t i = 0; i < launches.count; i++) {
            durations[i] = phase_duration(stored, launches.items[i], (phase)which);
        }
        made->durations[which] = grouping_arrange(made->groups, durations);
    }
    row_order order = groups_by_label(made->groups, write_kernel_label, job);
    for (size_t i = 0; i < order.count; i++) {
        uint32_t group = order.items[i].row;
        double total_ns = (double)group_sum(made->groups, made->durations[PHASE_TOTAL], group);
        order.items[i].key = falling(tenths_key(total_ns / (double)group_size(made->groups, group)));
    }
    table_set_rows(table, job, order, fill_summary_row, made);
    return stored->kernels.rows.present && stored->api.rows.present;
}

#define SUBJECT "CUDA kernels with their launch calls"

const nsys_report nsys_kernel_exec_reports[] = {
    {"cuda_kern_exec_sum", "CUDA Kernel Launch & Exec Time Summary", "kernexecsum",
     "The times of cuda_kern_exec_trace by thread, GPU and kernel: T is the total, A the call, Q the queue and K the "
     "kernel. QCount is how many launches waited in the queue.",
     SUBJECT, .takes = TAKES_KERNEL_NAMES, .needs = ROWS_KERNEL_LAUNCHES,
     COLUMNS({"PID"}, {"TID"}, {"DevId"}, {"Count"}, {"QCount"}, SPREAD_COLUMNS("T", NSYS_DURATION),
             SPREAD_COLUMNS("A", NSYS_DURATION), SPREAD_COLUMNS("Q", NSYS_DURATION), SPREAD_COLUMNS("K", NSYS_DURATION),
             {"API Name"}, {"Kernel Name"}),
     .run = run_summary},
    {"cuda_kern_exec_trace", "CUDA Kernel Launch & Exec Time Trace", "kernexectrace",
     "For every kernel: its launch call, its wait from the call's return to its start, and its run. A long wait means "
     "that the GPU had work, and is no fault.",
     SUBJECT, .takes = TAKES_KERNEL_NAMES, .needs = ROWS_KERNEL_LAUNCHES | ROWS_KERNEL_CONFIG,
     COLUMNS({"API Start", NSYS_TIMESTAMP}, {"API Dur", NSYS_DURATION}, {"Queue Start", NSYS_TIMESTAMP},
             {"Queue Dur", NSYS_DURATION}, {"Kernel Start", NSYS_TIMESTAMP}, {"Kernel Dur", NSYS_DURATION},
             {"Total Dur", NSYS_DURATION}, {"PID"}, {"TID"}, {"DevId"}, {"API Function"}, {"GridXYZ"}, {"BlockXYZ"},
             {"Kernel Name"}),
     .run = run_trace},
    {0},
};
