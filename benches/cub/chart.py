#!/usr/bin/env python3
"""Prints an SVG of bandwidth against size, for ashsift, CUB and the copy kernel, from the two benchmarks' JSON."""

import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path

from ratios import RIVALS, Times, load

OPERATIONS = ["flag_offsets", "scan", "scan_segmented", "compact_50", "table_filter", "reduce", "histogram", "run_lengths", "partition"]
COLUMNS = 3
# A panel's plot, and the room to its left and above it, in pixels.
WIDTH, HEIGHT, LEFT, ABOVE = 250, 170, 50, 62
STROKES = {
    "copy kernel": 'stroke="#888" stroke-width="1.5" stroke-dasharray="4 3"',
    "CUB": 'stroke="#d55e00" stroke-width="2"',
    "ashsift": 'stroke="#0072b2" stroke-width="2.5"',
}

# Points of (base-2 logarithm of the elements, GB/s).
Curve = list[tuple[float, float]]


@dataclass
class Axes:
    first: float
    last: float
    top: float
    step: float

    def x(self, log: float) -> float:
        return round((log - self.first) / (self.last - self.first) * WIDTH, 1)

    def y(self, bandwidth: float) -> float:
        return round((1 - bandwidth / self.top) * HEIGHT, 1)


def curves(op: str, ours: Times, cub: Times, moved: dict[tuple[str, int], int]) -> dict[str, Curve]:
    """Both libraries are credited with the same bytes: those that the operation must move."""
    sizes = sorted(n for name, n in ours if name == op and (RIVALS[op][0], n) in cub)

    def curve(times: Times, timed: str, credited: str) -> Curve:
        return [(math.log2(n), moved[credited, n] / times[timed, n] / 1000) for n in sizes]

    return {"copy kernel": curve(ours, "copy", "copy"), "CUB": curve(cub, RIVALS[op][0], op), "ashsift": curve(ours, op, op)}


def axes_for(points: Curve) -> Axes:
    highest = max(bandwidth for _, bandwidth in points)
    step = 10 ** math.floor(math.log10(highest))
    return Axes(min(points)[0], max(points)[0], math.ceil(highest / step) * step, step)


def panel(op: str, lines: dict[str, Curve], axes: Axes) -> list[str]:
    parts = [f'<text y="-10"><tspan font-weight="bold">{op}</tspan> ({RIVALS[op][1]})</text>']
    for tick in range(round(axes.top / axes.step) + 1):
        y = axes.y(tick * axes.step)
        parts.append(f'<path d="M0 {y}h{WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="-6" y="{y + 4}" text-anchor="end">{tick * axes.step:g}</text>')
    for log in range(math.ceil(axes.first / 4) * 4, math.floor(axes.last) + 1, 4):
        parts.append(f'<path d="M{axes.x(log)} 0v{HEIGHT}" stroke="#eee"/>')
        power = f'2<tspan dy="-5" font-size="9">{log}</tspan>'
        parts.append(f'<text x="{axes.x(log)}" y="{HEIGHT + 18}" text-anchor="middle">{power}</text>')
    for name, curve in lines.items():
        points = " ".join(f"{axes.x(log)},{axes.y(bandwidth)}" for log, bandwidth in curve)
        parts.append(f'<polyline points="{points}" fill="none" {STROKES[name]}/>')
    return parts


def chart(panels: dict[str, dict[str, Curve]], axes: Axes) -> str:
    width, height = COLUMNS * (LEFT + WIDTH) + 20, math.ceil(len(panels) / COLUMNS) * (ABOVE + HEIGHT) + 30
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{LEFT}" y="24" font-size="14">GB/s against the number of elements</text>',
    ]
    for index, (name, stroke) in enumerate(reversed(STROKES.items())):
        x = width - 340 + index * 105
        parts.append(f'<path d="M{x} 20h24" {stroke}/><text x="{x + 30}" y="24">{name}</text>')
    for index, (op, lines) in enumerate(panels.items()):
        x, y = index % COLUMNS * (LEFT + WIDTH) + LEFT, index // COLUMNS * (ABOVE + HEIGHT) + ABOVE
        parts += [f'<g transform="translate({x} {y})">', *panel(op, lines, axes), "</g>"]
    return "\n".join([*parts, "</svg>"])


def main(our_path: str, cub_path: str) -> None:
    ours, cub = load(our_path), load(cub_path)
    moved = {(row["op"], row["n"]): row["bytes"] for row in json.loads(Path(our_path).read_text())}
    panels = {op: lines for op in OPERATIONS if len((lines := curves(op, ours, cub, moved))["ashsift"]) > 1}
    if not panels:
        sys.exit("a chart needs an operation that both files have at two sizes or more")
    print(chart(panels, axes_for([point for lines in panels.values() for curve in lines.values() for point in curve])))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(f"usage: {sys.argv[0]} ASHSIFT.json CUB.json > CHART.svg")
    main(sys.argv[1], sys.argv[2])
