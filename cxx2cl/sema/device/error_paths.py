"""A header's host code that only leads up to a `throw` or an `abort`.

    if (n < 0) { std::cerr << "bad size " << n; std::abort(); }

The work-item would stop at the end of it, so it stops at the start.
"""

from __future__ import annotations

from functools import partial

from cxx2cl.sema.declarations import attributes, functions
from cxx2cl.sema.device import failures
from cxx2cl.sema.names import names
from cxx2cl.sema.state import Scope, Template
from cxx2cl.sema.templates import packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Entity, Function

_JUMPS = (nodes.Return, nodes.Goto, nodes.Break, nodes.Continue, nodes.Label, nodes.Case)


def stop_instead(scope: Scope, items: list[nodes.Stmt]) -> tree.Expr | None:
    """What stands for `items`, the rest of a block, if they cannot but stop."""
    if any(map(_has_jump, items)):
        return None
    for item in items:
        e = item.expr if isinstance(item, nodes.ExprStmt) else None
        if isinstance(e, nodes.Throw):
            return failures.check_throw(e)
        if isinstance(e, nodes.Call) and isinstance(e.callee, nodes.Name):
            found = scope.unit.quietly(partial(names.find, scope, e.callee))
            entities = [] if isinstance(found, SourceError) else found.entities
            if entities and all(map(_never_returns, entities)):
                return failures.stop(e.loc, f"{entities[0].name} was called")
    return None


def _has_jump(node: nodes.Node) -> bool:
    return isinstance(node, _JUMPS) or any(map(_has_jump, packs.children(node)))


def _never_returns(entity: Entity) -> bool:
    if isinstance(entity, Template) and entity.kind == "function":
        specifiers, declarator, _ = functions.pieces(entity.declared.syntax)
        written = specifiers.attributes + declarator.attributes
        return attributes.find(written, "noreturn") is not None
    return isinstance(entity, Function) and entity.state.noreturn
