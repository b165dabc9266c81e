/* Python's calls are not ranges, as they would outnumber the operators. They become the stack of each operator and
 * CUDA call: the Python calls of its thread that last from before its start until after its end. */
#include <stdlib.h>

#include "import/pytorch/to_model.h"

typedef struct {
    trace_span call;
    uint32_t node; /* NO_ID until an event needs it. */
} open_call;

typedef VECTOR(open_call) open_calls;

typedef struct {
    const trace_loader *loader;
    const load_request *asked;
    stack_builder tree;
    stack_frame *frame_of_text;
    bool *is_parsed;
    key_index threads;
    VECTOR(open_calls) open; /* By thread, outermost first. */
} stack_sweep;

/* "model.py(12): forward", "nn.Module: Linear_0", or "<built-in function len>". */
static stack_frame parse_frame(const load_request *asked, const char *text)
{
    const char *close = strstr(text, "): ");
    const char *open = close;
    while (open && open > text && *open != '(') {
        open--;
    }
    if (open && *open == '(' && char_is_digit(open[1])) {
        return (stack_frame){string_pool_add(asked->strings, close + 3, strlen(close + 3)),
                             string_pool_add(asked->strings, text, (size_t)(open - text)),
                             (uint32_t)strtoul(open + 1, NULL, 10)};
    }
    /* It lost its end with an object's address. */
    text = text[0] == '<' && !text_ends_with(text, ">") ? text_format(asked->scratch, "%s>", text) : text;
    return (stack_frame){string_pool_add(asked->strings, text, strlen(text)), NO_ID, NO_ID};
}

static stack_frame frame_of(stack_sweep *sweep, uint32_t text)
{
    if (text == NO_ID) {
        return (stack_frame){NO_ID, NO_ID, NO_ID};
    }
    if (!sweep->is_parsed[text]) {
        sweep->is_parsed[text] = true;
        sweep->frame_of_text[text] = parse_frame(sweep->asked, trace_text(sweep->loader->whole, text));
    }
    return sweep->frame_of_text[text];
}

static open_calls *calls_of_thread(stack_sweep *sweep, int64_t thread)
{
    uint32_t number = key_index_add(&sweep->threads, (uint64_t)thread, 0);
    if (number == sweep->open.count) {
        VECTOR_PUSH(sweep->asked->scratch, sweep->open, (open_calls){0});
    }
    return &sweep->open.items[number];
}

static void enter(stack_sweep *sweep, trace_span call)
{
    open_calls *open = calls_of_thread(sweep, call.thread);
    while (open->count > 0 && open->items[open->count - 1].call.end_ns <= call.start_ns) {
        open->count--;
    }
    VECTOR_PUSH(sweep->asked->scratch, *open, (open_call){call, NO_ID});
    /* Of two that start together, the longer is the caller. No event has seen either yet. */
    for (open_call *at = &open->items[open->count - 1];
         at > open->items && at[-1].call.start_ns == call.start_ns && at[-1].call.end_ns < call.end_ns; at--) {
        at[0].call = at[-1].call;
        at[-1].call = call;
    }
}

static uint32_t stack_round(stack_sweep *sweep, const trace_span *event)
{
    open_calls *open = calls_of_thread(sweep, event->thread);
    size_t depth = open->count;
    while (depth > 0 && open->items[depth - 1].call.end_ns < event->end_ns) {
        depth--;
    }
    size_t known = depth;
    while (known > 0 && open->items[known - 1].node == NO_ID) {
        known--;
    }
    for (; known < depth; known++) {
        open->items[known].node = stack_builder_call(&sweep->tree, known > 0 ? open->items[known - 1].node : NO_ID,
                                                     frame_of(sweep, open->items[known].call.name));
    }
    return depth > 0 ? open->items[depth - 1].node : NO_ID;
}

static sorted_rows in_time_order(arena *scratch, const trace_spans *spans)
{
    int64_t *starts_ns = UNSET_ARRAY(scratch, int64_t, spans->count);
    for (size_t row = 0; row < spans->count; row++) {
        starts_ns[row] = spans->items[row].start_ns;
    }
    sorted_rows order = sort_by_column(scratch, starts_ns, spans->count);
    arena_release(scratch, starts_ns, spans->count, sizeof *starts_ns);
    return order;
}

static void sweep_calls(stack_sweep *sweep, const trace_spans *events, uint32_t *of_event)
{
    const trace *whole = sweep->loader->whole;
    const int64_t *starts_ns = whole->python.start_ns.items;
    sorted_rows call_order = sort_by_column(sweep->asked->scratch, starts_ns, whole->python.start_ns.count);
    sorted_rows event_order = in_time_order(sweep->asked->scratch, events);
    size_t next = 0;
    for (size_t i = 0; i < event_order.count; i++) {
        const trace_span *event = &events->items[event_order.items[i]];
        for (; next < call_order.count && starts_ns[call_order.items[next]] <= event->start_ns; next++) {
            enter(sweep, trace_python_call(whole, call_order.items[next]));
        }
        of_event[event_order.items[i]] = stack_round(sweep, event);
    }
}

/* Older traces write an operator's stack into it, as "inner;outer". */
static void read_written_stacks(stack_sweep *sweep, uint32_t *of_range)
{
    const trace *whole = sweep->loader->whole;
    uint32_t *node_plus_one = NEW_ARRAY(sweep->asked->scratch, uint32_t, string_pool_count(whole->texts));
    for (size_t row = 0; row < whole->ranges.count; row++) {
        uint32_t text = whole->ranges.items[row].texts[TEXT_CALL_STACK];
        if (text == NO_ID || of_range[row] != NO_ID) {
            continue;
        }
        if (node_plus_one[text] == 0) {
            text_list frames = text_split(sweep->asked->scratch, trace_text(whole, text), ';');
            uint32_t node = NO_ID;
            for (size_t i = frames.count; i-- > 0;) {
                if (frames.items[i][0]) {
                    node = stack_builder_call(&sweep->tree, node, parse_frame(sweep->asked, frames.items[i]));
                }
            }
            node_plus_one[text] = node + 1;
        }
        of_range[row] = node_plus_one[text] - 1;
    }
}

event_stacks trace_stacks(const trace_loader *loader, const load_request *asked, event_kind kind, size_t row_count)
{
    size_t text_count = string_pool_count(loader->whole->texts);
    stack_sweep sweep = {loader,
                         asked,
                         stack_builder_new(asked->scratch),
                         NEW_ARRAY(asked->scratch, stack_frame, text_count),
                         NEW_ARRAY(asked->scratch, bool, text_count),
                         {.memory = asked->scratch}};
    /* The model puts those of calls in order, and releases them. */
    uint32_t *of_event = UNSET_ARRAY(kind == EVENT_CALL ? asked->scratch : asked->memory, uint32_t, row_count);
    memset(of_event, 0xff, row_count * sizeof *of_event);
    if (loader->whole->python.rest.count > 0) {
        sweep_calls(&sweep, &loader->whole->spans[kind], of_event);
    }
    if (kind == EVENT_RANGE) {
        read_written_stacks(&sweep, of_event);
    }
    return stack_builder_finish(&sweep.tree, asked->memory, sweep.tree.nodes.keys.count > 0 ? of_event : NULL);
}
