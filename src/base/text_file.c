/* Byte order marks and UTF-16. */
#include "base/text_file.h"

#include <utf8proc.h>

#include "base/text.h"
#include "base/writer.h"

#define UTF8_MARK "\xef\xbb\xbf"

/* What Windows PowerShell's `>` writes: little-endian, after a byte order mark. */
static char *from_utf16(arena *memory, const uint8_t *bytes, size_t *length)
{
    writer *out = writer_to_memory(memory);
    for (size_t at = 2; at + 1 < *length; at += 2) {
        int32_t code = bytes[at] | bytes[at + 1] << 8;
        if (code >> 10 == 0xd800 >> 10 && at + 3 < *length && bytes[at + 3] >> 2 == 0xdc >> 2) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (bytes[at + 1] & 3) << 8 | bytes[at]);
        }
        utf8proc_uint8_t encoded[4];
        write_bytes(out, encoded, (size_t)utf8proc_encode_char(code, encoded));
    }
    *length = out->length;
    return writer_text(out);
}

char *text_file_read(arena *memory, const char *path, size_t limit_bytes, size_t *size)
{
    char *text = os_read_whole_file(memory, path, limit_bytes, size);
    if (text_starts_with(text, "\xff\xfe")) {
        return from_utf16(memory, (const uint8_t *)text, size);
    }
    size_t mark = text_starts_with(text, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    *size -= mark;
    return text + mark;
}
