/* The events that an importer gives the model, one array per column. No file format shows here.
 *
 * Rows come in any order and need not be checked. An importer fills every column of a table that it has rows for,
 * unless a comment says that the column may be NULL. A missing value reads NO_VALUE (int64_t), NO_ID (uint32_t) or NaN.
 * Names are ids in the profile's string pool. `process` and `thread` are the importer's own global ids (loader.h). */
#ifndef NSIFT_MODEL_EVENTS_H
#define NSIFT_MODEL_EVENTS_H

#include "model/arguments.h"
#include "model/ops.h"
#include "model/stacks.h"

/* The parts that the model checks and puts in time order; see profile.h. */
#define NEED_OPS NEED_BIT(0)
#define NEED_CALLS NEED_BIT(1)
#define NEED_LAUNCHES NEED_BIT(2)
#define NEED_RANGES NEED_BIT(3) /* With attribution. */
#define NEED_OS_CALLS NEED_BIT(4)
#define NEED_OVERHEAD_CALLS NEED_BIT(5)
#define NEED_LIBRARY_CALLS NEED_BIT(6)
#define NEED_CALL_STACKS NEED_BIT(7)
#define NEED_OS_CALL_STACKS NEED_BIT(8)

/* The parts that it keeps as they are given; see event_tables. */
#define NEED_TARGET NEED_BIT(9)
#define NEED_KERNEL_SHAPES NEED_BIT(10)
#define NEED_MANGLED_NAMES NEED_BIT(11)
#define NEED_COPY_DETAIL NEED_BIT(12)
#define NEED_GRAPH_IDS NEED_BIT(13)
#define NEED_OP_ARGUMENTS NEED_BIT(14)
#define NEED_RANGE_TEXTS NEED_BIT(15)
#define NEED_RANGE_PAYLOADS NEED_BIT(16)
#define NEED_OPERATOR_ARGUMENTS NEED_BIT(17)
#define NEED_RANGE_STACKS NEED_BIT(18)
#define NEED_SYNCS NEED_BIT(19)
#define NEED_SAMPLES NEED_BIT(20)
#define NEED_SAMPLE_STACKS NEED_BIT(21)
#define NEED_SCHEDULING NEED_BIT(22)
#define NEED_GPU_METRICS NEED_BIT(23)
#define NEED_MEMORY_USAGE NEED_BIT(24)
#define NEED_DIAGNOSTICS NEED_BIT(25)
#define NEED_RANKS NEED_BIT(26)
#define NEED_GRAPHICS_WORK NEED_BIT(27)
#define NEED_FAILED_ALLOCATIONS NEED_BIT(28)

/* Whether a row's times describe an event. The model counts the other rows as rejected. */
static inline bool times_are_valid(int64_t start_ns, int64_t end_ns)
{
    /* Wide enough for epoch nanoseconds, and narrow enough that differences and sums cannot overflow. */
    const int64_t furthest_ns = INT64_C(1) << 61;
    const int64_t longest_ns = INT64_C(1) << 52;
    return start_ns > -furthest_ns && end_ns < furthest_ns && end_ns >= start_ns && end_ns - start_ns < longest_ns &&
           (start_ns != 0 || end_ns != 0);
}

/* GPU operations of one kind. An operation remembers its row as `source_row`. */
typedef struct {
    size_t count;
    int64_t *start_ns;
    int64_t *end_ns;
    int64_t *process;
    int64_t *correlation; /* With the call that launched it. */
    uint32_t *device;     /* The process's own number for the GPU. */
    uint32_t *context;
    uint32_t *stream;
    /* Kernels only: */
    uint32_t *name;
    uint32_t *short_name;
    /* Copies and memsets only: */
    int64_t *size_bytes;
    /* Copies only: */
    uint8_t *direction;     /* copy_direction */
    uint8_t *source_memory; /* memory_kind */
    uint8_t *target_memory;
} op_events;

typedef struct {
    size_t count;
    int64_t *start_ns;
    int64_t *end_ns;
    int64_t *thread;
    uint32_t *name;
    /* These may be NULL: */
    uint8_t *is_skipped; /* Not 0 in a row that is no call, which is left out without being counted. */
    int64_t *correlation;
    int64_t *size_bytes;
    uint8_t *library;    /* traced_library */
    event_stacks stacks; /* Asked for apart: then only the times and is_skipped are read with it. */
} call_events;

/* A range remembers its row as `source_row`. */
typedef struct {
    size_t count;
    int64_t *start_ns;
    int64_t *end_ns; /* The start again, for a mark or an unclosed range. */
    int64_t *thread;
    uint32_t *label;   /* Without what varies from call to call. Never NO_ID. */
    uint32_t *domain;  /* Its name, or NO_ID for the default one. Ranges nest within a domain. */
    uint8_t *flags;    /* RANGE_START_END, RANGE_MARK and RANGE_UNCLOSED; NO_CODE in a row that is no range. */
    bool lacks_shapes; /* Known to have no ARG_KEY_SHAPES, which spares a look at the arguments. */
} range_events;

/* Of two names for one id, the later holds. */
typedef struct {
    size_t count;
    int64_t *id;
    uint32_t *name;
} host_names;

