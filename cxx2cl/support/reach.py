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


def components(nodes: Iterable[T], successors: Callable[[T], Iterable[T]]) -> list[list[T]]:
    """The strongly connected components of all that `nodes` reach, each after those it leads to.

    This is Tarjan's search, without recursion. Nodes that are in such an order keep it.
    """
    found: list[list[T]] = []
    stack: list[T] = []
    lowest: dict[T, int | None] = {}  # the lowest place in `stack` that it reaches; None once found
    for root in nodes:
        path = [] if root in lowest else [(root, 0, iter(successors(root)))]
        if path:
            lowest[root] = 0
            stack.append(root)
        while path:
            node, place, rest = path[-1]
            for following in rest:
                if following not in lowest:
                    lowest[following] = len(stack)
                    path.append((following, len(stack), iter(successors(following))))
                    stack.append(following)
                    break
                _lower(lowest, node, following)
            else:
                path.pop()
                if lowest[node] == place:
                    found.append(stack[place:])
                    lowest.update(dict.fromkeys(found[-1]))
                    del stack[place:]
                else:
                    _lower(lowest, path[-1][0], node)
    return found


def _lower(lowest: dict[T, int | None], node: T, following: T) -> None:
    own, reached = lowest[node], lowest[following]
    if own is not None and reached is not None and reached < own:
        lowest[node] = reached
