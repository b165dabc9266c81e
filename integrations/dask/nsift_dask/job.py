"""Plans the map with nsift, runs what is pending on Dask, and hands the summaries to nsift's reduce."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import distributed

from nsift_dask import worker

# Dask's own annotations are partial, and differ between the versions that this package supports.
_dask: Any = distributed

CONNECT_TIMEOUT_S = 30

Progress = Callable[[int, int], None]
"""Gets the number of files that have their summary, and the number of all."""


class NsiftError(Exception):
    """The job cannot be finished. `exit_code` has the meaning of nsift's own."""

    def __init__(self, message: str, exit_code: int = 3) -> None:
        super().__init__(message)
        self.exit_code = exit_code


@dataclass(frozen=True)
class Job:
    """Which profiles to summarise, and where."""

    paths: Sequence[str | os.PathLike[str]]
    summaries: str | os.PathLike[str]
    scheduler: str | None = None  # Its address; without one, a cluster is started on this machine.
    workers: int | None = None  # Of that local cluster; by default, one for each core.
    nsift: str = "nsift"  # The program, here and on the workers.
    options: Sequence[str] = ()  # For `nsift ranks map`, such as ["--step", "10:19"].
    retries: int = 2  # Of a file whose task fails. Dask itself moves the tasks of a lost worker.

    @property
    def program(self) -> str:
        return os.path.abspath(self.nsift) if os.path.dirname(self.nsift) else self.nsift


def _run_nsift(job: Job, words: Sequence[str]) -> str:
    try:
        run = subprocess.run([job.program, *words], capture_output=True, encoding="utf-8", check=False)
    except OSError as error:
        raise NsiftError(f"cannot run {job.nsift}: {error.strerror}") from error
    if run.returncode != 0:
        raise NsiftError(run.stderr.strip().removeprefix("nsift: "), run.returncode if run.returncode > 0 else 3)
    return run.stdout


@contextmanager
def _connect(job: Job, task_count: int) -> Iterator[Any]:
    with ExitStack() as stack:
        address = job.scheduler or stack.enter_context(
            _dask.LocalCluster(
                n_workers=job.workers or min(os.cpu_count() or 1, task_count),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
            )
        )
        try:
            client = stack.enter_context(_dask.Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False))
        except (OSError, ValueError) as error:
            raise NsiftError(f"cannot reach the Dask scheduler at {job.scheduler}: {error}") from error
        yield client


def _write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise NsiftError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if partial.exists():
            partial.unlink()


def _summarise_on(client: Any, job: Job, pending: Sequence[dict[str, str]]) -> Iterator[str | None]:
    """Stores each summary as it arrives. Yields None for each, or else why its file failed."""
    cloudpickle.register_pickle_by_value(worker)
    rows = {}
    for row in pending:
        arguments = (job.program, row["file"], list(job.options), os.path.exists(row["file"]))
        rows[client.submit(worker.summarise, *arguments, retries=job.retries, pure=False)] = row
    for future in _dask.as_completed(list(rows), loop=client.loop):
        row = rows.pop(future)
        try:
            content = future.result()
        except Exception as error:  # Whatever the worker raised, or Dask on its behalf.
            yield f"{row['file']}: {error}"
        else:
            _write_whole(Path(row["summary"]), content)
            yield None
        future.release()


def map_ranks(job: Job, progress: Progress | None = None) -> list[Path]:
    """Brings the summary of every profile up to date, and returns their paths."""
    paths = [os.path.abspath(path) for path in job.paths]
    folder = os.path.abspath(job.summaries)
    plan = _run_nsift(job, ["ranks", "map", *paths, "-o", folder, "--plan", "--format", "json", *job.options])
    rows = json.loads(plan)["rows"]
    pending = [row for row in rows if row["state"] == "pending"]
    report = progress or (lambda done, total: None)
    done = len(rows) - len(pending)
    report(done, len(rows))
    failures = []
    if pending:
        with _connect(job, len(pending)) as client:
            for failure in _summarise_on(client, job, pending):
                if failure:
                    failures.append(failure)
                else:
                    done += 1
                    report(done, len(rows))
    if failures:
        raise NsiftError(f"{len(failures)} of {len(rows)} files have no summary; run again to resume. {min(failures)}")
    return [Path(row["summary"]) for row in rows]


def reduce_ranks(job: Job, summaries: Sequence[Path], output_format: str = "json") -> str:
    """The output of `nsift ranks reduce` for these summaries, and no others that lie beside them."""
    folder = Path(os.path.abspath(job.summaries))
    inputs = [folder] if set(folder.glob("*.rank.json")) == set(summaries) else summaries
    return _run_nsift(job, ["ranks", "reduce", *map(str, inputs), "--format", output_format])


def ranks(job: Job, progress: Progress | None = None) -> dict[str, Any]:
    """The result of `nsift ranks --format json` for the job's profiles."""
    result: dict[str, Any] = json.loads(reduce_ranks(job, map_ranks(job, progress)))
    return result
