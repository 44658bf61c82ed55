"""Telling a library's entities: those of `std` that the language relies on, and the driver's."""

from __future__ import annotations

from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Class, Entity, Function, Namespace
from cxx2cl.typed.types import ClassType, Type


def is_std(entity: object, *names: str) -> bool:
    if not isinstance(entity, Entity) or entity.name not in names:
        return False
    parent = entity.parent
    return isinstance(parent, Namespace) and parent.name == "std" and parent.parent is None


def list_element(t: Type) -> Type | None:
    """`E`, if `t` is `std::initializer_list<E>`."""
    if isinstance(t, ClassType) and t.decl.args and is_std(t.decl, "initializer_list"):
        element = t.decl.args[0]
        return element if isinstance(element, Type) else None
    return None


def is_native(entity: Entity) -> bool:
    """Whether this could be a vendor's built-in, which the user declared, or in a library."""
    if isinstance(entity, Function) and entity.c_linkage and not entity.kernel:
        return True
    if not isinstance(entity, Function) or isinstance(entity.parent, (Class, Namespace)):
        return False
    types = [ty.non_reference(t) for t in (entity.type.result, *entity.type.params)]
    plain = entity.args is None and not entity.kernel and not entity.name.startswith("operator")
    return plain and all(t.builtin for t in types)
