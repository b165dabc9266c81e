"""How time and memory grow with ten times the events, for every skill and command. Needs two sizes: --copies 40,400."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from bench_commands import middle_hundredth
from harness import Bench, Command, Unavailable
from shapes import SHAPES, own_copies, shaped_export

PARAMS = {"start_ns": 0, "end_ns": 10**15, "name": "aten::linear", "query": "nccl", "theoretical_flops": 1e9}
SHOWN = 8
MOST_EXCESS = 1.3
EXIT_USAGE = 2
# The best of several short runs against a single long one would count the machine's noise as growth.
LEAST_RUNS = 3


def workloads(bench: Bench, scratch: Path) -> dict[str, list[str | Path]]:
    """Each command's words; PROFILE stands for the export, and WINDOW for a hundredth of it."""
    listed = json.loads(subprocess.check_output([bench.nsift, "skill", "list", "--format", "json"]))
    commands: dict[str, list[str | Path]] = {}
    for skill in listed["skills"]:
        required = skill["parameters"]["required"]
        if set(required) <= set(PARAMS):
            params = [f"-p{name}={PARAMS[name]}" for name in required]
            commands[skill["name"]] = ["skill", "run", skill["name"], "PROFILE", *params]
    for verb in ("info", "diagnose", "ranks", "analyze"):
        commands[verb] = [verb, "PROFILE"]
    commands["ask"] = ["ask", "PROFILE", "which layer is slowest?"]
    commands["diff"] = ["diff", "PROFILE", "PROFILE"]
    commands["diagnose --whole-run"] = ["diagnose", "PROFILE", "--whole-run"]
    commands["diagnose --trim"] = ["diagnose", "PROFILE", "WINDOW"]
    commands["ask for a figure"] = ["ask", "PROFILE", "how many kernels ran?"]
    commands["baseline tag"] = ["baseline", "tag", "bench", "PROFILE", "--baseline-dir", scratch]
    commands["whatif"] = ["whatif", "PROFILE", "--scale=gemm=0.5"]
    commands["picture"] = ["picture", "PROFILE", "-o", scratch / "picture.png"]
    commands["sql"] = ["sql", "PROFILE", "SELECT count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL"]
    commands["report"] = ["report", "PROFILE", "-o", scratch / "report.html"]
    for report in ("cuda_gpu_kern_sum", "cuda_kern_exec_sum", "nvtx_sum", "nvtx_kern_sum", "nvtx_gpu_proj_sum"):
        commands[f"stats {report}"] = ["stats", "-q", "-f", "csv", "-r", report, "PROFILE"]
    commands["export parquet"] = ["export", "PROFILE", "-t", "parquet", "-o", scratch / "tables"]
    for kind in ("perfetto", "chrome"):
        commands[f"export {kind}"] = ["export", "PROFILE", "-t", kind, "-o", "/dev/null"]
    return commands


def filled_in(bench: Bench, words: list[str | Path], export: Path) -> Command:
    command: list[str | Path] = [bench.nsift]
    for word in words:
        if word == "WINDOW":
            command += middle_hundredth(bench, export)
        else:
            command.append(export if word == "PROFILE" else word)
    return command


def measure_growth(bench: Bench, shape: str, scratch: Path) -> list[tuple[float, float, float, str]]:
    """Growth of CPU time and of memory, the larger CPU time and the name, of each command that can answer."""
    small, large = (shaped_export(bench, shape, bench.copies[end]) for end in (0, -1))
    growth = []
    for name, words in workloads(bench, scratch).items():
        if not bench.wants(f"{shape} {name}"):
            continue
        sized = [filled_in(bench, words, path) for path in (small, large)]
        if subprocess.run(sized[0], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode == EXIT_USAGE:
            print(f"{shape}: {name} does not apply", file=sys.stderr)
            continue
        before, after = bench.measure(*sized, least_runs=LEAST_RUNS)
        growth.append((after.cpu_s / before.cpu_s, after.peak_mb / before.peak_mb, after.cpu_s, name))
    return growth


def run(bench: Bench) -> None:
    if len(bench.copies) < 2:
        print("\nscaling: left out, as it needs two sizes (BENCH_OPTIONS='--copies 40,400')")
        return
    if bench.copies[-1] <= bench.copies[0]:
        raise Unavailable("the sizes must rise")
    for shape in bench.shapes or SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            growth = sorted(measure_growth(bench, shape, Path(scratch)), reverse=True)
        factor = own_copies(shape, bench.copies[-1]) / own_copies(shape, bench.copies[0])
        print(f"\n### {factor:g} times the events, {shape}: of {len(growth)} commands, those that grow most\n")
        print("| Work | CPU time | Memory | Larger export (CPU s) |\n|---|--:|--:|--:|")
        for time_ratio, memory_ratio, seconds, name in growth[:SHOWN]:
            print(f"| {name} | {time_ratio:.1f}x | {memory_ratio:.1f}x | {seconds:.2f} |")
        over = [name for ratio, _, _, name in growth if ratio > factor * MOST_EXCESS]
        print(f"\nOver {factor * MOST_EXCESS:g} times: {', '.join(over) or 'none'}.", end=" ")
        print(f"The largest growth of memory is {max((row[1] for row in growth), default=0):.1f}x.", flush=True)
