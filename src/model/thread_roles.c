/* Which threads launch on behalf of their process's main thread, and which go their own way.
 *
 * PyTorch's backward thread feeds the main thread's streams while that one sleeps. A data loader or a second worker
 * runs beside the main thread, so the range that the main thread happens to be in says nothing about its work.
 *
 * If the main thread launches compute itself, a thread goes its own way if it only copies and clears memory. So it
 * does if it makes 90% of its launches in ranges of its own, and either uses the main thread's GPU but none of its
 * compute streams, or makes half of them in ranges during which the main thread launches too. */
#include "model/derive.h"

typedef struct {
    size_t launches;
    size_t in_own_range;
    size_t beside_main; /* Those in a range of its own during which the main thread has launched too. */
    size_t ranges_passed;
    interval outermost; /* Its latest range that lies in no other. */
    int64_t last_launch_ns;
    bool computes;
    bool runs_kernels;
    bool shares_stream; /* It uses a stream on which the main thread computes. */
    bool shares_gpu;
} thread_habits;

static void pass_ranges(const range_table *ranges, uint32_t thread, const uint8_t *flags, thread_habits *habits,
                        int64_t time_ns)
{
    const uint32_t *rows = ranges->by_thread.rows + ranges->by_thread.first[thread];
    size_t count = ranges->by_thread.first[thread + 1] - ranges->by_thread.first[thread];
    for (; habits->ranges_passed < count; habits->ranges_passed++) {
        uint32_t range = rows[habits->ranges_passed];
        if (ranges->start_ns[range] > time_ns) {
            break;
        }
        if (!(flags[range] & RANGE_UNCLOSED) && ranges->end_ns[range] > habits->outermost.end_ns) {
            habits->outermost = range_span(ranges, range);
        }
    }
}

static void note_launches(const profile *capture, const bool *is_launch, const uint8_t *flags, thread_habits *threads)
{
    const call_table *calls = &capture->calls;
    for (size_t call = 0; call < calls->count; call++) {
        uint32_t thread = calls->thread[call];
        uint32_t main_thread = capture->ranges.main_thread[thread];
        if (!is_launch[call] || main_thread == NO_ID) {
            continue;
        }
        thread_habits *habits = &threads[thread];
        habits->launches++;
        habits->last_launch_ns = calls->start_ns[call];
        if (thread != main_thread) {
            pass_ranges(&capture->ranges, thread, flags, habits, calls->start_ns[call]);
            bool is_inside = calls->start_ns[call] < habits->outermost.end_ns;
            habits->in_own_range += is_inside;
            habits->beside_main += is_inside && threads[main_thread].last_launch_ns > habits->outermost.start_ns;
        }
    }
}

static uint32_t launcher_of(const profile *capture, size_t op)
{
    uint32_t call = capture->call_of_op[op];
    return call == NO_ID ? NO_ID : capture->calls.thread[call];
}

static void note_work(const profile *capture, thread_habits *threads, arena *scratch)
{
    const op_table *ops = &capture->ops;
    key_index lanes = {.memory = scratch};
    uint32_t *lane_of_stream = NEW_ARRAY(scratch, uint32_t, ops->stream_count);
    for (size_t i = 0; i < ops->stream_count; i++) {
        lane_of_stream[i] = key_index_add(&lanes, ops->streams[i].gpu, ops->streams[i].process);
    }
    bool *is_main_stream = NEW_ARRAY(scratch, bool, ops->stream_count);
    bool *is_main_lane = NEW_ARRAY(scratch, bool, lanes.keys.count);
    for (size_t op = 0; op < ops->count; op++) {
        uint32_t thread = launcher_of(capture, op);
        if (thread != NO_ID && capture->ranges.main_thread[thread] == thread && op_is_compute(&ops->items[op])) {
            threads[thread].computes = true;
            is_main_stream[ops->items[op].stream] = true;
            is_main_lane[lane_of_stream[ops->items[op].stream]] = true;
        }
    }
    for (size_t op = 0; op < ops->count; op++) {
        uint32_t thread = launcher_of(capture, op);
        if (thread != NO_ID) {
            threads[thread].runs_kernels |= !op_is_transfer(&ops->items[op]);
            threads[thread].shares_stream |= is_main_stream[ops->items[op].stream];
            threads[thread].shares_gpu |= is_main_lane[lane_of_stream[ops->items[op].stream]];
        }
    }
}

static bool goes_its_own_way(const thread_habits *own)
{
    bool has_own_ranges = 10 * own->in_own_range >= 9 * own->launches;
    bool has_own_streams = own->shares_gpu && !own->shares_stream;
    return !own->runs_kernels || (has_own_ranges && (has_own_streams || 2 * own->beside_main >= own->launches));
}

const bool *derive_helper_threads(profile *capture, const bool *is_launch, const uint8_t *flags, arena *scratch)
{
    const range_table *ranges = &capture->ranges;
    bool *helps = NEW_ARRAY(capture->range_memory, bool, ranges->thread_count);
    if (ranges->count == 0) {
        return helps;
    }
    thread_habits *threads = NEW_ARRAY(scratch, thread_habits, ranges->thread_count);
    for (size_t thread = 0; thread < ranges->thread_count; thread++) {
        threads[thread].outermost = (interval){INT64_MIN, INT64_MIN};
        threads[thread].last_launch_ns = INT64_MIN;
    }
    note_launches(capture, is_launch, flags, threads);
    bool has_any = false;
    for (uint32_t thread = 0; thread < ranges->thread_count; thread++) {
        helps[thread] = threads[thread].launches > 0 && ranges->main_thread[thread] != thread;
        has_any |= helps[thread];
    }
    if (has_any) {
        note_work(capture, threads, scratch);
    }
    /* A main thread that computes nothing itself has handed all its work to the others. */
    for (uint32_t thread = 0; thread < ranges->thread_count; thread++) {
        if (helps[thread] && threads[ranges->main_thread[thread]].computes) {
            helps[thread] = !goes_its_own_way(&threads[thread]);
        }
    }
    return helps;
}
