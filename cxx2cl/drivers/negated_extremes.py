"""NVIDIA loses a negation in the minimum or the maximum of three signed integers.

    min(min(-a, b), c)                  min(min(CXX2CL_ZERO - a, b), c)

Its assembler makes one instruction of the two, which cannot negate. On NVIDIA the macro is a zero
that no compiler knows. The optimiser finds a minimum in any choice by a comparison, and a negation
in `z - a` or `a * s` once it knows `z` or `s`. So this follows integers through the whole module.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Final

from cxx2cl.drivers.integer_flows import (
    Flows,
    Value,
    integer_in,
    is_literal,
    number_in,
    operands_of,
)
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.types import INT, Type
from cxx2cl.ir.walk import Node, children, rewrite, walk
from cxx2cl.opencl.reserved import OPAQUE_ZERO

_ORDERINGS: Final = ("<", "<=", ">", ">=")
_EXTREMES: Final = ("min", "max", "clamp")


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
    operands = list(compared)
    for other in ("min", "max"):
        alike = [e for e in calls if e.name != other]
        arguments = [argument for e in alike for argument in e.args]
        if alike and not flows.copied_to([*arguments, *compared, *ends]).isdisjoint(alike):
            operands += arguments
    negations = {e for e in flows.computing(operands) if _is_negation(flows, e)}
    negations |= {e for e in flows.copied_to(operands) if _may_become_negation(flows, e)}
    for function in module.functions if negations else ():
        if function.body is not None and not negations.isdisjoint(walk(function.body)):
            rewrite(function.body, lambda node: _hidden(node) if node in negations else node)
            index.forget(function)


def _is_negation(flows: Flows, e: Value) -> bool:
    """`-x`, `0 - x` or `~x + 1`."""
    operands = operands_of(e)
    if type(e) is ir.Unary:
        return e.op == "-" and bool(operands) and not flows.is_fixed(e.operand)
    if type(e) is not ir.Binary or len(operands) < 2:
        return False
    if e.op == "+":
        return any(type(side) is ir.Unary and side.op == "~" for side in operands)
    return e.op == "-" and number_in(e.left) == 0 and not flows.is_fixed(e.right)


def _may_become_negation(flows: Flows, e: Value) -> bool:
    if not isinstance(e, (ir.Binary, ir.Assign)) or len(operands := operands_of(e)) < 2:
        return False
    left, right = operands
    op = e.op.removesuffix("=")
    if op == "-":
        return flows.may_be(left, 0) and not flows.is_fixed(right)
    pairs = [(left, right), (right, left)] if op == "*" else [(left, right)] * (op == "/")
    return any(flows.may_be(sign, -1) and not flows.is_fixed(x) for x, sign in pairs)


def _hidden(e: ir.Unary | ir.Binary | ir.Assign) -> ir.Expr:
    t = e.value.type if type(e) is ir.Assign else e.type
    zero: ir.Expr = ir.Symbol(e.loc, INT, OPAQUE_ZERO)
    for wider in (integer_in(t), t):
        zero = zero if zero.type is wider or wider is None else ir.Cast(e.loc, wider, zero)
    if type(e) is ir.Unary and e.op == "-":
        return ir.Binary(e.loc, t, "-", zero, e.operand)
    if type(e) is ir.Assign:
        e.value = ir.Binary(e.loc, t, "-", e.value, zero)
        return e
    if type(e) is ir.Binary and e.op == "-":
        left = zero if number_in(e.left) == 0 else ir.Binary(e.loc, t, "+", zero, e.left)
        return ir.Binary(e.loc, t, "-", left, e.right)
    return ir.Binary(e.loc, t, "+", zero, e)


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
    return {e.variable for root in roots for e in walk(root) if type(e) is ir.Var}
