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
from cxx2cl.lower.variables import Variables
from cxx2cl.source.location import Location
from cxx2cl.typed.entities import Variable


class LocalMemory:
    """The `__local` variables that one function needs and does not declare where they stand."""

    def __init__(self, variables: Variables, kernel: bool) -> None:
        self.kernel = kernel
        # In a kernel, variables to declare first. In any other function, parameters to add.
        self.hoisted: dict[Variable, ir.Variable] = {}
        self._variables = variables

    def hoist(self, variable: Variable) -> ir.Variable:
        made = self.hoisted.get(variable)
        if made is None:
            made = self._variables.add(variable) if self.kernel else self._parameter(variable)
            self.hoisted[variable] = made
        return made

    def argument(self, loc: Location, variable: Variable) -> ir.Expr:
        """What to pass to a callee that needs `variable`."""
        held = make.var(loc, self.hoist(variable))
        if not self.kernel:
            return held
        return make.decay(held) if type(held.type) is it.Array else make.address(held)

    def _parameter(self, variable: Variable) -> ir.Variable:
        whole = self._variables.types.variable(variable)
        target = whole.type.element if type(whole.type) is it.Array else whole.type
        t = it.pointer_to(target, "local", whole.const, whole.volatile)
        pointer = ir.Variable(whole.name, t, whole.loc)
        place = make.deref(make.repoint(make.var(whole.loc, pointer), whole.type))
        self._variables.alias(variable, place)
        return pointer
