"""The steps of `legalize/failures.py`."""

from __future__ import annotations

from cxx2cl.ir import call_graph, make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.legalize.stopping import async_copies
from cxx2cl.legalize.stopping.exits import Exits, Failing
from cxx2cl.legalize.stopping.guards import Guard, take_guard
from cxx2cl.legalize.stopping.isolation import Isolator
from cxx2cl.legalize.stopping.sites import Sites
from cxx2cl.legalize.stopping.votes import Votes, prepare_for_votes
from cxx2cl.legalize.uniformity import reached_together
from cxx2cl.legalize.work_group import Collectives
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import replace


def remove_failures(module: ir.Module, context: Context) -> None:
    index = context.index
    _wrap_exported(module, index)
    collectives = Collectives(module, index)
    checks: dict[ir.Stmt, ir.Call] = {}  # the Fail that stands after each call that may fail
    failing: dict[ir.Function, Failing] = {}
    guards: dict[ir.Function, Guard] = {}
    for function in _that_may_fail(module, index):
        assert function.body is not None
        waits = function in collectives.functions
        is_root = function.kernel or function in module.exported
        Isolator(failing, guards, collectives if waits else None, checks).block(function.body)
        if waits:
            prepare_for_votes(function, collectives)
        if not (waits or is_root) and (guard := take_guard(function, checks)):
            guards[function] = guard
        else:
            failing[function] = Failing(is_root)
        index.forget(function)
    waiting = [function for function in failing if function in collectives.functions]
    together = reached_together(module, waiting, collectives, index) if waiting else set()
    sites = Sites()
    for function in failing:
        exits = Exits(function, failing, checks, sites)
        try:
            if function in collectives.functions:
                Votes(function, exits, collectives, together).place()
        except SourceError as error:
            context.reporter.report(error)
        exits.finish()
        index.forget(function)
    if any(summary.votes for summary in failing.values()):
        async_copies.finish_at_once(module, index)


def _that_may_fail(module: ir.Module, index: Index) -> list[ir.Function]:
    return call_graph.reaching(module, index, lambda function: index.of(function, ir.Fail))


def _wrap_exported(module: ir.Module, index: Index) -> None:
    """An exported function keeps its parameters, so callers in this file get another form of it."""
    called = {call.function for _, call in index.everywhere(module, ir.Call)}
    for inner in _that_may_fail(module, index):
        if inner in called and inner in module.exported:
            loc, params = inner.loc, [replace(param) for param in inner.params]
            call = ir.Call(loc, inner.result, inner, [make.var(loc, param) for param in params])
            only = ir.Evaluate(loc, call) if inner.result is it.VOID else ir.Return(loc, call)
            outer = replace(inner, params=params, body=ir.Block(loc, [only]))
            inner.name = replace(inner.name, base=f"{inner.name.base}_body")
            inner.comment, inner.external = None, False
            module.functions.insert(module.functions.index(inner) + 1, outer)
            module.exported[module.exported.index(inner)] = outer
