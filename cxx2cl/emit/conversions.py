"""Which of the IR's casts C would make by itself.

Each function takes expressions in one of C's contexts, and returns what may be printed instead.
"""

from __future__ import annotations

import math

from cxx2cl.emit.literals import rounded
from cxx2cl.ir.nodes import Cast, Expr, Literal, Unary
from cxx2cl.ir.types import BOOL, INT, Enum, Scalar, Type, arithmetic

INT_RANGE = range(-(2**31), 2**31)


def promoted(type: Scalar) -> Scalar:
    return INT if type.size < 4 and type.kind != "float" else type


def common(left: Scalar, right: Scalar) -> Scalar:
    """The result of the usual arithmetic conversions."""
    return (
        left if left is right and left.size >= 4 else max(map(promoted, (left, right)), key=_rank)
    )


def _rank(type: Scalar) -> tuple[bool, int, bool]:
    return type.kind == "float", type.size, type.kind == "unsigned"


def holds(wide: Scalar, narrow: Scalar) -> bool:
    """Whether `wide` is an integer type with every value of the integer type `narrow`."""
    if "float" in (wide.kind, narrow.kind):
        return False
    outer, inner = _values(wide), _values(narrow)
    return outer.start <= inner.start and inner.stop <= outer.stop


def _values(type: Scalar) -> range:
    bits = 1 if type is BOOL else 8 * type.size
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if type.kind == "signed" else range(2**bits)


def assigned(value: Expr) -> Expr:
    """Where C converts to the type of `value`: an initialiser, an argument or a result."""
    if type(value) is Cast:
        if value.explicit or not (arithmetic(value.type) and arithmetic(value.operand.type)):
            return value
        folded = None if _reads_well(value) else fold(value)
        if folded is None:
            return value.operand
        value = folded
    if type(value) is Literal and value.text is None and value.type is not INT:
        scalar = arithmetic(value.type)
        plain = scalar and (scalar.kind in ("signed", "unsigned") or value.constant)
        if plain and int(value.value) in INT_RANGE:
            return Literal(value.loc, INT, value.value, None, value.constant)
    return value


def balanced(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """The operands of an operator that brings both to one arithmetic type."""
    bare_left, bare_right = assigned(left), assigned(right)
    if bare_left is left and bare_right is right:
        return left, right
    goal = arithmetic(left.type)
    if goal is None or goal is not arithmetic(right.type):
        return left, right
    for pair in ((bare_left, bare_right), (left, bare_right), (bare_left, right)):
        if converts_to(goal, pair[0].type, pair[1].type):
            return pair
    return left, right


def matched(value: Expr) -> Expr:
    """Where only equality counts, an enum of uint need not be made an int first."""
    if type(value) is not Cast or value.explicit or value.type is not INT:
        return value
    source = value.operand
    is_word = isinstance(source.type, Enum) and source.type.underlying.size == 4
    return source if is_word and type(source) is not Literal else value


def converts_to(goal: Scalar, left: Type, right: Type) -> bool:
    """Whether C computes in `goal` with operands of these types."""
    a, b = arithmetic(left), arithmetic(right)
    return a is not None and b is not None and common(a, b) is goal


def counted(value: Expr) -> Expr:
    """An index, an offset or a shift count, where only the number matters and not its type."""
    bare = assigned(value)
    if bare is value:
        return value
    wide, narrow = arithmetic(value.type), arithmetic(bare.type)
    if wide is None or narrow is None or narrow.kind in ("float", "bool"):
        return value
    same = type(value) is Literal or wide.size == 8 or holds(wide, narrow)
    return bare if same else value


def fold(cast: Cast) -> Literal | None:
    """The literal that a cast of a plain number comes to, if every device agrees on it."""
    target, value = arithmetic(cast.type), _number(cast.operand)
    operand = cast.operand
    if type(operand) is Literal and operand.constant and target is INT:
        fits = int(operand.value) in INT_RANGE
        return Literal(cast.loc, INT, operand.value, None, operand.constant) if fits else None
    if target is None or value is None or not math.isfinite(value):
        return None
    if target.kind == "float":
        result = rounded(float(value), target)
        sure = math.isfinite(result) and (isinstance(value, float) or abs(value) < 2**53)
        return Literal(cast.loc, target, result) if sure else None
    if target is BOOL:
        return Literal(cast.loc, target, int(value != 0))
    values = _values(target)
    if isinstance(value, float) and int(value) not in values:
        return None
    wrapped = (int(value) - values.start) % (values.stop - values.start) + values.start
    return Literal(cast.loc, target, wrapped)


def _number(value: Expr) -> int | float | None:
    """The value of a literal, perhaps negated, that is not known by a name."""
    if type(value) is Unary and value.op == "-" and type(value.operand) is Literal:
        number, scalar = _number(value.operand), arithmetic(value.type)
        return None if number is None or not scalar or scalar.kind == "unsigned" else -number
    if type(value) is not Literal or value.constant is not None:
        return None
    if value.text and value.text[0].isupper():
        return None
    scalar = arithmetic(value.type)
    return float(value.value) if scalar and scalar.kind == "float" else int(value.value)


def _reads_well(cast: Cast) -> bool:
    """Whether this converts an integer that is best left as written: `0xFF`, or -1 as unsigned."""
    value, target = _number(cast.operand), arithmetic(cast.type)
    if not isinstance(value, int) or target is None or target.kind in ("float", "bool"):
        return False
    if type(cast.operand) is Literal and cast.operand.text is None:
        return False
    return -(2 ** (8 * target.size - 1)) <= value < _values(target).stop
