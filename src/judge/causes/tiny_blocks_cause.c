/* Long kernels whose blocks have fewer threads than a warp, which is the least that an SM runs. */
#include "analysis/kernels/launch_shape.h"
#include "analysis/scope/scope_lookup.h"
#include "judge/stretches/kernel_time.h"
#include "locales/causes/tiny_blocks.h"

enum {
    WARP_THREADS = 32,
    LONG_KERNEL_NS = 20000, /* A shorter kernel is mostly the cost of starting one. */
};

static launch_shape shape_of(diagnosis *exam, const gpu_op *op)
{
    return launch_shape_of(scope_kernel_shape(exam->within, op));
}

/* One thread is right for a kernel that only waits. */
static bool only_waits(const char *name)
{
    static const char *const marks[] = {"spin_", "spinkernel", "sleep", "delay", "wait", "barrier", "signal"};
    bool waits = false;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        waits |= text_contains_folded(name, marks[i]);
    }
    return waits;
}

static void claim(diagnosis *exam, draft *found)
{
    kernel_pick *picks = picks_new(exam, found);
    for (size_t gpu = 0; gpu < exam->gpu_count; gpu++) {
        const scoped_gpu *on = &exam->within->gpus[gpu];
        for (size_t i = 0; i < on->ops.count; i++) {
            const gpu_op *op = on->ops.items[i];
            if (op->kind != OP_KERNEL || !op_is_compute(op) || op_duration(op) < LONG_KERNEL_NS) {
                continue;
            }
            launch_shape shape = shape_of(exam, op);
            if (shape.threads_per_block <= 0 || shape.threads_per_block >= WARP_THREADS ||
                only_waits(scope_text(exam->within, op->short_name))) {
                continue;
            }
            double used = (double)shape.threads_per_block / WARP_THREADS;
            if (shape.blocks > 0 && shape.blocks < on->device->sm_count) {
                used *= (double)shape.blocks / (double)on->device->sm_count;
            }
            pick_kernel(exam, picks, gpu, i, 1 - used);
        }
    }
    claim_picks(exam, found);
}

static void describe(diagnosis *exam, draft *found)
{
    const gpu_op *op = exam->within->gpus[draft_worst_gpu(exam, found)].ops.items[blame_picked(exam, found)];
    value_set_int(found->blanks, "threads", shape_of(exam, op).threads_per_block);
    found->weakness = MSG_TINY_BLOCKS_BASIS;
}

const cause_rule tiny_blocks_cause = {
    .id = MSG_TINY_BLOCKS,
    .subject = TOPIC_EFFICIENCY,
    .about = FOCUS_OCCUPANCY,
    .part = PART_COMPUTE,
    .standing = STANDING_MECHANISM + 1, /* Tensor cores are no use to a part of a warp. */
    .threshold_pct = PROBLEM_PCT,
    .needs = NEED_KERNEL_SHAPES,
    .claim = claim,
    .describe = describe,
};
