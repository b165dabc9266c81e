/* Which GPU the others wait for in collectives. */
#include "analysis/skill_inputs.h"

static void add_summary(skill_run *run, const scoped_gpu *gpu, const gpu_collectives *own, uint32_t straggler)
{
    value *record = skill_add_summary(run, gpu);
    value_set_int(record, "matched", (int64_t)own->waits.matched);
    value_set_int(record, "unmatched", (int64_t)own->waits.unmatched);
    value_set_int(record, "times_last", (int64_t)own->waits.times_last);
    value_set_ms(record, "wait_ms", own->waits.wait_ns);
    value_set_ms(record, "exposed_wait_ms", own->exposed_wait_ns);
    value_set_real(record, "exposed_wait_pct", percent_of(own->exposed_wait_ns, interval_length(run->within->window)));
    value_set_ms(record, "transfer_ms", own->waits.transfer_ns);
    value_set_ms(record, "wait_caused_ms", own->waits.wait_caused_ns);
    value_set_ms(record, "exposed_wait_caused_ms", own->exposed_wait_caused_ns);
    value_set_ms(record, "delay_ms", own->waits.delay_ns);
    value_set_bool(record, "is_straggler", gpu->index == straggler);
    value_set_id(record, "straggler_device", device_number(run->capture, straggler));
}

static void add_wait(skill_run *run, const scoped_collective *item)
{
    value *row = skill_add_row(run, scope_gpu(run->within, item->op->gpu));
    value_set_text(row, "type", collective_name(item->call->kind));
    value_set_int(row, "start_ns", item->op->start_ns);
    value_set_ms(row, "waited_ms", interval_length(collective_wait(item->call, item->match)));
    value_set_ms(row, "dur_ms", op_duration(item->op));
    value_set_id(row, "late_device", device_number(run->capture, item->match->last_rank));
    value_set_int(row, "ranks", item->match->rank_count);
}

static void run_skill(skill_run *run)
{
    const run_collectives *all = require_collectives(run);
    if (!all) {
        return;
    }
    if (all->matched == 0) {
        skill_unavailable(run, "No collective here has a partner on another GPU. Capture all ranks, under one `nsys "
                               "profile` or a file each, and give them together (`nsift ranks FOLDER`).");
        return;
    }
    warn_of_unmatched(run, all);
    const scoped_collective **waits = NEW_ARRAY(run->scratch, const scoped_collective *, all->matched);
    keyed_row *order = NEW_ARRAY(run->scratch, keyed_row, all->matched);
    uint32_t count = 0;
    for (size_t i = 0; i < run->within->gpu_count; i++) {
        add_summary(run, &run->within->gpus[i], &all->gpus[i], all->straggler);
        for (size_t k = 0; k < all->gpus[i].count; k++) {
            const scoped_collective *item = &all->gpus[i].items[k];
            int64_t wait_ns = item->match ? interval_length(collective_wait(item->call, item->match)) : 0;
            if (wait_ns > 0) {
                order[count] = (keyed_row){-wait_ns, count};
                waits[count++] = item;
            }
        }
    }
    sort_keyed_rows(run->scratch, order, count);
    size_t wanted = skill_rows_wanted(run, count);
    for (size_t i = 0; i < wanted; i++) {
        add_wait(run, waits[order[i].row]);
    }
}

const skill stragglers_skill = {
    .name = "stragglers",
    .group = "Communication",
    .question = "Which GPU keeps the others waiting?",
    .method = "Matches each collective across all the profile's GPUs, also those outside the scope. A kernel waits "
              "until the last rank's begins, and transfers from then on; so the late rank has the shortest kernel. "
              "Ranks that were not captured cannot be seen, and waiting for them counts as transfer. Summary times "
              "are clipped to the window; rows are the longest single waits, whole.",
    .needs = NEED_OPS,
    .default_limit = 10,
    .summary_fields =
        (const field[]){{"matched", "Communication kernels with a partner on another GPU"},
                        {"unmatched", "Those without one", true},
                        {"times_last", "Collectives that this GPU reached last"},
                        {"wait_ms", "Sum of this GPU's waits for the last rank"},
                        {"exposed_wait_ms", "Wall time it waited with no compute and no transfer running"},
                        {"exposed_wait_pct", "That, as a share of the window", true},
                        {"transfer_ms", "Sum of its kernels' time after the last rank arrived"},
                        {"wait_caused_ms", "Sum of all other GPUs' waits in the collectives that it reached last"},
                        {"exposed_wait_caused_ms", "The exposed part of that", true},
                        {"delay_ms", "wait_caused_ms averaged over the waiting GPUs", true},
                        {"is_straggler", "Whether this GPU is the straggler", true},
                        {"straggler_device",
                         "The GPU that causes twice the wait of any other, or most of it while hardly waiting itself, "
                         "by more than chance and at a cost of 1% of the window or more; null when none stands out, "
                         "or when all GPUs wait far longer for their hosts"},
                        {0}},
    .row_fields = (const field[]){{"type", "The kind of collective"},
                                  {"start_ns", "When this GPU's kernel began"},
                                  {"waited_ms", "How long it waited"},
                                  {"dur_ms", "The kernel's duration"},
                                  {"late_device", "The GPU that arrived last"},
                                  {"ranks", "GPUs matched in the collective"},
                                  {0}},
    .run = run_skill,
};
