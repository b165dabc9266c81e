/* The one table of what labels mean. */
#include "model/labels.h"

#include <stdlib.h>

#include "base/text/regex.h"

#define STEP_WORD "(?:step|iter|iteration|batch|minibatch|sample|frame)"
#define NUMBERED(word)                                                                                                 \
    "^(?:[\\w .:/-]*?(?:[ _.:/-]|(?-i:(?=[A-Z]))))?(?:profiler|micro)?" word "[ _#:=\\[(-]*(\\d{1,15})(?![\\w.])"

/* Alone, between separators, or as a part of camelCase; not "gc" in "gcn_layer" or "LogCosh". */
#define WORD(words) "(?:(?<![a-z0-9])|(?-i:(?<=[a-z])(?=[A-Z][a-z])))(?:" words ")(?-i:(?![a-z])(?!(?<=[A-Z])[A-Z]))"

/* Patterns ignore case. */
static const struct {
    label_meaning meaning;
    const char *pattern;
    bool sees_only_letters; /* So "load_data", "LoadData" and "load data 3" are alike. */
} rules[] = {
    {MEANS_LOADING,
     "data(?:load|fetch|wait|iter)|(?:load|loading|fetch|read|wait|waitfor)data|(?:load|get|next|fetch|read)batch|"
     "batch(?:load|generator|fetch)|(?:train|next)loader|iteratorgetnext|inputpipeline|^(?:data|loader)$",
     true},
    /* "Torch-Compiled Region" runs code that is ready, and "compiler_hints" only speaks of a compiler. */
    {MEANS_COMPILING, "compil(?:e(?!(?-i:[dr]|(?<=E)[DR]))|er(?:$|[.:])|ation|ing)|nvrtc|ptxas|dynamo_timed|"
                      "build[ _-]?(?:serialized|engine)"},
    {MEANS_AUTOTUNING, "autotun", true},
    {MEANS_GARBAGE_COLLECTION, "(?<![a-z0-9])gc(?![a-z0-9])|garbage[ _-]?collect|empty_?cache"},
    {MEANS_HOST_COMMUNICATION, "^(?-i:MPI_(?!Init|Finalize)|MPI:|gloo:|shmem_)"},
    {MEANS_WARM_UP, "warm[ _-]?up"},
    {MEANS_NUMBERED_STEP, NUMBERED(STEP_WORD)},
    {MEANS_NUMBERED_EPOCH, NUMBERED("epoch")},
    {MEANS_BARE_STEP, "^(?:(?:train|training|profiler|global)[ _-]?)?" STEP_WORD "$"},
    {MEANS_NUMBERED_LAYER, "(?:layer|block)s?[ ._/#\\[-]*\\d"},
    {MEANS_FORWARD, "^(?!aten::|.*feed[ _-]?forward).*" WORD("forward|fwd|fprop")},
    {MEANS_BACKWARD, "^autograd::engine|" WORD("backwards?|bwd|bprop|backprop")},
    {MEANS_OPTIMISER, WORD("optimi[sz]er|optim|opt[ _.-]step|adamw?|sgd|(?:weight|param|parameter)s?[ _-]?update")},
    {MEANS_BACKWARD_NODE, "(?-i:Backward)\\d*$"},
    {MEANS_OPERATOR, "^(?-i:aten::|autograd::engine)"},
    {MEANS_LIBRARY, "^(?:aten::|autograd::|c10d?::|torch::|nccl|cublas|cudnn|cusparse|cusolver|cufft|cub::|thrust::|"
                    "Thunk|Kokkos|MPI_|myelin|FSDP::|record_param_comms)"},
    {MEANS_FUNCTION_NAME, "::|^(?-i:cuda)"},
    {MEANS_COMPILED_GRAPH, "## Call CompiledFxGraph"},
    {MEANS_EAGER_COLLECTIVE, "c10d::"},
    {MEANS_NCCL_CALL, "^(?-i:nccl[A-Z])"},
    {MEANS_LIBRARY_DOMAIN, "^(?:[NR]CCL|CCCL|NVSHMEM|MPI|UCX|cuBLAS(?:Lt)?|cuDNN|cuSPARSE|cuSOLVER|cuFFT|cuFile)$"},
};

enum {
    MOST_LETTERS = 127
};

struct label_reader {
    arena *owner;
    regex *compiled[COUNT_OF(rules)]; /* On first use. */
};

label_reader *label_reader_new(arena *owner)
{
    label_reader *reader = NEW(owner, label_reader);
    reader->owner = owner;
    return reader;
}

static bool rule_matches(label_reader *reader, size_t rule, const char *text)
{
    if (!reader->compiled[rule]) {
        reader->compiled[rule] = regex_new(reader->owner, rules[rule].pattern, true, "a range's label");
    }
    if (!rules[rule].sees_only_letters) {
        return regex_search(reader->compiled[rule], text);
    }
    char letters[MOST_LETTERS + 1];
    size_t length = 0;
    for (; *text && length < MOST_LETTERS; text++) {
        if (char_is_letter(*text)) {
            letters[length++] = *text;
        }
    }
    letters[length] = '\0';
    return regex_search(reader->compiled[rule], letters);
}

label_meanings label_read(label_reader *reader, const char *text, label_meanings wanted)
{
    label_meanings found = 0;
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++) {
        if ((wanted & rules[rule].meaning) && rule_matches(reader, rule, text)) {
            found |= rules[rule].meaning;
        }
    }
    return found;
}

int64_t label_step_number(label_reader *reader, const char *text)
{
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++) {
        size_t start = 0;
        size_t end = 0;
        if ((rules[rule].meaning & (MEANS_NUMBERED_STEP | MEANS_NUMBERED_EPOCH)) && rule_matches(reader, rule, text) &&
            regex_group(reader->compiled[rule], 1, &start, &end)) {
            return strtoll(text + start, NULL, 10);
        }
    }
    return NO_VALUE;
}

static const void *read_paths(profile *capture, arena *memory)
{
    const range_table *ranges = profile_ranges(capture);
    label_meanings *by_path = NEW_ARRAY(memory, label_meanings, ranges->path_count);
    arena *scratch = arena_new(memory);
    label_reader *reader = label_reader_new(scratch);
    key_index seen = {.memory = scratch};
    label_meanings *by_label = NEW_ARRAY(scratch, label_meanings, ranges->path_count);
    for (size_t i = 0; i < ranges->path_count; i++) {
        const range_path *path = &ranges->paths[i];
        size_t known = seen.keys.count;
        uint32_t number = key_index_add(&seen, path->label, path->domain);
        if (number == known) {
            const char *domain = profile_text(capture, path->domain);
            by_label[number] =
                label_read(reader, profile_text(capture, path->label), ~(label_meanings)MEANS_LIBRARY_DOMAIN) |
                (domain ? label_read(reader, domain, MEANS_LIBRARY_DOMAIN) : 0) |
                (text_equal(domain, "NCCL") ? MEANS_NCCL_CALL : 0U);
        }
        by_path[i] = by_label[number];
    }
    arena_free(scratch);
    return by_path;
}

const label_meanings *profile_path_meanings(profile *capture)
{
    static const char key;
    /* First, so that the builder never waits for the profile's lock: an importer that holds it may ask here. */
    profile_require(capture, NEED_RANGES);
    return profile_memo(capture, &key, read_paths);
}
