"""Constants: a scalar is written where it is read, and the rest moves to program scope.

    const int kSide = 3;
    int power(int n) { static constexpr int table[] = {1, kSide, kSide * kSide}; return table[n]; }

becomes

    __constant int table[3] = {1, 3, 9};
    static int power(int n) { return table[n]; }
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.lower import braces, names
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.variables import located
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Variable

if TYPE_CHECKING:
    from cxx2cl.lower.unit import Unit

_INLINED = (st.Scalar, st.EnumType, st.Pointer, st.MemberPointer)


class Constants:
    def __init__(self, unit: Unit) -> None:
        self.variables: list[ir.Variable] = []  # each after those that it mentions
        self._unit = unit
        self._known: dict[Variable | tree.Materialize, ir.Variable] = {}

    def expression(self, e: tree.Expr, as_place: bool = False) -> ir.Expr:
        """A constant expression or initialiser."""
        b = Builder(self._unit, None)
        b.lifetimes.begin(e)
        value = b.place(e) if as_place else braces.initialiser(b, e)
        if b.out or b.callees:
            raise SourceError(e.loc, "this must be a constant that needs no code to run")
        return value

    def read(self, loc: Location, variable: Variable) -> ir.Expr:
        inlined = type(variable.type) in _INLINED and not st.is_method_pointer(variable.type)
        if inlined and variable.start is None:
            return located(self.expression(_constant(loc, variable)), loc)
        return self.place(loc, variable)

    def place(self, loc: Location, variable: Variable) -> ir.Expr:
        """Also for a local constant of an enclosing function, which a lambda need not capture."""
        if variable.start is not None:
            return self._unit.statics.place(loc, variable)
        made = self._known.get(variable)
        if made is not None:
            return make.var(loc, made)
        constant = _constant(loc, variable)
        if type(variable.type) is st.Reference:
            if constant.category == tree.PRVALUE:
                return make.deref(located(self.expression(constant), loc))
            return located(self.expression(constant, as_place=True), loc)
        made = self._known[variable] = self._unit.types.variable(variable)
        made.name = names.constant_name(variable)
        return make.var(loc, self._define(made, constant))

    def temporary(self, e: tree.Materialize) -> ir.Expr:
        """A temporary that a constant refers to."""
        made = self._known.get(e)
        if made is None:
            t = self._unit.types.of(e.type, e.loc)
            made = self._known[e] = ir.Variable(ir.NAMELESS, t, e.loc, temporary=True)
            self._define(made, e.value)
        return make.var(e.loc, made)

    def _define(self, variable: ir.Variable, constant: tree.Expr) -> ir.Variable:
        variable.space, variable.const, variable.restrict = "constant", False, False
        variable.init = make.convert(self.expression(constant), variable.type)
        self.variables.append(variable)
        return variable


def _constant(loc: Location, variable: Variable) -> tree.Expr:
    if variable.constant is None:
        error = SourceError(loc, f"'{variable.name}' has no value that is known at compile time")
        error.note(variable.loc, "it is declared here")
        raise error.help("give it a constant initialiser, or pass it as an argument")
    return variable.constant
