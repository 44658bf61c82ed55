"""NVIDIA loses a negation in the minimum or the maximum of three signed integers.

    min(min(-a, b), c)                  min(min(CXX2CL_ZERO - a, b), c)

Its assembler makes one instruction of the two, which cannot negate. On NVIDIA the macro is a zero
that no compiler knows. The optimiser finds a minimum in any choice by a comparison, and a negation
in `z - a` or `a * s` once it knows `z` or `s`. So this follows integers through the whole module.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import exposed_variables
from cxx2cl.ir.index import Index
from cxx2cl.ir.places import space_of
from cxx2cl.ir.types import INT, Array, Scalar, Struct, Type, Vector, arithmetic
from cxx2cl.ir.walk import Node, children, rewrite, walk
from cxx2cl.opencl.reserved import OPAQUE_ZERO
from cxx2cl.support.reach import reached_from

_ORDERINGS: Final = ("<", "<=", ">", ">=")
_EXTREMES: Final = ("min", "max", "clamp")
_ARITHMETIC: Final = ("+", "-", "*", "/", "<<")
_PLACES: Final = (ir.Var, ir.Member, ir.Index, ir.Deref)

# An expression, or what holds values: a variable, a function's result, or a space's memory.
_Value = ir.Expr | ir.Variable | ir.Function | tuple[str | None, int]


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    calls = [e for _, e in index.everywhere(module, ir.Builtin) if _is_extreme(e)]
    choices = [e for function in module.functions for e in _choices(function, index)]
    if not calls and not choices:
        return
    flows = _Flows(module, index)
    compared = [side for e in choices for side in (e.left, e.right)]
    # A loop's count is a minimum or a maximum too.
    bounds = [loop.condition for _, loop in index.everywhere(module, ir.Loop)]
    ends = [side for e in bounds if type(e) is ir.Binary for side in (e.left, e.right)]
    operands = list(compared)
    for other in ("min", "max"):
        alike = [e for e in calls if e.name != other]
        arguments = [argument for e in alike for argument in e.args]
        if alike and not flows.copied_to([*arguments, *compared, *ends]).isdisjoint(alike):
            operands += arguments
    negations = {e for e in flows.computing(operands) if flows.is_negation(e)}
    negations |= {e for e in flows.copied_to(operands) if flows.may_become_negation(e)}
    for function in module.functions if negations else ():
        if function.body is not None and not negations.isdisjoint(walk(function.body)):
            rewrite(function.body, lambda node: _hidden(node) if node in negations else node)
            index.forget(function)


def _hidden(e: ir.Unary | ir.Binary | ir.Assign) -> ir.Expr:
    t = e.value.type if type(e) is ir.Assign else e.type
    zero: ir.Expr = ir.Symbol(e.loc, INT, OPAQUE_ZERO)
    for wider in (_integer(t), t):
        zero = zero if zero.type is wider or wider is None else ir.Cast(e.loc, wider, zero)
    if type(e) is ir.Unary and e.op == "-":
        return ir.Binary(e.loc, t, "-", zero, e.operand)
    if type(e) is ir.Assign:
        e.value = ir.Binary(e.loc, t, "-", e.value, zero)
        return e
    if type(e) is ir.Binary and e.op == "-":
        left = zero if _number(e.left) == 0 else ir.Binary(e.loc, t, "+", zero, e.left)
        return ir.Binary(e.loc, t, "-", left, e.right)
    return ir.Binary(e.loc, t, "+", zero, e)


def _integer(t: Type) -> Scalar | None:
    scalar = t.element if type(t) is Vector else arithmetic(t)
    return scalar if scalar and scalar.kind in ("signed", "unsigned") else None


def _is_signed(t: Type) -> bool:
    return (scalar := _integer(t)) is not None and scalar.kind == "signed"


def _is_extreme(e: ir.Builtin) -> bool:
    return e.name in _EXTREMES and _is_signed(e.type)


def _choices(function: ir.Function, index: Index) -> list[ir.Binary]:
    """The comparisons of two signed variables that may choose one of the two."""
    found = [
        e
        for e in index.of(function, ir.Binary)
        if e.op in _ORDERINGS
        and _is_signed(e.left.type)
        and not (_is_literal(e.left) or _is_literal(e.right))
    ]
    if not found:
        return []
    harmless: set[Node] = set()
    for loop in index.of(function, ir.Loop):
        harmless.update(walk(loop.condition) if loop.condition else ())
    branches: list[ir.If | ir.Conditional] = [
        *index.of(function, ir.If),
        *index.of(function, ir.Conditional),
    ]
    for branch in branches:
        if _mentioned([branch.condition]).isdisjoint(_mentioned(_taken(branch))):
            harmless.update(walk(branch.condition))
    return [e for e in found if e not in harmless]


def _taken(branch: ir.If | ir.Conditional) -> Iterator[Node]:
    """The values that a branch passes on."""
    for arm in children(branch)[1:]:
        for node in walk(arm) if isinstance(arm, ir.Stmt) else ():
            if type(node) is ir.Return or (type(node) is ir.Assign and node.op == "="):
                yield from children(node)[-1:]
            elif type(node) is ir.Call or type(node) is ir.Declare:
                yield from children(node)
        if isinstance(arm, ir.Expr):
            yield arm


def _mentioned(roots: Iterable[Node]) -> set[ir.Variable]:
    return {e.variable for root in roots for e in walk(root) if type(e) is ir.Var}


def _is_literal(e: ir.Expr) -> bool:
    while isinstance(e, (ir.Cast, ir.Unary)):
        e = e.operand
    return type(e) in (ir.Literal, ir.Symbol)


class _Flows:
    """Where each integer comes from, whatever the order of the statements."""

    def __init__(self, module: ir.Module, index: Index) -> None:
        self._given: dict[_Value, list[_Value]] = defaultdict(list)
        self._exposed = {v for f in module.functions for v in exposed_variables(f, index)}
        self._known: dict[_Value, bool] = {}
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

    def copied_to(self, goals: Iterable[_Value]) -> set[_Value]:
        return reached_from(goals, self._copied)

    def computing(self, goals: Iterable[_Value]) -> set[_Value]:
        """Through arithmetic too, whose other operand may turn out to be 0 or 1."""
        return reached_from(goals, lambda value: [*self._copied(value), *_operands(value)])

    def is_negation(self, e: _Value) -> bool:
        """`-x`, `0 - x` or `~x + 1`."""
        operands = _operands(e)
        if type(e) is ir.Unary:
            return e.op == "-" and bool(operands) and not self._is_fixed(e.operand)
        if type(e) is not ir.Binary or len(operands) < 2:
            return False
        if e.op == "+":
            return any(type(side) is ir.Unary and side.op == "~" for side in operands)
        return e.op == "-" and _number(e.left) == 0 and not self._is_fixed(e.right)

    def may_become_negation(self, e: _Value) -> bool:
        if not isinstance(e, (ir.Binary, ir.Assign)) or len(operands := _operands(e)) < 2:
            return False
        left, right = operands
        op = e.op.removesuffix("=")
        if op == "-":
            return self._may_be(left, 0) and not self._is_fixed(right)
        pairs = [(left, right), (right, left)] if op == "*" else [(left, right)] * (op == "/")
        return any(self._may_be(sign, -1) and not self._is_fixed(x) for x, sign in pairs)

    def _is_fixed(self, e: ir.Expr) -> bool:
        """Whether `e` is always one literal, so that it folds and leaves no negation."""
        origins = self._origins(e)
        return all(map(_is_literal, origins)) and len({_number(o) for o in origins}) == 1

    def _may_be(self, e: ir.Expr, number: int) -> bool:
        """Whether the optimiser may find that `e` is `number`."""
        return any(
            _number(origin) in (number, None) if _is_literal(origin) else self._may_fold(origin)
            for origin in self._origins(e)
        )

    def _may_fold(self, e: ir.Expr) -> bool:
        if e not in self._known:
            self._known[e] = False
            self._known[e] = _is_literal(e) or (
                bool(operands := _operands(e))
                and all(any(map(self._may_fold, self._origins(part))) for part in operands)
            )
        return self._known[e]

    def _origins(self, e: ir.Expr) -> list[ir.Expr]:
        """An origin that holds no known value, such as a kernel's parameter, is its own."""
        found = self.copied_to([e])
        origins = [o for o in found if isinstance(o, ir.Expr) and not self._copied(o)]
        open_ended = any(not isinstance(o, ir.Expr) and not self._is_closed(o) for o in found)
        return [*origins, e] if open_ended and type(e) in _PLACES else origins or [e]

    def _is_closed(self, holder: _Value) -> bool:
        return bool(self._given.get(holder)) and type(holder) is not tuple

    def _copied(self, value: _Value) -> list[_Value]:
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
        converts = type(value) is ir.Builtin and value.name.startswith(
            ("convert_", "as_", "select")
        )
        if converts or type(value) in (ir.Cast, ir.Swizzle, ir.VectorLiteral):
            return [e for e in children(value) if isinstance(e, ir.Expr) and _integer(e.type)]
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
            elif scalar := _integer(item.type):
                self._given[variable.space, scalar.size].append(item)

    def _holder(self, place: ir.Expr) -> _Value:
        while type(place) is ir.Swizzle:
            place = place.vector
        if type(place) is ir.Var and place.variable not in self._exposed:
            return place.variable
        scalar = _integer(place.type)
        return space_of(place), scalar.size if scalar else 0


def _operands(value: _Value) -> list[ir.Expr]:
    if isinstance(value, (ir.Unary, ir.Step)) or (
        isinstance(value, (ir.Binary, ir.Assign)) and value.op.removesuffix("=") in _ARITHMETIC
    ):
        return [e for e in children(value) if isinstance(e, ir.Expr) and _integer(e.type)]
    return []


def _number(e: ir.Expr) -> int | None:
    """The value of a literal, or None for a macro's."""
    if type(e) is ir.Cast:
        return _number(e.operand)
    if type(e) is ir.Unary and (inner := _number(e.operand)) is not None:
        return {"-": -inner, "~": ~inner}.get(e.op, inner)
    return int(e.value) if type(e) is ir.Literal else None
