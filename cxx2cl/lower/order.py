"""Evaluation order: C++17 fixes more of it than C does.

    slots[next()] = next() * 50;

becomes

    int tmp = next() * 50;
    slots[next()] = tmp;

Lowering an expression emits the statements that must come first, and gives back a C expression that
has not run yet. Such a pending value goes to a temporary only if it conflicts with what follows.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from cxx2cl.ir import effects, make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.support.record import replace

if TYPE_CHECKING:
    from cxx2cl.lower.builder import Builder

T = TypeVar("T")
Test = Callable[[int], object]  # of an effect: whether what has it must be saved


def operands(
    b: Builder, items: Sequence[T], lower: Callable[[T], ir.Expr], ordered: bool = False
) -> list[ir.Expr]:
    """Lower `items` from first to last. Unless `ordered`, C may choose among the pending values."""
    changes = b.changes
    values: list[ir.Expr] = []
    marks: list[int] = []
    for item in items:
        values.append(lower(item))
        marks.append(len(b.out))
    ordered = ordered and b.changes != changes and b.unit.options.cxx
    if len(values) > 1 and (ordered or marks[0] != marks[-1]):
        _settle(b, values, marks, ordered)
    return values


def _settle(b: Builder, values: list[ir.Expr], marks: list[int], ordered: bool) -> None:
    later = 0
    chunks: list[list[ir.Stmt]] = []
    for i in reversed(range(len(values))):
        following = b.take(marks[i])
        later |= b.effects.of_all(following)
        effect = b.effects.of(values[i])
        values[i] = save(b, values[i], _conflicts_with(later))
        saves = b.take(marks[i])
        if saves or ordered:
            later |= effect
        chunks += (following, saves)
    for chunk in reversed(chunks):
        b.out += chunk


def _conflicts_with(later: int) -> Test:
    return lambda effect: effects.conflict(effect, later)


def ahead(
    b: Builder, value: ir.Expr, mark: int, later: int = 0, name: str = ir.NAMELESS
) -> ir.Expr:
    """Make `value` come before the statements since `mark`, and before the effect `later`."""
    if mark == len(b.out) and not later:
        return value
    following = b.take(mark)
    value = save(b, value, _conflicts_with(later | b.effects.of_all(following)), name)
    b.out += following
    return value


def save(b: Builder, value: ir.Expr, needed: Test, name: str = ir.NAMELESS) -> ir.Expr:
    """Evaluate now as much of `value` as `needed` asks for."""
    if not needed(b.effects.of(value)):
        return value
    if type(value) is ir.Braces:
        return replace(value, items=[save(b, item, needed) for item in value.items])
    if type(value) is ir.AddressOf:
        return replace(value, object=pin(b, value.object, needed))
    if type(value) is ir.Cast and make.is_decay(value):
        return replace(value, operand=pin(b, value.operand, needed))
    if (
        name == ir.NAMELESS
        and make.is_floating_product(value)
        and not effects.writes(b.effects.of(value))
    ):
        # The product stays beside the sum that it may be fused with.
        assert isinstance(value, ir.Binary)
        return replace(value, left=save(b, value.left, needed), right=save(b, value.right, needed))
    return b.temporary(value, name)


def pin(b: Builder, place: ir.Expr, needed: Test) -> ir.Expr:
    """The same object, with as much of the way to it evaluated now as `needed` asks for."""
    if not needed(b.effects.of_finding(place)):
        return place
    if type(place) is ir.Member:
        return replace(place, object=pin(b, place.object, needed))
    if type(place) is ir.Swizzle:
        return replace(place, vector=pin(b, place.vector, needed))
    if type(place) is ir.Deref:
        return make.deref(save(b, place.pointer, needed))
    if type(place) is ir.Index:
        base = (pin if type(place.base.type) is it.Array else save)(b, place.base, needed)
        return replace(place, base=base, index=save(b, place.index, needed))
    return save(b, place, needed)


def is_volatile(effect: int) -> bool:
    """Whether evaluating this again, after a store through a pointer, may differ or do harm."""
    return bool(effect & effects.MEMORY or effects.writes(effect))


def repeatable(b: Builder, value: ir.Expr) -> ir.Expr:
    """`value` in a form that is cheap and harmless to write twice."""
    if type(value) is ir.Literal or (type(value) is ir.Var and not value.variable.volatile):
        return value
    return b.temporary(value)


def drop(b: Builder, value: ir.Expr) -> None:
    """Evaluate `value` for what it does."""
    if type(value) in (ir.Assign, ir.Step, ir.Call, ir.Builtin):
        b.evaluate(value)
    elif type(value) is ir.Braces:
        for item in value.items:
            drop(b, item)
    elif type(value) is ir.AddressOf:
        drop_place(b, value.object)
    elif type(value) is ir.Cast:
        (drop_place if make.is_decay(value) else drop)(b, value.operand)
    elif effects.writes(b.effects.of(value)):
        b.evaluate(ir.Cast(value.loc, it.VOID, value, explicit=True))


def drop_place(b: Builder, place: ir.Expr) -> None:
    """Find `place` for what that does, and leave it unread."""
    if type(place) is ir.Deref:
        drop(b, place.pointer)
    elif type(place) is ir.Index:
        (drop_place if type(place.base.type) is it.Array else drop)(b, place.base)
        drop(b, place.index)
    elif (around := places.outer(place)) is not None:
        drop_place(b, around)
    elif type(place) is not ir.Var:
        drop(b, place)
