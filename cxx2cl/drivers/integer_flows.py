"""Where each integer of a module comes from, which two rules ask."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.effects import exposed_variables
from cxx2cl.ir.index import Index
from cxx2cl.ir.places import space_of
from cxx2cl.ir.types import INT, Array, Struct, integer_in
from cxx2cl.ir.walk import children, walk
from cxx2cl.support.reach import reached_from

_ARITHMETIC: Final = ("+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^")
# How the names of the built-ins begin whose result may be one of their arguments.
_PASSING_ON: Final = ("convert_", "as_", "select", "min", "max", "clamp")
_CONSTANT_PARTS: Final = (ir.Literal, ir.Symbol, ir.Cast, ir.Unary, ir.Binary, ir.Conditional)
_PLACES: Final = (ir.Var, ir.Member, ir.Index, ir.Deref)

# An expression, or what holds values: a variable, a function's result, or a space's memory.
Value = ir.Expr | ir.Variable | ir.Function | tuple[str | None, int]


class Flows:
    """Where each integer comes from, whatever the order of the statements."""

    def __init__(self, module: ir.Module, index: Index) -> None:
        self.steps = 0  # of all searches so far
        self._given: dict[Value, list[Value]] = defaultdict(list)
        self._exposed = {v for f in module.functions for v in exposed_variables(f, index)}
        self._known: dict[Value, bool] = {}
        self._copied = cache(self._find_copied)
        # What goes into a space's memory may be most of the module, and many searches lead there.
        self._behind: dict[Value, set[Value]] = {}
        for variable in module.constants:
            if variable.init is not None:
                self._initialise(variable, variable.init)
        for _, s in index.everywhere(module, ir.Declare):
            if s.init is not None:
                self._initialise(s.variable, s.init)
        for function, result in index.everywhere(module, ir.Return):
            self._given[function] += [result.value] if result.value else []
        for _, call in index.everywhere(module, ir.Call):
            for parameter, argument in zip(call.function.params, call.args, strict=False):
                self._initialise(parameter, argument)
        for _, assign in index.everywhere(module, ir.Assign):
            self._given[self._holder(assign.target)].append(assign)
        for _, step in index.everywhere(module, ir.Step):
            self._given[self._holder(step.target)].append(step)

    def copied_to(self, goals: Iterable[Value]) -> set[Value]:
        return reached_from(goals, self.copied)

    def computing(self, goals: Iterable[Value]) -> set[Value]:
        """Through arithmetic too, whose other operand may turn out to be 0 or 1."""
        found = reached_from(goals, lambda v: [] if type(v) is tuple else self._inputs(v))
        for memory in [value for value in found if type(value) is tuple]:
            if memory not in self._behind:
                self._behind[memory] = reached_from([memory], self._inputs)
            found |= self._behind[memory]
        self.steps += len(found)
        return found

    def _inputs(self, value: Value) -> list[Value]:
        return [*self._copied(value), *operands_of(value)]

    def is_fixed(self, e: ir.Expr) -> bool:
        """Whether `e` is always one literal, so that it folds and leaves no negation."""
        origins = self._origins(e)
        return all(map(is_literal, origins)) and len({number_in(o) for o in origins}) == 1

    def constants(self, e: ir.Expr) -> set[int | None]:
        """What the optimiser may find `e` to be. None is a number that is not worked out here."""
        return {number_in(origin) for origin in self._origins(e) if self.may_fold(origin)}

    def may_fold(self, e: ir.Expr) -> bool:
        if e not in self._known:
            self._known[e] = False
            self._known[e] = is_literal(e) or (
                bool(operands := operands_of(e))
                and all(any(map(self.may_fold, self._origins(part))) for part in operands)
            )
        return self._known[e]

    def _origins(self, e: ir.Expr) -> list[ir.Expr]:
        """An origin that holds no known value, such as a kernel's parameter, is its own."""
        found = self.copied_to([e])
        origins = [o for o in found if isinstance(o, ir.Expr) and not self.copied(o)]
        open_ended = any(not isinstance(o, ir.Expr) and not self._is_closed(o) for o in found)
        return [*origins, e] if open_ended and type(e) in _PLACES else origins or [e]

    def joins(self) -> Iterator[Value]:
        """The private holders that are given more than one value."""
        for holder, values in list(self._given.items()):
            if len(values) > 1 and (type(holder) is not tuple or holder[0] == "private"):
                yield holder

    def _is_closed(self, holder: Value) -> bool:
        return bool(self._given.get(holder)) and type(holder) is not tuple

    def copied(self, value: Value) -> list[Value]:
        self.steps += 1
        return self._copied(value)

    def _find_copied(self, value: Value) -> list[Value]:
        if not isinstance(value, ir.Expr):
            return self._given.get(value, [])
        if type(value) in _PLACES:
            return [self._holder(value)]
        if type(value) is ir.Call:
            return [value.function]
        if type(value) is ir.Conditional:
            return [value.then, value.otherwise]
        if type(value) is ir.Assign:
            return [value.value] if value.op == "=" else []
        if type(value) is ir.Binary:
            return [value.right] if value.op == "," else []
        passes_on = type(value) is ir.Builtin and value.name.startswith(_PASSING_ON)
        if passes_on or type(value) in (ir.Cast, ir.Swizzle, ir.VectorLiteral):
            return [e for e in children(value) if isinstance(e, ir.Expr) and integer_in(e.type)]
        return []

    def _initialise(self, variable: ir.Variable, value: ir.Expr) -> None:
        if type(value) is not ir.Braces:
            self._given[self._holder(ir.Var(value.loc, variable.type, variable))].append(value)
            return
        t = value.type
        count = t.length if type(t) is Array else len(t.fields) if type(t) is Struct else 0
        if len(value.items) < count:
            self._given[variable.space, 4].append(ir.Literal(value.loc, INT, 0))
        for item in value.items:
            if type(item) is ir.Braces:
                self._initialise(variable, item)
            elif scalar := integer_in(item.type):
                self._given[variable.space, scalar.size].append(item)

    def _holder(self, place: ir.Expr) -> Value:
        while type(place) is ir.Swizzle:
            place = place.vector
        if type(place) is ir.Var and place.variable not in self._exposed:
            return place.variable
        scalar = integer_in(place.type)
        return space_of(place), scalar.size if scalar else 0


def operands_of(value: Value) -> list[ir.Expr]:
    if isinstance(value, (ir.Unary, ir.Step)) or (
        isinstance(value, (ir.Binary, ir.Assign)) and value.op.removesuffix("=") in _ARITHMETIC
    ):
        return [e for e in children(value) if isinstance(e, ir.Expr) and integer_in(e.type)]
    return []


def number_in(e: ir.Expr) -> int | None:
    """The value of a literal, or None for a macro's."""
    if type(e) is ir.Cast:
        return number_in(e.operand)
    if type(e) is ir.Unary and (inner := number_in(e.operand)) is not None:
        return {"-": -inner, "~": ~inner}.get(e.op, inner)
    return int(e.value) if type(e) is ir.Literal else None


def is_literal(e: ir.Expr) -> bool:
    """Or is computed from literals and macros alone."""
    return all(type(part) in _CONSTANT_PARTS for part in walk(e))
