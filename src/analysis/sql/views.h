/* Convenient views: the model's checked events with their names, launches and NVTX paths already joined. Each is made
 * as a temporary table when a query names it, with only the columns that the query can be using. */
#ifndef NSIFT_ANALYSIS_SQL_VIEWS_H
#define NSIFT_ANALYSIS_SQL_VIEWS_H

#include "analysis/sql/store.h"

bool sql_view_exists(const char *name);
void sql_view_make(sql_store *store, scope *within, const char *name, const char *query);

/* Adds {name, kind, columns, about} for each view to an array. */
void sql_views_describe(value *listing);

#endif
