"""The bodies that share one function's loops, and the calls among them.

Afterwards a tail call is `return f(x);`. Any other is `f(x);` and leaves its value in a variable
`result`, which the next statement takes.
"""

from __future__ import annotations

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import variables_in
from cxx2cl.legalize import control
from cxx2cl.legalize.recursion import bodies
from cxx2cl.legalize.recursion.addresses import Addresses, Summaries
from cxx2cl.legalize.recursion.bodies import body_of
from cxx2cl.legalize.recursion.flow import Flow, remove_unreached
from cxx2cl.source.location import bare
from cxx2cl.support.record import fresh, record


@record
class Site:
    """One recursive call."""

    statement: ir.Stmt
    call: ir.Call
    caller: ir.Function
    callee: ir.Function
    scope: set[ir.Variable]  # the caller's variables that exist here
    lent: set[ir.Variable]  # those that the callee may reach
    number: int = 0  # from 1 for a call that waits; 0 for a tail call
    kept: list[ir.Variable] = fresh(factory=list)  # what is copied to the frame


class Routines:
    """`all` are copies of `host` and of the heads. Parameters of one name and type are shared."""

    def __init__(self, host: ir.Function, heads: list[ir.Function], summaries: Summaries) -> None:
        self.host, self.head, self.loc = host, heads[0], body_of(host).loc
        self.name = self.head.name.display.partition("(")[0] or self.head.name.base
        self._copies = {f: walk.copy_function(f) for f in dict.fromkeys([host, *heads])}
        self.all = list(self._copies.values())
        self.params: list[ir.Variable] = []
        self.results: dict[it.Type, ir.Variable] = {}
        self.addresses: dict[ir.Function, Addresses] = {}
        self.sites: list[Site] = []
        self.waiting: list[Site] = []
        self._earlier = ir.Block(self.loc, [])
        for routine in self.all:
            self._share_parameters(routine)
            bodies.rename_labels(body_of(routine), beside=self._earlier)
            self._earlier.body.append(body_of(routine))
            _end_in_return(routine)
            self.addresses[routine] = Addresses(routine, summaries)
            self._find_sites(routine)

    def label(self, wish: str) -> str:
        name = next(control.label_names(self._earlier, wish))
        self._earlier.body.append(ir.Label(self.loc, name))
        return name

    def result(self, t: it.Type) -> ir.Expr:
        made = ir.Variable("result", t, bare(self.loc), temporary=True)
        return make.var(made.loc, self.results.setdefault(t, made))

    def leave(self, s: ir.Return, t: it.Type, label: str) -> list[ir.Stmt]:
        """What the `return` of a `t` becomes, where a caller may be waiting."""
        made: list[ir.Stmt] = [ir.Goto(bare(s.loc), label)]
        if s.value is not None and s.value.type is it.VOID:
            made.insert(0, ir.Evaluate(s.loc, s.value))
        elif s.value is not None:
            result = self.result(t)
            if not (type(s.value) is ir.Var and s.value.variable in self.results.values()):
                made.insert(0, control.store(result, s.value))
        made[0].loc = s.loc
        return made

    def finish(self) -> ir.Stmt:
        t = self.host.result
        return ir.Return(bare(self.loc), None if t is it.VOID else self.result(t))

    def _share_parameters(self, routine: ir.Function) -> None:
        free = list(self.params)
        for position, param in enumerate(routine.params):
            same = [p for p in free if (p.name, p.type) == (param.name, param.type)]
            if same and not (param.volatile or same[0].volatile):
                free.remove(same[0])
                routine.params[position] = same[0]
                bodies.bind(routine, {param: make.var(param.loc, same[0])})
                same[0].const &= param.const
                same[0].reference &= param.reference
            else:
                self.params.append(param)

    def _find_sites(self, routine: ir.Function) -> None:
        body, addresses = body_of(routine), self.addresses[routine]
        remove_unreached(body)
        flow, scopes = Flow(body), _scopes(routine)
        replacements = {}
        for s, call in bodies.calls_in(routine, self._copies).items():
            passed = {target for arg in call.args for target in addresses.targets(arg)}
            lent = scopes[s].intersection(passed | addresses.escaped)
            is_last = bodies.is_last(s, call, routine, flow)
            callee = self._copies[call.function]
            site = Site(ir.Return(s.loc, call), call, routine, callee, scopes[s], lent)
            self.sites.append(site)
            if lent or not is_last:
                self.waiting.append(site)
                site.statement, site.number = ir.Evaluate(s.loc, call), len(self.waiting)
            before: list[ir.Stmt] = []
            if type(s) is ir.Declare and s.variable in variables_in(call):
                s.variable.const = s.variable.reference = False
                before.append(ir.Declare(bare(s.loc), s.variable))
            after = self._taking_result(s, call, is_last=is_last, is_declared=bool(before))
            replacements[s] = [*before, site.statement, *(after if site.number else ())]
        control.replace_statements(body, replacements)
        remove_unreached(body)

    def _taking_result(
        self, s: ir.Stmt, call: ir.Call, *, is_last: bool, is_declared: bool
    ) -> list[ir.Stmt]:
        loc = bare(s.loc)
        if type(s) is not ir.Declare:
            return []
        result = self.result(call.type)
        if is_last:
            return [ir.Return(loc, result)]
        if is_declared:
            return [control.store(make.var(loc, s.variable), result)]
        if s.variable.name == ir.NAMELESS:
            s.variable.name = f"{call.function.name.word or 'call'}_result"
        return [ir.Declare(loc, s.variable, result)]


def _end_in_return(routine: ir.Function) -> None:
    body, t = body_of(routine), routine.result
    loc = bare(body.loc)
    if t is it.VOID:
        body.body.append(ir.Return(loc, None))
    else:
        none = ir.Variable("none", t, loc, temporary=True)
        body.body += [ir.Declare(loc, none, make.zero(loc, t)), ir.Return(loc, make.var(loc, none))]


def _scopes(routine: ir.Function) -> dict[ir.Stmt, set[ir.Variable]]:
    """The variables that exist at each statement."""
    found: dict[ir.Stmt, set[ir.Variable]] = {}

    def visit(s: ir.Stmt, around: set[ir.Variable]) -> None:
        found[s] = around
        for child in walk.children(s):
            if type(child) is ir.Declare:
                around = around | {child.variable}
            if isinstance(child, ir.Stmt):
                visit(child, around)

    visit(body_of(routine), {*routine.params})
    return found
