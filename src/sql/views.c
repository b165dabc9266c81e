/* A view is a list of events and a list of columns; a column is a number that one of three functions switches on. */
#include "sql/views.h"

typedef enum {
    ID,
    NAME,
    START,
    END,
    DURATION,
    PID,
    TID,
    THREAD,
    CORRELATION,
    NVTX,
    NVTX_PATH,
    NVTX_ID,
    KIND,
    /* GPU operations: */
    SHORT_NAME,
    CLASS,
    DEVICE,
    STREAM,
    SIZE,
    DIRECTION,
    SOURCE_MEMORY,
    TARGET_MEMORY,
    LAUNCH_API,
    LAUNCH_ID,
    LAUNCH_START,
    LAUNCH_END,
    GRID_X,
    GRID_Y,
    GRID_Z,
    BLOCK_X,
    BLOCK_Y,
    BLOCK_Z,
    REGISTERS,
    SHARED_BYTES,
    /* Ranges: */
    LABEL,
    PATH,
    DOMAIN_NAME,
    DEPTH,
    PARENT,
    UNCLOSED,
    LAST,
} view_column;

// clang-format off
#define NUMBER(name) {name, NVIDIA_INTEGER}
#define TEXT(name) {name, NVIDIA_TEXT}
static const nvidia_column COLUMNS[] = {
    [ID] = NUMBER("id"), [NAME] = TEXT("name"), [START] = NUMBER("start_ns"), [END] = NUMBER("end_ns"),
    [DURATION] = NUMBER("duration_ns"), [PID] = NUMBER("pid"), [TID] = NUMBER("tid"), [THREAD] = TEXT("thread_name"),
    [CORRELATION] = NUMBER("correlation_id"), [NVTX] = TEXT("nvtx"), [NVTX_PATH] = TEXT("nvtx_path"),
    [NVTX_ID] = NUMBER("nvtx_id"), [KIND] = TEXT("kind"), [SHORT_NAME] = TEXT("short_name"), [CLASS] = TEXT("class"),
    [DEVICE] = NUMBER("device"), [STREAM] = NUMBER("stream"), [SIZE] = NUMBER("size_bytes"),
    [DIRECTION] = TEXT("direction"), [SOURCE_MEMORY] = TEXT("source_memory"), [TARGET_MEMORY] = TEXT("target_memory"),
    [LAUNCH_API] = TEXT("launch_api"), [LAUNCH_ID] = NUMBER("launch_id"), [LAUNCH_START] = NUMBER("launch_start_ns"),
    [LAUNCH_END] = NUMBER("launch_end_ns"), [GRID_X] = NUMBER("grid_x"), [GRID_Y] = NUMBER("grid_y"),
    [GRID_Z] = NUMBER("grid_z"), [BLOCK_X] = NUMBER("block_x"), [BLOCK_Y] = NUMBER("block_y"),
    [BLOCK_Z] = NUMBER("block_z"), [REGISTERS] = NUMBER("registers_per_thread"),
    [SHARED_BYTES] = NUMBER("shared_bytes"), [LABEL] = TEXT("label"), [PATH] = TEXT("path"),
    [DOMAIN_NAME] = TEXT("domain"), [DEPTH] = NUMBER("depth"), [PARENT] = NUMBER("parent_id"),
    [UNCLOSED] = NUMBER("unclosed"),
};
// clang-format on

typedef enum {
    OF_OPS,
    OF_KERNELS,
    OF_TRANSFERS,
    OF_API_CALLS,
    OF_OS_CALLS,
    OF_RANGES,
} view_rows;

typedef struct {
    const char *name;
    view_rows rows;
    const char *about;
    view_column columns[32];
} view;

#define TIMED ID, NAME, START, END, DURATION
#define LAUNCHED DEVICE, STREAM, PID, CORRELATION, LAUNCH_API, LAUNCH_ID, LAUNCH_START, LAUNCH_END, TID, IN_RANGE
#define IN_RANGE NVTX, NVTX_PATH, NVTX_ID

