/* Profiles that were compressed to be sent around. */
#ifndef NSIFT_IMPORT_DECOMPRESS_H
#define NSIFT_IMPORT_DECOMPRESS_H

#include "os/file.h"

/* Each expands the file into a temporary one that goes with `owner`, and returns its path. */
const char *decompress_gzip(arena *owner, os_file *packed);
const char *decompress_zstd(arena *owner, os_file *packed);

#endif
