/* Sorts samples into groups. Built for millions of groups, as when every NVTX range has a label of its own. */
#ifndef NSIFT_ANALYSIS_NSYS_GROUPING_H
#define NSIFT_ANALYSIS_NSYS_GROUPING_H

#include "compat/job.h"

typedef struct {
    uint32_t name; /* In the pool, or NO_ID. What the others mean is up to the report. */
    uint32_t prefix;
    uint32_t detail;
    uint32_t source;
} group_key;

typedef struct {
    arena *memory;
    const string_pool *strings;
    VECTOR(group_key) keys;
    VECTOR(uint32_t) samples; /* The group of each; after grouping_finish, its place. */
    uint32_t *first;          /* After grouping_finish: group g has the places from first[g] up to first[g + 1]. */
    /* Most names have one group, which needs no hashing. */
    uint32_t *first_with_name; /* Group + 1. */
    size_t name_count;         /* Of that; names that are pooled later are hashed. */
    key_index others;
    VECTOR(uint32_t) group_of_other;
} grouping;

grouping *grouping_new(const nsys_job *job);

/* Adds a sample and returns its group. Groups are numbered in order of appearance. */
uint32_t grouping_add(grouping *groups, group_key key);
void grouping_finish(grouping *groups);

/* A value for each sample, rearranged so that each group's are together. */
int64_t *grouping_arrange(const grouping *groups, const int64_t *values);

static inline size_t group_size(const grouping *groups, size_t group)
{
    return groups->first[group + 1] - groups->first[group];
}

/* These two take arranged values, and skip NO_VALUE. The sum of none is NO_VALUE. */
int64_t group_sum(const grouping *groups, const int64_t *arranged, size_t group);
statistics group_statistics(const grouping *groups, int64_t *arranged, size_t group);

/* Average, median, minimum, maximum and deviation. */
void put_spread(nsys_row *row, const statistics *spread);

// clang-format off
#define SPREAD_COLUMNS(prefix, quantity) \
    {prefix "Avg", quantity}, {prefix "Med", quantity}, {prefix "Min", quantity}, {prefix "Max", quantity}, \
    {prefix "StdDev", quantity}
// clang-format on

typedef void label_writer(writer *out, const void *state, group_key key);

/* The place of each group's label in byte order; equal labels get the same. */
uint32_t *rank_labels(const grouping *groups, label_writer *write_label, const void *state);

/* All the groups, ready to be keyed for table_set_rows. Unless there are very many, ties then fall as in nsys: in the
 * order of their labels. */
row_order groups_by_label(const grouping *groups, label_writer *write_label, const void *state);

/* How to show a group, and what that reads. */
typedef struct {
    void (*fill_row)(const void *state, size_t group, nsys_row *row);
    const void *state;
    const grouping *groups;
    const int64_t *arranged;
    const void *extras; /* Optional: an array by group. */
    size_t extra_bytes;
} group_rows;

/* As table_set_rows, but faster for very many groups. */
void table_set_groups(nsys_table *table, const nsys_job *job, row_order order, group_rows shown);

#endif
