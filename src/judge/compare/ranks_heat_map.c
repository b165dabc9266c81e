/* The heat map: how long each rank kept the others waiting, and waited itself, in each step. */
#include "judge/compare/ranks_parts.h"

enum {
    MOST_COLUMNS = 60,
    TIME_COLUMNS = 40,
};

typedef struct {
    int64_t first_step; /* NO_VALUE for a slice of time. */
    int64_t last_step;
    interval span;
} heat_column;

typedef VECTOR(heat_column) heat_columns;

/* Columns follow the steps of the rank that has the most. */
static heat_columns columns_of(const rank_job *job)
{
    const rank_facts *guide = job->ranks.items[0].facts;
    for (size_t i = 0; i < job->ranks.count; i++) {
        guide = job->ranks.items[i].facts->steps.count > guide->steps.count ? job->ranks.items[i].facts : guide;
    }
    heat_columns columns = {0};
    size_t stride = (guide->steps.count + MOST_COLUMNS - 1) / MOST_COLUMNS;
    for (size_t i = 0; i < guide->steps.count; i += stride) {
        const rank_step *first = &guide->steps.items[i];
        const rank_step *last = &guide->steps.items[min_size(i + stride, guide->steps.count) - 1];
        VECTOR_PUSH(job->memory, columns,
                    (heat_column){first->number, last->number, {first->span.start_ns, last->span.end_ns}});
    }
    int64_t slice_ns = interval_length(job->window) / TIME_COLUMNS + 1;
    for (int64_t at_ns = job->window.start_ns; guide->steps.count == 0 && at_ns < job->window.end_ns;
         at_ns += slice_ns) {
        VECTOR_PUSH(job->memory, columns,
                    (heat_column){NO_VALUE, NO_VALUE, {at_ns, min_i64(at_ns + slice_ns, job->window.end_ns)}});
    }
    return columns;
}

/* A wait belongs to the step in which it ends, and is spread over the slices of time that it covers. */
static void add_wait(heat_columns columns, interval wait, double weight, double *cells_ns)
{
    if (columns.items[0].first_step == NO_VALUE) {
        for (size_t i = 0; i < columns.count; i++) {
            cells_ns[i] += weight * (double)interval_length(interval_clip(wait, columns.items[i].span));
        }
        return;
    }
    size_t column = 0;
    while (column + 1 < columns.count && columns.items[column + 1].span.start_ns < wait.end_ns) {
        column++;
    }
    cells_ns[column] += weight * (double)interval_length(wait);
}

static void put_cells(value *rows, const double *cells_ns, size_t width, row_list shown)
{
    arena *memory = value_arena(rows);
    for (size_t i = 0; i < shown.count; i++) {
        value *row = value_array(memory);
        for (size_t column = 0; column < width; column++) {
            value_push(row, value_real(memory, round(cells_ns[shown.items[i] * width + column]) / 1e6));
        }
        value_push(rows, row);
    }
}

static void put_axes(const rank_job *job, heat_columns columns, row_list shown, value *map)
{
    value_set_text(map, "unit", columns.items[0].first_step == NO_VALUE ? "time" : "step");
    value *records = value_set_array(map, "columns");
    for (size_t i = 0; i < columns.count; i++) {
        value *record = value_push_object(records);
        value_set_int(record, "step", columns.items[i].first_step);
        value_set_int(record, "last_step", columns.items[i].last_step);
        value_set_int(record, "start_ns", columns.items[i].span.start_ns);
        value_set_int(record, "end_ns", columns.items[i].span.end_ns);
    }
    value *devices = value_set_array(map, "devices");
    for (size_t i = 0; i < shown.count; i++) {
        value_push_int(devices, job->ranks.items[shown.items[i]].device);
    }
}

value *ranks_heat_map(const rank_job *job, row_list shown)
{
    heat_columns columns = job->matches.count > 0 ? columns_of(job) : (heat_columns){0};
    if (columns.count == 0) {
        return NULL;
    }
    double *delays_ns = NEW_ARRAY(job->memory, double, job->ranks.count *columns.count);
    double *waits_ns = NEW_ARRAY(job->memory, double, job->ranks.count *columns.count);
    for (size_t rank = 0; rank < job->ranks.count; rank++) {
        rank_calls calls = job->matches.ranks[rank];
        for (size_t i = 0; i < calls.count; i++) {
            uint32_t index = job->matches.match_of[rank][i];
            const matched_collective *match = index == NO_ID ? NULL : &job->matches.items[index];
            interval wait = match ? interval_clip(collective_wait(&calls.items[i], match), job->window) : (interval){0};
            if (match && match->last_rank != NO_ID && interval_length(wait) > 0) {
                add_wait(columns, wait, 1, &waits_ns[rank * columns.count]);
                add_wait(columns, wait, 1.0 / (match->rank_count - 1), &delays_ns[match->last_rank * columns.count]);
            }
        }
    }
    value *map = value_object(job->memory);
    put_axes(job, columns, shown, map);
    put_cells(value_set_array(map, "delay_ms"), delays_ns, columns.count, shown);
    put_cells(value_set_array(map, "wait_ms"), waits_ns, columns.count, shown);
    return map;
}
