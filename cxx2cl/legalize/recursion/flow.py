"""Where control may go in one function, and which variables are still needed there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.numbers import known_number
from cxx2cl.ir.walk import Node, children, variables_in
from cxx2cl.legalize import control
from cxx2cl.support.reach import reached_from
from cxx2cl.support.record import fresh, record


@record
class _Point:
    code: Node | None = None  # a simple statement, or a condition
    next: list[_Point] = fresh(factory=list)


class Flow:
    def __init__(self, body: ir.Block) -> None:
        self._before: dict[ir.Stmt, _Point] = {}
        self._after: dict[ir.Stmt, _Point] = {}
        self._labels: defaultdict[str, _Point] = defaultdict(_Point)
        self._breaks: list[_Point] = []
        self._continues: list[_Point] = []
        self._cases: list[list[ir.Case]] = []
        self._end = _Point()
        start = self._link(body, self._end)
        self._reached = reached_from([start], lambda point: point.next)

    def reaches(self, s: ir.Stmt) -> bool:
        return self._before[s] in self._reached

    def is_returned(self, s: ir.Stmt, t: it.Type) -> bool:
        """Whether all that follows `s` is to return the `t` that it gives its variable."""
        holder = s.variable if type(s) is ir.Declare and not s.variable.volatile else None
        point, seen = self._after[s], set()
        while point is not self._end and point not in seen:
            seen.add(point)
            code = point.code
            if type(code) is ir.Return:
                return t is it.VOID if code.value is None else make.is_variable(code.value, holder)
            if code is not None:
                target, value = _store(code)
                if target is None or target.volatile or not make.is_variable(value, holder):
                    return False
                holder = target
            point = point.next[0]
        return point is self._end and t is it.VOID

    def live_after(self, statements: Sequence[ir.Stmt]) -> dict[ir.Stmt, set[ir.Variable]]:
        """The variables that may be mentioned after each statement, before they are set anew."""
        earlier: dict[_Point, list[_Point]] = defaultdict(list)
        users: dict[ir.Variable, list[_Point]] = defaultdict(list)
        sets: dict[_Point, ir.Variable | None] = {}
        for point in self._reached:
            for following in point.next:
                earlier[following].append(point)
            if point.code is not None:
                target, value = _store(point.code)
                sets[point] = target
                read = value if target else point.code
                for variable in set(variables_in(read)):
                    if not (type(point.code) is ir.Declare and variable is target):
                        users[variable].append(point)

        def needing(variable: ir.Variable) -> set[_Point]:
            return reached_from(
                users[variable],
                lambda point: [p for p in earlier[point] if sets.get(p) is not variable],
            )

        needed = {variable: needing(variable) for variable in users}
        return {s: {v for v in needed if self._after[s] in needed[v]} for s in statements}

    def _link(self, s: ir.Stmt, after: _Point) -> _Point:
        self._after[s] = after
        point = self._before[s] = self._start(s, after)
        return point

    def _sequence(self, statements: list[ir.Stmt], after: _Point) -> _Point:
        for s in reversed(statements):
            after = self._link(s, after)
        return after

    def _start(self, s: ir.Stmt, after: _Point) -> _Point:
        match s:
            case ir.Block():
                return _Point(None, [self._sequence(s.body, after)])
            case ir.If():
                arms = [self._link(arm, after) if arm else after for arm in (s.then, s.otherwise)]
                return _Point(s.condition, arms)
            case ir.Loop():
                return self._loop(s, after)
            case ir.Switch():
                return self._switch(s, after)
            case ir.Case():
                self._cases[-1].append(s)
                return _Point(None, [after])
            case ir.Label():
                self._labels[s.name].next.append(after)
                return self._labels[s.name]
            case ir.Goto():
                return _Point(None, [self._labels[s.name]])
            case ir.Break():
                return _Point(None, [self._breaks[-1]])
            case ir.Continue():
                return _Point(None, [self._continues[-1]])
        return _Point(s, [] if isinstance(s, ir.Return | ir.Fail) else [after])

    def _loop(self, s: ir.Loop, after: _Point) -> _Point:
        endless = s.condition is None or known_number(s.condition) == 1
        test = _Point(None) if endless else _Point(s.condition, [after])
        step = _Point(s.step, [test])
        self._breaks.append(after)
        self._continues.append(step)
        body = self._link(s.body, step)
        del self._breaks[-1], self._continues[-1]
        test.next.append(body)
        return _Point(None, [self._sequence(s.init, body if s.kind == "do" else test)])

    def _switch(self, s: ir.Switch, after: _Point) -> _Point:
        self._breaks.append(after)
        self._cases.append([])
        self._link(s.body, after)
        del self._breaks[-1]
        cases = self._cases.pop()
        skipped = [] if any(case.value is None for case in cases) else [after]
        return _Point(s.value, [self._before[case] for case in cases] + skipped)


def _store(code: Node) -> tuple[ir.Variable | None, ir.Expr | None]:
    """The private variable that `code` sets as a whole, and the value."""
    match code:
        case ir.Declare():
            return code.variable, code.init
        case ir.Evaluate(value=ir.Assign(op="=", target=ir.Var() as target) as assignment):
            if target.variable.space == "private":
                return target.variable, assignment.value
    return None, None


def remove_unreached(body: ir.Block) -> None:
    flow = Flow(body)
    everything = list(control.statements_in([body]))
    alive: set[ir.Stmt] = set()
    for s in reversed(everything):
        if flow.reaches(s) or not alive.isdisjoint(children(s)):
            alive.add(s)
    own = [child for s in alive for child in children(s) if isinstance(child, ir.Expr)]
    mentioned = {variable for node in own for variable in variables_in(node)}
    dead: dict[ir.Stmt, list[ir.Stmt]] = {s: [] for s in everything if s not in alive}
    for s in dead:
        if type(s) is ir.Declare and s.variable in mentioned:  # a jump passes it
            dead[s] = [s]
    control.replace_statements(body, dead)
