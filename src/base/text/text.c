/* Building, searching, parsing and measuring text. */
#include "base/text/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/number.h"
#include "base/text/writer.h"

size_t text_list_find(text_list list, const char *text)
{
    size_t place = 0;
    while (place < list.count && !text_equal(list.items[place], text)) {
        place++;
    }
    return place;
}

bool text_list_has(text_list list, const char *text)
{
    return text_list_find(list, text) < list.count;
}

char *text_copy_n(arena *memory, const char *text, size_t length)
{
    char *copy = arena_alloc(memory, length + 1, 1);
    if (length > 0) {
        memcpy(copy, text, length);
    }
    return copy;
}

char *text_copy(arena *memory, const char *text)
{
    return text_copy_n(memory, text, strlen(text));
}

char *text_vformat(arena *memory, const char *format, va_list arguments)
{
    va_list measuring;
    va_copy(measuring, arguments);
    int length = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = arena_alloc(memory, size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *text_format(arena *memory, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(memory, format, arguments);
    va_end(arguments);
    return text;
}

char *text_join(arena *memory, const char *const *parts, size_t count, const char *separator)
{
    writer *joined = writer_to_memory(memory);
    for (size_t i = 0; i < count; i++) {
        write_text(joined, i > 0 ? separator : "");
        write_text(joined, parts[i]);
    }
    return writer_text(joined);
}

text_list text_split(arena *memory, const char *text, char separator)
{
    text_list parts = {0};
    for (const char *end = strchr(text, separator); end; end = strchr(text, separator)) {
        VECTOR_PUSH(memory, parts, text_copy_n(memory, text, (size_t)(end - text)));
        text = end + 1;
    }
    VECTOR_PUSH(memory, parts, text_copy(memory, text));
    return parts;
}

char *text_trim(arena *memory, const char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1])) {
        length--;
    }
    return text_copy_n(memory, text, length);
}

static char fold(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

char *text_replace(arena *memory, const char *text, const char *old, const char *replacement)
{
    writer *out = writer_to_memory(memory);
    write_replacing(out, text, old, replacement);
    return writer_text(out);
}

char *text_lower(arena *memory, const char *text)
{
    char *lower = text_copy(memory, text);
    for (char *letter = lower; *letter; letter++) {
        *letter = fold(*letter);
    }
    return lower;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with_folded(const char *text, const char *prefix)
{
    while (*prefix && fold(*text) == fold(*prefix)) {
        text++;
        prefix++;
    }
    return *prefix == '\0';
}

bool text_equal_folded(const char *a, const char *b)
{
    return text_starts_with_folded(a, b) && a[strlen(b)] == '\0';
}

bool text_contains_folded(const char *text, const char *part)
{
    for (; *text; text++) {
        if (text_starts_with_folded(text, part)) {
            return true;
        }
    }
    return *part == '\0';
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_ends_with_folded(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal_folded(text + length - suffix_length, suffix);
}

size_t text_bom_length(const char *text)
{
    return text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
}

bool text_to_int(const char *text, int64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end != text && *end == '\0' && errno == 0;
}

bool text_to_double(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}

static bool steers_terminal(int32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Reads one character. An invalid byte gives a negative code and a length of one. */
static size_t next_character(const char *text, int32_t *code)
{
    utf8proc_ssize_t available = 1;
    while (available < 4 && text[available] != '\0') {
        available++;
    }
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, available, code);
    return length > 0 ? (size_t)length : 1;
}

const char *text_printable(arena *memory, const char *text)
{
    const char *plain_end = text;
    while (*plain_end >= ' ' && *plain_end < 0x7f) {
        plain_end++;
    }
    if (*plain_end == '\0') {
        return text;
    }
    writer *safe = writer_to_memory(memory);
    while (*text) {
        int32_t code = 0;
        size_t length = next_character(text, &code);
        if (code < 0 || (length == 1 && steers_terminal(code))) {
            write_format(safe, "\\x%02x", (unsigned)(unsigned char)*text);
        } else if (steers_terminal(code)) {
            write_format(safe, "\\u%04x", (unsigned)code);
        } else {
            write_bytes(safe, text, length);
        }
        text += length;
    }
    return writer_text(safe);
}

/* Walks at most `limit` columns of text and returns where it stopped. */
static const char *walk_columns(const char *text, size_t limit, size_t *width)
{
    *width = 0;
    while (*text) {
        int32_t code = (unsigned char)*text;
        size_t length = code < 0x80 ? 1 : next_character(text, &code);
        size_t columns = code < 0x80 ? 1 : (size_t)utf8proc_charwidth(code);
        if (*width + columns > limit) {
            break;
        }
        *width += columns;
        text += length;
    }
    return text;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    walk_columns(text, SIZE_MAX / 2, &width);
    return width;
}

const char *text_truncate(arena *memory, const char *text, size_t width)
{
    size_t used = 0;
    if (*walk_columns(text, width, &used) == '\0') {
        return text;
    }
    if (width == 0) {
        return "";
    }
    const char *end = walk_columns(text, width - 1, &used);
    return text_format(memory, "%.*s…", (int)(end - text), text);
}

enum {
    LONGEST_COMPARED = 64
};

/* Edits between two words, a swap of neighbours counting as one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = min_size(strlen(a), LONGEST_COMPARED);
    size_t b_length = min_size(strlen(b), LONGEST_COMPARED);
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = min_size(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = min_size(best, cost[i - 1][j - 1] + (size_t)(fold(a[i - 1]) != fold(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = min_size(best, (size_t)cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

/* The candidate that `typed` was most likely meant to be, or NULL. */
static const char *text_closest(const char *typed, const char *const *candidates, size_t count)
{
    const char *closest = NULL;
    size_t allowed = strlen(typed) / 4 + 2;
    size_t best = allowed + 1;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(typed, candidates[i]);
        if (distance >= allowed) {
            distance = strlen(typed) >= 3 && text_contains_folded(candidates[i], typed) ? allowed : allowed + 1;
        }
        if (distance < best) {
            best = distance;
            closest = candidates[i];
        }
    }
    return closest;
}

const char *text_suggestion(arena *memory, const char *typed, const char *const *candidates, size_t count)
{
    const char *closest = text_closest(typed, candidates, count);
    return closest ? text_format(memory, "; did you mean '%s'?", closest) : "";
}
