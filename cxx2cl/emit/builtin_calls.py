"""What a call to a built-in asks of its arguments and of the device."""

from __future__ import annotations

from functools import cache

from cxx2cl.emit.conversions import arithmetic
from cxx2cl.ir.nodes import Binary, Builtin, Cast, Expr, Var
from cxx2cl.ir.signatures import builtin_name, signature_of
from cxx2cl.ir.types import CHAR, INT, Pointer, Vector, vector_of
from cxx2cl.opencl.builtins import overloads


@cache
def deciding(name: str, count: int) -> list[bool]:
    """For each parameter of a call with `count` arguments, whether overloads differ in its type."""
    rivals = [s.params for s in overloads(name) if s.variadic or len(s.params) == count]
    return [len({param.type for param in column}) > 1 for column in zip(*rivals, strict=True)]


def widened(call: Builtin) -> list[Expr]:
    """The arguments. Oclgrind miscomputes these calls with a scalar beside a vector."""
    vector = call.type
    if not isinstance(vector, Vector):
        return call.args
    if call.name == "ldexp":
        vector = vector_of(INT, vector.lanes)
    elif call.name not in ("min", "max", "clamp") or vector.element.kind == "float":
        return call.args
    return [a if type(a.type) is Vector else Cast(a.loc, vector, a) for a in call.args]


def through_int(call: Builtin) -> bool:
    """NVIDIA sometimes gets `convert_ushort` of a char wrong. Returns whether `call` changed."""
    if not call.name.startswith("convert_ushort") or "_sat" in call.name:
        return False
    (value,) = call.args
    source = value.type
    if (source.element if isinstance(source, Vector) else arithmetic(source)) is not CHAR:
        return False
    wide = vector_of(INT, source.lanes) if isinstance(source, Vector) else INT
    call.args = [Builtin(call.loc, wide, f"convert_{builtin_name(wide)}", [value])]
    return True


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
