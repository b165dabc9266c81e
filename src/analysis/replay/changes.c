/* The changes that a replay can make: to stretches of time, to what a pattern names, and those with a name. */
#include <string.h>

#include "analysis/host/host_activity.h"
#include "analysis/replay/replay.h"
#include "analysis/thresholds.h"
#include "base/collections/search.h"

enum {
    LARGE_COPY_BYTES = 1 << 20,
    SHORT_GAP_NS = SHORT_GAP_US * 1000,
    LONG_WAIT_NS = LONG_WAIT_US * 1000,
};

const char *const named_change_names[CHANGE_COUNT] = {"none",          "cuda_graphs",    "no_syncs",
                                                      "pinned_copies", "overlap_copies", "overlap_communication",
                                                      "faster_link",   "no_stragglers"};

static float *cut_of(replay_changes *changes, duration_kind kind, uint32_t index)
{
    size_t count = kind <= OF_OP_DELAY ? changes->graph->ops->count : changes->graph->calls->count;
    if (!changes->cut[kind]) {
        changes->cut[kind] = NEW_ARRAY(changes->memory, float *, count / CUTS_PER_PAGE + 1);
    }
    float **cuts = &changes->cut[kind][index / CUTS_PER_PAGE];
    if (!*cuts) {
        *cuts = NEW_ARRAY(changes->memory, float, min_size(count, CUTS_PER_PAGE));
    }
    return &(*cuts)[index % CUTS_PER_PAGE];
}

static double share_inside(const replay_changes *changes, interval span)
{
    interval window = changes->within->window;
    if (span.start_ns >= window.start_ns && span.end_ns <= window.end_ns) {
        return 1;
    }
    int64_t inside_ns = interval_length(interval_clip(span, window));
    return inside_ns > 0 ? (double)inside_ns / (double)interval_length(span) : 0;
}

double changeable_share(const replay_changes *changes, duration_kind kind, uint32_t index)
{
    const run_graph *graph = changes->graph;
    if (kind == OF_OP_DELAY) {
        int64_t since_ns = graph_last_need(graph, index).since_ns;
        return since_ns == NO_VALUE ? 0
                                    : share_inside(changes, (interval){since_ns, graph->ops->items[index].start_ns});
    }
    return share_inside(changes, kind == OF_HOST_WORK   ? graph_host_work(graph, index)
                                 : kind == OF_CALL_WORK ? graph_call_work(graph, index)
                                                        : graph_op_work(graph, index));
}

/* Scales what is left of the part in the window. */
static void multiply(replay_changes *changes, duration_kind kind, uint32_t index, double factor)
{
    float *cut = cut_of(changes, kind, index);
    double inside = changeable_share(changes, kind, index);
    *cut = (float)(inside - (inside - (double)*cut) * factor);
}

/* Two causes in one stretch of host work each take their own part of it. */
static void subtract(replay_changes *changes, duration_kind kind, uint32_t index, double part_ns, interval whole)
{
    if (part_ns != 0) {
        float *cut = cut_of(changes, kind, index);
        double sum = (double)*cut + part_ns / (double)interval_length(whole);
        double inside = share_inside(changes, whole);
        *cut = (float)(sum < inside ? sum : inside);
    }
}

static uint32_t index_of(const replay_changes *changes, const gpu_op *op)
{
    return (uint32_t)(op - changes->graph->ops->items);
}

/* A set, and the place of the latest look-up: the next is seldom far. */
typedef struct {
    interval_set set;
    size_t near;
} set_cursor;

static int64_t end_at(const void *set, size_t at)
{
    return ((const interval_set *)set)->items[at].end_ns;
}

static int64_t overlap_ns(set_cursor *cursor, interval span)
{
    const interval_set *set = &cursor->set;
    int64_t length_ns = 0;
    cursor->near = search_from(set, set->count, end_at, span.start_ns, cursor->near);
    for (size_t at = cursor->near; at < set->count && set->items[at].start_ns < span.end_ns; at++) {
        length_ns += interval_length(interval_clip(set->items[at], span));
    }
    return length_ns;
}

