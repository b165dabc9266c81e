/* The matcher. The calls of one collective end close together, because none can finish before the last has begun;
 * so all calls are sorted by end, and each collective is gathered from the earliest-ending call that is still free. */
#include "analysis/communication/collective_match.h"

#include <math.h>

#include "base/collections/hash.h"
#include "base/collections/search.h"
#include "base/collections/sort.h"
#include "base/threads/task.h"
#include "model/table.h"

enum {
    END_JITTER_NS = 20000, /* Ranks of one collective end this far apart even when the transfer is instant. */
    SPARE_LOOKAHEAD = 16,
};

typedef struct {
    const collective_call *call;
    uint32_t rank;
    uint32_t position; /* Among its rank's calls. */
    uint32_t group;    /* Or NO_ID. */
} entry;

typedef struct {
    arena *scratch;
    entry *entries;
    size_t count;
    size_t rank_count;
    int64_t slack_ns;
    uint32_t group_count;
    uint32_t *group_of_rank; /* The latest group that each rank joined. */
    uint32_t *tally;         /* By rank; all zero between uses. */
} matcher;

static bool may_pair(const matcher *state, const entry *early, const entry *late)
{
    uint64_t first = early->call->communicator;
    uint64_t second = late->call->communicator;
    return late->group == NO_ID && late->rank != early->rank && (!first || !second || first == second) &&
           late->call->start_ns <= add_saturating(early->call->end_ns, state->slack_ns) &&
           (late->call->start_ns < early->call->end_ns || state->slack_ns > 0 ||
            late->call->end_ns == early->call->end_ns);
}

/* Whether the call at `index` ends well after the group so far, and beside another: those two are another subgroup. */
static bool starts_another_subgroup(const matcher *state, row_list rows, size_t index, interval transfer)
{
    const entry *next = &state->entries[rows.items[index]];
    int64_t gap_ns = next->call->end_ns - transfer.end_ns;
    int64_t usual_ns = max_i64(interval_length(transfer) / 4, END_JITTER_NS);
    if (next->call->communicator || gap_ns - usual_ns <= state->slack_ns) {
        return false;
    }
    /* The one before is still free if it began too late for this group. */
    const entry *before = &state->entries[rows.items[index - 1]];
    const entry *after = index + 1 < rows.count ? &state->entries[rows.items[index + 1]] : NULL;
    return (after && may_pair(state, next, after) && after->call->end_ns - next->call->end_ns < gap_ns / 2) ||
           (before->group == NO_ID && may_pair(state, before, next) &&
            next->call->end_ns - before->call->end_ns < gap_ns / 2);
}

/* In an exchange among neighbours, one rank can end before the latest begins, and its next call then overlaps that one.
 * The latest belongs with those that end beside it, in the group that the other rank has left. */
static bool joins_earlier_exchange(matcher *state, row_list rows, size_t first, size_t partner)
{
    entry *seed = &state->entries[rows.items[first]];
    const entry *beside = &state->entries[rows.items[first + 1]];
    const entry *next = &state->entries[rows.items[partner]];
    uint32_t group = beside->group;
    if (seed->call->kind != COLLECTIVE_SEND_RECEIVE || group == NO_ID || state->group_of_rank[next->rank] != group ||
        state->group_of_rank[seed->rank] == group || beside->call->communicator != seed->call->communicator ||
        beside->call->start_ns >= seed->call->end_ns ||
        beside->call->end_ns - seed->call->end_ns >= (next->call->end_ns - seed->call->end_ns) / 2) {
        return false;
    }
    seed->group = group;
    state->group_of_rank[seed->rank] = group;
    return true;
}

static void gather(matcher *state, row_list rows, size_t first, size_t rank_count)
{
    entry *seed = &state->entries[rows.items[first]];
    uint32_t group = state->group_count++;
    size_t members = 1;
    interval transfer = {seed->call->start_ns, seed->call->end_ns};
    size_t end = min_size(rows.count, first + 2 * rank_count + SPARE_LOOKAHEAD);
    for (size_t i = first + 1; i < end && members < rank_count; i++) {
        entry *next = &state->entries[rows.items[i]];
        if (state->group_of_rank[next->rank] == group || !may_pair(state, seed, next)) {
            continue;
        }
        if (members > 1 ? starts_another_subgroup(state, rows, i, transfer)
                        : joins_earlier_exchange(state, rows, first, i)) {
            break;
        }
        seed->group = group;
        state->group_of_rank[seed->rank] = group;
        next->group = group;
        state->group_of_rank[next->rank] = group;
        transfer = (interval){max_i64(transfer.start_ns, next->call->start_ns), next->call->end_ns};
        members++;
    }
}

