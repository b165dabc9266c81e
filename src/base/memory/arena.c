/* Small allocations are cut from shared blocks; large ones get a block each, so they can grow or go early. */
#include "base/memory/arena.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory/allowance.h"
#include "platform/compiler.h"
#include "platform/memory.h"
#include "platform/thread.h"

enum {
    ALIGNMENT = 16,
    FIRST_SHARED_BYTES = 8 * 1024, /* Most scratch arenas need little. */
    SHARED_BLOCK_BYTES = 64 * 1024,
    /* Under AddressSanitizer every allocation stands alone, so that overruns are seen. */
    LARGE_BYTES = ADDRESS_SANITIZER ? 0 : 8 * 1024,
};

typedef struct block {
    _Alignas(ALIGNMENT) struct block *previous;
    struct block *next;
    size_t bytes;
    slab *home;
} block;

typedef struct deferred {
    void (*cleanup)(void *resource);
    void *resource;
    struct deferred *next;
} deferred;

struct arena {
    atomic_flag busy;
    block *blocks;
    char *spare;
    size_t spare_bytes;
    size_t total_bytes;
    deferred *cleanups;
    arena *parent;
    arena *first_child;
    arena *previous_sibling;
    arena *next_sibling;
};

static void lock(arena *memory)
{
    while (atomic_flag_test_and_set_explicit(&memory->busy, memory_order_acquire)) {
        os_thread_yield();
    }
}

static void unlock(arena *memory)
{
    atomic_flag_clear_explicit(&memory->busy, memory_order_release);
}

static size_t checked_bytes(size_t count, size_t size)
{
    if (size != 0 && count > (SIZE_MAX / 4) / size) {
        allowance_fail(SIZE_MAX, 0);
    }
    return count * size;
}

static block *link_block(arena *memory, raw_block raw, size_t bytes)
{
    block *added = raw.data;
    lock(memory);
    added->bytes = bytes;
    added->home = raw.home;
    added->previous = NULL;
    added->next = memory->blocks;
    if (added->next) {
        added->next->previous = added;
    }
    memory->blocks = added;
    memory->total_bytes += bytes;
    unlock(memory);
    return added;
}

static void unlink_block(arena *memory, block *removed)
{
    lock(memory);
    if (removed->previous) {
        removed->previous->next = removed->next;
    } else {
        memory->blocks = removed->next;
    }
    if (removed->next) {
        removed->next->previous = removed->previous;
    }
    memory->total_bytes -= removed->bytes;
    unlock(memory);
}

static void *allocate_block(arena *memory, size_t bytes, bool zeroed)
{
    raw_outcome taken = allowance_take(sizeof(block) + bytes, zeroed);
    if (!taken.block.data) {
        allowance_fail(bytes, taken.problem);
    }
    return link_block(memory, taken.block, bytes) + 1;
}

static void free_block(block *freed)
{
    allowance_give_back((raw_block){freed, freed->home}, sizeof(block) + freed->bytes);
}

arena *arena_new(arena *parent)
{
    arena *memory = calloc(1, sizeof(arena));
    if (!memory) {
        allowance_fail(sizeof(arena), 0);
    }
    atomic_flag_clear(&memory->busy);
    memory->parent = parent;
    if (parent) {
        lock(parent);
        memory->next_sibling = parent->first_child;
        if (memory->next_sibling) {
            memory->next_sibling->previous_sibling = memory;
        }
        parent->first_child = memory;
        unlock(parent);
    }
    return memory;
}

static void leave_parent(arena *memory)
{
    lock(memory->parent);
    if (memory->previous_sibling) {
        memory->previous_sibling->next_sibling = memory->next_sibling;
    } else {
        memory->parent->first_child = memory->next_sibling;
    }
    if (memory->next_sibling) {
        memory->next_sibling->previous_sibling = memory->previous_sibling;
    }
    unlock(memory->parent);
}

void arena_free(arena *memory)
{
    if (!memory) {
        return;
    }
    while (memory->first_child) {
        arena_free(memory->first_child);
    }
    for (const deferred *entry = memory->cleanups; entry; entry = entry->next) {
        entry->cleanup(entry->resource);
    }
    if (memory->parent) {
        leave_parent(memory);
    }
    while (memory->blocks) {
        block *next = memory->blocks->next;
        free_block(memory->blocks);
        memory->blocks = next;
    }
    if (!memory->parent) {
        os_memory_trim();
    }
    free(memory);
}

