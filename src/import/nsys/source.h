/* A source holds NVIDIA's tables, whether it is a SQLite export or a report. It is asked for columns by NVIDIA's names
 * and fills them through chunks (column_chunk.h). Calls on one source come one at a time. */
#ifndef NSIFT_IMPORT_NSYS_SOURCE_H
#define NSIFT_IMPORT_NSYS_SOURCE_H

#include "base/data/value.h"
#include "base/text/text.h"
#include "import/nsys/table_rows.h"
#include "model/string_pool.h"

typedef enum {
    COLUMN_I64,   /* NULL is NO_VALUE. */
    COLUMN_U32,   /* NULL is NO_ID; larger numbers keep their low bits. */
    COLUMN_U8,    /* NULL, or out of range, is NO_CODE. */
    COLUMN_REAL,  /* double; NULL is NaN. */
    COLUMN_TEXT,  /* Text or a blob, as a uint32_t id in the pool; NULL is NO_ID. */
    COLUMN_LABEL, /* The same, after nvtx_strip_counters. */
} column_type;

typedef struct {
    const char *name; /* One column may be asked for twice, under two types. */
    column_type type;
    void *data;   /* Out: an item per row, allocated by itself; all NULL if the table lacks the column. */
    bool present; /* Out. */
} column_request;

typedef struct {
    int64_t first;
    int64_t last;
} id_range;

typedef struct {
    const char *name;
    column_request *columns;
    size_t column_count;
    table_rows rows;            /* Out. */
    const id_range *wanted_ids; /* Optional: `read_batches` may leave out rows whose `id` is outside it. */
} table_request;

typedef struct {
    const char *name;
    text_list columns;
    size_t row_count;
} table_listing;

typedef VECTOR(table_listing) table_listings;

/* For reading a table a part at a time. `begin` names the pool for the next part's texts, and `take` is called with the
 * request filled; it returns false to stop. The part's arrays are in `memory`, which is freed after that. */
typedef struct {
    void *context;
    string_pool *(*begin)(void *context, arena *memory);
    bool (*take)(void *context, arena *memory);
} batch_reader;

typedef struct source source;
struct source {
    const char *path;        /* As the user gave it. */
    const char *sqlite_path; /* A file that SQLite can open, if the source is one. */
    bool reads_tables_apart; /* One table can be read without decoding the others again. */
    void *state;
    /* Fills all requests, in file order. A missing table is not an error; one that the file holds and the source
     * cannot decode is. Arrays come from `memory`. */
    void (*read)(source *self, table_request *tables, size_t table_count, arena *memory, string_pool *strings);
    /* Optional: one table in file order, holding only a part of it. Returns false, unread, if it cannot for this one.
     */
    bool (*read_batches)(source *self, table_request *table, arena *scratch, batch_reader reader);
    table_listings (*list)(source *self, arena *memory);
    /* Sets format, version, simulated, warnings (texts) and unknown_events ({kind, count}), as far as they apply. */
    void (*describe)(source *self, value *facts);
    /* For those who read sqlite_path themselves, and set with it. Fails if the file was written to meanwhile. */
    void (*check_unchanged)(const source *self);
};

#endif
