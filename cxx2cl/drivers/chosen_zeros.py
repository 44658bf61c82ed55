"""NVIDIA makes one instruction of a choice between a number and a zero, and may get the other zero.

    x < 0.0f ? x : 0.0f                 x < -0.0f ? x : 0.0f

Its `min` takes -0 as less than +0, which `<` does not. It does so only if the zero that is compared
is the one that is chosen. The other one compares the same.
"""

from __future__ import annotations

import math

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context


def run(module: ir.Module, context: Context) -> None:
    for function, choice in context.index.everywhere(module, ir.Conditional):
        test, sign = choice.condition, sign_of_zero(choice.otherwise)
        if sign is None or type(test) is not ir.Binary or test.op not in ("<", ">"):
            continue
        # A minimum is wrong with +0, and a maximum with -0.
        side = "right" if (test.op == "<") == (sign > 0) else "left"
        zero = getattr(test, side)
        other = test.left if side == "right" else test.right
        if sign_of_zero(zero) == sign and _may_be_same(other, choice.then):
            setattr(test, side, ir.Literal(zero.loc, zero.type, math.copysign(0.0, -sign)))
            context.index.forget(function)


def _may_be_same(compared: ir.Expr, chosen: ir.Expr) -> bool:
    """The common `x < 0 ? -x : 0` and `x < 0 ? 1 : 0` are left alone."""
    return type(compared) is type(chosen) or ir.Var is type(chosen)


def sign_of_zero(e: ir.Expr) -> float | None:
    """None unless `e` is a floating-point zero."""
    if type(e.type) is not it.Scalar or not make.is_floating(e.type):
        return None
    if type(e) is ir.Unary and e.op == "-":
        sign = sign_of_zero(e.operand)
        return sign and -sign
    e = e.operand if type(e) is ir.Cast else e
    return math.copysign(1, e.value) if type(e) is ir.Literal and e.value == 0 else None
