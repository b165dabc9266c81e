/* Compute kernels that take longer beside communication than they do alone. */
#include "analysis/kernels/launch_shape.h"
#include "analysis/scope/scope_lookup.h"
#include "judge/cause.h"
#include "locales/causes/overlap_slowdown.h"

/* Executions that should do the same work: one name and grid, after the same kernel. */
typedef struct {
    uint32_t name;
    VECTOR(int64_t) alone_ns;
    VECTOR(int64_t) beside_ns;
    VECTOR(const gpu_op *) beside;
} like_kernels;

typedef VECTOR(like_kernels) like_list;

/* The kernel that loses most on a GPU. */
typedef struct {
    uint32_t name;
    int64_t lost_ns;
    int64_t alone_ns;
    int64_t beside_ns;
} slowed_kernel;

static int by_length(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return compare_i64(*(const int64_t *)a, *(const int64_t *)b);
}

static void add_execution(arena *memory, like_kernels *like, const gpu_op *op, int64_t overlap_ns)
{
    if (overlap_ns == 0) {
        VECTOR_PUSH(memory, like->alone_ns, op_duration(op));
    } else if (overlap_ns >= op_duration(op) / 2) {
        VECTOR_PUSH(memory, like->beside_ns, op_duration(op));
        VECTOR_PUSH(memory, like->beside, op);
    }
}

/* Kernels that share the GPU with other compute are left out: that slows them too. */
static like_list group_kernels(diagnosis *exam, size_t gpu)
{
    op_list ops = exam->within->gpus[gpu].ops;
    coverage communicating = coverage_of(exam->memory, budget_times(&exam->budgets[gpu], WHEN_COMMUNICATING));
    key_index keys = {.memory = exam->memory};
    like_list groups = {0};
    uint32_t former_name = NO_ID;
    int64_t busy_until_ns = INT64_MIN;
    for (size_t i = 0; i < ops.count; i++) {
        const gpu_op *op = ops.items[i];
        if (!op_is_compute(op)) {
            continue;
        }
        size_t next = i + 1;
        while (next < ops.count && !op_is_compute(ops.items[next])) {
            next++;
        }
        int64_t slack_ns = op_duration(op) / 10;
        if (op->kind == OP_KERNEL && busy_until_ns <= op->start_ns + slack_ns &&
            (next == ops.count || ops.items[next]->start_ns >= op->end_ns - slack_ns)) {
            int64_t blocks = launch_shape_of(scope_kernel_shape(exam->within, op)).blocks;
            uint32_t number = key_index_add(&keys, pack_ids(op->name, former_name), (uint64_t)blocks);
            if (number == groups.count) {
                VECTOR_PUSH(exam->memory, groups, (like_kernels){.name = op->name});
            }
            add_execution(exam->memory, &groups.items[number], op, coverage_within(&communicating, op_span(op)));
        }
        former_name = op->name;
        busy_until_ns = max_i64(busy_until_ns, op->end_ns);
    }
    return groups;
}

/* Fills in the two medians. False unless most runs beside communication are clearly slower than nearly all alone,
 * which a mix of problem sizes under one name would not be. */
static bool is_slowed(arena *memory, like_kernels *like, slowed_kernel *times)
{
    size_t alone = like->alone_ns.count;
    size_t beside = like->beside_ns.count;
    if (alone < ENOUGH_EVENTS || beside < ENOUGH_EVENTS) {
        return false;
    }
    sort_items(memory, like->alone_ns.items, alone, sizeof(int64_t), by_length, NULL);
    sort_items(memory, like->beside_ns.items, beside, sizeof(int64_t), by_length, NULL);
    times->alone_ns = like->alone_ns.items[alone / 2];
    times->beside_ns = like->beside_ns.items[beside / 2];
    return percent_of(times->beside_ns, like->alone_ns.items[alone * 9 / 10]) >= 100 + SLOWED_PCT;
}

static void claim_gpu(diagnosis *exam, draft *found, size_t gpu, slowed_kernel *worst)
{
    like_list groups = group_kernels(exam, gpu);
    VECTOR(interval) excess = {0};
    for (like_kernels *like = groups.items; like < groups.items + groups.count; like++) {
        slowed_kernel own = {.name = like->name};
        if (!is_slowed(exam->memory, like, &own)) {
            continue;
        }
        for (size_t i = 0; i < like->beside.count; i++) {
            const gpu_op *op = like->beside.items[i];
            interval late = interval_clip((interval){op->start_ns + own.alone_ns, op->end_ns}, exam->within->window);
            VECTOR_PUSH(exam->memory, excess, late);
            own.lost_ns += interval_length(late);
        }
        *worst = own.lost_ns > worst->lost_ns ? own : *worst;
    }
    claim_times(exam, found, gpu, intervals_from(exam->memory, excess.items, excess.count));
}

static void claim(diagnosis *exam, draft *found)
{
    slowed_kernel *worst = NEW_ARRAY(exam->memory, slowed_kernel, exam->gpu_count);
    found->notes = worst;
    for (size_t gpu = 0; gpu < exam->gpu_count; gpu++) {
        const gpu_budget *budget = &exam->budgets[gpu];
        if (window_pct(exam, ns_to_ms(budget->communication_ns - budget->exposed_comm_ns)) >= MINOR_PCT) {
            claim_gpu(exam, found, gpu, &worst[gpu]);
        }
    }
}

static void describe(diagnosis *exam, draft *found)
{
    const slowed_kernel *worst = (const slowed_kernel *)found->notes + draft_worst_gpu(exam, found);
    blame_kernel(exam, found, scope_text(exam->within, worst->name));
    value_set_ms(found->blanks, "alone_ms", worst->alone_ns);
    value_set_ms(found->blanks, "beside_ms", worst->beside_ns);
    found->weakness = MSG_OVERLAP_SLOWDOWN_BASIS;
}

const cause_rule overlap_slowdown_cause = {
    .id = MSG_OVERLAP_SLOWDOWN,
    .subject = TOPIC_COMMUNICATION,
    .part = PART_COMPUTE,
    .standing = STANDING_MECHANISM + 1, /* No change to the kernel itself would win this time back. */
    .threshold_pct = PROBLEM_PCT,
    .needs = NEED_KERNEL_SHAPES,
    .claim = claim,
    .describe = describe,
};
