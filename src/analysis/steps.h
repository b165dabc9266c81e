/* Finding the steps of a run. */
#ifndef NSIFT_ANALYSIS_STEPS_H
#define NSIFT_ANALYSIS_STEPS_H

#include "analysis/scope.h"

/* The window of the steps that `--step N[:M]` names, given the scope before that option is applied.
 * Fails with FAULT_USAGE, saying which steps there are. */
interval steps_window(scope *within, const char *selection);

#endif
