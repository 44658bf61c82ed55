"""Sending a struct through a temporary, which three rules for NVIDIA do.

f(value);                   Vec copy = value;
                            f(copy);

ready && f(value);          Vec copy;
                            ready && f((copy = value, copy));
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import Node, map_children, variables_in

_SEQUENCING: Final = (",", "&&", "||")


class StructTemporaries:
    """`reason` becomes a comment on the first temporary."""

    def __init__(self, index: Index, reason: str) -> None:
        self._index = index
        self._comment: str | None = reason
        self._made: list[ir.Stmt] = []  # the statements before the current one
        self._first = True  # whether C may evaluate the current expression before its statement

    def visit(self, function: ir.Function, change: Callable[[Node], None]) -> None:
        """Call `change` on each node, children first. It may then use the methods below."""
        assert function.body is not None
        self._change = change
        self._visit(function.body)
        self._index.forget(function)

    def copy_arguments(self, function: ir.Function, arguments: Container[ir.Expr]) -> None:
        def change(node: Node) -> None:
            if type(node) is ir.Call:
                node.args = [self.through_copy(e) if e in arguments else e for e in node.args]

        self.visit(function, change)

    def through_copy(self, value: ir.Expr) -> ir.Expr:
        loc, t = value.loc, value.type
        copy = ir.Variable("copy", t, loc, temporary=True, comment=self._comment)
        self._comment = None
        self._made.append(ir.Declare(loc, copy, value if self._first else None))
        if self._first:
            return ir.Var(loc, t, copy)
        saved = ir.Assign(loc, t, "=", ir.Var(loc, t, copy), value)
        return ir.Binary(loc, t, ",", saved, ir.Var(loc, t, copy))

    def just_declared(self) -> ir.Variable | None:
        """The variable that was declared with no value right before the current expression."""
        last = self._made[-1] if self._made and self._first else None
        return last.variable if type(last) is ir.Declare and last.init is None else None

    def _sequence(self, statements: list[ir.Stmt]) -> list[ir.Stmt]:
        around, self._made = self._made, []
        for s in statements:
            self._first = not _names_itself(s)
            self._visit(s)
            self._made.append(s)
        made, self._made = self._made, around
        return made

    def _visit(self, node: Node) -> Node:
        if type(node) is ir.Block:
            node.body = self._sequence(node.body)
        elif type(node) is ir.Loop:
            start, node.init, self._first = node.init, [], False
            map_children(node, self._visit)
            node.init = self._sequence(start)
        elif type(node) is ir.Conditional or (type(node) is ir.Binary and node.op in _SEQUENCING):
            first, self._first = self._first, False
            map_children(node, self._visit)
            self._first = first
        else:
            self._change(map_children(node, self._visit))
        return node


def _names_itself(s: ir.Stmt) -> bool:
    if type(s) is not ir.Declare or s.init is None:
        return False
    return s.variable in variables_in(s.init)
