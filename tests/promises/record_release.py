#!/usr/bin/python3
"""Records a release's interface, and files that it stores, under releases/. Usage: record_release.py PROGRAM

Give it the released binary, never a later build. To cover more, add to inputs.py or observe.py and record each release
again; its stored files are kept. A field that was null on every input is held only to being there. The Graphics tools
are recorded against a stand-in for NVIDIA's programs. Of `profile`, `chat` and a run of `optimize`, only the flags are.
"""

import pathlib
import shutil
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parent / "import" / "graphics")]

from conftest import Nsift  # noqa: E402
from observe import observe  # noqa: E402


def store_files(nsift, inputs, release):
    """Paths are relative, so that the files name no machine."""
    nsift("baseline", "tag", "main", "loading.sqlite", "--note", "kept", "--baseline-dir", "stored", cwd=inputs)
    nsift("ranks", "map", "rank0.sqlite", "rank1.sqlite", "-o", "stored/ranks", cwd=inputs)
    for name, words in {"diagnosis": ["diagnose"], "reply": ["ask", "GPU 为什么空闲？"]}.items():
        answer = nsift(words[0], "loading.sqlite", *words[1:], "--format", "json", cwd=inputs).stdout
        (inputs / "stored" / f"{name}.json").write_text(answer, encoding="utf-8")
    shutil.copytree(inputs / "stored", release / "stored", dirs_exist_ok=True)


def main(program):
    nsift = Nsift()
    nsift.path = pathlib.Path(program).resolve()
    version = nsift("--version").stdout.split()[1]
    release = HERE / "releases" / version
    release.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        record, refused = observe(nsift.path, pathlib.Path(folder))
        if not (release / "stored").exists():
            store_files(nsift, pathlib.Path(folder), release)
    heading = f"# The interface of nsift {version}, as record_release.py saw it. record.py explains the lines.\n"
    (release / "interface.txt").write_text(heading + str(record), encoding="utf-8")
    print(*refused, f"{len(record.kinds)} names are in {release}; the requests above were refused", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
