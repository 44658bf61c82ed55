"""NVIDIA does not copy a struct that is passed by value to a function that only reads it.

    _p_Complex_multiply(&z, z);         Complex copy = z;
                                        _p_Complex_multiply(&z, copy);

A function that changes the original through another argument would see its own writes.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.drivers.struct_temporaries import StructTemporaries
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.effects import exposed_variables, private_writers
from cxx2cl.ir.places import origin
from cxx2cl.ir.types import Pointer, Struct, holds

_REASON: Final = "NVIDIA would not copy this argument, which the call may change."


def run(module: ir.Module, context: Context) -> None:
    index = context.index
    passed: dict[ir.Function, list[tuple[ir.Expr, ir.Call]]] = {}
    for function, call in index.everywhere(module, ir.Call):
        for argument in call.args:
            if type(argument.type) is Struct:
                passed.setdefault(function, []).append((argument, call))
    writers = private_writers(module, index) if passed else set()
    temporaries = StructTemporaries(index, _REASON)
    for function, structs in passed.items():
        exposed = exposed_variables(function, index)
        aliased = {e for e, c in structs if c.function in writers and _may_change(e, c, exposed)}
        if aliased:
            temporaries.copy_arguments(function, aliased)


def _may_change(argument: ir.Expr, call: ir.Call, exposed: set[ir.Variable]) -> bool:
    home = origin(argument)
    if home is None or home.space != "private":
        return False
    if type(home) is ir.Variable and home not in exposed:
        return False
    return any(_may_reach(other, home) for other in call.args)


def _may_reach(e: ir.Expr, home: ir.Variable | Pointer) -> bool:
    """By a pointer of any space, since a tagged pointer is spelled as a global one."""
    if type(e) is ir.AddressOf and type(home) is ir.Variable:
        other = origin(e.object)
        if type(other) is ir.Variable and other is not home:
            return holds(e.object.type, Pointer)
    return holds(e.type, Pointer)
