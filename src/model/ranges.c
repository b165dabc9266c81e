/* Checks the ranges, closes the open ones and puts them in time order. */
#include "base/threads/task.h"
#include "model/derive.h"

enum {
    FEW_TIES = 64
};

typedef struct {
    profile *capture;
    range_events given;
    arena *scratch;
    atomic_size_t valid;
    atomic_size_t unclosed;
    sorted_rows order;
} range_builder;

static time_check check_ranges(void *context, size_t first, size_t end)
{
    range_builder *builder = context;
    const range_events *given = &builder->given;
    time_check check = {.span = EMPTY_SPAN};
    size_t valid = 0;
    size_t unclosed = 0;
    for (size_t row = first; row < end; row++) {
        uint8_t flags = given->flags[row];
        int64_t *start_ns = &given->start_ns[row];
        if (flags == NO_CODE) {
            *start_ns = NO_VALUE;
            continue;
        }
        unclosed += (flags & RANGE_UNCLOSED) && *start_ns != NO_VALUE;
        bool is_instant_at_zero = (flags & (RANGE_MARK | RANGE_UNCLOSED)) != 0 && *start_ns == 0;
        time_check_row(&check, start_ns, given->end_ns[row],
                       is_instant_at_zero || times_are_valid(*start_ns, given->end_ns[row]));
        valid += *start_ns != NO_VALUE;
    }
    builder->valid += valid;
    builder->unclosed += unclosed;
    return check;
}

void tally_ranges(range_census *totals, range_events *given, arena *scratch)
{
    range_builder builder = {.given = *given};
    time_check check = check_times(scratch, given->count, check_ranges, &builder);
    if (builder.valid > 0) {
        totals->span = totals->count > 0 ? interval_hull(totals->span, check.span) : check.span;
    }
    totals->count += builder.valid;
    totals->rejected += check.rejected;
    totals->unclosed += builder.unclosed;
}

int64_t end_of_open_ranges(profile *capture, interval span_of_ranges)
{
    int64_t duration_ns = capture->events.target.duration_ns;
    int64_t end_ns = max_i64(profile_last_cuda_event_ns(capture), span_of_ranges.end_ns);
    return times_are_valid(0, duration_ns) ? max_i64(end_ns, duration_ns) : end_ns;
}

static void close_open_ranges(const range_builder *builder, range_census totals)
{
    const range_events *given = &builder->given;
    int64_t end_ns = end_of_open_ranges(builder->capture, totals.span);
    for (size_t row = 0, left = totals.unclosed; left > 0 && row < given->count; row++) {
        if (given->start_ns[row] != NO_VALUE && (given->flags[row] & RANGE_UNCLOSED)) {
            given->end_ns[row] = end_ns;
            left--;
        }
    }
}

static void sort_by_falling_end(const range_builder *builder, uint32_t *rows, size_t count)
{
    keyed_row few[FEW_TIES];
    keyed_row *keys = count <= FEW_TIES ? few : NEW_ARRAY(builder->scratch, keyed_row, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = (keyed_row){-builder->given.end_ns[rows[i]], rows[i]};
    }
    sort_keyed_rows(builder->scratch, keys, count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = keys[i].row;
    }
    if (keys != few) {
        arena_release(builder->scratch, keys, count, sizeof *keys);
    }
}

/* Ranges that start together are ordered by the span that holds the first of them. */
static void put_longer_first(void *context, size_t first, size_t end)
{
    const range_builder *builder = context;
    const int64_t *start_ns = builder->capture->ranges.start_ns;
    while (first > 0 && first < end && start_ns[first] == start_ns[first - 1]) {
        first++;
    }
    for (size_t next = first + 1; first < end; first = next++) {
        while (next < builder->order.count && start_ns[next] == start_ns[first]) {
            next++;
        }
        if (next - first > 1) {
            sort_by_falling_end(builder, builder->order.items + first, next - first);
        }
    }
}

void derive_ranges(profile *capture, const load_request *asked)
{
    arena *memory = capture->range_memory = arena_new(capture->memory);
    arena *scratch = asked->scratch;
    range_builder builder = {capture, .scratch = scratch};
    sieved_ranges sieved = sieve_ranges(capture, asked);
    const uint32_t *source_rows = sieved.source_rows;
    builder.given = source_rows ? sieved.kept : capture->loader.load_ranges(capture->loader.context, asked);
    const range_events *given = &builder.given;
    size_t rows = given->count;
    range_census totals = {0};
    tally_ranges(&totals, &builder.given, scratch);
    totals = source_rows ? sieved.all : totals;
    close_open_ranges(&builder, totals);
    sorted_rows order = sort_by_column(memory, given->start_ns, rows);

    range_table *ranges = &capture->ranges;
    *ranges =
        (range_table){order.count, totals.rejected, totals.unclosed, totals.span, .lacks_shapes = given->lacks_shapes};
    ranges->start_ns = column_reorder(memory, scratch, given->start_ns, rows, sizeof(int64_t), order);
    builder.order = order;
    parallel_spans(order.count, put_longer_first, &builder);
    ranges->source_row = order.items;
    ranges->end_ns = column_reorder(memory, scratch, given->end_ns, rows, sizeof(int64_t), order);
    ranges->thread = hosts_add_threads(capture, memory, given->thread, order, scratch);
    arena_release(scratch, given->thread, rows, sizeof(int64_t));
    ranges->label = column_reorder(memory, scratch, given->label, rows, sizeof(uint32_t), order);
    uint32_t *domain = column_reorder(memory, scratch, given->domain, rows, sizeof(uint32_t), order);
    uint8_t *flags = column_reorder(memory, scratch, given->flags, rows, sizeof(uint8_t), order);
    ranges->flags = flags;
    for (size_t range = 0; source_rows && range < order.count; range++) {
        order.items[range] = source_rows[order.items[range]];
    }
    ranges->thread_count = profile_thread_count(capture);
    ranges->by_thread = bucket_rows(memory, ranges->thread, ranges->count, ranges->thread_count);
    derive_range_tree(capture, domain, flags, scratch);
    if (!capture->has_range_totals) {
        capture->range_totals = totals;
        capture->has_range_totals = true;
    }
}
