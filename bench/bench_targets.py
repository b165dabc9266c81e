"""The commands that should cost a part of what another does, on the largest inputs."""

import json
import subprocess
import tempfile
from pathlib import Path

from bench_commands import middle_hundredth, workloads
from bench_pytorch import large_trace
from bench_report import recorded_report
from harness import Bench, Command, size_mb
from shapes import shaped_export

# Each work, and what it is held against.
PAIRS = {
    "diagnose 1%": "diagnose",
    "nvtx_layer_breakdown 1%": "nvtx_layer_breakdown",
    "info": "diagnose",
    "nvtx_kernel_map, all rows": "nvtx_kernel_map, one row",
    "nvtx_kern_sum": "diagnose",
    "report": "diagnose",
}
STEP_PAIRS = {"diagnose, 1% of steps": "diagnose", "nvtx_layer_breakdown, 1% of steps": "nvtx_layer_breakdown"}
REPORT_PAIRS = {"info on a report": "nvtx_tree"}
TRACE_PAIRS = {"diagnose 1% of a trace": "diagnose"}


def print_table(bench: Bench, path: Path, pairs: dict[str, str], works: dict[str, Command]) -> None:
    print(f"\n### Parts and wholes, on {size_mb(path):.0f} MB\n")
    print("| Work | Wall (s) | Peak (MB) | Peak / file | Beside | Time / its time | Peak / its peak |")
    print("|---|--:|--:|--:|---|--:|--:|")
    for name in filter(bench.wants, pairs):
        own, other = bench.measure([bench.nsift, *works[name]], [bench.nsift, *works[pairs[name]]])
        print(
            f"| {name} | {own.seconds:.3f} | {own.peak_mb:.0f} | {own.peak_mb / size_mb(path):.2f} "
            f"| {pairs[name]} | {own.seconds / other.seconds:.2f} | {own.peak_mb / other.peak_mb:.2f} |",
            flush=True,
        )


def with_and_without(export: Path, suffix: str, window: list[str]) -> dict[str, Command]:
    wholes: dict[str, Command] = {
        "diagnose": ["diagnose", export],
        "nvtx_layer_breakdown": ["skill", "run", "nvtx_layer_breakdown", export],
    }
    return wholes | {name + suffix: [*words, *window] for name, words in wholes.items()}


def middle_steps(bench: Bench, export: Path) -> list[str]:
    timing = json.loads(subprocess.check_output([bench.nsift, "skill", "run", "iteration_timing", export, "--json"]))
    count = timing["summary"][0]["steps"]
    return [f"--step={count // 2}:{count // 2 + count // 100}"]


def run(bench: Bench) -> None:
    if any(map(bench.wants, PAIRS)):
        export = bench.tiled_export(bench.copies[-1])
        with tempfile.TemporaryDirectory() as folder:
            trimmed = with_and_without(export, " 1%", middle_hundredth(bench, export))
            print_table(bench, export, PAIRS, trimmed | workloads(bench, export, Path(folder)))
    if any(map(bench.wants, STEP_PAIRS)):
        export = shaped_export(bench, "steps", bench.copies[-1])
        print_table(bench, export, STEP_PAIRS, with_and_without(export, ", 1% of steps", middle_steps(bench, export)))
    if any(map(bench.wants, REPORT_PAIRS)):
        report = recorded_report(bench)
        works: dict[str, Command] = {
            "info on a report": ["info", report],
            "nvtx_tree": ["skill", "run", "nvtx_tree", report],
        }
        print_table(bench, report, REPORT_PAIRS, works)
    if any(map(bench.wants, TRACE_PAIRS)):
        trace = large_trace(bench)
        works = with_and_without(trace, " 1% of a trace", middle_hundredth(bench, trace))
        print_table(bench, trace, TRACE_PAIRS, works)