/* The scope's entry for the GPU that a call in the graph concerns. NULL too if neither the call nor the host's work
 * before it touches the window. */
static inline const scoped_gpu *gpu_of_call(const replay_changes *changes, uint32_t call)
{
    const run_graph *graph = changes->graph;
    interval window = changes->within->window;
    if (graph->calls->end_ns[call] < window.start_ns || !(graph->call_flags[call] & CALL_IN_GRAPH) ||
        graph->gpu_of_call[call] == NO_ID) {
        return NULL;
    }
    bool is_later =
        graph->calls->start_ns[call] > window.end_ns && graph_host_work(graph, call).start_ns > window.end_ns;
    return is_later ? NULL : scope_gpu(changes->within, graph->gpu_of_call[call]);
}

/* By process: when it was in one of the chosen paths' ranges. */
static set_cursor *range_times(arena *scratch, scope *within, const bool *is_chosen, bool only_without_launches)
{
    profile *capture = within->capture;
    const range_table *ranges = profile_ranges(capture);
    const call_table *calls = profile_calls(capture);
    set_cursor *times = NEW_ARRAY(scratch, set_cursor, profile_process_count(capture) + 1);
    row_list rows = scope_ranges(within);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t range = rows.items[i];
        if (!is_chosen[ranges->path[range]] || ranges->flags[range] & RANGE_UNCLOSED) {
            continue;
        }
        interval span = range_span(ranges, range);
        uint32_t process = profile_thread(capture, ranges->thread[range])->process;
        bool launches = false;
        if (only_without_launches) {
            row_list own = profile_calls_of_thread(capture, calls, ranges->thread[range]);
            size_t at = first_starting_at(calls->start_ns, own.items, own.count, span.start_ns);
            for (; !launches && at < own.count && calls->start_ns[own.items[at]] < span.end_ns; at++) {
                launches = calls->kind[own.items[at]] == CALL_LAUNCH || calls->kind[own.items[at]] == CALL_GRAPH_LAUNCH;
            }
        }
        if (!launches) {
            intervals_append(scratch, &times[process].set, interval_clip(span, within->window));
        }
    }
    return times;
}

/* An operation that goes takes the ordinary cost of its launch with it. */
static void drop_launch(replay_changes *changes, uint32_t index)
{
    const run_graph *graph = changes->graph;
    uint32_t call = graph->launches[index];
    if (call == NO_ID || graph->calls->kind[call] == CALL_GRAPH_LAUNCH) {
        return;
    }
    if (interval_length(graph_host_work(graph, call)) < USUAL_LATENCY_NS) {
        multiply(changes, OF_HOST_WORK, call, 0);
    }
    if (interval_length(graph_call_work(graph, call)) < USUAL_LATENCY_NS) {
        multiply(changes, OF_CALL_WORK, call, 0);
    }
}

/* A kernel that stalls for pages also stalls while the driver handles the fault between two of them. */
static int64_t pauses_between(const set_cursor *stalls, interval work)
{
    const interval *items = stalls->set.items;
    int64_t total_ns = 0;
    for (size_t at = stalls->near + 1; at < stalls->set.count && items[at].start_ns < work.end_ns; at++) {
        int64_t pause_ns = items[at].start_ns - items[at - 1].end_ns;
        total_ns += pause_ns < SHORT_GAP_NS ? pause_ns : 0;
    }
    return total_ns;
}

