/* GPUs 1 to 7 run 14 steps of 615.9 ms; ten of them fill 39.964 to 46.123 s. There GPU 4 has no kernel for
 * 200 x 0.473 = 94.6 ms, 1.69 ms of which go to copying 21 MB from pageable memory. Its four streams have gaps of 92.9,
 * 1,839, 6,059 and 6,059 ms. All four are busy at both ends of that window, so no gap lies on an edge. */
#include "simulate/false_bubbles.h"

enum {
    GPU_COUNT = 8,
    WATCHED_GPU = 4,
};

static const char STEP_START[] =
    "repeat 14 615.9\n"
    "  range -101 514 \"step {i}\"\n"
    "  kernel 610.9 620.9 ncclDevKernel_AllGather_RING_LL stream=20 grid=24 launch=490:490.01\n"
    "  kernel 610.9 620.9 ncclDevKernel_ReduceScatter_Sum_bf16_RING_LL stream=24 grid=24 launch=491:491.01\n";

static const char LAYER_REST[] =
    "    range -100.1 -99 layers.{j}\n"
    "    kernel 0 10.8 sm90_xmma_gemm_bf16bf16_bf16f32_f32_nt_n_tilesize128x256x64_cublas stream=13 "
    "launch=-99.9:-99.89\n"
    "    kernel 13.473 22.473 nvjet_tst_256x128_64x4_1x2_h_bz_coopA_NNT launch=-99.8:-99.79\n"
    "    kernel 19.995 30.795 sm90_xmma_gemm_bf16bf16_bf16f32_f32_nt_n_tilesize128x128x64_cublas stream=13"
    " launch=-99.7:-99.69\n"
    "    kernel 22.473 30.795 nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNT launch=-99.6:-99.59\n"
    "  end\n"
    "end\n";

void describe_false_bubbles(writer *out)
{
    write_text(out, "set shift=38732.2\n");
    for (int gpu = 0; gpu < GPU_COUNT; gpu++) {
        write_format(out, "gpu %d\n", gpu);
    }
    for (int gpu = 1; gpu < GPU_COUNT; gpu++) {
        write_format(out, "set pid=%d device=%d\nprocess python\n%s", 4000 + gpu, gpu, STEP_START);
        /* The others differ a little, so that a figure for the wrong GPU shows. */
        bool is_watched = gpu == WATCHED_GPU;
        write_format(out, "  copy 13.1 %s launch=13.09:13.269 tid=%d\n",
                     is_watched ? "13.269 h2d 2.1MB src=pageable" : "13.12 h2d 1MB", 4100 + gpu);
        write_format(out,
                     "  repeat 20 30.795\n"
                     "    kernel 0 13.0%d \"void flash::flash_bwd_dq_dk_dv_loop_seqk_parallel_kernel<Flash_bwd_kernel_"
                     "traits<(int)128, cutlass::bfloat16_t>>(Flash_bwd_params)\" launch=-100:-99.99\n%s",
                     is_watched ? 0 : gpu, LAYER_REST);
    }
}
