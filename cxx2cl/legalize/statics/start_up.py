"""The kernel that stores the variables' constant values, and then runs their initialisers."""

from __future__ import annotations

from functools import reduce

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.legalize import control, work_group
from cxx2cl.legalize.statics.buffer import Buffer
from cxx2cl.legalize.statics.first_arrivals import is_personal
from cxx2cl.legalize.statics.reach import Reach
from cxx2cl.legalize.statics.stores import Stores
from cxx2cl.source.diagnostics import Reporter, SourceError
from cxx2cl.source.location import NOWHERE, bare


def take_turns(module: ir.Module, early: list[ir.Static]) -> list[ir.Static]:
    """The variables that get their values after the constant ones, in order."""
    waiting = [s for s in module.statics if s not in early and (s.initialiser or s.late)]
    return [static for static in (*early, *waiting) if static.variable.space == "global"]


def check_initialisers(turns: list[ir.Static], reach: Reach, reporter: Reporter) -> None:
    for static in turns:
        functions = reach.functions(filter(None, [static.initialiser]))
        calls = [call for function in functions for call in reach.index.of(function, ir.Builtin)]
        for call in calls:
            if (is_personal(call) or work_group.waits(call)) and call.loc is not NOWHERE:
                error = SourceError(
                    static.variable.loc,
                    f"'{static.name}' is initialised once, before any launch, "
                    f"so its initialiser cannot call '{call.name}'",
                    "all work-items share the variable: for one each, declare it in the kernel",
                )
                reporter.report(error.note(call.loc, "the call is here"))
                break


def add_kernel(module: ir.Module, context: Context, buffer: Buffer, turns: list[ir.Static]) -> None:
    loc, stores = NOWHERE, Stores(module)
    late = set() if buffer.by_driver else {static.variable for static in turns if static.late}
    body = [control.when(_is_not_first(), [ir.Return(loc, None)])]
    # Until the last initialiser has run without failing, the variables are not ready.
    if any(static.initialiser for static in turns):
        body.append(control.store(buffer.is_ready(loc)[0][0], 0))
    for variable in () if buffer.by_driver else buffer.variables:
        body += stores.fill(variable, None if variable in late else variable.init)
    for static in turns:
        at = bare(static.variable.loc)
        if static.initialiser is not None:
            body.append(ir.Evaluate(at, ir.Call(at, it.VOID, static.initialiser, [])))
        elif static.variable in late:
            body += stores.fill(static.variable, static.variable.init)
    body += [control.store(*mark) for mark in reversed(buffer.is_ready(loc))]
    name = it.Name(ir.INIT_GLOBALS, display=ir.INIT_GLOBALS)
    kernel = ir.Function(name, buffer.loc, it.VOID, [], ir.Block(loc, body), kernel=True)
    kernel.comment = "Gives the program's variables their first values."
    for other in module.functions:
        if (other.kernel or other.external) and other.name.base == ir.INIT_GLOBALS:
            message = f"'{ir.INIT_GLOBALS}' is the kernel that initialises the program's variables"
            context.reporter.report(SourceError(other.loc, message, "rename yours"))
    module.functions.append(kernel)


def _is_not_first() -> ir.Expr:
    ids = work_group.along(NOWHERE, "get_global_id")
    return reduce(lambda left, right: make.binary("|", left, right), ids)
