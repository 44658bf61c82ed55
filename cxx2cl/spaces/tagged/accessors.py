"""Seeing through an accessor whose tagged result is used at once.

    view[i]         load_float_at(view.data, i)      and not      load_float(_p_View_at(&view, i))

In the second form the tag is read from a different address in each round of a loop, and no driver
can tell that it stays the same.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.places import root
from cxx2cl.ir.types import Array
from cxx2cl.ir.walk import Node, copy, walk
from cxx2cl.opencl.builtins import is_pure

_DEEPEST: Final = 6  # each level may repeat its arguments


class Accessors:
    def __init__(self) -> None:
        self.opened = False  # so some clone may no longer be called
        self._results: dict[ir.Function, ir.Expr | None] = {}

    def offset(self, pointer: ir.Expr) -> ir.Expr | None:
        """`pointer` as `&place` or `p + i`, if it is one or a simple call gives one."""
        found = pointer
        for _ in range(_DEEPEST):
            result = self._result(found.function) if isinstance(found, ir.Call) else None
            if result is None or not isinstance(found, ir.Call) or not self._is_pure(found):
                break
            found = _substituted(result, dict(zip(found.function.params, found.args, strict=True)))
        added = isinstance(found, ir.Binary) and found.op == "+" and found.left.type is found.type
        if not (added or isinstance(found, ir.AddressOf)) or _volatile(found) != _volatile(pointer):
            return None
        self.opened |= found is not pointer
        return found

    def _result(self, function: ir.Function) -> ir.Expr | None:
        """What a function returns, if it does nothing else."""
        if function not in self._results:
            body = function.body.body if function.body and not function.variadic else []
            value = body[0].value if len(body) == 1 and isinstance(body[0], ir.Return) else None
            simple = value is not None and self._is_pure(value) and not _needs_variables(value)
            self._results[function] = value if simple else None
        return self._results[function]

    def _is_pure(self, e: ir.Expr) -> bool:
        for node in walk(e):
            if isinstance(node, ir.Assign | ir.Step) or _volatile(node):
                return False
            if isinstance(node, ir.Builtin) and not is_pure(node.name):
                return False
            if isinstance(node, ir.Call) and self._result(node.function) is None:
                return False
        return True


def still_called(functions: list[ir.Function], exported: list[ir.Function]) -> list[ir.Function]:
    """`functions`, which has callees first, without the accessors that nothing calls any more."""
    called = set(exported)
    for function in reversed(functions):
        if function.body is not None and (function.kernel or function in called):
            called.update(node.function for node in walk(function.body) if type(node) is ir.Call)
    return [function for function in functions if function.kernel or function in called]


def _volatile(node: Node) -> bool:
    owners = [getattr(node, name, None) for name in ("type", "variable", "field")]
    return any(getattr(owner, "volatile", False) for owner in owners)


def _needs_variables(e: ir.Expr) -> bool:
    """Whether it takes the address of a variable, which an argument need not have."""
    for node in walk(e):
        place = node.object if isinstance(node, ir.AddressOf) else None
        if isinstance(node, ir.Cast) and isinstance(node.operand.type, Array):
            place = node.operand
        if place is not None and isinstance(root(place), ir.Var):
            return True
    return False


def _substituted(e: ir.Expr, arguments: dict[ir.Variable, ir.Expr]) -> ir.Expr:
    def change(node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Var) and node.variable in arguments:
            return copy(arguments[node.variable])
        return node

    return copy(e, change)
