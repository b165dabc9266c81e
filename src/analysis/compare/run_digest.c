/* Condenses a scope to its units' durations, its budget, and its cost by NVTX path and by kernel. */
#include "analysis/compare/run_digest.h"

#include <inttypes.h>

#include "analysis/file_facts.h"
#include "analysis/kernels/launch_shape.h"
#include "analysis/operators/operator_costs.h"
#include "analysis/skill_inputs.h"
#include "analysis/time/idle_blame.h"
#include "analysis/time/lost_launches.h"
#include "base/collections/tally.h"
#include "base/error.h"
#include "os/path.h"
#include "result/record_read.h"

enum {
    MOST_DURATIONS = 2000,
    MOST_LAYERS = 500,
    MOST_OPERATORS = 2000,
    MOST_KERNELS = 2000,
    MOST_SHAPES = 12,
};

const char *const unit_kind_names[] = {"window", "step", "range", NULL};

static traced_events traced_in(profile *capture)
{
    const event_tables *recorded =
        profile_events(capture, NEED_SAMPLES | NEED_SCHEDULING | NEED_GPU_METRICS | NEED_MEMORY_USAGE);
    return (traced_events){
        .calls = profile_calls(capture)->count > 0,
        .ranges = profile_ranges(capture)->count > 0,
        .os_calls = profile_os_calls(capture)->count > 0,
        .samples = recorded->samples.count > 0,
        .scheduling = recorded->scheduling.count > 0,
        .gpu_metrics = recorded->metrics.count > 0,
        .memory_usage = recorded->memory_usage.count > 0,
        .whole_graphs = profile_ops(capture)->count_by_kind[OP_GRAPH] > 0,
    };
}

static digest_capture *capture_of(arena *memory, scope *within)
{
    const file_facts *facts = file_facts_of(memory, within->capture);
    digest_capture *capture = digest_capture_new(memory);
    capture->file = os_path_name(profile_path(within->capture));
    capture->version = facts->version;
    capture->simulated = facts->simulated;
    capture->operations = (int64_t)within->ops.count;
    for (size_t i = 0; i < within->gpu_count; i++) {
        VECTOR_PUSH(memory, capture->gpus, within->gpus[i].device->name);
    }
    capture->traced = traced_events_new(memory);
    *capture->traced = traced_in(within->capture);
    const launch_tally *launches = scope_launch_tally(within);
    capture->lost_launches_pct = percent_of(launches->lost, launches->launches);
    return capture;
}

/* The error comes from the means of batches of neighbours, in which a regular beat of short and long units cancels.
 * It is held to a third of what independent units would give, lest a few batches agree by luck. */
static void put_mean(arena *scratch, const work_units *found, digest_units *units)
{
    int64_t *durations = NEW_ARRAY(scratch, int64_t, found->units.count);
    size_t count = 0;
    for (size_t i = 0; i < found->units.count; i++) {
        durations[count] = found->units.items[i].duration_ns;
        count += !found->units.items[i].outlier;
    }
    size_t batch = count < 12 ? 2 : count < 60 ? 4 : 12;
    size_t batches = count / batch;
    int64_t *means = NEW_ARRAY(scratch, int64_t, batches);
    for (size_t i = 0; i < batches * batch; i++) {
        means[i / batch] += durations[i] / (int64_t)batch;
    }
    statistics all = statistics_of(durations, count);
    double error_ns =
        fmax(statistics_of(means, batches).deviation / sqrt((double)batches), all.deviation / sqrt((double)count) / 3);
    units->is_uneven = found->is_uneven;
    units->mean_ns = all.mean;
    units->mean_error_ns = batches >= 3 ? error_ns : (double)NAN;
    units->batches = (int64_t)batches;
}

static digest_units *units_of(arena *memory, arena *scratch, const work_units *found)
{
    size_t count = found->units.count;
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, count);
    int64_t outliers = 0;
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (keyed_row){found->units.items[i].duration_ns, i};
        outliers += found->units.items[i].outlier;
    }
    sort_keyed_rows(scratch, order, count);
    digest_units *units = digest_units_new(memory);
    units->kind = found->kind;
    units->method = found->kind == UNIT_STEP ? step_method_name(found->method) : NULL;
    units->label = found->label;
    units->why_none = found->kind == UNIT_WINDOW ? found->why_none : NULL;
    units->count = (int64_t)count;
    units->outliers = outliers;
    units->parts = (int64_t)found->part_count;
    units->spread_ns = found->spread_ns;
    put_mean(scratch, found, units);
    const work_unit *median = &found->units.items[order[(count - 1) / 2].row];
    units->typical = typical_unit_new(memory);
    *units->typical =
        (typical_unit){median->number, median->span.start_ns, median->span.end_ns, ns_to_ms(median->duration_ns)};
    /* Of a very long run, evenly spaced quantiles stand for all. */
    size_t kept = min_size(count, MOST_DURATIONS);
    for (size_t i = 0; i < kept; i++) {
        VECTOR_PUSH(memory, units->durations_ns, order[kept > 1 ? i * (count - 1) / (kept - 1) : 0].key);
    }
    return units;
}

