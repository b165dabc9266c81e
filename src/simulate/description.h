/* The profile builder: from a readable description (docs/simulation.md) to a SQLite export. */
#ifndef NSIFT_SIMULATE_DESCRIPTION_H
#define NSIFT_SIMULATE_DESCRIPTION_H

#include "os/file.h"

/* Writes and commits `output`. A mistake fails with FAULT_INPUT, naming `origin` and the line. */
void description_build(arena *memory, const char *description, const char *origin, os_file *output);

#endif
