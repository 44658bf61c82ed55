"""Parts of the small functions through which work-items share a static local's initialisation.

Their statements stand nowhere, so that a failure in one names the line of its call.
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.legalize import work_group
from cxx2cl.source.location import NOWHERE, Location, bare

Site = tuple[ir.Function, ir.If]  # where a guard is tested


def helper(
    at: Location,
    name: str,
    comment: str,
    result: it.Type,
    params: list[ir.Variable],
    *body: ir.Stmt,
) -> ir.Function:
    block = ir.Block(NOWHERE, list(body))
    named = it.Name(name, display=name)
    return ir.Function(named, bare(at), result, params, block, comment=comment)


def state_pointer(name: str) -> ir.Variable:
    return ir.Variable(name, it.pointer_to(it.UINT, "global", volatile=True), NOWHERE)


def use(variable: ir.Variable) -> ir.Expr:
    return make.var(NOWHERE, variable)


def uint(value: int) -> ir.Expr:
    return make.number(NOWHERE, value, it.UINT)


def call(function: ir.Function, *args: ir.Expr) -> ir.Expr:
    return ir.Call(args[0].loc if args else NOWHERE, function.result, function, list(args))


def atomic(operation: str, pointer: ir.Variable, *args: ir.Expr) -> ir.Expr:
    return ir.Builtin(NOWHERE, it.UINT, f"atomic_{operation}", [use(pointer), *args])


def fence() -> ir.Stmt:
    flags = work_group.fences(NOWHERE, work_group.GLOBAL_FENCE)
    return ir.Evaluate(NOWHERE, ir.Builtin(NOWHERE, it.VOID, "mem_fence", [flags]))
