/* Grouping, and the statistics of groups. */
#include "compat/grouping.h"

#include "base/error.h"
#include "base/threads/task.h"

grouping *grouping_new(const nsys_job *job)
{
    grouping *groups = NEW(job->memory, grouping);
    groups->memory = job->memory;
    groups->strings = job->strings;
    groups->others.memory = arena_new(job->memory);
    groups->name_count = string_pool_count(job->strings) + 1;
    groups->first_with_name = NEW_ARRAY(groups->others.memory, uint32_t, groups->name_count);
    return groups;
}

static uint32_t find_group(grouping *groups, group_key key)
{
    size_t slot = key.name == NO_ID ? 0 : key.name + 1;
    uint32_t next = (uint32_t)groups->keys.count;
    if (slot < groups->name_count) {
        uint32_t *first = &groups->first_with_name[slot];
        if (*first == 0) {
            *first = next + 1;
            return next;
        }
        const group_key *known = &groups->keys.items[*first - 1];
        if (known->prefix == key.prefix && known->detail == key.detail && known->source == key.source) {
            return *first - 1;
        }
    }
    uint32_t other = key_index_add(&groups->others, pack_ids(key.name, key.prefix), pack_ids(key.detail, key.source));
    if (other == groups->group_of_other.count) {
        VECTOR_PUSH(groups->others.memory, groups->group_of_other, next);
    }
    return groups->group_of_other.items[other];
}

uint32_t grouping_add(grouping *groups, group_key key)
{
    if (groups->samples.count == NO_ID - 1) {
        fail(FAULT_INPUT, "the report would summarise over four billion values; narrow it with --filter-time");
    }
    uint32_t group = find_group(groups, key);
    if (group == groups->keys.count) {
        VECTOR_PUSH(groups->memory, groups->keys, key);
    }
    VECTOR_PUSH(groups->memory, groups->samples, group);
    return group;
}

void grouping_finish(grouping *groups)
{
    arena_free(groups->others.memory); /* All that served to find a key's group. */
    uint32_t *first = NEW_ARRAY(groups->memory, uint32_t, groups->keys.count + 1);
    for (size_t sample = 0; sample < groups->samples.count; sample++) {
        first[groups->samples.items[sample] + 1]++;
    }
    /* Each group's start goes one place on, and is its end once its samples are placed. */
    for (uint32_t group = 0, start = 0; group < groups->keys.count; group++) {
        uint32_t size = first[group + 1];
        first[group + 1] = start;
        start += size;
    }
    for (size_t sample = 0; sample < groups->samples.count; sample++) {
        groups->samples.items[sample] = first[groups->samples.items[sample] + 1]++;
    }
    groups->first = first;
}

typedef struct {
    const uint32_t *places;
    const int64_t *values;
    int64_t *arranged;
} arrangement;

static void arrange_span(void *context, size_t first, size_t end)
{
    arrangement job = *(const arrangement *)context;
    for (size_t sample = first; sample < end; sample++) {
        job.arranged[job.places[sample]] = job.values[sample];
    }
}

int64_t *grouping_arrange(const grouping *groups, const int64_t *values)
{
    arrangement job = {groups->samples.items, values, UNSET_ARRAY(groups->memory, int64_t, groups->samples.count)};
    parallel_spans(groups->samples.count, arrange_span, &job);
    return job.arranged;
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

typedef struct {
    nsys_table rows;
    const keyed_row *order;
    group_rows shown;
} group_table;

/* Sorted groups lie all over memory. Asking for the data of many at once overlaps the waits. */
static void fetch_ahead(const group_table *table, size_t first, size_t end)
{
    const grouping *groups = table->shown.groups;
    for (size_t i = first; i < end; i++) {
        size_t group = table->order[i].row;
        PREFETCH(&groups->keys.items[group]);
        PREFETCH(&groups->first[group]);
        if (table->shown.extras) {
            PREFETCH((const char *)table->shown.extras + group * table->shown.extra_bytes);
        }
    }
    for (size_t i = first; i < end; i++) {
        size_t group = table->order[i].row;
        PREFETCH(&table->shown.arranged[groups->first[group]]);
        const char *name = string_pool_text(groups->strings, groups->keys.items[group].name);
        if (name) {
            PREFETCH(name);
            PREFETCH(name + string_pool_length(groups->strings, groups->keys.items[group].name));
        }
    }
}

static void fill_group_row(const void *state, size_t index, nsys_row *row)
{
    enum {
        BATCH = 32
    };
    const group_table *table = state;
    if (index % BATCH == 0) {
        fetch_ahead(table, index, min_size(index + BATCH, table->rows.row_count));
    }
    table->rows.fill_row(table->rows.state, index, row);
}

void table_set_groups(nsys_table *table, const nsys_job *job, row_order order, group_rows shown)
{
    table_set_rows(table, job, order, shown.fill_row, shown.state);
    group_table *wrapped = NEW(job->memory, group_table);
    *wrapped = (group_table){*table, order.items, shown};
    table->fill_row = fill_group_row;
    table->state = wrapped;
}
