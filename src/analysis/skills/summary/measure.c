/* Counts, times and sizes of any chosen events, whole and in groups. `ask` answers with it. */
#include "analysis/skills/summary/measure.h"

#include <inttypes.h>

#include "analysis/kernels/launch_shape.h"
#include "analysis/measure/chosen_events.h"
#include "analysis/time/op_tools.h"
#include "base/error.h"

typedef struct {
    skill_run *run;
    chosen_events chosen;
    const char *group_by;
    bool wants_shapes;
} measuring;

/* Positions in the chosen events. */
typedef struct {
    const uint32_t *items;
    size_t count;
} event_group;

static int64_t known(uint32_t number)
{
    return number == NO_ID ? NO_VALUE : (int64_t)number;
}

static void set_sizes(const kernel_shape *shape, event_figures *figures)
{
    launch_shape sizes = launch_shape_of(shape);
    figures->blocks = sizes.blocks;
    figures->block_threads = sizes.threads_per_block;
    figures->registers = sizes.registers_per_thread;
    figures->static_shared_bytes = known(shape->static_shared_bytes);
    figures->dynamic_shared_bytes = known(shape->dynamic_shared_bytes);
    figures->shared_bytes = figures->static_shared_bytes == NO_VALUE
                                ? NO_VALUE
                                : figures->static_shared_bytes + max_i64(0, figures->dynamic_shared_bytes);
}

static void add_shape(const measuring *job, arena *scratch, event_group group, event_figures *figures)
{
    const scope *within = job->run->within;
    tally_table pairs = tallies_new(scratch, sizeof(tally)); /* `max` is the first launch's place. */
    tally commonest = {0};
    for (size_t i = 0; i < group.count; i++) {
        const gpu_op *op = job->chosen.events.items[group.items[i]].op;
        if (op && op->kind == OP_KERNEL) {
            const kernel_shape *shape = scope_kernel_shape(within, op);
            tally *pair = tallies_get(&pairs, hash_mix(pack_ids(shape->grid[0], shape->grid[1]), shape->grid[2]),
                                      hash_mix(pack_ids(shape->block[0], shape->block[1]), shape->block[2]));
            pair->max = pair->count++ == 0 ? group.items[i] : pair->max;
            commonest = pair->count > commonest.count ? *pair : commonest;
        }
    }
    if (commonest.count > 0) {
        const kernel_shape *shape = scope_kernel_shape(within, job->chosen.events.items[commonest.max].op);
        figures->shapes = (int64_t)pairs.count;
        figures->grid = launch_sides_text(job->run->memory, shape->grid);
        figures->block = launch_sides_text(job->run->memory, shape->block);
        set_sizes(shape, figures);
    }
}

/* Returns how many GPUs, or else processes, the events are on. */
static size_t add_extent(const measuring *job, arena *scratch, event_group group, event_figures *figures)
{
    interval window = job->run->within->window;
    key_index lanes = {.memory = scratch};
    VECTOR(union_meter) meters = {0};
    for (size_t i = 0; i < group.count; i++) {
        const chosen_event *event = &job->chosen.events.items[group.items[i]];
        uint32_t lane = key_index_add(&lanes, event->gpu, event->gpu == NO_ID ? event->process : 0);
        if (lane == meters.count) {
            VECTOR_PUSH(scratch, meters, NEW_UNION_METER);
        }
        union_meter_add(&meters.items[lane], interval_clip(event->span, window));
    }
    figures->wall_ms = 0;
    for (size_t lane = 0; lane < meters.count; lane++) {
        figures->wall_ms += ns_to_ms(meters.items[lane].length_ns) / (double)meters.count;
    }
    figures->window_pct = 100 * figures->wall_ms / ns_to_ms(interval_length(window));
    return meters.count;
}

