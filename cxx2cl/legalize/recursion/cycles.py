"""A cycle is shortened to its heads, by writing its other members out in their callers.

    int size(Node *n) { switch (n->vptr) { case Leaf: return 1; case Pair: return Pair_size(n); } }
    int Pair_size(Pair *this) { return size(this->a) + size(this->b); }

leaves `Pair_size`, which holds two copies of the `switch` and calls itself. A leaf then costs no
frame, and `size` is an ordinary function.
"""

from __future__ import annotations

from collections.abc import Container
from typing import Final

from cxx2cl.dialect.pragmas import CONTRACT_OFF
from cxx2cl.ir import effects, make, places, returns, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.legalize import control
from cxx2cl.legalize.control import bare
from cxx2cl.legalize.recursion import stores
from cxx2cl.legalize.recursion.flow import Flow, variables_in
from cxx2cl.legalize.stopping.isolation import Isolator
from cxx2cl.legalize.stopping.sites import is_standard
from cxx2cl.source import moved_comments as comments
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import replace

_LARGEST_GROWTH: Final = 300  # from writing out one function, as `walk.size` counts


def body_of(function: ir.Function) -> ir.Block:
    assert function.body is not None
    return function.body


def calls_in(function: ir.Function, callees: Container[ir.Function]) -> dict[ir.Stmt, ir.Call]:
    """The statements that are nothing but a call of one of `callees`, or declare its result."""
    found: dict[ir.Stmt, ir.Call] = {}
    for s in control.statements_in([body_of(function)]):
        match s:
            case ir.Declare(init=ir.Call() as call) | ir.Evaluate(value=ir.Call() as call):
                if call.function in callees:
                    found[s] = call
    return found


def is_last(s: ir.Stmt, call: ir.Call, function: ir.Function, flow: Flow) -> bool:
    return call.type is function.result and flow.is_returned(s, call.type)


def rename_labels(body: ir.Block, beside: ir.Block) -> None:
    for label in [s for s in control.statements_in([body]) if type(s) is ir.Label]:
        others = [s for s in control.statements_in([body, beside]) if type(s) is ir.Label]
        others.remove(label)
        old, new = label.name, next(control.label_names(ir.Block(body.loc, [*others]), label.name))
        for s in control.statements_in([body]):
            if isinstance(s, ir.Label | ir.Goto) and s.name == old:
                s.name = new


def bind(function: ir.Function, values: dict[ir.Variable, ir.Expr]) -> None:
    """Write each value in the place of its variable."""

    def change(node: walk.Node) -> walk.Node:
        if type(node) is ir.Var and node.variable in values:
            return walk.copy(values[node.variable], lambda made: replace(made, loc=node.loc))
        return make.deref(node.pointer) if type(node) is ir.Deref else node

    walk.rewrite(body_of(function), change)


class Cycle:
    """`entries` are called from outside. `hosts` are the functions that get the loops."""

    def __init__(self, members: list[ir.Function], entries: list[ir.Function]) -> None:
        self._members = members
        self._shared: dict[ir.Variable, list[ir.Stmt]] = {}
        self._pragma: ir.Pragma | None = None
        for member in members:
            self._take_shared(member, members)
            _isolate(member, members)
        self.heads = list(members)
        removed = []
        while member_to_go := self._next_to_go(entries):
            self.heads.remove(member_to_go)
            removed.append(member_to_go)
            for head in self.heads:
                _write_out(member_to_go, head)
        self.hosts = self.heads if len(self.heads) == 1 else entries
        # What is written out may call what went after it, but nothing that went before.
        for position, member in enumerate(removed):
            for host in self.hosts:
                if host in removed[:position]:
                    _write_out(member, host)

    def _next_to_go(self, entries: list[ir.Function]) -> ir.Function | None:
        calls = {h: [c.function for c in calls_in(h, self.heads).values()] for h in self.heads}

        def growth(member: ir.Function) -> int:
            copies = sum(callees.count(member) for callees in calls.values())
            return (copies - (member not in entries)) * walk.size(body_of(member))

        free = [member for member in self.heads if member not in calls[member]]
        cheap = [m for m in free if m.dispatcher or growth(m) <= _LARGEST_GROWTH]
        return min(
            cheap,
            key=lambda m: (not m.dispatcher, not m.plumbing, m in entries, growth(m)),
            default=None,
        )

    def _take_shared(self, member: ir.Function, members: list[ir.Function]) -> None:
        """All depths have the same `__local` variables. A pragma may come to cover more code."""
        taken: dict[ir.Stmt, list[ir.Stmt]] = {}
        for s in control.statements_in([body_of(member)]):
            if type(s) is ir.Pragma:
                self._pragma = s if s.text == CONTRACT_OFF else self._pragma
                taken[s] = []
            elif isinstance(s, ir.Declare | ir.Lifetime) and s.variable.space != "private":
                if any(type(n) is ir.Call and n.function in members for n in walk.walk(s)):
                    message = f"making the __local object '{s.variable.name}' leads back to it"
                    raise SourceError(s.loc, message, "declare it in the kernel, and pass it in")
                own = self._shared.setdefault(s.variable, [])
                own += [] if type(s) in map(type, own) else [s]
                taken[s] = []
        stores.replace_anywhere(body_of(member), taken)

    def restore_shared(self) -> None:
        for function in self._members:
            body = body_of(function)
            mentioned = set(variables_in([body]))
            start: list[ir.Stmt] = [self._pragma] if self._pragma else []
            for variable, own in self._shared.items():
                start += own if variable in mentioned or len(own) > 1 else []
            body.body[:0] = map(walk.copy, start)


