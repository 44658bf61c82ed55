"""Structured bindings: [dcl.struct.bind]."""

from __future__ import annotations

from cxx2cl.sema import constants, places
from cxx2cl.sema.declarations import classes, declarators, fitness, variables
from cxx2cl.sema.device import vectors
from cxx2cl.sema.expressions import calls, expressions, members
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import access, lookup, names
from cxx2cl.sema.state import Overloads, Part, Scope, Template
from cxx2cl.sema.templates import deduce, instantiate
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Class, Field, Variable
from cxx2cl.typed.patterns import UNTYPED
from cxx2cl.typed.tree import LVALUE, Expr
from cxx2cl.typed.types import Array, ClassType, Reference, Type


def declare(scope: Scope, node: nodes.Bindings, value: Expr) -> list[tree.Stmt]:
    loc = node.loc
    fitness.check(scope, "structured binding", node.specifiers)
    declared = ty.without_generic(declarators.base_type(scope, node.specifiers))
    if not declarators.has_auto(declared):
        raise SourceError(loc, "a structured binding is declared with 'auto'")
    direct = node.init is not None and not node.init.equals
    if node.reference is None and isinstance(value.type, Array):
        t: Type = ty.qualified_like(ty.without_space(value.type), declared)
        init = initialize.copy_object(scope, value, t, direct=direct)
    else:
        declared = declarators.apply(scope, declared, [node.reference] if node.reference else [])
        t = deduce.auto_type(scope, declared, value)
        init = (
            initialize.parenthesized(scope, loc, [value], t)
            if direct
            else initialize.copy(scope, value, t)
        )
    _check_storage(scope, node, t, init)
    whole, code = variables.hidden(scope, "_".join([p.text for p in node.names[:3]]), loc, t, init)
    t = ty.non_reference(t)
    size = _tuple_size(scope, t, loc)
    if isinstance(t, Array):
        _require_count(node, t, t.length or 0)
        for index, part in enumerate(node.names):
            lookup.declare(scope, _element(part, whole, t.element, index))
    elif isinstance(t, ty.Vector):
        _require_count(node, t, t.lanes)
        for index, part in enumerate(node.names):
            lookup.declare(scope, _lane(scope, part, whole, index))
    elif size is not None:
        _require_count(node, t, size)
        for index, part in enumerate(node.names):
            code += _tuple_element(scope, part, whole, index)
    else:
        fields = _fields(t, loc)
        _require_count(node, t, len(fields))
        for part, field in zip(node.names, fields, strict=True):
            assert isinstance(t, ClassType)
            access.check(scope, t.decl, field, part.loc)
            lookup.declare(scope, _field(part, whole, field))
    return code


def _check_storage(scope: Scope, node: nodes.Bindings, t: Type, init: Expr) -> None:
    """The object is private, and made anew each time. Only a constant cannot show that."""
    static = "static" in node.specifiers.words
    if static and ty.non_reference(t).const and constants.try_fold(scope, init):
        static = False
    if static or t.space not in (None, "private"):
        raise SourceError(
            node.loc,
            f"a structured binding cannot be '{'static' if static else f'__{t.space}'}'",
            "declare the object as a variable, and bind to it with 'auto&'",
        )


def _require_count(node: nodes.Bindings, t: Type, count: int) -> None:
    if count != len(node.names):
        raise SourceError(
            node.loc, f"{quoted(t)} has {count} parts, and {len(node.names)} are named"
        )


def _element(part: nodes.NamePart, whole: Variable, t: Type, index: int) -> Part:
    return Part(
        part.text,
        part.loc,
        whole.parent,
        t,
        lambda at: places.element(places.variable(at, whole), index),
    )


def _lane(scope: Scope, part: nodes.NamePart, whole: Variable, index: int) -> Part:
    def make(at: Location) -> Expr:
        return vectors.lane(
            scope, at, places.variable(at, whole), places.literal(at, ty.INT, index)
        )

    return Part(part.text, part.loc, whole.parent, make(part.loc).type, make)


def _field(part: nodes.NamePart, whole: Variable, field: Field) -> Part:
    def make(at: Location) -> Expr:
        return members.field_of(places.variable(at, whole), field, None, at)

    t = field.type if isinstance(field.type, Reference) else make(part.loc).type
    return Part(part.text, part.loc, whole.parent, t, make)


def _fields(t: Type, loc: Location) -> list[Field]:
    if not isinstance(t, ClassType) or t.decl.key == "union" or t.decl.closure:
        raise SourceError(loc, f"{quoted(t)} cannot be taken apart")
    classes.require_complete(t, loc)
    holders = _holders(t.decl)
    if len(holders) > 1 or any(classes.is_anonymous(f) for c in holders for f in c.fields):
        raise SourceError(
            loc, f"{quoted(t)} cannot be taken apart: its fields are not all in one class"
        )
    return classes.data_fields(holders[0]) if holders else []


def _holders(cls: Class) -> list[Class]:
    return [cls] * bool(cls.fields) + [c for base in cls.bases for c in _holders(base.decl)]


def _member_of(scope: Scope, t: Type, name: str, loc: Location) -> names.Found:
    part = nodes.NamePart(loc, name)
    return names.find_part(scope, names.scope_of(t, part), part, types=False)


def _tuple_size(scope: Scope, t: Type, loc: Location) -> int | None:
    template = lookup.std_template(scope, "tuple_size", loc)
    if template is None or not isinstance(t, ClassType):
        return None
    trait = instantiate.type_from(scope, template, [t.bare], loc)
    found = _member_of(scope, trait, "value", loc) if classes.is_complete(trait, loc) else None
    if found is None or not found.entities:
        return None
    size = expressions.named(scope, found, nodes.NamePart(loc, "value"))
    return constants.integer(scope, places.value(size), "std::tuple_size")


def _tuple_element(
    scope: Scope, part: nodes.NamePart, whole: Variable, index: int
) -> list[tree.Stmt]:
    loc, position = part.loc, scope.unit.value(ty.ULONG, index)
    e = places.variable(loc, whole)
    if not isinstance(whole.type, Reference) or whole.type.rvalue:
        e = places.moved(e)
    assert isinstance(e.type, ClassType)
    getters = [x for x in lookup.member(e.type.decl, "get", loc) if isinstance(x, Template)]
    if getters:
        got = calls.call(
            scope,
            loc,
            Overloads(loc, UNTYPED, LVALUE, "get", [*getters], [position], e, e.type.decl),
            [],
        )
    else:
        found = lookup.by_arguments(scope, "get", [e.type], loc)
        got = calls.call(scope, loc, Overloads(loc, UNTYPED, LVALUE, "get", found, [position]), [e])
    t = _element_type(scope, e.type, index, loc) or got.type
    reference = ty.reference_to(t, rvalue=got.category != LVALUE)
    variable, code = variables.hidden(
        scope, part.text, loc, reference, initialize.copy(scope, got, reference)
    )
    variable.hidden = False  # it has the name that the user gave
    lookup.declare(
        scope, Part(part.text, loc, whole.parent, t, lambda at: places.variable(at, variable))
    )
    return code


def _element_type(scope: Scope, t: Type, index: int, loc: Location) -> Type | None:
    template = lookup.std_template(scope, "tuple_element", loc)
    if template is None:
        return None
    trait = instantiate.type_from(scope, template, [scope.unit.value(ty.ULONG, index), t.bare], loc)
    found = _member_of(scope, trait, "type", loc).entities
    named = names.type_named(scope, found[0], nodes.NamePart(loc, "type")) if found else None
    return named and ty.qualified(named, t.const, t.volatile)
