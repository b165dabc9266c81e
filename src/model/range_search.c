/* Finding the range that a thread was in. */
#include "base/collections/time_search.h"
#include "model/derive.h"

static uint32_t own_range_covering(const range_table *ranges, uint32_t thread, interval span)
{
    /* A range that covers over half of the span holds its middle. */
    int64_t middle_ns = span.start_ns + interval_length(span) / 2;
    const uint32_t *rows = ranges->by_thread.rows;
    size_t first = ranges->by_thread.first[thread];
    size_t count = ranges->by_thread.first[thread + 1] - first;
    size_t low = first + first_starting_at(ranges->start_ns, rows + first, count, middle_ns + 1);
    /* The latest range may be a mark or of another domain, and so lead to no ancestor that fits: try a few. */
    uint32_t best = NO_ID;
    for (size_t tried = 0; low > first && tried < COVERING_CANDIDATES; tried++) {
        uint32_t range = rows[--low];
        while (range != NO_ID &&
               interval_length(interval_clip(range_span(ranges, range), span)) * 2 <= interval_length(span)) {
            range = ranges->parent[range];
        }
        best = best == NO_ID || (range != NO_ID && range > best) ? range : best;
        if (best != NO_ID && best >= rows[low]) {
            break;
        }
    }
    return best;
}

uint32_t range_covering(const range_table *ranges, uint32_t thread, interval span)
{
    if (thread >= ranges->thread_count) {
        return NO_ID;
    }
    uint32_t own = own_range_covering(ranges, thread, span);
    uint32_t main_thread = ranges->main_thread[thread];
    return own == NO_ID && main_thread != NO_ID && main_thread != thread ? own_range_covering(ranges, main_thread, span)
                                                                         : own;
}

uint32_t range_round_call(const range_table *ranges, uint32_t thread, interval call)
{
    if (thread >= ranges->thread_count) {
        return NO_ID;
    }
    return ranges->helps_main[thread] ? range_covering(ranges, thread, call) : own_range_covering(ranges, thread, call);
}
