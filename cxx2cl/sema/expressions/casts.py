"""Explicit conversions: [expr.cast], [expr.type.conv]."""

from __future__ import annotations

from cxx2cl.sema import places
from cxx2cl.sema.declarations import attributes, classes, declarators, fitness
from cxx2cl.sema.device import vectors
from cxx2cl.sema.expressions import calls, expressions, member_pointers
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import lookup
from cxx2cl.sema.overloads import conversions, ranks
from cxx2cl.sema.state import Braced, Overloads, Scope
from cxx2cl.sema.templates import guides
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout, tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Base
from cxx2cl.typed.patterns import Undeduced
from cxx2cl.typed.tree import LVALUE, PRVALUE, XVALUE, Expr
from cxx2cl.typed.types import ClassType, EnumType, Pointer, Reference, Type, Vector


def check_cast(scope: Scope, node: nodes.Cast) -> Expr:
    t, operand = declarators.type_id(scope, node.type), node.operand
    if node.kind == "dynamic_cast":
        from cxx2cl.sema.expressions import virtual_calls

        return virtual_calls.dynamic_cast(scope, node.loc, expressions.typed(scope, operand), t)
    if isinstance(t, Vector) and node.kind == "c":
        lanes = _lanes_before_postfix(operand)
        if lanes is operand and isinstance(lanes, nodes.Paren):
            return vectors.literal(
                scope, node.loc, t.bare, expressions.check_list(scope, lanes.items)
            )
        if lanes is not None:
            raise SourceError(
                node.loc, "put this vector literal in parentheses before using its lanes"
            )
    e = expressions.check(scope, operand)
    if isinstance(e, Braced):
        return initialize.from_list(scope, e, t, direct=True)
    return cast(scope, node.loc, node.kind, e, t)


def _lanes_before_postfix(node: nodes.Expr) -> nodes.Paren | None:
    """The parentheses right after a vector cast: always its lanes, if they hold a comma."""
    inner = node
    while isinstance(inner, (nodes.Member, nodes.Index)):
        inner = inner.base
    if isinstance(inner, nodes.Paren) and (inner is node or len(inner.items) > 1):
        return inner
    return None


def check_construct(scope: Scope, node: nodes.Construct) -> Expr:
    written = node.type
    fitness.check(scope, "type", written.specifiers, written.declarator)
    t = declarators.base_type(scope, written.specifiers)
    t = declarators.declared(scope, t, written.specifiers, written.declarator)
    if isinstance(node.init, nodes.Paren):
        return functional(scope, node.loc, t, expressions.check_list(scope, node.init.items))
    braces = expressions.check(scope, node.init)
    assert isinstance(braces, Braced)
    if isinstance(t, Undeduced):
        t = guides.deduced(scope, t, [braces], equals=False, loc=node.loc)
    if t.bare is ty.VOID and not braces.items:
        return functional(scope, node.loc, t, [])
    return _categorized(initialize.from_list(scope, braces, t, direct=True), t)


def functional(scope: Scope, loc: Location, t: Type, args: list[Expr]) -> Expr:
    """`T(args)`: [expr.type.conv]."""
    if isinstance(t, Undeduced):
        t = guides.deduced(scope, t, args, equals=False, loc=loc, parentheses=True)
    if t.dependent:
        raise SourceError(loc, f"{quoted(t)} cannot be the type of a cast")
    if len(args) == 1 and not isinstance(args[0], Braced):
        return cast(scope, loc, "c", args[0], t)
    if isinstance(t, ty.Array):
        scope.unit.overlook(loc, f"the array {quoted(t)} is made with braces")
    if t.bare is ty.VOID and not args:
        return places.convert(places.literal(loc, ty.INT, 0), ty.VOID, explicit=True)
    return _categorized(initialize.parenthesized(scope, loc, args, t), t)


def _categorized(e: Expr, t: Type) -> Expr:
    """A new object or a bound glvalue, as exactly what a cast to `t` gives."""
    if isinstance(t, ClassType) and t.const != e.type.const:  # it decides what the result binds to
        return replace(e, type=ty.qualified(t.bare, t.const))
    if not isinstance(t, Reference):
        # Even with its own type, the value is no longer promoted as a bit-field is.
        return tree.Convert(e.loc, e.type, PRVALUE, e, explicit=True) if places.bit_field(e) else e
    category = XVALUE if t.rvalue else LVALUE
    target = ty.qualified(t.target, space=e.type.space)
    if e.type is target and e.category == category:
        return e
    return tree.Reinterpret(e.loc, target, category, e)


