/* Sorts groups by their labels, of which there can be millions. */
#include "base/threads/task.h"
#include "compat/grouping.h"

enum {
    KEY_BYTES = 7,
    MOST_GROUPS_IN_LABEL_ORDER = 50000,
};

/* The next bytes of a label as a number that sorts as they do. Its low byte is zero once the label has ended. */
static int64_t text_key(const unsigned char *at, size_t bytes_left)
{
    uint64_t word = (uint64_t)at[0] << 56 | (uint64_t)at[1] << 48 | (uint64_t)at[2] << 40 | (uint64_t)at[3] << 32 |
                    (uint64_t)at[4] << 24 | (uint64_t)at[5] << 16 | (uint64_t)at[6] << 8 | at[7];
    size_t past_end = 8 * (KEY_BYTES - min_size(bytes_left, KEY_BYTES));
    return (int64_t)(word >> 8 >> past_end << past_end);
}

/* Label i is the bytes from starts[i] up to starts[i + 1]. Eight spare bytes follow the last. */
typedef struct {
    const unsigned char *bytes;
    const size_t *starts;
} label_list;

typedef struct {
    size_t first;
    size_t count;
    size_t depth;
} text_run;

/* Keys the rows by their next bytes. True if they are all alike in these. */
static bool key_rows(label_list labels, keyed_row *rows, size_t count, size_t depth)
{
    enum {
        LOOK_AHEAD = 8
    };
    bool alike = true;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) {
            PREFETCH(labels.bytes + labels.starts[rows[i + LOOK_AHEAD].row] + depth);
        }
        size_t at = labels.starts[rows[i].row] + depth;
        rows[i].key = text_key(labels.bytes + at, labels.starts[rows[i].row + 1] - at);
        alike = alike && rows[i].key == rows[0].key;
    }
    return alike;
}

/* How many bytes from `depth` on all the labels share. Kernel and operator names share hundreds. */
static size_t shared_length(label_list labels, const keyed_row *rows, size_t count, size_t depth)
{
    const unsigned char *first = labels.bytes + labels.starts[rows[0].row] + depth;
    size_t shared = SIZE_MAX;
    for (size_t i = 0; i < count && shared > 0; i++) {
        size_t at = labels.starts[rows[i].row] + depth;
        shared = min_size(shared, labels.starts[rows[i].row + 1] - at);
        if (memcmp(first, labels.bytes + at, shared) != 0) {
            shared = 0;
            while (first[shared] == labels.bytes[at + shared]) {
                shared++;
            }
        }
    }
    return shared;
}

typedef VECTOR(text_run) run_stack;

typedef struct {
    label_list labels;
    keyed_row *order;
    uint32_t *ranks;
    arena *scratch;
    run_stack runs;
} ranking;

/* One pass of a radix sort from the first byte: ranks what it tells apart, and adds the rest to the runs. */
static void split_run(ranking *work, text_run run)
{
    keyed_row *rows = work->order + run.first;
    if (key_rows(work->labels, rows, run.count, run.depth) && run.count > 1) {
        run.depth += shared_length(work->labels, rows, run.count, run.depth);
        key_rows(work->labels, rows, run.count, run.depth);
    }
    sort_keyed_rows(work->scratch, rows, run.count);
    for (size_t from = 0, to = 0; from < run.count; from = to) {
        while (to < run.count && rows[to].key == rows[from].key) {
            to++;
        }
        if (to - from > 1 && (rows[from].key & 0xff) != 0) {
            VECTOR_PUSH(work->scratch, work->runs, (text_run){run.first + from, to - from, run.depth + KEY_BYTES});
            continue;
        }
        for (size_t i = from; i < to; i++) {
            work->ranks[rows[i].row] = (uint32_t)(run.first + from);
        }
    }
}

static void finish_run(void *context, size_t index, unsigned worker)
{
    (void)worker;
    ranking work = *(const ranking *)context;
    text_run whole = work.runs.items[index];
    work.scratch = arena_new(work.scratch);
    work.runs = (run_stack){0};
    split_run(&work, whole);
    if (whole.count > ROWS_PER_SPAN) {
        parallel_for(NULL, work.runs.count, finish_run, &work);
        work.runs.count = 0;
    }
    while (work.runs.count > 0) {
        work.runs.count--;
        split_run(&work, work.runs.items[work.runs.count]);
    }
    arena_free(work.scratch);
}

uint32_t *rank_labels(const grouping *groups, label_writer *write_label, const void *state)
{
    size_t count = groups->keys.count;
    arena *scratch = arena_new(groups->memory);
    writer *labels = writer_to_memory(scratch);
    size_t *starts = NEW_ARRAY(scratch, size_t, count + 1);
    keyed_row *order = UNSET_ARRAY(scratch, keyed_row, count);
    for (size_t group = 0; group < count; group++) {
        write_label(labels, state, groups->keys.items[group]);
        starts[group + 1] = labels->length;
        order[group].row = (uint32_t)group;
    }
    write_repeated(labels, " ", KEY_BYTES + 1);
    ranking work = {
        {(const unsigned char *)labels->data, starts}, order, NEW_ARRAY(groups->memory, uint32_t, count), scratch};
    VECTOR_PUSH(scratch, work.runs, (text_run){0, count, 0});
    finish_run(&work, 0, 0);
    arena_free(scratch);
    return work.ranks;
}

row_order groups_by_label(const grouping *groups, label_writer *write_label, const void *state)
{
    size_t count = groups->keys.count;
    row_order order = {UNSET_ARRAY(groups->memory, keyed_row, count), count, count};
    const uint32_t *ranks = count <= MOST_GROUPS_IN_LABEL_ORDER ? rank_labels(groups, write_label, state) : NULL;
    for (size_t group = 0; group < count; group++) {
        order.items[group] = (keyed_row){ranks ? ranks[group] : 0, (uint32_t)group};
    }
    if (ranks) {
        sort_keyed_rows(groups->memory, order.items, count);
    }
    return order;
}
