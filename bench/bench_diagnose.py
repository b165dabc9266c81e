"""A whole diagnosis beside one report of nsys, its use of a second core, and its distance from a bare decode."""

from harness import Bench, Command, Comparison, size_mb

# Decoding the event tables' pages and keeping nothing, on one core.
FLOOR_S_PER_GB = 0.7


def run(bench: Bench) -> None:
    exports = [bench.tiled_export(copies) for copies in bench.copies]
    table = Comparison("A whole diagnose, beside nsys running cuda_gpu_kern_sum alone")
    for export in exports:
        theirs: Command = [bench.nsys(), "stats", "-q", "-r", "cuda_gpu_kern_sum", "-f", "csv", str(export)]
        table.add(f"{size_mb(export):.0f} MB", *bench.measure([bench.nsift, "diagnose", export], theirs))

    print("\n### diagnose on one core and on two\n")
    print(f"| Export | One (s) | Two (s) | Ratio | Peak / export | One core / floor of {FLOOR_S_PER_GB} s per GB |")
    print("|---|--:|--:|--:|--:|--:|")
    for export in exports:
        diagnose = [str(bench.nsift), "diagnose", str(export), "--threads"]
        one, two = bench.measure([*diagnose, "1"], [*diagnose, "2"])
        print(
            f"| {size_mb(export):.0f} MB | {one.seconds:.3f} | {two.seconds:.3f} | {one.seconds / two.seconds:.2f}x "
            f"| {two.peak_mb / size_mb(export):.2f} | {one.seconds / (FLOOR_S_PER_GB * size_mb(export) / 1000):.1f}x |",
            flush=True,
        )
