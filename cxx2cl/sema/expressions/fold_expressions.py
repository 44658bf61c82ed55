"""Fold expressions: [expr.prim.fold]."""

from __future__ import annotations

from cxx2cl.sema import places
from cxx2cl.sema.expressions import expressions, operators
from cxx2cl.sema.state import Scope
from cxx2cl.sema.templates import packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty


def check_fold(scope: Scope, node: nodes.Fold) -> tree.Expr:
    from_right = node.left is not None and bool(packs.packs_in(scope, node.left))
    pattern, start = (node.left, node.right) if from_right else (node.right, node.left)
    if pattern is None:
        raise SourceError(node.loc, "there is no parameter pack here for '...' to expand")
    items = [expressions.check(step, pattern) for step in packs.scopes(scope, pattern, pack=True)]
    if start is not None:
        items.insert(len(items) if from_right else 0, expressions.check(scope, start))
    if not items:
        return _empty(node)
    result = items.pop(-1 if from_right else 0)
    for item in reversed(items) if from_right else items:
        left, right = (item, result) if from_right else (result, item)
        result = operators.binary(scope, node.loc, node.op, left, right)
    return result


def _empty(node: nodes.Fold) -> tree.Expr:
    if node.op in ("&&", "||"):
        return places.literal(node.loc, ty.BOOL, int(node.op == "&&"))
    if node.op == ",":
        return places.convert(places.literal(node.loc, ty.INT, 0), ty.VOID)
    raise SourceError(
        node.loc,
        f"a fold of an empty pack over '{node.op}' has no value",
        "give it a starting value",
    )
