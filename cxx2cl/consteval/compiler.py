"""Turns an initialiser or a function's body into closures that take a frame.

There is one kind of closure for each use of an expression:
- `value` gives a prvalue that is not a class or array, and `place` gives a glvalue;
- `init` initialises the object in a slot, and `effect` discards the result.
A step of the limit is about one node of the tree. Statements pay for their nodes as they run.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn, TypeAlias, TypeVar

from cxx2cl.consteval import calls, objects, places, statements, values
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.machine import Machine
from cxx2cl.consteval.memory import Storage, Value, is_compound
from cxx2cl.support.record import record
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Function, Variable
from cxx2cl.typed.types import Reference, Type

T = TypeVar("T")

Run: TypeAlias = Callable[[Storage], Value]
Init: TypeAlias = Callable[[Storage, Storage, int], object]  # the frame, then the place


@record
class Body:
    run: Run
    locals: int  # the slots that follow the parameters'


class Compiler:
    def __init__(self, machine: Machine, function: Function | None, defaults: bool = False) -> None:
        self.machine = machine
        self.function = function
        self.defaults = defaults  # a kept macro stands for its default
        self.slots: dict[Variable, int] = {}
        self.size = calls.FIRST_PARAMETER
        self.nodes = 0  # compiled so far, and not yet paid for by a statement
        # What is being compiled is sure to run, so a failure need not wait until then.
        self._certain = function is None

    def declare(self, variable: Variable) -> int:
        self.slots[variable] = self.size
        self.size += 1
        return self.size - 1

    def frame(self) -> Storage:
        return Storage([None] * self.size)

    def value(self, expr: tree.Expr) -> Run:
        self.nodes += 1
        return values.RULES[type(expr)](self, expr)

    def place(self, expr: tree.Expr) -> Run:
        self.nodes += 1
        return places.RULES[type(expr)](self, expr)

    def init(self, t: Type, expr: tree.Expr) -> Init:
        """Initialises an object or a reference of type `t`."""
        if is_compound(t) or isinstance(expr, tree.Uninitialized):
            self.nodes += 1
            return objects.RULES[type(expr)](self, expr)
        run = self.place(expr) if isinstance(t, Reference) else self.value(expr)

        def store(frame: Storage, node: Storage, slot: int) -> None:
            node.items[slot] = run(frame)

        return store

    def effect(self, expr: tree.Expr) -> Run:
        if expr.category != tree.PRVALUE:
            return self.place(expr)
        if not is_compound(expr.type):
            return self.value(expr)
        init = self.init(expr.type, expr)
        return lambda frame: init(frame, Storage([None]), 0)

    def statements(self, body: list[tree.Stmt], model: tree.Expr) -> Run:
        """The statements of a statement expression."""
        return self.branch(lambda _: statements.enclosed(self, body, model.loc), model)

    def branch(self, compile: Callable[[tree.Expr], T], expr: tree.Expr) -> T:
        """Compile an expression that may not run."""
        certain, self._certain = self._certain, False
        compiled = compile(expr)
        self._certain = certain
        return compiled

    def fail(self, failure: Failure) -> Callable[..., NoReturn]:
        """A closure of any kind, for something that is never constant."""
        if self._certain:
            raise failure

        def run(*_: object) -> NoReturn:
            raise Failure(failure.loc, failure.reason, failure.help)

        return run


def compile_body(machine: Machine, function: Function, block: tree.Block) -> Body:
    compiler = Compiler(machine, function)
    if function.this is not None:
        compiler.slots[function.this] = calls.THIS
    for parameter in function.params:
        compiler.declare(parameter)
    given = compiler.size
    inits = [objects.member_init(compiler, function, init) for init in function.inits]
    run = statements.sequence(compiler, block.body, block.loc, inits, compiler.nodes + calls.COST)
    return Body(run, compiler.size - given)
