"""Calls. A frame holds the result, `this`, the parameters, and then the local variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from cxx2cl.consteval.arithmetic import is_number
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Place, Storage, Value
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Class, Function, base_paths
from cxx2cl.typed.types import VOID, Type, class_of, innermost, is_floating

if TYPE_CHECKING:
    from cxx2cl.consteval.compiler import Compiler, Init
    from cxx2cl.consteval.machine import Machine

RESULT: Final = 0  # the value, or for a class the place to build it in
THIS: Final = 1
FIRST_PARAMETER: Final = 2
COST: Final = 12  # in steps
_MOST_REMEMBERED: Final = 100_000


def needs_destructor(t: Type, loc: Location) -> Failure | None:
    cls = class_of(innermost(t))
    if cls is None or cls.destructor is None:
        return None
    return Failure(loc, f"a constant expression cannot run the destructor of '{cls.name}'")


def _not_constexpr(function: Function, loc: Location) -> Failure:
    hint = None if function.loc.file.system else "declare it constexpr"
    return Failure(loc, f"'{function.name}' is not a constexpr function", hint)


def call(c: Compiler, expr: tree.Call | tree.Construct) -> Callable[..., Value]:
    """A closure that takes a frame and, to build a class, its place. It gives the result."""
    if isinstance(expr, tree.Call) and expr.through is not None:
        return _indirect(c, expr, expr.through)
    if isinstance(expr, tree.Call) and expr.virtual:
        from cxx2cl.consteval import virtual_calls

        return virtual_calls.call(c, expr)
    function, loc, machine = expr.function, expr.loc, c.machine
    # A body is compiled once for every evaluation, so inside one this test waits for the call.
    if not function.constexpr and c.function is None and not machine.start_up:
        return c.fail(_not_constexpr(function, loc))
    for t in function.type.params:
        if failure := needs_destructor(t, loc):
            return c.fail(failure)
    steps = arguments(c, expr)
    given = FIRST_PARAMETER + len(function.type.params)
    destination = THIS if isinstance(expr, tree.Construct) else RESULT
    enter = _remembered if function is c.function and _maps_integers(function) else invoke

    def run(frame: Storage, place: Place | None = None) -> Value:
        items: list[Value] = [None] * given
        items[destination] = place
        callee = Storage(items)
        for init, slot in steps:
            init(frame, callee, slot)
        return enter(machine, function, callee, loc)

    return run


def _maps_integers(function: Function) -> bool:
    t = function.type
    plain = function.constexpr and function.this is None and is_number(t.result)
    return plain and all(is_number(p) and not is_floating(p) for p in t.params)


def _remembered(machine: Machine, function: Function, callee: Storage, loc: Location) -> Value:
    """Like g++, do not repeat a recursive call: `fib(80)` would otherwise never end."""
    if machine.start_up:  # where a function may read what is still being built
        return invoke(machine, function, callee, loc)
    key = (function, *callee.items)
    if key not in machine.results:
        result = invoke(machine, function, callee, loc)
        if len(machine.results) >= _MOST_REMEMBERED:
            machine.results.clear()
        machine.results[key] = result
    return machine.results[key]


def invoke(machine: Machine, function: Function, callee: Storage, loc: Location) -> Value:
    """Run `function` in a frame that holds its arguments."""
    if not function.constexpr and not machine.start_up:
        raise _not_constexpr(function, loc)
    items = callee.items
    body = machine.body(function, loc)
    items += [None] * body.locals
    machine.depth += 1
    try:
        if machine.depth > machine.limits.constexpr_depth:
            machine.too_deep(loc)
        if not body.run(callee) and function.type.result.bare is not VOID:
            raise Failure(function.loc, f"'{function.name}' ends without returning a value")
    except Failure as failure:
        failure.calls.append((loc, function))
        raise
    machine.depth -= 1
    return items[RESULT]


def _indirect(c: Compiler, expr: tree.Call, through: tree.Expr) -> Callable[..., Value]:
    pointer = c.value(through)
    calls: dict[Function, Callable[..., Value]] = {}

    def run(frame: Storage, place: Place | None = None) -> Value:
        function = pointer(frame)
        if not isinstance(function, Function):
            raise Failure(expr.loc, "a constant expression cannot call through a null pointer")
        if function.type is not expr.function.type:
            raise Failure(
                expr.loc, f"'{function.name}' is called through a pointer of another type"
            )
        if function not in calls:
            on = expr.object and _as_owner(expr.object, function)
            direct = replace(expr, function=function, object=on, through=None)
            calls[function] = call(c, replace(direct, virtual=function.virtual))
        return calls[function](frame, place)

    return run


def _as_owner(on: tree.Expr, method: Function) -> tree.Expr:
    have, wanted = class_of(on.type), method.parent
    assert have is not None and isinstance(wanted, Class)
    paths = base_paths(have, wanted)
    if len(paths) != 1:
        raise Failure(on.loc, f"a constant expression cannot call '{method.name}' on this object")
    for base in paths[0]:
        on = tree.BaseOf(on.loc, base.decl.type, on.category, on, base)
    return on


def arguments(c: Compiler, expr: tree.Call | tree.Construct) -> list[tuple[Init, int]]:
    """What initialises each slot of the callee's frame, in the order of evaluation."""
    steps: list[tuple[Init, int]] = []
    if isinstance(expr, tree.Call) and expr.object is not None:
        locate = c.place(expr.object)

        def bind(frame: Storage, callee: Storage, slot: int) -> None:
            callee.items[slot] = locate(frame)

        steps.append((bind, THIS))
    params = expr.function.type.params
    for index, arg in enumerate(expr.args):
        if index < len(params):
            steps.append((c.init(params[index], arg), FIRST_PARAMETER + index))
        else:
            steps.append((_discarded(c, arg), RESULT))
    return steps[::-1] if expr.order == "backward" else steps


def _discarded(c: Compiler, arg: tree.Expr) -> Init:
    run = c.effect(arg)
    return lambda frame, callee, slot: run(frame)
