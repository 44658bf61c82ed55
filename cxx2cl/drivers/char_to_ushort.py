"""NVIDIA sometimes gets `convert_ushort` of a negative char wrong.

convert_ushort4(bytes)              convert_ushort4(convert_int4(bytes))
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.signatures import builtin_name
from cxx2cl.ir.types import CHAR, INT, Vector, arithmetic, vector_of


def run(module: ir.Module, context: Context) -> None:
    for function, call in context.index.everywhere(module, ir.Builtin):
        if not call.name.startswith("convert_ushort") or "_sat" in call.name:
            continue
        (value,) = call.args
        source = value.type
        if (source.element if isinstance(source, Vector) else arithmetic(source)) is CHAR:
            wide = vector_of(INT, source.lanes) if isinstance(source, Vector) else INT
            call.args = [ir.Builtin(call.loc, wide, f"convert_{builtin_name(wide)}", [value])]
            context.index.forget(function)
