"""Mesa's llvmpipe rounds an address in local memory down to a multiple of what it moves.

    p->count += 1;                      CXX2CL_STORE(p->count, += 1);
    Packet copy = *p;                   Packet copy = CXX2CL_LOAD(*p);

On Mesa the macros move bytes. Elsewhere they are the code on the left. A member of a packed struct
needs them. So does a struct of chars and shorts that has padding, which Mesa copies in words.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import make, places
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import addressed_place
from cxx2cl.ir.types import (
    INT,
    Array,
    Field,
    Struct,
    Type,
    Vector,
    has_packed_fields,
    is_padded,
    parts,
    size_of,
)
from cxx2cl.ir.walk import Node, map_children
from cxx2cl.opencl.reserved import LOAD_BYTES, STORE_BYTES

_PLACES: Final = (ir.Var, ir.Member, ir.Index, ir.Deref)
_WORD: Final = 4


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    for function in module.functions:
        found = (e for kind in _PLACES for e in index.of(function, kind))
        if function.body and any(map(_may_be_unaligned, found)):
            _visit(function.body)
            index.forget(function)


def _visit(node: Node) -> Node:
    if isinstance(node, (ir.Assign, ir.Step)):
        _visit_finders(node.target)
        if type(node) is ir.Assign:
            node.value = _value(node.value)
        whole = node.target
        while type(whole) is ir.Swizzle:
            whole = whole.vector
        if _may_be_unaligned(whole):
            return ir.Builtin(node.loc, node.type, STORE_BYTES, [_with_operator_last(node)])
    elif (place := addressed_place(node)) is not None:
        _visit_finders(place)
    elif isinstance(node, _PLACES):
        _visit_finders(node)
        if _may_be_unaligned(node):
            return ir.Builtin(node.loc, node.type, LOAD_BYTES, [node])
    else:
        map_children(node, _visit)
    return node


def _value(e: ir.Expr) -> ir.Expr:
    made = _visit(e)
    assert isinstance(made, ir.Expr)
    return made


def _visit_finders(place: ir.Expr) -> None:
    """Visit the pointers and subscripts that lead to `place`, but not the objects around it."""
    around = places.outer(place)
    if around is not None:
        _visit_finders(around)

    def visit(part: Node) -> Node:
        return part if part is around else _visit(part)

    map_children(place, visit)


def _with_operator_last(e: ir.Assign | ir.Step) -> ir.Expr:
    if type(e) is not ir.Step or e.postfix:
        return e
    one = make.number(e.loc, 1, e.type.element if type(e.type) is Vector else INT)
    return ir.Assign(e.loc, e.type, f"{e.op[0]}=", e.target, one)


def _may_be_unaligned(place: ir.Expr) -> bool:
    t = place.type
    if type(place) is ir.Var and type(t) is not Struct:
        return False
    if places.space_of(place) != "local" or type(t) is Array or size_of(t) == 1:
        return False
    if type(t) is Struct and _is_moved_in_words(t):
        return True
    while (around := places.outer(place)) is not None:
        if type(place) is ir.Member and _is_packed(around.type, place.field):
            return True
        place = around
    return False


def _is_packed(owner: Type, field: Field) -> bool:
    return field.packed or (type(owner) is Struct and owner.packed)


def _is_moved_in_words(t: Struct) -> bool:
    """Whether Mesa may take it for more aligned than it is."""
    inside = parts(t)
    numbers = [part for part in inside if type(part) not in (Struct, Array)]
    narrow = all(size_of(part) < _WORD for part in numbers)
    return any(map(has_packed_fields, inside)) or (narrow and is_padded(t))
