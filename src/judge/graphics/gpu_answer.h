/* `diagnose` and `ask` on a GPU Trace, in the answer's shape of judge/answer.h. */
#ifndef NSIFT_JUDGE_GRAPHICS_GPU_ANSWER_H
#define NSIFT_JUDGE_GRAPHICS_GPU_ANSWER_H

#include "judge/answer.h"
#include "judge/graphics/source.h"

/* The words of graphics work in `asked->text` (passes, shaders, stalls, barriers) come before `asked->topics`. */
value *gpu_answer(const gpu_source *source, const inquiry *asked);

#endif
