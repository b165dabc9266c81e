/* The help of `stats` and `analyze`, made from the declarations of flags, reports and formats. */
#ifndef NSIFT_COMMAND_NSYS_HELP_H
#define NSIFT_COMMAND_NSYS_HELP_H

#include "command/nsys/flags.h"

void nsys_write_help(writer *out, const nsys_flags *flags, bool for_rules);

#endif
