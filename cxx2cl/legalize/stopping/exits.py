"""How a failure leaves one function.

A helper stores a site's number through its parameter `failure`, and returns. A root, which is a
kernel or an exported function, owns that variable and prints: on the spot if only one site can be
meant, and otherwise in a `switch` at its end.

A helper that the whole group leaves after a vote also sets `stopped`. That is a constant on each
way out, so an optimiser keeps the ways apart. If they met again, PoCL 3.1 would copy all that
follows, and each call would multiply the time of its build.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import prepend
from cxx2cl.legalize import control, work_group
from cxx2cl.legalize.control import store, when
from cxx2cl.legalize.stopping.sites import Site, Sites, message
from cxx2cl.source.location import Location, bare
from cxx2cl.support.record import fresh, record

_BROKEN_PROMISES: Final = ("const", "pure", "noreturn")


@record
class Failing:
    """What the callers of a function that may fail need to know."""

    is_root: bool
    sites: dict[Site, None] = fresh(factory=dict)  # those whose numbers it may store
    votes: bool = False  # it takes `votes`, `turn` and `stopped` too
    always: bool = False  # it never returns without failing, as one that only throws
    alone: bool = False  # a work-item may leave it, failed, while the others carry on


class Exits:
    def __init__(
        self,
        function: ir.Function,
        failing: Mapping[ir.Function, Failing],
        checks: Mapping[ir.Stmt, ir.Call],
        sites: Sites,
    ) -> None:
        assert function.body is not None
        self._function, self._body = function, function.body
        self._failing, self._checks, self._sites = failing, checks, sites
        self.own = failing[function]
        self.skips: dict[ir.Stmt, str] = {}  # the label of the vote that a Fail goes to
        # A Fail that is followed by the place where it would jump to.
        self.arrived: set[ir.Stmt] = set()
        self._fails = [s for s in control.statements_in([self._body]) if type(s) is ir.Fail]
        self.own.always = self._always_fails()
        self._report = next(control.label_names(self._body, "report"))
        self._reports = False
        self._failure = self._shared("failure", it.INT, it.pointer_to(it.INT, "private"))
        self._turn = self._shared("turn", it.INT, it.pointer_to(it.INT, "private"))
        self._stopped = self._shared("stopped", it.INT, it.pointer_to(it.INT, "private"))
        self._votes = self._shared("votes", it.array_of(it.INT, 2), it.pointer_to(it.INT, "local"))
        if self.own.is_root:
            self._votes.space = "local"

    def _always_fails(self) -> bool:
        last = self._body.body[-1]
        call = self._checks.get(last)
        certain = type(last) is ir.Fail and (call is None or self._failing[call.function].always)
        return certain and not any(
            type(s) is ir.Return for s in control.statements_in([self._body])
        )

    def _shared(self, name: str, owned: it.Type, passed: it.Type) -> ir.Variable:
        t = owned if self.own.is_root else passed
        return ir.Variable(name, t, bare(self._function.loc), temporary=True)

    def _value(self, loc: Location, variable: ir.Variable) -> ir.Expr:
        held = make.var(loc, variable)
        return held if self.own.is_root else make.deref(held)

    def failure(self, loc: Location) -> ir.Expr:
        return self._value(loc, self._failure)

    def is_lone(self, s: ir.Stmt) -> bool:
        """Whether `s` is a failure of which the rest of the group does not know."""
        call = self._checks.get(s)
        if type(s) is not ir.Fail or s.together:
            return False
        return call is None or self._failing[call.function].alone

    def callee_votes(self) -> list[ir.Stmt]:
        """The checks of the calls that hold a vote."""
        calls = [(s, self._checks[s]) for s in self._fails if s in self._checks]
        return [s for s, call in calls if self._failing[call.function].votes]

    def vote(self, loc: Location, barrier: ir.Stmt, *, in_loop: bool) -> list[ir.Stmt]:
        """The whole group leaves if one work-item has failed.

        Votes use two cells in turn: a fast work-item may cast its next one while a slow one has yet
        to read this one.
        """
        self.own.votes = True

        def cell() -> ir.Expr:
            return make.element(make.var(loc, self._votes), self._value(loc, self._turn))

        cast = ir.Builtin(loc, it.INT, "atomic_or", [make.address(cell()), make.number(loc, 1)])
        leave = self._leave(loc)
        if not self.own.is_root:
            leave.insert(0, store(self._value(loc, self._stopped), 1))
        if in_loop:
            # PoCL crashes without this on some loops that have another way out.
            leave.insert(0, work_group.barrier(work_group.fences(loc, work_group.LOCAL_FENCE)))
        flip = ir.Assign(loc, it.INT, "^=", self._value(loc, self._turn), make.number(loc, 1))
        casting = when(self.failure(loc), [ir.Evaluate(loc, cast)])
        return [casting, barrier, when(cell(), leave), ir.Evaluate(loc, flip)]

    def finish(self) -> None:
        """Replace each Fail, and declare what that needs."""
        function = self._function
        self.own.votes = self.own.votes or bool(self.callee_votes())
        if function.result is it.VOID and not self.own.is_root:
            self.arrived.update(s for s in self._body.body[-1:] if s not in self.skips)
        control.replace_statements(self._body, {s: self._replacement(s) for s in self._fails})
        function.attributes = [a for a in function.attributes if a.name not in _BROKEN_PROMISES]
        if self.own.is_root:
            self._finish_root(bare(function.loc))
        else:
            function.params.append(self._failure)
            function.params += [self._votes, self._turn, self._stopped] if self.own.votes else []

    def _replacement(self, s: ir.Fail) -> list[ir.Stmt]:
        loc, call = bare(s.loc), self._checks.get(s)
        itself = Failing(is_root=False, sites={Site(s.cause): None})
        callee = self._failing[call.function] if call else itself
        seen = {site: site.seen_from(loc, is_root=self.own.is_root) for site in callee.sites}
        only = len(seen) == 1 and not callee.votes
        if self.own.is_root and only and s not in self.skips:
            made = [message(loc, *seen.values()), *self._return(loc)]
        else:
            self.own.sites |= dict.fromkeys(seen.values())
            made = self._renumbering(loc, seen, only=only, is_call=call is not None)
            if s not in self.arrived:
                made += [ir.Goto(loc, self.skips[s])] if s in self.skips else self._leave(loc)
        self.own.alone = self.own.alone or (self.is_lone(s) and s not in self.skips)
        if call is not None:
            self._pass_down(loc, call, votes=callee.votes)
            test = self._stopped if callee.votes and not callee.alone else self._failure
            made = made if callee.always or not made else [when(self._value(loc, test), made)]
            if callee.votes and callee.alone:
                leaving = self._renumbering(loc, seen, only=False, is_call=True) + self._leave(loc)
                made.insert(0, when(self._value(loc, self._stopped), leaving))
        if made:
            made[0].loc = s.loc
        return made

    def _pass_down(self, loc: Location, call: ir.Call, *, votes: bool) -> None:
        call.args.append(make.address(self.failure(loc)))
        if votes:
            cells = make.var(loc, self._votes)
            call.args.append(make.decay(cells) if self.own.is_root else cells)
            call.args += [make.address(self._value(loc, v)) for v in (self._turn, self._stopped)]

    def _renumbering(
        self, loc: Location, seen: Mapping[Site, Site], *, only: bool, is_call: bool
    ) -> list[ir.Stmt]:
        changed = [(old, new) for old, new in seen.items() if old != new or not is_call]
        return [self._renumber(loc, None if only else old, new) for old, new in changed]

    def _renumber(self, loc: Location, before: Site | None, after: Site) -> ir.Stmt:
        change = store(self.failure(loc), self._sites.number(after))
        if before is None:
            return change
        number = make.number(loc, self._sites.number(before))
        return when(make.binary("==", self.failure(loc), number), [change])

    def _leave(self, loc: Location) -> list[ir.Stmt]:
        if not self.own.is_root:
            return self._return(loc)
        self._reports = True
        return [ir.Goto(loc, self._report)]

    def _return(self, loc: Location) -> list[ir.Stmt]:
        t = self._function.result
        if t is it.VOID:
            return [ir.Return(loc, None)]
        if type(t) is not it.Struct:
            return [ir.Return(loc, make.zero(loc, t))]
        none = ir.Variable("none", t, loc, temporary=True)
        return [ir.Declare(loc, none, make.zero(loc, t)), ir.Return(loc, make.var(loc, none))]

    def _finish_root(self, loc: Location) -> None:
        body = self._body
        if self._reports:
            cases: list[ir.Stmt] = []
            for site in self.own.sites:
                number = make.number(loc, self._sites.number(site))
                cases += [ir.Case(loc, number), message(loc, site), ir.Break(loc)]
            if type(body.body[-1]) is not ir.Return:
                body.body += self._return(loc)
            body.body = control.scoped(loc, body.body)
            body.body.append(ir.Label(loc, self._report))
            body.body.append(ir.Switch(loc, self.failure(loc), ir.Block(loc, cases)))
            body.body += self._return(loc) if self._function.result is not it.VOID else []
        start: list[ir.Stmt] = []
        for variable in (self._failure, self._stopped):
            if control.mentions([body], variable):
                start.append(ir.Declare(loc, variable, make.number(loc, 0)))
        if self.own.votes:
            cells = [make.element(make.var(loc, self._votes), make.number(loc, i)) for i in (0, 1)]
            start += [
                ir.Declare(loc, self._turn, make.number(loc, 0)),
                ir.Declare(loc, self._votes),
                work_group.by_first_item(loc, [store(cell, 0) for cell in cells]),
                work_group.barrier(work_group.fences(loc, work_group.LOCAL_FENCE)),
            ]
        prepend(body, start)
