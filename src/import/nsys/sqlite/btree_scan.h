/* Reading a table straight from SQLite's B-tree pages, on all cores: about eight times as fast as stepping through it.
 * It handles ordinary rowid tables in UTF-8 files; everything else goes through the library. */
#ifndef NSIFT_IMPORT_NSYS_SQLITE_BTREE_SCAN_H
#define NSIFT_IMPORT_NSYS_SQLITE_BTREE_SCAN_H

#include "import/nsys/source.h"
#include "os/file.h"

typedef struct {
    const os_file *file;
    const char *path; /* For messages. */
    uint32_t page_bytes;
    uint32_t usable_bytes;
    uint32_t page_count;
    bool is_utf8;
} page_file;

/* Reads and checks the file's header. Fails if the file is shorter than it says. */
page_file page_file_open(const os_file *file, const char *path);

enum {
    FIELD_ABSENT = -1,
    FIELD_ROWID = -2,
};

/* Whether the page is the root of a rowid table. */
bool btree_is_rowid_table(const page_file *pages, uint32_t root, arena *scratch);

/* `fields[i]` is the position in the record of the request's column i, or one of the marks above. */
void btree_scan(const page_file *pages, uint32_t root, const int *fields, table_request *table, arena *memory,
                string_pool *strings);

/* The same, a few megabytes at a time, and only the pages that can hold those rowids. */
void btree_scan_batches(const page_file *pages, uint32_t root, const int *fields, table_request *table, id_range rowids,
                        arena *parent, batch_reader reader);

#endif
