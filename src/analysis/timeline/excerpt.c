/* Gives each lane a rank, by its kind, its depth and how busy its track is, and keeps whole ranks while they fit. */
#include "analysis/timeline/excerpt.h"

#include "analysis/timeline/sources.h"
#include "base/collections/sort.h"

enum {
    MINOR_RANK = 30
};

typedef struct {
    int first;     /* The rank of the top lane of a group's busiest track of this kind. */
    int per_track; /* Added for each busier track. */
    int per_lane;
} ranking;

static ranking ranking_of(track_kind kind)
{
    switch (kind) {
    case TRACK_ACTIVITY:
        return (ranking){0, 0, 0};
    case TRACK_IDLE:
        return (ranking){1, 0, 0};
    case TRACK_STREAM:
        return (ranking){2, 7, 9};
    case TRACK_RANGES:
        return (ranking){3, 7, 2};
    case TRACK_CALLS:
    case TRACK_LIBRARY_CALLS:
        return (ranking){4, 7, 12};
    case TRACK_PROJECTED:
        return (ranking){8, 8, 4};
    case TRACK_METRIC:
        return (ranking){16, 0, 0};
    default:
        return (ranking){17, 8, 12};
    }
}

/* Of some twenty sampled metrics, those that say how much of the GPU works are named "... Active". */
static bool is_minor(const timeline_group *group, const timeline_track *track)
{
    return group->kind == GROUP_STREAMS ||
           (track->kind == TRACK_METRIC && !text_contains_folded(track->name, "active"));
}

static bool is_in_scope(const scope *within, const timeline *layout, const timeline_track *track)
{
    const timeline_sources *sources = layout->sources;
    const timeline_group *group = &layout->groups[track->group];
    uint32_t row = track->lanes[0].row[0];
    if (track->kind == TRACK_STREAM) {
        return scope_gpu(within, group->gpu) && scope_selects(within, &sources->ops->items[row]);
    }
    if (group->gpu != NO_ID) {
        return scope_gpu(within, group->gpu);
    }
    const call_table *calls = timeline_calls_of(sources, track->kind);
    uint32_t thread = calls ? calls->thread[row] : sources->ranges->thread[row];
    return scope_has_process(within, profile_thread(within->capture, thread)->global_id);
}

/* NO_VALUE if no event touches the view. */
static int64_t busy_in_view(const timeline_lane *lane, interval view)
{
    size_t first = lane_first_from(lane, view.start_ns);
    size_t end = lane_first_from(lane, view.end_ns);
    first -= first > 0 && lane_span(lane, first - 1).end_ns > view.start_ns;
    if (first == end) {
        return NO_VALUE;
    }
    return lane->busy_before_ns[end] - lane->busy_before_ns[first] -
           max_i64(0, view.start_ns - lane_start(lane, first)) -
           max_i64(0, lane_span(lane, end - 1).end_ns - view.end_ns);
}

typedef struct {
    arena *memory;
    timeline_excerpt *excerpt;
    VECTOR(int64_t) ranks; /* Of excerpt->lanes. */
} ranked_lanes;

static void add_group(ranked_lanes *found, const scope *within, const timeline_group *group)
{
    timeline_excerpt *excerpt = found->excerpt;
    const timeline_track *tracks = excerpt->layout->tracks + group->first_track;
    int64_t *busy_ns = NEW_ARRAY(found->memory, int64_t, group->track_count);
    for (size_t i = 0; i < group->track_count; i++) {
        busy_ns[i] = busy_in_view(&tracks[i].lanes[0], excerpt->view);
    }
    for (uint32_t i = 0; i < group->track_count; i++) {
        if (!is_in_scope(within, excerpt->layout, &tracks[i])) {
            continue;
        }
        ranking rule = ranking_of(tracks[i].kind);
        int64_t rank = rule.first;
        for (size_t other = 0; other < group->track_count; other++) {
            bool is_busier = busy_ns[other] > busy_ns[i] || (busy_ns[other] == busy_ns[i] && other < i);
            rank += is_busier && tracks[other].kind == tracks[i].kind ? rule.per_track : 0;
        }
        for (uint32_t lane = 0; lane < tracks[i].lane_count; lane++) {
            int64_t lane_ns = busy_in_view(&tracks[i].lanes[lane], excerpt->view);
            if (tracks[i].kind != TRACK_ACTIVITY && lane_ns == NO_VALUE) {
                continue;
            }
            /* Such threads mostly sleep, and there are often dozens. */
            if (group->kind == GROUP_BACKGROUND && group->is_minor) {
                excerpt->left_out_count++;
                continue;
            }
            VECTOR_PUSH(found->memory, excerpt->lanes, (event_place){(uint32_t)group->first_track + i, lane});
            bool is_sparse = lane > 0 && lane_ns < interval_length(excerpt->view) / 100;
            VECTOR_PUSH(found->memory, found->ranks,
                        rank + (is_sparse || is_minor(group, &tracks[i]) ? MINOR_RANK : 0));
            rank += rule.per_lane;
        }
    }
}

timeline_excerpt timeline_excerpt_of(const scope *within, interval view, size_t most_lanes)
{
    timeline_excerpt excerpt = {profile_timeline(within->capture), view};
    ranked_lanes found = {within->memory, &excerpt};
    for (size_t i = 0; i < excerpt.layout->group_count; i++) {
        add_group(&found, within, &excerpt.layout->groups[i]);
    }
    size_t count = excerpt.lanes.count;
    if (count <= most_lanes) {
        return excerpt;
    }
    int64_t *ranks = arena_copy(within->memory, found.ranks.items, count * sizeof *ranks);
    int64_t best_rank = select_rank(ranks, count, 0);
    int64_t cut_rank = max_i64(select_rank(ranks, count, most_lanes), best_rank + 1);
    excerpt.lanes.count = 0;
    for (size_t i = 0; i < count && excerpt.lanes.count < most_lanes; i++) {
        if (found.ranks.items[i] < cut_rank) {
            excerpt.lanes.items[excerpt.lanes.count++] = excerpt.lanes.items[i];
        }
    }
    excerpt.left_out_count += count - excerpt.lanes.count;
    return excerpt;
}

uint32_t timeline_group_user(const timeline *layout, const timeline_group *group)
{
    const op_table *ops = layout->sources->ops;
    uint32_t user = NO_ID;
    for (size_t i = group->first_track; i < group->first_track + group->track_count; i++) {
        if (layout->tracks[i].kind == TRACK_STREAM) {
            uint32_t process = ops->streams[ops->items[layout->tracks[i].lanes[0].row[0]].stream].process;
            if (user != NO_ID && user != process) {
                return NO_ID;
            }
            user = process;
        }
    }
    return user == NO_ID ? NO_ID : profile_process(layout->capture, user)->pid;
}
