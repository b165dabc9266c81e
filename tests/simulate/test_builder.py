"""The profile builder, read back with plain SQL."""

import contextlib
import sqlite3
import subprocess

import pytest

CUPTI = "CUPTI_ACTIVITY_KIND_"
PID_100 = 2**48 + 100 * 2**24


def rows(path, query):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute(query.replace("$", CUPTI)).fetchall()


def text(column):
    return f"(SELECT value FROM StringIds WHERE StringIds.id = {column})"


def tables(path):
    return {name for (name,) in rows(path, "SELECT name FROM sqlite_master WHERE type = 'table'")}


def test_times_are_exact(build_profile):
    path = build_profile("kernel -0.000001 .1\nkernel 1700000000000.000001 1700000000000.3\nkernel 1e-3 2.0000006")
    assert rows(path, "SELECT start, end FROM $KERNEL") == [
        (-1, 100_000),
        (1_700_000_000_000_000_001, 1_700_000_000_000_300_000),
        (1000, 2_000_001),
    ]


def test_a_kernel_and_its_launch(build_profile):
    path = build_profile('kernel 2 5 "void at::k<a::b>(int)" grid=4,2 block=64 registers=9 launch=0:1 tid=101 node=3')
    columns = f"{text('demangledName')}, {text('shortName')}, gridX, gridY, gridZ, blockX, registersPerThread"
    assert rows(path, f"SELECT {columns}, graphNodeId, globalPid FROM $KERNEL") == [
        ("void at::k<a::b>(int)", "k", 4, 2, 1, 64, 9, 3, PID_100)
    ]
    joined = f"SELECT r.start, r.end, globalTid, {text('nameId')} FROM $RUNTIME r JOIN $KERNEL USING (correlationId)"
    assert rows(path, joined) == [(0, 1_000_000, PID_100 + 101, "cudaLaunchKernel_v7000")]


@pytest.mark.parametrize("name", ["k", "void a::<unnamed>::k<b::c>(int)", "(anonymous namespace)::k(int)", "a::k"])
def test_short_names(build_profile, name):
    assert rows(build_profile(f'kernel 0 1 "{name}"'), f"SELECT {text('shortName')} FROM $KERNEL") == [("k",)]


def test_defaults_stick_and_options_do_not(build_profile):
    path = build_profile("set pid=2 device=1 stream=9\nkernel 0 1 stream=3\nkernel 1 2\nset shift=10\nkernel 0 1 pid=5")
    query = "SELECT start / 1000000, globalPid >> 24 & 0xffffff, deviceId, contextId, streamId FROM $KERNEL"
    assert rows(path, query) == [(0, 2, 1, 2, 3), (1, 2, 1, 2, 9), (10, 5, 1, 2, 9)]


def test_correlation_ids_are_fresh_within_a_process(build_profile):
    path = build_profile("kernel 0 1\nkernel 0 1\nkernel 0 1 id=last\nkernel 0 1 pid=2\nkernel 0 1 id=7")
    first, second, repeated, other_process, given = (row[0] for row in rows(path, "SELECT correlationId FROM $KERNEL"))
    assert first == other_process != second == repeated
    assert given == 7


def test_repeats_nest(build_profile):
    path = build_profile("repeat 2 100\n  repeat 2 10 kernel 1 2 k{i}{j}\n  kernel 50 51 {j}\nend\nkernel 7 8 last")
    assert rows(path, f"SELECT start / 1000000, {text('demangledName')} FROM $KERNEL") == [
        (1, "k00"),
        (11, "k01"),
        (50, "{j}"),
        (101, "k10"),
        (111, "k11"),
        (150, "{j}"),
        (7, "last"),
    ]


def test_copies_use_the_exports_enums(build_profile):
    path = build_profile("copy 0 1 h2d 21MB src=pageable\ncopy 1 2 d2h 1.5KiB\ncopy 2 3 um_h2d 8")
    assert rows(path, "SELECT copyKind, srcKind, dstKind, bytes FROM $MEMCPY") == [
        (1, 0, 2, 21_000_000),
        (2, 2, 1, 1536),
        (11, 4, 4, 8),
    ]
    assert rows(path, "SELECT label FROM ENUM_CUDA_MEM_KIND WHERE id = 0") == [("Pageable",)]


def test_nvtx(build_profile):
    path = build_profile(
        r"""
        domain 1 NCCL
        range 0 - "a \"b\"=#\x41"  # unclosed
        range 1 2 conv1 registered=yes domain=1
        startend 3 4 request end_tid=101
        mark 5 here
        """
    )
    assert rows(path, f"SELECT eventType, end, text, {text('textId')}, domainId, endGlobalTid FROM NVTX_EVENTS") == [
        (75, None, "NCCL", None, 1, None),
        (59, None, 'a "b"=#A', None, 0, None),
        (59, 2_000_000, None, "conv1", 1, None),
        (60, 4_000_000, "request", None, 0, PID_100 + 101),
        (34, None, "here", None, 0, None),
    ]


def test_gpus_are_mapped_and_listed(build_profile):
    path = build_profile("gpu 2 a100 smCount=99\nmap pid=1 gpu=2\nkernel 0 1 pid=1\nkernel 0 1 pid=2 device=5")
    assert rows(path, "SELECT pid, cudaId, gpuId FROM TARGET_INFO_CUDA_DEVICE") == [(1, 0, 2), (2, 5, 5)]
    assert rows(path, "SELECT id, smCount, computeMajor FROM TARGET_INFO_GPU") == [(2, 99, 8), (5, 132, 9)]