/* Counts each rank's calls into `tally`; returns the number of ranks, and whether all have equally many. */
static size_t tally_ranks(matcher *state, row_list rows, bool *equal)
{
    size_t ranks = 0;
    for (size_t i = 0; i < rows.count; i++) {
        ranks += state->tally[state->entries[rows.items[i]].rank]++ == 0;
    }
    *equal = true;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t *calls = &state->tally[state->entries[rows.items[i]].rank];
        *equal = *equal && (*calls == 0 || *calls * ranks == rows.count);
        *calls = 0;
    }
    return ranks;
}

/* The n-th calls on a communicator belong together even if they do not overlap, as when a broadcast's root finishes
 * early. But captures that start at different calls shift the order, which the overlaps then contradict. */
static void match_by_order(matcher *state, row_list rows, size_t rank_count)
{
    size_t calls_each = rows.count / rank_count;
    uint32_t *turn = NEW_ARRAY(state->scratch, uint32_t, rows.count);
    int64_t *size_of_turn = NEW_ARRAY(state->scratch, int64_t, calls_each);
    key_index overlapping = {.memory = state->scratch};
    VECTOR(uint32_t) turn_of_group = {0};
    bool agrees = true;
    for (size_t i = 0; i < rows.count; i++) {
        const entry *item = &state->entries[rows.items[i]];
        turn[i] = state->tally[item->rank]++;
        if (item->call->size_bytes > 0) {
            agrees = agrees && (size_of_turn[turn[i]] == 0 || size_of_turn[turn[i]] == item->call->size_bytes);
            size_of_turn[turn[i]] = item->call->size_bytes;
        }
        if (item->group != NO_ID) {
            uint32_t seen = key_index_add(&overlapping, item->group, 0);
            if (seen == turn_of_group.count) {
                VECTOR_PUSH(state->scratch, turn_of_group, turn[i]);
            }
            agrees = agrees && turn_of_group.items[seen] == turn[i];
        }
    }
    for (size_t i = 0; i < rows.count; i++) {
        entry *item = &state->entries[rows.items[i]];
        state->tally[item->rank] = 0;
        item->group = agrees ? state->group_count + turn[i] : item->group;
    }
    state->group_count += (uint32_t)calls_each;
}

static void match_class(matcher *state, row_list rows, bool by_communicator)
{
    bool equal_counts = false;
    size_t rank_count = tally_ranks(state, rows, &equal_counts);
    if (rank_count < 2) {
        return;
    }
    for (size_t i = 0; i < rows.count; i++) {
        if (state->entries[rows.items[i]].group == NO_ID) {
            task_check();
            gather(state, rows, i, rank_count);
        }
    }
    /* Sends and receives involve only some of a communicator's ranks, so their order says nothing. */
    const collective_call *call = state->entries[rows.items[0]].call;
    if (by_communicator && call->communicator && equal_counts && call->kind != COLLECTIVE_SEND_RECEIVE) {
        match_by_order(state, rows, rank_count);
    }
}

/* Matches the free calls within each class of equal kind and, if asked, equal communicator. */
static void match_pass(matcher *state, bool by_communicator)
{
    key_index classes = {.memory = state->scratch};
    uint32_t *class_of = NEW_ARRAY(state->scratch, uint32_t, state->count);
    for (size_t i = 0; i < state->count; i++) {
        const entry *item = &state->entries[i];
        uint64_t communicator = by_communicator ? item->call->communicator : 0;
        class_of[i] = item->group == NO_ID ? key_index_add(&classes, communicator, item->call->kind) : NO_ID;
    }
    row_buckets rows = bucket_rows(state->scratch, class_of, state->count, classes.keys.count);
    for (size_t i = 0; i < classes.keys.count; i++) {
        match_class(state, bucket_list(rows, i), by_communicator);
    }
}

static void sort_by_end(matcher *state, const rank_calls *ranks)
{
    for (size_t rank = 0; rank < state->rank_count; rank++) {
        state->count += ranks[rank].count;
    }
    entry *unsorted = NEW_ARRAY(state->scratch, entry, state->count);
    keyed_row *order = NEW_ARRAY(state->scratch, keyed_row, state->count);
    uint32_t next = 0;
    for (uint32_t rank = 0; rank < state->rank_count; rank++) {
        for (uint32_t i = 0; i < ranks[rank].count; i++, next++) {
            unsorted[next] = (entry){&ranks[rank].items[i], rank, i, NO_ID};
            order[next] = (keyed_row){ranks[rank].items[i].end_ns, next};
        }
    }
    sort_keyed_rows(state->scratch, order, state->count);
    state->entries = NEW_ARRAY(state->scratch, entry, state->count);
    for (size_t i = 0; i < state->count; i++) {
        state->entries[i] = unsorted[order[i].row];
    }
    arena_release(state->scratch, unsorted, state->count, sizeof *unsorted);
    arena_release(state->scratch, order, state->count, sizeof *order);
}

