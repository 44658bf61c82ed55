"""Which lines of the output hold the code from each place in the source.

The emitter gives a line the place of its statement. That statement may hold code from many more,
such as the calls that were written out in it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from cxx2cl.emit import emit
from cxx2cl.explain.outlines import Key, Position, key, places_in
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.walk import Node, children, walk
from cxx2cl.pipeline import Run
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.location import Location, SourceFile
from cxx2cl.support.record import replace


class Remains:
    """Lines are counted from 0."""

    def __init__(self, run: Run) -> None:
        # Many statements share a place. A copy of its file tells each apart, once it is printed.
        statements: dict[SourceFile, tuple[ir.Function, dict[Position, Location]]] = {}
        for function in run.module.functions:
            for start, nodes in list(_lines_of(function)):
                held = places_in([start, *nodes])
                start.loc = replace(start.loc, file=replace(start.loc.file))
                statements[start.loc.file] = function, held
        origins = emit(run.module, run.options, Reporter(), run.tokens).lines

        self.places: list[list[Location]] = []  # for each line, its own place and then the others
        self.functions: dict[int, Key] = {}  # for a line of a body that is no helper of ours
        self._lines: dict[Position, list[int]] = {}
        for line, loc in enumerate(origins):
            if loc is None or loc.file not in statements:
                self.places.append([loc.site] if loc and loc.line else [])
                continue
            function, held = statements[loc.file]
            self.places.append(list(held.values()))
            if function.origin is not None:
                self.functions[line] = key(function)
            for at in held:
                self._lines.setdefault(at, []).append(line)

    def lines_with(self, positions: Iterable[Position]) -> set[int]:
        return {line for at in positions for line in self._lines.get(at, ())}


def _lines_of(function: ir.Function) -> Iterator[tuple[Node, list[Node]]]:
    """The node whose place each line of the body is printed with, and the nodes on that line."""
    for s in walk(function.body) if function.body else ():
        if isinstance(s, ir.Stmt) and type(s) is not ir.Block:
            parts = [part for part in children(s) if type(part) is not ir.Block]
            at_end = type(s) is ir.Loop and s.kind == "do"
            yield parts[-1] if at_end else s, [node for part in parts for node in walk(part)]
