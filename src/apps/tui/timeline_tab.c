/* Moving about the timeline. */
#include "apps/tui/timeline_tab.h"

#include "base/text/display.h"

enum {
    FOLDED_LANES = 3,
    NARROWEST_VIEW_NS = 100,
    VISIBLE_CELLS = 4, /* An event narrower than this is zoomed to when it is shown. */
};

size_t timeline_tab_lanes(const timeline_tab *tab, uint32_t track)
{
    return min_size(tab->layout->tracks[track].lane_count, tab->track_is_open[track] ? SIZE_MAX : FOLDED_LANES);
}

static void list_rows(timeline_tab *tab)
{
    tab->rows.count = 0;
    for (uint32_t group = 0; group < tab->layout->group_count; group++) {
        const timeline_group *about = &tab->layout->groups[group];
        VECTOR_PUSH(tab->memory, tab->rows, (timeline_row){group, NO_ID});
        uint32_t tid = NO_ID;
        for (size_t i = 0; !tab->group_is_folded[group] && i < about->track_count; i++) {
            uint32_t track = (uint32_t)(about->first_track + i);
            if (tab->layout->tracks[track].tid != tid) {
                tid = tab->layout->tracks[track].tid;
                VECTOR_PUSH(tab->memory, tab->rows, (timeline_row){group, track, 0, true});
            }
            for (uint32_t lane = 0; lane < timeline_tab_lanes(tab, track); lane++) {
                VECTOR_PUSH(tab->memory, tab->rows, (timeline_row){group, track, lane});
            }
        }
    }
}

static void select_row(timeline_tab *tab, uint32_t group, uint32_t track, uint32_t lane)
{
    for (size_t i = 0; i < tab->rows.count; i++) {
        const timeline_row *row = &tab->rows.items[i];
        if (row->group == group && row->track == track && row->lane == lane && !row->is_thread_heading) {
            tab->position.selected = i;
        }
    }
}

/* NULL on a heading. */
static const timeline_lane *selected_lane(const timeline_tab *tab)
{
    const timeline_row *row = tab->rows.count > 0 ? &tab->rows.items[tab->position.selected] : NULL;
    bool is_lane = row && row->track != NO_ID && !row->is_thread_heading;
    return is_lane ? &tab->layout->tracks[row->track].lanes[row->lane] : NULL;
}

static void pick(timeline_tab *tab, size_t index)
{
    const timeline_row *row = &tab->rows.items[tab->position.selected];
    tab->has_event = true;
    tab->event = (event_place){row->track, row->lane, (uint32_t)index};
}

/* Picks the event under the cursor, or else the nearest within a cell of it. */
static void pick_at_cursor(timeline_tab *tab)
{
    const timeline_lane *lane = selected_lane(tab);
    tab->has_event = false;
    if (!lane) {
        return;
    }
    size_t next = lane_first_from(lane, tab->cursor_ns + 1);
    int64_t before_ns = next > 0 ? tab->cursor_ns - lane_span(lane, next - 1).end_ns : INT64_MAX;
    int64_t after_ns = next < lane->count ? lane_start(lane, next) - tab->cursor_ns : INT64_MAX;
    if (min_i64(before_ns, after_ns) <= tab->cell_ns) {
        pick(tab, before_ns <= after_ns ? next - 1 : next);
    }
}

/* Keeps the view near the events, and the cursor in the view. */
static void set_view(timeline_tab *tab, int64_t start_ns, int64_t length_ns)
{
    interval all = tab->layout->extent;
    int64_t margin_ns = interval_length(all) / 8 + NARROWEST_VIEW_NS;
    length_ns = min_i64(max_i64(length_ns, NARROWEST_VIEW_NS), interval_length(all) + 2 * margin_ns);
    start_ns = max_i64(all.start_ns - margin_ns, min_i64(start_ns, all.end_ns + margin_ns - length_ns));
    tab->view = (interval){start_ns, start_ns + length_ns};
    if (tab->cursor_ns < tab->view.start_ns || tab->cursor_ns >= tab->view.end_ns) {
        tab->cursor_ns = start_ns + length_ns / 2;
        pick_at_cursor(tab);
    }
}

static void centre_view(timeline_tab *tab, int64_t length_ns)
{
    length_ns = max_i64(length_ns, NARROWEST_VIEW_NS);
    set_view(tab, tab->cursor_ns - length_ns / 2, length_ns);
}

