"""Pointers to members: making, converting and following them. See [conv.mem], [expr.mptr.oper]."""

from __future__ import annotations

from cxx2cl.sema import constants, places
from cxx2cl.sema.expressions import calls, members
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.overloads import conversions, ranks
from cxx2cl.sema.state import Indirect, Overloads, Scope, Template
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.reach import reached_from
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Class, Entity, Field, Function, Variable, base_paths, field_path
from cxx2cl.typed.patterns import UNTYPED
from cxx2cl.typed.tree import LVALUE, PRVALUE, Expr
from cxx2cl.typed.types import ClassType, FunctionType, MemberPointer, Type


def to_field(scope: Scope, node: nodes.Expr, loc: Location) -> Expr | None:
    """`&X::m`, if that is what the operand of `&` makes it."""
    if not isinstance(node, nodes.Name) or len(node.parts) == 1:
        return None
    found = names.require(scope, node)
    entity = found.entities[0]
    if not isinstance(entity, (Field, Indirect)):
        return None
    field = entity if isinstance(entity, Field) else entity.path[-1]
    if field.bits is not None or isinstance(field.type, ty.Reference):
        raise SourceError(loc, "no pointer to a member can name a bit-field or a reference")
    check_unique(scope, found.naming, entity.parent, loc)
    return tree.EntityRef(loc, ty.member_pointer(entity.parent.type, field.type), PRVALUE, field)


def check_unique(scope: Scope, naming: Class | None, owner: Class, loc: Location) -> None:
    if naming is not None and len(base_paths(naming, owner)) > 1:
        scope.unit.overlook(loc, f"{quoted(owner.type)} is an ambiguous base")


def _check_base(scope: Scope, derived: Type, base: Type, loc: Location, *, checked: bool) -> None:
    """The base must be unambiguous. Only a substitution insists on access to it."""
    if derived.bare is not base:
        initialize.base_path(
            scope if checked and scope.unit.mode.sfinae else None, derived, base, loc
        )


def in_derived(scope: Scope, e: Expr, t: MemberPointer, checked: bool) -> Expr:
    """A base's member as a derived class's has another offset."""
    if not isinstance(e.type, MemberPointer) or e.type.owner is t.owner:
        return e
    _check_base(scope, t.owner, e.type.owner, e.loc, checked=checked)
    if ty.is_method_pointer(t):
        return e
    moved = places.convert(e, t)
    return constants.try_fold(scope, moved) or moved


def cast(scope: Scope, kind: str, e: Expr, t: MemberPointer) -> Expr | None:
    """From one pointer to a member to another."""
    source, loc = e.type, e.loc
    assert isinstance(source, MemberPointer)
    static = kind in ("c", "static_cast")
    if static and conversions.standard(e, t):
        _check_base(scope, t.owner, source.owner, loc, checked=kind != "c")
        return initialize.converted(scope, e, t, explicit=True)
    if ty.is_field_pointer(source) != ty.is_field_pointer(t):
        return None
    if kind in ("static_cast", "reinterpret_cast") and not ranks.covers(t.target, source.target):
        return None
    alike = source.target.bare is t.target.bare or ty.drops_noexcept(source.target, t.target)
    if static and alike and lookup.derivation(source.owner, t.owner, loc):
        _check_base(scope, source.owner, t.owner, loc, checked=kind != "c")
        if ty.is_field_pointer(t):
            return places.convert(e, t, explicit=True)
    elif kind == "static_cast" or (
        kind == "const_cast" and not (alike and source.owner is t.owner)
    ):
        return None
    if ty.is_method_pointer(t):
        return places.convert(e, t, explicit=True)
    return tree.BitCast(loc, t, PRVALUE, e)


def check_comparable(scope: Scope, loc: Location, left: Expr, right: Expr) -> None:
    """A pointer to a method tells the method, but not which of two equal bases it is in."""
    t = left.type
    if isinstance(left, tree.Zero) or isinstance(right, tree.Zero) or scope.unit.mode.sfinae:
        return
    assert isinstance(t, MemberPointer) and isinstance(t.owner, ClassType)
    cls, wanted = t.owner.decl, t.target
    assert isinstance(wanted, FunctionType)
    for base in reached_from([cls], lambda c: [step.decl for step in c.bases]):
        named = [e for found in base.state.scope.names.values() for e in found]
        fits = any(
            isinstance(e, Template) or (isinstance(e, Function) and e.type.params == wanted.params)
            for e in named
            if e.name not in (base.name, f"~{base.name}")
        )
        if fits and len(base_paths(cls, base)) > 1:
            raise SourceError(
                loc,
                f"comparing two {quoted(t)} is not supported: the class has a base twice over",
                "compare pointers to methods of a class in between",
            )


def apply(scope: Scope, loc: Location, on: Expr, pointer: Expr) -> Expr:
    """`on.*pointer`."""
    pointer = places.value(pointer)
    t = pointer.type
    if not isinstance(t, MemberPointer) or _unrelated(on, t.owner, loc):
        raise SourceError(loc, f"{quoted(t)} is not a pointer to a member of {quoted(on.type)}")
    _check_base(scope, on.type, t.owner, loc, checked=True)
    if isinstance(t.target, FunctionType) and t.target.ref == "&" and on.category != LVALUE:
        scope.unit.overlook(loc, f"{quoted(t)} needs an lvalue")
    known = constants.try_fold(scope, pointer) is not None
    entity: Entity | None = (
        constants.entity(scope, pointer, "a pointer to a member") if known else None
    )
    if isinstance(entity, Field):
        path = field_path(entity)
        member = Indirect(entity.name, entity.loc, path[0].parent, path)
        return members.field_of(on, member, ty.class_of(t.owner), loc)
    if (
        entity is not None
        and isinstance(entity.parent, Class)
        and not _unrelated(on, entity.parent.type, loc)
    ):
        return Overloads(loc, UNTYPED, LVALUE, entity.name, [entity], None, on)
    if ty.is_method_pointer(t):
        unknown = _unknown_method(scope, loc, t)
        return Overloads(loc, UNTYPED, LVALUE, unknown.name, [unknown], None, on, through=pointer)
    if known and not scope.unit.mode.unevaluated:
        raise SourceError(loc, "this pointer to a member is null")
    return _at_offset(loc, on, pointer, t)


def _unknown_method(scope: Scope, loc: Location, t: MemberPointer) -> Function:
    assert isinstance(t.owner, ClassType) and isinstance(t.target, FunctionType)
    method = calls.stand_in(scope, loc, t.target)
    method.parent = t.owner.decl
    this = ty.qualified(t.owner, const=t.target.this_const, space=t.target.this_space)
    method.this = Variable("this", loc, method, ty.pointer_to(this), "param")
    return method


def _at_offset(loc: Location, on: Expr, pointer: Expr, t: MemberPointer) -> Expr:
    """A field that is chosen at run time."""
    assert isinstance(t.owner, ClassType)
    whole = members.as_owner(on, None, t.owner.decl, loc)
    offset = places.convert(pointer, ty.LONG)
    return places.at_offset(loc, whole, offset, ty.qualified_like(t.target, whole.type))


def _unrelated(on: Expr, owner: Type, loc: Location) -> bool:
    return on.type.bare is not owner and not lookup.derivation(on.type, owner, loc)
