/* Theoretical occupancy, by the allocation rules of the CUDA programming guide. */
#include "analysis/kernels/launch_shape.h"
#include "base/text/text.h"

enum {
    REGISTER_UNIT = 256,          /* Registers go to a warp in multiples of this. */
    RESERVED_SHARED_BYTES = 1024, /* The system's own, per block, from compute capability 8. */
    LARGEST_BLOCK = 65536,        /* Far above any real one; keeps the products below in range. */
};

static int64_t known(uint32_t number)
{
    return number == NO_ID ? NO_VALUE : (int64_t)number;
}

static int64_t volume(const uint32_t sides[3])
{
    double product = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        if (sides[axis] == NO_ID || sides[axis] == 0) {
            return NO_VALUE;
        }
        product *= sides[axis];
    }
    return (int64_t)fmin(product, 0x1p53);
}

launch_shape launch_shape_of(const kernel_shape *shape)
{
    int64_t fixed_bytes = known(shape->static_shared_bytes);
    int64_t dynamic_bytes = known(shape->dynamic_shared_bytes);
    return (launch_shape){
        .blocks = volume(shape->grid),
        .threads_per_block = volume(shape->block),
        .registers_per_thread = known(shape->registers_per_thread),
        .shared_bytes = fixed_bytes == NO_VALUE || dynamic_bytes == NO_VALUE ? NO_VALUE : fixed_bytes + dynamic_bytes,
    };
}

const char *launch_sides_text(arena *memory, const uint32_t sides[3])
{
    if (volume(sides) == NO_VALUE) {
        return NULL;
    }
    return text_format(memory, "%ux%ux%u", sides[0], sides[1], sides[2]);
}

static int64_t round_up(int64_t number, int64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static void limit(occupancy *result, int64_t blocks, const char *resource)
{
    if (blocks < result->blocks_per_sm) {
        result->blocks_per_sm = blocks;
        result->limited_by = resource;
    }
}

/* Captures of about 2021 record this limit as 0. */
static int64_t block_limit(const gpu_device *device)
{
    if (device->max_blocks_per_sm > 0 || device->compute_major < 5 || device->compute_major > 8) {
        return device->max_blocks_per_sm;
    }
    if (device->compute_major == 8 && device->compute_minor == 9) {
        return 24;
    }
    return device->max_warps_per_sm == 64 ? 32 : 16;
}

occupancy occupancy_of(launch_shape shape, const gpu_device *device)
{
    const occupancy unknown = {NO_VALUE, (double)NAN, NULL};
    if (shape.threads_per_block <= 0 || shape.threads_per_block > LARGEST_BLOCK || shape.registers_per_thread < 0 ||
        shape.shared_bytes < 0 || device->max_warps_per_sm <= 0 || block_limit(device) <= 0 ||
        device->max_registers_per_sm <= 0 || device->max_shared_bytes_per_sm <= 0) {
        return unknown;
    }
    const int64_t warp_size = 32;
    int64_t warps = round_up(shape.threads_per_block, warp_size) / warp_size;
    occupancy result = {device->max_warps_per_sm / warps, 0, "warps"};
    limit(&result, block_limit(device), "blocks");
    if (shape.registers_per_thread > 0) {
        /* The register file is split between the SM's schedulers, and a warp lives in one part. */
        int64_t parts = device->compute_major == 6 && device->compute_minor == 0 ? 2 : 4;
        int64_t per_warp = round_up(shape.registers_per_thread * warp_size, REGISTER_UNIT);
        limit(&result, device->max_registers_per_sm / parts / per_warp * parts / warps, "registers");
    }
    int64_t shared_bytes = device->compute_major >= 8 ? round_up(shape.shared_bytes + RESERVED_SHARED_BYTES, 128)
                                                      : round_up(shape.shared_bytes, 256);
    if (shared_bytes > 0) {
        limit(&result, device->max_shared_bytes_per_sm / shared_bytes, "shared memory");
    }
    if (result.blocks_per_sm == 0) {
        return unknown; /* It ran, so the recorded limits cannot be the whole story. */
    }
    result.occupancy_pct = percent_of(result.blocks_per_sm * warps, device->max_warps_per_sm);
    return result;
}
