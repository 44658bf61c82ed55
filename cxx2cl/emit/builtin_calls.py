"""What a call to a built-in asks of its arguments and of the device."""

from __future__ import annotations

from functools import cache
from typing import Final

from cxx2cl.ir.nodes import Binary, Builtin, Expr, Var
from cxx2cl.ir.signatures import builtin_name, signature_of
from cxx2cl.ir.types import Pointer
from cxx2cl.opencl.builtin_table import FENCE, HAS_NATIVE_ADD, NATIVE_ADD
from cxx2cl.opencl.builtins import overloads

ATOMIC_MACROS: Final = (FENCE, HAS_NATIVE_ADD, NATIVE_ADD)


def atomic_macro(call: Builtin) -> str:
    """The macro of `atomics.py` that stands for a call to one of `ATOMIC_MACROS`."""
    if call.name == FENCE:
        return "CXX2CL_FENCE"
    first = call.args[0].type
    if isinstance(first, Pointer):
        return f"CXX2CL_ADD_{first.space}_{builtin_name(first.target)}".upper()
    return f"CXX2CL_ADDS_{builtin_name(first)}".upper()


@cache
def deciding(name: str, count: int) -> list[bool]:
    """For each parameter of a call with `count` arguments, whether overloads differ in its type."""
    rivals = [s.params for s in overloads(name) if s.variadic or len(s.params) == count]
    return [len({param.type for param in column}) > 1 for column in zip(*rivals, strict=True)]


def is_size(value: Expr) -> bool:
    """Whether C may see a size_t or the like here, which has 32 bits on some devices."""
    while type(value) is Binary:
        if is_size(value.right):
            return True
        value = value.left
    if type(value) is Builtin:
        return overloads(value.name)[0].result == "size_t"
    return type(value) is Var and value.variable.spelling is not None


def requirement(call: Builtin) -> str | None:
    """The extension or version that this call needs."""
    signature = signature_of(call) if _ever_needs(call.name) else None
    if signature is None or signature.needs is None:
        return None
    spaces = [a.type.space for a in call.args if isinstance(a.type, Pointer)]
    return signature.needs.format(space=spaces[0] if spaces else "")


@cache
def _ever_needs(name: str) -> bool:
    return any(signature.needs for signature in overloads(name))
