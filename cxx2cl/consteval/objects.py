"""Closures that initialise a class or an array in place."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cxx2cl.consteval import bits, calls, memory
from cxx2cl.consteval.arithmetic import is_number, narrowed
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import ZERO, Shape, Storage, shape_of
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Base, Class, Field, Function, MemberInit
from cxx2cl.typed.layout import size_of
from cxx2cl.typed.types import Array, ClassType, Type, holds_mutable

if TYPE_CHECKING:
    from cxx2cl.consteval.compiler import Compiler, Init, Run


def _zero(c: Compiler, expr: tree.Expr) -> Init:
    return lambda frame, node, slot: memory.copy_into(node, slot, ZERO)


def _copy(c: Compiler, expr: tree.Load) -> Init:
    locate, machine, loc = c.place(expr.object), c.machine, expr.loc
    if isinstance(expr.type, ClassType) and expr.type.decl.empty:
        return lambda frame, node, slot: locate(frame)
    if expr.object.type.volatile:
        return c.fail(Failure(loc, "a volatile object is not constant"))
    mutable = holds_mutable(expr.type)

    def run(frame: Storage, node: Storage, slot: int) -> None:
        source, index = locate(frame)
        machine.require_value(source.origin, loc)
        if mutable and source.origin.frozen:
            raise Failure(loc, "an object with a mutable member is not constant")
        machine.charge(memory.copy_into(node, slot, source.items[index]), loc)

    return run


def _string(c: Compiler, expr: tree.String) -> Init:
    return _copy(c, tree.Load(expr.loc, expr.type, tree.PRVALUE, expr))


def _call(c: Compiler, expr: tree.Call) -> Init:
    call = calls.call(c, expr)
    return lambda frame, node, slot: call(frame, (node, slot))


def _construct(c: Compiler, expr: tree.Construct) -> Init:
    if isinstance(expr.type, ClassType) and expr.type.decl.virtual_base:
        return c.fail(Failure(expr.loc, "a class with a virtual base is never constant"))
    call = calls.call(c, expr)

    def run(frame: Storage, node: Storage, slot: int) -> None:
        if expr.zeroed:
            memory.copy_into(node, slot, ZERO)
        call(frame, (node, slot))

    return run


def _part(c: Compiler, shape: Shape, index: int, init: Init, model: tree.Expr) -> Init:
    """Runs `init` on one slot of the class at the place that it is given."""
    machine, loc = c.machine, model.loc

    def run(frame: Storage, node: Storage, slot: int) -> None:
        inner = machine.enter(node, slot, shape, loc)
        if shape.union:
            inner = memory.activate(inner, index)
        init(frame, inner, index)
        if index in shape.bit_fields and inner.items[index] is not None:
            inner.items[index] = narrowed(inner.items[index], shape.bit_fields[index])

    return run


def _member(c: Compiler, owner: Type, member: Base | Field, value: tree.Expr) -> Init:
    shape = shape_of(owner)
    index = shape.slots[member]
    c.nodes += 3
    return _part(c, shape, index, c.init(shape.types[index], value), value)


def _aggregate(c: Compiler, expr: tree.Aggregate) -> Init:
    this = None if expr.this is None else c.declare(expr.this)
    parts = [_member(c, expr.type, member, value) for member, value in expr.parts]

    def run(frame: Storage, node: Storage, slot: int) -> None:
        if this is not None:
            frame.items[this] = node, slot
        for part in parts:
            part(frame, node, slot)

    return run


def member_init(c: Compiler, constructor: Function, step: MemberInit) -> Run:
    assert isinstance(constructor.parent, Class)
    owner = constructor.parent.type
    if step.target is None:
        init = c.init(owner, step.value)
    elif isinstance(step.target, Base):
        init = _member(c, owner, step.target, step.value)
    else:
        *outer, last = step.target
        init = _member(c, last.parent.type, last, step.value)
        for field in reversed(outer):
            shape = shape_of(field.parent.type)
            init = _part(c, shape, shape.slots[field], init, step.value)

    def run(frame: Storage) -> None:
        init(frame, *frame.items[calls.THIS])

    return run


def _array(c: Compiler, expr: tree.ArrayInit) -> Init:
    t, machine, loc = expr.type, c.machine, expr.loc
    assert isinstance(t, Array)
    shape, element = shape_of(t), t.element
    # Literals are set all at once, so that a long table costs little.
    literals = [item.value if isinstance(item, tree.Literal) else None for item in expr.items]
    computed = [(i, c.init(element, e)) for i, e in enumerate(expr.items) if literals[i] is None]
    fill = _filler(c, expr, t)
    c.nodes += len(literals) // 16
    number = is_number(element)

    def run(frame: Storage, node: Storage, slot: int) -> None:
        array = machine.enter(node, slot, shape, loc)
        if number:
            array.items[: len(literals)] = literals
        for index, init in computed:
            init(frame, array, index)
        fill(frame, array, len(literals))

    return run


def _filler(c: Compiler, expr: tree.ArrayInit, t: Array) -> Init:
    """Initialises an array's elements from a given one on."""
    filler, length = expr.filler, t.length or 0
    if filler is None or isinstance(filler, tree.Uninitialized):
        return lambda frame, array, start: None
    if isinstance(filler, tree.Zero) and not memory.is_compound(t.element):
        zero = memory.zero_of(t.element)

        def clear(frame: Storage, array: Storage, start: int) -> None:
            array.items[start:] = [zero] * (length - start)

        return clear
    if t.bound is not None and not isinstance(filler, tree.Zero):
        bound = c.value(t.bound)
        return lambda frame, array, start: bound(frame).refuse()
    counter = None if expr.index is None else c.declare(expr.index)
    before = c.nodes
    init = c.init(t.element, filler)
    cost = c.nodes - before

    def run(frame: Storage, array: Storage, start: int) -> None:
        c.machine.charge(cost * (length - start), expr.loc)
        for index in range(start, length):
            if counter is not None:
                frame.items[counter] = index
            init(frame, array, index)

    return run


