/* Ranks are never guessed from the order of files, which a missing one would shift. */
#include "export/origins.h"

#include <string.h>

#include "os/path.h"

static int64_t rank_in_name(arena *memory, const char *name)
{
    int64_t rank = NO_VALUE;
    for (const char *at = strstr(text_lower(memory, name), "rank"); at; at = strstr(at, "rank")) {
        at += strlen("rank");
        at += strspn(at, "_-.=");
        int64_t number = 0;
        if (text_to_int(text_copy_n(memory, at, strspn(at, "0123456789")), &number)) {
            rank = number;
        }
    }
    return rank;
}

process_origin *process_origins(arena *memory, profile *capture)
{
    const stored_lookup *recorded = &profile_stored(capture, NEED_MPI)->traces.mpi_ranks;
    value *facts = value_object(memory);
    const profile_loader *loader = profile_loader_of(capture);
    loader->describe(loader->context, facts);
    const value *files = value_get(facts, "files");
    key_index machines = {.memory = memory};
    for (size_t i = 0; i < value_count(files); i++) {
        key_index_add(&machines, (uint64_t)value_get_int(value_at(files, i), "machine", 0), 0);
    }
    size_t count = profile_process_count(capture);
    process_origin *origins = NEW_ARRAY(memory, process_origin, count);
    for (uint32_t process = 0; process < count; process++) {
        uint32_t file = key_index_find(&machines, global_machine(profile_process(capture, process)->global_id), 0);
        const char *name = os_path_name(profile_path(capture));
        if (file != NO_ID) {
            /* With its node's subfolder, if it has one. */
            const char *path = value_get_text(value_at(files, file), "file");
            name = text_starts_with(path, profile_path(capture)) ? path + strlen(profile_path(capture)) : path;
            name += strspn(name, "/\\");
        }
        origins[process] = (process_origin){name, file != NO_ID, rank_in_name(memory, name)};
    }
    for (size_t i = 0; i < recorded->rows.count; i++) {
        uint32_t process = profile_find_process(capture, recorded->key[i]);
        if (process < count && recorded->number[i] != NO_VALUE) {
            origins[process].rank = recorded->number[i];
        }
    }
    return origins;
}
