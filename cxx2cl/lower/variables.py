"""Variables and references.

    int& r = x;  r = 1;

becomes

    int *r = &x;  *r = 1;

Images and samplers have no address, so a reference to one is the handle itself.
"""

from __future__ import annotations

from cxx2cl.ir import effects, make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import scan
from cxx2cl.lower.types import Types
from cxx2cl.source.location import Location
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Function, Variable


class Variables:
    """What each C++ variable of one function has become."""

    def __init__(self, types: Types, function: Function | None) -> None:
        self.types = types
        self._function = function
        self._plain: dict[Variable, ir.Variable] = {}
        self._aliases: dict[Variable, ir.Expr] = {}
        self._origins: dict[ir.Variable, Variable] = {}
        self._storage: dict[ir.Variable, int] = {}
        self._exposed: set[Variable] | None = None

    def add(self, variable: Variable, t: it.Type | None = None) -> ir.Variable:
        """`t`, if given, says more about spaces than the variable's own type."""
        made = self.types.variable(variable)
        made.type = t or made.type
        if type(variable.type) is st.Reference and type(made.type) is it.Pointer:
            self.add_indirect(variable, made)
        elif self._function is not None and variable is self._function.this:
            self._plain[variable] = made
            made.reference = True
            made.const = False
        else:
            self._plain[variable] = made
            self._origins[made] = variable
        return made

    def add_indirect(self, variable: Variable, pointer: ir.Variable) -> None:
        """Say that `variable` is what `pointer` points to."""
        self._aliases[variable] = make.deref(make.var(pointer.loc, pointer))
        pointer.reference = True

    def alias(self, variable: Variable, meaning: ir.Expr) -> None:
        self._aliases[variable] = meaning

    def find(self, loc: Location, variable: Variable) -> ir.Expr | None:
        plain = self._plain.get(variable)
        if plain is not None:
            return ir.Var(loc, plain.type, plain)
        meaning = self._aliases.get(variable)
        return meaning and located(meaning, loc)

    def expose(self, variable: ir.Variable) -> None:
        """Say that lowering itself takes the address of `variable`."""
        self._storage[variable] = effects.MEMORY

    def storage(self, variable: ir.Variable) -> int:
        """See Effects. What lowering makes for itself does not change once it is read."""
        found = self._storage.get(variable)
        if found is None:
            found = self._storage[variable] = self._classify(variable)
        return found

    def _classify(self, variable: ir.Variable) -> int:
        origin = self._origins.get(variable)
        if effects.is_shared(variable):
            return effects.MEMORY
        if origin is None or variable.const or self._function is None:
            return 0
        if self._exposed is None:
            self._exposed = scan.exposed_variables(self._function)
        if origin in self._exposed:
            return effects.MEMORY
        return effects.variable_bit(len(self._storage))


def located(e: ir.Expr, loc: Location) -> ir.Expr:
    """A copy of `e` that stands at `loc`."""
    if type(e) is ir.Deref and type(e.pointer) is ir.Var:
        return ir.Deref(loc, e.type, make.var(loc, e.pointer.variable))

    def move(node: ir.Expr) -> ir.Expr:
        node.loc = loc
        return node

    return walk.copy(e, move)
