/* GPU operations and the GPUs they ran on: kernels, copies, memsets and whole graphs, checked and in time order. */
#ifndef NSIFT_MODEL_OPS_H
#define NSIFT_MODEL_OPS_H

#include "base/collections/hash.h"
#include "base/collections/interval.h"
#include "base/collections/sort.h"
#include "model/kernel_class.h"
#include "model/table.h"

typedef enum {
    OP_KERNEL,
    OP_COPY,
    OP_MEMSET,
    OP_GRAPH, /* A graph traced as a whole: busy, with unknown content. It counts as compute. */
    OP_KIND_COUNT,
} op_kind;

typedef enum {
    COPY_OTHER,
    COPY_HOST_TO_DEVICE,
    COPY_DEVICE_TO_HOST,
    COPY_DEVICE_TO_DEVICE,
    COPY_HOST_TO_HOST,
    COPY_PEER_TO_PEER,
    COPY_UNIFIED_TO_DEVICE,
    COPY_UNIFIED_TO_HOST,
    COPY_UNIFIED_BETWEEN_DEVICES,
    COPY_DIRECTION_COUNT,
} copy_direction;

typedef enum {
    MEMORY_UNKNOWN,
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE,
    MEMORY_MANAGED,
} memory_kind;

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    int64_t size_bytes;  /* Copies and memsets; otherwise 0. */
    uint32_t name;       /* Never NO_ID; copies read "[copy H2D]". */
    uint32_t short_name; /* Never NO_ID. */
    uint32_t gpu;        /* Into op_table.gpus. */
    uint32_t process;    /* Into the profile's processes. */
    uint32_t stream;     /* Into op_table.streams. */
    uint32_t correlation;
    uint32_t source_row; /* Among the importer's events of its kind. */
    uint8_t kind;        /* op_kind */
    union {
        struct {
            uint8_t category;   /* Kernels: kernel_class. Read it only after checking `kind`. */
            uint8_t collective; /* Kernels: collective_kind. */
        };
        struct {
            uint8_t direction;     /* Copies: copy_direction. */
            uint8_t source_memory; /* Copies: memory_kind. */
            uint8_t target_memory;
        };
    };
} gpu_op;

/* How a kernel was launched. What the capture lacks is NO_ID. */
typedef struct {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t registers_per_thread;
    uint32_t static_shared_bytes;
    uint32_t dynamic_shared_bytes;
} kernel_shape;

/* A physical GPU that did work. Facts that the capture lacks are NULL or NO_VALUE. */
typedef struct {
    uint32_t number;        /* What users see and type. */
    uint32_t only_process;  /* Set when `number` alone does not identify it (see gpu_numbering), else NO_ID. */
    uint32_t machine_index; /* The machine's own number for it, or NO_ID. */
    uint32_t machine;
    const char *name;
    const char *chip;
    const char *uuid;
    int64_t memory_bytes;
    int64_t memory_bytes_per_s; /* As recorded, which can be far too low: see arithmetic_intensity. */
    int64_t cache_bytes;        /* L2 */
    int64_t clock_hz;
    int64_t sm_count;
    int64_t compute_major;
    int64_t compute_minor;
    int64_t threads_per_warp;
    int64_t max_warps_per_sm;
    int64_t max_blocks_per_sm;
    int64_t max_registers_per_sm;
    int64_t max_shared_bytes_per_sm;
} gpu_device;

typedef enum {
    NUMBERED_AS_CUDA,    /* The deviceId that nsys prints. */
    NUMBERED_AS_MACHINE, /* Processes gave one number to different GPUs. */
    NUMBERED_IN_ORDER,   /* GPUs of several machines. */
    NUMBERED_BY_PROCESS, /* Processes share a number and nothing says which GPU each meant; they are kept apart. */
} gpu_numbering;

/* Stream ids repeat between processes and contexts; this does not. */
typedef struct {
    uint32_t id;
    uint32_t context;
    uint32_t gpu;
    uint32_t process;
    uint32_t cuda_device;
} gpu_stream;

typedef struct {
    const gpu_op *items; /* By start; ties keep the order of kind and file. */
    size_t count;
    size_t count_by_kind[OP_KIND_COUNT];
    size_t rejected_by_kind[OP_KIND_COUNT];
    size_t rejected;        /* Rows that end before they start, have both times zero, or lack a time. */
    interval span;          /* From the first start to the last end. */
    const gpu_device *gpus; /* By number. */
    size_t gpu_count;
    gpu_numbering numbering;
    const gpu_stream *streams;
    size_t stream_count;
    key_index places; /* For profile_gpu_of_context and profile_gpu_of_device. */
    const uint32_t *gpu_of_place;
} op_table;

static inline interval op_span(const gpu_op *op)
{
    return (interval){op->start_ns, op->end_ns};
}

static inline int64_t op_duration(const gpu_op *op)
{
    return op->end_ns - op->start_ns;
}

static inline bool op_is_communication(const gpu_op *op)
{
    return op->kind == OP_KERNEL && op->category == CLASS_COMMUNICATION;
}

static inline bool op_is_compute(const gpu_op *op)
{
    return op->kind == OP_GRAPH || (op->kind == OP_KERNEL && op->category != CLASS_COMMUNICATION);
}

static inline bool op_is_transfer(const gpu_op *op)
{
    return op->kind == OP_COPY || op->kind == OP_MEMSET;
}

/* An operation's group, or NO_ID to leave it out. Called on any thread. */
typedef uint32_t (*op_grouping)(const gpu_op *op, const void *context);

row_buckets ops_by_group(arena *memory, const op_table *ops, op_grouping group_of, const void *context,
                         size_t group_count);

/* The host's side of a copy; MEMORY_DEVICE when it has none. */
memory_kind copy_host_memory(const gpu_op *copy);

const char *op_kind_name(op_kind kind);
const char *copy_direction_name(copy_direction direction);
const char *memory_kind_name(memory_kind kind);

#endif
