"""The loops that stand for recursion. They are written with `goto`, and keep few."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.walk import children
from cxx2cl.legalize import control
from cxx2cl.legalize.recursion.flow import remove_unreached
from cxx2cl.source import moved_comments as comments
from cxx2cl.source.location import Location


def repeat(
    loc: Location,
    body: list[ir.Stmt],
    *,
    again: str,
    done: str | None = None,
    condition: ir.Expr | None = None,
) -> list[ir.Stmt]:
    """A loop with the label `again` at the end of its body, and `done` after it."""

    def visit(s: ir.Stmt, *, may_break: bool) -> None:
        for position, inner in enumerate(s.body) if type(s) is ir.Block else ():
            assert type(s) is ir.Block
            if type(inner) is ir.Goto and inner.name == again:
                s.body[position] = ir.Continue(inner.loc)
            elif type(inner) is ir.Goto and inner.name == done and may_break:
                s.body[position] = ir.Break(inner.loc)
        for child in children(s):
            if isinstance(child, ir.Stmt) and type(child) is not ir.Loop:
                visit(child, may_break=may_break and type(child) is not ir.Switch)

    block = ir.Block(loc, [ir.Block(loc, body), ir.Label(loc, again)])
    visit(block, may_break=True)
    loop = ir.Loop(loc, "while" if condition else "for", [], condition, None, block)
    return [loop, ir.Label(loc, done)] if done else [loop]


def tidy(body: ir.Block) -> None:
    """Remove what cannot be reached, the jumps that go nowhere, and the labels that are left."""
    remove_unreached(body)
    for s in list(control.statements_in([body])):
        for position, inner in enumerate(s.body) if type(s) is ir.Block else ():
            if type(s) is ir.Block and type(inner) is ir.Label:
                _drop_last(s.body[:position], inner.name)
    statements = list(control.statements_in([body]))
    wanted = {s.name for s in statements if type(s) is ir.Goto}
    unused = [s for s in statements if type(s) is ir.Label and s.name not in wanted]
    control.replace_statements(body, {label: [] for label in unused})
    for s in statements:
        if type(s) is ir.Loop:
            _drop_last([s.body], None)


def _drop_last(statements: list[ir.Stmt], label: str | None) -> None:
    """A jump to `label`, or else a `continue`, that ends a block at the end of `statements`."""
    for s in statements[-1:]:
        if type(s) is ir.If:
            _drop_last([s.then], label)
            _drop_last([s.otherwise] if s.otherwise else [], label)
        elif type(s) is ir.Block and s.body:
            last = s.body[-1]
            idle = (
                type(last) is ir.Goto and last.name == label if label else type(last) is ir.Continue
            )
            if idle and not comments.before(last.loc):
                s.body.pop()
            else:
                _drop_last(s.body, label)
