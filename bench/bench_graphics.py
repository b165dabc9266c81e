"""Nsight Graphics at scale, on generated inputs: a 300 MB regimes table, and a trace with a million calls and ten
million PC samples. The peer cannot be run without Nsight, so the figures are held to fixed bounds instead."""

import ctypes
import ctypes.util
import multiprocessing
import random
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

from harness import Bench, read_into_page_cache, size_mb, time_request

TABLE_BYTES = 300_000_000
METRICS = 650
MARKERS = 20
STREAMS = 1000
CALLS_PER_STREAM = 1000
SMS = 50
SAMPLES_PER_SM = 200_000
SAMPLES_PER_ANCHOR = 20
BLOCKS = 500
BLOCK_BYTES = 4096
CHUNK_BYTES = 64 << 20
EPOCH_NS = 1_774_696_464_000_000_000
CALL_NS = 100
CODE = 0x200000000


def write_regimes(folder: Path) -> None:
    chance = random.Random(1)
    rows = ["\t".join(f"{chance.uniform(0, 100):g}" for _ in range(METRICS)) for _ in range(64)]
    (folder / "FRAME.xls").write_text("GPU frame time\t16.5")
    (folder / "GPUTRACE_FRAME.xls").write_text("".join(f"unit__metric_{i}.sum\t1\n" for i in range(METRICS)))
    with (folder / "GPUTRACE_REGIMES.xls").open("w") as regimes, (folder / "D3DPERF_EVENTS.xls").open("w") as events:
        size = regimes.write("\t".join(["flattened_event_name", *(f"unit__metric_{i}.sum" for i in range(METRICS))]))
        events.write("event_text\ttime_ms")
        index = 0
        while size < TABLE_BYTES:
            outer, inner = divmod(index, 100)
            events.write(f"\n        draw {inner}\t0.0001" if inner else f"\npass {outer}\t0.01")
            size += regimes.write(f"\npass {outer}{f'/draw {inner}' if inner else ''}\t{rows[index % len(rows)]}")
            index += 1


def varint(number: int) -> bytes:
    digits = bytearray()
    while number > 0x7F:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*digits, number])


def field(number: int, content: int | bytes) -> bytes:
    if isinstance(content, int):
        return varint(number << 3) + varint(content)
    return varint(number << 3 | 2) + varint(len(content)) + content


def call(name: bytes, argument: bytes = b"") -> bytes:
    return field(1, field(1, name) + (field(3, argument) if argument else b""))


