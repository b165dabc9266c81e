/* What all commands share. */
#include "command/command.h"

#include "base/error.h"
#include "result/record_value.h"

const param *command_params(arena *memory, const command *chosen)
{
    return params_concat(memory, chosen->params, chosen->takes_scope ? scope_params : NULL);
}

void command_bind(request *call, const command *chosen, const value *given)
{
    const char *owner = chosen->name ? chosen->name : chosen->tool;
    call->args = params_bind(call->memory, command_params(call->memory, chosen), given, owner);
}

value *command_run(request *call, const command *served)
{
    if (!served->make) {
        return served->run(call);
    }
    call->record = served->make(call);
    return record_to_value(call->memory, served->result(), call->record);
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

scope *request_narrow_scope(request *call, const char *path)
{
    const value *args = call->args;
    bool has_steps = value_has(args, "step");
    bool has_window = has_steps || value_has(args, "trim_start_ns") || value_has(args, "trim_end_ns");
    /* Any range of the capture may be the one that these name. */
    bool names_range = value_has(args, "nvtx") || value_has(args, "marker");
    /* An idle gap is explained from the operation before it, which for a part of a GPU's work may be anywhere. */
    bool splits_gpu = value_has(args, "stream") || value_has(args, "pid");
    bool may_focus = has_window && !names_range && !splits_gpu;
    text_list rules = param_texts(call->memory, value_get(args, "kernel_class"));
    profile *capture = may_focus ? session_own_profile(call->shared, call->memory, path, rules) : NULL;
    if (!capture) {
        return request_scope(call, path);
    }
    if (!has_steps) {
        profile_focus(capture, (interval){value_get_int(args, "trim_start_ns", INT64_MIN),
                                          value_get_int(args, "trim_end_ns", INT64_MAX)});
        return scope_new(call->memory, capture, args);
    }
    profile_outline(capture);
    scope *within = scope_new(call->memory, capture, args);
    profile_focus(capture, within->window);
    return within;
}
