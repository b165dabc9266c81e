"""How time and memory grow with ten times the events, for every skill and command. Needs two sizes: --copies 40,400."""

import json
import subprocess
import tempfile
from pathlib import Path

from harness import Bench, Unavailable

PARAMS = {"start_ns": 0, "end_ns": 10**15, "name": "aten::linear", "query": "nccl", "theoretical_flops": 1e9}
SHOWN = 8
# The best of several short runs against a single long one would count the machine's noise as growth.
LEAST_RUNS = 3


def workloads(bench: Bench, scratch: Path) -> dict[str, list[str | Path]]:
    """Each command's words; PROFILE stands for the export."""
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
    commands["sql"] = ["sql", "PROFILE", "SELECT count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL"]
    commands["report"] = ["report", "PROFILE", "-o", scratch / "report.html"]
    for report in ("cuda_gpu_kern_sum", "cuda_kern_exec_sum", "nvtx_sum", "nvtx_kern_sum", "nvtx_gpu_proj_sum"):
        commands[f"stats {report}"] = ["stats", "-q", "-f", "csv", "-r", report, "PROFILE"]
    for kind in ("perfetto", "chrome"):
        commands[f"export {kind}"] = ["export", "PROFILE", "-t", kind, "-o", "/dev/null"]
    return commands


def run(bench: Bench) -> None:
    if len(bench.copies) < 2:
        print("\nscaling: left out, as it needs two sizes (BENCH_OPTIONS='--copies 40,400')")
        return
    if bench.copies[-1] <= bench.copies[0]:
        raise Unavailable("the sizes must rise")
    small, large = bench.tiled_export(bench.copies[0]), bench.tiled_export(bench.copies[-1])
    growth = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, words in workloads(bench, Path(scratch)).items():
            sized = [[export if word == "PROFILE" else word for word in words] for export in (small, large)]
            before, after = bench.measure(*([bench.nsift, *arguments] for arguments in sized), least_runs=LEAST_RUNS)
            growth.append((after.seconds / before.seconds, after.peak_mb / before.peak_mb, after.seconds, name))
    factor = bench.copies[-1] / bench.copies[0]
    print(f"\n### {factor:g} times the events: of {len(growth)} skills and commands, those that grow most\n")
    print("| Work | Time | Memory | Larger export (s) |\n|---|--:|--:|--:|")
    for time_ratio, memory_ratio, seconds, name in sorted(growth, reverse=True)[:SHOWN]:
        print(f"| {name} | {time_ratio:.1f}x | {memory_ratio:.1f}x | {seconds:.2f} |")
    print(f"\nThe largest growth of memory is {max(row[1] for row in growth):.1f}x.", flush=True)
