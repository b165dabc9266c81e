/* Sorting and bucketing millions of rows, on all cores. */
#include <string.h>

#include "base/collections/sort.h"
#include "base/threads/task.h"

enum {
    RADIX_BITS = 11,
    RADIX_SIZE = 1 << RADIX_BITS,
    SHORT_RUN = 24,
    /* Up to this many ordered runs, merging them is cheaper than the radix passes. */
    FEW_RUNS = 16,
    /* From here on, rows are first dealt into buckets that fit the cache. */
    MANY_ROWS = 4 * ROWS_PER_SPAN,
    BUCKET_ROWS = 4096,
    MOST_BUCKETS = 4096,
    SPARE_GROUPS = 32,
};

/* Gives up once it has shifted rows more than `budget` times; equal keys are then still in their order. */
static bool insertion_sort(keyed_row *rows, size_t count, size_t budget)
{
    size_t shifts = 0;
    for (size_t i = 1; i < count; i++) {
        if (rows[i - 1].key <= rows[i].key) {
            continue;
        }
        keyed_row moved = rows[i];
        size_t at = i;
        for (; at > 0 && rows[at - 1].key > moved.key; at--) {
            rows[at] = rows[at - 1];
        }
        rows[at] = moved;
        shifts += i - at;
        if (shifts > budget) {
            return false;
        }
    }
    return true;
}

static size_t run_end(const keyed_row *rows, size_t start, size_t count)
{
    size_t end = start < count ? start + 1 : count;
    while (end < count && rows[end - 1].key <= rows[end].key) {
        end++;
    }
    return end;
}

/* Merges neighbouring runs from `from` into `to`. Returns how many runs are left. */
static size_t merge_pass(const keyed_row *from, keyed_row *to, size_t count)
{
    size_t runs = 0;
    for (size_t start = 0; start < count; runs++) {
        size_t middle = run_end(from, start, count);
        size_t end = run_end(from, middle, count);
        size_t left = start;
        size_t right = middle;
        for (; start < end; start++) {
            bool take_left = right == end || (left < middle && from[left].key <= from[right].key);
            to[start] = from[take_left ? left++ : right++];
        }
    }
    return runs;
}

static void radix_pass(const keyed_row *from, keyed_row *to, size_t count, int64_t lowest, unsigned shift)
{
    size_t next[RADIX_SIZE] = {0};
    for (size_t i = 0; i < count; i++) {
        next[((uint64_t)from[i].key - (uint64_t)lowest) >> shift & (RADIX_SIZE - 1)]++;
    }
    size_t total = 0;
    for (size_t digit = 0; digit < RADIX_SIZE; digit++) {
        size_t size = next[digit];
        next[digit] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++) {
        to[next[((uint64_t)from[i].key - (uint64_t)lowest) >> shift & (RADIX_SIZE - 1)]++] = from[i];
    }
}

typedef struct {
    int64_t lowest;
    int64_t highest;
    size_t descents; /* Rows with a lower key than the row before. */
} key_survey;

static key_survey survey_keys(const keyed_row *rows, size_t first, size_t end)
{
    key_survey found = {rows[first].key, rows[first].key, first > 0 && rows[first].key < rows[first - 1].key};
    for (size_t i = first + 1; i < end; i++) {
        found.lowest = min_i64(found.lowest, rows[i].key);
        found.highest = max_i64(found.highest, rows[i].key);
        found.descents += rows[i].key < rows[i - 1].key;
    }
    return found;
}

/* Returns whichever of the two arrays ends up with the sorted rows. */
static keyed_row *sort_between(keyed_row *from, keyed_row *to, size_t count, key_survey keys)
{
    uint64_t spread = (uint64_t)keys.highest - (uint64_t)keys.lowest;
    size_t runs = keys.descents + 1;
    bool merging = runs <= FEW_RUNS || count < RADIX_SIZE / 4;
    for (unsigned shift = 0; merging ? runs > 1 : shift < 64 && spread >> shift != 0; shift += RADIX_BITS) {
        if (merging) {
            runs = merge_pass(from, to, count);
        } else {
            radix_pass(from, to, count, keys.lowest, shift);
        }
        keyed_row *filled = to;
        to = from;
        from = filled;
    }
    return from;
}

/* Turns counts[span][group] into the place where each span's rows of each group go, and fills first[group]. */
static void counts_to_places(uint32_t *counts, size_t spans, size_t group_count, size_t *first)
{
    size_t total = 0;
    for (size_t group = 0; group < group_count; group++) {
        first[group] = total;
        for (size_t span = 0; span < spans; span++) {
            size_t size = counts[span * group_count + group];
            counts[span * group_count + group] = (uint32_t)total;
            total += size;
        }
    }
    first[group_count] = total;
}