def bit_cast(c: Compiler, expr: tree.BitCast) -> Init:
    operand, loc = expr.operand, expr.loc
    if operand.category != tree.PRVALUE:
        operand = tree.Load(loc, operand.type.bare, tree.PRVALUE, operand)
    init, cost = c.init(operand.type, operand), 30 + 4 * size_of(expr.type)

    def run(frame: Storage, node: Storage, slot: int) -> None:
        source = Storage([None])
        init(frame, source, 0)
        c.machine.charge(cost, loc)
        bits.bit_cast(source.items[0], operand.type, expr.type, node, slot, loc)

    return run


def _conditional(c: Compiler, expr: tree.Conditional) -> Init:
    test = c.value(expr.condition)
    then, otherwise = [
        c.branch(lambda branch: c.init(expr.type, branch), e) for e in (expr.then, expr.otherwise)
    ]
    return lambda frame, node, slot: (then if test(frame) else otherwise)(frame, node, slot)


def _after(first: Run, init: Init) -> Init:
    def run(frame: Storage, node: Storage, slot: int) -> None:
        first(frame)
        init(frame, node, slot)

    return run


def _statement_expr(c: Compiler, expr: tree.StatementExpr) -> Init:
    assert expr.value is not None
    return _after(c.statements(expr.body, expr), c.init(expr.type, expr.value))


RULES: dict[type, Callable[[Compiler, Any], Init]] = {
    tree.Zero: _zero,
    tree.Uninitialized: lambda c, expr: lambda frame, node, slot: None,
    tree.Load: _copy,
    tree.String: _string,
    tree.Call: _call,
    tree.Construct: _construct,
    tree.Aggregate: _aggregate,
    tree.ArrayInit: _array,
    tree.BitCast: bit_cast,
    tree.Conditional: _conditional,
    tree.Comma: lambda c, expr: _after(c.effect(expr.left), c.init(expr.type, expr.right)),
    tree.StatementExpr: _statement_expr,
}
