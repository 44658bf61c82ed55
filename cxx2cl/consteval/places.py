"""Closures for glvalues. Each gives a place; a function's gives the function."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cxx2cl.consteval import calls, memory, operators, pointers
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Lanes, Origin, Place, Storage, Value, is_compound
from cxx2cl.consteval.symbolic import known
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Field, Variable
from cxx2cl.typed.types import Array, FunctionType, Reference

if TYPE_CHECKING:
    from cxx2cl.consteval.compiler import Compiler, Run


def is_alias(variable: Variable) -> bool:
    """Whether a local variable's slot holds a place and not the object."""
    return isinstance(variable.type, Reference) or (variable.nrvo and is_compound(variable.type))


def _variable(c: Compiler, expr: tree.VarRef) -> Run:
    variable, machine = expr.variable, c.machine
    slot = c.slots.get(variable)
    if slot is None:
        if isinstance(variable.type, Reference):
            return lambda frame: machine.referent(variable)
        return lambda frame: (machine.variable(variable), 0)
    if is_alias(variable):
        return lambda frame: frame.items[slot] or machine.read(frame, slot, expr.loc)
    return lambda frame: (frame, slot)


def _string(c: Compiler, expr: tree.String) -> Run:
    place = c.machine.string(expr)
    return lambda frame: place


def _subobject(c: Compiler, expr: tree.Member | tree.BaseOf, assigned: bool = False) -> Run:
    member = expr.field if isinstance(expr, tree.Member) else expr.base
    if isinstance(member, Field) and member.constant and c.function is None:
        # Inside a lambda the closure is unknown, but what it captured is not.
        return _variable(c, tree.VarRef(expr.loc, expr.type, tree.LVALUE, member.constant))
    outer = assigned_place(c, expr.object) if assigned else c.place(expr.object)
    shape, machine, loc = memory.shape_of(expr.object.type), c.machine, expr.loc
    index = shape.slots[member]

    def run(frame: Storage) -> Place:
        node, slot = outer(frame)
        inner = node.items[slot]
        if inner.__class__ is not Storage:
            inner = machine.enter(node, slot, shape, loc)
        return inner, index

    if not isinstance(member, Field):
        return run
    if isinstance(member.type, Reference):
        return lambda frame: machine.read(*run(frame), loc)
    if not shape.union and not member.mutable:
        return run

    def checked(frame: Storage) -> Place:
        inner = run(frame)[0]
        if member.mutable and inner.origin.frozen:
            raise Failure(loc, f"the mutable member '{member.name}' is not constant")
        if shape.union and inner.active != index:
            if assigned:
                memory.check_writable(inner, loc)
                return memory.activate(inner, index), index
            machine.require_value(inner.origin, loc)
            if inner.active != index:
                name = f"'{member.name}'" if member.name else "this"
                raise Failure(loc, f"{name} is not the active member of its union")
        return inner, index

    return checked


def assigned_place(c: Compiler, expr: tree.Expr) -> Run:
    """The target of an assignment, which makes each union member on the way the active one."""
    if isinstance(expr, (tree.Member, tree.BaseOf)):
        c.nodes += 1
        return _subobject(c, expr, assigned=True)
    if (
        isinstance(expr, tree.Index)
        and isinstance(expr.pointer, tree.Decay)
        and not expr.index_first
    ):
        return _element(c, expr, expr.pointer.array, assigned_place(c, expr.pointer.array))
    return c.place(expr)


def _derived(c: Compiler, expr: tree.DerivedOf) -> Run:
    base = c.place(expr.object)
    return lambda frame: pointers.derived(base(frame), expr.base, expr.loc)


def _deref(c: Compiler, expr: tree.Deref) -> Run:
    pointer, loc, follow = c.value(expr.pointer), expr.loc, pointers.follow
    if isinstance(expr.type, FunctionType):
        return lambda frame: pointer(frame) or follow(0, loc)
    return lambda frame: follow(pointer(frame), loc)


def _index(c: Compiler, expr: tree.Index) -> Run:
    if isinstance(expr.pointer, tree.Decay) and not expr.index_first:
        return _element(c, expr, expr.pointer.array, c.place(expr.pointer.array))
    address = element_address(c, expr)
    return lambda frame: pointers.follow(address(frame), expr.loc)


def element_address(c: Compiler, expr: tree.Index) -> Run:
    """`&pointer[index]`, which may be past the end."""
    pointer, index, t, loc = c.value(expr.pointer), c.value(expr.index), expr.type, expr.loc
    c.nodes += 4
    if not expr.index_first:
        return lambda frame: pointers.advance(pointer(frame), known(index(frame)), t, loc)

    def run(frame: Storage) -> Value:
        position = known(index(frame))
        return pointers.advance(pointer(frame), position, t, loc)

    return run


