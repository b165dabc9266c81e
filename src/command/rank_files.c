/* Lists a job's files, and summarises one. Profiles bypass the session's cache: a thousand would only flush it. */
#include "command/rank_files.h"

#include <string.h>

#include "analysis/compare/stored_format.h"
#include "base/error.h"
#include "import/import.h"
#include "import/job/files.h"
#include "os/path.h"

static text_list summaries_in(arena *memory, const char *folder)
{
    text_list names = os_folder_list(memory, folder);
    text_list found = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (text_ends_with_folded(names.items[i], RANK_SUMMARY_ENDING)) {
            VECTOR_PUSH(memory, found, os_path_join(memory, folder, names.items[i]));
        }
    }
    return found;
}

static text_list files_at(arena *memory, const char *path, bool summaries_first)
{
    text_list found = {0};
    if (os_path_examine(path).kind != OS_PATH_FOLDER) {
        VECTOR_PUSH(memory, found, path);
        return found;
    }
    found = summaries_first ? summaries_in(memory, path) : job_folder_profiles(memory, path);
    if (found.count == 0 && summaries_first) {
        fail(FAULT_INPUT, "%s is a folder without rank summaries; make them with 'nsift ranks map'", path);
    }
    found = found.count > 0 ? found : summaries_in(memory, path);
    if (found.count == 0) {
        job_fail_empty_folder(path);
    }
    return found;
}

text_list rank_files_of(const request *call, bool summaries_first)
{
    const value *paths = value_get(call->args, "paths");
    key_index seen = {.memory = call->memory};
    text_list files = {0};
    for (size_t i = 0; i < value_count(paths); i++) {
        text_list found = files_at(call->memory, param_value_text(call->memory, value_at(paths, i)), summaries_first);
        for (size_t k = 0; k < found.count; k++) {
            const char *whole = os_path_resolve(call->memory, found.items[k]);
            if (key_index_add(&seen, hash_bytes(whole, strlen(whole)), strlen(whole)) == files.count) {
                VECTOR_PUSH(call->memory, files, found.items[k]);
            }
        }
    }
    if (files.count == 0) {
        fail(FAULT_USAGE, "give at least one profile, or a folder of them, in `paths`");
    }
    return files;
}

value *rank_source_of(arena *memory, const char *path, const value *args)
{
    static const char *const per_file[] = {"trim_start_ns", "trim_end_ns", "nvtx", "step", "marker", "kernel_class"};
    os_path_info file = os_path_examine(path);
    value *made_from = value_object(memory);
    value_set_text(made_from, "path", path);
    value_set_int(made_from, "size_bytes", (int64_t)file.size_bytes);
    value_set_int(made_from, "modified_ns", file.modified_ns);
    value_set(made_from, "max_collectives", value_get(args, "max_collectives"));
    value *options = value_set_object(made_from, "options");
    for (size_t i = 0; i < COUNT_OF(per_file); i++) {
        if (value_has(args, per_file[i])) {
            value_set(options, per_file[i], value_get(args, per_file[i]));
        }
    }
    return made_from;
}

static void summarise(void *context)
{
    value *summary = context;
    arena *memory = value_arena(summary);
    const value *made_from = value_get(summary, "source");
    const value *options = value_get(made_from, "options");
    const value *classes = value_get(options, "kernel_class");
    text_list rules = {0};
    for (size_t i = 0; i < value_count(classes); i++) {
        VECTOR_PUSH(memory, rules, param_value_text(memory, value_at(classes, i)));
    }
    profile *capture =
        import_profile_from(memory, import_open_source(memory, value_get_text(made_from, "path")), rules);
    int64_t most = value_get_int(made_from, "max_collectives", 0);
    rank_summary_fill(summary, scope_new(memory, capture, options), most > 0 ? (size_t)most : SIZE_MAX);
}

value *rank_summary_of(arena *memory, const value *made_from)
{
    value *summary = stored_format_start(memory, RANK_SUMMARY_FORMAT, RANK_SUMMARY_VERSION);
    value_set(summary, "source", made_from);
    error caught;
    if (guard(summarise, summary, &caught)) {
        return summary;
    }
    if (caught.kind != FAULT_INPUT && caught.kind != FAULT_CHANGED && caught.kind != FAULT_USAGE) {
        fail_again(&caught);
    }
    summary = stored_format_start(memory, RANK_SUMMARY_FORMAT, RANK_SUMMARY_VERSION);
    value_set(summary, "source", made_from);
    value_set_bool(summary, "lacks_scope", caught.kind == FAULT_USAGE);
    value_set_text(summary, "failure",
                   caught.kind == FAULT_USAGE
                       ? text_format(memory, "in %s, %s", value_get_text(made_from, "path"), caught.message)
                       : text_copy(memory, caught.message));
    return summary;
}
