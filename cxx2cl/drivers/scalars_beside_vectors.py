"""Oclgrind miscomputes some built-ins that take a scalar beside a vector.

    min(counts, 9)                      min(counts, (int4)(9))

They are `min`, `max` and `clamp` of integers, and `ldexp`.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import INT, Vector, vector_of


def run(module: ir.Module, context: Context) -> None:
    for function, call in context.index.everywhere(module, ir.Builtin):
        if vector := _argument_type(call):
            call.args = [
                e if type(e.type) is Vector else ir.Cast(e.loc, vector, e) for e in call.args
            ]
            context.index.forget(function)


def _argument_type(call: ir.Builtin) -> Vector | None:
    """What the scalar arguments must become, if anything."""
    if type(call.type) is not Vector:
        return None
    if call.name == "ldexp":
        return vector_of(INT, call.type.lanes)
    affected = call.name in ("min", "max", "clamp") and call.type.element.kind != "float"
    return call.type if affected else None
