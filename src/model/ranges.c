/* Picks the ranges and marks out of the stored NVTX rows, closes the open ones and puts them in time order. */
#include <string.h>

#include "model/derive.h"
#include "model/nvtx_label.h"

enum {
    COVERING_CANDIDATES = 16
};

/* How far outside the capture a time may lie and still be taken for the profiler's absolute clock. */
#define CLOCK_SLACK_NS INT64_C(60000000000)

typedef struct {
    profile *capture;
    stored_nvtx *stored;
    arena *scratch;
    int64_t duration_ns;    /* Or NO_VALUE. */
    int64_t clock_start_ns; /* NO_VALUE unless absolute times can be told from ordinary ones. */
    int64_t last_event_ns;
    key_index domain_keys;
    VECTOR(uint32_t) domain_names;
} range_builder;

static uint32_t name_of_row(const stored_nvtx *stored, size_t row)
{
    return stored->registered_text[row] != NO_ID ? stored->registered_text[row] : stored->label[row];
}

static void read_session(range_builder *builder)
{
    const profile *capture = builder->capture;
    const stored_session *session = &capture->stored.session;
    builder->duration_ns = NO_VALUE;
    builder->clock_start_ns = NO_VALUE;
    builder->last_event_ns = max_i64(capture->ops.count > 0 ? capture->ops.span.end_ns : NO_VALUE,
                                     capture->calls.count > 0 ? capture->calls.span.end_ns : NO_VALUE);
    if (session->rows.count > 0 && times_are_valid(0, session->duration_ns[0])) {
        builder->duration_ns = session->duration_ns[0];
        if (session->clock_start_ns[0] > max_i64(builder->duration_ns, builder->last_event_ns)) {
            builder->clock_start_ns = session->clock_start_ns[0];
        }
    }
}

static bool is_absolute(const range_builder *builder, int64_t time_ns)
{
    return builder->clock_start_ns != NO_VALUE && time_ns >= builder->clock_start_ns &&
           time_ns - builder->clock_start_ns <= builder->duration_ns + CLOCK_SLACK_NS;
}

/* A range left open has no end (2026.3), ends with the capture (2021.3 to 2022.4) or holds absolute clock values
 * (2025.6 and 2026.1). Returns the row's flags, or NO_CODE if it is neither a range nor a mark. */
static uint8_t repair_row(const range_builder *builder, size_t row)
{
    stored_nvtx *stored = builder->stored;
    uint8_t type = stored->event_type[row];
    if (type == NVTX_MARK || type == NVTX_EXTENDED_MARK) {
        stored->end_ns[row] = stored->start_ns[row];
        return RANGE_MARK;
    }
    bool is_start_end = type == NVTX_START_END || type == NVTX_EXTENDED_START_END;
    /* Without the column of types, anything with an end is taken for a push/pop range. */
    bool is_untyped = type == NO_CODE && stored->end_ns[row] != NO_VALUE;
    if (!is_start_end && !is_untyped && type != NVTX_PUSH_POP && type != NVTX_EXTENDED_PUSH_POP) {
        return NO_CODE;
    }
    uint8_t flags = is_start_end ? RANGE_START_END : 0;
    int64_t end_ns = stored->end_ns[row];
    if (is_absolute(builder, stored->start_ns[row])) {
        stored->start_ns[row] -= builder->clock_start_ns;
    }
    bool ends_with_capture =
        builder->clock_start_ns != NO_VALUE && end_ns == builder->duration_ns && end_ns > builder->last_event_ns;
    if (end_ns == NO_VALUE || ends_with_capture || is_absolute(builder, end_ns)) {
        stored->end_ns[row] = stored->start_ns[row];
        flags |= RANGE_UNCLOSED;
    }
    return flags;
}

/* The slot for the name of a row's domain; it holds NO_ID until the domain is named. */
static uint32_t *domain_name_slot(range_builder *builder, size_t row)
{
    const stored_nvtx *stored = builder->stored;
    uint32_t domain =
        key_index_add(&builder->domain_keys, (uint64_t)global_process(stored->global_tid[row]), stored->domain[row]);
    if (domain == builder->domain_names.count) {
        VECTOR_PUSH(builder->scratch, builder->domain_names, NO_ID);
    }
    return &builder->domain_names.items[domain];
}

/* Leaves each kept row's flags in the column of event types. */
static size_t collect_rows(range_builder *builder, keyed_row *keys)
{
    stored_nvtx *stored = builder->stored;
    range_table *ranges = &builder->capture->ranges;
    size_t count = 0;
    for (uint32_t row = 0; row < stored->rows.count; row++) {
        if (stored->event_type[row] == NVTX_DOMAIN_NAME) {
            *domain_name_slot(builder, row) = name_of_row(stored, row);
        }
        uint8_t flags = repair_row(builder, row);
        stored->event_type[row] = flags;
        if (flags == NO_CODE) {
            continue;
        }
        bool is_instant_at_zero = (flags & (RANGE_MARK | RANGE_UNCLOSED)) != 0 && stored->start_ns[row] == 0;
        if (!is_instant_at_zero && !times_are_valid(stored->start_ns[row], stored->end_ns[row])) {
            ranges->rejected++;
            continue;
        }
        keys[count++] = (keyed_row){stored->start_ns[row], row};
        ranges->unclosed += (flags & RANGE_UNCLOSED) != 0;
        span_include(&ranges->span, (interval){stored->start_ns[row], stored->end_ns[row]});
    }
    return count;
}

