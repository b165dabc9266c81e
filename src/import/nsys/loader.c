/* Fills the stored tables from a source, as the column maps say. */
#include "import/nsys/loader.h"

#include <string.h>

#include "base/collections/hash.h"
#include "base/threads/lock.h"
#include "base/threads/task.h"
#include "import/nsys/column_map.h"
#include "os/path.h"

enum {
    RECENT_IDS = 1024
};

/* From the file's string ids to the pool's. Ids count from 0, except in exports that were cut down by hand. */
typedef struct string_translation {
    size_t dense_count;
    key_index sparse_ids;
    uint32_t *pool_ids;
} string_translation;

typedef struct {
    row_loader *state;
    row_needs needs;
    stored_tables *model;
    arena *memory;
    string_pool *strings;
    arena *scratch;
    VECTOR(table_request) requests;
    VECTOR(const table_mapping *) mappings;
    bool has_string_ids;
} load_job;

static bool wanted(const table_mapping *table, const column_mapping *column, row_needs needs)
{
    return (needs & (column->need ? column->need : table->need)) != 0;
}

static void request_tables(load_job *job, const table_mapping *mappings)
{
    for (const table_mapping *table = mappings; table->name; table++) {
        VECTOR(column_request) columns = {0};
        for (const column_mapping *column = table->columns; column->name; column++) {
            if (wanted(table, column, job->needs)) {
                VECTOR_PUSH(job->scratch, columns, (column_request){column->name, column->type});
                job->has_string_ids |= column->is_string_id;
            }
        }
        if (columns.count > 0) {
            VECTOR_PUSH(job->scratch, job->requests, (table_request){table->name, columns.items, columns.count});
            VECTOR_PUSH(job->scratch, job->mappings, table);
        }
    }
}

static string_translation *translation_from(arena *memory, const table_request *table)
{
    const uint32_t *file_ids = table->columns[0].data;
    string_translation *translation = NEW(memory, string_translation);
    translation->sparse_ids.memory = memory;
    translation->pool_ids = NEW_ARRAY(memory, uint32_t, table->rows.count);
    while (translation->dense_count < table->rows.count &&
           file_ids[translation->dense_count] == translation->dense_count) {
        translation->dense_count++;
    }
    for (size_t row = 0; row < table->rows.count; row++) {
        size_t dense = translation->dense_count;
        size_t place = row < dense ? row : dense + key_index_add(&translation->sparse_ids, file_ids[row], 0);
        translation->pool_ids[place] = ((const uint32_t *)table->columns[1].data)[row];
    }
    return translation;
}

static uint32_t translate(const string_translation *translation, uint32_t file_id)
{
    if (file_id < translation->dense_count) {
        return translation->pool_ids[file_id];
    }
    uint32_t number = file_id == NO_ID ? NO_ID : key_index_find(&translation->sparse_ids, file_id, 0);
    return number == NO_ID ? NO_ID : translation->pool_ids[translation->dense_count + number];
}

typedef struct {
    const string_translation *translation;
    uint32_t *ids;
} translation_job;

static void translate_ids(void *context, size_t first, size_t end)
{
    translation_job job = *(const translation_job *)context;
    /* Every entry starts out as the true pair NO_ID, NO_ID. */
    uint32_t recent[RECENT_IDS][2];
    memset(recent, 0xff, sizeof recent);
    for (size_t row = first; row < end; row++) {
        uint32_t *pair = recent[job.ids[row] % RECENT_IDS];
        if (pair[0] != job.ids[row]) {
            pair[0] = job.ids[row];
            pair[1] = translate(job.translation, pair[0]);
        }
        job.ids[row] = pair[1];
    }
}

static void translate_table(const load_job *job, const table_mapping *table, const table_request *filled)
{
    const column_request *next = filled->columns;
    for (const column_mapping *column = table->columns; column->name; column++) {
        if (wanted(table, column, job->needs) && column->is_string_id) {
            translation_job ids = {job->state->translation, next->data};
            parallel_spans(filled->rows.count, translate_ids, &ids);
        }
        next += wanted(table, column, job->needs);
    }
}

static void install_table(const load_job *job, const table_mapping *table, const table_request *filled)
{
    char *target = (char *)job->model + table->offset;
    /* Another request may be reading the columns loaded earlier, so the count is written only once. */
    if (!((table_rows *)target)->present && filled->rows.present) {
        *(table_rows *)target = filled->rows;
    }
    if (((table_rows *)target)->count != filled->rows.count) {
        fail(FAULT_INPUT, "%s changed while it was read", job->state->tables->path);
    }
    const column_request *next = filled->columns;
    for (const column_mapping *column = table->columns; column->name; column++) {
        if (wanted(table, column, job->needs)) {
            memcpy(target + column->offset, &next->data, sizeof next->data);
            next++;
        }
    }
}

static void read_requests(load_job *job)
{
    row_loader *state = job->state;
    column_request string_columns[] = {{"id", COLUMN_U32}, {"value", COLUMN_TEXT}};
    bool reads_strings = job->has_string_ids && !state->translation;
    if (reads_strings) {
        VECTOR_PUSH(job->scratch, job->requests, (table_request){"StringIds", string_columns, 2});
    }
    if (job->requests.count > 0) {
        state->tables->read(state->tables, job->requests.items, job->requests.count, job->memory, job->strings);
    }
    if (reads_strings) {
        state->translation = translation_from(state->memory, &job->requests.items[job->requests.count - 1]);
    }
}

