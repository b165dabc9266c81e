"""A prediction is held against the same simulation run without the fault, or against arithmetic. Times are ms."""

import shlex
import statistics

import pytest
from answers import all_findings, check_answer
from foreign_exports import all_reduce, training
from pytest import approx

WITHIN = 0.05


def summary(nsift, profile, *words):
    result = nsift.json("whatif", profile, *words)
    assert result["status"] == "ok", result
    return result["summary"][0]


def demo(nsift, tmp_path, fault, *words):
    path = tmp_path / f"{fault}.sqlite"
    nsift("demo", "--fault", fault, *words, "-o", path)
    return path


def usual_step_ms(nsift, profile):
    """From the timing skill, which knows nothing of the replay."""
    rows = nsift.skill("iteration_timing", profile, limit=0)["rows"]
    return statistics.median(row["duration_ms"] for row in rows)


@pytest.mark.parametrize("severity", [0.7, 1, 3])
@pytest.mark.parametrize(
    ("fault", "gpus", "fixes"),
    [
        ("data-loader", 1, "data_loading"),
        ("data-loader", 2, "data_loading"),
        ("host-work", 1, "host_work"),
        ("sync", 1, "sync_stalls"),
        ("allocation", 1, "allocation"),
        ("compilation", 1, "compilation"),
        ("pageable-copies", 1, "pageable_copies,overlap_copies"),
        ("small-copies", 1, "small_copies"),
        ("link-bound", 1, "link_bound_copies"),
        ("unified-memory", 1, "unified_migration"),
        ("straggler", 4, "straggler"),
        ("straggler-work", 4, "straggler"),
        ("straggler-host", 4, "straggler"),
        ("layout", 1, "layout_conversion"),
        ("outlier-step", 1, "slow_steps"),
        ("profiler-overhead", 1, "profiler_overhead"),
    ],
)
def test_a_fix_gives_the_step_of_the_run_without_the_fault(nsift, tmp_path, fault, gpus, fixes, severity):
    healthy = demo(nsift, tmp_path, "none", "--gpus", gpus)
    faulty = demo(nsift, tmp_path, fault, "--gpus", gpus, "--severity", severity)
    predicted = summary(nsift, faulty, "--fix", fixes)
    assert predicted["replay_error_pct"] < 1
    assert predicted["speedup"] > 1.1
    assert predicted["step_after_ms"] == approx(usual_step_ms(nsift, healthy), rel=WITHIN)


@pytest.mark.parametrize(("severity", "step_ms"), [(0.5, 32.3), (1, 32.3), (3, 4 * 5 * 3)])
def test_overlapped_communication_hides_only_as_far_as_there_is_compute(nsift, tmp_path, severity, step_ms):
    faulty = demo(nsift, tmp_path, "exposed-comm", "--severity", severity)
    assert summary(nsift, faulty, "--fix", "exposed_communication")["step_after_ms"] == approx(step_ms, rel=WITHIN)


def program(load=0, metrics=0, after_sync=0, syncs=False, slow=1, launch=0.005, kernel=0.5, gpus=1):
    """40 kernels a step, with any of several faults. The host stays at most a step ahead."""
    done = {}

    def step(ranks, index):
        for rank in ranks:
            rank.work(load or 0.01, "DataLoader")
            for _ in range(4):
                rank.layers(10, kernel * (slow if rank.device == 1 else 1), launch)
                if syncs:
                    rank.sync()
                rank.work(after_sync)
        if gpus > 1:
            all_reduce(ranks, 1)
        for rank in ranks:
            rank.call("cudaEventSynchronize_v3020", max(0, done.get(rank.device, 0) - rank.host) + 0.004)
            done[rank.device] = rank.gpu
            rank.work(metrics or 0.01, "compute_metrics")

    return training(step, gpus=gpus, steps=30, noise=0.02)


