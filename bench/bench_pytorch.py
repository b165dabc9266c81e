"""A whole diagnosis of a large PyTorch trace, beside Python's json.load alone: the least that Python tools pay.

NSIFT_BENCH_TRACE_MB sets the size (default: 1000). json.load needs about five times as much memory.
"""

import gzip
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import Bench, Command, Comparison, read_into_page_cache, size_mb

SOURCE = "corpus/pytorch/mi300-resnet-checkpointing.json.gz"
# The whole part of each time, and each id that joins events.
NUMBERED = re.compile(r'("(?:ts|id|correlation|External id|Sequence number|Python id|Python parent id)": )(\d+)')
STEP = re.compile(r"(ProfilerStep#)(\d+)")
ID_STRIDE = 100_000
GAP_US = 100


def repeated_trace(bench: Bench, megabytes: int) -> Path:
    """A real training trace with shapes and stacks, repeated in time with its text as it is. Kept in the cache."""
    path = bench.cache / f"trace-{megabytes}mb.json"
    if path.exists():
        return path
    text = gzip.decompress(bench.shared_file(SOURCE).read_bytes()).decode()
    first = text.index("[", text.index('"traceEvents"')) + 1
    last = text.rindex("]", 0, text.index('"traceName"'))
    pieces = NUMBERED.split(text[first:last])
    keys, numbers = pieces[1::3], [int(number) for number in pieces[2::3]]
    times = [number for key, number in zip(keys, numbers, strict=True) if key == '"ts": ']
    strides = [max(times) - min(times) + GAP_US if key == '"ts": ' else ID_STRIDE for key in keys]
    bench.cache.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("w") as out:
        out.write(text[:first])
        for copy in range(max(1, round(megabytes * 1e6 / (last - first)))):
            pieces[2::3] = [str(number + copy * stride) for number, stride in zip(numbers, strides, strict=True)]
            events = STEP.sub(rf"\g<1>{copy + 1}0\2", "".join(pieces))
            out.write("," + events if copy else events)
        out.write(text[last:])
    partial.rename(path)
    return path


def large_trace(bench: Bench) -> Path:
    # In a process of its own, as a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as maker:
        trace = maker.submit(repeated_trace, bench, int(os.environ.get("NSIFT_BENCH_TRACE_MB", "1000"))).result()
    read_into_page_cache(trace)
    return trace


def run(bench: Bench) -> None:
    trace = large_trace(bench)
    table = Comparison("A whole diagnose of a PyTorch trace, beside Python's json.load alone", "json.load")
    theirs: Command = [
        sys.executable,
        "-c",
        "import json, os, sys; d = json.load(open(sys.argv[1])); os._exit(0)",
        trace,
    ]
    ours, peer = bench.measure([bench.nsift, "diagnose", trace], theirs)
    table.add(f"{size_mb(trace):.0f} MB", ours, peer)
    print(f"\nnsift's peak memory is {ours.peak_mb / size_mb(trace):.2f} of the file's size.", flush=True)
