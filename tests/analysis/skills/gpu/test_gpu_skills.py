"""The skills on GPU time. Times are milliseconds; each expected value is worked out from the description."""

import pytest
from changed_export import changed
from pytest import approx


def pick(record, *keys):
    return tuple(record[key] for key in keys)


def test_kernel_instances_are_longest_first_with_their_origin(nsift, build_profile):
    profile = build_profile("""
        range 0 1 forward
        kernel 2 5 my_k launch=0.1:0.2 grid=4,2,1
        kernel 5 6 my_k
        kernel 6 16 myXk
    """)
    result = nsift.skill("kernel_instances", profile, "-p", "name=MY_K")
    assert [row["duration_ms"] for row in result["rows"]] == [3, 1]
    first, second = result["rows"]
    assert pick(first, "start_ns", "end_ns", "grid", "nvtx_path") == (2_000_000, 5_000_000, "4x2x1", "forward")
    assert first["queue_us"] == 1800
    assert pick(second, "launch_ns", "queue_us", "nvtx_path") == (None, None, None)


def test_bubbles_share_one_window_and_count_receives_apart(nsift, build_profile):
    profile = build_profile("""
        kernel 0 10 k
        set pid=2 device=1
        kernel 2 8 ncclDevKernel_SendRecv stream=9
        kernel 7 10 k
    """)
    result = nsift.skill("pipeline_bubble_metrics", profile)
    fields = ("total_span_ms", "bubble_pct", "parked_ms", "pipeline_bubble_pct")
    assert [pick(gpu, *fields) for gpu in result["summary"]] == [(10, 0, 0, 0), approx((10, 20, 5, 70))]
    assert [pick(row, "device", "duration_ms") for row in result["rows"]] == [(1, 7)]


def test_stream_concurrency_measures_simultaneity(nsift, build_profile):
    profile = build_profile("kernel 0 6 a\nkernel 1 3 a\nkernel 4 7 b stream=8\ncopy 9 10 h2d 1MB stream=9")
    result = nsift.skill("stream_concurrency", profile)
    fields = ("active_streams", "idle_ms", "one_stream_ms", "concurrent_ms", "max_concurrent")
    assert pick(result["summary"][0], *fields) == (3, 2, 6, 2, 2)
    rows = [pick(row, "stream_id", "total_gpu_ms", "busy_ms", "overlapped_ms") for row in result["rows"]]
    assert rows == [(7, 8, 6, 2), (8, 3, 3, 2), (9, 1, 1, 0)]


def test_stream_ids_repeat_between_processes(nsift, build_profile):
    profile = build_profile("repeat 3 0 kernel 0 8 k pid=1{i} device={i}\nsession duration=10")
    result = nsift.skill("stream_concurrency", profile, "--trim", 0, "10ms")
    assert [pick(row, "device", "stream_id", "stream_util_pct") for row in result["rows"]] == [
        (gpu, 7, approx(80)) for gpu in range(3)
    ]


def test_tensor_core_usage_gives_the_wall_time_of_fp32_kernels(nsift, build_profile):
    profile = build_profile("""
        gpu 1 p100
        kernel 0 4 ampere_sgemm_128x64_nn
        kernel 2 6 ampere_sgemm_128x64_nn stream=8
        kernel 5 13 ampere_fp16_s16816gemm_fp16_128x64 stream=9
        kernel 13 15 my_matmul
        kernel 15 17 gemv2T_kernel
        kernel 17 20 volta_dgemm_64x64_nn
        kernel 0 20 maxwell_sgemm_128x64_nn pid=2 device=1
    """)
    result = nsift.skill("tensor_core_usage", profile)
    new, old = result["summary"]
    assert pick(new, "total_gpu_ms", "tc_active_ms", "tc_unknown_ms") == (21, 8, 2)
    assert new["tc_achieved_pct"] == approx(100 * 8 / 21)
    assert pick(new, "fp32_matrix_ms", "fp32_matrix_pct", "fp32_matrix_alone_ms") == approx((6, 30, 5))
    assert (new["has_tensor_cores"], old["has_tensor_cores"]) == (True, False)
    outliers = {row["kernel_name"] for row in result["rows"] if row["is_outlier"]}
    assert outliers == {"ampere_sgemm_128x64_nn", "volta_dgemm_64x64_nn"}


