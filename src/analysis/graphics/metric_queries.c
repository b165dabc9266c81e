/* The metrics of a frame or a range: the Summary that Nsight's window shows, and the lists behind it. */
#include "analysis/graphics/metric_names.h"
#include "analysis/graphics/queries.h"

#define NO_METRICS "There are no exported metrics. Export the trace's tables: ngfx does with --auto-export."

/* Below this a range spans only a few periods of the counters. */
static const double short_range_ms = 0.1;

typedef struct {
    gpu_query *query;
    gpu_metrics metrics;
} metric_view;

static value *figure_value(const gpu_query *query, const char *metric, frame_series series, const char *unit)
{
    double chosen = figure_over(query->memory, series, query->frame).chosen;
    if (isnan(chosen)) {
        return NULL;
    }
    value *figure = value_object(query->memory);
    set_figure(query, figure, "value", series);
    value_set_text(figure, "display", text_format(query->memory, "%.1f", chosen));
    value_set_text(figure, "unit", unit);
    value_set_text(figure, "metric", metric);
    return figure;
}

static value *metric_value(const metric_view *view, const char *bases, const char *suffix, const char *unit)
{
    const gpu_metric *metric = metric_find(view->query->memory, &view->metrics, bases, suffix);
    return metric ? figure_value(view->query, metric->name, metric->frames, unit) : NULL;
}

static double warps_of(const metric_view *view, const gpu_metric *percent)
{
    const gpu_metric *warps = metric_in_warps(view->query->memory, &view->metrics, percent);
    return warps ? figure_over(view->query->memory, warps->frames, view->query->frame).chosen : (double)NAN;
}

static value *occupancy_value(const metric_view *view, const gpu_metric *percent)
{
    value *figure = percent ? figure_value(view->query, percent->name, percent->frames, "%") : NULL;
    if (figure) {
        value_set_real(figure, "warps", warps_of(view, percent));
    }
    return figure;
}

static void set_throughput(const metric_view *view)
{
    static const struct {
        const char *group;
        const char *key;
        const char *bases;
    } units[] = {
        {"topLevelThroughput", "sm", "sm__throughput"},
        {"topLevelThroughput", "pcie", "pcie__throughput"},
        {"topLevelThroughput", "vidL2", "lts__throughput"},
        {"topLevelThroughput", "l1tex", "l1tex__throughput"},
        {"otherThroughput", "vram", "dramc__throughput|dram__throughput|dram__sectors"},
        {"otherThroughput", "sysL2", "syslts__throughput"},
        {"otherThroughput", "rtCore", "rtcore__throughput|rtcore__cycles_executed"},
        {"otherThroughput", "worldPipe", "WorldPipe_throughput"},
        {"otherThroughput", "screenPipe", "ScreenPipe_throughput"},
        {"otherThroughput", "frontEnd", "fe__throughput"},
        {"activity", "graphicsEngineActive", "gr__cycles_active"},
        {"activity", "waitForIdle", "fe__cycles_stalled_cmd_wfi_queue_sync"},
        {"activity", "asyncComputeActive", "gr__compute_cycles_active_queue_async"},
    };
    value *result = view->query->result;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        value *group = value_get(result, units[i].group);
        group = group ? group : value_set_object(result, units[i].group);
        value_set(group, units[i].key, metric_value(view, units[i].bases, PERCENT_OF_PEAK, "%"));
    }
    value *activity = value_get(result, "activity");
    value_set(activity, "l1texHitRate", metric_value(view, "l1tex__t_sector_hit_rate", ".pct", "%"));
    value_set(activity, "l2HitRate", metric_value(view, "lts__average_t_sector_hit_rate_realtime", ".pct", "%"));
    value_set(activity, "gpuCycles", metric_value(view, "gpc__cycles_elapsed", ".avg", "cycles"));
    value_set(activity, "draws", metric_value(view, "fe__draw_count", ".sum", "draws"));
    value_set(activity, "dispatches", metric_value(view, "gr__dispatch_count", ".sum", "dispatches"));
}

static void set_threads(const metric_view *view)
{
    const char *active = "smsp__average_thread_inst_executed_per_inst_executed|smsp__thread_inst_executed_per_inst_"
                         "executed";
    const char *predicated = "sm__average_thread_inst_executed_pred_on_per_inst_executed_realtime|smsp__thread_inst_"
                             "executed_pred_on_per_inst_executed";
    value *threads = value_set_object(view->query->result, "activeThreadsPerWarp");
    value_set(threads, "active", metric_value(view, active, ".ratio", "threads"));
    value_set(threads, "predicatedOn", metric_value(view, predicated, ".ratio", "threads"));
    value_set(threads, "coherence", metric_value(view, active, ".pct", "%"));
}

