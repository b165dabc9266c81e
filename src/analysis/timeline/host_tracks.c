/* The tracks of each process and thread: NVTX ranges by domain, calls of each kind, and profiler overhead. */
#include <string.h>

#include "analysis/timeline/sources.h"

static int compare_domains(const void *a, const void *b, const void *capture)
{
    const char *left = profile_text(capture, *(const uint32_t *)a);
    const char *right = profile_text(capture, *(const uint32_t *)b);
    return left && right ? strcmp(left, right) : (left != NULL) - (right != NULL);
}

void timeline_sort_by_domain(arena *scratch, profile *capture, const range_table *ranges, uint32_t *rows, size_t count)
{
    key_index seen = {.memory = scratch};
    VECTOR(uint32_t) domains = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t domain = range_domain(ranges, rows[i]);
        if (key_index_add(&seen, domain, 0) == domains.count) {
            VECTOR_PUSH(scratch, domains, domain);
        }
    }
    if (domains.count < 2) {
        return;
    }
    sort_items(scratch, domains.items, domains.count, sizeof *domains.items, compare_domains, capture);
    key_index ranks = {.memory = scratch};
    for (size_t i = 0; i < domains.count; i++) {
        key_index_add(&ranks, domains.items[i], 0);
    }
    arena *briefly = arena_new(scratch);
    uint32_t *keys = UNSET_ARRAY(briefly, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = key_index_find(&ranks, range_domain(ranges, rows[i]), 0);
    }
    const uint32_t *order = bucket_rows(briefly, keys, count, domains.count).rows;
    for (size_t i = 0; i < count; i++) {
        keys[i] = rows[order[i]];
    }
    memcpy(rows, keys, count * sizeof *rows);
    arena_free(briefly);
}

static const track_kind call_tracks[] = {TRACK_LIBRARY_CALLS, TRACK_CALLS, TRACK_OS_CALLS, TRACK_OVERHEAD};
static const char *const call_track_names[] = {"Library calls", "CUDA API", "OS runtime", "Profiler overhead"};

typedef struct {
    timeline_builder *build;
    timeline_sources *sources;
    profile *capture;
} host_layout;

static row_list ranges_of(const host_layout *host, uint32_t thread)
{
    const range_table *ranges = host->sources->ranges;
    return thread < ranges->thread_count ? bucket_list(ranges->by_thread, thread) : (row_list){0};
}

static timeline_track *end_thread_track(host_layout *host, uint32_t thread, track_kind kind, const char *name)
{
    timeline_track *track = builder_end_track(host->build, kind, name);
    if (track) {
        track->tid = profile_thread(host->capture, thread)->tid;
        track->thread_name = profile_thread(host->capture, thread)->name;
    }
    return track;
}

/* Start/end ranges do not nest, so they get tracks of their own, where they cannot displace the stack's. */
static void add_ranges(host_layout *host, uint32_t thread, bool start_end)
{
    const range_table *ranges = host->sources->ranges;
    row_list all = ranges_of(host, thread);
    arena *scratch = arena_new(host->build->scratch);
    VECTOR(uint32_t) rows = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (((ranges->flags[all.items[i]] & RANGE_START_END) != 0) == start_end) {
            VECTOR_PUSH(scratch, rows, all.items[i]);
        }
    }
    timeline_sort_by_domain(scratch, host->capture, ranges, rows.items, rows.count);
    host->build->start_of_row = ranges->start_ns;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t domain = range_domain(ranges, rows.items[i]);
        builder_add_event(host->build, range_span(ranges, rows.items[i]), rows.items[i], NO_ID);
        if (i + 1 == rows.count || range_domain(ranges, rows.items[i + 1]) != domain) {
            timeline_track *track = end_thread_track(host, thread, TRACK_RANGES, start_end ? "NVTX start/end" : "NVTX");
            track->domain = profile_text(host->capture, domain);
        }
    }
    arena_free(scratch);
}

static void add_thread(host_layout *host, uint32_t thread)
{
    add_ranges(host, thread, false);
    add_ranges(host, thread, true);
    for (size_t table = 0; table < COUNT_OF(call_tracks); table++) {
        if (call_tracks[table] == TRACK_CALLS) {
            host->sources->calls_of_thread[thread] = (uint32_t)host->build->tracks.count;
        }
        const call_table *calls = timeline_calls_of(host->sources, call_tracks[table]);
        row_list rows = profile_calls_of_thread(host->capture, calls, thread);
        host->build->start_of_row = calls->start_ns;
        for (size_t i = 0; i < rows.count; i++) {
            builder_add_event(host->build, call_span(calls, rows.items[i]), rows.items[i], NO_ID);
        }
        end_thread_track(host, thread, call_tracks[table], call_track_names[table]);
    }
}

static void add_process(host_layout *host, const keyed_row *threads, size_t count, bool background)
{
    const host_process *process =
        profile_process(host->capture, profile_thread(host->capture, threads[0].row)->process);
    timeline_group group = {
        .kind = background ? GROUP_BACKGROUND : GROUP_PROCESS,
        .name = text_format(host->build->memory, background ? "Process %u, other threads" : "Process %u", process->pid),
        .detail = process->name,
        .gpu = NO_ID,
        .device = NO_ID,
        .pid = process->pid,
        .is_minor = background && host->sources->calls->count + host->sources->ranges->count > 0,
    };
    builder_start_group(host->build, group);
    for (size_t i = 0; i < count; i++) {
        uint32_t thread = threads[i].row;
        size_t own_calls = profile_calls_of_thread(host->capture, host->sources->library_calls, thread).count +
                           profile_calls_of_thread(host->capture, host->sources->calls, thread).count;
        if ((own_calls + ranges_of(host, thread).count == 0) == background) {
            add_thread(host, thread);
        }
    }
}

static void add_processes(host_layout *host, const keyed_row *threads, size_t count, bool background)
{
    const profile *capture = host->capture;
    size_t first = 0;
    for (size_t i = 1; i <= count; i++) {
        if (i == count ||
            profile_thread(capture, threads[i].row)->process != profile_thread(capture, threads[first].row)->process) {
            add_process(host, threads + first, i - first, background);
            first = i;
        }
    }
}

void timeline_add_processes(timeline_builder *build, timeline_sources *sources, profile *capture)
{
    size_t count = profile_thread_count(capture);
    host_layout host = {build, sources, capture};
    keyed_row *threads = NEW_ARRAY(build->scratch, keyed_row, count);
    for (uint32_t thread = 0; thread < count; thread++) {
        threads[thread] = (keyed_row){profile_thread(capture, thread)->global_id, thread};
    }
    sort_keyed_rows(build->scratch, threads, count);
    sources->calls_of_thread = NEW_ARRAY(build->memory, uint32_t, count);
    add_processes(&host, threads, count, false);
    add_processes(&host, threads, count, true);
    build->start_of_row = NULL;
}
