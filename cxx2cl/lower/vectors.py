"""Vectors. OpenCL C has no subscript for them, and a lane has no address.

    v[i] = w.hi[j];

becomes

    ((float *)&v)[i] = ((float *)&w)[j == 0 ? 2 : 3];
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import order
from cxx2cl.lower.builder import Builder
from cxx2cl.typed import tree


def literal(b: Builder, e: tree.VectorLiteral) -> ir.Expr:
    parts = order.operands(b, e.parts, b.value)
    return ir.VectorLiteral(e.loc, b.types.of(e.type, e.loc), parts)


def swizzle(b: Builder, e: tree.Swizzle) -> ir.Expr:
    return ir.Swizzle(e.loc, b.types.of(e.type, e.loc), b.place(e.vector), e.text)


def read_swizzle(b: Builder, e: tree.Swizzle) -> ir.Expr:
    return ir.Swizzle(e.loc, b.types.of(e.type, e.loc), b.read(e.vector), e.text)


def lane(b: Builder, e: tree.Lane) -> ir.Expr:
    vector, lanes = e.vector, None
    if vector.category == tree.PRVALUE:
        vector = tree.Materialize(vector.loc, vector.type, tree.XVALUE, vector)
    while type(vector) is tree.Swizzle:
        lanes = vector.lanes if lanes is None else [vector.lanes[i] for i in lanes]
        vector = vector.vector

    def operand(part: tree.Expr) -> ir.Expr:
        if part is not vector:
            return b.value(part)
        return make.repoint(make.address(b.place(part)), b.types.of(e.type, e.loc))

    first, index = order.operands(b, (vector, e.index), operand, ordered=True)
    return make.element(first, index if lanes is None else _lookup(b, lanes, index))


def _lookup(b: Builder, lanes: list[int], index: ir.Expr) -> ir.Expr:
    """`lanes[index]`."""
    loc, index = index.loc, order.repeatable(b, make.convert(index, it.INT))
    found = make.number(loc, lanes[-1])
    for position in reversed(range(len(lanes) - 1)):
        test = make.binary("==", copy(index), make.number(loc, position))
        found = ir.Conditional(loc, it.INT, test, make.number(loc, lanes[position]), found)
    return found
