"""Going through all the code that a program uses, while checking it leads to more."""

from __future__ import annotations

from collections.abc import Iterator

from cxx2cl.sema.declarations import static_values
from cxx2cl.sema.unit import Unit
from cxx2cl.typed import tree, walk
from cxx2cl.typed.entities import Function, Variable

Seen = dict[Function | Variable, None]


def roots(function: Function) -> list[walk.Node]:
    inits: list[walk.Node] = [init.value for init in function.inits]
    return [*inits, function.body] if function.body else inits


def unseen_nodes(unit: Unit, seen: Seen) -> Iterator[tuple[Function, walk.Node]]:
    """The nodes of each function that is not in `seen`, and of the constants that it leads to."""
    used = [e for uses in unit.uses.values() for e in uses if isinstance(e, Function)]
    for function in (*unit.program.kernels, *unit.program.functions, *used):
        pending = [] if function in seen else roots(function)
        seen[function] = None
        for root in pending:
            for node in walk.nodes(root):
                yield function, node
                if type(node) is tree.VarRef and (variable := node.variable) not in seen:
                    seen[variable] = None
                    if variable.storage == "static":
                        static_values.require_constant(variable)
                    value = variable.start.value if variable.start else variable.constant
                    pending += [value] if value else []
