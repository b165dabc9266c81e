/* nvtx_kern_sum: kernels by every range round their launch. */
#include "base/threads/task.h"
#include "compat/catalog.h"
#include "compat/cuda_names.h"
#include "compat/nvtx.h"

typedef struct {
    uint32_t range_count;
    uint32_t last_range;
    uint32_t kernel_count;
} instance_counts;

typedef struct {
    const nsys_job *job;
    kernel_names names;
    grouping *groups;  /* By range; the detail is one of `details`. */
    key_index details; /* Thread and kernel name. */
    VECTOR(int64_t) kernel_of_sample;
    VECTOR(instance_counts) counts;
    int64_t *durations;
} range_kernels;

static uint32_t detail_of(range_kernels *made, int64_t thread, uint32_t kernel)
{
    return key_index_add(&made->details, (uint64_t)thread, kernel_key(&made->names, kernel).name);
}

static void add_sample(range_kernels *made, group_key key, uint32_t range, uint32_t kernel)
{
    arena *memory = made->job->memory;
    uint32_t group = grouping_add(made->groups, key);
    if (group == made->counts.count) {
        VECTOR_PUSH(memory, made->counts, (instance_counts){.last_range = NO_ID});
    }
    made->counts.items[group].range_count += made->counts.items[group].last_range != range;
    made->counts.items[group].last_range = range;
    VECTOR_PUSH(memory, made->kernel_of_sample, kernel);
}

/* Returns whether the profile has NVTX events. */
static bool collect(range_kernels *made)
{
    nsys_job in_scratch = *made->job;
    in_scratch.memory = arena_new(made->job->memory);
    const nsys_job *job = &in_scratch;
    launch_list launches = {0};
    find_launches(job, OP_KERNEL, select_calls(job), WITHIN_PROCESS, &launches);
    launch_timeline timeline = timeline_of(job, launches);
    uint32_t *details = NEW_ARRAY(job->memory, uint32_t, timeline.count);
    bool *has_call = NEW_ARRAY(job->memory, bool, job->stored->kernels.rows.count);
    for (size_t i = 0; i < timeline.count; i++) {
        launch launched = timeline.launches[i];
        details[i] = detail_of(made, job->stored->api.global_tid[launched.call], launched.op);
        has_call[launched.op] = true;
    }
    launching_ranges ranges = nvtx_launching_ranges(job, &timeline);
    const nvtx_view *view = ranges.view;
    made->groups = grouping_new(made->job);
    bool has_ranges = view->events->rows.present;
    bool *has_range = NEW_ARRAY(job->memory, bool, timeline.count);
    for (size_t r = 0; r < ranges.count; r++) {
        const launching_range *range = &ranges.items[r];
        group_key key = nvtx_key(view, range->row);
        int64_t end_ns = nvtx_span(view, range->row).end_ns;
        task_check();
        for (size_t i = range->first; i < range->end; i++) {
            if (timeline.calls[i].end_ns <= end_ns) {
                key.detail = details[i];
                add_sample(made, key, range->row, timeline.launches[i].op);
                has_range[i] = true;
            }
        }
    }
    for (size_t i = 0; i < timeline.count; i++) {
        if (!has_range[i]) {
            add_sample(made, (group_key){NO_ID, NO_ID, details[i], STYLE_NONE}, NO_ID, timeline.launches[i].op);
        }
    }
    row_list kernels = select_ops(job, OP_KERNEL);
    for (size_t i = 0; i < kernels.count; i++) {
        uint32_t kernel = kernels.items[i];
        if (!has_call[kernel]) {
            add_sample(made, (group_key){NO_ID, NO_ID, detail_of(made, NO_VALUE, kernel), STYLE_NONE}, NO_ID, kernel);
        }
    }
    arena_free(job->memory);
    return has_ranges;
}

/* A kernel inside two ranges of one name counts once as an instance, but twice in the times. */
static void measure_kernels(range_kernels *made)
{
    const stored_kernels *kernels = &made->job->stored->kernels;
    const grouping *groups = made->groups;
    int64_t *values = grouping_arrange(groups, made->kernel_of_sample.items);
    arena_release(made->job->memory, made->kernel_of_sample.items, made->kernel_of_sample.capacity, sizeof(int64_t));
    uint32_t *counted_in = NEW_ARRAY(made->job->memory, uint32_t, kernels->rows.count);
    for (uint32_t group = 0; group < groups->keys.count; group++) {
        for (size_t place = groups->first[group]; place < groups->first[group + 1]; place++) {
            int64_t kernel = values[place];
            made->counts.items[group].kernel_count += counted_in[kernel] != group + 1;
            counted_in[kernel] = group + 1;
            values[place] = time_between(kernels->gpu.start_ns[kernel], kernels->gpu.end_ns[kernel]);
        }
    }
    arena_release(made->job->memory, counted_in, kernels->rows.count, sizeof *counted_in);
    arena_release(made->job->memory, groups->samples.items, groups->samples.capacity, sizeof(uint32_t));
    made->durations = values;
}

