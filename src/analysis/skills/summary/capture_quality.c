/* capture_quality: whether missing records or the profiler's own work could mislead an analysis. */
#include <string.h>

#include "analysis/idle_blame.h"
#include "analysis/skill.h"
#include "analysis/thresholds.h"
#include "base/display.h"

typedef struct {
    int64_t launches;
    int64_t lost;
    int64_t all_launches; /* Whatever the window. */
    int64_t all_lost;
    int64_t first_lost_ns;
} launch_tally;

/* What the whole capture holds of one process's GPU work. */
typedef struct {
    int64_t last_op_end_ns;
    int64_t last_served_ns; /* The start of the last launch that has an operation. */
} process_record;

/* The profiler's messages that mean loss; most others are routine. Only these words are shown, as the messages can
 * quote command lines. */
static const struct {
    const char *part;
    const char *meaning;
} loss_messages[] = {
    {"dropped", "The profiler dropped records"},
    {"events were lost", "The profiler dropped records"},
    {"buffer overflow", "A profiler buffer overflowed"},
    {"not all cuda events might have been collected", "The profiler warns that CUDA events may be missing"},
    {"not all nvtx events might have been collected", "The profiler warns that NVTX events may be missing"},
    {"cuda profiling might have not been started correctly", "CUDA tracing may not have started in a process"},
    {"cuda injection initialization failed", "CUDA tracing failed to start in a process"},
    {"is not supported by this build", "The CUDA driver is newer than the profiler"},
};

static bool *find_served_launches(skill_run *run, process_record *processes)
{
    const op_table *ops = profile_ops(run->capture);
    const call_table *calls = profile_calls(run->capture);
    const uint32_t *launches = profile_launches(run->capture);
    bool *served = NEW_ARRAY(run->scratch, bool, calls->count);
    for (size_t i = 0; i < ops->count; i++) {
        process_record *process = &processes[ops->items[i].process];
        process->last_op_end_ns = max_i64(process->last_op_end_ns, ops->items[i].end_ns);
        if (launches[i] != NO_ID) {
            served[launches[i]] = true;
            process->last_served_ns = max_i64(process->last_served_ns, calls->start_ns[launches[i]]);
        }
    }
    return served;
}

/* Launches made while a graph is being recorded run nothing. */
static int recording_change(const char *call_name)
{
    if (!text_starts_with(call_name, "cudaStream") && !text_starts_with(call_name, "cuStream")) {
        return 0;
    }
    return (strstr(call_name, "BeginCapture") != NULL) - (strstr(call_name, "EndCapture") != NULL);
}

/* A runtime launch and the driver launch inside it are one launch, of which either may own the kernel. */
static bool is_part_of_another(const call_table *calls, const bool *served, uint32_t call, uint32_t previous)
{
    if (previous != NO_ID && calls->end_ns[previous] >= calls->end_ns[call] &&
        calls->start_ns[call] < calls->end_ns[previous]) {
        return !served[call] || served[previous];
    }
    for (size_t next = call + 1U; !served[call] && next < min_size(calls->count, call + 16U); next++) {
        if (served[next] && calls->thread[next] == calls->thread[call] && calls->end_ns[next] <= calls->end_ns[call]) {
            return true;
        }
    }
    return false;
}

