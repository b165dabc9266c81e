/* The profile's strings, each stored once: equal text has an equal id.
 *
 * Ids depend on the order of loading, so never sort or break a tie by id. One thread adds while any number read.
 * The pool holds the capture's environment too: show only strings that a column of events points to. */
#ifndef NSIFT_MODEL_STRING_POOL_H
#define NSIFT_MODEL_STRING_POOL_H

#include "base/memory/arena.h"
#include "base/number.h"

typedef struct string_pool string_pool;

/* Text that lives as long as the pool, NUL-terminated, with the low half of its hash_bytes. */
typedef struct {
    const char *text;
    uint32_t length;
    uint32_t hash;
} pooled_string;

string_pool *string_pool_new(arena *owner);
arena *string_pool_arena(const string_pool *pool);

uint32_t string_pool_add(string_pool *pool, const char *text, size_t length); /* Copies the text. */

/* Makes room for that many more strings at once. */
void string_pool_reserve(string_pool *pool, size_t count);

/* Adds many strings without copying them, and writes the id of each. */
void string_pool_adopt(string_pool *pool, const pooled_string *strings, size_t count, uint32_t *ids);

/* Every id is below this. It may rise with each later load. */
size_t string_pool_count(const string_pool *pool);

/* NULL and 0 for NO_ID. Text may be invalid UTF-8; blobs may hold NUL bytes. */
const char *string_pool_text(const string_pool *pool, uint32_t id);
size_t string_pool_length(const string_pool *pool, uint32_t id);

pooled_string string_pool_entry(const string_pool *pool, uint32_t id);

#endif
