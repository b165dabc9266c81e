"""MPI calls own what happens inside them, and work that the rules do not read is declared."""

import json

import pytest
from answers import all_findings, check_answer, check_verifies, problems
from pytest import approx

# Each 10 ms: 1 ms of compute, then 8.5 ms in MPI, which makes a 1 ms copy and waits for it.
HALO_EXCHANGE = """
repeat 20 10
  kernel 1 2 stencil launch=0.99:1
  mpi 2 10.5 MPI_Sendrecv remoteRank=1 size=1000
  mpi 2 10.5 MPI_Sendrecv remoteRank=2 size=500
  copy 3 4 d2h 1KB launch=2.9:2.95
  sync 2.95 4
end
"""
WINDOW = ("--trim", "1ms", "191ms")


def causes(nsift, profile, *words):
    result = nsift.skill("idle_causes", profile, *words)
    return {(row["cause"], row["call"]): row["blamed_ms"] for row in result["rows"]}


def test_a_copy_and_a_sync_inside_mpi_belong_to_that_call(nsift, build_profile):
    profile = build_profile(HALO_EXCHANGE)
    # The 0.5 ms after each call are within the 1.05 ms of lead that its sync lost, but MPI has used that up.
    assert causes(nsift, profile, *WINDOW) == approx(
        {("host_communication", "MPI_Sendrecv"): 19 * 7.5, ("host", None): 19 * 0.5}
    )
    (copies,) = nsift.skill("copy_causes", profile, *WINDOW)["summary"]
    assert (copies["host_communication_ms"], copies["small_ms"]) == approx((19, 0))
    answer = check_answer(nsift.json("diagnose", profile, *WINDOW))
    assert answer["primary"]["id"] == "host_communication"
    assert "`MPI_Sendrecv`" in answer["primary"]["title"]
    assert answer["primary"]["impact_ms"] == approx(19 * 8.5)
    assert not {"sync_stalls", "small_copies"} & set(problems(answer))
    check_verifies(nsift, profile, answer)


def test_each_call_gets_its_own_part_of_a_gap_and_setting_up_gets_none(nsift, build_profile):
    profile = build_profile("""
        kernel 1 2 a launch=0.99:1
        mpi 2 12 MPI_Init
        mpi 12 15 MPI_Allreduce size=8
        mpi 15 20 MPI_Waitall requestHandle=1
        mpi 15 20 MPI_Waitall requestHandle=2
        kernel 22 23 b launch=21.99:22""")
    assert causes(nsift, profile) == approx(
        {("host_communication", "MPI_Allreduce"): 3, ("host_communication", "MPI_Waitall"): 5, ("host", None): 12}
    )


def test_mpi_on_another_thread_is_not_to_blame(nsift, build_profile):
    profile = build_profile("""
        kernel 1 2 a launch=0.99:1
        kernel 22 23 b launch=21.99:22
        set tid=77
        mpi 2 21 MPI_Recv remoteRank=0""")
    assert causes(nsift, profile) == approx({("host", None): 20})


def test_the_breakdown_counts_a_call_once_and_clips_it(nsift, build_profile):
    profile = build_profile(HALO_EXCHANGE + "kernel 5 6 overlapped launch=1.5:1.51")
    result = nsift.skill("mpi_breakdown", profile, "--trim", "1ms", "16ms")
    (process,) = result["summary"]
    (row,) = result["rows"]
    assert (process["mpi_ms"], process["exposed_mpi_ms"], process["mpi_calls"]) == approx((12.5, 11.5, 2))
    assert (row["call"], row["calls"], row["total_bytes"], row["cuda_calls"]) == ("MPI_Sendrecv", 2, 3000, 4)
    assert row["cuda_ms"] == approx(2 * 1.1)


