/* profile: record a program with nsys, then diagnose the report. */
#include "base/error.h"
#include "collect/recorder.h"
#include "command/command.h"
#include "judge/answer.h"
#include "os/path.h"
#include "render/answer_page.h"

#define REPORT_SUFFIX ".nsys-rep"

static const char *choose_report_path(const request *call, bool overwrite)
{
    const char *path = value_get_text(call->args, "output");
    for (unsigned number = 1; !path; number++) {
        path = text_format(call->memory, "profile%u" REPORT_SUFFIX, number);
        path = os_path_examine(path).kind == OS_PATH_MISSING ? path : NULL;
    }
    path = text_ends_with(path, REPORT_SUFFIX) ? path : text_format(call->memory, "%s" REPORT_SUFFIX, path);
    if (!overwrite && os_path_examine(path).kind != OS_PATH_MISSING) {
        fail(FAULT_OUTPUT, "%s exists; choose another name, or add --force to replace it", path);
    }
    /* Finds a folder that is missing or read-only before the program has run for an hour. */
    arena *trial = arena_new(call->memory);
    os_file_create(trial, path);
    arena_free(trial);
    return path;
}

static void write_to_stderr(arena *memory, const char *text)
{
    os_file_write(os_standard_file(memory, OS_STDERR), text, strlen(text));
}

static value *run_profile(request *call)
{
    arena *memory = call->memory;
    language spoken = language_from_tag(value_get_text(call->args, "lang"));
    recording wanted = {
        .overwrite = value_get_bool(call->args, "force", false),
        .delay_s = value_get_int(call->args, "delay", 0),
        .duration_s = value_get_int(call->args, "duration", 0),
        .nsys_options = param_texts(memory, value_get(call->args, "nsys_option")),
        .program = param_texts(memory, value_get(call->args, "command")),
    };
    wanted.report_path = choose_report_path(call, wanted.overwrite);
    os_path_info before = os_path_examine(wanted.report_path);
    os_process_plan plan = recorder_plan(memory, &wanted);
    /* Formats for scripts keep standard output to themselves. */
    plan.inherit_output = text_equal(call->format, "text");
    const char *nsys_command = recorder_command_text(memory, &plan);
    write_to_stderr(memory, text_format(memory, "Recording with: %s\n", nsys_command));
    os_process_result ran = os_process_run(memory, &plan);
    write_to_stderr(memory, ran.out.text);
    write_to_stderr(memory, ran.err.text);

    os_path_info after = os_path_examine(wanted.report_path);
    if (after.kind != OS_PATH_FILE || (before.kind == OS_PATH_FILE && after.modified_ns == before.modified_ns)) {
        fail(FAULT_INPUT, "nsys %s and did not write %s; its own message is above", os_process_outcome(memory, &ran),
             wanted.report_path);
    }
    if (!os_process_succeeded(&ran) && wanted.duration_s == 0) {
        write_to_stderr(memory, text_format(memory, "nsift: warning: the program %s, so the report may be cut short\n",
                                            os_process_outcome(memory, &ran)));
    }
    value *answer = answer_diagnosis(memory, request_scope(call, wanted.report_path), spoken);
    value *recorded = value_set_object(answer, "recording");
    value_set_text(recorded, "report", wanted.report_path);
    value_set_text(recorded, "command", nsys_command);
    value_set_int(recorded, "exit_code", ran.exit_code);
    return answer;
}

static const param params[] = {
    {"command", PARAM_TEXT_LIST, "The program and its arguments, after --", .required = true, .positional = true},
    {"output", PARAM_PATH, "The report to write; by default profile1.nsys-rep, or the next free number",
     .aliases = "o"},
    {"force", PARAM_BOOL, "Replace that report if it exists"},
    {"delay", PARAM_INT, "Seconds to wait before recording, to skip start-up", .min = 0, .max = 1e6},
    {"duration", PARAM_INT, "Seconds to record; nsys then ends the program", .min = 1, .max = 1e6},
    {"nsys_option", PARAM_TEXT_LIST, "One more --name=value for nsys, which replaces nsift's own of that name"},
    {"lang", PARAM_TEXT, "Language of the answer: en, zh-Hans or zh-Hant", "en", .aliases = "language"},
    {0},
};

const command profile_command[] = {
    {
        .name = "profile",
        .summary = "Record a program with your nsys, then diagnose it",
        .help =
            "Runs the program under NVIDIA's nsys with the tracing that nsift needs, prints that nsys command, keeps "
            "the report and diagnoses it. Ctrl-C discards the recording; use --duration for a program that does "
            "not end. A report holds the program's whole environment: share 'nsift export -t sqlite' instead.",
        .example = "nsift profile -- python train.py\n"
                   "nsift profile --delay 60 --duration 10 --nsys-option=--gpu-metrics-devices=all -- ./server",
        .params = params,
        .has_effects = true,
        .run = run_profile,
        .render = page_answer,
    },
    {0},
};
