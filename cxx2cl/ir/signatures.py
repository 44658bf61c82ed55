"""Matching the IR's calls to built-ins with their signatures."""

from __future__ import annotations

from functools import cache

from cxx2cl.ir.nodes import Builtin
from cxx2cl.ir.types import Enum, Opaque, Pointer, Scalar, Type, Vector
from cxx2cl.opencl.builtins import Signature, overloads
from cxx2cl.opencl.typenames import TYPE_ALIASES

_Key = tuple[str, bool, str | None]  # a type's name, whether it is pointed to, an image's access


def signature_of(call: Builtin) -> Signature | None:
    """The overload whose parameters have exactly the types of the arguments."""
    signatures = overloads(call.name)
    variadic = signatures and signatures[0].variadic
    args = call.args[: len(signatures[0].params)] if variadic else call.args
    return _by_types(call.name).get(tuple(_key(argument.type) for argument in args))


def builtin_name(type: Type) -> str:
    """The name of a type in a signature; empty if it can be in none."""
    if isinstance(type, Enum):
        return type.underlying.name
    if isinstance(type, Vector):
        return f"{type.element.name}{type.lanes}"
    return type.name if isinstance(type, Scalar | Opaque) else ""


def _key(type: Type) -> _Key:
    if isinstance(type, Pointer):
        return builtin_name(type.target), True, None
    if isinstance(type, Opaque) and type.name.startswith("image"):
        return type.name, False, type.access or "read_only"
    return builtin_name(type), False, None


@cache
def _by_types(name: str) -> dict[tuple[_Key, ...], Signature]:
    return {
        tuple((TYPE_ALIASES.get(p.type, p.type), p.pointer, p.access) for p in s.params): s
        for s in overloads(name)
    }