static void cut_ops(replay_changes *changes, op_list ops, const stretch_change *change, interval_set idle)
{
    set_cursor busy = {change->times};
    set_cursor gaps = {idle};
    bool is_all_idle = intervals_length(idle) == intervals_length(change->times);
    for (size_t i = 0; i < ops.count; i++) {
        const gpu_op *op = ops.items[i];
        uint32_t index = index_of(changes, op);
        bool is_cut = op_is_transfer(op) ? change->cuts_copies : op_is_compute(op) || change->cuts_communication;
        interval work = interval_clip(graph_op_work(changes->graph, index), changes->within->window);
        int64_t part_ns = is_cut && !is_all_idle && interval_length(work) > 0 ? overlap_ns(&busy, work) : 0;
        if (part_ns > 0 && change->are_stalls && op_is_compute(op)) {
            part_ns += pauses_between(&busy, work);
        }
        if (part_ns > 0) {
            multiply(changes, OF_OP_WORK, index, 1 - change->share * (double)part_ns / (double)interval_length(work));
        }
        if (part_ns > 0 && part_ns == interval_length(work) && change->share == 1) {
            drop_launch(changes, index);
        }
        if (idle.count > 0 && overlap_ns(&gaps, (interval){op->start_ns - 1, op->start_ns}) > 0) {
            interval delay = {graph_last_need(changes->graph, index).since_ns, op->start_ns};
            part_ns = delay.start_ns == NO_VALUE ? 0 : overlap_ns(&gaps, delay);
            subtract(changes, OF_OP_DELAY, index, change->share * (double)part_ns, delay);
        }
    }
}

static set_cursor *named_range_times(arena *scratch, scope *within, const char *name)
{
    const range_table *ranges = profile_ranges(within->capture);
    bool *is_chosen = NEW_ARRAY(scratch, bool, ranges->path_count + 1);
    for (size_t path = 0; path < ranges->path_count; path++) {
        is_chosen[path] = text_equal(scope_text(within, ranges->paths[path].label), name);
    }
    return range_times(scratch, within, is_chosen, true);
}

/* The stretches hold only what the GPU waited for, and a fix also takes what ran while it was busy. */
static int64_t with_hidden_part(set_cursor *ranges, interval_set busy, interval work, int64_t exposed_ns, bool is_alone)
{
    int64_t named_ns = overlap_ns(ranges, work);
    int64_t part_ns = exposed_ns;
    set_cursor hidden = {busy};
    for (size_t at = ranges->near; at < ranges->set.count && ranges->set.items[at].start_ns < work.end_ns; at++) {
        part_ns += overlap_ns(&hidden, interval_clip(ranges->set.items[at], work));
    }
    return is_alone && 2 * named_ns >= exposed_ns ? min_i64(part_ns, named_ns) : part_ns;
}

void change_stretches(replay_changes *changes, const stretch_change *by_gpu)
{
    scope *within = changes->within;
    const run_graph *graph = changes->graph;
    arena *scratch = arena_new(changes->memory);
    set_cursor *idle = NEW_ARRAY(scratch, set_cursor, within->gpu_count);
    bool has_idle = false;
    for (size_t gpu = 0; gpu < within->gpu_count; gpu++) {
        if (by_gpu[gpu].times.count > 0) {
            interval_set busy = budget_times(&scope_budgets(within)[gpu], WHEN_BUSY);
            idle[gpu].set = intervals_subtract(scratch, by_gpu[gpu].times, busy);
            has_idle |= idle[gpu].set.count > 0;
            cut_ops(changes, within->gpus[gpu].ops, &by_gpu[gpu], idle[gpu].set);
        }
    }
    set_cursor *named = by_gpu->host_range ? named_range_times(scratch, within, by_gpu->host_range) : NULL;
    for (uint32_t call = 0; has_idle && call < graph->calls->count; call++) {
        const scoped_gpu *gpu = gpu_of_call(changes, call);
        if (!gpu) {
            continue;
        }
        set_cursor *own = &idle[gpu - within->gpus];
        double share = by_gpu[gpu - within->gpus].share;
        interval work = graph_host_work(graph, call);
        int64_t part_ns = overlap_ns(own, work);
        if (named) {
            uint32_t process = profile_thread(within->capture, graph->calls->thread[call])->process;
            interval_set busy = budget_times(&scope_budgets(within)[gpu - within->gpus], WHEN_BUSY);
            part_ns = with_hidden_part(&named[process], busy, work, part_ns, by_gpu->is_range_alone);
        }
        subtract(changes, OF_HOST_WORK, call, share * (double)part_ns, work);
        work = graph_call_work(graph, call);
        subtract(changes, OF_CALL_WORK, call, share * (double)overlap_ns(own, work), work);
    }
    arena_free(scratch);
}

