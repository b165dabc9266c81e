/* On Linux, columns are mapped directly and ask for huge pages: page faults are otherwise half the cost of a load. */
#include "os/memory.h"

#include <stdlib.h>
#include <string.h>

#include "os/compiler.h"

#if defined(__linux__) && !ADDRESS_SANITIZER
#include <sys/mman.h>

enum {
    MAPPED_BYTES = 2 * 1024 * 1024
};

void *os_memory_allocate(size_t size)
{
    if (size < MAPPED_BYTES) {
        return calloc(1, size);
    }
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        return NULL;
    }
    madvise(data, size, MADV_HUGEPAGE);
    return data;
}

void os_memory_free(void *data, size_t size)
{
    if (size < MAPPED_BYTES) {
        free(data);
    } else {
        munmap(data, size);
    }
}

void *os_memory_resize(void *data, size_t old_size, size_t new_size)
{
    if (old_size < MAPPED_BYTES && new_size < MAPPED_BYTES) {
        return realloc(data, new_size);
    }
    if (old_size >= MAPPED_BYTES && new_size >= MAPPED_BYTES) {
        void *remapped = mremap(data, old_size, new_size, MREMAP_MAYMOVE);
        return remapped == MAP_FAILED ? NULL : remapped;
    }
    void *moved = os_memory_allocate(new_size);
    if (moved) {
        memcpy(moved, data, old_size < new_size ? old_size : new_size);
        os_memory_free(data, old_size);
    }
    return moved;
}

#else

void *os_memory_allocate(size_t size)
{
    return calloc(1, size);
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

#endif
