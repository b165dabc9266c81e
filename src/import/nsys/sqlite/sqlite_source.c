/* Finds tables and columns by name, and picks the reader for each table. */
#include "import/nsys/sqlite/sqlite_source.h"

#include <string.h>

#include "base/error.h"
#include "import/nsys/column_chunk.h"
#include "import/nsys/sqlite/btree_scan.h"
#include "import/nsys/sqlite/database.h"

typedef struct {
    const char *name;
    uint32_t root; /* 0 for a view. */
} schema_entry;

typedef struct {
    database *db;
    page_file pages;
    sqlite_reading reading;
    VECTOR(schema_entry) tables;
} sqlite_state;

typedef struct {
    text_list names;
    int rowid_column;   /* The INTEGER PRIMARY KEY, or -1. */
    bool needs_library; /* Defaults and generated columns are not in the records. */
} table_shape;

/* 0 for the name itself, N for NAME_VN, and -1 for another table. */
static int64_t version_of(const char *actual, const char *wanted)
{
    int64_t version = 0;
    if (text_equal_folded(actual, wanted)) {
        return 0;
    }
    bool has_suffix = text_starts_with(actual, wanted) && text_starts_with(actual + strlen(wanted), "_V");
    return has_suffix && text_to_int(actual + strlen(wanted) + 2, &version) ? version : -1;
}

static bool has_rows(const sqlite_state *state, const schema_entry *table, arena *scratch)
{
    const char *sql = text_format(scratch, "SELECT 1 FROM %s LIMIT 1", database_quote_name(scratch, table->name));
    return database_step(state->db, database_prepare(state->db, scratch, sql));
}

/* The newest version of the table that has rows. */
static const schema_entry *find_table(const sqlite_state *state, const char *name, arena *scratch)
{
    const schema_entry *best = NULL;
    for (size_t i = 0; i < state->tables.count; i++) {
        const schema_entry *table = &state->tables.items[i];
        int64_t version = version_of(table->name, name);
        if (version < 0) {
            continue;
        }
        if (!best || !has_rows(state, best, scratch) ||
            (version > version_of(best->name, name) && has_rows(state, table, scratch))) {
            best = table;
        }
    }
    return best;
}

static table_shape shape_of(const sqlite_state *state, const schema_entry *table, arena *memory)
{
    enum {
        NAME = 1,
        TYPE = 2,
        DEFAULT = 4,
        KEY_PART = 5,
        HIDDEN = 6
    };
    arena *scratch = arena_new(memory);
    const char *sql = text_format(scratch, "PRAGMA table_xinfo(%s)", database_quote_name(scratch, table->name));
    sqlite3_stmt *columns = database_prepare(state->db, scratch, sql);
    table_shape shape = {.rowid_column = -1, .needs_library = table->root == 0};
    int key_parts = 0;
    while (database_step(state->db, columns)) {
        if (sqlite3_column_int(columns, KEY_PART) > 0) {
            bool is_integer = text_equal_folded(database_text(scratch, columns, TYPE), "INTEGER");
            shape.rowid_column = key_parts++ == 0 && is_integer ? (int)shape.names.count : -1;
        }
        shape.needs_library |= sqlite3_column_type(columns, DEFAULT) != SQLITE_NULL;
        shape.needs_library |= sqlite3_column_int(columns, HIDDEN) != 0;
        VECTOR_PUSH(memory, shape.names, database_text(memory, columns, NAME));
    }
    arena_free(scratch);
    return shape;
}

/* A view may never end, but no honest one has more rows than its file has bytes. */
static size_t count_rows(const sqlite_state *state, const schema_entry *table, arena *scratch)
{
    size_t most = (size_t)state->pages.page_count * state->pages.page_bytes;
    const char *name = database_quote_name(scratch, table->name);
    const char *rows = table->root ? name : text_format(scratch, "(SELECT 1 FROM %s LIMIT %zu)", name, most);
    sqlite3_stmt *count = database_prepare(state->db, scratch, text_format(scratch, "SELECT count(*) FROM %s", rows));
    size_t row_count = database_step(state->db, count) ? (size_t)sqlite3_column_int64(count, 0) : 0;
    if (row_count >= most) {
        fail(FAULT_INPUT, "%s is damaged: its view %s does not end", state->db->path, table->name);
    }
    return row_count;
}

static void put_cell(column_chunk *chunk, size_t column, size_t row, sqlite3_stmt *rows)
{
    int at = (int)column;
    int type = sqlite3_column_type(rows, at);
    if (type == SQLITE_INTEGER) {
        chunk_put_int(chunk, column, row, sqlite3_column_int64(rows, at));
    } else if (type == SQLITE_FLOAT) {
        chunk_put_real(chunk, column, row, sqlite3_column_double(rows, at));
    } else if (type != SQLITE_NULL) {
        const void *bytes =
            type == SQLITE_TEXT ? (const void *)sqlite3_column_text(rows, at) : sqlite3_column_blob(rows, at);
        chunk_put_text(chunk, column, row, bytes, bytes ? (size_t)sqlite3_column_bytes(rows, at) : 0);
    }
}

