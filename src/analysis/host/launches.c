/* Joins calls and GPU operations for the host-side skills. */
#include "analysis/host/launches.h"

#include <string.h>

uint32_t *new_unset_ids(arena *memory, size_t count)
{
    uint32_t *ids = UNSET_ARRAY(memory, uint32_t, count + 1);
    memset(ids, 0xff, count * sizeof *ids);
    ids[count] = 0;
    return ids;
}

static launch_list list_launches(scope *within, op_list ops)
{
    const call_table *calls = profile_calls(within->capture);
    arena *scratch = arena_new(within->memory);
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, ops.count);
    size_t count = 0;
    launch_list list = {0};
    for (size_t i = 0; i < ops.count; i++) {
        uint32_t call = scope_launch(within, ops.items[i]);
        if (call != NO_ID) {
            order[count++] = (keyed_row){call, (uint32_t)i};
        } else {
            list.unattributed_count++;
            list.unattributed_ns = add_saturating(list.unattributed_ns, op_duration(ops.items[i]));
        }
    }
    sort_keyed_rows(scratch, order, count);
    launch *items = NEW_ARRAY(within->memory, launch, count);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && order[i].key == order[i - 1].key) {
            items[list.count - 1].op_count++;
            continue;
        }
        uint32_t call = (uint32_t)order[i].key;
        const gpu_op *op = ops.items[order[i].row];
        items[list.count++] = (launch){call, 1, op, interval_length((interval){calls->end_ns[call], op->start_ns})};
    }
    list.items = items;
    arena_free(scratch);
    return list;
}

static const void *build_launches(scope *within)
{
    launch_list *lists = NEW_ARRAY(within->memory, launch_list, within->gpu_count);
    for (size_t g = 0; g < within->gpu_count; g++) {
        lists[g] = list_launches(within, within->gpus[g].ops);
    }
    return lists;
}

const launch_list *scope_launches(scope *within)
{
    static const char key = 0;
    return scope_memo(within, &key, build_launches);
}

uint32_t call_of_record(profile *capture, const sync_events *records, size_t row)
{
    uint32_t process = profile_find_process(capture, records->process[row]);
    return process == NO_ID ? NO_ID : profile_find_call(capture, process, records->correlation[row]);
}

/* A sync row's own device can be wrong, so its context decides. */
static void mark_synced_gpus(profile *capture, uint32_t *gpu_of_call)
{
    const sync_events *syncs = &profile_events(capture, NEED_SYNCS)->syncs;
    for (size_t row = 0; row < syncs->count; row++) {
        uint32_t call = call_of_record(capture, syncs, row);
        if (call != NO_ID && gpu_of_call[call] == NO_ID) {
            gpu_of_call[call] = profile_gpu_of_context(capture, syncs->process[row], syncs->context[row]);
        }
    }
}

static const void *build_call_gpus(profile *capture, arena *memory)
{
    const op_table *ops = profile_ops(capture);
    const call_table *calls = profile_calls(capture);
    const uint32_t *launches = profile_launches(capture);
    uint32_t *gpu_of_call = new_unset_ids(memory, calls->count);
    mark_synced_gpus(capture, gpu_of_call);
    uint32_t *first_of_process = new_unset_ids(memory, profile_process_count(capture));
    for (size_t i = ops->count; i-- > 0;) {
        first_of_process[ops->items[i].process] = ops->items[i].gpu;
        if (launches[i] != NO_ID) {
            gpu_of_call[launches[i]] = ops->items[i].gpu;
        }
    }
    /* Until a thread's first known GPU, that one is the best guess. */
    uint32_t *current = new_unset_ids(memory, profile_thread_count(capture));
    for (size_t call = calls->count; call-- > 0;) {
        if (gpu_of_call[call] != NO_ID) {
            current[calls->thread[call]] = gpu_of_call[call];
        }
    }
    for (size_t call = 0; call < calls->count; call++) {
        uint32_t thread = calls->thread[call];
        if (gpu_of_call[call] != NO_ID) {
            current[thread] = gpu_of_call[call];
        } else if (current[thread] == NO_ID) {
            current[thread] = first_of_process[profile_thread(capture, thread)->process];
        }
        gpu_of_call[call] = current[thread];
    }
    return gpu_of_call;
}

const uint32_t *profile_call_gpus(profile *capture)
{
    static const char key = 0;
    return profile_memo(capture, &key, build_call_gpus);
}

queue_waits queue_waits_of(arena *memory, const scope *within)
{
    const call_table *overhead = profile_overhead(within->capture);
    size_t thread_count = profile_thread_count(within->capture);
    queue_waits waits = {NEW_ARRAY(memory, coverage, thread_count), thread_count};
    for (size_t i = 0; i < overhead->count; i++) {
        if (overhead->kind[i] == CALL_QUEUE_FULL && overhead->thread[i] < thread_count) {
            intervals_append(memory, &waits.by_thread[overhead->thread[i]].set, call_span(overhead, i));
        }
    }
    for (size_t thread = 0; thread < thread_count; thread++) {
        if (waits.by_thread[thread].set.count > 0) {
            waits.by_thread[thread] = coverage_of(memory, waits.by_thread[thread].set);
        }
    }
    return waits;
}

int64_t queue_wait_during(const queue_waits *waits, uint32_t thread, interval span)
{
    if (thread >= waits->thread_count || waits->by_thread[thread].set.count == 0) {
        return 0;
    }
    return coverage_within(&waits->by_thread[thread], span);
}

thread_ref thread_ref_of(const scope *within, const scoped_gpu *gpu, uint32_t thread)
{
    const host_thread *owner = profile_thread(within->capture, thread);
    return (thread_ref){{gpu->device->number, scope_pid(within, owner->process)}, owner->tid, owner->name};
}
