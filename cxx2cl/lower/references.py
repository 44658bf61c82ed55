"""Glvalues: the objects that names, pointers, members and subscripts stand for.

    int& at(Row& row, int i) { return row.cells[i]; }

becomes

    int *at(Row *row, int i) { return &row->cells[i]; }
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import field_pointers, inheritance, order
from cxx2cl.lower.builder import Builder
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import replace
from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Field, Function


def bind(b: Builder, e: tree.Expr) -> ir.Expr:
    """The value of a reference that is bound to the glvalue `e`."""
    if st.is_function(e.type):
        return b.place(e)
    return b.read(e) if st.is_handle(e.type) else make.address(b.place(e))


def variable(b: Builder, e: tree.VarRef) -> ir.Expr:
    return b.variables.find(e.loc, e.variable) or b.unit.constants.place(e.loc, e.variable)


def read_variable(b: Builder, e: tree.VarRef) -> ir.Expr:
    return b.variables.find(e.loc, e.variable) or b.unit.constants.read(e.loc, e.variable)


def load(b: Builder, e: tree.Load) -> ir.Expr:
    source = e.object
    found = b.variables.find(source.loc, source.variable) if type(source) is tree.VarRef else None
    return found or b.read(source)


def entity(b: Builder, e: tree.EntityRef) -> ir.Expr:
    if isinstance(e.entity, Function):
        value = b.unit.code_pointers.address(e, e.entity)
        return b.temporary(value) if type(value) is ir.Braces else value
    assert isinstance(e.entity, Field) and isinstance(e.type, st.MemberPointer)
    owner = st.class_of(e.type.owner)
    assert owner is not None
    return make.number(e.loc, field_pointers.offset_in(owner, e.entity), it.LONG)


def string(b: Builder, e: tree.String) -> ir.Expr:
    return ir.String(e.loc, b.types.of(e.type, e.loc), e.value)


def member(b: Builder, e: tree.Member) -> ir.Expr:
    if e.field.bits is not None:
        raise SourceError(
            e.loc, f"the bit-field '{e.field.name}' has no address", "copy it to a variable"
        )
    return field_of(b, b.place(e.object), e)


def field_of(b: Builder, owner: ir.Expr, e: tree.Member) -> ir.Expr:
    if e.field.overlaps:
        return inheritance.field_place(b, owner, e.field)
    for field in b.types.shapes.of(e.field.parent).paths[e.field]:
        owner = ir.Member(e.loc, field.type, owner, field)
    if type(e.field.type) is st.Reference and type(owner.type) is it.Pointer:
        return make.deref(owner)
    return owner


def index(b: Builder, e: tree.Index) -> ir.Expr:
    if e.index_first:
        position, base = order.operands(b, (e.index, e.pointer), b.value, ordered=True)
    else:
        base, position = order.operands(b, (e.pointer, e.index), b.value, ordered=True)
    found = make.element(base, position)
    found.loc = e.loc
    return found


def reinterpret(b: Builder, e: tree.Reinterpret) -> ir.Expr:
    place = b.place(e.object)
    if st.is_handle(e.type) or st.is_function(e.type):
        return place
    wanted = b.types.pointer(e.type, e.loc)
    const, volatile = make.qualifiers(place)
    same_access = volatile == wanted.volatile and (wanted.const or not const)
    same_space = wanted.space in (None, e.object.type.space)
    if wanted.target is place.type and (type(place) is ir.Swizzle or (same_access and same_space)):
        return place
    return make.deref(ir.Cast(e.loc, wanted, make.address(place), explicit=True))


def read_reinterpreted(b: Builder, e: tree.Reinterpret) -> ir.Expr:
    before, after = e.object.type, e.type
    if before.bare is after.bare and before.volatile == after.volatile:
        return b.read(e.object)
    return reinterpret(b, e)


def address_of(b: Builder, e: tree.AddressOf) -> ir.Expr:
    if st.is_function(e.object.type):
        return b.place(e.object)
    t = b.types.of(e.type, e.loc)
    pointer = make.address(b.place(e.object))
    if type(pointer) is ir.AddressOf:
        pointer.loc = e.loc
    return make.convert(pointer, t)


def decay(b: Builder, e: tree.Decay) -> ir.Expr:
    array = e.array
    if type(array) is tree.Conditional:
        then, otherwise = replace(e, array=array.then), replace(e, array=array.otherwise)
        choice = tree.Conditional(array.loc, e.type, e.category, array.condition, then, otherwise)
        return b.value(choice)
    return make.decay(b.place(array))
