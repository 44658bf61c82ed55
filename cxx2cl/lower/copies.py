"""Trivial copies, where C's assignment would touch too much or does not exist.

    base = other;       // `base` may be part of a class that keeps data in its tail padding
    tag = Tag();        // an empty class may share its byte with a neighbour

become

    base->count = other->count;  base->flag = other->flag;
    /* nothing */
"""

from __future__ import annotations

from cxx2cl.ir import make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import arrays, order
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.classes import Shape

_PLACES = (ir.Var, ir.Deref, ir.Index)


def is_plain(b: Builder, place: ir.Expr) -> bool:
    """Whether C's `=` is right for `place`."""
    if type(place.type) is not it.Struct:
        return type(place.type) is not it.Array
    shape = b.types.shapes.behind(place.type)
    if shape is None:
        return True
    return not shape.decl.empty and not (shape.lends_tail and _may_be_base(place))


def _may_be_base(place: ir.Expr) -> bool:
    if type(place) is ir.Member:
        return place.field.base
    return type(place) is not ir.Var and places.outer(place) is None


def store(b: Builder, place: ir.Expr, value: ir.Expr) -> None:
    """Emit `place = value`. Both are used up."""
    b.changes += 1
    if is_plain(b, place):
        b.evaluate(make.assign(place, value))
        return
    shape = b.types.shapes.behind(place.type)
    if shape is not None and shape.decl.empty:
        (order.drop_place if _is_place(value) else order.drop)(b, value)
        order.drop_place(b, place)
        return
    if type(value) is ir.String or not (_is_place(value) or type(value.type) is it.Array):
        value = b.temporary(value)
    value, place = order.pin(b, value, order.is_volatile), order.pin(b, place, order.is_volatile)
    if shape is None:
        _copy_elements(b, place, value)
    else:
        _copy_members(b, shape, place, value)


def _is_place(e: ir.Expr) -> bool:
    return type(places.root(e)) in _PLACES


def _copy_elements(b: Builder, array: ir.Expr, source: ir.Expr) -> None:
    def one(i: ir.Expr) -> None:
        store(b, make.element(array, i), make.element(source, copy(i)))

    arrays.count(b, array.loc, 0, arrays.length(array), one)


def _copy_members(b: Builder, shape: Shape, place: ir.Expr, source: ir.Expr) -> None:
    units = {piece.unit: piece.unit.path for pieces in shape.bits.values() for piece in pieces}
    for path in (*shape.paths.values(), *units.values()):
        store(b, make.member(copy(place), *path), make.member(copy(source), *path))


def clear(b: Builder, place: ir.Expr) -> None:
    """Set the object at `place` to zero. `place` is repeatable."""
    loc, t = place.loc, place.type
    if type(t) is it.Array:
        arrays.count(b, loc, 0, arrays.length(place), lambda i: clear(b, make.element(place, i)))
    elif type(t) is not it.Struct:
        store(b, copy(place), make.zero(loc, t))
    elif not ((shape := b.types.shapes.behind(t)) and shape.decl.empty):
        zero = b.declare(loc, t, make.zero(loc, t), "zero")
        zero.const = True
        store(b, copy(place), make.var(loc, zero))
