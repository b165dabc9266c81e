/* Finding Nsight Graphics on this machine. */
#ifndef NSIFT_COLLECT_GRAPHICS_INSTALL_H
#define NSIFT_COLLECT_GRAPHICS_INSTALL_H

#include "import/graphics/trace/trace.h"

#define REPLAYER_VARIABLE "NSIGHT_GRAPHICS_REPLAYER"
#define PLUGIN_VARIABLE "NSIFT_WARPVIZ_PLUGIN"

typedef struct {
    const char *replayer;
    const char *ngfx;       /* From the replayer's folder, or NULL. */
    const char *plugin;     /* The WarpVizPlugin library, or NULL. */
    nsight_version version; /* From the path. */
    const char *source;     /* How it was found. */
} graphics_install;

typedef struct {
    VECTOR(graphics_install) found; /* The override first, and then the highest version. */
    const char *problem;            /* Why none can be used, or NULL: the first is then the one to use. */
} graphics_installs;

/* Looks only at folders, and runs nothing. */
graphics_installs graphics_installs_find(arena *memory);

/* The one to use. Fails with FAULT_INPUT if there is none. */
graphics_install graphics_install_require(arena *memory);

/* The path's version, or else what the replayer says. */
nsight_version graphics_install_version(arena *memory, const graphics_install *install);

/* `given` is a library, a folder of an installation, or NULL for PLUGIN_VARIABLE. */
plugin_choice graphics_plugins(arena *memory, const char *given);

#endif
