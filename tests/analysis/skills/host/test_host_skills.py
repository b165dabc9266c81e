"""The skills on the host's side. Times are milliseconds; each expected value is worked out from the description."""

from operator import itemgetter as fields

from pytest import approx


def test_a_long_queue_is_not_starvation(nsift, build_profile):
    profile = build_profile("""
        kernel 0 5 a launch=-1.1:-1
        kernel 5 6 b launch=-0.1:0
        kernel 9.5 10 c launch=9:9.2 tid=101
    """)
    result = nsift.skill("cpu_gpu_pipeline", profile)
    figures = fields("dispatches", "avg_queue_delay_us", "starvation_events", "starved_ms")
    assert [figures(row) for row in result["rows"]] == [(2, 3000, 0, 0), (1, 300, 1, 3)]
    assert result["summary"][0]["starved_pct"] == approx(30)


def test_the_join_is_not_one_to_one(nsift, build_profile):
    profile = build_profile("""
        api 0 0.2 cudaLaunchKernel id=7
        api 0.05 0.15 cuLaunchKernel id=7
        kernel 1 6 a id=7
        kernel 6 9 b id=8
    """)
    summary = nsift.skill("cpu_gpu_pipeline", profile)["summary"][0]
    assert fields("dispatches", "total_gpu_ms", "unattributed_ops", "unattributed_ms")(summary) == (1, 8, 1, 3)


def test_small_kernels_cost_only_the_short_gaps_before_them(nsift, build_profile):
    profile = build_profile("""
        repeat 100 0.02 kernel 0.012 0.016 tiny launch=0:0.01
        kernel 50.012 50.016 tiny launch=50:50.01
        kernel 51 52 big launch=50.5:50.51
    """)
    result = nsift.skill("kernel_launch_overhead", profile)
    (row,) = result["rows"]
    assert fields("launch_count", "avg_api_us", "avg_queue_us", "avg_kernel_us")(row) == approx((101, 10, 2, 4))
    # 99 gaps of 16 us, and the launch call alone of the long pause.
    assert result["summary"][0]["idle_caused_ms"] == approx(99 * 0.016 + 0.01)


def test_a_full_queue_is_neither_launch_cost_nor_profiler_overhead(nsift, build_profile):
    profile = build_profile("""
        kernel 0 9 a launch=-1:-0.99
        kernel 9 10 b launch=1:8.01
        cuda_overhead 1 8 "Command Buffer Full"
    """)
    summary = nsift.skill("kernel_launch_overhead", profile)["summary"][0]
    assert fields("total_api_ms", "queue_full_ms", "idle_caused_ms")(summary) == approx((0.02, 7, 0))
    assert nsift.skill("launch_queue_depth", profile)["summary"][0]["queue_full_ms"] == 7
    assert nsift.skill("cpu_gpu_pipeline", profile)["summary"][0]["profiler_ms"] == 0


def test_flushes_are_united_and_clipped(nsift, build_profile):
    profile = build_profile("""
        overhead -50 2 "CUDA profiling data flush overhead"
        overhead 1 3 "CUDA profiling data flush overhead"
        kernel 5 10 k launch=4.9:5
    """)
    assert nsift.skill("cpu_gpu_pipeline", profile, "--trim", 0, "10ms")["summary"][0]["profiler_ms"] == 3


def test_launch_rhythm_comes_from_the_hosts_times(nsift, build_profile):
    profile = build_profile("""
        kernel 20 21 k launch=0:0.1
        kernel 21 22 k launch=1:1.1
        kernel 22 23 k launch=6:6.1
        sync 7 23
        kernel 29 30 k launch=24:24.1
    """)
    (row,) = nsift.skill("kernel_launch_pattern", profile)["rows"]
    figures = fields("launch_count", "dispatch_rate_per_ms", "median_gap_us", "max_gap_ms", "sync_stalls")
    assert figures(row) == (4, 0.125, 5000, 18, 1)
    assert row["occupancy_pct"] == approx(40)


