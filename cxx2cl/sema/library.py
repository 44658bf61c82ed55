"""The few parts of the standard library that the language itself relies on."""

from __future__ import annotations

from cxx2cl.sema.names import lookup
from cxx2cl.sema.state import Scope, Template
from cxx2cl.sema.templates import instantiate
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed.entities import Entity, Namespace, TemplateArgument
from cxx2cl.typed.types import ClassType, Type


def is_std(entity: object, *names: str) -> bool:
    if not isinstance(entity, Entity) or entity.name not in names:
        return False
    parent = entity.parent
    return isinstance(parent, Namespace) and parent.name == "std" and parent.parent is None


def std_template(scope: Scope, name: str, loc: Location) -> Template | None:
    for std in scope.unit.top.names.get("std", []):
        if isinstance(std, Namespace):
            found = lookup.qualified(scope, std.scope, name, loc, types=True)
            return found[0] if found and isinstance(found[0], Template) else None
    return None


def initializer_list(scope: Scope, element: TemplateArgument, loc: Location) -> Type:
    template = std_template(scope, "initializer_list", loc)
    if template is None:
        raise SourceError(
            loc, "this brace list needs std::initializer_list", "add #include <initializer_list>"
        )
    return instantiate.type_from(scope, template, [element], loc)


def list_element(t: Type) -> Type | None:
    """`E`, if `t` is `std::initializer_list<E>`."""
    if isinstance(t, ClassType) and t.decl.args and is_std(t.decl, "initializer_list"):
        element = t.decl.args[0]
        return element if isinstance(element, Type) else None
    return None
