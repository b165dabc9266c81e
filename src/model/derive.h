/* Inside the model: the profile's fields, and the steps that derive its tables. Each runs under the profile's lock. */
#ifndef NSIFT_MODEL_DERIVE_H
#define NSIFT_MODEL_DERIVE_H

#include <stdatomic.h>

#include "base/memory/memo.h"
#include "base/threads/lock.h"
#include "model/anomalies.h"

/* Processes or threads, numbered as they are met. A full list is copied and the old one kept for its readers. */
typedef struct {
    key_index ids;
    _Atomic(void *) items;
    atomic_size_t count;
    size_t capacity;
} host_registry;

typedef struct {
    const uint32_t *first_link; /* By call, with one more at the end. */
    const range_link *links;
} call_attribution;

struct profile {
    arena *memory;
    const char *path;
    profile_loader loader;
    os_mutex *lock;
    _Atomic(need_set) loaded;
    string_pool *strings;
    kernel_classifier *classifier;
    event_tables events;
    key_index thread_name_ids;
    const uint32_t *thread_name_rows;
    key_index process_name_ids;
    const uint32_t *process_name_rows;
    host_registry processes;
    host_registry threads;
    op_table ops;
    call_table calls;
    call_table os_calls;
    call_table library_calls;
    call_table overhead;
    event_stacks call_stacks;
    event_stacks os_call_stacks;
    const uint32_t *call_of_op;
    const kernel_shape *shapes;
    const uint32_t *shape_of_kernel; /* By source_row. */
    anomaly_list op_anomalies;
    range_table ranges;
    call_attribution attribution;
    arena *range_memory; /* Of those two. */
    interval focus;      /* Empty without one. */
    bool is_outline;     /* From profile_outline until profile_focus. */
    range_census range_totals;
    atomic_bool has_range_totals; /* Set, under the lock, once they are known. */
    memo_table *memos;
};

/* The hull of nothing: where a series of interval_hull calls starts. */
#define EMPTY_SPAN ((interval){INT64_MAX, INT64_MIN})

void hosts_index_names(profile *capture);
uint32_t hosts_add_process(profile *capture, int64_t global_id);
uint32_t hosts_add_thread(profile *capture, int64_t global_id);

/* The thread of each of those rows, from a column of global ids. */
const uint32_t *hosts_add_threads(profile *capture, arena *memory, const int64_t *global_ids, sorted_rows rows,
                                  arena *scratch);

/* Each asks the importer for its events. */
void derive_ops(profile *capture, const load_request *asked);
void derive_calls(profile *capture, const load_request *asked);
void derive_os_calls(profile *capture, const load_request *asked);
void derive_library_calls(profile *capture, const load_request *asked);
void derive_overhead(profile *capture, const load_request *asked);
void derive_ranges(profile *capture, const load_request *asked);
void derive_call_stacks(profile *capture, const load_request *asked);
void derive_kernel_shapes(profile *capture, const load_request *asked);

/* By operation: the call with its correlation id, or NO_ID. */
uint32_t *derive_launches(profile *capture, arena *scratch);

typedef struct {
    uint32_t stream;
    int64_t late_ns;
} sync_overrun;

typedef VECTOR(sync_overrun) sync_overruns;

/* A sample of the times that a stream's work ends after a sync that waited for it. */
sync_overruns find_sync_overruns(profile *capture, row_buckets ops_by_stream, arena *scratch);

/* Joins the operations to their launches, then repairs or rejects those that cannot be true. */
void enforce_invariants(profile *capture, arena *scratch);
void anomalies_add_total(arena *memory, anomaly_list *list, anomaly_kind kind, size_t count);

/* Finds the physical GPU of each stream, and fills the table's gpus, numbering and places. */
void derive_gpus(profile *capture, gpu_stream *streams, arena *scratch);

/* Nests the ordered ranges and attributes the launches. `domain` holds each range's name of a domain, and is reused. */
void derive_range_tree(profile *capture, uint32_t *domain, uint8_t *flags, arena *scratch);

/* A new column holding the rows of `order`, in that order; the given column is released. */
void *column_reorder(arena *memory, arena *scratch, void *given, size_t given_count, size_t item_size,
                     sorted_rows order);

/* What a check of times found. Rows that are not kept are marked by a start of NO_VALUE. */
typedef struct {
    size_t rejected;
    interval span; /* Of the kept rows. */
} time_check;

static inline void time_check_row(time_check *check, int64_t *start_ns, int64_t end_ns, bool is_valid)
{
    if (is_valid) {
        check->span = interval_hull(check->span, (interval){*start_ns, end_ns});
    } else {
        check->rejected++;
        *start_ns = NO_VALUE;
    }
}

/* Checks a batch of ranges or all of them, and adds it to the totals. Rows that are left out are marked as above. */
void tally_ranges(range_census *totals, range_events *given, arena *scratch);

/* Where unclosed ranges end. */
int64_t end_of_open_ranges(profile *capture, interval span_of_ranges);

/* range_covering looks no further back than this many ranges of a thread. */
enum {
    COVERING_CANDIDATES = 16
};

/* Those of the importer's ranges that can bear on the focus. */
typedef struct {
    range_events kept;
    const uint32_t *source_rows; /* NULL if all must be loaded after all. */
    range_census all;
} sieved_ranges;

sieved_ranges sieve_ranges(profile *capture, const load_request *asked);

/* Runs `check_rows` over spans of the rows, on all cores, and adds up what they find. */
time_check check_times(arena *scratch, size_t row_count,
                       time_check (*check_rows)(void *context, size_t first, size_t end), void *context);

/* For range_table.helps_main, once `main_thread` is known. `is_launch` is by call, `flags` by range. */
const bool *derive_helper_threads(profile *capture, const bool *is_launch, const uint8_t *flags, arena *scratch);

#endif
