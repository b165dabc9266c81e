/* Host calls. */
#include "import/nsys/to_model.h"

enum {
    /* Rows that mark where OS tracing starts and ends; they are not calls. */
    OS_TRACE_START_CLASS = 31,
    OS_TRACE_END_CLASS = 32,
};

static call_events calls_from(const stored_calls *stored)
{
    call_events calls = {stored->rows.count, stored->start_ns,    stored->end_ns,     stored->global_tid,
                         stored->name,       stored->event_class, stored->correlation};
    for (size_t row = 0; calls.is_skipped && row < calls.count; row++) {
        uint8_t event_class = stored->event_class[row];
        calls.is_skipped[row] = event_class == OS_TRACE_START_CLASS || event_class == OS_TRACE_END_CLASS;
    }
    return calls;
}

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
    int64_t global_tid;
    int64_t size_bytes;
    uint32_t name;
    traced_library library;
} joined_row;

typedef struct {
    arena *scratch;
    VECTOR(joined_row) rows;
} joined_rows;

static call_events columns_of(const joined_rows *joined, bool of_libraries)
{
    arena *scratch = joined->scratch;
    size_t count = joined->rows.count;
    call_events calls = {count, NEW_ARRAY(scratch, int64_t, count), NEW_ARRAY(scratch, int64_t, count),
                         NEW_ARRAY(scratch, int64_t, count), NEW_ARRAY(scratch, uint32_t, count)};
    if (of_libraries) {
        calls.size_bytes = NEW_ARRAY(scratch, int64_t, count);
        calls.library = NEW_ARRAY(scratch, uint8_t, count);
    }
    for (size_t i = 0; i < count; i++) {
        const joined_row *row = &joined->rows.items[i];
        calls.start_ns[i] = row->start_ns;
        calls.end_ns[i] = row->end_ns;
        calls.thread[i] = row->global_tid;
        calls.name[i] = row->name;
        if (of_libraries) {
            calls.size_bytes[i] = row->size_bytes;
            calls.library[i] = (uint8_t)row->library;
        }
    }
    return calls;
}

static call_events overhead_from(arena *scratch, const stored_tables *stored)
{
    const stored_calls *tables[] = {&stored->profiler_overhead, &stored->cuda_overhead};
    joined_rows joined = {scratch};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const stored_calls *calls = tables[i];
        for (size_t row = 0; row < calls->rows.count; row++) {
            VECTOR_PUSH(scratch, joined.rows,
                        (joined_row){calls->start_ns[row], calls->end_ns[row], calls->global_tid[row], NO_VALUE,
                                     calls->name[row]});
        }
    }
    return columns_of(&joined, false);
}

static int64_t add_size(int64_t sum_bytes, int64_t size_bytes)
{
    return size_bytes < 0 ? sum_bytes : add_saturating(max_i64(sum_bytes, 0), size_bytes);
}

static void add_mpi(joined_rows *joined, const stored_mpi_events *events)
{
    for (size_t row = 0; row < events->rows.count; row++) {
        int64_t size_bytes = add_size(add_size(NO_VALUE, events->size_bytes[row]), events->received_bytes[row]);
        VECTOR_PUSH(joined->scratch, joined->rows,
                    (joined_row){events->start_ns[row], events->end_ns[row], events->global_tid[row], size_bytes,
                                 events->name[row], LIBRARY_MPI});
    }
}

static void add_events(joined_rows *joined, const stored_events *events, traced_library library)
{
    for (size_t row = 0; row < events->rows.count; row++) {
        /* Rows of no length mark where tracing starts and ends. */
        if (events->start_ns[row] != events->end_ns[row]) {
            VECTOR_PUSH(joined->scratch, joined->rows,
                        (joined_row){events->start_ns[row], events->end_ns[row], events->global_tid[row], NO_VALUE,
                                     events->name[row], library});
        }
    }
}

static joined_rows join_tables(arena *scratch, const trace_tables *traces)
{
    joined_rows joined = {scratch};
    add_mpi(&joined, &traces->mpi_point_to_point);
    add_mpi(&joined, &traces->mpi_collectives);
    add_mpi(&joined, &traces->mpi_waits);
    add_mpi(&joined, &traces->mpi_other);
    add_events(&joined, &traces->video_decoder, LIBRARY_VIDEO);
    add_events(&joined, &traces->video_encoder, LIBRARY_VIDEO);
    add_events(&joined, &traces->video_jpeg, LIBRARY_VIDEO);
    return joined;
}

