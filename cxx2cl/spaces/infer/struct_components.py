"""The strongly connected components of structs that point to one another, and what types hold."""

from __future__ import annotations

from cxx2cl.ir.types import Array, Field, Pointer, Struct, Type, innermost
from cxx2cl.support.reach import components
from cxx2cl.support.record import record


@record
class Component:
    """Structs that lead back to one another, or one that does not lead back to itself.

    A component shares one set of space variables, which keeps a recursive struct's variants finite.
    """

    structs: list[Struct]
    open: bool = False  # some pointer that it leads to has no written space


def struct_behind(type: Type) -> Struct | None:
    """The struct at the end of a chain of pointers and arrays."""
    while isinstance(type, (Pointer, Array)):
        type = type.target if isinstance(type, Pointer) else type.element
    return type if isinstance(type, Struct) else None


class _Openness(dict[Type, bool]):
    """Whether a type leads to a pointer with no written space. It is asked of every expression."""

    def __init__(self, components: Components) -> None:
        self._components = components

    def __missing__(self, type: Type) -> bool:
        struct = struct_behind(type)
        answer = _has_unwritten_link(type) or bool(struct and self._components.of(struct).open)
        self[type] = answer
        return answer


def _has_unwritten_link(type: Type) -> bool:
    while isinstance(link := innermost(type), Pointer):
        if link.space is None:
            return True
        type = link.target
    return False


class Components:
    def __init__(self) -> None:
        self.open = _Openness(self)
        self.owner: dict[Field, Struct] = {}
        self._components: dict[Struct, Component] = {}
        self._parts: dict[Struct, frozenset[Struct]] = {}
        self._holds: dict[Struct, bool] = {}

    def of(self, struct: Struct) -> Component:
        if struct not in self._components:
            for structs in components([struct], self._unseen_behind):
                self._found(structs)
        return self._components[struct]

    def holds_pointer(self, type: Type) -> bool:
        """Whether an object of this type has a pointer among its own bytes."""
        type = innermost(type)
        if not isinstance(type, Struct):
            return isinstance(type, Pointer)
        if type not in self._holds:
            self.of(type)  # so that its fields have their owner
            holders = [field for field in type.fields if self.holds_pointer(field.type)]
            self._holds[type] = bool(holders)
        return self._holds[type]

    def parts(self, struct: Struct) -> frozenset[Struct]:
        """The structs that are inside this one by value, at any depth."""
        if struct not in self._parts:
            found: set[Struct] = set()
            for field in struct.fields:
                if isinstance(inner := innermost(field.type), Struct):
                    found |= {inner, *self.parts(inner)}
            self._parts[struct] = frozenset(found)
        return self._parts[struct]

    def _unseen_behind(self, struct: Struct) -> list[Struct]:
        behind = [struct_behind(field.type) for field in struct.fields]
        return [inner for inner in behind if inner and inner not in self._components]

    def _found(self, structs: list[Struct]) -> None:
        component = Component(structs)
        self._components.update(dict.fromkeys(structs, component))
        for struct in structs:
            for field in struct.fields:
                self.owner[field] = struct
                inner = struct_behind(field.type)
                if _has_unwritten_link(field.type) or (inner and self._components[inner].open):
                    component.open = True
