/* The results of `diff` and `ranks`, for people. */
#ifndef NSIFT_RENDER_COMPARE_PAGES_H
#define NSIFT_RENDER_COMPARE_PAGES_H

#include "render/page.h"

void page_diff(page *view, const value *result);
void page_diff_verdict(page *view, const value *result); /* Only its first lines. */
void page_ranks(page *view, const value *result);

#endif
