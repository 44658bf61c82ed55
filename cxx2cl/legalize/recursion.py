"""A device cannot recurse, so a cycle of calls is refused."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.source.diagnostics import SourceError


def run(module: ir.Module, context: Context) -> None:
    finished: set[ir.Function] = set()
    for function in module.functions:
        for call in context.index.of(function, ir.Call):
            if call.function not in finished:
                name = call.function.name.display
                message = f"recursion is not possible on an OpenCL device: '{name}' calls itself"
                raise SourceError(call.loc, message, "use a loop with a stack of fixed size")
        finished.add(function)
