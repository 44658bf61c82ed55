"""Breaking one long line of C into several.

Each line ends at the loosest place that fits: in the fewest brackets, then at the operator that
binds least, then as late as possible. The next line starts under the bracket that is open there.
"""

from __future__ import annotations

import re
from typing import Final

from cxx2cl.record import record

_RANKS: Final = {
    "; ": 1,
    ", ": 2,
    **{
        f" {operator} ": rank
        for rank, operators in enumerate(
            ("? :", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"), 3
        )
        for operator in operators.split()
    },
}
_PIECE: Final = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[(\[{]|[)\]}]|[,;] | [-+*/%&|^<>=!?:]{1,2} """
)
_LEAST_GAIN: Final = 8  # a break must move the text after it this far to the left


@record
class _Break:
    position: int  # of the first character after it
    cost: tuple[int, int]
    opener: int  # the position after the innermost open bracket, or 0


def wrap(text: str, indent: int, hang: int, width: int) -> list[str]:
    breaks = _breaks(text)
    columns = {0: indent + hang}  # where the lines inside each bracket start
    lines: list[str] = []
    start, column, first = 0, indent, 0
    while column + len(text) - start > width:
        best, best_column = None, 0
        for index in range(first, len(breaks)):
            here = breaks[index]
            end = column + here.position - start
            if best is not None and end > width + 1:
                break
            next_column = _continuation(here, end, column, columns, width)
            if next_column is None or end - next_column < _LEAST_GAIN:
                continue
            if best is None or here.cost <= breaks[best].cost:
                best, best_column = index, next_column
        if best is None:
            break
        chosen = breaks[best]
        lines.append(" " * column + text[start : chosen.position].rstrip())
        start, column, first = chosen.position, best_column, best + 1
    lines.append(" " * column + text[start:])
    return lines


def _continuation(
    here: _Break, end: int, column: int, columns: dict[int, int], width: int
) -> int | None:
    """Where the line after this break would start, if it is a place to break."""
    if here.position != here.opener:
        return columns[here.opener]
    # What a bracket holds lines up under it, unless the bracket is too far to the right.
    if end <= width * 6 // 10:
        columns[here.opener] = end
        return None
    columns[here.opener] = min(column + 8, max(columns[0], width // 2))
    return columns[here.opener]


def _breaks(text: str) -> list[_Break]:
    breaks = []
    openers = [0]
    for match in _PIECE.finditer(text):
        piece = match.group()
        if piece in "([{":
            openers.append(match.end())
            empty = text.startswith(")", match.end())
            breaks.append(_Break(match.end(), (len(openers) + 100 * empty, 0), match.end()))
        elif piece in ")]}":
            openers.pop()
        elif piece in _RANKS:
            breaks.append(_Break(match.end(), (len(openers), _RANKS[piece]), openers[-1]))
    return breaks