static launch_tally tally_launches(skill_run *run)
{
    const call_table *calls = profile_calls(run->capture);
    size_t process_count = profile_process_count(run->capture);
    size_t thread_count = profile_thread_count(run->capture);
    process_record *processes = NEW_ARRAY(run->scratch, process_record, process_count);
    bool *in_scope = NEW_ARRAY(run->scratch, bool, process_count);
    for (uint32_t i = 0; i < process_count; i++) {
        processes[i] = (process_record){NO_VALUE, NO_VALUE};
        in_scope[i] = scope_has_process(run->within, profile_process(run->capture, i)->global_id);
    }
    const bool *served = find_served_launches(run, processes);
    int *recording = NEW_ARRAY(run->scratch, int, process_count);
    uint32_t *previous = NEW_ARRAY(run->scratch, uint32_t, thread_count);
    memset(previous, 0xff, thread_count * sizeof *previous);
    launch_tally tally = {.first_lost_ns = NO_VALUE};
    for (uint32_t call = 0; call < calls->count; call++) {
        uint32_t thread = calls->thread[call];
        uint32_t process = profile_thread(run->capture, thread)->process;
        if (calls->kind[call] == CALL_OTHER) {
            int depth = recording[process] + recording_change(profile_text(run->capture, calls->name[call]));
            recording[process] = depth > 0 ? depth : 0;
        }
        if (calls->kind[call] != CALL_LAUNCH || !in_scope[process] || (recording[process] > 0 && !served[call]) ||
            is_part_of_another(calls, served, call, previous[thread])) {
            continue;
        }
        previous[thread] = call;
        int64_t start_ns = calls->start_ns[call];
        /* The rest were still in the queue when the capture stopped. */
        bool is_lost = !served[call] &&
                       (start_ns < processes[process].last_served_ns || start_ns >= processes[process].last_op_end_ns);
        bool in_window = interval_touches(call_span(calls, call), run->within->window);
        tally.all_launches++;
        tally.all_lost += is_lost;
        tally.launches += in_window;
        tally.lost += in_window && is_lost;
        if (is_lost && tally.first_lost_ns == NO_VALUE) {
            tally.first_lost_ns = start_ns;
        }
    }
    return tally;
}

static int64_t profiler_time(skill_run *run)
{
    const call_table *overhead = profile_overhead(run->capture);
    row_list rows = scope_overhead(run->within);
    interval_set working = {0};
    for (size_t i = 0; i < rows.count; i++) {
        if (overhead->kind[rows.items[i]] == CALL_PROFILER) {
            intervals_append(run->scratch, &working,
                             interval_clip(call_span(overhead, rows.items[i]), run->within->window));
        }
    }
    return intervals_length(working);
}

static void put_operations(skill_run *run, value *record)
{
    scope *within = run->within;
    int64_t launched = 0;
    int64_t expected = 0;
    int64_t whole_graphs = 0;
    for (size_t i = 0; i < within->ops.count; i++) {
        const gpu_op *op = within->ops.items[i];
        bool has_no_call = op->kind == OP_COPY && op->direction >= COPY_UNIFIED_TO_DEVICE;
        expected += !has_no_call;
        launched += !has_no_call && scope_launch(within, op) != NO_ID;
        whole_graphs += op->kind == OP_GRAPH;
    }
    value_set_int(record, "operations", (int64_t)within->ops.count);
    value_set_real(record, "launch_coverage_pct", percent_of(launched, expected));
    value_set_int(record, "whole_graphs", whole_graphs);
    if (whole_graphs > 0) {
        skill_warn(
            run,
            "CUDA graphs were traced as a whole, so their kernels are hidden. Capture with --cuda-graph-trace=node.");
    }
}

static void add_loss_messages(skill_run *run)
{
    const stored_diagnostics *messages = &profile_stored(run->capture, NEED_DIAGNOSTICS)->diagnostics;
    int64_t counts[COUNT_OF(loss_messages)] = {0};
    size_t kinds = 0;
    for (size_t row = 0; row < messages->rows.count; row++) {
        bool is_serious = messages->severity[row] == 2 || messages->severity[row] == 3;
        for (size_t i = 0; is_serious && messages->text[row] != NO_ID && i < COUNT_OF(loss_messages); i++) {
            if (text_contains_folded(profile_text(run->capture, messages->text[row]), loss_messages[i].part)) {
                kinds += counts[i]++ == 0;
                break;
            }
        }
    }
    size_t wanted = skill_rows_wanted(run, kinds);
    for (size_t i = 0; i < COUNT_OF(loss_messages) && value_count(run->rows) < wanted; i++) {
        if (counts[i] > 0) {
            value *row = skill_add_row(run, NULL);
            value_set_text(row, "message", loss_messages[i].meaning);
            value_set_int(row, "count", counts[i]);
        }
    }
}

