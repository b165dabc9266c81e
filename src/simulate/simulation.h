/* Simulated training runs, written as profiles. The same options give the same bytes on any number of cores. */
#ifndef NSIFT_SIMULATE_SIMULATION_H
#define NSIFT_SIMULATE_SIMULATION_H

#include "os/file.h"
#include "simulate/faults.h"

/* In the order of --annotations. */
typedef enum {
    ANNOTATE_NOTHING,
    ANNOTATE_STEPS,
    ANNOTATE_ALL,
} annotation_level;

typedef struct {
    run_kind kind;
    unsigned gpus;
    unsigned steps; /* The first is the warm-up. */
    unsigned layers;
    unsigned straggler;
    uint64_t seed;
    double noise_pct;
    double severity;
    double slowdown_pct;
    double skew_ms; /* The largest error of a rank's wall clock. */
    annotation_level annotations;
} run_options;

/* All ranks in one profile. */
void simulate_to_file(arena *memory, const run_options *options, os_file *output);

/* A profile for each rank, each with its own clock. The folder must be new or empty, and is left so on failure. */
void simulate_to_folder(arena *memory, const run_options *options, const char *folder);

const char *simulated_rank_file(arena *memory, unsigned rank_number);

#endif
