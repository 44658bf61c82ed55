"""PoCL unrolls a loop only if it is told to, and until then keeps the loop's arrays in memory.

    for (int i = 0; i < 8; ++i) sum += a[i];        #pragma unroll
                                                    for (int i = 0; i < 8; ++i) sum += a[i];

A range-for or an algorithm over a small array has no place for the pragma, so it gets one here. So
do the user's own loops beside a sorting network, which is fast only in registers.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make, places, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.context import Context
from cxx2cl.ir.numbers import known_number
from cxx2cl.opencl.builtins import is_pure

_MOST_ROUNDS: Final = 64
_LARGEST: Final = 2048  # once unrolled, with what it calls, as `walk.size` counts


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    sizes: dict[ir.Function, int] = {}
    networks: set[ir.Function] = set()
    for function in module.functions:  # callees come first
        loops = index.of(function, ir.Loop)
        if function.kind == "library" and any(loop.pragmas for loop in loops):
            networks.add(function)
        sorts = any(call.function in networks for call in index.of(function, ir.Call))
        for loop in loops:
            found = _counter_and_rounds(loop)
            if found is None or not (sorts or _is_generated(loop, found[0])):
                continue
            counter, rounds = found
            small = rounds * _size(loop.body, sizes) <= _LARGEST
            if small and any(_is_private_element(e, counter) for e in walk.walk(loop.body)):
                loop.pragmas = [("unroll", None)]


def _counter_and_rounds(loop: ir.Loop) -> tuple[ir.Variable, int] | None:
    start, test, step = loop.init[-1] if loop.init else None, loop.condition, loop.step
    if loop.pragmas or type(start) is not ir.Declare or start.init is None:
        return None
    if type(test) is not ir.Binary or test.op not in ("<", "!="):
        return None
    if type(step) is not ir.Step or step.op != "++" or not _is(step.target, start.variable):
        return None
    first, end = known_number(start.init), known_number(test.right)
    if first is None or end is None or not _is(test.left, start.variable):
        return None
    changes = [e for e in walk.walk(loop.body) if isinstance(e, ir.Assign | ir.Step)]
    if any(_is(e.target, start.variable) for e in changes):
        return None
    return (start.variable, end - first) if 1 < end - first <= _MOST_ROUNDS else None


def _is_generated(loop: ir.Loop, counter: ir.Variable) -> bool:
    """Sema gives all parts of a loop that it makes one place."""
    assert loop.step is not None and loop.condition is not None
    return counter.temporary or loop.step.loc is loop.condition.loc


def _is(e: ir.Expr, variable: ir.Variable) -> bool:
    return make.is_variable(make.uncast(e), variable)


def _is_private_element(e: walk.Node, counter: ir.Variable) -> bool:
    if type(e) is ir.Index:
        return _is(e.index, counter) and places.space_of(e) == "private"
    if type(e) is not ir.Binary or type(e.type) is not it.Pointer:
        return False
    return _is(e.right, counter) and e.type.space == "private"


def _size(body: ir.Block, known: dict[ir.Function, int]) -> int:
    """Too large, if it holds what is better not repeated: a loop, a barrier, a printf."""
    total = walk.size(body)
    for node in walk.walk(body):
        if type(node) in (ir.Loop, ir.Label, ir.Case, ir.Asm):
            return _LARGEST
        if type(node) is ir.Builtin and not is_pure(node.name):
            return _LARGEST
        if type(node) is ir.Call:
            callee = node.function
            if callee not in known:
                known[callee] = _size(callee.body, known) if callee.body else _LARGEST
            total += known[callee]
    return min(total, _LARGEST)
