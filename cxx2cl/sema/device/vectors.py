"""OpenCL's vectors: literals, swizzles and the rules of their operators."""

from __future__ import annotations

from cxx2cl.sema import constants, places
from cxx2cl.sema.expressions import arithmetic, expressions, operators
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.overloads import conversions
from cxx2cl.sema.state import Braced, Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.tree import PRVALUE, Expr
from cxx2cl.typed.types import Scalar, Type, Vector

_DIGITS = "0123456789abcdef"
_HALVES = ("lo", "hi", "even", "odd")


def mask_type(t: Vector) -> Vector:
    return ty.vector_of(ty.integer_of(t.element.size, signed=True), t.lanes)


def literal(scope: Scope, loc: Location, t: Vector, args: list[Expr]) -> Expr:
    parts = []
    for arg in args:
        arg = expressions.settled(scope, arg)
        if isinstance(arg.type, ty.ClassType):
            held = [x for x in operators.conversion_targets(arg) if isinstance(x, Vector)]
            arg = initialize.copy(scope, arg, held[0] if len(held) == 1 else t.element)
        if not isinstance(arg.type, Vector):
            parts.append(initialize.copy(scope, arg, t.element))
        elif arg.type.element is t.element:
            parts.append(places.value(arg))
        else:
            raise SourceError(
                arg.loc,
                f"{quoted(arg.type.bare)} cannot be a part of {quoted(t)}",
                f"use convert_{t.element.c_name}{arg.type.lanes}()",
            )
    count = sum([p.type.lanes if isinstance(p.type, Vector) else 1 for p in parts])
    if len(parts) == 1 and count in (1, t.lanes):
        return places.convert(parts[0], t, explicit=True)
    if count != t.lanes:
        raise SourceError(loc, f"{quoted(t)} has {t.lanes} lanes, and this gives {count}")
    return tree.VectorLiteral(loc, t, PRVALUE, parts)


def from_braces(scope: Scope, braces: Braced, t: Vector) -> Expr:
    items = braces.items
    if len(items) == 1 and isinstance(items[0], Braced):
        return initialize.copy(scope, items[0], t)
    single = len(items) == 1 and conversions.is_number(items[0].type)
    # Compilers disagree on whether the other lanes are copies or zeros.
    if single and tree.number_in(constants.try_fold(scope, places.value(items[0]))) != 0:
        raise SourceError(
            braces.loc,
            f"{quoted(t)} has {t.lanes} lanes, and these braces give one",
            f"write ({t.element.c_name}{t.lanes})(x) to fill every lane",
        )
    return literal(scope, braces.loc, t, items)


def _lanes(t: Vector, text: str) -> list[int] | None:
    if text in _HALVES:
        count = 4 if t.lanes == 3 else t.lanes
        half = count // 2
        choices = (range(half), range(half, count), range(0, count, 2), range(1, count, 2))
        return list(choices[_HALVES.index(text)])
    numbered = text[0] in "sS" and len(text) > 1
    letters = text[1:].lower() if numbered else text
    for alphabet in (_DIGITS,) if numbered else ("xyzw", "rgba"):
        if all(letter in alphabet for letter in letters):
            return [alphabet.index(letter) for letter in letters]
    return None


def swizzle(loc: Location, vector: Expr, text: str) -> Expr:
    t = vector.type
    assert isinstance(t, Vector)
    if len(text) == 1 and t.lanes <= 4 and 0 <= (one := "xyzw".find(text)) < t.lanes:
        return _swizzled(loc, vector, t, [one], text)  # the usual case
    lanes = _lanes(t, text)
    if lanes is None or (max(lanes) >= t.lanes and text not in _HALVES):
        names = "xyzw"[: t.lanes] if t.lanes <= 4 else f"s0 to s{_DIGITS[t.lanes - 1]}"
        raise SourceError(
            loc, f"{quoted(t.bare)} has no component '{text}'", f"its lanes are {names}"
        )
    if len(lanes) not in (1, 2, 3, 4, 8, 16):
        raise SourceError(loc, f"the swizzle '{text}' has {len(lanes)} lanes, and no vector does")
    if text not in _HALVES and text[0] not in "sS":
        # OpenCL 1.2 has no rgba, and gives xyzw only to vectors of up to four lanes.
        text = _spelled(t, lanes)
    return _swizzled(loc, vector, t, lanes, text)


