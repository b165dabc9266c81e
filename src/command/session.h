/* What outlives a request in one run of the program: one cache of what was loaded, and any state of the commands.
 * Thread-safe. */
#ifndef NSIFT_COMMAND_SESSION_H
#define NSIFT_COMMAND_SESSION_H

#include "model/profile.h"

typedef struct session session;

/* It ends with `owner`, which must outlive every request. */
session *session_new(arena *owner);

/* Keeps at most that many profiles or traces, and bytes, beyond those that are in use or pinned. */
void session_limit_cache(session *shared, size_t profile_count, size_t size_bytes);

/* For a run that gives one result: a file that has changed is then an error, and is not loaded again. */
void session_refuse_changes(session *shared);

/* Loads the profile, or finds it if the file has not changed. It stays until `borrower` is freed. */
profile *session_profile(session *shared, arena *borrower, const char *path, text_list class_rules);

/* A profile that no other request will see, so that it can be given a focus. NULL in a server, which loads profiles
 * whole to serve later requests. */
profile *session_own_profile(session *shared, arena *borrower, const char *path, text_list class_rules);

/* Something in the cache. It stays as long as a request borrows it, and is not changed once it is listed. */
typedef struct {
    arena *memory;
    void *content;
    const char *key;
    uint64_t stamp;    /* Of what it was made from. */
    bool is_minor;     /* Counts against the limit of bytes alone. */
    bool is_only_copy; /* It cannot be loaded again, so once pinned it never makes way for another. */
    uint64_t serial;   /* Rises with each new item. */
} session_item;

typedef VECTOR(session_item *) session_items;

/* NULL if there is none with that key and stamp. One with another stamp is dropped. */
session_item *session_borrow(session *shared, arena *borrower, const char *key, uint64_t stamp);

/* An empty item to fill. It goes with `borrower` unless it is listed or pinned. */
session_item *session_prepare(session *shared, arena *borrower);
void session_list(session_item *item);

/* Lists it, and keeps it whatever the limits. Beyond `most` pinned items, drops those unused for longest and returns
 * their keys. */
text_list session_pin(session_item *item, arena *memory, size_t most);

/* Borrows the pinned items, the oldest first. That does not count as a use. */
session_items session_pinned(session *shared, arena *borrower);
void session_drop(session_item *item);

/* State made on first use; the key is the address of a static. `memory` is freed when the session ends. */
void *session_state(session *shared, const void *key, void *(*create)(arena *memory));

#endif
