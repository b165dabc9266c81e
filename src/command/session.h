/* What outlives a request in one run of the program: loaded profiles, and any state of the commands. Thread-safe. */
#ifndef NSIFT_COMMAND_SESSION_H
#define NSIFT_COMMAND_SESSION_H

#include "model/profile.h"

typedef struct session session;

/* It ends with `owner`, which must outlive every request. */
session *session_new(arena *owner);

/* Keeps at most that many profiles and bytes beyond those in use. */
void session_limit_cache(session *shared, size_t profile_count, size_t size_bytes);

/* For a run that gives one result: a file that has changed is then an error, and is not loaded again. */
void session_refuse_changes(session *shared);

/* Loads the profile, or finds it if the file has not changed. It stays until `borrower` is freed. */
profile *session_profile(session *shared, arena *borrower, const char *path, text_list class_rules);

/* State made on first use; the key is the address of a static. `memory` is freed when the session ends. */
void *session_state(session *shared, const void *key, void *(*create)(arena *memory));

#endif
