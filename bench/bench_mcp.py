"""Calls to `nsift mcp`: the first, which loads the profile, beside the same call again and one in a new window."""

import json
import subprocess
import time
from pathlib import Path

from harness import Bench, size_mb

META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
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


def time_request(server: subprocess.Popen[str], method: str, params: dict[str, object]) -> float:
    assert server.stdin and server.stdout
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": META}})
    began = time.perf_counter()
    print(request, file=server.stdin, flush=True)
    line = server.stdout.readline()
    seconds = time.perf_counter() - began
    reply = json.loads(line)
    if "error" in reply or reply["result"].get("isError"):
        raise RuntimeError(f"{request} failed: {line}")
    return seconds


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