def _element(c: Compiler, expr: tree.Index, array: tree.Expr, locate: Run) -> Run:
    index, shape, machine = c.value(expr.index), memory.shape_of(array.type), c.machine
    assert isinstance(array.type, Array)
    length = array.type.length or 0

    def run(frame: Storage) -> Place:
        node, slot = locate(frame)
        position = index(frame)
        if position.__class__ is not int:
            position = int(known(position))
        if not 0 <= position < length:
            raise Failure(expr.loc, f"index {position} is outside an array of {length} elements")
        inner = node.items[slot]
        if inner.__class__ is not Storage:
            inner = machine.enter(node, slot, shape, expr.loc)
        return inner, position

    return run


def chosen_lanes(c: Compiler, expr: tree.Swizzle | tree.Lane) -> Callable[[Storage], list[int]]:
    c.nodes += 8
    if isinstance(expr, tree.Swizzle):
        return lambda frame: expr.lanes
    index = c.value(expr.index)
    return lambda frame: [known(index(frame))]


def _lanes(c: Compiler, expr: tree.Swizzle | tree.Lane) -> Run:
    vector, lanes = c.place(expr.vector), chosen_lanes(c, expr)

    def run(frame: Storage) -> Place:
        node, slot = vector(frame)
        view: Any = Lanes(node, slot, lanes(frame), expr.loc)
        return Storage(view, node.origin), 0

    return run


def _materialize(c: Compiler, expr: tree.Materialize) -> Run:
    if failure := calls.needs_destructor(expr.type, expr.loc):
        return c.fail(failure)
    init = c.init(expr.type, expr.value)
    origin = memory.LOCAL if c.function else Origin(frozen=False, temporary=expr)
    c.nodes += 3

    def run(frame: Storage) -> Place:
        root = Storage([None], origin)
        init(frame, root, 0)
        return root, 0

    return run


def _reinterpret(c: Compiler, expr: tree.Reinterpret) -> Run:
    if pointers.similar(expr.type, expr.object.type):
        return c.place(expr.object)
    return c.fail(Failure(expr.loc, "a constant expression cannot use an object as another type"))


def _assign(c: Compiler, expr: tree.Assign) -> Run:
    machine, loc = c.machine, expr.loc
    if is_compound(expr.type):
        init, whole = c.init(expr.type, expr.value), assigned_place(c, expr.target)

        def copy(frame: Storage) -> Place:
            source = Storage([None])
            init(frame, source, 0)
            node, slot = whole(frame)
            memory.check_writable(node, loc)
            machine.charge(memory.copy_into(node, slot, source.items[0]), loc)
            return node, slot

        return copy
    value, target, write = c.value(expr.value), assigned_place(c, expr.target), machine.write

    def run(frame: Storage) -> Place:
        result = value(frame)
        node, slot = target(frame)
        write(node, slot, result, loc)
        return node, slot

    return run


def _compound_assign(c: Compiler, expr: tree.CompoundAssign) -> Run:
    value, target, update = c.value(expr.value), c.place(expr.target), operators.update(expr)
    read, write, loc = c.machine.read, c.machine.write, expr.loc
    c.nodes += 3 + operators.cost(expr.type)

    def run(frame: Storage) -> Place:
        operand = value(frame)
        node, slot = target(frame)
        write(node, slot, update(read(node, slot, loc), operand), loc)
        return node, slot

    return run


def step(c: Compiler, expr: tree.Step) -> Run:
    """Gives the place, or for the postfix form the old value."""
    target, update, postfix = c.place(expr.target), operators.step(expr), expr.postfix
    read, write, loc = c.machine.read, c.machine.write, expr.loc
    c.nodes += 3 + operators.cost(expr.type)

    def run(frame: Storage) -> Value:
        place = node, slot = target(frame)
        old = read(node, slot, loc)
        write(node, slot, update(old), loc)
        return old if postfix else place

    return run


def _conditional(c: Compiler, expr: tree.Conditional) -> Run:
    test = c.value(expr.condition)
    then, otherwise = c.branch(c.place, expr.then), c.branch(c.place, expr.otherwise)
    return lambda frame: then(frame) if test(frame) else otherwise(frame)


def after(first: Run, second: Run) -> Run:
    def run(frame: Storage) -> Value:
        first(frame)
        return second(frame)

    return run


def _statement_expr(c: Compiler, expr: tree.StatementExpr) -> Run:
    assert expr.value is not None
    return after(c.statements(expr.body, expr), c.place(expr.value))


RULES: dict[type, Callable[[Compiler, Any], Run]] = {
    tree.VarRef: _variable,
    tree.String: _string,
    tree.EntityRef: lambda c, expr: lambda frame: expr.entity,
    tree.Member: _subobject,
    tree.BaseOf: _subobject,
    tree.DerivedOf: _derived,
    tree.Deref: _deref,
    tree.Index: _index,
    tree.Swizzle: _lanes,
    tree.Lane: _lanes,
    tree.Materialize: _materialize,
    tree.Reinterpret: _reinterpret,
    tree.Assign: _assign,
    tree.CompoundAssign: _compound_assign,
    tree.Step: step,
    tree.Conditional: _conditional,
    tree.Comma: lambda c, expr: after(c.effect(expr.left), c.place(expr.right)),
    tree.Call: calls.call,
    tree.StatementExpr: _statement_expr,
}
