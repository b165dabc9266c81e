/* `nsift report`: saves what the page would ask the server for, and writes it with the page as one file. */
#include "apps/web/standalone.h"
#include "apps/web/timeline_json.h"
#include "base/data/json.h"
#include "base/error.h"
#include "base/text/display.h"
#include "base/text/language.h"
#include "command/outputs.h"
#include "judge/profile_answer.h"
#include "result/record_value.h"

enum {
    MOST_TRANSLATED_FILES = 8,
    MAX_DETAILED_INPUTS = 8,
    KEPT_PROFILES = 4,
    /* Shared among the inputs. A slice takes about 25 bytes. */
    STEP_SLICES = 100000,
    ALL_SLICES = 200000,
    PATH_CELLS = 2000,
    /* The replays would take most of a larger report's time. */
    MAX_REPLAYED_OPS = 100000,
    /* As in src/apps/web/page/rank_map.js. */
    MAP_SLICES = 96,
    MAP_RANKS = 32,
};

#define WHOLE_RUN " whole"

typedef struct {
    arena *memory;
    const site *shown;
    value *results;
    size_t detailed_count;
} report;

typedef struct {
    const report *saving;
    const char *tool;
    const value *arguments;
    size_t input;
    const value *result;
    writer *timeline;
    interval typical;
    size_t op_count;
    /* Of a profile's diagnosis: */
    inquiry asked;
    arena *scope_memory;
    scope *within;
} part;

/* A part that the input cannot give is left out with its reason; any other failure ends the report. */
static bool attempt(void (*make)(void *context), part *wanted, error *caught)
{
    bool made = guard(make, wanted, caught);
    if (!made && caught->kind != FAULT_USAGE && caught->kind != FAULT_INPUT) {
        fail_again(caught);
    }
    return made;
}

static void run_part(void *context)
{
    part *wanted = context;
    arena *scratch = arena_new(wanted->saving->memory);
    const value *result = site_run_tool(scratch, wanted->saving->shown, wanted->tool, wanted->arguments);
    wanted->result = value_clone(wanted->saving->memory, result);
    arena_free(scratch);
}

static void diagnose_part(void *context)
{
    part *wanted = context;
    const site *shown = wanted->saving->shown;
    if (!wanted->within) {
        wanted->within = site_scope(wanted->scope_memory, shown, wanted->input, site_options(shown, wanted->input));
    }
    arena *scratch = arena_new(wanted->scope_memory);
    const profile_answer *answer = answer_of(scratch, wanted->within, &wanted->asked);
    wanted->result = value_clone(wanted->saving->memory, record_to_value(scratch, profile_answer_type(), answer));
    arena_free(scratch);
}

static void save_part(const char *key, void (*make)(void *context), part *wanted)
{
    const report *saving = wanted->saving;
    error caught;
    if (attempt(make, wanted, &caught)) {
        value_set(saving->results, key, wanted->result);
    } else {
        value_set_text(value_set_object(saving->results, key), "failure", text_copy(saving->memory, caught.message));
    }
}

static void save(const report *saving, const char *key, const char *tool, const value *arguments)
{
    save_part(key, run_part, &(part){saving, tool, arguments});
}

static value *scoped_arguments(const report *saving, const char *key, size_t input)
{
    value *arguments = value_clone(saving->memory, site_options(saving->shown, input));
    value_set_text(arguments, key, saving->shown->paths.items[input]);
    return arguments;
}

static const char *scope_key(const report *saving, size_t input)
{
    return text_format(saving->memory, "scope %zu", input);
}

/* `window` is "" for the one that a diagnosis judges by default, or WHOLE_RUN. The languages share a scope, and so
 * what is worked out on it. */
static void save_diagnosis(const report *saving, size_t input, const char *window)
{
    part wanted = {saving, "diagnose_profile", .input = input, .scope_memory = arena_new(saving->memory)};
    for (language spoken = 0; spoken < language_count; spoken++) {
        const char *tag = language_tag(spoken);
        value *arguments = scoped_arguments(saving, "profile", input);
        value_set_text(arguments, "lang", tag);
        wanted.arguments = arguments;
        wanted.asked = (inquiry){.spoken = spoken, .topics = {TOPIC_OVERVIEW}, .topic_count = 1, .whole_run = *window};
        const char *key = text_format(saving->memory, "diagnose_profile %zu%s %s", input, window, tag);
        save_part(key, saving->shown->traces ? run_part : diagnose_part, &wanted);
    }
    arena_free(wanted.scope_memory);
}

