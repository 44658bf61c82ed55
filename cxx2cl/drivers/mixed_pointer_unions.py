"""NVIDIA cannot build a read of a union's pointer if it knows that one to another space is there.

    if (v.index) sum = *v.value.far;    if (v.index) sum = *(&v.value)[CXX2CL_ZERO].far;

The branch is never taken, but the optimiser may not see that. It then reads one space at the name
of a variable in another, or at zero, and its assembler refuses both. Each member gets a subscript
of its own, so that no read is known to meet another member's value.
"""

from __future__ import annotations

from collections.abc import Iterator

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.places import origin, outer, space_of
from cxx2cl.ir.types import INT, Array, Field, Pointer, Struct, Type, pointer_to
from cxx2cl.ir.walk import walk
from cxx2cl.opencl.reserved import OPAQUE_ZERO
from cxx2cl.opencl.spaces import Space


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    for function in module.functions:
        members = [e for e in index.of(function, ir.Member) if e.field in _mixed(e.object.type)]
        if not members:
            continue
        constants = [s for s in index.of(function, ir.Declare) if s.variable.space == "constant"]
        fixed = {node for s in constants for node in walk(s)}
        for e in members:
            if e not in fixed and _has_aligned_address(e.object):
                e.object = _hidden(e.object, _mixed(e.object.type).index(e.field))
        index.forget(function)


def _mixed(t: Type) -> list[Field]:
    """The members that hold pointers, if `t` is a union in which their spaces differ."""
    if type(t) is not Struct or not t.union or len(set(_pointer_spaces(t))) < 2:
        return []
    fields = [field for field in t.fields if any(_pointer_spaces(field.type))]
    return fields if len(fields) > 1 else []


def _pointer_spaces(t: Type) -> Iterator[Space | None]:
    if type(t) is Pointer:
        yield t.space
    elif type(t) is Array:
        yield from _pointer_spaces(t.element)
    elif type(t) is Struct:
        for field in t.fields:
            yield from _pointer_spaces(field.type)


def _has_aligned_address(place: ir.Expr) -> bool:
    part = place
    while (around := outer(part)) is not None:
        packed = type(around.type) is Struct and around.type.packed
        if packed or (type(part) is ir.Member and part.field.packed):
            return False
        part = around
    return origin(place) is not None


def _hidden(union: ir.Expr, rank: int) -> ir.Expr:
    loc = union.loc
    zero: ir.Expr = ir.Symbol(loc, INT, OPAQUE_ZERO)
    if rank:
        zero = make.binary("*", make.number(loc, rank + 1), zero)
    pointer = pointer_to(union.type, space_of(union), *make.qualifiers(union))
    address = union.pointer if type(union) is ir.Deref else ir.AddressOf(loc, pointer, union)
    return ir.Index(loc, union.type, address, zero)
