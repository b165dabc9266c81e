/* Builds a profile's timeline, and names its events. */
#include "analysis/time/idle.h"
#include "analysis/timeline/sources.h"

const timeline *timeline_new(arena *memory, profile *capture)
{
    profile_require(capture, NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_RANGES | NEED_OS_CALLS | NEED_OVERHEAD_CALLS |
                                 NEED_LIBRARY_CALLS | NEED_GPU_METRICS);
    timeline_sources *sources = NEW(memory, timeline_sources);
    sources->ops = profile_ops(capture);
    sources->ranges = profile_ranges(capture);
    sources->calls = profile_calls(capture);
    sources->os_calls = profile_os_calls(capture);
    sources->library_calls = profile_library_calls(capture);
    sources->overhead = profile_overhead(capture);
    sources->launches = profile_launches(capture);

    timeline_builder build = {.memory = memory, .scratch = arena_new(memory)};
    arena *scope_memory = arena_new(build.scratch);
    scope *whole = scope_new(scope_memory, capture, NULL);
    interval focus = whole->window;
    timeline_add_gpus(&build, sources, whole);
    arena_free(scope_memory);
    timeline_add_processes(&build, sources, capture);
    timeline *layout = builder_finish(&build);
    layout->capture = capture;
    layout->sources = sources;
    layout->focus = focus;
    arena_free(build.scratch);
    return layout;
}

static const void *build_timeline(profile *capture, arena *memory)
{
    return timeline_new(memory, capture);
}

const timeline *profile_timeline(profile *capture)
{
    static const char key = 0;
    return profile_memo(capture, &key, build_timeline);
}

bool timeline_has(const timeline *layout, event_place place)
{
    return place.track < layout->track_count && place.lane < layout->tracks[place.track].lane_count &&
           place.index < layout->tracks[place.track].lanes[place.lane].count;
}

interval timeline_span(const timeline *layout, event_place place)
{
    return lane_span(&layout->tracks[place.track].lanes[place.lane], place.index);
}

const call_table *timeline_calls_of(const timeline_sources *sources, track_kind kind)
{
    switch (kind) {
    case TRACK_CALLS:
        return sources->calls;
    case TRACK_LIBRARY_CALLS:
        return sources->library_calls;
    case TRACK_OS_CALLS:
        return sources->os_calls;
    case TRACK_OVERHEAD:
        return sources->overhead;
    default:
        return NULL;
    }
}

static event_style style_of_op(const gpu_op *op)
{
    if (op_is_transfer(op)) {
        return STYLE_TRANSFER;
    }
    return op_is_communication(op) ? STYLE_COMMUNICATION : STYLE_COMPUTE;
}

static event_style style_of_call(call_kind kind)
{
    if (call_blocks(kind)) {
        return STYLE_WAIT;
    }
    if (kind == CALL_COMMUNICATION) {
        return STYLE_COMMUNICATION;
    }
    if (call_submits(kind)) {
        return STYLE_LAUNCH;
    }
    if (kind == CALL_ALLOCATE || kind == CALL_FREE || kind == CALL_MODULE_LOAD) {
        return STYLE_ALLOCATION;
    }
    return kind == CALL_PROFILER ? STYLE_OVERHEAD : STYLE_CALL;
}

timeline_label timeline_label_of(const timeline *layout, event_place place)
{
    static const timeline_label activities[ACTIVITY_COUNT] = {
        {"Compute", STYLE_COMPUTE},
        {"Exposed communication", STYLE_COMMUNICATION},
        {"Exposed copies", STYLE_TRANSFER},
    };
    const timeline_track *track = &layout->tracks[place.track];
    uint32_t row = track->lanes[place.lane].row[place.index];
    switch (track->kind) {
    case TRACK_ACTIVITY:
        return activities[row];
    case TRACK_IDLE:
        return (timeline_label){idle_cause_name((idle_cause)row), row <= IDLE_HOST_WORK ? STYLE_IDLE_HOST : STYLE_IDLE};
    case TRACK_PROJECTED:
    case TRACK_RANGES:
        return (timeline_label){profile_text(layout->capture, layout->sources->ranges->label[row]), STYLE_RANGE};
    case TRACK_STREAM: {
        const gpu_op *op = &layout->sources->ops->items[row];
        return (timeline_label){profile_text(layout->capture, op->short_name), style_of_op(op)};
    }
    case TRACK_METRIC:
        return (timeline_label){track->name, STYLE_METRIC};
    case TRACK_LABELLED:
        return layout->labels[row];
    default: {
        const call_table *calls = timeline_calls_of(layout->sources, track->kind);
        return (timeline_label){profile_text(layout->capture, calls->name[row]), style_of_call(calls->kind[row])};
    }
    }
}

uint32_t timeline_identity_of(const timeline *layout, event_place place)
{
    const timeline_track *track = &layout->tracks[place.track];
    uint32_t row = track->lanes[place.lane].row[place.index];
    if (track->kind == TRACK_STREAM) {
        return layout->sources->ops->items[row].name;
    }
    return track->kind == TRACK_PROJECTED || track->kind == TRACK_RANGES ? layout->sources->ranges->path[row] : NO_ID;
}

const char *timeline_full_name(arena *memory, const timeline *layout, event_place place)
{
    uint32_t identity = timeline_identity_of(layout, place);
    if (identity == NO_ID) {
        return NULL;
    }
    return layout->tracks[place.track].kind == TRACK_STREAM ? profile_text(layout->capture, identity)
                                                            : profile_path_text(layout->capture, memory, identity);
}

const char *event_style_name(event_style style)
{
    static const char *const names[STYLE_COUNT] = {"compute",  "communication", "transfer",   "range",
                                                   "launch",   "wait",          "allocation", "call",
                                                   "overhead", "idle_host",     "idle",       "metric"};
    return names[style];
}

const char *track_kind_name(track_kind kind)
{
    static const char *const names[] = {"activity", "idle",          "projected", "stream",   "metric",  "ranges",
                                        "calls",    "library_calls", "os_calls",  "overhead", "labelled"};
    return names[kind];
}

const char *group_kind_name(group_kind kind)
{
    static const char *const names[] = {"gpu", "metrics", "process", "background", "streams", "queue"};
    return names[kind];
}
