/* The names of graphics calls. */
#include "import/graphics/call_kind.h"

#include <string.h>

typedef struct {
    const char *prefix; /* Of the verb: the name without its API or interface. */
    unsigned kinds;
} verb_rule;

/* The first match counts. Only recorded commands reach these: host calls such as vkCopyMemoryToImage do not. */
static const verb_rule verb_rules[] = {
    {"DrawBuffer", 0},
    {"Draw", API_DRAW},
    {"MultiDraw", API_DRAW},
    {"DispatchMesh", API_DRAW},
    {"DispatchRays", API_DISPATCH | API_RAY_TRACING},
    {"TraceRays", API_DISPATCH | API_RAY_TRACING},
    {"Dispatch", API_DISPATCH},
    {"ExecuteIndirect", API_INDIRECT},
    {"ExecuteGeneratedCommands", API_INDIRECT},
    {"BuildRaytracing", API_RAY_TRACING},
    {"BuildAccelerationStructure", API_RAY_TRACING},
    {"BuildMicromaps", API_RAY_TRACING},
    {"EmitRaytracing", API_RAY_TRACING},
    {"WriteAccelerationStructures", API_RAY_TRACING},
    {"CopyRaytracing", API_RAY_TRACING | API_COPY},
    {"CopyAccelerationStructure", API_RAY_TRACING | API_COPY},
    {"CopyMemoryToAccelerationStructure", API_RAY_TRACING | API_COPY},
    {"CopyDescriptors", 0},
    {"CopyTileMappings", 0},
    {"Copy", API_COPY},
    {"AtomicCopy", API_COPY},
    {"Blit", API_COPY},
    {"ResolveImage", API_COPY},
    {"ResolveSubresource", API_COPY},
    {"UpdateBuffer", API_COPY},
    {"ClearState", 0},
    {"Clear", API_CLEAR},
    {"FillBuffer", API_CLEAR},
    {"PipelineBarrier", API_BARRIER},
    {"ResourceBarrier", API_BARRIER},
    {"MemoryBarrier", API_BARRIER},
    {"Barrier", API_BARRIER},
    {"WaitEvents", API_BARRIER},
    {"Submit", API_SUBMIT},
    {"ExecuteCommandLists", API_SUBMIT},
    {"Present", API_PRESENT},
    {"BeginDebugUtilsLabel", API_MARKER | API_OPENS_MARKER},
    {"DebugMarkerBegin", API_MARKER | API_OPENS_MARKER},
    {"PushDebugGroup", API_MARKER | API_OPENS_MARKER},
    {"BeginEvent", API_MARKER | API_OPENS_MARKER},
    {"EndDebugUtilsLabel", API_MARKER | API_CLOSES_MARKER},
    {"DebugMarkerEnd", API_MARKER | API_CLOSES_MARKER},
    {"PopDebugGroup", API_MARKER | API_CLOSES_MARKER},
    {"EndEvent", API_MARKER | API_CLOSES_MARKER},
    {"InsertDebugUtilsLabel", API_MARKER},
    {"DebugMarkerInsert", API_MARKER},
    {"SetMarker", API_MARKER},
    {"BindPipelineShaderGroup", 0},
    {"BindPipeline", API_BINDS_PIPELINE},
    {"SetPipelineState", API_BINDS_PIPELINE},
    {"SetInitialState", API_BINDS_PIPELINE},
    {"CaptureBegin", API_NSIGHT_ENTRY},
    {"CaptureEnd", API_NSIGHT_ENTRY},
    {"CommandRecording", API_NSIGHT_ENTRY},
    {"MemoryUpdate", API_NSIGHT_ENTRY},
};

static const char *verb_of(const char *name)
{
    static const char *const prefixes[] = {"vkCmd", "vkQueue", "gl"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (text_starts_with(name, prefixes[i])) {
            return name + strlen(prefixes[i]);
        }
    }
    bool is_method = text_starts_with(name, "ID3D") || text_starts_with(name, "IDXGI");
    const char *separator = is_method ? strpbrk(name, "_:") : NULL;
    return separator ? separator + strspn(separator, "_:") : name;
}

static unsigned kinds_of(const char *name)
{
    const char *verb = verb_of(name);
    unsigned kinds = 0;
    for (size_t i = 0; i < COUNT_OF(verb_rules); i++) {
        if (text_starts_with(verb, verb_rules[i].prefix)) {
            kinds = verb_rules[i].kinds;
            break;
        }
    }
    if ((kinds & (API_DRAW | API_DISPATCH)) && strstr(verb, "Indirect")) {
        kinds |= API_INDIRECT;
    }
    return kinds & (API_OTHER - 1) ? kinds : kinds | API_OTHER;
}

text_list call_category_names(arena *memory, unsigned kinds)
{
    text_list names = text_split(memory, API_CATEGORIES, '|');
    size_t kept = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (kinds >> i & 1) {
            names.items[kept++] = names.items[i];
        }
    }
    names.count = kept;
    return names;
}

unsigned call_category_bit(arena *memory, const char *name)
{
    text_list names = text_split(memory, API_CATEGORIES, '|');
    size_t place = text_list_find(names, name);
    return place < names.count ? 1U << place : ~0U;
}

uint32_t api_function_id(api_functions *known, const char *name, size_t length)
{
    arena *memory = known->index.memory;
    uint32_t id = key_index_add(&known->index, hash_bytes(name, length), length);
    if (id == known->list.count) {
        const char *kept = text_copy_n(memory, name, length);
        VECTOR_PUSH(memory, known->list, (api_function){kept, kinds_of(kept)});
    }
    return id;
}
