"""Breaking one long line of C into several.

Each line ends at the loosest place that fits: in the fewest brackets, then at the operator that
binds least, then as late as possible. The next line starts under the bracket that is open there.
"""

from __future__ import annotations

import re
from typing import Final

from cxx2cl.support.record import record

_ASSIGNMENT: Final = -1
_RANKS: Final = {
    **{f" {op}= ": _ASSIGNMENT for op in ("", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>")},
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
# Each choice starts with one fixed character, which lets the search skip twice as fast.
_PIECE: Final = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\(|\[|\{|\)|\]|\}|, |; | [-+*/%&|^<>=!?:]{1,3} """
)
_LEAST_GAIN: Final = 8  # a break must move the text after it this far to the left


@record
class _Break:
    position: int  # of the first character after it
    cost: tuple[int, int]
    opener: int  # the position after the innermost open bracket, or 0


def wrap(text: str, indent: int, hang: int, width: int) -> list[str]:
    breaks = _around_assignment(_breaks(text), len(text), width - indent, hang)
    lines = _Lines(text, breaks, indent + hang, width, width * 6 // 10).fill(indent)
    if max(map(len, lines)) <= width:
        return lines
    hanging = _Lines(text, breaks, indent + hang, width, indent + hang + _LEAST_GAIN).fill(indent)
    return min(lines, hanging, key=lambda layout: max(map(len, layout)))


class _Lines:
    """One layout. What a bracket holds lines up under it, if it is not past `last_aligned`."""

    def __init__(
        self, text: str, breaks: list[_Break], hanging: int, width: int, last_aligned: int
    ) -> None:
        self._text = text
        self._breaks = breaks
        self._width = width
        self._last_aligned = last_aligned
        self._columns = {0: hanging}  # where the lines inside each bracket start

    def fill(self, column: int) -> list[str]:
        lines, start, first = [], 0, 0
        while column + len(self._text) - start > self._width:
            best = self._best(first, start, column)
            if best is None:
                break
            chosen = self._breaks[best]
            lines.append(" " * column + self._text[start : chosen.position].rstrip())
            start, column, first = chosen.position, self._columns[chosen.opener], best + 1
        return [*lines, " " * column + self._text[start:]]

    def _best(self, first: int, start: int, column: int) -> int | None:
        """The index of the break that should end the line, or the first past the margin."""
        best = None
        for index in range(first, len(self._breaks)):
            here = self._breaks[index]
            end = column + here.position - start
            if best is not None and end > self._width + 1:
                break
            if here.position == here.opener:
                hanging = min(column + 8, max(self._columns[0], self._width // 2))
                self._columns[here.opener] = end if end <= self._last_aligned else hanging
            gains = end - self._columns[here.opener] >= _LEAST_GAIN
            if gains and (best is None or here.cost <= self._breaks[best].cost):
                best = index
        return best


def _around_assignment(breaks: list[_Break], length: int, room: int, hang: int) -> list[_Break]:
    """Keep an assignment's target whole. Break after its `=` if that keeps the value whole too."""
    others = [here for here in breaks if here.cost[1] != _ASSIGNMENT]
    equals = next((here for here in breaks if here.cost == (1, _ASSIGNMENT)), None)
    if equals is None or equals.position > room:
        return others
    after = [here for here in others if here.position > equals.position]
    is_one_operand = all(here.cost[0] > 1 for here in after)
    if not (is_one_operand and hang + length - equals.position <= room):
        equals.cost = (len(breaks) + 2, 0)  # the last resort
    return [equals, *after]


def _breaks(text: str) -> list[_Break]:
    breaks = []
    openers = [0]
    for match in _PIECE.finditer(text):
        piece, end = match[0], match.end()
        if piece in "([{":
            openers.append(end)
            if text[end : end + 1] not in ("", ")"):
                breaks.append(_Break(end, (len(openers), 0), end))
        elif piece in ")]}":
            openers.pop()
        elif piece in _RANKS:
            breaks.append(_Break(end, (len(openers), _RANKS[piece]), openers[-1]))
    return breaks
