"""What is known of one function whatever its callers do, in the form that its clones solve."""

from __future__ import annotations

from typing import Literal

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Field, Pointer, Struct, Type
from cxx2cl.spaces.infer.cells import Cell, Flow, Label, Origin, Source, Step
from cxx2cl.spaces.infer.struct_components import Component
from cxx2cl.support.record import fresh, record

# A variable stands for the live range that its declaration starts, and a use for any other.
LiveRange = ir.Variable | ir.Var


@record
class Value:
    """What an expression gives."""

    space: Source | None  # of a pointer, or of an integer that was one; None for null
    target: Cell | None  # what it points to, where that may hold a pointer
    source: Cell | None = None  # the cell of which a struct or a number is a copy


@record
class Demand:
    """A use of a pointer that only some spaces allow.

    write        every space is allowed
    written      likewise, where the pointer goes to one with a written space
    builtin      likewise, for an argument of a built-in
    combination  likewise, given the built-in's other pointers
    cast         some space is allowed
    static       there is no more than one space
    integer      there is exactly one space
    unknown      is never met: nothing can tell the space
    """

    kind: Literal[
        "write",
        "written",
        "pinned",
        "builtin",
        "combination",
        "cast",
        "static",
        "integer",
        "unknown",
    ]
    space: Source | None
    allowed: int
    at: ir.Expr
    subject: str = ""  # names the other party in a message


@record
class CallSite:
    call: ir.Call
    callee: Graph
    cells: list[Cell]  # the caller's cell for each of the callee's interface

    def inputs(self) -> list[int]:
        """The caller's variables that choose the callee's clone."""
        return [self.cells[place].root().index for place in self.callee.summary.inputs]


@record
class Summary:
    """A function's effect on what its callers can see. Numbers are places in its `interface`."""

    roots: list[int | None] = fresh(factory=list)  # the parameters, then the result
    links: list[tuple[int, Field | None, int]] = fresh(factory=list)
    marks: list[tuple[int, int, Label | None, ir.Expr | None]] = fresh(factory=list)
    views: list[tuple[int, Struct]] = fresh(factory=list)
    casts: list[tuple[int, Type]] = fresh(factory=list)
    flows: list[tuple[int | Origin, int, Step]] = fresh(factory=list)
    copies: list[tuple[int, int]] = fresh(factory=list)
    # A clone is chosen by the spaces of `inputs` and the struct variants of `shaped`.
    inputs: list[int] = fresh(factory=list)
    shaped: list[tuple[int, Component]] = fresh(factory=list)


@record
class Graph:
    function: ir.Function
    result: Cell | None = None
    cells: dict[LiveRange, Cell] = fresh(factory=dict)
    live_ranges: dict[ir.Var, LiveRange] = fresh(factory=dict)  # only of variables that are split
    calls: dict[ir.Call, CallSite] = fresh(factory=dict)
    demands: list[Demand] = fresh(factory=list)
    # The pointers given to `to_global` and the like. A cast of one is taken to be guarded by that.
    queried: list[Cell] = fresh(factory=list)
    # Built-ins with several pointers, whose spaces must also suit each other.
    combinations: list[tuple[ir.Builtin, list[Source | None]]] = fresh(factory=list)
    # For `integer_addresses`: the casts whose whole number may matter, with their pointers' spaces;
    # the casts that lead to open pointers, with their numbers' spaces; and the open pointers in
    # memory whose address is ever a number.
    to_integers: dict[ir.Cast, Source | None] = fresh(factory=dict)
    from_integers: dict[ir.Cast, Source | None] = fresh(factory=dict)
    behind_integers: list[Cell] = fresh(factory=list)
    has_host_addresses: bool = False  # a number is taken for a global address, of who knows what

    # For rewriting: each pointer's value, where it goes, and what cannot differ between clones.
    values: dict[ir.Expr, Value] = fresh(factory=dict)
    destinations: dict[ir.Expr, tuple[Value, Pointer]] = fresh(factory=dict)
    braces: dict[ir.Braces, Cell] = fresh(factory=dict)
    plain: set[ir.Stmt] = fresh(factory=set)

    # Set when merging is over. Lists are indexed by `Cell.index`.
    variables: list[Cell] = fresh(factory=list)
    flows: list[Flow] = fresh(factory=list)
    successors: list[list[int]] = fresh(factory=list)
    masks: list[int] = fresh(factory=list)  # what the function's own origins give
    interface: list[Cell] = fresh(factory=list)
    sealed: list[Cell] = fresh(factory=list)  # of the interface: see `sealed_objects`
    summary: Summary = fresh(factory=Summary)
    inputs: list[int] = fresh(factory=list)  # the variables of `summary.inputs`

    def roots(self) -> list[Cell | None]:
        return [*[self.cells.get(param) for param in self.function.params], self.result]


def mask_of(space: Source | None, masks: list[int]) -> int:
    if type(space) is Cell:
        return masks[space.root().index]
    return space.mask if type(space) is Origin else 0


def propagate(graph: Graph, masks: list[int], changed: list[int]) -> None:
    """Let the spaces of the `changed` variables flow on. Each grows at most four times."""
    successors = graph.successors
    while changed:
        variable = changed.pop()
        mask = masks[variable]
        for successor in successors[variable]:
            if mask & ~masks[successor]:
                masks[successor] |= mask
                changed.append(successor)


def solve(graph: Graph, inputs: tuple[int, ...]) -> list[int]:
    """The spaces of every variable, when the function's inputs have these."""
    masks = graph.masks.copy()
    for variable, mask in zip(graph.inputs, inputs, strict=True):
        masks[variable] |= mask
    propagate(graph, masks, graph.inputs.copy())
    return masks


def name_of(function: ir.Function) -> str:
    """For a message: `View<float>::at`."""
    display = function.name.display
    head, call, _ = display.partition("operator()")
    return head + call if call else display.rpartition("(")[0] or function.name.base
