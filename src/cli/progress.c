/* The progress line. */
#include "cli/progress.h"

#include <stdio.h>

#include "os/system.h"

enum {
    FIRST_DELAY_NS = 1000000000,
    REFRESH_NS = 100000000,
};

typedef struct {
    _Atomic(int64_t) next_ns;
    atomic_bool is_shown;
} progress_line;

static void show(void *listener, const char *activity, size_t done, size_t total)
{
    progress_line *line = listener;
    int64_t now_ns = os_monotonic_ns();
    int64_t due_ns = line->next_ns;
    if (now_ns < due_ns || !atomic_compare_exchange_strong(&line->next_ns, &due_ns, now_ns + REFRESH_NS)) {
        return;
    }
    line->is_shown = true;
    /* The cursor goes back to the start, so whatever is printed next writes over the line. */
    if (total > 0) {
        fprintf(stderr, "\r\033[K%s: %.0f%%\r", activity, 100.0 * (double)done / (double)total);
    } else {
        fprintf(stderr, "\r\033[K%s...\r", activity);
    }
}

void progress_attach(task *running)
{
    static progress_line line;
    if (os_is_terminal(OS_STDERR)) {
        line.next_ns = os_monotonic_ns() + FIRST_DELAY_NS;
        running->listener = &line;
        running->on_progress = show;
    }
}

void progress_clear(task *running)
{
    if (running->on_progress == show && atomic_exchange(&((progress_line *)running->listener)->is_shown, false)) {
        fputs("\r\033[K", stderr);
    }
}
