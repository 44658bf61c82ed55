"""Pointers to functions and methods that are known only at run time.

A local or a parameter that starts as a constant is taken to stay one, so that calls through it are
direct and what it is passed to is specialised. Only the rest of its function can tell if that is
so. Where it is not, the program is checked again, with that variable among those that vary.
"""

from __future__ import annotations

from cxx2cl.sema import places
from cxx2cl.sema.declarations import bodies
from cxx2cl.sema.device import builtins, used_code
from cxx2cl.sema.unit import Unit
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Function, Variable


def define_targets(unit: Unit) -> None:
    """A function whose address is taken needs a body once a call of its type may reach it."""
    seen: used_code.Seen = {}
    waiting: list[tuple[Function, tree.EntityRef]] = []  # each with the function that names it
    while unit.indirect_calls:
        for function, node in used_code.unseen_nodes(unit, seen):
            if type(node) is tree.EntityRef and isinstance(node.entity, Function):
                waiting += [] if node.entity.virtual else [(function, node)]  # see virtual_targets
        ready = [pair for pair in waiting if _target(pair[1]).type in unit.indirect_calls]
        waiting = [pair for pair in waiting if _target(pair[1]).type not in unit.indirect_calls]
        if not ready:
            return
        for function, e in ready:
            with unit.apart(used=unit.uses.setdefault(function.state, {})):
                _use(unit, _target(e), e.loc)
        bodies.check_used(unit)


def _target(e: tree.EntityRef) -> Function:
    assert isinstance(e.entity, Function)
    return e.entity


def _use(unit: Unit, function: Function, loc: Location) -> None:
    if not function.state.builtin:
        unit.use(function, loc)
    elif function not in unit.program.builtin_callers:
        unit.program.builtin_callers[function] = _caller(unit, function)


def _caller(unit: Unit, builtin: Function) -> Function:
    loc = builtin.loc
    params = [Variable("x", loc, builtin, t, "param") for t in builtin.type.params]
    call = builtins.finish(unit.top, loc, builtin, [places.variable(loc, p) for p in params])
    body = tree.Block(loc, [tree.Return(loc, call)])
    return replace(builtin, name=f"builtin_{builtin.name}", params=params, body=body)


def wrongly_assumed(unit: Unit) -> set[str]:
    """The variables that were taken as constants, and are not only read."""
    found: set[str] = set()
    for function in unit.assuming:
        for root in used_code.roots(function):
            parents = walk.parents(root)
            for node in (root, *parents):
                variable = _assumed(unit, node)
                if variable is not None and not _is_read(node, parents):
                    found.add(unit.assumed[variable])
    return found


def _assumed(unit: Unit, node: walk.Node) -> Variable | None:
    named = node.variable if type(node) is tree.VarRef else None
    named = node.field.constant if type(node) is tree.Member else named
    return named if named in unit.assumed else None


def _is_read(node: walk.Node, parents: dict[walk.Node, walk.Node]) -> bool:
    assert isinstance(node, tree.Expr)
    user = parents.get(node)
    if ty.is_function(node.type) or type(user) in (tree.Load, tree.Evaluate):
        return True
    if type(user) is tree.Convert or (type(user) is tree.Comma and user.left is node):
        return True  # it is discarded
    passes_on = type(user) in (tree.Reinterpret, tree.Conditional, tree.Comma)
    return passes_on and user is not None and _is_read(user, parents)
