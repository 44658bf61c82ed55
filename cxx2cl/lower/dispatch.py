"""What indirect calls are made of: numbers that stand for addresses, and a `switch` over them.

    static int call_int_int(function callee, int x) {
        switch (callee) {
        case function_twice: return twice(x);
        case function_square: return square(x);
        }
        fail "a call through a null or invalid function pointer";
    }

Later passes meet only direct calls.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.walk import copy
from cxx2cl.lower import functions
from cxx2cl.lower.builder import Builder
from cxx2cl.lower.functions import Lowered
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.typed.entities import Function

if TYPE_CHECKING:
    from cxx2cl.lower.unit import Unit

# Makes a case's call from the dispatcher's own arguments. It may emit statements first, and gives
# None if those end the case.
Forward = Callable[[Builder, list[ir.Expr]], ir.Expr | None]


class Numbers:
    """An enum of eight bytes, with a constant for each function or class."""

    def __init__(self, name: str, loc: Location, comment: str) -> None:
        at = Location(loc.site.file, loc.site.line, loc.site.column, None, comment)
        self.type = it.new_type(it.Enum(it.Name(name, display=name), it.ULONG, [], at))
        self._known: dict[Hashable, tuple[it.Name, int]] = {}

    def __contains__(self, entity: Hashable) -> bool:
        return entity in self._known

    def add(self, entity: Hashable, name: it.Name, number: int) -> None:
        self._known[entity] = name, number
        self.type.constants.append((name, number))

    def of(self, loc: Location, entity: Hashable) -> ir.Expr:
        name, number = self._known[entity]
        return ir.Literal(loc, self.type, number, None, name)


class Dispatcher:
    """A function with the signature of `prototype`, which calls what a number stands for.

    Its maker may add parameters, and must set `selector`. It has no body until lowering ends.
    """

    selector: ir.Expr

    def __init__(self, unit: Unit, prototype: Function, name: it.Name, cause: bytes) -> None:
        self._b, self.lowered = functions.declare(unit, prototype, "helper")
        self.function = made = self.lowered.function
        made.name, made.dispatcher, made.attributes = name, True, []
        made.comment, made.variadic = None, False
        self._forwarded = list(made.params)
        self._cause = cause
        self.exhaustive = False  # no other number can arrive, so it need not fail
        self.prologue: list[ir.Stmt] = []
        self._cases: list[tuple[list[ir.Expr], list[ir.Stmt]]] = []
        unit.dispatchers.append(self)
        unit.in_order = False

    def add(self, number: ir.Expr, forward: Forward) -> list[ir.Expr]:
        """A new case. Numbers that are appended to the result share it."""
        b, loc = self._b, number.loc
        args = [make.var(loc, param) for param in self._forwarded]
        statements, call = b.apart(lambda: forward(b, args))
        if call is not None and self.function.result is it.VOID:
            statements += [ir.Evaluate(loc, call), ir.Return(loc, None)]
        elif call is not None:
            statements.append(ir.Return(loc, make.convert(call, self.function.result)))
        self._cases.append(([number], statements))
        return self._cases[-1][0]

    def call(self, callee: Lowered, args: list[ir.Expr]) -> ir.Expr:
        """For a Forward. A parameter with no name takes the callee's."""
        for own, theirs in zip(self._forwarded, callee.function.params, strict=False):
            if own.name == ir.NAMELESS:
                own.name = theirs.name
        return self._b.call(self.function.loc, callee, args)

    def close(self) -> None:
        made, loc = self.function, self.function.loc
        fail = ir.Fail(NOWHERE, self._cause)  # so the message names the caller's line
        made.kind = "named" if len(self._cases) > 1 else "implicit"
        made.body = ir.Block(
            loc, self.prologue + (self._body(loc, fail) if self._cases else [fail])
        )

    def _body(self, loc: Location, fail: ir.Stmt) -> list[ir.Stmt]:
        numbers, statements = self._cases[0]
        if len(self._cases) == 1 and self.exhaustive:
            return statements
        if len(self._cases) == len(numbers) == 1:
            test = make.binary("!=", copy(self.selector), numbers[0])
            return [ir.If(loc, test, ir.Block(loc, [fail])), *statements]
        body: list[ir.Stmt] = []
        for numbers, statements in self._cases:
            body += [ir.Case(number.loc, number) for number in numbers]
            if self.exhaustive and numbers is self._cases[-1][0]:
                body.append(ir.Case(loc, None))
            declares = any(type(s) is ir.Declare for s in statements)
            body += [ir.Block(numbers[0].loc, statements)] if declares else statements
        switch = ir.Switch(loc, copy(self.selector), ir.Block(loc, body))
        return [switch] if self.exhaustive else [switch, fail]
