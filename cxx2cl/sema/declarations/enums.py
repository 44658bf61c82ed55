"""Enumerations: [dcl.enum]."""

from __future__ import annotations

from cxx2cl.sema import constants
from cxx2cl.sema.declarations import attributes, classes, declarators, fitness
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.state import Scope
from cxx2cl.sema.templates import instantiate
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Enum, Enumerator
from cxx2cl.typed.types import EnumType, Scalar, Type


def specifier(scope: Scope, node: nodes.EnumSpec, first: Location) -> Type:
    if node.attributes:
        fitness.check_attributes(scope, "enum", node.attributes)
    declares = node.enumerators is not None or node.scoped or node.underlying is not None
    if node.name and not declares:
        return classes.tag_named(scope, node.name) or names.as_type(scope, node.name)
    home = (node.name and names.qualifier(scope, node.name)) or classes.tag_scope(scope)
    name = node.name.parts[-1].text if node.name else ""
    enum = next((e for e in home.names.get(name, []) if isinstance(e, Enum)), None)
    loc = declarators.commented(node.name.loc if node.name else node.loc, first)
    if enum is None:
        underlying = _underlying(scope, node)
        fixed = underlying is not None
        enum = Enum(name, loc, home.owner, node.scoped, underlying or ty.INT, fixed, home)
        enum.type = ty.new_type(EnumType(enum), builtin=False)
        enum.scope = scope.child("enum", enum)
        lookup.declare(home, enum)
        classes.note_member(scope, enum)
    elif enum.enumerators and node.enumerators is not None:
        raise lookup.redefinition(name, loc, enum)
    if node.enumerators is not None:
        _define(
            scope,
            home,
            enum,
            node.enumerators,
            packed=bool(attributes.find(node.attributes, "packed")),
        )
    elif scope.templated and scope.cls and scope.unit.mode.deferred is not None:
        # Its values may name any member, so it waits for the closing brace.
        scope.unit.mode.deferred.append(lambda: _define_out_of_line(home, enum))
    return enum.type


def _define_out_of_line(home: Scope, enum: Enum) -> None:
    """A class template's member enum may have its enumerators outside the class."""
    for found, inside in instantiate.out_of_line(enum, "enum", None):
        syntax = found.syntax
        spec = syntax.specifiers.type if isinstance(syntax, nodes.SimpleDecl) else None
        if isinstance(spec, nodes.EnumSpec) and spec.enumerators is not None:
            if enum.enumerators:
                raise lookup.redefinition(enum.name, spec.loc, enum)
            enum.scope.parent, enum.scope.lookup_point = inside, inside.lookup_point
            _define(home, home, enum, spec.enumerators, packed=False)
    if home.cls and (level := home.cls.state.access.get(enum)):
        home.cls.state.access.update(dict.fromkeys(enum.enumerators, level))


def _underlying(scope: Scope, node: nodes.EnumSpec) -> Scalar | None:
    if node.underlying is None:
        return ty.INT if node.scoped else None
    t = declarators.type_id(scope, node.underlying).bare
    if not (isinstance(t, Scalar) and ty.is_integer(t)):
        raise SourceError(node.underlying.loc, f"an enum's type is an integer, not {quoted(t)}")
    return t


def _define(
    scope: Scope, home: Scope, enum: Enum, items: list[nodes.Enumerator], *, packed: bool
) -> None:
    value, kind = -1, enum.underlying
    for item in items:
        value += 1
        if item.value is not None:
            try:
                value, kind = _value(enum, item.value)
            except SourceError as error:
                scope.unit.report(error)
        if enum.fixed and not fits(value, enum.underlying):
            message = f"{value} does not fit in the enum's type {quoted(enum.underlying)}"
            scope.unit.report(SourceError(item.loc, message))
        elif not fits(value, kind):
            kind = _smallest(value, value, (ty.LONG, ty.ULONG), item.loc)
        # Until the closing brace, an enumerator has the type of its value.
        enumerator = Enumerator(item.name, item.loc, enum, kind, value)
        enum.enumerators.append(enumerator)
        lookup.declare(enum.scope, enumerator)
        if not enum.scoped:
            lookup.declare(home, enumerator)
            classes.note_member(scope, enumerator)
    if not enum.fixed:
        low, high = value_range(enum)
        choices = [t for t in ty.INTEGERS if t.signed == (low < 0) and (packed or t.size >= 4)]
        enum.underlying = _smallest(low, high, tuple(choices), enum.loc)
    for enumerator in enum.enumerators:
        # In C an enumerator is an int.
        plain = not scope.unit.cxx and fits(enumerator.value, ty.INT)
        enumerator.type = ty.INT if plain else enum.type


def _value(enum: Enum, node: nodes.Expr) -> tuple[int, Scalar]:
    scope = enum.scope
    with scope.unit.entering(unevaluated=True):
        written = expressions.integral(scope, node)
    kind = written.type.decl.underlying if isinstance(written.type, EnumType) else written.type
    assert isinstance(kind, Scalar)
    value = constants.integer(scope, written, "an enumerator's value")
    return value, enum.underlying if enum.fixed else kind


def value_range(enum: Enum) -> tuple[int, int]:
    values = [e.value for e in enum.enumerators] or [0]
    return min(values), max(values)


def fits(value: int, t: Scalar) -> bool:
    bits = 1 if t.kind == "bool" else t.size * 8
    return -(1 << bits - 1) <= value < 1 << bits - 1 if t.signed else 0 <= value < 1 << bits


def _smallest(low: int, high: int, choices: tuple[Scalar, ...], loc: Location) -> Scalar:
    for t in choices:
        if fits(low, t) and fits(high, t):
            return t
    raise SourceError(loc, "no integer type holds all the values of this enum")


def promoted(enum: Enum) -> Scalar:
    """What an unscoped enum becomes in arithmetic."""
    if enum.fixed:
        return enum.underlying if enum.underlying.size >= 4 else ty.INT
    key = ("promoted", len(enum.enumerators))
    if key not in enum.type.derived:
        choices = (ty.INT, ty.UINT, ty.LONG, ty.ULONG)
        enum.type.derived[key] = _smallest(*value_range(enum), choices, enum.loc)
    found: Scalar = enum.type.derived[key]
    return found
