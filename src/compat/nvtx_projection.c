/* NVTX ranges projected onto the GPU: from the start of the first operation they launched to the end of the last. */
#include "compat/catalog.h"
#include "compat/nvtx.h"

typedef struct {
    range_tree tree; /* Of the ranges that launched something. The arrays below go by its places. */
    interval *on_gpu;
    int64_t *launch_count;
} projection;

/* The GPU's side of a timeline, ready for questions about any run of its launches. */
typedef struct {
    const launch_timeline *timeline;
    interval *hulls;        /* A segment tree; the leaves start at timeline->count. */
    uint32_t *calls_before; /* Launches that follow each other with one correlation id are one call. */
} gpu_side;

static gpu_side gpu_side_of(const nsys_job *job, const launch_timeline *timeline)
{
    size_t count = timeline->count;
    gpu_side side = {timeline, NEW_ARRAY(job->memory, interval, 2 * count),
                     NEW_ARRAY(job->memory, uint32_t, count + 1)};
    int64_t last_correlation = NO_VALUE;
    for (size_t i = 0; i < count; i++) {
        launch launched = timeline->launches[i];
        const gpu_columns *gpu = gpu_columns_of(job, launched.kind);
        side.hulls[count + i] = (interval){gpu->start_ns[launched.op], gpu->end_ns[launched.op]};
        side.calls_before[i + 1] = side.calls_before[i] + (gpu->correlation[launched.op] != last_correlation);
        last_correlation = gpu->correlation[launched.op];
    }
    for (size_t node = count; node-- > 1;) {
        side.hulls[node] = interval_hull(side.hulls[2 * node], side.hulls[2 * node + 1]);
    }
    return side;
}

static void project_range(projection *made, const gpu_side *side, launching_range range, size_t place)
{
    size_t leaves = side->timeline->count;
    interval on_gpu = {INT64_MAX, INT64_MIN};
    for (size_t low = leaves + range.first, high = leaves + range.unsure; low < high; low /= 2, high /= 2) {
        on_gpu = low % 2 == 1 ? interval_hull(on_gpu, side->hulls[low++]) : on_gpu;
        on_gpu = high % 2 == 1 ? interval_hull(on_gpu, side->hulls[--high]) : on_gpu;
    }
    uint32_t last_call = range.unsure > range.first ? side->calls_before[range.unsure] : NO_ID;
    int64_t calls = range.unsure > range.first ? last_call - side->calls_before[range.first + 1] + 1 : 0;
    int64_t end_ns = nvtx_span(made->tree.view, range.row).end_ns;
    for (size_t i = range.unsure; i < range.end; i++) {
        if (side->timeline->calls[i].end_ns <= end_ns) {
            on_gpu = interval_hull(on_gpu, side->hulls[leaves + i]);
            calls += side->calls_before[i + 1] != last_call;
            last_call = side->calls_before[i + 1];
        }
    }
    made->on_gpu[place] = on_gpu;
    made->launch_count[place] = calls;
}

static projection *project(const nsys_job *job)
{
    nsys_job in_scratch = *job;
    in_scratch.memory = arena_new(job->memory);
    launch_list launches = {0};
    row_list calls = select_calls(&in_scratch);
    find_launches(&in_scratch, OP_KERNEL, calls, WITHIN_PROCESS, &launches);
    find_launches(&in_scratch, OP_COPY, calls, WITHIN_PROCESS, &launches);
    find_launches(&in_scratch, OP_MEMSET, calls, WITHIN_PROCESS, &launches);
    launch_timeline timeline = timeline_of(&in_scratch, launches);
    gpu_side side = gpu_side_of(&in_scratch, &timeline);

    projection *made = NEW(job->memory, projection);
    launching_ranges ranges = nvtx_launching_ranges(job, &timeline);
    made->tree.view = ranges.view;
    made->on_gpu = NEW_ARRAY(job->memory, interval, ranges.count);
    made->launch_count = NEW_ARRAY(job->memory, int64_t, ranges.count);
    uint32_t *rows = NEW_ARRAY(job->memory, uint32_t, ranges.count);
    for (size_t place = 0; place < ranges.count; place++) {
        rows[place] = ranges.items[place].row;
        project_range(made, &side, ranges.items[place], place);
    }
    arena_free(in_scratch.memory);
    arena_release(job->memory, (void *)ranges.items, ranges.count, sizeof *ranges.items);
    made->tree = nvtx_nest(ranges.view, (row_list){rows, ranges.count});
    return made;
}

static bool has_both_sides(const projection *made)
{
    return made->tree.view->events->rows.present && made->tree.view->job->stored->api.rows.present;
}

static int64_t projected_ns(const projection *made, size_t place)
{
    return time_between(made->on_gpu[place].start_ns, made->on_gpu[place].end_ns);
}

static void fill_trace_row(const void *state, size_t place, nsys_row *row)
{
    const projection *made = state;
    const nvtx_view *view = made->tree.view;
    uint32_t range = made->tree.rows.items[place];
    put_range_label(row, view->job, nvtx_key(view, range));
    put_int(row, made->on_gpu[place].start_ns);
    put_int(row, projected_ns(made, place));
    put_int(row, view->events->start_ns[range]);
    put_int(row, nvtx_duration(view, range));
    put_text(row, range_style_name(nvtx_style(view, range)));
    put_pid(row, view->events->global_tid[range]);
    put_tid(row, view->events->global_tid[range]);
    put_int(row, made->launch_count[place]);
    put_nesting(row, &made->tree, place);
}

