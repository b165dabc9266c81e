/* NVIDIA's tables for CUDA, NVTX, the OS and the machine.
 *
 * Reading another column takes a field in stored.h and a line here; the to_*.c files hand columns to the model.
 * Calls of traced libraries, today MPI and the video engines, form one table, which another library joins in
 * to_calls.c. */
#include "import/nsys/column_map.h"

// clang-format off
#define MAP_GPU_COLUMNS(origin, table) \
    MAP_NUMBER(origin, "globalPid", table, gpu.global_pid), \
    MAP_NUMBER(origin, "correlationId", table, gpu.correlation), \
    MAP_NUMBER(origin, "deviceId", table, gpu.device), \
    MAP_NUMBER(origin, "contextId", table, gpu.context), \
    MAP_NUMBER(origin, "streamId", table, gpu.stream), \
    MAP_NUMBER(0, "start", table, gpu.start_ns), \
    MAP_NUMBER(0, "end", table, gpu.end_ns)

#define MAP_CALL_COLUMNS(origin) \
    MAP_NUMBER(0, "start", stored_calls, start_ns), \
    MAP_NUMBER(0, "end", stored_calls, end_ns), \
    MAP_STRING_ID(0, "nameId", stored_calls, name), \
    MAP_NUMBER(origin, "globalTid", stored_calls, global_tid)

#define SHAPE (ROWS_KERNEL_CONFIG | ROWS_KERNEL_SHAPES)

static const column_mapping kernel_columns[] = {
    MAP_GPU_COLUMNS(ROWS_KERNEL_ORIGIN, stored_kernels),
    MAP_STRING_ID(0, "demangledName", stored_kernels, name),
    MAP_STRING_ID(0, "shortName", stored_kernels, short_name),
    MAP_STRING_ID(ROWS_KERNEL_MANGLED, "mangledName", stored_kernels, mangled_name),
    MAP_NUMBER(SHAPE, "gridX", stored_kernels, grid[0]),
    MAP_NUMBER(SHAPE, "gridY", stored_kernels, grid[1]),
    MAP_NUMBER(SHAPE, "gridZ", stored_kernels, grid[2]),
    MAP_NUMBER(SHAPE, "blockX", stored_kernels, block[0]),
    MAP_NUMBER(SHAPE, "blockY", stored_kernels, block[1]),
    MAP_NUMBER(SHAPE, "blockZ", stored_kernels, block[2]),
    MAP_NUMBER(SHAPE, "registersPerThread", stored_kernels, registers_per_thread),
    MAP_NUMBER(SHAPE, "staticSharedMemory", stored_kernels, static_shared_bytes),
    MAP_NUMBER(SHAPE, "dynamicSharedMemory", stored_kernels, dynamic_shared_bytes),
    MAP_NUMBER(ROWS_KERNEL_CONFIG, "sharedMemoryExecuted", stored_kernels, executed_shared_bytes),
    MAP_NUMBER(ROWS_KERNEL_CONFIG, "localMemoryPerThread", stored_kernels, local_bytes_per_thread),
    MAP_NUMBER(ROWS_KERNEL_CONFIG, "greenContextId", stored_kernels, green_context),
    MAP_NUMBER(ROWS_KERNEL_CONFIG, "graphId", stored_kernels, graph),
    MAP_NUMBER(ROWS_KERNEL_CONFIG | ROWS_GRAPH_IDS, "graphNodeId", stored_kernels, graph_node),
    {0},
};

static const column_mapping copy_columns[] = {
    MAP_GPU_COLUMNS(0, stored_copies),
    MAP_NUMBER(0, "bytes", stored_copies, size_bytes),
    MAP_NUMBER(0, "copyKind", stored_copies, copy_kind),
    MAP_NUMBER(0, "srcKind", stored_copies, source_kind),
    MAP_NUMBER(0, "dstKind", stored_copies, target_kind),
    MAP_NUMBER(ROWS_COPY_DETAIL, "greenContextId", stored_copies, green_context),
    MAP_NUMBER(ROWS_COPY_DETAIL, "srcDeviceId", stored_copies, source_device),
    MAP_NUMBER(ROWS_COPY_DETAIL, "dstDeviceId", stored_copies, target_device),
    MAP_NUMBER(ROWS_COPY_DETAIL | ROWS_MIGRATIONS, "migrationCause", stored_copies, migration_cause),
    MAP_NUMBER(ROWS_COPY_DETAIL, "copyCount", stored_copies, copy_count),
    MAP_NUMBER(ROWS_COPY_DETAIL | ROWS_MIGRATIONS, "virtualAddress", stored_copies, address),
    MAP_NUMBER(ROWS_COPY_DETAIL | ROWS_GRAPH_IDS, "graphNodeId", stored_copies, graph_node),
    {0},
};

