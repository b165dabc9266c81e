/* Sorting and selection. */
#include "base/sort.h"

#include <string.h>

#include "base/hash.h"
#include "base/task.h"

enum {
    RADIX_BITS = 11,
    RADIX_SIZE = 1 << RADIX_BITS,
    SHORT_RUN = 24,
    /* Up to this many ordered runs, merging them is cheaper than the radix passes. */
    FEW_RUNS = 16,
};

static void insertion_sort(keyed_row *rows, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        keyed_row moved = rows[i];
        size_t at = i;
        for (; at > 0 && rows[at - 1].key > moved.key; at--) {
            rows[at] = rows[at - 1];
        }
        rows[at] = moved;
    }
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

void sort_keyed_rows(arena *scratch, keyed_row *rows, size_t count)
{
    if (count <= SHORT_RUN) {
        insertion_sort(rows, count);
        return;
    }
    int64_t lowest = rows[0].key;
    int64_t highest = rows[0].key;
    size_t runs = 1;
    for (size_t i = 1; i < count; i++) {
        lowest = min_i64(lowest, rows[i].key);
        highest = max_i64(highest, rows[i].key);
        runs += rows[i].key < rows[i - 1].key;
    }
    if (runs == 1) {
        return;
    }
    keyed_row *spare = NEW_ARRAY(scratch, keyed_row, count);
    keyed_row *from = rows;
    uint64_t spread = (uint64_t)highest - (uint64_t)lowest;
    bool merging = runs <= FEW_RUNS || count < RADIX_SIZE / 4;
    for (unsigned shift = 0; merging ? runs > 1 : shift < 64 && spread >> shift != 0; shift += RADIX_BITS) {
        keyed_row *to = from == rows ? spare : rows;
        task_check();
        if (merging) {
            runs = merge_pass(from, to, count);
        } else {
            radix_pass(from, to, count, lowest, shift);
        }
        from = to;
    }
    if (from != rows) {
        memcpy(rows, from, count * sizeof *rows);
    }
    arena_release(scratch, spare, count, sizeof *spare);
}

void sort_items(arena *scratch, void *items, size_t count, size_t size,
                int (*compare)(const void *a, const void *b, const void *context), const void *context)
{
    if (count < 2) {
        return;
    }
    char *spare = arena_alloc(scratch, count, size);
    char *from = items;
    for (size_t width = 1; width < count; width *= 2) {
        char *to = from == spare ? items : spare;
        task_check();
        for (size_t at = 0; at < count;) {
            size_t left = at;
            size_t middle = min_size(at + width, count);
            size_t right = middle;
            for (size_t end = min_size(middle + width, count); at < end; at++) {
                bool take_left =
                    right == end || (left < middle && compare(from + left * size, from + right * size, context) <= 0);
                memcpy(to + at * size, from + (take_left ? left++ : right++) * size, size);
            }
        }
        from = to;
    }
    if (from == spare) {
        memcpy(items, spare, count * size);
    }
    arena_release(scratch, spare, count, size);
}

int64_t select_rank(int64_t *values, size_t count, size_t rank)
{
    ptrdiff_t low = 0;
    ptrdiff_t high = (ptrdiff_t)count - 1;
    while (low < high) {
        /* A scattered pivot keeps periodic data, which profiles are full of, from going quadratic. */
        int64_t pivot = values[low + (ptrdiff_t)(hash_mix((uint64_t)low, (uint64_t)high) % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot) {
                left++;
            }
            while (values[right] > pivot) {
                right--;
            }
            if (left <= right) {
                int64_t swapped = values[left];
                values[left++] = values[right];
                values[right--] = swapped;
            }
        }
        if ((ptrdiff_t)rank <= right) {
            high = right;
        } else if ((ptrdiff_t)rank >= left) {
            low = left;
        } else {
            break;
        }
    }
    return values[rank];
}

double select_quantile(int64_t *values, size_t count, double fraction)
{
    if (count == 0) {
        return NAN;
    }
    double position = fraction * (double)(count - 1);
    size_t rank = (size_t)position;
    double below = (double)select_rank(values, count, rank);
    if (position == (double)rank) {
        return below;
    }
    int64_t above = values[rank + 1];
    for (size_t i = rank + 2; i < count; i++) {
        above = min_i64(above, values[i]);
    }
    return below + ((double)above - below) * (position - (double)rank);
}

statistics statistics_of(int64_t *values, size_t count)
{
    if (count == 0) {
        return (statistics){.min = NO_VALUE, .max = NO_VALUE, .mean = NAN, .median = NAN, .deviation = NAN};
    }
    statistics found = {.count = count, .min = values[0], .max = values[0]};
    for (size_t i = 0; i < count; i++) {
        found.sum = add_saturating(found.sum, values[i]);
        found.min = min_i64(found.min, values[i]);
        found.max = max_i64(found.max, values[i]);
    }
    found.mean = (double)found.sum / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += ((double)values[i] - found.mean) * ((double)values[i] - found.mean);
    }
    found.deviation = count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
    found.median = select_quantile(values, count, 0.5);
    return found;
}

row_buckets bucket_rows(arena *memory, const uint32_t *group_of_row, size_t row_count, size_t group_count)
{
    /* Counted two places up and filled one place up, which leaves each group's start in its own place. */
    size_t *first = NEW_ARRAY(memory, size_t, group_count + 2);
    for (size_t row = 0; row < row_count; row++) {
        if (group_of_row[row] != NO_ID) {
            first[group_of_row[row] + 2]++;
        }
    }
    for (size_t group = 2; group < group_count + 2; group++) {
        first[group] += first[group - 1];
    }
    uint32_t *rows = NEW_ARRAY(memory, uint32_t, first[group_count + 1]);
    for (size_t row = 0; row < row_count; row++) {
        if (group_of_row[row] != NO_ID) {
            rows[first[group_of_row[row] + 1]++] = (uint32_t)row;
        }
    }
    return (row_buckets){rows, first};
}
