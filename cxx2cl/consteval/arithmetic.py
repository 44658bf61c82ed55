"""Operators and conversions on numbers, as functions made for one type."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import TypeAlias

from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Value
from cxx2cl.consteval.symbolic import known
from cxx2cl.source.location import Location
from cxx2cl.typed.entities import Field
from cxx2cl.typed.floats import round_float, round_ratio
from cxx2cl.typed.types import EnumType, Scalar, Type, Vector

Unary: TypeAlias = Callable[[Value], Value]
Binary: TypeAlias = Callable[[Value, Value], Value]

COMPARISONS: dict[str, Binary] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LOGICAL: dict[str, Binary] = {
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
}
_BITWISE: dict[str, Binary] = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_RING: dict[str, Binary] = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def is_number(t: Type) -> bool:
    return isinstance(t, EnumType) or (isinstance(t, Scalar) and t.kind not in ("void", "null"))


def scalar_of(t: Type) -> Scalar:
    """The type that a number, or each lane of a vector, is computed in."""
    if isinstance(t, Scalar):
        return t
    if isinstance(t, Vector):
        return t.element
    assert isinstance(t, EnumType)
    return t.decl.underlying


def bounds(t: Scalar) -> tuple[int, int]:
    bits = 1 if t.kind == "bool" else 8 * t.size
    return (-1 << bits - 1, (1 << bits - 1) - 1) if t.signed else (0, (1 << bits) - 1)


def wrap(value: int, bits: int, signed: bool) -> int:
    half = 1 << bits - 1 if signed else 0
    return (value + half & (1 << bits) - 1) - half


def narrowed(value: Value, field: Field) -> int:
    """What a bit-field holds once `value` is stored in it."""
    return wrap(known(value), field.bits or 0, scalar_of(field.type).signed)


def binary(op: str, t: Type, loc: Location) -> Binary:
    """`op` with a left operand of type `t`."""
    scalar = scalar_of(t)
    test = COMPARISONS.get(op) or _LOGICAL.get(op)
    if test is not None:
        if not isinstance(t, Vector):
            return test
        return _by_lane(lambda a, b: -test(a, b))
    apply = _floating(op, scalar.size) if scalar.kind == "float" else _integer(op, scalar, loc)
    return _by_lane(apply) if isinstance(t, Vector) else apply


def _by_lane(apply: Binary) -> Binary:
    def run(a: Value, b: Value) -> Value:
        right = b if b.__class__ is tuple else (b,) * len(a)  # a shift count may be a scalar
        return tuple(map(apply, known(a), known(right)))

    return run


def _integer(op: str, t: Scalar, loc: Location) -> Binary:
    if op in _BITWISE:
        return _BITWISE[op]
    low, high = bounds(t)
    bits, mask = 8 * t.size, high - low
    if op == "<<":
        return lambda a, b: ((a << b % bits) - low & mask) + low
    if op == ">>":
        return lambda a, b: a >> b % bits
    exact = _RING.get(op) or _division(op, t, loc)
    if not t.signed:
        return lambda a, b: exact(a, b) & mask
    if t.size < 4:  # a vector's lanes, or a step: nothing narrower than int overflows
        return lambda a, b: (exact(a, b) - low & mask) + low

    def checked(a: int, b: int) -> Value:
        result = exact(a, b)
        if low <= result <= high:
            return result
        raise Failure(loc, f"{a} {op} {b} overflows '{t.name}'")

    return checked


def _division(op: str, t: Scalar, loc: Location) -> Binary:
    remainder, high = op == "%", bounds(t)[1]

    def run(a: int, b: int) -> int:
        if a >= 0 and b > 0:
            return a % b if remainder else a // b
        if b == 0:
            raise Failure(loc, "this divides by zero")
        quotient = a // b if (a < 0) == (b < 0) else -(-a // b)
        if quotient > high:
            raise Failure(loc, f"{a} {op} {b} overflows '{t.name}'")
        return a - quotient * b if remainder else quotient

    return run


def _floating(op: str, size: int) -> Binary:
    # A double has over twice the digits of a float, so rounding twice is exact for these.
    exact = _RING.get(op, _divide_floats)
    return exact if size == 8 else lambda a, b: round_float(exact(a, b), size)


def _divide_floats(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def unary(op: str, t: Type, loc: Location) -> Unary:
    if not isinstance(t, Vector):
        return _scalar_unary(op, t, loc)
    apply = (lambda a: -(not a)) if op == "!" else _scalar_unary(op, t.element, loc)
    return lambda a: tuple(map(apply, known(a)))


def _scalar_unary(op: str, t: Type, loc: Location) -> Unary:
    if op == "!":
        return operator.not_
    if op == "+":
        return lambda a: a
    scalar = scalar_of(t)
    if op == "~":
        ones = -1 if scalar.signed else bounds(scalar)[1]
        return lambda a: a ^ ones
    if scalar.kind == "float":
        return operator.neg
    subtract = _integer("-", scalar, loc)
    return lambda a: subtract(0, a)


def conversion(source: Scalar, target: Scalar, loc: Location) -> Unary | None:
    """How to convert a number; None if its value never changes."""
    size = target.size
    if target.kind == "bool":
        return None if source.kind == "bool" else bool
    if target.kind == "float":
        if source.kind == "float":
            return None if size >= source.size else lambda a: round_float(a, size)
        if source.size == 8:
            return lambda a: round_ratio(a, 1, size)
        return lambda a: round_float(float(a), size)
    low, high = bounds(target)
    if source.kind != "float":
        least, most = bounds(source)
        mask = high - low
        return None if low <= least and most <= high else lambda a: (a - low & mask) + low

    def truncate(a: float) -> int:
        if low - 1 < a < high + 1:
            return int(a)
        raise Failure(loc, f"{a:g} does not fit in '{target.name}'")

    return truncate
