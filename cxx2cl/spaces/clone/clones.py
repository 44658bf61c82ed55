"""Cloning from the kernels down: one clone for each way that a function is really called."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Pointer
from cxx2cl.opencl.builtins import pointer_spaces
from cxx2cl.opencl.spaces import Space
from cxx2cl.source.diagnostics import FatalError
from cxx2cl.spaces.clone.nulls import Nulls
from cxx2cl.spaces.clone.shapes import Shape, Shapes, Variants
from cxx2cl.spaces.infer.cells import OPEN, Cell
from cxx2cl.spaces.infer.graph import CallSite, Demand, Graph, mask_of, name_of, propagate, solve
from cxx2cl.spaces.masks import BIT, GLOBAL, LOCAL, PRIVATE, is_mixed
from cxx2cl.support.record import fresh, record


@record
class Clone:
    graph: Graph
    masks: list[int]  # the spaces of each variable
    shapes: Shapes
    callees: dict[ir.Call, Clone] = fresh(factory=dict)
    unmet: list[Demand] = fresh(factory=list)
    failed: bool = False  # it or a callee has an unmet demand
    caller: tuple[Clone, CallSite] | None = None  # on a shortest way from a kernel


def too_many_clones(function: ir.Function, limit: int) -> FatalError:
    return FatalError(
        function.loc,
        f"the program needs more than {limit} combinations of address spaces,"
        f" reached in '{name_of(function)}'",
        "write the spaces of some pointers, or raise the limit with --max-clones",
    )


def usable_combinations(name: str, masks: list[int]) -> list[tuple[Space, ...]]:
    """The overloads of a built-in that pointers with these spaces may need."""
    return [
        spaces
        for spaces in pointer_spaces(name)
        if all(not mask or mask & BIT[space] for space, mask in zip(spaces, masks, strict=False))
    ]


class Cloner:
    def __init__(self, variants: Variants, limit: int) -> None:
        self._variants = variants
        self._limit = limit
        self._nulls = Nulls(self._spend)
        self._spent = 0
        self._clones: dict[Graph, dict[tuple[tuple[int, ...], tuple[Shape, ...]], Clone]] = {}

    def kernel(self, graph: Graph) -> Clone:
        return self._clone(graph, (), ())

    def exported(self, graph: Graph) -> list[Clone]:
        """The clones of a function that nothing need call. Other pointers follow `this`."""
        function = graph.function
        inferred = [
            graph.cells[param].root().index
            for param in function.params
            if isinstance(param.type, Pointer) and param.type.space is None
        ]
        if function.external:  # as C reads its prototype
            return [self._uncalled(graph, None, PRIVATE, inferred)]
        this = function.params[0].type if function.method else None
        if not isinstance(this, Pointer):
            return [self._uncalled(graph, None, GLOBAL, inferred)]
        if this.space is not None:
            follow = GLOBAL if this.space == "constant" else BIT[this.space]
            return [self._uncalled(graph, None, follow, inferred)]
        return [
            self._uncalled(graph, inferred[0], bit, inferred) for bit in (GLOBAL, LOCAL, PRIVATE)
        ]

    def _uncalled(self, graph: Graph, this: int | None, bit: int, inferred: list[int]) -> Clone:
        masks = graph.masks.copy()
        if this is not None:
            masks[this] |= bit
            propagate(graph, masks, [this])
        self._nulls.adopt(graph, masks, [], dict.fromkeys(inferred, bit))
        # With no caller to say so, an input is not known to be null.
        unknown = [v for v in graph.inputs if not masks[v] and graph.variables[v].flags & OPEN]
        for variable in unknown:
            masks[variable] = PRIVATE if graph.function.external else GLOBAL
        propagate(graph, masks, unknown)
        shapes = Shapes(self._variants, masks, {})
        given = [
            shapes.variant(graph.interface[at], component) for at, component in graph.summary.shaped
        ]
        return self._clone(graph, tuple([masks[v] for v in graph.inputs]), tuple(given))

    def _clone(self, graph: Graph, inputs: tuple[int, ...], given: tuple[Shape, ...]) -> Clone:
        made = self._clones.setdefault(graph, {})
        clone = made.get((inputs, given))
        if clone is not None:
            return clone
        if made:
            self._spend(graph)
        masks = solve(graph, inputs)
        known = {
            (graph.interface[place], component): shape
            for (place, component), shape in zip(graph.summary.shaped, given, strict=True)
        }
        if graph.sealed:
            from cxx2cl.spaces.clone.unsealing import unseal

            unseal(graph, masks, known, self._variants.components)
        self._nulls.adopt(graph, masks, graph.inputs, {})
        clone = made[inputs, given] = Clone(graph, masks, Shapes(self._variants, masks, known))
        clone.unmet = _unmet(graph, masks)
        clone.failed = bool(clone.unmet)
        for call, site in graph.calls.items():
            callee = clone.callees[call] = self._callee(clone, site)
            clone.failed |= callee.failed
        return clone

    def _callee(self, caller: Clone, site: CallSite) -> Clone:
        inputs = [caller.masks[variable] for variable in site.inputs()]
        shaped = site.callee.summary.shaped
        given = [caller.shapes.variant(site.cells[place], component) for place, component in shaped]
        return self._clone(site.callee, tuple(inputs), tuple(given))

    def _spend(self, graph: Graph) -> None:
        """A function's first clone is free, so the limit does not bound a program's size."""
        self._spent += 1
        if self._spent > self._limit:
            raise too_many_clones(graph.function, self._limit)


def in_use(roots: list[Clone]) -> list[Clone]:
    """The clones that these lead to, each told which call first needed it."""
    found: dict[Clone, None] = {}
    for root in roots:
        pending = [] if root in found else [root]
        found[root] = None
        for clone in pending:
            for call, callee in clone.callees.items():
                if callee not in found:
                    found[callee] = None
                    callee.caller = clone, clone.graph.calls[call]
                    pending.append(callee)
    return list(found)


def _unmet(graph: Graph, masks: list[int]) -> list[Demand]:
    unmet = [demand for demand in graph.demands if not _met(demand, mask_of(demand.space, masks))]
    if unmet and graph.queried:
        tested = {cell.root() for cell in graph.queried}
        unmet = [
            demand
            for demand in unmet
            if not (
                demand.kind == "cast"
                and isinstance(demand.space, Cell)
                and demand.space.root() in tested
            )
        ]
    for call, spaces in graph.combinations if not unmet else ():
        given = [mask_of(space, masks) for space in spaces]
        usable = usable_combinations(call.name, given)
        for place, space in enumerate(spaces):
            allowed = sum({BIT[combination[place]] for combination in usable})
            if given[place] & ~allowed:
                unmet.append(Demand("combination", space, allowed, call, call.name))
                break
    return unmet


def _met(demand: Demand, mask: int) -> bool:
    if demand.kind == "cast":
        return not mask or bool(mask & demand.allowed)
    if demand.kind == "static":
        return not is_mixed(mask)
    if demand.kind == "integer":
        return bool(mask) and not is_mixed(mask)
    return demand.kind != "unknown" and not mask & ~demand.allowed
