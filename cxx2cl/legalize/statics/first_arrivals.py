"""Static locals whose initialisers must run, when many work-items may arrive together.

OpenCL 1.2 lets no work-item wait for another, and shows a group's writes to other groups only after
the launch. So an initialiser that depends on nothing, and changes nothing else, is run in advance.
Any other is run by the work-item that claims it, and one that cannot be sure to see the result
fails:

    if (!is_initialised(&total_state)) { total = next_id(); set_initialised(&total_state); }

The state is 0, then BUSY, and then READY if the launch had one group, or else that group's number.
"""

from __future__ import annotations

from functools import reduce
from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.walk import Node, copy, map_children, walk
from cxx2cl.legalize import control, work_group
from cxx2cl.legalize.control import when
from cxx2cl.legalize.statics.reach import Reach
from cxx2cl.legalize.work_group import Collectives, along
from cxx2cl.opencl import builtins
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import NOWHERE

_BUSY: Final = 1
_READY: Final = 2
_CAUSE: Final = (
    b"another work-item initialises this static variable, and OpenCL 1.2 cannot wait for it: "
    b"reach it first in a launch of one work-item"
)


def make_safe(module: ir.Module, context: Context) -> list[ir.Static]:
    """Returns those that now have an initialiser to run in advance, in the order to run them."""
    index = context.index
    guarded = {static.guard: static for static in module.statics if static.guard}
    if not guarded:
        return []
    sites: dict[ir.Static, list[tuple[ir.Function, ir.If]]] = {}
    for function in module.functions:  # callees come first
        for s in reversed(index.of(function, ir.If)):
            match s.condition:
                case ir.Unary(operand=ir.Cast(operand=ir.Var(variable=v))) if v in guarded:
                    sites.setdefault(guarded[v], []).append((function, s))
    reach, collectives = Reach(module, index), Collectives(module, index)
    early: list[ir.Static] = []
    for static, found in sites.items():
        first = found[0][1]
        if collectives.within(first):
            context.reporter.report(_waits(static))
        elif not static.varies and _is_closed(first.then, static, early, reach):
            _take_out(module, context, static, found)
            early.append(static)
    if left := {static.guard for static in module.statics if static.guard}:
        _add_claims(module, context, left)
    return early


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
        and not control.outward_jumps(block.body)
    )


def _only_computes(call: ir.Builtin) -> bool:
    """`sincos` and `vstore4` write through a pointer, but in a closed block it leads nowhere."""
    through_pointer = any(type(arg.type) is it.Pointer for arg in call.args)
    return builtins.is_pure(call.name) or (through_pointer and call.name != "printf")


def _take_out(
    module: ir.Module, context: Context, static: ir.Static, sites: list[tuple[ir.Function, ir.If]]
) -> None:
    variable, block = static.variable, sites[0][1].then
    for function, s in sites:
        assert function.body is not None
        control.replace_statements(function.body, {s: []})
        context.index.forget(function)
    assert static.guard is not None
    block.body = [s for s in block.body if not control.mentions([s], static.guard)]
    module.constants.remove(static.guard)
    name = it.Name(f"{variable.name}_init", display=f"the initialiser of {static.name}")
    static.initialiser = ir.Function(name, variable.loc, it.VOID, [], block, kind="implicit")
    static.guard = None
    module.functions.append(static.initialiser)


def _add_claims(module: ir.Module, context: Context, guards: set[ir.Variable]) -> None:
    mark = _group_mark()
    test, finish = _is_initialised(mark), _set_initialised(mark)

    def visit(node: Node) -> Node:
        guard = node.target if type(node) is ir.Assign else node
        if type(guard) is not ir.Var or guard.variable not in guards:
            return map_children(node, visit)
        callee = test if guard is node else finish
        return ir.Call(node.loc, callee.result, callee, [make.address(guard)])

    for function in module.functions:
        if function.body and any(e.variable in guards for e in context.index.of(function, ir.Var)):
            visit(function.body)
            context.index.forget(function)
    module.functions[:0] = [mark, test, finish]


def _uint(value: int) -> ir.Expr:
    return make.number(NOWHERE, value, it.UINT)


def _helper(name: str, result: it.Type, params: list[ir.Variable], *body: ir.Stmt) -> ir.Function:
    block = ir.Block(NOWHERE, list(body))
    return ir.Function(it.Name(name, display=name), NOWHERE, result, params, block)


def _state() -> ir.Variable:
    return ir.Variable("state", it.pointer_to(it.UINT, "global", volatile=True), NOWHERE)


def _fence() -> ir.Stmt:
    flags = work_group.fences(NOWHERE, work_group.GLOBAL_FENCE)
    return ir.Evaluate(NOWHERE, ir.Builtin(NOWHERE, it.VOID, "mem_fence", [flags]))


def _group_mark() -> ir.Function:
    loc = NOWHERE
    (x, y, z), counts = along(loc, "get_group_id"), along(loc, "get_num_groups")
    row = make.binary("+", make.binary("*", z, copy(counts[1])), y)
    number = make.binary("+", make.binary("*", row, copy(counts[0])), x)
    total = reduce(lambda a, b: make.binary("*", a, b), counts)
    alone = make.binary("==", total, make.number(loc, 1, it.ULONG))
    own = make.binary("+", _uint(_READY + 1), ir.Cast(loc, it.UINT, number, explicit=True))
    made = _helper(
        "group_mark",
        it.UINT,
        [],
        when(alone, [ir.Return(loc, _uint(_READY))]),
        ir.Return(loc, own),
    )
    made.comment = "Who may use a static variable that this group initialises: all, or only itself."
    return made


def _is_initialised(mark: ir.Function) -> ir.Function:
    loc, state = NOWHERE, _state()
    seen = ir.Variable("seen", it.UINT, loc)

    def differs(value: ir.Expr) -> ir.Expr:
        return make.binary("!=", make.var(loc, seen), value)

    claim = [make.var(loc, state), _uint(0), _uint(_BUSY)]
    claimed = ir.Builtin(loc, it.UINT, "atomic_cmpxchg", claim)
    others = [differs(_uint(0)), differs(_uint(_READY)), differs(ir.Call(loc, it.UINT, mark, []))]
    made = _helper(
        "is_initialised",
        it.UINT,
        [state],
        ir.Declare(loc, seen, make.deref(make.var(loc, state))),
        when(make.negation(differs(_uint(0))), [control.store(make.var(loc, seen), claimed)]),
        when(reduce(lambda a, b: make.binary("&&", a, b), others), [ir.Fail(loc, _CAUSE)]),
        _fence(),
        ir.Return(loc, make.var(loc, seen)),
    )
    made.comment = "Gives 0 to the one work-item that must initialise a static variable."
    return made


def _set_initialised(mark: ir.Function) -> ir.Function:
    loc, state = NOWHERE, _state()
    args = [make.var(loc, state), ir.Call(loc, it.UINT, mark, [])]
    publish = ir.Evaluate(loc, ir.Builtin(loc, it.UINT, "atomic_xchg", args))
    return _helper("set_initialised", it.VOID, [state], _fence(), publish)
