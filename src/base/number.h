/* Small arithmetic, and the two "no value" marks. */
#ifndef NSIFT_BASE_NUMBER_H
#define NSIFT_BASE_NUMBER_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_VALUE INT64_MIN /* A missing time or number. Zero and -1 are real times. */
#define NO_ID UINT32_MAX   /* A missing index, string or small id. */

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline int compare_i64(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline int compare_double(double a, double b)
{
    return (a > b) - (a < b);
}

/* For sums of values from a file: stops at the ends of the range instead of overflowing. */
static inline int64_t add_saturating(int64_t a, int64_t b)
{
    if (b > 0 && a > INT64_MAX - b) {
        return INT64_MAX;
    }
    if (b < 0 && a < INT64_MIN + 1 - b) {
        return INT64_MIN + 1;
    }
    return a + b;
}

/* NaN, which results show as null, for NO_VALUE. */
static inline double ns_to_ms(int64_t time_ns)
{
    return time_ns == NO_VALUE ? (double)NAN : (double)time_ns / 1e6;
}

static inline double ns_to_us(int64_t time_ns)
{
    return time_ns == NO_VALUE ? (double)NAN : (double)time_ns / 1e3;
}

/* NaN when the whole is zero. */
static inline double percent_of(int64_t part, int64_t whole)
{
    return whole == 0 ? (double)NAN : 100.0 * ((double)part / (double)whole);
}

#endif
