/* The walk over a scope. Derived tracks (idle time, projected NVTX, metrics) come from the timeline's layout. Recorded
 * events come straight from the model, because that layout leaves out what is stacked too deeply to draw. */
#include "export/trace/trace.h"

#include "analysis/timeline/sources.h"
#include "base/text/display.h"
#include "base/threads/task.h"
#include "export/names.h"
#include "export/origins.h"
#include "export/trace/lanes.h"
#include "export/trace/slices.h"

enum {
    PROGRESS_EVERY = 4096
};

typedef struct {
    export_job *job;
    const trace_sink *sink;
    scope *within;
    const range_table *ranges;
    const slice_source *source;
    int64_t offset_ns;
    uint32_t last_number;
    VECTOR(lane_slice) pending; /* The track being collected. */
    uint32_t *slice_of_range;   /* Where a range last was in `pending`. */
    size_t written[SLICE_KIND_COUNT];
    size_t readings;
    size_t done;
    size_t expected;
} walk;

static void start_group(walk *self, const char *name, const char *detail)
{
    arena *memory = self->job->memory;
    name = detail ? text_format(memory, "%s (%s)", name, export_clean_name(memory, detail)) : name;
    self->sink->group(self->sink->context, ++self->last_number, name);
}

static void start_track(walk *self, const char *name, bool is_counter)
{
    self->sink->track(self->sink->context, ++self->last_number, export_clean_name(self->job->memory, name), is_counter);
}

static void add_slice(walk *self, interval span, uint32_t id, uint32_t parent)
{
    span = (interval){add_saturating(span.start_ns, self->offset_ns), add_saturating(span.end_ns, self->offset_ns)};
    VECTOR_PUSH(self->job->memory, self->pending, (lane_slice){span, id, parent});
}

static void add_range(walk *self, interval span, uint32_t range)
{
    uint32_t parent = self->ranges->parent[range];
    uint32_t above = parent == NO_ID ? NO_ID : self->slice_of_range[parent];
    bool is_on_track = above < self->pending.count && self->pending.items[above].id == parent;
    self->slice_of_range[range] = (uint32_t)self->pending.count;
    add_slice(self, span, range, is_on_track ? above : NO_ID);
}

/* Ends the slices from `open` outwards, up to but not including `kept`. */
static void end_slices(const walk *self, uint32_t open, uint32_t kept)
{
    for (; self->sink->end && open != kept && open != NO_ID; open = self->pending.items[open].parent) {
        self->sink->end(self->sink->context, self->pending.items[open].span.end_ns);
    }
}

static void write_lane(walk *self, slice_kind kind, const uint32_t *members, size_t count)
{
    trace_slice shown = {0};
    uint32_t open = NO_ID;
    for (size_t i = 0; i < count; i++) {
        const lane_slice *slice = &self->pending.items[members[i]];
        end_slices(self, open, slice->parent);
        slice_describe(self->source, kind, slice->id, &shown);
        shown.span = slice->span;
        self->sink->begin(self->sink->context, &shown);
        open = shown.is_instant ? slice->parent : members[i];
        if (++self->done % PROGRESS_EVERY == 0) {
            task_progress("Exporting", min_size(self->done, self->expected), self->expected);
        }
    }
    end_slices(self, open, NO_ID);
}

/* Writes the pending slices. All lanes have the track's name, which makes Perfetto show them as one. */
static void write_track(walk *self, slice_kind kind, const char *name)
{
    size_t count = self->pending.count;
    if (count == 0) {
        return;
    }
    arena *scratch = arena_new(self->job->memory);
    uint32_t *lane_of = NEW_ARRAY(scratch, uint32_t, count);
    size_t lane_count = lanes_assign(scratch, self->pending.items, count, lane_of);
    row_buckets lanes = bucket_rows(scratch, lane_of, count, lane_count);
    for (size_t lane = 0; lane < lane_count; lane++) {
        start_track(self, name, false);
        write_lane(self, kind, lanes.rows + lanes.first[lane], lanes.first[lane + 1] - lanes.first[lane]);
    }
    self->written[kind] += count;
    self->pending.count = 0;
    arena_free(scratch);
}

static const char *with_domain(const walk *self, const char *name, const char *domain)
{
    return domain ? text_format(self->job->memory, "%s %s", name, domain) : name;
}

/* Merges the lanes again, outer ones first among slices that start together. */
static void write_derived(walk *self, arena *scratch, const timeline_track *track)
{
    VECTOR(lane_slice) found = {0};
    VECTOR(keyed_row) order = {0};
    for (const timeline_lane *lane = track->lanes; lane < track->lanes + track->lane_count; lane++) {
        for (size_t i = 0; i < lane->count; i++) {
            VECTOR_PUSH(scratch, order, (keyed_row){lane_start(lane, i), (uint32_t)found.count});
            VECTOR_PUSH(scratch, found, (lane_slice){lane_span(lane, i), lane->row[i]});
        }
    }
    sort_keyed_rows(scratch, order.items, order.count);
    for (size_t i = 0; i < order.count; i++) {
        const lane_slice *slice = &found.items[order.items[i].row];
        if (track->kind == TRACK_IDLE) {
            add_slice(self, slice->span, slice->id, NO_ID);
        } else {
            add_range(self, slice->span, slice->id);
        }
    }
    const char *name = with_domain(self, track->name, track->domain);
    write_track(self, track->kind == TRACK_IDLE ? SLICE_IDLE : SLICE_PROJECTED, name);
    if (track->hidden_count > 0) {
        arena *memory = self->job->memory;
        value_push_text(value_get(self->job->result, "warnings"),
                        text_format(memory, "%s NVTX ranges are stacked too deeply to be repeated on the GPU's tracks.",
                                    display_count(memory, (int64_t)track->hidden_count)));
    }
}

