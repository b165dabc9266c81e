/* The results of the Nsight Graphics tools, for people. */
#ifndef NSIFT_RENDER_GRAPHICS_PAGE_H
#define NSIFT_RENDER_GRAPHICS_PAGE_H

#include "render/page.h"

void page_graphics(page *view, const value *result);

#endif
