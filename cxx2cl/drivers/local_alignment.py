"""NVIDIA reads four words of a local array at once only if the array is aligned.

    __local float tile[256];        __local float tile[256] __attribute__((aligned(16)));

NVIDIA's OpenCL keeps the first byte of local memory for itself, so an array of floats starts at
byte 4. That makes a tiled matrix product a quarter slower than the same code is under CUDA.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import Array, Struct, Type, size_of
from cxx2cl.opencl.spaces import WIDEST_LOAD

_SMALLEST: Final = 64  # below this size, a variable is not worth an attribute
_CAPACITY_STEP: Final = 16 << 10  # a GPU's local memory is a multiple of this


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        if function.kernel and function.body is not None:
            _align(function.body)


def _align(kernel: ir.Block) -> None:
    """Change the variables in place, unless the padding might not fit a device that they fit."""
    declared = [s.variable for s in kernel.body if type(s) is ir.Declare]
    sizes = {v: size_of(v.type) for v in declared if v.space == "local"}
    total = sum(sizes.values())
    if total and -total % _CAPACITY_STEP < WIDEST_LOAD * (len(sizes) + 1):
        return
    for variable, size in sizes.items():
        # On a variable the attribute can also lower an alignment.
        if size >= _SMALLEST and not variable.align and _alignment(variable.type) < WIDEST_LOAD:
            variable.align = WIDEST_LOAD


def _alignment(type: Type) -> int:
    """At least the type's own: packing is not counted."""
    if isinstance(type, Array):
        return _alignment(type.element)
    if isinstance(type, Struct):
        return max([type.align or 1, *[max(f.align or 1, _alignment(f.type)) for f in type.fields]])
    return size_of(type)
