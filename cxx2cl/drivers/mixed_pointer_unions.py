"""NVIDIA mishandles a pointer that it takes for one to another space, as a union lets it.

    union { __local int *near;          union { ulong words[1]; __local int *near;
            __global int *far; } u;             __global int *far; } u;
    if (is_far) sum = *u.far;           if (is_far) sum = *(&u)[2 * CXX2CL_ZERO].far;

It returns a union as its first widest member, and may then lose another member's pointer. So plain
numbers come first. If it knows what one member holds, it cannot build a read of another, even in a
branch that is never taken. So each member has a subscript of its own, which hides where it is.
Mesa's compiler never ends on such a read, so the subscripts hide it there too.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.places import origin, outer, space_of
from cxx2cl.ir.types import (
    INT,
    ULONG,
    Field,
    Pointer,
    Struct,
    Type,
    Vector,
    array_of,
    has_packed_fields,
    parts,
    pointer_spaces,
    pointer_to,
    size_of,
    vector_of,
)
from cxx2cl.ir.walk import walk
from cxx2cl.opencl.reserved import OPAQUE_ZERO

_REASON: Final = "NVIDIA may lose a pointer from this union, unless it starts with numbers."


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    braces = [e for _, e in index.everywhere(module, ir.Braces)]
    braces += [e for v in module.constants if v.init for e in walk(v.init) if type(e) is ir.Braces]
    owners = [e.object for _, e in index.everywhere(module, ir.Member)]
    unions = {t for t in {e.type for e in (*braces, *owners)} if type(t) is Struct and _mixed(t)}
    if not unions:
        return
    module.hides_unions = True
    for listed in braces:
        if type(listed.type) is Struct and listed.type in unions:
            listed.field = listed.field or listed.type.fields[0]
    for union in unions:
        _put_words_first(union)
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
    if type(t) is not Struct or not t.union or len(pointer_spaces(t)) < 2:
        return []
    fields = [field for field in t.fields if pointer_spaces(field.type)]
    return fields if len(fields) > 1 else []


def _put_words_first(union: Struct) -> None:
    """They are as aligned as any member, so that Clang chooses them and the layout stays."""
    if any(has_packed_fields(part) for part in parts(union)):
        return
    width = max(size_of(part) for part in parts(union) if type(part) in (Vector, Pointer))
    word = ULONG if width == ULONG.size else vector_of(ULONG, width // ULONG.size)
    name = "words"
    while any(field.name == name for field in union.fields):
        name += "_"
    words = array_of(word, union.size // width)
    union.fields = [Field(name, words, union.loc, 0, padding=True), *union.fields]
    union.comment = union.comment or _REASON


def _has_aligned_address(place: ir.Expr) -> bool:
    part = place
    while (around := outer(part)) is not None:
        if has_packed_fields(around.type):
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
