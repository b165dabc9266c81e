/* Filters, and running a report. */
#include "compat/job.h"

#include "compat/nvtx.h"

const table_rows *job_table(const nsys_job *job, size_t offset)
{
    return (const void *)((const char *)job->stored + offset);
}

const int64_t *job_numbers(const nsys_job *job, size_t offset)
{
    return offset ? *(int64_t *const *)(const void *)((const char *)job->stored + offset) : NULL;
}

const uint32_t *job_ids(const nsys_job *job, size_t offset)
{
    return offset ? *(uint32_t *const *)(const void *)((const char *)job->stored + offset) : NULL;
}

const uint8_t *job_codes(const nsys_job *job, size_t offset)
{
    return offset ? *(uint8_t *const *)(const void *)((const char *)job->stored + offset) : NULL;
}

/* An event that ends just as the window starts is kept. One without an end is kept only if it starts inside. */
static bool touches(interval window, int64_t start_ns, int64_t end_ns)
{
    bool starts_inside = start_ns != NO_VALUE && start_ns >= window.start_ns && start_ns < window.end_ns;
    if (starts_inside || end_ns == NO_VALUE) {
        return starts_inside;
    }
    return end_ns >= window.start_ns && (end_ns < window.end_ns || start_ns < window.start_ns);
}

row_list job_select(const nsys_job *job, event_table table)
{
    size_t count = job_table(job, table.rows)->count;
    const int64_t *start_ns = job->has_window ? job_numbers(job, table.start) : NULL;
    const int64_t *end_ns = job_numbers(job, table.end);
    const int64_t *owner = job_numbers(job, table.thread ? table.thread : table.process);
    const uint32_t *device = job->targets->devices.count > 0 ? job_ids(job, table.device) : NULL;
    bool by_thread = owner && start_ns && job->only_thread != NO_VALUE;
    /* A range on a main thread stands for its whole process. */
    bool whole_process = !table.thread || global_tid(job->only_thread) == global_pid(job->only_thread);
    bool by_pid = owner && job->targets->pids.count > 0;
    uint32_t *rows = arena_resize(job->memory, NULL, 0, count + 1, sizeof *rows);
    size_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        bool keep = !start_ns || touches(job->window, start_ns[row], end_ns[row]);
        if (by_thread) {
            keep = keep && (whole_process ? global_process(owner[row]) == global_process(job->only_thread)
                                          : owner[row] == job->only_thread);
        }
        keep = keep && (!by_pid || is_listed(job->targets->pids, global_pid(owner[row])));
        keep = keep && (!device || is_listed(job->targets->devices, device[row]));
        rows[kept] = (uint32_t)row;
        kept += keep;
    }
    return (row_list){rows, kept};
}

const nsys_job *job_at_all_times(const nsys_job *job)
{
    nsys_job *wide = arena_copy(job->memory, job, sizeof *job);
    wide->has_window = false;
    wide->only_thread = NO_VALUE;
    return wide;
}

/* Sets the window and thread from start=, end= and nvtx=. */
static void job_set_window(nsys_job *job)
{
    const nsys_request *asked = job->asked;
    interval window = {INT64_MIN, INT64_MAX};
    if (asked->range) {
        window = nvtx_find_window(job, asked->range, &job->only_thread);
    }
    window.start_ns = job_has(job, ARGUMENT_START) ? asked->numbers[ARGUMENT_START] : window.start_ns;
    window.end_ns = job_has(job, ARGUMENT_END) ? asked->numbers[ARGUMENT_END] : window.end_ns;
    job->window = window;
    job->has_window = asked->range || job_has(job, ARGUMENT_START) || job_has(job, ARGUMENT_END);
}

row_needs nsys_request_needs(const nsys_request *asked, const nsys_targets *targets)
{
    row_needs needs = asked->report->needs;
    if (asked->numbers[ARGUMENT_MANGLED] != NO_VALUE) {
        needs |= ROWS_KERNEL_MANGLED;
    }
    if (asked->numbers[ARGUMENT_NVTX_NAME] != NO_VALUE) {
        needs |= ROWS_RANGE_LAUNCHES;
    }
    if (asked->range) {
        needs |= ROWS_NVTX | ROWS_NVTX_TEXT;
    }
    if (asked->range || targets->devices.count > 0 || targets->pids.count > 0) {
        needs |= (needs & ROWS_KERNELS ? ROWS_KERNEL_ORIGIN : 0) | (needs & ROWS_API ? ROWS_API_ORIGIN : 0);
    }
    return needs;
}

nsys_result nsys_run(arena *memory, profile *capture, const nsys_request *asked, const nsys_targets *targets)
{
    nsys_job *job = NEW(memory, nsys_job);
    *job = (nsys_job){
        .memory = memory,
        .asked = asked,
        .targets = targets,
        .capture = capture,
        .stored = nsys_stored(capture, nsys_request_needs(asked, targets)),
        .strings = profile_strings(capture),
        .only_thread = NO_VALUE,
    };
    job_set_window(job);
    nsys_result result = {.table.columns = asked->report->columns};
    result.available = asked->report->run(job, &result.table);
    int64_t limit = asked->numbers[ARGUMENT_ROWS];
    if (limit >= 0 && (uint64_t)limit < result.table.row_count) {
        result.rows_cut = result.table.row_count - (size_t)limit;
        result.table.row_count = (size_t)limit;
    }
    return result;
}

typedef struct {
    const keyed_row *order;
    void (*fill_row)(const void *state, size_t index, nsys_row *row);
    const void *state;
} ordered_rows;

static void fill_ordered_row(const void *state, size_t index, nsys_row *row)
{
    const ordered_rows *rows = state;
    rows->fill_row(rows->state, rows->order[index].row, row);
}

void table_set_rows(nsys_table *table, const nsys_job *job, row_order order,
                    void (*fill_row)(const void *state, size_t index, nsys_row *row), const void *state)
{
    sort_keyed_rows(job->memory, order.items, order.count);
    ordered_rows *rows = NEW(job->memory, ordered_rows);
    *rows = (ordered_rows){order.items, fill_row, state};
    table->row_count = order.count;
    table->fill_row = fill_ordered_row;
    table->state = rows;
}

row_lookup lookup_by(const nsys_job *job, const stored_lookup *table)
{
    row_lookup lookup = {.keys.memory = job->memory};
    uint32_t *group = NEW_ARRAY(job->memory, uint32_t, table->rows.count);
    for (size_t row = 0; row < table->rows.count; row++) {
        group[row] = key_index_add(&lookup.keys, (uint64_t)table->key[row], 0);
    }
    lookup.buckets = bucket_rows(job->memory, group, table->rows.count, lookup.keys.keys.count);
    return lookup;
}

row_list lookup_rows(const row_lookup *lookup, int64_t key)
{
    return bucket_list(lookup->buckets, key_index_find(&lookup->keys, (uint64_t)key, 0));
}