static const view VIEWS[] = {
    {"gpu_ops", OF_OPS, "Kernels, copies, memsets and whole graphs", {TIMED, KIND, CLASS, SIZE, LAUNCHED, LAST}},
    {"kernels",
     OF_KERNELS,
     "Kernels, each with its launch and the NVTX ranges open at that launch",
     {TIMED, SHORT_NAME, CLASS, LAUNCHED, GRID_X, GRID_Y, GRID_Z, BLOCK_X, BLOCK_Y, BLOCK_Z, REGISTERS, SHARED_BYTES,
      LAST}},
    {"transfers",
     OF_TRANSFERS,
     "Copies and memsets",
     {TIMED, KIND, SIZE, DIRECTION, SOURCE_MEMORY, TARGET_MEMORY, LAUNCHED, LAST}},
    {"api_calls",
     OF_API_CALLS,
     "CUDA runtime and driver calls",
     {TIMED, PID, TID, THREAD, CORRELATION, IN_RANGE, LAST}},
    {"os_calls", OF_OS_CALLS, "OS runtime calls", {TIMED, PID, TID, THREAD, IN_RANGE, LAST}},
    {"nvtx_ranges",
     OF_RANGES,
     "NVTX ranges and marks; label is the name without its counters",
     {TIMED, LABEL, PATH, DOMAIN_NAME, DEPTH, PARENT, KIND, UNCLOSED, PID, TID, THREAD, LAST}},
};

typedef struct view_job {
    arena *scratch;
    scope *within;
    profile *capture;
    VECTOR(view_column) columns;
    row_list rows;
    const op_table *ops;
    const call_table *calls;
    const range_table *ranges; /* Only if a column needs them, as with `stored`. */
    const char **path_texts;
} view_job;

typedef view_cell cell;

static cell of_number(int64_t number)
{
    return (cell){number, NULL};
}

static cell of_id(uint32_t id)
{
    return of_number(id == NO_ID ? NO_VALUE : id);
}

static cell of_text(const char *text)
{
    return (cell){NO_VALUE, text};
}

static cell time_cell(view_column column, interval span)
{
    if (column == DURATION) {
        return of_number(interval_length(span));
    }
    return of_number(column == START || column == LAUNCH_START ? span.start_ns : span.end_ns);
}

static cell thread_cell(const view_job *job, view_column column, uint32_t index)
{
    const host_thread *thread = profile_thread(job->capture, index);
    if (column == THREAD) {
        return of_text(thread->name);
    }
    return of_id(column == TID ? thread->tid : scope_pid(job->within, thread->process));
}

static cell enclosing_cell(const view_job *job, view_column column, uint32_t range)
{
    if (range == NO_ID || column == NVTX_ID) {
        return of_id(range);
    }
    if (column == NVTX || column == LABEL) {
        return of_text(profile_text(job->capture, job->ranges->label[range]));
    }
    uint32_t path = job->ranges->path[range];
    if (!job->path_texts[path]) {
        job->path_texts[path] = profile_path_text(job->capture, job->scratch, path);
    }
    return of_text(job->path_texts[path]);
}

static cell launch_cell(const view_job *job, view_column column, uint32_t call)
{
    if (call == NO_ID || column == LAUNCH_ID) {
        return of_id(call);
    }
    if (column == LAUNCH_API) {
        return of_text(profile_text(job->capture, job->calls->name[call]));
    }
    return column == TID ? thread_cell(job, TID, job->calls->thread[call])
                         : time_cell(column, call_span(job->calls, call));
}

static cell configuration_cell(const kernel_shape *shape, view_column column)
{
    if (column == SHARED_BYTES) {
        uint32_t fixed = shape->static_shared_bytes;
        uint32_t dynamic = shape->dynamic_shared_bytes;
        return of_number(fixed == NO_ID || dynamic == NO_ID ? NO_VALUE : (int64_t)fixed + dynamic);
    }
    if (column == REGISTERS) {
        return of_id(shape->registers_per_thread);
    }
    return of_id(column >= BLOCK_X ? shape->block[column - BLOCK_X] : shape->grid[column - GRID_X]);
}

static cell copy_cell(view_column column, const gpu_op *op)
{
    if (op->kind != OP_COPY) {
        return of_text(NULL);
    }
    if (column == DIRECTION) {
        return of_text(copy_direction_name(op->direction));
    }
    return of_text(memory_kind_name(column == SOURCE_MEMORY ? op->source_memory : op->target_memory));
}

