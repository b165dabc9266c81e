/* The host events of a scope: those of its processes that touch its window. */
#include "analysis/scope/scope.h"

static const row_list *select_rows(const scope *within, size_t count, const int64_t *start_ns, const int64_t *end_ns,
                                   const uint32_t *thread)
{
    size_t thread_count = profile_thread_count(within->capture);
    bool *has_thread = NEW_ARRAY(within->memory, bool, thread_count);
    for (uint32_t i = 0; i < thread_count; i++) {
        has_thread[i] = scope_has_process(within, profile_thread(within->capture, i)->global_id);
    }
    VECTOR(uint32_t) rows = {0};
    for (uint32_t row = 0; row < count && start_ns[row] < within->window.end_ns; row++) {
        if (has_thread[thread[row]] && interval_touches((interval){start_ns[row], end_ns[row]}, within->window)) {
            VECTOR_PUSH(within->memory, rows, row);
        }
    }
    VECTOR_FIT(within->memory, rows);
    row_list *selected = NEW(within->memory, row_list);
    *selected = (row_list){rows.items, rows.count};
    return selected;
}

static const void *select_calls(const scope *within, const call_table *calls)
{
    return select_rows(within, calls->count, calls->start_ns, calls->end_ns, calls->thread);
}

static const void *build_calls(scope *within)
{
    return select_calls(within, profile_calls(within->capture));
}

static const void *build_os_calls(scope *within)
{
    return select_calls(within, profile_os_calls(within->capture));
}

static const void *build_library_calls(scope *within)
{
    return select_calls(within, profile_library_calls(within->capture));
}

static const void *build_overhead(scope *within)
{
    return select_calls(within, profile_overhead(within->capture));
}

static const void *build_ranges(scope *within)
{
    const range_table *ranges = profile_ranges(within->capture);
    return select_rows(within, ranges->count, ranges->start_ns, ranges->end_ns, ranges->thread);
}

row_list scope_calls(scope *within)
{
    static const char key;
    return *(const row_list *)scope_memo(within, &key, build_calls);
}

row_list scope_os_calls(scope *within)
{
    static const char key;
    return *(const row_list *)scope_memo(within, &key, build_os_calls);
}

row_list scope_library_calls(scope *within)
{
    static const char key;
    return *(const row_list *)scope_memo(within, &key, build_library_calls);
}

row_list scope_overhead(scope *within)
{
    static const char key;
    return *(const row_list *)scope_memo(within, &key, build_overhead);
}

row_list scope_ranges(scope *within)
{
    static const char key;
    return *(const row_list *)scope_memo(within, &key, build_ranges);
}

static const void *build_samples(scope *within)
{
    const sample_events *samples = &profile_events(within->capture, NEED_SAMPLES)->samples;
    VECTOR(uint32_t) rows = {0};
    for (uint32_t row = 0; row < samples->count; row++) {
        int64_t time_ns = samples->time_ns[row];
        if (samples->is_running[row] && time_ns >= within->window.start_ns && time_ns < within->window.end_ns &&
            samples->thread[row] != NO_VALUE && scope_has_process(within, samples->thread[row])) {
            VECTOR_PUSH(within->memory, rows, row);
        }
    }
    return arena_copy(within->memory, &(row_list){rows.items, rows.count}, sizeof(row_list));
}

row_list scope_samples(scope *within)
{
    static const char key = 0;
    return *(const row_list *)scope_memo(within, &key, build_samples);
}
