/* Stacks each track's events into lanes, and stores the lanes as the columns that folding searches. */
#include "analysis/timeline/builder.h"

#include "base/threads/task.h"

static void drop_empty_group(timeline_builder *build)
{
    if (build->groups.count > 0 && build->groups.items[build->groups.count - 1].track_count == 0) {
        build->groups.count--;
    }
}

void builder_start_group(timeline_builder *build, timeline_group group)
{
    drop_empty_group(build);
    group.first_track = build->tracks.count;
    VECTOR_PUSH(build->memory, build->groups, group);
}

uint32_t builder_add_event(timeline_builder *build, interval span, uint32_t row, uint32_t above)
{
    for (uint32_t number = above + 1; number < TIMELINE_MAX_LANES; number++) {
        growing_lane *lane = &build->lanes[number];
        if (lane->rows.count == 0) {
            VECTOR_PUSH(build->memory, lane->busy_before_ns, 0);
        } else if (lane->free_from_ns > span.start_ns) {
            continue;
        }
        bool is_first = build->tracks.count == 0 && build->lanes[0].rows.count == 0;
        build->extent = is_first ? span : interval_hull(build->extent, span);
        int64_t busy_ns = lane->busy_before_ns.items[lane->rows.count] + interval_length(span);
        VECTOR_PUSH(build->memory, lane->busy_before_ns, busy_ns);
        if (!build->start_of_row) {
            VECTOR_PUSH(build->memory, lane->start_ns, span.start_ns);
        }
        VECTOR_PUSH(build->memory, lane->rows, row);
        lane->free_from_ns = span.end_ns;
        return number;
    }
    build->hidden_count++;
    return TIMELINE_MAX_LANES;
}

timeline_track *builder_end_track(timeline_builder *build, track_kind kind, const char *name)
{
    if (build->lanes[0].rows.count == 0) {
        return NULL;
    }
    task_check();
    timeline_track track = {
        .kind = kind,
        .group = (uint32_t)(build->groups.count - 1),
        .name = name,
        .stream_id = NO_ID,
        .tid = NO_ID,
        .hidden_count = build->hidden_count,
    };
    timeline_lane lanes[TIMELINE_MAX_LANES];
    for (; track.lane_count < TIMELINE_MAX_LANES && build->lanes[track.lane_count].rows.count > 0; track.lane_count++) {
        growing_lane *lane = &build->lanes[track.lane_count];
        VECTOR_FIT(build->memory, lane->start_ns);
        VECTOR_FIT(build->memory, lane->busy_before_ns);
        VECTOR_FIT(build->memory, lane->rows);
        lanes[track.lane_count] = (timeline_lane){
            .count = lane->rows.count,
            .start_ns = build->start_of_row ? build->start_of_row : lane->start_ns.items,
            .busy_before_ns = lane->busy_before_ns.items,
            .row = lane->rows.items,
            .borrows_starts = build->start_of_row != NULL,
        };
        track.event_count += lane->rows.count;
        *lane = (growing_lane){0};
    }
    track.lanes = arena_copy(build->memory, lanes, track.lane_count * sizeof *lanes);
    build->hidden_count = 0;
    build->groups.items[track.group].track_count++;
    VECTOR_PUSH(build->memory, build->tracks, track);
    return &build->tracks.items[build->tracks.count - 1];
}

timeline *builder_finish(timeline_builder *build)
{
    drop_empty_group(build);
    timeline *layout = NEW(build->memory, timeline);
    layout->extent = build->extent;
    layout->focus = build->extent;
    layout->groups = build->groups.items;
    layout->group_count = build->groups.count;
    layout->tracks = build->tracks.items;
    layout->track_count = build->tracks.count;
    return layout;
}
