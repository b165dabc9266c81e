/* What a full-screen program needs of the system, beyond its terminal library. */
#ifndef NSIFT_OS_TERMINAL_H
#define NSIFT_OS_TERMINAL_H

#include <stdbool.h>

/* Makes the C library's characters UTF-8, whatever the user's locale, and leaves the format of numbers alone.
 * False if the system has no such locale. */
bool os_use_utf8_characters(void);

/* What Ctrl-Z does: stops the job until the shell continues it. */
void os_suspend(void);

#endif
