/* Checking claims, or the evidence of a saved answer, by running the analyses again. */
#ifndef NSIFT_JUDGE_CLAIMS_H
#define NSIFT_JUDGE_CLAIMS_H

#include "analysis/scope.h"

/* The extension point, for claims whose `analysis` is not a skill. `measure` gets the claim and the scope options that
 * apply to it, and returns a result with `summary` and `rows` (and `scope`, `verify`, `definitions`, `status` and
 * `reason` if it has them; other top-level members count as one more record), or NULL if the analysis is not its own.
 * A failure with FAULT_USAGE makes the claim unverifiable. */
typedef struct {
    const value *(*measure)(void *context, const value *claim, const value *options);
    void *context;
} claim_extension;

/* `document` is {"claims": [...]}, a list of claims, or a saved answer. `options` is the scope of claims that state
 * none. Fails with FAULT_INPUT, naming `origin`, when the document is none of these. */
value *claims_check(arena *memory, profile *capture, const value *options, const value *document, const char *origin,
                    claim_extension extension);

#endif
