/* Reads the NVTX table a batch at a time, and keeps the rows that the caller chooses. */
#include <string.h>

#include "import/nsys/loader.h"

typedef struct {
    row_loader *loader;
    arena *memory;
    nvtx_chooser *choose;
    void *context;
    arena *scratch;
    arena *text_memory;
    VECTOR(pooled_string) texts; /* Text cells hold places in this, until all are pooled at once. */
    sifted_nvtx kept;
    size_t capacity;
} sift_job;

static void *append_cells(const sift_job *job, void *kept, const void *column, size_t size, row_list rows,
                          size_t capacity)
{
    if (capacity > job->capacity) {
        kept = arena_resize(job->memory, kept, job->capacity, capacity, size);
    }
    size_t count = job->kept.events.rows.count;
    for (size_t i = 0; i < rows.count; i++) {
        memcpy((char *)kept + (count + i) * size, (const char *)column + rows.items[i] * size, size);
    }
    return kept;
}

static void copy_texts(sift_job *job, const row_batch *batch, size_t first_kept)
{
    uint32_t *cells = job->kept.events.text;
    uint32_t *place_of = NEW_ARRAY(batch->memory, uint32_t, string_pool_count(batch->texts)); /* Plus one. */
    size_t first_text = job->texts.count;
    size_t bytes = 0;
    for (size_t row = first_kept; row < job->kept.events.rows.count; row++) {
        if (cells[row] != NO_ID && place_of[cells[row]] == 0) {
            pooled_string text = string_pool_entry(batch->texts, cells[row]);
            VECTOR_PUSH(job->scratch, job->texts, text);
            place_of[cells[row]] = (uint32_t)job->texts.count;
            bytes += text.length + 1;
        }
        cells[row] = cells[row] == NO_ID ? NO_ID : place_of[cells[row]] - 1;
    }
    char *room = arena_alloc_unset(job->text_memory, bytes, 1);
    for (size_t i = first_text; i < job->texts.count; i++) {
        pooled_string *text = &job->texts.items[i];
        text->text = memcpy(room, text->text, text->length + 1);
        room += text->length + 1;
    }
}

static void pool_texts(sift_job *job, string_pool *strings)
{
    size_t known = string_pool_count(strings);
    uint32_t *ids = UNSET_ARRAY(job->scratch, uint32_t, job->texts.count);
    string_pool_adopt(strings, job->texts.items, job->texts.count, ids);
    uint32_t *cells = job->kept.events.text;
    for (size_t row = 0; row < job->kept.events.rows.count; row++) {
        cells[row] = cells[row] == NO_ID ? NO_ID : ids[cells[row]];
    }
    /* A server may be asked for the same report again and again. */
    if (string_pool_count(strings) == known) {
        arena_free(job->text_memory);
    }
}

static bool take_batch(void *context, const row_batch *batch)
{
    sift_job *job = context;
    stored_nvtx *kept = &job->kept.events;
    const stored_nvtx *given = &batch->tables->nvtx;
    kept->rows.present = given->rows.present;
    row_list rows = job->choose(job->context, batch->tables, batch->memory);
    size_t count = kept->rows.count;
    size_t capacity = count + rows.count > job->capacity ? (count + rows.count) / 2 * 3 + 1 : job->capacity;
#define APPEND(column)                                                                                                 \
    kept->column = append_cells(job, kept->column, given->column, sizeof *kept->column, rows, capacity)
    APPEND(start_ns);
    APPEND(end_ns);
    APPEND(global_tid);
    APPEND(event_type);
    APPEND(domain);
    APPEND(registered_text);
    APPEND(text);
#undef APPEND
    if (capacity > job->capacity) {
        job->kept.file_rows = arena_resize(job->memory, job->kept.file_rows, job->capacity, capacity, sizeof(uint32_t));
    }
    for (size_t i = 0; i < rows.count; i++) {
        job->kept.file_rows[count + i] = (uint32_t)batch->first_row + rows.items[i];
    }
    kept->rows.count += rows.count;
    copy_texts(job, batch, count);
    job->capacity = capacity;
    return true;
}

static void sift_locked(void *context, const load_request *asked)
{
    sift_job *job = context;
    job->scratch = asked->scratch;
    job->text_memory = arena_new(asked->memory);
    row_loader_stream(job->loader, asked, ROWS_SIFTED_COLUMNS, (row_sink){job, take_batch, .drops_texts = true});
    pool_texts(job, asked->strings);
}

sifted_nvtx *nsys_sift_nvtx(profile *capture, arena *memory, nvtx_chooser *choose, void *context)
{
    row_loader *loader = row_loader_of(capture);
    if ((ROWS_SIFTED_COLUMNS & ~loader->shared_needs) == 0) {
        return NULL;
    }
    sift_job job = {loader, memory, choose, context};
    profile_run_locked(capture, sift_locked, &job);
    return arena_copy(memory, &job.kept, sizeof job.kept);
}
