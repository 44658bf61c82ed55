"""A `__local` object is built as its kernel starts, and destroyed as it ends.

    void count() { local Range seen; ... }
    kernel void k() { count(); }

becomes

    __kernel void k(void) {
        __local Range seen;
        if (first work-item) seen = Range_Range();
        barrier(CLK_LOCAL_MEM_FENCE);
        count();
    }

Only there is the whole group sure to arrive, and to arrive once. The constructor takes no
arguments, so it needs nothing from where the variable is declared.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context


def run(module: ir.Module, context: Context) -> None:
    if any(context.index.everywhere(module, ir.Lifetime)):
        from cxx2cl.legalize.group_lifetimes import move_to_kernels

        move_to_kernels(module, context)
