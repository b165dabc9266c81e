/* What the label of a range says that it does. Every analysis asks here, so that all give one answer. */
#ifndef NSIFT_MODEL_LABELS_H
#define NSIFT_MODEL_LABELS_H

#include "model/profile.h"

/* A label may mean several things: "Optimizer.step#Adam.step", or "autotune (dynamo_timed)". */
typedef enum {
    MEANS_LOADING = 1 << 0,   /* Fetching input data. */
    MEANS_COMPILING = 1 << 1, /* Making code, not running code that was made. */
    MEANS_AUTOTUNING = 1 << 2,
    MEANS_GARBAGE_COLLECTION = 1 << 3,
    MEANS_HOST_COMMUNICATION = 1 << 4,
    MEANS_NUMBERED_STEP = 1 << 5,
    MEANS_NUMBERED_EPOCH = 1 << 6,
    MEANS_BARE_STEP = 1 << 7,
    MEANS_NUMBERED_LAYER = 1 << 8,
    MEANS_FORWARD = 1 << 9,
    MEANS_BACKWARD = 1 << 10,
    MEANS_OPTIMISER = 1 << 11,
    MEANS_BACKWARD_NODE = 1 << 12,    /* One of autograd's: AddmmBackward0. */
    MEANS_OPERATOR = 1 << 13,         /* A framework's operator, whose inner ranges are its internals. */
    MEANS_LIBRARY = 1 << 14,          /* A library wrote it, not the user. */
    MEANS_FUNCTION_NAME = 1 << 15,    /* It reads as a C++ or CUDA function. */
    MEANS_COMPILED_GRAPH = 1 << 16,   /* Running a graph that torch.compile made. */
    MEANS_EAGER_COLLECTIVE = 1 << 17, /* PyTorch's operator round a collective. */
    MEANS_NCCL_CALL = 1 << 18,
    MEANS_LIBRARY_DOMAIN = 1 << 19, /* Of a domain's name: its ranges wrap single calls. */
    MEANS_WARM_UP = 1 << 20,

    MEANS_BUILDING_CODE = MEANS_COMPILING | MEANS_AUTOTUNING,
} label_meaning;

typedef uint32_t label_meanings;

/* By path of the profile's ranges: what its own label means, with what its domain adds. Paths have no step numbers. */
const label_meanings *profile_path_meanings(profile *capture);

/* For any other text. A reader serves one thread. */
typedef struct label_reader label_reader;

label_reader *label_reader_new(arena *owner);

/* Those of the `wanted` meanings that the text has. */
label_meanings label_read(label_reader *reader, const char *text, label_meanings wanted);

/* The number in a label that means a numbered step or epoch; NO_VALUE in any other. */
int64_t label_step_number(label_reader *reader, const char *text);

#endif