static void add_member(matched_collective *match, const entry *item)
{
    if (match->rank_count++ == 0) {
        *match = (matched_collective){item->call->start_ns, item->call->end_ns, NO_ID, 1};
    }
    match->last_start_ns = max_i64(match->last_start_ns, item->call->start_ns);
    match->last_end_ns = item->call->end_ns;
}

/* Of ranks that arrive together, last, the lowest is named. */
static void name_last_ranks(const matcher *state, uint32_t *const *match_of, matched_collective *items, size_t count)
{
    bool *someone_waited = NEW_ARRAY(state->scratch, bool, count);
    for (size_t i = 0; i < state->count; i++) {
        const entry *item = &state->entries[i];
        uint32_t index = match_of[item->rank][item->position];
        if (index != NO_ID && item->call->start_ns < items[index].last_start_ns) {
            someone_waited[index] = true;
        } else if (index != NO_ID && item->rank < items[index].last_rank) {
            items[index].last_rank = item->rank;
        }
    }
    for (size_t i = 0; i < count; i++) {
        items[i].last_rank = someone_waited[i] ? items[i].last_rank : NO_ID;
    }
}

typedef VECTOR(matched_collective) match_vector;

/* Sends and receives, for finding the peers that a first match missed. */
typedef struct {
    const matcher *state;
    uint32_t **match_of;
    keyed_row *by_start; /* Into the matcher's entries. */
    size_t count;
    int64_t *first_end_ns; /* By match. */
    int64_t *next_to_last_end_ns;
} exchanges;

static int64_t key_at(const void *rows, size_t at)
{
    return ((const keyed_row *)rows)[at].key;
}

/* The send or receive of another GPU that began last while `item` ran, after `since_ns`; or NO_ID. */
static uint32_t last_arrival(const exchanges *all, const entry *item, int64_t since_ns)
{
    size_t end = search_from(all->by_start, all->count, key_at, item->call->end_ns, 0);
    size_t first = end - min_size(end, 2 * all->state->rank_count + SPARE_LOOKAHEAD);
    for (size_t i = end; i > first && all->by_start[i - 1].key > since_ns; i--) {
        const entry *other = &all->state->entries[all->by_start[i - 1].row];
        uint64_t communicator = other->call->communicator;
        if (other->rank != item->rank &&
            (!communicator || !item->call->communicator || communicator == item->call->communicator)) {
            return all->by_start[i - 1].row;
        }
    }
    return NO_ID;
}

/* The call whose arrival let `item` finish, if that is none of its match; or NO_ID. It must outlast the first of its
 * match by far, and either end just after that arrival or have had no partner left to transfer with. */
static uint32_t later_peer(const exchanges *all, const entry *item, uint32_t index, const matched_collective *match)
{
    int64_t end_ns = item->call->end_ns;
    int64_t overrun_ns = end_ns - all->first_end_ns[index];
    int64_t usual_ns =
        add_saturating(max_i64(all->first_end_ns[index] - match->last_start_ns, END_JITTER_NS), all->state->slack_ns);
    uint32_t found = overrun_ns > usual_ns ? last_arrival(all, item, match->last_start_ns) : NO_ID;
    if (found == NO_ID) {
        return NO_ID;
    }
    const entry *peer = &all->state->entries[found];
    int64_t transfer_ns = end_ns - peer->call->start_ns;
    bool prompt = transfer_ns / 2 <= usual_ns && transfer_ns <= overrun_ns / 4;
    bool alone = end_ns - all->next_to_last_end_ns[index] > usual_ns;
    /* A partner's next call may just be waiting for this GPU's next. */
    bool is_next_call = peer->position > 0 && all->match_of[peer->rank][peer->position - 1] == index;
    int64_t apart_ns = peer->call->end_ns - end_ns;
    bool stays = apart_ns >= -usual_ns && (!is_next_call || apart_ns <= END_JITTER_NS);
    return prompt || (alone && stays) ? found : NO_ID;
}

