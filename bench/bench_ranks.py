"""How `nsift ranks` grows with the number of files, on simulated jobs with skewed clocks. It has no peer."""

import json
import shutil
import subprocess
from pathlib import Path

from harness import Bench

FILE_COUNTS = [100, 250, 500, 1000]


def simulated_job(bench: Bench, files: int) -> Path:
    """A file for each rank, the middle one slow. Made once, then kept in the cache."""
    folder = bench.cache / f"ranks{files}"
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        bench.cache.mkdir(parents=True, exist_ok=True)
        options = ["--fault", "straggler", "--gpus", str(files), "--straggler", str(files // 2), "--per-rank"]
        subprocess.run([bench.nsift, "demo", *options, "-o", partial], check=True, capture_output=True)
        partial.rename(folder)
    return folder


def run(bench: Bench) -> None:
    print("\n### ranks on simulated jobs\n")
    print("| Files | ranks (s) | Per file (ms) | Peak (MB) | Reduce alone (s) | Its peak (MB) |")
    print("|--:|--:|--:|--:|--:|--:|", flush=True)
    for files in FILE_COUNTS:
        folder = simulated_job(bench, files)
        summaries = folder.with_suffix(".summaries")
        answer = json.loads(subprocess.check_output([bench.nsift, "ranks", folder, "--limit=1", "--format=json"]))
        if answer["summary"][0]["straggler_device"] != files // 2:
            raise RuntimeError(f"ranks missed the straggler among {files} files")
        subprocess.run([bench.nsift, "ranks", "map", folder, "-o", summaries], check=True, capture_output=True)
        [whole] = bench.measure([bench.nsift, "ranks", folder])
        [reduce] = bench.measure([bench.nsift, "ranks", "reduce", summaries])
        print(
            f"| {files} | {whole.seconds:.3f} | {1000 * whole.seconds / files:.2f} | {whole.peak_mb:.0f} "
            f"| {reduce.seconds:.3f} | {reduce.peak_mb:.0f} |",
            flush=True,
        )
