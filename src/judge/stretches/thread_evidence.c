/* Reads a thread's ranges, OS calls and stacks. Names are matched once for each text. */
#include "judge/stretches/thread_evidence.h"

#include <string.h>

#include "analysis/host/host_activity.h"
#include "analysis/operators/source_time.h"
#include "analysis/scope/scope_lookup.h"
#include "base/text/regex.h"

/* Functions, libraries and Python frames. None may also wrap the running of code that is ready, as torch/_dynamo's
 * eval_frame.py does; and a bare "checkpoint" may be the recomputing of activations. */
static const char *const task_patterns[TASK_COUNT] = {
    [TASK_LOADING] =
        "DataLoader|dataloader\\.py|IteratorGetNext|tensorflow::data::|^dali::|^H5Dread|^cv::im(?:read|decode)|"
        "^(?:jpeg|png)_read|^Imaging\\w*(?:Decode|Resample)|^sf_read|^parquet::.*Read",
    [TASK_COMPILING] = "nvrtc|nvJitLink|ptxjitcompiler|libnvidia-nvvm|libtriton|^(?:llvm|mlir)::|^xla::[\\w:]*Compile|"
                       "convert_frame\\.py|^make_(?:llir|ptx|cubin)$|^i?jl_(?:compile|type_infer)",
    [TASK_AUTOTUNING] = "^cudnnFind|^xla::[\\w:]*Autotun|^do_bench",
    [TASK_COLLECTING_GARBAGE] =
        "^gc_collect|^_?PyGC_Collect|^collect_with_callback|^deduce_unreachable|^_?i?jl_gc_collect",
    [TASK_SAVING] = "PyTorchStreamWriter|^H5Dwrite|^cv::imwrite|"
                    "(?i:^(?:save|saving|ckpt)(?![a-z]|_for_backward)|save_?(?:checkpoint|model))",
    [TASK_VIDEO] = "nvcuvid|libnvidia-encode|nvEncodeAPI|^cuvid|^[nN]vEnc[A-Z]",
    [TASK_GRAPHICS] = "libGLX_nvidia|libnvidia-e?glcore|nvoglv|SwapBuffers|^vkQueuePresent|^vkWaitForFences",
};

static const char *const child_calls[] = {"system", "popen",  "pclose", "wait", "waitpid",
                                          "wait3",  "waitid", "wait4",  "fork", "posix_spawn"};

/* Frames that are on every stack, and so name nothing. */
static const char *const plumbing_modules[] = {"libcuda", "libcupti", "libToolsInjection", "nvcuda",
                                               "cudart",  "cupti",    "ToolsInjection",    "[",
                                               "libc.",   "libc-",    "libpthread",        "ntdll"};

struct evidence_reader {
    arena *scratch;
    scope *within;
    regex *patterns[TASK_COUNT];
    uint8_t *task_of_text; /* Plus one. */
    const event_stacks *os_stacks;
    const event_tables *events;
    VECTOR(uint32_t) samples; /* By thread and time. */
    int64_t period_ns;        /* Between the samples of a running thread; 0 without samples. */
};

void tally_code(code_tally *tally, named_code code)
{
    if (!code.name) {
        return;
    }
    uint64_t hash = 0;
    for (const char *at = code.name; *at; at++) {
        hash = hash_mix(hash, (unsigned char)*at);
    }
    uint32_t number = key_index_add(&tally->names, hash, code.kind);
    if (number == tally->times_ns.count) {
        VECTOR_PUSH(tally->names.memory, tally->times_ns, 0);
    }
    code.time_ns = tally->times_ns.items[number] += code.time_ns;
    tally->most = code.time_ns > tally->most.time_ns ? code : tally->most;
}

row_list calls_during(const scope *within, const call_table *calls, uint32_t thread, interval span)
{
    row_list own = scope_calls_of_thread(within, calls, thread);
    size_t first = first_starting_at(calls->start_ns, own.items, own.count, span.start_ns);
    size_t end = first_starting_at(calls->start_ns, own.items, own.count, span.end_ns);
    first -= first > 0 && calls->end_ns[own.items[first - 1]] > span.start_ns;
    return end > first ? (row_list){own.items + first, end - first} : (row_list){0};
}

