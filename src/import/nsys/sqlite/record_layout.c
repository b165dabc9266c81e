/* Turns a record's header into recipes for its wanted fields, and follows them a column at a time. */
#include "import/nsys/sqlite/record_layout.h"

#include "import/nsys/sqlite/record_fields.h"

enum {
    MOST_KEY_WORDS = 8,
    MOST_TARGETS = 64,
    SLOT_BITS = 12,
    MOST_LAYOUTS = 1024,
    LONG_SERIAL_BYTES = 2, /* Room in a key for texts, whose types take more than a byte. */
};

/* An integer is (the eight bytes at `offset` >> shift) & mask | constant, which serves for NULL, 0 and 1 too. */
typedef struct {
    int64_t constant; /* The serial type instead, for a field that is converted. */
    uint32_t offset;
    uint8_t shift;
    int8_t mask;
} field_recipe;

typedef struct {
    uint64_t key[MOST_KEY_WORDS]; /* The start of the header. */
    uint64_t converted;           /* A bit for each target whose field is no integer, or whose column holds none. */
    uint32_t length;              /* Up to the end of the last wanted field. */
    field_recipe recipes[];       /* By target. */
} record_layout;

struct layout_cache {
    const record_plan *plan;
    const table_request *table;
    size_t key_words;
    size_t layout_bytes;
    char *layouts; /* The first stays blank, for the free slots. */
    size_t layout_count;
    uint16_t slots[1 << SLOT_BITS];
    uint64_t key_masks[MOST_KEY_WORDS * sizeof(uint64_t) + 1][MOST_KEY_WORDS]; /* By the header's length. */
};

