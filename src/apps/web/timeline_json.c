/* Writes the timeline's layout and its folded views as JSON. */
#include "apps/web/timeline_json.h"

#include <inttypes.h>

#include "analysis/steps/steps.h"
#include "base/data/json.h"
#include "judge/diagnosis.h"
#include "os/system.h"

enum {
    MAX_COUNTED_LABELS = 20000
};

/* The steady step of median length, with its `number`; without steps, the scope's window and NO_VALUE. */
static interval typical_window(scope *within, int64_t *number)
{
    const step_series *steps = &scope_steps(within)->job;
    const run_step *typical = NULL;
    for (size_t i = 0; i < steps->count; i++) {
        const run_step *step = &steps->items[i];
        if (step->state == STEP_STEADY && (!typical || fabs((double)step->duration_ns - steps->steady.median) <
                                                           fabs((double)typical->duration_ns - steps->steady.median))) {
            typical = step;
        }
    }
    *number = typical ? typical->number : NO_VALUE;
    return typical ? typical->span : within->window;
}

static void put_span(value *record, interval span)
{
    value_set_int(record, "start_ns", span.start_ns);
    value_set_int(record, "end_ns", span.end_ns);
}

static void put_track(value *record, const timeline *layout, size_t index)
{
    const timeline_track *track = &layout->tracks[index];
    value_set_int(record, "id", (int64_t)index);
    value_set_text(record, "kind", track_kind_name(track->kind));
    value_set_text(record, "name", track->name);
    value_set_text(record, "domain", track->domain);
    value_set_id(record, "stream", track->stream_id);
    value_set_id(record, "tid", track->tid);
    value_set_text(record, "thread_name", track->thread_name);
    value_set_int(record, "lanes", (int64_t)track->lane_count);
    value_set_int(record, "events", (int64_t)track->event_count);
    value_set_int(record, "hidden", (int64_t)track->hidden_count);
    if (track->kind == TRACK_METRIC) {
        value_set_real(record, "top", track->top_reading);
        value_set_real(record, "peak", track->peak_reading);
        value_set_text(record, "unit", track->unit);
    }
}

static void put_groups(value *groups, const timeline *layout)
{
    for (size_t i = 0; i < layout->group_count; i++) {
        const timeline_group *group = &layout->groups[i];
        value *record = value_push_object(groups);
        value_set_text(record, "kind", group_kind_name(group->kind));
        value_set_text(record, "name", group->name);
        value_set_text(record, "detail", group->detail);
        value_set_id(record, "device", group->device);
        value_set_id(record, "pid", group->pid);
        value_set_bool(record, "minor", group->is_minor);
        value *tracks = value_set_array(record, "tracks");
        for (size_t track = group->first_track; track < group->first_track + group->track_count; track++) {
            put_track(value_push_object(tracks), layout, track);
        }
    }
}

/* A step's time is that of its slowest GPU. */
static void put_slowest(value *record, scope *within, const run_step *step)
{
    const run_step *slowest = NULL;
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        const run_step *own = steps_find(&scope_all_steps(within)->gpus[gpu], step->number);
        if (own && (!slowest || own->duration_ns > slowest->duration_ns)) {
            slowest = own;
            value_set_id(record, "device", within->gpu_count > 1 ? within->gpus[gpu].device->number : NO_ID);
        }
    }
    put_span(record, (slowest ? slowest : step)->span);
}

static void put_steps(value *result, scope *within)
{
    const step_series *series = &scope_all_steps(within)->job;
    value *steps = value_get(result, "steps");
    for (size_t i = 0; i < series->count; i++) {
        const run_step *step = &series->items[i];
        value *record = value_push_object(steps);
        value_set_int(record, "number", step->number);
        /* One GPU begins a step while another is still in the last; on the ruler, the later step takes that time. */
        int64_t next_ns = i + 1 < series->count ? step[1].span.start_ns : INT64_MAX;
        put_span(record,
                 (interval){step->span.start_ns, max_i64(min_i64(step->span.end_ns, next_ns), step->span.start_ns)});
        value_set_bool(record, "outlier", step->outlier);
        value_set_bool(record, "steady", step->state == STEP_STEADY);
        put_slowest(value_set_object(record, "slowest"), within, step);
    }
    int64_t number = NO_VALUE;
    value *typical = value_set_object(result, "typical");
    put_span(typical, typical_window(within, &number));
    value_set_int(typical, "number", number);
    put_span(value_set_object(result, "focus"), within->window);
}

