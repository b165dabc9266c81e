/* When operations of some sort had a GPU to themselves. */
#include "analysis/time/op_times.h"

interval_set ops_exposed_times(arena *memory, op_list ops, interval window,
                               op_role (*role_of)(const gpu_op *op, void *context), void *context)
{
    interval_set exposed = {0};
    /* Exposed unless a later operation hides it: from where all is settled or hidden, to the last wanted end. */
    interval pending = {window.start_ns, window.start_ns};
    for (size_t i = 0; i < ops.count; i++) {
        op_role role = role_of(ops.items[i], context);
        if (role == ROLE_IGNORED) {
            continue;
        }
        interval span = interval_clip(op_span(ops.items[i]), window);
        intervals_append(memory, &exposed, (interval){pending.start_ns, min_i64(pending.end_ns, span.start_ns)});
        pending.start_ns = max_i64(pending.start_ns, role == ROLE_HIDING ? span.end_ns : span.start_ns);
        pending.end_ns = role == ROLE_WANTED ? max_i64(pending.end_ns, span.end_ns) : pending.end_ns;
    }
    intervals_append(memory, &exposed, pending);
    VECTOR_FIT(memory, exposed);
    return exposed;
}