def test_names_mislead(nsift, build_profile):
    expected = {
        "sm80_xmma_gemm_f32f32_f32f32_f32_tn_n_tilesize32x32x8_stage3_warpsize1x2x1_ffma_aligna4": ("no", "fp32"),
        "nvjet_tst_192x192_64x4_2x1_v_bz_coopB_TNN": ("yes", "bf16"),
        "sm90_xmma_gemm_f32f32_tf32f32_f32_nn_n_tilesize128x128x32_warpgroupsize1x1x1": ("yes", "tf32"),
        "void cutlass::Kernel2<cutlass_80_simt_sgemm_128x128_8x4_nn_align1>(T1::Params)": ("no", "fp32"),
        "void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_16x6_tn_align4>(T1::Params)": ("yes", "tf32"),
        "void gemm<float>(int)": ("unknown", "fp32"),
        "void gemm<__half>(int)": ("unknown", "fp16"),
    }
    profile = build_profile("".join(f'kernel {i} {i + 1} "{name}"\n' for i, name in enumerate(expected)))
    rows = nsift.skill("tensor_core_usage", profile)["rows"]
    assert {row["kernel_name"]: pick(row, "tensor_cores", "precision") for row in rows} == expected


@pytest.mark.parametrize(
    ("options", "blocks_per_sm", "occupancy", "limit"),
    [
        ("block=256 registers=32", 8, 100, "warps"),
        ("block=32 registers=16", 32, 50, "blocks"),
        # 168 registers are 5,376 a warp; a quarter of 65,536 holds three such warps.
        ("block=128 registers=168", 3, 18.75, "registers"),
        # 164 KiB, at 48 + 1 KiB a block.
        ("block=256 registers=32 shared=48KiB", 3, 37.5, "shared memory"),
    ],
)
def test_theoretical_occupancy_on_an_a100(nsift, build_profile, options, blocks_per_sm, occupancy, limit):
    row = nsift.skill("launch_config", build_profile(f"gpu 0 a100\nkernel 0 1 k grid=648 {options}"))["rows"][0]
    assert pick(row, "blocks_per_sm", "occupancy_pct", "limited_by") == (blocks_per_sm, occupancy, limit)
    assert row["waves"] == approx(6 / blocks_per_sm)


def test_launches_that_differ_in_any_one_number_are_apart(nsift, build_profile, tmp_path):
    columns = [side + axis for side in ("grid", "block") for axis in "XYZ"]
    columns += ["registersPerThread", "staticSharedMemory", "dynamicSharedMemory"]
    update = "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET"
    edits = [f"{update} {column} = iif(rowid = {row}, 3, 2)" for row, column in enumerate(columns, 1)]
    path = changed(build_profile("repeat 20 1 kernel 0 1 k"), tmp_path, *edits)
    rows = nsift.skill("launch_config", path)["rows"]
    sides = ("3x2x2", "2x3x2", "2x2x3")
    expected = [(grid, "2x2x2", 2, 4, 1) for grid in sides] + [("2x2x2", block, 2, 4, 1) for block in sides]
    expected += [("2x2x2", "2x2x2", *rest) for rest in [(3, 4, 1), (2, 5, 1), (2, 5, 1), (2, 4, 11)]]
    fields = ("grid", "block", "registers_per_thread", "shared_bytes", "invocations")
    assert sorted(pick(row, *fields) for row in rows) == sorted(expected)


