"""Choosing a space for the pointers that only null reaches.

    value_or(nullptr, shared)         the first parameter is local too, and nothing is tagged

Such a pointer takes a space that suits everything it flows to, in callees as well. If none does,
it keeps the empty set: it is declared `__global` and is replaced by null wherever it goes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from cxx2cl.spaces.infer.cells import OPEN, Cell
from cxx2cl.spaces.infer.graph import Graph, propagate, solve
from cxx2cl.spaces.masks import ANY, CONSTANT, GLOBAL, LOCAL, PRIVATE

_PREFERRED: Final = (GLOBAL, PRIVATE, LOCAL, CONSTANT)


class Nulls:
    def __init__(self, spend: Callable[[Graph], None]) -> None:
        self._spend = spend  # counts one more way to call a function against the limit
        self._wishes: dict[tuple[Graph, tuple[int, ...]], list[int]] = {}
        self._asked: set[Graph] = set()

    def adopt(
        self, graph: Graph, masks: list[int], fixed: list[int], wished: dict[int, int]
    ) -> None:
        """Give spaces to all but the `fixed` variables, and the `wished` one where it suits."""
        groups = self._groups(graph, masks)
        if not groups:
            return
        frozen = set(fixed)
        adopted = []
        for members, allowed in groups:
            if allowed and frozen.isdisjoint(members):
                choices = [wished[member] for member in members if member in wished]
                choice = next(bit for bit in (*choices, *_PREFERRED) if bit & allowed)
                pointers = [member for member in members if graph.variables[member].flags & OPEN]
                for member in pointers:
                    masks[member] = choice
                adopted += pointers
        propagate(graph, masks, adopted)

    def _groups(self, graph: Graph, masks: list[int]) -> list[tuple[list[int], int]]:
        """The connected sets of variables with no space, each with the spaces that suit it."""
        if 0 not in masks:
            return []
        empty = [variable for variable, mask in enumerate(masks) if not mask]
        starts = [variable for variable in empty if graph.variables[variable].flags & OPEN]
        if not starts:
            return []
        allowed = self._allowed(graph, masks, empty)
        neighbours: dict[int, list[int]] = {variable: [] for variable in empty}
        for variable in empty:
            for successor in graph.successors[variable]:
                if not masks[successor]:
                    neighbours[variable].append(successor)
                    neighbours[successor].append(variable)
        groups = []
        for start in starts:
            if start in neighbours:
                members, suits = [start], ANY
                for member in members:
                    members += neighbours.pop(member, ())
                    suits &= allowed[member]
                groups.append((list(dict.fromkeys(members)), suits))
        return groups

    def _allowed(self, graph: Graph, masks: list[int], empty: list[int]) -> list[int]:
        allowed = [ANY] * len(masks)
        for variable in empty:
            for successor in graph.successors[variable]:
                allowed[variable] &= masks[successor] or ANY
        for demand in graph.demands:
            if isinstance(demand.space, Cell):
                allowed[demand.space.root().index] &= demand.allowed
        for site in graph.calls.values():
            inputs = site.inputs()
            given = tuple([masks[variable] for variable in inputs])
            if 0 in given:
                for variable, wish in zip(inputs, self._wishes_of(site.callee, given), strict=True):
                    allowed[variable] &= wish
        return allowed

    def _wishes_of(self, graph: Graph, given: tuple[int, ...]) -> list[int]:
        """The spaces that suit each input of a function, when it is called with these."""
        if (graph, given) not in self._wishes:
            if graph in self._asked:
                self._spend(graph)
            self._asked.add(graph)
            groups = self._groups(graph, solve(graph, given))
            suits = {member: allowed for members, allowed in groups for member in members}
            self._wishes[graph, given] = [suits.get(variable, ANY) for variable in graph.inputs]
        return self._wishes[graph, given]
