"""A cycle of calls becomes loops, and a stack of fixed depth for the calls that must wait.

    int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

becomes

    static int factorial(int n) {
        factorial_frame stack[32];
        int top = 0, result;
        for (;;) {
            if (n < 2) { result = 1; break; }
            if (top == 32) fail;
            stack[top].n = n;  n = n - 1;  ++top;
        }
        while (top > 0) { --top; result = stack[top].n * result; }
        return result;
    }

For each cycle:
1. `dispatchers` sorts the cases of indirect calls, and `call_statements` gives each call a
   statement. `cycles` writes members out in their callers until only the heads are left, of which
   there is mostly one.
2. `lent_values` passes by value what a head only reads, so that no frame need hold it.
3. `routines` copies the heads for a function that is called from outside, and finds their calls.
4. `frames` decides what a waiting call keeps, with the help of `flow` and `addresses`.
5. `unwinding` writes the loops above. Where it cannot, `resuming` jumps back into the body.
"""

from __future__ import annotations

from functools import partial

from cxx2cl.ir import call_graph
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.call_graph import roots
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.legalize.recursion import dispatchers, lent_values, loops, resuming, unwinding
from cxx2cl.legalize.recursion.addresses import Summaries
from cxx2cl.legalize.recursion.cycles import Cycle
from cxx2cl.legalize.recursion.frames import Frames
from cxx2cl.legalize.recursion.routines import Routines
from cxx2cl.legalize.work_group import Collectives
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.reach import components, reached_from


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    for members in _cycles(_sort(module, index), index):
        for dispatcher in [member for member in members if member.dispatcher]:
            module.functions += dispatchers.put_leaves_first(dispatcher, members)
            index.forget(dispatcher)
    groups = _sort(module, index)
    summaries = Summaries(groups)
    for members in _cycles(groups, index):
        _remove_cycle(members, module, context, summaries)
        _sort(module, index)
    module.recursive = False


def _cycles(groups: list[list[ir.Function]], index: Index) -> list[list[ir.Function]]:
    return [
        group
        for group in groups
        if len(group) > 1 or group[0] in call_graph.callees(group[0], index)
    ]


def _sort(module: ir.Module, index: Index) -> list[list[ir.Function]]:
    """Drop what is no longer called, and put callees first. Returns the components."""
    callees = partial(call_graph.callees, index=index)
    needed = reached_from(roots(module), callees)
    groups = components([f for f in module.functions if f in needed], callees)
    module.functions = [function for group in groups for function in group]
    return groups


def _remove_cycle(
    members: list[ir.Function], module: ir.Module, context: Context, summaries: Summaries
) -> None:
    index = context.index
    called = {c for f in module.functions if f not in members for c in call_graph.callees(f, index)}
    entries = [member for member in members if member in called or member in module.exported]
    waits = not Collectives(module, index).functions.isdisjoint(members)
    asked = [member.recursion_depth for member in members if member.recursion_depth]
    depth = max(asked, default=context.options.recursion_depth)

    calls = [(f, call.function, call.loc) for f in members for call in index.of(f, ir.Call)]

    cycle = Cycle(members, entries)
    merged = set(members) - set(cycle.heads if len(cycle.heads) == 1 else ())
    context.written_out += [call for call in calls if call[1] in merged]
    for member in members:
        index.forget(member)
    _sort(module, index)
    for head in cycle.heads:
        if head not in module.exported:
            lent_values.pass_by_value(head, module.functions, summaries, index)
    # Each takes its copies before any head changes.
    for routines in [Routines(host, cycle.heads, summaries) for host in cycle.hosts]:
        if waits and (routines.waiting or len(routines.all) > 1):
            raise _waits_for_group(routines)
        _write_host(routines, Frames(routines, depth))
    cycle.restore_shared()
    for member in members:
        index.forget(member)


def _write_host(routines: Routines, frames: Frames) -> None:
    host = routines.host
    statements = unwinding.two_loops(routines, frames) or resuming.one_loop(routines, frames)
    host.params, host.stack = routines.all[0].params, frames.record
    host.body = ir.Block(routines.loc, [*frames.declarations(), *statements])
    loops.tidy(host.body)


def _waits_for_group(routines: Routines) -> SourceError:
    """Work-items that met at a barrier in the source could be in different rounds of a loop."""
    return SourceError(
        (routines.waiting or routines.sites)[0].call.loc,
        f"the recursion of '{routines.name}' holds a barrier, or another call for the whole group",
        "write it as a loop, or make the recursive call the last thing that its function does",
    )
