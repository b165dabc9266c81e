/* The frame that every result gets. */
#include "analysis/skill.h"

#include <assert.h>

#include "base/data/value_generated.h"
#include "base/error.h"
#include "base/text/writer.h"
#include "base/threads/task.h"
#include "model/capture_terms.h"
#include "os/system.h"
#include "result/record_value.h"

bool skill_reads_far_ranges(const skill *chosen)
{
    return (chosen->needs & (NEED_OPERATOR_ARGUMENTS | NEED_RANGE_STACKS)) != 0;
}

const param *skill_params(arena *memory, const skill *chosen)
{
    const param limit[] = {
        {"limit", PARAM_INT, "The most rows to return; 0 for all", text_format(memory, "%zu", chosen->default_limit),
         .min = 0, .max = INFINITY},
        {0},
    };
    return params_concat(memory, chosen->params, param_find(chosen->params, "limit") ? NULL : limit);
}

value *skill_split_scope(arena *memory, const value *params, value *options)
{
    value *own = value_object(memory);
    for (size_t i = 0; i < value_count(params); i++) {
        const param *option = param_find(scope_params, value_key_at(params, i));
        if (!option) {
            value_set(own, value_key_at(params, i), value_at(params, i));
            continue;
        }
        const value *earlier = value_get(options, option->name);
        if (earlier && !text_equal(param_value_text(memory, earlier), param_value_text(memory, value_at(params, i)))) {
            fail(FAULT_USAGE, "%s is given twice, as %s and as %s", option->name, param_value_text(memory, earlier),
                 param_value_text(memory, value_at(params, i)));
        }
        value_set(options, option->name, value_at(params, i));
    }
    return own;
}

void *skill_new_summary(skill_run *run, const record_type *type)
{
    assert(record_type_is(type, run->chosen->summary_type()));
    VECTOR_PUSH(run->memory, run->summaries, record_new(run->memory, type));
    return run->summaries.items[run->summaries.count - 1];
}

void *skill_new_row(skill_run *run, const record_type *type)
{
    assert(record_type_is(type, run->chosen->row_type()));
    VECTOR_PUSH(run->memory, run->row_records, record_new(run->memory, type));
    return run->row_records.items[run->row_records.count - 1];
}

profile *skill_whole_file(const skill_run *run)
{
    assert(run->chosen->input == READS_FILE);
    return run->within->capture;
}

size_t skill_rows_wanted(skill_run *run, size_t total_rows)
{
    run->total_rows = total_rows;
    return min_size(total_rows, run->limit);
}

void skill_rows_on_demand(skill_run *run, size_t total_rows, row_filler fill, const void *context)
{
    run->total_rows = total_rows;
    run->fill_row = fill;
    run->fill_context = context;
}

void skill_warn(skill_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning =
        in_capture_terms(run->within->capture, run->memory, text_vformat(run->memory, format, arguments));
    va_end(arguments);
    VECTOR_PUSH(run->memory, run->warnings, warning);
}

void skill_warn_if_streams_chosen(skill_run *run)
{
    if (value_has(run->within->options, "stream")) {
        skill_warn(run, "Idle here means that the chosen streams ran nothing; the GPU may have been busy with others.");
    }
}

void skill_unavailable(skill_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    run->reason = in_capture_terms(run->within->capture, run->memory, text_vformat(run->memory, format, arguments));
    va_end(arguments);
}

bool skill_require_calls(skill_run *run)
{
    if (scope_call_table(run->within)->count == 0) {
        skill_unavailable(run, "The profile has no CUDA API calls. Capture with: nsys profile --trace=cuda");
    }
    return !run->reason;
}

bool skill_require_ranges(skill_run *run)
{
    if (scope_range_table(run->within)->count == 0) {
        skill_unavailable(run,
                          "The profile has no NVTX ranges. Annotate the code (in PyTorch, torch.cuda.nvtx.range) and "
                          "capture with: nsys profile --trace=cuda,nvtx");
    }
    return !run->reason;
}

static void require_gpu_work(skill_run *run)
{
    if (scope_op_table(run->within)->count == 0) {
        skill_unavailable(run,
                          "The profile has no GPU work: no kernels, copies or graphs were recorded. Capture with: "
                          "nsys profile --trace=cuda,nvtx (add --trace-fork-before-exec=true if a forked child does "
                          "the work), and let the program exit normally.");
    } else if (run->within->gpu_count == 0) {
        skill_unavailable(run, "The chosen processes did no GPU work; 'nsift info' lists those that did.");
    }
}

