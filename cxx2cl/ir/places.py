"""What an lvalue is a part of, and where it lives."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Array, Field, Pointer
from cxx2cl.opencl.spaces import Space


def outer(place: ir.Expr) -> ir.Expr | None:
    """The object that `place` is a field, an element or a lane of."""
    if type(place) is ir.Member:
        return place.object
    if type(place) is ir.Index and type(place.base.type) is Array:
        return place.base
    return place.vector if type(place) is ir.Swizzle else None


def root(place: ir.Expr) -> ir.Expr:
    """The variable, the dereference or the value that `place` is a part of."""
    while (around := outer(place)) is not None:
        place = around
    return place


def finders(place: ir.Expr) -> list[ir.Expr]:
    """What is evaluated to work out where `place` is: pointers, subscripts, or a value."""
    subscripts: list[ir.Expr] = []
    while (around := outer(place)) is not None:
        if type(place) is ir.Index:
            subscripts.insert(0, place.index)
        place = around
    if type(place) is ir.Var:
        return subscripts
    if type(place) is ir.Index:
        return [place.base, place.index, *subscripts]
    return [place.pointer if type(place) is ir.Deref else place, *subscripts]


def origin(place: ir.Expr) -> ir.Variable | Pointer | None:
    """What gives `place` its space and qualifiers; None for a value or a string."""
    place = root(place)
    if type(place) is ir.Var:
        return place.variable
    if type(place) is ir.Deref and type(place.pointer.type) is Pointer:
        return place.pointer.type
    if type(place) is ir.Index and type(place.base.type) is Pointer:
        return place.base.type
    return None


def space_of(place: ir.Expr) -> Space | None:
    """A value is private, as is the temporary that holds it."""
    found = origin(place)
    if found is None:
        return "constant" if type(root(place)) is ir.String else "private"
    return found.space


def members(place: ir.Expr) -> list[Field] | None:
    """The fields from the root of `place` outwards, if nothing else is on the way."""
    fields = []
    while type(place) is ir.Member:
        fields.append(place.field)
        place = place.object
    return fields[::-1] if outer(place) is None else None
