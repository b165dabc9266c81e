/* The counters and attributes that frameworks put in NVTX texts. */
#include "model/nvtx_label.h"

#include <string.h>

#include "base/memory/arena.h"
#include "base/text/text.h"

static bool has_prefix(const char *text, const char *end, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(end - text) >= length && memcmp(text, prefix, length) == 0;
}

/* PyTorch puts all its counters after the name, so the label ends at the first. */
static size_t length_before_counters(const char *text, size_t length)
{
    const char *end = text + length;
    for (const char *comma = memchr(text, ',', length); comma; comma = memchr(comma, ',', (size_t)(end - comma))) {
        comma++;
        if (has_prefix(comma, end, " op_id = ") || has_prefix(comma, end, " seq = ") ||
            has_prefix(comma, end, " sizes = ") || has_prefix(comma, end, " input_op_ids = ") ||
            has_prefix(comma, end, " stashed seq = ") || has_prefix(comma, end, " seq=") ||
            has_prefix(comma, end, " op_id=")) {
            return (size_t)(comma - 1 - text);
        }
    }
    return length;
}

/* Where the value of `key` starts among "key=value,key=value", or NULL. */
static const char *find_attribute(const char *attributes, const char *end, const char *key)
{
    for (const char *at = attributes; at < end; at++) {
        if ((at == attributes || at[-1] == ',') && has_prefix(at, end, key)) {
            return at + strlen(key);
        }
    }
    return NULL;
}

static size_t strip_xla_attributes(char *text, size_t length)
{
    /* These say which op, module or step a range is; every other attribute varies from call to call. */
    static const char *const identifying[] = {"hlo_op=", "hlo_module=", "module=", "step_num="};
    const char *end = text + length - 1;
    const char *opening = memchr(text, '#', length - 1);
    if (!opening || opening == text || !memchr(opening, '=', (size_t)(end - opening))) {
        return length;
    }
    size_t name_length = (size_t)(opening - text) - (opening[-1] == ':' ? 1 : 0);
    for (size_t i = 0; i < COUNT_OF(identifying); i++) {
        const char *kept = find_attribute(opening + 1, end, identifying[i]);
        if (kept) {
            const char *comma = memchr(kept, ',', (size_t)(end - kept));
            size_t kept_length = (size_t)((comma ? comma : end) - kept);
            text[name_length] = ' ';
            memmove(text + name_length + 1, kept, kept_length);
            return name_length + 1 + kept_length;
        }
    }
    return name_length;
}

const char *nvtx_plain_label(const char *text, size_t *length, char *room)
{
    if (*length > 3 && text[*length - 1] == '#') {
        *length = strip_xla_attributes(memmove(room, text, *length), *length);
        return room;
    }
    *length = length_before_counters(text, *length);
    return text;
}

size_t nvtx_strip_counters(char *text, size_t length)
{
    nvtx_plain_label(text, &length, text);
    return length;
}

static bool ends_with_step_word(const char *label, size_t length)
{
    static const char *const words[] = {"step",  "iter",   "iteration", "batch",       "epoch",
                                        "frame", "sample", "timestep",  "profilerstep"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        char tail[16] = "";
        size_t word_length = strlen(words[i]);
        if (length < word_length) {
            continue;
        }
        const char *start = label + length - word_length;
        memcpy(tail, start, word_length);
        bool follows_letter = start > label && start[-1] >= 'a' && start[-1] <= 'z';
        bool starts_word = !follows_letter || (*start >= 'A' && *start <= 'Z');
        if (starts_word && text_equal_folded(tail, words[i])) {
            return true;
        }
    }
    return false;
}

size_t nvtx_split_step_number(const char *label, int64_t *number)
{
    size_t length = strlen(label);
    size_t end = length > 0 && strchr("])", label[length - 1]) ? length - 1 : length;
    size_t digits = end;
    while (digits > 0 && char_is_digit(label[digits - 1])) {
        digits--;
    }
    size_t stem = digits;
    while (stem > 0 && strchr(" _-#:=.[(/", label[stem - 1])) {
        stem--;
    }
    *number = NO_VALUE;
    if (digits == end || end - digits > 15 || !ends_with_step_word(label, stem)) {
        return length;
    }
    *number = 0;
    for (; digits < end; digits++) {
        *number = *number * 10 + (label[digits] - '0');
    }
    return stem;
}