static void add_not_applied(value *not_applied, const char *option, const char *why)
{
    value *entry = value_push_object(not_applied);
    value_set_text(entry, "option", option);
    value_set_text(entry, "why", why);
}

static value *describe_scope(arena *memory, const skill *chosen, const scope *within)
{
    static const char *const options[][2] = {{"trim_start_ns", "trim"}, {"device", "device"}, {"pid", "pid"},
                                             {"stream", "stream"},      {"nvtx", "nvtx"},     {"step", "step"}};
    if (!within) {
        value *described = value_object(memory);
        value_set(described, "start_ns", NULL);
        value_set(described, "end_ns", NULL);
        value_set_array(described, "devices");
        value_set_array(described, "pids");
        value_set_array(described, "not_applied");
        return described;
    }
    value *described = scope_describe(within);
    value *not_applied = value_get(described, "not_applied");
    for (size_t i = 0; i < COUNT_OF(options) && chosen->input >= READS_FILE; i++) {
        if (value_has(within->options, options[i][0])) {
            add_not_applied(not_applied, options[i][1],
                            chosen->input == READS_FILE
                                ? "This skill describes the whole file."
                                : "This skill calculates from its parameters, not from events.");
        }
    }
    for (const scope_exemption *exempt = chosen->not_applied; exempt && exempt->option; exempt++) {
        if (value_has(within->options, exempt->option) && chosen->input < READS_FILE) {
            add_not_applied(not_applied, exempt->option, exempt->why);
        }
    }
    return described;
}

static bool is_common(const record_field *described)
{
    const record_type *common = gpu_ref_type();
    for (size_t i = 0; i < common->field_count; i++) {
        if (text_equal(described->definition, common->fields[i].definition)) {
            return true;
        }
    }
    return false;
}

field_list skill_fields(arena *memory, record_describer type)
{
    field_list all = record_fields(memory, type ? type() : NULL);
    field_list own = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (!is_common(&all.items[i])) {
            VECTOR_PUSH(memory, own, all.items[i]);
        }
    }
    return own;
}

static void define_fields(value *definitions, record_describer type)
{
    arena *memory = value_arena(definitions);
    field_list fields = skill_fields(memory, type);
    for (size_t i = 0; i < fields.count; i++) {
        const char *earlier = value_get_text(definitions, field_key(&fields.items[i]));
        const char *definition = fields.items[i].definition;
        if (earlier && !text_equal(earlier, definition)) {
            definition = text_format(memory, "%s. In rows: %s", earlier, definition);
        }
        value_set_text(definitions, field_key(&fields.items[i]), definition);
    }
}

value *skill_definitions(arena *memory, record_describer type)
{
    value *definitions = value_object(memory);
    define_fields(definitions, type);
    return definitions;
}

static value *definitions_of(arena *memory, const skill *chosen, const value *summary, const value *rows)
{
    value *definitions = skill_definitions(memory, chosen->summary_type);
    define_fields(definitions, chosen->row_type);
    const record_type *common = gpu_ref_type();
    for (size_t i = 0; i < common->field_count; i++) {
        const char *key = common->fields[i].name;
        bool is_used = value_get(value_at(summary, 0), key) || value_get(value_at(rows, 0), key);
        if (is_used && !value_has(definitions, key)) {
            value_set_text(definitions, key, common->fields[i].definition);
        }
    }
    return definitions;
}

static const char *verify_command(arena *memory, const skill *chosen, const scope *within, const value *params)
{
    writer *words = writer_to_memory(memory);
    write_format(words, "nsift skill run %s", chosen->name);
    if (within) {
        const char *path = profile_path(within->capture);
        write_format(words, " %s", scope_path_word(memory, path));
        write_text(words, scope_options_text(memory, within->options));
    }
    for (const param *declared = skill_params(memory, chosen); declared->name; declared++) {
        const value *given = value_get(params, declared->name);
        const char *text = given ? param_value_text(memory, given) : NULL;
        double usual = NAN;
        bool is_default =
            declared->fallback && (text_equal(text, declared->fallback) ||
                                   (text_to_double(declared->fallback, &usual) && usual == value_as_real(given)));
        if (text && !is_default) {
            write_format(words, " -p %s", os_shell_quote(memory, text_format(memory, "%s=%s", declared->name, text)));
        }
    }
    write_text(words, " --format json");
    return writer_text(words);
}

