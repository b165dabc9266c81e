/* Lists a table's leaf pages, gives each run of them its place in the columns, and decodes the runs in parallel.
 *
 * Exports number their rows 1, 2, 3..., so the keys in the interior pages tell each run's place without reading it.
 * Each run checks that guess, and if any is wrong the rows are counted first. */
#include "import/nsys/sqlite/btree_scan.h"

#include <inttypes.h>
#include <string.h>

#include "base/collections/sort.h"
#include "base/threads/task.h"
#include "import/nsys/sqlite/record_layout.h"

enum {
    RUN_BYTES = 256 * 1024,
    BATCH_RUNS_PER_THREAD = 16,
    MAX_TREE_DEPTH = 20,
    SMALLEST_ROW_BYTES = 4,
    SMALLEST_PAGE_BYTES = 512,
};

static const char reading[] = "Reading the profile";

page_file page_file_open(const os_file *file, const char *path)
{
    uint8_t header[100];
    uint64_t size = os_file_size(file);
    if (size < sizeof header) {
        fail(FAULT_INPUT, "%s is truncated: it ends inside its SQLite header", path);
    }
    os_file_read_at(file, 0, header, sizeof header);
    page_file pages = {.file = file, .path = path, .is_utf8 = big_endian_32(header + 56) <= 1};
    pages.page_bytes = big_endian_16(header + 16) == 1 ? 65536 : big_endian_16(header + 16);
    if (pages.page_bytes < SMALLEST_PAGE_BYTES || (pages.page_bytes & (pages.page_bytes - 1)) != 0 ||
        pages.page_bytes - header[20] < 480) {
        fail(FAULT_INPUT, "%s is damaged: its SQLite header gives an impossible page size", path);
    }
    pages.usable_bytes = pages.page_bytes - header[20];
    pages.page_count = (uint32_t)min_size((size_t)(size / pages.page_bytes), UINT32_MAX);
    bool count_is_current = memcmp(header + 24, header + 92, 4) == 0;
    uint32_t declared =
        count_is_current ? big_endian_32(header + 28) : pages.page_count + (size % pages.page_bytes > 0);
    if (declared > pages.page_count) {
        fail(FAULT_INPUT,
             "%s is truncated: its header says %" PRIu32 " pages and the file holds %" PRIu32
             "; copy or export it again",
             path, declared, pages.page_count);
    }
    return pages;
}

bool btree_is_rowid_table(const page_file *pages, uint32_t root, arena *scratch)
{
    record_plan plan = {.pages = pages, .table_name = "list"};
    uint8_t *bytes = arena_alloc(scratch, pages->page_bytes, 1);
    btree_read_pages(&plan, root, 1, bytes);
    return bytes[0] == PAGE_TABLE_LEAF || bytes[0] == PAGE_TABLE_INTERIOR;
}

typedef struct {
    uint32_t page;
    int64_t last_key; /* No rowid in it is higher. Unset for the table's last leaf. */
} leaf_entry;

typedef struct {
    record_plan plan;
    arena *scratch;
    arena *batch; /* For what serves one call of decode_leaves. */
    const char *activity;
    table_request *table;
    VECTOR(leaf_entry) leaves;
    int leaf_depth; /* Negative until the first leaf is met. */
    size_t pages_visited;
    size_t leaves_per_run;
    size_t run_count;
    size_t *rows_of_run;
    column_chunk *chunks;
    uint8_t **buffers; /* By worker, as are the layouts. */
    layout_cache **layouts;
    atomic_bool misplaced;
} table_scan;

static btree_page load_page(table_scan *scan, uint32_t number, arena *memory)
{
    uint8_t *bytes = arena_alloc(memory, scan->plan.pages->page_bytes + PAGE_SLACK_BYTES, 1);
    btree_read_pages(&scan->plan, number, 1, bytes);
    return btree_parse_page(&scan->plan, number, bytes);
}

static void list_leaves(table_scan *scan, uint32_t number, int64_t last_key, int depth)
{
    if (depth > MAX_TREE_DEPTH || ++scan->pages_visited > scan->plan.pages->page_count) {
        btree_fail(&scan->plan, number, "its pages form a loop");
    }
    if (depth != scan->leaf_depth) {
        arena *held = arena_new(scan->scratch);
        btree_page page = load_page(scan, number, held);
        for (size_t cell = 0; page.type == PAGE_TABLE_INTERIOR && cell <= page.cell_count; cell++) {
            int64_t key = cell < page.cell_count ? btree_cell_key(&scan->plan, &page, cell) : last_key;
            list_leaves(scan, btree_child(&scan->plan, &page, cell), key, depth + 1);
        }
        arena_free(held);
        if (page.type == PAGE_TABLE_INTERIOR) {
            return;
        }
        scan->leaf_depth = depth;
    }
    VECTOR_PUSH(scan->scratch, scan->leaves, (leaf_entry){number, last_key});
}

