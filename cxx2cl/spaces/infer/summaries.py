"""Reducing a function to its effect on its parameters and result, and replaying that at a call.

    void attach(int* buffer) { int* p = buffer + 1; cursor = p; }      this->cursor <- buffer

A summary never mentions locals or callees, so a call costs the same however deep it leads.
"""

from __future__ import annotations

from collections import Counter, deque

from cxx2cl.spaces.infer.cells import (
    NEEDED,
    VARIABLE,
    Cell,
    Links,
    Memory,
    Origin,
    Source,
    Step,
    reachable,
)
from cxx2cl.spaces.infer.graph import Graph
from cxx2cl.spaces.infer.type_punning import copy_groups

_LARGE = 200  # cells


def summarise(graph: Graph, memory: Memory, *, may_seal: bool) -> None:
    roots = graph.roots()
    groups = copy_groups(memory)
    starts = [root.root() for root in roots if root]
    links = reachable(starts)
    kept = set(starts).union(*groups)
    if may_seal and len(links) > _LARGE:
        from cxx2cl.spaces.infer.sealed_objects import seal

        seal(graph, links, kept, memory.components)
    graph.interface = _interface(links, kept)
    places = {cell: place for place, cell in enumerate(graph.interface)}
    summary = graph.summary
    summary.roots = [places[root.root()] if root else None for root in roots]
    for cell, place in places.items():
        summary.links += [(place, key, places[to]) for key, to in links[cell] if to in places]
        if cell.flags:
            summary.marks.append((place, cell.flags, cell.label, cell.reader))
        if cell.flags & NEEDED:
            summary.inputs.append(place)
            graph.inputs.append(cell.index)
        if cell.views:
            summary.views += [(place, view) for view in cell.views]
            components = dict.fromkeys([memory.components.of(view) for view in cell.views])
            summary.shaped += [(place, component) for component in components if component.open]
        summary.casts += [(place, type) for type in cell.casts]
    for group in groups:
        visible = [places[cell] for cell in group if cell in places]
        summary.copies += [(visible[0], place) for place in visible[1:]]
    _summarise_flows(graph, places)


def replay(graph: Graph, memory: Memory, roots: list[Cell | None]) -> list[Cell]:
    """Apply a callee's summary to a caller's memory. Returns the cells of its interface there."""
    summary = graph.summary
    found: dict[int, Cell] = {}
    for place, root in zip(summary.roots, roots, strict=True):
        if place is not None and root is not None:
            memory.merge(found.setdefault(place, root), root)
    for above, key, place in summary.links:
        cell = memory.member(found[above], key) if key else memory.target(found[above])
        if found.setdefault(place, cell) is not cell:
            memory.merge(found[place], cell)
    cells = [found[place] for place in range(len(found))]
    for place, flags, label, reader in summary.marks:
        cell = cells[place].root()
        memory.mark(cell, flags)
        cell.label, cell.reader = cell.label or label, cell.reader or reader
    for place, view in summary.views:
        cells[place].root().views[view] = None
    for place, type in summary.casts:
        memory.cast(cells[place], type)
    for source, place, step in summary.flows:
        origin = cells[source] if isinstance(source, int) else source
        memory.flows.append((origin, cells[place], step))
    memory.copies += [(cells[first], cells[second]) for first, second in summary.copies]
    return cells


def _interface(links: dict[Cell, Links], kept: set[Cell]) -> list[Cell]:
    """The cells that callers can see, less the dead ends about which there is nothing to say."""
    mentions = Counter([below for cell in links for _, below in links[cell]])
    for cell in reversed(links):
        if cell.flags or cell.views or cell.casts or mentions[cell] > 1:
            kept.add(cell)
        for _, below in links[cell]:
            if below in kept or mentions[below] > 1:
                kept.add(cell)
    return [cell for cell in links if cell in kept]


def _summarise_flows(graph: Graph, places: dict[Cell, int]) -> None:
    """Find what reaches each visible variable by way of hidden ones."""
    visible = {cell.index: place for cell, place in places.items() if cell.flags & VARIABLE}
    inward = [flow for flow in graph.flows if flow[1].index in visible]
    if not inward:
        return
    sources, reached = _sources(graph, visible)
    seen: set[tuple[int, int]] = set()
    for source, cell, step in inward:
        place = visible[cell.index]
        for found in (
            [source] if isinstance(source, Origin) else _pick(sources, reached[source.index])
        ):
            start = found if isinstance(found, Origin) else visible[found.index]
            key = (-start.mask if isinstance(start, Origin) else start, place)
            if start != place and key not in seen:
                seen.add(key)
                graph.summary.flows.append((start, place, Step(step.loc, step.text, replayed=True)))


def _sources(graph: Graph, visible: dict[int, int]) -> tuple[list[Source], list[int]]:
    """The visible variables and origins, and as a bit set those that reach each variable."""
    sources: list[Source] = []
    reached = [0] * len(graph.variables)
    for index in visible:
        reached[index] = 1 << len(sources)
        sources.append(graph.variables[index])
    for source, cell, _ in graph.flows:
        if isinstance(source, Origin) and cell.index not in visible:
            reached[cell.index] |= 1 << len(sources)
            sources.append(source)
    pending = deque([index for index, found in enumerate(reached) if found])
    while pending:
        index = pending.popleft()
        for successor in graph.successors[index]:
            if successor not in visible and reached[index] & ~reached[successor]:
                reached[successor] |= reached[index]
                pending.append(successor)
    return sources, reached


def _pick(sources: list[Source], chosen: int) -> list[Source]:
    picked = []
    while chosen:
        lowest = chosen & -chosen
        picked.append(sources[lowest.bit_length() - 1])
        chosen ^= lowest
    return picked
