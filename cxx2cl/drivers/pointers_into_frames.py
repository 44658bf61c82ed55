"""NVIDIA may read nothing through a parameter that a recursion later points into its stack.

    int gcd(const int *a, ...) {        int gcd(const int *a, ...) {
        for (;;) {                          a += CXX2CL_ZERO;
            a = &stack[top].value;          for (;;) { ...

Its optimiser moves the first read out of the loop, and can then miss the caller's store. It leaves
the read alone if it does not know the address.
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import INT, VOID, Pointer
from cxx2cl.ir.walk import prepend
from cxx2cl.opencl.reserved import OPAQUE_ZERO
from cxx2cl.source.location import bare


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        if not (function.body and function.stack and function.stack.has_residents):
            continue
        targets = [change.target for change in context.index.of(function, ir.Assign)]
        assigned = {target.variable for target in targets if type(target) is ir.Var}
        prepend(function.body, [_hidden(p) for p in function.params if p in assigned and _steps(p)])
        context.index.forget(function)


def _steps(param: ir.Variable) -> bool:
    t = param.type
    return type(t) is Pointer and t.space == "private" and t.target is not VOID


def _hidden(param: ir.Variable) -> ir.Stmt:
    loc = bare(param.loc)
    zero = ir.Symbol(loc, INT, OPAQUE_ZERO)
    return ir.Evaluate(loc, ir.Assign(loc, param.type, "+=", make.var(loc, param), zero))
