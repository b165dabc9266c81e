/* ngfx-replay's command lines. */
#include "collect/replayer.h"

#include <inttypes.h>

#include "os/path.h"
#include "os/system.h"

#define NO_MESSAGES "No log messages found"
#define GPU_TIME_FLAG "--collect-gpu-frametimes"

enum {
    MAX_OUTPUT_BYTES = 1 << 30,
    MAX_IMAGE_BYTES = 128 << 20,
    MS_PER_SECOND = 1000,
    QUOTED_LINES = 3,
    QUOTED_WIDTH = 240,
    OUTPUT_DEPTH = 3,
    FOLDER_TOKEN_BYTES = 6,
};

replayer *replayer_new(arena *memory, const char *capture_path, int64_t timeout_s)
{
    arena *scratch = arena_new(memory);
    os_file_open(scratch, capture_path);
    if (graphics_file_kind_of(scratch, capture_path) == GRAPHICS_FILE_TRACE) {
        fail(FAULT_INPUT, "%s is a GPU Trace, not a capture; open it with open_gpu_trace_export", capture_path);
    }
    arena_free(scratch);
    replayer *tool = NEW(memory, replayer);
    *tool = (replayer){memory, graphics_install_require(memory), os_path_resolve(memory, capture_path), timeout_s};
    return tool;
}

os_process_result replayer_run(replayer *tool, const char *program, text_list arguments)
{
    os_process_plan plan = {program,
                            arguments,
                            .end_leftovers = true,
                            .limit_bytes = MAX_OUTPUT_BYTES,
                            .timeout_ms = tool->timeout_s * MS_PER_SECOND,
                            .activity = text_format(tool->memory, "Running %s", os_path_name(program))};
    os_process_result run = os_process_run(tool->memory, &plan);
    if (run.out.truncated) {
        fail(FAULT_INPUT, "%s printed more than the limit of 1 GiB", os_path_name(program));
    }
    return run;
}

static const struct {
    const char *sign;
    const char *advice;
} known_failures[] = {
    {"ERR_NVGPUCTRPERM", NULL},
    {"Performance Counters unavailable",
     "Allow access to the GPU's performance counters: on Windows in the NVIDIA Control Panel, on Linux with the module "
     "option NVreg_RestrictProfilingToAdminUsers=0."},
    {"Failed to connect", "The replay ended before Nsight attached; check that profile_capture can replay it."},
    {"Unknown activity", "This version of ngfx has no GPU Trace Profiler activity."},
    {"Invalid file header", "The file is not a capture that this replayer can read."},
    {"File does not exist", "The file does exist; on Windows the replayer cannot open a path of over 259 characters."},
    {"Data fetching never started", "The replay ended before the trace began; try again, or with a longer capture."},
    {"Qt platform plugin", "Nsight needs a desktop session, with its X libraries on Linux."},
};

static const char *advice_for(const char *output, bool timed_out)
{
    for (size_t i = 0; i < COUNT_OF(known_failures); i++) {
        if (strstr(output, known_failures[i].sign)) {
            return known_failures[known_failures[i].advice ? i : i + 1].advice;
        }
    }
    return timed_out ? "It was ended with all that it had started; timeout_seconds allows it longer." : NULL;
}

static bool tells_of_failure(const char *line)
{
    static const char *const words[] = {"err", "fail", "warning", "timeout", "unavailable", "unknown", "not found"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_contains_folded(line, words[i])) {
            return true;
        }
    }
    return false;
}

