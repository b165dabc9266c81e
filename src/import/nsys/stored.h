/* The capture's rows as they are stored: in file order, unchecked and unrepaired, one array per column.
 *
 * `stats` and `analyze` work on these. The model gets its events from them (to_model.h).
 * A missing value or column reads NO_VALUE (int64_t), NO_ID (uint32_t), NO_CODE (uint8_t) or NaN. Names are pool ids.
 * Each ROWS_ bit fills the columns under it; `count` and `present` are set by any bit of the table. */
#ifndef NSIFT_IMPORT_NSYS_STORED_H
#define NSIFT_IMPORT_NSYS_STORED_H

#include "import/nsys/trace_tables.h"
#include "model/profile.h"

#define ROWS_TARGET ROWS_BIT(0) /* session, gpus, cuda_devices, thread_names, process_names, contexts, the enums */
#define ROWS_KERNELS ROWS_BIT(1)
#define ROWS_KERNEL_MANGLED ROWS_BIT(2)
#define ROWS_KERNEL_CONFIG ROWS_BIT(3)
#define ROWS_COPIES ROWS_BIT(4)
#define ROWS_COPY_DETAIL ROWS_BIT(5)
#define ROWS_MEMSETS ROWS_BIT(6)
#define ROWS_GRAPHS ROWS_BIT(7)
#define ROWS_API ROWS_BIT(8)
#define ROWS_SYNCS ROWS_BIT(9) /* syncs and event_records */
#define ROWS_NVTX ROWS_BIT(10)
#define ROWS_NVTX_TEXT ROWS_BIT(11)
#define ROWS_NVTX_LABEL ROWS_BIT(12)
#define ROWS_NVTX_DETAIL ROWS_BIT(13)
#define ROWS_NVTX_PAYLOADS ROWS_BIT(14)
#define ROWS_OS_RUNTIME ROWS_BIT(15)
#define ROWS_OVERHEAD ROWS_BIT(16) /* profiler_overhead and cuda_overhead */
#define ROWS_DIAGNOSTICS ROWS_BIT(17)
#define ROWS_SAMPLES ROWS_BIT(18)
#define ROWS_SAMPLE_FRAMES ROWS_BIT(19)
#define ROWS_SCHEDULING ROWS_BIT(20)
#define ROWS_GPU_METRICS ROWS_BIT(21) /* with gpu_metric_names */
#define ROWS_MEMORY_USAGE ROWS_BIT(22)
#define ROWS_KERNEL_ORIGIN ROWS_BIT(23)
#define ROWS_API_ORIGIN ROWS_BIT(24)
#define ROWS_API_RESULTS ROWS_BIT(25)
#define ROWS_NVTX_END_THREAD ROWS_BIT(26)
#define ROWS_API_FRAMES ROWS_BIT(27)
#define ROWS_API_CHAINS ROWS_BIT(28)
#define ROWS_OS_FRAMES ROWS_BIT(29)
#define ROWS_OS_CHAINS ROWS_BIT(30)
#define ROWS_NVTX_TO_SIFT ROWS_BIT(31) /* No columns of its own: nsys_sift_nvtx will be called. */
/* Bits 32 to 51 are in trace_tables.h. The rest choose a few of the columns above, for the model. */
#define ROWS_KERNEL_SHAPES ROWS_BIT(52)
#define ROWS_MIGRATIONS ROWS_BIT(53)
#define ROWS_GRAPH_IDS ROWS_BIT(54)
#define ROWS_SYNC_TARGETS ROWS_BIT(55)
#define ROWS_SAMPLE_IDS ROWS_BIT(56)
#define ROWS_NVTX_SCHEMAS ROWS_BIT(62) /* payload_schemas and payload_entries */

/* A global id packs machine (16 bits), process (24) and thread (24). Never pass one through a double. */
static inline int64_t global_process(int64_t global_id)
{
    return (int64_t)((uint64_t)global_id >> 24);
}

static inline uint32_t global_machine(int64_t global_id)
{
    return (uint32_t)((uint64_t)global_id >> 48);
}

static inline uint32_t global_pid(int64_t global_id)
{
    return (uint32_t)((uint64_t)global_id >> 24) & 0xffffff;
}

static inline uint32_t global_tid(int64_t global_id)
{
    return (uint32_t)global_id & 0xffffff;
}

/* What all GPU-side records share. For kernels, the last five come with ROWS_KERNEL_ORIGIN. */
typedef struct {
    int64_t *start_ns;
    int64_t *end_ns;
    int64_t *global_pid;
    int64_t *correlation;
    uint32_t *device; /* The process's own CUDA ordinal. */
    uint32_t *context;
    uint32_t *stream;
} gpu_columns;

