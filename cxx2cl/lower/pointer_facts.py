"""What `unset_pointers.py` knows of the pointers in private memory."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, NamedTuple, TypeVar

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.source.location import Location

_MOST_TARGETS: Final = 256
_K = TypeVar("_K")


class Unset(NamedTuple):
    parameter: str
    loc: Location
    in_union: bool  # the host may have set another member, so a copy of the whole is no use


class Cell(NamedTuple):
    variable: ir.Variable
    offset: int | None  # None for anywhere in it


Facts = frozenset[Unset | Cell]  # what one pointer may be
Value = dict[int, Facts]  # the pointers in a value, by their offsets
State = dict[Cell, Facts] | None  # None where control cannot come. It is never changed in place


def joined(*states: State) -> State:
    reached = [state for state in states if state is not None]
    return union(reached) if reached else None


def union(maps: Iterable[dict[_K, Facts]]) -> dict[_K, Facts]:
    whole: dict[_K, Facts] = {}
    for one in maps:
        for key, facts in one.items():
            whole[key] = whole.get(key, facts) | facts
    return whole


def unset_in(pointers: Iterable[Facts]) -> list[Unset]:
    found = [fact for facts in pointers for fact in facts if type(fact) is Unset]
    return sorted(found, key=lambda one: one.parameter)


def shifted(cells: Iterable[Cell], by: int | None, step: int = 1) -> set[Cell]:
    """With `by` None, by any multiple of `step`."""
    moved = set()
    for variable, offset in cells:
        size = it.size_of(variable.type)
        if offset is None or (by is None and (step < 8 or size > step * _MOST_TARGETS)):
            moved.add(Cell(variable, None))
        elif by is None:
            moved |= {Cell(variable, at) for at in range(offset % step, size, step)}
        elif 0 <= offset + by * step <= size:
            moved.add(Cell(variable, offset + by * step))
    return moved


def offset_in(cell: Cell, start: Cell, t: it.Type) -> int | None:
    """Where `cell` is in the `t` at `start`, if it is."""
    if cell.variable is not start.variable or cell.offset is None or start.offset is None:
        return None
    offset = cell.offset - start.offset
    return offset if 0 <= offset < it.size_of(t) else None
