/* A field's header is one byte: the step from the field before, and the type. */
#include "export/parquet/thrift.h"

#include "base/number.h"
#include "export/binary.h"

enum {
    LONG_LIST = 15
};

static void write_header(thrift_struct *parent, unsigned field, thrift_type type)
{
    if (field != THRIFT_ITEM) {
        write_char(parent->out, (char)((field - parent->last_field) << 4 | type));
        parent->last_field = field;
    }
}

static void write_zigzag(writer *out, int64_t number)
{
    write_varint(out, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

void thrift_i32(thrift_struct *parent, unsigned field, int32_t number)
{
    write_header(parent, field, THRIFT_I32);
    write_zigzag(parent->out, number);
}

void thrift_i64(thrift_struct *parent, unsigned field, int64_t number)
{
    write_header(parent, field, THRIFT_I64);
    write_zigzag(parent->out, number);
}

void thrift_binary(thrift_struct *parent, unsigned field, const void *bytes, size_t size)
{
    write_header(parent, field, THRIFT_BINARY);
    write_varint(parent->out, size);
    write_bytes(parent->out, bytes, size);
}

void thrift_text(thrift_struct *parent, unsigned field, const char *text)
{
    thrift_binary(parent, field, text, strlen(text));
}

void thrift_list(thrift_struct *parent, unsigned field, thrift_type items, size_t count)
{
    write_header(parent, field, THRIFT_LIST);
    write_char(parent->out, (char)(min_size(count, LONG_LIST) << 4 | items));
    if (count >= LONG_LIST) {
        write_varint(parent->out, count);
    }
}

thrift_struct thrift_begin(thrift_struct *parent, unsigned field)
{
    write_header(parent, field, THRIFT_STRUCT);
    return (thrift_struct){parent->out};
}

void thrift_end(const thrift_struct *finished)
{
    write_char(finished->out, 0);
}