/* Reads a run's leaves into the worker's buffer, neighbours in one call. Returns how many there are. */
static size_t read_run(table_scan *scan, size_t run, unsigned worker)
{
    size_t page_bytes = scan->plan.pages->page_bytes;
    const leaf_entry *leaves = scan->leaves.items + run * scan->leaves_per_run;
    size_t count = min_size(scan->leaves_per_run, scan->leaves.count - run * scan->leaves_per_run);
    if (!scan->buffers[worker]) {
        size_t bytes = min_size(scan->leaves_per_run, scan->leaves.count) * page_bytes;
        scan->buffers[worker] = arena_alloc(scan->scratch, bytes + PAGE_SLACK_BYTES, 1);
    }
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && leaves[end].page == leaves[end - 1].page + 1) {
            end++;
        }
        btree_read_pages(&scan->plan, leaves[first].page, end - first, scan->buffers[worker] + first * page_bytes);
    }
    return count;
}

static btree_page leaf_of_run(const table_scan *scan, size_t run, size_t position, unsigned worker)
{
    uint32_t number = scan->leaves.items[run * scan->leaves_per_run + position].page;
    btree_page leaf =
        btree_parse_page(&scan->plan, number, scan->buffers[worker] + position * scan->plan.pages->page_bytes);
    if (leaf.type != PAGE_TABLE_LEAF) {
        btree_fail(&scan->plan, number, "a page is of the wrong kind");
    }
    return leaf;
}

static size_t rows_in_run(const table_scan *scan, size_t run, size_t leaf_count, unsigned worker)
{
    size_t rows = 0;
    for (size_t position = 0; position < leaf_count; position++) {
        rows += leaf_of_run(scan, run, position, worker).cell_count;
    }
    return rows;
}

static void count_run(void *context, size_t run, unsigned worker)
{
    table_scan *scan = context;
    scan->rows_of_run[run] = rows_in_run(scan, run, read_run(scan, run, worker), worker);
}

static void decode_run(void *context, size_t run, unsigned worker)
{
    table_scan *scan = context;
    size_t leaf_count = atomic_load(&scan->misplaced) ? 0 : read_run(scan, run, worker);
    if (rows_in_run(scan, run, leaf_count, worker) != scan->rows_of_run[run]) {
        atomic_store(&scan->misplaced, true);
        return;
    }
    if (!scan->layouts[worker]) {
        scan->layouts[worker] = layout_cache_new(scan->scratch, &scan->plan, scan->table);
    }
    for (size_t position = 0, row = 0; position < leaf_count; position++) {
        btree_page leaf = leaf_of_run(scan, run, position, worker);
        btree_decode_leaf(&scan->plan, scan->layouts[worker], &leaf, &scan->chunks[run], row);
        row += leaf.cell_count;
    }
    chunk_end(&scan->chunks[run]);
}

static bool guess_rows_from_keys(table_scan *scan)
{
    btree_page first = load_page(scan, scan->leaves.items[0].page, scan->batch);
    btree_page last = load_page(scan, scan->leaves.items[scan->leaves.count - 1].page, scan->batch);
    if (first.cell_count == 0 || last.cell_count == 0) {
        return false;
    }
    scan->leaves.items[scan->leaves.count - 1].last_key = btree_cell_key(&scan->plan, &last, last.cell_count - 1);
    uint64_t previous = (uint64_t)btree_cell_key(&scan->plan, &first, 0) - 1;
    for (size_t run = 0; run < scan->run_count; run++) {
        size_t end = min_size((run + 1) * scan->leaves_per_run, scan->leaves.count);
        uint64_t key = (uint64_t)scan->leaves.items[end - 1].last_key;
        if (key - previous > RUN_BYTES / SMALLEST_ROW_BYTES) {
            return false;
        }
        scan->rows_of_run[run] = (size_t)(key - previous);
        previous = key;
    }
    return true;
}

