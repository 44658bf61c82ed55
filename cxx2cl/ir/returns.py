"""A function's body without its `return`s, so that it can stand in the place of a call."""

from __future__ import annotations

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import Node
from cxx2cl.source import moved_comments as comments


def flattened(statements: list[ir.Stmt]) -> list[ir.Stmt]:
    """Without inner scopes, which only names need."""
    flat: list[ir.Stmt] = []
    for s in statements:
        inner = flattened(s.body) if type(s) is ir.Block else [s]
        if type(s) is ir.Block and inner and (above := comments.before(s.loc)):
            inner[0].loc = comments.carrying(inner[0].loc, above)
        flat += inner
    return flat


def without_returns(statements: list[ir.Stmt], result: ir.Variable) -> list[ir.Stmt] | None:
    """`statements`, storing what they return and then running on. None if that needs a goto."""
    statements = flattened(statements)
    position = next((n for n, s in enumerate(statements) if _returns(s)), None)
    if position is None:
        return statements
    s, rest = statements[position], statements[position + 1 :]
    ending: list[ir.Stmt] | None
    if type(s) is ir.Return:
        ending = stored(s, result)
    elif type(s) is ir.If:
        ending = _branch_without_returns(s, rest, result)
    else:
        ending = _switch_without_returns(s, result) if type(s) is ir.Switch and not rest else None
    return None if ending is None else statements[:position] + ending


def stored(s: ir.Return, result: ir.Variable) -> list[ir.Stmt]:
    if s.value is None:
        return []
    void = result.type is it.VOID
    return [ir.Evaluate(s.loc, s.value if void else make.assign(make.var(s.loc, result), s.value))]


def _branch_without_returns(
    s: ir.If, rest: list[ir.Stmt], result: ir.Variable
) -> list[ir.Stmt] | None:
    """What follows the `if` moves into the branch that does not return."""
    first, second = s.then.body, s.otherwise.body if s.otherwise else []
    if walk.ends_in_jump(first):
        second = second + rest
    elif walk.ends_in_jump(second):
        first = first + rest
    elif rest:
        return None
    then, otherwise = without_returns(first, result), without_returns(second, result)
    if then is None or otherwise is None:
        return None
    if not then:
        return [ir.If(s.loc, make.negation(s.condition), ir.Block(s.loc, otherwise))]
    other = ir.Block(s.loc, otherwise) if otherwise else None
    return [ir.If(s.loc, s.condition, ir.Block(s.loc, then), other)]


def _switch_without_returns(s: ir.Switch, result: ir.Variable) -> list[ir.Stmt] | None:
    """Each `return` becomes a `break`, which must leave just this switch."""
    nested = [node for node in walk.walk(s.body) if type(node) in (ir.Loop, ir.Switch)]
    if any(map(_returns, nested)):
        return None

    def change(node: Node) -> Node:
        if type(node) is not ir.Return:
            return node
        return ir.Block(node.loc, [*stored(node, result), ir.Break(node.loc)])

    return [walk.rewrite(s, change)]


def _returns(s: Node) -> bool:
    return any(type(node) is ir.Return for node in walk.walk(s))
