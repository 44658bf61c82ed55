"""NVIDIA loses a negation in the minimum or the maximum of three signed integers.

    min(min(-a, b), c)                  min(min(-a | CXX2CL_ZERO, b), c)

Its assembler makes one instruction of the two, which cannot negate. On NVIDIA the macro is a zero
that no compiler knows; unlike a sum, `|` cannot cancel out. The optimiser finds a minimum in any
choice by a comparison, and a negation in `a * -2`, `a / -4`, `~(a - 1)` or `i - (i + a)`. So this
hides each change of sign that goes into an operand, wherever in the module it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Final

from cxx2cl.drivers.integer_flows import Flows, Value, is_literal, operands_of
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import BOOL, INT, Type, integer_in
from cxx2cl.ir.walk import Node, children, rewrite, variables_in, walk
from cxx2cl.opencl.reserved import OPAQUE_ZERO

_ORDERINGS: Final = ("<", "<=", ">", ">=")
_EXTREMES: Final = ("min", "max", "clamp")
_SIGNS: Final = ("-", "~", "*", "/", "^")  # the operators that can change a sign
_SIGNED_PARTS: Final = frozenset((ir.Symbol, ir.Unary, ir.Binary, ir.Assign, ir.Step))
_MOST_STEPS: Final = 500_000


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    calls = [e for _, e in index.everywhere(module, ir.Builtin) if _is_extreme(e)]
    choices = [e for function in module.functions for e in _choices(function, index)]
    if not calls and not choices:
        return
    flows = Flows(module, index)
    compared = [side for e in choices for side in (e.left, e.right)]
    # A loop's count is a minimum or a maximum too.
    bounds = [loop.condition for _, loop in index.everywhere(module, ir.Loop)]
    ends = [side for e in bounds if type(e) is ir.Binary for side in (e.left, e.right)]
    feeding = flows.computing([*_arguments(calls), *compared, *ends])
    tested = {v for v in flows.copied_to(_tested(module, index)) if type(v) is ir.Variable}
    reversals = _reversals(feeding, flows, tested)
    if not reversals:
        return
    chained = _chained(calls, [*compared, *ends], reversals, flows)
    negations = reversals & flows.computing([*_arguments(chained), *compared])
    for function in module.functions if negations else ():
        if function.body is not None and not negations.isdisjoint(walk(function.body)):
            rewrite(function.body, lambda node: _hidden(node) if node in negations else node)
            index.forget(function)


def _chained(
    calls: list[ir.Builtin], compared: list[ir.Expr], reversals: set[Value], flows: Flows
) -> list[ir.Builtin]:
    """The calls of each kind that has a chain. A change of sign turns one kind into the other."""
    if not flows.computing(reversals).isdisjoint(calls):
        return calls
    chained = []
    for other in ("min", "max"):
        alike = [e for e in calls if e.name != other]
        if not flows.computing([*_arguments(alike), *compared]).isdisjoint(alike):
            chained += alike
    return chained


def _arguments(calls: list[ir.Builtin]) -> list[ir.Expr]:
    return [argument for call in calls for argument in call.args]


def _tested(module: ir.Module, index: Index) -> Iterator[ir.Expr]:
    """What a branch may show to be one constant, as `if (!a)` does."""
    for _, e in index.everywhere(module, ir.Binary):
        if e.op in ("==", "!=") and (is_literal(e.left) or is_literal(e.right)):
            yield from (e.left, e.right)
    yield from (e.operand for _, e in index.everywhere(module, ir.Cast) if e.type is BOOL)
    yield from (s.value for _, s in index.everywhere(module, ir.Switch))


def _reversals(feeding: set[Value], flows: Flows, tested: set[ir.Variable]) -> set[Value]:
    """Each answer may search the whole module, so in a huge one the operator alone decides."""
    limit, found = flows.steps + _MOST_STEPS, set()
    for e in feeding:
        if _reverses(e, flows, tested):
            found.add(e)
        if flows.steps > limit:
            return set(filter(_may_reverse, feeding))
    return found


def _may_reverse(e: Value) -> bool:
    operates = isinstance(e, (ir.Unary, ir.Binary, ir.Assign)) and e.op.removesuffix("=") in _SIGNS
    return operates and not all(map(is_literal, operands_of(e)))


def _reverses(e: Value, flows: Flows, tested: set[ir.Variable]) -> bool:
    """Whether `e` changes a sign, and the optimiser may find that it adds nothing unknown."""
    operands = operands_of(e)
    if type(e) is ir.Unary:
        return e.op in "-~" and bool(operands) and not flows.is_fixed(e.operand)
    if not isinstance(e, (ir.Binary, ir.Assign)) or len(operands) < 2:
        return False
    left, right = operands
    op = e.op.removesuffix("=")
    if op == "-":
        if flows.is_fixed(right):
            return False
        known = bool(flows.constants(left)) or not tested.isdisjoint(flows.copied_to([left]))
        return known or _may_cancel(left, right, flows)
    either = [(left, right), (right, left)]
    pairs = either if op in ("*", "^") else either[:1] if op == "/" else []
    return any(_may_be_negative(sign, flows) and not flows.is_fixed(x) for x, sign in pairs)


def _may_be_negative(e: ir.Expr, flows: Flows) -> bool:
    """Whether the optimiser may find that `e` is a negative constant."""
    numbers = flows.constants(e)
    if None not in numbers:
        return any(n is not None and (n < 0 or (-n % 2**32).bit_count() == 1) for n in numbers)
    parts: list[Any] = [part for part in flows.computing([e]) if type(part) in _SIGNED_PARTS]
    return any(type(part) is ir.Symbol or part.op[0] in "-~" for part in parts)


def _may_cancel(left: ir.Expr, right: ir.Expr, flows: Flows) -> bool:
    """Whether one side is computed from something that the other has too."""
    first, second = flows.computing([left]), flows.computing([right])
    shares = not first.isdisjoint(second) or not _builtins(first).isdisjoint(_builtins(second))
    return shares and any(map(operands_of, chain(first, second)))


def _builtins(values: set[Value]) -> set[str]:
    return {e.name for e in values if type(e) is ir.Builtin}


def _hidden(e: ir.Unary | ir.Binary | ir.Assign) -> ir.Expr:
    t = e.value.type if type(e) is ir.Assign else e.type
    zero: ir.Expr = ir.Symbol(e.loc, INT, OPAQUE_ZERO)
    for wider in (integer_in(t), t):
        zero = zero if zero.type is wider or wider is None else ir.Cast(e.loc, wider, zero)
    if type(e) is ir.Assign:
        e.value = ir.Binary(e.loc, t, "-", e.value, zero)
        return e
    return ir.Binary(e.loc, t, "|", e, zero)


def _is_signed(t: Type) -> bool:
    return (scalar := integer_in(t)) is not None and scalar.kind == "signed"


def _is_extreme(e: ir.Builtin) -> bool:
    return e.name in _EXTREMES and _is_signed(e.type)


def _choices(function: ir.Function, index: Index) -> list[ir.Binary]:
    """The comparisons of two signed variables that may choose one of the two."""
    found = [
        e
        for e in index.of(function, ir.Binary)
        if e.op in _ORDERINGS
        and _is_signed(e.left.type)
        and not (is_literal(e.left) or is_literal(e.right))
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
    return {variable for root in roots for variable in variables_in(root)}
