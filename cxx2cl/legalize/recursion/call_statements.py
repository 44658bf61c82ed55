"""Each call within a cycle gets a statement of its own.

    return n < 2 ? 1 : n * f(n - 1);

becomes

    if (n < 2) return 1;
    int tmp = f(n - 1);
    return n * tmp;
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.legalize import control
from cxx2cl.legalize.recursion.bodies import (
    body_of,
    calls_any,
)
from cxx2cl.legalize.stopping.isolation import Isolator
from cxx2cl.source.location import bare


def isolate(member: ir.Function, members: list[ir.Function]) -> None:
    body = body_of(member)
    for s in list(control.statements_in([body])):
        if type(s) is ir.Block:
            s.body = [made for inner in s.body for made in _spread_return(inner, members)]
    checks: dict[ir.Stmt, ir.Call] = {}
    Isolator(members, {}, None, checks).block(body)
    control.replace_statements(body, {check: [] for check in checks})


def _spread_return(s: ir.Stmt, members: list[ir.Function]) -> list[ir.Stmt]:
    """`return c ? a : f(x)` becomes two returns, which shows a tail call for what it is."""
    if type(s) is not ir.Return or (e := s.value) is None or not calls_any(e, members):
        return [s]
    loc = bare(s.loc)

    def returning(value: ir.Expr) -> list[ir.Stmt]:
        return _spread_return(ir.Return(loc, value), members)

    if e.type is it.VOID:
        return [ir.Evaluate(s.loc, e), ir.Return(loc, None)]
    if type(e) is ir.Conditional and e.condition.type is it.BOOL:
        first = ir.If(s.loc, e.condition, ir.Block(loc, returning(e.then)))
        return [first, *returning(e.otherwise)]
    if type(e) is ir.Binary and e.op in ("&&", "||") and e.type is it.BOOL:
        decided = e.left if e.op == "||" else make.negation(e.left)
        early = returning(make.number(loc, int(e.op == "||"), it.BOOL))
        return [ir.If(s.loc, decided, ir.Block(loc, early)), *returning(e.right)]
    return [s]
