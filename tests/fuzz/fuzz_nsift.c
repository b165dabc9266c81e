/* The libFuzzer target. NSIFT_FUZZ_TARGET picks a parser; its input goes through whole commands, as a user's would, so
 * whatever a parser lets through reaches the analyses too. Any clean error is a pass. */
#include <stdlib.h>

#include "analysis/skill.h"
#include "apps/cli/arguments.h"
#include "apps/cli/output.h"
#include "apps/command_table.h"
#include "apps/mcp/server.h"
#include "apps/web/notes.h"
#include "base/collections/hash.h"
#include "base/data/json.h"
#include "base/threads/task.h"
#include "import/graphics/location.h"
#include "import/graphics/trace/descriptors.h"
#include "import/pytorch/sniff.h"
#include "import/pytorch/trace.h"
#include "os/path.h"
#include "os/system.h"
#include "question/question.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    /* Answering takes far longer than reading, so only one question in this many is answered. */
    QUESTIONS_PER_ANSWER = 16
};

typedef struct {
    arena *memory;
    session *shared;
    const char *bytes;
    size_t size;
    const char *folder;
    const char *profile_path; /* A sound profile, for questions, changes, claims and MCP. */
    text_list words;
} trial;

static void run_words(void *context)
{
    const trial *run = context;
    arena *memory = run->memory;
    command_choice choice = arguments_choose_command(memory, run->words);
    request call = {memory, run->shared, value_object(memory)};
    const command *served = choice.chosen;
    if (served->run_words) {
        served = command_for_tool("run_stats");
    }
    arguments_parse(memory, served, choice.rest, call.args, value_object(memory));
    served = command_prepare(&call, served, call.args);
    const value *result = command_run(&call, served);
    page view = {.memory = memory, .out = writer_to_memory(memory), .width = 100};
    output_draw(&view, &call, served, result);
    json_write(view.out, result);
}

/* `line` is words separated by spaces; `last`, if given, is one more that may hold anything. */
static bool try_command(trial *run, const char *line, const char *last)
{
    run->words = text_split(run->memory, line, ' ');
    if (last) {
        VECTOR_PUSH(run->memory, run->words, last);
    }
    error caught;
    return guard(run_words, run, &caught);
}

static const char *write_input(const trial *run, const char *name, const char *bytes, size_t size)
{
    const char *path = os_path_join(run->memory, run->folder, name);
    os_file *file = os_file_create(run->memory, path);
    os_file_write(file, bytes, size);
    os_file_commit(file);
    return path;
}

static void query_profile(trial *run)
{
    const char *path = write_input(run, "profile", run->bytes, run->size);
    /* First, while the ranges are not loaded, so that they are counted in the file. */
    if (!try_command(run, "info", path)) {
        return;
    }
    try_command(run, "diagnose", path);
    session_refuse_changes(run->shared);
    try_command(run, "diagnose --trim 1ms 1.1ms", path);
    try_command(run, "diagnose --step 2", path);
    static const char *const reports[] = {"nvtx_gpu_proj_sum", "nvtx_kern_sum", "cuda_kern_exec_sum", "nvtx_sum"};
    try_command(run, text_format(run->memory, "stats --report %s", reports[run->size / 512 % COUNT_OF(reports)]), path);
    for (size_t i = hash_bytes(run->bytes, run->size) % 8; i < skill_count(); i += 8) {
        try_command(run, text_format(run->memory, "skill run %s", skill_at(i)->name), path);
    }
}

/* Leaves zstd to fuzz_compressed, whose limit on one allocation has room for a frame's window. */
static void fuzz_profile(trial *run)
{
    bool is_skippable_frame = run->size > 0 && text_starts_with(run->bytes + 1, "\x2a\x4d");
    if (!is_skippable_frame && !text_starts_with(run->bytes, "\x28\xb5")) {
        query_profile(run);
    }
}

/* A folder's files are chosen by a reader of their own, which expands only the start. */
static void fuzz_compressed(trial *run)
{
    starts_like_trace(run->memory, write_input(run, "start", run->bytes, run->size));
    query_profile(run);
}

/* Small chunks put a cut inside every kind of token. */
static void fuzz_trace(trial *run)
{
    fuzz_profile(run);
    const char *path = write_input(run, "trace", run->bytes, run->size);
    trace_read(run->memory, os_file_open(run->memory, path), path, 16 + run->size % 200);
}

static void query_graphics(trial *run, const char *path)
{
    if (!try_command(run, "graphics get_gpu_trace_report_overview --path", path)) {
        return;
    }
    try_command(run, "diagnose", path);
    for (size_t i = 0; i < command_count(); i++) {
        const command *entry = command_at(i);
        if (entry->name && entry->is_graphics && !entry->has_effects && param_find(entry->params, "path")) {
            try_command(run, text_format(run->memory, "%s --path", entry->name), path);
        }
    }
}

static void fuzz_gputrace(trial *run)
{
    query_graphics(run, write_input(run, "frame.ngfx-gputrace", run->bytes, run->size));
}

/* The input is the tables in turn, each ended by a form feed. */
static void fuzz_tables(trial *run)
{
    const char *next = run->bytes;
    const char *end = next + run->size;
    for (int table = 0; table < EXPORT_TABLE_COUNT; table++) {
        const char *mark = memchr(next, '\f', (size_t)(end - next));
        write_input(run, export_table_name((export_table)table), next, (size_t)((mark ? mark : end) - next));
        next = mark ? mark + 1 : end;
    }
    query_graphics(run, run->folder);
}

