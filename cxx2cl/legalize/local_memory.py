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
from cxx2cl.ir.walk import Node, rewrite
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace


def run(module: ir.Module, context: Context) -> None:
    needs: dict[ir.Function, list[ir.Variable]] = {}  # what each one's last parameters point to
    for function in module.functions:  # callees come first
        declares = any(map(_declares_local, context.index.of(function, ir.Declare)))
        if declares or any(needs.get(c.function) for c in context.index.of(function, ir.Call)):
            needs[function] = _Hoister(function, needs).hoist()
            context.index.forget(function)
        if function.external and needs.get(function):
            context.reporter.report(_unlinkable(function, needs[function][0]))


def _unlinkable(function: ir.Function, variable: ir.Variable) -> SourceError:
    message = f"'{function.name.base}' has C linkage, so it cannot use a __local variable"
    error = SourceError(function.loc, message, "let the kernel declare it, and pass a pointer")
    return error.note(variable.loc, f"'{variable.name}' is declared here")


def _declares_local(s: ir.Stmt) -> bool:
    return type(s) is ir.Declare and s.variable.space == "local"


class _Hoister:
    def __init__(self, function: ir.Function, needs: dict[ir.Function, list[ir.Variable]]) -> None:
        assert function.body is not None
        self._function, self._body = function, function.body
        self._needs = needs
        # A kernel may also declare a callee's variable, to construct it.
        outermost = function.body.body if function.kernel else ()
        passed = {variable for found in needs.values() for variable in found} if outermost else ()
        self._staying = {s for s in outermost if type(s) is ir.Declare and s.variable not in passed}
        # Each variable with what stands for it: a kernel's own copy, or else a parameter.
        self._hoisted: dict[ir.Variable, ir.Variable] = {}

    def hoist(self) -> list[ir.Variable]:
        rewrite(self._body, self._change)
        if self._function.kernel:
            self._body.body[:0] = [ir.Declare(made.loc, made) for made in self._hoisted.values()]
        else:
            self._function.params += self._hoisted.values()
        return list(self._hoisted)

    def _change(self, node: Node) -> Node:
        if type(node) is ir.Declare and self._moves(node):
            self._stand_in(node.variable)
        elif type(node) is ir.Block:
            node.body = [s for s in node.body if not self._moves(s)]
        elif type(node) is ir.Loop:
            node.init = [s for s in node.init if not self._moves(s)]
        elif type(node) is ir.Call:
            node.args += [self._argument(node.loc, v) for v in self._needs.get(node.function, ())]
        elif type(node) is ir.Var and node.variable in self._hoisted:
            held = make.var(node.loc, self._hoisted[node.variable])
            return held if self._function.kernel else make.deref(make.repoint(held, node.type))
        elif type(node) is ir.AddressOf and type(node.object) is ir.Deref:
            return node.object.pointer
        elif type(node) is ir.Cast and self._is_hoisted_array(node.operand):
            return make.decay(node.operand)
        elif type(node) is ir.Index and self._is_hoisted_array(node.base):
            node.base = make.decay(node.base)
        return node

    def _moves(self, s: ir.Stmt) -> bool:
        return _declares_local(s) and s not in self._staying

    def _is_hoisted_array(self, e: ir.Expr) -> bool:
        """Whether `e` views a new parameter, which points to an element, as the whole array."""
        cast = e.pointer if type(e) is ir.Deref and type(e.type) is it.Array else None
        first = cast.operand if type(cast) is ir.Cast else None
        return type(first) is ir.Var and first.variable in self._hoisted.values()

    def _stand_in(self, variable: ir.Variable) -> ir.Variable:
        if variable not in self._hoisted:
            kernel = self._function.kernel
            self._hoisted[variable] = replace(variable) if kernel else _parameter(variable)
        return self._hoisted[variable]

    def _argument(self, loc: Location, variable: ir.Variable) -> ir.Expr:
        held = make.var(loc, self._stand_in(variable))
        if not self._function.kernel:
            return held
        return make.decay(held) if type(held.type) is it.Array else make.address(held)


def _parameter(variable: ir.Variable) -> ir.Variable:
    target = variable.type.element if type(variable.type) is it.Array else variable.type
    pointer = it.pointer_to(target, "local", variable.const, variable.volatile)
    return ir.Variable(variable.name, pointer, variable.loc)
