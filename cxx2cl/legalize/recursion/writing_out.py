"""One member of a cycle is written in the place of each call that another makes.

The simplifier's inliner comes too late for this, and may decline. This one takes any body.
"""

from __future__ import annotations

from cxx2cl.ir import effects, places, returns, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import variables_in
from cxx2cl.legalize import control
from cxx2cl.legalize.recursion.bodies import (
    bind,
    body_of,
    calls_in,
    is_last,
    rename_labels,
)
from cxx2cl.legalize.recursion.flow import Flow
from cxx2cl.legalize.stopping.sites import is_standard
from cxx2cl.source import moved_comments as comments
from cxx2cl.source.location import bare


def write_out(callee: ir.Function, caller: ir.Function) -> None:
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
        exposed.update(variables_in(call))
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
            found.update(variables_in(node))
        elif isinstance(node, ir.Assign | ir.Step) and type(node) in writers:
            found.add(places.origin(node.target))
        elif place := effects.addressed_place(node):
            found.add(places.origin(place))
    return found


def _running_on(inner: ir.Block, result: ir.Variable, beside: ir.Block) -> list[ir.Stmt]:
    """The statements of `inner`, which store their result where they would return it."""
    for s in control.statements_in([inner]) if result.type is it.VOID else ():
        if type(s) is ir.Return and s.value is not None and type(s.value) is not ir.Call:
            s.value = ir.Cast(s.loc, it.VOID, s.value, explicit=True)  # or a driver warns
    if not any(type(s) is ir.Label for s in control.statements_in([inner])):
        straight = returns.without_returns(walk.copy(inner).body, result)
        if straight is not None:
            return straight
    done = next(control.label_names(ir.Block(inner.loc, [inner, beside]), "done"))
    leaving = [s for s in control.statements_in([inner]) if type(s) is ir.Return]
    jumps = {s: [*returns.stored(s, result), ir.Goto(bare(s.loc), done)] for s in leaving}
    control.replace_statements(inner, jumps)
    return [inner, ir.Label(bare(inner.loc), done)]