static void index_samples(evidence_reader *reader)
{
    const sample_events *samples = &reader->events->samples;
    VECTOR(keyed_row) order = {0};
    for (uint32_t row = 0; row < samples->count; row++) {
        if (times_are_valid(samples->time_ns[row], samples->time_ns[row])) {
            VECTOR_PUSH(reader->scratch, order, (keyed_row){samples->time_ns[row], row});
        }
    }
    sort_keyed_rows(reader->scratch, order.items, order.count);
    for (size_t i = 0; i < order.count; i++) {
        order.items[i].key = samples->thread[order.items[i].row];
    }
    sort_keyed_rows(reader->scratch, order.items, order.count);
    for (size_t i = 0; i < order.count; i++) {
        VECTOR_PUSH(reader->scratch, reader->samples, order.items[i].row);
    }
    const uint32_t *rows = reader->samples.items;
    VECTOR(int64_t) pauses = {0};
    for (size_t i = 1; i < reader->samples.count; i++) {
        if (samples->thread[rows[i]] == samples->thread[rows[i - 1]] && samples->is_running[rows[i]] &&
            samples->is_running[rows[i - 1]]) {
            VECTOR_PUSH(reader->scratch, pauses, samples->time_ns[rows[i]] - samples->time_ns[rows[i - 1]]);
        }
    }
    reader->period_ns = pauses.count > 0 ? select_rank(pauses.items, pauses.count, pauses.count / 2) : 0;
}

evidence_reader *evidence_reader_new(arena *scratch, scope *within, bool reads_stacks)
{
    static const event_stacks no_stacks;
    evidence_reader *reader = NEW(scratch, evidence_reader);
    *reader = (evidence_reader){scratch, within, .os_stacks = &no_stacks};
    if (reads_stacks) {
        reader->events =
            scope_events(within, NEED_SAMPLES | NEED_SAMPLE_STACKS | NEED_OS_CALL_STACKS | NEED_RANGE_STACKS);
        reader->os_stacks = profile_os_call_stacks(within->capture);
        index_samples(reader);
    }
    reader->task_of_text = NEW_ARRAY(scratch, uint8_t, scope_text_count(within) + 1);
    for (host_task task = TASK_LOADING; task < TASK_COUNT; task++) {
        reader->patterns[task] = regex_new(scratch, task_patterns[task], false, "a function's name");
    }
    return reader;
}

static host_task task_of_text(evidence_reader *reader, uint32_t id, bool is_path)
{
    if (id == NO_ID) {
        return TASK_UNKNOWN;
    }
    if (reader->task_of_text[id] == 0) {
        const char *text = scope_text(reader->within, id);
        host_task task = TASK_COUNT - 1;
        while (task > TASK_UNKNOWN && !regex_search(reader->patterns[task], is_path ? stack_module_name(text) : text)) {
            task--;
        }
        reader->task_of_text[id] = (uint8_t)(task + 1);
    }
    return (host_task)(reader->task_of_text[id] - 1);
}

static bool is_plumbing(const scope *within, const stack_frame *frame)
{
    const char *module = stack_module_name(scope_text(within, frame->module));
    for (size_t i = 0; module && i < COUNT_OF(plumbing_modules); i++) {
        if (text_starts_with(module, plumbing_modules[i])) {
            return true;
        }
    }
    const char *function = scope_text(within, frame->function);
    return function ? text_starts_with(function, "cuda") : !module;
}

static const char *frame_name(const scope *within, const stack_frame *frame)
{
    return frame->function != NO_ID ? scope_text(within, frame->function)
                                    : stack_module_name(scope_text(within, frame->module));
}

static const char *innermost_code(const scope *within, const event_stacks *stacks, uint32_t node)
{
    for (; node != NO_ID; node = stacks->nodes[node].caller) {
        const stack_frame *frame = &stacks->frames[stacks->nodes[node].frame];
        if (!is_plumbing(within, frame)) {
            return frame_name(within, frame);
        }
    }
    return NULL;
}

const char *caller_of_call(const scope *within, uint32_t call)
{
    const event_stacks *stacks = profile_call_stacks(within->capture);
    return innermost_code(within, stacks, stack_of(stacks, call));
}

typedef struct {
    named_code by_task[TASK_COUNT];
} task_votes;

/* The outermost frame with a task decides: a compiler may collect garbage, and a loader may decode video. */
static host_task vote_by_stack(evidence_reader *reader, task_votes *votes, const event_stacks *stacks, uint32_t node,
                               int64_t time_ns)
{
    host_task task = TASK_UNKNOWN;
    const stack_frame *telling = NULL;
    for (; node != NO_ID; node = stacks->nodes[node].caller) {
        const stack_frame *frame = &stacks->frames[stacks->nodes[node].frame];
        host_task own = task_of_text(reader, frame->function, false);
        own = own == TASK_UNKNOWN ? task_of_text(reader, frame->module, true) : own;
        if (own != TASK_UNKNOWN) {
            task = own;
            telling = frame;
        }
    }
    if (telling) {
        votes->by_task[task] =
            (named_code){CULPRIT_FUNCTION, frame_name(reader->within, telling), votes->by_task[task].time_ns + time_ns};
    }
    return task;
}

