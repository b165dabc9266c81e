"""The package against real Dask processes on loopback. Each result must equal that of plain `nsift ranks`."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from nsift_dask import Job, NsiftError, ranks

PACKAGE = Path(__file__).resolve().parents[1]
NSIFT = str(Path(os.environ.get("NSIFT_BUILD", PACKAGE.parents[1] / "build")).resolve() / "nsift")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
RANKS = 12


def comparable(result):
    return {key: member for key, member in result.items() if key != "verify"}


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job") / "ranks"
    options = ["--fault", "straggler", "--gpus", str(RANKS), "--straggler", "7", "--per-rank"]
    subprocess.run([NSIFT, "demo", *options, "-o", folder], check=True, capture_output=True)
    (folder / "rank0099.sqlite").write_bytes(b"not a profile")
    return folder


@pytest.fixture(scope="module")
def expected(profiles):
    result = json.loads(subprocess.check_output([NSIFT, "ranks", profiles, "--format", "json"]))
    assert result["summary"][0]["straggler_device"] == 7
    assert len(result["skipped"]) == 1
    return comparable(result)


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address and its two workers, which cannot import the package."""
    from distributed import Client

    contact = tmp_path / "scheduler.json"
    environment = {key: text for key, text in os.environ.items() if key != "PYTHONPATH"}
    started = []

    def start(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--scheduler-file", contact, *LOOPBACK]
        started.append(subprocess.Popen([*command, *options], cwd=tmp_path, env=environment))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path)
        deadline = time.monotonic() + 120
        while not contact.exists():
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.2)
        with Client(scheduler_file=str(contact), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, started[1:]
    finally:
        for process in reversed(started):
            process.kill()
            process.wait()


def wrapper(tmp_path, on_worker):
    """A stand-in for the program's path, which runs a line of shell before each of the workers' calls."""
    script = tmp_path / "nsift-wrapper"
    script.write_text(f'#!/bin/sh\ncase "$*" in *--threads*) {on_worker} ;; esac\nexec "{NSIFT}" "$@"\n')
    script.chmod(0o755)
    return str(script)


def test_two_workers_give_the_local_result_and_resume(profiles, expected, cluster, tmp_path):
    log = tmp_path / "calls"
    job = Job([profiles], tmp_path / "summaries", cluster[0], nsift=wrapper(tmp_path, f'echo $PPID >> "{log}"'))
    counts = []
    assert comparable(ranks(job, lambda done, total: counts.append((done, total)))) == expected
    assert counts == [(done, RANKS + 1) for done in range(RANKS + 2)]
    assert set(log.read_text().split()) == {str(process.pid) for process in cluster[1]}

    for summary in sorted((tmp_path / "summaries").iterdir())[:3]:
        summary.unlink()
    log.unlink()
    assert comparable(ranks(job)) == expected
    assert len(log.read_text().split()) == 3 + 1  # The damaged file is always tried again.


def test_a_worker_lost_midway_changes_nothing(profiles, expected, cluster, tmp_path):
    address, workers = cluster
    kill_once = f'case "$*" in *rank0005*) mkdir "{tmp_path}/lost" 2>/dev/null && kill -9 $PPID && exit 1 ;; esac'
    result = ranks(Job([profiles], tmp_path / "summaries", address, nsift=wrapper(tmp_path, kill_once)))
    assert sorted(process.poll() or 0 for process in workers) == [-9, 0]
    assert comparable(result) == expected


def test_a_file_that_keeps_failing_is_named_and_the_rest_are_kept(profiles, cluster, tmp_path):
    log = tmp_path / "calls"
    always_fail = f'case "$*" in *rank0005*) echo >> "{log}"; exit 9 ;; esac'
    with pytest.raises(NsiftError, match="rank0005.sqlite: nsift exited with 9"):
        ranks(Job([profiles], tmp_path / "summaries", cluster[0], nsift=wrapper(tmp_path, always_fail), retries=2))
    assert log.read_text().count("\n") == 3
    assert len(list((tmp_path / "summaries").iterdir())) == RANKS


def test_the_command_starts_a_local_cluster_by_default(profiles, expected, tmp_path):
    command = [sys.executable, "-m", "nsift_dask", "-o", tmp_path / "summaries", "--nsift", NSIFT, "--workers", "2"]
    run = subprocess.run([*command, profiles, "--format", "json"], cwd=PACKAGE, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert comparable(json.loads(run.stdout)) == expected
    assert f"Summarised {RANKS + 1} of {RANKS + 1} files" in run.stderr

    run = subprocess.run([*command, tmp_path / "summaries" / ".."], cwd=PACKAGE, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (3, "")
    assert "folder" in run.stderr
