/* Inside the importer: from NVIDIA's rows to the model's events. Arrays are handed over, or rewritten in place. */
#ifndef NSIFT_IMPORT_NSYS_TO_MODEL_H
#define NSIFT_IMPORT_NSYS_TO_MODEL_H

#include "import/nsys/loader.h"

/* The functions of a profile_loader. Their context is a row_loader. */
void nsys_load_ops(void *context, const load_request *asked, op_events by_kind[OP_KIND_COUNT]);
call_events nsys_load_calls(void *context, const load_request *asked);
range_events nsys_load_ranges(void *context, const load_request *asked);
bool nsys_stream_ranges(void *context, const load_request *asked, range_sink sink);
void nsys_load_events(void *context, const load_request *asked, event_tables *events);
void nsys_describe_gpu(void *context, int64_t process, uint32_t number, gpu_device *device);

/* Indexes the loader's `target` for nsys_describe_gpu. */
void nsys_index_gpus(row_loader *loader);

/* By the file's code. Its own enum tables win over the usual numbering. */
typedef struct {
    uint8_t direction[UINT8_MAX + 1]; /* copy_direction */
    uint8_t memory[UINT8_MAX + 1];    /* memory_kind */
} copy_kinds;

copy_kinds nsys_copy_kinds(const row_loader *loader);

/* Rewrites a column of codes as their meanings, and returns it. */
uint8_t *nsys_recode(uint8_t *codes, size_t count, const uint8_t meanings[UINT8_MAX + 1]);

/* The call chains in a table of frames; NULL if it is empty. With `wanted`, any others may be missing or cut short. */
typedef struct chain_reader chain_reader;
chain_reader *nsys_read_chains(row_loader *loader, const load_request *asked, row_needs table, const id_range *wanted);

/* The stacks of the events whose ids of call chains are given. `of_event` comes from `column_memory`. */
event_stacks nsys_stacks(const load_request *asked, const chain_reader *reader, const int64_t *chains, size_t count,
                         arena *column_memory);

/* The rows that have a payload. Noted as the ranges are read, and set in the loader once all have been, they spare
 * nsys_payloads a pass over the table. */
typedef struct payload_list payload_list;

/* Adds the next rows, read with ROWS_NVTX_PAYLOADS, to a list or to NULL. */
payload_list *nsys_note_payloads(row_loader *loader, payload_list *list, const stored_nvtx *nvtx);
argument_table nsys_payloads(row_loader *loader, const load_request *asked, const stored_tables *stored);
argument_table nsys_operator_arguments(row_loader *loader, const load_request *asked);

/* Merging a job's files renumbers their strings, but not the handles inside their payloads. */
bool nsys_resolves_handles(const load_request *asked);

/* By NVTX row: the stacks of the marks that are Python samples. `stored` has ROWS_NVTX_SCHEMAS. */
event_stacks nsys_python_stacks(row_loader *loader, const load_request *asked, const stored_tables *stored);

#endif