static void run_capture_quality(skill_run *run)
{
    scope *within = run->within;
    launch_tally tally = tally_launches(run);
    int64_t window_ns = interval_length(within->window);
    int64_t profiler_ns = profiler_time(run);
    int64_t stalled_ns = 0;
    for (size_t i = 0; profiler_ns > 0 && i < within->gpu_count; i++) {
        stalled_ns = max_i64(stalled_ns, scope_idle_accounts(within)[i].cause_ns[BLAME_PROFILER]);
    }
    double lost_pct = fmax(percent_of(tally.lost, tally.launches), percent_of(tally.all_lost, tally.all_launches));
    bool is_incomplete = lost_pct >= LOST_WARNING_PCT && tally.all_lost >= ENOUGH_EVENTS;
    bool is_distorted = percent_of(stalled_ns, window_ns) >= PROBLEM_PCT;
    const char *quality = is_distorted ? "distorted" : "good";
    quality = is_incomplete ? "incomplete" : quality;
    value *record = skill_add_summary(run, NULL);
    value_set_text(record, "quality", within->gpu_count == 0 ? "no_gpu_work" : quality);
    value_set_ms(record, "window_ms", window_ns);
    put_operations(run, record);
    value_set_int(record, "launches", tally.launches);
    value_set_int(record, "lost_launches", tally.lost);
    value_set_int(record, "capture_launches", tally.all_launches);
    value_set_int(record, "capture_lost_launches", tally.all_lost);
    value_set_int(record, "first_lost_ns", tally.first_lost_ns);
    value_set_ms(record, "profiler_ms", profiler_ns);
    value_set_ms(record, "profiler_idle_ms", stalled_ns);
    value_set_int(record, "rejected_rows",
                  (int64_t)(profile_ops(run->capture)->rejected + profile_calls(run->capture)->rejected +
                            profile_ranges(run->capture)->rejected));
    add_loss_messages(run);
    if (is_incomplete) {
        skill_warn(run,
                   "The trace is incomplete: %s of %s kernel launches have no kernel record, the first at %s s. "
                   "What looks idle from there on may not be.",
                   display_count(run->memory, tally.all_lost), display_count(run->memory, tally.all_launches),
                   scope_seconds_text(run->memory, tally.first_lost_ns));
    }
    if (is_distorted) {
        skill_warn(run, "The profiler's own work kept a GPU idle for %.0f%% of the window.",
                   percent_of(stalled_ns, window_ns));
    }
}

const skill capture_quality_skill = {
    .name = "capture_quality",
    .group = "Models and summaries",
    .question = "Is the capture complete and undistorted enough to trust?",
    .method =
        "Matches kernel launches with kernel records. A launch without one is lost, unless it was recorded into a "
        "graph or was still queued when the capture stopped. Profiler time is the union of its overhead rows in "
        "the window, without waits on a full queue. Rows are the profiler's own warnings of loss, which are "
        "often harmless. It cannot see a process that was never traced.",
    .input = READS_EVENTS,
    .needs = NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_RANGES | NEED_OVERHEAD_CALLS | NEED_DIAGNOSTICS,
    .summary_fields =
        (const field[]){
            {"quality", "good, incomplete, distorted or no_gpu_work"},
            {"window_ms", "Length of the window"},
            {"operations", "GPU operations in scope"},
            {"launch_coverage_pct", "Share of them whose launch was captured, migrations apart"},
            {"whole_graphs", "Graph replays whose kernels are hidden", true},
            {"launches", "Kernel launch calls in the window"},
            {"lost_launches", "Of those, the ones that should have a kernel record and have none"},
            {"capture_launches", "Kernel launch calls of these processes in the whole capture", true},
            {"capture_lost_launches", "Of those, the lost ones", true},
            {"first_lost_ns", "When the first lost launch was made", true},
            {"profiler_ms", "Time in the window with the profiler at work on any thread"},
            {"profiler_idle_ms", "Idle time that the profiler caused, on the GPU that it hit most"},
            {"rejected_rows", "Operations, calls and ranges of the file with impossible times", true},
            {0},
        },
    .row_fields = (const field[]){{"message", "What the profiler reported"}, {"count", "How often"}, {0}},
    .run = run_capture_quality,
};
