/* One sweep through ranges and launches in time order gives each range its parent, and each launch the ranges that
 * were open. Another core follows a block behind and gives the ranges their paths. */
#include <string.h>

#include "base/threads/task.h"
#include "model/derive.h"
#include "model/nvtx_label.h"

enum {
    /* Per thread. Past these, a launch is not attributed to the further domains or the older start/end ranges. */
    MAX_STACKS = 64,
    MAX_OPEN_START_END = 64,
    RANGES_PER_BLOCK = 32 * 1024,
};

typedef struct {
    uint32_t domain;
    uint32_t top;
    bool inherits; /* Its outermost open range hangs under one of the main thread. */
} range_stack;

typedef struct {
    VECTOR(range_stack) stacks; /* The default domain's is first. */
    VECTOR(uint32_t) start_end;
    bool has_calls;
} thread_state;

typedef struct {
    profile *capture;
    range_table *ranges;
    arena *scratch;
    uint32_t *parent;
    const uint32_t *domain; /* The sweep reads each before its path replaces it. */
    uint8_t *flags;
    thread_state *threads;
    const bool *is_launch; /* By call. */
    size_t next_call;
    uint32_t *first_link;
    VECTOR(range_link) links;
} tree_builder;

typedef struct {
    profile *capture;
    const uint32_t *parent;
    uint32_t *path;
    uint32_t *group_of_label; /* By string id: 1 + the label without a step's number. */
    key_index keys;
    VECTOR(range_path) paths;
} path_builder;

static bool *mark_launches(tree_builder *builder)
{
    const profile *capture = builder->capture;
    bool *is_launch = NEW_ARRAY(builder->scratch, bool, capture->calls.count);
    for (size_t op = 0; op < capture->ops.count; op++) {
        uint32_t call = capture->call_of_op[op];
        if (call != NO_ID) {
            is_launch[call] = true;
        }
    }
    for (size_t call = 0; call < capture->calls.count; call++) {
        builder->threads[capture->calls.thread[call]].has_calls = true;
    }
    return is_launch;
}

static bool has_ranges(const range_table *ranges, uint32_t thread)
{
    return ranges->by_thread.first[thread + 1] > ranges->by_thread.first[thread];
}

/* The thread whose id is the process's. Where none shows (Windows), the first to launch work under ranges: never a
 * data loader, which launches nothing. */
static const uint32_t *find_main_threads(const tree_builder *builder, const bool *is_launch)
{
    profile *capture = builder->capture;
    const range_table *ranges = builder->ranges;
    uint32_t *main_plus_one = NEW_ARRAY(builder->scratch, uint32_t, profile_process_count(capture));
    for (uint32_t thread = 0; thread < ranges->thread_count; thread++) {
        const host_thread *host = profile_thread(capture, thread);
        if (host->tid == profile_process(capture, host->process)->pid &&
            (has_ranges(ranges, thread) || builder->threads[thread].has_calls)) {
            main_plus_one[host->process] = thread + 1;
        }
    }
    const host_thread *hosts = capture->threads.items;
    for (size_t call = 0; call < capture->calls.count; call++) {
        uint32_t thread = capture->calls.thread[call];
        if (is_launch[call] && main_plus_one[hosts[thread].process] == 0 && has_ranges(ranges, thread)) {
            main_plus_one[hosts[thread].process] = thread + 1;
        }
    }
    uint32_t *main_thread = NEW_ARRAY(capture->range_memory, uint32_t, ranges->thread_count);
    for (uint32_t thread = 0; thread < ranges->thread_count; thread++) {
        main_thread[thread] = main_plus_one[hosts[thread].process] - 1;
    }
    return main_thread;
}

static range_stack *find_stack(thread_state *thread, uint32_t domain)
{
    for (size_t i = 0; i < thread->stacks.count; i++) {
        if (thread->stacks.items[i].domain == domain) {
            return &thread->stacks.items[i];
        }
    }
    return NULL;
}

/* Pops what has ended, and returns the innermost range still open. */
static uint32_t open_at(const tree_builder *builder, range_stack *stack, int64_t time_ns)
{
    while (stack->top != NO_ID && builder->ranges->end_ns[stack->top] <= time_ns) {
        stack->top = builder->flags[stack->top] & RANGE_INFERRED_PARENT ? NO_ID : builder->parent[stack->top];
    }
    return stack->top;
}

