"""Each simulated fault has the effect that it is named for, measured here with SQL and plain Python."""

import contextlib
import itertools
import os
import shlex
import sqlite3
import statistics

import pytest

HEALTHY = ["none", "busy-sync", "full-queue", "sparse-streams"]
NAME = "(SELECT value FROM StringIds WHERE id = {})"
KERNEL_NAME = NAME.format("demangledName")
CALL_NAME = NAME.format("nameId")


def covered(spans):
    total, reached = 0, float("-inf")
    for start, end in sorted(spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


class Run:
    """One GPU of a simulated profile, between the ends of its second and last steps."""

    def __init__(self, path, device=0):
        self.path, self.device = path, device
        has_steps = self.rows("SELECT 1 FROM sqlite_master WHERE name = '$MEMSET'")
        self.step_ends = [end for _, end in self.spans("$MEMSET", clip=False)] if has_steps else []

    def rows(self, query):
        with contextlib.closing(sqlite3.connect(self.path)) as database:
            return database.execute(query.replace("$", "CUPTI_ACTIVITY_KIND_")).fetchall()

    def spans(self, table, where="1", clip=True):
        if table in ("$KERNEL", "$MEMCPY", "$MEMSET"):
            where += f" AND deviceId = {self.device}"
        else:
            where += f" AND globalTid >> 24 & 0xffffff = {4000 + self.device}"
        found = self.rows(f"SELECT start, end FROM {table} WHERE {where} ORDER BY start")
        if not clip:
            return found
        low, high = self.step_ends[1], self.step_ends[-1]
        return [(max(start, low), min(end, high)) for start, end in found if end > low and start < high]

    def share(self, spans, outside=()):
        return (covered([*spans, *outside]) - covered(outside)) / (self.step_ends[-1] - self.step_ends[1])

    def compute(self):
        return self.spans("$KERNEL", f"{KERNEL_NAME} NOT LIKE 'nccl%'")

    def collectives(self, clip=True):
        return self.spans("$KERNEL", f"{KERNEL_NAME} LIKE 'nccl%'", clip)

    def operations(self):
        return self.spans("$KERNEL") + self.spans("$MEMCPY") + self.spans("$MEMSET")

    def idle(self):
        return 1 - self.share(self.operations())

    def idle_during(self, table, where):
        return self.share(self.spans(table, where), outside=self.operations())

    def step_times(self):
        return [after - before for before, after in itertools.pairwise(self.step_ends)]


@pytest.fixture
def simulate(nsift, tmp_path):
    def run(fault, *options):
        path = tmp_path / f"run{len(list(tmp_path.iterdir()))}.sqlite"
        assert "simulated" in nsift("demo", "--fault", fault, *options, "-o", path).stdout
        return Run(path)

    return run


def test_every_fault_obeys_cause_and_effect(nsift, simulate):
    faults = [row["fault"] for row in nsift.json("demo", "--list")["rows"] if row["fault"] != "false-bubbles"]
    assert len(faults) > 20
    for fault in faults:
        run = simulate(fault, "--gpus", 2, "--steps", 8, "--layers", 1, "--noise", 20)
        launches = (
            "$KERNEL k JOIN $RUNTIME r ON r.correlationId = k.correlationId AND globalTid >> 24 = globalPid >> 24"
        )
        assert run.rows(f"SELECT count(*), sum(k.start < r.end) FROM {launches}") == run.rows(
            "SELECT count(*), 0 FROM $KERNEL"
        ), fault
        for table, lane in [("$KERNEL", "globalPid, streamId"), ("$RUNTIME", "globalTid")]:
            gaps = f"SELECT start - lag(end) OVER (PARTITION BY {lane} ORDER BY start) AS gap FROM {table}"
            assert run.rows(f"SELECT min(gap) >= 0 FROM ({gaps})") == [(1,)], fault
        ends = [[end for _, end in Run(run.path, device).collectives(clip=False)] for device in (0, 1)]
        assert ends[0] == ends[1] != [], fault


@pytest.mark.parametrize("fault", HEALTHY)
@pytest.mark.parametrize("gpus", [2, 4])
def test_healthy_runs_compute(simulate, fault, gpus):
    run = simulate(fault, "--gpus", gpus)
    assert run.share(run.compute()) > 0.97


def test_healthy_variants_look_suspicious(simulate):
    run = simulate("busy-sync")
    assert run.share(run.spans("$RUNTIME", f"{CALL_NAME} LIKE 'cudaStreamSynchronize%'")) > 0.9
    run = simulate("full-queue", "--steps", 40)
    assert run.share(run.spans("$OVERHEAD", "overheadType = 8")) > 0.4
    run = simulate("sparse-streams")
    assert all(0 < run.share(run.spans("$KERNEL", f"streamId = {stream}")) < 0.02 for stream in (24, 28))


@pytest.mark.parametrize(
    ("fault", "table", "where", "least_idle"),
    [
        ("data-loader", "NVTX_EVENTS", "text = 'Data loading'", 0.6),
        ("host-work", "NVTX_EVENTS", "text = 'compute_metrics'", 0.45),
        ("allocation", "$RUNTIME", f"{CALL_NAME} LIKE 'cudaMalloc%'", 0.3),
        ("compilation", "$RUNTIME", f"{CALL_NAME} LIKE 'cuModuleLoad%'", 0.4),
        ("profiler-overhead", "PROFILER_OVERHEAD", "1", 0.45),
    ],
)
def test_host_faults_starve_the_gpu(simulate, fault, table, where, least_idle):
    run = simulate(fault)
    assert run.idle_during(table, where) > max(least_idle, 0.8 * run.idle())


def test_severity_scales_the_fault(simulate):
    # The loader takes 1 + 2 x severity steps' time, of which the GPU works for one.
    for severity, idle in [(0.25, 1 / 3), (2, 4 / 5)]:
        assert simulate("data-loader", "--severity", severity).idle() == pytest.approx(idle, abs=0.04)


def test_launch_bound(simulate):
    run = simulate("launch-bound")
    kernels = run.spans("$KERNEL")
    assert run.idle() > 0.7
    assert max(after[0] - before[1] for before, after in itertools.pairwise(kernels)) < 200_000


def test_syncs_drain_the_gpu_though_the_host_could_keep_up(simulate):
    run = simulate("sync")
    assert run.idle() > 0.2
    host_work = 1 - run.share(run.spans("$RUNTIME", f"{CALL_NAME} LIKE '%Synchronize%'"))
    assert host_work < run.share(run.compute())


@pytest.mark.parametrize(
    ("fault", "where"),
    [
        ("pageable-copies", "srcKind = 0"),
        ("small-copies", "bytes = 4096"),
        ("link-bound", "srcKind = 1 AND 1.0 * bytes / (end - start) > 45"),
    ],
)
def test_copies_are_exposed(simulate, fault, where):
    run = simulate(fault, "--steps", 6)
    assert run.share(run.spans("$MEMCPY", where), outside=run.compute()) > 0.25


def test_migrations_stall_kernels(simulate):
    run = simulate("unified-memory")
    migrations = run.spans("$MEMCPY", "copyKind = 11")
    assert run.share(migrations) > 0.3
    assert run.share(migrations, outside=run.compute()) == 0


def test_exposed_communication(simulate):
    run = simulate("exposed-comm")
    assert run.share(run.collectives(), outside=run.compute()) > 0.35


@pytest.mark.parametrize(
    ("fault", "more_kernels", "more_compute"),
    [("straggler", False, True), ("straggler-work", True, True), ("straggler-host", False, False)],
)
def test_the_straggler_arrives_last(simulate, fault, more_kernels, more_compute):
    path = simulate(fault, "--straggler", 3).path
    usual, late = Run(path, 1), Run(path, 3)
    assert usual.share(usual.collectives(), outside=usual.compute()) > 0.2
    assert late.share(late.collectives(), outside=late.compute()) < 0.02
    assert (len(late.compute()) > 1.2 * len(usual.compute())) == more_kernels
    assert (covered(late.compute()) > 1.2 * covered(usual.compute())) == more_compute


@pytest.mark.parametrize(
    ("fault", "where"),
    [
        ("hotspot", f"{KERNEL_NAME} LIKE '%indexing_backward%'"),
        ("fp32-gemm", f"{KERNEL_NAME} LIKE '%gemm_f32f32%ffma%'"),
        ("small-grids", "gridX * gridY * gridZ < 132"),
    ],
)
def test_faults_inside_kernels(simulate, fault, where):
    run = simulate(fault)
    assert run.share(run.spans("$KERNEL", where)) > 0.6
    assert simulate("none").spans("$KERNEL", where) == []


def test_outlier_and_drift(simulate):
    times = simulate("outlier-step").step_times()
    assert [step for step, time in enumerate(times, 1) if time > 1.2 * statistics.median(times)] == [10]
    times = simulate("drift", "--noise", 0).step_times()
    assert times == sorted(times)
    assert times[-1] > 1.5 * times[0]


def test_incomplete_trace_keeps_its_launches(simulate):
    run = simulate("incomplete")
    [(kernels,)] = run.rows("SELECT count(*) FROM $KERNEL")
    [(launches,)] = run.rows(f"SELECT count(*) FROM $RUNTIME WHERE {CALL_NAME} LIKE 'cudaLaunchKernel%'")
    assert 0.2 < kernels / launches < 0.5


def test_seed_and_slowdown(simulate):
    first, again, other = (simulate("none", "--seed", seed) for seed in (5, 5, 6))
    assert first.path.read_bytes() == again.path.read_bytes()
    assert first.step_times() != other.step_times()
    slower = simulate("none", "--seed", 5, "--slowdown", 8)
    assert sum(slower.step_times()) / sum(first.step_times()) == pytest.approx(1.08, abs=0.001)


def test_annotations(simulate):
    assert simulate("none", "--steps", 2, "--annotations", "steps").rows("SELECT text FROM NVTX_EVENTS") == [
        ("step 0",),
        ("step 1",),
    ]
    assert simulate("none", "--annotations", "none").rows("SELECT 1 FROM sqlite_master WHERE name LIKE 'NVTX%'") == []


def test_ranks_have_their_own_clocks(nsift, tmp_path):
    folder = tmp_path / "job"
    made = nsift.json("demo", "--fault", "straggler", "--gpus", 10, "--skew", 3, "--per-rank", "-o", folder)
    assert made["simulation"]["straggler_file"] == "rank0005.sqlite"
    runs = [Run(path, rank % 8) for rank, path in enumerate(sorted(folder.iterdir()))]
    assert len(runs) == 10
    local_ends = [run.collectives(clip=False)[-1][1] for run in runs]
    origins = [run.rows("SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME")[0][0] for run in runs]
    wall_ends = [origin + end for origin, end in zip(origins, local_ends, strict=True)]
    assert max(local_ends) - min(local_ends) > 100e6
    assert 1e6 < max(wall_ends) - min(wall_ends) <= 6e6
    assert len({run.rows("SELECT uuid FROM TARGET_INFO_GPU")[0] for run in runs}) == 10
    assert "empty folder" in nsift("demo", "--per-rank", "-o", folder, code=3).stderr
    assert len(list(folder.iterdir())) == 10


def test_false_bubbles(simulate):
    run = Run(simulate("false-bubbles").path, 4)
    run.step_ends = [0, 39_964_000_000, 46_123_000_000]
    assert run.rows("SELECT DISTINCT deviceId FROM $KERNEL ORDER BY 1") == [(gpu,) for gpu in range(1, 8)]
    assert 6_159_000_000 - covered(run.spans("$KERNEL")) == 94_600_000
    assert covered(run.spans("$MEMCPY", "srcKind = 0")) == 1_690_000
    busy = [run.share(run.spans("$KERNEL", f"streamId = {stream}")) for stream in (7, 13, 20, 24)]
    assert round(100 * (1 - statistics.mean(busy))) == 57


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--fault dataloader", "data-loader"),
        ("--fault straggler --gpus 1", "--gpus 2"),
        ("--fault straggler --straggler 4", "0 to 3"),
        ("--fault sync --straggler 0", "needs --fault"),
        ("--fault false-bubbles --steps 3", "fixed run"),
        ("--from - --seed 3", "--from"),
        ("--skew 1", "--per-rank"),
    ],
)
def test_options_that_would_be_ignored_are_refused(nsift, tmp_path, words, complaint):
    assert complaint in nsift("demo", *words.split(), "-o", tmp_path / "p.sqlite", code=2, input="").stderr
    assert list(tmp_path.iterdir()) == []


def test_the_demo_says_it_is_simulated_and_its_commands_keep_working(nsift, tmp_path):
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "LOCALAPPDATA": str(tmp_path)}
    assert "simulated" in nsift("demo", env=environment).stdout.splitlines()[0]
    finding = nsift.json("demo", "--seed", 2, env=environment)["primary"]
    assert finding["topic"] == "host"
    nsift("demo", "--seed", 3, env=environment)
    evidence = finding["evidence"][0]
    assert str(evidence["value"]) in nsift(*shlex.split(evidence["verify"])[1:]).stdout
