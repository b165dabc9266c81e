/* `nsift demo`: simulated profiles. */
#include "command/command.h"
#include "simulate/description.h"

enum {
    DESCRIPTION_LIMIT_BYTES = 1 << 30
};

static const param DEMO_PARAMS[] = {
    {"from", PARAM_PATH, "Build the profile from this description; - is standard input", .required = true},
    {"output", PARAM_PATH, "Where to write the profile", .aliases = "o", .required = true},
    {0},
};

static value *run_demo(request *call)
{
    const char *from = value_get_text(call->args, "from");
    const char *path = value_get_text(call->args, "output");
    size_t size = 0;
    const char *description = os_read_whole_file(call->memory, from, DESCRIPTION_LIMIT_BYTES, &size);
    description_build(call->memory, description, text_equal(from, "-") ? "standard input" : from,
                      request_create_output(call, path));
    value *result = value_object(call->memory);
    value_set_bool(result, "simulated", true);
    value_set_text(result, "path", path);
    return result;
}

const command demo_command[] = {
    {
        .name = "demo",
        .summary = "Write a simulated profile",
        .help = "Builds a SQLite export from a readable description (docs/simulation.md).",
        .example = "nsift demo --from run.txt -o run.sqlite",
        .params = DEMO_PARAMS,
        .has_effects = true,
        .run = run_demo,
    },
    {0},
};
