"""A work-group must not leave with a copy under way, so where it may vote, copies end at once.

    e = async_work_group_copy(to, from, n, e); ... wait_group_events(1, &e);

becomes

    e = (done = async_work_group_copy(to, from, n, 0), wait_group_events(1, &done), done); ...
"""

from __future__ import annotations

from cxx2cl.ir import effects, make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import Node, prepend, rewrite
from cxx2cl.legalize import control
from cxx2cl.source.location import bare

_WAIT = "wait_group_events"
_COPY = "async_work_group_"


def finish_at_once(module: ir.Module, index: Index) -> None:
    """In every function, since a helper may wait for a copy that any of its callers began."""
    for function in module.functions:
        calls = index.of(function, ir.Builtin)
        if function.body and any(call.name.startswith((_WAIT, _COPY)) for call in calls):
            _change(function.body)
            index.forget(function)


def _change(body: ir.Block) -> None:
    done = ir.Variable("done", it.opaque("event_t"), bare(body.loc), temporary=True)

    def change(node: Node) -> Node:
        if type(node) is not ir.Builtin or not node.name.startswith((_WAIT, _COPY)):
            return node
        loc = node.loc
        if node.name == _WAIT:
            return _after(node.args, ir.Cast(loc, it.VOID, make.number(loc, 0), explicit=True))
        earlier, node.args[-1] = node.args[-1], make.zero(loc, done.type)
        args = [make.number(loc, 1), make.address(make.var(loc, done))]
        steps = [make.assign(make.var(loc, done), node), ir.Builtin(loc, it.VOID, _WAIT, args)]
        return _after([earlier, *steps], make.var(loc, done))

    rewrite(body, change)
    if control.mentions([body], done):
        prepend(body, [ir.Declare(done.loc, done)])


def _after(earlier: list[ir.Expr], value: ir.Expr) -> ir.Expr:
    for e in reversed(earlier):
        if not effects.is_pure(e):
            value = ir.Binary(e.loc, value.type, ",", e, value)
    return value
