#!/usr/bin/env python3
"""Fuzzes nsift's parsers with libFuzzer under ASan and UBSan. Run `make test` first: its files are the seeds.

Inputs that reach new code, and any that fail, are kept under build-fuzz/. Add each failure to the tests.
"""

import argparse
import contextlib
import gzip
import hashlib
import itertools
import json
import os
import shutil
import sqlite3
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("NSIFT_BUILD", "build")
WORK = ROOT / "build-fuzz"
PROFILE = WORK / "sound.sqlite"
LARGEST_SEED = 48_000
MOST_SEEDS = 150
TABLES = ["GPUTRACE_FRAME.xls", "FRAME.xls", "D3DPERF_EVENTS.xls", "GPUTRACE_REGIMES.xls", "REPRO_INFO.xls"]


def nsift(*words: str | Path) -> bytes:
    return subprocess.check_output([BUILD / "nsift", *words])


def test_files(pattern: str = "*", start: bytes = b"") -> Iterator[Path]:
    for path in sorted((BUILD / "test-files").rglob(pattern)):
        if path.is_file() and path.stat().st_size < 10 * LARGEST_SEED and os.access(path, os.R_OK):
            with path.open("rb") as file:
                if file.read(len(start)) == start:
                    yield path


def small_databases() -> Iterator[bytes]:
    """With the smallest pages, so that mutations mostly hit rows and not padding."""
    for path in test_files("*.sqlite", b"SQLite format 3"):
        copy = WORK / "seed.sqlite"
        copy.write_bytes(path.read_bytes())
        try:
            db = sqlite3.connect(copy)
            db.executescript("PRAGMA page_size = 512; VACUUM")
            db.close()
        except sqlite3.Error:
            continue
        yield copy.read_bytes()


def table_sets() -> Iterator[bytes]:
    for path in test_files(TABLES[0]):
        files = [path.with_name(name) for name in TABLES]
        yield b"\f".join(file.read_bytes() if file.is_file() else b"" for file in files)


def traces() -> Iterator[bytes]:
    """The first events of each, which hold the rarer kinds."""
    for path in test_files("*.pt.trace.json", b'{"host_name"'):
        with contextlib.suppress(ValueError):
            trace = json.loads(path.read_bytes())
            yield json.dumps(trace | {"traceEvents": trace["traceEvents"][:20]}).encode()


def compressed(pack: Callable[[bytes], bytes]) -> Iterator[bytes]:
    """Exports and traces, each in one piece and in two."""
    for plain in [*itertools.islice(small_databases(), 8), *itertools.islice(traces(), 8)]:
        yield pack(plain)
        yield pack(plain[:100]) + pack(plain[100:])


def zstd_files() -> Iterator[bytes]:
    """Without checksums, so that a mutation reaches the importer. Also with a long window, and as pzstd starts."""

    def pack(plain: bytes, *options: str) -> bytes:
        return subprocess.check_output(["zstd", "-q", "--no-check", *options], input=plain)

    yield from compressed(pack)
    for plain in itertools.islice(traces(), 1):
        yield pack(plain, "--long=28")
        yield struct.pack("<III", 0x184D2A50, 4, 0) + pack(plain)


def changes() -> Iterator[bytes]:
    fixes = "cuda_graphs no_syncs pinned_copies overlap_copies overlap_communication faster_link no_stragglers"
    yield from f"{fixes} data_loading compute=0.5 host=2 gemm=0 forward=1e-1".encode().split()


