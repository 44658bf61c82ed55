"""Where a barrier lies ahead, a failed work-item skips to a vote, and the group leaves together.

    assert(i < n);                      if (i >= n) { failure = 1; goto vote; }
    tile[id] = in[i];                   tile[id] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);   vote:
                                        if (failure) atomic_or(&votes[turn], 1);
                                        barrier(CLK_LOCAL_MEM_FENCE);
                                        if (votes[turn]) goto report;
                                        turn ^= 1;

A failed work-item has skipped what later branches and loop bounds are computed from, so it cannot
tell which barrier is next. Hence each stretch of statements between two that wait ends in its own
vote, if it can fail. A vote is a barrier, so the whole group must reach it. That is so if the
stretch runs straight into a barrier of the program's. It is also so if the group enters the stretch
together, once each jump out of it is put off until after the vote. Any other stretch is refused.
"""

from __future__ import annotations

from collections.abc import Container

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy, prepend, walk
from cxx2cl.legalize import control, work_group
from cxx2cl.legalize.control import store, when
from cxx2cl.legalize.stopping.exits import Exits
from cxx2cl.legalize.work_group import LOCAL_FENCE, Collectives
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location, bare


def prepare_for_votes(function: ir.Function, collectives: Collectives) -> None:
    """Make the stretches long: open the blocks that wait, and put a branch that fails first."""
    assert function.body is not None

    def spread(s: ir.Stmt) -> list[ir.Stmt]:
        if type(s) is ir.Block and not any(type(inner) is ir.Pragma for inner in s.body):
            if collectives.within(s):
                return [made for inner in s.body for made in spread(inner)]
        elif type(s) is ir.If and s.otherwise is not None:
            return _failing_branch_first(s, s.otherwise, collectives)
        return [s]

    for block in list(control.statements_in([function.body])):
        if type(block) is ir.Block and collectives.within(block):
            block.body = [made for s in block.body for made in spread(s)]


def _failing_branch_first(s: ir.If, otherwise: ir.Block, collectives: Collectives) -> list[ir.Stmt]:
    """In `if (ok) barrier(); else fail`, those that are `ok` must learn of the failure."""
    waits = collectives.within(s.then)
    quiet, waiting = (otherwise, s.then) if waits else (s.then, otherwise)
    fails = any(type(inner) is ir.Fail for inner in control.statements_in([quiet]))
    labelled = any(type(inner) is ir.Label for inner in control.statements_in([s]))
    if waits == collectives.within(otherwise) or not fails or labelled or control.entries([s], []):
        return [s]
    loc = bare(s.loc)
    chosen = ir.Variable("waits", it.BOOL, loc, temporary=True)
    return [
        ir.Declare(s.loc, chosen, s.condition if waits else make.negation(s.condition)),
        ir.If(loc, make.negation(make.var(loc, chosen)), quiet),
        ir.If(loc, make.var(loc, chosen), waiting),
    ]


class Votes:
    def __init__(
        self,
        function: ir.Function,
        exits: Exits,
        collectives: Collectives,
        together: Container[ir.Stmt],
    ) -> None:
        assert function.body is not None
        self._function, self._body = function, function.body
        self._exits, self._collectives, self._together = exits, collectives, together
        self._labels = control.label_names(self._body, "vote")
        self._gotos = [s for s in control.statements_in([self._body]) if type(s) is ir.Goto]
        loops = [s.body for s in control.statements_in([self._body]) if type(s) is ir.Loop]
        self._in_loops = set(control.statements_in(loops))
        loc = bare(function.loc)
        self._jump = ir.Variable("jump", it.INT, loc, temporary=True)
        self._result = ir.Variable("result", function.result, loc, temporary=True)

    def place(self) -> None:
        body, exits = self._body, self._exits
        self._block(body, ahead=self._jumps_back())
        for variable in (self._result, self._jump):
            if control.mentions([body], variable):
                init = make.number(variable.loc, 0) if variable is self._jump else None
                prepend(body, [ir.Declare(variable.loc, variable, init)])
        voters = [*exits.skips, *exits.callee_votes()]
        if voters and exits.own.is_root and body not in self._together:
            raise _refusal(voters[0].loc)  # the barrier that clears the votes is not safe

    def _jumps_back(self) -> bool:
        passed = set()
        for s in control.statements_in([self._body]):
            if type(s) is ir.Label:
                passed.add(s.name)
            elif type(s) is ir.Goto and s.name in passed:
                return True
        return False

    def _block(self, block: ir.Block, *, ahead: bool) -> None:
        """`ahead` is whether the group may wait after `block`."""
        statements, block.body = block.body, []
        waiting = [i for i, s in enumerate(statements) if self._collectives.within(s)]
        start = 0
        for i in waiting:
            s = statements[i]
            for inner in _blocks(s):
                self._block(inner, ahead=ahead or i != waiting[-1] or type(s) is ir.Loop)
            block.body += self._stretch(statements[start:i], [s])
            start = i + 1
        block.body += self._stretch(statements[start:], []) if ahead else statements[start:]

    def _stretch(self, stretch: list[ir.Stmt], following: list[ir.Stmt]) -> list[ir.Stmt]:
        """`stretch` and the statement that waits after it, if there is one, with a vote between."""
        fails = [list(filter(self._exits.is_lone, control.statements_in([s]))) for s in stretch]
        failing = [i for i, found in enumerate(fails) if found]
        if not failing:
            return stretch + following
        start, end = failing[0], len(stretch)
        loc = bare(fails[failing[-1]][-1].loc)
        certain = any(map(self._collectives.is_certain, following))
        if not certain or control.outward_jumps(stretch[start:]):
            end, certain = failing[-1] + 1, False
            while start > 0 and stretch[start] not in self._together:
                start -= 1
            entries = [stretch[start], *control.entries(stretch[start:end], self._gotos)]
            if not all(entry in self._together for entry in entries):
                raise _refusal(fails[failing[0]][0].loc)
        label = next(self._labels)
        self._exits.skips |= {fail: label for found in fails for fail in found}
        skipped = ir.Block(loc, stretch[start:end])
        resumed = self._put_off_jumps(skipped, label)
        if certain and _add_local_fence(following[0]):
            barrier, following = following[0], []
        else:
            barrier = work_group.barrier(work_group.fences(loc, LOCAL_FENCE))
        vote = self._exits.vote(
            bare(barrier.loc), barrier, in_loop=stretch[start] in self._in_loops
        )
        self._exits.arrived.update(fail for fail in fails[end - 1] if fail is stretch[end - 1])
        jumps = resumed or any(fail not in self._exits.arrived for found in fails for fail in found)
        target = [ir.Label(loc, label)] if jumps else []
        middle = [*_declared_first(skipped.body), *target, *vote, *resumed]
        return [*stretch[:start], *middle, *stretch[end:], *following]

    def _put_off_jumps(self, skipped: ir.Block, label: str) -> list[ir.Stmt]:
        """Send each jump out of `skipped` to the vote. Returns what takes them after it."""
        replacements: dict[ir.Stmt, list[ir.Stmt]] = {}
        numbers: dict[tuple[type, str], int] = {}
        resumed = []
        for jump in control.outward_jumps(skipped.body):
            loc = bare(jump.loc)
            made = replacements[jump] = []
            if type(jump) is ir.Return and jump.value is not None:
                made.append(store(make.var(loc, self._result), jump.value))
                jump.value = make.var(loc, self._result)
            kind = (type(jump), jump.name if type(jump) is ir.Goto else "")
            if kind not in numbers:
                numbers[kind] = len(numbers) + 1
                chosen = make.binary(
                    "==", make.var(loc, self._jump), make.number(loc, len(numbers))
                )
                again = [] if type(jump) is ir.Return else [store(make.var(loc, self._jump), 0)]
                resumed.append(when(chosen, [*again, jump]))
            made += [store(make.var(loc, self._jump), numbers[kind]), ir.Goto(loc, label)]
        control.replace_statements(skipped, replacements)
        return resumed


