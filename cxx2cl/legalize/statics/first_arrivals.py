"""Static locals whose initialisers must run, when many work-items may arrive together.

OpenCL 1.2 lets no work-item wait for another, and shows a group's writes to other groups only after
the launch. So each is initialised in the first of these ways that fits:

1. In advance, if its initialiser depends on nothing that changes, and changes nothing else.
2. By `agreement.py`, if it is a small number that any work-item may work out.
3. By `claims.py`, which fails rather than race.
"""

from __future__ import annotations

from collections import Counter

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.walk import Node, has_entry, walk
from cxx2cl.legalize import control
from cxx2cl.legalize.statics import agreement, claims
from cxx2cl.legalize.statics.helpers import Site
from cxx2cl.legalize.statics.reach import Reach
from cxx2cl.legalize.work_group import Collectives
from cxx2cl.opencl import builtins
from cxx2cl.source.diagnostics import SourceError


def make_safe(module: ir.Module, context: Context) -> list[ir.Static]:
    """Returns those that now have an initialiser to run in advance, in the order to run them."""
    index = context.index
    if not any(static.guard for static in module.statics):
        return []
    reach, collectives = Reach(module, index), Collectives(module, index)
    early: list[ir.Static] = []
    agreed: dict[ir.Static, list[Site]] = {}
    for static, sites in _intact_sites(module, context).items():
        if any(collectives.within(s) for _, s in sites):
            context.reporter.report(_waits(static))
        elif not static.varies and _is_closed(sites[0][1].then, static, early, reach):
            _take_out(module, context, static, sites)
            early.append(static)
        elif agreement.is_possible(static, sites, module, index):
            agreed[static] = sites
    if agreed:
        agreement.rewrite(module, index, agreed)
    if left := [static for static in module.statics if static.guard and static not in agreed]:
        claims.rewrite(module, index, left)
    return early


def _intact_sites(module: ir.Module, context: Context) -> dict[ir.Static, list[Site]]:
    """Those in callees come first. Recursion may have taken an initialiser apart."""
    guarded = {static.guard: static for static in module.statics if static.guard}
    sites: dict[ir.Static, list[Site]] = {}
    for function in module.functions:
        for s in context.index.of(function, ir.If):
            match s:
                case ir.If(
                    condition=ir.Unary(operand=ir.Cast(operand=ir.Var(variable=guard))),
                    then=ir.Block(body=[*_, ir.Evaluate() as last]),
                    otherwise=None,
                ) if guard in guarded and control.mentions([last], guard):
                    sites.setdefault(guarded[guard], []).append((function, s))
    uses = Counter(e.variable for _, e in context.index.everywhere(module, ir.Var))
    return {
        static: found
        for static, found in sites.items()
        if static.guard and uses[static.guard] == 2 * len(found)
        if not any(has_entry(s) or control.outward_jumps([s]) for _, s in found)
    }


def _waits(static: ir.Static) -> SourceError:
    return SourceError(
        static.variable.loc,
        f"one work-item initialises the static '{static.variable.name}', "
        "so its initialiser cannot hold a barrier",
        "work the value out first, and initialise the variable from that",
    )


def is_personal(node: Node) -> bool:
    """Whether `node` asks about its work-item or its launch."""
    return type(node) is ir.Builtin and node.name.startswith("get_") and "image" not in node.name


def _is_closed(block: ir.Block, static: ir.Static, early: list[ir.Static], reach: Reach) -> bool:
    """Whether `block` does the same whenever it runs, and to nothing but `static`."""
    nodes = list(walk(block))
    callees = reach.functions(node.function for node in nodes if type(node) is ir.Call)
    known = {static.variable, static.guard, *static.temporaries}
    known.update(other.variable for other in early if other.const)
    for function in callees:
        if function.body is None:
            return False
        known.update(function.params)
        nodes += walk(function.body)
    known.update(s.variable for s in nodes if type(s) is ir.Declare and s.variable.space != "local")
    named = {e.variable for e in nodes if type(e) is ir.Var and e.variable.space != "constant"}
    calls = [node for node in nodes if type(node) is ir.Builtin]
    return (
        named <= known
        and not any(is_personal(call) or not _only_computes(call) for call in calls)
        and not any(type(node) is ir.Asm for node in nodes)
    )


def _only_computes(call: ir.Builtin) -> bool:
    """`sincos` and `vstore4` write through a pointer, but in a closed block it leads nowhere."""
    through_pointer = any(type(arg.type) is it.Pointer for arg in call.args)
    return builtins.is_pure(call.name) or (through_pointer and call.name != "printf")


def _take_out(module: ir.Module, context: Context, static: ir.Static, sites: list[Site]) -> None:
    variable, block = static.variable, sites[0][1].then
    for function, s in sites:
        assert function.body is not None
        control.replace_statements(function.body, {s: []})
        context.index.forget(function)
    assert static.guard is not None
    block.body.pop()
    module.constants.remove(static.guard)
    name = it.Name(f"{variable.name}_init", display=f"the initialiser of {static.name}")
    static.initialiser = ir.Function(name, variable.loc, it.VOID, [], block, kind="implicit")
    static.guard = None
    module.functions.append(static.initialiser)
