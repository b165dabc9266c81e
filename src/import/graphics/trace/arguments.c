/* Arguments are rendered from their descriptors, since the names of most of their fields are not public. */
#include "import/graphics/trace/arguments.h"

#include <inttypes.h>

enum {
    MAX_DEPTH = 12,
    MAX_VALUES = 4096,
    NAME_BYTES = 64,
    EXACT_JSON_BITS = 53,
};

typedef struct {
    arena *memory;
    const gputrace *trace;
    const proto_type *argument_type;
    size_t values_left;
    bool truncated;
} renderer;

static value *scalar_value(const renderer *out, const proto_field *field, const wire_field *found)
{
    arena *memory = out->memory;
    uint64_t bits = pb_decode_integer(field->kind, found->integer);
    switch (field->kind) {
    case PROTO_STRING: {
        const char *text = text_copy_n(memory, (const char *)found->bytes.next, cursor_left(&found->bytes));
        return value_text(memory, privacy_text(memory, &out->trace->hidden, text));
    }
    case PROTO_BYTES:
        return value_text(memory, text_format(memory, "(%zu bytes)", cursor_left(&found->bytes)));
    case PROTO_BOOL:
        return value_bool(memory, bits != 0);
    case PROTO_FLOAT:
    case PROTO_DOUBLE:
        return value_real(memory, wire_real(found));
    case PROTO_UINT64:
    case PROTO_FIXED64:
        return bits >> EXACT_JSON_BITS ? value_text(memory, text_format(memory, "%" PRIu64, bits))
                                       : value_int(memory, (int64_t)bits);
    default:
        return proto_enum_name(field, bits) ? value_text(memory, proto_enum_name(field, bits))
                                            : value_int(memory, (int64_t)bits);
    }
}

static bool may_add(renderer *out, unsigned depth)
{
    if (depth > MAX_DEPTH || out->values_left == 0) {
        out->truncated = true;
        return false;
    }
    out->values_left--;
    return true;
}

static value *list_in(value *object, const char *key)
{
    return value_is(value_get(object, key), VALUE_ARRAY) ? value_get(object, key) : value_set_array(object, key);
}

static value *render_argument(renderer *out, cursor bytes, unsigned depth);

static void render_message(renderer *out, const proto_type *type, cursor bytes, unsigned depth, value *into)
{
    for (wire_field found; wire_next(&bytes, &found);) {
        const proto_field *field = proto_field_numbered(type, found.number);
        if (!field || proto_wire_type(field->kind) != found.type || !may_add(out, depth)) {
            continue;
        }
        if (field->kind == PROTO_MESSAGE && field->type == out->argument_type) {
            value_push(list_in(into, "members"), render_argument(out, found.bytes, depth + 1));
        } else if (field->kind == PROTO_MESSAGE) {
            value *inner =
                field->repeated ? value_push_object(list_in(into, field->name)) : value_set_object(into, field->name);
            render_message(out, field->type, found.bytes, depth + 1, inner);
        } else if (field->repeated) {
            value_push(list_in(into, field->name), scalar_value(out, field, &found));
        } else if (found.type != WIRE_BYTES || cursor_left(&found.bytes) > 0 || text_equal(field->name, "value")) {
            value_set(into, field->name, scalar_value(out, field, &found));
        }
    }
}

static bool holds_arguments(const proto_type *type, const proto_type *argument_type)
{
    for (size_t i = 0; type && i < type->fields.count; i++) {
        if (type->fields.items[i].type == argument_type) {
            return true;
        }
    }
    return false;
}

static value *render_argument(renderer *out, cursor bytes, unsigned depth)
{
    const gputrace_schema *schema = out->trace->schema;
    value *argument = value_object(out->memory);
    value_set_text(argument, "name", pb_text(out->memory, schema, bytes, PB_ARGUMENT_NAME));
    value_set_text(argument, "type", pb_text(out->memory, schema, bytes, PB_ARGUMENT_TYPE));
    for (wire_field found; wire_next(&bytes, &found);) {
        const proto_field *field = proto_field_numbered(out->argument_type, found.number);
        if (found.type != WIRE_BYTES || (field && field->kind != PROTO_MESSAGE)) {
            continue;
        }
        if (!field || !field->type) {
            value_set_bool(argument, "undecoded", true);
            continue;
        }
        if (holds_arguments(field->type, out->argument_type)) {
            list_in(argument, "members");
        }
        render_message(out, field->type, found.bytes, depth, argument);
    }
    return argument;
}