static bool run_trace(nsys_job *job, nsys_table *table)
{
    const projection *made = project(job);
    *table = (nsys_table){table->columns, made->tree.rows.count, fill_trace_row, made};
    return has_both_sides(made);
}

typedef struct {
    int64_t host_ns;
    int64_t launch_count;
    int64_t levels;
    uint32_t ranges_with_level;
    uint32_t child_count;
} range_totals;

typedef struct {
    const nsys_job *job;
    grouping *groups;
    int64_t *projected_ns;
    VECTOR(range_totals) totals;
} projection_summary;

static void fill_summary_row(const void *state, size_t group, nsys_row *row)
{
    const projection_summary *made = state;
    const range_totals *totals = &made->totals.items[group];
    group_key key = made->groups->keys.items[group];
    size_t count = group_size(made->groups, group);
    statistics spread = group_statistics(made->groups, made->projected_ns, group);
    put_range_label(row, made->job, key);
    put_text(row, range_style_name(key.source));
    put_int(row, spread.sum);
    put_int(row, totals->host_ns);
    put_int(row, (int64_t)count);
    put_spread(row, &spread);
    put_int(row, totals->launch_count);
    put_rounded(row, (double)totals->launch_count / (double)count);
    put_rounded(row, totals->ranges_with_level > 0 ? (double)totals->levels / totals->ranges_with_level : (double)NAN);
    put_rounded(row, (double)totals->child_count / (double)count);
}

static bool run_summary(nsys_job *job, nsys_table *table)
{
    const projection *projected = project(job);
    const range_tree *tree = &projected->tree;
    projection_summary *made = NEW(job->memory, projection_summary);
    *made = (projection_summary){job, grouping_new(job)};
    int64_t *durations = NEW_ARRAY(job->memory, int64_t, tree->rows.count);
    for (size_t place = 0; place < tree->rows.count; place++) {
        uint32_t group = grouping_add(made->groups, nvtx_key(tree->view, tree->rows.items[place]));
        if (group == made->totals.count) {
            VECTOR_PUSH(job->memory, made->totals, (range_totals){0});
        }
        range_totals *totals = &made->totals.items[group];
        totals->host_ns = add_saturating(totals->host_ns, nvtx_duration(tree->view, tree->rows.items[place]));
        totals->launch_count += projected->launch_count[place];
        totals->levels += tree->level[place] == NO_ID ? 0 : tree->level[place];
        totals->ranges_with_level += tree->level[place] != NO_ID;
        totals->child_count += tree->child_count[place];
        durations[place] = projected_ns(projected, place);
    }
    grouping_finish(made->groups);
    made->projected_ns = grouping_arrange(made->groups, durations);
    row_order order = groups_by_label(made->groups, write_range_label, job);
    for (size_t i = 0; i < order.count; i++) {
        order.items[i].key = falling(group_sum(made->groups, made->projected_ns, order.items[i].row));
    }
    table_set_groups(table, job, order,
                     (group_rows){fill_summary_row, made, made->groups, made->projected_ns, made->totals.items,
                                  sizeof(range_totals)});
    return has_both_sides(projected);
}

#define ROWS_PROJECTION (ROWS_RANGE_LAUNCHES | ROWS_COPIES | ROWS_MEMSETS)
#define SUBJECT "both NVTX ranges and CUDA calls"

const nsys_report nsys_nvtx_projections[] = {
    {"nvtx_gpu_proj_sum", "NVTX GPU Projection Summary", NULL,
     "The ranges of nvtx_gpu_proj_trace by name. Nested ranges each count in full, so totals can exceed the capture.",
     SUBJECT, .needs = ROWS_PROJECTION,
     COLUMNS({"Range"}, {"Style"}, {"Total Proj Time", NSYS_DURATION}, {"Total Range Time", NSYS_DURATION},
             {"Range Instances"}, SPREAD_COLUMNS("Proj ", NSYS_DURATION), {"Total GPU Ops"}, {"Avg GPU Ops"},
             {"Avg Range Lvl"}, {"Avg Num Child"}),
     .run = run_summary},
    {"nvtx_gpu_proj_trace", "NVTX GPU Projection Trace", "nvtxgpuproj",
     "For each NVTX range, the time from the first to the last GPU operation that its thread launched inside it, idle "
     "time included. A graph launch counts as one operation.",
     SUBJECT, .needs = ROWS_PROJECTION,
     COLUMNS({"Name"}, {"Projected Start", NSYS_TIMESTAMP}, {"Projected Duration", NSYS_DURATION},
             {"Orig Start", NSYS_TIMESTAMP}, {"Orig Duration", NSYS_DURATION}, {"Style"}, {"PID"}, {"TID"},
             {"NumGPUOps"}, NESTING_COLUMNS),
     .run = run_trace},
    {0},
};