static const column_mapping memset_columns[] = {
    MAP_GPU_COLUMNS(0, stored_memsets),
    MAP_NUMBER(0, "bytes", stored_memsets, size_bytes),
    MAP_NUMBER(0, "memKind", stored_memsets, memory_kind),
    MAP_NUMBER(0, "greenContextId", stored_memsets, green_context),
    MAP_NUMBER(ROWS_MEMSETS | ROWS_GRAPH_IDS, "graphNodeId", stored_memsets, graph_node),
    {0},
};

static const column_mapping graph_columns[] = {
    MAP_GPU_COLUMNS(0, stored_graphs),
    MAP_NUMBER(ROWS_GRAPHS | ROWS_GRAPH_IDS, "graphId", stored_graphs, graph),
    MAP_NUMBER(0, "graphExecId", stored_graphs, executable),
    {0},
};

static const column_mapping sync_columns[] = {
    MAP_GPU_COLUMNS(ROWS_SYNCS | ROWS_SYNC_TARGETS, stored_syncs),
    MAP_NUMBER(0, "syncType", stored_syncs, sync_type),
    MAP_NUMBER(ROWS_SYNCS | ROWS_SYNC_TARGETS, "eventId", stored_syncs, event),
    MAP_NUMBER(0, "eventSyncId", stored_syncs, event_sync),
    {0},
};

static const column_mapping api_columns[] = {
    MAP_CALL_COLUMNS(ROWS_API_ORIGIN),
    MAP_NUMBER(ROWS_API_ORIGIN, "correlationId", stored_calls, correlation),
    MAP_NUMBER(ROWS_API_RESULTS, "returnValue", stored_calls, return_value),
    MAP_NUMBER(ROWS_API_CHAINS, "callchainId", stored_calls, chain),
    {0},
};

static const column_mapping os_call_columns[] = {
    MAP_CALL_COLUMNS(0),
    MAP_NUMBER(0, "eventClass", stored_calls, event_class),
    MAP_NUMBER(ROWS_OS_CHAINS, "callchainId", stored_calls, chain),
    {0},
};

static const column_mapping overhead_columns[] = {
    MAP_CALL_COLUMNS(0),
    {0},
};

static const column_mapping nvtx_columns[] = {
    MAP_NUMBER(0, "start", stored_nvtx, start_ns),
    MAP_NUMBER(0, "end", stored_nvtx, end_ns),
    MAP_NUMBER(0, "globalTid", stored_nvtx, global_tid),
    MAP_NUMBER(0, "eventType", stored_nvtx, event_type),
    MAP_NUMBER(ROWS_NVTX | ROWS_NVTX_PAYLOADS, "domainId", stored_nvtx, domain),
    MAP_STRING_ID(ROWS_NVTX_TEXT | ROWS_NVTX_LABEL, "textId", stored_nvtx, registered_text),
    MAP_TEXT(ROWS_NVTX_TEXT, "text", stored_nvtx, text),
    {ROWS_NVTX_LABEL, "text", COLUMN_LABEL, false, offsetof(stored_nvtx, label)},
    MAP_NUMBER(ROWS_NVTX_END_THREAD, "endGlobalTid", stored_nvtx, end_global_tid),
    MAP_NUMBER(ROWS_NVTX_DETAIL, "rangeId", stored_nvtx, range_id),
    MAP_NUMBER(ROWS_NVTX_DETAIL, "category", stored_nvtx, category),
    MAP_TEXT(ROWS_NVTX_PAYLOADS, "binaryData", stored_nvtx, binary_payload),
    MAP_TEXT(ROWS_NVTX_DETAIL, "jsonText", stored_nvtx, json_payload),
    MAP_STRING_ID(ROWS_NVTX_DETAIL, "jsonTextId", stored_nvtx, registered_json_payload),
    {0},
};

