/* The tracks of each GPU: activity, idle gaps, NVTX ranges projected through launches, and streams. */
#include "analysis/time/budget.h"
#include "analysis/time/idle.h"
#include "analysis/timeline/sources.h"
#include "base/threads/task.h"

/* Of over twice this many streams, those that are not among this many busiest and have under 1% of the work are minor.
 */
enum {
    MAIN_STREAMS = 4
};

static void add_activity(timeline_builder *build, op_list ops, interval window)
{
    arena *scratch = arena_new(build->scratch);
    /* Not the scope's own budget, which would keep these sets. */
    const gpu_budget budget = budget_of_ops(scratch, ops, window);
    interval_set parts[ACTIVITY_COUNT] = {
        budget_times(&budget, WHEN_COMPUTING),
        intervals_subtract(scratch, budget_times(&budget, WHEN_COMMUNICATING), budget_times(&budget, WHEN_COMPUTING)),
        intervals_subtract(scratch, budget_times(&budget, WHEN_TRANSFERRING), budget_times(&budget, WHEN_IN_KERNELS)),
    };
    size_t next[ACTIVITY_COUNT] = {0};
    for (;;) {
        uint32_t earliest = NO_ID;
        for (uint32_t part = 0; part < ACTIVITY_COUNT; part++) {
            if (next[part] < parts[part].count &&
                (earliest == NO_ID ||
                 parts[part].items[next[part]].start_ns < parts[earliest].items[next[earliest]].start_ns)) {
                earliest = part;
            }
        }
        if (earliest == NO_ID) {
            break;
        }
        builder_add_event(build, parts[earliest].items[next[earliest]++], earliest, NO_ID);
    }
    builder_end_track(build, TRACK_ACTIVITY, "Activity");
    arena_free(scratch);
}

static void add_gap(const idle_gap *gap, void *build)
{
    builder_add_event(build, gap->span, idle_main_cause(gap->cause_ns), NO_ID);
}

typedef struct {
    interval span;
    uint32_t range;
    uint32_t lane;
} projection;

typedef struct {
    uint32_t *place; /* By range, into `items`. It is reused from GPU to GPU, so it may be stale. */
    VECTOR(projection) items;
} projections;

static projection *projection_of(const projections *all, uint32_t range)
{
    uint32_t place = all->place[range];
    return place < all->items.count && all->items.items[place].range == range ? &all->items.items[place] : NULL;
}

/* Returns the ranges that launched work on the GPU, by the start of that work; parents come before their children. */
static keyed_list project_ranges(arena *scratch, scope *whole, const scoped_gpu *gpu, projections *all)
{
    const range_table *ranges = profile_ranges(whole->capture);
    keyed_list touched = {0};
    for (size_t i = 0; i < gpu->ops.count; i++) {
        const gpu_op *op = gpu->ops.items[i];
        range_links links = profile_attribution(whole->capture, op);
        for (size_t link = 0; link < links.count; link++) {
            uint32_t range = links.items[link].range;
            for (; range != NO_ID && !projection_of(all, range); range = ranges->parent[range]) {
                all->place[range] = (uint32_t)all->items.count;
                VECTOR_PUSH(scratch, all->items, (projection){op_span(op), range, NO_ID});
                VECTOR_PUSH(scratch, touched, (keyed_row){range, range});
            }
            interval *span = &projection_of(all, links.items[link].range)->span;
            *span = interval_hull(*span, op_span(op));
        }
    }
    sort_keyed_rows(scratch, touched.items, touched.count);
    for (size_t i = touched.count; i-- > 0;) {
        uint32_t range = touched.items[i].row;
        interval span = projection_of(all, range)->span;
        if (ranges->parent[range] != NO_ID) {
            interval *outer = &projection_of(all, ranges->parent[range])->span;
            *outer = interval_hull(*outer, span);
        }
        touched.items[i].key = span.start_ns;
    }
    sort_keyed_rows(scratch, touched.items, touched.count);
    return touched;
}

static void add_projected(timeline_builder *build, scope *whole, const scoped_gpu *gpu, projections all)
{
    arena *scratch = arena_new(build->scratch);
    const range_table *ranges = profile_ranges(whole->capture);
    keyed_list touched = project_ranges(scratch, whole, gpu, &all);
    uint32_t *rows = NEW_ARRAY(scratch, uint32_t, touched.count);
    for (size_t i = 0; i < touched.count; i++) {
        rows[i] = touched.items[i].row;
    }
    arena_release(scratch, touched.items, touched.capacity, sizeof *touched.items);
    timeline_sort_by_domain(scratch, whole->capture, ranges, rows, touched.count);
    for (size_t i = 0; i < touched.count; i++) {
        uint32_t domain = range_domain(ranges, rows[i]);
        uint32_t parent = ranges->parent[rows[i]];
        bool is_nested = parent != NO_ID && range_domain(ranges, parent) == domain;
        projection *own = projection_of(&all, rows[i]);
        own->lane = builder_add_event(build, own->span, rows[i], is_nested ? projection_of(&all, parent)->lane : NO_ID);
        if (i + 1 == touched.count || range_domain(ranges, rows[i + 1]) != domain) {
            builder_end_track(build, TRACK_PROJECTED, "NVTX")->domain = profile_text(whole->capture, domain);
        }
    }
    arena_free(scratch);
}

