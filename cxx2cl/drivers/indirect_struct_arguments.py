"""NVIDIA's compiler can hang on a struct argument that is read straight through a pointer.

    shade(*_p_View_at(&view, i));       Vec copy = *_p_View_at(&view, i);
                                        shade(copy);

It takes a struct outside private memory, in a kernel that also walks a private array with a
pointer.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.drivers.struct_temporaries import StructTemporaries
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.places import root, space_of
from cxx2cl.ir.types import Struct

_REASON: Final = "NVIDIA's compiler can hang if this struct is passed straight from memory."


def run(module: ir.Module, context: Context) -> None:
    temporaries = StructTemporaries(context.index, _REASON)
    for function in module.functions:
        calls = context.index.of(function, ir.Call)
        if arguments := {argument for call in calls for argument in call.args if _hangs(argument)}:
            temporaries.copy_arguments(function, arguments)


def _hangs(argument: ir.Expr) -> bool:
    if type(argument.type) is not Struct or space_of(argument) == "private":
        return False
    whole = root(argument)
    return type(whole) is ir.Deref or (type(whole) is ir.Index and type(whole.index) is ir.Literal)
