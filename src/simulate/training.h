/* A PyTorch-like, data-parallel training loop, played on the model of machine.h. */
#ifndef NSIFT_SIMULATE_TRAINING_H
#define NSIFT_SIMULATE_TRAINING_H

#include "simulate/machine.h"
#include "simulate/simulation.h"

/* One rank for each of options->gpus, with its events. */
sim_rank *training_run(arena *memory, const run_options *options);

#endif
