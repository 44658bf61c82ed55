"""What a work-group does together: where its work-items wait for each other, and who is first."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import Node, walk
from cxx2cl.legalize.control import outward_jumps
from cxx2cl.opencl.builtins import WHOLE_GROUP
from cxx2cl.source.location import Location

_SUB_GROUP: Final = ("sub_group_", "intel_sub_group_")
LOCAL_FENCE: Final = "CLK_LOCAL_MEM_FENCE"
GLOBAL_FENCE: Final = "CLK_GLOBAL_MEM_FENCE"


class Collectives:
    """The calls that every work-item of a group, or of a sub-group, must reach if one does."""

    def __init__(self, module: ir.Module, index: Index) -> None:
        self.functions: set[ir.Function] = set()  # those that may make such a call
        self._certain: set[ir.Function] = set()
        for function in module.functions:  # callees come first
            calls = (*index.of(function, ir.Builtin), *index.of(function, ir.Call))
            if function.body and any(map(self.is_collective, calls)):
                self.functions.add(function)
                if self.is_certain(function.body):
                    self._certain.add(function)

    def is_collective(self, node: Node) -> bool:
        if type(node) is ir.Builtin:
            return waits(node)
        return type(node) is ir.Call and node.function in self.functions

    def within(self, node: Node) -> bool:
        return any(map(self.is_collective, walk(node)))

    def is_certain(self, node: Node | None) -> bool:
        """Whether `node` always waits for the whole group, which therefore reaches it together."""
        match node:
            case ir.Builtin() | ir.Call():
                if type(node) is ir.Builtin and node.name.startswith(WHOLE_GROUP):
                    return True
                called = type(node) is ir.Call and node.function in self._certain
                return called or any(map(self.is_certain, node.args))
            case ir.Evaluate() | ir.Return() | ir.Assign() | ir.Switch():
                return self.is_certain(node.value)
            case ir.Declare():
                return self.is_certain(node.init)
            case ir.Cast() | ir.Unary():
                return self.is_certain(node.operand)
            case ir.Binary():
                always = node.op not in ("&&", "||")
                return self.is_certain(node.left) or (always and self.is_certain(node.right))
            case ir.If() | ir.Conditional():
                both = self.is_certain(node.then) and self.is_certain(node.otherwise)
                return both or self.is_certain(node.condition)
            case ir.Loop():
                entered = node.kind == "do" or node.condition is None
                return self.is_certain(node.body if entered else node.condition)
            case ir.Block():
                return self._first_is_certain(node.body)
        return False

    def _first_is_certain(self, statements: Sequence[ir.Stmt]) -> bool:
        for statement in statements:
            if self.is_certain(statement):
                return True
            if outward_jumps([statement]):
                break
        return False


def waits(call: ir.Builtin) -> bool:
    return call.name.startswith(WHOLE_GROUP + _SUB_GROUP) and "non_uniform" not in call.name


def fences(loc: Location, *names: str) -> ir.Expr:
    flags: list[ir.Expr] = [ir.Symbol(loc, it.UINT, name) for name in names]
    return reduce(lambda left, right: make.binary("|", left, right), flags)


def barrier(flags: ir.Expr) -> ir.Stmt:
    return ir.Evaluate(flags.loc, ir.Builtin(flags.loc, it.VOID, "barrier", [flags]))


def along(loc: Location, query: str) -> list[ir.Expr]:
    """A built-in such as `get_local_id`, for each of the three axes."""
    return [ir.Builtin(loc, it.ULONG, query, [make.number(loc, i, it.UINT)]) for i in range(3)]


def by_first_item(loc: Location, statements: list[ir.Stmt]) -> ir.Stmt:
    ids = reduce(lambda left, right: make.binary("|", left, right), along(loc, "get_local_id"))
    is_first = make.binary("==", ids, make.number(loc, 0, it.ULONG))
    return ir.If(loc, is_first, ir.Block(loc, statements))
