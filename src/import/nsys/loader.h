/* Inside the importer: fills stored tables from a source. */
#ifndef NSIFT_IMPORT_NSYS_LOADER_H
#define NSIFT_IMPORT_NSYS_LOADER_H

#include <stdatomic.h>

#include "base/threads/lock.h"
#include "import/nsys/nsys.h"

typedef struct {
    source *tables;
    os_mutex *lock; /* Of the source. */
    arena *memory;
    struct string_translation *translation; /* Once it has been read. */
    stored_tables target;                   /* ROWS_TARGET, which the model loads first. */
    const string_pool *strings;             /* Set with `target`, as is `gpus`. */
    struct gpu_index *gpus;
    struct payload_list *payloads; /* Or NULL. */
    stored_tables shared;          /* For nsys_stored. */
    _Atomic(row_needs) shared_needs;
} row_loader;

row_loader *row_loader_new(arena *owner, source *tables);
row_loader *row_loader_of(profile *capture);

/* Fills the columns of `needs` in `tables`. Call it only while the profile is locked. */
void row_loader_fill(row_loader *loader, row_needs needs, stored_tables *tables, arena *memory, string_pool *strings);

/* New tables in the request's scratch, with their columns in `memory`. */
stored_tables *row_loader_load(row_loader *loader, const load_request *asked, row_needs needs, arena *memory);

/* Some rows of one table. They last as long as `memory`, which is freed once they have been taken. */
typedef struct {
    stored_tables *tables;
    size_t first_row;
    arena *memory;
    string_pool *texts; /* Of the text columns. String ids always lead to the profile's pool. */
} row_batch;

typedef struct {
    void *context;
    bool (*take)(void *context, const row_batch *batch); /* Returns false to stop. */
    bool drops_texts;                                    /* They go with their batch, and not to the profile's pool. */
    const id_range *wanted_ids; /* As in table_request. Batches then count their rows from the first that is given. */
} row_sink;

/* Gives the one table of `needs` in file order, in several batches if the source can. */
void row_loader_stream(row_loader *loader, const load_request *asked, row_needs needs, row_sink sink);

/* The pool's id for one of the file's string ids, or NO_ID. */
uint32_t row_loader_pool_id(const row_loader *loader, uint32_t file_id);

void row_loader_use(const row_loader *loader, void (*use)(source *tables, void *context), void *context);

/* As in profile_loader. */
void row_loader_describe(void *context, value *facts);
void row_loader_list_tables(void *context, value *tables);

#endif
