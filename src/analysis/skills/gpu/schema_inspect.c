/* The file's tables, and which analyses they allow. */
#include "analysis/skill.h"
#include "import/table_roles.h"

static void run_schema_inspect(skill_run *run)
{
    const profile_loader *loader = profile_loader_of(run->capture);
    value *tables = value_array(run->memory);
    loader->list_tables(loader->context, tables);
    for (const table_role *role = table_roles; role->table; role++) {
        int64_t rows = 0;
        for (size_t i = 0; i < value_count(tables); i++) {
            const value *table = value_at(tables, i);
            rows += table_role_of(value_get_text(table, "table")) == role ? value_get_int(table, "rows", 0) : 0;
        }
        value *summary = skill_add_summary(run, NULL);
        value_set_text(summary, "data", role->holds);
        value_set_int(summary, "row_count", rows);
        value_set_text(summary, "allows", role->allows);
        value_set_text(summary, "capture_with", rows > 0 ? NULL : role->capture_option);
    }
    const char *part = value_get_text(run->params, "table");
    VECTOR(const value *) listed = {0};
    for (size_t i = 0; i < value_count(tables); i++) {
        if (!part || text_contains_folded(value_get_text(value_at(tables, i), "table"), part)) {
            VECTOR_PUSH(run->scratch, listed, value_at(tables, i));
        }
    }
    size_t wanted = skill_rows_wanted(run, listed.count);
    for (size_t i = 0; i < wanted && i < listed.count; i++) {
        const value *table = listed.items[i];
        value *row = skill_add_row(run, NULL);
        value_set(row, "table", value_get(table, "table"));
        value_set(row, "row_count", value_get(table, "rows"));
        value_set(row, "columns", value_get(table, "columns"));
    }
}

static const param params[] = {
    {"table", PARAM_TEXT, "List only tables whose name contains this"},
    {0},
};

static const field summary_fields[] = {
    {"data", "A kind of event"},
    {"row_count", "Rows in the file"},
    {"allows", "The main skills that need it"},
    {"capture_with", "If it is missing, the option of `nsys profile` that records it"},
    {0},
};

static const field row_fields[] = {
    {"table", "The table, as `nsift sql` names it"},
    {"row_count", "Rows in the file"},
    {"columns", "Its columns"},
    {0},
};

const skill schema_inspect_skill = {
    .name = "schema_inspect",
    .group = "Models and summaries",
    .question = "What is in the file, and which analyses does it allow?",
    .method = "Lists the tables with their columns and row counts; for a report, those that its export would have. It "
              "shows no values.",
    .input = READS_FILE,
    .params = params,
    .summary_fields = summary_fields,
    .row_fields = row_fields,
    .run = run_schema_inspect,
};
