/* The functions that the CPU was sampled in while the GPU had nothing to do. */
#include "analysis/skill.h"
#include "analysis/time/budget.h"
#include "base/collections/tally.h"

// clang-format off
RECORD(cpu_hotspots_summary,
    (COUNT, window_samples, "CPU samples in the window")
    (COUNT, idle_samples, "Those taken while a GPU of their process was idle; for a process without one, any GPU")
    (COUNT, counted_samples, "Those that the rows count"))

RECORD(cpu_hotspots_row,
    (TEXT, function, "The function; null when grouping by module")
    (TEXT, module, "Its program or library")
    (COUNT, samples, "Samples with it as the innermost frame")
    (PCT, self_pct, "Those as a share of the counted samples")
    (PCT, inclusive_pct, "Share of the counted samples with it anywhere on the stack"))
// clang-format on

enum {
    MANY_BROKEN_PCT = 10
};

/* Keyed by (symbol, module). The total is what ranks it. */
typedef struct {
    tally rank;
    int64_t self_count;
    int64_t stack_count;
    uint32_t last_sample; /* Plus one; a recursive function counts once for each stack. */
} hotspot;

typedef struct {
    tally process;
    interval_set idle;
} process_idle;

/* A process answers for the idle time of its own GPUs; one that has none, such as a data loader, for that of all. */
static tally_table idle_by_process(skill_run *run, interval_set *any_idle)
{
    scope *within = run->within;
    const op_table *ops = scope_op_table(run->within);
    interval_set *idle = NEW_ARRAY(run->scratch, interval_set, within->gpu_count);
    for (size_t g = 0; g < within->gpu_count; g++) {
        idle[g] = intervals_gaps(run->scratch, budget_times(&scope_budgets(within)[g], WHEN_BUSY), within->window);
        *any_idle = intervals_union(run->scratch, *any_idle, idle[g]);
    }
    tally_table processes = tallies_new(run->scratch, sizeof(process_idle));
    tally_table pairs = tallies_new(run->scratch, sizeof(tally));
    for (size_t i = 0; i < ops->stream_count; i++) {
        const gpu_stream *stream = &ops->streams[i];
        const scoped_gpu *gpu = scope_gpu(within, stream->gpu);
        if (gpu && ((const tally *)tallies_add(&pairs, stream->process, stream->gpu, 0))->count == 1) {
            int64_t global_id = scope_process(run->within, stream->process)->global_id;
            process_idle *owner = tallies_get(&processes, (uint64_t)global_id, 0);
            owner->idle = intervals_union(run->scratch, owner->idle, idle[gpu - within->gpus]);
        }
    }
    return processes;
}

static bool contains_instant(interval_set set, int64_t time_ns)
{
    size_t index = intervals_first_after(set, time_ns);
    return index < set.count && set.items[index].start_ns <= time_ns;
}

/* Lists the samples that count, and writes the summary. */
static row_list choose_samples(skill_run *run, const sample_events *samples)
{
    scope *within = run->within;
    bool only_idle = within->gpu_count > 0 && text_equal(value_get_text(run->params, "during"), "idle");
    int64_t tid = value_get_int(run->params, "tid", NO_VALUE);
    interval_set any_idle = {0};
    tally_table processes = idle_by_process(run, &any_idle);
    VECTOR(uint32_t) chosen = {0};
    int64_t in_window = 0;
    int64_t while_idle = 0;
    row_list rows = scope_samples(within);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t row = rows.items[i];
        host_identity who = scope_identify(within, samples->thread[row]);
        if (tid != NO_VALUE && tid != who.tid) {
            continue;
        }
        const process_idle *owner = tallies_find(&processes, (uint64_t)who.process, 0);
        bool idle = contains_instant(owner ? owner->idle : any_idle, samples->time_ns[row]);
        in_window++;
        while_idle += idle;
        if (idle || !only_idle) {
            VECTOR_PUSH(run->scratch, chosen, row);
        }
    }
    cpu_hotspots_summary *summary = SKILL_SUMMARY(run, cpu_hotspots_summary);
    summary->window_samples = in_window;
    summary->idle_samples = within->gpu_count > 0 ? while_idle : NO_VALUE;
    summary->counted_samples = (int64_t)chosen.count;
    return (row_list){chosen.items, chosen.count};
}

