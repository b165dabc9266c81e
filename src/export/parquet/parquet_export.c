/* A folder with a Parquet file for each of the SQL views, plus the columns that tell ranks' files apart. */
#include "base/task.h"
#include "export/export.h"
#include "export/parquet/table_file.h"
#include "os/path.h"

static const char *const tables[] = {"gpu_ops", "kernels", "transfers", "api_calls", "os_calls", "nvtx_ranges"};

typedef struct {
    view_reader view;
    size_t pid_column;
    const char *profile_name;
    int64_t given_rank;
    key_index ranked_pids;
    VECTOR(int64_t) ranks; /* By the pid's number. */
} table_source;

static view_cell read_cell(const void *context, size_t column, size_t row)
{
    const table_source *source = context;
    uint32_t id = source->view.ids.items[row];
    if (column < source->view.column_count) {
        return sql_view_cell(source->view.cells, column, id);
    }
    if (column > source->view.column_count) {
        return (view_cell){NO_VALUE, source->profile_name};
    }
    int64_t pid = sql_view_cell(source->view.cells, source->pid_column, id).number;
    uint32_t known = key_index_find(&source->ranked_pids, (uint64_t)pid, 0);
    return (view_cell){known == NO_ID ? source->given_rank : source->ranks.items[known]};
}

/* A pid that has two ranks, on two machines, gets neither. */
static void read_mpi_ranks(export_job *job, table_source *source)
{
    const stored_lookup *recorded = &profile_stored(job->capture, NEED_MPI)->traces.mpi_ranks;
    for (size_t i = 0; i < recorded->rows.count; i++) {
        uint32_t number = key_index_add(&source->ranked_pids, global_pid(recorded->key[i]), 0);
        if (number == source->ranks.count) {
            VECTOR_PUSH(job->memory, source->ranks, recorded->number[i]);
        } else if (source->ranks.items[number] != recorded->number[i]) {
            source->ranks.items[number] = NO_VALUE;
        }
    }
}

static void write_table(export_job *job, scope *within, table_source *source, const char *name, os_file *output)
{
    arena *scratch = arena_new(job->memory);
    source->view = sql_view_open(scratch, within, name);
    VECTOR(parquet_column) columns = {0};
    for (size_t i = 0; i < source->view.column_count; i++) {
        const nvidia_column *column = &source->view.columns[i];
        source->pid_column = text_equal(column->name, "pid") ? i : source->pid_column;
        VECTOR_PUSH(scratch, columns, (parquet_column){column->name, column->type == NVIDIA_TEXT});
    }
    VECTOR_PUSH(scratch, columns, (parquet_column){"rank", false});
    VECTOR_PUSH(scratch, columns, (parquet_column){"profile", true});
    size_t group_rows = (size_t)value_get_int(job->params, "row_group", 1);
    parquet_table table = {columns.items, columns.count, source->view.ids.count, group_rows, read_cell, source};
    parquet_write(scratch, output, &table);
    export_count(job, name, (int64_t)table.row_count);
    arena_free(scratch);
}

typedef struct {
    const char *removable; /* The folder, while it is ours and unfinished. */
    os_file *files[COUNT_OF(tables)];
} output_folder;

static void remove_unfinished(void *resource)
{
    const output_folder *folder = resource;
    if (folder->removable) {
        os_path_remove(folder->removable);
    }
}

static output_folder *start_folder(export_job *job)
{
    output_folder *folder = NEW(job->memory, output_folder);
    os_path_kind kind = os_path_examine(job->path).kind;
    if (kind != OS_PATH_MISSING && kind != OS_PATH_FOLDER) {
        fail(FAULT_OUTPUT, "cannot write %s: a Parquet export is a folder, and that is a file", job->path);
    }
    if (kind == OS_PATH_MISSING) {
        arena_defer(job->memory, remove_unfinished, folder);
        os_folder_make(job->memory, job->path);
        folder->removable = text_copy(job->memory, job->path);
    }
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const char *name = text_format(job->memory, "%s.parquet", tables[i]);
        folder->files[i] = job->create(job, os_path_join(job->memory, job->path, name));
    }
    return folder;
}

static void commit_files(void *context)
{
    output_folder *folder = context;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        os_file_commit(folder->files[i]);
    }
    folder->removable = NULL;
}

static void write_parquet(export_job *job)
{
    profile_require(job->capture, NEED_OPS | NEED_CALLS | NEED_LAUNCHES | NEED_RANGES | NEED_OS_CALLS |
                                      NEED_KERNEL_CONFIG | NEED_NVTX_TEXT);
    scope *within = export_scope(job);
    table_source source = {
        .profile_name = os_path_name(profile_path(job->capture)),
        .given_rank = value_get_int(job->params, "rank", NO_VALUE),
        .ranked_pids = {.memory = job->memory},
    };
    if (source.given_rank == NO_VALUE) {
        read_mpi_ranks(job, &source);
    }
    output_folder *folder = start_folder(job);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        write_table(job, within, &source, tables[i], folder->files[i]);
    }
    /* In a task of its own, Ctrl-C cannot leave old and new files side by side. */
    task_check();
    task uninterrupted = {0};
    error caught;
    if (!task_run(&uninterrupted, commit_files, folder, &caught)) {
        fail_again(&caught);
    }
    value_set_text(
        job->result, "next",
        text_format(job->memory, "One file for each of: %s.", text_join(job->memory, tables, COUNT_OF(tables), ", ")));
}

const export_type parquet_export = {
    .name = "parquet",
    .extension = ".parquet",
    .summary = "a folder of tables for DuckDB, pandas, Dask or Spark",
    .params =
        (const param[]){
            {"rank", PARAM_INT, "The rank to write in every row; by default, each process's recorded MPI rank",
             .min = 0, .max = INT32_MAX},
            {"row_group", PARAM_INT, "Rows in each row group", "131072", .min = 1, .max = 1 << 22},
            {0},
        },
    .write = write_parquet,
};