/* `trim` may be NULL. */
static void save_skill(const report *saving, size_t input, const char *window, const value *trim, const char *name,
                       const value *params)
{
    value *arguments = scoped_arguments(saving, "profile", input);
    if (trim) {
        value_set(arguments, "trim_start_ns", value_get(trim, "start_ns"));
        value_set(arguments, "trim_end_ns", value_get(trim, "end_ns"));
    }
    value_set_text(arguments, "skill_name", name);
    value_set(arguments, "params", params);
    save(saving, text_format(saving->memory, "%s %zu%s", name, input, window), "run_skill", arguments);
}

static value *limited_to(const report *saving, int rows)
{
    value *params = value_object(saving->memory);
    value_set_int(params, "limit", rows);
    return params;
}

/* Those of the page's panels, with the limits that they ask for. The critical path is listed for `typical`. */
static void save_skills(const report *saving, size_t input, const char *window, const value *trim, interval typical)
{
    static const struct {
        const char *name;
        int limit;
    } skills[] = {{"time_budget", 0},    {"iteration_timing", 0}, {"top_kernels", 0}, {"nvtx_layer_breakdown", 500},
                  {"step_breakdown", 0}, {"kernel_classes", 0},   {"operators", 500}};
    for (size_t i = 0; i < COUNT_OF(skills); i++) {
        save_skill(saving, input, window, trim, skills[i].name, limited_to(saving, skills[i].limit));
    }
    value *stacks = limited_to(saving, 0);
    value_set_text(stacks, "group_by", "stack");
    save_skill(saving, input, window, trim, "source_lines", stacks);
    value *path = limited_to(saving, 0);
    value_set_int(path, "from_ns", typical.start_ns);
    value_set_int(path, "to_ns", typical.end_ns);
    value_set_int(path, "cells", PATH_CELLS / (int64_t)saving->detailed_count);
    save_skill(saving, input, window, trim, "critical_path_pieces", path);
    if (saving->shown->has_ranks) {
        value *map = limited_to(saving, MAP_SLICES * MAP_RANKS);
        value_set_int(map, "slices", MAP_SLICES);
        save_skill(saving, input, window, trim, "rank_activity", map);
    }
}

static void save_replay(const report *saving, const char *scale, const char *tag)
{
    value *arguments = scoped_arguments(saving, "profile", 0);
    value_set_text(arguments, "lang", tag);
    if (*scale) {
        value_push_text(value_set_array(arguments, "scale"), scale);
    }
    save(saving, text_format(saving->memory, "whatif 0 %s", *scale ? scale : tag), "whatif", arguments);
}

/* Those of src/apps/web/page/whatif.js. Only the unchanged replay is in every language, and it lends its sentences. */
static void save_replays(const report *saving)
{
    static const char *const subjects[] = {"compute", "communication", "copies", "host"};
    static const char *const factors[] = {"0.25", "0.5", "0.75"};
    for (language spoken = 0; spoken < language_count; spoken++) {
        save_replay(saving, "", language_tag(spoken));
    }
    for (size_t i = 0; i < COUNT_OF(subjects) * COUNT_OF(factors); i++) {
        const char *subject = subjects[i / COUNT_OF(factors)];
        save_replay(saving, text_format(saving->memory, "%s=%s", subject, factors[i % COUNT_OF(factors)]), "en");
    }
}

static void save_panels(const report *saving, size_t input, interval typical)
{
    const value *steady = value_get(value_get(saving->results, scope_key(saving, input)), "steady");
    save_skills(saving, input, "", steady, typical);
    if (steady) {
        save_diagnosis(saving, input, WHOLE_RUN);
        save_skills(saving, input, WHOLE_RUN, NULL, typical);
    }
    save_skill(saving, input, steady ? WHOLE_RUN : "", NULL, "phases", limited_to(saving, 0));
    save_skill(saving, input, steady ? WHOLE_RUN : "", NULL, "inference_latency", limited_to(saving, 200));
}

/* Those of src/apps/web/page/trace.js. */
static void save_trace(const report *saving, size_t input)
{
    static const char *const tools[] = {"get_gpu_trace_summary", "list_gpu_trace_passes",
                                        "list_gpu_trace_marker_ranges", "list_gpu_trace_shader_pipelines",
                                        "analyze_gpu_trace_pc_sampling"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        value *arguments = scoped_arguments(saving, "path", input);
        if (text_starts_with(tools[i], "list_")) {
            value_set_int(arguments, "limit", 0);
        }
        if (text_ends_with(tools[i], "passes")) {
            value_set_int(arguments, "limiters", 100);
        }
        if (text_ends_with(tools[i], "passes") || text_ends_with(tools[i], "sampling")) {
            value_set_bool(arguments, "flame_graph", true);
        }
        save(saving, text_format(saving->memory, "%s %zu", tools[i], input), tools[i], arguments);
    }
}

