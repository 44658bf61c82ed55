"""Finds the structs that are passed by value to a function that may change the original.

    _p_Complex_multiply(&z, z);

NVIDIA makes no copy for a parameter that is only read, so the function would see its own writes.
"""

from __future__ import annotations

from cxx2cl.emit.survey import Body, Survey
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.places import origin
from cxx2cl.ir.types import Array, Pointer, Struct, Type


def aliased_arguments(survey: Survey) -> dict[ir.Expr, ir.Function]:
    """Each with the function that passes it."""
    writers: set[ir.Function] = set()
    found = {}
    for function, body in survey.bodies.items():  # callees come first
        if body.writes_private or function.body is None or not writers.isdisjoint(body.mentions):
            writers.add(function)
        for call in body.calls_with_structs:
            for argument in call.args if call.function in writers else ():
                if type(argument.type) is Struct and _may_change(argument, call, body):
                    found[argument] = function
    return found


def _may_change(argument: ir.Expr, call: ir.Call, body: Body) -> bool:
    home = origin(argument)
    if home is None or home.space != "private":
        return False
    if type(home) is ir.Variable and home not in body.exposed:
        return False
    return any(_may_reach(other, home) for other in call.args)


def _may_reach(e: ir.Expr, home: ir.Variable | Pointer) -> bool:
    if type(e) is ir.AddressOf and type(home) is ir.Variable:
        other = origin(e.object)
        if type(other) is ir.Variable and other is not home:
            return _holds_pointer(e.object.type)
    return _holds_pointer(e.type)


def _holds_pointer(t: Type) -> bool:
    """Of any space, since a tagged pointer is spelled as a global one."""
    if type(t) is Struct:
        return any(_holds_pointer(field.type) for field in t.fields)
    return _holds_pointer(t.element) if type(t) is Array else type(t) is Pointer
