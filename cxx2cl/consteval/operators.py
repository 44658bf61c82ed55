"""What the tree's operators do to values of any type: numbers, vectors, pointers and residuals."""

from __future__ import annotations

from typing import NoReturn

from cxx2cl.consteval import arithmetic, pointers
from cxx2cl.consteval.arithmetic import Binary, Unary, is_number, scalar_of
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Value
from cxx2cl.consteval.symbolic import Residual, known
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed.layout import size_of
from cxx2cl.typed.types import (
    BOOL,
    INT,
    Opaque,
    Pointer,
    Scalar,
    Type,
    Vector,
    is_field_pointer,
    is_floating,
)


def is_numeric(t: Type) -> bool:
    return is_number(t) or isinstance(t, Vector)


def cost(t: Type) -> int:
    """The steps that an operator on this type takes, so that the limit bounds the time."""
    if isinstance(t, Vector):
        return 6 + 4 * t.lanes
    return 4 if isinstance(t, Pointer) else 3 if is_floating(t) else 1


def binary(expr: tree.Binary) -> Binary:
    """The operator on operands that are not residuals."""
    op, left, right, loc = expr.op, expr.left.type, expr.right.type, expr.loc
    if is_numeric(left) and is_numeric(right):
        return arithmetic.binary(op, left, loc)
    if op in ("==", "!="):
        return lambda a, b: pointers.equal(a, b, loc) == (op == "==")
    if op in arithmetic.COMPARISONS:
        compare = arithmetic.COMPARISONS[op]
        return lambda a, b: compare(pointers.difference(a, b, 1, loc), 0)
    if not isinstance(left, Pointer):
        assert isinstance(right, Pointer)
        return lambda a, b: pointers.advance(b, a, right.target, loc)
    if isinstance(right, Pointer):
        return lambda a, b: pointers.difference(a, b, size_of(left.target) or 1, loc)
    sign = -1 if op == "-" else 1
    return lambda a, b: pointers.advance(a, sign * b, left.target, loc)


def residual_binary(expr: tree.Binary, a: Value, b: Value) -> Residual:
    if not is_number(expr.type):
        (a if isinstance(a, Residual) else b).refuse()
    return Residual(expr, a, b)


def conversion(expr: tree.Convert) -> Unary | None:
    """The conversion as a function; None if it leaves the value as it is."""
    source, target, loc = expr.operand.type, expr.type, expr.loc
    if source.bare is target.bare:
        return None
    if isinstance(target, Opaque):
        return lambda a: Residual(expr, a)
    if is_number(source) and is_number(target):
        change = arithmetic.conversion(scalar_of(source), scalar_of(target), loc)
        if change is None:
            return lambda a: Residual(expr, a) if a.__class__ is Residual else a
        return lambda a: Residual(expr, a) if a.__class__ is Residual else change(a)
    if isinstance(target, Vector):
        apply = arithmetic.conversion(scalar_of(source), target.element, loc)
        if isinstance(source, Vector):
            return apply and (lambda a: tuple(map(apply, known(a))))
        return lambda a: (apply(known(a)) if apply else a,) * target.lanes
    if target.bare is BOOL:
        return bool
    if is_number(source) or is_number(target):
        return lambda a: _not_an_address(loc) if a else 0
    if isinstance(source, Pointer) and isinstance(target, Pointer):
        same = pointers.similar(source, target)
        return None if same else lambda a: pointers.cast(a, source.target, target.target)
    if is_field_pointer(target):
        return lambda a: a and pointers.field_in(a, target, loc)
    return None


def _not_an_address(loc: Location) -> NoReturn:
    raise Failure(loc, "a cast between a pointer and an integer is not constant")


def _converter(loc: Location, source: Type, target: Type) -> Unary | None:
    operand = tree.Uninitialized(loc, source.bare, tree.PRVALUE)
    return conversion(tree.Convert(loc, target.bare, tree.PRVALUE, operand))


def _updater(loc: Location, op: str, t: Type, computed: Type, operand: tree.Expr) -> Binary:
    """`t(computed(old) op operand)`, as a function of the two values."""
    old = tree.Uninitialized(loc, computed, tree.PRVALUE)
    model = tree.Binary(loc, computed, tree.PRVALUE, op, old, operand)
    widen, apply, narrow = _converter(loc, t, computed), binary(model), _converter(loc, computed, t)

    def run(a: Value, b: Value) -> Value:
        if widen:
            a = widen(a)
        if a.__class__ is Residual or b.__class__ is Residual:
            result = residual_binary(model, a, b)
        else:
            result = apply(a, b)
        return narrow(result) if narrow else result

    return run


def update(expr: tree.CompoundAssign) -> Binary:
    return _updater(expr.loc, expr.op, expr.target.type, expr.computed, expr.value)


def step(expr: tree.Step) -> Unary:
    t = expr.target.type.bare
    computed = scalar_of(t) if is_number(t) else t
    if isinstance(computed, Scalar) and computed.rank < INT.rank:
        computed = INT
    unit = INT if isinstance(t, Pointer) else scalar_of(computed)
    one = tree.Literal(expr.loc, unit, tree.PRVALUE, 1.0 if unit.kind == "float" else 1)
    apply, amount = _updater(expr.loc, expr.op[0], t, computed, one), one.value
    return lambda a: apply(a, amount)
