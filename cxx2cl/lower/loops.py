"""Loops, which keep their form unless a condition or a step needs statements.

    while (Probe(log).below(n)) work();

becomes

    for (;;) {
        Probe probe;
        Probe_Probe(&probe, log);
        bool condition = Probe_below(&probe, n);
        Probe_destructor(&probe);
        if (!condition) break;
        work();
    }

Such a step stands at the end of the body, and again before each `continue`.
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import ends_in_jump
from cxx2cl.lower import branches, statements
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.jumps import Target
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.typed import tree, walk


def loop(b: Builder, s: tree.Loop) -> None:
    for clause in (s.declared, s.condition, s.step):
        if clause is not None:
            _refuse_jumps(clause, (tree.Label, tree.Break, tree.Continue))
    depth, mark = b.lifetimes.enter(s), len(b.out)
    for statement in s.init:
        b.statement(statement)
    made = _tested_last(b, s) if s.kind == "do" else _tested_first(b, s)
    constants = b.unit.constants
    made.pragmas = [(name, constants.expression(n) if n else None) for name, n in s.pragmas]
    before = b.take(mark)
    b.lifetimes.leave(s.loc, depth)
    after = b.take(mark)
    if (
        made.kind == "for"
        and not after
        and all(type(i) in (ir.Declare, ir.Evaluate) for i in before)
    ):
        made.init, before = before, []
    b.out.append(ir.Block(s.loc, [*before, made, *after]) if before or after else made)


def _refuse_jumps(node: walk.Node, kinds: tuple[type, ...]) -> None:
    """A clause may move into the body and be repeated there, which would change their meaning."""
    if type(node) in kinds:
        raise SourceError(
            node.loc,
            "a loop's condition or step cannot hold a label, or a 'break' or 'continue' that "
            "leaves it",
            "move this statement expression into the loop's body",
        )
    if type(node) is tree.Loop:
        kinds = (tree.Label,)
    elif type(node) is tree.Switch:
        kinds = tuple(kind for kind in kinds if kind is not tree.Break)
    for child in walk.children(node):
        _refuse_jumps(child, kinds)


def _tested_first(b: Builder, s: tree.Loop) -> ir.Loop:
    lifetimes, mark = b.lifetimes, len(b.out)
    outside = lifetimes.enter(s)
    if s.declared is not None:
        b.statement(s.declared)
    kind = s.kind
    condition = lifetimes.value(s.condition, "condition") if s.condition else None
    if len(b.out) > mark and condition is not None:
        stop, _ = b.apart(lambda: lifetimes.unwind(s.loc, outside))
        branches.emit_if(b, condition.loc, condition, [], [*stop, ir.Break(condition.loc)])
        kind, condition = "for", None
    head = b.take(mark)

    def step() -> None:
        if s.step is not None:
            lifetimes.discard(s.step)

    def between() -> None:
        step()
        lifetimes.unwind(s.loc, outside)

    steps, _ = b.apart(step)
    clause = None if s.declared else branches.joined(steps)
    needed = (bool(steps) and clause is None) or len(lifetimes.alive) > outside
    body = _body(b, s, Target(outside, len(lifetimes.alive), between if needed else None))
    del lifetimes.alive[outside:]
    lifetimes.leave(s.loc, outside)
    body.body[:0] = head
    return ir.Loop(s.loc, kind, [], condition, clause, body)


def _tested_last(b: Builder, s: tree.Loop) -> ir.Loop:
    test, depth = s.condition, len(b.lifetimes.alive)
    assert test is not None
    work, condition = b.apart(lambda: b.lifetimes.value(test))
    if not work:
        return ir.Loop(s.loc, "do", [], condition, None, _body(b, s, Target(depth, depth)))
    again = b.declare(s.loc, it.BOOL, name="again")

    def between() -> None:
        b.lifetimes.initialise(make.var(test.loc, again), test)

    body = _body(b, s, Target(depth, depth, between))
    return ir.Loop(s.loc, "do", [], make.var(test.loc, again), None, body)


def _body(b: Builder, s: tree.Loop, target: Target) -> ir.Block:
    b.jumps.targets.append(target)
    body = statements.scope(b, s.body)
    b.jumps.targets.pop()
    if target.between is not None and not ends_in_jump(body.body):
        body.body += b.apart(target.between)[0]
    return body