typedef struct {
    table_rows rows;
    gpu_columns gpu;
    uint32_t *name;
    uint32_t *short_name;
    uint32_t *mangled_name; /* ROWS_KERNEL_MANGLED */
    /* ROWS_KERNEL_CONFIG: */
    uint32_t *grid[3];
    uint32_t *block[3];
    uint32_t *registers_per_thread;
    uint32_t *static_shared_bytes;
    uint32_t *dynamic_shared_bytes;
    uint32_t *executed_shared_bytes;
    uint32_t *local_bytes_per_thread;
    uint32_t *green_context;
    uint32_t *graph;
    int64_t *graph_node;
} stored_kernels;

typedef struct {
    table_rows rows;
    gpu_columns gpu;
    int64_t *size_bytes;
    uint8_t *copy_kind;
    uint8_t *source_kind;
    uint8_t *target_kind;
    /* ROWS_COPY_DETAIL: */
    uint32_t *green_context;
    uint32_t *source_device;
    uint32_t *target_device;
    uint32_t *migration_cause;
    uint32_t *copy_count;
    int64_t *address;
    int64_t *graph_node;
} stored_copies;

typedef struct {
    table_rows rows;
    gpu_columns gpu;
    int64_t *size_bytes;
    uint8_t *memory_kind;
    uint32_t *green_context;
    int64_t *graph_node;
} stored_memsets;

/* Graph replays traced as a whole. */
typedef struct {
    table_rows rows;
    gpu_columns gpu;
    uint32_t *graph;
    uint32_t *executable;
} stored_graphs;

/* `device` can be wrong here: go by `context`. Event records have no end, and often no start. */
typedef struct {
    table_rows rows;
    gpu_columns gpu;
    uint32_t *sync_type; /* Varies by version; classify by the call's name. */
    int64_t *event;
    int64_t *event_sync;
} stored_syncs;

/* CUDA API calls, OS runtime calls and overhead. For the API, global_tid and correlation are ROWS_API_ORIGIN. */
typedef struct {
    table_rows rows;
    int64_t *start_ns;
    int64_t *end_ns;
    uint32_t *name;
    int64_t *global_tid;
    int64_t *correlation;
    uint8_t *event_class;   /* OS runtime only. */
    uint32_t *return_value; /* API only, with ROWS_API_RESULTS. */
    int64_t *chain;         /* ROWS_API_CHAINS, ROWS_OS_CHAINS */
} stored_calls;

enum {
    NVTX_MARK = 34,
    NVTX_PUSH_POP = 59,
    NVTX_START_END = 60,
    NVTX_EXTENDED_MARK = 69,
    NVTX_EXTENDED_PUSH_POP = 70,
    NVTX_EXTENDED_START_END = 71,
    NVTX_DOMAIN_NAME = 75,
};

typedef struct {
    table_rows rows;
    int64_t *start_ns;
    int64_t *end_ns;
    int64_t *global_tid;
    uint8_t *event_type;
    uint32_t *domain;
    uint32_t *registered_text; /* A name is either this or `text`; it comes with `text` and with `label`. */
    uint32_t *text;            /* ROWS_NVTX_TEXT: millions of distinct strings in a PyTorch capture. */
    uint32_t *label;           /* ROWS_NVTX_LABEL: `text` without its counters; few distinct strings. */
    int64_t *end_global_tid;   /* ROWS_NVTX_END_THREAD */
    /* ROWS_NVTX_DETAIL: */
    int64_t *range_id;
    uint32_t *category;
    uint32_t *json_payload;
    uint32_t *registered_json_payload;
    /* ROWS_NVTX_PAYLOADS: */
    uint32_t *binary_payload; /* A blob in the pool, laid out as the export's binaryData. */

} stored_nvtx;

typedef struct {
    table_rows rows;
    int64_t *domain;
    int64_t *schema;
    uint32_t *name;
    int64_t *payload_bytes;
} stored_payload_schemas;

typedef struct {
    table_rows rows;
    int64_t *domain;
    int64_t *schema;
    uint32_t *position;
    int64_t *type;
    uint32_t *name;
    int64_t *offset;
} stored_payload_entries;

typedef struct {
    table_rows rows;
    int64_t *time_ns;
    uint32_t *severity; /* 1 info, 2 warning, 3 error, 4 verbose. */
    uint32_t *text;     /* May quote a command line: redact it. */
    int64_t *global_pid;
} stored_diagnostics;

typedef struct {
    table_rows rows;
    int64_t *id;
    int64_t *time_ns;
    int64_t *global_tid;
    uint32_t *cpu;
    uint32_t *thread_state;
    int64_t *cycles;
} stored_samples;

typedef struct {
    table_rows rows;
    int64_t *chain;  /* The id of a sample, or the chain of a call. */
    uint32_t *depth; /* 0 is the innermost frame. */
    uint32_t *symbol;
    uint32_t *module;
    uint8_t *unresolved;
} stored_frames;

