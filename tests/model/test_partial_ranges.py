"""`info` counts ranges without keeping them, and a narrow window keeps few. Neither changes a result."""

import json
import subprocess
import sys

import pytest
from changed_export import changed
from report_files import Report
from small_trace import Trace
from varied_run import params_for, rank, write_run

STEPS = 3000
STEP_MS = 20
OPERATORS = 40  # In each step, with an inner one each.
# The host is 25 ms ahead of one kernel, so its launch lies before a window that holds it.
TRAINING = f"""
domain 3 library
range 0.5 - whole_run
repeat {STEPS} {STEP_MS}
  range 1 20.9 "step {{i}}"
  range 1.1 9 forward
  repeat {OPERATORS} 0.1
    range 1.2 1.29 "aten::linear, seq = {{j}}, op_id = {{i}}{{j}}"
    range 1.21 1.22 aten::empty
  end
  range 6 8.5 "aten::nonzero, op_id = {{i}}"
  range 6.1 6.3 aten::mm
  kernel 6.3 7 gemm launch=6.15:6.2
  sync 6.4 7.01
  range 8.6 8.7 aten::add
  kernel 33.7 34 add launch=8.61:8.62 stream=8
  range 9.1 19 aten::item
  range 9.2 9.3 call domain=3
  kernel 19.1 20 tail launch=19.05:19.06
  overhead 20.1 20.6 flush
end
range 7 6 backwards pid=200
mark 30000 checkpoint pid=200
"""
RANGES_PER_STEP = 2 * OPERATORS + 7
WINDOWS_MS = [(0, 100), (30_000, 30_200), (30_013.5, 30_014.2), (41_009.5, 41_018), (59_900, 70_000)]


@pytest.fixture(scope="module")
def training(nsift, tmp_path_factory):
    path = tmp_path_factory.mktemp("training") / "training.sqlite"
    nsift("demo", "--from", "-", "-o", path, input=TRAINING)
    return path


def assert_as_in_a_server(nsift, requests):
    """`pipe` keeps its profiles for later requests, so it loads them whole, and `info` then reads that table."""
    requests = [list(map(str, words)) for words in requests]
    replies = nsift("pipe", input="".join(json.dumps(words) + "\n" for words in requests)).stdout.splitlines()
    results = [nsift.json(*words, "--threads=1") for words in requests]
    for words, result, reply in zip(requests, results, replies, strict=True):
        assert result == json.loads(reply)["result"], words
    return results


def assert_as_from_all_ranges(nsift, path, windows_ns):
    trims = [[f"--trim-start-ns={start_ns}", f"--trim-end-ns={end_ns}"] for start_ns, end_ns in windows_ns]
    assert_as_in_a_server(nsift, [[command, path, *trim] for trim in trims for command in ("diagnose", "info")])


def in_ns(windows_ms):
    return [(round(start * 1e6), round(end * 1e6)) for start, end in windows_ms]


def test_info_counts_ranges(nsift, training):
    shown = nsift.json("info", training, "--trim", "30.0009", "30.2009", "--pid", "100")
    ranges = next(row for row in shown["events"] if row["kind"] == "NVTX ranges and marks")
    assert (ranges["count"], ranges["rejected"]) == (STEPS * RANGES_PER_STEP + 2, 1)
    assert ranges["in_scope"] == 10 * RANGES_PER_STEP + 1
    assert shown["capture"]["unclosed_ranges"] == 1
    assert shown["quality"]["profiler_idle_ms"] == pytest.approx(10 * 0.5)


def test_a_window_gives_the_same_results(nsift, training):
    assert_as_from_all_ranges(nsift, training, in_ns(WINDOWS_MS))


@pytest.mark.parametrize("steps", ["0", "1500:1503", "100:2000", str(STEPS - 1)])
def test_so_do_steps(nsift, training, steps):
    commands = [["diagnose"], ["skill", "run", "nvtx_tree"], ["skill", "run", "iteration_timing"]]
    assert_as_in_a_server(nsift, [[*words, training, "--step", steps] for words in commands])