void *arena_alloc(arena *memory, size_t count, size_t size)
{
    size_t bytes = checked_bytes(count, size);
    if (bytes >= LARGE_BYTES) {
        return allocate_block(memory, bytes, true);
    }
    bytes = bytes == 0 ? ALIGNMENT : (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    lock(memory);
    if (memory->spare_bytes < bytes) {
        size_t block_bytes = memory->spare ? SHARED_BLOCK_BYTES : FIRST_SHARED_BYTES;
        unlock(memory);
        char *fresh = allocate_block(memory, block_bytes, true);
        lock(memory);
        memory->spare = fresh;
        memory->spare_bytes = block_bytes;
    }
    void *data = memory->spare;
    memory->spare += bytes;
    memory->spare_bytes -= bytes;
    unlock(memory);
    return data;
}

void *arena_alloc_unset(arena *memory, size_t count, size_t size)
{
    size_t bytes = checked_bytes(count, size);
    return bytes >= LARGE_BYTES ? allocate_block(memory, bytes, false) : arena_alloc(memory, count, size);
}

void *arena_copy(arena *memory, const void *data, size_t size)
{
    void *copy = arena_alloc_unset(memory, size, 1);
    if (size > 0) {
        memcpy(copy, data, size);
    }
    return copy;
}

void arena_release(arena *memory, void *data, size_t count, size_t size)
{
    if (data && count * size >= LARGE_BYTES) {
        block *removed = (block *)data - 1;
        unlink_block(memory, removed);
        free_block(removed);
    }
}

void *arena_resize(arena *memory, void *data, size_t old_count, size_t new_count, size_t size)
{
    size_t old_bytes = old_count * size;
    size_t new_bytes = checked_bytes(new_count, size);
    if (data && old_bytes >= LARGE_BYTES && new_bytes >= LARGE_BYTES) {
        block *old = (block *)data - 1;
        unlink_block(memory, old);
        raw_block raw = {old, old->home};
        raw_outcome moved = allowance_resize(raw, sizeof(block) + old->bytes, sizeof(block) + new_bytes);
        if (!moved.block.data) {
            link_block(memory, raw, old->bytes);
            allowance_fail(new_bytes, moved.problem);
        }
        return link_block(memory, moved.block, new_bytes) + 1;
    }
    void *resized = arena_alloc_unset(memory, new_count, size);
    if (data) {
        memcpy(resized, data, old_bytes < new_bytes ? old_bytes : new_bytes);
        arena_release(memory, data, old_count, size);
    }
    return resized;
}

void *arena_fit(arena *memory, void *items, size_t *capacity, size_t count, size_t size)
{
    if (*capacity * size < LARGE_BYTES || count == *capacity) {
        return items;
    }
    void *resized = arena_resize(memory, items, *capacity, count, size);
    *capacity = count;
    return resized;
}

void *arena_double(arena *memory, void *items, size_t *capacity, size_t size)
{
    size_t doubled = *capacity < 4 ? 8 : *capacity * 2;
    void *resized = arena_resize(memory, items, *capacity, doubled, size);
    *capacity = doubled;
    return resized;
}

void arena_defer(arena *memory, void (*cleanup)(void *resource), void *resource)
{
    raw_outcome taken = allowance_take(sizeof(block) + sizeof(deferred), true);
    if (!taken.block.data) {
        cleanup(resource);
        allowance_fail(sizeof(deferred), taken.problem);
    }
    deferred *entry = (deferred *)(link_block(memory, taken.block, sizeof(deferred)) + 1);
    lock(memory);
    *entry = (deferred){cleanup, resource, memory->cleanups};
    memory->cleanups = entry;
    unlock(memory);
}

size_t arena_bytes(arena *memory)
{
    lock(memory);
    size_t bytes = memory->total_bytes;
    for (arena *child = memory->first_child; child; child = child->next_sibling) {
        bytes += arena_bytes(child);
    }
    unlock(memory);
    return bytes;
}
