"""The report lists a tagged pointer where spaces meet. This leads from its copies back to it."""

from __future__ import annotations

from cxx2cl.explain.decisions import Decisions
from cxx2cl.ir import nodes as ir
from cxx2cl.source.location import Location
from cxx2cl.spaces.clone.clones import Clone
from cxx2cl.spaces.masks import is_mixed
from cxx2cl.support.reach import reached_from

_Pointer = tuple[Clone, int]  # an index among the clone's variables
_Edges = dict[_Pointer, list[_Pointer]]


def tag_origins(decisions: Decisions) -> dict[Location, list[int]]:
    """For the place where a tagged pointer is declared, indexes into the report's list."""
    clones = decisions.run.spaces.clones if decisions.report.tagged else []
    outward: _Edges = {}
    inward: _Edges = {}
    places: dict[_Pointer, list[Location]] = {}
    for clone in clones:
        for cell in clone.graph.variables:
            if is_mixed(clone.masks[cell.index]):
                copies = [(clone, other) for other in clone.graph.successors[cell.index]]
                outward[clone, cell.index], inward[clone, cell.index] = copies, [*copies]
                places[clone, cell.index] = [cell.label.loc] if cell.label else []
        for variable, cell in clone.graph.cells.items():
            if type(variable) is ir.Variable:
                places.get((clone, cell.root().index), []).append(variable.loc)
    for clone in clones:
        for call, site in clone.graph.calls.items():
            for mine, theirs in zip(site.cells, site.callee.interface, strict=True):
                here, there = (clone, mine.root().index), (clone.callees[call], theirs.index)
                if here in places and there in places:
                    inward[here].append(there)
                    outward[there].append(here)

    found: dict[Location, dict[int, None]] = {}
    for number, pointer in enumerate(decisions.report.tagged):
        # Out to callers and then in to callees, or it would leave a callee by another's call.
        reached = {(clone, cell.index) for clone, cell in pointer.meetings}
        for edges in (outward, inward):
            reached = reached_from(reached, edges.__getitem__)
        for loc in (loc for copy in reached for loc in places[copy]):
            found.setdefault(loc, {})[number] = None
    tagged = decisions.report.tagged
    return {
        loc: [number for number in numbers if tagged[number].loc is loc] or list(numbers)
        for loc, numbers in found.items()
    }
