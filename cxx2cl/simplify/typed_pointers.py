"""What a pointer that is passed as `void *` can be trusted to point to.

C lets bytes alias anything, but a wider access must have the type and the alignment of the object.
"""

from __future__ import annotations

from collections.abc import Iterable

from cxx2cl.ir import effects, make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index


class TypedPointers:
    def __init__(self, module: ir.Module, index: Index) -> None:
        self._from_host: set[ir.Variable] = set()
        self._doubted: set[it.Type] = set()  # some pointer may only claim to point to one of these
        for function in module.functions:
            self._doubt([*index.of(function, ir.Cast), *index.of(function, ir.AddressOf)])
            if function.kernel:
                stores = [e.target for e in index.of(function, ir.Assign)]
                changed = {e.variable for e in stores if type(e) is ir.Var}
                changed |= effects.exposed_variables(function, index)
                self._from_host.update(p for p in function.params if p not in changed)
        for constant in module.constants:
            self._doubt(walk.walk(constant.init) if constant.init else ())

    def _doubt(self, nodes: Iterable[walk.Node]) -> None:
        for e in nodes:
            if isinstance(e, ir.Cast | ir.AddressOf) and (t := _target(e)) and _may_lie(e):
                self._doubted.update(it.parts(t))

    def behind(self, argument: ir.Expr, size: int | None) -> ir.Expr | None:
        """A pointer to the first of the objects that `size` bytes from `argument` are made of."""
        while type(argument) is ir.Cast and _target(argument) is it.VOID:
            argument = argument.operand
        if _target(argument) in (None, it.VOID) or make.pointer_type(argument).volatile:
            return None
        place = effects.addressed_place(argument)
        if place is not None and not (type(place) is ir.Index and size is None):
            widened = _holding(place, size)
            if widened is None:
                return None
            argument = argument if widened is place else make.address(widened)
        argument = _first_element(argument, size)
        t = make.pointer_type(argument).target
        trusted = t not in self._doubted or self._is_declared(argument)
        return argument if trusted and is_dense(t) else None

    def _is_declared(self, pointer: ir.Expr) -> bool:
        """Whether `pointer` leads into a variable or a kernel's buffer, with no cast on the way."""
        if type(pointer) is ir.Binary and pointer.op in ("+", "-"):
            return self._is_declared(pointer.left)
        place = effects.addressed_place(pointer)
        if place is None:
            return type(pointer) is ir.Var and pointer.variable in self._from_host
        if _may_lie(pointer):
            return False
        root = places.root(place)
        if type(root) is ir.Index:
            return self._is_declared(root.base)
        return self._is_declared(root.pointer) if type(root) is ir.Deref else type(root) is ir.Var


def is_dense(t: it.Type) -> bool:
    """Whether assignment copies every bit of a `t`, whatever those are."""
    if type(t) is it.Struct:
        plain = all(not f.padding and not f.volatile and is_dense(f.type) for f in t.fields)
        return plain and not t.union and 0 < sum(it.size_of(f.type) for f in t.fields) == t.size
    if type(t) is it.Array:
        return t.bound is None and t.length > 0 and is_dense(t.element)
    if type(t) is it.Vector:
        return t.lanes != 3 and is_dense(t.element)
    return type(t) is it.Pointer or it.arithmetic(t) not in (None, it.BOOL, it.HALF)


def _target(e: ir.Expr) -> it.Type | None:
    return e.type.target if type(e.type) is it.Pointer else None


def _may_lie(e: ir.Expr) -> bool:
    place = effects.addressed_place(e)
    if place is not None:
        own = place.type.element if type(e) is ir.Cast and type(place.type) is it.Array else None
        return _is_packed(place) or _target(e) is not (own or place.type)
    assert type(e) is ir.Cast
    return _target(e) is not _target(e.operand) and not e.downward


def _is_packed(place: ir.Expr | None) -> bool:
    """Or a member of a union, which may hold something else."""
    while place is not None:
        t = place.object.type if type(place) is ir.Member else None
        loose = type(t) is it.Struct and (t.packed or t.overlaps)
        if loose or (type(place) is ir.Member and place.field.packed):
            return True
        place = places.outer(place)
    return False


def _holding(place: ir.Expr, size: int | None) -> ir.Expr | None:
    """`place`, or the object that it starts if the bytes run on, as from `&v.x` or `&m[0][0]`."""
    if size is None:
        return place if type(place.type) is it.Array else None
    while (around := places.outer(place)) is not None:
        room = around if type(place) is ir.Index else place
        if size <= it.size_of(room.type):
            break
        index = place.index if type(place) is ir.Index else None
        while type(index) is ir.Cast:
            index = index.operand
        first = type(index) is ir.Literal and index.value == 0
        if not (first or (type(place) is ir.Member and place.field.offset == 0)):
            return None
        place = around
    return place


def _first_element(pointer: ir.Expr, size: int | None) -> ir.Expr:
    """Of an array, or of a struct that is only an array, if that holds all the bytes."""
    t = make.pointer_type(pointer).target
    if size is None or size > it.size_of(t):
        return pointer
    if type(t) is it.Array:
        return _first_element(make.decay(make.deref(pointer)), size)
    if type(t) is it.Struct and len(t.fields) == 1 and type(t.fields[0].type) is it.Array:
        array = make.member(make.deref(pointer), t.fields[0])
        if is_dense(t) and not _is_packed(array):
            return _first_element(make.decay(array), size)
    return pointer
