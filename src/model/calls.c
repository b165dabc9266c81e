/* Checks and orders the stored tables of host calls. */
#include <string.h>

#include "model/derive.h"

enum {
    /* Rows that mark where OS tracing starts and ends; they are not calls. */
    OS_TRACE_START_CLASS = 31,
    OS_TRACE_END_CLASS = 32,
};

typedef struct {
    call_kind (*kind_of)(const char *name);
    bool has_suffixes;
} call_naming;

typedef struct {
    uint32_t name;
    uint8_t kind;
    bool known;
} name_meaning;

static void name_calls(profile *capture, call_naming naming, uint32_t *names, uint8_t *kinds, size_t count,
                       arena *scratch)
{
    uint32_t unnamed = string_pool_add(capture->strings, "[unnamed call]", strlen("[unnamed call]"));
    name_meaning *meanings = NEW_ARRAY(scratch, name_meaning, string_pool_count(capture->strings));
    for (size_t i = 0; i < count; i++) {
        uint32_t stored = names[i] == NO_ID ? unnamed : names[i];
        name_meaning *meaning = &meanings[stored];
        if (!meaning->known) {
            const char *text = profile_text(capture, stored);
            meaning->name =
                naming.has_suffixes ? string_pool_add(capture->strings, text, api_name_length(text)) : stored;
            meaning->kind = (uint8_t)naming.kind_of(profile_text(capture, meaning->name));
            meaning->known = true;
        }
        names[i] = meaning->name;
        kinds[i] = meaning->kind;
    }
}

static row_list order_valid_rows(const stored_calls *stored, call_table *calls, arena *scratch)
{
    keyed_row *keys = NEW_ARRAY(scratch, keyed_row, stored->rows.count);
    for (uint32_t row = 0; row < stored->rows.count; row++) {
        uint8_t event_class = stored->event_class ? stored->event_class[row] : NO_CODE;
        if (event_class == OS_TRACE_START_CLASS || event_class == OS_TRACE_END_CLASS) {
            continue;
        }
        if (times_are_valid(stored->start_ns[row], stored->end_ns[row])) {
            keys[calls->count++] = (keyed_row){stored->start_ns[row], row};
            span_include(&calls->span, (interval){stored->start_ns[row], stored->end_ns[row]});
        } else {
            calls->rejected++;
        }
    }
    sort_keyed_rows(scratch, keys, calls->count);
    return (row_list){rows_of_keys(scratch, scratch, keys, calls->count, stored->rows.count), calls->count};
}

static call_table derive_call_table(profile *capture, const stored_calls *stored, call_naming naming, arena *scratch)
{
    call_table calls = {.span = EMPTY_SPAN};
    row_list order = order_valid_rows(stored, &calls, scratch);
    calls.span = calls.count > 0 ? calls.span : (interval){0, 0};
    calls.start_ns = column_reorder(capture, scratch, stored->start_ns, stored->rows.count, sizeof(int64_t), order);
    calls.end_ns = column_reorder(capture, scratch, stored->end_ns, stored->rows.count, sizeof(int64_t), order);
    uint32_t *names = column_reorder(capture, scratch, stored->name, stored->rows.count, sizeof(uint32_t), order);
    uint8_t *kinds = NEW_ARRAY(capture->memory, uint8_t, calls.count);
    name_calls(capture, naming, names, kinds, calls.count, scratch);

    uint32_t *threads = NEW_ARRAY(capture->memory, uint32_t, calls.count);
    uint32_t *correlations = NEW_ARRAY(capture->memory, uint32_t, calls.count);
    for (size_t i = 0; i < calls.count; i++) {
        int64_t global_id = stored->global_tid[order.items[i]];
        bool same_thread = i > 0 && global_id == stored->global_tid[order.items[i - 1]];
        threads[i] = same_thread ? threads[i - 1] : hosts_add_thread(capture, global_id == NO_VALUE ? 0 : global_id);
        correlations[i] = stored->correlation ? (uint32_t)stored->correlation[order.items[i]] : 0;
    }
    calls.name = names;
    calls.kind = kinds;
    calls.thread = threads;
    calls.correlation = correlations;
    return calls;
}

void derive_calls(profile *capture, stored_tables *stored, arena *scratch)
{
    capture->calls = derive_call_table(capture, &stored->api, (call_naming){api_call_kind, true}, scratch);
}

void derive_os_calls(profile *capture, stored_tables *stored, arena *scratch)
{
    capture->os_calls = derive_call_table(capture, &stored->os_runtime, (call_naming){os_call_kind, false}, scratch);
}

static void append_calls(stored_calls *joined, const stored_calls *added)
{
    for (size_t row = 0; row < added->rows.count; row++) {
        size_t at = joined->rows.count++;
        joined->start_ns[at] = added->start_ns[row];
        joined->end_ns[at] = added->end_ns[row];
        joined->name[at] = added->name[row];
        joined->global_tid[at] = added->global_tid[row];
    }
}

void derive_overhead(profile *capture, stored_tables *stored, arena *scratch)
{
    size_t count = stored->profiler_overhead.rows.count + stored->cuda_overhead.rows.count;
    stored_calls joined = {
        .start_ns = NEW_ARRAY(scratch, int64_t, count),
        .end_ns = NEW_ARRAY(scratch, int64_t, count),
        .name = NEW_ARRAY(scratch, uint32_t, count),
        .global_tid = NEW_ARRAY(scratch, int64_t, count),
    };
    append_calls(&joined, &stored->profiler_overhead);
    append_calls(&joined, &stored->cuda_overhead);
    capture->overhead = derive_call_table(capture, &joined, (call_naming){overhead_call_kind, false}, scratch);
}
