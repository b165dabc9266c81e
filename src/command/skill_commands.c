/* skill list, skill info and skill run. */
#include "analysis/skill.h"
#include "command/command.h"
#include "render/skill_page.h"

static void put_skill(value *record, const skill *listed)
{
    arena *memory = value_arena(record);
    value_set_text(record, "name", listed->name);
    value_set_text(record, "group", listed->group);
    value_set_text(record, "question", listed->question);
    value_set(record, "parameters", params_schema(memory, skill_params(memory, listed)));
}

static value *list_skills(request *call)
{
    const char *only = value_get_text(call->args, "skill_name");
    const skill *chosen = only ? skill_named(call->memory, only) : NULL;
    value *result = value_object(call->memory);
    value_set_int(result, "schema", 1);
    value *skills = value_set_array(result, "skills");
    const skill **ordered = skills_by_group(call->memory);
    for (size_t i = 0; i < skill_count(); i++) {
        if (!chosen || chosen == ordered[i]) {
            put_skill(value_push_object(skills), ordered[i]);
        }
    }
    return result;
}

static void render_list(page *view, const value *result)
{
    const value *skills = value_get(result, "skills");
    for (size_t first = 0, end = 0; first < value_count(skills); first = end) {
        const char *group = value_get_text(value_at(skills, first), "group");
        value *questions = value_object(view->memory);
        for (; text_equal(value_get_text(value_at(skills, end), "group"), group); end++) {
            value_set(questions, value_get_text(value_at(skills, end), "name"),
                      value_get(value_at(skills, end), "question"));
        }
        page_section(view, group, questions);
    }
    page_gap(view);
    page_command(view, "Details:", "nsift skill info NAME");
}

static value *describe_skill(request *call)
{
    const skill *chosen = skill_named(call->memory, value_get_text(call->args, "skill_name"));
    value *result = value_object(call->memory);
    value_set_int(result, "schema", 1);
    put_skill(result, chosen);
    value_set_text(result, "method", chosen->method);
    value_set(result, "summary_fields", skill_definitions(call->memory, chosen->summary_type));
    value_set(result, "row_fields", skill_definitions(call->memory, chosen->row_type));
    value *not_applied = value_set_object(result, "not_applied");
    for (const scope_exemption *exempt = chosen->not_applied; exempt && exempt->option; exempt++) {
        value_set_text(not_applied, exempt->option, exempt->why);
    }
    return result;
}

static void render_info(page *view, const value *result)
{
    const skill *shown = skill_find(value_get_text(result, "name"));
    page_heading(view, "%s: %s", shown->name, shown->question);
    page_line(view, TONE_PLAIN, "%s", shown->method ? shown->method : "");
    value *params = value_object(view->memory);
    for (const param *declared = skill_params(view->memory, shown); declared->name; declared++) {
        value_set_text(params, declared->name, param_describe(view->memory, declared));
    }
    page_section(view, "Parameters (-p key=value)", params);
    page_section(view, "Summary", value_get(result, "summary_fields"));
    page_section(view, "Rows", value_get(result, "row_fields"));
    page_section(view, "Scope options with no meaning here", value_get(result, "not_applied"));
}

static value *run_skill(request *call)
{
    const skill *chosen = skill_named(call->memory, value_get_text(call->args, "skill_name"));
    value *params = skill_split_scope(call->memory, value_get(call->args, "params"), call->args);
    if (value_has(call->args, "max_rows")) {
        value_set(params, "limit", value_get(call->args, "max_rows"));
    }
    /* Mistakes in the parameters are reported before a large profile is loaded. */
    params_bind(call->memory, skill_params(call->memory, chosen), params, chosen->name);
    const char *path = value_get_text(call->args, "profile");
    scope *within = NULL;
    if (path) {
        within = skill_reads_far_ranges(chosen) ? request_scope(call, path) : request_narrow_scope(call, path);
    }
    bool is_written_once = text_equal(call->format, "json") || text_equal(call->format, "csv");
    return (is_written_once ? skill_stream : skill_execute)(call->memory, chosen, within, params);
}

static const param list_params[] = {
    {"skill_name", PARAM_TEXT, "Only this skill", .tool_only = true},
    {0},
};

static const param info_params[] = {
    {"skill_name", PARAM_TEXT, "The skill, as listed by 'skill list'", .required = true, .positional = true},
    {0},
};

static const param run_params[] = {
    {"skill_name", PARAM_TEXT, "The skill, as listed by 'skill list' (list_skills)", .required = true,
     .positional = true},
    {"profile", PARAM_PATH, "A Nsight Systems report or its SQLite export; only calculators need none",
     .positional = true},
    {"params", PARAM_OBJECT, "The skill's own parameters", .aliases = "p|param"},
    {"max_rows", PARAM_INT, "The most rows to return; 0 for all", .aliases = "limit", .min = 0, .max = INFINITY},
    RESULT_FILE_PARAM,
    {0},
};

const command skill_commands[] = {
    {
        .name = "skill list",
        .alias = "skills",
        .tool = "list_skills",
        .summary = "List the analyses",
        .help =
            "Lists every analysis (skill) of a Nsight Systems profile: the question it answers and the schema of its "
            "parameters. Use it to choose what to run with 'skill run' (run_skill).",
        .params = list_params,
        .run = list_skills,
        .render = render_list,
        .table = "skills",
    },
    {
        .name = "skill info",
        .summary = "Explain one analysis: its method, parameters and fields",
        .help = "Explains one analysis (skill): the question it answers, its method, its parameters and its fields.",
        .example = "nsift skill info gpu_idle_gaps",
        .params = info_params,
        .run = describe_skill,
        .render = render_info,
    },
    {
        .name = "skill run",
        .tool = "run_skill",
        .summary = "Run one analysis",
        .help = "Runs one named analysis on a Nsight Systems profile, for exact figures: time_budget, gpu_idle_gaps, "
                "top_kernels, memory_transfers, iteration_timing, nvtx_layer_breakdown and the others of 'skill list' "
                "(list_skills). The result has a summary per GPU, detail rows, the scope really used, each figure's "
                "definition and a command that reproduces it. Status 'unavailable' says what to capture instead.",
        .example = "nsift skill run top_kernels run.sqlite -p limit=5\n"
                   "nsift skill run gpu_idle_gaps run.sqlite --trim 39.964 46.123 --device 4 --format json",
        .params = run_params,
        .takes_scope = true,
        .run = run_skill,
        .render = page_skill_result,
    },
    {0},
};