static exchanges list_exchanges(const matcher *state, uint32_t **match_of, size_t match_count)
{
    exchanges all = {state,
                     match_of,
                     NEW_ARRAY(state->scratch, keyed_row, state->count),
                     0,
                     NEW_ARRAY(state->scratch, int64_t, match_count),
                     NEW_ARRAY(state->scratch, int64_t, match_count)};
    uint32_t *members = NEW_ARRAY(state->scratch, uint32_t, match_count);
    for (size_t i = state->count; i-- > 0;) {
        const entry *item = &state->entries[i];
        uint32_t index = match_of[item->rank][item->position];
        if (item->call->kind != COLLECTIVE_SEND_RECEIVE) {
            continue;
        }
        all.by_start[all.count++] = (keyed_row){item->call->start_ns, (uint32_t)i};
        if (index != NO_ID) {
            all.first_end_ns[index] = item->call->end_ns;
            if (++members[index] == 2) {
                all.next_to_last_end_ns[index] = item->call->end_ns;
            }
        }
    }
    sort_keyed_rows(state->scratch, all.by_start, all.count);
    return all;
}

/* One kernel can serve several peers, which need not overlap each other. It then waits for the last of them, in a match
 * of its own; the earlier peers keep theirs. */
static void match_later_peers(arena *memory, const matcher *state, uint32_t **match_of, match_vector *matches)
{
    exchanges all = list_exchanges(state, match_of, matches->count);
    uint32_t *peer_of = NEW_ARRAY(state->scratch, uint32_t, all.count);
    for (size_t i = 0; i < all.count; i++) {
        const entry *item = &state->entries[all.by_start[i].row];
        uint32_t index = match_of[item->rank][item->position];
        peer_of[i] = index == NO_ID ? NO_ID : later_peer(&all, item, index, &matches->items[index]);
    }
    size_t first_new = matches->count;
    key_index peers = {.memory = state->scratch};
    for (size_t i = 0; i < all.count; i++) {
        if (peer_of[i] == NO_ID) {
            continue;
        }
        const entry *item = &state->entries[all.by_start[i].row];
        const entry *peer = &state->entries[peer_of[i]];
        uint32_t index = (uint32_t)first_new + key_index_add(&peers, peer_of[i], 0);
        if (index == matches->count) {
            VECTOR_PUSH(memory, *matches,
                        (matched_collective){peer->call->start_ns, peer->call->end_ns, peer->rank, 1});
        }
        matches->items[index].rank_count++;
        matches->items[index].last_end_ns = max_i64(matches->items[index].last_end_ns, item->call->end_ns);
        match_of[item->rank][item->position] = index;
        if (match_of[peer->rank][peer->position] == NO_ID) {
            match_of[peer->rank][peer->position] = index;
        }
    }
}

collective_matches collectives_match(arena *memory, const rank_calls *ranks, size_t rank_count, int64_t slack_ns)
{
    matcher state = {arena_new(memory), .rank_count = rank_count, .slack_ns = slack_ns, .group_count = 1};
    state.group_of_rank = NEW_ARRAY(state.scratch, uint32_t, rank_count);
    state.tally = NEW_ARRAY(state.scratch, uint32_t, rank_count);
    sort_by_end(&state, ranks);
    match_pass(&state, true);
    match_pass(&state, false); /* A call launched before the capture began has no communicator; its partners may. */

    uint32_t **match_of = NEW_ARRAY(memory, uint32_t *, rank_count);
    for (size_t rank = 0; rank < rank_count; rank++) {
        match_of[rank] = NEW_ARRAY(memory, uint32_t, ranks[rank].count);
    }
    uint32_t *number_of_group = NEW_ARRAY(state.scratch, uint32_t, state.group_count); /* Plus one. */
    match_vector items = {0};
    for (size_t i = 0; i < state.count; i++) {
        const entry *item = &state.entries[i];
        match_of[item->rank][item->position] = NO_ID;
        if (item->group == NO_ID) {
            continue;
        }
        if (number_of_group[item->group] == 0) {
            VECTOR_PUSH(memory, items, (matched_collective){0});
            number_of_group[item->group] = (uint32_t)items.count;
        }
        match_of[item->rank][item->position] = number_of_group[item->group] - 1;
        add_member(&items.items[number_of_group[item->group] - 1], item);
    }
    name_last_ranks(&state, match_of, items.items, items.count);
    match_later_peers(memory, &state, match_of, &items);
    arena_free(state.scratch);
    return (collective_matches){ranks, rank_count, (const uint32_t *const *)match_of, items.items, items.count};
}

static void add_time(int64_t *total_ns, interval span, interval window)
{
    *total_ns = add_saturating(*total_ns, interval_length(interval_clip(span, window)));
}

