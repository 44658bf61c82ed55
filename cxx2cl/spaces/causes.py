"""Why a pointer has a space: the chain from its origin, found only when someone asks."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Field, Pointer
from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import Location
from cxx2cl.spaces.clone.clones import Clone
from cxx2cl.spaces.infer.cells import OPEN, Cell, Flow, Label, Origin, Source, Step
from cxx2cl.spaces.infer.graph import Graph, mask_of, name_of
from cxx2cl.spaces.masks import bits, c_space, is_mixed, phrase, spaces
from cxx2cl.support.record import record


@record
class Cause:
    """How one space reaches a pointer. The first step is the origin, the last the assignment."""

    space: Space
    steps: list[Step]


@record
class TaggedPointer:
    """A place where spaces meet. Copies made from it are tagged too, and are not listed."""

    subject: str  # as in a sentence: 'p', the member 'data', the result of 'pick'
    loc: Location
    function: ir.Function  # the original that declares it; for a member, where the spaces meet
    spaces: list[Space]
    causes: list[Cause]  # two, with different spaces
    calls: list[ir.Call]  # from a kernel to where the spaces meet
    meetings: list[tuple[Clone, Cell]]


def call_chain(clone: Clone) -> list[ir.Call]:
    """The original calls that lead to a clone, outermost first."""
    calls = []
    while clone.caller is not None:
        clone, site = clone.caller
        calls.append(site.call)
    return calls[::-1]


class Causes:
    def __init__(self) -> None:
        self._inflows: dict[Graph, dict[Cell, list[Flow]]] = {}

    def of(self, clone: Clone, space: Source | None, bit: int) -> Cause:
        backwards: list[Step] = []
        while isinstance(space, Cell):
            space = self._search(clone, space.root(), bit, backwards)
            if isinstance(space, Cell):
                if clone.caller is None:
                    space = None
                else:
                    place = clone.graph.interface.index(space)
                    clone, site = clone.caller
                    space = site.cells[place]
        if space is not None:
            backwards.append(_origin(space))
        elif clone.graph.sealed:
            text = f"an object that '{name_of(clone.graph.function)}' is given holds it"
            backwards.append(Step(clone.graph.function.loc, text))
        return Cause(c_space(bit), backwards[::-1])

    def tagged_pointers(self, clones: list[Clone]) -> list[TaggedPointer]:
        found: dict[object, TaggedPointer] = {}
        for clone in clones:
            for source, cell, step in clone.graph.flows:
                mask, narrow = clone.masks[cell.index], mask_of(source, clone.masks)
                meets = is_mixed(mask) and narrow not in (0, mask) and cell.flags & OPEN
                if meets and not step.replayed:
                    key = cell.label or step
                    if key not in found:
                        function = _declarer(cell.label, clone, clones)
                        found[key] = self._tagged(clone, (source, cell, step), function)
                    found[key].meetings.append((clone, cell))
        return list(found.values())

    def _tagged(self, clone: Clone, flow: Flow, function: ir.Function) -> TaggedPointer:
        source, cell, step = flow
        mask, narrow = clone.masks[cell.index], mask_of(source, clone.masks)
        first = self.of(clone, source, bits(narrow)[0])
        first.steps.append(step)
        second = self.of(clone, cell, bits(mask & ~narrow)[0])
        subject, loc = _subject(cell.label, step)
        return TaggedPointer(
            subject, loc, function, spaces(mask), [first, second], call_chain(clone), []
        )

    def _search(self, clone: Clone, end: Cell, bit: int, backwards: list[Step]) -> Source | None:
        """Follow `bit` back to its origin in this function, or else to the input that brings it."""
        inflows = self._inflows_of(clone.graph)
        onward: dict[Source, Flow | None] = {end: None}
        visited: list[Source] = [end]
        for source in visited:
            for flow in inflows.get(source, ()) if isinstance(source, Cell) else ():
                if flow[0] not in onward and mask_of(flow[0], clone.masks) & bit:
                    onward[flow[0]] = flow
                    visited.append(flow[0])
        inputs = {clone.graph.variables[variable] for variable in clone.graph.inputs}
        starts: list[Source] = [source for source in visited if isinstance(source, Origin)]
        starts = starts or _given(clone, [source for source in visited if source in inputs], bit)
        steps = []
        link = onward[starts[0]] if starts else None
        while link is not None:
            steps.append(link[2])
            link = onward[link[1]]
        backwards += steps[::-1]
        return starts[0] if starts else None

    def _inflows_of(self, graph: Graph) -> dict[Cell, list[Flow]]:
        if graph not in self._inflows:
            inflows = self._inflows[graph] = {}
            for flow in graph.flows:
                inflows.setdefault(flow[1], []).append(flow)
        return self._inflows[graph]


def _declarer(label: Label | None, found_in: Clone, clones: list[Clone]) -> ir.Function:
    """A caller has a cell for each pointer of its callee's interface, under the callee's label."""
    for graph in (clone.graph for clone in (found_in, *clones)):
        if label is graph.function or label in graph.cells or label in graph.values:
            return graph.function
    return found_in.graph.function


def _given(clone: Clone, inputs: list[Source], bit: int) -> list[Source]:
    """Of these inputs, those first that the caller itself gives the space, and not the callee."""
    if clone.caller is None or len(inputs) < 2:
        return inputs
    caller, site = clone.caller
    direct = {
        cell
        for source, cell, step in caller.graph.flows
        if not step.replayed and mask_of(source, caller.masks) & bit
    }
    theirs = dict(zip(clone.graph.interface, site.cells, strict=True))
    return sorted(inputs, key=lambda i: not (isinstance(i, Cell) and theirs[i].root() in direct))


def _origin(origin: Origin) -> Step:
    at, memory = origin.at, f"{phrase(origin.mask)} memory"
    if origin.assumed:
        return Step(at.loc, f"a pointer that the host stored is taken to point to {memory}")
    if isinstance(at, ir.String):
        return Step(at.loc, f"a string literal is in {memory}")
    if origin.address and isinstance(at, ir.Member) and at.field.why_global:
        return Step(at.field.loc, at.field.why_global)
    variable = at if isinstance(at, ir.Variable) else getattr(at, "variable", None)
    if variable is None:
        return Step(at.loc, f"this points to {memory}")
    subject = "a temporary" if variable.temporary else f"'{variable.name}'"
    points = isinstance(variable.type, Pointer) and not origin.address
    return Step(at.loc, f"{subject} {'points to' if points else 'is in'} {memory}")


def _subject(label: Label | None, step: Step) -> tuple[str, Location]:
    if isinstance(label, ir.Variable) and not label.temporary:
        return f"'{label.name}'", label.loc
    if isinstance(label, Field):
        return f"the member '{label.name}'", label.loc
    if isinstance(label, ir.Function):
        return f"the result of '{name_of(label)}'", label.loc
    if isinstance(label, ir.Conditional):
        return "the result of '?:'", label.loc
    return "this pointer", step.loc
