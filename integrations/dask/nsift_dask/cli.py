"""The command line: nsift-dask PATH... -o SUMMARIES [--scheduler ADDRESS]."""

import argparse
import sys
from collections.abc import Sequence

from nsift_dask.job import Job, NsiftError, map_ranks, reduce_ranks

MAP_OPTIONS = ["step", "nvtx", "marker", "kernel-class", "max-collectives"]
LOGGED_STAGES = 10
INTERRUPTED = 130


class ProgressLine:
    """One line that rewrites itself on a terminal; in a log, a line for each tenth."""

    def __init__(self) -> None:
        self.stage = -1

    def __call__(self, done: int, total: int) -> None:
        text = f"Summarised {done} of {total} files"
        stage = LOGGED_STAGES * done // total
        if sys.stderr.isatty():
            print(f"\r{text}", end="\n" if done == total else "", file=sys.stderr, flush=True)
        elif stage != self.stage:
            print(text, file=sys.stderr, flush=True)
        self.stage = stage


def parse(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="nsift-dask", description="`nsift ranks`, with its map on a Dask cluster.")
    parser.add_argument("paths", nargs="+", metavar="PATH", help="profiles, or folders of them")
    parser.add_argument("-o", "--summaries", required=True, help="the folder for summaries; those up to date are kept")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="such as tcp://head:8786; by default, a local cluster")
    parser.add_argument("--workers", type=int, help="of the local cluster; by default, one for each core")
    parser.add_argument("--nsift", default="nsift", help="the program, here and on the workers")
    parser.add_argument("--retries", type=int, default=2, help="of a file whose task fails")
    parser.add_argument("--format", default="text", choices=["text", "json", "csv", "markdown"])
    for option in MAP_OPTIONS:
        parser.add_argument(f"--{option}", action="append", default=[], help="as for `nsift ranks map`")
    args = parser.parse_args(words)
    if args.retries < 0 or (args.workers is not None and args.workers < 1):
        parser.error("--workers must be 1 or more, and --retries 0 or more")
    return args


def main(words: Sequence[str] | None = None) -> int:
    args = parse(words)
    options = [f"--{option}={given}" for option in MAP_OPTIONS for given in getattr(args, option.replace("-", "_"))]
    job = Job(args.paths, args.summaries, args.scheduler, args.workers, args.nsift, options, args.retries)
    try:
        print(reduce_ranks(job, map_ranks(job, ProgressLine()), args.format), end="")
    except NsiftError as error:
        print(f"nsift-dask: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("\nnsift-dask: interrupted; run again to resume", file=sys.stderr)
        return INTERRUPTED
    return 0
