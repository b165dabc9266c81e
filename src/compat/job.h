/* A running report: its stored tables, and which of their rows its filters keep. */
#ifndef NSIFT_ANALYSIS_NSYS_JOB_H
#define NSIFT_ANALYSIS_NSYS_JOB_H

#include "compat/report.h"

struct nsys_job {
    arena *memory;
    const nsys_request *asked;
    const nsys_targets *targets;
    profile *capture;
    const stored_tables *stored;
    const string_pool *strings;
    bool has_window;
    interval window;
    int64_t only_thread; /* A global id, or NO_VALUE. */
};

/* Where a table's columns are in stored_tables, so that reports can be declared as data. 0: it has no such column. */
typedef struct {
    size_t rows;
    size_t start;
    size_t end;
    size_t thread;
    size_t process;
    size_t device;
} event_table;

// clang-format off
#define STORED(member) offsetof(stored_tables, member)
// NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be put in parentheses.
#define HOST_EVENTS(table) {STORED(table.rows), STORED(table.start_ns), STORED(table.end_ns), STORED(table.global_tid)}
#define WORKLOAD_EVENTS(table) \
    {STORED(table.rows), STORED(table.start_ns), STORED(table.end_ns), STORED(table.global_tid), 0, STORED(table.device)}
#define CUDA_EVENTS(table) \
    {STORED(table.rows), STORED(table.gpu.start_ns), STORED(table.gpu.end_ns), 0, STORED(table.gpu.global_pid), \
     STORED(table.gpu.device)}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

const table_rows *job_table(const nsys_job *job, size_t offset);
const int64_t *job_numbers(const nsys_job *job, size_t offset); /* NULL for offset 0, as are the next two. */
const uint32_t *job_ids(const nsys_job *job, size_t offset);
const uint8_t *job_codes(const nsys_job *job, size_t offset);

/* The rows that pass the filters, in file order. */
row_list job_select(const nsys_job *job, event_table table);

/* The same job without its window and thread. */
const nsys_job *job_at_all_times(const nsys_job *job);

static inline bool is_listed(nsys_number_list list, int64_t number)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i] == number) {
            return true;
        }
    }
    return false;
}

static inline const char *job_text(const nsys_job *job, uint32_t id)
{
    return string_pool_text(job->strings, id);
}

static inline void write_pooled(writer *out, const nsys_job *job, uint32_t id)
{
    write_bytes(out, job_text(job, id), string_pool_length(job->strings, id));
}

static inline void put_pooled(nsys_row *row, const nsys_job *job, uint32_t id)
{
    write_pooled(begin_text(row), job, id);
    end_text(row);
}

static inline bool job_has(const nsys_job *job, nsys_argument argument)
{
    return job->asked->numbers[argument] != NO_VALUE;
}

/* NO_VALUE if either is. Times from a damaged file wrap instead of overflowing. */
static inline int64_t time_between(int64_t start_ns, int64_t end_ns)
{
    return start_ns == NO_VALUE || end_ns == NO_VALUE ? NO_VALUE : (int64_t)((uint64_t)end_ns - (uint64_t)start_ns);
}

/* A sort key that puts the largest first and NO_VALUE last. */
static inline int64_t falling(int64_t number)
{
    return number == NO_VALUE ? INT64_MAX : -number;
}

/* A sort key for a number as put_rounded shows it. */
static inline int64_t tenths_key(double number)
{
    return fabs(number) < 1e17 ? llround(number * 10) : NO_VALUE;
}

/* nsys divides first, in whole numbers. */
static inline int64_t bytes_per_second(int64_t size_bytes, int64_t duration_ns)
{
    if (size_bytes == NO_VALUE || duration_ns == NO_VALUE || duration_ns == 0) {
        return NO_VALUE;
    }
    int64_t per_second = 1000000000 / duration_ns;
    return fabs((double)size_bytes * (double)per_second) < 9e18 ? size_bytes * per_second : NO_VALUE;
}

static inline void put_pid(nsys_row *row, int64_t global_id)
{
    put_id(row, global_id == NO_VALUE ? NO_ID : global_pid(global_id));
}

static inline void put_tid(nsys_row *row, int64_t global_id)
{
    put_id(row, global_id == NO_VALUE ? NO_ID : global_tid(global_id));
}

/* For ids of which 0 means none. */
static inline void put_nonzero(nsys_row *row, uint32_t id)
{
    put_id(row, id == 0 ? NO_ID : id);
}

typedef VECTOR(keyed_row) row_order;

/* Sorts, and makes the rows of `order` those of the table. */
void table_set_rows(nsys_table *table, const nsys_job *job, row_order order,
                    void (*fill_row)(const void *state, size_t index, nsys_row *row), const void *state);

/* Finds the rows of a small table by key. */
typedef struct {
    key_index keys;
    row_buckets buckets;
} row_lookup;

row_lookup lookup_by(const nsys_job *job, const stored_lookup *table);
row_list lookup_rows(const row_lookup *lookup, int64_t key);

#endif