void gputrace_describe_arguments(const gputrace *trace, uint32_t call, value *into)
{
    const gputrace_schema *schema = trace->schema;
    renderer out = {value_arena(into), trace, schema->fields[PB_ARGUMENT].type, MAX_VALUES};
    cursor bytes = gputrace_call_bytes(trace, call);
    if (pb_has(schema, bytes, PB_INTERFACE_NAME)) {
        value_set_text(into, "interface", pb_text(out.memory, schema, bytes, PB_INTERFACE_NAME));
    }
    if (pb_has(schema, bytes, PB_RETURN_ARGUMENT)) {
        value_set(into, "returned", render_argument(&out, pb_bytes(schema, bytes, PB_RETURN_ARGUMENT), 0));
    }
    value *arguments = value_set_array(into, "arguments");
    for (wire_field found; pb_next(schema, &bytes, PB_ARGUMENT, &found) && may_add(&out, 0);) {
        value_push(arguments, render_argument(&out, found.bytes, 0));
    }
    value_set_bool(into, "argumentsTruncated", out.truncated);
}

typedef struct {
    char text[NAME_BYTES];
} short_name;

static short_name name_of(const gputrace_schema *schema, cursor argument)
{
    short_name name = {{0}};
    cursor bytes = pb_bytes(schema, argument, PB_ARGUMENT_NAME);
    memcpy(name.text, bytes.next, min_size(cursor_left(&bytes), NAME_BYTES - 1));
    return name;
}

typedef struct {
    cursor text;
    bool by_name;
} label_search;

static bool names_a_label(short_name name)
{
    static const char *const names[] = {"pLabelName", "pMarkerName", "message", "label", "name"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equal_folded(name.text, names[i])) {
            return true;
        }
    }
    return false;
}

/* Looks at the message if it is an argument, and at every argument below it. */
static void search_label(const gputrace_schema *schema, const proto_type *type, cursor bytes, unsigned depth,
                         label_search *best)
{
    if (type == schema->fields[PB_ARGUMENT].type) {
        cursor text = pb_bytes(schema, pb_bytes(schema, bytes, PB_STRING), PB_STRING_VALUE);
        bool by_name = cursor_left(&text) > 0 && names_a_label(name_of(schema, bytes));
        if (by_name || cursor_left(&best->text) == 0) {
            *best = (label_search){text, by_name};
        }
    }
    for (wire_field found; !best->by_name && depth < 2 * MAX_DEPTH && wire_next(&bytes, &found);) {
        const proto_field *field = proto_field_numbered(type, found.number);
        if (field && field->kind == PROTO_MESSAGE && field->type) {
            search_label(schema, field->type, found.bytes, depth + 1, best);
        }
    }
}

const char *gputrace_call_label(arena *memory, const gputrace *trace, uint32_t call)
{
    label_search best = {cursor_over(NULL, 0, "")};
    search_label(trace->schema, trace->schema->fields[PB_CALL].type, gputrace_call_bytes(trace, call), 0, &best);
    size_t length = cursor_left(&best.text);
    return length > 0 ? text_copy_n(memory, (const char *)best.text.next, length) : NULL;
}

uint32_t gputrace_bound_pipeline(const gputrace_schema *schema, cursor call, bind_point *point)
{
    uint32_t pipeline = NO_ID;
    *point = BIND_ANY;
    for (wire_field argument; pb_next(schema, &call, PB_ARGUMENT, &argument);) {
        short_name name = name_of(schema, argument.bytes);
        if (text_equal(name.text, "pipelineBindPoint")) {
            uint64_t number = pb_integer(schema, pb_bytes(schema, argument.bytes, PB_INT32), PB_INT32_VALUE, 0);
            *point = number <= BIND_COMPUTE ? (bind_point)number : BIND_RAY_TRACING;
        } else if (text_contains_folded(name.text, "pipeline") || text_contains_folded(name.text, "state")) {
            cursor link = pb_bytes(schema, pb_bytes(schema, argument.bytes, PB_HANDLE), PB_LINK);
            pipeline = (uint32_t)pb_integer(schema, link, PB_LINK_INDEX, pipeline);
        }
    }
    return pipeline;
}
