"""Mesa 25 crashes where one branch gives an int a widened char, and another gives it a constant.

    c < 'a' ? 'a' : c                   c < 'a' ? 'a' : convert_int(c)

It widens after the branches have met, and cuts the constant to 16 bits where the char has 8. On
Mesa a macro makes `convert_int` add a zero that no compiler knows.
"""

from __future__ import annotations

from cxx2cl.drivers.integer_flows import Flows, Value, is_literal
from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import CHAR, INT, arithmetic, integer_in
from cxx2cl.ir.walk import Node, rewrite
from cxx2cl.support.reach import reached_from


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    for function in module.functions:
        if function.body and any(map(_is_promoted, index.of(function, ir.Conditional))):
            rewrite(function.body, _with_promotions)
            index.forget(function)
    widenings = {e: function for function, e in index.everywhere(module, ir.Cast) if _widens(e)}
    if not widenings:
        return
    flows = Flows(module, index)
    choices = [e for _, e in index.everywhere(module, ir.Conditional) if integer_in(e.type)]
    found: set[ir.Cast] = set()
    for join in (*choices, *flows.joins()):
        values = reached_from([join], lambda value: [] if _widens(value) else flows.copied(value))
        chars = [e for e in values if type(e) is ir.Cast and e in widenings]
        if chars and any(_may_be_constant(e, flows) for e in values):
            found.update(chars)

    def change(node: Node) -> Node:
        if type(node) is not ir.Cast or node not in found:
            return node
        return make.convert(ir.Builtin(node.loc, INT, "convert_int", [node.operand]), node.type)

    for function in dict.fromkeys(widenings[e] for e in found):
        assert function.body is not None
        rewrite(function.body, change)
        index.forget(function)


def _may_be_constant(e: Value, flows: Flows) -> bool:
    """A widened char is one too, if it is read from where a constant was put."""
    if type(e) is ir.Cast and _widens(e):
        return bool(flows.constants(e.operand))
    return isinstance(e, ir.Expr) and flows.may_fold(e)


def _is_promoted(e: ir.Conditional) -> bool:
    """C makes ints of the arms, though the IR does not."""
    return arithmetic(e.type) is CHAR and not (is_literal(e.then) and is_literal(e.otherwise))


def _with_promotions(node: Node) -> Node:
    if type(node) is not ir.Conditional or not _is_promoted(node):
        return node
    arms = [make.convert(arm, INT) for arm in (node.then, node.otherwise)]
    return make.convert(ir.Conditional(node.loc, INT, node.condition, *arms), node.type)


def _widens(e: Value) -> bool:
    if type(e) is not ir.Cast or arithmetic(e.operand.type) is not CHAR or is_literal(e):
        return False
    wide = arithmetic(e.type)
    return wide is not None and wide.kind != "float" and wide.size in (2, 4)
