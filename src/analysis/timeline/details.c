/* What is known of one event, and the events that it is tied to by a launch. */
#include "analysis/host/library_calls.h"
#include "analysis/time/idle.h"
#include "analysis/timeline/sources.h"

enum {
    MAX_LINKS = 200
};

typedef struct {
    arena *memory;
    const timeline *layout;
    const timeline_sources *sources;
    value *facts;
    value *links;
    size_t link_count;
} description;

void timeline_put_place(const timeline *layout, event_place place, value *record)
{
    interval span = timeline_span(layout, place);
    value_set_int(record, "track", place.track);
    value_set_int(record, "lane", place.lane);
    value_set_int(record, "index", place.index);
    value_set_int(record, "start_ns", span.start_ns);
    value_set_int(record, "end_ns", span.end_ns);
    value_set_text(record, "name", timeline_label_of(layout, place).name);
}

static void add_link(description *about, uint32_t track, int64_t start_ns, uint32_t row)
{
    if (about->link_count++ >= MAX_LINKS) {
        return;
    }
    for (uint32_t depth = 0; depth < about->layout->tracks[track].lane_count; depth++) {
        const timeline_lane *lane = &about->layout->tracks[track].lanes[depth];
        for (size_t i = lane_first_from(lane, start_ns); i < lane->count && lane_start(lane, i) == start_ns; i++) {
            if (lane->row[i] == row) {
                timeline_put_place(about->layout, (event_place){track, depth, (uint32_t)i},
                                   value_push_object(about->links));
                return;
            }
        }
    }
}

static void link_call(description *about, uint32_t call)
{
    const call_table *calls = about->sources->calls;
    if (call != NO_ID && calls->thread[call] != NO_ID) {
        add_link(about, about->sources->calls_of_thread[calls->thread[call]], calls->start_ns[call], call);
    }
}

static void put_range_path(description *about, const char *key, uint32_t range)
{
    uint32_t path = about->sources->ranges->path[range];
    value_set_text(about->facts, key, profile_path_text(about->layout->capture, about->memory, path));
}

static void put_dimensions(description *about, const char *key, const uint32_t sides[3])
{
    if (sides[0] != NO_ID) {
        value_set_text(about->facts, key, text_format(about->memory, "%u × %u × %u", sides[0], sides[1], sides[2]));
    }
}

static void describe_kernel(description *about, const gpu_op *op)
{
    profile *capture = about->layout->capture;
    const kernel_shape *shape = profile_kernel_shape(capture, op);
    value_set_text(about->facts, "kernel_name", profile_text(capture, op->name));
    value_set_text(about->facts, "class", kernel_class_name(op->category));
    put_dimensions(about, "grid", shape->grid);
    put_dimensions(about, "block", shape->block);
    value_set_id(about->facts, "registers_per_thread", shape->registers_per_thread);
    value_set_id(about->facts, "static_shared_bytes", shape->static_shared_bytes);
    value_set_id(about->facts, "dynamic_shared_bytes", shape->dynamic_shared_bytes);
}

static void describe_op(description *about, uint32_t row)
{
    const gpu_op *op = &about->sources->ops->items[row];
    if (op->kind == OP_KERNEL) {
        describe_kernel(about, op);
    } else if (op_is_transfer(op)) {
        value_set_int(about->facts, "size_bytes", op->size_bytes);
        value_set_real(about->facts, "bandwidth_gbps", (double)op->size_bytes / (double)op_duration(op));
    }
    if (op->kind == OP_COPY) {
        value_set_text(about->facts, "source_memory", memory_kind_name(op->source_memory));
        value_set_text(about->facts, "target_memory", memory_kind_name(op->target_memory));
    }
    range_links ranges = profile_attribution(about->layout->capture, op);
    if (ranges.count > 0) {
        put_range_path(about, "nvtx_path", ranges.items[0].range);
    }
    uint32_t call = about->sources->launches[row];
    if (call != NO_ID) {
        value_set_us(about->facts, "after_launch_us", op->start_ns - about->sources->calls->start_ns[call]);
        link_call(about, call);
    }
}

