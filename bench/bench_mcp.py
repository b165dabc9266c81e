"""Calls to `nsift mcp`: the first, which loads the profile, beside the same call again and one in a new window."""

import subprocess
from pathlib import Path

from harness import Bench, size_mb, time_request

CALLS: list[tuple[str, dict[str, object]]] = [
    ("profile_info", {}),
    ("diagnose_profile", {}),
    ("run_skill", {"skill_name": "top_kernels"}),
    ("run_skill", {"skill_name": "nvtx_layer_breakdown"}),
    ("run_stats", {"report": "cuda_gpu_kern_sum"}),
    ("query_sql", {"query": "SELECT short_name, sum(duration_ns) FROM kernels GROUP BY 1"}),
]
# Later than any capture ends, so that a call with it does the same work as the first but is not the same call.
FAR_NS = 10**15


def time_calls(nsift: Path, tool: str, arguments: dict[str, object]) -> list[float]:
    """In a new server: the first call, the same again, and one with another end of the window."""
    with subprocess.Popen([nsift, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        time_request(server, "server/discover", {})
        calls = [arguments | {"trim_end_ns": end_ns} for end_ns in (FAR_NS, FAR_NS, FAR_NS + 1)]
        return [time_request(server, "tools/call", {"name": tool, "arguments": each}) for each in calls]


def run(bench: Bench) -> None:
    for copies in bench.copies:
        profile = bench.tiled_export(copies)
        print(f"\n### MCP calls on a {size_mb(profile):.0f} MB export\n")
        print("| Call | First (ms) | Repeated (ms) | Ratio | New window (ms) | Ratio |")
        print("|---|--:|--:|--:|--:|--:|")
        for tool, arguments in CALLS:
            runs = [time_calls(bench.nsift, tool, arguments | {"profile": str(profile)}) for _ in range(bench.repeats)]
            first, *later = (min(times) * 1000 for times in zip(*runs, strict=True))
            name = " ".join([tool, *(str(value) for key, value in arguments.items() if key != "query")])
            cells = " | ".join(f"{ms:.1f} | {first / ms:.1f}x" for ms in later)
            print(f"| `{name}` | {first:.1f} | {cells} |", flush=True)