def test_queue_depth_includes_what_runs_after_the_window(nsift, build_profile):
    profile = build_profile("""
        kernel 0 4 a launch=-1:0
        kernel 4 6 b launch=0.9:1
        kernel 9 12 c launch=7.9:8
        kernel 12 13 d launch=8.4:8.5
    """)
    result = nsift.skill("launch_queue_depth", profile, "--trim", 0, "10ms", bins=2)
    depth = fields("avg_depth", "max_depth", "empty_pct")
    assert [depth(row) for row in result["rows"]] == [approx((0.6, 1, 40)), approx((0.5, 2, 60))]
    assert fields("avg_depth", "idle_and_empty_ms")(result["summary"][0]) == approx((0.55, 2))


def test_a_sync_belongs_to_the_gpu_of_its_context(nsift, build_profile):
    profile = build_profile("""
        kernel 0 10 k pid=1
        set pid=2 device=1
        kernel 0 10 k
        kernel 0 10 k device=0 launch=0:0.1
        sync 2 8 deviceId=0
    """)
    assert [gpu["total_sync_wall_ms"] for gpu in nsift.skill("sync_cost_analysis", profile)["summary"]] == [0, 6]


def test_a_blocked_host_is_not_a_stalled_gpu(nsift, build_profile):
    profile = build_profile("""
        kernel 0 9.9 a
        sync 0 10
        api 0.1 9.95 cuStreamSynchronize
        sync 10.2 10.9 cudaStreamWaitEvent
        kernel 10.1 11 b
    """)
    summary = nsift.skill("sync_cost_analysis", profile)["summary"][0]
    figures = fields("sync_count", "total_sync_wall_ms", "idle_during_sync_ms", "drain_idle_ms")
    assert figures(summary) == approx((1, 10, 0.1, 0.2))


def test_a_sync_cannot_cost_more_than_the_host_waited(nsift, build_profile):
    profile = build_profile("kernel 0 2 a\nsync 1 2\nkernel 90 91 b")
    assert nsift.skill("sync_cost_analysis", profile)["summary"][0]["drain_idle_ms"] == 1


def test_api_names_have_suffixes(nsift, build_profile):
    profile = build_profile("""
        kernel 2 4 k launch=0:3 api=cuLaunchKernelEx
        copy 4 5 h2d 1MB launch=3:4 api=cudaMemcpy2DAsync_v3020
        api 4 5 cuStreamSynchronize_ptsz
        copy 5 7 h2d 1MB launch=5:7 api=cudaMemcpy_ptds_v7000
    """)
    summary = nsift.skill("sync_cost_analysis", profile)["summary"][0]
    assert summary["sync_by_type_ms"] == {"cudaMemcpy": 2, "cuStreamSynchronize": 1}
    assert fields("launch_api", "queue_us")(nsift.skill("kernel_instances", profile)["rows"][0]) == (
        "cuLaunchKernelEx",
        0,
    )


def test_nested_ranges_count_a_sync_once(nsift, build_profile):
    profile = build_profile("""
        kernel 0 10 k
        range 0 7 log
        range 0.5 6.5 log
        range 1 6 aten::item
        range 1.5 5.9 aten::_local_scalar_dense
        sync 1.6 5.6
        sync 8 9
    """)
    result = nsift.skill("host_sync_parent_ranges", profile)
    site = fields("parent_range", "top_child_label", "n_syncs", "sync_ms")
    assert [site(row) for row in result["rows"]] == [
        ("log", "aten::item", 1, 4),
        ("(no range)", "cudaStreamSynchronize", 1, 1),
    ]
    assert fields("sync_ms", "unattributed_ms")(result["summary"][0]) == (5, 1)
    assert nsift.skill("host_sync_parent_ranges", profile, patterns="nothing,item")["total_rows"] == 1


