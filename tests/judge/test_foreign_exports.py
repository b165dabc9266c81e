"""Faults and healthy runs in shapes unlike the simulator's, in exports that nsift did not write."""

import json
import sqlite3
from contextlib import closing

import pytest
from answers import check_answer, check_verifies, problems
from foreign_exports import Export, Rank, all_reduce, training

CASES = {}


def case(topic, gpus=1, devices=None):
    """`topic` is that of the cause, or None for a healthy run."""

    def register(step):
        CASES[step.__name__] = (step, topic, gpus, devices)

    return register


def alone(topic):
    def register(step):
        CASES[step.__name__] = (lambda ranks, index: step(ranks[0], index), topic, 1, None)

    return register


@alone(None)
def busy_with_a_sync_each_step(rank, _):
    rank.layers(40, 0.5)
    rank.sync("cudaDeviceSynchronize_v3020")
    rank.work(0.3)


@alone(None)
def loader_hidden_behind_the_gpu(rank, _):
    rank.layers(40, 0.5)
    rank.work(15, "DataLoader", "poll")
    rank.sync()


@alone(None)
def syncs_after_long_kernels(rank, _):
    for _ in range(8):
        rank.layers(2, 2)
        rank.sync()


@alone(None)
def whole_graphs(rank, _):
    rank.graph(20)
    rank.kernel(0.01)
    rank.sync()


@alone(None)
def slow_first_step(rank, index):
    if index == 0:
        rank.kernel(0.1, "init")
        rank.call("cuModuleLoadData", 400)
        rank.call("cudaMalloc_v3020", 100)
    rank.layers(40, 0.5)
    rank.sync()


@case(None, gpus=4)
def hidden_communication(ranks, _):
    for _ in range(2):
        all_reduce(ranks, 4, stream=20)
        for rank in ranks:
            rank.layers(20, 0.5)
    all_reduce(ranks, 0.3)
    for rank in ranks:
        rank.sync()


@alone("host")
def loader_after_a_sync(rank, _):
    rank.work(30, "load_batch")
    rank.copy(0.2, 4_000_000)
    rank.layers(20, 0.5)
    rank.sync()


@alone("host")
def short_loader_after_a_sync(rank, _):
    rank.work(6, "data_loading")
    rank.layers(12, 0.25)
    rank.sync()


@alone("host")
def loader_without_syncs(rank, _):
    rank.work(25, "next(data_iter)", "sem_wait")
    rank.layers(20, 0.5)


@alone("host")
def host_work_everywhere(rank, _):
    for _ in range(10):
        rank.work(2)
        rank.layers(2, 0.2)


@alone("host")
def allocations(rank, _):
    for _ in range(6):
        rank.call("cudaMalloc_v3020", 0.9)
        rank.layers(2, 0.5)
        rank.sync("cudaFree_v3020")
        rank.call("cudaFree_v3020", 0.4)


@alone("host")
def recompilation(rank, index):
    if index % 4 == 2:
        rank.call("cuModuleLoadDataEx", 90)
    rank.layers(20, 0.5)
    rank.sync()


@alone("launch")
def tiny_kernels(rank, _):
    rank.layers(400, 0.003, call_ms=0.009)
    rank.sync()


@alone("launch")
def tiny_kernels_from_python(rank, _):
    for _ in range(200):
        rank.work(0.04)
        rank.kernel(0.004, "add")
    rank.sync()


@alone("sync")
def item_after_every_kernel(rank, _):
    for _ in range(50):
        rank.kernel(0.1)
        rank.copy(0.002, 4, (2, 2, 0))
        rank.sync()
        rank.work(0.08)


@alone("sync")
def sync_after_every_tiny_kernel(rank, _):
    for _ in range(100):
        rank.kernel(0.02)
        rank.sync("cudaDeviceSynchronize_v3020")
        rank.work(0.06)


@alone("host")
def sync_then_more_host_work_than_it_blocked(rank, _):
    for _ in range(20):
        rank.kernel(0.3)
        rank.sync()
        rank.work(0.7)


@alone("sync")
def blocking_read_back(rank, _):
    for _ in range(10):
        rank.layers(4, 0.5)
        rank.copy(0.003, 4, (2, 2, 0), blocks=True)
        rank.work(1.5)


@alone("memory")
def pageable_batches(rank, _):
    rank.copy(12, 80_000_000, (1, 0, 2), blocks=True)
    rank.layers(20, 0.5)
    rank.sync()