static void fuzz_shader_lines(trial *run)
{
    query_graphics(run, write_input(run, "shader.csv", run->bytes, run->size));
}

static void fuzz_descriptors(trial *run)
{
    descriptors_find_root(run->memory, write_input(run, "plugin", run->bytes, run->size), ".NV.WarpViz.PbTraceData");
}

/* The sound profile is loaded once for all inputs. */
static session *lasting_session(void)
{
    static session *shared;
    if (!shared) {
        shared = session_new(arena_new(NULL));
    }
    return shared;
}

static void fuzz_question(trial *run)
{
    static const char *kernels[] = {"gemm_kernel", "ncclDevKernel_AllReduce"};
    static const char *ranges[] = {"forward", "step 3"};
    question_names names = {{kernels, COUNT_OF(kernels)}, {ranges, COUNT_OF(ranges)}};
    if (hash_bytes(run->bytes, run->size) % QUESTIONS_PER_ANSWER != 0) {
        question_read(run->memory, run->bytes, &names);
        return;
    }
    run->shared = lasting_session();
    try_command(run, text_format(run->memory, "ask %s --", run->profile_path), run->bytes);
}

static void fuzz_claims(trial *run)
{
    run->shared = lasting_session();
    const char *path = write_input(run, "claims.json", run->bytes, run->size);
    try_command(run, text_format(run->memory, "verify %s", run->profile_path), path);
}

static void fuzz_change(trial *run)
{
    run->shared = lasting_session();
    const char *option = strchr(run->bytes, '=') ? "scale" : "fix";
    try_command(run, text_format(run->memory, "whatif %s --%s", run->profile_path, option), run->bytes);
}

static void fuzz_notes(trial *run)
{
    notes_read(run->memory, write_input(run, "notes.json", run->bytes, run->size));
}

static void fuzz_rank_summary(trial *run)
{
    try_command(run, "ranks reduce", write_input(run, "job.rank.json", run->bytes, run->size));
}

static void fuzz_baseline(trial *run)
{
    run->shared = lasting_session();
    write_input(run, "kept.json", run->bytes, run->size);
    try_command(run, "diff baseline:kept baseline:kept --baseline-dir", run->folder);
    try_command(run, text_format(run->memory, "diff baseline:kept %s --baseline-dir", run->profile_path), run->folder);
}

/* A word on each line. The command is not run, as it could write anywhere. */
static void fuzz_options(trial *run)
{
    text_list words = text_split(run->memory, run->bytes, '\n');
    command_choice choice = words.count > 0 ? arguments_choose_command(run->memory, words) : (command_choice){0};
    if (choice.chosen && !choice.chosen->run_words) {
        arguments_parse(run->memory, choice.chosen, choice.rest, value_object(run->memory), value_object(run->memory));
    }
}

static void check_reply(void *unused, const char *line, size_t length)
{
    (void)unused;
    if (length == 0 || memchr(line, '\n', length) != line + length - 1) {
        abort();
    }
}

static void fuzz_mcp(trial *run)
{
    mcp_options options = {.tools = "systems", .reply_bytes = 20000, .send = check_reply};
    mcp_server *server = mcp_server_new(run->memory, run->shared, &options);
    text_list lines = text_split(run->memory, run->bytes, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        mcp_handle_line(server, lines.items[i], strlen(lines.items[i]));
    }
}

static const struct {
    const char *name;
    void (*feed)(trial *run);
} targets[] = {
    {"sqlite", fuzz_profile},
    {"report", fuzz_profile},
    {"gputrace", fuzz_gputrace},
    {"tables", fuzz_tables},
    {"shader_lines", fuzz_shader_lines},
    {"descriptors", fuzz_descriptors},
    {"question", fuzz_question},
    {"claims", fuzz_claims},
    {"mcp", fuzz_mcp},
    {"trace", fuzz_trace},
    {"gzip", fuzz_compressed},
    {"zstd", fuzz_compressed},
    {"change", fuzz_change},
    {"notes", fuzz_notes},
    {"rank_summary", fuzz_rank_summary},
    {"baseline", fuzz_baseline},
    {"options", fuzz_options},
};

static void feed_target(void *context)
{
    trial *run = context;
    const char *name = os_environment(run->memory, "NSIFT_FUZZ_TARGET");
    run->shared = session_new(run->memory);
    run->memory = arena_new(run->memory);
    run->bytes = text_copy_n(run->memory, run->bytes, run->size);
    run->folder = os_folder_temporary(run->memory);
    run->profile_path = os_environment(run->memory, "NSIFT_FUZZ_PROFILE");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (text_equal(name, targets[i].name)) {
            targets[i].feed(run);
            return;
        }
    }
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arena *session_memory = arena_new(NULL);
    trial run = {.memory = session_memory, .bytes = (const char *)data, .size = size};
    task one_core = {.threads = 1};
    error caught;
    bool finished = task_run(&one_core, feed_target, &run, &caught);
    (void)finished;
    /* The request goes first, as it borrows from the session. */
    arena_free(run.memory != session_memory ? run.memory : NULL);
    arena_free(session_memory);
    return 0;
}
