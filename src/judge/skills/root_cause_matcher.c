/* root_cause_matcher: the findings of `diagnose` as rows. */
#include "judge/findings_view.h"

static void run_root_cause_matcher(skill_run *run)
{
    const value *answer = findings_view_rows(run);
    const value *primary = value_get(answer, "primary");
    value *record = skill_add_summary(run, NULL);
    value_set(record, "verdict", value_get(primary, "verdict"));
    value_set(record, "root_cause", value_get(primary, "id"));
}

const skill root_cause_matcher_skill = {
    .name = "root_cause_matcher",
    .group = "Models and summaries",
    .question = "What is wrong, ranked by the time it costs?",
    .method = "The findings of diagnose for exactly this scope; diagnose itself leaves start-up out. No stretch of "
              "time counts under two findings.",
    .summary_fields = (const field[]){{"verdict", "Of the first finding: problem, fine or unknown"},
                                      {"root_cause", "Its pattern"},
                                      {0}},
    .row_fields = finding_fields,
    .run = run_root_cause_matcher,
};