static int compare_streams(const void *a, const void *b, const void *context)
{
    const scope *whole = context;
    const gpu_stream *streams = profile_ops(whole->capture)->streams;
    const gpu_stream *left = &streams[*(const uint32_t *)a];
    const gpu_stream *right = &streams[*(const uint32_t *)b];
    int order = compare_i64(scope_pid(whole, left->process), scope_pid(whole, right->process));
    order = order != 0 ? order : compare_i64(left->id, right->id);
    return order != 0 ? order : compare_i64(left->context, right->context);
}

typedef struct {
    key_index seen; /* Numbers the GPU's streams. */
    VECTOR(uint32_t) streams;
    VECTOR(int64_t) busy_ns; /* By that number, as is `ops`. */
    row_buckets ops;
    int64_t minor_below_ns;
} stream_list;

static stream_list list_streams(arena *scratch, scope *whole, const scoped_gpu *gpu)
{
    stream_list list = {.seen = {.memory = scratch}};
    uint32_t *stream_of_op = NEW_ARRAY(scratch, uint32_t, gpu->ops.count);
    int64_t total_ns = 0;
    for (size_t i = 0; i < gpu->ops.count; i++) {
        const gpu_op *op = gpu->ops.items[i];
        uint32_t number = key_index_add(&list.seen, op->stream, 0);
        if (number == list.streams.count) {
            VECTOR_PUSH(scratch, list.streams, op->stream);
            VECTOR_PUSH(scratch, list.busy_ns, 0);
        }
        stream_of_op[i] = number;
        list.busy_ns.items[number] = add_saturating(list.busy_ns.items[number], op_duration(op));
        total_ns = add_saturating(total_ns, op_duration(op));
    }
    size_t count = list.streams.count;
    list.ops = bucket_rows(scratch, stream_of_op, gpu->ops.count, count);
    sort_items(scratch, list.streams.items, count, sizeof *list.streams.items, compare_streams, whole);
    if (count > 2 * (size_t)MAIN_STREAMS) {
        int64_t *ranked = arena_copy(scratch, list.busy_ns.items, count * sizeof *ranked);
        list.minor_below_ns = min_i64(select_rank(ranked, count, count - MAIN_STREAMS), total_ns / 100);
    }
    return list;
}

static void add_streams(timeline_builder *build, timeline_sources *sources, const scoped_gpu *gpu,
                        const stream_list *list, bool minor)
{
    for (size_t i = 0; i < list->streams.count; i++) {
        uint32_t stream = list->streams.items[i];
        uint32_t number = key_index_find(&list->seen, stream, 0);
        if ((list->busy_ns.items[number] < list->minor_below_ns) != minor) {
            continue;
        }
        for (size_t at = list->ops.first[number]; at < list->ops.first[number + 1]; at++) {
            const gpu_op *op = gpu->ops.items[list->ops.rows[at]];
            builder_add_event(build, op_span(op), (uint32_t)(op - sources->ops->items), NO_ID);
        }
        uint32_t id = sources->ops->streams[stream].id;
        sources->track_of_stream[stream] = (uint32_t)build->tracks.count;
        builder_end_track(build, TRACK_STREAM, text_format(build->memory, "Stream %u", id))->stream_id = id;
    }
}

void timeline_add_gpus(timeline_builder *build, timeline_sources *sources, scope *whole)
{
    sources->track_of_stream = NEW_ARRAY(build->memory, uint32_t, sources->ops->stream_count);
    projections none = {NEW_ARRAY(build->scratch, uint32_t, sources->ranges->count)};
    for (size_t i = 0; i < whole->gpu_count; i++) {
        task_progress("Laying out the timeline", i, whole->gpu_count);
        const scoped_gpu *gpu = &whole->gpus[i];
        const gpu_device *device = gpu->device;
        arena *scratch = arena_new(build->scratch);
        timeline_group group = {
            .kind = GROUP_GPU,
            .name = text_format(build->memory, "GPU %u", device->number),
            .detail = device->name,
            .gpu = gpu->index,
            .device = device->number,
            .pid = device->only_process == NO_ID ? NO_ID : scope_pid(whole, device->only_process),
        };
        builder_start_group(build, group);
        add_activity(build, gpu->ops, whole->window);
        idle_for_each_gap(whole, gpu, add_gap, build);
        builder_end_track(build, TRACK_IDLE, "Idle");
        add_projected(build, whole, gpu, none);
        stream_list streams = list_streams(scratch, whole, gpu);
        add_streams(build, sources, gpu, &streams, false);

        group.kind = GROUP_STREAMS;
        group.name = text_format(build->memory, "GPU %u, other streams", device->number);
        group.detail = NULL;
        group.is_minor = true;
        builder_start_group(build, group);
        add_streams(build, sources, gpu, &streams, true);

        group.kind = GROUP_METRICS;
        group.name = text_format(build->memory, "GPU %u metrics", device->number);
        builder_start_group(build, group);
        timeline_add_metrics(build, scratch, whole->capture, device);
        arena_free(scratch);
    }
    arena_release(build->scratch, none.place, sources->ranges->count, sizeof *none.place);
}