/* In any case, with * for any text; it may fit any part of the name. */
static bool fits(arena *scratch, const char *name, text_list pieces)
{
    const char *rest = text_lower(scratch, name);
    for (size_t i = 0; rest && i < pieces.count; i++) {
        rest = strstr(rest, pieces.items[i]);
        rest = rest ? rest + strlen(pieces.items[i]) : NULL;
    }
    return rest != NULL;
}

static bool is_of_class(const gpu_op *op, const char *name)
{
    if (op->kind == OP_COPY) {
        return text_equal(name, "copies");
    }
    return (op_is_compute(op) && text_equal(name, "compute")) ||
           (op->kind == OP_KERNEL && text_equal(name, kernel_class_name(op->category)));
}

static void scale_host_in(replay_changes *changes, set_cursor *times, double factor)
{
    const run_graph *graph = changes->graph;
    for (uint32_t call = 0; call < graph->calls->count; call++) {
        if (gpu_of_call(changes, call)) {
            set_cursor *own = &times[profile_thread(changes->within->capture, graph->calls->thread[call])->process];
            interval work = graph_host_work(graph, call);
            subtract(changes, OF_HOST_WORK, call, (1 - factor) * (double)overlap_ns(own, work), work);
            work = graph_call_work(graph, call);
            subtract(changes, OF_CALL_WORK, call, (1 - factor) * (double)overlap_ns(own, work), work);
        }
    }
}

static int64_t scale_class(replay_changes *changes, const char *name, double factor)
{
    int64_t count = 0;
    op_list ops = changes->within->ops;
    for (size_t i = 0; i < ops.count; i++) {
        if (is_of_class(ops.items[i], name)) {
            multiply(changes, OF_OP_WORK, index_of(changes, ops.items[i]), factor);
            count++;
        }
    }
    if (text_equal(name, "host")) {
        size_t process_count = profile_process_count(changes->within->capture);
        set_cursor *always = NEW_ARRAY(changes->memory, set_cursor, process_count + 1);
        for (size_t process = 0; process < process_count; process++) {
            intervals_append(changes->memory, &always[process].set, changes->within->window);
        }
        scale_host_in(changes, always, factor);
        count = (int64_t)scope_calls(changes->within).count;
    }
    return count;
}

static int64_t scale_kernels(arena *scratch, replay_changes *changes, text_list pieces, double factor)
{
    key_index names = {.memory = scratch};
    VECTOR(bool) fitting = {0};
    int64_t count = 0;
    op_list ops = changes->within->ops;
    for (size_t i = 0; i < ops.count; i++) {
        uint32_t number = key_index_add(&names, ops.items[i]->name, 0);
        if (number == fitting.count) {
            VECTOR_PUSH(scratch, fitting, fits(scratch, scope_text(changes->within, ops.items[i]->name), pieces));
        }
        if (fitting.items[number]) {
            multiply(changes, OF_OP_WORK, index_of(changes, ops.items[i]), factor);
            count++;
        }
    }
    return count;
}

