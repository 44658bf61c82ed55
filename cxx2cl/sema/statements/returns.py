"""Return statements: deducing the result's type, moving locals, and eliding their copy.

See [stmt.return], [dcl.spec.auto], [class.copy.elision].
"""

from __future__ import annotations

from cxx2cl.sema import places
from cxx2cl.sema.declarations import classes
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.overloads import conversions
from cxx2cl.sema.state import Body, Braced, Scope
from cxx2cl.sema.statements import jumps
from cxx2cl.sema.templates import deduce
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Function, Variable
from cxx2cl.typed.patterns import AUTO, DECLTYPE_AUTO
from cxx2cl.typed.tree import Expr
from cxx2cl.typed.types import ClassType, Reference, Type


def check_return(scope: Scope, node: nodes.Return) -> tree.Stmt:
    body, loc = scope.body, node.loc
    assert body is not None
    function = body.function
    e = expressions.check(scope, node.value) if node.value else None
    if body.declared_result is not None:
        _settle(function, _deduced(scope, body.declared_result, node, e), loc)
    t = function.type.result
    if t.bare is ty.VOID:
        if e is not None and e.type.bare is not ty.VOID:
            raise SourceError(e.loc, f"'{function.name}' returns void, so it cannot return a value")
        return tree.Return(loc, e)
    if e is None:
        raise SourceError(loc, f"'{function.name}' must return {quoted(t)}")
    local = _named_local(e, function) if isinstance(t, ClassType) else None
    if local is not None:
        e = _moved_if_possible(scope, e, t)
    made = tree.Return(loc, initialize.copy(scope, e, t))
    if isinstance(t, Reference) and _dangles(made.value):
        scope.unit.warn(
            "return-local-addr", loc, "this returns a reference to a local or a temporary"
        )
    if isinstance(t, ClassType) and not t.decl.trivial_for_calls:
        same = local is not None and local.storage == "auto" and local.type.bare is t.bare
        body.returns.append((made, local if same else None, body.live))
    return made


def _moved_if_possible(scope: Scope, local: Expr, t: Type) -> Expr:
    moved = places.moved(local)
    made = scope.unit.attempt(lambda: initialize.copy(scope, moved, t))
    if isinstance(made, SourceError):
        return local
    # In C++17 a constructor must take the local itself, and not what an operator makes of it.
    found = conversions.implicit(scope, moved, t)
    operator = found.function if found and found.function else None
    sliced = operator and operator.kind == "conversion" and operator.type.result.bare is not t.bare
    return local if sliced and conversions.implicit(scope, local, t) else moved


def _dangles(e: Expr | None) -> bool:
    if isinstance(e, tree.VarRef):
        variable = e.variable
        return (
            variable.storage != "static"
            and not isinstance(variable.type, Reference)
            and not e.type.space
        )
    return isinstance(e, tree.Materialize)


def _named_local(e: Expr, function: Function) -> Variable | None:
    if not isinstance(e, tree.VarRef) or e.variable.parent is not function:
        return None
    t = e.variable.type
    t = t.target if isinstance(t, Reference) and t.rvalue else t
    movable = isinstance(t, ClassType) and not t.volatile and not t.space
    return e.variable if movable and e.variable.storage != "static" else None


def _deduced(scope: Scope, declared: Type, node: nodes.Return, e: Expr | None) -> Type:
    if isinstance(e, Braced):
        raise SourceError(e.loc, "a brace list cannot decide a return type", "write the type")
    if e is None or node.value is None or e.type.bare is ty.VOID:
        return _void(declared, node.loc)
    if declared.bare is DECLTYPE_AUTO:
        return expressions.declared_type(scope, node.value, e)
    t = deduce.auto_type(scope, declared, e)
    if isinstance(t, ClassType):
        classes.require_complete(t, node.loc)
    return t


def _void(declared: Type, loc: Location) -> Type:
    if declared.bare is not AUTO and declared.bare is not DECLTYPE_AUTO:
        raise SourceError(loc, f"{quoted(declared)} cannot be deduced with no value to return")
    return ty.VOID


def _settle(function: Function, t: Type, loc: Location) -> None:
    old = function.type
    if not old.result.dependent and old.result is not t:
        if deduce.spaceless_type(old.result) is not deduce.spaceless_type(t):
            message = f"this returns {quoted(t)}, and an earlier return gave {quoted(old.result)}"
            raise SourceError(loc, message, "write the return type")
        t = deduce.spaceless_type(t)
    function.type = ty.with_signature(old, t, old.params)


def finish(body: Body) -> None:
    function = body.function
    if function.type.result.dependent:
        _settle(function, _void(function.type.result, function.loc), function.loc)
    # As in Clang, a local is built in the result if every return in its scope names it.
    candidates = {local for _, local, _ in body.returns if local is not None}
    for _, local, live in body.returns if candidates else ():
        candidates -= {other for other in jumps.variables_in(live) if other is not local}
    for made, local, _ in body.returns:
        if local in candidates and local is not None and not local.align:
            local.nrvo, made.elided = True, local
