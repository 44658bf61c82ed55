"""What can be reached in a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reached_from(roots: Iterable[T], successors: Callable[[T], Iterable[T]]) -> set[T]:
    """`roots`, and all that follows from them. It does not recurse, so a path may be long."""
    found = set(roots)
    pending = list(found)
    while pending:
        for node in successors(pending.pop()):
            if node not in found:
                found.add(node)
                pending.append(node)
    return found
