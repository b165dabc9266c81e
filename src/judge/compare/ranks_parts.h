/* What the parts of a comparison of ranks share. All times are on the job's clock. */
#ifndef NSIFT_JUDGE_COMPARE_RANKS_PARTS_H
#define NSIFT_JUDGE_COMPARE_RANKS_PARTS_H

#include "judge/compare/ranks.h"

typedef struct {
    const rank_facts *facts;
    const file_summary *file;
    const file_clock *clock;
    int64_t device; /* Its number in the job. */
} job_rank;

typedef struct {
    arena *memory;
    VECTOR(job_rank) ranks;
    size_t file_count; /* Of those that have ranks. */
    interval window;
    int64_t residual_ns; /* The largest of any file, or NO_VALUE. */
    collective_matches matches;
    const rank_waits *waits;
    value *result;
} rank_job;

/* How much more of their steady time the other ranks spend in exposed communication than this one, in percent. */
double ranks_lateness_cost_pct(const rank_job *job, uint32_t late);

/* Sets `cause` and its figures in the record, and returns them as a sentence. */
const char *ranks_explain_lateness(const rank_job *job, uint32_t late, value *record);

/* For these ranks, in this order. */
value *ranks_heat_map(const rank_job *job, row_list shown);

#endif
