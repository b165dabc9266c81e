/* Runs ngfx-replay on a capture, which is only ever passed by its path. Its exit code misleads in both directions, so
 * a run is judged by what it produced. */
#ifndef NSIFT_COLLECT_REPLAYER_H
#define NSIFT_COLLECT_REPLAYER_H

#include "collect/gpu_queue.h"
#include "collect/graphics_install.h"
#include "import/graphics/capture.h"
#include "os/process.h"

typedef struct {
    arena *memory;
    graphics_install install;
    const char *capture; /* Absolute. */
    int64_t timeout_s;
    privacy hidden; /* Filled by replayer_metadata. */
} replayer;

/* Checks the capture and finds the program. */
replayer *replayer_new(arena *memory, const char *capture_path, int64_t timeout_s);

capture_metadata replayer_metadata(replayer *tool);

/* The JSON array that --metadata-functions or --metadata-objects prints. */
const char *replayer_list(replayer *tool, const char *flag);

/* Redacted. */
const char *replayer_logs(replayer *tool, bool errors_only);

/* A PNG file. */
cursor replayer_screenshot(replayer *tool);

typedef struct {
    int64_t loop_count;
    bool collect_gpu_time;
    const char *folder; /* Exists, and is empty. */
} timing_plan;

/* Replays the capture, and returns the path of iteration_times.csv. */
const char *replayer_time(replayer *tool, gpu_queue *queue, const timing_plan *plan, text_list *warnings);

/* For the programs of the installation. */
os_process_result replayer_run(replayer *tool, const char *program, text_list arguments);

/* Fails, quoting the lines of the program's output that explain why, redacted. */
_Noreturn void replayer_fail(const replayer *tool, const char *program, const os_process_result *run,
                             const char *missing);

/* A new subfolder of `parent`, never removed; with NULL, a temporary one that goes with `owner`. */
const char *replayer_output_folder(arena *owner, const char *parent, const char *purpose);

#endif