static const value *shown_records(arena *memory, record_describer type, any_records records)
{
    return type ? records_to_value(memory, type(), (const void *)records.items, records.count) : value_array(memory);
}

static value *framed(arena *memory, const skill_result *result, const value *rows)
{
    const skill *chosen = result->analysis;
    const value *summary = shown_records(memory, chosen->summary_type, result->summary);
    value *shown = value_object(memory);
    value_set_int(shown, "schema", 1);
    value_set_text(shown, "analysis", chosen->name);
    value_set_text(shown, "status", result->reason ? "unavailable" : "ok");
    if (result->reason) {
        value_set_text(shown, "reason", result->reason);
    }
    value_set(shown, "scope", describe_scope(memory, chosen, result->within));
    value_set(shown, "params", result->params);
    value_set(shown, "summary", summary);
    value_set(shown, "rows", rows);
    value_set_int(shown, "total_rows", (int64_t)result->total_rows);
    value_set(shown, "definitions", definitions_of(memory, chosen, summary, rows));
    value_set(shown, "warnings", value_texts(memory, result->warnings));
    value_set_text(shown, "verify", result->verify);
    return shown;
}

value *skill_result_value(arena *memory, const skill_result *result)
{
    return framed(memory, result, shown_records(memory, result->analysis->row_type, result->rows));
}

static skill_result *result_of(const skill_run *run)
{
    skill_result *result = NEW(run->memory, skill_result);
    *result = (skill_result){run->chosen, run->within, run->params, .warnings = run->warnings, .reason = run->reason};
    result->verify = verify_command(run->memory, run->chosen, run->within, run->params);
    if (!run->reason) {
        result->total_rows = max_size(run->total_rows, run->row_records.count);
        result->summary = run->summaries;
    }
    return result;
}

static const skill_run *finished_run(arena *memory, const skill *chosen, scope *within, const value *params)
{
    if (!within && chosen->input != READS_NOTHING && chosen->input != READS_IF_GIVEN) {
        fail(FAULT_USAGE, "the skill %s needs a profile: nsift skill run %s PROFILE", chosen->name, chosen->name);
    }
    skill_run run = {
        .chosen = chosen,
        .memory = memory,
        .scratch = arena_new(memory),
        .within = within,
        .params = params_bind(memory, skill_params(memory, chosen), params, chosen->name),
    };
    int64_t limit = value_get_int(run.params, "limit", 0);
    run.limit = limit > 0 ? (size_t)limit : SIZE_MAX;
    for (size_t i = 0; within && i < within->warnings.count; i++) {
        VECTOR_PUSH(memory, run.warnings, within->warnings.items[i]);
    }
    if (within && chosen->input == READS_GPU_WORK) {
        require_gpu_work(&run);
    }
    if (!run.reason) {
        if (within) {
            profile_require(within->capture, chosen->needs);
        }
        chosen->run(&run);
    }
    arena_free(run.scratch);
    return arena_copy(memory, &run, sizeof run);
}

static void *row_at(const skill_run *run, arena *memory, size_t index)
{
    if (!run->fill_row) {
        return run->row_records.items[index];
    }
    row_request asked = {run->within, run->fill_context, index, memory, record_new(memory, run->chosen->row_type())};
    run->fill_row(&asked);
    return asked.row;
}

static size_t shown_row_count(const skill_run *run)
{
    return run->reason ? 0 : min_size(run->fill_row ? run->total_rows : run->row_records.count, run->limit);
}

const skill_result *skill_compute(arena *memory, const skill *chosen, scope *within, const value *params)
{
    const skill_run *run = finished_run(memory, chosen, within, params);
    skill_result *result = result_of(run);
    for (size_t i = 0; i < shown_row_count(run); i++) {
        task_check();
        VECTOR_PUSH(memory, result->rows, row_at(run, memory, i));
    }
    return result;
}

static value *row_value(arena *memory, const void *context, size_t index)
{
    const skill_run *run = context;
    return record_to_value(memory, run->chosen->row_type(), row_at(run, memory, index));
}

value *skill_stream(arena *memory, const skill *chosen, scope *within, const value *params)
{
    const skill_run *run = finished_run(memory, chosen, within, params);
    return framed(memory, result_of(run), value_generated(memory, shown_row_count(run), row_value, run));
}

value *skill_execute(arena *memory, const skill *chosen, scope *within, const value *params)
{
    return skill_result_value(memory, skill_compute(memory, chosen, within, params));
}
