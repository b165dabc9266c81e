/* Stored tables of the tracers other than CUDA and NVTX. Their NEED_ bits are 32 to 55. */
#ifndef NSIFT_MODEL_TRACE_TABLES_H
#define NSIFT_MODEL_TRACE_TABLES_H

#include "model/table.h"

#define NEED_MPI NEED_BIT(32)

typedef struct {
    table_rows rows;
    int64_t *start_ns;
    int64_t *end_ns;
} stored_mpi_events;

typedef struct {
    stored_mpi_events mpi_collectives;
} trace_tables;

#endif