def period_ms(export):
    """From the simulation's own rows: the mean step of its second half."""
    starts = sorted(row[0] for row in export.rows["KERNEL"])
    half = len(starts) // 2
    return (starts[-len(starts) // 30] - starts[half]) / 1e6 / 14


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize(
    ("faults", "removed", "fixes"),
    [
        (lambda size: {"load": 30 * size, "metrics": 60 * size}, ["load", "metrics"], "data_loading,host_work"),
        (lambda size: {"load": 30 * size, "metrics": 60 * size}, ["metrics"], "host_work"),
        (lambda size: {"load": 30 * size, "metrics": 60 * size}, ["load"], "data_loading"),
        (lambda size: {"load": 30 * size, "syncs": True, "after_sync": size}, ["load", "syncs"],
         "data_loading,no_syncs"),
        (lambda size: {"load": 30 * size, "syncs": True, "after_sync": size}, ["load"], "data_loading"),
        (lambda size: {"load": 60 * size, "slow": 1.5, "gpus": 3}, ["load", "slow"], "data_loading,no_stragglers"),
        (lambda size: {"load": 60 * size, "slow": 1.5, "gpus": 3}, ["load"], "data_loading"),
        (lambda size: {"load": 2 * size, "launch": 0.04 * size, "kernel": 0.02}, ["load", "launch"],
         "data_loading,launch_bound"),
    ],
)  # fmt: skip
def test_two_faults_at_once(nsift, tmp_path, faults, removed, fixes, size):
    given = faults(size)
    profile = program(**given).write(tmp_path / "faulty.sqlite")
    fixed = program(**{name: amount for name, amount in given.items() if name not in removed})
    assert summary(nsift, profile, "--fix", fixes)["step_after_ms"] == approx(period_ms(fixed), rel=WITHIN)


def test_faster_kernels_gain_nothing_once_the_host_is_the_limit(nsift, tmp_path):
    profile = program(metrics=12).write(tmp_path / "run.sqlite")
    steps = {factor: summary(nsift, profile, "--scale", f"compute={factor}") for factor in (0.8, 0.4, 0.1)}
    assert [found["limit"] for found in steps.values()] == ["compute", "host", "host"]
    for factor, found in steps.items():
        assert found["step_after_ms"] == approx(period_ms(program(metrics=12, kernel=0.5 * factor)), rel=WITHIN)
    assert steps[0.1]["step_after_ms"] == approx(steps[0.4]["step_after_ms"], rel=0.02)


def test_faster_kernels_free_a_host_that_waits_for_room_in_the_queue(nsift, tmp_path):
    profile = demo(nsift, tmp_path, "full-queue", "--steps", 40)
    assert summary(nsift, profile, "--scale", "compute=0.5")["speedup"] == approx(2, rel=WITHIN)


TWO_STREAMS = """
    range -1 -0.35 upload_and_hide
    copy 0 8 h2d 1MB stream=8 launch=-1:-0.9
    record -0.8 -0.79 stream=8 event=5
    kernel 0 3 hidden launch=-0.7:-0.6
    sync -0.5 -0.49 cudaStreamWaitEvent event=5
    range -0.31 -0.1 aten::addmm
    kernel 8.001 10 consumer launch=-0.3:-0.2
"""


@pytest.mark.parametrize(
    ("scale", "after_ms"),
    [
        ("hidden=0.1", 10),
        ("HID*N=4", 12 + 2),  # What was not waited for last is now.
        ("copies=0.5", 4 + 2),
        ("copies=0.1", 3 + 2),
        ("aten::addmm=2", 8 + 4),
        ("range:upload=0.5", 4 + 2),
    ],
)
def test_every_dependency_is_kept_not_only_the_last(nsift, build_profile, scale, after_ms):
    assert summary(nsift, build_profile(TWO_STREAMS), "--scale", scale)["after_ms"] == approx(after_ms, abs=0.01)


def test_slack_is_the_time_until_something_else_is_held_up(nsift, build_profile):
    rows = nsift.skill("slack", build_profile(TWO_STREAMS))["rows"]
    assert {row["name"]: row["min_slack_ms"] for row in rows} == approx(
        {"[copy H2D]": 0, "hidden": 5, "consumer": 0, "upload_and_hide": 0, "aten::addmm": 0}
    )


@pytest.mark.parametrize(
    "wait",
    [
        "os 0.1 10.05 futex",
        "os 0.1 10.4 futex",  # A callback passes the news through other threads.
        "repeat 500 0.02 api 0.02 0.03 cudaEventQuery",
        "api 0.1 10.05 cudaDeviceSynchronize",
    ],
)
def test_a_host_that_sleeps_or_polls_until_the_gpu_is_done_follows_it(nsift, build_profile, wait):
    profile = build_profile(f"kernel 0 10 first launch=-1:-0.9\n{wait}\nkernel 12 14 second launch=11.9:11.99")
    assert summary(nsift, profile, "--scale", "first=0.5")["after_ms"] == approx(9, abs=0.01)


@pytest.mark.parametrize(("waking_ms", "round_ms"), [(0.14, 1.06), (0.02, 1.18)])
def test_a_host_that_never_sleeps_saves_its_waking_too(nsift, build_profile, waking_ms, round_ms):
    """A round of 1.5 ms has a kernel of 1 ms, and the host sleeps for 0.3 ms of that and until it wakes."""
    profile = build_profile(f"repeat 40 1.5\nkernel 10 11 k launch=9.98:9.99\nos 10.7 {11 + waking_ms} futex\nend")
    assert summary(nsift, profile, "--fix", "no_syncs")["after_ms"] == approx(39 * round_ms + 1, rel=0.03)


@pytest.mark.parametrize(("resumes", "after_ms"), [(9.96, 9.02), (9.5, 14)])
def test_a_host_that_goes_on_as_its_last_kernel_ends_was_spinning_on_it(nsift, build_profile, resumes, after_ms):
    profile = build_profile(f"""
        kernel 0 10 first launch=-1:-0.9
        kernel 10.1 14 second stream=8 launch={resumes}:10.095
    """)
    assert summary(nsift, profile, "--scale", "first=0.5")["after_ms"] == approx(after_ms, abs=0.01)


def test_a_host_that_works_does_not_follow_the_gpu(nsift, build_profile):
    profile = build_profile("kernel 0 10 first launch=-1:-0.9\nkernel 12 14 second launch=11.9:11.99")
    assert summary(nsift, profile, "--scale", "first=0.5")["after_ms"] == approx(14)


def test_a_graph_also_takes_in_memsets_that_run_nothing(nsift, build_profile):
    profile = build_profile("""
        repeat 100 0.1 api -0.012 -0.011 cudaMemsetAsync
        repeat 100 0.1 kernel 0 0.02 small launch=-0.01:-0.005
    """)
    assert summary(nsift, profile, "--fix", "cuda_graphs")["after_ms"] == approx(100 * 0.021, rel=WITHIN)


def test_work_does_not_move_out_of_the_start_of_the_window(nsift, build_profile):
    profile = build_profile("""
        copy 0 1 h2d 100MB src=pageable launch=-30:1
        kernel 1.02 41 work launch=1.01:1.015
    """)
    assert summary(nsift, profile, "--fix", "pinned_copies")["after_ms"] == approx(41, abs=0.05)


MPI_RANKS = """
    set pid=1 device=0
    kernel 0 10 slow launch=-1:-0.9
    sync -0.8 10
    mpi 10 11 MPI_Allreduce size=8
    kernel 11.1 12 rest launch=11.05:11.1
    set pid=2 device=1
    kernel 0 4 quick launch=-1:-0.9
    sync -0.8 4
    mpi 4 11 MPI_Allreduce size=8
    kernel 11.1 13 rest launch=11.05:11.1
"""


@pytest.mark.parametrize(("scale", "after_ms"), [("slow=0.5", 8), ("slow=0.1", 7), ("quick=0.5", 13), ("quick=3", 15)])
def test_ranks_wait_for_each_other_in_mpi(nsift, build_profile, scale, after_ms):
    assert summary(nsift, build_profile(MPI_RANKS), "--scale", scale)["after_ms"] == approx(after_ms, abs=0.01)


def test_the_critical_path_crosses_to_the_rank_that_was_waited_for(nsift, build_profile, tmp_path):
    rows = nsift.skill("critical_path", build_profile(MPI_RANKS), "--device", 1)["rows"]
    assert (rows[0]["name"], rows[0]["part"], rows[0]["path_ms"]) == ("slow", "elsewhere", approx(10))
    profile = program(slow=1.5, gpus=3).write(tmp_path / "slow.sqlite")
    waiting = nsift.skill("critical_path", profile, "--device", 0)["summary"][0]
    assert waiting["elsewhere_ms"] == approx(30 * 40 * 0.75, rel=WITHIN)


@pytest.mark.parametrize(
    ("description", "reason"),
    [
        ("repeat 20 2 kernel 0 1 k", "only 0% of"),
        ("repeat 9 1 kernel 0 1 k launch=-1:-0.9\nkernel 50 51 late", "an unchanged replay is 80.0% off"),
        ("range 0 5 idle", "no GPU work"),
    ],
)
def test_it_says_when_it_cannot_predict(nsift, build_profile, description, reason):
    result = nsift.json("whatif", build_profile(description), "--fix", "no_syncs")
    assert (result["status"], result["summary"][0]["after_ms"]) == ("unavailable", None)
    assert reason in result["reason"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--fix", "no_sinks"], "no_syncs"),
        (["--scale", "nothing=0.5"], "matches 'nothing'"),
        (["--scale", "hidden"], "PATTERN=FACTOR"),
        (["--scale", "hidden=-1"], "PATTERN=FACTOR"),
    ],
)
def test_a_change_that_does_not_apply_is_an_error(nsift, build_profile, words, message):
    assert message in nsift("whatif", build_profile(TWO_STREAMS), *words, code=2).stderr


def test_a_diagnosis_ranks_by_gain_and_its_plan_is_what_whatif_gives(nsift, tmp_path):
    profile = program(load=30, metrics=60).write(tmp_path / "run.sqlite")
    answer = check_answer(nsift.json("diagnose", profile))
    gains = [found["gain"] for found in all_findings(answer) if found["verdict"] == "problem"]
    assert [gain["basis"] for gain in gains] == ["replay", "replay"]
    assert gains[0]["ms"] > gains[1]["ms"]
    fixes = answer["plan"]["fixes"]
    assert [fix["id"] for fix in fixes] == ["host_work", "data_loading"]
    assert [fix["step_ms"] for fix in fixes] == approx([30, 20], rel=WITHIN)
    both = nsift.json("whatif", profile, "--fix", "host-work", "--fix", "data_loading")
    assert both["summary"][0]["after_ms"] == fixes[1]["after_ms"]
    assert nsift.json(*shlex.split(both["verify"])[1:-2])["summary"] == both["summary"]
    assert nsift("diagnose", profile).stdout.splitlines()[-1] == answer["plan"]["title"]


def test_a_trace_with_stacks_has_a_plan_but_its_slow_host_hides_no_gain(nsift, shared):
    answer = nsift.json("diagnose", shared / "corpus/pytorch/resnet50-workers0-2021.json.gz")
    bases = {found["id"]: found["gain"]["basis"] for found in all_findings(answer) if found["verdict"] == "problem"}
    assert bases == {"data_loading": "replay", "fp32_matrix_work": "estimate"}
    assert [fix["id"] for fix in answer["plan"]["fixes"]] == ["data_loading"]


def test_a_guessed_fix_gives_a_range_that_holds_the_truth(nsift, tmp_path):
    predicted = summary(nsift, demo(nsift, tmp_path, "fp32-gemm"), "--fix", "fp32_matrix_work")
    healthy_ms = usual_step_ms(nsift, demo(nsift, tmp_path, "none"))
    assert predicted["step_after_ms"] < healthy_ms < predicted["worst_after_ms"] / predicted["steps"]


def test_a_folder_of_ranks_is_replayed_as_one_job(nsift, tmp_path):
    for fault in ("none", "straggler"):
        nsift("demo", "--fault", fault, "--gpus", 4, "--per-rank", "-o", tmp_path / fault)
    predicted = summary(nsift, tmp_path / "straggler", "--fix", "straggler")
    assert predicted["step_after_ms"] == approx(usual_step_ms(nsift, tmp_path / "none" / "rank0000.sqlite"), rel=WITHIN)


def test_an_unchanged_replay_reproduces_real_captures(nsift, corpus):
    errors = {}
    for profile in sorted(corpus.glob("*.sqlite")):
        found = nsift.json("whatif", profile)["summary"][0]
        if (found["launched_pct"] or 0) >= 80:
            errors[profile.name] = found["replay_error_pct"]
    assert len(errors) >= 10
    assert max(errors.values()) < 1, errors


@pytest.mark.parametrize("severity", [0.5, 1, 3])
@pytest.mark.parametrize(
    ("fault", "pattern", "slowdown"),
    [
        ("fp32-gemm", "gemm", lambda severity: 1 + 4 * severity),
        ("small-grids", "compute", lambda severity: 1 + severity),
        ("tiny-blocks", "kernel:elementwise", lambda severity: 1 + 20 * severity),
        ("unfused", "kernel:elementwise", lambda severity: 6 * 3 * severity),
        ("unfused-optimizer", "range:optimizer", lambda severity: 6 * 2 * severity),
    ],
)
def test_scaling_by_the_true_factor_gives_the_healthy_step(nsift, tmp_path, fault, pattern, slowdown, severity):
    faulty = demo(nsift, tmp_path, fault, "--severity", severity)
    predicted = summary(nsift, faulty, "--scale", f"{pattern}={1 / slowdown(severity)}")
    assert predicted["step_after_ms"] == approx(usual_step_ms(nsift, demo(nsift, tmp_path, "none")), rel=WITHIN)


@pytest.mark.parametrize("severity", [0.5, 1, 3])
def test_without_drift_every_step_is_like_the_first_third(nsift, tmp_path, severity):
    faulty = demo(nsift, tmp_path, "drift", "--severity", severity)
    predicted = summary(nsift, faulty, "--fix", "step_drift")
    steps = [row["duration_ms"] for row in nsift.skill("iteration_timing", faulty, limit=0)["rows"]]
    steady = steps[-predicted["steps"] :]
    assert predicted["step_after_ms"] == approx(statistics.median(steady[: len(steady) // 3]), rel=WITHIN)


@pytest.mark.parametrize("severity", [0.5, 1, 3])
def test_a_pipeline_without_bubbles_takes_as_long_as_its_slowest_stage(nsift, tmp_path, severity):
    faulty = demo(nsift, tmp_path, "pipeline-bubble", "--severity", severity)
    result = nsift.json("whatif", faulty, "--fix", "pipeline_bubble")
    compute_ms = max(row["compute_ms"] for row in result["rows"] if row["when"] == "before")
    assert result["summary"][0]["after_ms"] == approx(compute_ms, rel=WITHIN)


def test_time_outside_the_steps_is_not_in_their_mean(nsift, build_profile):
    steps = 'repeat 100 10\n range 10 20 "step {i}"\n kernel 11 21 gemm launch=10.1:10.2\nend'
    found = summary(nsift, build_profile(f"kernel 1 2 setup launch=0.5:0.6\n{steps}"), "--trim", "1ms", "1011ms")
    assert (found["before_ms"], found["steps"]) == (1010, 100)
    assert found["step_before_ms"] == approx(10)


def test_skew_between_gpus_is_not_step_time(nsift, build_profile):
    def rank(device, late_ms):
        step = f'range {late_ms + 1} {late_ms + 11} "step {{i}}"'
        kernel = f"kernel {late_ms + 2} {late_ms + 12} gemm launch={late_ms + 1.1}:{late_ms + 1.2}"
        return f"set pid={100 + device} device={device}\nrepeat 8 10\n{step}\n{kernel}\nend\n"

    found = summary(nsift, build_profile(rank(0, 0) + rank(1, 4)))
    assert (found["before_ms"], found["steps"]) == (8 * 10 + 4, 8)
    assert found["step_before_ms"] == approx(10)


def test_a_late_window_starts_from_the_recorded_state(nsift, build_profile):
    """Rank 0 joins each collective 4 ms before rank 1. One window starts between the two, and one after both."""

    def rank(device, compute_ms):
        compute = f"kernel 1 {1 + compute_ms} gemm launch=0.5:0.6"
        reduce = f"kernel {1 + compute_ms} 9 ncclDevKernel_AllReduce_Sum_f32_RING_LL launch=0.7:0.8"
        return f"set pid={100 + device} device={device}\nrepeat 50 10\n{compute}\n{reduce}\nsync 0.9 9\nend\n"

    path = build_profile(rank(0, 2) + rank(1, 6))
    for start_ms, own_ms in ((406, 2 + 2 + 2), (408, 1 + 2 + 2)):
        found = summary(nsift, path, "--trim", f"{start_ms}ms", "429ms", "--scale", "communication=0.5")
        assert found["replay_error_pct"] == approx(0, abs=0.01)
        # A collective has 2 ms of its own after the last rank comes, and loses half of what lies in the window.
        assert found["after_ms"] == approx(429 - start_ms - own_ms / 2, abs=0.01)
    # No rank waits any more in this window.
    assert summary(nsift, path, "--trim", "408ms", "409ms", "--fix", "no_stragglers")["after_ms"] == approx(1)
    # Rank 0's next kernel follows a collective that was over before this window, and ended when rank 1 let it.
    found = summary(nsift, path, "--trim", "409.5ms", "413ms", "--device", "0", "--scale", "gemm=0.5")
    assert (found["replay_error_pct"], found["after_ms"]) == approx((0, 1.5 + 1), abs=0.01)


CUT_BY_THE_WINDOW = """
copy 1 101 h2d 1GB launch=0.5:0.6
kernel 101.001 201 gemm launch=0.7:0.8
sync 1 201.001
range 202 600 prepare
api 400 400.01 cudaMemsetAsync
kernel 601 611 gemm launch=600.9:600.995
"""


@pytest.mark.parametrize(
    ("window", "change", "after_ms"),
    [
        ((40, 50), "--scale=copies=0.5", 5),
        ((90, 101), "--scale=copies=2", 22),
        ((90, 101), "--fix=faster_link", 5.5),
        ((90, 111), "--scale=gemm=0.5", 11 + 5),
        ((150, 201), "--scale=compute=0.1", 5.1),
        ((150, 201), "--scale=compute=0.5 --scale=gemm=0.5", 51 / 4),
        ((81, 121), "--fix=overlap_copies", 20),
        # The host's work goes on past the window's end, into a further call in the first two.
        ((101, 300), "--fix=host_work", 100),
        ((101, 301), "--scale=host=0.5", 100 + 50),
        ((101, 501), "--scale=host=0.5", 100 + 150),
        ((301, 611), "--scale=host=0.5", 150 + 10),
    ],
)
def test_only_the_part_inside_the_window_changes(nsift, build_profile, window, change, after_ms):
    found = summary(nsift, build_profile(CUT_BY_THE_WINDOW), "--trim", *(f"{ms}ms" for ms in window), *change.split())
    assert found["after_ms"] == approx(after_ms, abs=0.15)


def test_a_window_deep_in_a_long_run(nsift, build_profile):
    """The changes are kept in pages of 65,536 events, and this window lies across the end of the first."""
    path = build_profile("repeat 70000 1\nkernel 0.1 0.7 gemm launch=0:0.05\nsync 0.06 0.7\nend")
    found = summary(nsift, path, "--trim", "65500ms", "65600ms", "--scale", "gemm=0.5")
    assert found["after_ms"] == approx(100 - 100 * 0.3, abs=0.01)


def test_the_budget_after_leaves_out_the_part_of_a_kernel_beyond_the_window(nsift, build_profile):
    path = build_profile("kernel 1 41 gemm launch=0:0.1\ncopy 1 41 h2d 1GB stream=8 launch=0.2:0.3")
    rows = nsift.json("whatif", path, "--trim", "10ms", "20ms", "--scale", "gemm=0.5")["rows"]
    assert [(row["compute_ms"], row["exposed_copy_ms"]) for row in rows] == [(10, 0), (5, 5)]
