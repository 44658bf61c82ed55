"""The model of memory for `aliases.py`: cells that merge, and copies of pointers between them.

Objects that one pointer may point to are one cell, as in Steensgaard's analysis. A cell that holds
a pointer also knows the cells that it is copied from, so what is done through the result of
`max(limit, x)` reaches back to `limit`, and what is done to `x` alone does not.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from cxx2cl.ir import types as it
from cxx2cl.support.reach import reached_from

# Of a pointer. These pass to the pointers that it is copied from.
GLOBAL: Final = 1  # something writes through it, or needs it to be __global
ESCAPED: Final = 2  # it is read as bytes or as a number
# Of a pointer too.
CONSTANT: Final = 4  # it has that written space
# Of any cell. These pass to all that lies below it.
EXPOSED: Final = 8  # its pointers may be read or written as something else
UNSEEN: Final = 16  # its pointers are used out of sight: by the host, or as the links of a list
SHARED: Final = 32  # it can be reached from program scope, so all calls see the one cell

Slot = it.Field | None  # a pointer in an object, at any depth; None if the object is the pointer


class Cell:
    __slots__ = ("below", "flags", "link")

    def __init__(self, flags: int = 0) -> None:
        self.flags = flags
        self.link: Cell | None = None  # what it was merged into
        self.below: dict[Slot, Cell] = {}  # its members that are pointers; under None, its target

    def root(self) -> Cell:
        cell = self
        while cell.link is not None:
            cell.link = cell.link.link or cell.link
            cell = cell.link
        return cell

    def at(self, slot: Slot) -> Cell:
        cell = self.root()
        if slot not in cell.below:
            cell.below[slot] = Cell(cell.flags & SHARED)
        return cell.below[slot].root()

    def mark(self, flags: int) -> None:
        self.root().flags |= flags

    def has(self, flags: int) -> bool:
        return bool(self.root().flags & flags)


Copy = tuple[Cell, Cell]  # a pointer goes from the first to the second


def below(cells: Iterable[Cell]) -> set[Cell]:
    """These, and all that their members and pointers lead to."""
    roots = [cell.root() for cell in cells]
    return reached_from(roots, lambda cell: [inner.root() for inner in cell.below.values()])


def merge(first: Cell, second: Cell) -> None:
    pending = [(first, second)]
    while pending:
        kept, lost = (cell.root() for cell in pending.pop())
        if kept is lost:
            continue
        if (kept.flags ^ lost.flags) & SHARED:
            for cell in below([lost if kept.flags & SHARED else kept]):
                cell.flags |= SHARED
        lost.link, kept.flags = kept, kept.flags | lost.flags
        pending += [(kept.below.setdefault(slot, c), c) for slot, c in lost.below.items()]


def duplicate(cell: Cell, made: dict[Cell, Cell]) -> Cell:
    """A callee's cell, for one call."""
    cell = cell.root()
    if cell.flags & SHARED:
        return cell
    if cell not in made:
        made[cell] = Cell(cell.flags)
        made[cell].below = {slot: duplicate(inner, made) for slot, inner in cell.below.items()}
    return made[cell]


class Sources:
    """Where each pointer comes from, once no more cells merge."""

    def __init__(self, copies: Iterable[Copy]) -> None:
        self._of: dict[Cell, set[Cell]] = {}
        for source, pointer in copies:
            self._of.setdefault(pointer.root(), set()).add(source.root())

    def of(self, pointers: Iterable[Cell]) -> set[Cell]:
        """They are among their own."""
        return reached_from(pointers, lambda pointer: self._of.get(pointer, ()))

    def spread_flags(self, cells: Iterable[Cell]) -> None:
        every = {*[cell.root() for cell in cells], *self._of}
        for flag, result in ((EXPOSED, GLOBAL | ESCAPED), (UNSEEN, GLOBAL)):
            for cell in below([cell for cell in every if cell.flags & flag]):
                cell.flags |= flag | result
        for flag in (GLOBAL, ESCAPED):
            for cell in self.of([cell for cell in self._of if cell.flags & flag]):
                cell.flags |= flag

    def between(self, kept: set[Cell]) -> list[Copy]:
        """The copies among `kept` and the shared cells, with the others left out of the way."""

        def stays(cell: Cell) -> bool:
            return cell in kept or bool(cell.flags & SHARED)

        copies: list[Copy] = []
        for pointer, direct in self._of.items():
            if stays(pointer):
                way = reached_from(direct, lambda c: () if stays(c) else self._of.get(c, ()))
                copies += [(source, pointer) for source in way if stays(source)]
                pointer.flags |= CONSTANT * any(cell.flags & CONSTANT for cell in way)
        return copies
