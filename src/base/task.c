/* The per-thread task, and the parallel loop that carries it to workers. */
#include "base/task.h"

#include <stdint.h>

#include "os/thread.h"

enum {
    MAX_WORKERS = 64
};

static _Thread_local task *current;
static _Thread_local bool inside_parallel_loop;

bool task_run(task *request, void (*body)(void *context), void *context, error *caught)
{
    task *outer = current;
    current = request;
    bool succeeded = guard(body, context, caught);
    current = outer;
    return succeeded;
}

task *task_current(void)
{
    return current;
}

bool task_is_cancelled(void)
{
    return current && atomic_load_explicit(&current->cancelled, memory_order_relaxed);
}

void task_check(void)
{
    if (task_is_cancelled()) {
        fail(FAULT_CANCELLED, "cancelled");
    }
}

void task_progress(const char *activity, size_t done, size_t total)
{
    task_check();
    if (current && current->on_progress && activity && !inside_parallel_loop) {
        current->on_progress(current->listener, activity, done, total);
    }
}

unsigned task_threads(void)
{
    if (inside_parallel_loop) {
        return 1;
    }
    unsigned threads = current && current->threads ? current->threads : os_core_count();
    return threads < MAX_WORKERS ? threads : MAX_WORKERS;
}

typedef struct {
    const char *activity;
    size_t count;
    void (*body)(void *context, size_t index, unsigned worker);
    void *context;
    task *request;
    atomic_size_t next_index;
    atomic_bool failed;
} parallel_loop;

typedef struct {
    parallel_loop *loop;
    unsigned number;
    size_t index;
    error caught;
    os_thread *thread;
} loop_worker;

static void take_indices(void *context)
{
    loop_worker *worker = context;
    parallel_loop *loop = worker->loop;
    while (!atomic_load(&loop->failed)) {
        worker->index = atomic_fetch_add(&loop->next_index, 1);
        if (worker->index >= loop->count) {
            return;
        }
        task_check();
        if (loop->activity && current && current->on_progress) {
            current->on_progress(current->listener, loop->activity, worker->index, loop->count);
        }
        loop->body(loop->context, worker->index, worker->number);
    }
}

static void run_worker(void *context)
{
    loop_worker *worker = context;
    inside_parallel_loop = true;
    if (!task_run(worker->loop->request, take_indices, worker, &worker->caught)) {
        atomic_store(&worker->loop->failed, true);
    }
    inside_parallel_loop = false;
}

void parallel_for(const char *activity, size_t count, void (*body)(void *context, size_t index, unsigned worker),
                  void *context)
{
    size_t worker_count = task_threads() < count ? task_threads() : count;
    if (worker_count <= 1) {
        for (size_t index = 0; index < count; index++) {
            task_progress(activity, index, count);
            body(context, index, 0);
        }
        return;
    }
    parallel_loop loop = {.activity = activity, .count = count, .body = body, .context = context, .request = current};
    loop_worker workers[MAX_WORKERS];
    for (unsigned number = 0; number < worker_count; number++) {
        workers[number] = (loop_worker){.loop = &loop, .number = number};
        /* If a thread cannot start, the others take its indices. */
        workers[number].thread = number == 0 ? NULL : os_thread_start(run_worker, &workers[number]);
    }
    run_worker(&workers[0]);
    const loop_worker *first_failed = NULL;
    for (unsigned number = 0; number < worker_count; number++) {
        os_thread_join(workers[number].thread);
        if (workers[number].caught.kind != FAULT_NONE &&
            (!first_failed || workers[number].index < first_failed->index)) {
            first_failed = &workers[number];
        }
    }
    if (first_failed) {
        fail_again(&first_failed->caught);
    }
}

typedef struct {
    size_t count;
    void (*body)(void *context, size_t first, size_t end);
    void *context;
} span_loop;

static void run_span(void *context, size_t span, unsigned worker)
{
    (void)worker;
    const span_loop *loop = context;
    size_t first = span * ROWS_PER_SPAN;
    loop->body(loop->context, first, loop->count - first < ROWS_PER_SPAN ? loop->count : first + ROWS_PER_SPAN);
}

void parallel_spans(size_t count, void (*body)(void *context, size_t first, size_t end), void *context)
{
    span_loop loop = {count, body, context};
    parallel_for(NULL, span_count(count), run_span, &loop);
}
