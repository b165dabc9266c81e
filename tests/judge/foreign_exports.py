"""Exports as somebody else's script would write them: Python's sqlite3, few tables, few columns, invented timings.

Nothing here uses nsift's own profile builder. Times are milliseconds."""

import random
import sqlite3

COLUMNS = {
    "KERNEL": "start end deviceId streamId correlationId globalPid demangledName shortName",
    "RUNTIME": "start end globalTid correlationId nameId",
    "MEMCPY": "start end deviceId streamId correlationId globalPid bytes copyKind srcKind dstKind",
    "GRAPH_TRACE": "start end deviceId streamId correlationId globalPid graphId",
    "NVTX_EVENTS": "start end eventType text globalTid",
    "OSRT_API": "start end globalTid nameId",
}
GEMM = "ampere_bf16_s16816gemm_bf16_128x128_ldg8_f2f_tn"
NAMES = [GEMM, "flash_fwd_kernel", "vectorized_elementwise_kernel", "layer_norm_kernel"]
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long, ncclWork*)"


def ns(time_ms):
    return None if time_ms is None else round(time_ms * 1e6)


class Export:
    def __init__(self, nvtx=True, details=False, noise=0.0, seed=1):
        self.rows = {table: [] for table in COLUMNS}
        self.strings = {}
        self.nvtx, self.details, self.noise = nvtx, details, noise
        self.random = random.Random(seed)

    def text(self, text):
        return self.strings.setdefault(text, len(self.strings) + 1)

    def vary(self, time_ms):
        return time_ms * self.random.uniform(1 - self.noise, 1 + self.noise)

    def kernel(self, start, end, name="k", device=0, stream=7, link=0, pid=100):
        self.rows["KERNEL"].append((ns(start), ns(end), device, stream, link, pid << 24, *[self.text(name)] * 2))

    def call(self, start, end, name, link=0, pid=100, tid=7):
        self.rows["RUNTIME"].append((ns(start), ns(end), pid << 24 | tid, link, self.text(name)))

    def range(self, start, end, name, pid=100, tid=7):
        if self.nvtx:
            self.rows["NVTX_EVENTS"].append((ns(start), ns(end), 59, name, pid << 24 | tid))

    def write(self, path):
        db = sqlite3.connect(path)
        db.execute("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT)")
        db.executemany("INSERT INTO StringIds VALUES (?, ?)", [(key, text) for text, key in self.strings.items()])
        for table, rows in self.rows.items():
            if rows:
                name = table if table in ("NVTX_EVENTS", "OSRT_API") else f"CUPTI_ACTIVITY_KIND_{table}"
                columns = [f'"{c}" {"TEXT" if c == "text" else "INTEGER"}' for c in COLUMNS[table].split()]
                db.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
                db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows)
        if self.details:
            end = max(row[1] or 0 for rows in self.rows.values() for row in rows)
            db.execute("CREATE TABLE ANALYSIS_DETAILS (globalVid, duration, startTime, stopTime)")
            db.execute("INSERT INTO ANALYSIS_DETAILS VALUES (0, ?, 0, ?)", (end, end))
        db.commit()
        db.close()
        return path


class Rank:
    """One host thread that feeds one in-order GPU."""

    def __init__(self, export, device=0):
        self.export, self.device, self.pid = export, device, 100 + device
        self.host = self.gpu = 1000.0
        self.link = 0

    def call(self, name, length):
        self.link += 1
        self.export.call(self.host, self.host + length, name, self.link, self.pid)
        self.host += length

    def work(self, length, name=None, waits_in=None):
        end = self.host + self.export.vary(length)
        if name:
            self.export.range(self.host, end, name, self.pid)
        if waits_in:
            self.export.rows["OSRT_API"].append(
                (ns(self.host), ns(end), self.pid << 24 | 7, self.export.text(waits_in))
            )
        self.host = end

    def enqueue(self, api, length, call_ms):
        self.call(api, call_ms)
        start = max(self.gpu + 0.001, self.host + 0.003)
        self.gpu = start + self.export.vary(length)
        return start

    def kernel(self, length, name=GEMM, call_ms=0.005):
        start = self.enqueue("cudaLaunchKernel_v7000", length, call_ms)
        self.export.kernel(start, self.gpu, name, self.device, 7, self.link, self.pid)

    def layers(self, count, length, call_ms=0.005):
        for index in range(count):
            self.kernel(length, NAMES[index % 4], call_ms)

    def copy(self, length, size, kinds=(1, 1, 2), blocks=False):
        start = self.enqueue("cudaMemcpy_v3020" if blocks else "cudaMemcpyAsync_v3020", length, 0.005)
        row = (ns(start), ns(self.gpu), self.device, 7, self.link, self.pid << 24, size, *kinds)
        self.export.rows["MEMCPY"].append(row)
        if blocks:
            self.host = self.gpu + 0.004
            call = self.export.rows["RUNTIME"].pop()
            self.export.rows["RUNTIME"].append((call[0], ns(self.host), *call[2:]))

    def graph(self, length):
        start = self.enqueue("cudaGraphLaunch_v10000", length, 0.02)
        self.export.rows["GRAPH_TRACE"].append((ns(start), ns(self.gpu), self.device, 7, self.link, self.pid << 24, 1))

    def sync(self, name="cudaStreamSynchronize_v3020"):
        self.call(name, max(0, self.gpu - self.host) + 0.004)


def all_reduce(ranks, length, stream=7):
    """Starts when each rank is ready, and ends on all together. On another stream, compute goes on beside it."""
    for rank in ranks:
        rank.call("cuLaunchKernelEx", 0.008)
    starts = [max(rank.gpu + 0.001, rank.host + 0.003) for rank in ranks]
    end = max(starts) + ranks[0].export.vary(length)
    for rank, start in zip(ranks, starts, strict=True):
        rank.export.kernel(start, end, ALL_REDUCE, rank.device, stream, rank.link, rank.pid)
        rank.gpu = end if stream == 7 else rank.gpu


def training(step, gpus=1, steps=12, **options):
    export = Export(**options)
    ranks = [Rank(export, device) for device in range(gpus)]
    for index in range(steps):
        begins = [rank.host for rank in ranks]
        step(ranks, index)
        for rank, begin in zip(ranks, begins, strict=True):
            export.range(begin, rank.host, f"iteration_{index}", rank.pid)
            rank.host += 0.002
    return export
