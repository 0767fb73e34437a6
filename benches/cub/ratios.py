#!/usr/bin/env python3
"""Prints CUB's time over ashsift's, as a Markdown table, from the two benchmarks' JSON."""

import json
import math
import sys
from pathlib import Path

# Each of ashsift's operations, CUB's case that it stands beside, and what CUB calls that.
RIVALS: dict[str, tuple[str, str]] = {
    "copy": ("copy", "cudaMemcpyAsync"),
    "flag_offsets": ("scan", "ExclusiveSum"),
    "flag_offsets_bits": ("scan", "ExclusiveSum"),
    "scan": ("scan", "ExclusiveSum"),
    "scan_f32": ("scan_f32", "ExclusiveSum"),
    "scan_segmented": ("scan_segmented", "ExclusiveSumByKey"),
    "compact_50": ("compact_50", "Select::Flagged"),
    "compact_1": ("compact_1", "Select::Flagged"),
    "reduce": ("reduce", "Reduce::Sum"),
    "sort": ("sort", "RadixSort::SortKeys"),
    "sort_pairs": ("sort_pairs", "RadixSort::SortPairs"),
    "sort_u64_pairs": ("sort_u64_pairs", "RadixSort::SortPairs"),
    "histogram": ("histogram", "HistogramEven"),
    "run_lengths": ("run_lengths", "RunLengthEncode::Encode"),
    "reduce_by_key": ("reduce_by_key", "ReduceByKey"),
    "segmented_reduce": ("segmented_reduce", "SegmentedReduce::Sum"),
    "partition": ("partition", "Partition::Flagged"),
    "arg_min": ("arg_min", "ArgMin"),
    "table_filter": ("table_filter", "Select::If"),
    "frame": ("frame", "Select::If, two sorts"),
}

Times = dict[tuple[str, int], float]


def load(path: str) -> Times:
    """Microseconds, by operation and number of elements. Of several ways to do one, the fastest."""
    rows = sorted(json.loads(Path(path).read_text()), key=lambda row: -row["median_us"])
    return {(row["op"], row["n"]): row["median_us"] for row in rows}


def cell(ours: float, cub: float | None) -> str:
    """Empty at a size that CUB's side leaves out."""
    return "" if cub is None else f"**{cub / ours:.2f}** ({ours:.{int(ours < 100)}f}, {cub:.{int(cub < 100)}f})"


def table(ours: Times, cub: Times) -> str:
    sizes = sorted({n for _, n in ours} & {n for _, n in cub}, reverse=True)
    lines = [
        "| Operation (against) | " + " | ".join(f"2^{math.log2(n):.4g}" for n in sizes) + " |",
        "|---" * (len(sizes) + 1) + "|",
    ]
    for op, (rival, title) in RIVALS.items():
        if all((op, n) in ours for n in sizes):
            cells = (cell(ours[op, n], cub.get((rival, n))) for n in sizes)
            lines.append(f"| `{op}` (`{title}`) | " + " | ".join(cells) + " |")
    return "\n".join(lines)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(f"usage: {sys.argv[0]} ASHSIFT.json CUB.json")
    print("CUB's time over ashsift's (ashsift's, CUB's, in microseconds):\n")
    print(table(load(sys.argv[1]), load(sys.argv[2])))
