/* Chunks keep their strings apart, so threads share nothing; table_finish pools them in file order. */
#include "import/nsys/column_chunk.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/collections/hash.h"
#include "base/text/writer.h"
#include "base/threads/task.h"
#include "model/nvtx_label.h"

enum {
    /* A lossy memory of recent strings: it catches repeats at a fixed cost, and the pool catches the rest. */
    RECENT_SLOTS = 2048,
    MAX_ROWS = 1 << 30,
};

typedef struct {
    size_t offset;
    uint32_t length;
    uint32_t hash;
} local_string;

typedef struct {
    arena *memory;
    writer *bytes;
    VECTOR(local_string) strings;
    uint32_t recent[RECENT_SLOTS]; /* Number + 1. */
} string_collector;

struct chunk_strings {
    string_collector *collecting; /* Until chunk_end. */
    pooled_string *finished;
    uint32_t *pool_ids;
    size_t count;
    bool cut_lists;
};

size_t column_item_size(column_type type)
{
    if (type == COLUMN_U8) {
        return sizeof(uint8_t);
    }
    return type == COLUMN_I64 || type == COLUMN_REAL ? sizeof(int64_t) : sizeof(uint32_t);
}

static bool holds_text(const column_request *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_LABEL;
}

static void fill_with_nulls(const column_request *column, size_t first_row, size_t row_count)
{
    if (column->type == COLUMN_I64) {
        for (size_t row = first_row; row < first_row + row_count; row++) {
            ((int64_t *)column->data)[row] = NO_VALUE;
        }
    } else if (column->type == COLUMN_REAL) {
        for (size_t row = first_row; row < first_row + row_count; row++) {
            ((double *)column->data)[row] = NAN;
        }
    } else {
        size_t size = column_item_size(column->type);
        memset((char *)column->data + first_row * size, 0xff, row_count * size);
    }
}

void table_begin(table_request *table, size_t row_count, arena *memory)
{
    if (row_count > MAX_ROWS) {
        fail(FAULT_INPUT, "%s has %zu rows, past nsift's limit of a billion a table", table->name, row_count);
    }
    table->rows = (table_rows){row_count, true, true};
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].data = arena_alloc_unset(memory, row_count, column_item_size(table->columns[i].type));
    }
}

column_chunk chunk_begin(table_request *table, size_t first_row, size_t row_count, arena *scratch, string_pool *strings)
{
    return (column_chunk){table, first_row, row_count, strings, scratch, NULL};
}

void chunk_clear(column_chunk *chunk)
{
    for (size_t i = 0; i < chunk->table->column_count; i++) {
        fill_with_nulls(&chunk->table->columns[i], chunk->first_row, chunk->row_count);
    }
}

void chunk_put_null(column_chunk *chunk, size_t column, size_t row)
{
    const column_request *target = &chunk->table->columns[column];
    size_t at = chunk->first_row + row;
    if (target->type == COLUMN_REAL) {
        ((double *)target->data)[at] = NAN;
    } else if (target->type == COLUMN_I64) {
        ((int64_t *)target->data)[at] = NO_VALUE;
    } else if (target->type == COLUMN_U8) {
        ((uint8_t *)target->data)[at] = NO_CODE;
    } else {
        ((uint32_t *)target->data)[at] = NO_ID;
    }
}

void chunk_put_real(column_chunk *chunk, size_t column, size_t row, double real)
{
    const column_request *target = &chunk->table->columns[column];
    if (target->type == COLUMN_REAL) {
        ((double *)target->data)[chunk->first_row + row] = real;
    } else if (fabs(real) < 9e18 && (!holds_text(target) || real == floor(real))) {
        chunk_put_int(chunk, column, row, (int64_t)real);
    } else {
        char digits[32];
        chunk_put_text(chunk, column, row, digits, (size_t)snprintf(digits, sizeof digits, "%.15g", real));
    }
}

void chunk_put_int_as_text(column_chunk *chunk, size_t column, size_t row, int64_t integer)
{
    char digits[32];
    chunk_put_text(chunk, column, row, digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, integer));
}

