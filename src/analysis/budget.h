/* The time budget of a GPU: four parts that add up to the window exactly. */
#ifndef NSIFT_ANALYSIS_BUDGET_H
#define NSIFT_ANALYSIS_BUDGET_H

#include "analysis/scope.h"

typedef struct {
    /* Unions, clipped to the window. */
    interval_set compute; /* Compute kernels and whole graphs. */
    interval_set communication;
    interval_set transfers; /* Copies and memsets. */
    interval_set kernels;   /* compute and communication. */
    interval_set busy;      /* Everything. */
    int64_t window_ns;
    int64_t compute_ns;
    int64_t exposed_comm_ns; /* Communication with no compute beside it. */
    int64_t exposed_copy_ns; /* Transfers with no kernel beside them. */
    int64_t idle_ns;
} gpu_budget;

gpu_budget budget_of_ops(arena *memory, op_list ops, interval window);

/* One for each of the scope's GPUs, in its order; computed once. */
const gpu_budget *scope_budgets(scope *within);

/* Sets window_ms, compute_ms, exposed_comm_ms, exposed_copy_ms and idle_ms, which BUDGET_FIELDS defines. */
void budget_put(const gpu_budget *budget, value *record);

// clang-format off
#define BUDGET_FIELDS \
    {"window_ms", "Length of the window"}, \
    {"compute_ms", "Time with a compute kernel or a whole graph running on any stream of this GPU"}, \
    {"exposed_comm_ms", "Time with a communication kernel running and no compute"}, \
    {"exposed_copy_ms", "Time with a copy or memset running and no kernel"}, \
    {"idle_ms", "Time with nothing at all running on this GPU"}
// clang-format on

#endif
