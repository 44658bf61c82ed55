"""Small questions about the body of a function in a cycle, and small changes to it."""

from __future__ import annotations

from collections.abc import Container

from cxx2cl.ir import make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.legalize import control
from cxx2cl.legalize.recursion.flow import Flow
from cxx2cl.support.record import replace


def body_of(function: ir.Function) -> ir.Block:
    assert function.body is not None
    return function.body


def calls_in(function: ir.Function, callees: Container[ir.Function]) -> dict[ir.Stmt, ir.Call]:
    """The statements that are nothing but a call of one of `callees`, or declare its result."""
    found: dict[ir.Stmt, ir.Call] = {}
    for s in control.statements_in([body_of(function)]):
        match s:
            case ir.Declare(init=ir.Call() as call) | ir.Evaluate(value=ir.Call() as call):
                if call.function in callees:
                    found[s] = call
    return found


def is_last(s: ir.Stmt, call: ir.Call, function: ir.Function, flow: Flow) -> bool:
    return call.type is function.result and flow.is_returned(s, call.type)


def rename_labels(body: ir.Block, beside: ir.Block) -> None:
    for label in [s for s in control.statements_in([body]) if type(s) is ir.Label]:
        others = [s for s in control.statements_in([body, beside]) if type(s) is ir.Label]
        others.remove(label)
        old, new = label.name, next(control.label_names(ir.Block(body.loc, [*others]), label.name))
        for s in control.statements_in([body]):
            if isinstance(s, ir.Label | ir.Goto) and s.name == old:
                s.name = new


def bind(function: ir.Function, values: dict[ir.Variable, ir.Expr]) -> None:
    """Write each value in the place of its variable."""

    def change(node: walk.Node) -> walk.Node:
        if type(node) is ir.Var and node.variable in values:
            return walk.copy(values[node.variable], lambda made: replace(made, loc=node.loc))
        return make.deref(node.pointer) if type(node) is ir.Deref else node

    walk.rewrite(body_of(function), change)


def calls_any(root: walk.Node, members: list[ir.Function]) -> bool:
    return any(type(node) is ir.Call and node.function in members for node in walk.walk(root))
