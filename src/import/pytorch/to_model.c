/* GPU work, calls, ranges and their details. */
#include "import/pytorch/to_model.h"

#include "model/labels.h"
#include "model/operator_keys.h"

static uint32_t add_text(const load_request *asked, const char *text)
{
    return string_pool_add(asked->strings, text, strlen(text));
}

uint32_t trace_pool_id(const trace_loader *loader, const load_request *asked, uint32_t text)
{
    if (text == NO_ID) {
        return NO_ID;
    }
    if (loader->pool_ids[text] == 0) {
        loader->pool_ids[text] = add_text(asked, trace_text(loader->whole, text)) + 1;
    }
    return loader->pool_ids[text] - 1;
}

static int64_t correlation_of(const trace_span *span)
{
    return span->number == NO_ID ? 0 : span->number;
}

/* The pid of GPU work is its device, so its process is that of its launch. */
static int64_t process_of_work(const trace_loader *loader, const trace_span *span)
{
    uint32_t found = key_index_find(&loader->correlations, span->number, 0);
    return found == NO_ID ? loader->process : loader->process_of_calls.items[found];
}

/* "fill" of "void at::(anonymous namespace)::fill<float>(int)": the last name outside all brackets. */
static uint32_t add_short_name(const load_request *asked, const char *name)
{
    const char *start = name;
    const char *end = name + strlen(name);
    int depth = 0;
    for (const char *at = strpbrk(name, "(<:") ? name : end; *at; at++) {
        if (depth == 0 && *at == '(' && at > name && !strchr(": ", at[-1])) {
            break;
        }
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
        if (depth == 0 && char_in_identifier(*at)) {
            start = at > name && char_in_identifier(at[-1]) ? start : at;
            end = at + 1;
        }
    }
    return string_pool_add(asked->strings, start, (size_t)(end - start));
}

static void name_kernels(const trace_loader *loader, const load_request *asked, op_events *kernels)
{
    const trace *whole = loader->whole;
    kernels->name = UNSET_ARRAY(asked->scratch, uint32_t, kernels->count);
    kernels->short_name = UNSET_ARRAY(asked->scratch, uint32_t, kernels->count);
    uint32_t *short_plus_one = NEW_ARRAY(asked->scratch, uint32_t, string_pool_count(whole->texts));
    for (size_t row = 0; row < kernels->count; row++) {
        uint32_t name = whole->spans[EVENT_KERNEL].items[row].name;
        if (name != NO_ID && short_plus_one[name] == 0) {
            short_plus_one[name] = add_short_name(asked, trace_text(whole, name)) + 1;
        }
        kernels->name[row] = trace_pool_id(loader, asked, name);
        kernels->short_name[row] = name == NO_ID ? NO_ID : short_plus_one[name] - 1;
    }
}

/* AMD's "Host" may be either kind. */
static uint8_t memory_named(const char *text)
{
    static const char *const names[] = {[MEMORY_PAGEABLE] = "Pageable",
                                        [MEMORY_PINNED] = "Pinned",
                                        [MEMORY_DEVICE] = "Device",
                                        [MEMORY_MANAGED] = "Managed"};
    for (size_t kind = MEMORY_PAGEABLE; text && kind < COUNT_OF(names); kind++) {
        if (text_starts_with(text + strspn(text, "(> "), names[kind])) {
            return (uint8_t)kind;
        }
    }
    return MEMORY_UNKNOWN;
}

/* "Memcpy HtoD (Pageable -> Device)". A stands for an array on the device. */
static uint8_t direction_named(const char *name)
{
    const char *to = strstr(name, "to");
    if (!to || to == name || !strchr("HDAP", to[-1])) {
        return COPY_OTHER;
    }
    if (to[-1] == 'H') {
        return to[2] == 'H' ? COPY_HOST_TO_HOST : COPY_HOST_TO_DEVICE;
    }
    return to[-1] == 'P' ? COPY_PEER_TO_PEER : to[2] == 'H' ? COPY_DEVICE_TO_HOST : COPY_DEVICE_TO_DEVICE;
}

static void describe_copies(const trace *whole, arena *scratch, op_events *copies)
{
    copies->direction = UNSET_ARRAY(scratch, uint8_t, copies->count);
    copies->source_memory = UNSET_ARRAY(scratch, uint8_t, copies->count);
    copies->target_memory = UNSET_ARRAY(scratch, uint8_t, copies->count);
    for (size_t row = 0; row < copies->count; row++) {
        const char *name = trace_text(whole, whole->spans[EVENT_COPY].items[row].name);
        copies->direction[row] = direction_named(name);
        copies->source_memory[row] = memory_named(strchr(name, '('));
        copies->target_memory[row] = memory_named(strchr(name, '>'));
    }
}

