"""Mesa 25 forgets that a store to a variable changes what a pointer to it reads.

    int *p = c ? &a : &b;
    int before = *p;
    a = 5;
    int after = *p;                     // the same as `before`

It is right wherever it can follow the pointer back to one variable. If the file has a private
pointer that it may not follow, a macro makes every private pointer's target volatile on Mesa.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import Array, Pointer, Type
from cxx2cl.ir.walk import walk

_SURELY_INLINED: Final = 12  # nodes of a function that is one plain return
_NOT_PLAIN: Final = (ir.Call, ir.Builtin, ir.Conditional)


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    module.chooses_private_pointers = any(
        _is_private(t) for function in module.functions for t in _unfollowed(function, index)
    )
    if not module.chooses_private_pointers:
        return
    for function in module.functions:
        for read in index.of(function, ir.Deref):
            read.pointer = _spelled(read.pointer)
        for element in index.of(function, ir.Index):
            element.base = _spelled(element.base)
        index.forget(function)


def _unfollowed(function: ir.Function, index: Index) -> Iterator[Type]:
    """The types of the values that are chosen, changed, stored or made from something else."""
    for kind in (ir.Conditional, ir.Assign, ir.Step):
        yield from (e.type for e in index.of(function, kind))
    for braces in index.of(function, ir.Braces):
        yield from (item.type for item in braces.items)
    for cast in index.of(function, ir.Cast):
        if not _is_private(cast.operand.type) and type(cast.operand.type) is not Array:
            yield cast.type
    if _is_private(function.result) and not _is_surely_inlined(function):
        yield function.result


def _is_surely_inlined(function: ir.Function) -> bool:
    if function.body is None or len(function.body.body) != 1:
        return False
    nodes = list(walk(function.body.body[0]))
    plain = type(nodes[0]) is ir.Return and not any(type(node) in _NOT_PLAIN for node in nodes)
    return plain and len(nodes) <= _SURELY_INLINED


def _spelled(pointer: ir.Expr) -> ir.Expr:
    """The macro reaches only a type that is written, and `c ? &a : &b` has none."""
    if type(pointer) is ir.Conditional and _is_private(pointer.type):
        return ir.Cast(pointer.loc, pointer.type, pointer, explicit=True)
    return pointer


def _is_private(t: Type) -> bool:
    return type(t) is Pointer and t.space == "private"
