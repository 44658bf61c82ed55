"""Each function's nodes by kind, so that a pass that has nothing to do walks nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.walk import Node, walk

N = TypeVar("N", bound=Node)


class Index:
    """Passes share it. One that adds or removes a node must `forget` the function."""

    def __init__(self) -> None:
        self._nodes: dict[ir.Function, dict[type, list[Any]]] = {}

    def of(self, function: ir.Function, kind: type[N]) -> Sequence[N]:
        """In source order, parents first."""
        nodes = self._nodes.get(function)
        if nodes is None:
            nodes = self._nodes[function] = _by_kind(function)
        return nodes.get(kind, ())

    def stores(self, function: ir.Function) -> list[ir.Assign | ir.Step]:
        return [*self.of(function, ir.Assign), *self.of(function, ir.Step)]

    def everywhere(self, module: ir.Module, kind: type[N]) -> Iterator[tuple[ir.Function, N]]:
        for function in module.functions:
            for node in self.of(function, kind):
                yield function, node

    def forget(self, function: ir.Function) -> None:
        self._nodes.pop(function, None)

    def check(self, module: ir.Module) -> None:
        from cxx2cl.ir.expression_rules import require

        for function in module.functions:
            current = function not in self._nodes or self._nodes[function] == _by_kind(function)
            require(current, function, f"the index of '{function.name.base}' is out of date")


def _by_kind(function: ir.Function) -> dict[type, list[Any]]:
    nodes = defaultdict(list)
    for node in walk(function.body) if function.body else ():
        nodes[type(node)].append(node)
    return nodes
