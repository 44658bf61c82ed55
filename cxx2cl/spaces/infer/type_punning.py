"""Merging the cells that casts have made the same bytes.

A cast keeps a pointer's cell and adds a view to it. Views keep their members apart, so an arena
holds a `Node` with local links beside a `Span` over global memory. That is right only while no
pointer is written under one name and read under another, which happens in these ways:

    (Derived*)&derived.base           a member is taken for what contains it
    (int**)(void*)&span               an object is taken for what it contains
    (Other*)&span, or a union         unrelated types overlap
    ((char*)&a)[i] = ((char*)&b)[i]   the pointer is copied as numbers
"""

from __future__ import annotations

from cxx2cl.ir.types import Array, Field, Pointer, Struct, Type, innermost, size_of
from cxx2cl.spaces.infer.cells import (
    EXPOSED,
    FROM_EMPTY,
    OPEN,
    SCRIBBLED,
    STORED,
    TO_EMPTY,
    VARIABLE,
    Cell,
    Memory,
    reachable,
)

_POINTER_SIZE = 8


def reconcile(memory: Memory, interface: list[Cell]) -> list[Cell]:
    """Merge until nothing changes. Returns the punned cells that no caller can see."""
    puns = _Puns(memory)
    while True:
        before = memory.merges, len(memory.punned)
        cells = list(dict.fromkeys([cell.root() for cell in memory.punned]))
        for cell in cells:
            if cell.root().flags & (TO_EMPTY | FROM_EMPTY) == TO_EMPTY | FROM_EMPTY:
                memory.mark(cell, EXPOSED)
            puns.with_containers(cell)
            puns.between_views(cell)
        puns.through_copies()
        if before != (memory.merges, len(memory.punned)):
            continue
        outside = reachable(interface)
        hidden = [cell for cell in cells if cell not in outside]
        # A pointer that is read and never stored must have come in under another name.
        for cell in hidden:
            if unwritten_pointers(cell):
                memory.mark(cell, EXPOSED)
        if before[1] == len(memory.punned):
            return hidden


def has_puns(memory: Memory) -> bool:
    """Whether some cast does more than go to an empty base and back, or give raw bytes a type."""
    cells = [cell.root() for cell in memory.punned]
    return any(cell.flags & (VARIABLE | SCRIBBLED) or len(cell.views) > 1 for cell in cells)


def unwritten_pointers(cell: Cell) -> list[Cell]:
    """The pointers among the cell's own bytes that are read but never stored."""
    inside = [cell.root()]
    seen = set(inside)
    for part in inside:
        for member in part.members.values():
            if member.root() not in seen:
                seen.add(member.root())
                inside.append(member.root())
    return [part for part in inside if part.reader and part.flags & (OPEN | STORED) == OPEN]


def copy_groups(memory: Memory) -> list[list[Cell]]:
    """The cells between which numbers are copied, directly or not."""
    neighbours: dict[Cell, list[Cell]] = {}
    for first, second in memory.copies:
        neighbours.setdefault(first.root(), []).append(second.root())
        neighbours.setdefault(second.root(), []).append(first.root())
    groups = []
    for start in list(neighbours):
        if start in neighbours:
            group = [start]
            for cell in group:
                group += neighbours.pop(cell, ())
            groups.append(list(dict.fromkeys(group)))
    return groups


def _are_alternatives(first: Struct, second: Struct) -> bool:
    """Two cases of a virtual call never see one object, nor do two lambdas behind a `void*`."""
    return (first.closure and second.closure) or not first.vptrs.isdisjoint(second.vptrs)


