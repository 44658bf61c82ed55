"""Folding the calls that lead to recursion.

Recursion needs a stack on a device, and `factorial(5)` need not run there: with constant arguments,
a call to a constexpr function is replaced by its value, and a branch that is never taken is
dropped. What is left goes to `legalize/recursion`.
"""

from __future__ import annotations

from cxx2cl.sema import constants
from cxx2cl.sema.state import FunctionState
from cxx2cl.sema.unit import Unit
from cxx2cl.support.record import fields
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Function, MemberInit
from cxx2cl.typed.types import BOOL


def fold_calls(unit: Unit) -> None:
    if unit.reporter.errors:
        return
    for function in unit.calling_null:  # `if (f) f(x);` with a constant null must cost no failure
        _fold_in(unit, set(), [function.inits, function.body])
    cyclic = _reaching_cycles(unit)
    used = [f for uses in list(unit.uses.values()) for f in uses if isinstance(f, Function)]
    for function in dict.fromkeys(unit.program.kernels + unit.program.functions + used):
        if function.state in cyclic:
            _fold_in(unit, cyclic, [function.inits, function.body])


def _reaching_cycles(unit: Unit) -> set[FunctionState]:
    """Peel off the functions whose callees are all peeled; those that remain reach a cycle."""
    waiting: dict[FunctionState, int] = {}
    callers: dict[FunctionState, list[FunctionState]] = {}
    for caller, uses in unit.uses.items():
        callees = {f.state for f in uses if isinstance(f, Function) and f.state in unit.uses}
        waiting[caller] = len(callees)
        for callee in callees:
            callers.setdefault(callee, []).append(caller)
    peeled = [state for state, count in waiting.items() if not count]
    for state in peeled:
        for caller in callers.get(state, ()):
            waiting[caller] -= 1
            if not waiting[caller]:
                peeled.append(caller)
    return {state for state, count in waiting.items() if count}


def _fold_in(unit: Unit, cyclic: set[FunctionState], node: object) -> object:
    if isinstance(node, (list, tuple)):
        return type(node)([_fold_in(unit, cyclic, item) for item in node])
    if not isinstance(node, (tree.Expr, tree.Stmt, MemberInit)):
        return node
    if isinstance(node, (tree.Call, tree.Construct)) and node.function.state in cyclic:
        foldable = node.function.constexpr and node.category == tree.PRVALUE
        if foldable and (folded := constants.try_fold(unit.top, node)):
            return folded
    for name in fields(node):
        setattr(node, name, _fold_in(unit, cyclic, getattr(node, name)))
    return _pruned(unit, node)


def _pruned(unit: Unit, node: object) -> object:
    """Without what never runs, as the call in `N == 0 ? 1 : f<N / 2>()` does not in `f<0>`."""
    if isinstance(node, (tree.If, tree.Conditional)):
        test = tree.number_in(constants.try_fold(unit.top, node.condition))
        if test is not None and node.condition.type is BOOL and not _has_label(node):
            return (node.then if test else node.otherwise) or tree.Block(node.loc, [])
    elif isinstance(node, tree.Binary) and node.op in ("&&", "||"):
        return constants.try_fold(unit.top, node) or node
    elif isinstance(node, tree.Block):
        end = next((i + 1 for i, s in enumerate(node.body) if _returns(s)), len(node.body))
        if not _has_label(node.body[end:]):
            del node.body[end:]
    return node


def _returns(statement: tree.Stmt) -> bool:
    if isinstance(statement, tree.Block):
        return bool(statement.body) and _returns(statement.body[-1])
    return isinstance(statement, tree.Return)


def _has_label(node: object) -> bool:
    if isinstance(node, (tree.Label, tree.Case)):
        return True
    inner = [getattr(node, name) for name in fields(node)] if isinstance(node, tree.Stmt) else node
    return isinstance(inner, list) and True in [_has_label(item) for item in inner]