value *describe_scope(arena *memory, const char *path, scope *within)
{
    value *result = value_object(memory);
    value_set_text(result, "command",
                   text_format(memory, "nsift diagnose %s%s", os_shell_quote(memory, path),
                               scope_options_text(memory, within->options)));
    put_span(value_set_object(result, "window"), within->window);
    const scope *judged = steady_scope(within);
    if (judged != within) {
        put_span(value_set_object(result, "steady"), judged->window);
    }
    value *devices = value_set_array(result, "devices");
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        value_push_int(devices, within->gpus[gpu].device->number);
    }
    return result;
}

value *layout_json(arena *memory, const site *shown, size_t input, const timeline *layout)
{
    value *result = value_object(memory);
    put_span(value_set_object(result, "extent"), layout->extent);
    put_span(value_set_object(result, "focus"), layout->focus);
    put_span(value_set_object(result, "typical"), layout->focus);
    put_groups(value_set_array(result, "groups"), layout);
    value_set_array(result, "steps");
    if (layout->capture) {
        arena *scratch = arena_new(memory);
        put_steps(result, site_scope(scratch, shown, input, site_options(shown, input)));
        arena_free(scratch);
    }
    return result;
}

/* The events that share a name, a style and an identity. */
typedef struct {
    event_place example;
    size_t event_count; /* Counted only for a report. */
} view_label;

typedef struct {
    writer *out;
    const timeline *layout;
    const view_request *view;
    key_index seen;
    VECTOR(view_label) labels;
    slice_list slices;
} view_writer;

static uint32_t label_number(view_writer *json, event_place place)
{
    timeline_label label = timeline_label_of(json->layout, place);
    uint32_t number = key_index_add(&json->seen, (uintptr_t)label.name,
                                    pack_ids(timeline_identity_of(json->layout, place), label.style));
    if (number == json->labels.count) {
        VECTOR_PUSH(json->seen.memory, json->labels, (view_label){place});
    }
    return number;
}

/* Lets a report count the matches of a search although it merges events. False if there are too many names for that. */
static bool count_events(view_writer *json)
{
    for (uint32_t track = 0; track < json->layout->track_count; track++) {
        const timeline_track *about = &json->layout->tracks[track];
        for (uint32_t lane = 0; track_has_names(about->kind) && lane < about->lane_count; lane++) {
            for (uint32_t index = 0; index < about->lanes[lane].count; index++) {
                uint32_t number = label_number(json, (event_place){track, lane, index});
                json->labels.items[number].event_count++;
                if (json->labels.count > MAX_COUNTED_LABELS) {
                    return false;
                }
            }
        }
    }
    return true;
}

static void write_labels(view_writer *json, bool are_counted)
{
    for (size_t i = 0; i < json->labels.count; i++) {
        arena *scratch = arena_new(json->seen.memory);
        event_place example = json->labels.items[i].example;
        timeline_label label = timeline_label_of(json->layout, example);
        value *record = value_object(scratch);
        value_set_text(record, "name", label.name ? label.name : "");
        value_set_text(record, "style", event_style_name(label.style));
        value_set_text(record, "full_name", timeline_full_name(scratch, json->layout, example));
        if (are_counted) {
            value_set_int(record, "events", (int64_t)json->labels.items[i].event_count);
        }
        write_text(json->out, i > 0 ? "," : "");
        json_write(json->out, record);
        arena_free(scratch);
    }
}

