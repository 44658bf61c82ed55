"""NVIDIA reads one word at a time in a loop over a local array, if the pointer is tagged.

    static float load_float_at(__global const float *p, int i) {
        ...

becomes

    static float load_float_at(__global const float *p, int i) {
        if (CXX2CL_WIDE_LOADS && pointer_tag((ulong)p) == TAG_LOCAL && ((ulong)p & 15) == 0) {
            return ((__local const float *)(pointer_address((ulong)p) & ~15UL))[i];
        }
        ...

NVIDIA reads four words at once only from an address that it knows to be aligned, and a tag hides
that. The extra case is right for any pointer. But work-items that disagree on it would run the loop
twice, so it is added only if the pointer seems never to have moved.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import BOOL, ULONG, Array, Field, Pointer, Struct, size_of
from cxx2cl.ir.walk import Node, copy, walk
from cxx2cl.opencl.reserved import WIDE_LOADS
from cxx2cl.opencl.spaces import WIDEST_LOAD
from cxx2cl.source.location import NOWHERE
from cxx2cl.spaces.tagged.tags import Tags, use
from cxx2cl.support.reach import reached_from

# What keeps a pointer; a function keeps its result. None stands for any pointer that has moved.
Holder = ir.Variable | Field | ir.Function | None


def run(module: ir.Module, context: Context) -> None:
    tags = context.tags
    if tags is None:
        return
    loads = {f: case for f in _alone_in_loops(module, tags) if (case := _local_case(f))}
    moved = _moved(module) if loads else set()
    for function, case in loads.items():
        if function.body is not None and function.params[0] not in moved:
            function.body.body.insert(0, _aligned_case(function.params[0], case, tags))
            context.index.forget(function)


def _alone_in_loops(module: ir.Module, tags: Tags) -> set[ir.Function]:
    """A driver makes a copy of the loop for each mix of cases, and gives up if there are many."""
    accesses = {f for f in tags.helpers.values() if type(f.params[0].type) is Pointer}
    alone: set[ir.Function] = set()
    crowded: set[ir.Function] = set()
    for function in module.functions:
        for loop in walk(function.body) if function.body else ():
            if type(loop) is ir.Loop:
                nodes = walk(loop.body)
                calls = [n.function for n in nodes if type(n) is ir.Call and n.function in accesses]
                (alone if len(calls) == 1 else crowded).update(calls)
    return alone - crowded


def _local_case(helper: ir.Function) -> ir.Index | None:
    """The `p[i]` in local memory, if that is what `helper` returns."""
    for s in walk(helper.body) if helper.body else ():
        if type(s) is ir.Return and type(s.value) is ir.Index:
            pointer = s.value.base.type
            if type(pointer) is Pointer and pointer.space == "local" and not pointer.volatile:
                return s.value if size_of(pointer.target) < WIDEST_LOAD else None
    return None


def _aligned_case(p: ir.Variable, case: ir.Index, tags: Tags) -> ir.Stmt:
    def masked(bits: ir.Expr, mask: ir.Expr) -> ir.Expr:
        return ir.Binary(NOWHERE, ULONG, "&", bits, mask)

    low, zero = ir.Literal(NOWHERE, ULONG, WIDEST_LOAD - 1), ir.Literal(NOWHERE, ULONG, 0)
    rest = masked(ir.Cast(NOWHERE, ULONG, use(p), explicit=True), low)
    test: ir.Expr = ir.Symbol(NOWHERE, BOOL, WIDE_LOADS)
    for more in tags.is_in(p, "local", 0), ir.Binary(NOWHERE, BOOL, "==", rest, zero):
        test = ir.Binary(NOWHERE, BOOL, "&&", test, more)
    address = masked(tags.address(use(p)), ir.Unary(NOWHERE, ULONG, "~", low))
    pointer = ir.Cast(NOWHERE, case.base.type, address, explicit=True)
    value = ir.Index(NOWHERE, case.type, pointer, copy(case.index))
    return ir.If(NOWHERE, test, ir.Block(NOWHERE, [ir.Return(NOWHERE, value)]))


def _moved(module: ir.Module) -> set[Holder]:
    onward: dict[Holder, list[Holder]] = defaultdict(list)
    for function in module.functions:
        for node in walk(function.body) if function.body else ():
            for holder, value in _stores(function, node):
                if value is not None and type(value.type) is not Pointer:
                    continue
                for source in _holders(value) if value else [None]:
                    onward[source].append(holder)
    return reached_from([None], onward.__getitem__)


def _stores(function: ir.Function, node: Node) -> Iterator[tuple[Holder, ir.Expr | None]]:
    """Where `node` puts which value; None is a step."""
    if type(node) is ir.Declare and node.init is not None:
        yield node.variable, node.init
    elif type(node) is ir.Return and node.value is not None:
        yield function, node.value
    elif type(node) is ir.Call:
        yield from zip(node.function.params, node.args, strict=False)
    elif type(node) is ir.Braces and type(node.type) is Struct:
        yield from zip(node.type.fields, node.items, strict=False)
    elif isinstance(node, (ir.Assign, ir.Step)):
        copied = node.value if type(node) is ir.Assign and node.op == "=" else None
        yield _holders(node.target)[0], copied


def _holders(e: ir.Expr) -> list[Holder]:
    """Where the value of `e` was kept before."""
    if type(e) is ir.Var:
        return [e.variable]
    if type(e) is ir.Member:
        return [None if type(e.type) is Array else e.field]
    if type(e) is ir.Cast:
        return _holders(e.operand)
    if type(e) is ir.Conditional:
        return _holders(e.then) + _holders(e.otherwise)
    if type(e) is ir.Call:
        tags_it = e.function.origin is None and len(e.args) == 1 and type(e.type) is Pointer
        return _holders(e.args[0]) if tags_it else [e.function]
    return [] if type(e) is ir.Null else [None]