def cast(scope: Scope, loc: Location, kind: str, e: Expr, t: Type) -> Expr:
    """Any cast: [expr.static.cast], [expr.reinterpret.cast], [expr.const.cast], [expr.cast]."""
    if isinstance(e, Overloads) and not isinstance(t, ClassType):
        e = calls.require_function(scope, e, t)
    if kind == "const_cast" and not _refers_to_object(t):
        scope.unit.overlook(loc, "const_cast takes a pointer or a reference to an object")
    attributes.check_vector_cast(scope, loc, e, t)
    made: Expr | None
    if isinstance(t, Reference):
        made = _to_reference(scope, kind, e, t)
        made = made and _categorized(made, t)
    elif t.bare is ty.VOID:
        made = tree.Convert(loc, ty.VOID, PRVALUE, places.discard(e), explicit=True)
    elif isinstance(t, ClassType) or isinstance(e.type, ClassType):
        plain = kind in ("c", "static_cast")
        made = _categorized(initialize.parenthesized(scope, loc, [e], t), t) if plain else None
    else:
        made = _to_value(scope, kind, places.value(e), t.bare)
        made = made and _categorized(made, t)
    if made is None:
        raise _refusal(loc, kind, e, t)
    return made


def _refers_to_object(t: Type) -> bool:
    indirect = (Pointer, Reference, ty.MemberPointer)
    return isinstance(t, indirect) and not isinstance(t.target, ty.FunctionType)


def _refusal(loc: Location, kind: str, e: Expr, t: Type) -> SourceError:
    name = "a cast" if kind == "c" else kind
    error = SourceError(loc, f"{name} cannot turn {quoted(e.type)} into {quoted(t)}")
    if isinstance(e.type, Vector) and isinstance(t, Vector):
        shown = f"{t.element.c_name}{t.lanes}"
        return error.help(f"use convert_{shown}() for the values, or as_{shown}() for the bits")
    if kind == "static_cast" and isinstance(t, (Pointer, Reference)):
        return error.help("use reinterpret_cast, or const_cast to drop const")
    return error


def _check_space(have: str | None, want: Type, loc: Location) -> None:
    if have and want.space and have != want.space:
        raise SourceError(
            loc,
            f"no cast moves a pointer from the __{have} address space to __{want.space}",
            "leave the space out of the cast, or copy the data",
        )


def _keeps_cv(kind: str, have: Type, want: Type) -> bool:
    return kind in ("c", "const_cast") or ranks.covers(want, have)


def _check_inner_cv(scope: Scope, have: Type, want: Type, loc: Location) -> None:
    """reinterpret_cast may not cast const away at any level of a pointer to a pointer.

    See [expr.const.cast].
    """
    const_so_far = want.const
    while isinstance(have, Pointer) and isinstance(want, Pointer):
        have, want = have.target, want.target
        if not ranks.covers(want, have) or not (const_so_far or ranks.covers(have, want)):
            scope.unit.overlook(loc, "reinterpret_cast cannot cast away const or volatile")
        const_so_far = const_so_far and want.const


def _to_reference(scope: Scope, kind: str, e: Expr, t: Reference) -> Expr | None:
    target, have, loc = t.target, e.type, e.loc
    static = kind in ("c", "static_cast")
    glvalue = e.category != PRVALUE and places.has_address(e)
    fits = (
        glvalue
        and _keeps_cv(kind, have, target)
        and (t.rvalue or e.category == LVALUE or target.const or kind in ("c", "reinterpret_cast"))
    )
    if kind == "const_cast" and not t.rvalue and e.category != LVALUE:
        scope.unit.overlook(loc, "const_cast makes an lvalue only of an lvalue")
    if fits:
        _check_space(have.space, target, loc)
        if kind == "reinterpret_cast":
            _check_inner_cv(scope, have, target, loc)
        if have.bare is target.bare or (
            kind != "static_cast" and conversions.similar(have, target, any_cv=True)
        ):
            return e
        rights = None if kind == "c" else scope
        if static and lookup.derivation(have, target, loc):
            return places.to_base(e, initialize.base_path(rights, have, target, loc))
        if static and lookup.derivation(target, have, loc):
            return _to_derived(e, target, initialize.base_path(rights, target, have, loc))
    if static and t.rvalue and e.category != PRVALUE and not glvalue:
        e = places.load(e)  # a bit-field or a lane, which has no address
    found = conversions.implicit(scope, e, t) if kind == "c" and fits else None
    if static and (kind != "c" or not fits or (found and not found.excuse)):
        return initialize.parenthesized(scope, loc, [e], t)
    if kind == "const_cast" and t.rvalue and have.bare is target.bare:
        return places.materialize(e)
    return e if fits and kind in ("c", "reinterpret_cast") else None