static void close_open_ranges(const range_builder *builder, const keyed_row *keys, size_t count)
{
    const range_table *ranges = &builder->capture->ranges;
    int64_t end_ns = max_i64(max_i64(builder->duration_ns, builder->last_event_ns), ranges->span.end_ns);
    for (size_t i = 0; ranges->unclosed > 0 && i < count; i++) {
        if (builder->stored->event_type[keys[i].row] & RANGE_UNCLOSED) {
            builder->stored->end_ns[keys[i].row] = end_ns;
        }
    }
}

static void put_longer_first(const range_builder *builder, keyed_row *keys, size_t count)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && keys[end].key == keys[first].key) {
            end++;
        }
        if (end - first > 1) {
            for (size_t i = first; i < end; i++) {
                keys[i].key = -builder->stored->end_ns[keys[i].row];
            }
            sort_keyed_rows(builder->scratch, keys + first, end - first);
        }
    }
}

/* Rewrites the stored columns in place: `label` gets the name, `registered_text` the thread, `domain` its name. */
static void resolve_ids(range_builder *builder)
{
    profile *capture = builder->capture;
    stored_nvtx *stored = builder->stored;
    uint32_t unnamed = string_pool_add(capture->strings, "[unnamed range]", strlen("[unnamed range]"));
    uint32_t *plain_label = NEW_ARRAY(builder->scratch, uint32_t, string_pool_count(capture->strings));
    uint32_t thread = NO_ID;
    int64_t thread_id = 0;
    for (size_t row = 0; row < stored->rows.count; row++) {
        if (stored->event_type[row] == NO_CODE) {
            continue;
        }
        uint32_t registered = stored->registered_text[row];
        if (registered != NO_ID && plain_label[registered] == 0) {
            char *text = text_copy(builder->scratch, profile_text(capture, registered));
            plain_label[registered] =
                1 + string_pool_add(capture->strings, text, nvtx_strip_counters(text, strlen(text)));
        }
        uint32_t label = registered != NO_ID ? plain_label[registered] - 1 : stored->label[row];
        stored->label[row] = label == NO_ID ? unnamed : label;
        if (thread == NO_ID || stored->global_tid[row] != thread_id) {
            thread_id = stored->global_tid[row];
            thread = hosts_add_thread(capture, thread_id == NO_VALUE ? 0 : thread_id);
        }
        stored->registered_text[row] = thread;
        if (stored->domain[row] == 0 || stored->domain[row] == NO_ID) {
            stored->domain[row] = NO_ID;
            continue;
        }
        uint32_t *name = domain_name_slot(builder, row);
        if (*name == NO_ID) {
            const char *text = text_format(builder->scratch, "domain %u", (unsigned)stored->domain[row]);
            *name = string_pool_add(capture->strings, text, strlen(text));
        }
        stored->domain[row] = *name;
    }
    arena_release(builder->scratch, stored->global_tid, stored->rows.count, sizeof(int64_t));
}

void derive_ranges(profile *capture, stored_tables *stored, arena *scratch)
{
    stored_nvtx *nvtx = &stored->nvtx;
    size_t rows = nvtx->rows.count;
    range_table *ranges = &capture->ranges;
    *ranges = (range_table){.span = EMPTY_SPAN};
    range_builder builder = {
        .capture = capture, .stored = nvtx, .scratch = scratch, .domain_keys = {.memory = scratch}};
    read_session(&builder);

    keyed_row *keys = NEW_ARRAY(scratch, keyed_row, rows);
    ranges->count = collect_rows(&builder, keys);
    ranges->span = ranges->count > 0 ? ranges->span : (interval){0, 0};
    close_open_ranges(&builder, keys, ranges->count);
    resolve_ids(&builder);
    sort_keyed_rows(scratch, keys, ranges->count);
    put_longer_first(&builder, keys, ranges->count);

    row_list order = {rows_of_keys(capture->memory, scratch, keys, ranges->count, rows), ranges->count};
    ranges->stored_row = order.items;
    ranges->start_ns = column_reorder(capture, scratch, nvtx->start_ns, rows, sizeof(int64_t), order);
    ranges->end_ns = column_reorder(capture, scratch, nvtx->end_ns, rows, sizeof(int64_t), order);
    ranges->label = column_reorder(capture, scratch, nvtx->label, rows, sizeof(uint32_t), order);
    ranges->thread = column_reorder(capture, scratch, nvtx->registered_text, rows, sizeof(uint32_t), order);
    uint32_t *domain = column_reorder(capture, scratch, nvtx->domain, rows, sizeof(uint32_t), order);
    uint8_t *flags = column_reorder(capture, scratch, nvtx->event_type, rows, sizeof(uint8_t), order);
    ranges->flags = flags;
    ranges->thread_count = profile_thread_count(capture);
    ranges->by_thread = bucket_rows(capture->memory, ranges->thread, ranges->count, ranges->thread_count);
    derive_range_tree(capture, domain, flags, scratch);
}

static uint32_t own_range_covering(const range_table *ranges, uint32_t thread, interval span)
{
    /* A range that covers over half of the span holds its middle. */
    int64_t middle_ns = span.start_ns + interval_length(span) / 2;
    const uint32_t *rows = ranges->by_thread.rows;
    size_t first = ranges->by_thread.first[thread];
    size_t low = first;
    size_t high = ranges->by_thread.first[thread + 1];
    while (low < high) {
        size_t at = low + (high - low) / 2;
        if (ranges->start_ns[rows[at]] <= middle_ns) {
            low = at + 1;
        } else {
            high = at;
        }
    }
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