static void count_votes(const task_votes *votes, interval span, thread_evidence *seen)
{
    for (host_task task = TASK_LOADING; task < TASK_COUNT && seen->task == TASK_UNKNOWN; task++) {
        if (2 * votes->by_task[task].time_ns > interval_length(span)) {
            seen->task = task;
            seen->task_code = votes->by_task[task];
        }
    }
}

static void read_ranges(evidence_reader *reader, uint32_t thread, interval span, thread_evidence *seen)
{
    const range_table *ranges = scope_range_table(reader->within);
    seen->range = ranges->count > 0 ? range_covering(ranges, thread, span) : NO_ID;
    for (uint32_t range = seen->range; range != NO_ID; range = ranges->parent[range]) {
        uint32_t label = ranges->paths[ranges->path[range]].label;
        bool collects = scope_path_meanings(reader->within)[ranges->path[range]] & MEANS_GARBAGE_COLLECTION;
        host_task task = collects ? TASK_COLLECTING_GARBAGE : task_of_text(reader, label, false);
        if (task != TASK_UNKNOWN) {
            seen->task = task;
            seen->task_code = (named_code){CULPRIT_RANGE, scope_text(reader->within, label), interval_length(span)};
        }
    }
}

bool is_child_call(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(child_calls); i++) {
        if (text_equal(name, child_calls[i])) {
            return true;
        }
    }
    return false;
}

/* Returns the time in sleeps and writes. */
static int64_t read_os_calls(evidence_reader *reader, arena *scratch, uint32_t thread, interval span,
                             thread_evidence *seen)
{
    const call_table *calls = scope_os_call_table(reader->within);
    row_list rows = calls_during(reader->within, calls, thread, span);
    code_tally by_name = {.names.memory = scratch};
    task_votes votes = {0};
    int64_t blocked_ns = 0;
    int64_t aside_ns = 0;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t call = rows.items[i];
        named_code own = {CULPRIT_CALL, scope_text(reader->within, calls->name[call]),
                          interval_length(interval_clip(call_span(calls, call), span))};
        tally_code(&by_name, own);
        vote_by_stack(reader, &votes, reader->os_stacks, stack_of(reader->os_stacks, call), own.time_ns);
        if (is_child_call(own.name)) {
            seen->child_wait = own.time_ns > seen->child_wait.time_ns ? own : seen->child_wait;
            aside_ns += own.time_ns;
        } else if (strstr(own.name, "sleep") || strstr(own.name, "write") || strstr(own.name, "sync")) {
            aside_ns += own.time_ns;
        } else if (calls->kind[call] == CALL_OS_WAIT || calls->kind[call] == CALL_OS_IO) {
            blocked_ns += own.time_ns;
        }
    }
    seen->os_call = by_name.most;
    seen->is_blocked = 2 * blocked_ns > interval_length(span);
    count_votes(&votes, span, seen);
    return aside_ns;
}

