"""Where the types of a call's arguments lead lookup: [basic.lookup.argdep].

Each class remembers its answer, so a type that nests a thousand others costs no more than one.
"""

from __future__ import annotations

from collections.abc import Iterable

from cxx2cl.sema.declarations import classes
from cxx2cl.sema.state import Scope, Template
from cxx2cl.source.location import Location
from cxx2cl.typed.entities import Class, Entity, Namespace, TemplateArgument
from cxx2cl.typed.types import (
    Array,
    ClassType,
    EnumType,
    FunctionType,
    MemberPointer,
    Pointer,
    Reference,
)

# Namespaces, and the classes that have friends or may yet get some.
Places = dict[Scope | Class, None]


def places_of(scope: Scope, arguments: Iterable[TemplateArgument], loc: Location) -> Places:
    found: Places = {}
    for argument in arguments:
        if isinstance(argument, ClassType):
            found |= _of_class(scope, argument.decl, loc)
        elif isinstance(argument, EnumType):
            found |= _around(scope, argument.decl)
        elif isinstance(argument, Template):
            found[_namespace(scope, argument)] = None
        elif parts := _parts(argument):
            found |= places_of(scope, parts, loc)
    return found


def _parts(argument: TemplateArgument) -> tuple[TemplateArgument, ...]:
    if isinstance(argument, FunctionType):
        return argument.result, *argument.params
    if isinstance(argument, MemberPointer):
        return argument.owner, argument.target
    if isinstance(argument, (Pointer, Reference)):
        return (argument.target,)
    if isinstance(argument, Array):
        return (argument.element,)
    return argument if isinstance(argument, tuple) else ()


def _of_class(scope: Scope, cls: Class, loc: Location) -> Places:
    found: Places | None = cls.type.derived.get("associated")
    if found is None:
        classes.try_complete(cls, loc)
        found = (
            _with_bases(scope, cls) | places_of(scope, cls.args or (), loc) | _around(scope, cls)
        )
        if all(place.complete for place in found if isinstance(place, Class)):
            cls.type.derived["associated"] = found
    return found


def _with_bases(scope: Scope, cls: Class) -> Places:
    found = _own(cls)
    found[_namespace(scope, cls)] = None
    for base in cls.bases:
        found |= _with_bases(scope, base.decl)
    return found


def _around(scope: Scope, entity: Entity) -> Places:
    found = _own(entity.parent) if isinstance(entity.parent, Class) else {}
    found[_namespace(scope, entity)] = None
    return found


def _own(cls: Class) -> Places:
    return {cls: None} if cls.state.hidden_friends or not cls.complete else {}


def _namespace(scope: Scope, entity: Entity) -> Scope:
    parent = entity.parent
    while parent is not None and not isinstance(parent, Namespace):
        parent = parent.parent
    space = parent.scope if parent else scope.unit.top
    while space.parent and space in space.parent.inlines:
        space = space.parent
    return space
