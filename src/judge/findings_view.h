/* The findings of a diagnosis as the rows of a skill. */
#ifndef NSIFT_JUDGE_FINDINGS_VIEW_H
#define NSIFT_JUDGE_FINDINGS_VIEW_H

#include "analysis/skill.h"

extern const field finding_fields[];

/* Diagnoses the run's scope as it is, adds a row for each finding, and returns the answer, whose
 * `findings` here begin with the primary. */
const value *findings_view_rows(skill_run *run);

#endif