def command_stream(index: int) -> bytes:
    """Timed draws. Each marker spans an equal share of the streams."""
    calls = [call(b"vkCmdDraw", field(1, b"vertexCount") + field(103, field(1, 3)))] * CALLS_PER_STREAM
    per_marker = STREAMS // MARKERS
    if index % per_marker == 0:
        calls[0] = call(b"BeginEvent", field(1, b"label") + field(107, field(1, b"pass %d" % (index // per_marker))))
    if index % per_marker == per_marker - 1:
        calls[-1] = call(b"EndEvent")
    start_ns = EPOCH_NS + index * CALLS_PER_STREAM * CALL_NS
    stage = field(1, 100_000)
    stamps = (field(2, field(1, stage + field(2, start_ns + i * CALL_NS)) + field(2, i)) for i in range(len(calls) + 1))
    return field(10, b"".join([*calls, *stamps]))


def sm_samples(chance: random.Random) -> bytes:
    """Each marker's samples fall evenly on its own share of the shaders, with four stall reasons an instruction."""
    records: list[bytes] = []
    span = BLOCKS // MARKERS * BLOCK_BYTES
    for marker in range(MARKERS):
        addresses = range(CODE + marker * span, CODE + (marker + 1) * span, 16)
        pool = [struct.pack("<QIBBH", pc, 0, 0, kind, 0) for pc in addresses for kind in (7, 9, 10, 18)]
        records += chance.choices(pool, k=SAMPLES_PER_SM // MARKERS)
    anchors = SAMPLES_PER_SM // SAMPLES_PER_ANCHOR
    period_ns = STREAMS * CALLS_PER_STREAM * CALL_NS // anchors
    times = (struct.pack("<QQ", EPOCH_NS + i * period_ns, i * SAMPLES_PER_ANCHOR) for i in range(anchors + 1))
    return field(7, field(2, 1) + field(3, b"".join(times)) + field(4, b"".join(records)))


def shaders() -> bytes:
    pipelines, groups, blocks = [], [], []
    for i in range(BLOCKS):
        pipelines.append(field(4, field(1, field(1, 5) + field(2, i + 1)) + field(2, b"shader %d" % i)))
        groups.append(field(7, field(2, field(1, b"shader %d" % i))))
        addresses = field(1, field(1, CODE + i * BLOCK_BYTES) + field(2, BLOCK_BYTES))
        blocks.append(field(9, field(1, addresses + field(2, 8) + field(6, i))))
    return b"".join(pipelines) + field(8, field(3, field(1, b"".join(groups + blocks))))


def write_trace(folder: Path) -> None:
    chance = random.Random(1)
    gpu = field(1, field(1, 0x190)) + field(3, b"".join(sm_samples(chance) for _ in range(SMS)))
    device = field(1, 2) + field(2, b"".join(map(command_stream, range(STREAMS)))) + shaders()
    metadata = field(4, gpu) + field(5, device)
    lz4 = ctypes.CDLL(ctypes.util.find_library("lz4") or "liblz4.so.1")
    output = ctypes.create_string_buffer(lz4.LZ4_compressBound(CHUNK_BYTES))
    starts = range(0, len(metadata), CHUNK_BYTES)
    with (folder / "run.ngfx-gputrace").open("wb") as file:
        file.write(b"WRPV" + struct.pack("<IHHIQQ", 10, 0x1234, 1, 0, len(starts), len(metadata)))
        for start in starts:
            piece = metadata[start : start + CHUNK_BYTES]
            size = lz4.LZ4_compress_default(piece, output, len(piece), len(output))
            file.write(struct.pack("<HHIQQ", 0x4321, 1, 0, size, len(piece)) + output.raw[:size])


def cached(bench: Bench, name: str, write: Callable[[Path], None]) -> Path:
    folder = bench.cache / name
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        # In a process of its own, since a child's peak memory starts at its parent's.
        writer = multiprocessing.Process(target=write, args=(partial,))
        writer.start()
        writer.join()
        if writer.exitcode:
            raise RuntimeError(f"could not write {folder}")
        partial.rename(folder)
    for path in folder.iterdir():
        read_into_page_cache(path)
    return folder


def time_session(bench: Bench, trace: Path) -> tuple[float, float, float]:
    """Seconds, in one MCP session, to open the trace, to query a marker's samples (the median of all, none cached),
    and to query all samples."""
    command: list[str | Path] = [bench.nsift, "mcp", "--tools", "graphics"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def tool(name: str, **arguments: str) -> float:
            return time_request(server, "tools/call", {"name": name, "arguments": {"path": str(trace), **arguments}})

        time_request(server, "server/discover", {})
        opening = tool("open_gpu_trace_export")
        markers = sorted(tool("analyze_gpu_trace_pc_sampling", marker_id=f"marker-{i}") for i in range(MARKERS))
        return opening, markers[MARKERS // 2], tool("analyze_gpu_trace_pc_sampling")


def report(work: str, measured: str, bound: str = "", holds: bool = True) -> None:
    print(f"| {work} | {measured} | {bound}{'' if holds else ' (missed)'} |", flush=True)


def run(bench: Bench) -> None:
    print("\n### Nsight Graphics\n\n| Work | Measured | Bound |\n|---|---|---|")
    export = cached(bench, "graphics-regimes", write_regimes)
    [table] = bench.measure([bench.nsift, "graphics", "list_gpu_trace_metrics", export, "--range-id", "range-50000"])
    work = f"One range of a {size_mb(export / 'GPUTRACE_REGIMES.xls'):.0f} MB regimes table"
    report(work, f"{table.seconds:.2f} s, {table.peak_mb:.0f} MB", "100 MB", table.peak_mb < 100)

    trace = cached(bench, "graphics-trace", write_trace) / "run.ngfx-gputrace"
    with trace.open("rb") as file:
        decoded_mb = struct.unpack_from("<Q", file.read(32), 24)[0] / 1e6
    peak_mb = bench.measure([bench.nsift, "graphics", "analyze_gpu_trace_pc_sampling", trace])[0].peak_mb
    work = f"Memory to open {decoded_mb:.0f} MB of metadata and count all samples"
    report(work, f"{peak_mb:.0f} MB, {peak_mb / decoded_mb:.2f} times", "2 times", peak_mb < 2 * decoded_mb)

    sessions = [time_session(bench, trace) for _ in range(bench.repeats)]
    opening, marker, whole = (min(times[part] for times in sessions) for part in range(3))
    report("Opening it", f"{opening:.3f} s")
    work = f"A marker's samples (1/{MARKERS} of all)"
    report(work, f"{marker:.3f} s, {marker / opening:.3f} of opening", "0.1 of opening", marker < opening / 10)
    report("All samples", f"{whole:.3f} s, {whole / opening:.3f} of opening")
