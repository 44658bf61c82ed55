"""One loop starts a call in each round, or jumps back to where one was waiting.

    for (e = first; e; e = e->next) total += size(e);

becomes

    for (;;) {
        if (resume) goto resume_1;
        e = first;
    resume_1:
        if (resume == 1) { resume = 0;  pop(total, e);  total += result;  e = e->next; }
        for (; e; e = e->next) { push(total, e);  goto call; }
        result = total;
        if (top == 0) return result;
        --top;  resume = 1;
    call:;
    }

No jump leads into a loop, since GPUs and their compilers do badly on one with two entries. A short
rest of a round is repeated before the loop, as above. For any other, the loop is entered at its
head, and tests `resume` in each round.

No jump passes a declaration, for the reason in `drivers/objects_after_labels.py`. No call leaves
the scope of one either: NVIDIA would then note in each round which way the scope is left.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import variables_in
from cxx2cl.legalize import control
from cxx2cl.legalize.control import store, when
from cxx2cl.legalize.recursion import stores
from cxx2cl.legalize.recursion.bodies import body_of
from cxx2cl.legalize.recursion.frames import Frames
from cxx2cl.legalize.recursion.loops import repeat
from cxx2cl.legalize.recursion.rests import SMALL, give_own_variables, rest_after
from cxx2cl.legalize.recursion.routines import Routines, Site
from cxx2cl.source.location import bare

Targets = dict[int, str]  # where to jump for each value of `resume`


def one_loop(routines: Routines, frames: Frames) -> list[ir.Stmt]:
    return _Writer(routines, frames).loop()


class _Writer:
    def __init__(self, routines: Routines, frames: Frames) -> None:
        self._routines, self._frames = routines, frames
        self._loc = bare(routines.loc)
        self._resume = ir.Variable("resume", it.INT, self._loc, temporary=True)
        self._call, self._returned = routines.label("call"), routines.label("returned")
        first = len(routines.waiting)
        self._starts = {routine: n and first + n for n, routine in enumerate(routines.all)}
        self._numbers: dict[ir.Stmt, int] = {}  # of the labels at which calls resume
        self._calls: set[ir.Stmt] = set()
        self._passed: list[ir.Block] = []  # the statements that a jump may pass

    def loop(self) -> list[ir.Stmt]:
        routines, frames, loc = self._routines, self._frames, self._loc
        declarations: list[ir.Stmt] = []
        sections: list[ir.Stmt] = []
        targets: Targets = {}
        for routine, number in self._starts.items():
            if number:
                targets[number] = routines.label(routine.name.base)
                sections += [ir.Label(loc, targets[number]), self._set_resume(0)]
            self._replace_jumps(routine)
            targets |= self._open(body_of(routine))
            declarations += self._hoist(routine)
            sections.append(body_of(routine))
        body = [*declarations, self._dispatch(targets), *sections]
        if routines.waiting:
            body += [
                ir.Label(loc, self._returned),
                when(frames.compare_top("==", 0), [routines.finish()]),
                frames.step("--"),
                self._set_resume(frames.awaited()),
            ]
        start = ir.Declare(loc, self._resume, make.number(loc, 0))
        return [start, *repeat(loc, body, again=self._call)]

    def _set_resume(self, value: ir.Expr | int) -> ir.Stmt:
        return store(make.var(self._loc, self._resume), value)

    def _is_resuming(self) -> ir.Expr:
        return make.convert(make.var(self._loc, self._resume), it.BOOL)

    def _replace_jumps(self, routine: ir.Function) -> None:
        routines, body = self._routines, body_of(routine)
        sites = {site.statement: site for site in routines.sites if site.caller is routine}
        moved = {s for s, site in sites.items() if site.number and self._move(site, sites)}
        jumps = {s: [self._calling(site)] for s, site in sites.items()}
        for s, site in sites.items():
            if site.number and s not in moved:
                jumps[s] += [self._label(site), *self._restoring(site)]
        for s in control.statements_in([body]) if routines.waiting else ():
            if type(s) is ir.Return and s not in jumps:
                jumps[s] = routines.leave(s, routine.result, self._returned)
        control.replace_statements(body, jumps)

    def _calling(self, site: Site) -> ir.Stmt:
        loc = bare(site.statement.loc)
        made = self._frames.call(site, site.call.args, {v: v for v in site.kept})
        if start := self._starts[site.callee]:
            made.append(self._set_resume(start))
        jump = ir.Goto(loc, self._call)
        self._calls.add(jump)
        return ir.Block(loc, [*made, jump])

    def _label(self, site: Site) -> ir.Stmt:
        label = ir.Label(bare(site.statement.loc), self._routines.label(f"resume_{site.number}"))
        self._numbers[label] = site.number
        return label

    def _restoring(self, site: Site) -> list[ir.Stmt]:
        loc = bare(site.statement.loc)
        stored = [store(make.var(loc, v), self._frames.place(v)) for v in site.kept]
        return [self._set_resume(0), *stored]

    def _move(self, site: Site, calls: Container[ir.Stmt]) -> bool:
        """Let `site` resume just before its loop, if the rest of its round can be repeated."""
        body = body_of(site.caller)
        rest = rest_after(site.statement, body, calls)
        if rest is None or (loop := rest.loop) is None or loop.kind == "do":
            return False
        inside = control.statements_in([rest.block])
        if walk.size(rest.block) > SMALL or any(s in calls for s in inside):
            return False
        loc, made = rest.block.loc, walk.copy(rest.block)
        made.body[:0] = self._restoring(site)
        made.body += [ir.Evaluate(loc, walk.copy(loop.step))] if loop.step else []
        give_own_variables(made, loop.body)
        test = make.binary("==", make.var(loc, self._resume), make.number(loc, site.number))
        opened = stores.opened(loop)
        opened.body[-1:-1] = [self._label(site), ir.If(loc, test, made)]
        control.replace_statements(body, {loop: [opened]})
        return True

    def _open(self, block: ir.Block) -> Targets:
        """Make ways into `block`, and put what comes before a call in blocks of its own."""
        targets: Targets = {}
        statements, block.body = block.body, []
        run: list[ir.Stmt] = []
        last = max((n for n, s in enumerate(statements) if self._holds_call(s)), default=-1)
        for s in statements[: last + 1]:
            if not (self._holds_call(s) or type(s) in (ir.Case, ir.Label)):
                run.append(s)
                continue
            if run:
                self._passed.append(ir.Block(bare(run[0].loc), run))
                block.body.append(self._passed[-1])
                run = []
            made = stores.opened(s) if type(s) is ir.Loop and s.init else s
            if type(made) is ir.Loop:
                block.body += self._enter(made, targets)
            elif type(made) is ir.Label and made in self._numbers:
                targets[self._numbers[made]] = made.name
            else:
                for child in [made] if type(made) is ir.Block else walk.children(made):
                    targets |= self._open(child) if type(child) is ir.Block else {}
            block.body.append(made)
        block.body += statements[last + 1 :]
        return targets

    def _holds_call(self, s: ir.Stmt) -> bool:
        """Or the label at which one resumes."""
        return any(one in self._calls or one in self._numbers for one in control.statements_in([s]))

    def _enter(self, loop: ir.Loop, targets: Targets) -> list[ir.Stmt]:
        """The label to put before `loop`, if calls resume in it."""
        loop.pragmas = []
        if not (inner := self._open(loop.body)):
            return []
        loop.body.body.insert(0, self._dispatch(inner))
        if loop.condition is not None and loop.kind != "do":
            loop.condition = make.binary("||", self._is_resuming(), loop.condition)
        label = ir.Label(bare(loop.loc), self._routines.label("in_loop"))
        targets.update(dict.fromkeys(inner, label.name))
        return [label]

    def _dispatch(self, targets: Targets) -> ir.Stmt:
        loc, labels = self._loc, list(dict.fromkeys(targets.values()))
        if len(labels) == 1:
            return when(self._is_resuming(), [ir.Goto(loc, labels[0])])
        cases: list[ir.Stmt] = []
        for label in labels:
            cases += [ir.Case(loc, make.number(loc, n)) for n in targets if targets[n] == label]
            cases.append(ir.Goto(loc, label))
        return ir.Switch(loc, make.var(loc, self._resume), ir.Block(loc, cases))

    def _hoist(self, routine: ir.Function) -> list[ir.Stmt]:
        """Declarations for the variables that outlive the new block that they are in."""
        body, exposed = body_of(routine), self._routines.addresses[routine].exposed
        mentions = Counter(variables_in(body))
        moved = []
        while self._passed:
            block = self._passed.pop(0)
            inside = Counter(variables_in(block))
            declared = [s.variable for s in block.body if type(s) is ir.Declare]
            moved += [v for v in declared if v in exposed or inside[v] < mentions[v]]
        stores.remove_declarations(body, set(moved))
        return [ir.Declare(self._loc, variable) for variable in moved]
