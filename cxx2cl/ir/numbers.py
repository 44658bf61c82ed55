"""Integer expressions whose value is plain to see."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

from cxx2cl.ir import effects
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it

_ON_NUMBERS: Final[dict[str, Callable[[int, int], int]]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "/": operator.floordiv, "%": operator.mod,
    "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


def known_number(e: ir.Expr) -> int | None:
    """The value of a small constant integer, which every type that it passes through holds."""
    scalar = it.arithmetic(e.type)
    if scalar is None or scalar.kind == "float":
        return None
    value = None
    if type(e) is ir.Literal:
        value = int(e.value)
    elif type(e) is ir.Cast or (type(e) is ir.Unary and e.op == "!"):
        value = known_number(e.operand)
        if value is not None and scalar is it.BOOL:
            value = int(bool(value) != (type(e) is ir.Unary))
    elif type(e) is ir.Binary and _asks_if_negative(e):
        value = 0
    elif type(e) is ir.Binary and _compares_with_large(e):
        value = int(e.op == "!=")
    elif type(e) is ir.Binary and e.op in _ON_NUMBERS:
        right = known_number(e.right)
        undefined = right is None or (right == 0 and e.op in ("/", "%"))
        left = None if undefined else known_number(e.left)
        value = None if left is None or right is None else int(_ON_NUMBERS[e.op](left, right))
    return value if value is not None and 0 <= value < 2 ** min(8 * scalar.size - 1, 31) else None


def _compares_with_large(e: ir.Binary) -> bool:
    """A small number with a large one, as a count is compared with `npos`."""
    large = type(e.right) is ir.Literal and e.right.value >= 2**31
    return e.op in ("==", "!=") and large and known_number(e.left) is not None


def _asks_if_negative(e: ir.Binary) -> bool:
    """Of an unsigned value, as a check of the position 0 against a size does."""
    unsigned = type(t := e.left.type) is it.Scalar and t.kind == "unsigned"
    return e.op == ">" and unsigned and known_number(e.left) == 0 and effects.is_pure(e.right)