def test_a_missing_block_limit_follows_from_the_compute_capability(nsift, build_profile):
    profile = build_profile("gpu 0 v100 maxBlocksPerSm=0\nkernel 0 1 k block=32 registers=16")
    assert pick(nsift.skill("launch_config", profile)["rows"][0], "blocks_per_sm", "occupancy_pct") == (32, 50)


def test_small_grids_count_only_while_together_they_leave_sms_empty(nsift, build_profile):
    profile = build_profile("""
        gpu 0 a100 smCount=100
        kernel 0 6 a grid=25
        kernel 4 6 b grid=80 stream=8
        kernel 6 9 ncclKernel_AllReduce grid=2
        kernel 9 9.01 tiny grid=1
        kernel 9.01 10 full grid=100
    """)
    result = nsift.skill("launch_config", profile, small_only="true")
    fields = ("small_grid_count", "small_grid_ms", "small_grid_pct", "long_small_grid_ms", "unused_sm_ms")
    assert pick(result["summary"][0], *fields) == approx((3, 4.01, 40.1, 4, 3))
    assert [row["kernel_name"] for row in result["rows"]] == ["a", "b", "tiny"]


def test_an_undescribed_gpu_has_unknown_occupancy(nsift, build_profile):
    result = nsift.skill("launch_config", build_profile("kernel 0 1 k grid=1\nomit TARGET_INFO_GPU"))
    assert pick(result["summary"][0], "avg_occupancy_pct", "small_grid_ms") == (None, None)
    assert any("does not describe" in warning for warning in result["warnings"])


def test_kernel_classes_add_up_and_take_the_users_rules(nsift, build_profile):
    profile = build_profile("kernel 0 4 sgemm\nkernel 2 4 hgemm stream=8\nkernel 4 6 mystery\nkernel 8 10 softmax")
    result = nsift.skill("kernel_classes", profile)
    fields = ("class", "total_ms", "kernel_time_pct", "wall_pct", "kernel_name")
    assert pick(result["rows"][0], *fields) == ("gemm", 6, approx(60), approx(40), "sgemm")
    assert result["summary"][0]["classified_pct"] == approx(80)
    assert nsift.skill("kernel_classes", profile, "--kernel-class", "fft=^myst")["summary"][0]["classified_pct"] == 100


CLASSES = {
    "ncclDevKernel_Generic(ncclDevKernelArgsStorage<4096ul>)": "communication",
    "void vllm::cross_device_reduce_1stage<__half, 4>(vllm::RankData*)": "communication",
    "void deep_ep::internode::dispatch<false, 8>(int4*)": "communication",
    "void tensorrt_llm::kernels::oneShotAllReduceKernel<__half, 8>(AllReduceParams)": "communication",
    "nvshmemi_proxy_rma_entrypoint": "communication",
    "triton_poi_fused_all_gather_into_tensor_0": "elementwise",
    "loop_broadcast_fusion": "elementwise",
    "small_reduce": "reduction",
    "triton_per_fused_native_layer_norm_3": "normalisation",
    "triton_tem_fused_mm_1": "gemm",
    "void cutlass::device_kernel<flash::FlashAttnFwdSm90<cutlass::gemm::Shape>>(Params)": "attention",
    "void vllm::reshape_and_cache_flash_kernel<__half>(int)": "data_movement",
    "sm80_xmma_wgrad_implicit_gemm_indexed_f16f16_f16f32": "convolution",
    "void internal::gemvx::kernel<int, float>(T11)": "gemm",
    "void at::native::distribution_elementwise_grid_stride_kernel<normal_kernel>(int)": "random",
    "void at::native::vectorized_elementwise_kernel<4, ConvertFunctor>(int)": "elementwise",
    "void at::native::multi_tensor_apply_kernel<AdamFunctor>(int)": "optimiser",
    "normalizeImageKernel": "other",
}


def test_the_class_table_knows_the_common_libraries(nsift, build_profile):
    profile = build_profile("".join(f'kernel 0 1 "{name}" device={i}\n' for i, name in enumerate(CLASSES)))
    assert {row["kernel_name"]: row["class"] for row in nsift.skill("kernel_classes", profile)["rows"]} == CLASSES


