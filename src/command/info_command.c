/* info: what was captured, and how complete it is. */
#include "analysis/inventory.h"
#include "command/command.h"
#include "render/info_page.h"

static const void *make_info(request *call)
{
    return inventory_of(request_scope(call, value_get_text(call->args, "profile")));
}

const command info_command[] = {
    {
        .name = "info",
        .tool = "profile_info",
        .summary = "What was captured, and how complete it is",
        .help =
            "Describes a Nsight Systems profile: its time span, the GPUs and processes that did work, how many events "
            "of each kind it holds or were rejected, and whether the trace is complete. Use it to learn which GPU "
            "numbers, processes and times a scope can name, or which capture option would add missing data.",
        .example = "nsift info run.nsys-rep",
        .params = (const param[]){PROFILE_PARAM, {0}},
        .takes_scope = true,
        .result = inventory_type,
        .make = make_info,
        .show = page_info,
        .table = "events",
    },
    {0},
};
