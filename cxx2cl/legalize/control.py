"""Jumps, and small statements, for the passes that redirect control."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import children, variables_in
from cxx2cl.source.location import Location, bare


def statements_in(roots: Sequence[ir.Stmt]) -> Iterator[ir.Stmt]:
    """In source order, parents first."""
    stack = list(reversed(roots))
    while stack:
        statement = stack.pop()
        yield statement
        stack += [child for child in reversed(children(statement)) if isinstance(child, ir.Stmt)]


def outward_jumps(statements: Sequence[ir.Stmt]) -> list[ir.Stmt]:
    """The jumps that leave `statements`."""
    labels = {s.name for s in statements_in(statements) if type(s) is ir.Label}
    found = []

    def visit(s: ir.Stmt, kinds: set[type]) -> None:
        if type(s) in kinds and not (type(s) is ir.Goto and s.name in labels):
            found.append(s)
        if type(s) is ir.Loop:
            kinds = kinds - {ir.Break, ir.Continue}
        elif type(s) is ir.Switch:
            kinds = kinds - {ir.Break}
        for child in children(s):
            if isinstance(child, ir.Stmt):
                visit(child, kinds)

    for statement in statements:
        visit(statement, {ir.Break, ir.Continue, ir.Return, ir.Goto})
    return found


def entries(statements: Sequence[ir.Stmt], gotos: Sequence[ir.Goto]) -> list[ir.Stmt]:
    """The labels and cases through which control enters `statements`. `gotos` are all there are."""
    inside = list(statements_in(statements))
    own = set(inside)
    wanted = {goto.name for goto in gotos if goto not in own}
    switched = set(statements_in([s for s in inside if type(s) is ir.Switch]))
    return [
        s
        for s in inside
        if (type(s) is ir.Label and s.name in wanted) or (type(s) is ir.Case and s not in switched)
    ]


def replace_statements(root: ir.Stmt, replacements: Mapping[Any, list[ir.Stmt]]) -> None:
    for block in [s for s in statements_in([root]) if type(s) is ir.Block]:
        block.body = [made for s in block.body for made in replacements.get(s, [s])]


def label_names(body: ir.Block, wish: str) -> Iterator[str]:
    taken = {s.name for s in statements_in([body]) if type(s) is ir.Label}
    names = (f"{wish}_{number}" if number > 1 else wish for number in count(1))
    return (name for name in names if name not in taken)


def is_aggregate_declaration(s: ir.Stmt) -> bool:
    """A new `goto` must not pass one, for the reason in `drivers/objects_after_labels.py`."""
    private = type(s) is ir.Declare and s.variable.space == "private"
    return private and isinstance(s, ir.Declare) and type(s.variable.type) in (it.Array, it.Struct)


def scoped(loc: Location, statements: list[ir.Stmt]) -> list[ir.Stmt]:
    """`statements` in a form that a `goto` may leave, for a label that follows them."""
    if any(type(s) is ir.Pragma or is_aggregate_declaration(s) for s in statements):
        return [ir.Block(loc, statements)]
    return statements


def mentions(roots: Sequence[ir.Stmt], variable: ir.Variable) -> bool:
    return any(variable in variables_in(root) for root in roots)


def store(target: ir.Expr, value: ir.Expr | int) -> ir.Stmt:
    if isinstance(value, int):
        value = make.number(target.loc, value)
    return ir.Evaluate(bare(target.loc), make.assign(target, value))


def when(condition: ir.Expr, statements: list[ir.Stmt]) -> ir.Stmt:
    loc = bare(condition.loc)
    return ir.If(loc, make.convert(condition, it.BOOL), ir.Block(loc, statements))
