"""Initialisers that C's braces can express.

    Sample s{at, {{1, 2}}};        Packet p{5, -3};       // Packet has bit-fields

become

    Sample s = {at, {{1, 2}}};     Packet p = {0xedu};

Every level has its own braces, and none is empty.
"""

from __future__ import annotations

import math

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.object_bytes import bytes_of
from cxx2cl.lower import bitfields, calls, field_pointers, order, references
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.classes import Shape
from cxx2cl.lower.types import is_pinned
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Base, Field, Function

Part = tuple[Base | Field, tree.Expr]
_NOTHING = (tree.Zero, tree.Uninitialized)


def suffice(b: Builder, e: tree.Expr) -> bool:
    """Whether `e` can initialise an object without knowing its address."""
    if type(e.type) not in (st.ClassType, st.Array):
        return True
    if type(e) is tree.Aggregate:
        shape = b.types.shape(e.type)
        if shape.overlaid or shape.decl.polymorphic or walk.mentions(e, e.this):
            return False
        return all(_part_suffices(b, shape, part, value) for part, value in e.parts)
    if type(e) is tree.ArrayInit:
        return _filler(e) is None and all(suffice(b, item) for item in e.items)
    if type(e) is tree.Construct:
        return calls.constructs_value(b, e)
    if type(e) is tree.Comma:
        return suffice(b, e.right)
    if type(e) is tree.Load and type(e.type) is st.Array:
        return type(e.object) is tree.String
    if type(e) is tree.Conditional:
        return not is_pinned(e.type) and suffice(b, e.then) and suffice(b, e.otherwise)
    if type(e) is tree.Call:
        return not is_pinned(e.type)
    if type(e) is tree.BitCast:
        return type(e.type) is st.ClassType
    return type(e) is not tree.StatementExpr


def _part_suffices(b: Builder, shape: Shape, part: Base | Field, value: tree.Expr) -> bool:
    if isinstance(part, Field):
        if type(part.type) is st.Reference:
            return True
        if len(shape.bits.get(part, ())) > 1:
            return type(value) in (tree.Literal, *_NOTHING)
    return suffice(b, value)


def _filler(e: tree.ArrayInit) -> tree.Expr | None:
    """What the remaining elements need, unless it is the zero that braces give them."""
    assert isinstance(e.type, st.Array)
    full = len(e.items) == e.type.length and e.type.bound is None
    return None if full or e.filler is None or _is_zero(e.filler) else e.filler


def _is_zero(e: tree.Expr) -> bool:
    if type(e) is tree.Literal:
        return e.value == 0 and math.copysign(1, e.value) > 0
    if type(e) is tree.Aggregate:
        return all(_is_zero(value) for _, value in e.parts)
    if type(e) is tree.ArrayInit:
        return _filler(e) is None and all(_is_zero(item) for item in e.items)
    return _may_be_left_out(e)


def _may_be_left_out(e: tree.Expr) -> bool:
    return type(e) in _NOTHING and field_pointers.nulls(e) is None


def initialiser(b: Builder, e: tree.Expr) -> ir.Expr:
    """What follows the `=` of a declaration, where braces `suffice` or `e` is a constant."""
    e = field_pointers.nulls(e) or e
    if type(e) is tree.Aggregate:
        return _struct(b, e)
    if type(e) is tree.ArrayInit:
        return _array(b, e)
    if type(e) in _NOTHING:
        return make.zero(e.loc, b.types.of(e.type, e.loc))
    if type(e) is tree.EntityRef and isinstance(e.entity, Function):
        return b.unit.code_pointers.address(e, e.entity)
    if type(e) is tree.Comma and type(e.type) in (st.ClassType, st.Array):
        b.discard(e.left)
        return initialiser(b, e.right)
    if type(e) is tree.Load and type(e.object) is tree.String:
        return ir.String(e.loc, b.types.of(e.type, e.loc), e.object.value)
    return b.read(e)


def _array(b: Builder, e: tree.ArrayInit) -> ir.Expr:
    t = b.types.of(e.type, e.loc)
    assert isinstance(t, it.Array)
    items = list(e.items)
    if filler := _filler(e):
        if t.bound is not None:
            raise SourceError(
                e.loc,
                "the elements of a constant array whose size is a kept macro must start at zero",
                "give the macro a fixed value with -D",
            )
        items += [filler] * (t.length - len(items))
    while items and _may_be_left_out(items[-1]):
        items.pop()
    values = order.operands(b, items, lambda item: initialiser(b, item), ordered=True)
    if not values:
        return make.zero(e.loc, t)
    return ir.Braces(e.loc, t, [make.convert(value, t.element) for value in values])


def _struct(b: Builder, e: tree.Aggregate) -> ir.Expr:
    shape = b.types.shape(e.type)
    if shape.decl.key == "union" and _is_zero(e):
        return make.zero(e.loc, shape.struct)  # of its largest member, to set every byte
    parts = [part for part in e.parts if not _may_be_left_out(part[1])]
    values = order.operands(b, parts, lambda part: _part(b, *part), ordered=True)
    items: dict[it.Field, ir.Expr] = {}
    bits: dict[it.Field, list[ir.Expr]] = {}
    for (part, _), value in zip(parts, values, strict=True):
        if isinstance(part, Base) and part in shape.overlaid:
            items[shape.overlaid[part]] = bytes_of(value, shape.overlaid[part].type)
        elif part in shape.paths:
            field = shape.paths[part][-1]
            if (field.packed or shape.decl.packed) and _may_build_in_place(value):
                value = b.temporary(value)  # the callee would take the field to be aligned
            items[field] = make.convert(value, field.type)
        elif isinstance(part, Field) and not part.overlaps:
            for piece in shape.bits[part]:
                bits.setdefault(piece.unit.field, []).append(bitfields.inserted(value, piece))
    items |= {field: bitfields.combined(pieces, field.type) for field, pieces in bits.items()}
    struct = shape.struct
    if shape.overlaid:
        members = struct.fields[0]
        return ir.Braces(e.loc, struct, [_in_order(e.loc, members.type, items)], members)
    return _in_order(e.loc, struct, items)


def _may_build_in_place(value: ir.Expr) -> bool:
    return type(value.type) is it.Struct and type(value) in (ir.Call, ir.Conditional, ir.Binary)


def _part(b: Builder, part: Base | Field, value: tree.Expr) -> ir.Expr:
    if isinstance(part, Field) and type(part.type) is st.Reference:
        return b.value(value) if value.category == tree.PRVALUE else references.bind(b, value)
    if part.decl.empty if isinstance(part, Base) else part.overlaps:
        order.drop(b, initialiser(b, value))
        return make.number(value.loc, 0)
    return initialiser(b, value)


def _in_order(loc: Location, struct: it.Type, items: dict[it.Field, ir.Expr]) -> ir.Expr:
    assert isinstance(struct, it.Struct)
    if not items:
        return make.zero(loc, struct)
    if struct.union:
        field, item = next(iter(items.items()))
        return ir.Braces(loc, struct, [item], field)
    last = max(position for position, field in enumerate(struct.fields) if field in items)
    fields = struct.fields[: last + 1]
    return ir.Braces(loc, struct, [items.get(f) or make.zero(loc, f.type) for f in fields])
