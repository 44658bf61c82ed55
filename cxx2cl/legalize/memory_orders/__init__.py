"""OpenCL C 1.2's atomics are relaxed. A `seq_cst` one gets fences, where its order can be seen.

    bins[i] += x;                       fetch_add(&bins[i], x);

    slot = count.fetch_add(1);          CXX2CL_FENCE;
                                        slot = fetch_add(&count, 1);
                                        CXX2CL_FENCE;

An order shows only through a value that an atomic gives, or through the final values that
operations leave when they do not commute. A kernel that has neither needs no fence.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.opencl.builtin_table import ORDERS


def run(module: ir.Module, context: Context) -> None:
    calls = context.index.everywhere(module, ir.Builtin)
    if marks := {function: call for function, call in calls if call.name == ORDERS}:
        from cxx2cl.legalize.memory_orders.fences import place_fences

        place_fences(module, context, marks)
