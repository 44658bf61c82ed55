"""Bringing a pointer from one set of spaces to another, and comparing pointers across spaces."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.effects import is_pure
from cxx2cl.ir.types import BOOL, INT, VOID, Array, Pointer, Type, pointer_to
from cxx2cl.spaces.masks import GLOBAL, c_space, is_mixed
from cxx2cl.spaces.tagged.tags import Tags, in_space


def respaced(tags: Tags, pointer: ir.Expr, have: int, want: int) -> ir.Expr:
    """`pointer` in the form for `want`. It is null if it is not in one of those spaces."""
    type = in_space(pointer.type, c_space(want))
    if isinstance(pointer, ir.Null):
        return ir.Null(pointer.loc, type)
    if have == want or (not have and pointer.type is type):
        return pointer
    if not have & want:
        return _after(pointer, ir.Null(pointer.loc, type))
    if not is_mixed(want):
        return tags.narrowed(pointer, have, want)
    return pointer if have == GLOBAL or is_mixed(have) else tags.tagged(pointer, c_space(have))


def retargeted(pointer: ir.Expr, target: Type) -> ir.Expr:
    type = pointer.type
    assert isinstance(type, Pointer)
    if type.target is target:
        return pointer
    type = pointer_to(target, type.space, type.const, type.volatile)
    if isinstance(pointer, ir.Null):
        return ir.Null(pointer.loc, type)
    return ir.Cast(pointer.loc, type, pointer, explicit=True)


def compared(tags: Tags, e: ir.Binary, masks: tuple[int, int], this: ir.Variable | None) -> ir.Expr:
    """A comparison or difference whose operands have been rewritten, and have these spaces."""
    left, right = masks
    apart = left and right and left != right and not is_mixed(left) and not is_mixed(right)
    if apart and e.op in ("==", "!="):
        return _equality_apart(e, this)
    first, second = (
        respaced(tags, e.left, left, left | right),
        respaced(tags, e.right, right, left | right),
    )
    assert isinstance(first.type, Pointer) and isinstance(second.type, Pointer)
    left_target, right_target = first.type.target, second.type.target
    if isinstance(first, ir.Null):
        first = retargeted(first, right_target)
    else:
        second = retargeted(second, left_target)
    return ir.Binary(e.loc, e.type, e.op, first, second)


def _equality_apart(e: ir.Binary, this: ir.Variable | None) -> ir.Expr:
    """Pointers into different spaces are equal only if both are null."""
    equal = e.op == "=="
    if any(_never_null(side, this) for side in (e.left, e.right)):
        return _after(e.left, _after(e.right, ir.Literal(e.loc, BOOL, int(not equal))))
    left, right = (ir.Cast(side.loc, BOOL, side) for side in (e.left, e.right))
    if is_pure(right):
        either = ir.Binary(e.loc, BOOL, "||", left, right)
    elif is_pure(left):
        either = ir.Binary(e.loc, BOOL, "||", right, left)
    else:
        either = ir.Binary(
            e.loc, INT, "|", *[ir.Cast(e.loc, INT, side, explicit=True) for side in (left, right)]
        )
        return ir.Binary(e.loc, BOOL, e.op, either, ir.Literal(e.loc, INT, 0))
    return ir.Unary(e.loc, BOOL, "!", either) if equal else either


def _never_null(pointer: ir.Expr, this: ir.Variable | None) -> bool:
    if isinstance(pointer, ir.Var):
        return pointer.variable is this
    if isinstance(pointer, ir.Cast):
        return isinstance(pointer.operand.type, Array) or _never_null(pointer.operand, this)
    return isinstance(pointer, ir.AddressOf) and isinstance(pointer.object, (ir.Var, ir.Member))


def _after(effects: ir.Expr, value: ir.Expr) -> ir.Expr:
    if is_pure(effects):
        return value
    return ir.Binary(
        value.loc, value.type, ",", ir.Cast(effects.loc, VOID, effects, explicit=True), value
    )
