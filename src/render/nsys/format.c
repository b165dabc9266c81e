/* The list of formats, their arguments, and the loop over rows that they share. */
#include "base/error.h"
#include "base/threads/task.h"
#include "render/nsys/writers.h"

#define LAYOUT_ARGUMENTS "[:<unit>][:nohdr][:nofmt][:autolines=<lines>][:colmax=<chars>][:<width>]..."

static const nsys_format_kind kinds[] = {
    {"column", "txt", LAYOUT_ARGUMENTS,
     "Aligned columns. Widths fit the first `autolines` rows (100; 0 for all), up to `colmax` (100; 0 for no limit).\n"
     "    Or give a width for each column: \".\" fits it and 0 hides it.",
     nsys_write_columns},
    {"table", "txt", LAYOUT_ARGUMENTS, "As column, with ruled lines.", nsys_write_boxed},
    {"csv", "csv", "[:<unit>][:nohdr][:safe]",
     "Comma-separated values. A value with a comma is put in quotes. With safe, quotes are doubled and no name can "
     "start a spreadsheet formula.",
     nsys_write_csv},
    {"tsv", "tsv", "[:<unit>][:nohdr][:esc]",
     "Tab-separated values. A tab in a value becomes a space, or \\t with esc.", nsys_write_tsv},
    {"json", "json", "[:<unit>]", "An array with an object for each row.", nsys_write_json},
    {"hdoc", "html", "[:<unit>][:title=<title>][:css=<URL>]", "A whole HTML page.", nsys_write_html_document},
    {"htable", "html", "[:<unit>]", "An HTML table, to put in a page of your own.", nsys_write_html_table},
};

const nsys_format_kind *nsys_format_kinds(size_t *count)
{
    *count = COUNT_OF(kinds);
    return kinds;
}

static const nsys_format_kind *find_kind(arena *memory, const char *name)
{
    const char *names[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(name, kinds[i].name)) {
            return &kinds[i];
        }
        names[i] = kinds[i].name;
    }
    fail(FAULT_USAGE, "there is no format '%s'%s (the formats are %s)", name,
         text_suggestion(memory, name, names, COUNT_OF(names)), text_join(memory, names, COUNT_OF(names), ", "));
}

static bool read_count(const char *text, size_t *count)
{
    enum {
        LARGEST = 1000000000
    };
    int64_t number = 0;
    if (!text_to_int(text, &number) || number < 0 || number > LARGEST) {
        return false;
    }
    *count = (size_t)number;
    return true;
}

static bool apply_setting(nsys_format *format, const char *key, const char *setting)
{
    if (text_equal(key, "autolines")) {
        return read_count(setting, &format->measured_rows);
    }
    if (text_equal(key, "colmax")) {
        return read_count(setting, &format->widest);
    }
    if (text_equal(key, "title")) {
        format->title = setting;
        return true;
    }
    if (text_equal(key, "css")) {
        format->style_sheet = setting;
        return true;
    }
    return nsys_units_set(&format->units, key, setting);
}

static bool apply_argument(arena *memory, nsys_format *format, const char *argument)
{
    const char *equals = strchr(argument, '=');
    size_t width = NSYS_AUTOMATIC_WIDTH;
    if (equals) {
        return apply_setting(format, text_copy_n(memory, argument, (size_t)(equals - argument)), equals + 1);
    }
    if (text_equal(argument, ".") || read_count(argument, &width)) {
        VECTOR_PUSH(memory, format->widths, width);
    } else if (text_equal(argument, "nohdr")) {
        format->no_header = true;
    } else if (text_equal(argument, "nohdrunit")) {
        format->no_header_units = true;
    } else if (text_equal(argument, "noconv")) {
        format->no_conversion = true;
    } else if (text_equal(argument, "safe") && text_equal(format->kind->name, "csv")) {
        format->for_spreadsheet = true;
    } else if (text_equal(argument, "esc")) {
        format->escape_tabs = true;
    } else {
        return text_equal(argument, "nofmt"); /* Digits are never grouped here. */
    }
    return true;
}

