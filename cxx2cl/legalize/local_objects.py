"""A `__local` object is built as its kernel starts, and destroyed as it ends.

    void count() { local Range seen; ... }
    kernel void k() { count(); }

becomes

    __kernel void k(void) {
        __local Range seen;
        if (first work-item) seen = Range_Range();
        barrier(CLK_LOCAL_MEM_FENCE);
        count();
    }

Only there is the whole group sure to arrive, and to arrive once. The constructor takes no
arguments, so it needs nothing from where the variable is declared.
"""

from __future__ import annotations

from cxx2cl.ir import call_graph, make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.walk import Node, copy, prepend, walk
from cxx2cl.legalize import control, work_group
from cxx2cl.legalize.work_group import GLOBAL_FENCE, LOCAL_FENCE, Collectives
from cxx2cl.opencl import builtins
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location, bare
from cxx2cl.support.record import replace


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    owned = {f: list(index.of(f, ir.Lifetime)) for f in module.functions}

    def lifetimes(roots: list[ir.Function]) -> list[ir.Lifetime]:
        """Callees' come first, since a constructor may use an object of its own."""
        reached = call_graph.reached(roots, index)
        found = {one.variable: one for f in module.functions if f in reached for one in owned[f]}
        return list(found.values())

    needs = {kernel: lifetimes([kernel]) for kernel in module.functions if kernel.kernel}
    everything = [one for found in owned.values() for one in found]
    built = {one.variable for found in needs.values() for one in found}
    built -= {one.variable for one in lifetimes([f for f in module.exported if f.external])}
    collectives = Collectives(module, index)
    for one in everything:
        if error := _refusal(one, collectives, has_kernel=one.variable in built):
            context.reporter.report(error)
    shared = {one for one in everything if _can_be_shared(one, index)}
    for function, found in owned.items():
        if function.body and found:
            _remove(function.body, found, with_declarations=function.kernel)
            index.forget(function)
    for kernel, found in needs.items():
        if kernel.body and found:
            _destroy_at_end(kernel.body, found)
            _construct_at_start(kernel.body, found, shared)
            index.forget(kernel)


def _refusal(one: ir.Lifetime, collectives: Collectives, *, has_kernel: bool) -> SourceError | None:
    subject = f"the __local object '{one.variable.name}'"
    if collectives.within(one):
        return SourceError(
            one.loc,
            f"one work-item constructs and destroys {subject}, so neither can hold a barrier",
            "move what the whole group does to a method, and call that",
        )
    if not has_kernel:
        return SourceError(
            one.loc,
            f"{subject} needs a kernel to construct it, and its function is called from outside",
            "declare it in the kernel and pass it in, or give it a trivial constructor",
        )
    return None


def _can_be_shared(one: ir.Lifetime, index: Index) -> bool:
    """Whether this builds an array whose elements, and nothing else, each constructor touches."""
    if type(one.variable.type) is not it.Array or [*map(type, one.construct.body)] != [ir.Loop]:
        return False
    nodes = list(walk(one.construct))
    for function in call_graph.reached(
        [node.function for node in nodes if type(node) is ir.Call], index
    ):
        if function.body is None:
            return False
        nodes += walk(function.body)
    return not any(_reaches_out(node, one.variable) for node in nodes)


def _reaches_out(node: Node, own: ir.Variable) -> bool:
    if type(node) is ir.Var:
        return node.variable is not own and node.variable.space not in ("private", "constant")
    return type(node) is ir.Asm or (type(node) is ir.Builtin and not builtins.is_pure(node.name))


def _remove(body: ir.Block, lifetimes: list[ir.Lifetime], *, with_declarations: bool) -> None:
    variables = {one.variable for one in lifetimes if with_declarations}

    def stays(s: ir.Stmt) -> bool:
        return type(s) is not ir.Lifetime and not (
            type(s) is ir.Declare and s.variable in variables
        )

    for s in list(control.statements_in([body])):
        if type(s) is ir.Block:
            s.body = list(filter(stays, s.body))


def _construct_at_start(
    body: ir.Block, lifetimes: list[ir.Lifetime], shared: set[ir.Lifetime]
) -> None:
    loc = bare(lifetimes[0].loc)
    start: list[ir.Stmt] = [ir.Declare(one.loc, one.variable) for one in lifetimes]
    by_all = [_by_all_items(*_fresh(one.construct)) for one in lifetimes if one in shared]
    by_one = [s for one in lifetimes if one not in shared for s in _fresh(one.construct)]
    if by_all:
        start += [*by_all, work_group.barrier(work_group.fences(loc, LOCAL_FENCE))]
    if by_one:
        start += [work_group.by_first_item(loc, by_one), _full_barrier(loc)]
    prepend(body, start)


def _destroy_at_end(body: ir.Block, lifetimes: list[ir.Lifetime]) -> None:
    loc = bare(lifetimes[0].loc)
    destroy = [s for one in reversed(lifetimes) for s in _fresh(one.destroy)]
    if not destroy:
        return
    returns = [s for s in control.statements_in([body]) if type(s) is ir.Return]
    if returns:
        label = next(control.label_names(body, "end"))
        control.replace_statements(body, {s: [ir.Goto(s.loc, label)] for s in returns})
        body.body = [*control.scoped(loc, body.body), ir.Label(loc, label)]
    body.body += [_full_barrier(loc), work_group.by_first_item(loc, destroy)]


def _full_barrier(loc: Location) -> ir.Stmt:
    return work_group.barrier(work_group.fences(loc, LOCAL_FENCE, GLOBAL_FENCE))


def _by_all_items(loop: ir.Stmt) -> ir.Stmt:
    """Each work-item takes every nth round of a loop that counts from zero."""
    assert isinstance(loop, ir.Loop)
    (counter,) = loop.init
    assert isinstance(counter, ir.Declare)
    loc = bare(loop.loc)
    x, y, z = work_group.along(loc, "get_local_id")
    width, height, depth = work_group.along(loc, "get_local_size")
    row = make.binary("+", make.binary("*", z, copy(height)), y)
    counter.init = make.convert(make.binary("+", make.binary("*", row, copy(width)), x), it.INT)
    size = make.convert(make.binary("*", make.binary("*", width, height), depth), it.INT)
    loop.step = ir.Assign(loc, it.INT, "+=", make.var(loc, counter.variable), size)
    return loop


def _fresh(block: ir.Block) -> list[ir.Stmt]:
    """A copy of the statements, with variables of its own."""
    declared = [node.variable for node in walk(block) if type(node) is ir.Declare]
    renamed = {variable: replace(variable) for variable in declared}

    def rename(node: Node) -> Node:
        if isinstance(node, (ir.Var, ir.Declare)):
            node.variable = renamed.get(node.variable, node.variable)
        return node

    return copy(block, rename).body