static void cursor_to(timeline_tab *tab, interval span)
{
    tab->cursor_ns = span.start_ns + interval_length(span) / 2;
}

void timeline_tab_show_span(timeline_tab *tab, interval span, uint32_t device)
{
    for (uint32_t group = 0; device != NO_ID && group < tab->layout->group_count; group++) {
        const timeline_group *about = &tab->layout->groups[group];
        if (about->kind == GROUP_GPU && about->device == device) {
            tab->group_is_folded[group] = false;
            list_rows(tab);
            select_row(tab, group, NO_ID, 0);
            tab->position.first_shown = tab->position.selected++;
            break;
        }
    }
    cursor_to(tab, span);
    set_view(tab, span.start_ns, interval_length(span));
    pick_at_cursor(tab);
    /* When the GPU does nothing there, the row below its activity says why. */
    if (device != NO_ID && !tab->has_event && list_move(&tab->position, tab->rows.count, PRESS_DOWN)) {
        pick_at_cursor(tab);
    }
}

timeline_tab *timeline_tab_new(arena *memory, scope *within)
{
    timeline_tab *tab = NEW(memory, timeline_tab);
    const timeline *layout = profile_timeline(within->capture);
    *tab = (timeline_tab){memory, layout, NEW_ARRAY(memory, bool, layout->group_count),
                          NEW_ARRAY(memory, bool, layout->track_count), .cell_ns = 1};
    key_index pids = {.memory = memory};
    for (uint32_t i = 0; i < profile_process_count(within->capture); i++) {
        if (scope_has_process(within, profile_process(within->capture, i)->global_id)) {
            key_index_add(&pids, scope_pid(within, i), 0);
        }
    }
    for (size_t i = 0; i < layout->group_count; i++) {
        const timeline_group *group = &layout->groups[i];
        bool in_scope =
            group->gpu != NO_ID ? scope_gpu(within, group->gpu) != NULL : key_index_find(&pids, group->pid, 0) != NO_ID;
        tab->group_is_folded[i] = group->is_minor || !in_scope;
    }
    list_rows(tab);
    timeline_tab_show_span(tab, within->window, within->gpu_count > 0 ? within->gpus[0].device->number : NO_ID);
    return tab;
}

static void zoom_to_event(timeline_tab *tab, int64_t times_its_length)
{
    interval span = timeline_span(tab->layout, tab->event);
    int64_t length_ns = interval_length(span);
    cursor_to(tab, span);
    centre_view(tab, length_ns > INT64_MAX / times_its_length ? length_ns : length_ns * times_its_length);
}

void timeline_tab_show_event(timeline_tab *tab, event_place place)
{
    uint32_t group = tab->layout->tracks[place.track].group;
    tab->group_is_folded[group] = false;
    tab->track_is_open[place.track] |= place.lane >= FOLDED_LANES;
    list_rows(tab);
    select_row(tab, group, place.track, place.lane);
    pick(tab, place.index);
    interval span = timeline_span(tab->layout, place);
    int64_t length_ns = interval_length(span);
    cursor_to(tab, span);
    if (length_ns > interval_length(tab->view) || (length_ns > 0 && length_ns / VISIBLE_CELLS < tab->cell_ns)) {
        zoom_to_event(tab, VISIBLE_CELLS);
    } else if (span.start_ns < tab->view.start_ns || span.end_ns >= tab->view.end_ns) {
        centre_view(tab, interval_length(tab->view));
    }
}

bool timeline_tab_show_row(timeline_tab *tab, track_kind kind, uint32_t row, int64_t start_ns)
{
    for (uint32_t track = 0; track < tab->layout->track_count; track++) {
        const timeline_track *about = &tab->layout->tracks[track];
        for (uint32_t depth = 0; about->kind == kind && depth < about->lane_count; depth++) {
            const timeline_lane *lane = &about->lanes[depth];
            for (size_t i = lane_first_from(lane, start_ns); i < lane->count && lane_start(lane, i) == start_ns; i++) {
                if (lane->row[i] == row) {
                    timeline_tab_show_event(tab, (event_place){track, depth, (uint32_t)i});
                    zoom_to_event(tab, 2);
                    return true;
                }
            }
        }
    }
    return false;
}

