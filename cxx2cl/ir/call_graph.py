"""Who calls whom. A module lists callees before their callers, so one sweep finds all."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.walk import walk


def callees(function: ir.Function) -> list[ir.Function]:
    nodes = walk(function.body) if function.body else ()
    return [node.function for node in nodes if type(node) is ir.Call]


def remove_uncalled(module: ir.Module) -> None:
    """Keep the kernels, the exported functions, and all that they reach."""
    needed = set(module.exported)
    for function in reversed(module.functions):
        if function.kernel or function in needed:
            needed.add(function)
            needed.update(callees(function))
    module.functions = [function for function in module.functions if function in needed]
