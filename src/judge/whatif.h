/* How long the run would take after some changes. docs/whatif.md describes the result. */
#ifndef NSIFT_JUDGE_WHATIF_H
#define NSIFT_JUDGE_WHATIF_H

#include "analysis/replay/replay.h"
#include "base/text/language.h"

extern const char *const run_resource_names[];

// clang-format off
RECORD(whatif_summary,
    (MS, before_ms, "The window: the steady steps, unless the scope names another")
    (MS, after_ms, "The same work after the changes")
    (FACTOR, speedup, "before_ms over after_ms")
    (MS, worst_after_ms, "after_ms at the low end, where the size of a fix is a guess; otherwise null")
    (COUNT, steps, "The steps that the window consists of; null if it is not made of steps")
    (MS, step_before_ms, "Their mean, on the GPU where that is longest")
    (MS, step_after_ms, "That mean, shortened as the window is")
    (CHOICE(run_resource, run_resource_names), limit,
     "What then gains most from being faster: compute, communication, copies, host or latency")
    (NAMED(PCT), limit_gain_pct, "For each of those, the share of after_ms that making it 10% faster would gain")
    (PCT, replay_error_pct, "How far an unchanged replay is from the capture's window")
    (PCT, launched_pct, "The operations whose launch is in the capture")
    (PCT, unexplained_pct, "Idle time in which launched work waited for nothing recorded, on the GPU with most"))

RECORD(whatif_row,
    (GROUP(gpu_ref), gpu, "The GPU")
    (TEXT, when, "before or after")
    (GROUP(budget_figures), budget, "Its time budget"))

RECORD(whatif_change,
    (TEXT, name, "The finding, named change or pattern")
    (TEXT, kind, "finding or change; for a pattern, what it matched: class, range or kernel")
    (FACTOR, factor, "Of a pattern: what its durations were multiplied by")
    (COUNT, matched, "Of a pattern: the operations or ranges that it matched")
    (TEXT, assumes, "What the change is taken to do"))

RECORD(whatif_result,
    (INT, schema, "1")
    (TEXT, analysis, "whatif")
    (TEXT, status, "ok or unavailable")
    (TEXT, reason, "Why it cannot predict", .optional = true)
    (TEXT, title, "The prediction in words, or the reason")
    (VALUE, within, "What was replayed", .key = "scope")
    (LIST(whatif_summary), summary, "One record")
    (LIST(whatif_row), rows, "Each GPU's time budget before and after")
    (LIST(whatif_change), changes, "What was changed")
    (TEXTS, assumptions, "What the prediction rests on")
    (TEXTS, warnings, "What weakens it")
    (VALUE, definitions, "The summary's fields")
    (TEXT, verify, "The command that reproduces it"))
// clang-format on

typedef struct {
    text_list fixes;  /* Ids of findings, and names of changes (named_change_names). */
    text_list scales; /* "PATTERN=FACTOR" */
    language spoken;
    bool whole_run;
} whatif_request;

/* Fails with FAULT_USAGE for a finding that the run lacks, or a pattern that matches nothing. */
whatif_result *whatif_of(arena *memory, scope *given, const whatif_request *asked);

#endif