static tally_table count_frames(skill_run *run, const event_stacks *stacks, row_list chosen)
{
    bool by_module = text_equal(value_get_text(run->params, "group_by"), "module");
    bool by_stack = text_equal(value_get_text(run->params, "sort"), "inclusive");
    tally_table spots = tallies_new(run->scratch, sizeof(hotspot));
    for (uint32_t sample = 0; sample < chosen.count; sample++) {
        uint32_t innermost = stack_of(stacks, chosen.items[sample]);
        for (uint32_t node = innermost; node != NO_ID; node = stacks->nodes[node].caller) {
            const stack_frame *frame = &stacks->frames[stacks->nodes[node].frame];
            hotspot *spot = tallies_get(&spots, by_module ? NO_ID : frame->function, frame->module);
            spot->self_count += node == innermost;
            spot->stack_count += spot->last_sample != sample + 1;
            spot->last_sample = sample + 1;
            spot->rank.total = by_stack ? spot->stack_count : spot->self_count;
        }
    }
    return spots;
}

/* nsys ends a stack that it could not follow with a frame of this name. */
static void warn_of_broken_stacks(skill_run *run, const tally_table *spots, size_t sample_count)
{
    for (size_t i = 0; i < spots->count; i++) {
        const hotspot *spot = tallies_at(spots, i);
        double broken_pct = percent_of(spot->stack_count, (int64_t)sample_count);
        if (broken_pct >= MANY_BROKEN_PCT &&
            text_equal(scope_text(run->within, (uint32_t)spot->rank.key.second), "[Broken backtraces]")) {
            skill_warn(run,
                       "%.0f%% of the stacks break off early, so inclusive_pct can be too low for outer functions.",
                       broken_pct);
        }
    }
}

static void run_cpu_hotspots(skill_run *run)
{
    const event_tables *events = scope_events(run->within, NEED_SAMPLES | NEED_SAMPLE_STACKS);
    if (events->samples.count == 0 || !events->sample_stacks.of_event) {
        skill_unavailable(run, "No CPU samples with call stacks were recorded. Capture with --sample=process-tree.");
        return;
    }
    row_list chosen = choose_samples(run, &events->samples);
    tally_table spots = count_frames(run, &events->sample_stacks, chosen);
    warn_of_broken_stacks(run, &spots, chosen.count);
    tallies_rank(&spots);
    size_t count = 0;
    while (count < spots.count && ((const tally *)tallies_at(&spots, count))->total > 0) {
        count++;
    }
    bool by_module = text_equal(value_get_text(run->params, "group_by"), "module");
    size_t wanted = skill_rows_wanted(run, count);
    for (size_t i = 0; i < wanted; i++) {
        const hotspot *spot = tallies_at(&spots, i);
        const char *symbol = scope_text(run->within, (uint32_t)spot->rank.key.first);
        cpu_hotspots_row *row = SKILL_ROW(run, cpu_hotspots_row);
        row->function = symbol || by_module ? symbol : "(no symbol)";
        row->module = stack_module_name(scope_text(run->within, (uint32_t)spot->rank.key.second));
        row->samples = spot->self_count;
        row->self_pct = percent_of(spot->self_count, (int64_t)chosen.count);
        row->inclusive_pct = percent_of(spot->stack_count, (int64_t)chosen.count);
    }
}

static const param params[] = {
    {"during", PARAM_TEXT, "Count the samples taken while the GPU was idle, or all", "idle", "idle|all"},
    {"group_by", PARAM_TEXT, "What a row is", "function", "function|module"},
    {"sort", PARAM_TEXT, "Rank by the innermost frame, or by any frame of the stack", "self", "self|inclusive"},
    {"tid", PARAM_INT, "Only this thread"},
    {0},
};

const skill cpu_hotspots_skill = {
    .name = "cpu_hotspots",
    .group = "Host",
    .question = "What was the CPU running while the GPU was idle?",
    .method = "Counts the CPU samples that fall in GPU idle time, by function. Only a thread that is on a CPU is "
              "sampled, so waiting for a disk or a lock does not show: gpu_idle_gaps has that. Without GPU work, all "
              "samples count.",
    .input = READS_EVENTS,
    .needs = NEED_OPS | NEED_SAMPLES | NEED_SAMPLE_STACKS,
    .default_limit = 20,
    .params = params,
    .summary_type = cpu_hotspots_summary_type,
    .row_type = cpu_hotspots_row_type,
    .run = run_cpu_hotspots,
};
