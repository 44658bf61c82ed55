"""Pointers that become integers, and integers that become pointers.

Each space has its own addresses, so two objects may have one number. If a kernel takes the numbers
of pointers into several spaces, each number is that of the tagged pointer:

    (ulong)tile == (ulong)out       becomes       (ulong)tag_local(tile) == (ulong)out

Inference follows an address through arithmetic, but not one that is rebuilt bit by bit or comes
from the host. Such a number may lead to any memory that is reached by number, so all the pointers
there must agree on one form, which is the host's: global.
"""

from __future__ import annotations

from cxx2cl.source.diagnostics import SourceError
from cxx2cl.spaces.clone.clones import Clone, in_use
from cxx2cl.spaces.infer import cells
from cxx2cl.spaces.infer.graph import mask_of
from cxx2cl.spaces.masks import GLOBAL, is_mixed, phrase


def need_tags(roots: list[Clone]) -> bool:
    for root in roots:
        spaces = 0
        for clone in in_use([root]):
            for space in clone.graph.to_integers.values():
                spaces |= mask_of(space, clone.masks)
        if is_mixed(spaces):
            return True
    return False


def refusals(roots: list[Clone], *, tagged: bool) -> list[SourceError]:
    errors = []
    for root in roots:
        clones = in_use([root])
        errors += _at_unknown_addresses(clones)
        errors += _numbers_read_as_pointers(clones) if tagged else []
    return errors


def _at_unknown_addresses(clones: list[Clone]) -> list[SourceError]:
    unknown = [
        cast
        for clone in clones
        for cast, space in clone.graph.from_integers.items()
        if not mask_of(space, clone.masks) or clones[0].graph.has_host_addresses
    ]
    for clone in clones if unknown else ():
        for pointer in clone.graph.behind_integers:
            if others := clone.masks[pointer.index] & ~GLOBAL:
                error = SourceError(
                    unknown[0].loc,
                    "cannot tell which object this integer is the address of, and it may be one "
                    f"that holds a pointer to {phrase(others)} memory",
                    "keep the address in a pointer, or write the space of the pointer that is held",
                )
                stores = [step for _, cell, step in clone.graph.flows if cell is pointer]
                return [error.note(stores[0].loc, stores[0].text) if stores else error]
    return []


def _numbers_read_as_pointers(clones: list[Clone]) -> list[SourceError]:
    """Only a cast takes the tag off a number."""
    for clone in clones:
        for source, cell, step in clone.graph.flows:
            read = cell.flags & cells.NUMBERED and (cell.reader or cell.flags & cells.PINNED)
            if read and mask_of(source, clone.masks) & ~GLOBAL:
                message = (
                    "an integer's bytes cannot be read as a pointer outside __global memory, in a "
                    "program that casts pointers into several address spaces to integers"
                )
                return [SourceError(step.loc, message, "cast the integer to the pointer's type")]
    return []