layout_cache *layout_cache_new(arena *memory, const record_plan *plan, const table_request *table)
{
    if (plan->target_count == 0 || plan->target_count > MOST_TARGETS || plan->targets[0].field == FIELD_ROWID) {
        return NULL;
    }
    size_t key_bytes = 1 + (size_t)plan->targets[plan->target_count - 1].field + 1 + LONG_SERIAL_BYTES;
    size_t key_words = (key_bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    if (key_words > MOST_KEY_WORDS) {
        return NULL;
    }
    layout_cache *cache = NEW(memory, layout_cache);
    cache->plan = plan;
    cache->table = table;
    cache->key_words = key_words <= 2 ? 2 : key_words <= 4 ? 4 : MOST_KEY_WORDS;
    cache->layout_bytes = sizeof(record_layout) + plan->target_count * sizeof(field_recipe);
    cache->layouts = arena_alloc_unset(memory, MOST_LAYOUTS, cache->layout_bytes);
    memset(cache->layouts, 0, cache->layout_bytes);
    cache->layout_count = 1;
    for (size_t bytes = 0; bytes < COUNT_OF(cache->key_masks); bytes++) {
        memset(cache->key_masks[bytes], 0xff, bytes);
    }
    return cache;
}

static record_layout *layout_at(const layout_cache *cache, size_t number)
{
    return (record_layout *)(cache->layouts + number * cache->layout_bytes);
}

static void add_recipe(const layout_cache *cache, record_layout *layout, size_t target, uint64_t serial,
                       uint32_t offset)
{
    column_type type = cache->table->columns[cache->plan->targets[target].column].type;
    bool holds_integers = type == COLUMN_I64 || type == COLUMN_U32 || type == COLUMN_U8;
    field_recipe *recipe = &layout->recipes[target];
    if (serial == SERIAL_NULL && type != COLUMN_REAL) {
        *recipe = (field_recipe){type == COLUMN_I64 ? NO_VALUE : NO_ID};
    } else if (holds_integers && serial <= SERIAL_LAST_INTEGER) {
        *recipe = (field_recipe){0, offset, (uint8_t)(64 - 8 * serial_size(serial)), -1};
    } else if (holds_integers && (serial == SERIAL_ZERO || serial == SERIAL_ONE)) {
        *recipe = (field_recipe){serial == SERIAL_ONE};
    } else {
        *recipe = (field_recipe){(int64_t)serial, offset};
        layout->converted |= UINT64_C(1) << target;
    }
}

/* NULL if the key does not reach the last wanted field, or the fields are too long for any page. */
static const record_layout *learn_layout(layout_cache *cache, const uint8_t *record, const uint64_t *key, size_t slot)
{
    const record_plan *plan = cache->plan;
    record_layout *layout = layout_at(cache, cache->layout_count);
    const uint8_t *header = record + 1;
    const uint8_t *key_end = record + min_size(record[0], cache->key_words * sizeof(uint64_t));
    *layout = (record_layout){.length = record[0]};
    size_t target = 0;
    for (int field = 0; target < plan->target_count; field++) {
        uint64_t serial = read_varint(&header);
        if (header > key_end || serial_size(serial) > UINT16_MAX) {
            return NULL;
        }
        for (; target < plan->target_count && plan->targets[target].field == field; target++) {
            add_recipe(cache, layout, target, serial, layout->length);
        }
        layout->length += (uint32_t)serial_size(serial);
    }
    memcpy(layout->key, key, cache->key_words * sizeof *key);
    cache->slots[slot] = (uint16_t)cache->layout_count++;
    return layout;
}

/* `key_words` is a constant in each copy, which unrolls the loops. */
static ALWAYS_INLINE bool find_layouts(layout_cache *cache, const record_block *block, size_t key_words,
                                       const record_layout **found)
{
    for (size_t i = 0; i < block->count; i++) {
        const uint8_t *record = block->bytes[i];
        size_t header_bytes = record[0];
        if (header_bytes - 1 >= 0x7f || header_bytes > block->length[i]) {
            return false;
        }
        const uint64_t *masks = cache->key_masks[min_size(header_bytes, key_words * sizeof(uint64_t))];
        uint64_t key[MOST_KEY_WORDS];
        uint64_t hash = 0;
#pragma GCC unroll 8
        for (size_t word = 0; word < key_words; word++) {
            memcpy(&key[word], record + word * sizeof *key, sizeof *key);
            key[word] &= masks[word];
            hash += key[word] * (0x9e3779b97f4a7c15U + word * 0x3c6ef372fe94f82aU);
        }
        size_t slot = (size_t)((hash ^ hash >> 32) * 0xbf58476d1ce4e5b9U >> (64 - SLOT_BITS));
        const record_layout *layout = layout_at(cache, cache->slots[slot]);
        uint64_t difference = 0;
#pragma GCC unroll 8
        for (size_t word = 0; word < key_words; word++) {
            difference |= layout->key[word] ^ key[word];
        }
        found[i] = difference == 0 ? layout : learn_layout(cache, record, key, slot);
        if (!found[i] || found[i]->length > block->length[i]) {
            return false;
        }
    }
    return true;
}

static ALWAYS_INLINE int64_t integer_of(const record_layout *layout, size_t target, const uint8_t *record)
{
    const field_recipe *recipe = &layout->recipes[target];
    return ((int64_t)big_endian_64(record + recipe->offset) >> recipe->shift & recipe->mask) | recipe->constant;
}

/* Cells whose field is converted get a wrong value for now. */
static void fill_integers(const record_block *block, const record_layout *const *layouts, size_t target,
                          const column_request *column, size_t first_row)
{
    size_t count = block->count;
    if (column->type == COLUMN_I64) {
        int64_t *cells = (int64_t *)column->data + first_row;
        for (size_t i = 0; i < count; i++) {
            cells[i] = integer_of(layouts[i], target, block->bytes[i]);
        }
    } else if (column->type == COLUMN_U8) {
        uint8_t *cells = (uint8_t *)column->data + first_row;
        for (size_t i = 0; i < count; i++) {
            uint64_t integer = (uint64_t)integer_of(layouts[i], target, block->bytes[i]);
            cells[i] = integer < NO_CODE ? (uint8_t)integer : NO_CODE;
        }
    } else if (column->type != COLUMN_REAL) {
        uint32_t *cells = (uint32_t *)column->data + first_row;
        for (size_t i = 0; i < count; i++) {
            cells[i] = (uint32_t)integer_of(layouts[i], target, block->bytes[i]);
        }
    }
}

static void fill_converted(const record_block *block, const record_layout *const *layouts, size_t target,
                           column_chunk *chunk, size_t column, size_t first_row)
{
    for (size_t i = 0; i < block->count; i++) {
        if (layouts[i]->converted >> target & 1) {
            const field_recipe *recipe = &layouts[i]->recipes[target];
            uint64_t serial = (uint64_t)recipe->constant;
            put_field(chunk, column, first_row + i, serial, block->bytes[i] + recipe->offset, serial_size(serial));
        }
    }
}

bool layouts_decode(layout_cache *cache, const record_block *block, column_chunk *chunk, size_t first_row)
{
    if (cache->layout_count + block->count > MOST_LAYOUTS) {
        memset(cache->slots, 0, sizeof cache->slots);
        cache->layout_count = 1;
    }
    const record_layout *layouts[BLOCK_RECORDS];
    bool are_known = cache->key_words == 2   ? find_layouts(cache, block, 2, layouts)
                     : cache->key_words == 4 ? find_layouts(cache, block, 4, layouts)
                                             : find_layouts(cache, block, MOST_KEY_WORDS, layouts);
    if (!are_known) {
        return false;
    }
    uint64_t converted = 0;
    for (size_t i = 0; i < block->count; i++) {
        converted |= layouts[i]->converted;
    }
    for (size_t target = 0; target < cache->plan->target_count; target++) {
        size_t column = cache->plan->targets[target].column;
        fill_integers(block, layouts, target, &chunk->table->columns[column], chunk->first_row + first_row);
        if (converted >> target & 1) {
            fill_converted(block, layouts, target, chunk, column, first_row);
        }
    }
    return true;
}
