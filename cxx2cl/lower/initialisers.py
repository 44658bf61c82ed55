"""Objects that are built in their final place, part by part.

    Machine m{Part(log), {1, 2}};        // Part's constructor needs its address

becomes

    Machine m;
    Part_Part(&m.part, log);
    m.sizes[0] = 1;
    m.sizes[1] = 2;
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import (
    arrays,
    bitfields,
    braces,
    branches,
    calls,
    copies,
    field_pointers,
    inheritance,
    order,
    references,
)
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.types import is_pinned
from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Base, Field


def declare(b: Builder, variable: ir.Variable, e: tree.Expr, in_place: bool = False) -> None:
    """Declare `variable` and initialise it. With `in_place`, it must exist while `e` runs."""
    loc = variable.loc
    if not in_place and type(e) is not tree.Uninitialized and braces.suffice(b, e):
        value = make.convert(braces.initialiser(b, e), variable.type)
        b.out.append(ir.Declare(loc, variable, value))
        return
    variable.const = False
    b.out.append(ir.Declare(loc, variable))
    if type(e) is not tree.Uninitialized:
        b.variables.expose(variable)
        b.initialise(make.var(loc, variable), e)


def assign(b: Builder, place: ir.Expr, e: tree.Expr) -> None:
    """The rule for whatever is a value in C too."""
    copies.store(b, copy(place), b.read(e))


def copy_of(b: Builder, place: ir.Expr, e: tree.Load) -> None:
    source = braces.initialiser(b, e) if type(e.object) is tree.String else b.read(e.object)
    copies.store(b, copy(place), source)


def zero(b: Builder, place: ir.Expr, e: tree.Zero) -> None:
    nulls = field_pointers.nulls(e)
    if nulls is None or type(nulls) is tree.Aggregate:
        copies.clear(b, place)
    if nulls is not None:
        b.initialise(place, nulls)


def uninitialised(b: Builder, place: ir.Expr, e: tree.Uninitialized) -> None:
    """Default initialisation leaves the bytes as they are."""


def conditional(b: Builder, place: ir.Expr, e: tree.Conditional) -> None:
    if type(e.type) is st.ClassType:
        branches.initialise_conditional(b, place, e)
    else:
        assign(b, place, e)


def call(b: Builder, place: ir.Expr, e: tree.Call) -> None:
    if is_pinned(e.type):
        b.evaluate(calls.call(b, e, place))
    else:
        assign(b, place, e)


def construct(b: Builder, place: ir.Expr, e: tree.Construct) -> None:
    if calls.constructs_value(b, e):
        copies.store(b, copy(place), calls.construct_value(b, e))
    else:
        calls.construct_in_place(b, place, e)


def aggregate(b: Builder, place: ir.Expr, e: tree.Aggregate) -> None:
    shape = b.types.shape(e.type)
    if shape.decl.key == "union" and not any(_fills(b, place, part) for part, _ in e.parts):
        copies.clear(b, place)
    for part, value in e.parts:
        if e.this is not None:
            b.variables.alias(e.this, make.address(copy(place)))
        initialise_part(b, place, part, value)


def _fills(b: Builder, union: ir.Expr, part: Base | Field) -> bool:
    assert isinstance(part, Field)
    size = it.size_of(b.types.of(part.type, part.loc))
    return part.bits is None and size == it.size_of(union.type)


def initialise_part(b: Builder, owner: ir.Expr, part: Base | Field, value: tree.Expr) -> None:
    if type(value) is tree.Uninitialized:
        return
    if isinstance(part, Base):
        initialise_base(b, inheritance.upward(b, copy(owner), part), value)
    elif part.bits is not None:
        bits = order.ahead(b, b.value(value), len(b.out), b.effects.of(owner))
        bitfields.store(b, bitfields.locate(b, owner, part), bits)
    else:
        place = inheritance.field_place(b, copy(owner), part)
        if type(part.type) is st.Reference:
            copies.store(b, place, references.bind(b, value))
        else:
            b.initialise(place, value)


def initialise_base(b: Builder, place: ir.Expr, value: tree.Expr) -> None:
    """Also for a constructor that delegates."""
    if type(value) is tree.Construct and b.types.shape(value.type).decl.polymorphic:
        calls.construct_in_place(b, place, value, as_base=True)
    else:
        b.initialise(place, value)


def array(b: Builder, place: ir.Expr, e: tree.ArrayInit) -> None:
    for position, item in enumerate(e.items):
        b.initialise(make.element(copy(place), make.number(item.loc, position)), item)
    filler, end = e.filler, arrays.length(place)
    if filler is None or (type(end) is ir.Literal and end.value <= len(e.items)):
        return

    def fill(i: ir.Expr) -> None:
        if e.index is not None:
            b.variables.alias(e.index, make.convert(copy(i), it.ULONG))
        b.lifetimes.initialise(make.element(copy(place), i), filler)

    arrays.count(b, e.loc, len(e.items), end, fill)


def new(b: Builder, e: tree.New) -> ir.Expr:
    pointer = order.save(b, b.value(e.place), bool, "place")
    t = make.pointer_type(pointer)
    place = make.deref(make.convert(copy(pointer), it.pointer_to(t.target, t.space)))

    def build() -> None:
        if type(e.value) is tree.Construct:
            calls.construct_in_place(b, place, e.value)
        else:
            b.initialise(place, e.value)

    if _may_fail(e.place):
        statements, _ = b.lifetimes.branch(build)
        branches.emit_if(b, e.loc, make.convert(copy(pointer), it.BOOL), statements, [])
    else:
        build()
    return pointer


def _may_fail(place: tree.Expr) -> bool:
    """Whether `place` comes from an allocator, which says with a null that it is full."""
    while type(place) is tree.Convert:
        place = place.operand
    if type(place) is not tree.Call or not place.function.name.startswith("operator new"):
        return False
    extra = place.function.type.params[1:]
    return not (
        len(extra) == 1 and type(extra[0]) is st.Pointer and extra[0].target.bare is st.VOID
    )
