"""NVIDIA loses the rest of a struct when its first member is copied from another's.

    hit.point = nearest.point;          Vec copy = nearest.point;
                                        hit.point = copy;

Once it has inlined the calls, it sees two private variables of one type at these addresses. It
takes the copy for one of the whole variable, and drops what the rest of `hit` held.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.drivers.struct_temporaries import StructTemporaries
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.index import Index
from cxx2cl.ir.places import outer, root, space_of
from cxx2cl.ir.types import Struct, size_of
from cxx2cl.ir.walk import Node

_REASON: Final = "NVIDIA miscompiles a direct copy between the first members of two objects."


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    leading = _leading_parameters(module, index)
    temporaries = StructTemporaries(index, _REASON)

    def change(node: Node) -> None:
        if type(node) is ir.Assign and _is_misread(node, leading):
            # A variable that was declared just before has nothing to lose.
            whole = root(node.target)
            if type(whole) is not ir.Var or whole.variable is not temporaries.just_declared():
                node.value = temporaries.through_copy(node.value)
        elif type(node) is ir.Declare and (braces := _misread_braces(node, leading)):
            braces.items[0] = temporaries.through_copy(braces.items[0])

    for function in module.functions:
        assigns = any(_is_misread(e, leading) for e in index.of(function, ir.Assign))
        if assigns or any(_misread_braces(s, leading) for s in index.of(function, ir.Declare)):
            temporaries.visit(function, change)


def _is_misread(e: ir.Assign, leading: set[ir.Variable]) -> bool:
    struct = type(e.target.type) is Struct
    return struct and _may_be_first(e.target) and _may_lead(e.value, leading)


def _misread_braces(s: ir.Declare, leading: set[ir.Variable]) -> ir.Braces | None:
    """Clang clears an object first if three quarters of it are zero. That too is dropped."""
    if type(s.init) is not ir.Braces:
        return None
    inner = s.init
    while type(inner.items[0]) is ir.Braces:
        inner = inner.items[0]
    first = inner.items[0]
    small = type(first.type) is Struct and 4 * first.type.size <= size_of(s.init.type)
    return inner if small and _may_lead(first, leading) else None


def _leading_parameters(module: ir.Module, index: Index) -> set[ir.Variable]:
    """An inlined function that only reads a parameter reads the argument in its place."""
    found: set[ir.Variable] = set()
    for function in reversed(module.functions):
        for call in index.of(function, ir.Call):
            for parameter, argument in zip(call.function.params, call.args, strict=False):
                if type(parameter.type) is Struct and _may_lead(argument, found):
                    found.add(parameter)
    return found


def _may_lead(value: ir.Expr, parameters: set[ir.Variable]) -> bool:
    """Whether `value` may be read straight from the start of a larger private object."""
    if type(value) is ir.Var:
        return value.variable in parameters
    if type(value) is ir.Conditional:
        return _may_lead(value.then, parameters) or _may_lead(value.otherwise, parameters)
    if type(value) is ir.Binary:
        return _may_lead(value.right, parameters)
    if type(value) is ir.Assign:
        return _may_lead(value.target, parameters)
    if type(value) is ir.Cast:
        return _may_lead(value.operand, parameters)
    return _may_be_first(value)


def _may_be_first(place: ir.Expr) -> bool:
    """Whether `place` may lie at the start of a larger private object."""
    if type(place) not in (ir.Member, ir.Index, ir.Deref) or space_of(place) != "private":
        return False
    part: ir.Expr | None = place
    while part is not None:
        if type(part) is ir.Member and part.field.offset:
            return False
        if type(part) is ir.Index and type(part.index) is ir.Literal and part.index.value > 0:
            return False
        part = outer(part)
    return True