@alone("memory")
def offloaded_weights(rank, _):
    for _ in range(5):
        rank.copy(8, 200_000_000)
        rank.layers(2, 0.5)
    rank.sync()


@alone("memory")
def many_small_blocking_copies(rank, _):
    for _ in range(300):
        rank.copy(0.004, 2048, (1, 0, 2), blocks=True)
    rank.layers(4, 0.5)
    rank.sync()


@alone("memory")
def many_small_asynchronous_copies(rank, _):
    for _ in range(500):
        rank.copy(0.002, 1024)
        rank.work(0.003)
    rank.layers(4, 0.5)
    rank.sync()


@alone("efficiency")
def single_precision(rank, _):
    rank.layers(4, 0.5)
    rank.kernel(10, "ampere_sgemm_128x64_nn")
    rank.sync()


@alone("steps")
def one_slow_step(rank, index):
    rank.layers(20, 4 if index == 7 else 0.5)
    rank.sync()


@alone("steps")
def slowing_down(rank, index):
    rank.layers(20, 0.5 + 0.04 * index)
    rank.sync()


@case("communication", gpus=2)
def serial_all_reduce(ranks, _):
    for rank in ranks:
        rank.layers(20, 0.5)
    all_reduce(ranks, 8)
    for rank in ranks:
        rank.sync()


def straggling(ranks, delay):
    for rank in ranks:
        delay(rank, rank is ranks[-1])
    all_reduce(ranks, 1)
    for rank in ranks:
        rank.sync()


@case("imbalance", gpus=8, devices=[7])
def slow_gpu(ranks, _):
    straggling(ranks, lambda rank, is_slow: rank.layers(20, 0.7 if is_slow else 0.5))


@case("imbalance", gpus=2, devices=[1])
def late_host(ranks, _):
    straggling(ranks, lambda rank, is_slow: (rank.work(9 if is_slow else 0.1), rank.layers(20, 0.5)))


@case("imbalance", gpus=4, devices=[3])
def launch_bound_rank(ranks, _):
    straggling(ranks, lambda rank, is_slow: rank.layers(100, 0.03, 0.06 if is_slow else 0.005))


@case("imbalance", gpus=4, devices=[3])
def slow_gpu_and_no_record_of_syncs(ranks, _):
    for rank in ranks:
        rank.work(3)
        rank.layers(20, 0.9 if rank is ranks[-1] else 0.5)
    all_reduce(ranks, 1)
    for rank in ranks:
        rank.host = rank.gpu


@case("communication", gpus=1)
def one_rank_of_a_job(ranks, _):
    for _ in range(4):
        ranks[0].layers(4, 0.5)
        all_reduce(ranks, 2)


@alone("launch")
def launches_drawn_just_before_their_kernels(rank, _):
    for _ in range(300):
        rank.host = rank.gpu + 0.012
        rank.kernel(0.005, "add")


@alone(None)
def healthy_with_launches_drawn_just_before_their_kernels(rank, _):
    for _ in range(30):
        rank.host = rank.gpu
        rank.kernel(0.6)


@alone("sync")
def two_milliseconds_after_each_sync(rank, _):
    for _ in range(4):
        rank.layers(6, 0.5)
        rank.sync("cudaDeviceSynchronize_v3020")
        rank.work(2, "log_metrics")


@case("host", gpus=4)
def every_loader_is_slow(ranks, _):
    straggling(ranks, lambda rank, _: (rank.work(30, "dataloader"), rank.layers(20, 0.5)))


