"""PoCL 7.1 has two ways to run a group's work-items, and its usual one miscompiles barriers.

    __kernel void sum(...) {            __kernel void sum(...) {
                                            CXX2CL_START;

It loads a value again after a barrier, gives the first work-item a wrong global id after one that
may be skipped, and takes wrong branches. It also puts barriers of its own in loops, so a kernel
with none meets the same. It takes the other way if a loop has a barrier and two exits. On PoCL 7
the macro is such a loop, which never runs.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.call_graph import reaching
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import BOOL
from cxx2cl.opencl.reserved import START
from cxx2cl.source.location import bare

# The built-ins that hold a barrier, or a loop that the whole group may run together.
_OF_THE_GROUP: Final = ("barrier", "work_group_", "sub_group_", "async_", "wait_group_", "printf")


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    for kernel in reaching(module, index, lambda function: _may_get_barriers(function, index)):
        if kernel.kernel and kernel.body:
            _mark(kernel.body)
            index.forget(kernel)


def _may_get_barriers(function: ir.Function, index: Index) -> bool:
    if function.body is None or any(index.of(function, kind) for kind in (ir.Loop, ir.Goto)):
        return True
    return any(e.name.startswith(_OF_THE_GROUP) for e in index.of(function, ir.Builtin))


def _mark(body: ir.Block) -> None:
    """A pragma for floating point must stay first in its block."""
    first = next(i for i, s in enumerate(body.body) if type(s) is not ir.Pragma)
    loc = bare(body.body[first].loc)
    body.body.insert(first, ir.Evaluate(loc, ir.Symbol(loc, BOOL, START)))
