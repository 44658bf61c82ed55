"""Blocks, branches and returns, and the statement expressions that hold them.

    return ({ Guard guard(log); *log + 1; });

becomes

    int tmp;
    { Guard guard; Guard_Guard(&guard, log); tmp = *log + 1; Guard_destructor(&guard); }
    return tmp;
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.lower import order, references
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.jumps import Target
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.typed import tree
from cxx2cl.typed import types as st


def scope(
    b: Builder, node: tree.Block | tree.StatementExpr, last: Callable[[], None] | None = None
) -> ir.Block:
    """Lower the body of `node`, then `last`, then the destructors. An error costs one statement."""
    lifetimes, mark = b.lifetimes, len(b.out)
    depth = lifetimes.enter(node)
    scopes, expressions, targets = len(lifetimes.scopes), len(lifetimes.open), len(b.jumps.targets)
    for statement in node.body:
        start = len(b.out)
        try:
            b.statement(statement)
            if statement.loc.comment and len(b.out) > start:
                b.out[start].loc = statement.loc  # the comment stands before all that was made
        except FatalError:
            raise
        except SourceError as error:
            b.errors.append(error)
            del lifetimes.scopes[scopes:], lifetimes.open[expressions:], b.jumps.targets[targets:]
    if last is not None:
        last()
    lifetimes.leave(node.loc, depth)
    return ir.Block(node.loc, b.take(mark))


def block(b: Builder, s: tree.Block) -> None:
    b.out.append(scope(b, s))


def evaluate(b: Builder, s: tree.Evaluate) -> None:
    b.lifetimes.discard(s.value)


def if_(b: Builder, s: tree.If) -> None:
    condition = b.lifetimes.value(s.condition, "condition")
    then = scope(b, s.then)
    b.out.append(ir.If(s.loc, condition, then, scope(b, s.otherwise) if s.otherwise else None))


def switch(b: Builder, s: tree.Switch) -> None:
    value = b.lifetimes.value(s.value, "selector")
    b.jumps.targets.append(Target(len(b.lifetimes.alive)))
    body = scope(b, s.body)
    b.jumps.targets.pop()
    b.out.append(ir.Switch(s.loc, value, body))


def return_(b: Builder, s: tree.Return) -> None:
    value = _result(b, s)
    mark = len(b.out)
    b.lifetimes.unwind(s.loc, 0, s.elided)
    b.out.append(ir.Return(s.loc, value and order.ahead(b, value, mark, name="result")))


def _result(b: Builder, s: tree.Return) -> ir.Expr | None:
    assert b.function is not None
    t = b.function.type.result
    if b.constructed is not None:
        return make.var(s.loc, b.constructed)
    if s.elided is not None:
        return None if b.result else b.variables.find(s.loc, s.elided)
    if s.value is None:
        return None
    if b.result is not None:
        b.lifetimes.initialise(make.deref(make.var(s.loc, b.result)), s.value)
        return None
    if t.bare is st.VOID:
        b.lifetimes.discard(s.value)
        return None
    b.lifetimes.begin(s)
    value = references.bind(b, s.value) if type(t) is st.Reference else b.value(s.value)
    return b.lifetimes.end_with(make.convert(value, b.types.of(t, s.loc)), "result")


def pragma(b: Builder, s: tree.Pragma) -> None:
    b.out.append(ir.Pragma(s.loc, s.text))


def asm(b: Builder, s: tree.Asm) -> None:
    b.lifetimes.begin(s)
    outputs = [(constraint, b.place(e)) for constraint, e in s.outputs]
    values = order.operands(b, [e for _, e in s.inputs], b.read)
    inputs = [(constraint, value) for (constraint, _), value in zip(s.inputs, values, strict=True)]
    b.out.append(ir.Asm(s.loc, s.volatile, s.template, outputs, inputs, s.clobbers))
    b.lifetimes.end()


def initialise_from_statements(b: Builder, place: ir.Expr, e: tree.StatementExpr) -> None:
    value = e.value
    assert value is not None
    b.out.append(scope(b, e, lambda: b.lifetimes.initialise(place, value)))


def value_of_statements(b: Builder, e: tree.StatementExpr) -> ir.Expr:
    result = b.declare(e.loc, b.types.of(e.type, e.loc))
    initialise_from_statements(b, make.var(e.loc, result), e)
    return make.var(e.loc, result)


def discard_statements(b: Builder, e: tree.StatementExpr) -> None:
    value = e.value
    b.out.append(scope(b, e, None if value is None else lambda: b.lifetimes.discard(value)))