def _spelled(t: Vector, lanes: list[int]) -> str:
    if t.lanes <= 4:
        return "".join(["xyzw"[i] for i in lanes])
    return "s" + "".join([_DIGITS[i] for i in lanes])


def _swizzled(loc: Location, vector: Expr, t: Vector, lanes: list[int], text: str) -> Expr:
    result: Type = t.element if len(lanes) == 1 else ty.vector_of(t.element, len(lanes))
    return tree.Swizzle(loc, ty.qualified_like(result, t), vector.category, vector, lanes, text)


def lane(scope: Scope, loc: Location, vector: Expr, index: Expr) -> Expr:
    t = vector.type
    assert isinstance(t, Vector)
    number = tree.number_in(index)
    if isinstance(number, int) and not 0 <= number < t.lanes:
        scope.unit.warn("array-bounds", loc, f"{quoted(t.bare)} has no lane {number}")
    elif isinstance(number, int):
        return _swizzled(loc, vector, t, [number], _spelled(t, [number]))
    return tree.Lane(loc, ty.qualified_like(t.element, t), vector.category, vector, index)


def require_distinct_lanes(e: Expr) -> None:
    while isinstance(e, tree.Swizzle):
        if len(set(e.lanes)) < len(e.lanes):
            raise SourceError(
                e.loc, f"the swizzle '{e.text}' names a lane twice, so it cannot be assigned"
            )
        e = e.vector


def balance(loc: Location, op: str, left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """Both operands as one vector type."""
    if left.type is right.type:
        return left, right
    t, scalar = (left.type, right) if isinstance(left.type, Vector) else (right.type, left)
    assert isinstance(t, Vector)
    if isinstance(scalar.type, Vector):
        error = arithmetic.invalid(loc, op, [left, right])
        raise expressions.with_advice(error, scalar, t)
    if not conversions.is_number(scalar.type) or (
        ty.is_floating(scalar.type) and t.element.kind != "float"
    ):
        raise arithmetic.invalid(loc, op, [left, right])
    widened = places.convert(places.convert(scalar, t.element), t)
    return (left, widened) if scalar is right else (widened, right)


def binary(loc: Location, op: str, left: Expr, right: Expr) -> tree.Binary:
    a, b = left.type, right.type
    mixed_shift = isinstance(a, Vector) and isinstance(b, Vector) and a.lanes == b.lanes
    if not (op in arithmetic.SHIFTS and mixed_shift):
        if op in arithmetic.SHIFTS and not isinstance(a, Vector):
            raise arithmetic.invalid(loc, op, [left, right])
        left, right = balance(loc, op, left, right)
    t, other = left.type, right.type
    assert isinstance(t, Vector) and isinstance(other, Vector)
    if op in arithmetic.INTEGER_ONLY and "float" in (t.element.kind, other.element.kind):
        raise arithmetic.invalid(loc, op, [left, right])
    masks = op in arithmetic.COMPARISONS or op in ("&&", "||")
    return tree.Binary(loc, mask_type(t) if masks else t, PRVALUE, op, left, right)


def select(scope: Scope, loc: Location, mask: Expr, a: Expr, b: Expr) -> Expr:
    """`mask ? a : b`, lane by lane."""
    m = mask.type
    assert isinstance(m, Vector)
    if isinstance(a.type, Vector) or isinstance(b.type, Vector):
        a, b = balance(loc, "?:", a, b)
    elif conversions.is_number(a.type) and conversions.is_number(b.type):
        if a.type is not b.type or not isinstance(a.type, Scalar):
            a, b = arithmetic.balance(scope, a, b)
        element = (
            ty.SCALARS[a.type.c_name]
            if isinstance(a.type, Scalar) and a.type is not ty.BOOL
            else ty.INT
        )
        a, b = (
            places.convert(
                places.convert(e, element), ty.vector_of(element, m.lanes), explicit=True
            )
            for e in (a, b)
        )
    t = a.type
    if (
        not isinstance(t, Vector)
        or m.element.kind != "int"
        or (t.lanes, t.element.size) != (m.lanes, m.element.size)
    ):
        raise SourceError(
            loc,
            f"the condition {quoted(m)} cannot choose between values of {quoted(t)}",
            "its lanes must be integers, as many and as wide as the values'",
        )
    return tree.Conditional(loc, t, PRVALUE, mask, a, b)
