/* Searching a sorted list. */
#ifndef NSIFT_BASE_SEARCH_H
#define NSIFT_BASE_SEARCH_H

#include "base/number.h"
#include "platform/compiler.h"

/* The first position in [low, high) whose number is at least `wanted`, or high. */
static inline size_t first_at_least(const int64_t *numbers, size_t low, size_t high, int64_t wanted)
{
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (numbers[middle] < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The first place whose key is not below `key`, or `count`. The search widens from `near` (at most `count`), so its
 * cost depends on the distance and not on the list's length. */
static ALWAYS_INLINE size_t search_from(const void *list, size_t count, int64_t (*key_at)(const void *list, size_t at),
                                        int64_t key, size_t near)
{
    size_t low = near;
    size_t high = near;
    for (size_t step = 1; low > 0 && key_at(list, low - 1) >= key; step *= 2) {
        high = low - 1;
        low -= min_size(step, low);
    }
    for (size_t step = 1; high < count && key_at(list, high) < key; step *= 2) {
        low = high + 1;
        high = min_size(high + step, count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (key_at(list, middle) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

#endif