/* In the default language the whole result, and in another only its sentences. */
static const value *save_compared(const report *saving, const char *key, const char *tool, const value *arguments,
                                  language spoken)
{
    static const char *const sentences[] = {"headline", "reason", "explanation", "warnings"};
    save(saving, key, tool, arguments);
    const value *whole = value_get(saving->results, key);
    value *kept = spoken ? value_set_object(saving->results, key) : NULL;
    for (size_t i = 0; kept && i < COUNT_OF(sentences); i++) {
        if (value_has(whole, sentences[i])) {
            value_set(kept, sentences[i], value_get(whole, sentences[i]));
        }
    }
    return whole;
}

static void save_comparison(const report *saving, language spoken)
{
    const site *shown = saving->shown;
    const char *suffix = spoken ? text_format(saving->memory, " %s", language_tag(spoken)) : "";
    if (shown->mode == SITE_DIFF) {
        value *arguments = scoped_arguments(saving, "before", 0);
        value_set_text(arguments, "after", shown->paths.items[1]);
        value_set_int(arguments, "limit", 0);
        value_set_text(arguments, "lang", language_tag(spoken));
        save_compared(saving, text_format(saving->memory, "diff_profiles%s", suffix), "diff_profiles", arguments,
                      spoken);
    } else if (shown->has_ranks) {
        const char *key = text_format(saving->memory, "compare_ranks%s", suffix);
        const char *whole_key = text_format(saving->memory, "compare_ranks" WHOLE_RUN "%s", suffix);
        value *arguments = value_clone(saving->memory, shown->options);
        value_push_texts(value_set_array(arguments, "paths"), shown->paths);
        value_set_text(arguments, "lang", language_tag(spoken));
        if (value_get_bool(save_compared(saving, key, "compare_ranks", arguments, spoken), "is_steady_state", false)) {
            value_set_bool(arguments, "whole_run", true);
            save_compared(saving, whole_key, "compare_ranks", arguments, spoken);
        } else {
            value_set(saving->results, whole_key, value_get(saving->results, key));
        }
    }
}

static size_t slice_count(arena *memory, const timeline *layout, interval span, int64_t cell_ns)
{
    arena *scratch = arena_new(memory);
    slice_list slices = {0};
    for (size_t track = 0; track < layout->track_count; track++) {
        for (size_t lane = 0; lane < layout->tracks[track].lane_count; lane++) {
            timeline_fold(scratch, &layout->tracks[track].lanes[lane], span, cell_ns, &slices);
        }
    }
    arena_free(scratch);
    return slices.count;
}

static int64_t finest_cell(arena *memory, const timeline *layout, interval span, size_t most_slices)
{
    int64_t cell_ns = max_i64(interval_length(span), 1);
    while (cell_ns > 1 && slice_count(memory, layout, span, cell_ns / 2) <= most_slices) {
        cell_ns /= 2;
    }
    return cell_ns;
}

static interval span_of(const value *record)
{
    return (interval){value_get_int(record, "start_ns", 0), value_get_int(record, "end_ns", 0)};
}

static void make_timeline(void *context)
{
    part *wanted = context;
    const report *saving = wanted->saving;
    arena *scratch = arena_new(saving->memory);
    const site *shown = saving->shown;
    /* Not the profile's own timeline, which would stay in memory beside the diagnosis. */
    const timeline *layout = shown->traces ? shown->traces[wanted->input]
                                           : timeline_new(scratch, site_profile(scratch, shown, wanted->input));
    const value *described = layout_json(scratch, shown, wanted->input, layout);
    view_request view = {.span = span_of(value_get(described, "typical"))};
    wanted->typical = view.span;
    if (layout->capture) {
        arena *scope_memory = arena_new(scratch);
        scope *within = site_scope(scope_memory, shown, wanted->input, site_options(shown, wanted->input));
        const value *judged = describe_scope(saving->memory, shown->paths.items[wanted->input], within);
        arena_free(scope_memory);
        value_set(saving->results, scope_key(saving, wanted->input), judged);
        wanted->op_count = profile_ops(layout->capture)->count;
        view.linked = span_of(value_get(judged, value_has(judged, "steady") ? "steady" : "window"));
    }
    view.cell_ns = finest_cell(scratch, layout, view.span, STEP_SLICES / saving->detailed_count);
    size_t spare = ALL_SLICES / saving->detailed_count - min_size(slice_count(scratch, layout, view.span, view.cell_ns),
                                                                  STEP_SLICES / saving->detailed_count);
    view.outer_cell_ns = finest_cell(scratch, layout, layout->extent, spare);
    for (uint32_t track = 0; track < layout->track_count; track++) {
        VECTOR_PUSH(scratch, view.tracks, (track_choice){track, TIMELINE_MAX_LANES});
    }
    write_text(wanted->timeline, "{\"layout\":");
    json_write(wanted->timeline, described);
    write_text(wanted->timeline, ",\"view\":");
    write_view(wanted->timeline, scratch, layout, &view);
    write_char(wanted->timeline, '}');
    arena_free(scratch);
}

