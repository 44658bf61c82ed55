"""The constants that show at a glance. The evaluator would take longer to load than this to run."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Final

from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Class, Value

_OPERATORS: Final[dict[str, Callable[[int, int], Any]]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, "<=": operator.le,
    ">=": operator.ge, "<<": lambda a, b: a << b % 64, ">>": lambda a, b: a >> b % 64,
    "/": lambda a, b: a // b if a >= 0 < b else None,
    "%": lambda a, b: a % b if a >= 0 < b else None,
}  # fmt: skip


def known(e: tree.Expr | None, depth: int = 20) -> int | None:
    """The value of an integer constant, or of a condition that a constant decides."""
    value = _exact(e, depth - 1) if e is not None and depth else None
    if value is None or e is None:
        return None
    t = e.type.decl.underlying if type(e.type) is ty.EnumType else e.type
    if type(t) is not ty.Scalar or t.kind != "int":
        return int(value != 0) if t is ty.BOOL else None
    half = (1 << 8 * t.size - 1) * t.signed
    return (value + half) % (1 << 8 * t.size) - half


def _exact(e: tree.Expr, depth: int) -> int | None:
    if type(e) is tree.Load:
        variable = e.object.variable if type(e.object) is tree.VarRef else None
        if variable is None or not variable.type.const:
            return None
        return known(variable.constant or (variable.state.value if variable.state else None), depth)
    if type(e) is tree.Literal or type(e) is tree.Zero:
        value = tree.number_in(e)
        return value if isinstance(value, int) else None
    if type(e) is tree.Convert:
        return 1 if type(e.operand) is tree.Decay and e.type is ty.BOOL else known(e.operand, depth)
    if type(e) is tree.Unary and (value := known(e.operand, depth)) is not None:
        return {"+": value, "-": -value, "~": ~value, "!": int(not value)}[e.op]
    if type(e) is not tree.Binary:
        return None
    left = known(e.left, depth)
    if e.op in ("&&", "||"):
        right, decisive = known(e.right, depth), int(e.op == "||")
        return decisive if decisive in (left, right) else left if left == right else None
    right = None if left is None else known(e.right, depth)
    if left is None or right is None or e.op not in _OPERATORS:
        return None
    result = _OPERATORS[e.op](left, right)
    return None if result is None else int(result)


def array_length(e: tree.Expr) -> tuple[int, tree.Expr] | None:
    """For a subscript of an array or a std::array, its length and the index."""
    if type(e) is tree.Index:
        array = e.pointer.array if type(e.pointer) is tree.Decay else None
        t = array and array.type
        if type(t) is ty.Array and t.length and t.bound is None:
            # C's way to end a struct in an array of any length.
            open_ended = t.length == 1 and type(array) is tree.Member
            return None if open_ended else (t.length, e.index)
    elif type(e) is tree.Call and e.function.name == "operator[]":
        owner = e.function.parent
        if type(owner) is Class and owner.name == "array" and owner.loc.file.bundled and owner.args:
            length = owner.args[-1]
            if type(length) is Value and isinstance(length.value, int):
                return length.value, e.args[0]
    return None