static void add_distinct(const measuring *job, arena *scratch, event_group group, event_figures *figures)
{
    int64_t *counts[] = {&figures->names,   &figures->full_names, &figures->gpus,
                         &figures->streams, &figures->threads,    &figures->processes};
    key_index seen = {.memory = scratch};
    uint32_t last[COUNT_OF(counts)] = {NO_ID, NO_ID, NO_ID, NO_ID, NO_ID, NO_ID};
    for (size_t i = 0; i < group.count; i++) {
        const chosen_event *event = &job->chosen.events.items[group.items[i]];
        uint32_t ids[] = {event->family, event->name,   event->gpu, event->op ? event->op->stream : NO_ID,
                          event->thread, event->process};
        for (size_t kind = 0; kind < COUNT_OF(counts); kind++) {
            size_t before = seen.keys.count;
            if (ids[kind] != NO_ID && ids[kind] != last[kind] && key_index_add(&seen, kind, ids[kind]) == before) {
                *counts[kind] = max_i64(0, *counts[kind]) + 1;
            }
            last[kind] = ids[kind];
        }
    }
}

static void add_durations(int64_t *durations_ns, size_t count, event_figures *figures)
{
    statistics times = statistics_of(durations_ns, count);
    figures->total_ms = count > 0 || figures->count == 0 ? ns_to_ms(times.sum) : (double)NAN;
    figures->mean_ms = times.mean / 1e6;
    figures->median_ms = times.median / 1e6;
    figures->min_ms = ns_to_ms(times.min);
    figures->max_ms = ns_to_ms(times.max);
    figures->stddev_ms = times.deviation / 1e6;
    figures->p90_ms = select_quantile(durations_ns, count, 0.90) / 1e6;
    figures->p95_ms = select_quantile(durations_ns, count, 0.95) / 1e6;
    figures->p99_ms = select_quantile(durations_ns, count, 0.99) / 1e6;
}

static void measure_group(const measuring *job, event_group group, bool is_row, event_figures *figures)
{
    arena *scratch = arena_new(job->run->scratch);
    interval window = job->run->within->window;
    VECTOR(int64_t) durations = {0};
    VECTOR(int64_t) sizes = {0};
    double in_steps[3] = {0};
    int64_t nested_ns = 0;
    bool splits_nests = is_row && (text_ends_with(job->group_by, "name") || text_equal(job->group_by, "event") ||
                                   text_equal(job->group_by, "range"));
    figures->count = 0;
    for (size_t i = 0; i < group.count; i++) {
        const chosen_event *event = &job->chosen.events.items[group.items[i]];
        if (event->span.start_ns < window.start_ns) {
            continue;
        }
        figures->start_ns = figures->count++ ? min_i64(figures->start_ns, event->span.start_ns) : event->span.start_ns;
        figures->end_ns = max_i64(figures->end_ns, event->span.end_ns);
        if (event->duration_ns != NO_VALUE) {
            VECTOR_PUSH(scratch, durations, event->duration_ns);
        }
        if (event->size_bytes != NO_VALUE) {
            VECTOR_PUSH(scratch, sizes, event->size_bytes);
        }
        int64_t repeated_ns = event->is_nested && !splits_nests ? max_i64(0, event->duration_ns) : 0;
        nested_ns += repeated_ns;
        if (event->step != NO_VALUE) {
            in_steps[0]++;
            in_steps[1] += ns_to_ms(max_i64(0, event->duration_ns) - repeated_ns);
            in_steps[2] += (double)max_i64(0, event->size_bytes);
        }
    }
    add_durations(durations.items, durations.count, figures);
    figures->total_ms -= ns_to_ms(nested_ns);
    figures->span_ms = ns_to_ms(figures->count ? figures->end_ns - figures->start_ns : NO_VALUE);
    figures->per_s = 1e9 * (double)figures->count / (double)interval_length(window);
    statistics size = statistics_of(sizes.items, sizes.count);
    figures->total_bytes = sizes.count > 0 || figures->count == 0 ? size.sum : NO_VALUE;
    figures->mean_bytes = size.mean;
    figures->median_bytes = size.median;
    figures->bandwidth_gbps = sizes.count > 0 ? (double)size.sum / figures->total_ms / 1e6 : (double)NAN;
    double lanes = (double)max_size(1, add_extent(job, scratch, group, figures));
    if (job->chosen.step_count > 0) {
        figures->steps = (int64_t)job->chosen.step_count;
        figures->step_count = in_steps[0] / lanes / (double)figures->steps;
        figures->step_ms = in_steps[1] / lanes / (double)figures->steps;
        figures->step_bytes =
            figures->total_bytes == NO_VALUE ? (double)NAN : in_steps[2] / lanes / (double)figures->steps;
    }
    add_distinct(job, scratch, group, figures);
    if (job->wants_shapes) {
        add_shape(job, scratch, group, figures);
    }
    arena_free(scratch);
}

