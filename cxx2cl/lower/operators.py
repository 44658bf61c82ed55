"""Literals, operators and conversions, most of which C has too.

    __builtin_bit_cast(uint, x) << next()

becomes

    as_uint(x) << next()
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import branches, field_pointers, order
from cxx2cl.lower.builder import Builder
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.typed import tree
from cxx2cl.typed import types as st


def literal(b: Builder, e: tree.Literal) -> ir.Expr:
    if e.type is st.CLASS_ID:
        return b.unit.class_numbers.stored(e.loc, int(e.value))
    t = b.types.of(e.type, e.loc)
    if e.enumerator is not None and e.enumerator.parent.type is e.type.bare:
        return ir.Literal(e.loc, t, e.value, e.text, b.types.enumerator(e.enumerator))
    return ir.Literal(e.loc, t, e.value, e.text)


def symbol(b: Builder, e: tree.Symbol) -> ir.Expr:
    if e.default is not None:
        b.unit.kept_macros[e.name] = e.default
    return ir.Symbol(e.loc, b.types.of(e.type, e.loc), e.name, e.loc)


def unary(b: Builder, e: tree.Unary) -> ir.Expr:
    return ir.Unary(e.loc, b.types.of(e.type, e.loc), e.op, b.value(e.operand))


def binary(b: Builder, e: tree.Binary) -> ir.Expr:
    if e.op in ("&&", "||") and type(e.type) is not st.Vector:
        return branches.logical(b, e)
    left, right = order.operands(b, (e.left, e.right), b.value, e.op in ("<<", ">>"))
    if st.is_method_pointer(e.left.type):
        left, right = _method_number(left), _method_number(right)
    t = b.types.of(e.type, e.loc)
    if type(t) is it.Pointer:
        t = left.type if type(left.type) is it.Pointer else right.type
    return ir.Binary(e.loc, t, e.op, left, right)


def discard_binary(b: Builder, e: tree.Binary) -> None:
    if e.op in ("&&", "||") and type(e.type) is not st.Vector:
        branches.discard_logical(b, e)
    else:
        b.discard(e.left)
        b.discard(e.right)


def convert(b: Builder, e: tree.Convert) -> ir.Expr:
    t = b.types.of(e.type, e.loc)
    if type(t) is it.Pointer and _is_null(e.operand):
        b.discard(e.operand)
        return ir.Null(e.loc, t)
    value = b.value(e.operand)
    if t is it.BOOL and st.is_field_pointer(e.operand.type):
        return make.binary("!=", value, make.number(e.loc, field_pointers.NULL, it.LONG))
    if st.is_field_pointer(e.type) and (shift := field_pointers.shift(e.operand.type, e.type)):
        return _shifted(b, value, shift)
    if value.type is t:
        return value
    if t is it.BOOL and st.is_method_pointer(e.operand.type):
        value = _method_number(value)
    if type(t) is it.Pointer and (not e.explicit or type(value) is ir.Null):
        return make.convert(value, t)
    return ir.Cast(e.loc, t, value, e.explicit)


def _method_number(pointer: ir.Expr) -> ir.Expr:
    assert isinstance(pointer.type, it.Struct)
    return make.member(pointer, pointer.type.fields[0])


def _shifted(b: Builder, field_pointer: ir.Expr, shift: int) -> ir.Expr:
    """Null stays null."""
    loc, value = field_pointer.loc, order.repeatable(b, field_pointer)
    null = make.number(loc, field_pointers.NULL, it.LONG)
    step = make.number(loc, abs(shift), it.LONG)
    moved = make.binary("+" if shift > 0 else "-", copy(value), step)
    return ir.Conditional(loc, it.LONG, make.binary("==", value, null), copy(null), moved)


def _is_null(e: tree.Expr) -> bool:
    return e.type.bare is st.NULLPTR or (type(e) is tree.Literal and e.value == 0)


def bit_cast(b: Builder, e: tree.BitCast) -> ir.Expr:
    source, t = b.types.of(e.operand.type, e.loc), b.types.of(e.type, e.loc)
    if source is t:
        return b.read(e.operand)
    if it.Pointer in (type(source), type(t)) and {type(source), type(t)} <= {it.Pointer, it.Scalar}:
        return _pointer_bits(b.read(e.operand), t)
    if _is_number(source) and _is_number(t):
        return _reinterpreted(b.read(e.operand), t)
    return _through_union(b, e, source, t)


def _pointer_bits(value: ir.Expr, t: it.Type) -> ir.Expr:
    if t is it.DOUBLE:
        return _reinterpreted(ir.Cast(value.loc, it.ULONG, value, explicit=True), t)
    if value.type is it.DOUBLE:
        value = _reinterpreted(value, it.ULONG)
    return ir.Cast(value.loc, t, value, explicit=True)


def _is_number(t: it.Type) -> bool:
    return isinstance(t, (it.Scalar, it.Vector)) and t is not it.BOOL


def _reinterpreted(value: ir.Expr, t: it.Type) -> ir.Expr:
    assert isinstance(t, (it.Scalar, it.Vector))
    name = t.name if isinstance(t, it.Scalar) else f"{t.element.name}{t.lanes}"
    return ir.Builtin(value.loc, t, f"as_{name}", [value])


def _through_union(b: Builder, e: tree.BitCast, source: it.Type, t: it.Type) -> ir.Expr:
    for side in (st.innermost(e.type), st.innermost(e.operand.type)):
        if type(side) is st.Pointer or (
            type(side) is st.ClassType and b.types.shape(side).pointers
        ):
            raise SourceError(
                e.loc,
                "a bit cast would hide which address space a pointer belongs to",
                "copy the pointer on its own",
            )
    union = b.types.pun(source, t, e.loc)
    both = b.declare(e.loc, union, name="bits")
    operand = e.operand
    if operand.category != tree.PRVALUE:
        operand = tree.Load(e.loc, operand.type.bare, tree.PRVALUE, operand)
    b.initialise(make.member(make.var(e.loc, both), union.fields[0]), operand)
    return make.member(make.var(e.loc, both), union.fields[1])