static void describe_call(description *about, uint32_t call)
{
    const timeline_sources *sources = about->sources;
    uint32_t range = range_round_call(sources->ranges, sources->calls->thread[call], call_span(sources->calls, call));
    if (range != NO_ID) {
        put_range_path(about, "nvtx_path", range);
    }
    uint32_t owner = communication_round(about->layout->capture, sources->calls, call);
    if (owner != NO_ID) {
        value_set_text(about->facts, "made_by",
                       profile_text(about->layout->capture, sources->library_calls->name[owner]));
    }
    for (uint32_t row = 0; row < sources->ops->count; row++) {
        if (sources->launches[row] == call) {
            const gpu_op *op = &sources->ops->items[row];
            add_link(about, sources->track_of_stream[op->stream], op->start_ns, row);
        }
    }
}

static void describe_range(description *about, uint32_t range, bool projected)
{
    const range_table *ranges = about->sources->ranges;
    put_range_path(about, "nvtx_path", range);
    if ((ranges->flags[range] & RANGE_UNCLOSED) != 0) {
        value_set_bool(about->facts, "unclosed", true);
    } else if (projected) {
        value_set_ms(about->facts, "host_ms", interval_length(range_span(ranges, range)));
    }
}

static void describe_gap(const idle_gap *gap, void *context)
{
    description *about = context;
    for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++) {
        if (gap->cause_ns[cause] > 0) {
            value_set_ms(about->facts, text_format(about->memory, "%s_ms", idle_cause_name((idle_cause)cause)),
                         gap->cause_ns[cause]);
        }
    }
    if (gap->thread != NO_ID && interval_length(gap->host_late) > 0) {
        uint32_t range = range_covering(about->sources->ranges, gap->thread, gap->host_late);
        if (range != NO_ID) {
            put_range_path(about, "host_was_in", range);
        }
    }
    if (gap->after) {
        value_set_text(about->facts, "next_operation", profile_text(about->layout->capture, gap->after->short_name));
    }
    link_call(about, gap->launch);
}

static void describe_idle(description *about, uint32_t gpu, interval span)
{
    scope *within = scope_with_window(scope_new(about->memory, about->layout->capture, NULL), span);
    idle_for_each_gap(within, scope_gpu(within, gpu), describe_gap, about);
}

value *timeline_describe(arena *memory, const timeline *layout, event_place place)
{
    value *result = value_object(memory);
    timeline_put_place(layout, place, result);
    description about = {memory, layout, layout->sources, value_set_object(result, "facts")};
    about.links = value_set_array(result, "links");
    const timeline_track *track = &layout->tracks[place.track];
    uint32_t row = track->lanes[place.lane].row[place.index];
    if (track->kind == TRACK_STREAM) {
        describe_op(&about, row);
    } else if (track->kind == TRACK_CALLS) {
        describe_call(&about, row);
    } else if (track->kind == TRACK_RANGES || track->kind == TRACK_PROJECTED) {
        describe_range(&about, row, track->kind == TRACK_PROJECTED);
    } else if (track->kind == TRACK_LIBRARY_CALLS && layout->sources->library_calls->size_bytes[row] != NO_VALUE) {
        value_set_int(about.facts, "size_bytes", layout->sources->library_calls->size_bytes[row]);
    } else if (track->kind == TRACK_IDLE) {
        describe_idle(&about, layout->groups[track->group].gpu, timeline_span(layout, place));
    } else if (track->kind == TRACK_METRIC) {
        value_set_real(about.facts, "reading", profile_events(layout->capture, NEED_GPU_METRICS)->metrics.reading[row]);
    }
    value_set_int(result, "link_count", (int64_t)about.link_count);
    return result;
}
