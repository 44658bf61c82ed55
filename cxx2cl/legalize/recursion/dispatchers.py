"""A dispatcher in a cycle tests the cases that do not recurse first, and the others by `default`.

Each call of it will be written out, so that a leaf takes no frame. If many cases recurse, they go
to a function of their own, which stays: each of them would otherwise hold a call of every other.
"""

from __future__ import annotations

from functools import reduce
from itertools import groupby
from typing import Final

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.legalize import control
from cxx2cl.legalize.recursion.bodies import body_of, calls_any
from cxx2cl.source.location import bare
from cxx2cl.support.record import replace

_MOST_TESTED: Final = 2  # cases that recurse, at each call


def put_leaves_first(dispatcher: ir.Function, members: list[ir.Function]) -> list[ir.Function]:
    """Returns the function that this adds to the cycle, if any."""
    body = body_of(dispatcher)
    position = next((n for n, s in enumerate(body.body) if type(s) is ir.Switch), None)
    if position is None:
        return []
    switch, *failing = body.body[position:]
    assert type(switch) is ir.Switch
    runs = [list(run) for _, run in groupby(switch.body.body, lambda s: type(s) is ir.Case)]
    leaves: list[ir.Stmt] = []
    recursing: list[tuple[list[ir.Case], list[ir.Stmt]]] = []
    for labels, statements in zip(runs[::2], runs[1::2], strict=True):
        cases = [case for case in labels if type(case) is ir.Case and case.value]
        if any(calls_any(s, members) for s in statements):
            recursing.append((cases, statements))
        else:
            leaves += [*cases, *statements]
    # With no failure every number is known, so the last case needs no test.
    last = failing or recursing.pop()[1]
    made = []
    if len(recursing) + (not failing) > _MOST_TESTED and position == 0:
        cases_and_calls = [s for cases, statements in recursing for s in (*cases, *statements)]
        switch.body.body = [*cases_and_calls, ir.Case(switch.loc, None), *last]
        body.body = [switch]
        made.append(_inner(dispatcher))
        others = _forward(dispatcher, made[0])
    else:
        others = [control.when(_is_any(switch.value, cases), run) for cases, run in recursing]
        others += last
    switch.body.body = [*leaves, ir.Case(switch.loc, None), *others]
    body.body[position:] = [switch] if leaves else others
    return made


def _is_any(selector: ir.Expr, cases: list[ir.Case]) -> ir.Expr:
    tests = [make.binary("==", walk.copy(selector), case.value) for case in cases if case.value]
    return reduce(lambda left, right: make.binary("||", left, right), tests)


def _inner(dispatcher: ir.Function) -> ir.Function:
    inner = walk.copy_function(dispatcher)
    inner.name = replace(inner.name, base=f"{inner.name.base}_deep")
    inner.dispatcher = False
    return inner


def _forward(caller: ir.Function, callee: ir.Function) -> list[ir.Stmt]:
    loc = bare(caller.loc)
    call = ir.Call(loc, callee.result, callee, [make.var(loc, param) for param in caller.params])
    if callee.result is it.VOID:
        return [ir.Evaluate(loc, call), ir.Return(loc, None)]
    return [ir.Return(loc, call)]