static void scan_with_library(const sqlite_state *state, const schema_entry *entry, table_request *table, arena *memory,
                              string_pool *strings)
{
    arena *scratch = arena_new(memory);
    text_list selected = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        const column_request *column = &table->columns[i];
        VECTOR_PUSH(scratch, selected, column->present ? database_quote_name(scratch, column->name) : "NULL");
    }
    VECTOR_PUSH(scratch, selected, "NULL");
    /* An index that covers the columns would give the rows in its own order. */
    const char *sql =
        text_format(scratch, "SELECT %s FROM %s%s", text_join(scratch, selected.items, selected.count, ","),
                    database_quote_name(scratch, entry->name), entry->root ? " NOT INDEXED" : "");
    table_begin(table, count_rows(state, entry, scratch), memory);
    column_chunk chunk = chunk_begin(table, 0, table->rows.count, scratch, strings);
    chunk_clear(&chunk);
    sqlite3_stmt *rows = database_prepare(state->db, scratch, sql);
    for (size_t row = 0; row < table->rows.count && database_step(state->db, rows); row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            put_cell(&chunk, column, row, rows);
        }
    }
    table_finish(table, &chunk, 1);
    arena_free(scratch);
}

/* Marks the columns that are present. Returns their places in the records, or NULL if only the library can read them.
 */
static const int *locate_columns(const sqlite_state *state, const schema_entry *entry, table_request *table,
                                 arena *scratch)
{
    table_shape shape = shape_of(state, entry, scratch);
    int *fields = NEW_ARRAY(scratch, int, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        fields[i] = FIELD_ABSENT;
        for (int position = 0; position < (int)shape.names.count; position++) {
            if (text_equal_folded(shape.names.items[position], table->columns[i].name)) {
                fields[i] = position == shape.rowid_column ? FIELD_ROWID : position;
            }
        }
        table->columns[i].present = fields[i] != FIELD_ABSENT;
    }
    bool is_plain = state->reading == READ_PAGES && state->pages.is_utf8 && !shape.needs_library &&
                    btree_is_rowid_table(&state->pages, entry->root, scratch);
    return is_plain ? fields : NULL;
}

static void read_table(const sqlite_state *state, table_request *table, arena *memory, string_pool *strings)
{
    os_file_check_unchanged(state->pages.file, state->pages.path);
    arena *scratch = arena_new(memory);
    const schema_entry *entry = find_table(state, table->name, scratch);
    const int *fields = entry ? locate_columns(state, entry, table, scratch) : NULL;
    if (fields) {
        btree_scan(&state->pages, entry->root, fields, table, memory, strings);
    } else if (entry) {
        scan_with_library(state, entry, table, memory, strings);
    }
    os_file_check_unchanged(state->pages.file, state->pages.path);
    arena_free(scratch);
}

static bool has_index_by_id(const sqlite_state *state, const schema_entry *entry, arena *scratch)
{
    sqlite3_stmt *index =
        database_prepare(state->db, scratch,
                         "SELECT 1 FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS part "
                         "WHERE NOT list.partial AND part.seqno = 0 AND part.name = 'id'");
    sqlite3_bind_text(index, 1, entry->name, -1, SQLITE_STATIC);
    return database_step(state->db, index);
}

/* The rows that hold the wanted ids lie among these. Without an index, reading all is faster than looking. */
static id_range rowids_of(const sqlite_state *state, const schema_entry *entry, const id_range *wanted, arena *parent)
{
    id_range rowids = {INT64_MIN, INT64_MAX};
    arena *scratch = arena_new(parent);
    if (wanted && has_index_by_id(state, entry, scratch)) {
        const char *sql = text_format(scratch, "SELECT min(_rowid_), max(_rowid_) FROM %s WHERE id BETWEEN ? AND ?",
                                      database_quote_name(scratch, entry->name));
        sqlite3_stmt *bounds = database_prepare(state->db, scratch, sql);
        sqlite3_bind_int64(bounds, 1, wanted->first);
        sqlite3_bind_int64(bounds, 2, wanted->last);
        database_step(state->db, bounds);
        rowids = (id_range){sqlite3_column_int64(bounds, 0), sqlite3_column_int64(bounds, 1)};
    }
    arena_free(scratch);
    return rowids;
}

