/* Each lane is a stack of open slices, linked through their parents. */
#include "export/trace/lanes.h"

enum {
    LANES_TRIED = 16 /* Keeps the time linear when thousands of slices overlap. */
};

typedef struct {
    lane_slice *slices;
    VECTOR(uint32_t) tops; /* By lane: its innermost open slice, or NO_ID. */
    size_t last_tried;
} lane_set;

/* Closes what has ended by that instant, down to the slice `kept`. */
static uint32_t top_at(lane_set *lanes, size_t lane, int64_t time_ns, uint32_t kept)
{
    uint32_t *top = &lanes->tops.items[lane];
    while (*top != NO_ID && *top != kept && lanes->slices[*top].span.end_ns <= time_ns) {
        *top = lanes->slices[*top].parent;
    }
    return *top;
}

/* Tries the first lanes, then the next few of the others in turn, and else opens one. */
static size_t free_lane(arena *scratch, lane_set *lanes, int64_t time_ns)
{
    for (size_t lane = 0; lane < min_size(lanes->tops.count, LANES_TRIED); lane++) {
        if (top_at(lanes, lane, time_ns, NO_ID) == NO_ID) {
            return lane;
        }
    }
    for (size_t tried = 0; lanes->tops.count > LANES_TRIED && tried < LANES_TRIED; tried++) {
        lanes->last_tried = (lanes->last_tried + 1) % lanes->tops.count;
        if (top_at(lanes, lanes->last_tried, time_ns, NO_ID) == NO_ID) {
            return lanes->last_tried;
        }
    }
    VECTOR_PUSH(scratch, lanes->tops, NO_ID);
    return lanes->tops.count - 1;
}

size_t lanes_assign(arena *scratch, lane_slice *slices, size_t count, uint32_t *lane_of)
{
    lane_set lanes = {slices};
    VECTOR_PUSH(scratch, lanes.tops, NO_ID);
    for (size_t i = 0; i < count; i++) {
        interval span = slices[i].span;
        uint32_t parent = slices[i].parent;
        if (parent < i && span.end_ns <= slices[parent].span.end_ns &&
            top_at(&lanes, lane_of[parent], span.start_ns, parent) == parent) {
            lane_of[i] = lane_of[parent];
        } else {
            slices[i].parent = NO_ID;
            lane_of[i] = (uint32_t)free_lane(scratch, &lanes, span.start_ns);
        }
        lanes.tops.items[lane_of[i]] = (uint32_t)i;
    }
    return lanes.tops.count;
}
