/* Keeps the union's length as it stands before every few operations; a question goes on from the nearest such mark. */
#include "analysis/time/op_coverage.h"

#include "base/collections/search.h"
#include "base/threads/task.h"

enum {
    OPS_PER_MARK = 16
};

typedef struct {
    int64_t start_ns; /* Of its first operation. */
    union_meter before;
} coverage_mark;

struct op_coverage {
    const gpu_op *ops;
    row_list rows;
    coverage_mark *marks;
    size_t mark_count;
};

static void set_marks(void *coverages, size_t index, unsigned worker)
{
    (void)worker;
    op_coverage covered = ((const op_coverage *)coverages)[index];
    union_meter meter = NEW_UNION_METER;
    for (size_t i = 0; i < covered.rows.count; i++) {
        const gpu_op *op = &covered.ops[covered.rows.items[i]];
        if (i % OPS_PER_MARK == 0) {
            covered.marks[i / OPS_PER_MARK] = (coverage_mark){op->start_ns, meter};
        }
        union_meter_add(&meter, op_span(op));
    }
}

static const op_coverage *cover_groups(profile *capture, arena *memory, op_grouping group_of, size_t group_count)
{
    const op_table *ops = profile_ops(capture);
    row_buckets groups = ops_by_group(memory, ops, group_of, NULL, group_count);
    op_coverage *coverages = NEW_ARRAY(memory, op_coverage, group_count);
    for (size_t i = 0; i < group_count; i++) {
        row_list rows = bucket_list(groups, i);
        size_t mark_count = (rows.count + OPS_PER_MARK - 1) / OPS_PER_MARK;
        coverages[i] = (op_coverage){ops->items, rows, UNSET_ARRAY(memory, coverage_mark, mark_count), mark_count};
    }
    parallel_for(NULL, group_count, set_marks, coverages);
    return coverages;
}

static uint32_t computing_gpu(const gpu_op *op, const void *unused)
{
    (void)unused;
    return op_is_compute(op) ? op->gpu : NO_ID;
}

static const void *build_compute(profile *capture, arena *memory)
{
    return cover_groups(capture, memory, computing_gpu, profile_ops(capture)->gpu_count);
}

const op_coverage *profile_compute_coverage(profile *capture, uint32_t gpu)
{
    static const char key;
    return (const op_coverage *)profile_memo(capture, &key, build_compute) + gpu;
}

static uint32_t unless_communication(const gpu_op *op, const void *unused)
{
    (void)unused;
    return op_is_communication(op) ? NO_ID : 0;
}

static const void *build_work(profile *capture, arena *memory)
{
    return cover_groups(capture, memory, unless_communication, 1);
}

const op_coverage *profile_work_coverage(profile *capture)
{
    static const char key;
    return profile_memo(capture, &key, build_work);
}

static int64_t mark_start(const void *marks, size_t index)
{
    return ((const coverage_mark *)marks)[index].start_ns;
}

static int64_t covered_before(const op_coverage *covered, int64_t time_ns, size_t *near)
{
    *near = search_from(covered->marks, covered->mark_count, mark_start, time_ns, *near);
    if (*near == 0) {
        return 0;
    }
    union_meter meter = covered->marks[*near - 1].before;
    size_t end = min_size(*near * OPS_PER_MARK, covered->rows.count);
    for (size_t i = (*near - 1) * OPS_PER_MARK; i < end; i++) {
        const gpu_op *op = &covered->ops[covered->rows.items[i]];
        if (op->start_ns >= time_ns) {
            break;
        }
        union_meter_add(&meter, op_span(op));
    }
    /* All these began before the instant, so what they cover after it is one stretch. */
    return meter.length_ns - interval_length((interval){time_ns, meter.end_ns});
}

int64_t op_coverage_within(const op_coverage *covered, interval span, size_t *near)
{
    if (span.end_ns <= span.start_ns) {
        return 0;
    }
    int64_t earlier_ns = covered_before(covered, span.start_ns, near);
    return covered_before(covered, span.end_ns, near) - earlier_ns;
}