def test_kernel_histogram(nsift, build_profile):
    profile = build_profile("repeat 3 1 kernel 0 0.003 a\nkernel 4 4.011 a\nkernel 5 6 b")
    result = nsift.skill("kernel_histogram", profile, "-p", "name=a")
    bins = [pick(row, "from_us", "to_us", "invocations", "kernel_time_pct") for row in result["rows"]]
    assert bins == [approx((2, 5, 3, 45)), (5, 10, 0, 0), approx((10, 20, 1, 55))]
    assert pick(result["summary"][0], "median_us", "max_us") == (3, 11)
    equal = nsift.skill("kernel_histogram", profile, "-p", "name=a", bins=2)["rows"]
    assert [pick(row, "from_us", "to_us", "invocations") for row in equal] == [(3, 7, 3), (7, 11, 1)]


def test_sequences_are_found_between_long_kernels_and_in_loops(nsift, build_profile):
    profile = build_profile("""
        repeat 4 2
          kernel 0 1 sgemm
          kernel 1 1.01 add
          kernel 1.02 1.03 relu
        end
        kernel 9.98 9.99 first
        repeat 5 0.06
          kernel 10 10.01 x
          kernel 10.02 10.03 x
          kernel 10.04 10.05 sgemm
        end
    """)
    fields = ("sequence", "occurrences", "kernel_ms", "gap_ms", "suggestion")
    assert [pick(row, *fields) for row in nsift.skill("kernel_sequences", profile)["rows"]] == [
        ("x, x, sgemm", 5, approx(0.15), approx(0.15), "graph"),
        ("add, relu", 4, approx(0.08), approx(0.04), "fuse"),
    ]


def test_a_whole_graph_is_busy_time_of_unknown_content(nsift, build_profile):
    profile = build_profile("kernel 1 2 k\ngraph 2 999\nkernel 999 1000 k")
    assert nsift.skill("pipeline_bubble_metrics", profile)["summary"][0]["bubble_ms"] == 0
    result = nsift.skill("cuda_graphs", profile)
    assert pick(result["summary"][0], "replays", "graph_ms", "named_kernels_pct") == approx((1, 997, 200 / 999))
    assert pick(result["rows"][0], "traced", "nodes") == ("whole", None)
    assert any("--cuda-graph-trace=node" in warning for warning in result["warnings"])


def test_one_graph_launch_owns_many_kernels(nsift, build_profile):
    profile = build_profile("""
        repeat 5 0.1 api -2 -1.99 cudaLaunchKernel
        api 0 0.02 cudaGraphLaunch
        repeat 100 0.1 kernel 1 1.005 k id=last node={i}
    """)
    overhead = nsift.skill("kernel_launch_overhead", profile)["summary"][0]
    assert pick(overhead, "launch_count", "total_api_ms", "small_kernel_count") == (1, 0.02, 0)
    assert nsift.skill("cpu_gpu_pipeline", profile)["summary"][0]["dispatches"] == 1
    (row,) = nsift.skill("cuda_graphs", profile)["rows"]
    assert pick(row, "traced", "replays", "nodes", "total_ms", "avg_api_us") == ("by node", 1, 100, 9.905, 20)


def test_gpu_metrics_follow_the_launch_not_the_hosts_range(nsift, build_profile):
    profile = build_profile("""
        range 0 1 A
        range 1 10 B
        kernel 2 6 a launch=0.1:0.2
        kernel 8 10 b launch=2:2.1
        metric 3 "SMs Active [Throughput %]" 80
        metric 3 "Compute Warps in Flight [Avg]" 5000
        metric 5 "SMs Active [Throughput %]" 100
        metric 7 "SMs Active [Throughput %]" 0
        metric 9 "SMs Active [Throughput %]" 20
        metric 11 "SMs Active [Throughput %]" 99
    """)
    result = nsift.skill("gpu_metrics", profile)
    rows = {row["name"]: pick(row, "samples", "sm_active_pct") for row in result["rows"]}
    assert rows == {"A": (2, 90), "(GPU idle)": (1, 0), "B": (1, 20)}
    summary = result["summary"][0]
    assert pick(summary, "sm_active_pct", "warps_pct") == (50, None)
    assert summary["while_busy"]["sm_active_pct"] == approx(200 / 3)
    assert nsift.skill("gpu_metrics", profile, group_by="kernel")["rows"][0]["name"] == "a"