static int compare_rows(const void *first, const void *second, const void *context)
{
    const joined_row *a = first;
    const joined_row *b = second;
    (void)context;
    int order = compare_i64(a->start_ns, b->start_ns);
    order = order ? order : compare_i64(b->end_ns, a->end_ns);
    return order ? order : compare_i64(a->global_tid, b->global_tid);
}

/* Millions of rows are sorted by their starts alone, and only those that tie are compared. */
static joined_row *in_time_order(const joined_rows *joined)
{
    size_t count = joined->rows.count;
    keyed_row *order = UNSET_ARRAY(joined->scratch, keyed_row, count);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (keyed_row){joined->rows.items[i].start_ns, i};
    }
    sort_keyed_rows(joined->scratch, order, count);
    joined_row *rows = UNSET_ARRAY(joined->scratch, joined_row, count);
    for (size_t i = 0, first_tie = 0; i < count; i++) {
        rows[i] = joined->rows.items[order[i].row];
        if (i + 1 == count || order[i + 1].key != order[i].key) {
            sort_items(joined->scratch, rows + first_tie, i + 1 - first_tie, sizeof *rows, compare_rows, NULL);
            first_tie = i + 1;
        }
    }
    return rows;
}

/* MPI_Sendrecv has a row for each direction, and MPI_Waitall one for each request. */
static bool is_same_call(const joined_row *a, const joined_row *b)
{
    return compare_rows(a, b, NULL) == 0 && a->name == b->name;
}

static call_events library_calls_from(arena *scratch, const trace_tables *traces)
{
    joined_rows joined = join_tables(scratch, traces);
    joined_row *rows = joined.rows.items = in_time_order(&joined);
    size_t kept = 0;
    for (size_t i = 0; i < joined.rows.count; i++) {
        if (kept > 0 && times_are_valid(rows[i].start_ns, rows[i].end_ns) && is_same_call(&rows[kept - 1], &rows[i])) {
            rows[kept - 1].size_bytes = add_size(rows[kept - 1].size_bytes, rows[i].size_bytes);
        } else {
            rows[kept++] = rows[i];
        }
    }
    joined.rows.count = kept;
    return columns_of(&joined, true);
}

/* Most captures have no backtraces, so the calls are read again only after some are found. */
static call_events stacks_of_calls(row_loader *loader, const load_request *asked, bool of_os)
{
    const chain_reader *chains = nsys_read_chains(loader, asked, of_os ? ROWS_OS_FRAMES : ROWS_API_FRAMES, NULL);
    if (!chains) {
        return (call_events){0};
    }
    const stored_tables *stored = row_loader_load(
        loader, asked, of_os ? ROWS_OS_RUNTIME | ROWS_OS_CHAINS : ROWS_API | ROWS_API_CHAINS, asked->scratch);
    const stored_calls *rows = of_os ? &stored->os_runtime : &stored->api;
    call_events calls = calls_from(rows);
    calls.stacks = nsys_stacks(asked, chains, rows->chain, calls.count, asked->scratch);
    return calls;
}

call_events nsys_load_calls(void *context, const load_request *asked)
{
    arena *scratch = asked->scratch;
    switch (asked->needs) {
    case NEED_CALLS:
        return calls_from(&row_loader_load(context, asked, ROWS_API | ROWS_API_ORIGIN, scratch)->api);
    case NEED_OS_CALLS:
        return calls_from(&row_loader_load(context, asked, ROWS_OS_RUNTIME, scratch)->os_runtime);
    case NEED_OVERHEAD_CALLS:
        return overhead_from(scratch, row_loader_load(context, asked, ROWS_OVERHEAD, scratch));
    case NEED_LIBRARY_CALLS:
        return library_calls_from(scratch, &row_loader_load(context, asked, ROWS_MPI | ROWS_VIDEO, scratch)->traces);
    default:
        return stacks_of_calls(context, asked, asked->needs == NEED_OS_CALL_STACKS);
    }
}
