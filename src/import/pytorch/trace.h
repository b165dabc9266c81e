/* A PyTorch profiler trace, read once into small records. docs/inputs.md says what is read.
 *
 * Of the keys beside traceEvents only those named here are kept, so host names and what users add reach no output. */
#ifndef NSIFT_IMPORT_PYTORCH_TRACE_H
#define NSIFT_IMPORT_PYTORCH_TRACE_H

#include "import/pytorch/event.h"
#include "model/loader.h"
#include "os/file.h"

enum {
    TRACE_CHUNK_BYTES = 1024 * 1024
};

typedef VECTOR(trace_span) trace_spans;

typedef struct {
    uint32_t range;
    collective_detail detail;
} trace_collective;

/* Python's calls are most of a trace, so each takes half the room of a span. */
typedef struct {
    uint32_t low_length_ns;
    uint32_t site;
} python_call;

typedef struct {
    VECTOR(int64_t) start_ns;
    VECTOR(python_call) rest;
    key_index sites; /* The thread; and the name with the high half of the length. */
} python_calls;

typedef struct {
    arena *memory;
    string_pool *texts;
    int64_t origin_ns; /* It has been taken off every time. */
    python_calls python;
    trace_spans
        spans[EVENT_UNKNOWN]; /* By any other kind, in the file's order. The details below have the same rows. */
    VECTOR(gpu_detail) gpu[EVENT_MEMSET + 1];
    VECTOR(range_detail) ranges;
    VECTOR(sync_detail) syncs;
    VECTOR(memory_detail) allocations;
    VECTOR(trace_collective) collectives;
    key_index unknown_categories;
    VECTOR(int64_t) unknown_counts;

    bool has_events; /* It is in Chrome's trace format. */
    value *header;   /* schemaVersion, deviceProperties, distributedInfo, baseTimeNanoseconds and simulated. */
} trace;

/* Fails with FAULT_INPUT, saying where, if a trace is cut short or damaged. Other JSON gives one without `has_events`.
 * Each core reads `chunk_bytes` at a time; the result does not depend on it. */
trace *trace_read(arena *owner, const os_file *file, const char *path, size_t chunk_bytes);

/* Keeps an event whose texts are ids among tokens, of which `text_of_token` has the ids in the trace's own pool. */
void trace_add(trace *whole, const trace_event *event, const uint32_t *text_of_token);

/* Makes the first event's start the origin. */
void trace_move_to_zero(trace *whole);

trace_span trace_python_call(const trace *whole, size_t row);

static inline const char *trace_text(const trace *whole, uint32_t id)
{
    return id == NO_ID ? "" : string_pool_text(whole->texts, id);
}

#endif
