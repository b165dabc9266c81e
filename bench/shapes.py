"""Large inputs of several shapes, each a real capture repeated. They are made once, then kept in the cache."""

import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import Bench, read_into_page_cache, size_mb

# The source, and how many of the benchmark's copies one of its own stands for, so that all come out of like size.
SHAPES = {
    "operators": ("corpus/systems/h100-2gpu-before.sqlite", 1),
    "graphs": ("corpus/systems/jetson-orin-tensorrt-vlm-graphs.nsys-rep", 1),
    "mpi": ("corpus/causes/mpi-jacobi-4gpu.sqlite.zst", 1),
    "samples": ("corpus/causes/unet-16-workers.sqlite.zst", 20),
}
SOURCES = SHAPES | {"steps": ("corpus/systems/pytorch-mnist-opt1.nsys-rep", 4)}
# What the corpus's tool does not repeat.
HOST_TABLES = ("MPI_", "COMPOSITE_EVENTS", "SAMPLING_CALLCHAINS", "SCHED_EVENTS")
SAMPLE_IDS = 10**7
EVENT_COUNTS = (1, 15)  # Fields of a report's stream header.
KERNELS_REPORT = "corpus/systems/nccl-mpi-2rank-40k-kernels.nsys-rep"


def repeat_host_tables(path: Path, source: Path, copies: int) -> None:
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("ATTACH ? AS source", (str(source),))
        last = "(SELECT max(start) FROM {}.CUPTI_ACTIVITY_KIND_RUNTIME)"
        (added_ns,) = db.execute(f"SELECT {last.format('main')} - {last.format('source')}").fetchone()
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        for copy in range(1, copies):
            shift_ns = added_ns // (copies - 1) * copy
            shifts = {"start": shift_ns, "end": shift_ns, "id": copy * SAMPLE_IDS}
            for table in (name for name in tables if name.startswith(HOST_TABLES)):
                columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
                cells = [f'"{name}" + {shifts[name]}' if name in shifts else f'"{name}"' for name in columns]
                if shifts.keys() & columns:
                    db.execute(f"INSERT INTO main.{table} SELECT {', '.join(cells)} FROM source.{table}")
        db.commit()


def own_copies(shape: str, copies: int) -> int:
    return max(copies // SOURCES[shape][1], 1)


def shaped_export(bench: Bench, shape: str, copies: int) -> Path:
    if shape == "operators":
        return bench.tiled_export(copies)
    count = own_copies(shape, copies)
    path = bench.cache / f"{shape}-x{count}.sqlite"
    if not path.exists():
        bench.cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=bench.cache) as folder:
            given = bench.shared_file(SOURCES[shape][0])
            source, tiled = Path(folder, "one.sqlite"), Path(folder, "all")
            unpack: list[str | Path] = ["zstd", "-qd"] if given.suffix == ".zst" else [bench.nsift, "export"]
            subprocess.run([*unpack, given, "-o", source], check=True, stdout=subprocess.DEVNULL)
            subprocess.run([bench.shared_file("tools/tile-profile"), source, str(count), tiled], check=True)
            repeat_host_tables(tiled, source, count)
            tiled.rename(path)
    read_into_page_cache(path)
    return path


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and the offset after it."""
    end = next(index for index in range(at, len(data)) if data[index] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[at:end])), end


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def fields(message: bytes) -> Iterator[tuple[int, int | bytes]]:
    """Of a protobuf message that holds only varints and strings."""
    at = 0
    while at < len(message):
        tag, at = read_varint(message, at)
        number, at = read_varint(message, at)
        yield tag >> 3, message[at : at + number] if tag & 7 else number
        at += number if tag & 7 else 0


def encode(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def repeat_batches(report: bytes, copies: int) -> bytes:
    """The container is described in src/import/nsys/report/container.c."""
    contents = list(fields(report[int.from_bytes(report[-16:-8], "little") : -16]))
    entries = [dict(fields(value)) for number, value in contents if number == 1 and isinstance(value, bytes)]
    sections = {entry[1]: report[int(entry[2]) : int(entry[2]) + int(entry[3])] for entry in entries}
    stream, offsets = sections[b"Raw Sampling Data"], dict(fields(sections[b"Sampling Data Offsets"]))
    header_at = sum(read_varint(stream, 8))
    size, at = read_varint(stream, header_at)
    first, end = at + size, 8 + int(offsets[2])
    header = b"".join(
        encode(key, int(value) * copies if key in EVENT_COUNTS else value) for key, value in fields(stream[at:first])
    )
    grown = stream[:header_at] + varint(len(header)) + header + stream[first:end] * copies + stream[end:]
    sections[b"Raw Sampling Data"] = grown
    added = len(grown) - len(stream)
    moved = {key: int(value) + added if key in (2, 3) and value else value for key, value in offsets.items()}
    sections[b"Sampling Data Offsets"] = b"".join(encode(*field) for field in moved.items())
    body, listed = report[: min(int(entry[2]) for entry in entries)], b""
    for entry in entries:
        placed = entry | {2: len(body), 3: len(sections[entry[1]])}
        listed += encode(1, b"".join(encode(*field) for field in placed.items()))
        body += sections[entry[1]]
    listed += b"".join(encode(*field) for field in contents if field[0] != 1)
    return body + listed + len(body).to_bytes(8, "little") + report[-8:]


def write_repeated(source: Path, copies: int, path: Path) -> None:
    partial = path.with_suffix(".partial")
    partial.write_bytes(repeat_batches(source.read_bytes(), copies))
    partial.rename(path)


def kernels_report(bench: Bench, copies: int) -> Path:
    """40,000 kernels a copy. The copies keep their times, so it suits summaries and not a diagnosis."""
    path = bench.cache / f"kernels-x{copies}.nsys-rep"
    if not path.exists():
        bench.cache.mkdir(parents=True, exist_ok=True)
        # In a process of its own, as a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as maker:
            maker.submit(write_repeated, bench.shared_file(KERNELS_REPORT), copies, path).result()
    read_into_page_cache(path)
    return path


def describe(shape: str, path: Path) -> str:
    return f"{shape}, {size_mb(path):.0f} MB"
