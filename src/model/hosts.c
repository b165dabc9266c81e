/* The processes and threads that have events, and their names. */
#include <string.h>

#include "base/collections/distinct.h"
#include "model/derive.h"
#include "os/path.h"

/* The last name given to an id wins, as threads are renamed after they start. */
static const uint32_t *index_names(arena *memory, const host_names *names, key_index *ids)
{
    *ids = (key_index){.memory = memory};
    uint32_t *rows = NEW_ARRAY(memory, uint32_t, names->count);
    for (uint32_t row = 0; row < names->count; row++) {
        rows[key_index_add(ids, (uint64_t)names->id[row], 0)] = row;
    }
    return rows;
}

void hosts_index_names(profile *capture)
{
    capture->thread_name_rows =
        index_names(capture->memory, &capture->events.target.threads, &capture->thread_name_ids);
    capture->process_name_rows =
        index_names(capture->memory, &capture->events.target.processes, &capture->process_name_ids);
}

host_identity profile_identify(const profile *capture, int64_t global_id)
{
    return capture->loader.identify(capture->loader.context, global_id);
}

const char *profile_thread_name(profile *capture, int64_t global_id)
{
    profile_require(capture, NEED_TARGET);
    uint32_t found = key_index_find(&capture->thread_name_ids, (uint64_t)global_id, 0);
    return found == NO_ID
               ? NULL
               : profile_text(capture, capture->events.target.threads.name[capture->thread_name_rows[found]]);
}

/* Only the program's name: the recorded one may be a whole command line. */
static const char *process_name(profile *capture, int64_t global_id)
{
    uint32_t found = key_index_find(&capture->process_name_ids, (uint64_t)global_id, 0);
    const char *recorded =
        found == NO_ID
            ? NULL
            : profile_text(capture, capture->events.target.processes.name[capture->process_name_rows[found]]);
    if (!recorded) {
        return NULL;
    }
    const char *program = text_copy_n(capture->memory, recorded, strcspn(recorded, " \t="));
    const char *backslash = strrchr(program, '\\');
    return os_path_name(backslash ? backslash + 1 : program);
}

static uint32_t registry_add(host_registry *registry, uint64_t key, const void *item, size_t size)
{
    size_t count = registry->count;
    if (count == registry->capacity) {
        void *larger = arena_alloc(registry->ids.memory, count * 2 + 16, size);
        if (count > 0) {
            memcpy(larger, registry->items, count * size);
        }
        registry->items = larger;
        registry->capacity = count * 2 + 16;
    }
    key_index_add(&registry->ids, key, 0);
    memcpy((char *)registry->items + count * size, item, size);
    registry->count = count + 1;
    return (uint32_t)count;
}

uint32_t hosts_add_process(profile *capture, int64_t global_id)
{
    host_identity who = profile_identify(capture, global_id);
    uint64_t key = (uint64_t)who.process;
    uint32_t known = key_index_find(&capture->processes.ids, key, 0);
    if (known != NO_ID) {
        return known;
    }
    host_process process = {who.process, who.machine, who.pid, process_name(capture, who.process)};
    return registry_add(&capture->processes, key, &process, sizeof process);
}

typedef struct {
    profile *capture;
    const int64_t *global_ids;
    const uint32_t *rows;
} thread_column;

static key_pair thread_key(const void *context, size_t row)
{
    const thread_column *column = context;
    return (key_pair){(uint64_t)column->global_ids[column->rows[row]], 0};
}

uint32_t hosts_add_thread(profile *capture, int64_t global_id)
{
    global_id = global_id == NO_VALUE ? 0 : global_id;
    uint32_t known = key_index_find(&capture->threads.ids, (uint64_t)global_id, 0);
    if (known != NO_ID) {
        return known;
    }
    host_thread thread = {global_id, profile_identify(capture, global_id).tid, hosts_add_process(capture, global_id),
                          profile_thread_name(capture, global_id)};
    return registry_add(&capture->threads, (uint64_t)global_id, &thread, sizeof thread);
}

static uint32_t add_thread(void *context, key_pair key)
{
    return hosts_add_thread(((thread_column *)context)->capture, (int64_t)key.first);
}

const uint32_t *hosts_add_threads(profile *capture, arena *memory, const int64_t *global_ids, sorted_rows rows,
                                  arena *scratch)
{
    uint32_t *threads = UNSET_ARRAY(memory, uint32_t, rows.count);
    thread_column column = {capture, global_ids, rows.items};
    map_distinct(scratch, (distinct_mapping){thread_key, add_thread, &column}, rows.count, threads);
    return threads;
}

size_t profile_process_count(const profile *capture)
{
    return capture->processes.count;
}

size_t profile_thread_count(const profile *capture)
{
    return capture->threads.count;
}

const host_process *profile_process(const profile *capture, uint32_t process)
{
    return (const host_process *)capture->processes.items + process;
}

const host_thread *profile_thread(const profile *capture, uint32_t thread)
{
    return (const host_thread *)capture->threads.items + thread;
}

static uint32_t registry_find(profile *capture, const host_registry *registry, int64_t key)
{
    os_mutex_lock(capture->lock);
    uint32_t found = key_index_find(&registry->ids, (uint64_t)key, 0);
    os_mutex_unlock(capture->lock);
    return found;
}

uint32_t profile_find_process(profile *capture, int64_t global_id)
{
    return registry_find(capture, &capture->processes, profile_identify(capture, global_id).process);
}
