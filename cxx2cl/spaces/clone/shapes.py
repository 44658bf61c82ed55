"""The spaces inside a type, and the C type that they make of it.

    struct View { float* data; };     struct View_global { __global float* data; };
                                      struct View_local { __local float* data; };

A shape lists only what is not global, so the members that no code touches cost nothing.
"""

from __future__ import annotations

from typing import Final, TypeAlias

from cxx2cl.ir.types import (
    Array,
    Field,
    Name,
    Pointer,
    Struct,
    Type,
    array_of,
    innermost,
    new_type,
    pointer_to,
)
from cxx2cl.spaces.infer.cells import Cell
from cxx2cl.spaces.infer.struct_components import Component, Components
from cxx2cl.spaces.masks import GLOBAL, c_space, is_mixed, letter, phrase, word
from cxx2cl.support.record import fresh, record, replace

# None when all is global; a pointer's spaces and its target's shape; or a struct's variant.
Shape: TypeAlias = "tuple[int, Shape] | Variant | None"

_MOST_DIFFERENCES: Final = 8  # past these, a number tells two names apart as well
_MOST_WORDS: Final = 2


@record
class Variant:
    """One choice of spaces for a component of structs. Variants are interned."""

    members: dict[Field, Shape]
    structs: dict[Struct, Struct] = fresh(factory=dict)  # those made so far


def pointer_shape(shape: Shape) -> tuple[int, Shape]:
    return shape if isinstance(shape, tuple) else (GLOBAL, None)


def with_remark(comment: str | None, subject: str, type: Type, shape: Shape) -> str | None:
    """A tagged pointer is declared `__global`, so a comment says what it really is."""
    mask = pointer_shape(shape)[0]
    if not isinstance(innermost(type), Pointer) or not is_mixed(mask):
        return comment
    remark = f"{subject} is tagged: it points to {phrase(mask)} memory."
    return f"{comment}\n{remark}" if comment else remark


class Variants:
    """The program's struct variants."""

    def __init__(self, components: Components) -> None:
        self.components = components
        self.made: dict[Struct, list[tuple[Variant, Struct]]] = {}
        self._interned: dict[tuple[Component, frozenset[tuple[Field, Shape]]], Variant] = {}
        self._fields: dict[tuple[Type, Field], Field] = {}

    def intern(self, component: Component, members: dict[Field, Shape]) -> Variant:
        key = (component, frozenset(members.items()))
        if key not in self._interned:
            self._interned[key] = Variant(members)
        return self._interned[key]

    def field(self, struct: Type, field: Field) -> Field:
        """The counterpart of an original field in a struct that may be a variant."""
        return self._fields.get((struct, field), field)

    def c_type(
        self, type: Type, shape: Shape, within: tuple[Component, Variant] | None = None
    ) -> Type:
        if not self.components.open[type]:
            return type
        if isinstance(type, Array):
            return array_of(self.c_type(type.element, shape, within), type.length, type.bound)
        if isinstance(type, Pointer):
            mask, below = pointer_shape(shape)
            target = self.c_type(type.target, below, within)
            return pointer_to(target, type.space or c_space(mask), type.const, type.volatile)
        assert isinstance(type, Struct)
        component = self.components.of(type)
        if within is not None and within[0] is component:
            shape = within[1]
        variant = shape if isinstance(shape, Variant) else self.intern(component, {})
        return variant.structs.get(type) or self._struct(type, component, variant)

    def _struct(self, origin: Struct, component: Component, variant: Variant) -> Struct:
        name = Name(origin.name.base, [*origin.name.details], origin.name.display)
        made = variant.structs[origin] = new_type(
            replace(origin, name=name, fields=[], origin=origin)
        )
        self.made.setdefault(origin, []).append((variant, made))
        for field in origin.fields:
            shape = variant.members.get(field)
            made.fields.append(
                replace(field, type=self.c_type(field.type, shape, (component, variant)))
            )
            made.comment = with_remark(made.comment, field.name, field.type, shape)
            self._fields[made, field] = made.fields[-1]
        return made

    def name_structs(self) -> None:
        """Name the variants of each struct after the spaces in which they differ."""
        for origin, made in self.made.items():
            details = self.details([origin], [[variant] for variant, _ in made])
            for (_, struct), detail in zip(made, details, strict=True):
                struct.name.details += detail

    def details(self, types: list[Type], rivals: list[list[Shape]]) -> list[list[str]]:
        """What to add to the names of rivals, each of which has a shape for each of `types`."""
        found: list[list[int]] = [[] for _ in rivals]
        for place, type in enumerate(types):
            longer = [row.copy() for row in found]
            self._differences(type, [shapes[place] for shapes in rivals], longer)
            if len(set(map(tuple, longer))) > len(set(map(tuple, found))):
                found = longer
        if len(found[0]) > _MOST_WORDS:
            return [["".join(map(letter, masks))] for masks in found]
        return [["_".join(map(word, masks))] if masks else [] for masks in found]

    def _differences(self, type: Type, shapes: list[Shape], found: list[list[int]]) -> None:
        if len(found[0]) >= _MOST_DIFFERENCES or all(shape == shapes[0] for shape in shapes):
            return
        type = innermost(type)
        if isinstance(type, Pointer):
            masks, targets = zip(*map(pointer_shape, shapes), strict=True)
            if len(set(masks)) > 1:
                for row, mask in zip(found, masks, strict=True):
                    row.append(mask)
            self._differences(type.target, list(targets), found)
        elif isinstance(type, Struct):
            members = [shape.members if isinstance(shape, Variant) else {} for shape in shapes]
            for struct in dict.fromkeys([type, *self.components.of(type).structs]):
                for field in struct.fields:
                    self._differences(field.type, [each.get(field) for each in members], found)


class Shapes:
    """The shapes of one clone's cells."""

    def __init__(
        self, variants: Variants, masks: list[int], given: dict[tuple[Cell, Component], Shape]
    ) -> None:
        self._variants = variants
        self._components = variants.components
        self._masks = masks
        # The caller gives the variants that it can see, as only it knows their other members.
        self._known = given

    def of(self, cell: Cell | None, type: Type, within: Component | None = None) -> Shape:
        if cell is None or not self._components.open[type]:
            return None
        cell, type = cell.root(), innermost(type)
        if isinstance(type, Pointer):
            mask = GLOBAL if type.space else self._masks[cell.index] or GLOBAL
            below = self.of(cell.target, type.target, within)
            return None if mask == GLOBAL and below is None else (mask, below)
        assert isinstance(type, Struct)
        component = self._components.of(type)
        return None if component is within else self.variant(cell, component)

    def variant(self, cell: Cell, component: Component) -> Shape:
        key = (cell.root(), component)
        if key not in self._known:
            members: dict[Field, Shape] = {}
            for field, member in key[0].members.items():
                if self._components.of(self._components.owner[field]) is component:
                    shape = self.of(member, field.type, component)
                    if shape is not None:
                        members[field] = shape
            self._known[key] = self._variants.intern(component, members) if members else None
        return self._known[key]

    def c_type(self, cell: Cell | None, type: Type) -> Type:
        return self._variants.c_type(type, self.of(cell, type))
