/* A command is declared once, and the command line, its help, MCP and the web all come from it.
 *
 * A source file named X_command.c or X_commands.c defines `const command X_command[]` (or X_commands), ending with
 * {0}; that alone adds it to the table (apps/command_table.h). */
#ifndef NSIFT_COMMAND_COMMAND_H
#define NSIFT_COMMAND_COMMAND_H

#include "analysis/scope/scope.h"
#include "command/session.h"
#include "os/file.h"
#include "render/page.h"
#include "result/record.h"

enum {
    EXIT_RAN = 0,
    EXIT_REFUTED = 1, /* A gate failed or a claim was contradicted. */
    EXIT_USAGE = 2,
    EXIT_BAD_INPUT = 3,
    EXIT_UNDECIDED = 4,
};

typedef struct {
    arena *memory; /* Freed when the result has been shown. */
    session *shared;
    value *args;               /* Checked against the command's parameters, with defaults. */
    const char *format;        /* --format, for a command that streams; NULL except on the command line. */
    bool may_call_model;       /* Never for a server's client, who must not be able to send the profile elsewhere. */
    bool took_standard_output; /* For `-o -`, so the result is not shown there. */
    int program_exit_code;     /* Of a program that the command ran for the user. Unless 0, it becomes ours. */
    const void *record;        /* What the command's `make` returned, once it has run. */
} request;

typedef struct {
    const char *name;    /* Its words on the command line ("skill run"), or NULL if it is only a tool. */
    const char *alias;   /* Other words for it ("agent ask"). */
    const char *tool;    /* Its name over MCP and the web, or NULL. */
    const char *summary; /* One line. */
    const char *help;    /* Purpose first, under 1 KB: people read it in --help, and models to pick a tool. */
    const char *example; /* Command lines, one per line. */
    const param *params;
    bool takes_scope; /* Adds scope_params. */
    bool is_graphics; /* Which set of MCP tools it is in. */
    bool has_effects; /* Writes files or runs programs. */
    bool gives_image; /* The result has `image`: {mime_type, base64}. */
    bool is_hidden;   /* Left out of the list of commands. */

    /* The result is a record of the type `result`. The front ends make its JSON. */
    record_describer result;
    const void *(*make)(request *call);
    void (*show)(page *view, const void *record); /* NULL: page_value. */
    int (*outcome)(const void *record);           /* The exit code. NULL: EXIT_RAN. */

    /* Instead of those four, for a result that has no declared shape. */
    value *(*run)(request *call);
    void (*render)(page *view, const value *result); /* NULL: page_value. */
    int (*exit_code)(const value *result);           /* NULL: EXIT_RAN. */
    const char *table;                               /* The list that CSV shows and MCP pages. NULL: "rows". */

    /* Acts on the result, of a variant too. Only for the user's own request: never over MCP or the web, or for a claim.
     */
    void (*afterwards)(const request *call, const value *result);

    /* Instead of `run` on the command line, for a server or a stream; returns the exit code. */
    int (*serve)(request *call);

    /* Instead of all parsing, for `stats` and `analyze`; gets the words after the name. */
    int (*run_words)(request *call, const char *const *words, size_t word_count);

    /* Makes this entry a variant of the command of the same name, such as for a GPU Trace: when it
     * accepts the request, its functions and its table are used. The parameters stay the command's. */
    bool (*accepts)(const request *call);
} command;

/* Its own parameters, and the scope's if it takes one. */
const param *command_params(arena *memory, const command *chosen);

/* Binds `given` into call->args. */
void command_bind(request *call, const command *chosen, const value *given);

/* Runs a prepared command, and returns its result as JSON shows it. */
value *command_run(request *call, const command *served);

/* Those that other commands build on. The first entry of each is the one meant. */
extern const command ask_command[], diagnose_command[], diff_command[], export_command[], gpu_diff_command[],
    ranks_commands[];

// clang-format off
#define PROFILE_PARAM \
    {"profile", PARAM_PATH, "A Nsight Systems report (.nsys-rep, .qdrep), its SQLite export or a folder of ranks; " \
     "diagnose, ask, info and verify also take a GPU Trace", .required = true, .positional = true}

/* The command line writes the result there. */
#define RESULT_FILE_PARAM \
    {"output_file", PARAM_PATH, "Write the result to this file. Without --format, the ending .json, .csv or .md " \
     "picks one", .aliases = "o|output", .cli_only = true}
// clang-format on

/* The profile at that path, and the request's scope in it. Both are valid as long as call->memory. */
profile *request_profile(request *call, const char *path);
scope *request_scope(request *call, const char *path);

/* For a request that reads no range away from its window, and opens the profile only once: --trim and --step then
 * load less. */
scope *request_narrow_scope(request *call, const char *path);

os_file *request_create_output(request *call, const char *path);

#endif
