/* The table of kernel classes. */
#include "model/kernel_class.h"

#include <string.h>

#include "base/error.h"
#include "base/regex.h"

static const char *const class_names[KERNEL_CLASS_COUNT] = {
    "other",   "communication", "attention", "convolution", "gemm",          "normalisation", "softmax", "optimiser",
    "pooling", "reduction",     "sort",      "indexing",    "data_movement", "random",        "fft",     "elementwise",
};

/* The first class with a word in the name wins. Case does not count. */
static const struct {
    kernel_class category;
    const char *words[12];
} class_words[] = {
    {CLASS_COMMUNICATION, {"nccl", "cross_device_reduce", "nvshmem", "deep_ep"}},
    {CLASS_ATTENTION, {"flash", "fmha", "attention", "sdpa"}},
    {CLASS_CONVOLUTION, {"fprop", "dgrad", "wgrad", "convol", "winograd"}},
    {CLASS_GEMM, {"gemm", "gemv", "nvjet", "matmul"}},
    {CLASS_NORMALISATION, {"norm", "bn_fw", "bn_bw"}},
    {CLASS_SOFTMAX, {"softmax"}},
    {CLASS_REDUCTION, {"reduce"}},
    {CLASS_ELEMENTWISE, {"elementwise"}},
};

static const struct {
    const char *word;
    collective_kind kind;
} collective_words[] = {
    {"ReduceScatter", COLLECTIVE_REDUCE_SCATTER},
    {"AllReduce", COLLECTIVE_ALL_REDUCE},
    {"cross_device_reduce", COLLECTIVE_ALL_REDUCE},
    {"AllGather", COLLECTIVE_ALL_GATHER},
    {"AllToAll", COLLECTIVE_ALL_TO_ALL},
    {"Broadcast", COLLECTIVE_BROADCAST},
    {"SendRecv", COLLECTIVE_SEND_RECEIVE},
    {"Reduce", COLLECTIVE_REDUCE},
};

typedef struct {
    kernel_class category;
    regex *pattern;
} user_rule;

struct kernel_classifier {
    VECTOR(user_rule) rules;
};

kernel_classifier *kernel_classifier_new(arena *owner, text_list rules)
{
    kernel_classifier *classifier = NEW(owner, kernel_classifier);
    for (size_t i = 0; i < rules.count; i++) {
        const char *equals = strchr(rules.items[i], '=');
        const char *name = equals ? text_copy_n(owner, rules.items[i], (size_t)(equals - rules.items[i])) : "";
        int category = 0;
        while (category < KERNEL_CLASS_COUNT && (*name == '\0' || !text_starts_with(class_names[category], name))) {
            category++;
        }
        if (!equals || category == KERNEL_CLASS_COUNT) {
            fail(FAULT_USAGE, "--kernel-class takes CLASS=PATTERN, not '%s'; the classes are %s", rules.items[i],
                 text_join(owner, class_names, KERNEL_CLASS_COUNT, ", "));
        }
        user_rule rule = {(kernel_class)category, regex_new(owner, equals + 1, true, "--kernel-class")};
        VECTOR_PUSH(owner, classifier->rules, rule);
    }
    return classifier;
}

kernel_class kernel_classify(kernel_classifier *classifier, const char *name, const char *short_name)
{
    for (size_t i = 0; i < classifier->rules.count; i++) {
        regex *pattern = classifier->rules.items[i].pattern;
        if (regex_search(pattern, name) || regex_search(pattern, short_name)) {
            return classifier->rules.items[i].category;
        }
    }
    for (size_t i = 0; i < COUNT_OF(class_words); i++) {
        for (const char *const *word = class_words[i].words; *word; word++) {
            if (text_contains_folded(name, *word)) {
                return class_words[i].category;
            }
        }
    }
    return CLASS_OTHER;
}

collective_kind collective_of_kernel(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(collective_words); i++) {
        if (text_contains_folded(name, collective_words[i].word)) {
            return collective_words[i].kind;
        }
    }
    return COLLECTIVE_UNKNOWN;
}

const char *kernel_class_name(kernel_class category)
{
    return class_names[category];
}

const char *collective_name(collective_kind kind)
{
    static const char *const names[COLLECTIVE_KIND_COUNT] = {"unknown",  "allreduce", "reducescatter", "allgather",
                                                             "alltoall", "broadcast", "reduce",        "sendrecv"};
    return names[kind];
}