static double percent_in(const metric_view *view, const gpu_metric *metric)
{
    return figure_over(view->query->memory, metric->frames, view->query->frame).chosen;
}

/* The sum of the rows of that kind and source; NaN if there are none. */
static double warps_total(const metric_view *view, warp_row_kind kind, bool from_sampler)
{
    double total = NAN;
    for (size_t i = 0; i < view->metrics.count; i++) {
        warp_row row = warp_row_of(view->query->memory, view->metrics.items[i].name);
        double percent = row.kind == kind && row.from_sampler == from_sampler
                             ? percent_in(view, &view->metrics.items[i])
                             : (double)NAN;
        if (!isnan(percent)) {
            total = isnan(total) ? percent : total + percent;
        }
    }
    return total;
}

static void set_occupancy(const metric_view *view)
{
    arena *memory = view->query->memory;
    bool sampled = !isnan(warps_total(view, WARPS_STAGE, true));
    double active_pct = warps_total(view, WARPS_STAGE, sampled);
    const char *unallocated = sampled ? "tpc__warps_inactive_sm_active|tpc__warps_inactive_sm_active_realtime"
                                      : "tpc__warps_inactive_sm_active_realtime|tpc__warps_inactive_sm_active";
    value *occupancy = value_set_object(view->query->result, "smWarpOccupancy");
    const char *source = sampled ? "shader sampler" : "hardware counters";
    value_set_text(occupancy, "source", isnan(active_pct) ? NULL : source);
    value_set_real(occupancy, "activePercent", active_pct);
    value_set(occupancy, "unallocated",
              occupancy_value(view, metric_find(memory, &view->metrics, unallocated, PERCENT_OF_PEAK)));
    value *stages = value_set_object(occupancy, "stages");
    for (size_t i = 0; i < view->metrics.count; i++) {
        const gpu_metric *metric = &view->metrics.items[i];
        warp_row row = warp_row_of(memory, metric->name);
        if (row.kind == WARPS_STAGE && row.from_sampler == sampled && percent_in(view, metric) > 0) {
            value_set(stages, row.name, occupancy_value(view, metric));
        }
    }
}

static void set_summary(const metric_view *view)
{
    set_throughput(view);
    set_threads(view);
    set_occupancy(view);
}

/* Counted from the start of the first frame. A median is of no one frame, and starts at 0. */
static double frame_start_ms(const gpu_query *query)
{
    const gpu_report *report = query->report;
    size_t frame = query->frame == NO_VALUE ? 0 : (size_t)query->frame;
    if (report->trace && report->trace->frames.count == report->frame_count) {
        return ns_to_ms(report->trace->frames.items[frame].start_ns - report->trace->origin_ns);
    }
    double start_ms = 0;
    for (size_t i = 0; i < frame; i++) {
        start_ms += report->frame_ms.values[i];
    }
    return start_ms;
}

static void set_frame_range(gpu_query *query)
{
    const gpu_report *report = query->report;
    const char *name = "GPU frame time";
    double duration_ms = figure_over(query->memory, report->frame_ms, query->frame).chosen;
    double start_ms = isnan(duration_ms) ? (double)NAN : frame_start_ms(query);
    double end_ms = start_ms + duration_ms;
    gpu_query single = *query;
    single.frame = NO_VALUE;
    value *range = value_set_object(query->result, "range");
    value_set(range, "start", figure_value(&single, name, (frame_series){&start_ms, 1}, "ms"));
    value_set(range, "end", figure_value(&single, name, (frame_series){&end_ms, 1}, "ms"));
    value_set(range, "duration", figure_value(query, name, report->frame_ms, "ms"));
    if (isnan(duration_ms)) {
        gpu_query_warn(query, "There is no frame time: FRAME.xls is missing, or the program never presented.");
    }
}

void query_summary(gpu_query *query)
{
    const gpu_report *report = query->report;
    value_set_text(query->result, "gpu", gpu_fact_text(&report->facts, "Device Name"));
    value_set_text(query->result, "gpuClocks", gpu_fact_text(&report->facts, "GPU Clocks"));
    value_set_text(query->result, "metricSet", gpu_fact_text(&report->facts, "Metric Set"));
    value_set_text(query->result, "limitedTo", gpu_fact_text(&report->facts, "Limited To"));
    set_frame_range(query);
    set_summary(&(metric_view){query, report->tables.metrics});
    if (report->tables.metrics.count == 0) {
        gpu_query_warn(query, NO_METRICS);
    }
}

