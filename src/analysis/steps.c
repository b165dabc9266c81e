/* Finding the steps of a run. */
#include "analysis/steps.h"

#include "base/error.h"

interval steps_window(scope *within, const char *selection)
{
    (void)within;
    fail(FAULT_USAGE, "--step %s: this build does not detect steps; use --nvtx or --trim", selection);
}
