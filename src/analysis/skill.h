/* Skills: one question each, declared once. A file src/analysis/skills/GROUP/NAME.c that defines `const skill
 * NAME_skill` is a skill on the command line, over MCP, on the web and in the reference. */
#ifndef NSIFT_ANALYSIS_SKILL_H
#define NSIFT_ANALYSIS_SKILL_H

#include "analysis/scope/scope_lookup.h"

/* A scope option ("stream", "pid") that has no meaning for a skill. Lists end with {0}. */
typedef struct {
    const char *option;
    const char *why;
} scope_exemption;

typedef enum {
    READS_GPU_WORK, /* Unavailable, with capture advice, when the profile has none. */
    READS_EVENTS,   /* Host events are enough. */
    READS_IF_GIVEN, /* Events if there is a profile; `within` is NULL without one. */
    READS_FILE,     /* Describes the whole file; no part of the scope applies. */
    READS_NOTHING,  /* A calculator: the profile is optional, and `within` is NULL without one. */
} skill_input;

typedef struct skill_run skill_run;

typedef struct {
    const char *name;
    const char *group;    /* "GPU time", "Host", "Memory", "Communication", "Steps and code", "Models and summaries". */
    const char *question; /* One line. */
    const char *method;   /* How it is computed, and what it cannot tell. */
    skill_input input;
    need_set needs;       /* What it will ask the profile for, to load it in one pass. */
    size_t default_limit; /* Of rows; 0 is all. Every skill takes -p limit=N. */
    const param *params;  /* A parameter named as one of scope_params belongs to the scope: do not declare it. */
    record_describer summary_type; /* Text output shows fields in their order. Either may be NULL. */
    record_describer row_type;
    const scope_exemption *not_applied;
    void (*run)(skill_run *run);
} skill;

/* What a row_filler is given. It runs after the skill has returned, so it cannot use run->scratch. */
typedef struct {
    scope *within;
    const void *context;
    size_t index;
    arena *memory; /* For the row's texts and lists. */
    void *row;     /* Of the skill's row_type, with every field missing. */
} row_request;

typedef void (*row_filler)(const row_request *asked);

/* What a skill found. `summary` and `rows` hold records of its types, and are empty if there is a `reason`. */
typedef struct {
    const skill *analysis;
    const scope *within; /* NULL without a profile. */
    const value *params; /* Checked, with defaults. */
    any_records summary;
    any_records rows;
    size_t total_rows;
    text_list warnings;
    const char *reason; /* Why it cannot answer, or NULL. */
    const char *verify;
} skill_result;

struct skill_run {
    const skill *chosen;
    arena *memory;  /* The result's. */
    arena *scratch; /* Freed when the skill returns. */
    scope *within;
    const value *params; /* Checked, with defaults. */
    size_t limit;        /* SIZE_MAX for all. */
    size_t total_rows;
    text_list warnings;
    const char *reason;
    any_records summaries;
    any_records row_records;
    row_filler fill_row;
    const void *fill_context;
};

/* A new record of the skill's summary or rows, with every field missing. A row is complete when the next is added. */
#define SKILL_SUMMARY(run, type) ((type *)skill_new_summary((run), type##_type()))
#define SKILL_ROW(run, type) ((type *)skill_new_row((run), type##_type()))
void *skill_new_summary(skill_run *run, const record_type *type);
void *skill_new_row(skill_run *run, const record_type *type);

/* The profile itself, for a skill that is READS_FILE. Every other one reads it through `within`. */
profile *skill_whole_file(const skill_run *run);

/* Announces how many rows there are, and returns how many of them, best first, to add. */
size_t skill_rows_wanted(skill_run *run, size_t total_rows);

/* Instead of adding rows, for a skill with a row for every event: each is made only when it is wanted, so that all
 * of them can be written without being held. `context` must live in run->memory. */
void skill_rows_on_demand(skill_run *run, size_t total_rows, row_filler fill, const void *context);

void skill_warn(skill_run *run, const char *format, ...) PRINTF_LIKE(2, 3);
void skill_warn_if_streams_chosen(skill_run *run); /* For skills that report idle time. */

/* "Cannot answer, because...": name the capture option that would supply the data, then return. */
void skill_unavailable(skill_run *run, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each says so, as above, and returns false when the profile lacks those events. */
bool skill_require_calls(skill_run *run);
bool skill_require_ranges(skill_run *run);

/* All skills, by name. */
size_t skill_count(void);
const skill *skill_at(size_t index);
const skill *skill_find(const char *name);
const skill *skill_named(arena *memory, const char *name); /* Fails with a suggestion. */

/* All skills in the order of the reference: by group, then by name. */
const skill **skills_by_group(arena *memory);

/* A type's fields without `device` and `pid`, which mean the same in every skill. `type` may be NULL. */
field_list skill_fields(arena *memory, record_describer type);

/* From the name of each of those to its definition. */
value *skill_definitions(arena *memory, record_describer type);

/* Whether it needs a profile with no focus (profile_focus). Those that ask for operators' arguments or stacks do: they
 * may follow a backward operator to its forward one, at any distance. */
bool skill_reads_far_ranges(const skill *chosen);

/* Its own parameters and `limit`. */
const param *skill_params(arena *memory, const skill *chosen);

/* Runs a skill. `params` may be NULL. */
const skill_result *skill_compute(arena *memory, const skill *chosen, scope *within, const value *params);

/* The result as JSON has it (docs/scope.md). */
value *skill_result_value(arena *memory, const skill_result *result);

/* Both, for a front end. */
value *skill_execute(arena *memory, const skill *chosen, scope *within, const value *params);

/* The same for a result that is written once: `rows` is a generated array (base/data/value_generated.h). */
value *skill_stream(arena *memory, const skill *chosen, scope *within, const value *params);

/* Moves the members of `params` that are scope options (-p device=4) into `options`; returns the others. */
value *skill_split_scope(arena *memory, const value *params, value *options);

#endif
