"""What ends a program on a host, and on a device stops the work-item: `throw`, `abort` and its kin.

No kernel can reach a handler, so every exception is uncaught: [except.terminate].
"""

from __future__ import annotations

from cxx2cl.sema import library, places
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes, unparse
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Function

_LONGEST_OPERAND = 200
_OF_C = {"abort": (), **dict.fromkeys(("exit", "quick_exit", "_Exit", "_exit"), (ty.INT,))}


def stop(loc: Location, cause: str, name: str = "__cxx2cl_fail") -> tree.Expr:
    return tree.BuiltinCall(loc, ty.VOID, tree.PRVALUE, name, [], cause.encode(errors="replace"))


def check_throw(node: nodes.Throw) -> tree.Expr:
    """The operand is only quoted, since it is mostly host code and nothing could receive it."""
    if node.operand is None:
        return stop(node.loc, "'throw' with no exception to throw again", places.THROW)
    text = " ".join(line.strip() for line in unparse.unparse(node.operand).splitlines())
    shown = text[:_LONGEST_OPERAND] + "..." * (len(text) > _LONGEST_OPERAND)
    return stop(node.loc, f"uncaught exception: {shown}", places.THROW)


def define_if_ending(function: Function) -> None:
    """Give a body to `abort` or one of its kin, which the program has declared and not defined."""
    name, t = function.name, function.type
    of_c = function.parent is None or function.c_linkage or library.is_std(function, name)
    ends = (of_c and _OF_C.get(name) == t.params) or library.is_std(function, "terminate")
    if ends and t.result is ty.VOID:
        call = stop(function.loc, f"{name} was called")
        function.body = tree.Block(function.loc, [tree.Evaluate(function.loc, call)])
        function.ends_program, function.c_linkage = True, False