/* A group is told by a number, or by a text of the profile or of this program. */
typedef struct {
    int64_t number;
    const char *text;
} group_key;

static group_key key_of(const measuring *job, const chosen_event *event)
{
    const scope *within = job->run->within;
    const char *by = job->group_by;
    const gpu_op *op = event->op;
    group_key key = {NO_VALUE};
    if (text_equal(by, "step") || (text_equal(by, "event") && event->name == NO_ID)) {
        key.number = event->step;
    } else if (text_equal(by, "name") || text_equal(by, "full_name") || text_equal(by, "event")) {
        key.text = scope_text(within, text_equal(by, "name") ? event->family : event->name);
    } else if (text_equal(by, "size")) {
        key.number = event->size_bytes;
    } else if (text_equal(by, "device")) {
        key.number = scope_device_number(within, event->gpu);
    } else if (text_equal(by, "stream") && op) {
        key.number = scope_stream_id(within, op);
    } else if (text_equal(by, "thread")) {
        key.number = scope_tid(within, event->thread);
    } else if (text_equal(by, "process") && event->process != NO_ID) {
        key.number = scope_pid(within, event->process);
    } else if (text_equal(by, "range") && event->range != NO_ID) {
        const range_table *ranges = scope_range_table(within);
        key.text = scope_text(within, ranges->paths[ranges->path[event->range]].label);
    } else if (text_equal(by, "kind") && op) {
        key.text = op_is_communication(op) ? collective_name((collective_kind)op->collective)
                   : op->kind == OP_KERNEL ? kernel_class_name((kernel_class)op->category)
                   : op->kind == OP_COPY   ? copy_direction_name((copy_direction)op->direction)
                                           : op_kind_name((op_kind)op->kind);
    }
    return key;
}

static void fill_row(const measuring *job, event_group group, measure_row *row)
{
    const scope *within = job->run->within;
    const chosen_event *first = &job->chosen.events.items[group.items[0]];
    group_key key = key_of(job, first);
    row->group = key.number == NO_VALUE ? key.text : text_format(job->run->memory, "%" PRId64, key.number);
    measure_group(job, group, true, &row->figures);
    row->device = row->figures.gpus == 1 ? scope_device_number(within, first->gpu) : NO_VALUE;
    row->stream_id = row->figures.streams == 1 ? scope_stream_id(within, first->op) : NO_VALUE;
}

typedef struct {
    double amount;
    event_group group;
} ranked_group;

typedef VECTOR(ranked_group) ranked_groups;

/* The figures of one event that can order it, without the cost of measure_group. */
static void outline_event(const measuring *job, const chosen_event *event, event_figures *figures)
{
    figures->total_ms = ns_to_ms(event->duration_ns);
    figures->total_bytes = event->size_bytes;
    figures->bandwidth_gbps =
        event->size_bytes == NO_VALUE ? (double)NAN : rate_gbps(event->size_bytes, event->duration_ns);
    figures->start_ns = event->span.start_ns;
    figures->end_ns = event->span.end_ns;
    if (job->wants_shapes && event->op && event->op->kind == OP_KERNEL) {
        set_sizes(scope_kernel_shape(job->run->within, event->op), figures);
    }
}