typedef struct {
    keyed_row *rows;
    keyed_row *dealt;
    key_survey *surveys; /* By span. */
    int64_t lowest;
    unsigned shift;
    uint32_t *places;
    size_t first[RADIX_SIZE + 1];
} large_sort;

static void survey_span(void *context, size_t first, size_t end)
{
    const large_sort *job = context;
    job->surveys[first / ROWS_PER_SPAN] = survey_keys(job->rows, first, end);
}

/* Counts the span's rows by their top bits, or once there is room for them, deals them out. */
static void deal_span(void *context, size_t first, size_t end)
{
    const large_sort *job = context;
    uint32_t *places = job->places + first / ROWS_PER_SPAN * RADIX_SIZE;
    for (size_t i = first; i < end; i++) {
        uint32_t place = places[((uint64_t)job->rows[i].key - (uint64_t)job->lowest) >> job->shift]++;
        if (job->dealt) {
            job->dealt[place] = job->rows[i];
        }
    }
}

static void sort_bucket(void *context, size_t bucket, unsigned worker)
{
    (void)worker;
    const large_sort *job = context;
    size_t count = job->first[bucket + 1] - job->first[bucket];
    keyed_row *dealt = job->dealt + job->first[bucket];
    keyed_row *home = job->rows + job->first[bucket];
    if (count > 0 && sort_between(dealt, home, count, survey_keys(dealt, 0, count)) != home) {
        memcpy(home, dealt, count * sizeof *home);
    }
}

static void sort_many(arena *parent, keyed_row *rows, size_t count)
{
    arena *scratch = arena_new(parent);
    large_sort job = {.rows = rows, .surveys = NEW_ARRAY(scratch, key_survey, span_count(count))};
    parallel_spans(count, survey_span, &job);
    key_survey keys = job.surveys[0];
    for (size_t span = 1; span < span_count(count); span++) {
        keys.lowest = min_i64(keys.lowest, job.surveys[span].lowest);
        keys.highest = max_i64(keys.highest, job.surveys[span].highest);
        keys.descents += job.surveys[span].descents;
    }
    if (keys.descents > 0) {
        job.lowest = keys.lowest;
        while (((uint64_t)keys.highest - (uint64_t)keys.lowest) >> job.shift >= RADIX_SIZE) {
            job.shift++;
        }
        job.places = NEW_ARRAY(scratch, uint32_t, span_count(count) * RADIX_SIZE);
        parallel_spans(count, deal_span, &job);
        counts_to_places(job.places, span_count(count), RADIX_SIZE, job.first);
        job.dealt = UNSET_ARRAY(scratch, keyed_row, count);
        parallel_spans(count, deal_span, &job);
        parallel_for(NULL, RADIX_SIZE, sort_bucket, &job);
    }
    arena_free(scratch);
}

void sort_keyed_rows(arena *scratch, keyed_row *rows, size_t count)
{
    /* Events are mostly in order, or nearly so. */
    if (insertion_sort(rows, count, SHORT_RUN * SHORT_RUN + 2 * count)) {
        return;
    }
    if (count >= MANY_ROWS) {
        sort_many(scratch, rows, count);
        return;
    }
    key_survey keys = survey_keys(rows, 0, count);
    if (keys.descents > 0) {
        keyed_row *spare = UNSET_ARRAY(scratch, keyed_row, count);
        if (sort_between(rows, spare, count, keys) != rows) {
            memcpy(rows, spare, count * sizeof *rows);
        }
        arena_release(scratch, spare, count, sizeof *spare);
    }
}

typedef struct {
    int64_t lowest;
    int64_t highest;
    bool is_ordered;
} column_survey;

typedef struct {
    const int64_t *keys;
    arena *scratch;
    column_survey *surveys; /* By span. */
    int64_t lowest;
    unsigned shift;
    size_t bucket_count;
    uint32_t *places;
    size_t *first;
    uint32_t *rows;
} column_sort;

static void survey_column(void *context, size_t first, size_t end)
{
    const column_sort *job = context;
    const int64_t *keys = job->keys;
    column_survey found = {INT64_MAX, INT64_MIN, true};
    for (size_t row = first; row < end; row++) {
        if (keys[row] != NO_VALUE) {
            found.is_ordered &= keys[row] >= found.highest;
            found.lowest = min_i64(found.lowest, keys[row]);
            found.highest = max_i64(found.highest, keys[row]);
        }
    }
    job->surveys[first / ROWS_PER_SPAN] = found;
}

/* Counts the span's rows by their top bits, or once there is room for them, deals them out. */
static void deal_column(void *context, size_t first, size_t end)
{
    column_sort job = *(const column_sort *)context;
    uint32_t *places = job.places + first / ROWS_PER_SPAN * job.bucket_count;
    /* Neighbours mostly share a bucket, whose place then stays in a register. */
    size_t bucket = 0;
    uint32_t place = places[0];
    for (size_t row = first; row < end; row++) {
        if (job.keys[row] == NO_VALUE) {
            continue;
        }
        size_t own = (size_t)(((uint64_t)job.keys[row] - (uint64_t)job.lowest) >> job.shift) & (job.bucket_count - 1);
        if (own != bucket) {
            places[bucket] = place;
            bucket = own;
            place = places[bucket];
        }
        if (job.rows) {
            job.rows[place] = (uint32_t)row;
        }
        place++;
    }
    places[bucket] = place;
}

