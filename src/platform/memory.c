/* On Linux, large blocks are cut from huge pages and kept for reuse when freed: fresh pages, which the system must find
 * and zero, are slow to get. docs/performance.md compares this with plain malloc. */
#include "platform/memory.h"

#include <stdlib.h>
#include <string.h>

#include "platform/compiler.h"

static void *allocate_on_heap(size_t size, bool zeroed)
{
    return zeroed ? calloc(1, size) : malloc(size);
}

#if defined(__linux__) && !ADDRESS_SANITIZER && !THREAD_SANITIZER
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAPPED_BYTES = 256 * 1024,
    HUGE_PAGE_BYTES = 2 * 1024 * 1024,
    REMAPPED_BYTES = 8 * 1024 * 1024, /* From here on, a block grows without being copied. */
    MOST_SPARES = 256,
};

typedef struct {
    char *start;
    size_t size;
} extent;

/* Whole pages that are mapped and unused. No two touch. */
static extent spares[MOST_SPARES];
static size_t spare_count;
static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static size_t whole_pages(size_t size)
{
    return round_up(size, (size_t)sysconf(_SC_PAGESIZE));
}

static void keep_spare(extent freed)
{
    pthread_mutex_lock(&spares_lock);
    for (size_t i = spare_count; i-- > 0;) {
        bool comes_before = spares[i].start + spares[i].size == freed.start;
        if (comes_before || freed.start + freed.size == spares[i].start) {
            freed = (extent){comes_before ? spares[i].start : freed.start, freed.size + spares[i].size};
            spares[i] = spares[--spare_count];
        }
    }
    bool has_room = spare_count < MOST_SPARES;
    if (has_room) {
        spares[spare_count++] = freed;
    }
    /* The smallest must go. */
    for (size_t i = 0; !has_room && i < spare_count; i++) {
        if (spares[i].size < freed.size) {
            extent smaller = spares[i];
            spares[i] = freed;
            freed = smaller;
        }
    }
    pthread_mutex_unlock(&spares_lock);
    if (!has_room) {
        munmap(freed.start, freed.size);
    }
}

/* Cuts up to `most` bytes from the smallest spare that has at least `least`. Empty if there is none. */
static extent take_spare(size_t least, size_t most)
{
    pthread_mutex_lock(&spares_lock);
    extent *best = NULL;
    for (extent *spare = spares; spare < spares + spare_count; spare++) {
        if (spare->size >= least && (!best || spare->size < best->size)) {
            best = spare;
        }
    }
    extent taken = {0};
    if (best) {
        taken.size = best->size < most ? best->size : most;
        best->size -= taken.size;
        taken.start = best->start + best->size;
        if (best->size == 0) {
            *best = spares[--spare_count];
        }
    }
    pthread_mutex_unlock(&spares_lock);
    return taken;
}

/* Before the process grows by `size`, as much goes back, so that keeping spares does not raise the peak. */
static void unmap_spares(size_t size)
{
    while (size >= MAPPED_BYTES) {
        extent spare = take_spare(MAPPED_BYTES, size);
        if (!spare.start) {
            return;
        }
        munmap(spare.start, spare.size);
        size -= spare.size;
    }
}

/* Mappings are placed downwards, so the rest is left at the bottom, where it can join the next one. */
static void *map_fresh(size_t size)
{
    size_t mapped = round_up(size, HUGE_PAGE_BYTES);
    unmap_spares(mapped);
    char *data = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        return NULL;
    }
    madvise(data, mapped, MADV_HUGEPAGE);
    if (mapped > size) {
        keep_spare((extent){data, mapped - size});
    }
    return data + (mapped - size);
}

static void *allocate_small(size_t size, bool zeroed)
{
    void *data = allocate_on_heap(size, zeroed);
    if (!data) {
        os_memory_trim();
    }
    return data ? data : allocate_on_heap(size, zeroed);
}

void *os_memory_allocate(size_t size, bool zeroed)
{
    if (size < MAPPED_BYTES) {
        return allocate_small(size, zeroed);
    }
    extent reused = take_spare(whole_pages(size), whole_pages(size));
    if (!reused.start) {
        return map_fresh(whole_pages(size));
    }
    return zeroed ? memset(reused.start, 0, size) : reused.start;
}

void os_memory_free(void *data, size_t size)
{
    if (size >= MAPPED_BYTES) {
        keep_spare((extent){data, whole_pages(size)});
    } else {
        free(data);
    }
}

void *os_memory_resize(void *data, size_t old_size, size_t new_size)
{
    if (old_size < MAPPED_BYTES && new_size < MAPPED_BYTES) {
        return realloc(data, new_size);
    }
    if (new_size >= MAPPED_BYTES && new_size <= old_size) {
        extent tail = {(char *)data + whole_pages(new_size), whole_pages(old_size) - whole_pages(new_size)};
        if (tail.size > 0) {
            keep_spare(tail);
        }
        return data;
    }
    if (old_size >= REMAPPED_BYTES && new_size > old_size) {
        unmap_spares(whole_pages(new_size - old_size));
        /* This fails for a block that spans two mappings. */
        void *remapped = mremap(data, whole_pages(old_size), whole_pages(new_size), MREMAP_MAYMOVE);
        if (remapped != MAP_FAILED) {
            return remapped;
        }
    }
    void *moved = os_memory_allocate(new_size, false);
    if (moved) {
        memcpy(moved, data, old_size < new_size ? old_size : new_size);
        os_memory_free(data, old_size);
    }
    return moved;
}

void os_memory_trim(void)
{
    unmap_spares(SIZE_MAX);
}

#else

void *os_memory_allocate(size_t size, bool zeroed)
{
    return allocate_on_heap(size, zeroed);
}

void os_memory_free(void *data, size_t size)
{
    (void)size;
    free(data);
}

void *os_memory_resize(void *data, size_t old_size, size_t new_size)
{
    (void)old_size;
    return realloc(data, new_size);
}

void os_memory_trim(void)
{
}

#endif
