"""Finds the atomic operations whose order can be seen, and puts fences around them."""

from __future__ import annotations

from typing import Final

from cxx2cl.ir import call_graph, make, walk
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.opencl.builtin_table import FENCE
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.reach import reached_from
from cxx2cl.support.record import record, replace

_ORDERS: Final = dict(enumerate(("relaxed", "consume", "acquire", "release", "acq_rel")))
_GIVEN: Final = {"relaxed", "seq_cst"}
_NO_FAMILY: Final = ord("=")


@record
class _Operation:
    call: ir.Call
    relaxed: bool
    family: int  # updates of one family commute


def place_fences(module: ir.Module, context: Context, marks: dict[ir.Function, ir.Builtin]) -> None:
    """`marks` holds each operation of <atomic>, with its call of `cxx2cl_orders`."""
    index = context.index
    operations = {f: _operations(f, marks, context) for f in module.functions}
    ordered: set[ir.Function] = set()
    for root in [f for f in module.functions if f.kernel] + module.exported:
        reached = call_graph.reached([root], index)
        # What another file's code does is not known.
        linked = not root.kernel or any(function.body is None for function in reached)
        if linked or not _commute([op for function in reached for op in operations[function]]):
            ordered |= reached
    for function, mark in marks.items():
        assert function.body is not None
        kept = [s for s in function.body.body if type(s) is not ir.Evaluate or s.value is not mark]
        function.body.body = kept
        index.forget(function)
    fenced: dict[ir.Function, ir.Function] = {}
    for call in [op.call for function in ordered for op in operations[function] if not op.relaxed]:
        if call.function not in fenced:
            fenced[call.function] = _fenced(call.function)
        call.function = fenced[call.function]
    module.functions = [g for f in module.functions for g in (f, fenced.get(f)) if g]
    remove_uncalled(module, index)


def _operations(
    function: ir.Function, marks: dict[ir.Function, ir.Builtin], context: Context
) -> list[_Operation]:
    calls = [call for call in context.index.of(function, ir.Call) if call.function in marks]
    if not calls:
        return []
    dropped = _dropped(function, context.index)
    constants = {
        s.variable: s.init for s in context.index.of(function, ir.Declare) if s.variable.const
    }
    found = []
    for call in calls:
        family, *params = map(make.uncast, marks[call.function].args)
        assert type(family) is ir.Literal
        given = dict(zip(call.function.params, call.args, strict=True))
        orders = {
            _order(given[param.variable], constants) for param in params if type(param) is ir.Var
        }
        for order in sorted(orders - _GIVEN)[:1]:
            context.reporter.report(_refusal(call, order))
        commutes_with = int(family.value) if call in dropped else _NO_FAMILY
        found.append(_Operation(call, orders == {"relaxed"}, commutes_with))
    return found


def _order(argument: ir.Expr, constants: dict[ir.Variable, ir.Expr | None]) -> str:
    """The strongest order serves for one that is not a constant."""
    value = constants.get(argument.variable) if type(argument) is ir.Var else argument
    return _ORDERS.get(int(value.value) if type(value) is ir.Literal else -1, "seq_cst")


def _dropped(function: ir.Function, index: Index) -> set[ir.Expr]:
    """The expressions whose values nothing reads."""
    whole = [s.value for s in index.of(function, ir.Evaluate)]
    whole += [loop.step for loop in index.of(function, ir.Loop) if loop.step]
    return reached_from(whole, _passed_on)


def _passed_on(e: ir.Expr) -> list[ir.Expr]:
    if type(e) is ir.Cast:
        return [e.operand]
    if type(e) is ir.Conditional:
        return [e.then, e.otherwise]
    return [e.left, e.right] if type(e) is ir.Binary and e.op == "," else []


def _commute(operations: list[_Operation]) -> bool:
    """Whether they give the same in any order. Two of different types never share an object."""
    families: dict[it.Type, int] = {}
    return all(
        op.family != _NO_FAMILY and families.setdefault(op.call.type, op.family) == op.family
        for op in operations
    )


def _fenced(function: ir.Function) -> ir.Function:
    made, loc = walk.copy_function(function), function.loc
    made.name = replace(function.name, base=f"{function.name.base}_fenced")
    call = ir.Call(loc, made.result, function, [make.var(loc, param) for param in made.params])
    before, after = (ir.Evaluate(loc, ir.Builtin(loc, it.VOID, FENCE, [])) for _ in range(2))
    body: list[ir.Stmt] = [before, ir.Evaluate(loc, call), after]
    if made.result is not it.VOID:
        result = ir.Variable("result", made.result, loc, const=True)
        body = [before, ir.Declare(loc, result, call), after, ir.Return(loc, make.var(loc, result))]
    made.body = ir.Block(loc, body)
    return made


def _refusal(call: ir.Call, order: str) -> SourceError:
    return SourceError(
        call.loc,
        f"OpenCL C 1.2 has no memory_order_{order}",
        "pass std::memory_order_relaxed if only this value matters; to hand other data over, use "
        "barrier() or a second kernel, or leave the order out, which takes the driver's own fences",
    )
