"""The kernels' signatures in the output, as plain data."""

from __future__ import annotations

from typing import Any

from cxx2cl.emit.declarators import Declarators
from cxx2cl.emit.expressions import Expressions
from cxx2cl.ir.types import Pointer
from cxx2cl.pipeline import Run


def kernels(run: Run) -> list[dict[str, Any]]:
    names = run.output.names
    types = Declarators(names, set())
    Expressions(names, types)  # prints the array bounds in types
    return [
        {
            "name": names[kernel],
            "parameters": [
                {
                    "name": names[param],
                    "type": types.name(param.type),
                    "space": param.type.space if isinstance(param.type, Pointer) else None,
                }
                for param in kernel.params
            ],
        }
        for kernel in run.module.functions
        if kernel.kernel
    ]
