/* Streams a trace through the scanner, on all cores. A general JSON parser cannot start in the middle of a file, so it
 * would use one.
 *
 * The list of events is cut into chunks, and each core guesses where the first event of its chunk starts. A guess is
 * kept only if the chunk before ends exactly there. Otherwise the chunk is read again from the right place. */
#include <inttypes.h>

#include "base/data/json.h"
#include "base/threads/task.h"
#include "import/pytorch/trace.h"

enum {
    LOOK_BACK_BYTES = 64,
    CHUNKS_PER_THREAD = 4,
    MOST_CHUNKS = 32,
    LONGEST_VALUE_BYTES = 256 * 1024 * 1024,
};

/* A part of the file, padded for the scanner. */
typedef struct {
    char *text;
    size_t capacity;
    uint64_t offset;
    size_t length;
} window;

typedef struct {
    window bytes;
    uint64_t from; /* It owns the events that start in [from, to). */
    uint64_t to;
    uint64_t first; /* Where its first event starts. */
    uint64_t next;  /* Where the event after its last starts, or where the list has ended. */
    bool ends_list;
    const char *broken_at;
    VECTOR(trace_event) events;
    /* These last from one part of the file to the next: */
    string_pool *tokens;
    event_reader *reader;
    VECTOR(uint32_t) text_of_token;
} chunk;

typedef struct {
    trace *whole;
    arena *scratch;
    const os_file *file;
    const char *path;
    size_t chunk_bytes;
    chunk *chunks;
    size_t chunk_count;
    window outer; /* For what is round the list. */
} trace_reader;

static scanner window_load(const trace_reader *reader, window *part, uint64_t offset, size_t wanted_bytes)
{
    part->offset = offset;
    part->length = (size_t)min_i64((int64_t)wanted_bytes, (int64_t)(os_file_size(reader->file) - offset));
    if (part->length + SCAN_PADDING > part->capacity) {
        part->text = arena_resize(reader->scratch, part->text, part->capacity, part->length + SCAN_PADDING, 1);
        part->capacity = part->length + SCAN_PADDING;
    }
    os_file_read_at(reader->file, offset, part->text, part->length);
    memset(part->text + part->length, 0, SCAN_PADDING);
    return (scanner){part->text};
}

static uint64_t offset_of(const window *part, const char *at)
{
    return part->offset + (uint64_t)(at - part->text);
}

/* Whether a scanner broke only because the window ends before the file does. */
static bool needs_more(const trace_reader *reader, const window *part, const char *broken_at)
{
    return broken_at == part->text + part->length && offset_of(part, broken_at) < os_file_size(reader->file) &&
           part->length < LONGEST_VALUE_BYTES;
}

_Noreturn static void fail_at(const trace_reader *reader, uint64_t offset, const char *place)
{
    if (offset == os_file_size(reader->file)) {
        fail(FAULT_INPUT,
             "%s is truncated: its JSON breaks off at byte %" PRIu64 ", %s; the export or the copy did not finish",
             reader->path, offset, place);
    }
    fail(FAULT_INPUT, "%s is damaged: its JSON cannot be read at byte %" PRIu64 ", %s", reader->path, offset, place);
}

static void scan_events(const trace_reader *reader, chunk *part, scanner scan)
{
    part->events.count = 0;
    part->first = offset_of(&part->bytes, scan.at);
    bool more = true;
    while (more && (scan_peek(&scan) != '{' || offset_of(&part->bytes, scan.at) < part->to)) {
        trace_event event;
        event_read(part->reader, &scan, &event);
        if (event.kind != EVENT_IGNORED) {
            VECTOR_PUSH(reader->scratch, part->events, event);
        }
        more = scan_more(&scan, ']');
    }
    part->ends_list = !more;
    part->broken_at = scan.broken_at;
    part->next = scan.broken_at ? 0 : offset_of(&part->bytes, scan.at);
}

static size_t with_overlap(const trace_reader *reader)
{
    return reader->chunk_bytes + reader->chunk_bytes / 16 + LOOK_BACK_BYTES;
}

static bool follows_comma(const char *start, const char *brace)
{
    while (brace > start && (uint8_t)brace[-1] <= ' ') {
        brace--;
    }
    return brace > start && brace[-1] == ',';
}

static void guess_chunk(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const trace_reader *reader = context;
    chunk *part = &reader->chunks[index];
    size_t back = index == 0 ? 0 : (size_t)min_i64(LOOK_BACK_BYTES, (int64_t)part->from);
    scanner scan = window_load(reader, &part->bytes, part->from - back, with_overlap(reader));
    scan.at += back;
    while (index > 0 && *scan.at && (*scan.at != '{' || !follows_comma(part->bytes.text, scan.at))) {
        scan.at++;
    }
    scan_events(reader, part, scan);
}

static void reread_chunk(const trace_reader *reader, chunk *part, uint64_t offset)
{
    size_t size = with_overlap(reader);
    do {
        scan_events(reader, part, window_load(reader, &part->bytes, offset, size));
        size *= 2;
    } while (needs_more(reader, &part->bytes, part->broken_at));
    if (part->broken_at) {
        fail_at(reader, offset_of(&part->bytes, part->broken_at), "inside the list of events");
    }
}