/* The operations that the ranges launched, and the host's own time in them. With `whole_name`, only that name fits. */
static int64_t scale_ranges(arena *scratch, replay_changes *changes, const char *whole_name, text_list pieces,
                            double factor)
{
    scope *within = changes->within;
    const range_table *ranges = profile_ranges(within->capture);
    bool *is_chosen = NEW_ARRAY(scratch, bool, ranges->path_count + 1);
    bool *is_inside = NEW_ARRAY(scratch, bool, ranges->path_count + 1);
    for (size_t i = 0; i < ranges->path_count; i++) {
        const char *label = scope_text(within, ranges->paths[i].label);
        is_chosen[i] = whole_name ? text_equal_folded(label, whole_name) : fits(scratch, label, pieces);
        is_inside[i] = is_chosen[i] || (ranges->paths[i].parent != NO_ID && is_inside[ranges->paths[i].parent]);
    }
    if (!memchr(is_chosen, true, ranges->path_count)) {
        return 0;
    }
    int64_t count = 0;
    row_list rows = scope_ranges(within);
    for (size_t i = 0; i < rows.count; i++) {
        count += is_chosen[ranges->path[rows.items[i]]];
    }
    bool launched_any = false; /* The host may have left the range before the window began. */
    for (size_t i = 0; i < within->ops.count; i++) {
        range_links links = profile_attribution(within->capture, within->ops.items[i]);
        size_t link = 0;
        while (link < links.count && !is_inside[ranges->path[links.items[link].range]]) {
            link++;
        }
        if (link < links.count) {
            launched_any = true;
            multiply(changes, OF_OP_WORK, index_of(changes, within->ops.items[i]), factor);
        }
    }
    if (count > 0) {
        scale_host_in(changes, range_times(scratch, within, is_chosen, false), factor);
    }
    return max_i64(count, launched_any);
}

scale_match change_scale(replay_changes *changes, const char *pattern, double factor)
{
    static const char *const kinds[] = {"class", "range", "kernel", "range"};
    arena *scratch = arena_new(changes->memory);
    const char *only = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds) && !only; i++) {
        only = text_starts_with(pattern, text_format(scratch, "%s:", kinds[i])) ? kinds[i] : NULL;
    }
    const char *name = text_lower(scratch, only ? pattern + strlen(only) + 1 : pattern);
    text_list pieces = text_split(scratch, name, '*');
    scale_match match = {0};
    for (size_t i = 0; i < COUNT_OF(kinds) && match.matched == 0; i++) {
        if (only && !text_equal(only, kinds[i])) {
            continue;
        }
        if (text_equal(kinds[i], "range")) {
            match.matched = scale_ranges(scratch, changes, i == 1 ? name : NULL, pieces, factor);
        } else {
            match.matched =
                i == 0 ? scale_class(changes, name, factor) : scale_kernels(scratch, changes, pieces, factor);
        }
        match.kind = match.matched > 0 ? kinds[i] : NULL;
    }
    arena_free(scratch);
    return match;
}

static bool crosses_host_link(const gpu_op *op)
{
    return op->kind == OP_COPY && (op->direction == COPY_HOST_TO_DEVICE || op->direction == COPY_DEVICE_TO_HOST);
}

/* That of the capture's large pinned copies, or else what PCIe gave in the GPU's generation. */
double pinned_rate_gbps(const scope *within)
{
    double bytes = 0;
    double time_ns = 0;
    for (size_t i = 0; i < within->ops.count; i++) {
        const gpu_op *op = within->ops.items[i];
        if (crosses_host_link(op) && copy_host_memory(op) == MEMORY_PINNED && op->size_bytes >= LARGE_COPY_BYTES) {
            bytes += (double)op->size_bytes;
            time_ns += (double)op_duration(op);
        }
    }
    int64_t major = within->gpus[0].device->compute_major;
    if (time_ns > 0) {
        return bytes / time_ns;
    }
    return major >= 9 ? 50 : major == 8 ? 24 : 12;
}

static void unblock(replay_changes *changes, uint32_t call)
{
    if (!changes->is_unblocked) {
        changes->is_unblocked = NEW_ARRAY(changes->memory, bool, changes->graph->calls->count);
    }
    changes->is_unblocked[call] = true;
}

static void shorten_to(replay_changes *changes, duration_kind kind, uint32_t index, int64_t was_ns, int64_t most_ns)
{
    if (was_ns > most_ns) {
        multiply(changes, kind, index, (double)most_ns / (double)was_ns);
    }
}

