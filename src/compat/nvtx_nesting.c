/* Nests ranges by containment alone, whatever their domain or style, even where they cross. */
#include "base/threads/task.h"
#include "compat/nvtx.h"

typedef struct {
    interval span;
    uint32_t place;    /* In the tree's rows. */
    uint32_t end_rank; /* Among its thread's, from 1 for the latest. */
} nested_range;

/* The shortest of some ranges; ties go to the first in the file. */
typedef struct {
    uint64_t length_ns;
    uint32_t place;
} candidate;

static bool is_tighter(candidate a, candidate b)
{
    return a.length_ns < b.length_ns || (a.length_ns == b.length_ns && a.place < b.place);
}

static bool same_span(const nested_range *a, const nested_range *b)
{
    return a->span.start_ns == b->span.start_ns && a->span.end_ns == b->span.end_ns;
}

/* A thread's ranges by start, the longer first, so that every range comes after those that contain it. */
static nested_range *order_ranges(arena *scratch, const nvtx_view *view, const range_tree *tree, row_list places)
{
    size_t count = places.count;
    keyed_row *order = UNSET_ARRAY(scratch, keyed_row, count);
    nested_range *by_end = UNSET_ARRAY(scratch, nested_range, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = (keyed_row){falling(nvtx_span(view, tree->rows.items[places.items[i]]).end_ns), places.items[i]};
    }
    sort_keyed_rows(scratch, order, count);
    for (size_t i = 0; i < count; i++) {
        by_end[i] = (nested_range){nvtx_span(view, tree->rows.items[order[i].row]), order[i].row};
        bool ties = i > 0 && by_end[i].span.end_ns == by_end[i - 1].span.end_ns;
        by_end[i].end_rank = i == 0 ? 1 : by_end[i - 1].end_rank + !ties;
        order[i] = (keyed_row){by_end[i].span.start_ns, (uint32_t)i};
    }
    sort_keyed_rows(scratch, order, count);
    nested_range *ranges = UNSET_ARRAY(scratch, nested_range, count);
    for (size_t i = 0; i < count; i++) {
        ranges[i] = by_end[order[i].row];
    }
    return ranges;
}

static void adopt(range_tree *tree, const nested_range *child, uint32_t parent, bool has_twin)
{
    tree->parent[child->place] = parent;
    if (parent == NO_ID) {
        return;
    }
    tree->level[child->place] = has_twin || tree->level[parent] == NO_ID ? NO_ID : tree->level[parent] + 1;
    tree->child_count[parent]++;
    tree->child_ns[parent] =
        add_saturating(tree->child_ns[parent], time_between(child->span.start_ns, child->span.end_ns));
}

/* Of the ranges seen so far, a Fenwick tree over the rank of their ends gives the shortest that ends late enough. */
static void nest_thread(arena *scratch, const nvtx_view *view, range_tree *tree, row_list places)
{
    const candidate none = {UINT64_MAX, NO_ID};
    size_t count = places.count;
    const nested_range *ranges = order_ranges(scratch, view, tree, places);
    candidate *shortest = UNSET_ARRAY(scratch, candidate, count + 1);
    for (size_t i = 0; i <= count; i++) {
        shortest[i] = none;
    }
    for (size_t i = 0; i < count; i++) {
        const nested_range *range = &ranges[i];
        candidate parent = none;
        for (size_t at = range->end_rank; at > 0; at &= at - 1) {
            parent = is_tighter(shortest[at], parent) ? shortest[at] : parent;
        }
        bool first_twin = i + 1 < count && same_span(range, range + 1) && (i == 0 || !same_span(range, range - 1));
        adopt(tree, range, first_twin ? range[1].place : parent.place, first_twin);
        candidate self = {(uint64_t)range->span.end_ns - (uint64_t)range->span.start_ns, range->place};
        /* A node covers all that the ones below it do, so once one keeps its own, those above keep theirs. */
        for (size_t at = range->end_rank; at <= count && is_tighter(self, shortest[at]); at += at & (0 - at)) {
            shortest[at] = self;
        }
    }
}

typedef struct {
    const nvtx_view *view;
    range_tree *tree;
    row_buckets by_thread;
} nesting;

static void nest_one_thread(void *context, size_t thread, unsigned worker)
{
    (void)worker;
    const nesting *work = context;
    arena *scratch = arena_new(work->view->job->memory);
    nest_thread(scratch, work->view, work->tree, bucket_list(work->by_thread, (uint32_t)thread));
    arena_free(scratch);
}

range_tree nvtx_nest(const nvtx_view *view, row_list rows)
{
    arena *memory = view->job->memory;
    range_tree tree = {
        view,
        rows,
        NEW_ARRAY(memory, uint32_t, rows.count),
        NEW_ARRAY(memory, uint32_t, rows.count),
        NEW_ARRAY(memory, uint32_t, rows.count),
        NEW_ARRAY(memory, int64_t, rows.count),
    };
    arena *scratch = arena_new(memory);
    key_index threads = {.memory = scratch};
    uint32_t *thread = UNSET_ARRAY(scratch, uint32_t, rows.count);
    for (size_t place = 0; place < rows.count; place++) {
        thread[place] = key_index_add(&threads, (uint64_t)view->events->global_tid[rows.items[place]], 0);
    }
    nesting work = {view, &tree, bucket_rows(scratch, thread, rows.count, threads.keys.count)};
    parallel_for("Nesting ranges", threads.keys.count, nest_one_thread, &work);
    arena_free(scratch);
    return tree;
}

/* A range's id is its row in the export, counted from 1. */
static uint32_t range_id(const range_tree *tree, size_t place)
{
    if (place == NO_ID) {
        return NO_ID;
    }
    uint32_t row = tree->rows.items[place];
    return (tree->view->file_rows ? tree->view->file_rows[row] : row) + 1;
}

/* ":1:5:9", written backwards since a range knows only its parent. */
static void write_stack(writer *out, const range_tree *tree, size_t place)
{
    enum {
        BYTES_PER_LEVEL = 11
    };
    size_t room = ((size_t)tree->level[place] + 1) * BYTES_PER_LEVEL;
    char *start = writer_reserve(out, room);
    char *first = start + room;
    for (size_t at = place; at != NO_ID; at = tree->parent[at]) {
        for (uint32_t rest = range_id(tree, at); rest > 0; rest /= 10) {
            *--first = (char)('0' + rest % 10);
        }
        *--first = ':';
    }
    size_t length = (size_t)(start + room - first);
    memmove(start, first, length);
    out->length += length;
}

void put_nesting(nsys_row *row, const range_tree *tree, size_t place)
{
    bool has_level = tree->level[place] != NO_ID;
    put_id(row, tree->level[place]);
    put_id(row, tree->child_count[place]);
    put_id(row, range_id(tree, place));
    put_id(row, has_level ? range_id(tree, tree->parent[place]) : NO_ID);
    writer *stack = begin_text(row);
    if (has_level) {
        write_stack(stack, tree, place);
    }
    end_text(row);
}