void trace_load_ops(void *context, const load_request *asked, op_events by_kind[OP_KIND_COUNT])
{
    const trace_loader *loader = context;
    arena *scratch = asked->scratch;
    for (int kind = EVENT_KERNEL; kind <= EVENT_MEMSET; kind++) {
        size_t count = loader->whole->spans[kind].count;
        op_events *ops = &by_kind[kind];
        *ops = (op_events){
            .count = count,
            .start_ns = UNSET_ARRAY(scratch, int64_t, count),
            .end_ns = UNSET_ARRAY(scratch, int64_t, count),
            .process = UNSET_ARRAY(scratch, int64_t, count),
            .correlation = UNSET_ARRAY(scratch, int64_t, count),
            .device = UNSET_ARRAY(scratch, uint32_t, count),
            .context = UNSET_ARRAY(scratch, uint32_t, count),
            .stream = UNSET_ARRAY(scratch, uint32_t, count),
            .size_bytes = UNSET_ARRAY(scratch, int64_t, count),
        };
        for (size_t row = 0; row < count; row++) {
            const trace_span *span = &loader->whole->spans[kind].items[row];
            const gpu_detail *gpu = &loader->whole->gpu[kind].items[row];
            ops->start_ns[row] = span->start_ns;
            ops->end_ns[row] = span->end_ns;
            ops->process[row] = process_of_work(loader, span);
            ops->correlation[row] = correlation_of(span);
            ops->device[row] = gpu->device;
            ops->context[row] = gpu->context;
            ops->stream[row] = gpu->stream;
            ops->size_bytes[row] = gpu->size_bytes;
        }
    }
    name_kernels(loader, asked, &by_kind[OP_KERNEL]);
    describe_copies(loader->whole, scratch, &by_kind[OP_COPY]);
}

call_events trace_load_calls(void *context, const load_request *asked)
{
    const trace_loader *loader = context;
    bool is_api = asked->needs & (NEED_CALLS | NEED_CALL_STACKS);
    const trace_spans *spans = &loader->whole->spans[is_api ? EVENT_CALL : EVENT_OVERHEAD];
    size_t count = is_api || (asked->needs & NEED_OVERHEAD_CALLS) ? spans->count : 0;
    call_events calls = {
        .count = count,
        .start_ns = UNSET_ARRAY(asked->scratch, int64_t, count),
        .end_ns = UNSET_ARRAY(asked->scratch, int64_t, count),
        .thread = UNSET_ARRAY(asked->scratch, int64_t, count),
        .name = UNSET_ARRAY(asked->scratch, uint32_t, count),
        .correlation = UNSET_ARRAY(asked->scratch, int64_t, count),
    };
    for (size_t row = 0; row < count; row++) {
        const trace_span *span = &spans->items[row];
        calls.start_ns[row] = span->start_ns;
        calls.end_ns[row] = span->end_ns;
        /* Overhead is drawn under the pid -1. */
        calls.thread[row] = is_api ? span->thread : loader->process | (uint32_t)span->thread;
        calls.name[row] = trace_pool_id(loader, asked, span->name);
        calls.correlation[row] = correlation_of(span);
    }
    if (asked->needs & NEED_CALL_STACKS) {
        calls.stacks = trace_stacks(loader, asked, EVENT_CALL, count);
    }
    return calls;
}

static size_t range_count(const trace *whole)
{
    return whole->ranges.count + whole->collectives.count;
}

range_events trace_load_ranges(void *context, const load_request *asked)
{
    const trace_loader *loader = context;
    const trace *whole = loader->whole;
    size_t count = range_count(whole);
    range_events ranges = {
        .count = count,
        .start_ns = UNSET_ARRAY(asked->scratch, int64_t, count),
        .end_ns = UNSET_ARRAY(asked->scratch, int64_t, count),
        .thread = UNSET_ARRAY(asked->scratch, int64_t, count),
        .label = UNSET_ARRAY(asked->scratch, uint32_t, count),
        .domain = UNSET_ARRAY(asked->scratch, uint32_t, count),
        .flags = NEW_ARRAY(asked->scratch, uint8_t, count),
    };
    for (size_t row = 0; row < count; row++) {
        const trace_collective *collective =
            row < whole->ranges.count ? NULL : &whole->collectives.items[row - whole->ranges.count];
        const trace_span *span = &whole->spans[EVENT_RANGE].items[collective ? collective->range : row];
        ranges.start_ns[row] = span->start_ns;
        ranges.end_ns[row] = span->end_ns;
        ranges.thread[row] = span->thread;
        ranges.label[row] = span->name == NO_ID ? add_text(asked, "") : trace_pool_id(loader, asked, span->name);
        ranges.domain[row] = NO_ID;
        const char *call = collective ? trace_collective_label(whole, collective) : NULL;
        if (call) {
            ranges.label[row] = add_text(asked, call);
            ranges.domain[row] = add_text(asked, "NCCL");
        } else if (collective) {
            ranges.flags[row] = NO_CODE;
        }
    }
    return ranges;
}

