/* Finding events by name. Matches are ordered by start, then by track, lane and position. */
#include <string.h>

#include "analysis/timeline/sources.h"
#include "base/text/display.h"
#include "base/threads/task.h"

typedef struct {
    int64_t start_ns;
    event_place place;
} position;

static int compare_positions(position a, position b)
{
    int order = compare_i64(a.start_ns, b.start_ns);
    order = order != 0 ? order : compare_i64(a.place.track, b.place.track);
    order = order != 0 ? order : compare_i64(a.place.lane, b.place.lane);
    return order != 0 ? order : compare_i64(a.place.index, b.place.index);
}

/* The matches on one side of the cursor. */
typedef struct {
    size_t count;
    position first;
    position last;
} side;

typedef struct {
    const search_query *query;
    const char *text; /* Trimmed, and in lower case. */
    text_list pieces; /* Of that, between the marks of omission. */
    key_index names;
    VECTOR(bool) name_matches;
    position cursor;
    int split; /* A match that compares to the cursor below this is before it. */
    side before;
    side after;
} searcher;

static bool holds_pieces(arena *scratch, const searcher *search, const char *name)
{
    const char *rest = text_lower(scratch, name ? name : "");
    for (size_t i = 0; rest && i < search->pieces.count; i++) {
        rest = strstr(rest, search->pieces.items[i]);
        rest = rest ? rest + strlen(search->pieces.items[i]) : NULL;
    }
    return rest != NULL;
}

/* A path is matched from its end, lest a range's name find all the ranges inside it. */
static bool path_matches(arena *scratch, const searcher *search, const char *path)
{
    const char *last = path;
    for (const char *step = strstr(last, " > "); step; step = strstr(last, " > ")) {
        last = step + strlen(" > ");
    }
    return holds_pieces(scratch, search, last) ||
           (strstr(search->text, " > ") && text_ends_with(text_lower(scratch, text_trim(scratch, path)), search->text));
}

static bool names_match(arena *scratch, const searcher *search, const timeline *layout, event_place place)
{
    const char *full = timeline_full_name(scratch, layout, place);
    if (search->query->is_exact) {
        return text_equal(full, search->query->text);
    }
    if (holds_pieces(scratch, search, timeline_label_of(layout, place).name)) {
        return true;
    }
    if (full && layout->tracks[place.track].kind == TRACK_STREAM) {
        return holds_pieces(scratch, search, full) ||
               holds_pieces(scratch, search, display_without_namespaces(scratch, full));
    }
    return full && path_matches(scratch, search, full);
}

static bool event_matches(searcher *search, const timeline *layout, event_place place)
{
    const interval *window = search->query->window;
    if (window && !interval_touches(timeline_span(layout, place), *window)) {
        return false;
    }
    uint32_t number = key_index_add(&search->names, (uintptr_t)timeline_label_of(layout, place).name,
                                    pack_ids(timeline_identity_of(layout, place), layout->tracks[place.track].kind));
    if (number == search->name_matches.count) {
        arena *scratch = arena_new(search->names.memory);
        VECTOR_PUSH(search->names.memory, search->name_matches, names_match(scratch, search, layout, place));
        arena_free(scratch);
    }
    return search->name_matches.items[number];
}

static void search_lane(searcher *search, const timeline *layout, event_place place)
{
    const timeline_lane *lane = &layout->tracks[place.track].lanes[place.lane];
    for (place.index = 0; place.index < lane->count; place.index++) {
        if (!event_matches(search, layout, place)) {
            continue;
        }
        position here = {lane_start(lane, place.index), place};
        side *found = compare_positions(here, search->cursor) < search->split ? &search->before : &search->after;
        if (found->count == 0 || compare_positions(here, found->first) < 0) {
            found->first = here;
        }
        if (found->count == 0 || compare_positions(here, found->last) > 0) {
            found->last = here;
        }
        found->count++;
    }
}

search_result timeline_search(arena *scratch, const timeline *layout, const search_query *query)
{
    const event_place *from = query->from;
    const char *text = text_lower(scratch, text_replace(scratch, text_trim(scratch, query->text), "›", ">"));
    searcher search = {
        .query = query,
        .text = text,
        .pieces = text_split(scratch, text_replace(scratch, text, "…", "\n"), '\n'),
        .names = {.memory = scratch},
        .cursor = from ? (position){timeline_span(layout, *from).start_ns, *from} : (position){query->from_ns},
        .split = from && !query->backwards ? 1 : 0,
    };
    for (uint32_t track = 0; track < layout->track_count; track++) {
        bool is_wanted = track_has_names(layout->tracks[track].kind) && (!query->tracks || query->tracks[track]);
        for (uint32_t lane = 0; is_wanted && lane < layout->tracks[track].lane_count; lane++) {
            search_lane(&search, layout, (event_place){track, lane, 0});
        }
        task_check();
    }
    size_t count = search.before.count + search.after.count;
    if (count == 0) {
        return (search_result){0};
    }
    if (query->backwards) {
        return search.before.count > 0 ? (search_result){count, search.before.count, search.before.last.place}
                                       : (search_result){count, count, search.after.last.place};
    }
    return search.after.count > 0 ? (search_result){count, search.before.count + 1, search.after.first.place}
                                  : (search_result){count, 1, search.before.first.place};
}