static ranked_groups find_groups(const measuring *job, event_group all, const record_field *order)
{
    arena *scratch = job->run->scratch;
    bool is_by_event = text_equal(job->group_by, "event");
    key_index keys = {.memory = scratch};
    uint32_t *group_of = NEW_ARRAY(scratch, uint32_t, all.count);
    for (uint32_t i = 0; i < all.count; i++) {
        const chosen_event *event = &job->chosen.events.items[i];
        group_key key = is_by_event ? (group_key){i} : key_of(job, event);
        bool counts = event->span.start_ns >= job->run->within->window.start_ns || text_equal(job->group_by, "device");
        group_of[i] = !counts || (key.number == NO_VALUE && !key.text) ? NO_ID
                      : is_by_event                                    ? i
                                    : key_index_add(&keys, (uint64_t)key.number, (uintptr_t)key.text);
    }
    size_t group_count = is_by_event ? all.count : keys.keys.count;
    row_buckets buckets = bucket_rows(scratch, group_of, all.count, group_count);
    ranked_groups groups = {0};
    const event_figures *blank = event_figures_new(scratch);
    for (size_t i = 0; i < group_count; i++) {
        event_group group = {buckets.rows + buckets.first[i], buckets.first[i + 1] - buckets.first[i]};
        event_figures figures = *blank;
        if (group.count == 0) {
            continue;
        }
        if (is_by_event) {
            outline_event(job, &job->chosen.events.items[i], &figures);
        } else {
            measure_group(job, group, true, &figures);
        }
        VECTOR_PUSH(scratch, groups,
                    (ranked_group){field_number(order, (const char *)&figures + order->offset), group});
    }
    return groups;
}

/* Groups without the figure come last. */
static int compare_groups(const void *a, const void *b, const void *is_rising)
{
    double left = ((const ranked_group *)a)->amount;
    double right = ((const ranked_group *)b)->amount;
    if (isnan(left) || isnan(right)) {
        return !isnan(right) - !isnan(left);
    }
    return *(const bool *)is_rising ? compare_double(left, right) : compare_double(right, left);
}

static const record_field *field_named_by(const skill_run *run, const char *key)
{
    const record_type *type = event_figures_type();
    for (size_t i = 0; i < type->field_count; i++) {
        if (text_equal(type->fields[i].name, value_get_text(run->params, key))) {
            return &type->fields[i];
        }
    }
    fail(FAULT_USAGE, "sort_by takes a field of the summary, such as total_ms, count or total_bytes");
}

static void keep_shapes_asked(measuring *job)
{
    const skill_run *run = job->run;
    const record_field *field = field_named_by(run, "shape");
    double above = (double)value_get_int(run->params, "above_shape", -1);
    double below = (double)value_get_int(run->params, "below_shape", INT64_MAX);
    event_figures *figures = event_figures_new(run->scratch);
    size_t kept = 0;
    for (size_t i = 0; i < job->chosen.events.count; i++) {
        chosen_event event = job->chosen.events.items[i];
        if (event.op && event.op->kind == OP_KERNEL) {
            set_sizes(scope_kernel_shape(run->within, event.op), figures);
            double amount = field_number(field, (const char *)figures + field->offset);
            if (isnan(amount)) {
                skill_unavailable(job->run, "The profile lacks %s for some of these kernels.", field->name);
                return;
            }
            job->chosen.events.items[kept] = event;
            kept += amount > above && amount < below;
        }
    }
    job->chosen.events.count = kept;
}

static void warn_of_untimed(const measuring *job)
{
    size_t count = 0;
    for (size_t i = 0; i < job->chosen.events.count; i++) {
        count += job->chosen.events.items[i].duration_ns == NO_VALUE;
    }
    if (count > 0 && text_equal(value_get_text(job->run->params, "of"), "ranges")) {
        skill_warn(job->run, "Ranges that the end of the capture cuts off (%zu) are counted but not timed.", count);
    }
}