static bool read_batches(source *self, table_request *table, arena *scratch, batch_reader reader)
{
    const sqlite_state *state = self->state;
    os_file_check_unchanged(state->pages.file, state->pages.path);
    const schema_entry *entry = find_table(state, table->name, scratch);
    const int *fields = entry ? locate_columns(state, entry, table, scratch) : NULL;
    if (fields) {
        id_range rowids = rowids_of(state, entry, table->wanted_ids, scratch);
        btree_scan_batches(&state->pages, entry->root, fields, table, rowids, scratch, reader);
        os_file_check_unchanged(state->pages.file, state->pages.path);
    }
    return fields != NULL;
}

static void read_tables(source *self, table_request *tables, size_t table_count, arena *memory, string_pool *strings)
{
    for (size_t i = 0; i < table_count; i++) {
        read_table(self->state, &tables[i], memory, strings);
    }
}

static table_listings list_tables(source *self, arena *memory)
{
    const sqlite_state *state = self->state;
    table_listings listings = {0};
    arena *scratch = arena_new(memory);
    for (size_t i = 0; i < state->tables.count; i++) {
        const schema_entry *table = &state->tables.items[i];
        /* Views that other tools left behind may need functions that only they define. */
        if (table->root != 0) {
            table_listing listing = {table->name, shape_of(state, table, memory).names,
                                     count_rows(state, table, scratch)};
            VECTOR_PUSH(memory, listings, listing);
        }
    }
    os_file_check_unchanged(state->pages.file, state->pages.path);
    arena_free(scratch);
    return listings;
}

static void describe(source *self, value *facts)
{
    const sqlite_state *state = self->state;
    arena *memory = value_arena(facts);
    arena *scratch = arena_new(memory);
    value_set_text(facts, "format", "SQLite export");
    column_request columns[] = {{"name", COLUMN_TEXT}, {"value", COLUMN_TEXT}};
    table_request table = {"META_DATA_EXPORT", columns, COUNT_OF(columns)};
    if (!find_table(state, table.name, scratch)) {
        table.name = "EXPORT_META_DATA";
    }
    string_pool *strings = string_pool_new(scratch);
    read_table(state, &table, scratch, strings);
    for (size_t row = 0; row < table.rows.count; row++) {
        const char *name = string_pool_text(strings, ((const uint32_t *)columns[0].data)[row]);
        const char *text = string_pool_text(strings, ((const uint32_t *)columns[1].data)[row]);
        if (text && text_equal(name, "EXPORT_PRODUCT_VERSION")) {
            value_set_text(facts, "version", text_copy(memory, text));
        } else if (text_equal(name, "NSIFT_SIMULATED")) {
            value_set_bool(facts, "simulated", true);
        }
    }
    arena_free(scratch);
}

static void check_unchanged(const source *self)
{
    os_file_check_unchanged(((const sqlite_state *)self->state)->pages.file, self->path);
}

static void require_export(const sqlite_state *state, arena *memory)
{
    static const char *const marks[] = {"StringIds",        "CUPTI_ACTIVITY_KIND_", "NVTX_EVENTS",     "TARGET_INFO_",
                                        "META_DATA_EXPORT", "EXPORT_META_DATA",     "ANALYSIS_DETAILS"};
    text_list names = {0};
    for (size_t i = 0; i < state->tables.count; i++) {
        for (size_t mark = 0; mark < COUNT_OF(marks); mark++) {
            if (text_starts_with(state->tables.items[i].name, marks[mark])) {
                return;
            }
        }
        VECTOR_PUSH(memory, names, state->tables.items[i].name);
    }
    fail(FAULT_INPUT, "%s is a SQLite database, but not a Nsight Systems export (its tables: %s)", state->db->path,
         names.count ? text_truncate(memory, text_join(memory, names.items, names.count, ", "), 100) : "none");
}

source *sqlite_source_open(arena *owner, const char *file_path, const char *shown_path, sqlite_reading reading)
{
    source *self = NEW(owner, source);
    sqlite_state *state = NEW(owner, sqlite_state);
    *self = (source){.path = text_copy(owner, shown_path), .state = state};
    self->sqlite_path = text_copy(owner, database_settled_path(owner, file_path));
    self->read = read_tables;
    self->read_batches = read_batches;
    self->reads_tables_apart = true;
    self->list = list_tables;
    self->describe = describe;
    self->check_unchanged = check_unchanged;
    state->reading = reading;
    state->pages = page_file_open(os_file_open(owner, self->sqlite_path), self->path);
    state->db = database_open(owner, self->sqlite_path, self->path);

    arena *scratch = arena_new(owner);
    sqlite3_stmt *schema = database_prepare(state->db, scratch,
                                            "SELECT name, rootpage FROM sqlite_master WHERE type IN ('table', 'view')");
    while (database_step(state->db, schema)) {
        schema_entry entry = {database_text(owner, schema, 0), (uint32_t)sqlite3_column_int64(schema, 1)};
        VECTOR_PUSH(owner, state->tables, entry);
    }
    require_export(state, scratch);
    arena_free(scratch);
    return self;
}