typedef struct {
    int64_t duration_ns; /* The recorded length of a capture that starts at 0. */
    int64_t start_utc_ns;
    int64_t listed_gpus; /* Those of the machine, used or not. */
    host_names processes;
    host_names threads;
} target_facts;

/* By a kernel's source_row. An importer may leave out any. */
typedef struct {
    uint32_t *grid[3];
    uint32_t *block[3];
    uint32_t *registers_per_thread;
    uint32_t *static_shared_bytes;
    uint32_t *dynamic_shared_bytes;
} shape_columns;

typedef enum {
    MIGRATION_UNKNOWN,
    MIGRATION_USER_PREFETCH,
    MIGRATION_PAGE_FAULT,
    MIGRATION_SPECULATION,
    MIGRATION_EVICTION,
    MIGRATION_ACCESS_COUNTERS,
    MIGRATION_CAUSE_COUNT,
} migration_cause;

/* By a copy's source_row. An importer that reports no migrations of unified memory may leave them NULL. */
typedef struct {
    uint32_t *cause; /* migration_cause */
    int64_t *address;
} copy_details;

/* What a call waited for, or the event that it recorded. */
typedef struct {
    size_t count;
    int64_t *process;
    int64_t *correlation; /* With that call. */
    uint32_t *context;
    uint32_t *stream;
    int64_t *event;
} sync_events;

typedef struct {
    size_t count;
    int64_t *time_ns;
    int64_t *thread;
    bool *is_running; /* False for the stack of a thread as it leaves its CPU. */
} sample_events;

typedef struct {
    size_t count;
    int64_t *time_ns;
    int64_t *thread;
    uint8_t *scheduled_in; /* 1 as the thread gets a CPU; anything else as it leaves it. */
} scheduling_events;

typedef struct {
    uint32_t name; /* Or NO_ID. */
    uint32_t machine;
    uint32_t gpu; /* The machine's own number for it, or NO_ID. */
} gpu_counter;

typedef struct {
    size_t count;
    int64_t *time_ns;
    uint32_t *counter;
    double *reading;
    const gpu_counter *counters;
    size_t counter_count;
} metric_events;

typedef struct {
    size_t count;
    int64_t *time_ns;
    int64_t *process;
    uint32_t *device;
    int64_t *address;
    int64_t *size_bytes;
    uint8_t *memory; /* memory_kind */
    uint8_t *frees;  /* 1 for a free; anything else allocates. */
} memory_events;

/* The profiler's own messages. */
typedef struct {
    size_t count;
    int64_t *time_ns;
    int64_t *process;
    uint32_t *text;   /* May quote a command line: redact it. */
    bool *is_serious; /* A warning or an error. */
} diagnostic_events;

typedef struct {
    size_t count;
    int64_t *process; /* Or one of its threads. */
    int64_t *rank;
} process_ranks;

/* What OpenGL, Vulkan or Direct3D ran on a GPU. */
typedef struct {
    size_t count;
    interval *spans;
} graphics_work;

/* The CUDA calls that returned "out of memory". */
typedef struct {
    size_t count;
    int64_t *start_ns;
    int64_t *thread;
    bool are_recorded; /* The file has the results of calls. */
} failed_allocations;

/* Each member is filled by the need beside it, and is all zero if the format has nothing of the kind. */
typedef struct {
    target_facts target;                        /* NEED_TARGET; it starts with every number missing. */
    shape_columns shapes;                       /* NEED_KERNEL_SHAPES; not kept: see profile_kernel_shape. */
    uint32_t *mangled_names;                    /* NEED_MANGLED_NAMES; by a kernel's source_row. */
    copy_details copies;                        /* NEED_COPY_DETAIL */
    uint32_t *graph[OP_KIND_COUNT];             /* NEED_GRAPH_IDS; by source_row, the graph that ran the operation. */
    argument_table op_arguments[OP_KIND_COUNT]; /* NEED_OP_ARGUMENTS; by source_row. */
    /* By a range's source_row: */
    uint32_t *range_texts;             /* NEED_RANGE_TEXTS; as written. A PyTorch capture has millions. */
    argument_table range_payloads;     /* NEED_RANGE_PAYLOADS; what the program or a library attached. */
    argument_table operator_arguments; /* NEED_OPERATOR_ARGUMENTS; a framework's shapes and sequence numbers. */
    event_stacks range_stacks;         /* NEED_RANGE_STACKS */

    sync_events syncs;             /* NEED_SYNCS */
    sync_events event_records;     /* NEED_SYNCS */
    sample_events samples;         /* NEED_SAMPLES */
    event_stacks sample_stacks;    /* NEED_SAMPLE_STACKS; by the row of the sample. */
    scheduling_events scheduling;  /* NEED_SCHEDULING */
    metric_events metrics;         /* NEED_GPU_METRICS */
    memory_events memory_usage;    /* NEED_MEMORY_USAGE */
    diagnostic_events diagnostics; /* NEED_DIAGNOSTICS */
    process_ranks ranks;           /* NEED_RANKS */
    graphics_work graphics;        /* NEED_GRAPHICS_WORK */

    failed_allocations failed_allocations; /* NEED_FAILED_ALLOCATIONS */
} event_tables;

#endif