typedef struct {
    table_rows rows;
    int64_t *time_ns;
    int64_t *global_tid;
    uint32_t *cpu;
    uint8_t *scheduled_in;
} stored_scheduling;

typedef struct {
    table_rows rows;
    int64_t *time_ns;
    int64_t *type; /* Its low byte is the machine's number of the GPU. */
    uint32_t *metric;
    double *reading;
} stored_gpu_metrics;

typedef struct {
    table_rows rows;
    int64_t *type;
    uint32_t *metric;
    uint32_t *name;
} stored_gpu_metric_names;

typedef struct {
    table_rows rows;
    int64_t *time_ns;
    int64_t *global_pid;
    int64_t *correlation;
    uint32_t *device;
    uint32_t *context;
    int64_t *address;
    int64_t *size_bytes;
    uint8_t *memory_kind;
    uint8_t *operation; /* 0 allocates, 1 frees. */
} stored_memory_usage;

typedef struct {
    table_rows rows;
    int64_t *duration_ns;
    int64_t *clock_start_ns; /* Time zero on the profiler's absolute clock. */
} stored_session;

typedef struct {
    table_rows rows;
    int64_t *utc_ns;
} stored_session_start;

/* The machine's GPUs. Exports of 2020 have instead a row per process and CUDA ordinal, which sets `pid`. */
typedef struct {
    table_rows rows;
    int64_t *machine_id;
    uint32_t *id;
    uint32_t *cuda_device;
    uint32_t *pid;
    uint32_t *name;
    uint32_t *chip;
    uint32_t *uuid;
    uint32_t *bus;
    int64_t *memory_bytes;
    int64_t *memory_bytes_per_s;
    int64_t *cache_bytes;
    int64_t *clock_hz;
    uint32_t *sm_count;
    uint32_t *compute_major;
    uint32_t *compute_minor;
    uint32_t *threads_per_warp;
    uint32_t *max_warps_per_sm;
    uint32_t *max_blocks_per_sm;
    uint32_t *max_registers_per_sm;
    uint32_t *max_shared_bytes_per_sm;
} stored_gpus;

/* Which GPU each process means by a CUDA ordinal. */
typedef struct {
    table_rows rows;
    int64_t *machine_id; /* Only when several files are read as one. */
    uint32_t *pid;
    uint32_t *cuda_device;
    uint32_t *gpu;
} stored_cuda_devices;

typedef struct {
    table_rows rows;
    uint32_t *pid;
    uint32_t *context;
    uint32_t *device;
    uint32_t *null_stream;
} stored_contexts;

/* Names of threads, of processes, or of an enum's values. */
typedef struct {
    table_rows rows;
    int64_t *id;
    uint32_t *name;
    uint32_t *label; /* Enums only. */
} stored_names;

typedef struct {
    stored_session session;
    stored_session_start session_start;
    stored_gpus gpus;
    stored_gpus early_gpus;
    stored_cuda_devices cuda_devices;
    stored_contexts contexts;
    stored_names thread_names;
    stored_names process_names;
    stored_names memory_kinds;
    stored_names copy_kinds;
    stored_kernels kernels;
    stored_copies copies;
    stored_memsets memsets;
    stored_graphs graphs;
    stored_calls api;
    stored_syncs syncs;
    stored_syncs event_records;
    stored_nvtx nvtx;
    stored_payload_schemas payload_schemas;
    stored_payload_entries payload_entries;
    stored_calls os_runtime;
    stored_calls profiler_overhead;
    stored_calls cuda_overhead;
    stored_diagnostics diagnostics;
    stored_samples samples;
    stored_frames sample_frames;
    stored_frames api_frames;
    stored_frames os_frames;
    stored_scheduling scheduling;
    stored_gpu_metrics gpu_metrics;
    stored_gpu_metric_names gpu_metric_names;
    stored_memory_usage memory_usage;
    trace_tables traces;
} stored_tables;

/* Loads the columns that are missing, in one pass. They never change afterwards. */
const stored_tables *nsys_stored(profile *capture, row_needs needs);

#define ROWS_SIFTED_COLUMNS (ROWS_NVTX | ROWS_NVTX_TEXT | ROWS_NVTX_END_THREAD)

/* The rows to keep of a batch that has those columns. Its texts cannot be read. */
typedef row_list nvtx_chooser(void *context, const stored_tables *batch, arena *memory);

typedef struct {
    stored_nvtx events; /* ROWS_NVTX and ROWS_NVTX_TEXT. */
    uint32_t *file_rows;
} sifted_nvtx;

/* The chosen rows, read without holding the others. NULL if nsys_stored has them all, with those columns. */
sifted_nvtx *nsys_sift_nvtx(profile *capture, arena *memory, nvtx_chooser *choose, void *context);

#endif
