/* The cache. An entry lives while a request borrows it, and after that while the limits allow. */
#include "command/session.h"

#include "base/collections/hash.h"
#include "base/collections/sort.h"
#include "base/error.h"
#include "base/threads/lock.h"
#include "import/import.h"
#include "import/job/files.h"
#include "os/path.h"

enum {
    DEFAULT_CACHED_PROFILES = 4
};

#define DEFAULT_CACHED_BYTES ((size_t)2000 * 1000 * 1000)

typedef enum {
    UNLISTED, /* Being made, or dropped: it goes with its last borrower. */
    LISTED,
    PINNED,
} standing;

typedef struct cache_entry {
    session_item item; /* First, so that each is a pointer to the other. */
    session *shared;
    standing state;
    bool is_known; /* It has been listed, so other threads may read its key. */
    size_t borrowers;
    struct cache_entry *next; /* Most recently used first. */
} cache_entry;

typedef struct {
    const void *key;
    void *state;
} command_state;

struct session {
    arena *memory;
    os_mutex *lock;
    cache_entry *entries;
    size_t most_profiles;
    size_t most_bytes;
    VECTOR(command_state) states;
    uint64_t made_count;
    bool refuses_changes;
};

session *session_new(arena *owner)
{
    session *shared = NEW(owner, session);
    *shared = (session){owner, mutex_new(owner), NULL, DEFAULT_CACHED_PROFILES, DEFAULT_CACHED_BYTES};
    return shared;
}

void session_limit_cache(session *shared, size_t profile_count, size_t size_bytes)
{
    shared->most_profiles = profile_count;
    shared->most_bytes = size_bytes;
}

void session_refuse_changes(session *shared)
{
    shared->refuses_changes = true;
}

static void evict_unused(session *shared)
{
    size_t kept_count = 0;
    size_t kept_bytes = 0;
    for (cache_entry **link = &shared->entries; *link;) {
        cache_entry *entry = *link;
        bool is_spare = entry->borrowers == 0 && entry->state != PINNED;
        size_t count = is_spare && !entry->item.is_minor ? 1 : 0;
        size_t bytes = is_spare ? arena_bytes(entry->item.memory) : 0;
        if (is_spare && (entry->state == UNLISTED || kept_count + count > shared->most_profiles ||
                         kept_bytes + bytes > shared->most_bytes)) {
            *link = entry->next;
            arena_free(entry->item.memory);
        } else {
            kept_count += count;
            kept_bytes += bytes;
            link = &entry->next;
        }
    }
}

static void give_back(void *borrowed)
{
    cache_entry *entry = borrowed;
    session *shared = entry->shared;
    os_mutex_lock(shared->lock);
    entry->borrowers--;
    evict_unused(shared);
    os_mutex_unlock(shared->lock);
}

static session_item *borrow(session *shared, arena *borrower, const char *key, uint64_t stamp, bool *has_changed)
{
    cache_entry *found = NULL;
    os_mutex_lock(shared->lock);
    for (cache_entry **link = &shared->entries; *link; link = &(*link)->next) {
        cache_entry *entry = *link;
        if (!entry->is_known || !text_equal(entry->item.key, key)) {
            continue;
        }
        if (entry->item.stamp != stamp) {
            entry->state = UNLISTED;
            *has_changed = true;
        } else if (entry->state != UNLISTED) {
            *link = entry->next;
            entry->next = shared->entries;
            shared->entries = entry;
            entry->borrowers++;
            found = entry;
            break;
        }
    }
    os_mutex_unlock(shared->lock);
    if (found) {
        arena_defer(borrower, give_back, found);
    }
    return found ? &found->item : NULL;
}

session_item *session_borrow(session *shared, arena *borrower, const char *key, uint64_t stamp)
{
    bool has_changed = false;
    return borrow(shared, borrower, key, stamp, &has_changed);
}

session_item *session_prepare(session *shared, arena *borrower)
{
    arena *memory = arena_new(shared->memory);
    cache_entry *entry = NEW(memory, cache_entry);
    os_mutex_lock(shared->lock);
    *entry = (cache_entry){{memory, .serial = shared->made_count++}, shared, .borrowers = 1, .next = shared->entries};
    shared->entries = entry;
    os_mutex_unlock(shared->lock);
    arena_defer(borrower, give_back, entry);
    return &entry->item;
}

/* Two requests may have made the same thing at once. Then the one that is listed already takes the standing. */
static void raise_standing(cache_entry *entry, standing state)
{
    entry->is_known = true;
    for (cache_entry *other = entry->shared->entries; other; other = other->next) {
        if (other->state != UNLISTED && other->item.stamp == entry->item.stamp &&
            text_equal(other->item.key, entry->item.key)) {
            other->state = other->state > state ? other->state : state;
            return;
        }
    }
    entry->state = state;
}

void session_list(session_item *item)
{
    cache_entry *entry = (cache_entry *)item;
    os_mutex_lock(entry->shared->lock);
    raise_standing(entry, LISTED);
    os_mutex_unlock(entry->shared->lock);
}

