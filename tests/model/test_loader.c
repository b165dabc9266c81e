/* A format that has nothing of NVIDIA's fills the model, and skills answer from it. */
#include "seeded.h"

#include <string.h>

#include "analysis/skills/gpu/top_kernels.h"
#include "judge/answer.h"

/* Its ids are laid out unlike NVIDIA's, and its thread's number needs more than 24 bits. */
#define PROCESS (INT64_C(7) << 32)
#define THREAD (PROCESS + 3000000000)
#define COLUMN(type, ...) arena_copy(asked->scratch, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static uint32_t text(const load_request *asked, const char *words)
{
    return string_pool_add(asked->strings, words, strlen(words));
}

/* Out of order, and the last ends before it starts. */
static void load_ops(void *context, const load_request *asked, op_events by_kind[OP_KIND_COUNT])
{
    (void)context;
    uint32_t name = text(asked, "gemm");
    by_kind[OP_KERNEL] = (op_events){
        .count = 3,
        .start_ns = COLUMN(int64_t, 5000000, 1000000, 9000000),
        .end_ns = COLUMN(int64_t, 8000000, 2000000, 8000000),
        .process = COLUMN(int64_t, PROCESS, PROCESS, PROCESS),
        .correlation = COLUMN(int64_t, 2, 1, 3),
        .device = COLUMN(uint32_t, 0, 0, 0),
        .context = COLUMN(uint32_t, NO_ID, NO_ID, NO_ID),
        .stream = COLUMN(uint32_t, 7, 7, 7),
        .name = COLUMN(uint32_t, name, name, name),
        .short_name = COLUMN(uint32_t, NO_ID, NO_ID, NO_ID),
    };
}

static call_events load_calls(void *context, const load_request *asked)
{
    (void)context;
    if (!(asked->needs & (NEED_CALLS | NEED_CALL_STACKS))) {
        return (call_events){0};
    }
    uint32_t name = text(asked, "cudaLaunchKernel");
    stack_builder builder = stack_builder_new(asked->scratch);
    uint32_t outer = stack_builder_call(&builder, NO_ID, (stack_frame){text(asked, "main"), text(asked, "run.py"), 9});
    uint32_t inner = stack_builder_call(&builder, outer, (stack_frame){text(asked, "f"), text(asked, "net.py"), 42});
    return (call_events){
        .count = 2,
        .start_ns = COLUMN(int64_t, 4000000, 500000),
        .end_ns = COLUMN(int64_t, 4100000, 600000),
        .thread = COLUMN(int64_t, THREAD, THREAD),
        .name = COLUMN(uint32_t, name, name),
        .correlation = COLUMN(int64_t, 2, 1),
        .stacks = stack_builder_finish(&builder, asked->memory, COLUMN(uint32_t, inner, NO_ID)),
    };
}

static range_events load_ranges(void *context, const load_request *asked)
{
    (void)context;
    return (range_events){1,
                          COLUMN(int64_t, 3900000),
                          COLUMN(int64_t, 4200000),
                          COLUMN(int64_t, THREAD),
                          COLUMN(uint32_t, text(asked, "aten::mm")),
                          COLUMN(uint32_t, NO_ID),
                          COLUMN(uint8_t, 0)};
}

static void load_events(void *context, const load_request *asked, event_tables *events)
{
    (void)context;
    if (asked->needs & NEED_OP_ARGUMENTS) {
        VECTOR_PUSH(asked->memory, events->op_arguments[OP_KERNEL], (event_argument){0, ARG_INT, "size", .number = 64});
    }
}

static host_identity identify(const void *context, int64_t global_id)
{
    (void)context;
    return (host_identity){global_id >> 32 << 32, 0, (uint32_t)(global_id >> 32), (uint32_t)global_id};
}

static void describe_gpu(void *context, int64_t process, uint32_t number, gpu_device *device)
{
    (void)context;
    (void)process;
    device->machine_index = number;
}

static void describe(void *context, value *facts)
{
    (void)context;
    value_set_text(facts, "format", "Made-up trace");
    value_set_int(facts, "size_bytes", 1);
}

static void list_tables(void *context, value *tables)
{
    (void)context;
    (void)tables;
}

static profile *made_up_profile(arena *memory)
{
    profile_loader loader = {NULL,     load_ops,     load_calls, load_ranges, load_events,
                             identify, describe_gpu, describe,   list_tables};
    return profile_new(memory, "made-up", loader, (text_list){0});
}

static void skills_answer_from_any_format(void **state)
{
    (void)state;
    arena *memory = arena_new(NULL);
    profile *capture = made_up_profile(memory);
    const skill_result *result = skill_compute(memory, &top_kernels_skill, scope_new(memory, capture, NULL), NULL);
    assert_int_equal(result->rows.count, 1);
    const top_kernels_row *row = result->rows.items[0];
    assert_int_equal(row->invocations, 2);
    assert_true(row->total_ms == 3 + 1);
    assert_int_equal(profile_ops(capture)->rejected, 1);
    const host_thread *thread = profile_thread(capture, profile_calls(capture)->thread[0]);
    assert_int_equal(thread->tid, 3000000000);
    assert_int_equal(profile_process(capture, thread->process)->pid, 7);
    arena_free(memory);
}

static void any_format_is_diagnosed(void **state)
{
    (void)state;
    arena *memory = arena_new(NULL);
    const value *answer = answer_diagnosis(memory, scope_new(memory, made_up_profile(memory), NULL), 0);
    assert_non_null(value_get_text(value_get(answer, "primary"), "title"));
    arena_free(memory);
}

static void details_follow_their_events_into_time_order(void **state)
{
    (void)state;
    arena *memory = arena_new(NULL);
    profile *capture = made_up_profile(memory);
    const gpu_op *ops = profile_ops(capture)->items;
    assert_true(arguments_int(profile_op_arguments(capture, &ops[0]), "size") == NO_VALUE);
    assert_int_equal(arguments_int(profile_op_arguments(capture, &ops[1]), "size"), 64);
    assert_int_equal(profile_attribution(capture, &ops[0]).count, 0);
    assert_int_equal(profile_attribution(capture, &ops[1]).count, 1);

    /* The loader gives no shapes. */
    assert_int_equal(profile_kernel_shape(capture, &ops[0])->grid[0], NO_ID);
    assert_int_equal(profile_kernel_shape(capture, &ops[1])->dynamic_shared_bytes, NO_ID);

    const event_stacks *stacks = profile_call_stacks(capture);
    assert_int_equal(stack_of(stacks, profile_launches(capture)[0]), NO_ID);
    stack_node innermost = stacks->nodes[stack_of(stacks, profile_launches(capture)[1])];
    assert_int_equal(stacks->frames[innermost.frame].line, 42);
    assert_string_equal(profile_text(capture, stacks->frames[stacks->nodes[innermost.caller].frame].module), "run.py");
    arena_free(memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(skills_answer_from_any_format),
                                       cmocka_unit_test(any_format_is_diagnosed),
                                       cmocka_unit_test(details_follow_their_events_into_time_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
