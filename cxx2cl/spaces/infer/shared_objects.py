"""Keeping a function's memory small where many ways lead to a few objects.

    auto f2 = [&] { return f0() + f1(); };      f3 ──> f2 ──> f1 ──> ...
    auto f3 = [&] { return f1() + f2(); };      └─────> f1 ──> ...

A function cannot know that two of its pointers lead to one object, so each way gets its own cells,
and their number doubles with each level. Merging cells is always sound: it only gives them one C
type. It costs a tag where their spaces do differ, so it waits until the cells far outnumber the
members that they stand for.
"""

from __future__ import annotations

from cxx2cl.ir.types import Struct
from cxx2cl.spaces.infer.cells import Cell, Memory, reachable

_CELLS_PER_MEMBER = 16


def merge_repeats(memory: Memory, roots: list[Cell]) -> None:
    """Take the structs of one type that pointers lead to for one, if they lead on to others."""
    links = reachable(roots)
    members = {field for below in links.values() for field, _ in below}
    if len(links) < _CELLS_PER_MEMBER * len(members):
        return
    targets = [cell.target.root() for cell in links if cell.target is not None]
    first: dict[tuple[Struct, ...], Cell] = {}
    for views, cell in [(tuple(cell.views), cell) for cell in targets if _leads_on(cell)]:
        memory.merge(first.setdefault(views, cell), cell)


def _leads_on(cell: Cell) -> bool:
    """A view of numbers is not merged for its own sake: two often differ in space."""
    parts = [member.root() for member in cell.members.values()]
    return bool(cell.views) and any(p.views or (p.target and p.target.root().views) for p in parts)