static string_collector *collector_of(column_chunk *chunk)
{
    if (!chunk->local) {
        arena *memory = arena_new(chunk->scratch);
        chunk->local = NEW(chunk->scratch, struct chunk_strings);
        chunk->local->collecting = NEW(memory, string_collector);
        chunk->local->collecting->memory = memory;
        chunk->local->collecting->bytes = writer_to_memory(memory);
    }
    return chunk->local->collecting;
}

void chunk_put_text(column_chunk *chunk, size_t column, size_t row, const void *bytes, size_t length)
{
    const column_request *target = &chunk->table->columns[column];
    if (!holds_text(target)) {
        chunk_put_null(chunk, column, row);
        return;
    }
    string_collector *collector = collector_of(chunk);
    writer *held = collector->bytes;
    char *room = writer_reserve(held, length + 1);
    const char *text = length > 0 ? bytes : "";
    if (target->type == COLUMN_LABEL) {
        size_t whole = length;
        text = nvtx_plain_label(text, &length, room);
        chunk->local->cut_lists |= length < whole && memchr((const char *)bytes + length, '[', whole - length);
    }
    uint32_t hash = (uint32_t)hash_bytes(text, length);
    uint32_t *recent = &collector->recent[hash % RECENT_SLOTS];
    const local_string *seen = *recent ? &collector->strings.items[*recent - 1] : NULL;
    if (!seen || seen->hash != hash || seen->length != length || memcmp(held->data + seen->offset, text, length) != 0) {
        VECTOR_PUSH(collector->memory, collector->strings, (local_string){held->length, (uint32_t)length, hash});
        memmove(room, text, length);
        room[length] = '\0';
        held->length += length + 1;
        *recent = (uint32_t)collector->strings.count;
    }
    ((uint32_t *)target->data)[chunk->first_row + row] = *recent - 1;
}

void chunk_end(column_chunk *chunk)
{
    struct chunk_strings *local = chunk->local;
    if (!local || !local->collecting) {
        return;
    }
    const string_collector *collector = local->collecting;
    const char *kept = arena_copy(string_pool_arena(chunk->strings), collector->bytes->data, collector->bytes->length);
    local->count = collector->strings.count;
    local->finished = NEW_ARRAY(chunk->scratch, pooled_string, local->count);
    for (size_t i = 0; i < local->count; i++) {
        const local_string *string = &collector->strings.items[i];
        local->finished[i] = (pooled_string){kept + string->offset, string->length, string->hash};
    }
    local->collecting = NULL;
    arena_free(collector->memory);
}

static void renumber_strings(void *chunks, size_t index, unsigned worker)
{
    (void)worker;
    const column_chunk *chunk = (const column_chunk *)chunks + index;
    for (size_t i = 0; chunk->local && i < chunk->table->column_count; i++) {
        const column_request *column = &chunk->table->columns[i];
        uint32_t *cells = (uint32_t *)column->data;
        for (size_t row = 0; holds_text(column) && column->present && row < chunk->row_count; row++) {
            uint32_t *cell = &cells[chunk->first_row + row];
            *cell = *cell < chunk->local->count ? chunk->local->pool_ids[*cell] : NO_ID;
        }
    }
}

void table_finish(table_request *table, column_chunk *chunks, size_t chunk_count)
{
    size_t string_count = 0;
    for (size_t i = 0; i < chunk_count; i++) {
        chunk_end(&chunks[i]);
        string_count += chunks[i].local ? chunks[i].local->count : 0;
    }
    for (size_t i = 0; i < chunk_count; i++) {
        struct chunk_strings *local = chunks[i].local;
        if (local) {
            task_check();
            table->rows.cut_no_list &= !local->cut_lists;
            string_pool_reserve(chunks[i].strings, string_count);
            local->pool_ids = NEW_ARRAY(chunks[i].scratch, uint32_t, local->count);
            string_pool_adopt(chunks[i].strings, local->finished, local->count, local->pool_ids);
            arena_release(chunks[i].scratch, local->finished, local->count, sizeof(pooled_string));
            string_count -= local->count;
        }
    }
    parallel_for(NULL, chunk_count, renumber_strings, chunks);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].present) {
            fill_with_nulls(&table->columns[i], 0, table->rows.count);
        }
    }
}
