/* Recording a program with the user's own nsys. */
#ifndef NSIFT_COLLECT_RECORDER_H
#define NSIFT_COLLECT_RECORDER_H

#include "os/process.h"

typedef struct {
    const char *report_path; /* Ends in .nsys-rep. */
    bool overwrite;
    int64_t delay_s;        /* 0: record from the start. */
    int64_t duration_s;     /* 0: until the program ends. */
    text_list nsys_options; /* The user's; each replaces ours of the same name. */
    text_list program;
} recording;

/* The nsys command for it. Fails with FAULT_INPUT if there is no nsys. */
os_process_plan recorder_plan(arena *memory, const recording *wanted);

/* The plan as it could be typed, without any secrets among the program's arguments. */
const char *recorder_command_text(arena *memory, const os_process_plan *plan);

#endif
