/* Lays out a GPU Trace. Calls between two timestamps share one interval, which is drawn once. */
#include "analysis/timeline/gpu_trace.h"

#include "analysis/timeline/builder.h"

typedef struct {
    interval span;
    uint32_t row;
} pending_event;

typedef struct {
    timeline_builder build;
    const gputrace *trace;
    VECTOR(timeline_label) labels;
    key_index call_labels; /* By function and number of calls; these labels come first. */
    VECTOR(pending_event) unsorted;
} trace_layout;

static void collect(trace_layout *layout, interval span, uint32_t label)
{
    int64_t origin_ns = layout->trace->origin_ns;
    interval moved = {span.start_ns - origin_ns, max_i64(span.end_ns, span.start_ns) - origin_ns};
    VECTOR_PUSH(layout->build.scratch, layout->unsorted, (pending_event){moved, label});
}

static uint32_t add_label(trace_layout *layout, const char *name, event_style style)
{
    VECTOR_PUSH(layout->build.memory, layout->labels, (timeline_label){name, style});
    return (uint32_t)(layout->labels.count - 1);
}

static void end_track(trace_layout *layout, const char *name)
{
    arena *scratch = arena_new(layout->build.scratch);
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, layout->unsorted.count);
    for (uint32_t i = 0; i < layout->unsorted.count; i++) {
        order[i] = (keyed_row){layout->unsorted.items[i].span.start_ns, i};
    }
    sort_keyed_rows(scratch, order, layout->unsorted.count);
    for (size_t i = 0; i < layout->unsorted.count; i++) {
        const pending_event *event = &layout->unsorted.items[order[i].row];
        builder_add_event(&layout->build, event->span, event->row, NO_ID);
    }
    builder_end_track(&layout->build, TRACK_LABELLED, name);
    layout->unsorted.count = 0;
    arena_free(scratch);
}

static event_style style_of(unsigned kinds)
{
    if ((kinds & (API_COPY | API_CLEAR)) != 0) {
        return STYLE_TRANSFER;
    }
    if ((kinds & API_WORK) != 0) {
        return STYLE_COMPUTE;
    }
    if ((kinds & API_BARRIER) != 0) {
        return STYLE_WAIT;
    }
    return (kinds & (API_SUBMIT | API_PRESENT)) != 0 ? STYLE_LAUNCH : STYLE_CALL;
}

/* "vkCmdDispatch", or "vkCmdDispatch +3" when three more calls share its time. */
static uint32_t call_label(trace_layout *layout, uint32_t call, uint32_t call_count)
{
    uint32_t function = layout->trace->calls.items[call].function;
    uint32_t label = key_index_add(&layout->call_labels, function, call_count);
    if (label == layout->labels.count) {
        const api_function *known = &layout->trace->functions.list.items[function];
        add_label(layout,
                  call_count > 1 ? text_format(layout->build.memory, "%s +%u", known->name, call_count - 1)
                                 : known->name,
                  style_of(known->kinds));
    }
    return label;
}

/* An interval goes by the name of its first call that does work. With `draw` false, only the labels are made. */
static void visit_stream(trace_layout *layout, const gputrace_stream *stream, bool draw)
{
    const gputrace *trace = layout->trace;
    uint32_t stop = stream->first_call + stream->call_count;
    for (uint32_t first = stream->first_call, end = first; first < stop; first = end) {
        uint32_t boundary = trace->calls.items[first].boundary;
        uint32_t named = first;
        for (; end < stop && trace->calls.items[end].boundary == boundary; end++) {
            bool is_first_work = (gputrace_call_kinds(trace, end) & API_WORK) != 0 &&
                                 (gputrace_call_kinds(trace, named) & API_WORK) == 0;
            named = is_first_work ? end : named;
        }
        uint32_t label = boundary == NO_ID ? NO_ID : call_label(layout, named, end - first);
        if (draw && label != NO_ID) {
            const gputrace_boundary *edges = &trace->boundaries.items[boundary];
            collect(layout, (interval){edges[0].time_ns, edges[1].time_ns}, label);
        }
    }
}

