"""Parameters that carry nothing are dropped, and then the constants that nothing names.

    bool Less_operator_call(Less *this, int a, int b, Tag tag)

becomes

    bool Less_operator_call(int a, int b)

A method that has a name keeps its `this`, and with it one clone for each space.
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.ir import effects, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import call_sites, has_free_signature
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.support.reach import reached_from


def run(module: ir.Module, context: Context) -> None:
    index, tidy = context.index, None
    free = has_free_signature(module)
    sites = call_sites(module, index)
    dropped: dict[ir.Function, set[int]] = {}
    for function in module.functions:  # callees come first
        calls = [call for call in index.of(function, ir.Call) if call.function in dropped]
        for call in calls:
            call.args = [e for n, e in enumerate(call.args) if n not in dropped[call.function]]
        if calls:
            tidy = tidy or _tidier()
            tidy(function)
            index.forget(function)
        if function in free and (positions := _unused(function, sites[function], index)):
            dropped[function] = positions
            function.params = [p for n, p in enumerate(function.params) if n not in positions]
            function.method &= 0 not in positions
    _drop_constants(module, index)


def _tidier() -> Callable[[ir.Function], None]:
    """Imported late: in a plain program this pass only looks, and no other needs the rewrites."""
    from cxx2cl.simplify.editor import Callees, Editor
    from cxx2cl.simplify.tidy import tidy

    callees = Callees()
    return lambda function: tidy(Editor(function, callees))


def _unused(function: ir.Function, calls: list[ir.Call], index: Index) -> set[int]:
    candidates = [(n, p) for n, p in enumerate(function.params) if _may_go(function, n, p)]
    used = {use.variable for use in index.of(function, ir.Var)} if candidates else set()
    return {
        position
        for position, param in candidates
        if param not in used and all(effects.is_pure(call.args[position]) for call in calls)
    }


def _may_go(function: ir.Function, position: int, param: ir.Variable) -> bool:
    t = param.type
    if function.plumbing:
        return True
    if function.method and position == 0 and function.kind == "named":
        return False
    return it.is_empty(t.target if type(t) is it.Pointer and param.reference else t)


def _drop_constants(module: ir.Module, index: Index) -> None:
    if module.constants:
        named = {use.variable for _, use in index.everywhere(module, ir.Var)}
        named.update(constant for constant in module.constants if constant.external)
        needed = reached_from(
            named.intersection(module.constants), lambda constant: walk.variables_in(constant.init)
        )
        module.constants = [constant for constant in module.constants if constant in needed]