OPERATORS_IN_EACH_STEP = """
repeat 60 20
  range 0 19 "step {i}"
  repeat 30 0.01 range 0.2 0.205 aten::empty
  range 1.9 2.1 "aten::linear, seq = {i}"
  kernel 3 5 gemm launch=2:2.01
  kernel 9 9.5 relu launch=8.9:8.91
  range 9.9 10.1 aten::add
  kernel 11 12 ncclDevKernel_AllReduce_Sum_f32_RING_LL launch=10:10.01 stream=9
  range 12 12.2 "AddmmBackward0, seq = {i}" tid=1
  range 12.05 12.15 aten::mm tid=1
  kernel 13 14 backward_gemm launch=12.1:12.11 tid=1
  range 12.9 14.1 aten::item
  sync 13 14.01
end
"""
# Ranges out of order would all be kept.
IN_TIME_ORDER = [
    "CREATE TEMP TABLE ordered AS SELECT * FROM NVTX_EVENTS ORDER BY start",
    "DELETE FROM NVTX_EVENTS",
    "INSERT INTO NVTX_EVENTS SELECT * FROM ordered",
]


@pytest.mark.parametrize("window", [["--trim", "0.6125", "0.6135"], ["--trim", "0.58", "0.7"], ["--step", "30:35"]])
def test_so_does_every_skill(nsift, tmp_path, window):
    runs = OPERATORS_IN_EACH_STEP + rank(200, 1, 560, 1) + rank(300, 2, 560, 2)
    path = changed(write_run(nsift, tmp_path / "run.sqlite", runs), tmp_path, *IN_TIME_ORDER)
    requests = []
    for skill in nsift.json("skill", "list")["skills"]:
        params = params_for(skill, tmp_path)
        params |= {"end_ns": 10**9} if "end_ns" in params else {}
        params |= {"iteration": 30} if "iteration" in params else {}
        words = [f"-p{name}={value}" for name, value in params.items()]
        requests.append(["skill", "run", skill["name"], path, "--max-rows=0", *window, *words])
    assert_as_in_a_server(nsift, requests)


BUSY_GPU = "repeat 200 1 kernel 0.5 0.9 busy launch=0.1:0.11 tid=2\n"
# An answer for the window of 100 to 101 ms that hangs on a library's ranges well before it.
FROM_AFAR = {
    "a range over half of another thread's call": (
        BUSY_GPU + "range 1 2 aten::item\nrange 60 90 aten::item\nos 60 100.5 pthread_cond_wait tid=2",
        ["measure", "-pof=os_calls", "-pinside=aten::item"],
    ),
    "ranges that hide one of another domain": (
        BUSY_GPU + "range 1 150 outer tid=2\nrange 2 149 inner domain=3 tid=2\n"
        "repeat 20 1 range 3 3.01 aten::add tid=2",
        ["gpu_idle_gaps", "-pmin_gap_ns=0"],
    ),
    "the sync after a stream's last work": (
        BUSY_GPU + "range 1 2 aten::item\nkernel 10 12 rare launch=9:9.1 stream=8\nrange 10 12.2 aten::item\n"
        "sync 10.1 12.01 stream=8\nkernel 100.6 100.7 rare launch=100.5:100.55 stream=8",
        ["idle_causes", "--stream=8"],
    ),
    "a warm-up that goes on": (
        BUSY_GPU + "range 1 2 cudnn::warmup\nrange 99 100.05 warmup\nrange 180 181 cudnn::warmup",
        ["phases"],
    ),
}


@pytest.mark.parametrize("case", FROM_AFAR)
def test_so_do_answers_from_afar(nsift, build_profile, case):
    description, (skill, *words) = FROM_AFAR[case]
    path = build_profile(description)
    assert_as_in_a_server(nsift, [["skill", "run", skill, path, "--trim", "0.1", "0.101", *words]])


def test_so_does_a_report_of_several_batches(nsift, tmp_path):
    report = Report()
    for step in range(2000):
        at = 1000 + 400_000 * step
        report.nvtx(f"step {step}", at, at + 390_000)
        for operator in range(70):
            start = at + 100 + 5000 * operator
            report.nvtx(f"aten::op{operator}, op_id = {step}", start, start + 4000)
        report.call("cudaLaunchKernel", at + 200, at + 300, correlation=step + 1)
        report.kernel("gemm", at + 5000, at + 200_000, correlation=step + 1)
    path = report.write(tmp_path / "run.nsys-rep")
    commands = [["diagnose"], ["info"], ["skill", "run", "nvtx_tree", "-pmin_pct=0", "--max-rows=0"]]
    # On one thread, the first batch ends inside this window.
    trim = ["--trim-start-ns", 400_000 * 950, "--trim-end-ns", 400_000 * 970]
    _, info, tree = assert_as_in_a_server(nsift, [[*words, path, *trim] for words in commands])
    ranges = next(row for row in info["events"] if row["kind"] == "NVTX ranges and marks")
    assert (ranges["count"], ranges["in_scope"]) == (2000 * 71, 20 * 71)
    assert [row["calls"] for row in tree["rows"]] == [20] * 71