static void run_skill(skill_run *run)
{
    const record_field *order = field_named_by(run, "sort_by");
    measuring job = {run, choose_events(run), value_get_text(run->params, "group_by")};
    if (!run->reason && (value_has(run->params, "above_shape") || value_has(run->params, "below_shape"))) {
        keep_shapes_asked(&job);
    }
    if (run->reason) {
        return;
    }
    job.wants_shapes = value_get_bool(run->params, "shapes", false);
    uint32_t *positions = NEW_ARRAY(run->scratch, uint32_t, job.chosen.events.count);
    for (uint32_t i = 0; i < job.chosen.events.count; i++) {
        positions[i] = i;
    }
    event_group all = {positions, job.chosen.events.count};
    measure_summary *summary = SKILL_SUMMARY(run, measure_summary);
    summary->events = value_get_text(run->params, "of");
    measure_group(&job, all, false, &summary->figures);
    warn_of_untimed(&job);
    ranked_groups groups = text_equal(job.group_by, "none") ? (ranked_groups){0} : find_groups(&job, all, order);
    bool is_rising = value_get_bool(run->params, "rising", false);
    sort_items(run->scratch, groups.items, groups.count, sizeof(ranked_group), compare_groups, &is_rising);
    size_t wanted = skill_rows_wanted(run, groups.count);
    for (size_t i = 0; i < wanted; i++) {
        measure_row *row = SKILL_ROW(run, measure_row);
        row->place = (int64_t)i + 1;
        fill_row(&job, groups.items[i].group, row);
    }
}

const skill measure_skill = {
    .name = "measure",
    .group = "Models and summaries",
    .question = "How many kernels are there, and how long do they take in all?",
    .method =
        "Chooses events of one kind that start in the window, and adds them up over the scope's GPUs and threads. "
        "The default window is that of the GPU work, so widen it with --trim for earlier calls and ranges. An "
        "operation is inside the ranges that were open at its launch. Ranges that a partial name finds inside each "
        "other "
        "add their time once. A gap is time with nothing on a GPU; a step gap "
        "runs on the host from the end of a step's range to the start of the next.",
    .input = READS_EVENTS,
    .needs = NEED_OPS,
    .default_limit = 20,
    .params =
        (const param[]){
            {"of", PARAM_TEXT, "The events; operations are kernels, copies, memsets and whole graphs", "kernels",
             "kernels|copies|memsets|graphs|operations|calls|os_calls|mpi_calls|video_calls|ranges|steps|step_gaps|"
             "gaps"},
            {"name", PARAM_TEXT, "Their name, in any letter case"},
            {"match", PARAM_TEXT, "How much of the name that is; any takes several parts, with | between", "part",
             "part|start|whole|any"},
            {"kind", PARAM_TEXT,
             "Words that must all hold, with commas between: a kernel's class, a collective, compute, "
             "layout; H2D, D2H, "
             "D2D, P2P, unified, pinned, pageable; launch, sync, allocate, free; mark, operator; steady; "
             "between_kernels"},
            {"inside", PARAM_TEXT, "The name of a range that launched or holds them"},
            {"inside_match", PARAM_TEXT, "How much of that name it is", "part", "part|start|whole"},
            {"invert", PARAM_TEXT, "The filter that leaves events out instead", "none", "none|name|kind|inside"},
            {"tid", PARAM_INT, "The thread that ran or launched them"},
            {"above_ns", PARAM_INT, "Only those that last longer"},
            {"below_ns", PARAM_INT, "Only those that last less"},
            {"above_bytes", PARAM_INT, "Only larger ones"},
            {"below_bytes", PARAM_INT, "Only smaller ones"},
            {"shape", PARAM_TEXT, "The figure of a kernel's launch that the next two limit", "registers",
             "registers|blocks|block_threads|shared_bytes|static_shared_bytes|dynamic_shared_bytes"},
            {"above_shape", PARAM_INT, "Only kernels with more of it"},
            {"below_shape", PARAM_INT, "Only kernels with less of it"},
            {"clock", PARAM_TEXT,
             "gpu times a range by the operations that it launched; host times a step by its marker", "own",
             "own|gpu|host"},
            {"per_step", PARAM_BOOL, "Find the steps, and give figures per step"},
            {"shapes", PARAM_BOOL, "Give the kernels' grid, block, registers and shared memory"},
            {"group_by", PARAM_TEXT, "What a row stands for", "none",
             "none|event|name|full_name|kind|device|stream|thread|process|step|range|size"},
            {"sort_by", PARAM_TEXT, "The field that orders the rows", "total_ms"},
            {"rising", PARAM_BOOL, "Put the least first"},
            {0}},
    .summary_type = measure_summary_type,
    .row_type = measure_row_type,
    .run = run_skill,
};
