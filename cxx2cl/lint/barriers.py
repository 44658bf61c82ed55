"""A barrier that only some work-items of a group reach hangs a device, or corrupts its results.

    if (get_local_id(0) < 8) barrier(CLK_LOCAL_MEM_FENCE);      // warning

The work is in `divergence.py`, which a program with no barrier does not import.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.opencl.builtins import WHOLE_GROUP


def run(module: ir.Module, context: Context) -> None:
    calls = context.index.everywhere(module, ir.Builtin)
    if any(call.name.startswith(WHOLE_GROUP) for _, call in calls):
        from cxx2cl.lint.divergence import check

        check(module, context)