/* The frame's metrics, or those of `range_id`. False, with the reason set, if there are none. */
static bool select_metrics(gpu_query *query, metric_view *view)
{
    const gpu_tables *tables = &query->report->tables;
    *view = (metric_view){query, tables->metrics};
    if (!value_has(query->args, "range_id")) {
        if (view->metrics.count == 0) {
            gpu_query_unavailable(query, NO_METRICS);
        }
        return view->metrics.count > 0;
    }
    uint32_t range = gpu_query_id(query, "range_id", "range-", tables->ranges.count);
    describe_range(query, range, value_set_object(query->result, "range"));
    view->metrics = gpu_range_metrics(query->memory, tables, range);
    if (view->metrics.count == 0) {
        gpu_query_unavailable(query, "GPUTRACE_REGIMES.xls is missing or has no metrics for this range.");
    } else if (value_get_real(value_get(query->result, "range"), "durationMs") < short_range_ms) {
        gpu_query_warn(query, "The range is shorter than %g ms, so its percentages rest on few samples.",
                       short_range_ms);
    }
    return view->metrics.count > 0;
}

void query_range_summary(gpu_query *query)
{
    metric_view view;
    if (select_metrics(query, &view)) {
        set_summary(&view);
    }
}

void query_metrics(gpu_query *query)
{
    regex *pattern = gpu_query_pattern(query, "name_regex");
    metric_view view;
    if (!select_metrics(query, &view)) {
        return;
    }
    bool by_value = text_equal(value_get_text(query->args, "sort_by"), "value");
    ranking order = {0};
    for (uint32_t i = 0; i < view.metrics.count; i++) {
        if (pattern_accepts(pattern, view.metrics.items[i].name)) {
            int64_t key = by_value ? falling_key(percent_in(&view, &view.metrics.items[i])) : 0;
            VECTOR_PUSH(query->memory, order, (keyed_row){key, i});
        }
    }
    ranking shown = listing_of(query, order);
    for (size_t i = 0; i < shown.count; i++) {
        value *row = listed_row(query, i);
        value_set_text(row, "name", view.metrics.items[shown.items[i].row].name);
        set_figure(query, row, "value", view.metrics.items[shown.items[i].row].frames);
    }
}

static void describe_warp_row(const metric_view *view, const gpu_metric *metric, value *row)
{
    static const char *const kinds[] = {[WARPS_STAGE] = "stage", [WARPS_SHADER] = "shader", [WARPS_STALL] = "stall"};
    warp_row warps = warp_row_of(view->query->memory, metric->name);
    value_set_text(row, "kind", kinds[warps.kind]);
    value_set_text(row, "name", warps.name);
    set_figure(view->query, row, "percentOfPeak", metric->frames);
    value_set_real(row, "warps", warps_of(view, metric));
    double total = warps_total(view, warps.kind == WARPS_STALL ? WARPS_STALL : WARPS_STAGE, warps.from_sampler);
    value_set_real(row, "sharePercent", 100 * percent_in(view, metric) / total);
    value_set_text(row, "metric", metric->name);
}

void query_shader_occupancy(gpu_query *query)
{
    regex *pattern = gpu_query_pattern(query, "name_regex");
    metric_view view;
    if (!select_metrics(query, &view)) {
        return;
    }
    bool sampled = !isnan(warps_total(&view, WARPS_STAGE, true));
    bool stalls = text_equal(value_get_text(query->args, "group_by"), "stall");
    if (isnan(warps_total(&view, stalls ? WARPS_STALL : WARPS_STAGE, sampled || stalls))) {
        gpu_query_unavailable(query, stalls ? "Stall reasons need a trace taken with --real-time-shader-profiler."
                                            : "This metric set has no rows for active warps.");
        return;
    }
    ranking order = {0};
    for (uint32_t i = 0; i < view.metrics.count; i++) {
        warp_row row = warp_row_of(query->memory, view.metrics.items[i].name);
        bool wanted = stalls ? row.kind == WARPS_STALL
                             : row.kind == WARPS_SHADER || (row.kind == WARPS_STAGE && row.from_sampler == sampled);
        double percent = wanted ? percent_in(&view, &view.metrics.items[i]) : 0;
        if (wanted && pattern_accepts(pattern, row.name) &&
            (percent > 0 || value_get_bool(query->args, "include_inactive", false))) {
            VECTOR_PUSH(query->memory, order, (keyed_row){falling_key(percent), i});
        }
    }
    value_set_text(query->result, "source", sampled ? "shader sampler" : "hardware counters");
    ranking shown = listing_of(query, order);
    for (size_t i = 0; i < shown.count; i++) {
        describe_warp_row(&view, &view.metrics.items[shown.items[i].row], listed_row(query, i));
    }
}
