/* The command table, and what all commands share. */
#include "command/command.h"

#include "base/error.h"
#include "os/path.h"

#define ENTRY(name) extern const command name[];
#include "commands.inc"
#undef ENTRY

static const command *const files[] = {
#define ENTRY(name) name,
#include "commands.inc"
#undef ENTRY
    NULL,
};

/* The entry at that position, variants included; NULL past the end. */
static const command *entry_at(size_t index, bool with_variants)
{
    for (const command *const *file = files; *file; file++) {
        for (const command *entry = *file; entry->name || entry->tool; entry++) {
            if ((with_variants || !entry->accepts) && index-- == 0) {
                return entry;
            }
        }
    }
    return NULL;
}

const command *command_at(size_t index)
{
    return entry_at(index, false);
}

size_t command_count(void)
{
    size_t count = 0;
    for (const command *const *file = files; *file; file++) {
        for (const command *entry = *file; entry->name || entry->tool; entry++) {
            count += !entry->accepts;
        }
    }
    return count;
}

const command *command_for_tool(const char *tool)
{
    const command *entry = command_at(0);
    for (size_t next = 1; entry && !(entry->tool && text_equal(entry->tool, tool)); next++) {
        entry = command_at(next);
    }
    return entry;
}

const param *command_params(arena *memory, const command *chosen)
{
    return params_concat(memory, chosen->params, chosen->takes_scope ? scope_params : NULL);
}

const command *command_prepare(request *call, const command *chosen, const value *given)
{
    const char *owner = chosen->name ? chosen->name : chosen->tool;
    call->args = params_bind(call->memory, command_params(call->memory, chosen), given, owner);
    for (size_t i = 0; chosen->name && entry_at(i, true); i++) {
        const command *variant = entry_at(i, true);
        if (variant->accepts && text_equal(variant->name, chosen->name) && variant->accepts(call)) {
            return variant;
        }
    }
    return chosen;
}

profile *request_profile(request *call, const char *path)
{
    text_list rules = param_texts(call->memory, value_get(call->args, "kernel_class"));
    return session_profile(call->shared, call->memory, path, rules);
}

scope *request_scope(request *call, const char *path)
{
    return scope_new(call->memory, request_profile(call, path), call->args);
}

static bool names_same_file(const value *argument, const char *path)
{
    for (size_t i = 0; i < value_count(argument); i++) {
        if (names_same_file(value_at(argument, i), path)) {
            return true;
        }
    }
    return value_is(argument, VALUE_TEXT) && os_path_same_file(argument->text, path);
}

os_file *request_create_output(request *call, const char *path)
{
    for (size_t i = 0; os_path_examine(path).kind == OS_PATH_FILE && i < value_count(call->args); i++) {
        if (!text_starts_with(value_key_at(call->args, i), "output") &&
            names_same_file(value_at(call->args, i), path)) {
            fail(FAULT_USAGE, "%s is an input of this command; choose another name for the output", path);
        }
    }
    return os_file_create(call->memory, path);
}
