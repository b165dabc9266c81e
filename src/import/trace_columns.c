/* NVIDIA's tables for the tracers other than CUDA and NVTX. */
#include "import/column_map.h"

static const column_mapping mpi_columns[] = {
    MAP_NUMBER(0, "start", stored_mpi_events, start_ns),
    MAP_NUMBER(0, "end", stored_mpi_events, end_ns),
    {0},
};

const table_mapping trace_table_mappings[] = {
    {NEED_MPI, "MPI_COLLECTIVES_EVENTS", offsetof(stored_tables, traces.mpi_collectives), mpi_columns},
    {0},
};