void rank_waits_add(rank_waits *waits, uint32_t rank, const collective_call *call, const matched_collective *match,
                    interval window)
{
    if (!match) {
        waits->unmatched++;
        add_time(&waits->unmatched_ns, (interval){call->start_ns, call->end_ns}, window);
        return;
    }
    waits->matched++;
    waits->times_last += match->last_rank == rank;
    add_time(&waits->wait_ns, collective_wait(call, match), window);
    add_time(&waits->transfer_ns, collective_transfer(call, match), window);
}

/* A rank runs out of other work as it waits, so the compute beside a call is taken to lie at its start. */
static int64_t exposed_part(const collective_call *call, const matched_collective *match, interval window)
{
    interval wait = collective_wait(call, match);
    wait.start_ns = min_i64(add_saturating(wait.start_ns, call->overlap_ns), wait.end_ns);
    return interval_length(interval_clip(wait, window));
}

rank_waits *collectives_waits(arena *memory, const collective_matches *matches, interval window)
{
    rank_waits *waits = NEW_ARRAY(memory, rank_waits, matches->rank_count);
    int64_t *delay_ns = NEW_ARRAY(memory, int64_t, matches->count);
    for (uint32_t rank = 0; rank < matches->rank_count; rank++) {
        for (size_t i = 0; i < matches->ranks[rank].count; i++) {
            const collective_call *call = &matches->ranks[rank].items[i];
            uint32_t index = matches->match_of[rank][i];
            const matched_collective *match = index == NO_ID ? NULL : &matches->items[index];
            if (interval_touches((interval){call->start_ns, call->end_ns}, window)) {
                rank_waits_add(&waits[rank], rank, call, match, window);
            }
            if (match && match->last_rank != NO_ID) {
                rank_waits *late = &waits[match->last_rank];
                int64_t wait_ns = interval_length(interval_clip(collective_wait(call, match), window));
                late->wait_caused_ns = add_saturating(late->wait_caused_ns, wait_ns);
                delay_ns[index] = add_saturating(delay_ns[index], wait_ns / (match->rank_count - 1));
                late->exposed_delay_ns =
                    add_saturating(late->exposed_delay_ns, exposed_part(call, match, window) / (match->rank_count - 1));
            }
        }
    }
    for (size_t i = 0; i < matches->count; i++) {
        if (delay_ns[i] > 0) {
            rank_waits *late = &waits[matches->items[i].last_rank];
            late->delay_ns = add_saturating(late->delay_ns, delay_ns[i]);
            late->delay_squares += (double)delay_ns[i] * (double)delay_ns[i];
        }
    }
    arena_release(memory, delay_ns, matches->count, sizeof *delay_ns);
    return waits;
}

/* When ranks are late at random, one still comes out ahead. Its lead must be steady, or else large. */
static bool leads_by_more_than_chance(const rank_waits *worst, const rank_waits *next, int64_t window_ns)
{
    static const double standard_errors = 2.5;
    int64_t lead_ns = worst->delay_ns - next->delay_ns;
    return (double)lead_ns >= standard_errors * sqrt(worst->delay_squares + next->delay_squares) ||
           lead_ns >= window_ns / 10 ||
           (lead_ns >= window_ns / 50 && worst->wait_caused_ns / 4 >= next->wait_caused_ns);
}

uint32_t collectives_straggler(const rank_waits *waits, size_t rank_count, int64_t window_ns)
{
    uint32_t worst = 0;
    for (uint32_t rank = 1; rank < rank_count; rank++) {
        worst = waits[rank].wait_caused_ns > waits[worst].wait_caused_ns ? rank : worst;
    }
    if (rank_count < 2 || waits[worst].delay_ns <= 0 || waits[worst].delay_ns < window_ns / 100) {
        return NO_ID;
    }
    const rank_waits *next = &waits[worst == 0];
    int64_t others_caused_ns = 0;
    int64_t least_wait_ns = INT64_MAX;
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        if (rank != worst) {
            next = waits[rank].wait_caused_ns > next->wait_caused_ns ? &waits[rank] : next;
            others_caused_ns = add_saturating(others_caused_ns, waits[rank].wait_caused_ns);
            least_wait_ns = min_i64(least_wait_ns, waits[rank].wait_ns);
        }
    }
    /* In a ring, a neighbour passes the delay on, and so is often last too; but it has waited, unlike the culprit. */
    bool hardly_waits = waits[worst].wait_caused_ns > others_caused_ns && waits[worst].wait_ns <= least_wait_ns / 3;
    bool stands_out = hardly_waits || waits[worst].wait_caused_ns / 2 >= next->wait_caused_ns;
    return stands_out && leads_by_more_than_chance(&waits[worst], next, window_ns) ? worst : NO_ID;
}
