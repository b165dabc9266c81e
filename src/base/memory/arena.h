/* Arenas own all memory and all handles: one per profile, one per request, and children for scratch work.
 *
 * Allocation returns zeroed memory and never NULL: it fails with FAULT_MEMORY. An arena may be used from several
 * threads at once. */
#ifndef NSIFT_BASE_ARENA_H
#define NSIFT_BASE_ARENA_H

#include <stddef.h>

typedef struct arena arena;

/* With a parent, the arena is freed with it at the latest, so a failure cannot leak it. */
arena *arena_new(arena *parent);
void arena_free(arena *memory);

void *arena_alloc(arena *memory, size_t count, size_t size);

/* Not zeroed: for a long array of which every item is written before it is read. */
void *arena_alloc_unset(arena *memory, size_t count, size_t size);

void *arena_copy(arena *memory, const void *data, size_t size);

/* Resizes an allocation of old_count items. The added items are NOT zeroed. `data` may be NULL. */
void *arena_resize(arena *memory, void *data, size_t old_count, size_t new_count, size_t size);

/* Gives a large allocation back early. `count` and `size` are those it was made with. */
void arena_release(arena *memory, void *data, size_t count, size_t size);

/* Calls cleanup(resource) when the arena is freed, latest first, before its memory goes. It must not fail.
 * If it cannot be recorded, it is called at once. */
void arena_defer(arena *memory, void (*cleanup)(void *resource), void *resource);

/* Bytes held, children included. */
size_t arena_bytes(arena *memory);

#define NEW(memory, type) ((type *)arena_alloc((memory), 1, sizeof(type)))
#define NEW_ARRAY(memory, type, count) ((type *)arena_alloc((memory), (count), sizeof(type)))
#define UNSET_ARRAY(memory, type, count) ((type *)arena_alloc_unset((memory), (count), sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array: `VECTOR(int) numbers = {0}; VECTOR_PUSH(memory, numbers, 7);`. Growing moves the items. */
#define VECTOR(type)                                                                                                   \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count;                                                                                                  \
        size_t capacity;                                                                                               \
    }

#define VECTOR_PUSH(memory, vector, ...)                                                                               \
    do {                                                                                                               \
        if ((vector).count == (vector).capacity) {                                                                     \
            (vector).items = arena_double((memory), (vector).items, &(vector).capacity, sizeof *(vector).items);       \
        }                                                                                                              \
        (vector).items[(vector).count] = (__VA_ARGS__);                                                                \
        (vector).count++;                                                                                              \
    } while (0)

/* Gives back the room that a long-lived vector did not use. This may move the items. */
#define VECTOR_FIT(memory, vector)                                                                                     \
    do {                                                                                                               \
        (vector).items =                                                                                               \
            arena_fit((memory), (vector).items, &(vector).capacity, (vector).count, sizeof *(vector).items);           \
    } while (0)

void *arena_fit(arena *memory, void *items, size_t *capacity, size_t count, size_t size);
void *arena_double(arena *memory, void *items, size_t *capacity, size_t size);

#endif