static void write_metric(walk *self, const timeline_track *track)
{
    const double *readings = profile_events(self->within->capture, NEED_GPU_METRICS)->metrics.reading;
    const timeline_lane *lane = track->lanes;
    size_t end = lane_first_from(lane, self->within->window.end_ns);
    start_track(self, track->name, true);
    for (size_t i = lane_first_from(lane, self->within->window.start_ns); i < end; i++) {
        self->sink->reading(self->sink->context, add_saturating(lane_start(lane, i), self->offset_ns),
                            readings[lane->row[i]]);
        self->readings++;
    }
}

static void write_gpus(walk *self)
{
    arena *scratch = arena_new(self->job->memory);
    scope *within = self->within;
    timeline_sources sources = {.ops = profile_ops(within->capture), .ranges = self->ranges};
    timeline_builder build = {.memory = scratch, .scratch = scratch};
    timeline_add_gpus(&build, &sources, within);
    const timeline *layout = builder_finish(&build);
    uint32_t *track_of_op = NEW_ARRAY(scratch, uint32_t, within->ops.count);
    for (size_t i = 0; i < within->ops.count; i++) {
        track_of_op[i] = sources.track_of_stream[within->ops.items[i]->stream];
    }
    row_buckets by_track = bucket_rows(scratch, track_of_op, within->ops.count, layout->track_count);
    for (size_t number = 0; number < layout->track_count; number++) {
        const timeline_track *track = &layout->tracks[number];
        const timeline_group *group = &layout->groups[track->group];
        if (group->first_track == number) {
            start_group(self,
                        group->pid == NO_ID ? group->name
                                            : text_format(scratch, "%s of process %u", group->name, group->pid),
                        group->detail);
        }
        if (track->kind == TRACK_METRIC) {
            write_metric(self, track);
        } else if (track->kind == TRACK_IDLE || track->kind == TRACK_PROJECTED) {
            write_derived(self, scratch, track);
        }
        for (size_t at = by_track.first[number]; at < by_track.first[number + 1]; at++) {
            const gpu_op *op = within->ops.items[by_track.rows[at]];
            add_slice(self, op_span(op), scope_op_index(within, op), NO_ID);
        }
        write_track(self, SLICE_OP, track->name);
    }
    arena_free(scratch);
}

typedef struct {
    slice_kind kind;
    const char *name;
    row_list rows;
    const call_table *calls; /* NULL for NVTX ranges. */
    row_buckets by_thread;
} host_table;

static void write_ranges(walk *self, const char *name, uint32_t *rows, size_t count)
{
    arena *scratch = arena_new(self->job->memory);
    timeline_sort_by_domain(scratch, self->within->capture, self->ranges, rows, count);
    arena_free(scratch);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t domain = range_domain(self->ranges, rows[first]);
        while (end < count && range_domain(self->ranges, rows[end]) == domain) {
            end++;
        }
        const char *titled = with_domain(self, name, scope_text(self->within, domain));
        for (int start_end = 0; start_end <= 1; start_end++) {
            for (size_t i = first; i < end; i++) {
                if (((self->ranges->flags[rows[i]] & RANGE_START_END) != 0) == start_end) {
                    add_range(self, range_span(self->ranges, rows[i]), rows[i]);
                }
            }
            write_track(self, SLICE_RANGE, start_end ? with_domain(self, titled, "start/end") : titled);
        }
    }
}

