/* The parts of an operation or a range that are loaded only when asked for. */
#include "model/profile.h"

uint32_t profile_mangled_name(profile *capture, const gpu_op *kernel)
{
    const uint32_t *names = profile_events(capture, NEED_MANGLED_NAMES)->mangled_names;
    return names ? names[kernel->source_row] : NO_ID;
}

uint32_t profile_graph_of(profile *capture, const gpu_op *op)
{
    const uint32_t *graphs = profile_events(capture, NEED_GRAPH_IDS)->graph[op->kind];
    return graphs ? graphs[op->source_row] : NO_ID;
}

event_arguments profile_op_arguments(profile *capture, const gpu_op *op)
{
    return arguments_of_row(&profile_events(capture, NEED_OP_ARGUMENTS)->op_arguments[op->kind], op->source_row);
}

uint32_t profile_range_text(profile *capture, uint32_t range)
{
    const range_table *ranges = profile_ranges(capture);
    const uint32_t *texts = profile_events(capture, NEED_RANGE_TEXTS)->range_texts;
    return texts ? texts[ranges->source_row[range]] : ranges->label[range];
}

event_arguments profile_range_payload(profile *capture, uint32_t range)
{
    const event_tables *events = profile_events(capture, NEED_RANGE_PAYLOADS);
    return arguments_of_row(&events->range_payloads, profile_ranges(capture)->source_row[range]);
}

event_arguments profile_operator_arguments(profile *capture, uint32_t range)
{
    const event_tables *events = profile_events(capture, NEED_OPERATOR_ARGUMENTS);
    return arguments_of_row(&events->operator_arguments, profile_ranges(capture)->source_row[range]);
}

bool counter_is_of_gpu(const op_table *ops, const gpu_counter *counter, const gpu_device *device)
{
    bool spans_machines = false;
    for (size_t i = 1; i < ops->gpu_count; i++) {
        spans_machines |= ops->gpus[i].machine != ops->gpus[0].machine;
    }
    return (!spans_machines || counter->machine == device->machine) &&
           counter->gpu == (device->machine_index == NO_ID ? device->number : device->machine_index);
}