static void keep_chunk(const trace_reader *reader, chunk *part)
{
    arena *scratch = arena_new(reader->scratch);
    for (uint32_t id = (uint32_t)part->text_of_token.count; id < string_pool_count(part->tokens); id++) {
        token written = {string_pool_text(part->tokens, id), string_pool_length(part->tokens, id)};
        const char *text = token_text(scratch, written);
        VECTOR_PUSH(reader->scratch, part->text_of_token, string_pool_add(reader->whole->texts, text, strlen(text)));
    }
    arena_free(scratch);
    for (size_t i = 0; i < part->events.count; i++) {
        trace_add(reader->whole, &part->events.items[i], part->text_of_token.items);
    }
}

/* From the first event to after the list's closing bracket, which it returns. */
static uint64_t read_events(trace_reader *reader, uint64_t offset)
{
    uint64_t size = os_file_size(reader->file);
    for (;;) {
        task_progress("Reading the trace", (size_t)offset, (size_t)size);
        size_t count = min_size(reader->chunk_count, (size_t)((size - offset) / reader->chunk_bytes) + 1);
        for (size_t i = 0; i < count; i++) {
            chunk *part = &reader->chunks[i];
            part->from = offset + i * reader->chunk_bytes;
            part->to = part->from + reader->chunk_bytes;
            if (!part->tokens) {
                part->tokens = string_pool_new(arena_new(reader->scratch));
                part->reader = event_reader_new(reader->scratch, part->tokens);
            }
        }
        parallel_for(NULL, count, guess_chunk, reader);
        for (chunk *part = reader->chunks; part < reader->chunks + count; part++) {
            if (part->broken_at || part->first != offset) {
                reread_chunk(reader, part, offset);
            }
            keep_chunk(reader, part);
            offset = part->next;
            if (part->ends_list) {
                return offset;
            }
        }
    }
}

static void keep_header(const trace_reader *reader, token key, token written)
{
    static const char *const kept[] = {"schemaVersion", "deviceProperties", "distributedInfo", "baseTimeNanoseconds",
                                       "simulated"};
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (token_is(key, kept[i])) {
            bool is_string = written.text[0] == '"';
            const char *list = text_format(reader->scratch, "[%.*s]", (int)written.length + is_string, written.text);
            const char *origin = text_format(reader->scratch, "the %s of %s", kept[i], reader->path);
            value_set(reader->whole->header, kept[i],
                      value_at(json_parse(reader->whole->memory, list, strlen(list), origin), 0));
        }
    }
}

typedef enum {
    BEFORE_FILE,
    BEFORE_MEMBER,
    BEFORE_EVENTS,
    AFTER_MEMBER,
    AFTER_OBJECT,
} outer_place;

/* Takes one step through the outer object. The step is void if the scanner breaks. */
static outer_place step_outside(const trace_reader *reader, scanner *scan, outer_place place)
{
    if (place == BEFORE_FILE) {
        scan->at += text_bom_length(scan->at);
        scan_expect(scan, '{');
        return BEFORE_MEMBER;
    }
    if (place == AFTER_MEMBER) {
        return scan_more(scan, '}') ? BEFORE_MEMBER : AFTER_OBJECT;
    }
    token key = scan_key(scan);
    bool is_list = token_is(key, "traceEvents") && scan_accept(scan, '[');
    token written = is_list ? key : scan_value(scan);
    reader->whole->has_events |= is_list;
    if (scan_peek(scan) == '\0') {
        scan_break(scan);
    } else if (is_list) {
        return scan_accept(scan, ']') ? AFTER_MEMBER : BEFORE_EVENTS;
    } else {
        keep_header(reader, key, written);
    }
    return AFTER_MEMBER;
}

static void read_object(trace_reader *reader)
{
    window *part = &reader->outer;
    size_t size = reader->chunk_bytes + LOOK_BACK_BYTES;
    scanner scan = window_load(reader, part, 0, size);
    for (outer_place place = BEFORE_FILE; place != AFTER_OBJECT;) {
        uint64_t offset = offset_of(part, scan.at);
        if (place == BEFORE_EVENTS) {
            scan = window_load(reader, part, read_events(reader, offset), size);
            place = AFTER_MEMBER;
            continue;
        }
        outer_place next = step_outside(reader, &scan, place);
        if (!scan.broken_at) {
            place = next;
        } else if (needs_more(reader, part, scan.broken_at)) {
            size *= offset == part->offset ? 2 : 1;
            scan = window_load(reader, part, offset, size);
        } else if (reader->whole->has_events || value_count(reader->whole->header) > 0) {
            fail_at(reader, offset_of(part, scan.broken_at), "outside the list of events");
        } else {
            return;
        }
    }
    scan = window_load(reader, part, offset_of(part, scan.at), TRACE_CHUNK_BYTES);
    if (scan_peek(&scan) != '\0' && reader->whole->has_events) {
        fail_at(reader, offset_of(part, scan.at), "where more follows the trace's end");
    }
}

trace *trace_read(arena *owner, const os_file *file, const char *path, size_t chunk_bytes)
{
    trace *whole = NEW(owner, trace);
    *whole =
        (trace){owner, string_pool_new(owner), .unknown_categories = {.memory = owner}, .header = value_object(owner)};
    whole->python.sites.memory = owner;
    trace_reader reader = {whole, arena_new(owner), file, path, chunk_bytes};
    reader.chunk_count = min_size((size_t)task_threads() * CHUNKS_PER_THREAD, MOST_CHUNKS);
    reader.chunks = NEW_ARRAY(reader.scratch, chunk, reader.chunk_count);
    read_object(&reader);
    arena_free(reader.scratch);
    os_file_check_unchanged(file, path);
    return whole;
}