def test_only_tables_with_rows_exist_and_the_file_is_marked(build_profile):
    path = build_profile("kernel 0 1\nomit TARGET_INFO_GPU")
    assert CUPTI + "KERNEL" in tables(path)
    assert not tables(path) & {CUPTI + "MEMCPY", CUPTI + "RUNTIME", "NVTX_EVENTS", "TARGET_INFO_GPU"}
    assert rows(path, "SELECT value FROM META_DATA_EXPORT WHERE name = 'NSIFT_SIMULATED'") == [("1",)]


@pytest.mark.parametrize(
    ("line", "query", "expected"),
    [
        ("memset 0 1 4KB", "SELECT bytes, memKind FROM $MEMSET", [(4000, 2)]),
        ("graph 2 9 graph=4", "SELECT end, graphId FROM $GRAPH_TRACE", [(9_000_000, 4)]),
        ("api 0 1 cuInit", f"SELECT eventClass, {text('nameId')} FROM $RUNTIME", [(1, "cuInit")]),
        ("sync 0 6 device=1 deviceId=0", "SELECT deviceId, contextId, syncType FROM $SYNCHRONIZATION", [(0, 2, 3)]),
        ("record 0 1 event=5", "SELECT eventId FROM $CUDA_EVENT JOIN $RUNTIME USING (correlationId)", [(5,)]),
        ("os 0 1 poll", f"SELECT {text('nameId')} FROM OSRT_API", [("poll",)]),
        ("overhead -1 1 flush", "SELECT start FROM PROFILER_OVERHEAD", [(-1_000_000,)]),
        ('cuda_overhead 0 1 "Command Buffer Full"', "SELECT overheadType FROM $OVERHEAD", [(8,)]),
        ("diagnostic 1 warning lost", "SELECT severity, text FROM DIAGNOSTIC_EVENT", [(2, "lost")]),
        ("sample 1 f g", f"SELECT stackDepth, {text('symbol')} FROM SAMPLING_CALLCHAINS", [(0, "f"), (1, "g")]),
        ("running 0 1", "SELECT start, isSchedIn FROM SCHED_EVENTS", [(0, 1), (1_000_000, 0)]),
        (
            "repeat 2 1 metric 0 SM 4{i} device=3",
            "SELECT typeId & 255, metricName, value FROM GPU_METRICS JOIN TARGET_INFO_GPU_METRICS USING (typeId)",
            [(3, "SM", 40), (3, "SM", 41)],
        ),
        ("free 1 2KB", "SELECT bytes, memoryOperationType FROM CUDA_GPU_MEMORY_USAGE_EVENTS", [(2000, 1)]),
        ("thread main", f"SELECT {text('nameId')}, globalTid FROM ThreadNames", [("main", PID_100 + 100)]),
        ("session start=1005", "SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME", [(1_005_000_000,)]),
        ("session duration=3", "SELECT duration FROM ANALYSIS_DETAILS", [(3_000_000,)]),
        ("env A b", "SELECT value FROM META_DATA_CAPTURE", [("A=b",)]),
        ("row PROCESSES pid=3 name=x", "SELECT pid, name, globalPid FROM PROCESSES", [(3, "x", None)]),
    ],
)
def test_each_statement(build_profile, line, query, expected):
    assert rows(build_profile(line), query) == expected


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("kernal 0 1", "kernel"),
        ("kernel 0", "a time is missing"),
        ("kernel 0 1ms", "not a time"),
        ("kernel 0 99999999999999999999", "does not fit"),
        ("kernel 0 1 two words", "unexpected 'words'"),
        ("kernel 0 1 colour=red", "colour"),
        ('range 0 1 "open', "not closed"),
        ('range 0 1 "open\\', "backslash"),
        ("copy 0 1 up 4", "h2d"),
        ("kernel 0 1 pid=16777216", "not between"),
        ("repeat 2 1", "no 'end'"),
        ("end", "no 'repeat'"),
        ("omit x;y", "unknown table"),
    ],
)
def test_a_mistake_names_its_line_and_keeps_the_old_output(nsift, tmp_path, line, complaint):
    output = tmp_path / "p.sqlite"
    output.write_text("old")
    run = nsift("demo", "--from", "-", "-o", output, input=f"kernel 0 1\n{line}", code=3)
    assert "line 2" in run.stderr
    assert complaint in run.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("p.sqlite", "old")]


def test_the_description_is_never_replaced(nsift, tmp_path):
    description = tmp_path / "run.txt"
    description.write_text("kernel 0 1")
    assert nsift("demo", "--from", description, "-o", description, code=None).returncode != 0
    assert description.read_text() == "kernel 0 1"


def test_nsys_reads_the_result(build_profile, reference_nsys):
    path = build_profile("repeat 3 10 kernel 1 3 gemm launch=0:1\ncopy 40 41 h2d 2MB src=pageable")
    command = [reference_nsys, "stats", "-r", "cuda_gpu_kern_sum,cuda_gpu_trace", "-f", "csv", path]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "100.0,6000000,3," in output
    assert "Pageable,Device" in output
