/* Names of NVTX ranges, and --filter-nvtx. */
#include "compat/nvtx.h"

#include <inttypes.h>

#include "base/error.h"

nvtx_view *nvtx_view_of(const nsys_job *job, const stored_nvtx *events, row_list rows)
{
    nvtx_view *view = NEW(job->memory, nvtx_view);
    *view = (nvtx_view){job, events, rows, NO_VALUE, .domains.memory = job->memory};
    int64_t last_ns = NO_VALUE;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.items[i];
        last_ns = max_i64(last_ns, max_i64(events->start_ns[row], events->end_ns[row]));
        if (events->event_type[row] == NVTX_DOMAIN_NAME) {
            uint64_t process = (uint64_t)global_process(events->global_tid[row]);
            if (key_index_add(&view->domains, process, events->domain[row]) == view->domain_events.count) {
                VECTOR_PUSH(job->memory, view->domain_events, row);
            }
        }
    }
    view->last_ns = last_ns;
    return view;
}

nvtx_view *nvtx_select(const nsys_job *job)
{
    return nvtx_view_of(job, &job->stored->nvtx, job_select(job, (event_table)HOST_EVENTS(nvtx)));
}

/* The event that names the range's domain, or NO_ID. */
static uint32_t domain_event(const nvtx_view *view, size_t row)
{
    if (view->events->domain[row] == 0) {
        return NO_ID;
    }
    uint64_t process = (uint64_t)global_process(view->events->global_tid[row]);
    uint32_t domain = key_index_find(&view->domains, process, view->events->domain[row]);
    return domain == NO_ID ? NO_ID : view->domain_events.items[domain];
}

group_key nvtx_key(const nvtx_view *view, size_t row)
{
    uint32_t naming = domain_event(view, row);
    return (group_key){nvtx_name(view, row), naming == NO_ID ? NO_ID : nvtx_name(view, naming),
                       .source = nvtx_style(view, row)};
}

void write_range_label(writer *out, const void *state, group_key key)
{
    if (key.prefix != NO_ID) {
        write_pooled(out, state, key.prefix);
    }
    write_char(out, ':');
    write_pooled(out, state, key.name);
}

void put_range_label(nsys_row *row, const nsys_job *job, group_key key)
{
    write_range_label(begin_text(row), job, key);
    end_text(row);
}

const char *range_style_name(uint32_t style)
{
    return style == STYLE_PUSH_POP ? "PushPop" : style == STYLE_START_END ? "StartEnd" : NULL;
}

/* NAME or NAME@DOMAIN. Unlike the reports, the filter prefers a range's own text to its registered one. */
static bool is_wanted(const nvtx_view *view, size_t row, const char *wanted)
{
    const stored_nvtx *events = view->events;
    uint32_t name = events->text[row] != NO_ID ? events->text[row] : events->registered_text[row];
    if (name == NO_ID || !text_starts_with(wanted, job_text(view->job, name))) {
        return false;
    }
    const char *rest = wanted + string_pool_length(view->job->strings, name);
    uint32_t naming = domain_event(view, row);
    if (naming == NO_ID) {
        return *rest == '\0';
    }
    return *rest == '@' && text_equal(rest + 1, job_text(view->job, nvtx_name(view, naming)));
}

_Noreturn static void fail_to_find(const nvtx_view *view, const char *wanted)
{
    enum {
        MOST_NAMES = 2000,
        NAMES_SHOWN = 8,
        NAME_WIDTH = 60
    };
    arena *memory = view->job->memory;
    key_index seen = {.memory = memory};
    text_list names = {0};
    for (size_t i = 0; i < view->rows.count && names.count < MOST_NAMES; i++) {
        group_key key = nvtx_key(view, view->rows.items[i]);
        if (key.source != STYLE_NONE && key.name != NO_ID &&
            key_index_add(&seen, key.name, key.prefix) == names.count) {
            const char *domain = job_text(view->job, key.prefix);
            const char *name =
                text_format(memory, "%s%s%s", job_text(view->job, key.name), domain ? "@" : "", domain ? domain : "");
            VECTOR_PUSH(memory, names, text_truncate(memory, text_printable(memory, name), NAME_WIDTH));
        }
    }
    if (names.count == 0) {
        fail(FAULT_USAGE, "there is no NVTX range '%s': the profile has none at all", wanted);
    }
    fail(FAULT_USAGE, "there is no NVTX range '%s'%s (the first are: %s)", wanted,
         text_suggestion(memory, wanted, names.items, names.count),
         text_join(memory, names.items, min_size(names.count, NAMES_SHOWN), "; "));
}

interval nvtx_find_window(const nsys_job *job, const char *wanted, int64_t *thread)
{
    const char *slash = strrchr(wanted, '/');
    int64_t index = 0;
    if (slash && strspn(slash + 1, "0123456789") == strlen(slash + 1) && text_to_int(slash + 1, &index)) {
        wanted = text_copy_n(job->memory, wanted, (size_t)(slash - wanted));
    }
    const nvtx_view *view = nvtx_select(job);
    row_order matches = {0};
    for (size_t i = 0; i < view->rows.count; i++) {
        uint32_t row = view->rows.items[i];
        if (nvtx_style(view, row) != STYLE_NONE && is_wanted(view, row, wanted)) {
            VECTOR_PUSH(job->memory, matches, (keyed_row){view->events->start_ns[row], row});
        }
    }
    if (matches.count == 0) {
        fail_to_find(view, wanted);
    }
    if ((uint64_t)index >= matches.count) {
        fail(FAULT_USAGE, "the NVTX range '%s' has no instance %" PRId64 "; they run from 0 to %zu", wanted, index,
             matches.count - 1);
    }
    sort_keyed_rows(job->memory, matches.items, matches.count);
    *thread = view->events->global_tid[matches.items[index].row];
    return nvtx_span(view, matches.items[index].row);
}
