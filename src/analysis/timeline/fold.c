/* Reduces a lane to the slices of one view. Each slice costs two searches, however many events it stands for. */
#include "analysis/timeline/timeline.h"
#include "base/collections/search.h"

/* As first_at_least, looking first `stride` past `low`: a cell tends to hold about as many events as the one before. */
static size_t gallop(const int64_t *numbers, size_t low, size_t high, int64_t wanted, size_t stride)
{
    while (stride < high - low && numbers[low + stride] < wanted) {
        low += stride;
        stride *= 2;
    }
    return first_at_least(numbers, low, min_size(high, low + stride), wanted);
}

size_t lane_first_from(const timeline_lane *lane, int64_t time_ns)
{
    return first_at_least(lane->start_ns, 0, lane->count, time_ns);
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
        .span = {lane->start_ns[first], lane_span(lane, end - 1).end_ns},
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
    size_t stop = first_at_least(lane->start_ns, first, lane->count, view.end_ns);
    size_t stride = 1;
    while (first < stop) {
        size_t end = first + 1;
        if (interval_length(lane_span(lane, first)) < cell_ns) {
            end = gallop(lane->start_ns, end, stop, end_of_cell(lane->start_ns[first], cell_ns), stride);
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
