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

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import places
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import addressed_place
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import Array, Pointer, Type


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
    calls = [e for e in index.of(function, ir.Call) if _is_private(e.type)]
    if calls:  # Mesa inlines few functions
        spent = _spent_at_once(function, index)
        yield from (e.type for e in calls if e not in spent)


def _spent_at_once(function: ir.Function, index: Index) -> set[ir.Expr]:
    """The values that are dropped, and the pointers that serve for one read or store."""
    takers = (*index.of(function, ir.AddressOf), *index.of(function, ir.Cast))
    kept = {places.root(place) for e in takers if (place := addressed_place(e))}
    return {
        *(s.value for s in index.of(function, ir.Evaluate)),
        *(e.pointer for e in index.of(function, ir.Deref) if e not in kept),
        *(e.base for e in index.of(function, ir.Index) if e not in kept),
    }


def _spelled(pointer: ir.Expr) -> ir.Expr:
    """The macro reaches only a type that is written, and `c ? &a : &b` has none."""
    if type(pointer) is ir.Conditional and _is_private(pointer.type):
        return ir.Cast(pointer.loc, pointer.type, pointer, explicit=True)
    return pointer


def _is_private(t: Type) -> bool:
    return type(t) is Pointer and t.space == "private"
