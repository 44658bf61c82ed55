"""Temporaries: a named variable where C needs an object, and none where a value will do.

    return length(Vec{x, y}) + origin().x;       // length takes a const Vec&

becomes

    Vec vec = {x, y};
    return length(&vec) + origin().x;
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower import (
    bitfields,
    braces,
    calls,
    inheritance,
    initialisers,
    names,
    order,
    references,
)
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.lifetimes import destructor_of
from cxx2cl.lower.types import is_pinned
from cxx2cl.typed import tree
from cxx2cl.typed import types as st


def _variable(b: Builder, e: tree.Expr) -> ir.Variable:
    name = names.noun(e.type.decl) if type(e.type) is st.ClassType else ir.NAMELESS
    return ir.Variable(name, b.types.of(e.type, e.loc), e.loc, temporary=True)


def materialise(b: Builder, e: tree.Materialize) -> ir.Expr:
    if st.is_handle(e.type):
        return b.value(e.value)
    if b.function is None:
        return b.unit.constants.temporary(e)
    if e in b.lasting:
        b.initialise(make.var(e.loc, b.lasting[e]), e.value)
        return make.var(e.loc, b.lasting[e])
    variable, full = _variable(b, e), b.lifetimes.open[-1]
    b.variables.expose(variable)
    if full.branches:
        full.hoisted.append(ir.Declare(e.loc, variable))
        b.initialise(make.var(e.loc, variable), e.value)
    else:
        initialisers.declare(b, variable, e.value)
    b.lifetimes.track_temporary(variable, e.type, e.extended)
    return make.var(e.loc, variable)


def named(b: Builder, e: tree.Expr) -> ir.Expr:
    """The value of a recipe that C can only run on an object."""
    variable = _variable(b, e)
    initialisers.declare(b, variable, e)
    return make.var(e.loc, variable)


def zero(b: Builder, e: tree.Zero | tree.Uninitialized) -> ir.Expr:
    t = b.types.of(e.type, e.loc)
    return named(b, e) if type(t) in (it.Struct, it.Array) else braces.initialiser(b, e)


def construct(b: Builder, e: tree.Construct) -> ir.Expr:
    return calls.construct_value(b, e) if calls.constructs_value(b, e) else named(b, e)


def call(b: Builder, e: tree.Call) -> ir.Expr:
    return named(b, e) if is_pinned(e.type) else calls.call(b, e)


def _needs_no_object(b: Builder, e: tree.Expr) -> bool:
    """Whether the glvalue `e` is part of a temporary that can stay a value if it is only read."""
    while isinstance(e, (tree.Member, tree.BaseOf)):
        overlaps = e.base.decl.empty if isinstance(e, tree.BaseOf) else e.field.overlaps
        if overlaps or type(e.type) is st.Array:
            return False
        e = e.object
    if type(e) is not tree.Materialize or e.extended or type(e.type) is st.Array:
        return False
    return destructor_of(e.type) is None and braces.suffice(b, e.value)


def read(b: Builder, e: tree.Materialize) -> ir.Expr:
    return b.value(e.value) if _needs_no_object(b, e) and not e.rounds() else materialise(b, e)


def read_member(b: Builder, e: tree.Member) -> ir.Expr:
    if e.field.bits is not None:
        return bitfields.load(b, bitfields.locate(b, b.place(e.object), e.field))
    if _needs_no_object(b, e):
        return references.field_of(b, b.read(e.object), e)
    return references.member(b, e)


def read_base(b: Builder, e: tree.BaseOf) -> ir.Expr:
    lower = b.read if _needs_no_object(b, e) else b.place
    return inheritance.upward(b, lower(e.object), e.base)


def discard(b: Builder, e: tree.Materialize) -> None:
    if _needs_no_object(b, e):
        b.discard(e.value)
    else:
        materialise(b, e)


def discard_recipe(b: Builder, e: tree.Expr) -> None:
    if braces.suffice(b, e):
        order.drop(b, braces.initialiser(b, e))
    else:
        named(b, e)


def discard_call(b: Builder, e: tree.Call) -> None:
    if e.object is not None and calls.does_nothing(b, e):
        b.discard(e.object)
    elif e.function.ends_program:
        calls.end_program(b, e)
    elif e.category == tree.PRVALUE and is_pinned(e.type):
        named(b, e)
    else:
        b.evaluate(calls.call(b, e))