static void add_calls(trace_layout *layout, const gputrace_queue *queue, bool queue_level)
{
    for (uint32_t i = 0; i < queue->stream_count; i++) {
        const gputrace_stream *stream = &layout->trace->streams.items[queue->first_stream + i];
        if (stream->is_queue_level == queue_level) {
            visit_stream(layout, stream, true);
        }
    }
    end_track(layout, queue_level ? "Queue calls" : "Commands");
}

static void add_queue(trace_layout *layout, const gputrace_queue *queue, row_list markers)
{
    const gputrace *trace = layout->trace;
    builder_start_group(&layout->build, (timeline_group){
                                            .kind = GROUP_QUEUE,
                                            .name = text_format(layout->build.memory, "Queue %u", queue->number),
                                            .detail = queue->name,
                                            .gpu = NO_ID,
                                            .device = queue->number,
                                            .pid = NO_ID,
                                        });
    add_calls(layout, queue, false);
    for (size_t i = 0; i < markers.count; i++) {
        const gputrace_marker *marker = &trace->markers.items[markers.items[i]];
        const char *name = trace->labels.items[markers.items[i]].name;
        name = marker->closing_call == NO_ID ? text_format(layout->build.memory, "%s (unclosed)", name) : name;
        collect(layout, marker->span, add_label(layout, name, STYLE_RANGE));
    }
    end_track(layout, "Markers");
    add_calls(layout, queue, true);
}

static void add_queues(trace_layout *layout)
{
    const gputrace *trace = layout->trace;
    for (size_t i = 0; i < trace->streams.count; i++) {
        visit_stream(layout, &trace->streams.items[i], false);
    }
    uint32_t *queue_of_marker = NEW_ARRAY(layout->build.scratch, uint32_t, trace->markers.count);
    for (size_t i = 0; i < trace->markers.count; i++) {
        const gputrace_marker *marker = &trace->markers.items[i];
        uint32_t queue = trace->streams.items[gputrace_stream_of(trace, marker->opening_call)].queue;
        queue_of_marker[i] = marker->span.start_ns == NO_VALUE ? NO_ID : queue;
    }
    row_buckets markers =
        bucket_rows(layout->build.scratch, queue_of_marker, trace->markers.count, trace->queues.count);
    for (size_t i = 0; i < trace->queues.count; i++) {
        add_queue(layout, &trace->queues.items[i], bucket_list(markers, i));
    }
}

/* The records run on past the traced work, where they would only stretch the timeline. */
static void add_preemption(trace_layout *layout)
{
    const gputrace *trace = layout->trace;
    arena *scratch = layout->build.scratch;
    interval traced = {trace->origin_ns, trace->origin_ns};
    for (size_t i = 0; i < trace->boundaries.count; i++) {
        traced.end_ns = max_i64(traced.end_ns, trace->boundaries.items[i].time_ns);
    }
    interval_set taken = intervals_intersect(scratch, trace->switches.taken.set, intervals_from(scratch, &traced, 1));
    if (taken.count == 0) {
        return;
    }
    builder_start_group(
        &layout->build,
        (timeline_group){.kind = GROUP_QUEUE, .name = "Preemption", .gpu = NO_ID, .device = NO_ID, .pid = NO_ID});
    interval_set parts[] = {intervals_intersect(scratch, taken, trace->switches.others.set),
                            intervals_subtract(scratch, taken, trace->switches.others.set)};
    uint32_t labels[] = {add_label(layout, "Another process", STYLE_TRANSFER),
                         add_label(layout, "Context switch", STYLE_WAIT)};
    for (size_t kind = 0; kind < COUNT_OF(parts); kind++) {
        for (size_t i = 0; i < parts[kind].count; i++) {
            collect(layout, parts[kind].items[i], labels[kind]);
        }
    }
    end_track(layout, "Other processes");
}

const timeline *gpu_trace_timeline(arena *memory, const gputrace *trace)
{
    arena *scratch = arena_new(memory);
    trace_layout layout = {.build = {.memory = memory, .scratch = scratch}, trace, .call_labels = {.memory = scratch}};
    if (trace) {
        add_queues(&layout);
        add_preemption(&layout);
    }
    timeline *result = builder_finish(&layout.build);
    result->labels = layout.labels.items;
    arena_free(scratch);
    return result;
}
