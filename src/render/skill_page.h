/* A skill's result for people. */
#ifndef NSIFT_RENDER_SKILL_PAGE_H
#define NSIFT_RENDER_SKILL_PAGE_H

#include "render/page.h"

void page_skill_result(page *view, const value *result);

#endif