static const column_mapping payload_schema_columns[] = {
    MAP_NUMBER(0, "domainId", stored_payload_schemas, domain),
    MAP_NUMBER(0, "schemaId", stored_payload_schemas, schema),
    MAP_TEXT(0, "name", stored_payload_schemas, name),
    MAP_NUMBER(0, "payloadSize", stored_payload_schemas, payload_bytes),
    {0},
};

static const column_mapping payload_entry_columns[] = {
    MAP_NUMBER(0, "domainId", stored_payload_entries, domain),
    MAP_NUMBER(0, "schemaId", stored_payload_entries, schema),
    MAP_NUMBER(0, "idx", stored_payload_entries, position),
    MAP_NUMBER(0, "type", stored_payload_entries, type),
    MAP_TEXT(0, "name", stored_payload_entries, name),
    MAP_NUMBER(0, "offset", stored_payload_entries, offset),
    {0},
};

static const column_mapping diagnostic_columns[] = {
    MAP_NUMBER(0, "timestamp", stored_diagnostics, time_ns),
    MAP_NUMBER(0, "severity", stored_diagnostics, severity),
    MAP_TEXT(0, "text", stored_diagnostics, text),
    MAP_NUMBER(0, "globalPid", stored_diagnostics, global_pid),
    {0},
};

static const column_mapping sample_columns[] = {
    MAP_NUMBER(ROWS_SAMPLE_IDS, "id", stored_samples, id),
    MAP_NUMBER(0, "start", stored_samples, time_ns),
    MAP_NUMBER(0, "globalTid", stored_samples, global_tid),
    MAP_NUMBER(0, "cpu", stored_samples, cpu),
    MAP_NUMBER(0, "threadState", stored_samples, thread_state),
    MAP_NUMBER(0, "cpuCycles", stored_samples, cycles),
    {0},
};

static const column_mapping frame_columns[] = {
    MAP_NUMBER(0, "id", stored_frames, chain),
    MAP_NUMBER(0, "stackDepth", stored_frames, depth),
    MAP_STRING_ID(0, "symbol", stored_frames, symbol),
    MAP_STRING_ID(0, "module", stored_frames, module),
    MAP_NUMBER(0, "unresolved", stored_frames, unresolved),
    {0},
};

static const column_mapping scheduling_columns[] = {
    MAP_NUMBER(0, "start", stored_scheduling, time_ns),
    MAP_NUMBER(0, "globalTid", stored_scheduling, global_tid),
    MAP_NUMBER(0, "cpu", stored_scheduling, cpu),
    MAP_NUMBER(0, "isSchedIn", stored_scheduling, scheduled_in),
    {0},
};

static const column_mapping gpu_metric_columns[] = {
    MAP_NUMBER(0, "timestamp", stored_gpu_metrics, time_ns),
    MAP_NUMBER(0, "typeId", stored_gpu_metrics, type),
    MAP_NUMBER(0, "metricId", stored_gpu_metrics, metric),
    MAP_NUMBER(0, "value", stored_gpu_metrics, reading),
    {0},
};

static const column_mapping gpu_metric_name_columns[] = {
    MAP_NUMBER(0, "typeId", stored_gpu_metric_names, type),
    MAP_NUMBER(0, "metricId", stored_gpu_metric_names, metric),
    MAP_TEXT(0, "metricName", stored_gpu_metric_names, name),
    {0},
};

static const column_mapping memory_usage_columns[] = {
    MAP_NUMBER(0, "start", stored_memory_usage, time_ns),
    MAP_NUMBER(0, "globalPid", stored_memory_usage, global_pid),
    MAP_NUMBER(0, "correlationId", stored_memory_usage, correlation),
    MAP_NUMBER(0, "deviceId", stored_memory_usage, device),
    MAP_NUMBER(0, "contextId", stored_memory_usage, context),
    MAP_NUMBER(0, "address", stored_memory_usage, address),
    MAP_NUMBER(0, "bytes", stored_memory_usage, size_bytes),
    MAP_NUMBER(0, "memKind", stored_memory_usage, memory_kind),
    MAP_NUMBER(0, "memoryOperationType", stored_memory_usage, operation),
    {0},
};

static const column_mapping session_columns[] = {
    MAP_NUMBER(0, "duration", stored_session, duration_ns),
    MAP_NUMBER(0, "startTime", stored_session, clock_start_ns),
    {0},
};