static size_t first_sample(const evidence_reader *reader, int64_t thread, int64_t time_ns)
{
    const sample_events *samples = &reader->events->samples;
    size_t low = 0;
    for (size_t high = reader->samples.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint32_t row = reader->samples.items[middle];
        if (samples->thread[row] < thread || (samples->thread[row] == thread && samples->time_ns[row] < time_ns)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A sample stands for the time until the next; that of a running thread, for a few periods at most.
 * Returns the time off the CPU, or 0 if this thread was never sampled. */
static int64_t read_samples(evidence_reader *reader, arena *scratch, int64_t thread, interval span,
                            thread_evidence *seen)
{
    const sample_events *samples = &reader->events->samples;
    const event_stacks *stacks = &reader->events->sample_stacks;
    const uint32_t *rows = reader->samples.items;
    code_tally by_name = {.names.memory = scratch};
    task_votes votes = {0};
    /* Sampling by cycles slows down several times over in code that waits for memory. */
    int64_t longest_ns = 8 * min_i64(reader->period_ns, INT64_MAX / 16);
    int64_t running_ns = 0;
    size_t end = first_sample(reader, thread, span.end_ns);
    for (size_t i = first_sample(reader, thread, span.start_ns); i < end; i++) {
        int64_t time_ns = (i + 1 < end ? samples->time_ns[rows[i + 1]] : span.end_ns) - samples->time_ns[rows[i]];
        uint32_t stack = stack_of(stacks, rows[i]);
        if (samples->is_running[rows[i]]) {
            time_ns = min_i64(time_ns, longest_ns);
            running_ns += time_ns;
            tally_code(&by_name,
                       (named_code){CULPRIT_FUNCTION, innermost_code(reader->within, stacks, stack), time_ns});
        }
        vote_by_stack(reader, &votes, stacks, stack, time_ns);
    }
    seen->function = by_name.most;
    count_votes(&votes, span, seen);
    bool was_sampled = first_sample(reader, thread, INT64_MIN) < first_sample(reader, thread, INT64_MAX);
    return was_sampled && interval_length(span) > 2 * longest_ns ? interval_length(span) - running_ns : 0;
}

typedef struct {
    const uint32_t *rows; /* All of the thread's ranges; NULL if it has none, or no stacks were recorded. */
    size_t first;
    size_t end;
} range_rows;

/* The thread's ranges that start in the span. */
static range_rows stacked_ranges_in(const evidence_reader *reader, uint32_t thread, interval span)
{
    const range_table *ranges = scope_range_table(reader->within);
    if (!reader->events->range_stacks.of_event || thread >= ranges->thread_count) {
        return (range_rows){0};
    }
    const uint32_t *rows = ranges->by_thread.rows + ranges->by_thread.first[thread];
    size_t count = ranges->by_thread.first[thread + 1] - ranges->by_thread.first[thread];
    return (range_rows){rows, first_starting_at(ranges->start_ns, rows, count, span.start_ns),
                        first_starting_at(ranges->start_ns, rows, count, span.end_ns)};
}

/* The Python stack of each operator serves as a sample. It speaks for the time to the next only if both have a task. */
static void read_operator_stacks(evidence_reader *reader, uint32_t thread, interval span, thread_evidence *seen)
{
    const range_table *ranges = scope_range_table(reader->within);
    const event_stacks *stacks = &reader->events->range_stacks;
    range_rows found = stacked_ranges_in(reader, thread, span);
    const uint32_t *rows = found.rows;
    if (!rows) {
        return;
    }
    task_votes votes = {0};
    host_task earlier = TASK_UNKNOWN;
    for (size_t i = found.first; i < found.end; i++) {
        uint32_t stack = stack_of(stacks, ranges->source_row[rows[i]]);
        int64_t time_ns = earlier == TASK_UNKNOWN ? 0 : ranges->start_ns[rows[i]] - ranges->start_ns[rows[i - 1]];
        earlier = vote_by_stack(reader, &votes, stacks, stack, time_ns);
    }
    count_votes(&votes, span, seen);
}

/* The innermost function of the program's own files, or else of all. Outside any function, the line. */
static const char *python_function(const evidence_reader *reader, const event_stacks *stacks, uint32_t node)
{
    const stack_frame *own = source_own_frame(reader->within, (source_place){stacks, node}, (text_list){0});
    const char *name = frame_name(reader->within, own ? own : &stacks->frames[stacks->nodes[node].frame]);
    return own && text_equal(name, "<module>") ? source_frame_text(reader->within, reader->within->memory, own) : name;
}

/* Python samples are marks with a stack. They name the program's own function, where native ones show the interpreter.
 */
static void read_python_samples(evidence_reader *reader, arena *scratch, uint32_t thread, interval span,
                                thread_evidence *seen)
{
    const range_table *ranges = scope_range_table(reader->within);
    const event_stacks *stacks = &reader->events->range_stacks;
    range_rows found = stacked_ranges_in(reader, thread, span);
    const uint32_t *rows = found.rows;
    if (!rows) {
        return;
    }
    code_tally by_name = {.names.memory = scratch};
    task_votes votes = {0};
    int64_t until_ns = span.end_ns;
    for (size_t i = found.end; i-- > found.first;) {
        uint32_t stack = stack_of(stacks, ranges->source_row[rows[i]]);
        if (stack != NO_ID) {
            int64_t time_ns = until_ns - ranges->start_ns[rows[i]];
            until_ns = ranges->start_ns[rows[i]];
            vote_by_stack(reader, &votes, stacks, stack, time_ns);
            tally_code(&by_name, (named_code){CULPRIT_FUNCTION, python_function(reader, stacks, stack), time_ns});
        }
    }
    seen->function = by_name.most.name ? by_name.most : seen->function;
    count_votes(&votes, span, seen);
}

thread_evidence evidence_during(evidence_reader *reader, uint32_t thread, interval span)
{
    thread_evidence seen = {0};
    arena *scratch = arena_new(reader->scratch);
    read_ranges(reader, thread, span, &seen);
    int64_t aside_ns = read_os_calls(reader, scratch, thread, span, &seen);
    bool has_operator_stacks = profile_loader_of(reader->within->capture)->records_stacks;
    if (reader->events && has_operator_stacks) {
        read_operator_stacks(reader, thread, span, &seen);
    }
    if (reader->period_ns > 0) {
        int64_t off_ns = read_samples(reader, scratch, scope_thread(reader->within, thread)->global_id, span, &seen);
        seen.is_blocked |= 2 * (off_ns - aside_ns) > interval_length(span);
    }
    if (reader->events && !has_operator_stacks) {
        read_python_samples(reader, scratch, thread, span, &seen);
    }
    arena_free(scratch);
    return seen;
}
