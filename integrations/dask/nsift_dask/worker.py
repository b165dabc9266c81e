"""What runs on a worker. It is sent there by value, so workers need nsift and the profiles but not this package."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path


def summarise(nsift: str, profile: str, options: Sequence[str], must_exist: bool) -> bytes:
    """The summary of one profile. A damaged profile has one too, which says so; any other failure raises."""
    if must_exist and not os.path.exists(profile):
        raise FileNotFoundError(f"a worker cannot see {profile}; all workers need the profiles under the same path")
    with tempfile.TemporaryDirectory(prefix="nsift-") as folder:
        command = [nsift, "ranks", "map", profile, "-o", folder, "--threads", "1", *options]
        run = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        written = list(Path(folder).glob("*.rank.json"))
        if not written:
            raise RuntimeError(f"nsift exited with {run.returncode}: {run.stderr.strip()}")
        return written[0].read_bytes()