static const column_mapping session_start_columns[] = {
    MAP_NUMBER(0, "utcEpochNs", stored_session_start, utc_ns),
    {0},
};

static const column_mapping gpu_columns_since_2021[] = {
    MAP_NUMBER(0, "vmId", stored_gpus, machine_id),
    MAP_NUMBER(0, "id", stored_gpus, id),
    MAP_NUMBER(0, "cuDevice", stored_gpus, cuda_device),
    MAP_TEXT(0, "name", stored_gpus, name),
    MAP_TEXT(0, "chipName", stored_gpus, chip),
    MAP_TEXT(0, "uuid", stored_gpus, uuid),
    MAP_TEXT(0, "busLocation", stored_gpus, bus),
    MAP_NUMBER(0, "totalMemory", stored_gpus, memory_bytes),
    MAP_NUMBER(0, "memoryBandwidth", stored_gpus, memory_bytes_per_s),
    MAP_NUMBER(0, "l2CacheSize", stored_gpus, cache_bytes),
    MAP_NUMBER(0, "clockRate", stored_gpus, clock_hz),
    MAP_NUMBER(0, "smCount", stored_gpus, sm_count),
    MAP_NUMBER(0, "computeMajor", stored_gpus, compute_major),
    MAP_NUMBER(0, "computeMinor", stored_gpus, compute_minor),
    MAP_NUMBER(0, "threadsPerWarp", stored_gpus, threads_per_warp),
    MAP_NUMBER(0, "maxWarpsPerSm", stored_gpus, max_warps_per_sm),
    MAP_NUMBER(0, "maxBlocksPerSm", stored_gpus, max_blocks_per_sm),
    MAP_NUMBER(0, "maxRegistersPerSm", stored_gpus, max_registers_per_sm),
    MAP_NUMBER(0, "maxShmemPerSm", stored_gpus, max_shared_bytes_per_sm),
    {0},
};

/* Memory size, bandwidth and clock are left out: these exports hold them in other units, or overflowed. */
static const column_mapping gpu_columns_of_2020[] = {
    MAP_NUMBER(0, "vmId", stored_gpus, machine_id),
    MAP_NUMBER(0, "deviceId", stored_gpus, cuda_device),
    MAP_NUMBER(0, "pid", stored_gpus, pid),
    MAP_TEXT(0, "name", stored_gpus, name),
    MAP_TEXT(0, "pciBusId", stored_gpus, bus),
    MAP_NUMBER(0, "numMultiprocessors", stored_gpus, sm_count),
    MAP_NUMBER(0, "computeCapabilityMajor", stored_gpus, compute_major),
    MAP_NUMBER(0, "computeCapabilityMinor", stored_gpus, compute_minor),
    MAP_NUMBER(0, "numThreadsPerWarp", stored_gpus, threads_per_warp),
    MAP_NUMBER(0, "maxWarpsPerMultiprocessor", stored_gpus, max_warps_per_sm),
    MAP_NUMBER(0, "maxBlocksPerMultiprocessor", stored_gpus, max_blocks_per_sm),
    MAP_NUMBER(0, "maxRegistersPerMultiprocessor", stored_gpus, max_registers_per_sm),
    MAP_NUMBER(0, "maxSharedMemoryPerMultiprocessor", stored_gpus, max_shared_bytes_per_sm),
    {0},
};

static const column_mapping cuda_device_columns[] = {
    MAP_NUMBER(0, "vmId", stored_cuda_devices, machine_id),
    MAP_NUMBER(0, "pid", stored_cuda_devices, pid),
    MAP_NUMBER(0, "cudaId", stored_cuda_devices, cuda_device),
    MAP_NUMBER(0, "gpuId", stored_cuda_devices, gpu),
    {0},
};

static const column_mapping context_columns[] = {
    MAP_NUMBER(0, "processId", stored_contexts, pid),
    MAP_NUMBER(0, "contextId", stored_contexts, context),
    MAP_NUMBER(0, "deviceId", stored_contexts, device),
    MAP_NUMBER(0, "nullStreamId", stored_contexts, null_stream),
    {0},
};

static const column_mapping thread_name_columns[] = {
    MAP_NUMBER(0, "globalTid", stored_names, id),
    MAP_STRING_ID(0, "nameId", stored_names, name),
    {0},
};

static const column_mapping process_name_columns[] = {
    MAP_NUMBER(0, "globalPid", stored_names, id),
    MAP_TEXT(0, "name", stored_names, name),
    {0},
};

