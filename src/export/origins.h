/* Which file and rank each process of a profile comes from. */
#ifndef NSIFT_EXPORT_ORIGINS_H
#define NSIFT_EXPORT_ORIGINS_H

#include "model/profile.h"

typedef struct {
    const char *file_name;
    bool is_one_of_several; /* The profile is a folder of ranks. */
    int64_t rank;           /* The recorded MPI rank, else the number after "rank" in the file's name, else NO_VALUE. */
} process_origin;

/* By process, for those of the tables loaded so far, which must include the GPU operations. */
process_origin *process_origins(arena *memory, profile *capture);

#endif
