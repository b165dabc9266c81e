/* Looks up calls and NVTX ranges by thread and time. */
#include "analysis/host_activity.h"

#include <string.h>

struct call_finder {
    arena *memory;
    profile *capture;
    const call_table *calls;
    row_buckets by_thread; /* Built on first use. */
    size_t thread_count;
};

struct code_finder {
    const range_table *ranges;
    host_code *by_path;
};

/* Matched against labels in lower case without separators. The first match wins. */
static const struct {
    const char *part;
    range_purpose purpose;
} purposes[] = {
    /* Running code that was compiled is not compiling. */
    {"compiledfxgraph", PURPOSE_UNKNOWN},
    {"compiledregion", PURPOSE_UNKNOWN},
    {"compiledfunction", PURPOSE_UNKNOWN},
    {"compiledautograd", PURPOSE_UNKNOWN},
    {"compile", PURPOSE_COMPILATION},
    {"compilation", PURPOSE_COMPILATION},
    {"compiling", PURPOSE_COMPILATION},
    {"autotun", PURPOSE_COMPILATION},
    {"nvrtc", PURPOSE_COMPILATION},
    {"ptxas", PURPOSE_COMPILATION},
    {"dataload", PURPOSE_DATA_LOADING},
    {"loaddata", PURPOSE_DATA_LOADING},
    {"loadingdata", PURPOSE_DATA_LOADING},
    {"loadbatch", PURPOSE_DATA_LOADING},
    {"batchload", PURPOSE_DATA_LOADING},
    {"getbatch", PURPOSE_DATA_LOADING},
    {"nextbatch", PURPOSE_DATA_LOADING},
    {"fetchbatch", PURPOSE_DATA_LOADING},
    {"readbatch", PURPOSE_DATA_LOADING},
    {"batchgenerator", PURPOSE_DATA_LOADING},
    {"datafetch", PURPOSE_DATA_LOADING},
    {"fetchdata", PURPOSE_DATA_LOADING},
    {"datawait", PURPOSE_DATA_LOADING},
    {"dataiter", PURPOSE_DATA_LOADING},
    {"iteratorgetnext", PURPOSE_DATA_LOADING},
    {"inputpipeline", PURPOSE_DATA_LOADING},
};

static const char *const communication_prefixes[] = {"MPI_", "MPI:", "gloo:", "shmem_"};
static const char *const communication_exceptions[] = {"MPI_Init", "MPI_Finalize"};

enum {
    LABEL_PREFIX_SIZE = 128,
    NESTED_CALLS = 4, /* Calls of one thread nest only as a driver call within a runtime call. */
};

static range_purpose purpose_of_label(const char *label)
{
    for (size_t i = 0; i < COUNT_OF(communication_exceptions); i++) {
        if (text_starts_with(label, communication_exceptions[i])) {
            return PURPOSE_UNKNOWN;
        }
    }
    for (size_t i = 0; i < COUNT_OF(communication_prefixes); i++) {
        if (text_starts_with(label, communication_prefixes[i])) {
            return PURPOSE_COMMUNICATION;
        }
    }
    char letters[LABEL_PREFIX_SIZE];
    size_t length = 0;
    for (const char *at = label; *at && length + 1 < sizeof letters; at++) {
        if (*at >= 'A' && *at <= 'Z') {
            letters[length++] = (char)(*at - 'A' + 'a');
        } else if (*at >= 'a' && *at <= 'z') {
            letters[length++] = *at;
        }
    }
    letters[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(purposes); i++) {
        if (strstr(letters, purposes[i].part)) {
            return purposes[i].purpose;
        }
    }
    return text_equal(letters, "data") || text_equal(letters, "loader") ? PURPOSE_DATA_LOADING : PURPOSE_UNKNOWN;
}

code_finder *code_finder_new(arena *memory, profile *capture)
{
    code_finder *finder = NEW(memory, code_finder);
    finder->ranges = profile_ranges(capture);
    finder->by_path = NEW_ARRAY(memory, host_code, finder->ranges->path_count);
    for (size_t i = 0; i < finder->ranges->path_count; i++) {
        const range_path *path = &finder->ranges->paths[i];
        host_code own = {path->label, purpose_of_label(profile_text(capture, path->label))};
        host_code outer = path->parent == NO_ID ? own : finder->by_path[path->parent];
        bool inherits =
            outer.purpose != PURPOSE_UNKNOWN && (own.purpose == PURPOSE_UNKNOWN || own.purpose == outer.purpose);
        finder->by_path[i] = inherits ? outer : own;
    }
    return finder;
}

host_code code_finder_at(code_finder *finder, uint32_t thread, interval span)
{
    uint32_t range =
        thread == NO_ID || finder->ranges->count == 0 ? NO_ID : range_covering(finder->ranges, thread, span);
    return range == NO_ID ? (host_code){NO_ID, PURPOSE_UNKNOWN} : finder->by_path[finder->ranges->path[range]];
}

call_finder *call_finder_new(arena *memory, profile *capture, const call_table *calls)
{
    call_finder *finder = NEW(memory, call_finder);
    *finder = (call_finder){.memory = memory, .capture = capture, .calls = calls};
    return finder;
}

uint32_t call_finder_longest(call_finder *finder, uint32_t thread, interval span, uint32_t kinds)
{
    const call_table *calls = finder->calls;
    if (calls->count > 0 && !finder->by_thread.first) {
        finder->thread_count = profile_thread_count(finder->capture);
        finder->by_thread = bucket_rows(finder->memory, calls->thread, calls->count, finder->thread_count);
    }
    if (thread >= finder->thread_count) {
        return NO_ID;
    }
    const uint32_t *rows = finder->by_thread.rows + finder->by_thread.first[thread];
    size_t count = finder->by_thread.first[thread + 1] - finder->by_thread.first[thread];
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (calls->start_ns[rows[middle]] < span.start_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    uint32_t longest = NO_ID;
    int64_t longest_ns = 0;
    for (size_t i = low - min_size(low, NESTED_CALLS); i < count && calls->start_ns[rows[i]] < span.end_ns; i++) {
        int64_t covered_ns = interval_length(interval_clip(call_span(calls, rows[i]), span));
        if ((kinds >> calls->kind[rows[i]] & 1U) && covered_ns > longest_ns) {
            longest = rows[i];
            longest_ns = covered_ns;
        }
    }
    return longest;
}
