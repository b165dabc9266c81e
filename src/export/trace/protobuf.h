/* Writing protobuf fields. A nested message is built in a memory writer of its own, because its length comes first. */
#ifndef NSIFT_EXPORT_TRACE_PROTOBUF_H
#define NSIFT_EXPORT_TRACE_PROTOBUF_H

#include "export/binary.h"

static inline void protobuf_number(writer *out, uint32_t field, uint64_t number)
{
    write_varint(out, (uint64_t)field << 3);
    write_varint(out, number);
}

static inline void protobuf_fixed64(writer *out, uint32_t field, uint64_t bits)
{
    write_varint(out, (uint64_t)field << 3 | 1);
    write_little_endian(out, bits, sizeof bits);
}

static inline void protobuf_double(writer *out, uint32_t field, double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    protobuf_fixed64(out, field, bits);
}

static inline void protobuf_bytes(writer *out, uint32_t field, const void *bytes, size_t size)
{
    write_varint(out, (uint64_t)field << 3 | 2);
    write_varint(out, size);
    write_bytes(out, bytes, size);
}

static inline void protobuf_text(writer *out, uint32_t field, const char *text)
{
    protobuf_bytes(out, field, text, strlen(text));
}

/* Moves `message` into the field, leaving it empty for the next. */
static inline void protobuf_message(writer *out, uint32_t field, writer *message)
{
    protobuf_bytes(out, field, message->data, message->length);
    message->length = 0;
}

#endif
