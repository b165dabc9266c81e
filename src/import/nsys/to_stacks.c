/* Call stacks from a table of frames, which is often the largest of a capture. */
#include "import/nsys/to_model.h"

typedef struct {
    stack_frame frame;
    uint32_t depth;
    uint32_t stack; /* That ends in this frame. */
} chain_link;

typedef VECTOR(chain_link) chain_links;

struct chain_reader {
    arena *scratch;
    row_needs table;
    stack_builder builder;
    key_index chains;
    VECTOR(uint32_t) stacks; /* By chain. */
    int64_t chain;           /* Of the open links. */
    chain_links open;
    chain_links last;  /* The chain before, from its outermost frame. */
    bool is_scattered; /* Some chain's rows are not together. */
};

static int by_depth(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return compare_i64(((const chain_link *)a)->depth, ((const chain_link *)b)->depth);
}

/* Most of a chain's outer frames are those of the one before, and need no look-up. */
static void close_chain(chain_reader *reader)
{
    chain_link *links = reader->open.items;
    size_t count = reader->open.count;
    if (count == 0) {
        return;
    }
    for (size_t i = 1; i < count; i++) {
        if (links[i].depth < links[i - 1].depth) {
            sort_items(reader->scratch, links, count, sizeof *links, by_depth, NULL);
            break;
        }
    }
    chain_links *last = &reader->last;
    uint32_t stack = NO_ID;
    for (size_t level = 0; level < count; level++) {
        chain_link link = links[count - 1 - level];
        if (level == last->count || last->items[level].frame.function != link.frame.function ||
            last->items[level].frame.module != link.frame.module) {
            link.stack = stack_builder_call(&reader->builder, stack, link.frame);
            last->count = level;
            VECTOR_PUSH(reader->scratch, *last, link);
        }
        stack = last->items[level].stack;
    }
    reader->is_scattered |= key_index_add(&reader->chains, (uint64_t)reader->chain, 0) != reader->stacks.count;
    VECTOR_PUSH(reader->scratch, reader->stacks, stack);
    reader->open.count = 0;
}

static void add_frame(chain_reader *reader, const stored_frames *frames, size_t row)
{
    if (frames->chain[row] != reader->chain) {
        close_chain(reader);
        reader->chain = frames->chain[row];
    }
    /* An unresolved frame's symbol is its address. */
    stack_frame frame = {frames->unresolved[row] == 1 ? NO_ID : frames->symbol[row], frames->module[row], NO_ID};
    VECTOR_PUSH(reader->scratch, reader->open, (chain_link){frame, frames->depth[row]});
}

static const stored_frames *frames_in(const stored_tables *stored, row_needs table)
{
    return table == ROWS_SAMPLE_FRAMES ? &stored->sample_frames
           : table == ROWS_OS_FRAMES   ? &stored->os_frames
                                       : &stored->api_frames;
}

static bool take_batch(void *context, const row_batch *batch)
{
    chain_reader *reader = context;
    const stored_frames *frames = frames_in(batch->tables, reader->table);
    for (size_t row = 0; row < frames->rows.count && !reader->is_scattered; row++) {
        add_frame(reader, frames, row);
    }
    return !reader->is_scattered;
}

static void read_scattered(chain_reader *reader, const stored_frames *frames)
{
    key_index chains = {.memory = reader->scratch};
    uint32_t *chain_of_row = UNSET_ARRAY(reader->scratch, uint32_t, frames->rows.count);
    for (size_t row = 0; row < frames->rows.count; row++) {
        chain_of_row[row] = key_index_add(&chains, (uint64_t)frames->chain[row], 0);
    }
    const uint32_t *rows = bucket_rows(reader->scratch, chain_of_row, frames->rows.count, chains.keys.count).rows;
    for (size_t i = 0; i < frames->rows.count; i++) {
        add_frame(reader, frames, rows[i]);
    }
    close_chain(reader);
}

chain_reader *nsys_read_chains(row_loader *loader, const load_request *asked, row_needs table, const id_range *wanted)
{
    arena *scratch = asked->scratch;
    const chain_reader blank = {scratch, table, stack_builder_new(scratch), {.memory = scratch}};
    chain_reader *reader = arena_copy(scratch, &blank, sizeof blank);
    row_loader_stream(loader, asked, table, (row_sink){reader, take_batch, .wanted_ids = wanted});
    close_chain(reader);
    if (reader->is_scattered) {
        *reader = blank;
        read_scattered(reader, frames_in(row_loader_load(loader, asked, table, scratch), table));
    }
    return reader->stacks.count > 0 ? reader : NULL;
}

event_stacks nsys_stacks(const load_request *asked, const chain_reader *reader, const int64_t *chains, size_t count,
                         arena *column_memory)
{
    uint32_t *of_event = UNSET_ARRAY(column_memory, uint32_t, count);
    for (size_t event = 0; event < count; event++) {
        uint32_t chain =
            chains[event] == NO_VALUE ? NO_ID : key_index_find(&reader->chains, (uint64_t)chains[event], 0);
        of_event[event] = chain == NO_ID ? NO_ID : reader->stacks.items[chain];
    }
    return stack_builder_finish(&reader->builder, asked->memory, of_event);
}
