/* What a host thread was doing during a stretch of time: the call it sat in, and the code that NVTX names. */
#ifndef NSIFT_ANALYSIS_HOST_ACTIVITY_H
#define NSIFT_ANALYSIS_HOST_ACTIVITY_H

#include "analysis/scope.h"

/* What a range's name says that it does. */
typedef enum {
    PURPOSE_UNKNOWN,
    PURPOSE_DATA_LOADING,
    PURPOSE_COMPILATION,
    PURPOSE_COMMUNICATION,
} range_purpose;

typedef struct {
    uint32_t label; /* A string, or NO_ID. */
    range_purpose purpose;
} host_code;

typedef struct call_finder call_finder;
typedef struct code_finder code_finder;

call_finder *call_finder_new(arena *memory, profile *capture, const call_table *calls);

/* The thread's call that covers most of the span, among the kinds whose bit is set; or NO_ID. */
uint32_t call_finder_longest(call_finder *finder, uint32_t thread, interval span, uint32_t kinds);

code_finder *code_finder_new(arena *memory, profile *capture);

/* The innermost range that covers most of the span; or the outermost one round it whose name tells its purpose. */
host_code code_finder_at(code_finder *finder, uint32_t thread, interval span);

#endif
