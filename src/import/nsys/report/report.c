/* Serves requests for tables from a surveyed report. Only the batches that hold a wanted row are expanded again, each
 * on any core, straight into its own place in the columns. */
#include "import/nsys/report/report.h"

#include "base/threads/task.h"
#include "import/nsys/nsys.h"
#include "import/nsys/report/decoder.h"
#include "import/nsys/report/exporter.h"
#include "import/nsys/report/undecoded.h"

enum {
    BATCH_ROWS_PER_THREAD = 1 << 16
};

static const char reading[] = "Reading the report";

typedef struct {
    arena *memory;
    report_file file;
    const report_survey *survey;
    text_list undecoded_tables;
    source *exported; /* Opened on first need. */
} report_state;

/* A request for a table that has rows. Part 0 is everything outside the batches, and part n the nth batch. */
typedef struct {
    table_request *request;
    nvidia_table_id table;
    const nvidia_column **columns;
    column_chunk *chunks; /* One for each part that has rows, in order. */
    size_t chunk_count;
    size_t *chunk_of_part; /* From the job's first part. */
} table_plan;

typedef struct {
    const report_survey *survey;
    arena *scratch;
    block_buffer *buffers; /* By worker. */
    size_t first_part;
    size_t part_count;
    VECTOR(table_plan) plans;
} read_job;

static const size_t *rows_of_part(const report_survey *survey, size_t part)
{
    return part == 0 ? survey->capture_rows : survey->batches[part - 1].rows;
}

/* Also marks which of the requested columns exist. */
static const nvidia_column **match_columns(arena *scratch, table_request *request, const nvidia_table *table)
{
    const nvidia_column **columns = NEW_ARRAY(scratch, const nvidia_column *, request->column_count);
    for (size_t i = 0; i < request->column_count; i++) {
        columns[i] = nvidia_column_find(table, request->columns[i].name);
        request->columns[i].present = columns[i] != NULL;
    }
    return columns;
}

static void plan_table(read_job *job, table_request *request, nvidia_table_id table, arena *memory,
                       string_pool *strings)
{
    table_plan plan = {request,
                       table,
                       match_columns(job->scratch, request, nvidia_table_of(table)),
                       NEW_ARRAY(job->scratch, column_chunk, job->part_count),
                       0,
                       NEW_ARRAY(job->scratch, size_t, job->part_count)};
    size_t first_row = 0;
    for (size_t part = 0; part < job->part_count; part++) {
        size_t rows = rows_of_part(job->survey, job->first_part + part)[table];
        if (rows > 0) {
            plan.chunk_of_part[part] = plan.chunk_count;
            plan.chunks[plan.chunk_count++] = chunk_begin(request, first_row, rows, job->scratch, strings);
            first_row += rows;
        }
    }
    table_begin(request, first_row, memory);
    VECTOR_PUSH(job->scratch, job->plans, plan);
}

static void read_part(void *context, size_t index, unsigned worker)
{
    read_job *job = context;
    size_t part = job->first_part + index;
    const size_t *rows = rows_of_part(job->survey, part);
    arena *scratch = NULL;
    batch_decoder decoder = {.survey = job->survey};
    for (size_t i = 0; i < job->plans.count; i++) {
        const table_plan *plan = &job->plans.items[i];
        if (rows[plan->table] > 0 && plan->request->column_count > 0) {
            scratch = scratch ? scratch : arena_new(job->scratch);
            row_target *target = NEW(scratch, row_target);
            *target = (row_target){&plan->chunks[plan->chunk_of_part[index]], plan->columns,
                                   nested_fields_of(plan->columns, plan->request->column_count),
                                   decoder.sink.targets[plan->table]};
            decoder.sink.targets[plan->table] = target;
        }
    }
    if (!scratch) {
        return;
    }
    decoder.memory = scratch;
    if (part == 0) {
        decode_capture(&decoder.sink, job->survey, scratch);
    } else {
        memcpy(decoder.counters, job->survey->batches[part - 1].counters, sizeof decoder.counters);
        decode_batch(&decoder, part - 1, &job->buffers[worker]);
    }
    for (size_t table = 0; table < NVIDIA_TABLE_COUNT; table++) {
        for (const row_target *target = decoder.sink.targets[table]; target; target = target->next) {
            if (decoder.sink.rows[table] != rows[table]) {
                fail(FAULT_INPUT, "%s changed while it was being read", job->survey->container->file->path);
            }
            chunk_end(target->chunk);
        }
    }
    arena_free(scratch);
}

static block_buffer *worker_buffers(arena *scratch)
{
    block_buffer *buffers = NEW_ARRAY(scratch, block_buffer, task_threads());
    for (unsigned worker = 0; worker < task_threads(); worker++) {
        buffers[worker].memory = scratch;
    }
    return buffers;
}

static void read_parts(const source *self, read_job *job, const char *progress)
{
    const report_state *state = self->state;
    parallel_for(progress, job->part_count, read_part, job);
    os_file_check_unchanged(state->file.content, self->path);
    for (size_t i = 0; i < job->plans.count; i++) {
        const table_plan *plan = &job->plans.items[i];
        table_finish(plan->request, plan->chunks, plan->chunk_count);
    }
}

static void read_enum(table_request *request, const nvidia_enum *names, arena *scratch, arena *memory,
                      string_pool *strings)
{
    table_begin(request, names->row_count, memory);
    const nvidia_column **columns = match_columns(scratch, request, nvidia_enum_columns());
    column_chunk chunk = chunk_begin(request, 0, names->row_count, scratch, strings);
    row_target target = {&chunk, columns, 0, NULL};
    message_fields row;
    fields_clear(&row, names->name);
    for (size_t i = 0; i < names->row_count; i++) {
        fields_set_integer(&row, 1, (uint64_t)names->rows[i].id);
        fields_set_text(&row, 2, text_format(scratch, "%s%s", names->prefix, names->rows[i].name));
        fields_set_text(&row, 3, names->rows[i].label);
        row_target_put(&target, i, &row);
    }
    table_finish(request, &chunk, 1);
}

