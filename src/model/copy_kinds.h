/* From the file's numbers for kinds of copy and memory to the model's. */
#ifndef NSIFT_MODEL_COPY_KINDS_H
#define NSIFT_MODEL_COPY_KINDS_H

#include "model/profile.h"

/* By stored code. */
typedef struct {
    uint8_t direction[UINT8_MAX + 1]; /* copy_direction */
    uint8_t memory[UINT8_MAX + 1];    /* memory_kind */
} copy_kinds;

/* The file's own enum tables win over the usual numbering. `stored` holds NEED_TARGET. */
copy_kinds copy_kinds_of(const profile *capture, const stored_tables *stored);

#endif
