/* The column and table formats, which are for people: control characters are always escaped. */
#include "render/nsys/writers.h"

typedef enum {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT,
} alignment;

typedef struct {
    const char *before;
    const char *between;
    const char *after;
} borders;

typedef struct {
    bool boxed;
    borders round_text;
    size_t widths[NSYS_MAX_COLUMNS];
    alignment alignments[NSYS_MAX_COLUMNS];
} layout;

typedef struct {
    const char *text;
    size_t width;
} shown_text;

static shown_text measure(arena *scratch, const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~') {
        length++;
    }
    if (text[length] == '\0') {
        return (shown_text){text, length};
    }
    const char *printable = text_printable(scratch, text);
    return (shown_text){printable, text_width(printable)};
}

/* Valid until the next call for this row. */
static shown_text show_cell(nsys_line *line, size_t column)
{
    if (line->row.cells[column].kind == NSYS_CELL_TEXT) {
        return measure(line->scratch, nsys_cell_text(&line->row, column));
    }
    writer *spare = line->row.text;
    size_t start = spare->length;
    nsys_write_cell_number(spare, line, column);
    return (shown_text){writer_text(spare) + start, spare->length - start};
}

static void fit_columns(const nsys_page *page, layout *fitted)
{
    const nsys_format *format = page->format;
    nsys_line line = {.page = page, .scratch = page->scratch, .row.text = writer_to_memory(page->scratch)};
    int64_t numbers_ahead[NSYS_MAX_COLUMNS] = {0};
    size_t row_count = page->table->row_count;
    for (; line.index < min_size(row_count, format->measured_rows ? format->measured_rows : row_count); line.index++) {
        nsys_read_row(page->table, line.index, &line.row);
        for (size_t column = 0; column < page->column_count; column++) {
            shown_text cell = show_cell(&line, column);
            fitted->widths[column] = max_size(fitted->widths[column], cell.width);
            if (cell.width > 0) {
                numbers_ahead[column] += nsys_looks_numeric(cell.text) ? 1 : -1;
            }
        }
    }
    for (size_t column = 0; column < page->column_count; column++) {
        size_t width = max_size(fitted->widths[column], strlen(page->headings[column]));
        size_t given = column < format->widths.count ? format->widths.items[column] : NSYS_AUTOMATIC_WIDTH;
        width = format->widest > 0 ? min_size(width, format->widest) : width;
        fitted->widths[column] = given == NSYS_AUTOMATIC_WIDTH ? width : given;
        fitted->alignments[column] = numbers_ahead[column] > 0 ? ALIGN_RIGHT : ALIGN_LEFT;
    }
}

static void write_run(writer *out, char character, size_t length)
{
    if (length > 0) {
        memset(writer_reserve(out, length), character, length);
        out->length += length;
    }
}

static void write_aligned(writer *out, arena *scratch, shown_text cell, size_t width, alignment align)
{
    if (cell.width > width) {
        cell.text = text_truncate(scratch, cell.text, width);
        cell.width = min_size(text_width(cell.text), width);
    }
    size_t spare = width - cell.width;
    size_t before = align == ALIGN_LEFT ? 0 : align == ALIGN_CENTRE ? spare / 2 : spare;
    write_run(out, ' ', before);
    write_text(out, cell.text);
    write_run(out, ' ', spare - before);
}

static void write_rule(writer *out, const nsys_page *page, const layout *fitted)
{
    borders round_rule = fitted->boxed ? (borders){"+-", "-+-", "-+\n"} : fitted->round_text;
    const char *border = round_rule.before;
    for (size_t column = 0; column < page->column_count; column++) {
        if (fitted->widths[column] > 0) {
            write_text(out, border);
            write_run(out, '-', fitted->widths[column]);
            border = round_rule.between;
        }
    }
    write_text(out, round_rule.after);
}

/* Without a line, writes the headings. */
static void write_cells(writer *out, const nsys_page *page, const layout *fitted, nsys_line *line)
{
    const char *border = fitted->round_text.before;
    for (size_t column = 0; column < page->column_count; column++) {
        size_t width = fitted->widths[column];
        if (width == 0) {
            continue;
        }
        write_text(out, border);
        if (line) {
            write_aligned(out, line->scratch, show_cell(line, column), width, fitted->alignments[column]);
        } else {
            write_aligned(out, page->scratch, measure(page->scratch, page->headings[column]), width, ALIGN_CENTRE);
        }
        border = fitted->round_text.between;
    }
    write_text(out, fitted->round_text.after);
}

static void write_line(writer *out, nsys_line *line)
{
    write_cells(out, line->page, line->layout, line);
}

static void write_page(writer *out, const nsys_page *page, layout fitted)
{
    write_format(out, "\n ** %s:\n\n", text_printable(page->scratch, page->title));
    if (page->table->row_count == 0) {
        write_format(out, "%s\n\n", page->when_empty);
        return;
    }
    if (page->advice) {
        write_format(out, "%s\n\n", page->advice);
    }
    fit_columns(page, &fitted);
    if (fitted.boxed) {
        write_rule(out, page, &fitted);
    }
    if (!page->format->no_header) {
        write_cells(out, page, &fitted, NULL);
        write_rule(out, page, &fitted);
    }
    nsys_write_rows(out, page, write_line, &fitted);
    if (fitted.boxed) {
        write_rule(out, page, &fitted);
    }
    if (page->footnote) {
        write_format(out, "\n%s\n\n", page->footnote);
    }
}

void nsys_write_columns(writer *out, const nsys_page *page)
{
    write_page(out, page, (layout){false, {" ", "  ", "\n"}});
}

void nsys_write_boxed(writer *out, const nsys_page *page)
{
    write_page(out, page, (layout){true, {"| ", " | ", " |\n"}});
}