static void install_tables(const load_job *job)
{
    for (size_t i = 0; i < job->mappings.count; i++) {
        translate_table(job, job->mappings.items[i], &job->requests.items[i]);
    }
    for (size_t i = 0; i < job->mappings.count; i++) {
        install_table(job, job->mappings.items[i], &job->requests.items[i]);
    }
}

static void load_locked(void *context)
{
    load_job *job = context;
    request_tables(job, core_table_mappings);
    request_tables(job, trace_table_mappings);
    read_requests(job);
    install_tables(job);
}

void row_loader_fill(row_loader *loader, row_needs needs, stored_tables *tables, arena *memory, string_pool *strings)
{
    load_job job = {loader, needs, tables, memory, strings, arena_new(memory)};
    mutex_run(loader->lock, load_locked, &job);
    arena_free(job.scratch);
}

stored_tables *row_loader_load(row_loader *loader, const load_request *asked, row_needs needs, arena *memory)
{
    stored_tables *tables = NEW(asked->scratch, stored_tables);
    if (needs) {
        row_loader_fill(loader, needs, tables, memory, asked->strings);
    }
    return tables;
}

typedef struct {
    load_job load;
    row_sink sink;
    row_batch batch;
} stream_job;

static string_pool *begin_batch(void *context, arena *memory)
{
    stream_job *job = context;
    job->batch.texts = job->sink.drops_texts ? string_pool_new(memory) : job->load.strings;
    return job->batch.texts;
}

static bool take_batch(void *context, arena *memory)
{
    stream_job *job = context;
    job->batch.memory = memory;
    job->batch.tables = job->load.model = NEW(memory, stored_tables);
    install_tables(&job->load);
    bool wants_more = job->sink.take(job->sink.context, &job->batch);
    job->batch.first_row += job->load.requests.items[0].rows.count;
    if (job->batch.first_row >= NO_ID) {
        fail(FAULT_INPUT, "%s has more rows in one table than nsift can number", job->load.state->tables->path);
    }
    return wants_more;
}

static void stream_locked(void *context)
{
    stream_job *job = context;
    load_job *load = &job->load;
    request_tables(load, core_table_mappings);
    /* With no request of its own, this reads the strings alone. */
    read_requests(&(load_job){load->state, .memory = load->scratch, .strings = load->strings, .scratch = load->scratch,
                              .has_string_ids = load->has_string_ids});
    source *tables = load->state->tables;
    table_request *table = &load->requests.items[0];
    table->wanted_ids = job->sink.wanted_ids;
    if (!tables->read_batches ||
        !tables->read_batches(tables, table, load->scratch, (batch_reader){job, begin_batch, take_batch})) {
        tables->read(tables, table, 1, load->scratch, begin_batch(job, load->scratch));
        take_batch(job, load->scratch);
    }
}

void row_loader_stream(row_loader *loader, const load_request *asked, row_needs needs, row_sink sink)
{
    stream_job job = {{loader, needs, .strings = asked->strings, .scratch = arena_new(asked->scratch)}, sink};
    mutex_run(loader->lock, stream_locked, &job);
    arena_free(job.load.scratch);
}

typedef struct {
    source *tables;
    void (*use)(source *tables, void *context);
    void *context;
} source_use;

static void use_locked(void *context)
{
    const source_use *call = context;
    call->use(call->tables, call->context);
}

void row_loader_use(const row_loader *loader, void (*use)(source *tables, void *context), void *context)
{
    source_use call = {loader->tables, use, context};
    mutex_run(loader->lock, use_locked, &call);
}

static void describe_source(source *tables, void *facts)
{
    tables->describe(tables, facts);
    if (!value_has(facts, "size_bytes")) {
        value_set_int(facts, "size_bytes", (int64_t)os_path_examine(tables->path).size_bytes);
    }
}

void row_loader_describe(void *context, value *facts)
{
    row_loader_use(context, describe_source, facts);
}

static void list_source(source *tables, void *records)
{
    table_listings listings = tables->list(tables, value_arena(records));
    for (size_t i = 0; i < listings.count; i++) {
        value *record = value_push_object(records);
        value_set_text(record, "table", listings.items[i].name);
        value_set_int(record, "rows", (int64_t)listings.items[i].row_count);
        value *columns = value_set_array(record, "columns");
        for (size_t column = 0; column < listings.items[i].columns.count; column++) {
            value_push_text(columns, listings.items[i].columns.items[column]);
        }
    }
}

void row_loader_list_tables(void *context, value *tables)
{
    row_loader_use(context, list_source, tables);
}

uint32_t row_loader_pool_id(const row_loader *loader, uint32_t file_id)
{
    return translate(loader->translation, file_id);
}

row_loader *row_loader_new(arena *owner, source *tables)
{
    row_loader *loader = NEW(owner, row_loader);
    loader->tables = tables;
    loader->lock = mutex_new(owner);
    loader->memory = owner;
    return loader;
}
