"""Kernel results as an SVG: a row for each pair, and a mark for each device."""

import math
from html import escape

from report import column

COLOURS = ["#009e73", "#0072b2", "#d55e00", "#cc79a7", "#56b4e9"]
SHAPES = ["m-4-4h8v8h-8z", "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z", "m0-5l5 9h-10z"]
TICKS = [0.25, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 4]
LEFT, WIDTH, TOP, ROW = 110, 520, 56, 22


def svg(results):
    series = {result["platform"]: column(result, "default", "plain") for result in results}
    names = list(dict.fromkeys(name for ratios in series.values() for name in ratios))
    values = [0.8, 1.25, *[value for ratios in series.values() for value in ratios.values()]]
    low, high, bottom = min(values) / 1.05, max(values) * 1.05, TOP + ROW * len(names)

    def x(ratio):
        return round(LEFT + WIDTH * math.log(ratio / low) / math.log(high / low), 1)

    def y(name):
        return TOP + ROW * names.index(name) + ROW // 2

    title = "Time of cxx2cl's output over that of plain OpenCL C (lower is better)"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 20}" '
        f'height="{bottom + 28}" font-family="sans-serif" font-size="12" role="img">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text(10, 16, title, "start"),
    ]
    for name in names:
        parts.append(f'<path d="M{LEFT} {y(name)}h{WIDTH}" stroke="#eee"/>')
        parts.append(_text(LEFT - 10, y(name), name, "end"))
    for tick in (tick for tick in TICKS if low < tick < high):
        stroke = "#333" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x(tick)} {TOP}V{bottom}" stroke="{stroke}"/>')
        parts.append(_text(x(tick), bottom + 12, f"{tick}x", "middle"))
    for n, (platform, ratios) in enumerate(series.items()):
        key = LEFT + 100 * n
        points = [(key, 40), *[(x(ratio), y(name)) for name, ratio in ratios.items()]]
        marks = "".join(f"M{left} {top}{SHAPES[n % len(SHAPES)]}" for left, top in points)
        parts.append(f'<path d="{marks}" fill="{COLOURS[n % len(COLOURS)]}" opacity=".8"/>')
        parts.append(_text(key + 10, 40, platform, "start"))
    return "\n".join([*parts, "</svg>"]) + "\n"


def _text(x, y, text, anchor):
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{escape(text, quote=False)}</text>'
