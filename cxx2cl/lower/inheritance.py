"""Conversions between a class and its bases.

    Health* health = player;                     // the second base
    static_cast<Player&>(*health).score

become

    Health *health = player ? &player->base_Health : 0;
    ((Player *)((uchar *)health - 8))->score

An empty base has no field, so its address is a cast.
"""

from __future__ import annotations

from cxx2cl.ir import make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import order
from cxx2cl.lower.builder import Builder
from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Base, Class, Field, base_paths


def base_of(b: Builder, e: tree.BaseOf) -> ir.Expr:
    return upward(b, b.place(e.object), e.base)


def upward(b: Builder, derived: ir.Expr, base: Base) -> ir.Expr:
    """The base `base` of the object at `derived`."""
    if base.decl.empty:
        struct = b.types.shapes.of(base.decl).struct
        return make.deref(make.moved(make.address(derived), base.offset, struct))
    shape = b.types.shapes.behind(derived.type)
    assert shape is not None
    return make.member(derived, *shape.paths[base])


def field_place(b: Builder, owner: ir.Expr, field: Field) -> ir.Expr:
    """The member `field` of the object at `owner`. It is a cast if it overlaps."""
    if field.overlaps:
        struct = b.types.of(field.type, field.loc)
        return make.deref(make.moved(make.address(owner), field.offset, struct))
    return make.member(owner, *b.types.shapes.of(field.parent).paths[field])


def derived_of(b: Builder, e: tree.DerivedOf) -> ir.Expr:
    assert isinstance(e.type, st.ClassType)
    return _downward(b, b.place(e.object), e.type.decl, e.base)


def _downward(b: Builder, place: ir.Expr, derived: Class, base: Base) -> ir.Expr:
    shapes = b.types.shapes
    if not base.decl.empty and base.offset:
        # The offset was worked out for 64-bit pointers.
        before = [other for other in derived.bases if other.offset < base.offset]
        shapes.needs_wide_pointers |= any(shapes.of(other.decl).pointers for other in before)
    pointer = make.moved(make.address(place), -base.offset, shapes.of(derived).struct)
    _mark_downward(b, pointer, derived)
    return make.deref(pointer)


def _mark_downward(b: Builder, pointer: ir.Expr, derived: Class) -> None:
    """Casts in a row become one, so the first that is left may start from any type."""
    if type(pointer) is ir.Cast and type(moved := pointer.operand) is ir.Binary:
        _mark_downward(b, moved.left, derived)
    if type(pointer) is ir.Cast and type(source := pointer.operand.type) is it.Pointer:
        shape = b.types.shapes.behind(source.target)
        pointer.downward = shape is not None and bool(base_paths(derived, shape.decl))


def pointer_cast(b: Builder, e: tree.PointerCast) -> ir.Expr:
    pointer, t = b.value(e.pointer), b.types.of(e.type, e.loc)
    if type(pointer) is ir.Null:
        return ir.Null(e.loc, t)
    assert isinstance(e.type, st.Pointer) and isinstance(e.type.target, st.ClassType)
    to, may_be_null = e.type.target.decl, not _never_null(pointer)
    return moved_pointer(b, pointer, t, to, e.path, down=e.down, may_be_null=may_be_null)


def moved_pointer(
    b: Builder,
    pointer: ir.Expr,
    t: it.Type,
    to: Class,
    path: list[Base],
    *,
    down: bool,
    may_be_null: bool,
) -> ir.Expr:
    """As `along`, for a pointer that becomes a `t`. Null stays null."""
    test = None
    if may_be_null and any(base.offset for base in path):
        pointer = order.repeatable(b, pointer)
        test = make.convert(copy(pointer), it.BOOL)
    moved = make.convert(make.address(along(b, make.deref(pointer), to, path, down=down)), t)
    return ir.Conditional(moved.loc, t, test, moved, ir.Null(moved.loc, t)) if test else moved


def deref(b: Builder, e: tree.Deref) -> ir.Expr:
    """A pointer that is dereferenced is not null."""
    if st.is_function(e.type):
        return b.value(e.pointer)
    if type(e.pointer) is tree.PointerCast:
        return _follow(b, b.value(e.pointer.pointer), e.pointer)
    place = make.deref(b.value(e.pointer))
    if type(place) is ir.Deref:
        place.loc = e.loc
    return place


def _follow(b: Builder, pointer: ir.Expr, e: tree.PointerCast) -> ir.Expr:
    assert isinstance(e.type, st.Pointer) and isinstance(e.type.target, st.ClassType)
    return along(b, make.deref(pointer), e.type.target.decl, e.path, down=e.down)


def along(b: Builder, place: ir.Expr, to: Class, path: list[Base], down: bool) -> ir.Expr:
    """The object of class `to` that is a base of `place`, or with `down`, has it as one."""
    if not down:
        for base in path:
            place = upward(b, place, base)
        return place
    classes = [to, *(base.decl for base in path)]
    for derived, base in reversed(list(zip(classes, path, strict=False))):
        place = _downward(b, place, derived, base)
    return place


def _never_null(pointer: ir.Expr) -> bool:
    if type(pointer) is ir.Var:
        return pointer.variable.reference
    if type(pointer) is ir.AddressOf:
        # The first base of a null pointer's target is null too.
        whole = places.root(pointer.object)
        return type(whole) is not ir.Deref or _never_null(whole.pointer)
    return False