def _blocks(s: ir.Stmt) -> list[ir.Block]:
    if isinstance(s, ir.If):
        return [s.then, s.otherwise] if s.otherwise else [s.then]
    if isinstance(s, (ir.Loop, ir.Switch)):
        return [s.body]
    return [s] if isinstance(s, ir.Block) else []


def _add_local_fence(s: ir.Stmt) -> bool:
    """Make `s` fit to be a vote's barrier, if it is one whose flags need nothing skipped."""
    call = s.value if type(s) is ir.Evaluate else None
    if type(call) is not ir.Builtin or call.name != "barrier":
        return False
    parts = list(walk(call.args[0]))
    constant = (ir.Symbol, ir.Literal, ir.Cast)
    if not all(type(e) in constant or (type(e) is ir.Binary and e.op == "|") for e in parts):
        return False
    if not any(LOCAL_FENCE in (getattr(e, "name", ""), getattr(e, "text", "")) for e in parts):
        call.args[0] = make.binary("|", call.args[0], work_group.fences(call.loc, LOCAL_FENCE))
    return True


def _declared_first(statements: list[ir.Stmt]) -> list[ir.Stmt]:
    """With the arrays and structs declared before the first statement, which may jump."""
    first: list[ir.Stmt] = []
    rest = statements[:1]
    for s in statements[1:]:
        if not (control.is_aggregate_declaration(s) and isinstance(s, ir.Declare)):
            rest.append(s)
            continue
        loc, variable = bare(s.loc), s.variable
        first.append(ir.Declare(loc, variable))
        if s.init is not None:
            variable.const = False
            if type(s.init) in (ir.Braces, ir.String):
                value = ir.Variable("init", variable.type, loc, temporary=True)
                copying = _copied(make.var(loc, variable), make.var(loc, value))
                rest.append(ir.Block(s.loc, [ir.Declare(loc, value, s.init), copying]))
            else:
                rest.append(store(make.var(loc, variable), s.init))
    return first + rest


def _copied(target: ir.Expr, source: ir.Expr) -> ir.Stmt:
    loc, t = target.loc, target.type
    if type(t) is not it.Array:
        return store(target, source)
    i = ir.Variable("i", it.INT, loc, temporary=True)
    length = make.convert(copy(t.bound), it.INT) if t.bound else make.number(loc, t.length)
    one = _copied(make.element(target, make.var(loc, i)), make.element(source, make.var(loc, i)))
    test = make.binary("<", make.var(loc, i), length)
    step = ir.Step(loc, it.INT, "++", make.var(loc, i), postfix=False)
    start = ir.Declare(loc, i, make.number(loc, 0))
    return ir.Loop(loc, "for", [start], test, step, ir.Block(loc, [one]))


def _refusal(loc: Location) -> SourceError:
    return SourceError(
        loc,
        "a work-item cannot stop safely if this check fails: a barrier may lie ahead, and the "
        "whole work-group is not known to come this way",
        "check before the branch that depends on the work-item, or just before a barrier",
    ).help("or use a form that does not check, such as [] for at(), or -DNDEBUG for assert")