/* Returns false, keeping nothing, if some run did not have the rows it was expected to. */
static bool decode_runs(table_scan *scan, arena *memory, string_pool *strings)
{
    table_request *table = scan->table;
    size_t row_count = 0;
    for (size_t run = 0; run < scan->run_count; run++) {
        scan->chunks[run] = chunk_begin(table, row_count, scan->rows_of_run[run], scan->batch, strings);
        row_count += scan->rows_of_run[run];
    }
    table_begin(table, row_count, memory);
    atomic_store(&scan->misplaced, false);
    parallel_for(scan->activity, scan->run_count, decode_run, scan);
    if (!atomic_load(&scan->misplaced)) {
        table_finish(table, scan->chunks, scan->run_count);
        return true;
    }
    for (size_t i = 0; i < table->column_count; i++) {
        arena_release(memory, table->columns[i].data, row_count, column_item_size(table->columns[i].type));
    }
    return false;
}

static int compare_targets(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return compare_i64(((const field_target *)a)->field, ((const field_target *)b)->field);
}

static table_scan plan_scan(const page_file *pages, uint32_t root, const int *fields, table_request *table,
                            arena *scratch)
{
    VECTOR(field_target) targets = {0};
    targets.items = arena_double(scratch, NULL, &targets.capacity, sizeof(field_target));
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].present = fields[i] != FIELD_ABSENT;
        if (table->columns[i].present) {
            VECTOR_PUSH(scratch, targets, (field_target){fields[i], i});
        }
    }
    sort_items(scratch, targets.items, targets.count, sizeof(field_target), compare_targets, NULL);

    table_scan scan = {.plan = {pages, table->name, targets.items, targets.count},
                       .scratch = scratch,
                       .table = table,
                       .leaf_depth = -1,
                       .leaves_per_run = RUN_BYTES / pages->page_bytes};
    list_leaves(&scan, root, 0, 0);
    scan.buffers = NEW_ARRAY(scratch, uint8_t *, task_threads());
    scan.layouts = NEW_ARRAY(scratch, layout_cache *, task_threads());
    return scan;
}

static void decode_leaves(table_scan *scan, arena *memory, string_pool *strings)
{
    scan->batch = arena_new(scan->scratch);
    scan->run_count = (scan->leaves.count + scan->leaves_per_run - 1) / scan->leaves_per_run;
    scan->rows_of_run = NEW_ARRAY(scan->batch, size_t, scan->run_count);
    scan->chunks = NEW_ARRAY(scan->batch, column_chunk, scan->run_count);
    if (scan->run_count == 1 || !guess_rows_from_keys(scan) || !decode_runs(scan, memory, strings)) {
        parallel_for(scan->activity, scan->run_count, count_run, scan);
        if (!decode_runs(scan, memory, strings)) {
            fail(FAULT_INPUT, "%s changed while it was read", scan->plan.pages->path);
        }
    }
    arena_free(scan->batch);
}

void btree_scan(const page_file *pages, uint32_t root, const int *fields, table_request *table, arena *memory,
                string_pool *strings)
{
    table_scan scan = plan_scan(pages, root, fields, table, arena_new(memory));
    scan.activity = reading;
    decode_leaves(&scan, memory, strings);
    arena_free(scan.scratch);
}

static void keep_leaves_of(table_scan *scan, id_range rowids)
{
    while (scan->leaves.count > 1 && scan->leaves.items[scan->leaves.count - 2].last_key >= rowids.last) {
        scan->leaves.count--;
    }
    while (scan->leaves.count > 1 && scan->leaves.items[0].last_key < rowids.first) {
        scan->leaves.items++;
        scan->leaves.count--;
    }
}

/* No batch is larger than the first, for which the workers' buffers are made. */
void btree_scan_batches(const page_file *pages, uint32_t root, const int *fields, table_request *table, id_range rowids,
                        arena *parent, batch_reader reader)
{
    table_scan scan = plan_scan(pages, root, fields, table, arena_new(parent));
    keep_leaves_of(&scan, rowids);
    size_t leaf_count = scan.leaves.count;
    size_t batch_leaves = scan.leaves_per_run * BATCH_RUNS_PER_THREAD * task_threads();
    bool wants_more = true;
    for (size_t first = 0; wants_more && first < leaf_count; first += batch_leaves) {
        task_progress(reading, first, leaf_count);
        arena *memory = arena_new(scan.scratch);
        scan.leaves.count = min_size(batch_leaves, leaf_count - first);
        decode_leaves(&scan, memory, reader.begin(reader.context, memory));
        wants_more = reader.take(reader.context, memory);
        arena_free(memory);
        scan.leaves.items += scan.leaves.count;
    }
    arena_free(scan.scratch);
}