void session_drop(session_item *item)
{
    cache_entry *entry = (cache_entry *)item;
    os_mutex_lock(entry->shared->lock);
    entry->state = UNLISTED;
    os_mutex_unlock(entry->shared->lock);
}

typedef struct {
    session *shared;
    arena *memory;
    cache_entry *added;
    size_t most;
    text_list dropped;
    session_items pinned;
} pin_job;

static void pin(void *context)
{
    pin_job *job = context;
    raise_standing(job->added, PINNED);
    size_t count = 1;
    for (cache_entry *entry = job->shared->entries; entry; entry = entry->next) {
        count +=
            entry->state == PINNED && entry->item.is_only_copy && !text_equal(entry->item.key, job->added->item.key);
    }
    for (cache_entry *entry = job->shared->entries; entry; entry = entry->next) {
        if (entry->state == PINNED && !entry->item.is_only_copy && !text_equal(entry->item.key, job->added->item.key) &&
            ++count > job->most) {
            VECTOR_PUSH(job->memory, job->dropped, text_copy(job->memory, entry->item.key));
            entry->state = UNLISTED;
        }
    }
    evict_unused(job->shared);
}

text_list session_pin(session_item *item, arena *memory, size_t most)
{
    pin_job job = {((cache_entry *)item)->shared, memory, (cache_entry *)item, most};
    mutex_run(job.shared->lock, pin, &job);
    return job.dropped;
}

static void borrow_pinned(void *context)
{
    pin_job *job = context;
    for (cache_entry *entry = job->shared->entries; entry; entry = entry->next) {
        if (entry->state == PINNED) {
            entry->borrowers++;
            arena_defer(job->memory, give_back, entry);
            VECTOR_PUSH(job->memory, job->pinned, &entry->item);
        }
    }
}

static int compare_serials(const void *a, const void *b, const void *unused)
{
    (void)unused;
    return compare_i64((int64_t)(*(session_item *const *)a)->serial, (int64_t)(*(session_item *const *)b)->serial);
}

session_items session_pinned(session *shared, arena *borrower)
{
    pin_job job = {shared, borrower};
    mutex_run(shared->lock, borrow_pinned, &job);
    sort_items(borrower, (void *)job.pinned.items, job.pinned.count, sizeof(session_item *), compare_serials, NULL);
    return job.pinned;
}

/* Recording over a folder's files does not touch the folder, so their sizes and times count too. */
static os_path_info examine_profile(arena *scratch, const char *path)
{
    os_path_info whole = os_path_examine(path);
    text_list files = whole.kind == OS_PATH_FOLDER ? job_folder_profiles(scratch, path) : (text_list){0};
    for (size_t i = 0; i < files.count; i++) {
        os_path_info file = os_path_examine(files.items[i]);
        whole.identity = hash_mix(whole.identity, hash_mix(file.size_bytes, (uint64_t)file.modified_ns));
    }
    return whole;
}

profile *session_profile(session *shared, arena *borrower, const char *path, text_list class_rules)
{
    const char *key =
        text_format(borrower, "profile\n%s\n%s", path, text_join(borrower, class_rules.items, class_rules.count, "\n"));
    os_path_info file = examine_profile(borrower, path);
    uint64_t stamp = hash_mix(hash_mix(file.identity, file.size_bytes), (uint64_t)file.modified_ns);
    bool has_changed = false;
    session_item *item = borrow(shared, borrower, key, stamp, &has_changed);
    if (item) {
        return item->content;
    }
    /* A folder changes whenever an output is written into it. */
    if (has_changed && shared->refuses_changes && file.kind != OS_PATH_FOLDER) {
        fail(FAULT_CHANGED, "%s changed while it was read; run this again once it has been written", path);
    }
    item = session_prepare(shared, borrower);
    item->key = text_copy(item->memory, key);
    item->stamp = stamp;
    item->content = import_profile(item->memory, path, class_rules);
    session_list(item);
    return item->content;
}

profile *session_own_profile(session *shared, arena *borrower, const char *path, text_list class_rules)
{
    return shared->refuses_changes ? import_profile(arena_new(borrower), path, class_rules) : NULL;
}

typedef struct {
    session *shared;
    command_state wanted;
    void *(*create)(arena *memory);
} state_job;

static void find_or_create(void *context)
{
    state_job *job = context;
    session *shared = job->shared;
    for (size_t i = 0; i < shared->states.count; i++) {
        if (shared->states.items[i].key == job->wanted.key) {
            job->wanted = shared->states.items[i];
            return;
        }
    }
    job->wanted.state = job->create(arena_new(shared->memory));
    VECTOR_PUSH(shared->memory, shared->states, job->wanted);
}

void *session_state(session *shared, const void *key, void *(*create)(arena *memory))
{
    state_job job = {shared, {key, NULL}, create};
    mutex_run(shared->lock, find_or_create, &job);
    return job.wanted.state;
}