STYLES = {
    "bare": {"nvtx": False, "steps": 10},
    "marked": {"details": True, "noise": 0.05},
    "noisy": {"nvtx": False, "details": True, "noise": 0.15, "steps": 20, "seed": 5},
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", CASES)
def test_the_cause_comes_first(nsift, tmp_path, name, style):
    step, topic, gpus, devices = CASES[name]
    profile = training(step, gpus, **STYLES[style]).write(tmp_path / "run.sqlite")
    answer = check_answer(nsift.json("diagnose", profile))
    primary = answer["primary"]
    if topic is None:
        assert (primary["verdict"], problems(answer)) == ("fine", []), primary["title"]
    else:
        assert (primary["verdict"], primary["topic"]) == ("problem", topic), primary["title"]
    assert devices in (None, primary["devices"])
    if style == "marked":
        check_verifies(nsift, profile, answer)


def diagnose(nsift, tmp_path, export, *words):
    (tmp_path / "run.sqlite").unlink(missing_ok=True)
    return check_answer(nsift.json("diagnose", export.write(tmp_path / "run.sqlite"), *words))


def test_ranks_that_are_late_at_random_have_no_straggler(nsift, tmp_path):
    def step(ranks, _):
        straggling(ranks, lambda rank, _: rank.kernel(10))

    named = 0
    for seed in range(20):
        profile = training(step, 2, steps=10, noise=0.05, seed=seed).write(tmp_path / f"{seed}.sqlite")
        named += nsift.skill("stragglers", profile)["summary"][0]["straggler_device"] is not None
    assert named <= 2  # By its ratio alone, one of two ranks stands out in nearly half of such runs.


def test_hosts_that_are_all_behind_are_the_cause_of_their_waits(nsift, tmp_path):
    """Each host needs 20 ms for a step of 10, and never blocks. One began 6 ms later, so its GPU is always last."""

    def step(ranks, index):
        for rank in ranks:
            rank.work(26 if index == 0 and rank.device == 1 else 20)
            rank.layers(4, 2.5)
        all_reduce(ranks, 0.1)

    answer = diagnose(nsift, tmp_path, training(step, 2))
    assert problems(answer) == ["host_work"]
    assert answer["primary"]["impact_pct"] == pytest.approx(49.5, abs=2)


def test_drift_over_five_steps(nsift, tmp_path):
    answer = diagnose(nsift, tmp_path, training(CASES["slowing_down"][0], steps=5))
    assert problems(answer) == ["step_drift"]


def test_a_sliver_of_gpu_work_is_not_health(nsift, tmp_path):
    export = Export()
    rank = Rank(export)
    rank.call("cuInit", 2000)
    rank.kernel(0.002)
    answer = diagnose(nsift, tmp_path, export)
    assert (answer["primary"]["id"], answer["primary"]["verdict"]) == ("too_little_work", "unknown")
    assert nsift.json("ask", tmp_path / "run.sqlite", "is the GPU idle")["primary"]["verdict"] == "unknown"
    assert not any("as the marker" in entry["why"] for entry in answer["not_checked"])


def test_a_wait_like_the_loaders_is_said_to_be(nsift, tmp_path):
    export = Export()
    rank = Rank(export)
    for name, length in [("Data loading", 10)] + [("Test", 50)] * 6:
        rank.kernel(1)
        rank.work(length, name, "poll")
    rank.kernel(1)
    primary = diagnose(nsift, tmp_path, export)["primary"]
    assert "`poll` under `Test` (where it also waits for its data loader)" in primary["title"]
    assert "loader workers" in primary["advice"]


@pytest.mark.parametrize(("samples", "advice"), [("", "--sample=cpu"), ("sample 5 main", "cpu_hotspots")])
def test_advice_asks_only_for_what_the_capture_lacks(nsift, build_profile, samples, advice):
    profile = build_profile(f"repeat 6 20 kernel 1 2 k launch=0.9:0.95\n{samples}")
    assert advice in nsift.json("diagnose", profile)["primary"]["advice"]


def test_views_of_the_findings_point_to_the_steady_state(nsift, tmp_path):
    profile = training(CASES["slow_first_step"][0]).write(tmp_path / "run.sqlite")
    (warning,) = nsift.skill("root_cause_matcher", profile)["warnings"]
    option = warning[warning.index("--trim") : -1].split()
    assert nsift.skill("root_cause_matcher", profile, *option)["summary"][0]["verdict"] == "fine"


def test_unused_parameters_are_named(nsift, tmp_path):
    profile = training(CASES["whole_graphs"][0]).write(tmp_path / "run.sqlite")
    assert "report is not used" in nsift.skill("nvtx_layer_breakdown", profile, report="x")["warnings"][0]
    assert "tp_degree" in nsift.skill("speedup_estimator", profile, tp_degree=2)["warnings"][0]


def test_sync_cost_agrees_with_the_diagnosis(nsift, tmp_path):
    profile = training(CASES["blocking_read_back"][0]).write(tmp_path / "run.sqlite")
    (summary,) = nsift.skill("sync_cost_analysis", profile)["summary"]
    assert summary["sync_idle_ms"] == pytest.approx(119 * 1.512, rel=0.01)


def test_verify_speaks_the_language_asked_for(nsift, tmp_path):
    export = Export()
    export.kernel(0, 10, device=0)
    export.kernel(0, 4, device=1)
    profile = export.write(tmp_path / "run.sqlite")
    claims = json.dumps(
        {"claims": [{"analysis": "time_budget", "field": "compute_ms", "where": {"device": 1}, "value": 14}]}
    )
    text = nsift("verify", profile, "-", "--lang", "zh-Hant", input=claims, code=1).stdout
    assert "1 項不符" in text and "2 個 GPU 的總和" in text
    answer = nsift("diagnose", profile, "--lang", "zh-Hans", "--format", "json").stdout
    assert "项属实" in nsift("verify", profile, "-", input=answer).stdout


def test_kernels_that_fit_no_launch_are_not_lost(nsift, tmp_path):
    export = training(CASES["busy_with_a_sync_each_step"][0])
    export.rows["KERNEL"] = [(*row[:4], row[4] + 10**6, *row[5:]) for row in export.rows["KERNEL"]]
    assert diagnose(nsift, tmp_path, export)["primary"]["verdict"] == "fine"


def test_slow_steps_promise_no_gain_that_their_cause_has(nsift, tmp_path):
    def step(ranks, index):
        ranks[0].work(200 if index == 7 else 10, "DataLoader")
        ranks[0].layers(4, 1)
        ranks[0].sync()

    profile = training(step, noise=0.02).write(tmp_path / "run.sqlite")
    advice = nsift.json("ask", profile, "are the steps stable?")["primary"]["advice"]
    assert "counted under its cause" in advice and "to gain" not in advice


def test_the_gaps_of_one_stream_are_not_blamed_on_the_host(nsift, tmp_path):
    export = training(CASES["hidden_communication"][0], gpus=2)
    answer = diagnose(nsift, tmp_path, export, "--stream", "20")
    assert (answer["primary"]["id"], problems(answer)) == ("work_left_out", [])
    for question, verdict in [("is NCCL exposed", "unknown"), ("is the GPU idle", "unknown"), ("top kernels", "info")]:
        assert nsift.json("ask", tmp_path / "run.sqlite", question, "--stream", "20")["primary"]["verdict"] == verdict
    assert diagnose(nsift, tmp_path, export, "--stream", "7")["primary"]["verdict"] == "fine"


def test_time_before_tracing_is_not_judged(nsift, tmp_path):
    export = Export()
    rank = Rank(export)
    rank.work(2000)
    rank.layers(400, 0.5)
    diagnose(nsift, tmp_path, export)
    path = tmp_path / "run.sqlite"
    with closing(sqlite3.connect(path)) as db:
        (first_ns,) = db.execute("SELECT min(start) FROM CUPTI_ACTIVITY_KIND_RUNTIME").fetchone()
        db.executescript("CREATE TABLE ANALYSIS_DETAILS(duration); INSERT INTO ANALYSIS_DETAILS VALUES(4000000000)")
    for words in (["diagnose", path], ["ask", path, "is the CPU the bottleneck?"]):
        found = nsift.json(*words, "--trim", 0, 1)["primary"]
        assert found["verdict"] == "unknown" and "nothing was traced" in found["title"]
    for words in (["diagnose", path], ["ask", path, "how long is the GPU idle"], ["whatif", path]):
        answer = nsift.json(*words, "--trim", 0, 3.1)
        assert (answer["scope"]["start_ns"], answer["scope"]["end_ns"]) == (first_ns, 3_100_000_000)
        assert any("nothing was traced in the other 3.00 s" in warning for warning in answer["warnings"])
        assert "--trim 0 " not in json.dumps(answer)


def test_each_stall_of_one_gap_has_its_own_time(nsift, tmp_path):
    export = Export()
    rank = Rank(export)
    rank.kernel(1)
    rank.work(300)
    rank.call("cudaMalloc_v3020", 500)
    rank.kernel(1)
    title = diagnose(nsift, tmp_path, export)["primary"]["title"]
    with closing(sqlite3.connect(tmp_path / "run.sqlite")) as db:
        (start_ns,) = db.execute("SELECT start FROM CUPTI_ACTIVITY_KIND_RUNTIME ORDER BY start - end").fetchone()
    assert f"one stall, of 500.0 ms at {start_ns / 1e9:.3f} s" in title
