"""Jumps that leave objects behind.

    for (...) { Guard guard(log); if (done) break; work(); }

becomes

    for (...) {
        Guard guard;
        Guard_Guard(&guard, log);
        if (done) { Guard_destructor(&guard); break; }
        work();
        Guard_destructor(&guard);
    }
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cxx2cl.ir import nodes as ir
from cxx2cl.lower.lifetimes import Cleanup
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.typed import tree, walk

if TYPE_CHECKING:
    from cxx2cl.lower.builder import Builder


@record
class Target:
    """A loop or a switch. The depths count the objects that a `break` or `continue` spares."""

    break_depth: int
    continue_depth: int | None = None  # None for a switch
    # Emits what a loop does between its body and its next round, where C's clauses cannot hold it.
    between: Callable[[], None] | None = None


class Jumps:
    def __init__(self, builder: Builder) -> None:
        self._b = builder
        self.targets: list[Target] = []
        self._passed: dict[str, list[Cleanup]] = {}  # what was alive at each label so far
        self._arriving: dict[str, list[tuple[Location, int]]] = {}
        self._labels: dict[str, walk.Node] = {}
        self._parents: dict[walk.Node, walk.Node] | None = None

    def break_(self, s: tree.Break) -> None:
        self._b.lifetimes.unwind(s.loc, self.targets[-1].break_depth)
        self._b.out.append(ir.Break(s.loc))

    def continue_(self, s: tree.Continue) -> None:
        lifetimes = self._b.lifetimes
        target = next(t for t in reversed(self.targets) if t.continue_depth is not None)
        depth = target.continue_depth or 0
        lifetimes.unwind(s.loc, depth)
        if target.between is not None:
            dead = lifetimes.alive[depth:]
            del lifetimes.alive[depth:]
            target.between()
            lifetimes.alive += dead
        self._b.out.append(ir.Continue(s.loc))

    def case(self, s: tree.Case) -> None:
        switch = next(t for t in reversed(self.targets) if t.continue_depth is None)
        self._check_entry(s.loc, switch.break_depth)
        value = self._b.unit.constants.expression(s.value) if s.value else None
        self._b.out.append(ir.Case(s.loc, value))

    def label(self, s: tree.Label) -> None:
        self._passed[s.name] = list(self._b.lifetimes.alive)
        self._b.out.append(ir.Label(s.loc, s.name))
        for loc, depth in self._arriving.pop(s.name, []):
            self._check_entry(loc, depth)

    def goto(self, s: tree.Goto) -> None:
        alive = self._b.lifetimes.alive
        there = self._passed.get(s.name)
        if there is None:
            around = self._scopes_around(s.name) if alive else set()
            depth = sum(c.scope is None or c.scope in around for c in alive)
            self._arriving.setdefault(s.name, []).append((s.loc, depth))
        else:
            depth = len(there)
            if alive[:depth] != there:
                raise _skips(s.loc, next(c for c in there if c not in alive))
        self._b.lifetimes.unwind(s.loc, depth)
        self._b.out.append(ir.Goto(s.loc, s.name))

    def _check_entry(self, loc: Location, depth: int) -> None:
        alive = self._b.lifetimes.alive
        if len(alive) > depth:
            raise _skips(loc, alive[depth])

    def _scopes_around(self, label: str) -> set[walk.Node]:
        if self._parents is None:
            assert self._b.function is not None and self._b.function.body is not None
            self._parents = walk.parents(self._b.function.body)
            self._labels = {n.name: n for n in self._parents if type(n) is tree.Label}
        around = set()
        node = self._labels.get(label)
        while node is not None:
            around.add(node)
            node = self._parents.get(node)
        return around


def _skips(loc: Location, cleanup: Cleanup) -> SourceError:
    error = SourceError(loc, "this jump skips the construction of an object that has a destructor")
    error.note(cleanup.place.loc, "the object is made here")
    return error.help("put the object and its uses in a block of their own")