def _isolate(member: ir.Function, members: list[ir.Function]) -> None:
    body = body_of(member)
    match body.body:
        case [ir.Switch() as switch, ir.Fail() as fail] if member.dispatcher:
            switch.body.body += [ir.Case(switch.loc, None), fail]
            body.body.pop()
    for s in list(control.statements_in([body])):
        if type(s) is ir.Block:
            s.body = [made for inner in s.body for made in _spread_return(inner, members)]
    checks: dict[ir.Stmt, ir.Call] = {}
    Isolator(members, {}, None, checks).block(body)
    control.replace_statements(body, {check: [] for check in checks})


def _spread_return(s: ir.Stmt, members: list[ir.Function]) -> list[ir.Stmt]:
    """`return c ? a : f(x)` becomes two returns, which shows a tail call for what it is."""
    if type(s) is not ir.Return or (e := s.value) is None:
        return [s]
    if not any(type(node) is ir.Call and node.function in members for node in walk.walk(e)):
        return [s]
    loc = bare(s.loc)

    def returning(value: ir.Expr) -> list[ir.Stmt]:
        return _spread_return(ir.Return(loc, value), members)

    if e.type is it.VOID:
        return [ir.Evaluate(s.loc, e), ir.Return(loc, None)]
    if type(e) is ir.Conditional and e.condition.type is it.BOOL:
        first = ir.If(s.loc, e.condition, ir.Block(loc, returning(e.then)))
        return [first, *returning(e.otherwise)]
    if type(e) is ir.Binary and e.op in ("&&", "||") and e.type is it.BOOL:
        decided = e.left if e.op == "||" else make.negation(e.left)
        early = returning(make.number(loc, int(e.op == "||"), it.BOOL))
        return [ir.If(s.loc, decided, ir.Block(loc, early)), *returning(e.right)]
    return [s]


def _write_out(callee: ir.Function, caller: ir.Function) -> None:
    body = body_of(caller)
    for s, call in calls_in(caller, [callee]).items():
        copied = walk.copy_function(callee)
        inner = body_of(copied)
        rename_labels(inner, beside=body)
        for node in walk.walk(inner):  # so that a failure names the user's line
            if isinstance(node, ir.Fail | ir.Call) and is_standard(node.loc):
                node.loc = bare(call.loc)
        start = _pass_arguments(call, copied, caller)
        loc = bare(s.loc)
        before: list[ir.Stmt] = []
        result = ir.Variable(ir.NAMELESS, it.VOID, loc, temporary=True)
        if type(s) is ir.Declare:
            result = s.variable
            result.const = result.reference = False
            before.append(ir.Declare(loc, result))
        if is_last(s, call, caller, Flow(body)):
            statements = inner.body
        else:
            statements = _running_on(inner, result, body)
        at = s.loc
        if not (callee.plumbing or callee.dispatcher):
            at = comments.carrying(at, comments.written_at(at, callee.name.display))
        control.replace_statements(body, {s: [*before, ir.Block(at, start + statements)]})


def _pass_arguments(call: ir.Call, copied: ir.Function, caller: ir.Function) -> list[ir.Stmt]:
    """An argument that cannot change stands for its parameter, so it is seen to be passed on."""
    written = _touched(copied, (ir.Assign, ir.Step, ir.Asm))
    exposed = _touched(caller, ())
    if not all(map(effects.is_pure, call.args)):
        exposed.update(variables_in(call.args))
    values: dict[ir.Variable, ir.Expr] = {}
    start: list[ir.Stmt] = []
    for param, arg in zip(copied.params, call.args, strict=True):
        named = arg.object if type(arg) is ir.AddressOf else arg
        steady = type(named) is ir.Var and named.variable.space == "private"
        if type(arg) is ir.Var:
            steady = steady and arg.variable not in exposed and not arg.variable.volatile
        is_handle = type(param.type) is it.Opaque and param.type.name != "event_t"
        if is_handle or (steady and param not in written and _fits(arg.type, param.type)):
            values[param] = arg
        else:
            if param.name == "this":
                param.name = "self"
            param.temporary, param.restrict = True, False
            start.append(ir.Declare(bare(call.loc), param, arg))
    bind(copied, values)
    return start


def _fits(given: it.Type, wanted: it.Type) -> bool:
    """Whether they differ in nothing but an added `const`."""
    if type(given) is it.Pointer and given is not wanted:
        given = it.pointer_to(given.target, given.space, const=True, volatile=given.volatile)
    return given is wanted


def _touched(function: ir.Function, writers: tuple[type, ...]) -> set[object]:
    """The variables whose address is taken, or that a node of these kinds may write."""
    found: set[object] = set()
    for node in walk.walk(body_of(function)):
        if type(node) is ir.Asm and ir.Asm in writers:
            found.update(variables_in([node]))
        elif isinstance(node, ir.Assign | ir.Step) and type(node) in writers:
            found.add(places.origin(node.target))
        elif place := effects.addressed_place(node):
            found.add(places.origin(place))
    return found


def _running_on(inner: ir.Block, result: ir.Variable, beside: ir.Block) -> list[ir.Stmt]:
    """The statements of `inner`, which store their result where they would return it."""
    if not any(type(s) is ir.Label for s in control.statements_in([inner])):
        straight = returns.without_returns(walk.copy(inner).body, result)
        if straight is not None:
            return straight
    done = next(control.label_names(ir.Block(inner.loc, [inner, beside]), "done"))
    leaving = [s for s in control.statements_in([inner]) if type(s) is ir.Return]
    jumps = {s: [*returns.stored(s, result), ir.Goto(bare(s.loc), done)] for s in leaving}
    control.replace_statements(inner, jumps)
    return [inner, ir.Label(bare(inner.loc), done)]
