"""A namespace's name with many overloads, as when each of a thousand classes has an `operator+`.

Lookup hands such a list on as it is, and a call asks its index. So a call does not cost more for
each overload that has nothing to do with it.
"""

from __future__ import annotations

from collections.abc import Iterable

from cxx2cl.typed.entities import Entity, Function
from cxx2cl.typed.types import Type

MANY = 16


class IndexedOverloads(list[Entity]):
    """Only functions and function templates. They are only ever appended."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        super().__init__(entities)
        self._positions: dict[Type | None, list[int]] = {}  # by parameter; templates under None
        self._indexed = 0

    def taking(self, types: Iterable[Type]) -> list[Entity]:
        """In their order: the templates, and the functions with a parameter among `types`."""
        for position in range(self._indexed, len(self)):
            entity = self[position]
            for key in entity.type.params if type(entity) is Function else (None,):
                self._positions.setdefault(key, []).append(position)
        self._indexed = len(self)
        found = {at for key in (None, *types) for at in self._positions.get(key, ())}
        return [self[position] for position in sorted(found)]
