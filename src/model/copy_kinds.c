/* The kinds of operation, copy and memory. The usual numbers are the export's, which are not those of CUPTI's headers:
 * memory kind 0 is pageable and 1 is pinned. */
#include "model/copy_kinds.h"

typedef struct {
    const char *name_ending;
    const char *label;
    uint8_t meaning;
} enum_value;

/* Each at its usual number. */
static const enum_value directions[] = {
    {"UNKNOWN", "Unknown", COPY_OTHER},
    {"HTOD", "Host-to-Device", COPY_HOST_TO_DEVICE},
    {"DTOH", "Device-to-Host", COPY_DEVICE_TO_HOST},
    {"HTOA", "Host-to-Array", COPY_HOST_TO_DEVICE},
    {"ATOH", "Array-to-Host", COPY_DEVICE_TO_HOST},
    {"ATOA", "Array-to-Array", COPY_DEVICE_TO_DEVICE},
    {"ATOD", "Array-to-Device", COPY_DEVICE_TO_DEVICE},
    {"DTOA", "Device-to-Array", COPY_DEVICE_TO_DEVICE},
    {"DTOD", "Device-to-Device", COPY_DEVICE_TO_DEVICE},
    {"HTOH", "Host-to-Host", COPY_HOST_TO_HOST},
    {"PTOP", "Peer-to-Peer", COPY_PEER_TO_PEER},
    {"UVM_HTOD", "Unified Host-to-Device", COPY_UNIFIED_TO_DEVICE},
    {"UVM_DTOH", "Unified Device-to-Host", COPY_UNIFIED_TO_HOST},
    {"UVM_DTOD", "Unified Device-to-Device", COPY_UNIFIED_BETWEEN_DEVICES},
};

static const enum_value memories[] = {
    {"PAGEABLE", "Pageable", MEMORY_PAGEABLE},
    {"PINNED", "Pinned", MEMORY_PINNED},
    {"DEVICE", "Device", MEMORY_DEVICE},
    {"ARRAY", "Array", MEMORY_DEVICE},
    {"MANAGED", "Managed", MEMORY_MANAGED},
    {"DEVICE_STATIC", "Device Static", MEMORY_DEVICE},
    {"MANAGED_STATIC", "Managed Static", MEMORY_MANAGED},
    {"UNKNOWN", "Unknown", MEMORY_UNKNOWN},
};

static void fill_meanings(const profile *capture, const stored_names *stored, const enum_value *known, size_t count,
                          uint8_t *meanings)
{
    for (size_t code = 0; code < count; code++) {
        meanings[code] = known[code].meaning;
    }
    for (size_t row = 0; row < stored->rows.count; row++) {
        const char *name = profile_text(capture, stored->name[row]);
        const char *label = profile_text(capture, stored->label[row]);
        /* Longer endings come later, so UVM_HTOD wins over HTOD. */
        for (size_t i = 0; i < count && stored->id[row] >= 0 && stored->id[row] < NO_CODE; i++) {
            if (text_equal(label, known[i].label) || (name && text_ends_with(name, known[i].name_ending))) {
                meanings[stored->id[row]] = known[i].meaning;
            }
        }
    }
}

copy_kinds copy_kinds_of(const profile *capture, const stored_tables *stored)
{
    copy_kinds kinds = {{COPY_OTHER}, {MEMORY_UNKNOWN}};
    fill_meanings(capture, &stored->copy_kinds, directions, COUNT_OF(directions), kinds.direction);
    fill_meanings(capture, &stored->memory_kinds, memories, COUNT_OF(memories), kinds.memory);
    return kinds;
}

memory_kind copy_host_memory(const gpu_op *copy)
{
    switch ((copy_direction)copy->direction) {
    case COPY_HOST_TO_DEVICE:
    case COPY_HOST_TO_HOST:
        return (memory_kind)copy->source_memory;
    case COPY_DEVICE_TO_HOST:
        return (memory_kind)copy->target_memory;
    case COPY_UNIFIED_TO_DEVICE:
    case COPY_UNIFIED_TO_HOST:
        return MEMORY_MANAGED;
    case COPY_OTHER:
        return MEMORY_UNKNOWN;
    default:
        return MEMORY_DEVICE;
    }
}

const char *op_kind_name(op_kind kind)
{
    static const char *const names[OP_KIND_COUNT] = {"kernel", "copy", "memset", "graph"};
    return names[kind];
}

const char *copy_direction_name(copy_direction direction)
{
    static const char *const names[COPY_DIRECTION_COUNT] = {"other", "H2D",         "D2H",         "D2D",        "H2H",
                                                            "P2P",   "unified H2D", "unified D2H", "unified D2D"};
    return names[direction];
}

const char *memory_kind_name(memory_kind kind)
{
    static const char *const names[] = {"unknown", "pageable", "pinned", "device", "managed"};
    return names[kind];
}
