/* Grouping, statistics of groups, and sorting by text. */
#include "analysis/nsys/grouping.h"

#include "base/error.h"

grouping *grouping_new(const nsys_job *job)
{
    grouping *groups = NEW(job->memory, grouping);
    groups->memory = job->memory;
    groups->others.memory = job->memory;
    groups->first_with_name = NEW_ARRAY(job->memory, uint32_t, string_pool_count(job->strings) + 1);
    return groups;
}

static uint32_t find_group(grouping *groups, group_key key)
{
    uint32_t *first = &groups->first_with_name[key.name == NO_ID ? 0 : key.name + 1];
    uint32_t next = (uint32_t)groups->keys.count;
    if (*first == 0) {
        *first = next + 1;
        return next;
    }
    const group_key *known = &groups->keys.items[*first - 1];
    if (known->prefix == key.prefix && known->detail == key.detail && known->source == key.source) {
        return *first - 1;
    }
    uint32_t other = key_index_add(&groups->others, pack_ids(key.name, key.prefix), pack_ids(key.detail, key.source));
    if (other == groups->group_of_other.count) {
        VECTOR_PUSH(groups->memory, groups->group_of_other, next);
    }
    return groups->group_of_other.items[other];
}

uint32_t grouping_add(grouping *groups, group_key key)
{
    if (groups->group_of_sample.count == NO_ID - 1) {
        fail(FAULT_INPUT, "the report would summarise over four billion values; narrow it with --filter-time");
    }
    uint32_t group = find_group(groups, key);
    if (group == groups->keys.count) {
        VECTOR_PUSH(groups->memory, groups->keys, key);
    }
    VECTOR_PUSH(groups->memory, groups->group_of_sample, group);
    return group;
}

void grouping_finish(grouping *groups)
{
    uint32_t *first = NEW_ARRAY(groups->memory, uint32_t, groups->keys.count + 1);
    for (size_t sample = 0; sample < groups->group_of_sample.count; sample++) {
        first[groups->group_of_sample.items[sample] + 1]++;
    }
    for (size_t group = 0; group < groups->keys.count; group++) {
        first[group + 1] += first[group];
    }
    groups->first = first;
}

int64_t *grouping_arrange(const grouping *groups, const int64_t *values)
{
    int64_t *arranged = NEW_ARRAY(groups->memory, int64_t, groups->group_of_sample.count);
    uint32_t *next = arena_copy(groups->memory, groups->first, (groups->keys.count + 1) * sizeof *next);
    for (size_t sample = 0; sample < groups->group_of_sample.count; sample++) {
        arranged[next[groups->group_of_sample.items[sample]]++] = values[sample];
    }
    arena_release(groups->memory, next, groups->keys.count + 1, sizeof *next);
    return arranged;
}

int64_t group_sum(const grouping *groups, const int64_t *arranged, size_t group)
{
    int64_t sum = NO_VALUE;
    for (size_t place = groups->first[group]; place < groups->first[group + 1]; place++) {
        if (arranged[place] != NO_VALUE) {
            sum = sum == NO_VALUE ? arranged[place] : add_saturating(sum, arranged[place]);
        }
    }
    return sum;
}

statistics group_statistics(const grouping *groups, int64_t *arranged, size_t group)
{
    int64_t *values = arranged + groups->first[group];
    size_t count = group_size(groups, group);
    if (count == 1 && values[0] != NO_VALUE) {
        return (statistics){1, values[0], values[0], values[0], (double)values[0], (double)values[0], 0};
    }
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t moved = values[i];
        values[i] = NO_VALUE;
        values[known] = moved;
        known += moved != NO_VALUE;
    }
    statistics spread = statistics_of(values, known);
    if (known == 0) {
        spread.sum = NO_VALUE;
        spread.deviation = 0;
    }
    return spread;
}

void put_spread(nsys_row *row, const statistics *spread)
{
    put_rounded(row, spread->mean);
    put_rounded(row, spread->median);
    put_int(row, spread->min);
    put_int(row, spread->max);
    put_rounded(row, spread->deviation);
}

enum {
    KEY_BYTES = 7,
    MOST_GROUPS_IN_LABEL_ORDER = 50000,
};

/* The next bytes of a text as a number that sorts as they do. Its low byte is zero once the text has ended. */
static int64_t text_key(const char *text)
{
    int64_t key = 0;
    for (size_t i = 0; i < KEY_BYTES; i++) {
        key = key << 8 | (unsigned char)*text;
        text += *text != '\0';
    }
    return key;
}

typedef struct {
    size_t first;
    size_t count;
    size_t depth;
} text_run;

static uint32_t *rank_texts(arena *memory, const char *const *texts, size_t count)
{
    arena *scratch = arena_new(memory);
    uint32_t *ranks = NEW_ARRAY(memory, uint32_t, count);
    keyed_row *order = NEW_ARRAY(scratch, keyed_row, count);
    for (size_t i = 0; i < count; i++) {
        order[i].row = (uint32_t)i;
    }
    VECTOR(text_run) pending = {0};
    VECTOR_PUSH(scratch, pending, (text_run){0, count, 0});
    while (pending.count > 0) {
        text_run run = pending.items[--pending.count];
        keyed_row *rows = order + run.first;
        for (size_t i = 0; i < run.count; i++) {
            rows[i].key = text_key(texts[rows[i].row] + run.depth);
        }
        sort_keyed_rows(scratch, rows, run.count);
        for (size_t from = 0, to = 0; from < run.count; from = to) {
            while (to < run.count && rows[to].key == rows[from].key) {
                to++;
            }
            if (to - from > 1 && (rows[from].key & 0xff) != 0) {
                VECTOR_PUSH(scratch, pending, (text_run){run.first + from, to - from, run.depth + KEY_BYTES});
                continue;
            }
            for (size_t i = from; i < to; i++) {
                ranks[rows[i].row] = (uint32_t)(run.first + from);
            }
        }
    }
    arena_free(scratch);
    return ranks;
}

uint32_t *rank_labels(const grouping *groups, label_writer *write_label, const void *state)
{
    size_t count = groups->keys.count;
    arena *scratch = arena_new(groups->memory);
    writer *labels = writer_to_memory(scratch);
    for (size_t group = 0; group < count; group++) {
        write_label(labels, state, groups->keys.items[group]);
        write_char(labels, '\0');
    }
    const char **texts = NEW_ARRAY(scratch, const char *, count);
    const char *text = labels->data;
    for (size_t group = 0; group < count; group++) {
        texts[group] = text;
        text += strlen(text) + 1;
    }
    uint32_t *ranks = rank_texts(groups->memory, texts, count);
    arena_free(scratch);
    return ranks;
}

row_order groups_by_label(const grouping *groups, label_writer *write_label, const void *state)
{
    size_t count = groups->keys.count;
    row_order order = {NEW_ARRAY(groups->memory, keyed_row, count), count, count};
    const uint32_t *ranks = count <= MOST_GROUPS_IN_LABEL_ORDER ? rank_labels(groups, write_label, state) : NULL;
    for (size_t group = 0; group < count; group++) {
        order.items[group] = (keyed_row){ranks ? ranks[group] : 0, (uint32_t)group};
    }
    if (ranks) {
        sort_keyed_rows(groups->memory, order.items, count);
    }
    return order;
}