static bool needs_exporter(const report_state *state, const char *table)
{
    for (size_t i = 0; i < state->undecoded_tables.count; i++) {
        if (text_equal_folded(state->undecoded_tables.items[i], table)) {
            return true;
        }
    }
    return false;
}

static void report_read(source *self, table_request *tables, size_t table_count, arena *memory, string_pool *strings)
{
    const report_state *state = self->state;
    os_file_check_unchanged(state->file.content, self->path);
    arena *scratch = arena_new(memory);
    read_job job = {state->survey, scratch, worker_buffers(scratch), 0, state->survey->container->batches.count + 1};
    for (size_t i = 0; i < table_count; i++) {
        nvidia_table_id table = nvidia_table_find(tables[i].name);
        const nvidia_enum *names = nvidia_enum_find(tables[i].name);
        if (table != NVIDIA_TABLE_COUNT && state->survey->rows[table] > 0) {
            plan_table(&job, &tables[i], table, memory, strings);
        } else if (names) {
            read_enum(&tables[i], names, scratch, memory, strings);
        } else if (needs_exporter(state, tables[i].name)) {
            source *exported = report_exported(self, tables[i].name);
            exported->read(exported, &tables[i], 1, memory, strings);
        }
    }
    read_parts(self, &job, reading);
    arena_free(scratch);
}

static bool report_read_batches(source *self, table_request *request, arena *parent, batch_reader reader)
{
    const report_state *state = self->state;
    const report_survey *survey = state->survey;
    nvidia_table_id table = nvidia_table_find(request->name);
    if (table == NVIDIA_TABLE_COUNT || survey->rows[table] == 0) {
        return false;
    }
    os_file_check_unchanged(state->file.content, self->path);
    arena *scratch = arena_new(parent);
    block_buffer *buffers = worker_buffers(scratch);
    bool wants_more = true;
    for (size_t part = 0, rows = 0; wants_more && rows < survey->rows[table];) {
        task_progress(reading, rows, survey->rows[table]);
        arena *memory = arena_new(scratch);
        read_job job = {survey, memory, buffers, part};
        size_t enough = min_size(rows + (size_t)BATCH_ROWS_PER_THREAD * task_threads(), survey->rows[table]);
        for (; rows < enough; job.part_count++) {
            rows += rows_of_part(survey, part++)[table];
        }
        plan_table(&job, request, table, memory, reader.begin(reader.context, memory));
        read_parts(self, &job, NULL);
        wants_more = reader.take(reader.context, memory);
        arena_free(memory);
    }
    arena_free(scratch);
    return true;
}

static table_listing listing_of(arena *memory, const char *name, const nvidia_table *table, size_t row_count)
{
    table_listing listing = {.name = name, .row_count = row_count};
    for (size_t i = 0; i < table->column_count; i++) {
        VECTOR_PUSH(memory, listing.columns, table->columns[i].name);
    }
    return listing;
}

/* Like the exporter, it leaves out the tables that would be empty. */
static table_listings report_list(source *self, arena *memory)
{
    const report_state *state = self->state;
    table_listings listings = {0};
    for (size_t id = 0; id < NVIDIA_TABLE_COUNT; id++) {
        const nvidia_table *table = nvidia_table_of((nvidia_table_id)id);
        if (state->survey->rows[id] > 0) {
            VECTOR_PUSH(memory, listings, listing_of(memory, table->name, table, state->survey->rows[id]));
        }
    }
    size_t enum_count = 0;
    const nvidia_enum *enums = nvidia_enums(&enum_count);
    for (size_t i = 0; i < enum_count; i++) {
        VECTOR_PUSH(memory, listings, listing_of(memory, enums[i].name, nvidia_enum_columns(), enums[i].row_count));
    }
    return listings;
}

static void report_describe(source *self, value *facts)
{
    const report_state *state = self->state;
    const char *version = state->survey->container->version;
    value_set_text(facts, "format", "Nsight Systems report");
    value_set_text(facts, "version", version ? text_copy(value_arena(facts), version) : NULL);
    undecoded_describe(state->survey, facts);
}

source *report_open(arena *owner, os_file *file, const char *path)
{
    report_state *state = NEW(owner, report_state);
    state->memory = owner;
    state->file = (report_file){file, text_copy(owner, path)};
    state->survey = report_survey_make(owner, report_container_open(owner, &state->file));
    state->undecoded_tables = undecoded_tables(owner, state->survey);
    source *self = NEW(owner, source);
    self->path = state->file.path;
    self->state = state;
    self->read = report_read;
    self->read_batches = report_read_batches;
    self->list = report_list;
    self->describe = report_describe;
    return self;
}

text_list report_exporter_tables(const source *tables)
{
    const report_state *state = tables->state;
    return tables->read == report_read ? state->undecoded_tables : (text_list){0};
}

bool report_exporter_may_have(const source *tables, const char *table)
{
    return tables->read == report_read && (needs_exporter(tables->state, table) || undecoded_is_derived(table));
}

source *report_exported(source *tables, const char *need)
{
    report_state *state = tables->state;
    if (!state->exported) {
        const char *file = os_file_path(state->file.content);
        state->exported =
            nsys_open_source(state->memory, exporter_cached_export(state->memory, tables->path, file, need));
    }
    return state->exported;
}