/* For each name in a track, its first event in the window, which a link can then select even if it was merged. */
static void write_firsts(view_writer *json, uint32_t track)
{
    const timeline_track *about = &json->layout->tracks[track];
    arena *scratch = arena_new(json->seen.memory);
    key_index written = {.memory = scratch};
    write_text(json->out, ",\"firsts\":[");
    for (uint32_t depth = 0; track_has_names(about->kind) && depth < about->lane_count; depth++) {
        const timeline_lane *lane = &about->lanes[depth];
        size_t first = lane_first_from(lane, json->view->linked.start_ns);
        for (size_t turn = 0; turn < lane->count; turn++) {
            event_place place = {track, depth, (uint32_t)((first + turn) % lane->count)};
            size_t known = written.keys.count;
            uint32_t label = label_number(json, place);
            if (key_index_add(&written, label, depth) == known) {
                interval span = lane_span(lane, place.index);
                write_format(json->out, "%s[%u,%u,%" PRId64 ",%" PRId64 ",%u]", known > 0 ? "," : "", depth,
                             place.index, span.start_ns, span.end_ns, label);
            }
        }
    }
    write_char(json->out, ']');
    arena_free(scratch);
}

static void fold_lane(view_writer *json, const timeline_lane *lane)
{
    const view_request *view = json->view;
    json->slices.count = 0;
    if (view->outer_cell_ns == 0) {
        timeline_fold(json->seen.memory, lane, view->span, view->cell_ns, &json->slices);
        return;
    }
    const int64_t edges_ns[] = {INT64_MIN, view->span.start_ns, view->span.end_ns, INT64_MAX};
    for (size_t part = 0; part + 1 < COUNT_OF(edges_ns); part++) {
        /* An event that crosses an edge belongs to the part it starts in. */
        int64_t done_ns = json->slices.count > 0 ? json->slices.items[json->slices.count - 1].span.end_ns : INT64_MIN;
        interval span = {max_i64(edges_ns[part], done_ns), edges_ns[part + 1]};
        timeline_fold(json->seen.memory, lane, span, part == 1 ? view->cell_ns : view->outer_cell_ns, &json->slices);
    }
}

/* Six numbers a slice: its start after the last one's, length, busy time (or reading), count, index and label. */
static void write_lane(view_writer *json, uint32_t track, uint32_t depth)
{
    const timeline_lane *lane = &json->layout->tracks[track].lanes[depth];
    fold_lane(json, lane);
    int64_t last_ns = 0;
    write_char(json->out, '[');
    for (size_t i = 0; i < json->slices.count; i++) {
        const timeline_slice *slice = &json->slices.items[i];
        write_text(json->out, i > 0 ? "," : "");
        write_int(json->out, slice->span.start_ns - last_ns);
        last_ns = slice->span.start_ns;
        write_char(json->out, ',');
        write_int(json->out, interval_length(slice->span));
        write_char(json->out, ',');
        if (lane->sum_before) {
            write_double(json->out, isfinite(slice->reading) ? slice->reading : 0);
        } else {
            write_int(json->out, slice->busy_ns);
        }
        const int64_t rest[] = {slice->count, slice->index,
                                label_number(json, (event_place){track, depth, slice->index})};
        for (size_t at = 0; at < COUNT_OF(rest); at++) {
            write_char(json->out, ',');
            write_int(json->out, rest[at]);
        }
    }
    write_char(json->out, ']');
}

void write_view(writer *out, arena *scratch, const timeline *layout, const view_request *view)
{
    view_writer json = {out, layout, view, {.memory = scratch}};
    bool are_counted = view->outer_cell_ns > 0 && count_events(&json);
    write_text(out, "{\"cell_ns\":");
    write_int(out, view->cell_ns);
    write_text(out, ",\"outer_cell_ns\":");
    write_int(out, view->outer_cell_ns);
    write_text(out, ",\"tracks\":[");
    for (size_t i = 0; i < view->tracks.count; i++) {
        track_choice choice = view->tracks.items[i];
        write_format(out, "%s{\"id\":%u,\"lanes\":[", i > 0 ? "," : "", choice.track);
        for (uint32_t depth = 0; depth < min_size(choice.lane_count, layout->tracks[choice.track].lane_count);
             depth++) {
            write_text(out, depth > 0 ? "," : "");
            write_lane(&json, choice.track, depth);
        }
        write_char(out, ']');
        if (are_counted) {
            write_firsts(&json, choice.track);
        }
        write_char(out, '}');
    }
    write_text(out, "],\"labels\":[");
    write_labels(&json, are_counted);
    write_text(out, "]}");
}
