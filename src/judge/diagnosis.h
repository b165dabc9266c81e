/* A diagnosis in the making, and the drafts of its findings. */
#ifndef NSIFT_JUDGE_DIAGNOSIS_H
#define NSIFT_JUDGE_DIAGNOSIS_H

#include <stdatomic.h>

#include "analysis/thresholds.h"
#include "analysis/time/budget.h"
#include "base/memory/memo.h"
#include "judge/answer.h"

/* The parts of the time budget. */
typedef enum {
    PART_COMPUTE,
    PART_COMMUNICATION,
    PART_COPY,
    PART_IDLE,
    PART_COUNT,
} budget_part;

/* Beside a part's bit: the finding measures some steps, not that part as such. */
#define PART_OF_STEPS (1U << PART_COUNT)

/* What a question can be about. */
typedef struct {
    topic subject;
    focus about;
} question_angle;

/* A cause's time on one GPU. */
typedef struct {
    interval_set claimed;
    interval_set kept; /* What no cause of higher standing claims. */
    double share;      /* Of that time, which a fix would win: 1, or an estimate. */
} gpu_stretches;

typedef struct draft draft;

/* Time that a cause claimed and another one kept. */
typedef struct {
    const draft *taker;
    double lost_ms; /* A mean over the counted GPUs. */
} draft_loss;

struct draft {
    const message *id; /* Its key is the id. It is also the title, and has the advice, unless these are set: */
    const message *title_key;
    const message *advice_key;
    const char *opening; /* A sentence before the title. */
    const char *detail;  /* Sentences after it. */
    const char *advice;  /* Instead of a key. */
    value *blanks;       /* For those messages. */
    topic subject;
    finding_verdict judged;
    uint32_t parts;       /* A bit for each budget_part that its time comes from. */
    double threshold_pct; /* Of the window, on any one GPU, that makes it a problem. */
    double *cost_ms;      /* By GPU: the time that it measures, and that its title states. */
    double *gain_ms;      /* By GPU: what it alone may win back. Of a cause, only divide_time sets this. */
    finding_culprit *culprit;
    const char *blamed_range;   /* The range that was the culprit, even if a line has replaced it. */
    const gpu_device *slow_gpu; /* The one GPU to blame, if it is not those that pay. */
    int64_t events;             /* How often it was seen; 0 if that has no meaning. */
    const message *weakness;    /* What was inferred, not measured. */
    interval window;            /* Where to look on the timeline. */
    finding_evidence_list evidence;
    const value *items; /* The table of kernels or ranges that it lists, or NULL. */
    bool is_shown;      /* It is in the answer already, or a reply stands for it. */

    /* Only a cause has these. The first three start as its rule's. */
    int standing;
    bool is_listed_by_cost;
    const question_angle *also_answers;
    const struct cause_rule *rule;
    gpu_stretches *stretches;   /* By GPU. */
    const scoped_gpu *replaces; /* A GPU all of whose losses this cause counts, as the wait of the others. */
    VECTOR(draft_loss) losses;
    finding_gain *replayed; /* Or NULL: its gain is then an estimate. */
    void *notes;            /* The cause's own, from its `claim` for its `describe`. */
};

typedef VECTOR(draft *) draft_list;

typedef struct {
    arena *memory;
    language spoken;
    scope *given;
    scope *within; /* What is judged: `given`, or its steady state. Causes measure only this. */
    size_t gpu_count;
    const gpu_budget *budgets;
    double window_ms;
    bool has_work; /* There is a GPU, and a window of some length in which something was traced. */
    bool *counted; /* By GPU: no cause replaces it. Known once the time is divided. */
    memo_table *memos;
    _Atomic(struct source *) sources;
    draft_list findings; /* Of the causes, by falling gain. Empty while they are examined. */
    draft *blocker;      /* Why the profile cannot be judged, or NULL. */
    skipped_check_list not_checked;
    text_list warnings;
    bool is_incomplete;
    bool scope_only; /* As in the inquiry. */
    bool is_partial; /* The scope leaves out streams or processes that keep its GPUs busy, so no stall can be judged. */
} diagnosis;

/* Examines every cause, divides the time between them and gives each its verdict. */
diagnosis *diagnose(arena *memory, scope *given, const inquiry *asked, bool may_narrow);

/* The steady state, if there is one and it is what the run is about; otherwise the scope itself. */
scope *steady_scope(scope *given);

/* Whether the capture says how many SMs a GPU in scope has. */
bool describes_sms(const scope *within);

/* False where the capture or the scope leaves out work, which would look like time in that part. */
bool can_judge_part(diagnosis *exam, budget_part part);

int64_t budget_part_ns(const gpu_budget *budget, budget_part part);
double *budget_part_times(const diagnosis *exam, budget_part part); /* By GPU, in ms. */
double window_pct(const diagnosis *exam, double time_ms);
bool has_problem(const diagnosis *exam);

/* division.c: gives each stretch to the claim of highest standing, and sets every gain and loss. */
void divide_time(diagnosis *exam, draft_list claims);

/* verdicts.c: ranks the findings, and tells problems from notes. */
void judge_findings(diagnosis *exam);

/* draft.c */
draft *draft_new(diagnosis *exam, const message *id, topic subject);
void draft_blame(diagnosis *exam, draft *found, culprit_kind kind, const char *name); /* Nothing for no name. */
void draft_add_detail(const diagnosis *exam, draft *found, const message *sentence);  /* With its blanks. */
bool draft_affects(const diagnosis *exam, const draft *found, size_t gpu);
size_t draft_worst_gpu(const diagnosis *exam, const draft *found);
double draft_worst_pct(const diagnosis *exam, const draft *found); /* Of its cost. */
double draft_impact_ms(const diagnosis *exam, const draft *found); /* The mean gain of the counted GPUs. */
double mean_of_counted(const diagnosis *exam, const double *by_gpu);
finding *draft_finish(diagnosis *exam, const draft *found);

/* replies.c: the finding that answers the question on one topic. NULL if an earlier reply said it all. */
draft *reply_on(diagnosis *exam, topic subject, const inquiry *asked);

#endif
