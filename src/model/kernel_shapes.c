/* Launch configurations. Millions of launches have a few hundred, so each is kept once. */
#include "base/collections/distinct.h"
#include "model/derive.h"

/* A shape is too long for a key, so three passes each add three of its numbers. */
typedef enum {
    PASS_GRID,
    PASS_BLOCK,
    PASS_RESOURCES,
    PASS_COUNT,
} shape_pass;

typedef VECTOR(kernel_shape) shape_list;

typedef struct {
    arena *scratch;
    shape_pass pass;
    uint32_t *columns[PASS_COUNT][3];
    uint32_t *shape_of_kernel;
    const kernel_shape *so_far; /* From the pass before. */
    shape_list shapes;
} shape_builder;

static key_pair shape_key(const void *context, size_t row)
{
    const shape_builder *builder = context;
    uint32_t numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const uint32_t *column = builder->columns[builder->pass][i];
        numbers[i] = column ? column[row] : NO_ID;
    }
    return (key_pair){pack_ids(builder->shape_of_kernel[row], numbers[0]), pack_ids(numbers[1], numbers[2])};
}

static uint32_t add_shape(void *context, key_pair key)
{
    shape_builder *builder = context;
    kernel_shape shape = builder->so_far[key.first >> 32];
    uint32_t *fields[PASS_COUNT][3] = {
        {&shape.grid[0], &shape.grid[1], &shape.grid[2]},
        {&shape.block[0], &shape.block[1], &shape.block[2]},
        {&shape.registers_per_thread, &shape.static_shared_bytes, &shape.dynamic_shared_bytes},
    };
    *fields[builder->pass][0] = (uint32_t)key.first;
    *fields[builder->pass][1] = (uint32_t)(key.second >> 32);
    *fields[builder->pass][2] = (uint32_t)key.second;
    VECTOR_PUSH(builder->scratch, builder->shapes, shape);
    return (uint32_t)builder->shapes.count - 1;
}

void derive_kernel_shapes(profile *capture, const load_request *asked)
{
    load_request briefly = *asked;
    briefly.memory = asked->scratch;
    event_tables loaded = {0};
    capture->loader.load_events(capture->loader.context, &briefly, &loaded);
    const shape_columns *given = &loaded.shapes;
    size_t rows = capture->ops.count_by_kind[OP_KERNEL] + capture->ops.rejected_by_kind[OP_KERNEL];
    shape_builder builder = {
        .scratch = asked->scratch,
        .columns = {{given->grid[0], given->grid[1], given->grid[2]},
                    {given->block[0], given->block[1], given->block[2]},
                    {given->registers_per_thread, given->static_shared_bytes, given->dynamic_shared_bytes}},
        .shape_of_kernel = NEW_ARRAY(asked->memory, uint32_t, rows),
        .so_far = NEW(asked->scratch, kernel_shape),
    };
    for (; builder.pass < PASS_COUNT; builder.pass++) {
        builder.shapes = (shape_list){0};
        map_distinct(asked->scratch, (distinct_mapping){shape_key, add_shape, &builder}, rows, builder.shape_of_kernel);
        builder.so_far = builder.shapes.items;
    }
    capture->shapes = arena_copy(asked->memory, builder.shapes.items, builder.shapes.count * sizeof(kernel_shape));
    capture->shape_of_kernel = builder.shape_of_kernel;
}

const kernel_shape *profile_kernel_shape(profile *capture, const gpu_op *kernel)
{
    profile_require(capture, NEED_KERNEL_SHAPES);
    return &capture->shapes[capture->shape_of_kernel[kernel->source_row]];
}
