"""Expressions that depend on an object's dynamic type: [expr.call], [expr.dynamic.cast]."""

from __future__ import annotations

from cxx2cl.sema import places
from cxx2cl.sema.declarations import classes
from cxx2cl.sema.expressions import calls, casts, expressions
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import lookup
from cxx2cl.sema.overloads import ranks
from cxx2cl.sema.state import Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import polymorphism, tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Base, Function, Variable
from cxx2cl.typed.tree import Expr
from cxx2cl.typed.types import ClassType, Pointer, Reference, Type


def known_target(scope: Scope, method: Function, on: Expr) -> tuple[Function, Expr] | None:
    """The overrider that a call reaches and its object, if that is plain without running it."""
    if isinstance(scope.owner, Function) and scope.owner.state.defaulted:
        return method, on  # it assigns its bases as if it named them: [class.copy.assign]
    whole, path = _outermost(on)
    assert isinstance(whole.type, ClassType)
    cls = whole.type.decl
    overrider, way = polymorphism.final_overrider(cls, path, method)
    known = overrider.final or cls.state.final or _is_complete_object(scope, whole)
    # `noexcept` and `decltype` must see the method that is named.
    alike = overrider.type.result is method.type.result and not scope.unit.mode.unevaluated
    if not known or overrider.pure or not (alike or overrider is method):
        return None
    return overrider, places.to_base(whole, path[: len(path) - len(way.down)])


def _outermost(e: Expr) -> tuple[Expr, list[Base]]:
    """The object that `e` was converted from, and the path up from it."""
    if type(e) is tree.BaseOf:
        whole, path = _outermost(e.object)
        return whole, [*path, e.base]
    if type(e) is tree.Reinterpret and e.object.type.bare is e.type.bare:
        return _outermost(e.object) if e.object.type.space == e.type.space else (e, [])
    return e, []


def _is_complete_object(scope: Scope, e: Expr) -> bool:
    if type(e) is tree.VarRef:
        return not isinstance(e.variable.type, Reference)
    if type(e) is tree.Member:
        return not isinstance(e.field.type, Reference)
    if type(e) is tree.Index:
        return type(e.pointer) is tree.Decay
    match e, scope.body and scope.body.function:
        case tree.Deref(pointer=tree.Load(object=tree.VarRef() as this)), Function() as function:
            # While it is built or destroyed, it counts as one: [class.cdtor].
            return this.variable is function.this and function.kind in ("constructor", "destructor")
    return type(e) is tree.Materialize


def dynamic_cast(scope: Scope, loc: Location, e: Expr, t: Type) -> Expr:
    if not isinstance(t, (Pointer, Reference)):
        raise SourceError(loc, f"dynamic_cast gives a pointer or a reference, not {quoted(t)}")
    e = places.value(e) if isinstance(t, Pointer) else e
    have = e.type.target if isinstance(t, Pointer) and isinstance(e.type, Pointer) else e.type
    fits = (
        isinstance(e.type, Pointer)
        if isinstance(t, Pointer)
        else t.rvalue or e.category == tree.LVALUE
    )
    to_void = isinstance(t, Pointer) and t.target.bare is ty.VOID
    if not (
        isinstance(have, ClassType)
        and (to_void or isinstance(t.target, ClassType))
        and fits
        and ranks.covers(t.target, have)
    ):
        raise SourceError(loc, f"dynamic_cast cannot turn {quoted(e.type)} into {quoted(t)}")
    for side in [have] if to_void else [have, t.target]:
        classes.require_complete(side, loc)
    if have.bare is not t.target.bare and not lookup.derivation(have, t.target, loc):
        if not have.decl.polymorphic:
            message = f"dynamic_cast needs a virtual method in {quoted(have.bare)}"
            raise SourceError(loc, message, "add one, or use static_cast")
        e = _checked(scope, loc, e, have, t)
    return casts.cast(scope, loc, "static_cast", e, t)


def _checked(scope: Scope, loc: Location, e: Expr, have: Type, t: Pointer | Reference) -> Expr:
    """A call that dispatches on its argument. Its spaces are left to inference."""
    target = ty.without_space(t.target)
    source = ty.qualified_like(have.bare, target)
    param: Type
    result: Type
    if isinstance(t, Pointer):
        param, result = ty.pointer_to(source), ty.pointer_to(target)
        e = initialize.copy(scope, e, param)
    else:
        param, result = ty.reference_to(source), ty.reference_to(target)
        e = places.materialize(e)
    cast = calls.stand_in(
        scope, loc, ty.function_type(result, (param,), noexcept=type(t) is Pointer)
    )
    cast.name = cast.kind = "dynamic_cast"
    cast.params = [Variable("object", loc, cast, param, "param")]
    scope.unit.dispatches = True
    shape = expressions.result_shape(result, loc, scope)
    return tree.Call(loc, *shape, cast, None, [e], virtual=True)
