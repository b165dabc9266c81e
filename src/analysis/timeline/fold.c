/* Reduces a lane to the slices of one view. Each slice costs two searches, however many events it stands for. */
#include "analysis/timeline/timeline.h"
#include "base/collections/search.h"

static int64_t start_at(const void *lane, size_t index)
{
    return lane_start(lane, index);
}

size_t lane_first_from(const timeline_lane *lane, int64_t time_ns)
{
    return search_from(lane, lane->count, start_at, time_ns, 0);
}

static int64_t end_of_cell(int64_t time_ns, int64_t cell_ns)
{
    int64_t into_ns = time_ns % cell_ns;
    return add_saturating(time_ns, into_ns < 0 ? -into_ns : cell_ns - into_ns);
}

static timeline_slice slice_of(const timeline_lane *lane, size_t first, size_t end)
{
    const int64_t *totals = lane->busy_before_ns;
    int64_t busy_ns = totals[end] - totals[first];
    size_t typical = first_at_least(totals, first + 1, end, totals[first] + busy_ns / 2 + 1) - 1;
    return (timeline_slice){
        .span = {lane_start(lane, first), lane_span(lane, end - 1).end_ns},
        .busy_ns = busy_ns,
        .count = (uint32_t)(end - first),
        .index = (uint32_t)typical,
        .reading = lane->sum_before ? (lane->sum_before[end] - lane->sum_before[first]) / (double)(end - first) : 0,
    };
}

void timeline_fold(arena *memory, const timeline_lane *lane, interval view, int64_t cell_ns, slice_list *slices)
{
    size_t first = lane_first_from(lane, view.start_ns);
    if (first > 0 && lane_span(lane, first - 1).end_ns > view.start_ns) {
        first--;
    }
    size_t stop = search_from(lane, lane->count, start_at, view.end_ns, first);
    size_t stride = 1;
    while (first < stop) {
        size_t end = first + 1;
        if (interval_length(lane_span(lane, first)) < cell_ns) {
            /* A cell tends to hold about as many events as the one before. */
            int64_t cell_end_ns = end_of_cell(lane_start(lane, first), cell_ns);
            end = max_size(end, search_from(lane, stop, start_at, cell_end_ns, min_size(first + stride, stop)));
            /* Only the last event to start in a cell can be as long as one. */
            if (interval_length(lane_span(lane, end - 1)) >= cell_ns) {
                end--;
            }
            stride = end - first;
        }
        VECTOR_PUSH(memory, *slices, slice_of(lane, first, end));
        first = end;
    }
}
