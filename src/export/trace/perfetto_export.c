/* Perfetto's protobuf trace: track events on one packet sequence, with names written once and then referred to. */
#include "export/names.h"
#include "export/trace/protobuf.h"
#include "export/trace/trace.h"

/* Field numbers of perfetto.protos. */
enum {
    TRACE_PACKET = 1,
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
    DESCRIPTOR_UUID = 1,
    DESCRIPTOR_NAME = 2,
    DESCRIPTOR_PARENT = 5,
    DESCRIPTOR_COUNTER = 8,
    DESCRIPTOR_CHILD_ORDERING = 11,
    DESCRIPTOR_RANK = 12,
    EVENT_CATEGORY = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME = 10,
    EVENT_TRACK = 11,
    EVENT_READING = 44,
    EVENT_FLOW = 47,
    EVENT_FLOW_END = 48,
    ANNOTATION_NAME = 1,
    ANNOTATION_INTEGER = 4,
    ANNOTATION_TEXT = 17,
    INTERNED_ID = 1,
    INTERNED_TEXT = 2,
};

/* Values of its enums. */
enum {
    STATE_CLEARED = 1,
    STATE_NEEDED = 2,
    ORDER_BY_RANK = 3,
    TYPE_BEGIN = 1,
    TYPE_END = 2,
    TYPE_INSTANT = 3,
    TYPE_COUNTER = 4,
};

/* One of the lists of InternedData. */
typedef struct {
    uint32_t field;
    export_names names;
    uint64_t forgotten; /* Ids are never used again. */
} name_table;

typedef struct {
    writer *out;
    writer *packet;
    writer *body; /* The packet's event or descriptor. */
    writer *annotation;
    writer *interned;
    writer *entry;
    name_table categories;
    name_table event_names;
    name_table keys;
    name_table texts;
    uint32_t group;
    uint32_t track;
} perfetto_file;

static uint64_t intern(perfetto_file *file, name_table *table, const char *name)
{
    table->forgotten += export_names_make_room(&table->names, file->out->memory);
    size_t known = table->names.cleaned.count;
    uint32_t number = export_name_number(&table->names, name);
    uint64_t id = table->forgotten + number + 1;
    if (number == known) {
        protobuf_number(file->entry, INTERNED_ID, id);
        protobuf_text(file->entry, INTERNED_TEXT, table->names.cleaned.items[number]);
        protobuf_message(file->interned, table->field, file->entry);
    }
    return id;
}

static void end_packet(perfetto_file *file)
{
    protobuf_number(file->packet, PACKET_SEQUENCE, 1);
    protobuf_message(file->out, TRACE_PACKET, file->packet);
}

static void end_descriptor(perfetto_file *file, uint32_t number, const char *name)
{
    protobuf_number(file->body, DESCRIPTOR_UUID, number);
    protobuf_text(file->body, DESCRIPTOR_NAME, name);
    protobuf_number(file->body, DESCRIPTOR_RANK, number);
    protobuf_message(file->packet, PACKET_TRACK, file->body);
    end_packet(file);
}

static void end_event(perfetto_file *file, int64_t time_ns, uint64_t type)
{
    protobuf_number(file->body, EVENT_TYPE, type);
    protobuf_number(file->body, EVENT_TRACK, file->track);
    protobuf_number(file->packet, PACKET_TIMESTAMP, (uint64_t)time_ns);
    if (file->interned->length > 0) {
        protobuf_message(file->packet, PACKET_INTERNED, file->interned);
    }
    protobuf_message(file->packet, PACKET_EVENT, file->body);
    end_packet(file);
}

static void on_group(void *context, uint32_t number, const char *name)
{
    perfetto_file *file = context;
    file->group = number;
    protobuf_number(file->body, DESCRIPTOR_CHILD_ORDERING, ORDER_BY_RANK);
    end_descriptor(file, number, name);
}

static void on_track(void *context, uint32_t number, const char *name, bool is_counter)
{
    perfetto_file *file = context;
    file->track = number;
    protobuf_number(file->body, DESCRIPTOR_PARENT, file->group);
    if (is_counter) {
        protobuf_text(file->body, DESCRIPTOR_COUNTER, "");
    }
    end_descriptor(file, number, name);
}

static void on_begin(void *context, const trace_slice *slice)
{
    perfetto_file *file = context;
    protobuf_number(file->body, EVENT_CATEGORY, intern(file, &file->categories, slice->category));
    protobuf_number(file->body, EVENT_NAME, intern(file, &file->event_names, slice->name));
    for (size_t i = 0; i < slice->argument_count; i++) {
        view_cell content = slice->arguments[i].content;
        protobuf_number(file->annotation, ANNOTATION_NAME, intern(file, &file->keys, slice->arguments[i].key));
        if (content.text) {
            protobuf_number(file->annotation, ANNOTATION_TEXT, intern(file, &file->texts, content.text));
        } else {
            protobuf_number(file->annotation, ANNOTATION_INTEGER, (uint64_t)content.number);
        }
        protobuf_message(file->body, EVENT_ANNOTATION, file->annotation);
    }
    for (size_t i = 0; i < slice->flows_out.count; i++) {
        protobuf_fixed64(file->body, EVENT_FLOW, slice->flows_out.items[i] + 1U);
    }
    if (slice->flow_in != NO_ID) {
        protobuf_fixed64(file->body, EVENT_FLOW_END, slice->flow_in + 1U);
    }
    protobuf_number(file->packet, PACKET_FLAGS, STATE_NEEDED);
    end_event(file, slice->span.start_ns, slice->is_instant ? TYPE_INSTANT : TYPE_BEGIN);
}

static void on_end(void *context, int64_t time_ns)
{
    end_event(context, time_ns, TYPE_END);
}

static void on_reading(void *context, int64_t time_ns, double reading)
{
    perfetto_file *file = context;
    protobuf_double(file->body, EVENT_READING, reading);
    end_event(file, time_ns, TYPE_COUNTER);
}

static void write_perfetto(export_job *job)
{
    arena *memory = job->memory;
    os_file *output = job->create(job, job->path);
    perfetto_file file = {
        .out = writer_to_file(memory, output),
        .packet = writer_to_memory(memory),
        .body = writer_to_memory(memory),
        .annotation = writer_to_memory(memory),
        .interned = writer_to_memory(memory),
        .entry = writer_to_memory(memory),
        .categories = {1},
        .event_names = {2},
        .keys = {3},
        .texts = {29},
    };
    protobuf_number(file.packet, PACKET_FLAGS, STATE_CLEARED);
    end_packet(&file);
    trace_walk(job, &(trace_sink){&file, on_group, on_track, on_begin, on_end, on_reading});
    writer_flush(file.out);
    os_file_commit(output);
    value_set_text(job->result, "next", "Open it at ui.perfetto.dev.");
}

const export_type perfetto_export = {
    .name = "perfetto",
    .extension = ".pftrace",
    .summary = "a Perfetto trace, with flows from launches to kernels",
    .write = write_perfetto,
};