/* The first lines that tell of a failure, or else the last line. JSON is never quoted: it may hold the environment. */
static const char *explanation(const replayer *tool, const char *output)
{
    arena *memory = tool->memory;
    text_list lines = text_split(memory, privacy_text(memory, &tool->hidden, output), '\n');
    text_list quoted = {0};
    const char *last = NULL;
    for (size_t i = 0; i < lines.count && quoted.count < QUOTED_LINES; i++) {
        const char *line = text_trim(memory, lines.items[i]);
        size_t name_length = strcspn(line, "= ");
        if (*line == '\0' || strchr("\"{}]", *line) || line[name_length] == '=' || strstr(line, "\":")) {
            continue;
        }
        /* This line ends good and bad runs alike. */
        if (strstr(line, "Activity session destroyed")) {
            continue;
        }
        last = text_truncate(memory, text_printable(memory, line), QUOTED_WIDTH);
        if (tells_of_failure(line)) {
            VECTOR_PUSH(memory, quoted, last);
        }
    }
    return quoted.count > 0 ? text_join(memory, quoted.items, quoted.count, " | ") : last;
}

_Noreturn void replayer_fail(const replayer *tool, const char *program, const os_process_result *run,
                             const char *missing)
{
    arena *memory = tool->memory;
    const char *output = text_format(memory, "%s\n%s", run->out.text, run->err.text);
    const char *said = explanation(tool, output);
    const char *advice = advice_for(output, run->timed_out);
    fail(FAULT_INPUT, "%s %s without %s.%s%s%s%s", os_path_name(program), os_process_outcome(memory, run), missing,
         advice ? " " : "", advice ? advice : "", said ? " It said: " : "", said ? said : "");
}

static os_process_result run_on_capture(replayer *tool, const char *const *flags, size_t count)
{
    text_list arguments = {0};
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(tool->memory, arguments, flags[i]);
    }
    VECTOR_PUSH(tool->memory, arguments, tool->capture);
    return replayer_run(tool, tool->install.replayer, arguments);
}

/* For a run that did not need the metadata: its output may not be quoted before the environment is known. */
_Noreturn static void fail_unprepared(replayer *tool, os_process_result run, const char *missing)
{
    if (run.timed_out) {
        run.out.text = "";
        run.err.text = "";
    } else {
        replayer_metadata(tool);
    }
    replayer_fail(tool, tool->install.replayer, &run, missing);
}

capture_metadata replayer_metadata(replayer *tool)
{
    os_process_result run = run_on_capture(tool, &(const char *){"--metadata"}, 1);
    if (run.timed_out || !capture_output_has_json(run.out.text, '{')) {
        replayer_fail(tool, tool->install.replayer, &run, "the capture's metadata");
    }
    capture_metadata metadata = capture_parse_metadata(tool->memory, run.out.text);
    tool->hidden = metadata.hidden;
    return metadata;
}

const char *replayer_list(replayer *tool, const char *flag)
{
    os_process_result run = run_on_capture(tool, &flag, 1);
    if (run.timed_out || !capture_output_has_json(run.out.text, '[')) {
        fail_unprepared(tool, run, text_format(tool->memory, "the output of %s", flag));
    }
    return run.out.text;
}

const char *replayer_logs(replayer *tool, bool errors_only)
{
    /* The metadata shows that the capture is readable, and tells which values to hide. */
    replayer_metadata(tool);
    const char *flag = errors_only ? "--metadata-logs-errors" : "--metadata-logs";
    os_process_result run = run_on_capture(tool, &flag, 1);
    const char *log = run.out.text + text_bom_length(run.out.text);
    /* A capture's own log may start with an error too, so only the replayer's known ones count. */
    if (!os_process_succeeded(&run) || text_starts_with(log, "ERROR: File does not exist") ||
        text_starts_with(log, "ERROR: Invalid file header")) {
        replayer_fail(tool, tool->install.replayer, &run, "the capture's log");
    }
    bool is_empty = text_starts_with(log, NO_MESSAGES) || strstr(log, "\n" NO_MESSAGES);
    return is_empty ? "" : privacy_text(tool->memory, &tool->hidden, log);
}