const char *timeline_tab_search(timeline_tab *tab, arena *frame, const char *text, bool backwards)
{
    bool continues = tab->has_event && text_contains_folded(timeline_label_of(tab->layout, tab->event).name, text);
    search_query query = {text, .from = continues ? &tab->event : NULL, .from_ns = tab->view.start_ns,
                          .backwards = backwards};
    search_result found = timeline_search(frame, tab->layout, &query);
    if (found.count == 0) {
        return text_format(frame, "No event's name has '%s'", text);
    }
    timeline_tab_show_event(tab, found.place);
    return text_format(frame, "Match %s of %s for '%s' (n: next, N: previous)",
                       display_count(frame, (int64_t)found.ordinal), display_count(frame, (int64_t)found.count), text);
}

/* Goes to the next event that can be told from this one: at least a cell away. */
static void step(timeline_tab *tab, bool backwards)
{
    const timeline_lane *lane = selected_lane(tab);
    if (!lane) {
        return;
    }
    interval from =
        tab->has_event ? timeline_span(tab->layout, tab->event) : (interval){tab->cursor_ns, tab->cursor_ns};
    size_t next = lane_first_from(lane, add_saturating(from.start_ns, backwards ? 1 - tab->cell_ns : tab->cell_ns));
    if (interval_length(from) >= tab->cell_ns || !tab->has_event) {
        next = tab->has_event ? tab->event.index + !backwards : lane_first_from(lane, tab->cursor_ns);
    }
    if (backwards ? next == 0 : next == lane->count) {
        return;
    }
    pick(tab, next - backwards);
    interval span = lane_span(lane, next - backwards);
    if (interval_touches(span, tab->view)) {
        cursor_to(tab, interval_clip(span, tab->view));
    } else {
        tab->cursor_ns = backwards ? max_i64(span.start_ns, span.end_ns - 1) : span.start_ns;
        centre_view(tab, interval_length(tab->view));
    }
}

static void toggle_fold(timeline_tab *tab)
{
    timeline_row row = tab->rows.items[tab->position.selected];
    if (row.is_thread_heading) {
        return;
    }
    bool *state = row.track == NO_ID ? &tab->group_is_folded[row.group] : &tab->track_is_open[row.track];
    *state = !*state;
    list_rows(tab);
    select_row(tab, row.group, row.track, 0);
    pick_at_cursor(tab);
}

static const char *follow_launch(timeline_tab *tab, arena *frame)
{
    const value *about = tab->has_event ? timeline_describe(frame, tab->layout, tab->event) : NULL;
    const value *link = value_at(value_get(about, "links"), 0);
    if (!link) {
        return "Select a GPU operation, an idle gap or a launch to follow";
    }
    timeline_tab_show_event(tab, (event_place){(uint32_t)value_get_int(link, "track", 0),
                                               (uint32_t)value_get_int(link, "lane", 0),
                                               (uint32_t)value_get_int(link, "index", 0)});
    return NULL;
}

static void change_view(timeline_tab *tab, int key)
{
    int64_t length_ns = interval_length(tab->view);
    if (key == 'w' || key == '+' || key == '=') {
        centre_view(tab, length_ns / 2);
    } else if (key == 's' || key == '-') {
        centre_view(tab, add_saturating(length_ns, length_ns));
    } else if (key == 'a' || key == 'd') {
        set_view(tab, tab->view.start_ns + (key == 'a' ? -length_ns : length_ns) / 4, length_ns);
    } else if (key == '0' || key == 'A') {
        interval span = key == '0' ? tab->layout->focus : tab->layout->extent;
        set_view(tab, span.start_ns, interval_length(span));
    }
}

const char *timeline_tab_key(timeline_tab *tab, arena *frame, int key)
{
    if (tab->rows.count == 0) {
        return NULL;
    }
    if (list_move(&tab->position, tab->rows.count, key)) {
        pick_at_cursor(tab);
    } else if (key == PRESS_LEFT || key == 'h' || key == PRESS_RIGHT || key == 'l') {
        step(tab, key == PRESS_LEFT || key == 'h');
    } else if (key == ' ' || (key == PRESS_ENTER && !selected_lane(tab))) {
        toggle_fold(tab);
    } else if ((key == PRESS_ENTER || key == 'f') && tab->has_event) {
        zoom_to_event(tab, 2);
    } else if (key == 'g') {
        return follow_launch(tab, frame);
    } else {
        change_view(tab, key);
    }
    return NULL;
}