def test_a_trace_export_has_each_call_once(nsift, build_profile, tmp_path):
    nsift("export", build_profile(HALO_EXCHANGE), "-t", "chrome", "-o", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [(e["name"], e["dur"]) for e in events if e.get("cat") == "library"] == [("MPI_Sendrecv", 8500)] * 20


@pytest.mark.parametrize(
    ("statement", "check"), [("opengl 3 9", "graphics_work"), ("video 3 9 cuvidMapVideoFrame64", "video_calls")]
)
def test_other_work_in_the_idle_time_is_the_cause_and_is_declared(nsift, build_profile, statement, check):
    def diagnose(extra, name):
        profile = build_profile(f"repeat 20 10\nrange 2 10.9 work\nkernel 1 2 a launch=0.99:1\n{extra}\nend", name)
        return check_answer(nsift.json("diagnose", profile, *WINDOW))

    plain, mixed = diagnose("", "plain.sqlite"), diagnose(statement, "mixed.sqlite")
    assert plain["primary"]["id"] == "host_work"
    assert (mixed["primary"]["topic"], mixed["primary"]["impact_ms"]) == ("idle", approx(19 * 6))
    assert check in [entry["check"] for entry in mixed["not_checked"]]


def test_graphics_work_beside_kernels_casts_no_doubt_on_idle_time(nsift, build_profile):
    profile = build_profile("repeat 20 10\nkernel 1 6 a launch=0.99:1\nopengl 2 5\nend")
    answer = nsift.json("diagnose", profile)
    assert not any("graphics" in found["title"] for found in all_findings(answer))
    assert "graphics_work" in [entry["check"] for entry in answer["not_checked"]]


def lock_step(compute_ms, first_rank=0):
    """Every 10 ms each rank computes, then stays in MPI until all are done."""
    return "".join(
        f"set pid={100 + rank} device={rank}\nrepeat 20 10\nrange 1 11 step\n"
        f"kernel 1.01 {1 + ms} stencil launch=1:1.005\nsync 1.005 {1 + ms}\nmpi {1 + ms} 11 MPI_Allreduce size=8\nend\n"
        for rank, ms in enumerate(compute_ms, first_rank)
    )


@pytest.mark.parametrize(
    ("compute_ms", "straggler", "words"),
    [((4, 4, 8, 4), 2, "GPU 2 probably"), ((4, 8, 8, 4), None, "uneven"), ((4, 4.1, 4, 4), None, "stands out:")],
)
def test_ranks_wait_for_the_one_that_is_least_in_mpi(nsift, build_profile, compute_ms, straggler, words):
    result = nsift.json("ranks", build_profile(lock_step(compute_ms)), *WINDOW)
    assert (result["status"], result["summary"][0]["straggler_device"]) == ("ok", straggler)
    assert words in result["headline"]
    assert [row["mpi_ms"] for row in result["rows"]] == approx([19 * (10 - ms) for ms in compute_ms])
    assert [row["steady_mpi_pct"] for row in result["rows"]] == approx([10 * (10 - ms) for ms in compute_ms], abs=0.1)


def test_the_rank_that_is_least_in_mpi_is_the_straggler_and_its_kernel_is_named(nsift, build_profile):
    profile = build_profile(lock_step((4, 4, 8, 4)))
    for command in (("diagnose", profile), ("ask", profile, "which rank is slow?")):
        answer = check_answer(nsift.json(*command, *WINDOW))
        primary = answer["primary"]
        assert (primary["id"], primary["verdict"], primary["devices"]) == ("straggler", "problem", [2])
        assert primary["culprit"] == {"kind": "kernel", "name": "stencil"}
        assert primary["impact_ms"] == approx(19 * (8 - 4))
    check_verifies(nsift, profile, answer)


@pytest.mark.parametrize(
    ("compute_ms", "verdict", "words"), [((4, 4.1, 4, 4), "fine", "59.0% to 60.0%"), ((4, 8, 8, 4), "info", "uneven")]
)
def test_without_a_straggler_the_reply_gives_the_time_in_mpi(nsift, build_profile, compute_ms, verdict, words):
    profile = build_profile(lock_step(compute_ms))
    primary = check_answer(nsift.json("ask", profile, "which rank is slow?", *WINDOW))["primary"]
    assert primary["verdict"] == verdict and words in primary["title"]


def test_a_question_on_mpi_gets_its_time_however_small(nsift, build_profile):
    profile = build_profile(lock_step((9.5, 9.5)))
    primary = check_answer(nsift.json("ask", profile, "how much time is in MPI?", *WINDOW))["primary"]
    assert f"in MPI for up to {19 * 0.5:.2f} ms" in primary["title"]


def test_mpi_that_was_not_traced_is_not_called_fine(nsift, build_profile):
    profile = build_profile("repeat 20 10 kernel 1 10.9 a launch=0.99:1")
    primary = check_answer(nsift.json("ask", profile, "how much time is in MPI?"))["primary"]
    assert primary["verdict"] == "unknown" and "--trace=cuda,nvtx,mpi" in primary["advice"]


def test_copies_that_mpi_makes_answer_a_question_on_copies(nsift, build_profile):
    profile = build_profile(HALO_EXCHANGE.replace("copy 3 4", "copy 3 5").replace("sync 2.95 4", "sync 2.95 5"))
    primary = check_answer(nsift.json("ask", profile, "are memory copies slow?", *WINDOW))["primary"]
    assert (primary["id"], primary["verdict"]) == ("host_communication", "problem")


def test_summaries_of_ranks_keep_their_time_in_mpi(nsift, build_profile, tmp_path):
    (tmp_path / "job").mkdir()
    for rank, ms in enumerate((4, 8, 4)):
        build_profile(lock_step([ms], rank), f"job/rank{rank}.sqlite")
    nsift("ranks", "map", tmp_path / "job", "-o", tmp_path / "summaries")
    (summary,) = nsift.json("ranks", "reduce", tmp_path / "summaries")["summary"]
    assert summary["straggler_file"].endswith("rank1.sqlite")
    assert summary["culprit"] == {"kind": "kernel", "name": "stencil"}


def test_a_trace_of_mpi_clears_no_rank(nsift, build_profile):
    assert nsift.json("ranks", build_profile(lock_step((9.9, 9.9))))["status"] == "unavailable"


def test_a_call_that_the_window_cuts_keeps_its_duration(nsift, build_profile):
    profile = build_profile("kernel 0 30 k\nmpi 1 9 MPI_Barrier\nmpi 12 14 MPI_Barrier")
    [row] = nsift.skill("mpi_breakdown", profile, "--trim", "8ms", "20ms")["rows"]
    assert (row["total_ms"], row["avg_us"], row["max_us"]) == approx((1 + 2, 5000, 8000))
