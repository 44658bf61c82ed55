"""Mesa 25 loses the frame of a recursion's deepest call, if it can unroll the loop that goes down.

    int top = 0;                        int top = CXX2CL_ZERO;

The test for overflow tells it how many rounds there can be. A place in `stack[top]` that is used
both before and after the loop's other way out is then wrong, which only a resident's can be.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import INT
from cxx2cl.opencl.reserved import OPAQUE_ZERO


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        if function.stack and function.stack.has_residents:
            for s in context.index.of(function, ir.Declare):
                if s.variable.temporary and s.variable.name == ir.STACK_TOP and s.init:
                    s.init = ir.Symbol(s.init.loc, INT, OPAQUE_ZERO)
                    module.hides_numbers = True
                    break
            context.index.forget(function)
