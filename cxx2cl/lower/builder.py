"""The state of one function while it is lowered, and the five ways into the typed tree.

    value(e)              a prvalue, as a pending C expression
    place(e)              a glvalue, as a C lvalue
    initialise(place, e)  builds a prvalue in its object
    discard(e)            keeps only what an expression does
    statement(s)

Each looks the node up in `rules`, so the feature modules need not import one another.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.effects import Effects
from cxx2cl.lower.jumps import Jumps
from cxx2cl.lower.lifetimes import Lifetimes
from cxx2cl.lower.variables import Variables
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Function

if TYPE_CHECKING:
    from cxx2cl.lower.functions import Lowered
    from cxx2cl.lower.unit import Unit

T = TypeVar("T")


@record
class Rules:
    values: dict[type, Callable[[Builder, Any], ir.Expr]]
    places: dict[type, Callable[[Builder, Any], ir.Expr]]
    reads: dict[type, Callable[[Builder, Any], ir.Expr]]  # where a glvalue's value needs no place
    initialisers: dict[type, Callable[[Builder, ir.Expr, Any], None]]
    discards: dict[type, Callable[[Builder, Any], None]]
    statements: dict[type, Callable[[Builder, Any], None]]


class Builder:
    """`function` is None for the initialiser of a constant."""

    def __init__(self, unit: Unit, function: Function | None, kernel: bool = False) -> None:
        self.unit = unit
        self.types = unit.types
        self.function = function
        self.out: list[ir.Stmt] = []
        self.changes = 0  # grows with each node that may write, so most code needs no analysis
        self.result: ir.Variable | None = None  # points to where the result is built
        self.constructed: ir.Variable | None = None  # the object that a constructor returns
        self.lasting: dict[tree.Expr, ir.Variable] = {}  # the temporaries that a static one keeps
        self.callees: list[Lowered] = []
        self.errors: list[SourceError] = []
        self.variables = Variables(unit.types, function)
        self.effects = Effects(self.variables.storage, unit.summaries.of)
        self.lifetimes = Lifetimes(self)
        self.jumps: Jumps = Jumps(self)
        self.kernel = kernel
        self.stores_numbers = False  # in the vptrs of `this`, whether or not it reads them
        self._rules = unit.rules

    def value(self, e: tree.Expr) -> ir.Expr:
        return self._rules.values[type(e)](self, e)

    def place(self, e: tree.Expr) -> ir.Expr:
        return self._rules.places[type(e)](self, e)

    def read(self, e: tree.Expr) -> ir.Expr:
        """The value of an expression of any category."""
        if e.category == tree.PRVALUE:
            return self._rules.values[type(e)](self, e)
        return self._rules.reads[type(e)](self, e)

    def initialise(self, place: ir.Expr, e: tree.Expr) -> None:
        """`place` is repeatable, and is copied for each use."""
        self._rules.initialisers[type(e)](self, place, e)

    def discard(self, e: tree.Expr) -> None:
        self._rules.discards[type(e)](self, e)

    def statement(self, s: tree.Stmt) -> None:
        self._rules.statements[type(s)](self, s)

    def evaluate(self, value: ir.Expr) -> None:
        self.out.append(ir.Evaluate(value.loc, value))

    def declare(
        self, loc: Location, t: it.Type, init: ir.Expr | None = None, name: str = ir.NAMELESS
    ) -> ir.Variable:
        """A new temporary."""
        variable = ir.Variable(name, t, loc, temporary=True)
        self.out.append(ir.Declare(loc, variable, init))
        return variable

    def temporary(self, value: ir.Expr, name: str = ir.NAMELESS) -> ir.Expr:
        return make.var(value.loc, self.declare(value.loc, value.type, value, name))

    def take(self, mark: int) -> list[ir.Stmt]:
        """Remove the statements that were emitted since `out` had the length `mark`."""
        taken = self.out[mark:]
        del self.out[mark:]
        return taken

    def apart(self, lower: Callable[[], T]) -> tuple[list[ir.Stmt], T]:
        """Run `lower`, and give back the statements that it emits."""
        mark = len(self.out)
        result = lower()
        return self.take(mark), result

    def call(self, loc: Location, callee: Lowered, args: list[ir.Expr]) -> ir.Expr:
        function = callee.function
        args[: len(function.params)] = [
            make.convert(arg, param.type) for arg, param in zip(args, function.params, strict=False)
        ]
        self.callees.append(callee)
        self.changes += 1
        return ir.Call(loc, function.result, function, args)
