/* Interning. A full list of entries is copied and the old one kept, since a reader may still be in it. */
#include "model/string_pool.h"

#include <stdatomic.h>
#include <string.h>

#include "base/collections/hash.h"
#include "base/error.h"
#include "base/text/text.h"

enum {
    PREFETCH_DISTANCE = 12
};

/* The hash is kept beside the id so that a probe touches one cache line. */
typedef struct {
    uint32_t hash;
    uint32_t id_plus_one;
} pool_slot;

struct string_pool {
    arena *memory;
    _Atomic(pooled_string *) entries;
    atomic_size_t count;
    size_t capacity;
    pool_slot *slots;
    size_t slot_count;
};

string_pool *string_pool_new(arena *owner)
{
    string_pool *pool = NEW(owner, string_pool);
    pool->memory = owner;
    return pool;
}

arena *string_pool_arena(const string_pool *pool)
{
    return pool->memory;
}

size_t string_pool_count(const string_pool *pool)
{
    return atomic_load_explicit(&pool->count, memory_order_acquire);
}

static void rehash(string_pool *pool, size_t slot_count)
{
    pool_slot *slots = NEW_ARRAY(pool->memory, pool_slot, slot_count);
    for (size_t old = 0; old < pool->slot_count; old++) {
        if (pool->slots[old].id_plus_one != 0) {
            size_t at = pool->slots[old].hash & (slot_count - 1);
            while (slots[at].id_plus_one != 0) {
                at = (at + 1) & (slot_count - 1);
            }
            slots[at] = pool->slots[old];
        }
    }
    arena_release(pool->memory, pool->slots, pool->slot_count, sizeof(pool_slot));
    pool->slots = slots;
    pool->slot_count = slot_count;
}

void string_pool_reserve(string_pool *pool, size_t count)
{
    size_t used = string_pool_count(pool);
    if (used + count <= pool->capacity) {
        return;
    }
    if (used + count > NO_ID / 2) {
        fail(FAULT_INPUT, "the profile has more than two billion distinct strings, which is past nsift's limit");
    }
    /* The spare room is for the few strings that follow millions, which would otherwise double the table. */
    size_t capacity = max_size(used + count + count / 64 + 1024, pool->capacity * 2);
    pooled_string *entries = NEW_ARRAY(pool->memory, pooled_string, capacity);
    if (used > 0) {
        memcpy(entries, atomic_load(&pool->entries), used * sizeof *entries);
    }
    size_t slot_count = 64;
    while (slot_count < capacity + capacity / 2) {
        slot_count *= 2;
    }
    rehash(pool, slot_count);
    atomic_store(&pool->entries, entries);
    pool->capacity = capacity;
}

static pool_slot *find_slot(const string_pool *pool, pooled_string wanted)
{
    const pooled_string *entries = atomic_load_explicit(&pool->entries, memory_order_relaxed);
    for (size_t at = wanted.hash & (pool->slot_count - 1);; at = (at + 1) & (pool->slot_count - 1)) {
        pool_slot *slot = &pool->slots[at];
        if (slot->id_plus_one == 0) {
            return slot;
        }
        if (slot->hash == wanted.hash) {
            const pooled_string *held = &entries[slot->id_plus_one - 1];
            if (held->length == wanted.length && memcmp(held->text, wanted.text, wanted.length) == 0) {
                return slot;
            }
        }
    }
}

static void fill_slot(string_pool *pool, pool_slot *slot, pooled_string added)
{
    size_t id = atomic_load_explicit(&pool->count, memory_order_relaxed);
    atomic_load_explicit(&pool->entries, memory_order_relaxed)[id] = added;
    *slot = (pool_slot){added.hash, (uint32_t)id + 1};
    atomic_store_explicit(&pool->count, id + 1, memory_order_release);
}

uint32_t string_pool_add(string_pool *pool, const char *text, size_t length)
{
    string_pool_reserve(pool, 1);
    pooled_string wanted = {text, (uint32_t)length, (uint32_t)hash_bytes(text, length)};
    pool_slot *slot = find_slot(pool, wanted);
    if (slot->id_plus_one == 0) {
        wanted.text = text_copy_n(pool->memory, text, length);
        fill_slot(pool, slot, wanted);
    }
    return slot->id_plus_one - 1;
}

void string_pool_adopt(string_pool *pool, const pooled_string *strings, size_t count, uint32_t *ids)
{
    string_pool_reserve(pool, count);
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) {
            PREFETCH(&pool->slots[strings[i + PREFETCH_DISTANCE].hash & (pool->slot_count - 1)]);
        }
        pool_slot *slot = find_slot(pool, strings[i]);
        if (slot->id_plus_one == 0) {
            fill_slot(pool, slot, strings[i]);
        }
        ids[i] = slot->id_plus_one - 1;
    }
}

const char *string_pool_text(const string_pool *pool, uint32_t id)
{
    return id == NO_ID ? NULL : atomic_load_explicit(&pool->entries, memory_order_acquire)[id].text;
}

size_t string_pool_length(const string_pool *pool, uint32_t id)
{
    return id == NO_ID ? 0 : atomic_load_explicit(&pool->entries, memory_order_acquire)[id].length;
}

pooled_string string_pool_entry(const string_pool *pool, uint32_t id)
{
    return atomic_load_explicit(&pool->entries, memory_order_acquire)[id];
}