/* Of many ranks, those that cause the most waiting, with the straggler first. */
static text_list detailed_paths(const report *saving)
{
    const value *compared = value_get(saving->results, "compare_ranks");
    const value *rows = value_get(compared, "rows");
    text_list wanted = {0};
    VECTOR_PUSH(saving->memory, wanted, value_get_text(value_at(value_get(compared, "summary"), 0), "straggler_file"));
    for (size_t i = 0; i < value_count(rows); i++) {
        VECTOR_PUSH(saving->memory, wanted, value_get_text(value_at(rows, i), "file"));
    }
    for (size_t i = 0; i < saving->shown->paths.count; i++) {
        VECTOR_PUSH(saving->memory, wanted, saving->shown->paths.items[i]);
    }
    text_list chosen = {0};
    for (size_t i = 0; i < wanted.count && chosen.count < saving->detailed_count; i++) {
        if (text_list_has(saving->shown->paths, wanted.items[i]) && !text_list_has(chosen, wanted.items[i])) {
            VECTOR_PUSH(saving->memory, chosen, wanted.items[i]);
        }
    }
    return chosen;
}

static const char *saved_data(const report *saving)
{
    /* Each language reads all files again. */
    for (language spoken = 0; spoken < language_count; spoken++) {
        if (spoken == 0 || spoken == language_from_tag(saving->shown->language) ||
            saving->shown->paths.count <= MOST_TRANSLATED_FILES) {
            save_comparison(saving, spoken);
        }
    }
    text_list detailed = detailed_paths(saving);
    writer *data = writer_to_memory(saving->memory);
    write_text(data, "{\"timelines\":[");
    for (size_t input = 0; input < saving->shown->paths.count; input++) {
        write_text(data, input > 0 ? "," : "");
        if (!text_list_has(detailed, saving->shown->paths.items[input])) {
            write_text(data, "null");
            continue;
        }
        part wanted = {saving, .input = input, .timeline = writer_to_memory(saving->memory)};
        error caught;
        write_text(data, attempt(make_timeline, &wanted, &caught) ? writer_text(wanted.timeline) : "null");
        save_diagnosis(saving, input, "");
        if (saving->shown->traces) {
            save_trace(saving, input);
        } else {
            save_panels(saving, input, wanted.typical);
            if (saving->shown->mode == SITE_SINGLE && wanted.op_count <= MAX_REPLAYED_OPS) {
                save_replays(saving);
            }
        }
    }
    write_text(data, "],\"site\":");
    json_write(data, site_describe(saving->memory, saving->shown));
    write_text(data, ",\"results\":");
    json_write(data, saving->results);
    write_char(data, '}');
    return writer_text(data);
}

static value *write_report(request *call)
{
    const char *path = value_get_text(call->args, "output");
    os_file *file = output_create(call, call->memory, path, OUTPUT_PLAIN);
    /* Each part borrows its profile anew, so one that was too large to keep would be loaded for every part. */
    session_limit_cache(call->shared, KEPT_PROFILES, SIZE_MAX);
    const site *shown = site_open(call);
    report saving = {call->memory, shown, value_object(call->memory),
                     min_size(shown->paths.count, MAX_DETAILED_INPUTS)};
    writer *out = writer_to_file(call->memory, file);
    write_standalone_page(out, call->memory, saved_data(&saving));
    writer_flush(out);
    os_file_commit(file);
    value *result = value_object(call->memory);
    value_set_int(result, "schema", 1);
    value_set_text(result, "output", path);
    value_set_int(result, "size_bytes", (int64_t)out->flushed_bytes);
    return result;
}

static void render_report(page *view, const value *result)
{
    page_line(view, TONE_PLAIN, "Wrote %s (%s).", value_get_text(result, "output"),
              display_bytes(view->memory, value_get_real(result, "size_bytes")));
}

static const param report_params[] = {
    SITE_PARAMS,
    {"output", PARAM_PATH, "The HTML file to write; - is standard output", .aliases = "o", .required = true},
    {0},
};

const command report_command[] = {
    {
        .name = "report",
        .summary = "Write the diagnosis and a timeline as one HTML file",
        .help = "Writes one file that opens in any browser, offline and without nsift: the diagnosis, charts, and a "
                "zoomable timeline with a typical step in detail. Two profiles are compared; more, or a folder, are "
                "the ranks of one job. It holds the names of kernels, ranges, threads and files, but no environment "
                "values or command lines.",
        .example = "nsift report run.nsys-rep -o run.html\nnsift report before.nsys-rep after.nsys-rep -o change.html",
        .params = report_params,
        .takes_scope = true,
        .has_effects = true,
        .run = write_report,
        .render = render_report,
    },
    {0},
};
