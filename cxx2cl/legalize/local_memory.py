"""`__local` variables, which drivers allow only in a kernel's outermost block.

    int sum(int x) { local int tile[64]; ... }
    kernel void k() { sum(1); }

becomes

    static int sum(int x, __local int *tile) { ... }
    __kernel void k(void) { __local int tile[64]; sum(1, tile); }

A kernel has one instance of each such variable, however often it calls the function.
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.walk import Node
from cxx2cl.legalize.passing import Needs, Receiver, pass_down
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import replace


def run(module: ir.Module, context: Context) -> None:
    declarations = context.index.everywhere(module, ir.Declare)
    users = {function for function, s in declarations if _declares_local(s)}
    for function, variables in pass_down(module, context.index, users, _Hoister).items():
        if function.external and variables:
            context.reporter.report(_unlinkable(function, variables[0]))


def _unlinkable(function: ir.Function, variable: ir.Variable) -> SourceError:
    message = f"'{function.name.base}' has C linkage, so it cannot use a __local variable"
    error = SourceError(function.loc, message, "let the kernel declare it, and pass a pointer")
    return error.note(variable.loc, f"'{variable.name}' is declared here")


def _declares_local(s: ir.Stmt) -> bool:
    return type(s) is ir.Declare and s.variable.space == "local"


class _Hoister(Receiver):
    def __init__(self, function: ir.Function, needs: Needs) -> None:
        super().__init__(function, needs)
        # A kernel may also declare a callee's variable, to construct it.
        outermost = self.body.body if function.kernel else ()
        passed = {variable for found in needs.values() for variable in found} if outermost else ()
        self._staying = {s for s in outermost if type(s) is ir.Declare and s.variable not in passed}

    def in_kernel(self, variable: ir.Variable) -> ir.Variable:
        return replace(variable)

    def declare(self) -> None:
        if self.function.kernel:
            self.body.body[:0] = [ir.Declare(made.loc, made) for made in self.stand_ins.values()]
        else:
            super().declare()

    def change(self, node: Node) -> Node:
        if type(node) is ir.Declare and self._moves(node):
            self.stand_in(node.variable)
        elif type(node) is ir.Block:
            node.body = [s for s in node.body if not self._moves(s)]
        elif type(node) is ir.Loop:
            node.init = [s for s in node.init if not self._moves(s)]
        elif type(node) is ir.Cast and self._is_hoisted_array(node.operand):
            return make.decay(node.operand)
        elif type(node) is ir.Index and self._is_hoisted_array(node.base):
            node.base = make.decay(node.base)
        return super().change(node)

    def _moves(self, s: ir.Stmt) -> bool:
        return _declares_local(s) and s not in self._staying

    def _is_hoisted_array(self, e: ir.Expr) -> bool:
        """Whether `e` views a new parameter, which points to an element, as the whole array."""
        cast = e.pointer if type(e) is ir.Deref and type(e.type) is it.Array else None
        first = cast.operand if type(cast) is ir.Cast else None
        return type(first) is ir.Var and first.variable in self.stand_ins.values()
