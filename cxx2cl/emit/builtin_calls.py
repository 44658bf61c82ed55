"""What a call to a built-in asks of its arguments and of the device."""

from __future__ import annotations

from functools import cache

from cxx2cl.ir.nodes import Binary, Builtin, Expr, Var
from cxx2cl.ir.signatures import signature_of
from cxx2cl.ir.types import Pointer
from cxx2cl.opencl.builtins import overloads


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
