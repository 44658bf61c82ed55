"""Keeping summaries small where objects nest deeply, as in an expression template.

    int Sum<L, R>::operator[](int i) const { return l[i] + r[i]; }

If each level's summary repeated those below it, a thousand terms would take a million cells. But a
struct's variant already tells the space of every pointer that it leads to. So an object whose
pointers a function only follows is sealed: the summary ends at it, and a clone reads the spaces
from the variant that its caller gives.

A variant does not tell a global pointer from one that is only ever null. So only large summaries
are cut. Nor does it tell which pointers are read, so none is cut in a program that puns types.
"""

from __future__ import annotations

from collections import Counter

from cxx2cl.ir.types import Struct
from cxx2cl.spaces.infer.cells import (
    COPIED,
    EXPOSED,
    FROM_EMPTY,
    NEEDED,
    OPEN,
    PINNED,
    STORED,
    TO_EMPTY,
    VARIABLE,
    Cell,
    Links,
)
from cxx2cl.spaces.infer.graph import Graph
from cxx2cl.spaces.infer.struct_components import Components, struct_behind
from cxx2cl.support.reach import reached_from

_ONLY_READ = VARIABLE | OPEN | NEEDED | COPIED | TO_EMPTY | FROM_EMPTY | EXPOSED


def seal(graph: Graph, links: dict[Cell, Links], kept: set[Cell], components: Components) -> None:
    """Cut the links below each outermost object that can be sealed, and note it in the graph."""
    mentions = Counter([below for cell in links for _, below in links[cell]])
    busy = kept | {cell for cell, count in mentions.items() if count > 1}
    busy |= _escaping(graph, links) | _retyped(links)
    plain: set[Cell] = set()  # with all below it
    closed: set[Cell] = set()
    for cell in reversed(links):
        if all(below in plain for _, below in links[cell]) and _has_one_type(cell, components):
            closed.add(cell)
            if cell not in busy and _is_only_read(cell):
                plain.add(cell)
    inside: set[Cell] = set()
    for cell in list(links):
        if cell in inside or (cell in closed and cell.views):
            inside.update([below for _, below in links[cell]])
            if cell in inside:
                del links[cell]
            else:
                links[cell] = []
                graph.sealed.append(cell)


def _is_only_read(cell: Cell) -> bool:
    """What is stored in a pointer with a written space tells callers nothing."""
    harmless = _ONLY_READ if cell.flags & OPEN else _ONLY_READ | PINNED | STORED
    return not cell.flags & ~harmless


def _has_one_type(cell: Cell, components: Components) -> bool:
    """Nothing else is laid over it, and it does not lead back to itself."""
    if cell.casts.keys() - cell.views.keys() or len(cell.views) + bool(cell.flags & VARIABLE) > 1:
        return False
    return not any(view.union or len(components.of(view).structs) > 1 for view in cell.views)


def _retyped(links: dict[Cell, Links]) -> set[Cell]:
    """The cells that are taken for another struct than their members declare, as storage is."""
    declared: dict[Cell, Struct | None] = {}
    for cell in links:
        for field, below in links[cell]:
            declared[below] = struct_behind(field.type) if field else declared.get(cell)
    return {cell for cell, struct in declared.items() if cell.views and struct not in cell.views}


def _escaping(graph: Graph, links: dict[Cell, Links]) -> set[Cell]:
    """The variables whose spaces go on to another that callers can see."""
    feeders: dict[Cell, list[Cell]] = {}
    for source, cell, _ in graph.flows:
        if isinstance(source, Cell):
            feeders.setdefault(cell, []).append(source)
    first = [source for cell in feeders if cell in links for source in feeders[cell]]
    return set(reached_from(first, lambda cell: feeders.get(cell, ())))