def test_allocation_costs_only_while_the_gpu_waits(nsift, build_profile):
    profile = build_profile("""
        kernel 0 4 a launch=-1:-0.9
        api 1 6 cudaMalloc_v3020
        range 6 7 "python gc"
        range 7 9 gcn_layer
        api 2 8 cudaFree pid=2
        kernel 9.1 10 b launch=9:9.1
    """)
    result = nsift.skill("gc_impact", profile)
    assert [fields("event_name", "total_ms", "idle_ms")(row) for row in result["rows"]] == [
        ("cudaMalloc", 5, 2),
        ("python gc", 1, 1),
    ]
    assert fields("host_ms", "idle_ms", "steady_idle_ms")(result["summary"][0]) == (6, 3, None)


def test_loading_in_steady_steps_is_told_from_warm_up(nsift, build_profile):
    profile = build_profile("""
        range 0 99 "step 0"
        kernel 0.1 1 k launch=0:0.1
        range 2 90 XlaCompile
        range 3 80 XlaCompileBackend
        kernel 91 99 k launch=90.9:91
        repeat 8 10
          range 100 109.9 "step 1{i}"
          range 100 100.2 "Torch-Compiled Region"
          kernel 100.1 101 k launch=100:100.1
          kernel 105.1 110 k launch=105:105.1
        end
        api 131 134 cuLibraryLoadData
        cuda_overhead 132 133 "Lazy Function Loading"
    """)
    result = nsift.skill("module_loading", profile)
    figures = fields("occurrences", "idle_ms", "steady_occurrences", "steady_idle_ms")
    assert figures(result["summary"][0]) == (3, 91, 2, 3)
    assert [fields("api_name", "first_ns")(row) for row in result["rows"]] == [
        ("XlaCompile", 2_000_000),
        ("cuLibraryLoadData", 131_000_000),
        ("Lazy Function Loading", 132_000_000),
    ]


def test_cpu_time_is_a_share_of_the_window(nsift, build_profile):
    profile = build_profile("""
        kernel 10 20 k
        thread main
        running 0 12
        running 15 16
        running 9 30 tid=101
    """)
    result = nsift.skill("thread_utilization", profile)
    rows = [fields("tid", "thread_name", "cpu_pct")(row) for row in result["rows"]]
    assert rows == [(101, None, 100), (100, "main", approx(30))]
    assert fields("saturated_threads", "avg_cores")(result["summary"][0]) == approx((1, 1.3))


def test_a_lone_sampled_thread_is_not_saturated(nsift, build_profile):
    result = nsift.skill("thread_utilization", build_profile("kernel 0 100 k\nrepeat 10 1 sample 5 f"))
    assert (result["summary"][0]["basis"], result["rows"][0]["cpu_pct"]) == ("samples", approx(10))


def test_hotspots_warn_of_broken_stacks(nsift, build_profile):
    whole = "kernel 0 1 k\nkernel 9 10 k\nrepeat 3 1 sample 2 decode main"
    assert not nsift.skill("cpu_hotspots", build_profile(whole))["warnings"]
    broken = build_profile(f'{whole}\nsample 6 "[Broken backtraces]" module="[Broken backtraces]"')
    [warning] = nsift.skill("cpu_hotspots", broken)["warnings"]
    assert warning.startswith("25% of the stacks")


def test_hotspots_are_the_samples_taken_while_the_gpu_idles(nsift, build_profile):
    profile = build_profile("""
        kernel 0 4 k
        kernel 9 10 k
        repeat 4 1 sample 0.5 spin main
        repeat 3 1 sample 4.5 decode decode load main module=/home/someone/libjpeg.so
        sample 8 load main module=/home/someone/libjpeg.so
    """)
    result = nsift.skill("cpu_hotspots", profile)
    assert fields("window_samples", "idle_samples")(result["summary"][0]) == (8, 4)
    assert [fields("function", "module", "self_pct", "inclusive_pct")(row) for row in result["rows"]] == [
        ("decode", "libjpeg.so", 75, 75),
        ("load", "libjpeg.so", 25, 100),
    ]
    assert nsift.skill("cpu_hotspots", profile, during="all")["rows"][0]["function"] == "spin"
