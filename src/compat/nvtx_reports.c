/* Reports on NVTX ranges on the host. */
#include "compat/catalog.h"
#include "compat/nvtx.h"
#include "compat/summary.h"

static void collect_ranges(summary *into, row_list rows, range_style wanted)
{
    const nvtx_view *view = nvtx_view_of(into->job, &into->job->stored->nvtx, rows);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.items[i];
        range_style style = nvtx_style(view, row);
        if (style != STYLE_NONE && (wanted == STYLE_NONE || style == wanted)) {
            group_key key = nvtx_key(view, row);
            key.detail = style;
            summary_add(into, key, nvtx_duration(view, row));
        }
    }
}

static void collect_all(summary *into, const summary_source *source, row_list rows)
{
    (void)source;
    collect_ranges(into, rows, STYLE_NONE);
}

static void collect_push_pop(summary *into, const summary_source *source, row_list rows)
{
    (void)source;
    collect_ranges(into, rows, STYLE_PUSH_POP);
}

static void collect_start_end(summary *into, const summary_source *source, row_list rows)
{
    (void)source;
    collect_ranges(into, rows, STYLE_START_END);
}

static void put_style(nsys_row *row, const nsys_job *job, group_key key)
{
    (void)job;
    put_text(row, range_style_name(key.detail));
}

static void fill_trace_row(const void *state, size_t place, nsys_row *row)
{
    const range_tree *tree = state;
    const nvtx_view *view = tree->view;
    uint32_t range = tree->rows.items[place];
    interval span = nvtx_span(view, range);
    group_key key = nvtx_key(view, range);
    put_int(row, span.start_ns);
    put_int(row, span.end_ns);
    put_int(row, nvtx_duration(view, range));
    put_int(row, tree->child_ns[place]);
    put_int(row, time_between(tree->child_ns[place], nvtx_duration(view, range)));
    put_range_label(row, view->job, key);
    put_pid(row, view->events->global_tid[range]);
    put_tid(row, view->events->global_tid[range]);
    put_nesting(row, tree, place);
    write_repeated(begin_text(row), "--", tree->level[place]);
    write_range_label(row->text, view->job, key);
    end_text(row);
}

static bool run_trace(nsys_job *job, nsys_table *table)
{
    range_tree *tree = NEW(job->memory, range_tree);
    nvtx_view *view = nvtx_select(job);
    VECTOR(uint32_t) ranges = {0};
    /* Here an unclosed range ends with the last push/pop range, not the last event. */
    view->last_ns = NO_VALUE;
    for (size_t i = 0; i < view->rows.count; i++) {
        uint32_t row = view->rows.items[i];
        interval stored = {view->events->start_ns[row], view->events->end_ns[row]};
        if (nvtx_style(view, row) == STYLE_PUSH_POP &&
            (stored.end_ns >= stored.start_ns || stored.end_ns == NO_VALUE)) {
            view->last_ns = max_i64(view->last_ns, max_i64(stored.start_ns, stored.end_ns));
            VECTOR_PUSH(job->memory, ranges, row);
        }
    }
    *tree = nvtx_nest(view, (row_list){ranges.items, ranges.count});
    row_order order = {0};
    for (size_t place = 0; place < ranges.count; place++) {
        if (tree->level[place] != NO_ID) {
            VECTOR_PUSH(job->memory, order, (keyed_row){nvtx_span(view, ranges.items[place]).end_ns, (uint32_t)place});
        }
    }
    sort_keyed_rows(job->memory, order.items, order.count);
    for (size_t i = 0; i < order.count; i++) {
        order.items[i].key = view->events->start_ns[ranges.items[order.items[i].row]];
    }
    table_set_rows(table, job, order, fill_trace_row, tree);
    return view->events->rows.present;
}

#define RANGES(collector) HOST_EVENTS(nvtx), .collect = (collector), .write_label = write_range_label

const nsys_report nsys_nvtx_reports[] = {
    {"nvtx_sum", "NVTX Range Summary", NULL,
     "Host time of NVTX ranges by name. Nested ranges each count in full, and an unclosed one ends at the last NVTX "
     "event.",
     NVTX_SUBJECT, .needs = ROWS_RANGE_NAMES, COLUMNS(TIME_SUMMARY_COLUMNS("Instances"), {"Style"}, {"Range"}),
     SUMMARY(SOURCES({RANGES(collect_all), .put_detail = put_style}))},
    {"nvtx_pushpop_sum", "NVTX Push/Pop Range Summary", "nvtxppsum", "As nvtx_sum, for push/pop ranges alone.",
     NVTX_SUBJECT, .needs = ROWS_RANGE_NAMES, COLUMNS(TIME_SUMMARY_COLUMNS("Instances"), {"Range"}),
     SUMMARY(SOURCES({RANGES(collect_push_pop)}))},
    {"nvtx_startend_sum", "NVTX Start/End Range Summary", "nvtxsesum", "As nvtx_sum, for start/end ranges alone.",
     NVTX_SUBJECT, .needs = ROWS_RANGE_NAMES, COLUMNS(TIME_SUMMARY_COLUMNS("Instances"), {"Range"}),
     SUMMARY(SOURCES({RANGES(collect_start_end)}))},
    {"nvtx_pushpop_trace", "NVTX Push/Pop Range Trace", "nvtxpptrace",
     "Every push/pop range, with its place in its thread's stack and the time spent in and outside its children.",
     NVTX_SUBJECT, .needs = ROWS_RANGE_NAMES,
     COLUMNS({"Start", NSYS_TIMESTAMP}, {"End", NSYS_TIMESTAMP}, {"Duration", NSYS_DURATION},
             {"DurChild", NSYS_DURATION}, {"DurNonChild", NSYS_DURATION}, {"Name"}, {"PID"}, {"TID"}, NESTING_COLUMNS,
             {"NameTree"}),
     .run = run_trace},
    {0},
};
