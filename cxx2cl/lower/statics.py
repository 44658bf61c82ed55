"""Static variables that are not simply constants, and their initialisers.

    Unit first(3);
    int lazy() { static int total = next_id(); return ++total; }

become

    __global Unit first;
    static void first_init(void) { first = Unit_Unit(3); }
    __global int total;
    __global uint total_state;
    static int lazy(void) {
        if (!total_state) { total = next_id(); total_state = 1; }
        return ++total;
    }

`legalize/global_variables.py` makes this fit for many work-items, and for OpenCL 1.2.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import copies, field_pointers, names, references
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.functions import Lowered
from cxx2cl.source.location import Location
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Function, Variable

if TYPE_CHECKING:
    from cxx2cl.lower.unit import Unit


class Statics:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._positions = {variable: n for n, variable in enumerate(unit.program.variables)}
        self._known: dict[Variable | tree.Expr, ir.Static] = {}
        self._initialisers: list[Lowered] = []
        self._initialised_by: dict[ir.Static, Variable] = {}

    def made(self) -> tuple[list[ir.Static], list[Lowered]]:
        return sorted(self._known.values(), key=lambda static: static.rank), self._initialisers

    def place(self, loc: Location, variable: Variable) -> ir.Expr:
        held = make.var(loc, self._static(variable).variable)
        is_pointer = type(variable.type) is st.Reference and type(held.type) is it.Pointer
        return make.deref(held) if is_pointer else held

    def once(self, b: Builder, s: tree.Once) -> None:
        start = _first(s.variable).start
        if start is None or start.value is not None:
            return
        static = self._static(s.variable)
        static.varies |= self._initialised_by.setdefault(static, s.variable) is not s.variable
        if start.initialiser is not None:
            self._initialise(b, static, s)
            return
        loc = s.loc
        if static.guard is None:
            static.guard = ir.Variable(f"{static.variable.name}_state", it.UINT, loc, "global")
            self._unit.constants.variables.append(static.guard)
        statements, _ = b.apart(lambda: self._initialise(b, static, s))
        done = make.assign(make.var(loc, static.guard), make.number(loc, 1, it.UINT))
        first = make.negation(make.convert(make.var(loc, static.guard), it.BOOL))
        b.out.append(ir.If(loc, first, ir.Block(loc, [*statements, ir.Evaluate(loc, done)])))

    def _initialise(self, b: Builder, static: ir.Static, s: tree.Once) -> None:
        for e in walk.expressions(s.value):
            if type(e) is tree.Materialize and e.extended:
                b.lasting[e] = self._temporary(static, e)
        place = make.var(s.loc, static.variable)
        b.lifetimes.begin(s)
        if type(s.variable.type) is st.Reference:
            copies.store(b, place, references.bind(b, s.value))
        else:
            b.initialise(place, s.value)
        b.lifetimes.end()

    def _temporary(self, owner: ir.Static, e: tree.Materialize) -> ir.Variable:
        if e not in self._known:
            t = self._unit.types.of(e.type, e.loc)
            made = ir.Variable(f"{owner.variable.name}_data", t, e.loc, "global")
            self._known[e] = ir.Static(made, "")
            self._unit.constants.variables.append(made)
            owner.temporaries.append(made)
        return self._known[e].variable

    def _static(self, variable: Variable) -> ir.Static:
        variable = _first(variable)
        if variable in self._known:
            return self._known[variable]
        unit, start = self._unit, variable.start
        assert start is not None
        made = unit.types.variable(variable)
        static = self._known[variable] = ir.Static(
            made, start.name, self._positions[variable], made.const, start.writable
        )
        static.rank, static.late = start.rank, start.late
        made.name, made.space = names.constant_name(variable), "global"
        made.const = made.restrict = False
        made.spelling = None
        # A null pointer to a field is not zero.
        nulls = field_pointers.nulls(tree.Zero(variable.loc, variable.type.bare, tree.PRVALUE))
        if value := start.value or nulls:
            made.init = make.convert(unit.constants.expression(value), made.type)
        unit.constants.variables.append(made)
        if (initialiser := start.initialiser) is not None:
            unit.defer(lambda: self._lower_initialiser(static, initialiser))
        return static

    def _lower_initialiser(self, static: ir.Static, initialiser: Function) -> None:
        lowered = self._unit.callee(initialiser)
        lowered.function.kind = "implicit"
        static.initialiser = lowered.function
        self._initialisers.append(lowered)


def _first(variable: Variable) -> Variable:
    return (variable.start and variable.start.first) or variable
