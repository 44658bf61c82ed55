"""Mesa 25 loses the sign of a negative zero, if it chooses between that and a converted integer.

c ? x : -0.0f                       c ? x : as_float(0x80000000u | CXX2CL_ZERO)
"""

from __future__ import annotations

from cxx2cl.drivers.chosen_zeros import sign_of_zero
from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import FLOAT, INT, UINT
from cxx2cl.opencl.reserved import OPAQUE_ZERO


def run(module: ir.Module, context: Context) -> None:
    for function, choice in context.index.everywhere(module, ir.Conditional):
        for side in ("then", "otherwise"):
            if sign_of_zero(getattr(choice, side)) == -1:
                setattr(choice, side, _hidden(getattr(choice, side)))
                module.hides_numbers = True
                context.index.forget(function)


def _hidden(zero: ir.Expr) -> ir.Expr:
    loc = zero.loc
    sign = ir.Literal(loc, UINT, 1 << 31, "0x80000000u")
    bits = make.binary("|", sign, make.convert(ir.Symbol(loc, INT, OPAQUE_ZERO), UINT))
    return make.convert(ir.Builtin(loc, FLOAT, "as_float", [bits]), zero.type)
