"""Variables that only a kernel can have, passed down as pointers to the functions that use them."""

from __future__ import annotations

from collections.abc import Callable, Container

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import Node, rewrite
from cxx2cl.source.location import Location

Needs = dict[ir.Function, list[ir.Variable]]  # what each one's last parameters point to


def pass_down(
    module: ir.Module,
    index: Index,
    users: Container[ir.Function],
    receiver: Callable[[ir.Function, Needs], Receiver],
) -> Needs:
    """Rewrite `users`, which name such variables, and all their callers."""
    needs: Needs = {}
    for function in module.functions:  # callees come first
        if function in users or any(needs.get(c.function) for c in index.of(function, ir.Call)):
            made = receiver(function, needs)
            rewrite(made.body, made.change)
            made.declare()
            needs[function] = list(made.stand_ins)
            index.forget(function)
    return needs


class Receiver:
    """Rewrites one function. A variable is passed from the first `stand_in` for it onwards."""

    def __init__(self, function: ir.Function, needs: Needs) -> None:
        assert function.body is not None
        self.function, self.body = function, function.body
        self._needs = needs
        # Each variable with what stands for it: an object of its type, or a pointer to one.
        self.stand_ins: dict[ir.Variable, ir.Variable] = {}

    def in_kernel(self, variable: ir.Variable) -> ir.Variable:
        raise NotImplementedError

    def declare(self) -> None:
        self.function.params += self.stand_ins.values()

    def stand_in(self, variable: ir.Variable) -> ir.Variable:
        if variable not in self.stand_ins:
            made = self.in_kernel(variable) if self.function.kernel else parameter(variable)
            self.stand_ins[variable] = made
        return self.stand_ins[variable]

    def change(self, node: Node) -> Node:
        if type(node) is ir.Call:
            node.args += [self._argument(node.loc, v) for v in self._needs.get(node.function, ())]
        elif type(node) is ir.Var and node.variable in self.stand_ins:
            held = make.var(node.loc, self.stand_ins[node.variable])
            return held if held.type is node.type else make.deref(make.repoint(held, node.type))
        elif type(node) is ir.AddressOf and type(node.object) is ir.Deref:
            return node.object.pointer
        return node

    def _argument(self, loc: Location, variable: ir.Variable) -> ir.Expr:
        held = make.var(loc, self.stand_in(variable))
        if held.type is not variable.type:
            return held
        return make.decay(held) if type(held.type) is it.Array else make.address(held)


def parameter(variable: ir.Variable) -> ir.Variable:
    target = variable.type.element if type(variable.type) is it.Array else variable.type
    pointer = it.pointer_to(target, variable.space, variable.const, variable.volatile)
    return ir.Variable(variable.name, pointer, variable.loc, temporary=variable.space == "global")
