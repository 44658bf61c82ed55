"""Calls: `this` comes first, and a class that may not move travels by its address.

    Pinned b = a.joined(Pinned(1), count);       // count is a const int&

becomes

    Pinned b;
    Pinned pinned;
    Pinned_Pinned(&pinned, 1);
    Pinned_joined(&a, &b, &pinned, &count);
    Pinned_destructor(&pinned);
"""

from __future__ import annotations

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import order, references
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.types import is_pinned
from cxx2cl.opencl.builtins import is_pure
from cxx2cl.support.record import replace
from cxx2cl.typed import tree
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import Class


def call(b: Builder, e: tree.Call, result: ir.Expr | None = None) -> ir.Expr:
    """`result` is where a pinned result is built."""
    ahead = [part for part in (e.object, e.through) if part is not None]
    args = _arguments(b, ahead, e.args, e.order)
    if result is not None:
        args.insert(len(ahead), make.address(copy(result)))
    if e.through is not None:
        return b.call(e.loc, b.unit.code_pointers.dispatcher(e, e.through.type), args)
    if e.virtual:
        return b.call(e.loc, b.unit.virtual_calls.dispatcher(e.function), args)
    return b.call(e.loc, b.unit.callee(e.function), args)


def place(b: Builder, e: tree.Call) -> ir.Expr:
    has_no_address = st.is_handle(e.type) or st.is_function(e.type)
    return call(b, e) if has_no_address else make.deref(call(b, e))


def does_nothing(b: Builder, e: tree.Call) -> bool:
    """Whether `e` calls a destructor that has no work."""
    if e.function.kind != "destructor" or e.virtual:
        return False
    assert isinstance(e.function.parent, Class)
    return e.function.parent.destructor is None or b.unit.callee(e.function).idle


def end_program(b: Builder, e: tree.Call) -> None:
    """The failure that is the callee's body, here, where C can see that nothing follows it."""
    assert e.function.body is not None
    (only,) = e.function.body.body
    assert type(only) is tree.Evaluate
    for step in (*e.args, replace(only.value, loc=e.loc)):
        b.discard(step)


def builtin(b: Builder, e: tree.BuiltinCall) -> ir.Expr:
    if (cause := e.failure) is not None:
        b.changes += 1
        b.out.append(ir.Fail(e.loc, cause))
        return ir.Cast(e.loc, it.VOID, make.number(e.loc, 0), explicit=True)
    args = order.operands(b, e.args, b.value)
    if not is_pure(e.name):
        b.changes += 1
    return ir.Builtin(e.loc, b.types.of(e.type, e.loc), e.name, args)


def constructs_value(b: Builder, e: tree.Construct) -> bool:
    """Whether `e` can be a call that returns the object."""
    maker = None if e.zeroed else b.unit.maker(e.function)
    return maker is not None and not maker.idle


def construct_value(b: Builder, e: tree.Construct) -> ir.Expr:
    maker = b.unit.maker(e.function)
    assert maker is not None
    return b.call(e.loc, maker, _arguments(b, [], e.args, e.order))


def construct_in_place(
    b: Builder, target: ir.Expr, e: tree.Construct, as_base: bool = False
) -> None:
    args = _arguments(b, [], e.args, e.order)
    if e.zeroed:
        b.initialise(target, tree.Zero(e.loc, e.type, tree.PRVALUE))
    callee = b.unit.base_constructor(e.function) if as_base else b.unit.callee(e.function)
    if not callee.idle:
        b.evaluate(b.call(e.loc, callee, [make.address(copy(target)), *args]))
        return
    for arg in args:
        order.drop(b, arg)


def _arguments(
    b: Builder, ahead: list[tree.Expr], args: list[tree.Expr], direction: str | None
) -> list[ir.Expr]:
    """`ahead` is what names the callee, which comes before the arguments: [expr.call]."""

    def lower(arg: tree.Expr) -> ir.Expr:
        if arg.category != tree.PRVALUE:
            return references.bind(b, arg)
        if is_pinned(arg.type):
            return make.address(b.place(tree.Materialize(arg.loc, arg.type, tree.XVALUE, arg)))
        return b.value(arg)

    if direction == "backward":
        return order.operands(b, [*ahead, *args][::-1], lower, ordered=True)[::-1]
    if not ahead or direction == "forward":
        return order.operands(b, [*ahead, *args], lower, ordered=direction == "forward")
    changes = b.changes
    first = lower(ahead[0])
    mark = len(b.out)
    values = _arguments(b, ahead[1:], args, None)
    later = b.effects.of_all(values) if b.changes != changes else 0
    return [order.ahead(b, first, mark, later), *values]