class _Puns:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._components = memory.components

    def with_containers(self, cell: Cell) -> None:
        for type in list(cell.root().casts):
            self._climb(cell, type, cell.root(), set())

    def between_views(self, cell: Cell) -> None:
        views = list(cell.root().views)
        structs = [view for view in views if not view.overlaps]
        for outer in structs:
            for inner in views:
                if self._contains(outer, inner):
                    self._merge_with_parts(cell, cell, outer, inner)
        if cell.root().flags & VARIABLE:
            for outer in structs:
                self._merge_with_parts(cell, cell, outer, None)
        if cell.root().flags & EXPOSED:
            in_union = len(structs) < len(views)
            kin = [set() if in_union else self._kin(struct, structs) for struct in structs]
            for place, first in enumerate(structs):
                for second, its_kin in zip(structs[:place], kin, strict=False):
                    if its_kin.isdisjoint(kin[place]) and not _are_alternatives(first, second):
                        self._merge_overlapping(cell, first, second)

    def through_copies(self) -> None:
        for group in copy_groups(self._memory):
            if any(cell.flags & EXPOSED for cell in group):
                for cell in group[1:]:
                    self._memory.merge(group[0], cell)

    def _climb(self, cell: Cell, type: Type, below: Cell, seen: set[Cell]) -> None:
        """Find the nearest container of `cell` that explains why it is taken for `type`."""
        wanted = type if isinstance(type, Struct) else None
        seen.add(below)
        for parent, field in list(below.parents):
            parent = parent.root()
            if parent in seen or self._is_or_contains(innermost(field.type), wanted):
                continue
            views = [self._components.owner[field], *parent.views]
            if wanted and any(self._is_or_contains(wanted, view) for view in views):
                self._memory.merge(parent, cell)
                continue
            # An array of numbers is raw storage: what is put there is not one of its neighbours.
            neighbours = [] if isinstance(field.type, Array) else views
            holders = [view for view in neighbours if self._contains(view, wanted)]
            for holder in holders:
                self._merge_with_parts(cell, parent, holder, wanted)
            if not holders:
                self._climb(cell, type, parent, seen)

    def _merge_with_parts(self, cell: Cell, whole: Cell, of: Struct, part: Struct | None) -> None:
        """Make `cell` one of the `part`s of `whole`. A `part` of None is any pointer."""
        candidates = self._parts(whole, of, part)
        if cell.root() not in [candidate.root() for candidate in candidates]:
            for candidate in candidates:
                self._memory.merge(cell, candidate)

    def _parts(self, whole: Cell, of: Struct, part: Struct | None) -> list[Cell]:
        found = []
        for field in of.fields:
            inner = innermost(field.type)
            if inner is part or (part is None and isinstance(inner, Pointer)):
                found.append(self._memory.member(whole, field))
            elif isinstance(inner, Struct) and self._contains(inner, part):
                found += self._parts(self._memory.member(whole, field), inner, part)
        return found

    def _merge_overlapping(self, cell: Cell, first: Struct, second: Struct) -> None:
        others = self._extents(second, 0, 0, ())
        for start, end, path in self._extents(first, 0, 0, ()):
            for other_start, other_end, other_path in others:
                if start < other_end and other_start < end:
                    self._memory.merge(self._follow(cell, path), self._follow(cell, other_path))

    def _extents(
        self, struct: Struct, offset: int, repeat: int, path: tuple[Field, ...]
    ) -> list[tuple[int, int, tuple[Field, ...]]]:
        """The bytes that each pointer member spans, with all its repeats in arrays."""
        found = []
        for field in struct.fields:
            inner, start = innermost(field.type), offset + field.offset
            if self._components.holds_pointer(inner):
                further = repeat + size_of(field.type) - size_of(inner)
                if isinstance(inner, Struct):
                    found += self._extents(inner, start, further, (*path, field))
                else:
                    found.append((start, start + further + _POINTER_SIZE, (*path, field)))
        return found

    def _follow(self, cell: Cell, path: tuple[Field, ...]) -> Cell:
        for field in path:
            cell = self._memory.member(cell, field)
        return cell

    def _kin(self, struct: Struct, views: list[Struct]) -> set[object]:
        """Views with kin in common are no pun: they are bases of one class, or links of a list."""
        containers = [view for view in views if self._is_or_contains(view, struct)]
        return {self._components.of(struct), *containers}

    def _contains(self, outer: Struct, inner: Struct | None) -> bool:
        if inner is None:
            return self._components.holds_pointer(outer)
        return inner in self._components.parts(outer)

    def _is_or_contains(self, outer: Type, inner: Struct | None) -> bool:
        if isinstance(outer, Struct):
            return outer is inner or self._contains(outer, inner)
        return inner is None and isinstance(outer, Pointer)
