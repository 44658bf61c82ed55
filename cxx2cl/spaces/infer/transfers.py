"""What a load, a store or a cast does to the model of memory."""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.numbers import known_number
from cxx2cl.ir.types import (
    BOOL,
    VOID,
    Array,
    Field,
    Pointer,
    Scalar,
    Struct,
    Type,
    Vector,
    innermost,
)
from cxx2cl.spaces.infer import cells
from cxx2cl.spaces.infer.cells import Cell, Memory, Origin, Source, Step
from cxx2cl.spaces.infer.graph import Demand, Graph, Value
from cxx2cl.spaces.masks import ANY, BIT
from cxx2cl.support.record import record


@record
class Tracking:
    """How much a program makes inference follow. Most need none of it, and pay for none."""

    bytes: bool = False  # some cast changes what a place with an open pointer is taken for
    addresses: bool = False  # some integer becomes a pointer with a space to infer
    puns: bool = False  # some pointer may be written under one name and read under another


class TrackMore(Exception):
    """Inference must start again, with what is now set in its Tracking."""


def is_address_sized(type: Type) -> bool:
    return isinstance(type, Scalar) and type.size == 8 and type.kind != "float"


def is_null(e: ir.Expr) -> bool:
    e = make.uncast(e)
    return isinstance(e, ir.Null) or (isinstance(e, ir.Literal) and e.value == 0)