static void write_thread_table(walk *self, const host_table *table, uint32_t thread)
{
    arena *memory = self->job->memory;
    const host_thread *about = profile_thread(self->within->capture, thread);
    uint32_t *rows = table->by_thread.rows + table->by_thread.first[thread];
    size_t count = table->by_thread.first[thread + 1] - table->by_thread.first[thread];
    const char *name = text_format(memory, "%s %u: %s", about->name ? about->name : "Thread", about->tid, table->name);
    if (!table->calls) {
        write_ranges(self, name, rows, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        add_slice(self, call_span(table->calls, rows[i]), rows[i], NO_ID);
    }
    write_track(self, table->kind, name);
}

static void group_by_thread(const walk *self, host_table *table, size_t thread_count)
{
    arena *memory = self->job->memory;
    const uint32_t *threads = table->calls ? table->calls->thread : self->ranges->thread;
    uint32_t *thread_of = NEW_ARRAY(memory, uint32_t, table->rows.count);
    for (size_t i = 0; i < table->rows.count; i++) {
        thread_of[i] = threads[table->rows.items[i]];
    }
    table->by_thread = bucket_rows(memory, thread_of, table->rows.count, thread_count);
    for (size_t i = 0; i < table->by_thread.first[thread_count]; i++) {
        table->by_thread.rows[i] = table->rows.items[table->by_thread.rows[i]];
    }
    arena_release(memory, thread_of, table->rows.count, sizeof *thread_of);
}

/* Viewers merge groups of one name, and the files of a job may repeat a pid. */
static void start_process(walk *self, const host_process *process, const process_origin *origin)
{
    arena *memory = self->job->memory;
    const char *name = text_format(memory, "Process %u", process->pid);
    if (origin->is_one_of_several) {
        name = text_format(memory, "%s of %s", name, export_clean_name(memory, origin->file_name));
    }
    start_group(self, name, process->name);
}

static void write_processes(walk *self, host_table *tables, size_t table_count)
{
    arena *memory = self->job->memory;
    profile *capture = self->within->capture;
    size_t thread_count = profile_thread_count(capture);
    keyed_row *threads = NEW_ARRAY(memory, keyed_row, thread_count);
    for (uint32_t thread = 0; thread < thread_count; thread++) {
        threads[thread] = (keyed_row){profile_thread(capture, thread)->global_id, thread};
    }
    sort_keyed_rows(memory, threads, thread_count);
    for (size_t i = 0; i < table_count; i++) {
        group_by_thread(self, &tables[i], thread_count);
    }
    const process_origin *origins = process_origins(memory, capture);
    uint32_t current = NO_ID;
    for (size_t i = 0; i < thread_count; i++) {
        uint32_t thread = threads[i].row;
        uint32_t process = profile_thread(capture, thread)->process;
        for (const host_table *table = tables; table < tables + table_count; table++) {
            if (table->by_thread.first[thread] == table->by_thread.first[thread + 1]) {
                continue;
            }
            if (process != current) {
                current = process;
                start_process(self, profile_process(capture, process), &origins[process]);
            }
            write_thread_table(self, table, thread);
        }
    }
}

/* Viewers drop events before time zero, which a capture may have. */
static int64_t find_offset(const walk *self, const host_table *tables, size_t table_count)
{
    int64_t first_ns = min_i64(0, self->within->window.start_ns);
    if (self->within->ops.count > 0) {
        first_ns = min_i64(first_ns, self->within->ops.items[0]->start_ns);
    }
    for (const host_table *table = tables; table < tables + table_count; table++) {
        const int64_t *start_ns = table->calls ? table->calls->start_ns : self->ranges->start_ns;
        first_ns = table->rows.count > 0 ? min_i64(first_ns, start_ns[table->rows.items[0]]) : first_ns;
    }
    return -first_ns;
}

static void report(const walk *self)
{
    static const char *const names[SLICE_KIND_COUNT] = {"gpu_ops",  "api_calls",   "os_calls",        "library_calls",
                                                        "overhead", "nvtx_ranges", "gpu_nvtx_ranges", "idle_gaps"};
    export_job *job = self->job;
    for (size_t kind = 0; kind < SLICE_KIND_COUNT; kind++) {
        export_count(job, names[kind], (int64_t)self->written[kind]);
    }
    export_count(job, "gpu_metrics", (int64_t)self->readings);
    value_set_int(job->result, "time_offset_ns", self->offset_ns);
    if (self->offset_ns > 0) {
        value_push_text(value_get(job->result, "warnings"),
                        text_format(job->memory, "Some events lie before time zero, so %s s was added to all times.",
                                    scope_seconds_text(job->memory, self->offset_ns)));
    }
}

void trace_walk(export_job *job, const trace_sink *sink)
{
    profile_require(job->capture, NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_RANGES | NEED_OS_CALLS |
                                      NEED_LIBRARY_CALLS | NEED_OVERHEAD_CALLS | NEED_GPU_METRICS | NEED_KERNEL_SHAPES |
                                      NEED_RANGE_TEXTS);
    scope *within = export_scope(job);
    walk self = {job, sink, within, profile_ranges(job->capture), slice_source_new(job->memory, within)};
    self.slice_of_range = NEW_ARRAY(job->memory, uint32_t, self.ranges->count);
    host_table tables[] = {
        {SLICE_RANGE, "NVTX", scope_ranges(within)},
        {SLICE_LIBRARY_CALL, "Library calls", scope_library_calls(within), profile_library_calls(job->capture)},
        {SLICE_CALL, "CUDA API", slice_source_calls(self.source), profile_calls(job->capture)},
        {SLICE_OS_CALL, "OS runtime", scope_os_calls(within), profile_os_calls(job->capture)},
        {SLICE_OVERHEAD, "Profiler overhead", scope_overhead(within), profile_overhead(job->capture)},
    };
    self.offset_ns = find_offset(&self, tables, COUNT_OF(tables));
    self.expected = 2 * within->ops.count; /* With about one idle gap for each. */
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        self.expected += tables[i].rows.count;
    }
    write_gpus(&self);
    write_processes(&self, tables, COUNT_OF(tables));
    report(&self);
}