static cell op_cell(const view_job *job, view_column column, uint32_t index)
{
    const gpu_op *op = &job->ops->items[index];
    switch (column) {
    case NAME:
    case SHORT_NAME:
        return of_text(profile_text(job->capture, column == NAME ? op->name : op->short_name));
    case START:
    case END:
    case DURATION:
        return time_cell(column, op_span(op));
    case KIND:
        return of_text(op_kind_name(op->kind));
    case CLASS:
        return of_text(op->kind == OP_KERNEL ? kernel_class_name(op->category) : NULL);
    case DEVICE:
        return of_id(job->ops->gpus[op->gpu].number);
    case STREAM:
        return of_number(scope_stream_id(job->within, op));
    case PID:
        return of_id(scope_pid(job->within, op->process));
    case CORRELATION:
        return of_id(op->correlation);
    case SIZE:
        return of_number(op_is_transfer(op) ? op->size_bytes : NO_VALUE);
    case DIRECTION:
    case SOURCE_MEMORY:
    case TARGET_MEMORY:
        return copy_cell(column, op);
    case NVTX:
    case NVTX_PATH:
    case NVTX_ID: {
        range_links links = profile_attribution(job->capture, op);
        return enclosing_cell(job, column, links.count > 0 ? links.items[0].range : NO_ID);
    }
    default:
        return column >= GRID_X ? configuration_cell(profile_kernel_shape(job->capture, op), column)
                                : launch_cell(job, column, scope_launch(job->within, op));
    }
}

static cell call_cell(const view_job *job, view_column column, uint32_t call)
{
    const call_table *calls = job->calls;
    switch (column) {
    case NAME:
        return of_text(profile_text(job->capture, calls->name[call]));
    case CORRELATION:
        return of_id(calls->correlation[call]);
    case PID:
    case TID:
    case THREAD:
        return thread_cell(job, column, calls->thread[call]);
    case NVTX:
    case NVTX_PATH:
    case NVTX_ID:
        return enclosing_cell(job, column, range_round_call(job->ranges, calls->thread[call], call_span(calls, call)));
    default:
        return time_cell(column, call_span(calls, call));
    }
}

static cell range_cell(const view_job *job, view_column column, uint32_t range)
{
    const range_table *ranges = job->ranges;
    uint8_t flags = ranges->flags[range];
    switch (column) {
    case NAME:
        return of_text(profile_text(job->capture, profile_range_text(job->capture, range)));
    case LABEL:
    case PATH:
        return enclosing_cell(job, column, range);
    case DOMAIN_NAME:
        return of_text(profile_text(job->capture, ranges->paths[ranges->path[range]].domain));
    case DEPTH:
        return of_id(ranges->paths[ranges->path[range]].depth);
    case PARENT:
        return of_id(ranges->parent[range]);
    case KIND:
        return of_text(flags & RANGE_MARK ? "mark" : (flags & RANGE_START_END ? "start_end" : "push_pop"));
    case UNCLOSED:
        return of_number((flags & RANGE_UNCLOSED) != 0);
    case PID:
    case TID:
    case THREAD:
        return thread_cell(job, column, ranges->thread[range]);
    default:
        /* An unclosed range has no known length, and must not pass for a long one. */
        return column != START && (flags & RANGE_UNCLOSED) ? of_text(NULL)
                                                           : time_cell(column, range_span(ranges, range));
    }
}

view_cell sql_view_cell(const view_job *job, size_t column_index, uint32_t id)
{
    view_column column = job->columns.items[column_index];
    if (column == ID) {
        return of_id(id);
    }
    if (job->ops) {
        return op_cell(job, column, id);
    }
    return job->calls ? call_cell(job, column, id) : range_cell(job, column, id);
}

static void bind_cell(void *context, sqlite3_stmt *statement, int parameter, size_t column_index, size_t row)
{
    const view_job *job = context;
    cell content = sql_view_cell(job, column_index, job->rows.items[row]);
    if (content.text) {
        sqlite3_bind_text(statement, parameter, content.text, -1, SQLITE_STATIC);
    } else if (content.number != NO_VALUE) {
        sqlite3_bind_int64(statement, parameter, content.number);
    } else {
        sqlite3_bind_null(statement, parameter);
    }
}