static thread_state *main_thread_above(const tree_builder *builder, uint32_t thread)
{
    const range_table *ranges = builder->ranges;
    return ranges->helps_main[thread] ? &builder->threads[ranges->main_thread[thread]] : NULL;
}

static uint32_t inherited_parent(const tree_builder *builder, uint32_t range, uint32_t domain)
{
    const range_table *ranges = builder->ranges;
    thread_state *main_thread = main_thread_above(builder, ranges->thread[range]);
    range_stack *stack = main_thread ? find_stack(main_thread, domain) : NULL;
    uint32_t parent = stack ? open_at(builder, stack, ranges->start_ns[range]) : NO_ID;
    while (parent != NO_ID && ranges->end_ns[parent] < ranges->end_ns[range]) {
        parent = builder->parent[parent];
    }
    return parent;
}

static void push_range(tree_builder *builder, uint32_t range, uint32_t domain)
{
    thread_state *thread = &builder->threads[builder->ranges->thread[range]];
    if (thread->stacks.count == 0) {
        VECTOR_PUSH(builder->scratch, thread->stacks, (range_stack){NO_ID, NO_ID, false});
    }
    range_stack *stack = find_stack(thread, domain);
    if (!stack) {
        if (thread->stacks.count == MAX_STACKS) {
            return;
        }
        VECTOR_PUSH(builder->scratch, thread->stacks, (range_stack){domain, NO_ID, false});
        stack = &thread->stacks.items[thread->stacks.count - 1];
    }
    uint32_t parent = open_at(builder, stack, builder->ranges->start_ns[range]);
    if (parent == NO_ID) {
        parent = inherited_parent(builder, range, domain);
        stack->inherits = parent != NO_ID;
        builder->flags[range] |= stack->inherits ? RANGE_INFERRED_PARENT : 0;
    }
    builder->parent[range] = parent;
    stack->top = range;
}

/* Drops the start/end ranges that have ended, and the oldest if there would be no room for another. */
static void prune_start_end(const tree_builder *builder, thread_state *thread, int64_t time_ns, size_t room)
{
    size_t kept = 0;
    for (size_t i = 0; i < thread->start_end.count; i++) {
        if (builder->ranges->end_ns[thread->start_end.items[i]] > time_ns) {
            thread->start_end.items[kept++] = thread->start_end.items[i];
        }
    }
    if (kept + room > MAX_OPEN_START_END) {
        memmove(thread->start_end.items, thread->start_end.items + 1, --kept * sizeof(uint32_t));
    }
    thread->start_end.count = kept;
}

/* Replaces each range's domain by its path. */
static void assign_paths(path_builder *builder, size_t first, size_t end)
{
    profile *capture = builder->capture;
    const uint32_t *labels = capture->ranges.label;
    for (size_t range = first; range < end; range++) {
        uint32_t *group = &builder->group_of_label[labels[range]];
        if (*group == 0) {
            const char *label = profile_text(capture, labels[range]);
            int64_t number = 0;
            *group = 1 + string_pool_add(capture->strings, label, nvtx_split_step_number(label, &number));
        }
        uint32_t domain = builder->path[range];
        uint32_t parent = builder->parent[range] == NO_ID ? NO_ID : builder->path[builder->parent[range]];
        builder->path[range] = key_index_add(&builder->keys, pack_ids(parent, *group - 1), domain);
        if (builder->path[range] == builder->paths.count) {
            uint32_t depth = parent == NO_ID ? 0 : builder->paths.items[parent].depth + 1;
            VECTOR_PUSH(capture->range_memory, builder->paths, (range_path){parent, *group - 1, domain, depth});
        }
    }
}

static void enter_range(tree_builder *builder, uint32_t range)
{
    builder->parent[range] = NO_ID;
    if (builder->flags[range] & RANGE_START_END) {
        thread_state *thread = &builder->threads[builder->ranges->thread[range]];
        prune_start_end(builder, thread, builder->ranges->start_ns[range], 1);
        VECTOR_PUSH(builder->scratch, thread->start_end, range);
    } else if (!(builder->flags[range] & RANGE_MARK)) {
        push_range(builder, range, builder->domain[range]);
    }
}

/* Links a launch to a thread's open ranges. With `launcher` set, `thread` is its main thread, and stacks that the
 * launcher's own ranges already hang under are left out. */
