/* PC samples, counted by address and stall reason. Records carry no time: each SM has anchors (a time, and the number
 * of its samples so far), and the samples between two anchors are spread evenly over the time between them. */
#ifndef NSIFT_IMPORT_GRAPHICS_TRACE_SAMPLES_H
#define NSIFT_IMPORT_GRAPHICS_TRACE_SAMPLES_H

#include "import/graphics/trace/trace.h"

enum {
    /* A reason is a place in the table of names, or this plus the bare code where the table is not known. */
    BARE_SAMPLE_CODES = 256,
    SAMPLE_REASON_COUNT = 2 * BARE_SAMPLE_CODES,
};

typedef struct {
    uint64_t pc;
    uint32_t count;
    uint32_t reason;
} sample_count;

/* By rising address. */
typedef struct {
    sample_count *items;
    size_t count;
} sample_tally;

/* The samples in the window; with NULL all, even those without a time. The last few tallies are cached. */
sample_tally gputrace_tally(arena *memory, const gputrace *trace, const interval *window);

/* As in the exported metrics: "long_scoreboard_pipe_l1tex". A bare code is "type_N". */
const char *sample_reason_name(arena *memory, uint32_t reason);

/* "Ada", or NULL. */
const char *gputrace_architecture_name(uint32_t architecture);

#endif