cursor replayer_screenshot(replayer *tool)
{
    const char *path = os_path_join(tool->memory, os_folder_temporary(tool->memory), "screenshot.png");
    const char *flags[] = {"--metadata-screenshot", path};
    os_process_result run = run_on_capture(tool, flags, COUNT_OF(flags));
    size_t size = 0;
    const char *bytes = "";
    if (!run.timed_out && os_path_examine(path).kind == OS_PATH_FILE) {
        bytes = os_read_whole_file(tool->memory, path, MAX_IMAGE_BYTES, &size);
    }
    if (!text_starts_with(bytes, "\x89PNG")) {
        fail_unprepared(tool, run, "writing a screenshot");
    }
    return cursor_over(bytes, size, path);
}

static const char *find_below(arena *memory, const char *folder, const char *suffix, unsigned depth)
{
    text_list names = os_folder_list(memory, folder);
    const char *found = NULL;
    for (size_t i = 0; i < names.count && !found; i++) {
        const char *path = os_path_join(memory, folder, names.items[i]);
        if (os_path_examine(path).kind != OS_PATH_FOLDER) {
            found = text_ends_with(path, suffix) ? path : NULL;
        } else if (depth < OUTPUT_DEPTH) {
            found = find_below(memory, path, suffix, depth + 1);
        }
    }
    return found;
}

/* The first file below the folder whose name ends so, or NULL. */
static const char *replayer_find_output(arena *memory, const char *folder, const char *suffix)
{
    return find_below(memory, folder, suffix, 0);
}

static bool can_time_gpu(replayer *tool)
{
    const nsight_version first = {"2026.3", {2026, 3}};
    nsight_version installed = graphics_install_version(tool->memory, &tool->install);
    return !installed.text || nsight_version_compare(installed, first, 2) >= 0;
}

static bool rejects_gpu_time(const os_process_result *run)
{
    return !run->timed_out && (strstr(run->out.text, GPU_TIME_FLAG) || strstr(run->err.text, GPU_TIME_FLAG));
}

const char *replayer_time(replayer *tool, gpu_queue *queue, const timing_plan *plan, text_list *warnings)
{
    arena *memory = tool->memory;
    const char *flags[] = {"--no-user-input",   "--no-block-on-incompatibility",
                           "--present-hidden",  "--vsync-off",
                           "--loop-count",      text_format(memory, "%" PRId64, plan->loop_count),
                           "--perf-report-dir", plan->folder,
                           GPU_TIME_FLAG};
    bool times_gpu = plan->collect_gpu_time && can_time_gpu(tool);
    arena *turn = arena_new(memory);
    gpu_queue_enter(queue, turn);
    os_process_result run = run_on_capture(tool, flags, COUNT_OF(flags) - !times_gpu);
    const char *table = replayer_find_output(memory, plan->folder, "iteration_times.csv");
    /* A folder's name can be wrong about the version in it. */
    if (!table && times_gpu && rejects_gpu_time(&run)) {
        times_gpu = false;
        run = run_on_capture(tool, flags, COUNT_OF(flags) - 1);
        table = replayer_find_output(memory, plan->folder, "iteration_times.csv");
    }
    arena_free(turn);
    if (plan->collect_gpu_time && !times_gpu) {
        VECTOR_PUSH(memory, *warnings, "gpuTimeMs needs Nsight Graphics 2026.3 or later.");
    }
    if (!table) {
        replayer_fail(tool, tool->install.replayer, &run, "writing iteration_times.csv");
    }
    if (!os_process_succeeded(&run)) {
        VECTOR_PUSH(memory, *warnings,
                    text_format(memory, "ngfx-replay %s after writing its report.", os_process_outcome(memory, &run)));
    }
    return table;
}

const char *replayer_output_folder(arena *owner, const char *parent, const char *purpose)
{
    if (!parent) {
        return os_path_resolve(owner, os_folder_temporary(owner));
    }
    const char *name = text_format(owner, "nsift-%s-%s", purpose, os_random_token(owner, FOLDER_TOKEN_BYTES));
    const char *folder = os_path_join(owner, parent, name);
    os_folder_make(owner, folder);
    return os_path_resolve(owner, folder);
}