def notes() -> Iterator[bytes]:
    note = {"label": "slow", "note": "é", "severity": "warning", "start_ns": "1e3", "end_ns": 2000, "gpu_id": 0}
    text = json.dumps({"title": "run", "findings": [note]}, ensure_ascii=False)
    yield from (text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"))
    yield nsift("diagnose", PROFILE, "--format", "json")


def rank_summaries() -> Iterator[bytes]:
    folder = WORK / "summaries"
    shutil.rmtree(folder, ignore_errors=True)
    nsift("ranks", "map", PROFILE, "-o", folder)
    yield from (path.read_bytes() for path in [*folder.glob("*.rank.json"), *test_files("*.rank.json")])


def baselines() -> Iterator[bytes]:
    folder = WORK / "baselines"
    nsift("baseline", "tag", "kept", PROFILE, "--baseline-dir", folder)
    yield (folder / "kept.json").read_bytes()


def command_lines() -> Iterator[bytes]:
    """The examples in the manual."""
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        lines = (line.split() for line in path.read_bytes().splitlines())
        yield from (b"\n".join(words[1:]) for words in lines if words[:1] == [b"nsift"])


def questions() -> Iterator[bytes]:
    for path in sorted((ROOT / "tests").rglob("*.tsv")):
        yield from (line.split(b"\t")[-1] for line in path.read_bytes().splitlines()[::3])


def claims() -> Iterator[bytes]:
    yield nsift("diagnose", PROFILE, "--format", "json")
    yield from (path.read_bytes() for path in test_files("*.json") if b'"claims"' in path.read_bytes())


def mcp_conversations() -> Iterator[bytes]:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "fuzz", "version": "1"}}
    calls: dict[str, dict[str, object]] = {
        "profile_info": {"device": [0]},
        "diagnose_profile": {"trim_start_ns": 0, "trim_end_ns": 900000000},
        "run_skill": {"skill_name": "top_kernels", "params": {"limit": 3}, "step": "2:3"},
        "run_stats": {"nvtx": "forward/1"},
    }
    requests: list[tuple[str, object]] = [(f"{kind}/list", {}) for kind in ("tools", "prompts", "resources")]
    requests += [("prompts/get", {"name": "triage"}), ("notifications/cancelled", {"requestId": 1}), ("ping", {})]
    for name, arguments in calls.items():
        requests.append(("tools/call", {"name": name, "arguments": dict(arguments, profile=str(PROFILE))}))
    for request in requests:
        lines = [
            json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
            for number, (method, params) in enumerate([("initialize", hello), request])
        ]
        yield "\n".join(lines).encode()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "sqlite": small_databases,
    "report": lambda: (path.read_bytes() for path in test_files(start=b"NVIDIA Tegra")),
    "gputrace": lambda: (path.read_bytes() for path in test_files("*.ngfx-gputrace")),
    "descriptors": lambda: (path.read_bytes() for path in test_files("*WarpVizPlugin*")),
    "tables": table_sets,
    "shader_lines": lambda: (path.read_bytes() for path in test_files(start=b"#,Source")),
    "trace": traces,
    "question": questions,
    "claims": claims,
    "mcp": mcp_conversations,
    "gzip": lambda: compressed(lambda plain: gzip.compress(plain, mtime=0)),
    "zstd": zstd_files,
    "change": changes,
    "notes": notes,
    "rank_summary": rank_summaries,
    "baseline": baselines,
    "options": command_lines,
}


def build() -> None:
    subprocess.run([ROOT / "scripts" / "packages", "install", "clang", "libclang-rt-dev", "zstd"], check=True)
    options = ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O1 -g1"]
    sanitizers = "-DNSIFT_SANITIZE=fuzzer-no-link,address,undefined"
    subprocess.run(
        ["cmake", "-S", ROOT, "-B", WORK, "--log-level=WARNING", *options, sanitizers],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    cores = str(os.cpu_count())
    subprocess.run(["cmake", "--build", WORK, "-j", cores, "-t", "fuzz_nsift"], check=True, stdout=subprocess.DEVNULL)
    PROFILE.unlink(missing_ok=True)
    nsift("demo", "--gpus", "2", "--steps", "5", "--layers", "1", "-o", PROFILE)


def fuzz(target: str, limit: str) -> bool:
    corpus = WORK / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = sorted({seed for seed in SEEDS[target]() if len(seed) <= LARGEST_SEED})
    if not seeds:
        print(f"{target}: no seeds in {BUILD / 'test-files'}; run `make test` first")
        return False
    for seed in seeds[:: len(seeds) // MOST_SEEDS + 1]:
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    environment = {**os.environ, "NSIFT_FUZZ_TARGET": target, "NSIFT_FUZZ_PROFILE": str(PROFILE), "NSIFT_NSYS": "false"}
    environment["XDG_CACHE_HOME"] = str(WORK / "cache")
    # A zstd frame may rightly ask for a window of 2 GiB.
    block_mb = 2100 if target in ("gzip", "zstd") else 1024
    limits = ["-timeout=60", f"-malloc_limit_mb={block_mb}", f"-max_len={LARGEST_SEED}"]
    command = [str(WORK / "fuzz_nsift"), limit, "-seed=1", *limits, f"-artifact_prefix={WORK}/{target}-", str(corpus)]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
    lines = [line for line in run.stderr.splitlines() if run.returncode == 0 or not line.startswith("#")]
    print(f"{target}:", "\n".join(lines[-60:] if run.returncode else lines[-1:]), flush=True)
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"by default all: {', '.join(SEEDS)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--runs", type=int, help="a fixed number of inputs instead")
    parser.add_argument("--no-build", action="store_true")
    args = parser.parse_args()
    if not args.no_build:
        build()
    limit = f"-runs={args.runs}" if args.runs else f"-max_total_time={args.seconds}"
    results = [fuzz(target, limit) for target in args.targets or SEEDS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
