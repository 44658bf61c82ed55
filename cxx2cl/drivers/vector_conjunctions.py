"""Oclgrind gives 1 for true, where it should give -1, if one side of a vector's `&&` is constant.

    mask && (int4)(1)                   (mask != (int4)(0)) & ((int4)(1) != (int4)(0))

Both sides of a vector's `&&` are evaluated anyway.
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import Vector
from cxx2cl.ir.walk import walk


def run(module: ir.Module, context: Context) -> None:
    for function, e in context.index.everywhere(module, ir.Binary):
        if e.op == "&&" and type(e.type) is Vector and any(map(_may_be_folded, (e.left, e.right))):
            e.op = "&"
            e.left, e.right = (
                ir.Binary(side.loc, e.type, "!=", side, make.zero(side.loc, side.type))
                for side in (e.left, e.right)
            )
            context.index.forget(function)


def _may_be_folded(side: ir.Expr) -> bool:
    variables = [node.variable for node in walk(side) if type(node) is ir.Var]
    return all(variable.const or variable.space == "constant" for variable in variables)