static void sort_column_bucket(void *context, size_t bucket, unsigned worker)
{
    (void)worker;
    const column_sort *job = context;
    uint32_t *rows = job->rows + job->first[bucket];
    size_t count = job->first[bucket + 1] - job->first[bucket];
    keyed_row *keyed = UNSET_ARRAY(job->scratch, keyed_row, count);
    for (size_t i = 0; i < count; i++) {
        keyed[i] = (keyed_row){job->keys[rows[i]], rows[i]};
    }
    sort_keyed_rows(job->scratch, keyed, count);
    for (size_t i = 0; i < count; i++) {
        rows[i] = keyed[i].row;
    }
    arena_release(job->scratch, keyed, count, sizeof *keyed);
}

sorted_rows sort_by_column(arena *memory, const int64_t *keys, size_t count)
{
    size_t spans = span_count(count);
    column_sort job = {keys, arena_new(memory), .bucket_count = 1};
    job.surveys = NEW_ARRAY(job.scratch, column_survey, spans);
    parallel_spans(count, survey_column, &job);
    column_survey all = {INT64_MAX, INT64_MIN, true};
    for (const column_survey *span = job.surveys; span < job.surveys + spans; span++) {
        all.is_ordered &= span->is_ordered && span->lowest >= all.highest;
        all.lowest = min_i64(all.lowest, span->lowest);
        all.highest = max_i64(all.highest, span->highest);
    }
    while (!all.is_ordered && job.bucket_count < MOST_BUCKETS && job.bucket_count * BUCKET_ROWS < count) {
        job.bucket_count *= 2;
    }
    job.lowest = all.lowest;
    while (job.shift < 63 && ((uint64_t)all.highest - (uint64_t)all.lowest) >> job.shift >= job.bucket_count) {
        job.shift++;
    }
    job.places = NEW_ARRAY(job.scratch, uint32_t, spans * job.bucket_count);
    job.first = NEW_ARRAY(job.scratch, size_t, job.bucket_count + 1);
    parallel_spans(count, deal_column, &job);
    counts_to_places(job.places, spans, job.bucket_count, job.first);
    sorted_rows sorted = {UNSET_ARRAY(memory, uint32_t, job.first[job.bucket_count]), job.first[job.bucket_count]};
    job.rows = sorted.items;
    parallel_spans(count, deal_column, &job);
    if (!all.is_ordered) {
        parallel_for(NULL, job.bucket_count, sort_column_bucket, &job);
    }
    arena_free(job.scratch);
    return sorted;
}

typedef struct {
    const uint32_t *group_of_row;
    size_t stride; /* From one span's counts to the next. The room between them keeps cores off one cache line. */
    uint32_t *places;
    uint32_t *rows;
} bucket_job;

/* Counts the span's rows by group, or once there is room for them, deals them out. */
static void bucket_span(void *context, size_t first, size_t end)
{
    bucket_job job = *(const bucket_job *)context;
    uint32_t *places = job.places + first / ROWS_PER_SPAN * job.stride;
    for (size_t row = first; row < end; row++) {
        if (job.group_of_row[row] != NO_ID) {
            uint32_t place = places[job.group_of_row[row]]++;
            if (job.rows) {
                job.rows[place] = (uint32_t)row;
            }
        }
    }
}

static void bucket_pass(bucket_job *job, size_t row_count, size_t spans)
{
    if (spans > 1) {
        parallel_spans(row_count, bucket_span, job);
    } else {
        bucket_span(job, 0, row_count);
    }
}

row_buckets bucket_rows(arena *memory, const uint32_t *group_of_row, size_t row_count, size_t group_count)
{
    /* With many groups, a table of counts for each span would be larger than the rows. */
    size_t spans = group_count <= ROWS_PER_SPAN / 16 ? max_size(span_count(row_count), 1) : 1;
    size_t stride = group_count + (spans > 1 ? SPARE_GROUPS : 0);
    bucket_job job = {group_of_row, stride, NEW_ARRAY(memory, uint32_t, spans * stride), NULL};
    size_t *first = NEW_ARRAY(memory, size_t, stride + 1);
    bucket_pass(&job, row_count, spans);
    counts_to_places(job.places, spans, stride, first);
    job.rows = UNSET_ARRAY(memory, uint32_t, first[group_count]);
    bucket_pass(&job, row_count, spans);
    arena_release(memory, job.places, spans * stride, sizeof(uint32_t));
    return (row_buckets){job.rows, first};
}