nsys_format nsys_format_parse(arena *memory, const char *text, const char *time_unit)
{
    text_list parts = text_split(memory, text, ':');
    nsys_format format = {
        .kind = find_kind(memory, parts.count > 0 ? parts.items[0] : ""),
        .units = nsys_units_default(),
        .measured_rows = 100,
        .widest = 100,
        .title = "Nsight Systems Stats Output",
    };
    for (size_t i = 1; i < parts.count; i++) {
        if (!apply_argument(memory, &format, parts.items[i])) {
            VECTOR_PUSH(memory, format.ignored, parts.items[i]);
        }
    }
    if (time_unit) {
        nsys_units_set(&format.units, "time", time_unit);
    }
    if (format.no_conversion) {
        format.units = nsys_units_as_stored();
    }
    return format;
}

void nsys_write_page(writer *out, const nsys_format *format, nsys_page page)
{
    page.scratch = arena_new(out->memory);
    page.format = format;
    page.column_count = nsys_column_count(page.table->columns);
    for (size_t i = 0; i < page.column_count; i++) {
        nsys_column column = page.table->columns[i];
        page.as_stored[i] = nsys_shown_as_stored(&format->units, column.quantity);
        page.headings[i] = format->no_header_units ? column.name : nsys_heading(page.scratch, &format->units, column);
    }
    format->kind->write(out, &page);
    arena_free(page.scratch);
}

enum {
    MOST_CHUNK_ROWS = 512,
    CHUNKS_PER_BATCH = 32,
};

/* While one batch of chunks is formatted, the one before is written. */
typedef struct {
    writer *out;
    const nsys_page *page;
    void (*write_line)(writer *out, nsys_line *line);
    const void *layout;
    size_t chunk_rows;
    size_t first_row;
    writer *formatting;
    writer *finished;
    size_t finished_count;
} row_batch;

static void format_chunk(const row_batch *batch, size_t chunk)
{
    const nsys_table *table = batch->page->table;
    nsys_line line = {.page = batch->page, .layout = batch->layout, .scratch = arena_new(batch->page->scratch)};
    line.row.text = writer_to_memory(line.scratch);
    /* On the stack, so that cores do not share the cache line of its length. */
    writer out = batch->formatting[chunk];
    out.memory = batch->page->scratch;
    out.length = 0;
    line.index = batch->first_row + chunk * batch->chunk_rows;
    for (size_t end = min_size(line.index + batch->chunk_rows, table->row_count); line.index < end; line.index++) {
        nsys_read_row(table, line.index, &line.row);
        batch->write_line(&out, &line);
    }
    batch->formatting[chunk] = out;
    arena_free(line.scratch);
}

static void write_finished(const row_batch *batch)
{
    for (const writer *chunk = batch->finished; chunk < batch->finished + batch->finished_count; chunk++) {
        if (batch->out->file) {
            writer_flush(batch->out);
            os_file_write(batch->out->file, chunk->data, chunk->length);
        } else {
            write_bytes(batch->out, chunk->data, chunk->length);
        }
    }
}

static void advance_batch(void *context, size_t part, unsigned worker)
{
    (void)worker;
    if (part == 0) {
        write_finished(context);
    } else {
        format_chunk(context, part - 1);
    }
}

void nsys_write_rows(writer *out, const nsys_page *page, void (*write_line)(writer *out, nsys_line *line),
                     const void *layout)
{
    row_batch batch = {out, page, write_line, layout};
    batch.formatting = NEW_ARRAY(page->scratch, writer, CHUNKS_PER_BATCH);
    batch.finished = NEW_ARRAY(page->scratch, writer, CHUNKS_PER_BATCH);
    size_t row_count = page->table->row_count;
    /* A short table's rows can each summarise millions of events. */
    batch.chunk_rows = min_size(row_count / CHUNKS_PER_BATCH + 1, MOST_CHUNK_ROWS);
    for (; batch.first_row < row_count; batch.first_row += batch.chunk_rows * CHUNKS_PER_BATCH) {
        size_t chunks_left = (row_count - batch.first_row + batch.chunk_rows - 1) / batch.chunk_rows;
        size_t chunk_count = min_size(chunks_left, CHUNKS_PER_BATCH);
        if (out->file && !os_file_may_be_terminal(out->file)) {
            task_progress("Writing the report", batch.first_row, row_count);
        }
        parallel_for(NULL, chunk_count + 1, advance_batch, &batch);
        writer *spare = batch.finished;
        batch.finished = batch.formatting;
        batch.finished_count = chunk_count;
        batch.formatting = spare;
    }
    write_finished(&batch);
}
