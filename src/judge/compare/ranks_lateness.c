/* Why a rank is late. Ranks keep step, so what it spends more time on than its peers is what they wait for. Shares of
 * each rank's steady time are compared, which holds for captures of different length. */
#include "base/display.h"
#include "base/sort.h"
#include "judge/compare/ranks_parts.h"

static const double share_scale = 1e9;
static const double least_excess = 0.005; /* Of the time. */
static const double starved_share = 0.15;
static const double larger_grid_ratio = 1.05;

static double steady_length(const rank_facts *rank)
{
    double length_ns = 0;
    for (size_t part = 0; part < BUDGET_PART_COUNT; part++) {
        length_ns += (double)rank->steady_ns[part];
    }
    return fmax(length_ns, 1);
}

static double share_of(const rank_facts *rank, budget_part part)
{
    return (double)rank->steady_ns[part] / steady_length(rank);
}

static double peers_share(const rank_job *job, uint32_t late, budget_part part)
{
    int64_t *shares = NEW_ARRAY(job->memory, int64_t, job->ranks.count);
    size_t count = 0;
    for (uint32_t rank = 0; rank < job->ranks.count; rank++) {
        if (rank != late && job->waits[rank].matched > 0) {
            shares[count++] = (int64_t)(share_scale * share_of(job->ranks.items[rank].facts, part));
        }
    }
    return select_quantile(shares, count, 0.5) / share_scale;
}

double ranks_lateness_cost_pct(const rank_job *job, uint32_t late)
{
    return 100 *
           (peers_share(job, late, PART_COMMUNICATION) - share_of(job->ranks.items[late].facts, PART_COMMUNICATION));
}

static rank_kernel peers_kernel(const rank_job *job, uint32_t late, uint64_t id)
{
    rank_kernel sum = {id};
    for (uint32_t rank = 0; rank < job->ranks.count; rank++) {
        const rank_facts *peer = job->ranks.items[rank].facts;
        for (size_t i = 0; i < peer->kernels.count && rank != late; i++) {
            if (peer->kernels.items[i].id == id) {
                sum.calls += peer->kernels.items[i].calls;
                sum.total_ns += peer->kernels.items[i].total_ns;
                sum.blocks += peer->kernels.items[i].blocks;
            }
        }
    }
    return sum;
}

typedef struct {
    double own_ns;      /* Its kernels that peers run too, on grids no larger than theirs. */
    double at_peers_ns; /* The same calls at the peers' cost. */
    double all_ns;
    const char *slowest; /* The kernel that loses the most. */
} call_prices;

static call_prices price_calls(const rank_job *job, uint32_t late)
{
    const rank_facts *rank = job->ranks.items[late].facts;
    call_prices prices = {0};
    double most_ns = 0;
    for (size_t i = 0; i < rank->kernels.count; i++) {
        const rank_kernel *own = &rank->kernels.items[i];
        rank_kernel peers = peers_kernel(job, late, own->id);
        prices.all_ns += own->total_ns;
        if (peers.calls == 0 || own->blocks / own->calls > larger_grid_ratio * peers.blocks / peers.calls) {
            continue;
        }
        double at_peers_ns = own->calls * peers.total_ns / peers.calls;
        prices.own_ns += own->total_ns;
        prices.at_peers_ns += at_peers_ns;
        if (own->total_ns - at_peers_ns > most_ns) {
            most_ns = own->total_ns - at_peers_ns;
            prices.slowest = own->name;
        }
    }
    return prices;
}

static const char *explain_compute(const rank_job *job, uint32_t late, double excess, const char *shares, value *record)
{
    call_prices prices = price_calls(job, late);
    double slower_pct = 100 * (prices.own_ns / prices.at_peers_ns - 1);
    double from_cost =
        share_of(job->ranks.items[late].facts, PART_COMPUTE) * (prices.own_ns - prices.at_peers_ns) / prices.all_ns;
    value_set_real(record, "kernel_slowdown_pct", slower_pct);
    if (from_cost >= excess / 2 && prices.slowest) {
        value_set_text(record, "cause", "slower_kernels");
        return text_format(
            job->memory,
            "Its kernels are slower: the same calls take %.0f%% longer than on the other ranks, with the most "
            "lost in %s. It computes for %s. Check that GPU's clocks, temperature and other users.",
            slower_pct, prices.slowest, shares);
    }
    value_set_text(record, "cause", "more_work");
    return text_format(
        job->memory,
        "It has more work, in more or larger kernels: it computes for %s. Balance the batches, or the layers, "
        "between ranks.",
        shares);
}

const char *ranks_explain_lateness(const rank_job *job, uint32_t late, value *record)
{
    static const budget_part parts[] = {PART_COMPUTE, PART_IDLE, PART_COPY};
    const rank_facts *rank = job->ranks.items[late].facts;
    budget_part worst = PART_COMPUTE;
    double most = -1;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        double excess = share_of(rank, parts[i]) - peers_share(job, late, parts[i]);
        value_set_real(record, text_format(job->memory, "extra_%s_pct", budget_part_names[parts[i]]), 100 * excess);
        if (excess > most) {
            most = excess;
            worst = parts[i];
        }
    }
    if (most < least_excess) {
        value_set_text(record, "cause", "unknown");
        return "It divides its time as the others do, so it may be late only at start-up or in a few collectives. The "
               "heat map shows when.";
    }
    const char *shares = text_format(job->memory, "%s of the time, against %s on the others",
                                     display_pct(job->memory, 100 * share_of(rank, worst)),
                                     display_pct(job->memory, 100 * peers_share(job, late, worst)));
    if (worst == PART_COMPUTE) {
        return explain_compute(job, late, most, shares, record);
    }
    value_set_text(record, "cause", worst == PART_IDLE ? "late_host" : "slow_copies");
    if (worst == PART_COPY) {
        return text_format(job->memory,
                           "It waits for copies: they run alone for %s. The skill memory_bandwidth shows their speed.",
                           shares);
    }
    bool all_are_idle = peers_share(job, late, PART_IDLE) > fmax(most, starved_share);
    return text_format(job->memory, "Its host is late: the GPU is idle for %s. %s", shares,
                       all_are_idle
                           ? "Every rank's idle time costs more than this one's lag, so start with 'nsift diagnose'."
                           : "The skill idle_causes says what that host was doing.");
}