class Transfers:
    def __init__(self, graph: Graph, memory: Memory, tracking: Tracking) -> None:
        self._graph = graph
        self._memory = memory
        self._tracking = tracking
        self._open = memory.components.open

    def tracks(self, type: Type) -> bool:
        """Whether an object of this type needs a cell."""
        return self._tracking.bytes or self._open[type]

    def new(self, type: Type, label: cells.Label | None = None) -> Cell | None:
        return self._memory.new(type, label) if self.tracks(type) else None

    def member(self, cell: Cell, struct: Type, field: Field) -> Cell:
        assert isinstance(struct, Struct)
        if self._open[struct] and struct.overlaps:  # a union is a cast by another name
            self._track(addresses=False)
        return self._memory.member(cell, field)

    def load(self, cell: Cell | None, e: ir.Expr) -> Value | None:
        type = e.type
        if isinstance(type, Pointer):
            if type.space is not None:
                return Value(self._pin(cell, e, BIT[type.space]), self._target(cell, type))
            assert cell is not None
            cell.root().reader = e
            return Value(cell, self._target(cell, type))
        if cell is None:
            return None
        if self._tracking.addresses and is_address_sized(type):
            self._memory.mark(cell, cells.VARIABLE)
            return Value(cell, self._memory.target(cell), cell)
        return Value(None, None, cell)

    def store(
        self, cell: Cell | None, type: Type, value: Value | None, e: ir.Expr, step: Step
    ) -> None:
        """Store the `value` of `e` in a place of this type."""
        if isinstance(type, Pointer):
            self._store_pointer(cell, type, value or Value(None, None), e, step)
        elif cell is None:
            return
        elif not isinstance(type, (Struct, Array)):
            self._store_number(cell, type, value, e, step)
        elif value is not None and value.source is not None:
            # Both sides of a struct copy need one C type.
            self._memory.merge(cell, value.source)

    def copy_number(self, cell: Cell | None, value: Value | None, e: ir.Expr) -> None:
        if cell is None or not self._tracking.bytes:
            return
        if value is not None and value.source is not None:
            self._memory.copies.append((cell, value.source))
        elif not is_null(e):
            self._memory.mark(cell, cells.SCRIBBLED)

    def flow(self, space: Source | None, cell: Cell, step: Step) -> None:
        self._memory.mark(cell, cells.VARIABLE | cells.STORED)
        if space is not None:
            self._memory.flows.append((space, cell, step))

    def join(self, values: list[Value | None], e: ir.Expr) -> Value | None:
        """An integer that may carry the address in any of these."""
        carriers = [value for value in values if value is not None and value.space is not None]
        if len(carriers) < 2:
            return Value(carriers[0].space, carriers[0].target) if carriers else None
        cell = Cell()
        for value in carriers:
            self._carry(cell, value, Step(e.loc, "it is part of this number"))
        return Value(cell, self._memory.target(cell))

    def retarget(
        self, target: Cell | None, old: Type, new: Type, downward: bool = False
    ) -> Cell | None:
        """What a pointer to `old` points to, once it is a pointer to `new`."""
        if old is new or not (self.tracks(old) or self.tracks(new)):
            return target
        self._track(addresses=False)
        target = target or Cell()
        components = self._memory.components
        self._memory.view(target, new)
        if components.holds_pointer(old) and not downward:
            self._memory.mark(target, cells.TO_EMPTY if _is_empty(new) else cells.EXPOSED)
        elif _is_empty(old):
            self._memory.mark(target, cells.FROM_EMPTY)
        if components.holds_pointer(new):
            self._memory.cast(target, innermost(new))
        return target

    def from_integer(self, value: Value | None, e: ir.Cast, type: Pointer) -> Value:
        if self._open[type]:
            self._track(addresses=True)
        space, target = (value.space, value.target) if value else (None, None)
        if self._open[type.target]:
            self._graph.from_integers[e] = space
        if isinstance(space, Cell) and self._open[type]:
            self._memory.mark(space, cells.NEEDED)
        if type.space is not None:
            space = Origin(BIT[type.space], e)
        elif known_number(e.operand) is not None:  # a mark, such as `(Node*)1` for a removed entry
            space = Origin(BIT["global"], e)
        else:
            self._graph.demands.append(Demand("integer", space, ANY, e))
        if self.tracks(type.target):
            target = self.retarget(target, e.operand.type, type.target) or Cell()
            self._memory.mark(target, cells.FOREIGN)
        return Value(space, target)

    def convert(self, value: Value | None, e: ir.Cast, *, kept: bool) -> Value | None:
        """A cast to a type that is no pointer. Only a `kept` number can become one again."""
        if value is None:
            return None
        if isinstance(e.operand.type, Pointer) and e.type not in (BOOL, VOID):
            if kept and value.target is not None and self._tracking.addresses:
                self._memory.mark(value.target, cells.LEAKED)
            if is_address_sized(e.type):
                self._graph.to_integers[e] = value.space
                if kept and self._tracking.bytes:
                    self._track(
                        addresses=True
                    )  # it may be stored where a cast reads it as a pointer
        carries = self._tracking.addresses and is_address_sized(e.type)
        source = value.source if _keeps_bytes(e.operand.type, e.type) else None
        return Value(value.space, value.target, source) if carries else Value(None, None, source)

    def _track(self, addresses: bool) -> None:
        tracking = self._tracking
        if not tracking.bytes or (addresses and not tracking.addresses):
            tracking.bytes = True
            tracking.addresses |= addresses
            raise TrackMore

    def _target(self, cell: Cell | None, type: Pointer) -> Cell | None:
        return self._memory.target(cell) if cell and self.tracks(type.target) else None

    def _pin(self, cell: Cell | None, e: ir.Expr, mask: int) -> Origin:
        """A cast can reach a pointer with a written space as one without: they must agree."""
        origin = Origin(mask, e)
        if cell is not None and self._tracking.bytes:
            self.flow(origin, cell, Step(e.loc, "it has a written space here"))
            self._memory.mark(cell, cells.NEEDED | cells.PINNED)
            self._graph.demands.append(Demand("pinned", cell, mask, e))
        return origin

    def _store_pointer(
        self, cell: Cell | None, type: Pointer, value: Value, e: ir.Expr, step: Step
    ) -> None:
        space: Source
        if type.space is None:
            assert cell is not None
            self.flow(value.space, space := cell, step)
        else:
            space = self._pin(cell, e, BIT[type.space])
            if not (isinstance(value.space, Origin) and value.space.mask == space.mask):
                self._graph.demands.append(Demand("written", value.space, space.mask, e, step.text))
        target = self._target(cell, type)
        if isinstance(e.type, Pointer) and not is_null(e):
            pointed = self.retarget(value.target, e.type.target, type.target)
            if target is not None and pointed is not None:
                self._memory.merge(target, pointed)
        if e.type is not type or self._open[type]:
            self._graph.destinations[e] = Value(space, target), type

    def _store_number(
        self, cell: Cell, type: Type, value: Value | None, e: ir.Expr, step: Step
    ) -> None:
        self.copy_number(cell, value, e)
        if value is not None and value.space is not None and is_address_sized(type):
            self._carry(cell, value, step)

    def _carry(self, cell: Cell, value: Value, step: Step) -> None:
        self._memory.mark(cell, cells.VARIABLE | cells.NUMBERED)
        if value.space is not None:
            self._memory.flows.append((value.space, cell, step))
        if value.target is not None:
            self._memory.merge(self._memory.target(cell), value.target)


def _is_empty(type: Type) -> bool:
    return isinstance(type, Struct) and type.size == 1 and all(f.padding for f in type.fields)


def _keeps_bytes(old: Type, new: Type) -> bool:
    """A byte that is widened may be narrowed again, so any cast between integers counts."""
    if isinstance(old, Vector) or isinstance(new, Vector):
        return False
    whole = ("signed", "unsigned")
    return old is new or (
        isinstance(old, Scalar)
        and isinstance(new, Scalar)
        and old.kind in whole
        and new.kind in whole
    )