def test_so_does_a_trace_with_shapes_and_stacks(nsift, tmp_path):
    """Each step multiplies matrices of its own size, in a Python call that outlasts 2**32 ns."""
    trace = Trace()
    trace.python(1, 6_000_000, "train.py(1): main")
    for step in range(300):
        at = 10 + 19_000 * step
        trace.add("user_annotation", f"ProfilerStep#{step}", at, at + 18_000, {})
        trace.operator("aten::mm", at + 1, at + 9, [[1000 + step, 1000], [1000, 1000]], Sequence_number=step)
        trace.kernel(at + 2, at + 10, at + 19_000)
    path = trace.write(tmp_path / "trace.json")
    windows = [["--step", "250:252"], ["--trim", "4.76", "4.8"], ["--trim", "4.769012", "4.769018"]]
    steps, *_ = assert_as_in_a_server(nsift, [["diagnose", path, *window] for window in windows])
    assert "1250x1000" in json.dumps(steps["primary"])
    [line] = nsift.skill("source_lines", path, "--step", "250:252")["rows"]
    assert (line["function"], line["gpu_ms"]) == ("main", pytest.approx(3 * 18.99))


LAST_ROW = "(SELECT max(rowid) + 1 FROM NVTX_EVENTS)"
IRREGULAR = {
    "a step out of order": f"UPDATE NVTX_EVENTS SET rowid = {LAST_ROW} WHERE text = 'step 1500'",
    "a domain named last": f"UPDATE NVTX_EVENTS SET rowid = {LAST_ROW} WHERE text = 'library'",
    "shapes": "UPDATE NVTX_EVENTS SET text = text || ', sizes = [[8, 8], [8, 8]]' WHERE text = 'aten::mm'",
    "gaps among the rows": "DELETE FROM NVTX_EVENTS WHERE rowid % 1000 = 0",
}


@pytest.mark.parametrize("change", IRREGULAR)
def test_so_does_an_irregular_export(nsift, training, tmp_path, change):
    assert_as_from_all_ranges(nsift, changed(training, tmp_path, IRREGULAR[change]), in_ns(WINDOWS_MS[1:2]))


@pytest.mark.parametrize("name", ["h100-2gpu-before.sqlite", "h100-2gpu-offload.sqlite", "pytorch-nvtx-v100.nsys-rep"])
def test_so_do_real_captures(nsift, corpus, name):
    capture = nsift.json("info", corpus / name)["capture"]
    part_ns = (capture["gpu_end_ns"] - capture["gpu_start_ns"]) // 20
    starts = [capture["gpu_start_ns"] + part * part_ns for part in range(0, 20, 3)]
    assert_as_from_all_ranges(nsift, corpus / name, [(start, start + part_ns) for start in starts])


def peak_memory(nsift, *words):
    """Through a small process, as a child's peak starts from its parent's."""
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True); "
    measure += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    return int(subprocess.check_output([sys.executable, "-c", measure, nsift.path, *words, "--threads=1"]))


def test_they_need_less_memory(nsift, build_profile, build_dir):
    if "NSIFT_SANITIZE:STRING=\n" not in (build_dir / "CMakeCache.txt").read_text():
        pytest.skip("sanitizers keep freed memory")
    path = build_profile(TRAINING.replace(f"repeat {STEPS} ", f"repeat {4 * STEPS} "))
    whole = peak_memory(nsift, "diagnose", path)
    assert peak_memory(nsift, "diagnose", path, "--trim", "30", "31") < 0.7 * whole
    assert peak_memory(nsift, "diagnose", path, "--step", "1500:1550") < 0.7 * whole
    assert peak_memory(nsift, "info", path) < 0.7 * whole
    tree = ["skill", "run", "nvtx_tree", path]
    assert peak_memory(nsift, *tree, "--trim", "30", "31") < 0.7 * peak_memory(nsift, *tree)