static void pin_copy(replay_changes *changes, uint32_t index, double rate_gbps)
{
    const run_graph *graph = changes->graph;
    const gpu_op *op = &graph->ops->items[index];
    uint32_t call = graph->launches[index];
    int64_t pinned_ns = QUEUED_LATENCY_NS + llround((double)max_i64(0, op->size_bytes) / rate_gbps);
    shorten_to(changes, OF_OP_WORK, index, op_duration(op), pinned_ns);
    if (graph_launched_ns(graph, index) != NO_VALUE) {
        shorten_to(changes, OF_OP_DELAY, index, op->start_ns - graph_last_need(graph, index).since_ns,
                   USUAL_LATENCY_NS);
        shorten_to(changes, OF_CALL_WORK, call, interval_length(graph_call_work(graph, call)), USUAL_LATENCY_NS);
        unblock(changes, call);
    }
}

/* Launches that follow each other closely become one graph. The first after a wait, or after long host work, stays. */
static bool capture_call(replay_changes *changes, uint32_t call, int64_t longest_gap_ns)
{
    const run_graph *graph = changes->graph;
    uint32_t previous = call == NO_ID ? NO_ID : graph->previous_call[call];
    if (previous == NO_ID || (graph->call_flags[previous] | graph->call_flags[call]) & CALL_BLOCKS ||
        graph->calls->kind[call] == CALL_GRAPH_LAUNCH ||
        interval_length(graph_host_work(graph, call)) > longest_gap_ns) {
        return false;
    }
    multiply(changes, OF_HOST_WORK, call, 0);
    if (interval_length(graph_call_work(graph, call)) < SHORT_GAP_NS) {
        multiply(changes, OF_CALL_WORK, call, 0);
    }
    return true;
}

static void capture_launch(replay_changes *changes, uint32_t index, int64_t longest_gap_ns)
{
    const run_graph *graph = changes->graph;
    if (!capture_call(changes, graph->launches[index], longest_gap_ns)) {
        return;
    }
    int64_t since_ns = graph_last_need(graph, index).since_ns;
    int64_t start_ns = graph->ops->items[index].start_ns;
    if (since_ns > start_ns - SHORT_GAP_NS) {
        shorten_to(changes, OF_OP_DELAY, index, start_ns - since_ns, QUEUED_LATENCY_NS);
    }
}

void change_to_graphs(replay_changes *changes, int64_t longest_gap_ns)
{
    for (size_t i = 0; i < changes->within->ops.count; i++) {
        capture_launch(changes, index_of(changes, changes->within->ops.items[i]), longest_gap_ns);
    }
    /* cuBLAS clears zero bytes before many of its kernels, which gives a call and no operation. */
    row_list calls = scope_calls(changes->within);
    for (size_t i = 0; i < calls.count; i++) {
        uint32_t call = calls.items[i];
        if (changes->graph->calls->kind[call] == CALL_MEMSET && gpu_of_call(changes, call)) {
            capture_call(changes, call, longest_gap_ns);
        }
    }
}

void change_by_name(replay_changes *changes, named_change which)
{
    if (which == CHANGE_CUDA_GRAPHS) {
        change_to_graphs(changes, LONG_WAIT_NS);
    }
    changes->ranks_are_free |= which == CHANGE_NO_STRAGGLERS;
    changes->hides_copies |= which == CHANGE_OVERLAP_COPIES;
    changes->hides_communication |= which == CHANGE_OVERLAP_COMMUNICATION;
    double rate_gbps = which == CHANGE_PINNED_COPIES ? pinned_rate_gbps(changes->within) : 0;
    op_list ops = changes->within->ops;
    for (size_t i = 0; i < ops.count; i++) {
        const gpu_op *op = ops.items[i];
        if (which == CHANGE_PINNED_COPIES && crosses_host_link(op) && copy_host_memory(op) == MEMORY_PAGEABLE) {
            pin_copy(changes, index_of(changes, op), rate_gbps);
        } else if (which == CHANGE_FASTER_LINK &&
                   (op_is_communication(op) || (op->kind == OP_COPY && op->direction != COPY_DEVICE_TO_DEVICE))) {
            multiply(changes, OF_OP_WORK, index_of(changes, op), 0.5);
        }
    }
    row_list calls = which == CHANGE_NO_SYNCS ? scope_calls(changes->within) : (row_list){0};
    for (size_t i = 0; i < calls.count; i++) {
        unblock(changes, calls.items[i]);
    }
}
