"""Closures for prvalues that are not classes or arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from cxx2cl.consteval import arithmetic, builtins, calls, memory, operators, places, pointers
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.machine import not_a_constant
from cxx2cl.consteval.memory import Storage, Value
from cxx2cl.consteval.objects import bit_cast
from cxx2cl.consteval.symbolic import Residual, is_pure, known
from cxx2cl.opencl.builtins import SIZE_TEST
from cxx2cl.typed import tree
from cxx2cl.typed.types import NULLPTR, VOID, Array, FunctionType, Pointer, Vector

if TYPE_CHECKING:
    from cxx2cl.consteval.compiler import Compiler, Run


def _constant(value: Value) -> Run:
    return lambda frame: value


def _symbol(c: Compiler, expr: tree.Symbol) -> Run:
    return _constant(expr.default if c.defaults and expr.default is not None else Residual(expr))


def _load(c: Compiler, expr: tree.Load) -> Run:
    source, read, loc = expr.object, c.machine.read, expr.loc
    if source.type.volatile:
        return c.fail(Failure(loc, "a volatile object is not constant"))
    if expr.type.bare is NULLPTR:
        return places.after(c.place(source), _constant(0))
    if isinstance(source, tree.Conditional):  # so that a residual can choose
        then = tree.Load(loc, expr.type, tree.PRVALUE, source.then)
        otherwise = tree.Load(loc, expr.type, tree.PRVALUE, source.otherwise)
        choice = tree.Conditional(loc, expr.type, tree.PRVALUE, source.condition, then, otherwise)
        return c.value(choice)
    if isinstance(source, tree.VarRef) and not places.is_alias(variable := source.variable):
        index = c.slots.get(variable)
        if index is not None:

            def local(frame: Storage) -> Value:
                value = frame.items[index]
                return read(frame, index, loc) if value is None else value

            return local
        changeable = not (variable.type.const or variable.constexpr or variable.constant)
        if variable.storage == "param" or (variable.storage == "auto" and changeable):
            return c.fail(not_a_constant(variable, loc))
    locate = c.place(source)

    def run(frame: Storage) -> Value:
        node, slot = locate(frame)
        value = node.items[slot]
        return read(node, slot, loc) if value is None else value

    return run


def _address(c: Compiler, expr: tree.AddressOf) -> Run:
    if isinstance(expr.object, tree.Index):
        return places.element_address(c, expr.object)
    if isinstance(expr.object, tree.Deref):
        return c.value(expr.object.pointer)
    return c.place(expr.object)


def _decay(c: Compiler, expr: tree.Decay) -> Run:
    locate, enter, loc = c.place(expr.array), c.machine.enter, expr.loc
    if not isinstance(expr.array.type, Array):
        return locate
    shape = memory.shape_of(expr.array.type)

    def run(frame: Storage) -> Value:
        node, slot = locate(frame)
        return enter(node, slot, shape, loc), 0

    return run


def _convert(c: Compiler, expr: tree.Convert) -> Run:
    if expr.type.bare is VOID or isinstance(expr.operand.type, FunctionType):
        return c.effect(expr.operand)
    apply = operators.conversion(expr)
    if isinstance(expr.operand, tree.Literal):
        try:
            return _constant(apply(expr.operand.value) if apply else expr.operand.value)
        except Failure as failure:
            return c.fail(failure)
    operand = c.value(expr.operand)
    c.nodes += 2 * operators.cost(expr.type)
    return operand if apply is None else lambda frame: apply(operand(frame))


def _pointer_cast(c: Compiler, expr: tree.PointerCast) -> Run:
    operand, loc = c.value(expr.pointer), expr.loc
    complete = (expr if expr.down else expr.pointer).type
    assert isinstance(complete, Pointer)
    classes = [complete.target, *[base.decl.type for base in expr.path[:-1]]]
    path = list(zip(map(memory.shape_of, classes), expr.path, strict=False))
    c.nodes += 3 * len(path)

    def run(frame: Storage) -> Value:
        pointer = operand(frame)
        if not pointer:
            return 0
        place = pointers.follow(pointer, loc)
        for shape, base in reversed(path) if expr.down else path:
            if expr.down:
                place = pointers.derived(place, base, loc)
            else:
                place = c.machine.enter(*place, shape, loc), shape.slots[base]
        return place

    return run


def _bit_cast(c: Compiler, expr: tree.BitCast) -> Run:
    init = bit_cast(c, expr)

    def run(frame: Storage) -> Value:
        result = Storage([None])
        init(frame, result, 0)
        return result.items[0]

    return run


def _unary(c: Compiler, expr: tree.Unary) -> Run:
    operand, apply = c.value(expr.operand), arithmetic.unary(expr.op, expr.operand.type, expr.loc)
    c.nodes += operators.cost(expr.type)

    def run(frame: Storage) -> Value:
        a = operand(frame)
        return Residual(expr, a) if a.__class__ is Residual else apply(a)

    return run


def _binary(c: Compiler, expr: tree.Binary) -> Run:
    if expr.op in ("&&", "||") and not isinstance(expr.type, Vector):
        return _logical(c, expr)
    left, right, apply = c.value(expr.left), c.value(expr.right), operators.binary(expr)
    c.nodes += operators.cost(expr.left.type)

    def run(frame: Storage) -> Value:
        a = left(frame)
        b = right(frame)
        if a.__class__ is Residual or b.__class__ is Residual:
            return operators.residual_binary(expr, a, b)
        return apply(a, b)

    return run


def _logical(c: Compiler, expr: tree.Binary) -> Run:
    left, right, decisive = c.value(expr.left), c.branch(c.value, expr.right), expr.op == "||"

    def run(frame: Storage) -> Value:
        a = left(frame)
        if a.__class__ is Residual and is_pure(expr.right):
            return Residual(expr, a, right(frame))
        return decisive if bool(a) == decisive else right(frame)

    return run


def _conditional(c: Compiler, expr: tree.Conditional) -> Run:
    test = c.value(expr.condition)
    compile = c.effect if expr.type.bare is VOID else c.value
    then, otherwise = c.branch(compile, expr.then), c.branch(compile, expr.otherwise)
    if isinstance(expr.condition.type, Vector):
        top = 8 * expr.condition.type.element.size - 1
        c.nodes += operators.cost(expr.type)

        def select(frame: Storage) -> Value:
            lanes = zip(known(test(frame)), then(frame), otherwise(frame), strict=True)
            return tuple([a if mask >> top & 1 else b for mask, a, b in lanes])

        return select

    def run(frame: Storage) -> Value:
        a = test(frame)
        if a.__class__ is Residual and _can_choose_later(expr):
            return Residual(expr, a, then(frame), otherwise(frame))
        return then(frame) if a else otherwise(frame)

    return run


def _can_choose_later(expr: tree.Conditional) -> bool:
    return arithmetic.is_number(expr.type) and is_pure(expr.then) and is_pure(expr.otherwise)


def _builtin(c: Compiler, expr: tree.BuiltinCall) -> Run:
    if expr.failure is not None:
        return c.fail(Failure(expr.loc, expr.failure.decode(errors="replace")))
    if expr.name == SIZE_TEST:
        return lambda frame: 0
    apply, machine = builtins.operation(expr), c.machine
    reason, approximate = (
        f"the built-in '{expr.name}' is not constant",
        builtins.is_approximate(expr.name),
    )
    if apply is None or (approximate and c.function is None and not machine.start_up):
        return c.fail(Failure(expr.loc, reason))
    args = [c.value(arg) for arg in expr.args]
    c.nodes += 16 + 3 * operators.cost(expr.args[0].type)

    def run(frame: Storage) -> Value:
        if approximate and not machine.start_up:
            raise Failure(expr.loc, reason)
        return apply(*[arg(frame) for arg in args])

    return run


def _vector(c: Compiler, expr: tree.VectorLiteral) -> Run:
    assert isinstance(expr.type, Vector)
    parts, count = [c.value(part) for part in expr.parts], expr.type.lanes

    def run(frame: Storage) -> Value:
        lanes: list[Value] = []
        for part in parts:
            value = part(frame)
            lanes += value if value.__class__ is tuple else (value,)
        return tuple(lanes * (count // len(lanes)))

    return run


def _lanes(c: Compiler, expr: tree.Swizzle | tree.Lane) -> Run:
    vector, lanes = c.value(expr.vector), places.chosen_lanes(c, expr)
    return lambda frame: memory.pick(vector(frame), lanes(frame), expr.loc)


def _statement_expr(c: Compiler, expr: tree.StatementExpr) -> Run:
    body = c.statements(expr.body, expr)
    return body if expr.value is None else places.after(body, c.value(expr.value))


def _new(c: Compiler, expr: tree.New) -> Run:
    """Placement new is constant on an object of the same type: [expr.const], as of C++26."""
    pointer, t, loc = expr.place, expr.value.type, expr.loc
    while isinstance(pointer, tree.Convert) and isinstance(pointer.operand.type, Pointer):
        pointer = pointer.operand
    if not (isinstance(pointer.type, Pointer) and pointer.type.target.bare is t.bare):
        return c.fail(Failure(loc, "placement new over another type is not a constant expression"))
    if isinstance(pointer, tree.AddressOf):
        locate = places.assigned_place(c, pointer.object)
    else:
        locate = c.place(tree.Deref(loc, t, tree.LVALUE, pointer))
    init = c.init(t, expr.value)

    def run(frame: Storage) -> Value:
        place = node, slot = locate(frame)
        memory.check_writable(node, loc)
        memory.copy_into(node, slot, None)
        init(frame, node, slot)
        return place

    return run


def _never(reason: str) -> Callable[[Compiler, tree.Expr], Run]:
    return lambda c, expr: c.fail(Failure(expr.loc, reason))


RULES: dict[type, Callable[[Compiler, Any], Run]] = {
    tree.Literal: lambda c, expr: _constant(expr.value),
    tree.Symbol: _symbol,
    tree.Zero: lambda c, expr: _constant(memory.zero_of(expr.type)),
    tree.Uninitialized: _never("this value is not initialised"),
    tree.EntityRef: lambda c, expr: _constant(expr.entity),
    tree.Swizzle: _lanes,
    tree.Lane: _lanes,
    tree.Load: _load,
    tree.AddressOf: _address,
    tree.Decay: _decay,
    tree.Convert: _convert,
    tree.PointerCast: _pointer_cast,
    tree.BitCast: _bit_cast,
    tree.Unary: _unary,
    tree.Binary: _binary,
    tree.Step: places.step,
    tree.Conditional: _conditional,
    tree.Comma: lambda c, expr: places.after(c.effect(expr.left), c.value(expr.right)),
    tree.Call: calls.call,
    tree.BuiltinCall: _builtin,
    tree.VectorLiteral: _vector,
    tree.StatementExpr: _statement_expr,
    tree.New: _new,
    tree.Unavailable: lambda c, e: c.fail(Failure(e.loc, e.message, e.way_out)),
}
