/* The kernels of a small transformer, with names such as PyTorch and NVIDIA's libraries give them. */
#ifndef NSIFT_SIMULATE_NETWORK_H
#define NSIFT_SIMULATE_NETWORK_H

#include "simulate/simulation.h"

typedef struct {
    const char *words; /* The name and the launch configuration, as a description has them. */
    double duration_ms;
} planned_kernel;

typedef VECTOR(planned_kernel) kernel_list;

typedef struct {
    kernel_list layer_forward;
    kernel_list layer_backward;
    kernel_list loss;
    kernel_list embedding_backward;
    kernel_list optimizer;
    double step_ms; /* All of a step's kernels, one after another. */
} network_plan;

/* With the faults that lie in the kernels themselves applied. */
network_plan network_for(arena *memory, const run_options *options);

#endif