/* By row, or NULL for all. An operator's inputs matter only to the work that it launched. But any other range
 * counts as an operator if it has shapes, and the first of each path to have them shows that they were recorded. */
static const bool *rows_with_inputs(const trace *whole, const load_request *asked)
{
    const bool *is_over_focus = profile_ranges_over_focus(asked->capture, asked->scratch);
    if (!is_over_focus) {
        return NULL;
    }
    const range_table *ranges = profile_ranges(asked->capture);
    const label_meanings *meanings = profile_path_meanings(asked->capture);
    bool *is_wanted = NEW_ARRAY(asked->scratch, bool, whole->ranges.count);
    bool *path_has_shapes = NEW_ARRAY(asked->scratch, bool, ranges->path_count);
    for (size_t range = 0; range < ranges->count; range++) {
        uint32_t row = ranges->source_row[range];
        if (row < whole->ranges.count) {
            bool has_shapes = whole->ranges.items[row].texts[TEXT_SHAPES] != NO_ID;
            uint32_t path = ranges->path[range];
            is_wanted[row] = is_over_focus[range] || !(meanings[path] & (MEANS_OPERATOR | MEANS_BACKWARD_NODE)) ||
                             (has_shapes && !path_has_shapes[path]);
            path_has_shapes[path] |= has_shapes;
        }
    }
    return is_wanted;
}

static argument_table operator_arguments(const trace_loader *loader, const load_request *asked)
{
    static const char *const keys[] = {ARG_KEY_SHAPES, ARG_KEY_TYPES, ARG_KEY_STRIDES, ARG_KEY_VALUES};
    const trace *whole = loader->whole;
    const bool *has_inputs = rows_with_inputs(whole, asked);
    argument_table arguments = {0};
    for (uint32_t row = 0; row < whole->ranges.count; row++) {
        const trace_span *span = &whole->spans[EVENT_RANGE].items[row];
        const range_detail *range = &whole->ranges.items[row];
        for (size_t text = 0; (!has_inputs || has_inputs[row]) && text < COUNT_OF(keys); text++) {
            uint32_t id = trace_pool_id(loader, asked, range->texts[text]);
            if (id != NO_ID) {
                VECTOR_PUSH(asked->memory, arguments, (event_argument){row, ARG_TEXT, keys[text], .text = id});
            }
        }
        if (span->number != NO_ID) {
            VECTOR_PUSH(asked->memory, arguments,
                        (event_argument){row, ARG_INT, ARG_KEY_SEQUENCE, .number = span->number});
        }
    }
    return arguments;
}

/* Rows of GPUs and of the profiler are named too, but no host's event has their ids. */
static host_names names_of(const trace_loader *loader, const load_request *asked, event_kind kind)
{
    const trace_spans *spans = &loader->whole->spans[kind];
    host_names names = {0, NEW_ARRAY(asked->memory, int64_t, spans->count),
                        NEW_ARRAY(asked->memory, uint32_t, spans->count)};
    for (size_t row = 0; row < spans->count; row++) {
        const char *name = trace_text(loader->whole, spans->items[row].name);
        int64_t thread = spans->items[row].thread;
        /* "thread 12 (python)" */
        const char *inner = text_starts_with(name, "thread ") && text_ends_with(name, ")") ? strchr(name, '(') : NULL;
        if (kind == EVENT_PROCESS_NAME ? process_of_thread(thread) == loader->process : inner != NULL) {
            names.id[names.count] = kind == EVENT_PROCESS_NAME ? loader->process : thread;
            names.name[names.count++] =
                inner ? string_pool_add(asked->strings, inner + 1, strlen(inner) - 2) : add_text(asked, name);
        }
    }
    return names;
}

static uint32_t *gpu_column(const trace *whole, arena *memory, event_kind kind, size_t offset)
{
    uint32_t *column = UNSET_ARRAY(memory, uint32_t, whole->gpu[kind].count);
    for (size_t row = 0; row < whole->gpu[kind].count; row++) {
        memcpy(&column[row], (const char *)&whole->gpu[kind].items[row] + offset, sizeof *column);
    }
    return column;
}

