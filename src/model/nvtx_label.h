/* Turning NVTX texts into labels that can be grouped. */
#ifndef NSIFT_MODEL_NVTX_LABEL_H
#define NSIFT_MODEL_NVTX_LABEL_H

#include "base/number.h"

/* Removes, in place, PyTorch's counters (", op_id = 7", ", seq = 3", sizes) and XLA's attributes ("Name:#key=value#"),
 * of which only the name of the HLO op or module is kept. Returns the new length. */
size_t nvtx_strip_counters(char *text, size_t length);

/* The same for a text that must not change. The label is in that text, or in `room`, which is as long. */
const char *nvtx_plain_label(const char *text, size_t *length, char *room);

/* For "step 12", "ProfilerStep#3" or "iter_7": the length without the number, and the number.
 * For any other label, "layer 3" included: its whole length, and NO_VALUE. */
size_t nvtx_split_step_number(const char *label, int64_t *number);

#endif