static void write_label(writer *out, const void *state, group_key key)
{
    if (key.source != STYLE_NONE) {
        write_range_label(out, state, key);
    }
}

static void fill_row(const void *state, size_t group, nsys_row *row)
{
    const range_kernels *made = state;
    group_key key = made->groups->keys.items[group];
    key_pair detail = made->details.keys.items[key.detail];
    statistics spread = group_statistics(made->groups, made->durations, group);
    write_label(begin_text(row), made->job, key);
    end_text(row);
    put_text(row, range_style_name(key.source));
    put_pid(row, (int64_t)detail.first);
    put_tid(row, (int64_t)detail.first);
    put_id(row, made->counts.items[group].range_count);
    put_id(row, made->counts.items[group].kernel_count);
    put_int(row, spread.sum);
    put_spread(row, &spread);
    put_pooled(row, made->job, (uint32_t)detail.second);
}

/* Within a label: by thread, then the longest total, then the kernel's name. */
static int compare_groups(const void *a, const void *b, const void *context)
{
    const range_kernels *made = context;
    uint32_t groups[2] = {((const keyed_row *)a)->row, ((const keyed_row *)b)->row};
    key_pair left = made->details.keys.items[made->groups->keys.items[groups[0]].detail];
    key_pair right = made->details.keys.items[made->groups->keys.items[groups[1]].detail];
    int order = compare_i64((int64_t)left.first, (int64_t)right.first);
    order = order ? order : compare_i64(((const keyed_row *)a)->key, ((const keyed_row *)b)->key);
    if (order != 0 || left.second == NO_ID || right.second == NO_ID) {
        return order;
    }
    return strcmp(job_text(made->job, (uint32_t)left.second), job_text(made->job, (uint32_t)right.second));
}

static row_order order_groups(const range_kernels *made)
{
    arena *memory = made->job->memory;
    size_t count = made->groups->keys.count;
    const uint32_t *ranks = rank_labels(made->groups, write_label, made->job);
    arena *scratch = arena_new(memory);
    row_buckets by_label = bucket_rows(scratch, ranks, count, count);
    row_order order = {UNSET_ARRAY(memory, keyed_row, count), count, count};
    for (size_t i = 0; i < count; i++) {
        uint32_t group = by_label.rows[i];
        order.items[i] = (keyed_row){falling(group_sum(made->groups, made->durations, group)), group};
    }
    for (size_t rank = 0; rank < count; rank++) {
        size_t first = by_label.first[rank];
        sort_items(memory, order.items + first, by_label.first[rank + 1] - first, sizeof(keyed_row), compare_groups,
                   made);
    }
    for (size_t i = 0; i < count; i++) {
        order.items[i].key = 0;
    }
    arena_free(scratch);
    return order;
}

static bool run(nsys_job *job, nsys_table *table)
{
    range_kernels *made = NEW(job->memory, range_kernels);
    *made = (range_kernels){job, kernel_names_of(job), .details.memory = job->memory};
    if (!job->stored->kernels.rows.present || !collect(made)) {
        return false;
    }
    grouping_finish(made->groups);
    measure_kernels(made);
    table_set_groups(
        table, job, order_groups(made),
        (group_rows){fill_row, made, made->groups, made->durations, made->counts.items, sizeof(instance_counts)});
    return true;
}

const nsys_report nsys_nvtx_kernel_summary[] = {
    {"nvtx_kern_sum", "NVTX Range Kernel Summary", NULL,
     "Kernel time by NVTX range, thread and kernel. A kernel counts in every range that its launch call lies in; "
     "kernels in none are listed first.",
     "both NVTX ranges and CUDA kernels", .takes = TAKES(BASE) | TAKES(MANGLED), .needs = ROWS_RANGE_LAUNCHES,
     COLUMNS({"NVTX Range"}, {"Style"}, {"PID"}, {"TID"}, {"NVTX Inst"}, {"Kern Inst"}, {"Total Time", NSYS_DURATION},
             SPREAD_COLUMNS("", NSYS_DURATION), {"Kernel Name"}),
     .run = run},
    {0},
};