static void put_budget(arena *scratch, scope *within, const work_units *found, digest_work *work)
{
    budget_index *indices = NEW_ARRAY(scratch, budget_index, within->gpu_count);
    for (size_t i = 0; i < within->gpu_count; i++) {
        indices[i] = budget_index_of(scratch, &scope_budgets(within)[i]);
    }
    stored_budget *sum = work->budget_ns = NEW(within->memory, stored_budget);
    for (size_t i = 0; i < found->part_count; i++) {
        gpu_budget part = budget_during(&indices[found->parts[i].gpu], found->parts[i].span);
        sum->compute = add_saturating(sum->compute, part.compute_ns);
        sum->exposed_comm = add_saturating(sum->exposed_comm, part.exposed_comm_ns);
        sum->exposed_copy = add_saturating(sum->exposed_copy, part.exposed_copy_ns);
        sum->idle = add_saturating(sum->idle, part.idle_ns);
    }
}

static void put_idle_causes(scope *within, const work_units *found, digest_work *work)
{
    if (profile_calls(within->capture)->count == 0) {
        return;
    }
    for (blame cause = 0; cause < BLAME_COUNT; cause++) {
        int64_t total_ns = 0;
        for (size_t i = 0; i < found->part_count; i++) {
            interval_set times = scope_idle_accounts(within)[found->parts[i].gpu].times[cause];
            interval span = found->parts[i].span;
            for (size_t k = intervals_first_after(times, span.start_ns);
                 k < times.count && times.items[k].start_ns < span.end_ns; k++) {
                total_ns = add_saturating(total_ns, interval_length(interval_clip(times.items[k], span)));
            }
        }
        if (total_ns > 0) {
            named_cost *record = named_cost_add(within->memory, &work->idle_causes);
            record->name = blame_name(cause);
            record->total_ns = total_ns;
        }
    }
}

/* Each path's time includes that of the paths beneath it. */
static void put_layers(arena *scratch, scope *within, const work_units *found, digest_work *work)
{
    const range_table *ranges = profile_ranges(within->capture);
    int64_t *total_ns = NEW_ARRAY(scratch, int64_t, ranges->path_count);
    for (size_t i = 0; i < found->ops.count && ranges->count > 0; i++) {
        range_links links = profile_attribution(within->capture, found->ops.items[i]);
        if (links.count > 0) {
            int64_t *own_ns = &total_ns[ranges->path[links.items[0].range]];
            *own_ns = add_saturating(*own_ns, op_duration(found->ops.items[i]));
        }
    }
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, ranges->path_count);
    for (size_t path = ranges->path_count; path-- > 0;) {
        uint32_t parent = ranges->paths[path].parent;
        if (parent != NO_ID) {
            total_ns[parent] = add_saturating(total_ns[parent], total_ns[path]);
        }
        order[path] = (keyed_row){-total_ns[path], (uint32_t)path};
    }
    sort_keyed_rows(scratch, order, ranges->path_count);
    size_t kept = 0;
    for (; kept < min_size(ranges->path_count, MOST_LAYERS) && order[kept].key < 0; kept++) {
        named_cost *record = named_cost_add(within->memory, &work->layers);
        record->name = profile_path_text(within->capture, within->memory, order[kept].row);
        record->total_ns = -order[kept].key;
    }
    work->has_all_layers = kept == ranges->path_count || order[kept].key == 0;
}

/* Types are left out of the name, so that a change of precision compares like with like. */
static void put_operators(arena *scratch, scope *within, const work_units *found, digest_work *work)
{
    if (!has_operator_shapes(within)) {
        return;
    }
    const range_table *ranges = profile_ranges(within->capture);
    tally_table operators = tallies_new(scratch, sizeof(tally));
    key_index calls = {.memory = scratch};
    for (size_t i = 0; i < found->ops.count; i++) {
        const gpu_op *op = found->ops.items[i];
        uint32_t range = op_is_communication(op) ? NO_ID : operator_of_op(within, op);
        if (range != NO_ID) {
            uint32_t shapes = arguments_text(scope_operator_arguments(within, range), ARG_KEY_SHAPES);
            tally *cost = tallies_get(&operators, ranges->label[range], shapes);
            size_t known = calls.keys.count;
            cost->count += key_index_add(&calls, op->gpu, range) == known;
            cost->total = add_saturating(cost->total, op_duration(op));
        }
    }
    tallies_rank(&operators);
    for (size_t i = 0; i < min_size(operators.count, MOST_OPERATORS); i++) {
        const tally *cost = tallies_at(&operators, i);
        const char *shapes = scope_text(within, (uint32_t)cost->key.second);
        named_cost *record = named_cost_add(within->memory, &work->operators);
        /* Releases of PyTorch differ in how many arguments are no tensors. */
        record->name = text_format(within->memory, "%s %s", scope_text(within, (uint32_t)cost->key.first),
                                   shapes ? text_replace(scratch, shapes, ", []", "") : "[]");
        record->calls = cost->count;
        record->total_ns = cost->total;
    }
}