static row_list select_ops(view_job *job, view_rows wanted)
{
    VECTOR(uint32_t) rows = {0};
    for (size_t i = 0; i < job->within->ops.count; i++) {
        const gpu_op *op = job->within->ops.items[i];
        if (wanted == OF_OPS || (wanted == OF_KERNELS ? op->kind == OP_KERNEL : op_is_transfer(op))) {
            VECTOR_PUSH(job->scratch, rows, scope_op_index(job->within, op));
        }
    }
    return (row_list){rows.items, rows.count};
}

static void load_events(view_job *job, view_rows rows)
{
    need_set needs = 0;
    bool needs_ranges = rows == OF_RANGES;
    for (size_t i = 0; i < job->columns.count; i++) {
        view_column column = job->columns.items[i];
        needs_ranges = needs_ranges || (column >= NVTX && column <= NVTX_ID);
        needs |= column >= GRID_X && column <= SHARED_BYTES ? NEED_KERNEL_SHAPES : 0;
        needs |= column == NAME && rows == OF_RANGES ? NEED_RANGE_TEXTS : 0;
    }
    profile_require(job->capture, needs);
    if (needs_ranges) {
        job->ranges = profile_ranges(job->capture);
        job->path_texts = NEW_ARRAY(job->scratch, const char *, job->ranges->path_count);
    }
    if (rows == OF_RANGES) {
        job->rows = scope_ranges(job->within);
    } else if (rows == OF_OS_CALLS) {
        job->calls = profile_os_calls(job->capture);
        job->rows = scope_os_calls(job->within);
    } else if (rows == OF_API_CALLS) {
        job->calls = profile_calls(job->capture);
        job->rows = scope_calls(job->within);
    } else {
        job->ops = profile_ops(job->capture);
        job->calls = profile_calls(job->capture);
        job->rows = select_ops(job, rows);
    }
}

static const view *view_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        if (text_equal_folded(VIEWS[i].name, name)) {
            return &VIEWS[i];
        }
    }
    return NULL;
}

bool sql_view_exists(const char *name)
{
    return view_named(name) != NULL;
}

void sql_view_make(sql_store *store, scope *within, const char *name, const char *query)
{
    const view *chosen = view_named(name);
    view_job job = {arena_new(store->memory), within, within->capture};
    sql_rows rows = {.schema = "temp", .table = chosen->name, .bind = bind_cell, .context = &job};
    VECTOR(nvidia_column) shape = {0};
    for (const view_column *column = chosen->columns; *column != LAST; column++) {
        VECTOR_PUSH(job.scratch, shape, COLUMNS[*column]);
        if (*column == ID || sql_may_use_column(query, COLUMNS[*column].name)) {
            VECTOR_PUSH(job.scratch, job.columns, *column);
            VECTOR_PUSH(job.scratch, rows.columns, COLUMNS[*column].name);
        }
    }
    shape.items[0].presence = NVIDIA_KEY;
    sql_store_create(store, "temp", chosen->name, &(nvidia_table){chosen->name, shape.items, shape.count});
    load_events(&job, chosen->rows);
    rows.row_count = job.rows.count;
    sql_store_insert(store, &rows);
    arena_free(job.scratch);
}

view_reader sql_view_open(arena *memory, scope *within, const char *name)
{
    const view *chosen = view_named(name);
    view_job *job = NEW(memory, view_job);
    *job = (view_job){memory, within, within->capture};
    VECTOR(nvidia_column) shape = {0};
    for (const view_column *column = chosen->columns; *column != LAST; column++) {
        VECTOR_PUSH(memory, shape, COLUMNS[*column]);
        VECTOR_PUSH(memory, job->columns, *column);
    }
    load_events(job, chosen->rows);
    return (view_reader){shape.items, shape.count, job->rows, job};
}

void sql_views_describe(value *listing)
{
    arena *memory = value_arena(listing);
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        text_list names = {0};
        for (const view_column *column = VIEWS[i].columns; *column != LAST; column++) {
            VECTOR_PUSH(memory, names, COLUMNS[*column].name);
        }
        value *record = value_push_object(listing);
        value_set_text(record, "name", VIEWS[i].name);
        value_set_text(record, "kind", "view");
        value_set_text(record, "columns", text_join(memory, names.items, names.count, ", "));
        value_set_text(record, "about", VIEWS[i].about);
    }
}