static void link_open_ranges(tree_builder *builder, thread_state *thread, thread_state *launcher, int64_t time_ns)
{
    arena *memory = builder->capture->range_memory;
    for (size_t i = 0; i < thread->stacks.count; i++) {
        uint32_t open = open_at(builder, &thread->stacks.items[i], time_ns);
        const range_stack *own = launcher ? find_stack(launcher, thread->stacks.items[i].domain) : NULL;
        if (open != NO_ID && !(own && own->top != NO_ID && own->inherits)) {
            VECTOR_PUSH(memory, builder->links, (range_link){open & INT32_MAX, launcher != NULL});
        }
    }
    prune_start_end(builder, thread, time_ns, 0);
    for (size_t i = thread->start_end.count; i-- > 0;) {
        VECTOR_PUSH(memory, builder->links, (range_link){thread->start_end.items[i] & INT32_MAX, launcher != NULL});
    }
}

static void attribute_launch(tree_builder *builder, size_t call)
{
    const call_table *calls = &builder->capture->calls;
    thread_state *thread = &builder->threads[calls->thread[call]];
    link_open_ranges(builder, thread, NULL, calls->start_ns[call]);
    thread_state *main_thread = main_thread_above(builder, calls->thread[call]);
    if (main_thread) {
        link_open_ranges(builder, main_thread, thread, calls->start_ns[call]);
    }
    if (builder->links.count >= NO_ID / 2) {
        fail(FAULT_INPUT, "%s links launches to more NVTX ranges than nsift's limit", builder->capture->path);
    }
}

static void attribute_calls_before(tree_builder *builder, int64_t time_ns)
{
    const call_table *calls = &builder->capture->calls;
    size_t call = builder->next_call;
    for (; call < calls->count && calls->start_ns[call] < time_ns; call++) {
        if (builder->is_launch[call]) {
            attribute_launch(builder, call);
        }
        builder->first_link[call + 1] = (uint32_t)builder->links.count;
    }
    builder->next_call = call;
}

typedef struct {
    tree_builder *tree;
    path_builder *paths;
    size_t first; /* Of the block to sweep. */
} block_job;

/* Each side works on a copy of its state, so that the two cores do not share a cache line. */
static void advance_block(void *context, size_t side, unsigned worker)
{
    (void)worker;
    const block_job *job = context;
    if (side == 0) {
        tree_builder tree = *job->tree;
        const range_table *ranges = tree.ranges;
        for (size_t range = job->first; range < min_size(job->first + RANGES_PER_BLOCK, ranges->count); range++) {
            attribute_calls_before(&tree, ranges->start_ns[range]);
            enter_range(&tree, (uint32_t)range);
        }
        *job->tree = tree;
    } else {
        path_builder paths = *job->paths;
        assign_paths(&paths, job->first - RANGES_PER_BLOCK, job->first);
        *job->paths = paths;
    }
}

void derive_range_tree(profile *capture, uint32_t *domain, uint8_t *flags, arena *scratch)
{
    range_table *ranges = &capture->ranges;
    tree_builder tree = {
        .capture = capture,
        .ranges = ranges,
        .scratch = scratch,
        .parent = UNSET_ARRAY(capture->range_memory, uint32_t, ranges->count),
        .domain = domain,
        .threads = NEW_ARRAY(scratch, thread_state, ranges->thread_count),
        .first_link = UNSET_ARRAY(capture->range_memory, uint32_t, capture->calls.count + 1),
    };
    tree.flags = flags;
    tree.first_link[0] = 0;
    tree.is_launch = mark_launches(&tree);
    ranges->main_thread = find_main_threads(&tree, tree.is_launch);
    ranges->helps_main = derive_helper_threads(capture, tree.is_launch, flags, scratch);
    path_builder paths = {capture,
                          tree.parent,
                          NULL,
                          NEW_ARRAY(scratch, uint32_t, string_pool_count(capture->strings)),
                          {.memory = scratch}};
    paths.path = domain;

    block_job job = {&tree, &paths, 0};
    for (; job.first < ranges->count; job.first += RANGES_PER_BLOCK) {
        task_progress("Indexing NVTX ranges", job.first, ranges->count);
        parallel_for(NULL, job.first > 0 ? 2 : 1, advance_block, &job);
    }
    attribute_calls_before(&tree, INT64_MAX);
    assign_paths(&paths, job.first - min_size(job.first, RANGES_PER_BLOCK), ranges->count);
    ranges->parent = tree.parent;
    ranges->path = paths.path;
    ranges->paths = paths.paths.items;
    ranges->path_count = paths.paths.count;
    VECTOR_FIT(capture->range_memory, tree.links);
    capture->attribution = (call_attribution){tree.first_link, tree.links.items};
}
