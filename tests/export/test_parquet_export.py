"""`export -t parquet`, read back by DuckDB."""

import json
import pathlib
import subprocess

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
MS = 1_000_000
TABLES = ["api_calls", "gpu_ops", "kernels", "nvtx_ranges", "os_calls", "transfers"]


@pytest.fixture(scope="session")
def duckdb():
    found = subprocess.run([ROOT / "scripts" / "conda-program", "duckdb", "duckdb-cli"], capture_output=True, text=True)
    if found.returncode != 0:
        pytest.skip("DuckDB could not be installed")
    return found.stdout.strip()


@pytest.fixture
def export(nsift, duckdb, tmp_path):
    """Exports a profile, and returns a function that queries the tables."""
    folder = tmp_path / "out"

    def query(sql):
        views = "".join(f"CREATE VIEW {name} AS FROM '{name}.parquet';" for name in TABLES)
        run = subprocess.run([duckdb, "-json", "-c", views + sql], cwd=folder, capture_output=True, encoding="utf-8")
        assert run.returncode == 0, run.stderr
        return [tuple(row.values()) for row in json.loads(run.stdout)]

    def run(profile, *words):
        nsift("export", profile, "-t", "parquet", "-o", folder, *words)
        assert sorted(path.name for path in folder.iterdir()) == [f"{name}.parquet" for name in TABLES]
        return query

    return run


def test_names_paths_ranks_and_nulls(export, build_profile):
    profile = build_profile(
        f"""
        env API_TOKEN hunter2hunter2
        row MPI_RANKS globalTid={1 << 48 | 100 << 24 | 100} rank=3
        range 0 10 step
        range 1 4 "for\\xffward核"
        range 11 - "login --password hunter2hunter2"
        kernel 3 6 "void gemm<half>(int)" launch=1:1.5 grid=4,2,1
        kernel -2 -1 orphan pid=200 device=1
        copy 7 8 h2d 5GB launch=5:5.5
        """,
        "run.sqlite",
    )
    query = export(profile)
    assert query("SELECT name, start_ns, device, nvtx_path, launch_start_ns, rank, profile FROM kernels") == [
        ("orphan", -2 * MS, 1, None, None, None, "run.sqlite"),
        ("void gemm<half>(int)", 3 * MS, 0, "step > for\ufffdward核", MS, 3, "run.sqlite"),
    ]
    assert query("SELECT size_bytes, nvtx FROM transfers") == [(5_000_000_000, "step")]
    assert query("SELECT duration_ns, unclosed FROM nvtx_ranges") == [(10 * MS, 0), (3 * MS, 0), (None, 1)]
    assert "hunter2" not in repr(query("FROM nvtx_ranges"))
    assert query("SELECT count(*) FROM os_calls") == [(0,)]
    assert query("SELECT count(*) FROM kernels k JOIN api_calls a ON a.id = k.launch_id") == [(1,)]
    query = export(profile, "-p", "rank=9", "--device", 1)
    assert query("SELECT name, rank FROM gpu_ops") == [("orphan", 9)]


@pytest.mark.parametrize(("count", "row_group", "groups"), [(1001, 61, 33), (70_000, 131_072, 2)])
def test_row_groups_and_wide_dictionaries(export, build_profile, count, row_group, groups):
    lines = f"repeat {count} 2 kernel 0 0.25 k{{i}} launch=0:0.1\nrepeat {count} 2 kernel 1 1.5 other"
    query = export(build_profile(lines), "-p", f"row_group={row_group}")
    assert query(
        "SELECT count(*), count(launch_api), sum(duration_ns)::BIGINT, sum(start_ns)::BIGINT FROM kernels"
    ) == [(2 * count, count, count * 750_000, count * (2 * count - 1) * MS)]
    assert query(f"SELECT count(*) FROM kernels WHERE name = 'k' || (launch_start_ns // {2 * MS})") == [(count,)]
    # This one goes by the row groups' bounds.
    assert query(f"SELECT count(*) FROM kernels WHERE start_ns BETWEEN {60 * MS} AND {122 * MS}") == [(63,)]
    metadata = "SELECT count(DISTINCT row_group_id), min(compression) FROM parquet_metadata('kernels.parquet')"
    assert query(metadata) == [(groups, "ZSTD")]


def test_a_folder_of_ranks_with_equal_pids(export, nsift, tmp_path):
    job = tmp_path / "job"
    job.mkdir()
    for name, length in (("run7_rank_02.sqlite", 2), ("run7_rank_10.sqlite", 10), ("extra3.sqlite", 3)):
        nsift("demo", "--from", "-", "-o", job / name, input=f"kernel 1 {1 + length} k launch=0:1")
    query = export(job)
    wanted = [("extra3.sqlite", None, 3 * MS), ("run7_rank_02.sqlite", 2, 2 * MS), ("run7_rank_10.sqlite", 10, 10 * MS)]
    assert query("SELECT profile, rank, duration_ns FROM kernels ORDER BY profile") == wanted
    assert query("SELECT profile, rank FROM api_calls ORDER BY profile") == [row[:2] for row in wanted]


@pytest.mark.parametrize(
    ("name", "processes"),
    [("mpi-4rank-4.sqlite", 1), ("rank-4gpu.sqlite", 1), ("local_rank1.sqlite", 1), ("rank1.sqlite", 2)],
)
def test_names_that_do_not_give_a_rank(export, build_profile, name, processes):
    query = export(build_profile(f"repeat {processes} 0 kernel 0 1 k pid=1{{i}}", name))
    assert query("SELECT count(*), count(rank) FROM kernels") == [(processes, 0)]


def test_a_thread_name_gives_the_rank(export, build_profile):
    run = """
    repeat 3 0 kernel 1 2 k launch=0:1 pid=1{i} device={i}
    thread "MPI Rank 5" pid=10
    thread "MPI Rank 4" pid=11
    thread "local rank 1" pid=12
    """
    query = export(build_profile(run))
    assert query("SELECT device, rank FROM kernels ORDER BY device") == [(0, 5), (1, 4), (2, None)]


def test_the_window_applies_to_every_table(export, build_profile):
    profile = build_profile("repeat 10 10\nrange 0 9 r\nkernel 2 8 k launch=1:2\nos 3 4 read\nend")
    query = export(profile, "--trim", "25ms", "52ms")
    counts = ", ".join(f"(SELECT count(*) FROM {name}) AS {name}" for name in TABLES)
    assert query(f"SELECT {counts}") == [(3, 3, 3, 4, 2, 0)]


def test_a_file_is_not_replaced_by_the_folder(nsift, build_profile):
    profile = build_profile("kernel 0 1 k")
    before = profile.read_bytes()
    assert "is a folder" in nsift("export", profile, "-t", "parquet", "-o", profile, code=3).stderr
    assert profile.read_bytes() == before


@pytest.mark.parametrize("name", ["ddp-before.sqlite", "nccl-mpi-4rank-4gpu.nsys-rep"])
def test_real_totals_are_those_of_top_kernels(export, nsift, corpus, name):
    query = export(corpus / name)
    rows = nsift.skill("top_kernels", corpus / name, limit=0)["rows"]
    assert sorted(query("SELECT name, count(*), sum(duration_ns)::BIGINT FROM kernels GROUP BY name")) == sorted(
        (row["kernel_name"], row["invocations"], round(row["total_ms"] * MS)) for row in rows
    )
