"""Closures for statements. Each gives None to go on, or the jump that leaves it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from cxx2cl.consteval import calls, places
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Storage, is_compound
from cxx2cl.consteval.symbolic import known
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed.types import VOID, Reference

if TYPE_CHECKING:
    from cxx2cl.consteval.compiler import Compiler, Run

_BREAK: Final = "break"
_CONTINUE: Final = "continue"
_RETURN: Final = "return"


def _statement(c: Compiler, statement: tree.Stmt) -> Run:
    return _RULES[type(statement)](c, statement)


def sequence(
    c: Compiler, body: list[tree.Stmt], loc: Location, first: list[Run], extra_cost: int
) -> Run:
    """Runs `first` and then `body`. It pays for every node that no inner block pays for."""
    before, machine = c.nodes, c.machine
    steps = first + [_statement(c, statement) for statement in body]
    cost, c.nodes = c.nodes - before + len(steps) + extra_cost, before

    def run(frame: Storage) -> str | None:
        machine.steps_left -= cost
        if machine.steps_left < 0:
            machine.out_of_steps(loc)
        for step in steps:
            jump: str | None = step(frame)
            if jump:
                return jump
        return None

    return run


def enclosed(c: Compiler, body: list[tree.Stmt], loc: Location) -> Run:
    """Statements inside an expression, which nothing may leave by a jump."""
    steps = sequence(c, body, loc, [], 1)

    def run(frame: Storage) -> None:
        if jump := steps(frame):
            raise Failure(loc, f"'{jump}' out of a statement expression is not constant")

    return run


def _block(c: Compiler, block: tree.Block) -> Run:
    return sequence(c, block.body, block.loc, [], 1)


def _declare(c: Compiler, statement: tree.Declare) -> Run:
    variable, loc = statement.variable, statement.loc
    slot = c.declare(variable)
    if variable.type.space == "local":
        return c.fail(Failure(loc, f"the __local variable '{variable.name}' is not constant"))
    if failure := calls.needs_destructor(variable.type, loc):
        return c.fail(failure)
    init = c.init(variable.type, statement.value)

    def as_result(frame: Storage) -> None:
        place = frame.items[slot] = frame.items[calls.RESULT]
        init(frame, *place)

    def run(frame: Storage) -> None:
        frame.items[slot] = None
        init(frame, frame, slot)

    in_result = places.is_alias(variable) and not isinstance(variable.type, Reference)
    return as_result if in_result else run


def _evaluate(c: Compiler, statement: tree.Evaluate) -> Run:
    effect = c.effect(statement.value)

    def run(frame: Storage) -> None:
        effect(frame)

    return run


def _if(c: Compiler, statement: tree.If) -> Run:
    test, then = c.value(statement.condition), _block(c, statement.then)
    if statement.otherwise is None:
        return lambda frame: then(frame) if test(frame) else None
    otherwise = _block(c, statement.otherwise)
    return lambda frame: then(frame) if test(frame) else otherwise(frame)


def _loop(c: Compiler, loop: tree.Loop) -> Run:
    start = [_statement(c, statement) for statement in loop.init]
    before = c.nodes
    declare = loop.declared and _declare(c, loop.declared)
    test = c.value(loop.condition) if loop.condition else lambda frame: True
    if declare:
        test = places.after(declare, test)
    advance = loop.step and c.effect(loop.step)
    body = sequence(c, loop.body.body, loop.loc, [], c.nodes - before + 3)
    test_first, machine = loop.kind != "do", c.machine

    def run(frame: Storage) -> str | None:
        for statement in start:
            statement(frame)
        if test_first and not test(frame):
            return None
        for _ in range(machine.limits.constexpr_loop):
            jump = body(frame)
            if jump and jump is not _CONTINUE:
                return None if jump is _BREAK else _RETURN
            if advance:
                advance(frame)
            if not test(frame):
                return None
        machine.too_many_turns(loop.loc)

    return run


def _has_case(statements: list[tree.Stmt]) -> bool:
    for statement in statements:
        blocks: list[tree.Block | None] = []
        if isinstance(statement, tree.Case):
            return True
        if isinstance(statement, tree.Block):
            blocks = [statement]
        elif isinstance(statement, tree.If):
            blocks = [statement.then, statement.otherwise]
        elif isinstance(statement, tree.Loop):
            blocks = [statement.body]
        for block in blocks:
            if block and _has_case(block.body):
                return True
    return False


def _switch(c: Compiler, switch: tree.Switch) -> Run:
    value = c.value(switch.value)
    groups: list[list[tree.Stmt]] = [[]]  # what precedes the first label, then what follows each
    starts: dict[int | float | None, int] = {}
    symbolic: list[Run] = []
    for statement in switch.body.body:
        if not isinstance(statement, tree.Case):
            groups[-1].append(statement)
            continue
        label = statement.value
        if label is None or isinstance(label, tree.Literal):
            starts[label.value if label else None] = len(groups)
        else:
            symbolic.append(c.value(label))
        groups.append([])
    if any(_has_case(group) for group in groups):
        return c.fail(Failure(switch.loc, "a case label inside a nested block is not constant"))
    steps = [sequence(c, group, switch.loc, [], 1) for group in groups]
    default = starts.get(None, len(steps))

    def run(frame: Storage) -> str | None:
        for label in symbolic:
            known(label(frame))
        for index in range(starts.get(known(value(frame)), default), len(steps)):
            jump: str | None = steps[index](frame)
            if jump:
                return None if jump is _BREAK else jump
        return None

    return run


def _return(c: Compiler, statement: tree.Return) -> Run:
    value = statement.value
    if value is None or c.function is None or (statement.elided and is_compound(value.type)):
        return lambda frame: _RETURN
    t = c.function.type.result
    if t.bare is VOID:
        return places.after(c.effect(value), lambda frame: _RETURN)
    init, in_place = c.init(t, value), is_compound(t)

    def run(frame: Storage) -> str:
        if in_place:
            init(frame, *frame.items[calls.RESULT])
        else:
            init(frame, frame, calls.RESULT)
        return _RETURN

    return run


def _gives(jump: str | None) -> Callable[[Compiler, tree.Stmt], Run]:
    return lambda c, statement: lambda frame: jump


def _never(what: str) -> Callable[[Compiler, tree.Stmt], Run]:
    return lambda c, statement: c.fail(Failure(statement.loc, f"{what} is not constant"))


_RULES: dict[type, Callable[[Compiler, Any], Run]] = {
    tree.Block: _block,
    tree.Declare: _declare,
    tree.Evaluate: _evaluate,
    tree.If: _if,
    tree.Loop: _loop,
    tree.Switch: _switch,
    tree.Return: _return,
    tree.Break: _gives(_BREAK),
    tree.Continue: _gives(_CONTINUE),
    tree.Label: _gives(None),
    tree.Pragma: _gives(None),
    tree.Case: _never("a case label inside an expression"),
    tree.Goto: _never("'goto'"),
    tree.Once: _never("a static variable's initialiser"),
    tree.Asm: _never("'asm'"),
}
