"""Destructors: what is alive, and the calls that end it.

    bool found = quick || Probe(log).test();

becomes

    Probe probe;
    bool probe_made = false;
    bool tmp = quick;
    if (!tmp) { Probe_Probe(&probe, log); probe_made = true; tmp = Probe_test(&probe); }
    bool found = tmp;
    if (probe_made) Probe_destructor(&probe);

Each way out of a scope repeats the calls that it needs, so there is never a `goto`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import ends_in_jump
from cxx2cl.lower import arrays, order
from cxx2cl.lower.variables import located
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Function, Variable

if TYPE_CHECKING:
    from cxx2cl.lower.builder import Builder

T = TypeVar("T")


@record
class Cleanup:
    """An object that must be destroyed."""

    place: ir.Expr
    destructor: Function
    scope: walk.Node | None  # it dies at the end of this; None is the function
    made: ir.Variable | None = None  # for a temporary of one branch: whether that branch ran
    variable: Variable | None = None


@record
class FullExpression:
    node: walk.Node
    start: int  # where its statements start
    depth: int  # how many objects were alive before it
    branches: int = 0  # how many branches of it are open
    hoisted: list[ir.Stmt] = fresh(factory=list)  # declarations that must outlive their branch


def destructor_of(t: st.Type) -> Function | None:
    t = st.innermost(t)
    return t.decl.destructor if type(t) is st.ClassType else None


class Lifetimes:
    def __init__(self, builder: Builder) -> None:
        self._b = builder
        self.alive: list[Cleanup] = []  # oldest first
        self.scopes: list[walk.Node] = []
        self.open: list[FullExpression] = []

    def track(self, place: ir.Expr, t: st.Type, variable: Variable | None = None) -> None:
        """Destroy the object at `place` when the innermost scope ends."""
        if destructor := destructor_of(t):
            scope = self.scopes[-1] if self.scopes else None
            self.alive.append(Cleanup(place, destructor, scope, None, variable))

    def track_temporary(self, variable: ir.Variable, t: st.Type, extended: bool) -> None:
        destructor = destructor_of(t)
        if destructor is None:
            return
        loc, full = variable.loc, self.open[-1]
        made = None
        if full.branches:
            made = ir.Variable(f"{variable.name}_made", it.BOOL, loc, temporary=True)
            self._b.variables.expose(made)  # a pending comma may hold the assignment
            full.hoisted.append(ir.Declare(loc, made, make.number(loc, 0, it.BOOL)))
            self._b.evaluate(make.assign(make.var(loc, made), make.number(loc, 1, it.BOOL)))
        scope = full.node if not extended else self.scopes[-1] if self.scopes else None
        self.alive.append(Cleanup(make.var(loc, variable), destructor, scope, made))

    def enter(self, scope: walk.Node) -> int:
        self.scopes.append(scope)
        return len(self.alive)

    def leave(self, loc: Location, depth: int) -> None:
        """End the scope for which `enter` gave `depth`."""
        if len(self.alive) > depth and not ends_in_jump(self._b.out):
            self.unwind(loc, depth)
        del self.alive[depth:]
        self.scopes.pop()

    def unwind(self, loc: Location, depth: int, spared: Variable | None = None) -> None:
        """Destroy all but the oldest `depth` objects, on this path only."""
        for cleanup in self.alive[depth:][::-1]:
            if spared is None or cleanup.variable is not spared:
                self.destroy(loc, cleanup)

    def destroy(self, loc: Location, cleanup: Cleanup) -> None:
        b = self._b
        callee = b.unit.callee(cleanup.destructor)
        if callee.idle:
            return

        def call(place: ir.Expr) -> None:
            if type(place.type) is it.Array:
                arrays.for_each_backward(b, place, call)
            else:
                b.evaluate(b.call(loc, callee, [make.address(place)]))

        calls, _ = b.apart(lambda: call(located(cleanup.place, loc)))
        if cleanup.made is None:
            b.out += calls
        else:
            b.out.append(ir.If(loc, make.var(loc, cleanup.made), ir.Block(loc, calls)))

    def begin(self, node: walk.Node) -> None:
        """Start a full-expression."""
        self.open.append(FullExpression(node, len(self._b.out), len(self.alive)))

    def end(self) -> None:
        full = self.open.pop()
        if len(self.alive) > full.depth:
            born = self.alive[full.depth :]
            self.alive[full.depth :] = [c for c in born if c.scope is not full.node]
            for cleanup in reversed(born):
                if cleanup.scope is full.node:
                    self.destroy(cleanup.place.loc, cleanup)
        if full.hoisted:
            self._b.out[full.start : full.start] = full.hoisted

    def value(self, e: tree.Expr, name: str = ir.NAMELESS) -> ir.Expr:
        """The value of the full-expression `e`, whose temporaries are gone when it is used."""
        self.begin(e)
        return self.end_with(self._b.value(e), name)

    def end_with(self, value: ir.Expr, name: str = ir.NAMELESS) -> ir.Expr:
        mark = len(self._b.out) + len(self.open[-1].hoisted)
        self.end()
        return order.ahead(self._b, value, mark, name=name)

    def discard(self, e: tree.Expr) -> None:
        self.begin(e)
        self._b.discard(e)
        self.end()

    def initialise(self, place: ir.Expr, e: tree.Expr) -> None:
        self.begin(e)
        self._b.initialise(place, e)
        self.end()

    def branch(self, lower: Callable[[], T]) -> tuple[list[ir.Stmt], T]:
        """Lower a part of the full-expression that may not run."""
        self.open[-1].branches += 1
        try:
            return self._b.apart(lower)
        finally:
            self.open[-1].branches -= 1
