/* Files each event under its kind, and moves their times to start at 0. */
#include "import/pytorch/trace.h"

#define CLOCK_NOT_AT_ZERO_NS INT64_C(1000000000000)

static void translate(uint32_t *id, const uint32_t *text_of_token)
{
    *id = *id == NO_ID ? NO_ID : text_of_token[*id];
}

static void add_range(trace *whole, const trace_event *event, const uint32_t *text_of_token)
{
    if (event->collective.name != NO_ID) {
        trace_collective collective = {(uint32_t)whole->ranges.count, event->collective};
        translate(&collective.detail.name, text_of_token);
        translate(&collective.detail.element_type, text_of_token);
        translate(&collective.detail.group_name, text_of_token);
        VECTOR_PUSH(whole->memory, whole->collectives, collective);
    }
    range_detail range = event->range;
    for (int text = 0; text < RANGE_TEXT_COUNT; text++) {
        translate(&range.texts[text], text_of_token);
    }
    VECTOR_PUSH(whole->memory, whole->ranges, range);
}

static void count_unknown(trace *whole, uint32_t category)
{
    uint32_t number = key_index_add(&whole->unknown_categories, category, 0);
    if (number == whole->unknown_counts.count) {
        VECTOR_PUSH(whole->memory, whole->unknown_counts, 0);
    }
    whole->unknown_counts.items[number]++;
}

/* The length may wrap round, and so holds any end. */
static void add_python_call(trace *whole, trace_span span)
{
    python_calls *calls = &whole->python;
    uint64_t length_ns = (uint64_t)span.end_ns - (uint64_t)span.start_ns;
    uint32_t site =
        key_index_add(&calls->sites, (uint64_t)span.thread, pack_ids((uint32_t)(length_ns >> 32), span.name));
    VECTOR_PUSH(whole->memory, calls->start_ns, span.start_ns);
    VECTOR_PUSH(whole->memory, calls->rest, (python_call){(uint32_t)length_ns, site});
}

void trace_add(trace *whole, const trace_event *event, const uint32_t *text_of_token)
{
    trace_span span = event->span;
    translate(&span.name, text_of_token);
    if (event->kind == EVENT_UNKNOWN) {
        count_unknown(whole, span.name);
        return;
    }
    if (event->kind == EVENT_PYTHON) {
        add_python_call(whole, span);
        return;
    }
    VECTOR_PUSH(whole->memory, whole->spans[event->kind], span);
    if (event->kind <= EVENT_MEMSET) {
        VECTOR_PUSH(whole->memory, whole->gpu[event->kind], event->gpu);
    } else if (event->kind == EVENT_RANGE) {
        add_range(whole, event, text_of_token);
    } else if (event->kind == EVENT_SYNC) {
        VECTOR_PUSH(whole->memory, whole->syncs, event->sync);
    } else if (event->kind == EVENT_MEMORY) {
        VECTOR_PUSH(whole->memory, whole->allocations, event->memory);
    }
}

typedef struct {
    int64_t least_ns; /* Above 0. */
    bool has_zero;
} first_start;

static void note_start(first_start *first, int64_t start_ns)
{
    first->has_zero |= start_ns == 0;
    first->least_ns = start_ns > 0 ? min_i64(first->least_ns, start_ns) : first->least_ns;
}

/* A record that was never completed has the time 0, far from all the others. */
static int64_t find_origin(const trace *whole)
{
    first_start first = {INT64_MAX};
    for (int kind = 0; kind < EVENT_UNKNOWN; kind++) {
        bool is_timed = kind != EVENT_PROCESS_NAME && kind != EVENT_THREAD_NAME;
        for (size_t row = 0; is_timed && row < whole->spans[kind].count; row++) {
            note_start(&first, whole->spans[kind].items[row].start_ns);
        }
    }
    for (size_t row = 0; row < whole->python.start_ns.count; row++) {
        note_start(&first, whole->python.start_ns.items[row]);
    }
    return first.least_ns == INT64_MAX || (first.has_zero && first.least_ns < CLOCK_NOT_AT_ZERO_NS) ? 0
                                                                                                    : first.least_ns;
}

static int64_t moved(const trace *whole, int64_t time_ns)
{
    return whole->origin_ns > 0 && time_ns < whole->origin_ns ? NO_VALUE : time_ns - whole->origin_ns;
}

void trace_move_to_zero(trace *whole)
{
    whole->origin_ns = find_origin(whole);
    for (int kind = 0; kind < EVENT_UNKNOWN; kind++) {
        for (size_t row = 0; row < whole->spans[kind].count; row++) {
            trace_span *span = &whole->spans[kind].items[row];
            span->start_ns = moved(whole, span->start_ns);
            span->end_ns = moved(whole, span->end_ns);
        }
    }
    for (size_t row = 0; row < whole->python.start_ns.count; row++) {
        whole->python.start_ns.items[row] = moved(whole, whole->python.start_ns.items[row]);
    }
}

trace_span trace_python_call(const trace *whole, size_t row)
{
    int64_t start_ns = whole->python.start_ns.items[row];
    python_call call = whole->python.rest.items[row];
    key_pair site = whole->python.sites.keys.items[call.site];
    uint64_t length_ns = pack_ids((uint32_t)(site.second >> 32), call.low_length_ns);
    int64_t end_ns = moved(whole, (int64_t)((uint64_t)start_ns + (uint64_t)whole->origin_ns + length_ns));
    return (trace_span){start_ns, end_ns, (int64_t)site.first, (uint32_t)site.second, NO_ID};
}
