/* The NVTX ranges that hold launches. */
#include "base/collections/gather.h"
#include "compat/nvtx.h"

typedef struct {
    const nvtx_view *view;
    const launch_timeline *timeline;
} range_search;

static bool holds_launch(const launch_timeline *timeline, timeline_slice slice, interval span)
{
    bool holds = slice.unsure > slice.first;
    for (size_t i = slice.unsure; i < slice.end && !holds; i++) {
        holds = timeline->calls[i].end_ns <= span.end_ns;
    }
    return holds;
}

static bool find_launches_of(const range_search *search, timeline_cursor *cursor, uint32_t row, launching_range *found)
{
    const nvtx_view *view = search->view;
    const int64_t *end_thread = view->events->end_global_tid; /* Sifted rows have none. */
    if (nvtx_style(view, row) == STYLE_NONE || (end_thread && end_thread[row] != NO_VALUE)) {
        return false;
    }
    interval span = nvtx_span(view, row);
    timeline_slice slice = timeline_within(search->timeline, cursor, view->events->global_tid[row], span);
    *found = (launching_range){row, (uint32_t)slice.first, (uint32_t)slice.unsure, (uint32_t)slice.end};
    return holds_launch(search->timeline, slice, span);
}

static void collect_ranges(const void *context, size_t first, size_t end, writer *found)
{
    const range_search *search = context;
    timeline_cursor cursor = {0};
    for (size_t i = first; i < end; i++) {
        launching_range range;
        if (find_launches_of(search, &cursor, search->view->rows.items[i], &range)) {
            write_bytes(found, &range, sizeof range);
        }
    }
}

/* Also the names of domains. */
static void collect_rows(const void *context, size_t first, size_t end, writer *found)
{
    const range_search *search = context;
    timeline_cursor cursor = {0};
    for (size_t i = first; i < end; i++) {
        uint32_t row = search->view->rows.items[i];
        launching_range range;
        if (search->view->events->event_type[row] == NVTX_DOMAIN_NAME ||
            find_launches_of(search, &cursor, row, &range)) {
            write_bytes(found, &row, sizeof row);
        }
    }
}

typedef struct {
    const nsys_job *job;
    const launch_timeline *timeline;
    int64_t last_ns;
} range_sifter;

static row_list sift_batch(void *context, const stored_tables *batch, arena *memory)
{
    range_sifter *sifter = context;
    nsys_job job = *sifter->job;
    job.memory = memory;
    job.stored = batch;
    nvtx_view *view = nvtx_select(&job);
    sifter->last_ns = max_i64(sifter->last_ns, view->last_ns);
    view->last_ns = INT64_MAX; /* Where an unclosed range ends is not known yet. */
    gathered rows = gather_from_rows(memory, view->rows.count, sizeof(uint32_t), collect_rows,
                                     &(range_search){view, sifter->timeline});
    return (row_list){rows.items, rows.count};
}

/* Half of a PyTorch capture's ranges launch nothing, and each has a text of its own. */
static const nvtx_view *view_of_sifted(const nsys_job *job, const launch_timeline *timeline)
{
    range_sifter sifter = {job, timeline, NO_VALUE};
    sifted_nvtx *sifted = nsys_sift_nvtx(job->capture, job->memory, sift_batch, &sifter);
    if (!sifted) {
        return nvtx_select(job);
    }
    uint32_t *rows = UNSET_ARRAY(job->memory, uint32_t, sifted->events.rows.count);
    for (uint32_t row = 0; row < sifted->events.rows.count; row++) {
        rows[row] = row;
    }
    nvtx_view *view = nvtx_view_of(job, &sifted->events, (row_list){rows, sifted->events.rows.count});
    view->last_ns = sifter.last_ns;
    view->file_rows = sifted->file_rows;
    return view;
}

launching_ranges nvtx_launching_ranges(const nsys_job *job, const launch_timeline *timeline)
{
    const nvtx_view *view = view_of_sifted(job, timeline);
    gathered ranges = gather_from_rows(job->memory, view->rows.count, sizeof(launching_range), collect_ranges,
                                       &(range_search){view, timeline});
    return (launching_ranges){view, ranges.items, ranges.count};
}

/* The first launch from `at` on that has no range yet. */
static uint32_t next_unnamed(uint32_t *skip_to, uint32_t at)
{
    while (skip_to[at] != at) {
        skip_to[at] = skip_to[skip_to[at]];
        at = skip_to[at];
    }
    return at;
}

const uint32_t *nvtx_names_of_kernels(const nsys_job *job)
{
    launch_list launches = {0};
    find_launches(job, OP_KERNEL, select_calls(job), WITHIN_PROCESS, &launches);
    launch_timeline timeline = timeline_of(job, launches);
    launching_ranges ranges = nvtx_launching_ranges(job, &timeline);
    const nvtx_view *view = ranges.view;

    keyed_row *latest_first = NEW_ARRAY(job->memory, keyed_row, ranges.count);
    for (size_t i = 0; i < ranges.count; i++) {
        latest_first[i] = (keyed_row){falling(view->events->start_ns[ranges.items[i].row]), (uint32_t)i};
    }
    sort_keyed_rows(job->memory, latest_first, ranges.count);
    uint32_t *skip_to = NEW_ARRAY(job->memory, uint32_t, timeline.count + 1);
    for (size_t i = 0; i <= timeline.count; i++) {
        skip_to[i] = (uint32_t)i;
    }
    size_t kernel_count = job->stored->kernels.rows.count;
    uint32_t *names = NEW_ARRAY(job->memory, uint32_t, kernel_count + 1);
    bool *is_named = NEW_ARRAY(job->memory, bool, kernel_count);
    memset(names, 0xff, kernel_count * sizeof *names);
    for (size_t i = 0; i < ranges.count; i++) {
        launching_range range = ranges.items[latest_first[i].row];
        int64_t end_ns = nvtx_span(view, range.row).end_ns;
        for (uint32_t at = next_unnamed(skip_to, range.first); at < range.end; at = next_unnamed(skip_to, at + 1)) {
            if (timeline.calls[at].end_ns <= end_ns) {
                uint32_t kernel = timeline.launches[at].op;
                names[kernel] = is_named[kernel] ? names[kernel] : nvtx_name(view, range.row);
                is_named[kernel] = true;
                skip_to[at] = at + 1;
            }
        }
    }
    return names;
}
