/* Checks and orders the tables of host calls. */
#include <string.h>

#include "base/collections/distinct.h"
#include "base/error.h"
#include "base/threads/task.h"
#include "model/derive.h"

typedef struct {
    call_kind (*kind_of)(const char *name);
    bool has_suffixes;
} call_naming;

typedef struct {
    uint32_t name;
    uint8_t kind;
} name_meaning;

typedef struct {
    profile *capture;
    arena *scratch;
    const call_events *given;
    call_naming naming;
    sorted_rows order;
    VECTOR(name_meaning) meanings;
    uint32_t *names; /* At first, each call's place among the meanings. */
    uint8_t *kinds;
    uint32_t *correlations;
} call_builder;

static time_check check_calls(void *context, size_t first, size_t end)
{
    const call_events *given = context;
    time_check check = {.span = EMPTY_SPAN};
    for (size_t row = first; row < end; row++) {
        if (given->is_skipped && given->is_skipped[row]) {
            given->start_ns[row] = NO_VALUE;
        } else {
            time_check_row(&check, &given->start_ns[row], given->end_ns[row],
                           times_are_valid(given->start_ns[row], given->end_ns[row]));
        }
    }
    return check;
}

static key_pair name_key(const void *context, size_t call)
{
    const call_builder *builder = context;
    return (key_pair){builder->given->name[builder->order.items[call]], 0};
}

static uint32_t add_meaning(void *context, key_pair key)
{
    call_builder *builder = context;
    profile *capture = builder->capture;
    const char *text = key.first == NO_ID ? "[unnamed call]" : profile_text(capture, (uint32_t)key.first);
    uint32_t name =
        string_pool_add(capture->strings, text, builder->naming.has_suffixes ? api_name_length(text) : strlen(text));
    name_meaning meaning = {name, (uint8_t)builder->naming.kind_of(profile_text(capture, name))};
    VECTOR_PUSH(builder->scratch, builder->meanings, meaning);
    return (uint32_t)builder->meanings.count - 1;
}

static void fill_calls(void *context, size_t first, size_t end)
{
    call_builder builder = *(const call_builder *)context;
    const int64_t *correlations = builder.given->correlation;
    for (size_t call = first; call < end; call++) {
        name_meaning meaning = builder.meanings.items[builder.names[call]];
        builder.names[call] = meaning.name;
        builder.kinds[call] = meaning.kind;
        builder.correlations[call] = correlations ? (uint32_t)correlations[builder.order.items[call]] : 0;
    }
}

static sorted_rows order_calls(call_events *given, time_check *check, arena *scratch)
{
    *check = check_times(scratch, given->count, check_calls, given);
    return sort_by_column(scratch, given->start_ns, given->count);
}

static call_table derive_call_table(profile *capture, const load_request *asked, call_naming naming)
{
    arena *scratch = asked->scratch;
    call_events loaded = capture->loader.load_calls(capture->loader.context, asked);
    call_events *given = &loaded;
    time_check check;
    sorted_rows order = order_calls(given, &check, scratch);
    call_table calls = {.count = order.count, .rejected = check.rejected, .span = check.span};
    calls.start_ns = column_reorder(capture->memory, scratch, given->start_ns, given->count, sizeof(int64_t), order);
    calls.end_ns = column_reorder(capture->memory, scratch, given->end_ns, given->count, sizeof(int64_t), order);
    calls.thread = hosts_add_threads(capture, capture->memory, given->thread, order, scratch);
    arena_release(scratch, given->thread, given->count, sizeof(int64_t));

    call_builder builder = {capture, scratch, given, naming, order};
    builder.names = UNSET_ARRAY(capture->memory, uint32_t, calls.count);
    builder.kinds = UNSET_ARRAY(capture->memory, uint8_t, calls.count);
    builder.correlations = UNSET_ARRAY(capture->memory, uint32_t, calls.count);
    map_distinct(scratch, (distinct_mapping){name_key, add_meaning, &builder}, calls.count, builder.names);
    parallel_spans(calls.count, fill_calls, &builder);
    calls.name = builder.names;
    calls.kind = builder.kinds;
    calls.correlation = builder.correlations;
    if (given->size_bytes) {
        calls.size_bytes =
            column_reorder(capture->memory, scratch, given->size_bytes, given->count, sizeof(int64_t), order);
    }
    if (given->library) {
        calls.library = column_reorder(capture->memory, scratch, given->library, given->count, sizeof(uint8_t), order);
        for (size_t call = 0; call < calls.count; call++) {
            calls.count_by_library[calls.library[call]]++;
        }
    }
    return calls;
}

void derive_calls(profile *capture, const load_request *asked)
{
    capture->calls = derive_call_table(capture, asked, (call_naming){api_call_kind, true});
}

void derive_os_calls(profile *capture, const load_request *asked)
{
    capture->os_calls = derive_call_table(capture, asked, (call_naming){os_call_kind});
}

void derive_library_calls(profile *capture, const load_request *asked)
{
    capture->library_calls = derive_call_table(capture, asked, (call_naming){library_call_kind});
}

void derive_overhead(profile *capture, const load_request *asked)
{
    capture->overhead = derive_call_table(capture, asked, (call_naming){overhead_call_kind});
}

/* A call does not remember its row, to save memory, so its stack is put in order as it was. */
void derive_call_stacks(profile *capture, const load_request *asked)
{
    call_events given = capture->loader.load_calls(capture->loader.context, asked);
    if (given.stacks.of_event) {
        time_check check;
        sorted_rows order = order_calls(&given, &check, asked->scratch);
        const call_table *calls = asked->needs == NEED_CALL_STACKS ? &capture->calls : &capture->os_calls;
        if (order.count != calls->count) {
            fail(FAULT_INPUT, "%s changed while it was read", capture->path);
        }
        given.stacks.of_event = column_reorder(capture->memory, asked->scratch, given.stacks.of_event, given.count,
                                               sizeof(uint32_t), order);
    }
    *(asked->needs == NEED_CALL_STACKS ? &capture->call_stacks : &capture->os_call_stacks) = given.stacks;
}

typedef struct {
    profile *capture;
    const call_table *calls;
    size_t thread_count;
    row_buckets rows;
} thread_index;

static const void *build_thread_index(void *context)
{
    thread_index index = *(const thread_index *)context;
    index.thread_count = profile_thread_count(index.capture);
    index.rows = bucket_rows(index.capture->memory, index.calls->thread, index.calls->count, index.thread_count);
    return arena_copy(index.capture->memory, &index, sizeof index);
}

row_list profile_calls_of_thread(profile *capture, const call_table *calls, uint32_t thread)
{
    const thread_index *index = memo_get(capture->memos, calls, build_thread_index, &(thread_index){capture, calls});
    if (thread >= index->thread_count) {
        return (row_list){0};
    }
    const size_t *first = index->rows.first + thread;
    return (row_list){index->rows.rows + first[0], first[1] - first[0]};
}