static const column_mapping enum_columns[] = {
    MAP_NUMBER(0, "id", stored_names, id),
    MAP_TEXT(0, "name", stored_names, name),
    MAP_TEXT(0, "label", stored_names, label),
    {0},
};

#define AT(table) offsetof(stored_tables, table)

const table_mapping core_table_mappings[] = {
    {ROWS_TARGET, "ANALYSIS_DETAILS", AT(session), session_columns},
    {ROWS_TARGET, "TARGET_INFO_SESSION_START_TIME", AT(session_start), session_start_columns},
    {ROWS_TARGET, "TARGET_INFO_GPU", AT(gpus), gpu_columns_since_2021},
    {ROWS_TARGET, "TARGET_INFO_CUDA_GPU", AT(early_gpus), gpu_columns_of_2020},
    {ROWS_TARGET, "TARGET_INFO_CUDA_DEVICE", AT(cuda_devices), cuda_device_columns},
    {ROWS_TARGET, "TARGET_INFO_CUDA_CONTEXT_INFO", AT(contexts), context_columns},
    {ROWS_TARGET, "ThreadNames", AT(thread_names), thread_name_columns},
    {ROWS_TARGET, "PROCESSES", AT(process_names), process_name_columns},
    {ROWS_TARGET, "ENUM_CUDA_MEM_KIND", AT(memory_kinds), enum_columns},
    {ROWS_TARGET, "ENUM_CUDA_MEMCPY_OPER", AT(copy_kinds), enum_columns},
    {ROWS_KERNELS, "CUPTI_ACTIVITY_KIND_KERNEL", AT(kernels), kernel_columns},
    {ROWS_COPIES, "CUPTI_ACTIVITY_KIND_MEMCPY", AT(copies), copy_columns},
    {ROWS_MEMSETS, "CUPTI_ACTIVITY_KIND_MEMSET", AT(memsets), memset_columns},
    {ROWS_GRAPHS, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", AT(graphs), graph_columns},
    {ROWS_API, "CUPTI_ACTIVITY_KIND_RUNTIME", AT(api), api_columns},
    {ROWS_SYNCS, "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", AT(syncs), sync_columns},
    {ROWS_SYNCS, "CUPTI_ACTIVITY_KIND_CUDA_EVENT", AT(event_records), sync_columns},
    {ROWS_NVTX, "NVTX_EVENTS", AT(nvtx), nvtx_columns},
    {ROWS_NVTX_SCHEMAS, "NVTX_PAYLOAD_SCHEMAS", AT(payload_schemas), payload_schema_columns},
    {ROWS_NVTX_SCHEMAS, "NVTX_PAYLOAD_SCHEMA_ENTRIES", AT(payload_entries), payload_entry_columns},
    {ROWS_OS_RUNTIME, "OSRT_API", AT(os_runtime), os_call_columns},
    {ROWS_OVERHEAD, "PROFILER_OVERHEAD", AT(profiler_overhead), overhead_columns},
    {ROWS_OVERHEAD, "CUPTI_ACTIVITY_KIND_OVERHEAD", AT(cuda_overhead), overhead_columns},
    {ROWS_DIAGNOSTICS, "DIAGNOSTIC_EVENT", AT(diagnostics), diagnostic_columns},
    {ROWS_SAMPLES, "COMPOSITE_EVENTS", AT(samples), sample_columns},
    {ROWS_SAMPLE_FRAMES, "SAMPLING_CALLCHAINS", AT(sample_frames), frame_columns},
    {ROWS_API_FRAMES, "CUDA_CALLCHAINS", AT(api_frames), frame_columns},
    {ROWS_OS_FRAMES, "OSRT_CALLCHAINS", AT(os_frames), frame_columns},
    {ROWS_SCHEDULING, "SCHED_EVENTS", AT(scheduling), scheduling_columns},
    {ROWS_GPU_METRICS, "GPU_METRICS", AT(gpu_metrics), gpu_metric_columns},
    {ROWS_GPU_METRICS, "TARGET_INFO_GPU_METRICS", AT(gpu_metric_names), gpu_metric_name_columns},
    {ROWS_MEMORY_USAGE, "CUDA_GPU_MEMORY_USAGE_EVENTS", AT(memory_usage), memory_usage_columns},
    {0},
};
// clang-format on
