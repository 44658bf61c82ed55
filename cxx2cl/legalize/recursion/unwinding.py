"""One loop goes down, and another runs what each waiting call has left to do.

    int sum(Node *n) { return n ? sum(n->left) + sum(n->right) : 0; }

becomes

    for (;;) {
        for (;;) { if (!n) { result = 0; break; }  push(site 1, n);  n = n->left; }
        for (;;) {
            if (top == 0) return result;
            --top;
            if (stack[top].site == 1) { push(site 2, result);  n = stack[top].n->right;  break; }
            result = stack[top].sum_result + result;
        }
    }

This needs one routine, and the rest after each call must be statements that can stand alone.
"""

from __future__ import annotations

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.legalize import control
from cxx2cl.legalize.control import when
from cxx2cl.legalize.recursion.bodies import bind, body_of
from cxx2cl.legalize.recursion.frames import Frames
from cxx2cl.legalize.recursion.loops import repeat
from cxx2cl.legalize.recursion.rests import SMALL, give_own_variables, rest_after
from cxx2cl.legalize.recursion.routines import Routines, Site
from cxx2cl.source.location import bare
from cxx2cl.support.record import replace


def two_loops(routines: Routines, frames: Frames) -> list[ir.Stmt] | None:
    if len(routines.all) > 1:
        return None
    body = body_of(routines.all[0])
    sites = {site.statement: site for site in routines.sites}
    rests = {}
    for site in routines.waiting:
        rest = rest_after(site.statement, body, sites)
        if rest is None or rest.loop:
            return None
        rests[site] = rest.block
    if sum(map(walk.size, rests.values())) > walk.size(body) + SMALL:
        return None
    return _Writer(routines, frames, sites).loops(rests)


class _Writer:
    def __init__(self, routines: Routines, frames: Frames, sites: dict[ir.Stmt, Site]) -> None:
        self._routines, self._frames, self._sites = routines, frames, sites
        self._routine = routines.all[0]
        self._loc = bare(routines.loc)
        self._calls_again = False

    def loops(self, rests: dict[Site, ir.Block]) -> list[ir.Stmt]:
        routines, frames, loc = self._routines, self._frames, self._loc
        call, returned, unwind, call_again = map(
            routines.label, ("call", "returned", "unwind", "call_again")
        )
        arms = [self._resumed(site, rest, unwind, call_again) for site, rest in rests.items()]
        body = body_of(self._routine)
        self._jump(body, self._sites, {}, returned, call)
        down = repeat(loc, body.body, again=call, done=returned)
        if not arms:
            return down
        choice: ir.Stmt = arms[-1]
        for site, arm in reversed([*zip(rests, arms[:-1], strict=False)]):
            test = make.binary("==", frames.awaited(), make.number(loc, site.number))
            choice = ir.If(loc, test, arm, ir.Block(loc, [choice]))
        popping = [frames.step("--"), choice]
        if not self._calls_again:
            up = repeat(loc, popping, again=unwind, condition=frames.compare_top(">", 0))
            return [*down, *up, routines.finish()]
        popping.insert(0, when(frames.compare_top("==", 0), [routines.finish()]))
        if any(type(s) is ir.Goto and s.name == unwind for s in control.statements_in(popping)):
            up = repeat(loc, popping, again=unwind, done=call_again)
        else:
            up = [*popping, ir.Label(loc, call_again)]
        return [ir.Loop(loc, "for", [], None, None, ir.Block(loc, down + up))]

    def _resumed(self, site: Site, rest: ir.Block, returned: str, call: str) -> ir.Block:
        """A copy of `rest`, which works on what was kept where it lies."""
        made = walk.copy(rest)
        pairs = zip(control.statements_in([rest]), control.statements_in([made]), strict=True)
        sites = {copy: self._sites[s] for s, copy in pairs if s in self._sites}
        self._calls_again |= bool(sites)
        kept = {variable: self._frames.place(variable) for variable in site.kept}
        bind(replace(self._routine, body=made), kept)
        now = give_own_variables(made, body_of(self._routine))
        self._jump(made, sites, {**now, **dict.fromkeys(kept)}, returned, call)
        return made

    def _jump(
        self,
        block: ir.Block,
        sites: dict[ir.Stmt, Site],
        now: dict[ir.Variable, ir.Variable | None],
        returned: str,
        call: str,
    ) -> None:
        """Replace the calls and returns. In `now`, None stands for a value in the frame."""
        routines, jumps = self._routines, {}
        for s in control.statements_in([block]):
            if site := sites.get(s):
                assert isinstance(s, ir.Evaluate | ir.Return) and type(s.value) is ir.Call
                kept = {v: holder for v in site.kept if (holder := now.get(v, v))}
                has_frame = block is not self._routine.body
                made = self._frames.call(site, s.value.args, kept, has_frame=has_frame)
                jumps[s] = [*made, ir.Goto(bare(s.loc), call)]
            elif type(s) is ir.Return and routines.waiting:
                jumps[s] = routines.leave(s, self._routine.result, returned)
        control.replace_statements(block, jumps)