def test_cutracer_histograms_join_kernels_by_name(nsift, build_profile, tmp_path):
    profile = build_profile("kernel 0 3 add_kernel\nkernel 3 4 other")
    folder = tmp_path / "trace"
    folder.mkdir()
    assert nsift.skill("cutracer_analysis", profile, trace_dir=folder)["status"] == "unavailable"
    header = "warp_id,region_id,instruction,count\n"
    (folder / "kernel_7fa2_iter0_add_kernel_hist.csv").write_text(header + '0,0,"LDG.E.64",3\n1,0,FADD,1\n')
    (folder / "kernel_7fa2_iter1_pid9_add_kernel_hist.csv").write_text(header + "0,0,HMMA.16816,4\r\n0,0,BAR.SYNC,2")
    (folder / "kernel_1_iter0_absent_hist.csv").write_text(header + "0,0,EXIT,1\n")
    known, absent = nsift.skill("cutracer_analysis", profile, trace_dir=folder)["rows"]
    fields = ("instructions", "memory_pct", "compute_pct", "tensor_pct", "sync_pct", "total_ms", "pct_of_gpu")
    assert pick(known, *fields) == approx((10, 30, 10, 40, 20, 3, 75))
    assert pick(absent, "kernel_name", "total_ms") == ("absent", None)
    (folder / "kernel_1_iter0_absent_hist.csv").write_text(header + "0,0,EXIT,1\n0,0\n")
    assert "line 3" in nsift("skill", "run", "cutracer_analysis", profile, "-p", f"trace_dir={folder}", code=3).stderr


def test_schema_inspect_counts_rows_and_says_what_is_missing(nsift, build_profile):
    result = nsift.skill("schema_inspect", build_profile("repeat 3 1 kernel 0 1 k"), table="kind_kernel")
    (row,) = result["rows"]
    assert row["row_count"] == 3 and "gridX" in row["columns"]
    data = {entry["data"]: pick(entry, "row_count", "capture_with") for entry in result["summary"]}
    assert data["kernels"] == (3, None) and data["NVTX ranges"] == (0, "--trace=cuda,nvtx")


@pytest.mark.parametrize(
    ("skill", "option"),
    [
        *[(name, "--cuda-graph-trace=node") for name in ("tensor_core_usage", "launch_config", "kernel_instances")],
        *[(name, "--cuda-graph-trace=node") for name in ("kernel_classes", "kernel_histogram", "kernel_sequences")],
        *[(name, "--trace=cuda") for name in ("cpu_gpu_pipeline", "kernel_launch_overhead", "kernel_launch_pattern")],
        *[(name, "--trace=cuda") for name in ("sync_cost_analysis", "host_sync_parent_ranges", "launch_queue_depth")],
        *[(name, "--trace=cuda") for name in ("gc_impact", "module_loading", "memory_bandwidth", "h2d_distribution")],
        ("gpu_metrics", "--gpu-metrics-devices"),
        ("cpu_hotspots", "--sample"),
        ("thread_utilization", "--cpuctxsw"),
        ("memory_usage", "--cuda-memory-usage"),
        ("unified_memory", "--cuda-um-gpu-page-faults"),
    ],
)
def test_missing_data_names_the_capture_option(nsift, build_profile, skill, option):
    result = nsift.skill(skill, build_profile("graph 0 1"))
    assert result["status"] == "unavailable" and option in result["reason"]