/* A trace has only the sum of static and dynamic shared memory. */
static shape_columns shapes_of(const trace *whole, arena *memory)
{
    shape_columns shapes = {
        .registers_per_thread = gpu_column(whole, memory, EVENT_KERNEL, offsetof(gpu_detail, registers)),
        .static_shared_bytes = gpu_column(whole, memory, EVENT_KERNEL, offsetof(gpu_detail, shared_bytes)),
        .dynamic_shared_bytes = UNSET_ARRAY(memory, uint32_t, whole->gpu[EVENT_KERNEL].count),
    };
    for (size_t row = 0; row < whole->gpu[EVENT_KERNEL].count; row++) {
        shapes.dynamic_shared_bytes[row] = shapes.static_shared_bytes[row] == NO_ID ? NO_ID : 0;
    }
    for (size_t axis = 0; axis < 3; axis++) {
        size_t step = axis * sizeof(uint32_t);
        shapes.grid[axis] = gpu_column(whole, memory, EVENT_KERNEL, offsetof(gpu_detail, grid) + step);
        shapes.block[axis] = gpu_column(whole, memory, EVENT_KERNEL, offsetof(gpu_detail, block) + step);
    }
    return shapes;
}

/* A wait names the call that recorded its event, so that call's correlation stands for the event. */
static sync_events syncs_of(const trace_loader *loader, arena *memory, bool wants_records)
{
    size_t most = loader->whole->syncs.count;
    sync_events syncs = {0,
                         NEW_ARRAY(memory, int64_t, most),
                         NEW_ARRAY(memory, int64_t, most),
                         NEW_ARRAY(memory, uint32_t, most),
                         NEW_ARRAY(memory, uint32_t, most),
                         NEW_ARRAY(memory, int64_t, most)};
    for (size_t row = 0; row < most; row++) {
        const trace_span *span = &loader->whole->spans[EVENT_SYNC].items[row];
        const sync_detail *sync = &loader->whole->syncs.items[row];
        if (wants_records && sync->awaited_record == NO_ID) {
            continue;
        }
        syncs.process[syncs.count] = process_of_work(loader, span);
        syncs.correlation[syncs.count] = wants_records ? sync->awaited_record : correlation_of(span);
        syncs.context[syncs.count] = sync->context;
        syncs.stream[syncs.count] = wants_records ? sync->awaited_stream : sync->stream;
        syncs.event[syncs.count++] = sync->awaited_record == NO_ID ? NO_VALUE : sync->awaited_record;
    }
    return syncs;
}

void trace_load_events(void *context, const load_request *asked, event_tables *events)
{
    const trace_loader *loader = context;
    const trace *whole = loader->whole;
    arena *memory = asked->memory;
    if (asked->needs & NEED_TARGET) {
        size_t listed = value_count(value_get(whole->header, "deviceProperties"));
        events->target =
            (target_facts){NO_VALUE, loader->start_utc_ns, listed > 0 ? (int64_t)listed : NO_VALUE,
                           names_of(loader, asked, EVENT_PROCESS_NAME), names_of(loader, asked, EVENT_THREAD_NAME)};
    }
    if (asked->needs & NEED_KERNEL_SHAPES) {
        events->shapes = shapes_of(whole, memory);
    }
    for (int kind = EVENT_KERNEL; (asked->needs & NEED_GRAPH_IDS) && kind <= EVENT_MEMSET; kind++) {
        events->graph[kind] = gpu_column(whole, memory, (event_kind)kind, offsetof(gpu_detail, graph));
    }
    if (asked->needs & NEED_RANGE_PAYLOADS) {
        events->range_payloads = trace_collective_payloads(whole, memory);
    }
    if (asked->needs & NEED_OPERATOR_ARGUMENTS) {
        events->operator_arguments = operator_arguments(loader, asked);
    }
    if (asked->needs & NEED_RANGE_STACKS) {
        events->range_stacks = trace_stacks(loader, asked, EVENT_RANGE, range_count(whole));
    }
    if (asked->needs & NEED_SYNCS) {
        events->syncs = syncs_of(loader, memory, false);
        events->event_records = syncs_of(loader, memory, true);
    }
    if (asked->needs & NEED_MEMORY_USAGE) {
        events->memory_usage = trace_memory(loader, asked);
    }
    int64_t rank = value_get_int(value_get(whole->header, "distributedInfo"), "rank", -1);
    if ((asked->needs & NEED_RANKS) && rank >= 0) {
        events->ranks = (process_ranks){1, arena_copy(memory, &loader->process, sizeof loader->process),
                                        arena_copy(memory, &rank, sizeof rank)};
    }
}