def _to_derived(e: Expr, target: Type, path: list[Base]) -> Expr:
    """From a base down to a class derived from it: [expr.static.cast]."""
    assert isinstance(target, ClassType)
    holders = [target.decl, *[step.decl for step in path[:-1]]]
    for holder, step in reversed(list(zip(holders, path, strict=True))):
        e = tree.DerivedOf(e.loc, ty.qualified_like(holder.type, e.type), e.category, e, step)
    return e


def _is_numeric(t: Type) -> bool:
    return ty.is_arithmetic(t) or isinstance(t, EnumType)


def _same_bits(a: Type, b: Type) -> bool:
    """C++ for OpenCL reinterprets a vector as another vector or an integer of its size."""
    vectors = isinstance(a, Vector) + isinstance(b, Vector)
    return (
        vectors > 0
        and vectors + ty.is_integer(a) + ty.is_integer(b) == 2
        and layout.size_of(a) == layout.size_of(b)
    )


def _to_value(scope: Scope, kind: str, e: Expr, t: Type) -> Expr | None:
    source = e.type
    static, raw = kind in ("c", "static_cast"), kind in ("c", "reinterpret_cast")
    if isinstance(source, Pointer) and isinstance(t, Pointer):
        return _between_pointers(scope, kind, e, source.target, t)
    if source is t:
        if kind == "reinterpret_cast" and (ty.is_floating(t) or t is ty.NULLPTR):
            scope.unit.overlook(e.loc, f"reinterpret_cast cannot make {quoted(t)}")
        return e
    if isinstance(source, ty.MemberPointer) and isinstance(t, ty.MemberPointer):
        return member_pointers.cast(scope, kind, e, t)
    if static and source is ty.NULLPTR and t is ty.BOOL:
        return places.literal(e.loc, t, 0)
    if static and (conversions.standard(e, t) or (_is_numeric(source) and _is_numeric(t))):
        return initialize.converted(scope, e, t, explicit=True)
    if kind == "reinterpret_cast" and _same_bits(source, t):
        return tree.BitCast(e.loc, t, PRVALUE, e)
    pointer = isinstance(source, Pointer) or source is ty.NULLPTR
    if raw and pointer and ty.is_integer(t) and layout.size_of(t) < layout.size_of(source):
        scope.unit.overlook(e.loc, f"{quoted(t)} is too small for a pointer")
    if raw and isinstance(source, Pointer) and ty.is_integer(t):
        return places.convert(e, t, explicit=True)
    if raw and source is ty.NULLPTR and ty.is_integer(t):
        return places.literal(e.loc, t, 0)
    if raw and isinstance(t, Pointer) and _is_numeric(source) and not ty.is_floating(source):
        return initialize.converted(scope, e, t, explicit=True)
    return None


def _between_pointers(scope: Scope, kind: str, e: Expr, have: Type, t: Pointer) -> Expr | None:
    want, loc = t.target, e.loc
    _check_space(have.space, want, loc)
    if not _keeps_cv(kind, have, want):
        return None
    if kind == "reinterpret_cast":
        _check_inner_cv(scope, have, want, loc)
    if kind in ("c", "static_cast"):
        rights = None if kind == "c" else scope
        if lookup.derivation(have, want, loc):
            return tree.PointerCast(
                loc, t, PRVALUE, e, initialize.base_path(rights, have, want, loc)
            )
        if (
            isinstance(want, ClassType)
            and classes.is_complete(want, loc)
            and lookup.derivation(want, have, loc)
        ):
            path = initialize.base_path(rights, want, have, loc)
            return tree.PointerCast(loc, t, PRVALUE, e, path, down=True)
    alike = conversions.similar(have, want, any_cv=kind != "static_cast")
    voids = kind == "static_cast" and ty.VOID in (have.bare, want.bare)
    voids = voids and not any(isinstance(x, ty.FunctionType) for x in (have, want))
    if alike or voids or kind in ("c", "reinterpret_cast"):
        return places.convert(e, t, explicit=True)
    return None
