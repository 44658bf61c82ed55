"""What running a function, or naming a variable, may lead to."""

from __future__ import annotations

from collections.abc import Iterable

from cxx2cl.ir import call_graph
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import variables_in
from cxx2cl.support.reach import reached_from


def mentioned(variable: ir.Variable) -> list[ir.Variable]:
    """The variables whose addresses are in a constant initialiser."""
    return variables_in(variable.init)


class Reach:
    def __init__(self, module: ir.Module, index: Index) -> None:
        self._module, self.index = module, index
        self._mentions = {variable: mentioned(variable) for variable in module.constants}
        self._known: dict[ir.Function, set[ir.Variable]] = {}

    def functions(self, roots: Iterable[ir.Function]) -> list[ir.Function]:
        """Callees first."""
        found = call_graph.reached(roots, self.index)
        return [function for function in self._module.functions if function in found]

    def of(self, root: ir.Function) -> set[ir.Variable]:
        """The variables at program scope."""
        if root not in self._known:
            named = {e.variable for f in self.functions([root]) for e in self.index.of(f, ir.Var)}
            self._known[root] = reached_from(
                named & self._mentions.keys(), self._mentions.__getitem__
            )
        return self._known[root]
