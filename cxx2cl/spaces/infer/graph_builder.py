"""Turning a function's finished memory into numbered variables and the flows between them."""

from __future__ import annotations

from cxx2cl.ir.nodes import GLOBALS, Variable
from cxx2cl.ir.types import Pointer
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.spaces.infer import cells
from cxx2cl.spaces.infer.cells import Cell, Memory, Origin, Step, reachable
from cxx2cl.spaces.infer.graph import Demand, Graph, mask_of, propagate
from cxx2cl.spaces.infer.summaries import summarise
from cxx2cl.spaces.infer.type_punning import reconcile, unwritten_pointers
from cxx2cl.spaces.masks import ANY, GLOBAL
from cxx2cl.support.reach import reached_from

_MANY_POINTERS = 256


def build_graph(graph: Graph, memory: Memory, *, may_seal: bool) -> list[SourceError]:
    """Returns a refusal for each pointer that is read from bytes of unknown origin."""
    kernel = graph.function.kernel
    roots = [root for root in graph.roots() if root]
    if len(memory.variables) > _MANY_POINTERS and not kernel:
        from cxx2cl.spaces.infer.shared_objects import merge_repeats

        merge_repeats(memory, roots)
    hidden = reconcile(memory, [] if kernel else roots) if memory.punned else []
    hosted = reachable(roots if kernel and hidden else [])
    errors = []
    for cell in hidden:
        if cell.flags & cells.FOREIGN:
            _assume_foreign(memory, cell)
        elif (
            cell not in hosted and cell.flags & (cells.SCRIBBLED | cells.ZEROED) == cells.SCRIBBLED
        ) and not any(view.vptrs for view in cell.views):  # a case for a class that is not there
            errors += [_refusal(pointer) for pointer in unwritten_pointers(cell)]
    _number(graph, memory)
    for cell in graph.variables:
        if cell.reader and cell.flags & cells.NUMBERED:
            subject = "a pointer that is also written as an integer"
            graph.demands.append(Demand("static", cell, ANY, cell.reader, subject))
    graph.behind_integers = _pointers_in(memory.by_number)
    if kernel:
        kept = [v for v in graph.cells if type(v) is Variable and v.space == "global"]
        for param in (*graph.function.params, *kept):
            if param in graph.cells:
                _assume_hosted(graph, memory, param)
        _assume_host_addresses(graph)
    else:
        _spread_need(graph)
        summarise(graph, memory, may_seal=may_seal)
    return errors


def _number(graph: Graph, memory: Memory) -> None:
    graph.variables = list(dict.fromkeys([cell.root() for cell in memory.variables]))
    for index, cell in enumerate(graph.variables):
        cell.index = index
    graph.successors = [[] for _ in graph.variables]
    graph.masks = [0] * len(graph.variables)
    for source, cell, step in memory.flows:
        cell = cell.root()
        if isinstance(source, Origin):
            graph.masks[cell.index] |= source.mask
        elif (source := source.root()) is cell:
            continue
        else:
            graph.successors[source.index].append(cell.index)
        graph.flows.append((source, cell, step))
    propagate(graph, graph.masks, list(range(len(graph.variables))))


def _pointers_in(parts: list[Cell]) -> list[Cell]:
    """The open pointers that can be reached from these cells, or from what they are parts of."""
    starts = [part.root() for part in parts]
    wholes = reached_from(starts, lambda cell: [parent.root() for parent, _ in cell.parents])
    found = [cell for cell in reachable([*wholes]) if cell.flags & cells.OPEN]
    return sorted(found, key=lambda cell: cell.index)


def _spread_need(graph: Graph) -> None:
    """An integer chooses a clone only if it goes on to become a pointer."""
    feeders: dict[Cell, list[Cell]] = {}
    for source, cell, _ in graph.flows:
        if isinstance(source, Cell) and not source.flags & cells.NEEDED:
            feeders.setdefault(cell, []).append(source)
    needed = [cell for cell in feeders if cell.flags & cells.NEEDED]
    for cell in reached_from(needed, lambda cell: feeders.get(cell, ())):
        cell.flags |= cells.NEEDED


def _assume_hosted(graph: Graph, memory: Memory, param: Variable) -> None:
    """The pointers in a kernel's buffers are global.

    A raw buffer may be mere storage, so there a pointer with another origin is left alone, unless
    that origin may belong to a copy of the struct and not to the buffer.
    """
    start, certain = graph.cells[param].root(), False
    if isinstance(param.type, Pointer):
        start, certain = memory.target(start).root(), memory.components.open[param.type.target]
    certain = certain or param.name == GLOBALS  # another kernel may have stored any of them
    links = reachable([start])
    seen = {(start, certain): None}
    pending = list(seen)
    assumed = []
    for cell, certain in pending:
        certain = certain or bool(cell.flags & cells.COPIED)
        if cell.flags & cells.OPEN and (certain or not graph.masks[cell.index]):
            assumed.append(cell.index)
        for _, below in links[cell]:
            if (below, certain) not in seen:
                seen[below, certain] = None
                pending.append((below, certain))
    step = Step(param.loc, f"it is read from '{param.name}'")
    for index in assumed:
        graph.flows.append((Origin(GLOBAL, param, assumed=True), graph.variables[index], step))
        graph.masks[index] |= GLOBAL
    propagate(graph, graph.masks, assumed)


def _assume_host_addresses(graph: Graph) -> None:
    """A number that the host gives, and that a kernel makes a pointer of, is a global address."""
    blank = [
        (demand.space.root(), demand.at)
        for demand in graph.demands
        if demand.kind == "integer"
        and isinstance(demand.space, Cell)
        and not mask_of(demand.space, graph.masks)
    ]
    if not blank:
        return
    hosted = reachable([root for root in graph.roots() if root])
    from_host = [int(cell in hosted) for cell in graph.variables]
    propagate(graph, from_host, list(range(len(from_host))))
    for cell, at in blank:
        if from_host[cell.index]:
            graph.flows.append(
                (Origin(GLOBAL, at, assumed=True), cell, Step(at.loc, "the host passes it"))
            )
            graph.masks[cell.index] |= GLOBAL
            propagate(graph, graph.masks, [cell.index])
            graph.has_host_addresses = True


def _assume_foreign(memory: Memory, cell: Cell) -> None:
    """The pointers found at an address that came as a number are the host's, and so global."""
    for pointer in unwritten_pointers(cell):
        if pointer.reader and not pointer.flags & cells.STORED:
            pointer.flags |= cells.STORED
            step = Step(pointer.reader.loc, "it is read from memory")
            memory.flows.append((Origin(GLOBAL, pointer.reader, assumed=True), pointer, step))
            _assume_foreign(memory, memory.target(pointer))


def _refusal(pointer: Cell) -> SourceError:
    return SourceError(
        pointer.reader.loc if pointer.reader else None,
        "cannot tell the address space of this pointer, whose bytes were written as numbers",
        "write the space in the pointer's type, as in '__global int*', or store it as a pointer",
    )