typedef struct {
    tally calls;
    double squares; /* Of the durations, in ns. */
    double size;    /* Bytes moved, or threads launched. */
    const gpu_op *example;
    digest_kernel *kept; /* For a kernel. */
} call_group;

static call_group *count_call(tally_table *groups, uint64_t shape, const gpu_op *op)
{
    call_group *group = tallies_add(groups, op->name, shape, op_duration(op));
    group->squares += (double)op_duration(op) * (double)op_duration(op);
    group->example = group->example ? group->example : op;
    return group;
}

static double call_size(profile *capture, const gpu_op *op)
{
    if (op->kind != OP_KERNEL) {
        return op->size_bytes > 0 ? (double)op->size_bytes : 1;
    }
    const kernel_shape *launched = profile_kernel_shape(capture, op);
    double threads = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t blocks = launched->grid[axis];
        uint32_t each = launched->block[axis];
        threads *= blocks == NO_ID || each == NO_ID ? 1 : (double)blocks * each;
    }
    return threads;
}

static uint64_t shape_key(profile *capture, const gpu_op *op)
{
    if (op->kind != OP_KERNEL) {
        return hash_mix((uint64_t)op->size_bytes, 0);
    }
    const kernel_shape *launched = profile_kernel_shape(capture, op);
    launch_shape shape = launch_shape_of(launched);
    uint64_t key = hash_mix((uint64_t)shape.registers_per_thread, (uint64_t)shape.shared_bytes);
    for (size_t axis = 0; axis < 3; axis++) {
        key = hash_mix(key, pack_ids(launched->grid[axis], launched->block[axis]));
    }
    return key;
}

static const char *shape_text(arena *memory, profile *capture, const gpu_op *op)
{
    if (op->kind != OP_KERNEL) {
        return op->kind == OP_GRAPH ? "unknown" : text_format(memory, "%" PRId64 " bytes", op->size_bytes);
    }
    const kernel_shape *launched = profile_kernel_shape(capture, op);
    const char *grid = launch_sides_text(memory, launched->grid);
    const char *block = launch_sides_text(memory, launched->block);
    launch_shape shape = launch_shape_of(launched);
    if (!grid || !block) {
        return "unknown";
    }
    return text_format(memory, "grid %s, block %s, %" PRId64 " registers, %" PRId64 " B shared", grid, block,
                       max_i64(shape.registers_per_thread, 0), max_i64(shape.shared_bytes, 0));
}

static void put_calls(named_cost *record, const char *name, const call_group *group)
{
    double mean_ns = tally_mean(&group->calls, 1);
    record->name = name;
    record->calls = group->calls.count;
    record->total_ns = group->calls.total;
    record->deviation_ns = (int64_t)sqrt(fmax(0, group->squares / (double)group->calls.count - mean_ns * mean_ns));
}

static void put_kernels(arena *scratch, scope *within, const work_units *found, digest_work *work)
{
    tally_table kernels = tallies_new(scratch, sizeof(call_group));
    tally_table shapes = tallies_new(scratch, sizeof(call_group));
    for (size_t i = 0; i < found->ops.count; i++) {
        count_call(&kernels, 0, found->ops.items[i])->size += call_size(within->capture, found->ops.items[i]);
        count_call(&shapes, shape_key(within->capture, found->ops.items[i]), found->ops.items[i]);
    }
    tallies_rank(&kernels);
    tallies_rank(&shapes);
    work->has_all_kernels = kernels.count <= MOST_KERNELS;
    key_index kept = {.memory = scratch};
    for (size_t i = 0; i < min_size(kernels.count, MOST_KERNELS); i++) {
        call_group *kernel = tallies_at(&kernels, i);
        const gpu_op *op = kernel->example;
        digest_kernel *record = kernel->kept = digest_kernel_add(within->memory, &work->kernels);
        put_calls(&record->all, scope_text(within, op->name), kernel);
        record->class_name = op->kind == OP_KERNEL ? kernel_class_name(op->category) : op_kind_name(op->kind);
        record->size = kernel->size;
        key_index_add(&kept, op->name, 0);
    }
    for (size_t i = 0; i < shapes.count; i++) {
        const call_group *shape = tallies_at(&shapes, i);
        uint32_t owner = key_index_find(&kept, shape->example->name, 0);
        digest_kernel *record = owner == NO_ID ? NULL : ((const call_group *)tallies_at(&kernels, owner))->kept;
        if (record && record->shapes.count < MOST_SHAPES) {
            put_calls(named_cost_add(within->memory, &record->shapes),
                      shape_text(within->memory, within->capture, shape->example), shape);
        }
    }
}

