/* A progress line on a terminal's standard error, for work that takes over a second. */
#ifndef NSIFT_CLI_PROGRESS_H
#define NSIFT_CLI_PROGRESS_H

#include "base/task.h"

/* Does nothing unless standard error is a terminal. */
void progress_attach(task *running);

/* Erases the line, before anything else is shown. */
void progress_clear(task *running);

#endif