static void put_work(scope *within, const char *range, bool keeps_outliers, digest_work *work)
{
    arena *scratch = arena_new(within->memory);
    work_units found = work_units_of(scratch, within, range, keeps_outliers);
    work->units = units_of(within->memory, scratch, &found);
    put_budget(scratch, within, &found, work);
    put_idle_causes(within, &found, work);
    put_layers(scratch, within, &found, work);
    put_operators(scratch, within, &found, work);
    put_kernels(scratch, within, &found, work);
    arena_free(scratch);
}

run_digest *run_digest_of(arena *memory, profile *capture, const value *options)
{
    const char *range = value_get_text(options, "nvtx");
    value *without_range = value_clone(memory, options);
    value_remove(without_range, "nvtx");
    profile_require(capture, NEED_STEPS | NEED_KERNEL_SHAPES);
    scope *within = scope_new(memory, capture, without_range);
    range = range ? scope_nvtx_in_full(within, range) : NULL;
    if (range && !work_range_exists(within, range)) {
        within = scope_new(memory, capture, options);
        range = NULL;
    }
    run_digest *digest = run_digest_new(memory);
    digest->head = stored_head_of(RUN_DIGEST_FORMAT, RUN_DIGEST_VERSION);
    digest->scope = scope_description_of(within);
    if (range) {
        value *with_range = value_clone(memory, within->options);
        value_set_text(with_range, "nvtx", range);
        digest->scope->options = with_range;
        digest->scope->nvtx = range;
    }
    digest->capture = capture_of(memory, within);
    digest->warnings = within->warnings;
    put_work(within, range, false, &digest->work);
    /* Whether outliers count depends on the other run too, which a baseline cannot know. */
    if (digest->work.units->outliers > 0) {
        digest->with_outliers = digest_work_new(memory);
        put_work(within, range, true, digest->with_outliers);
    }
    return digest;
}

double digest_median_ns(const digest_units *units)
{
    int_list sorted = units->durations_ns;
    int64_t low_ns = sorted.items[(sorted.count - 1) / 2];
    int64_t high_ns = sorted.items[sorted.count / 2];
    return ((double)low_ns + (double)high_ns) / 2;
}

static bool is_sound_cost(const named_cost *cost, bool with_calls)
{
    return cost->name && cost->total_ns >= 0 && (!with_calls || cost->calls >= 1);
}

static bool are_sound_costs(named_cost_list costs, bool with_calls)
{
    bool is_sound = true;
    for (size_t i = 0; i < costs.count; i++) {
        is_sound &= is_sound_cost(costs.items[i], with_calls);
    }
    return is_sound;
}

static bool is_sound_work(const digest_work *work)
{
    const digest_units *units = work->units;
    bool is_sound = units && (int)units->kind != NO_CHOICE && units->durations_ns.count > 0 &&
                    units->count >= (int64_t)units->durations_ns.count && units->parts >= 0 &&
                    stored_budget_is_sound(work->budget_ns) && are_sound_costs(work->operators, true) &&
                    are_sound_costs(work->layers, false) && are_sound_costs(work->idle_causes, false);
    for (size_t i = 0; is_sound && i < units->durations_ns.count; i++) {
        is_sound = units->durations_ns.items[i] >= (i > 0 ? units->durations_ns.items[i - 1] : 0);
    }
    for (size_t i = 0; is_sound && i < work->kernels.count; i++) {
        const digest_kernel *kernel = work->kernels.items[i];
        is_sound = is_sound_cost(&kernel->all, true) && are_sound_costs(kernel->shapes, true);
    }
    return is_sound;
}

run_digest *run_digest_read(arena *memory, const value *stored, const char *origin)
{
    stored_format_check(stored, RUN_DIGEST_FORMAT, RUN_DIGEST_VERSION, "baseline", origin);
    run_digest *digest = record_from_value(memory, run_digest_type(), stored);
    if (!digest || !digest->scope || !digest->capture || !digest->capture->traced || !is_sound_work(&digest->work) ||
        (digest->with_outliers && !is_sound_work(digest->with_outliers))) {
        fail(FAULT_INPUT, "%s is a damaged baseline; make it again with 'nsift baseline tag'", origin);
    }
    return digest;
}
