"""NVIDIA confuses the spaces in a returned struct that has pointers to two of them.

    return self;                        Cursor_result result = {self};
                                        return result;

NVIDIA finds a nested private pointer in a result by its last index alone. If the result's own field
of that index is a pointer to another space, it reads through the private one in that space. A
wrapper has no such field, and costs nothing once the call is inlined.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.context import Context
from cxx2cl.ir.types import (
    Array,
    Field,
    Name,
    Pointer,
    Struct,
    Type,
    has_packed_fields,
    new_type,
    parts,
)
from cxx2cl.ir.walk import Node, rewrite

_REASON: Final = "NVIDIA confuses the spaces of this struct's pointers if it is returned bare."
_ANY: Final = range(1 << 62)


def run(module: ir.Module, context: Context) -> None:
    defined = [function for function in module.functions if function.body is not None]
    results = {function.result for function in defined}
    misread = [t for t in results if type(t) is Struct and _is_misread(t)]
    wrappers: dict[Type, Struct] = {t: _wrapper(t) for t in misread}
    wrapped = {function for function in defined if function.result in wrappers}
    for function in wrapped:
        function.result = wrappers[function.result]
    for function in defined if wrapped else ():
        calls = context.index.of(function, ir.Call)
        if function in wrapped or any(call.function in wrapped for call in calls):
            _adapt(function, wrapped)
            context.index.forget(function)


def _wrapper(t: Struct) -> Struct:
    name = Name(f"{t.name.base}_result", t.name.details)
    fields = [Field("value", t, t.loc, 0)]
    return new_type(Struct(name, t.loc, union=False, fields=fields, size=t.size, comment=_REASON))


def _adapt(function: ir.Function, wrapped: set[ir.Function]) -> None:
    def returned(s: ir.Stmt) -> list[ir.Stmt]:
        if type(s) is not ir.Return or s.value is None:
            return [s]
        result = ir.Variable("result", function.result, s.loc, temporary=True)
        declared = ir.Declare(s.loc, result, ir.Braces(s.loc, result.type, [s.value]))
        return [declared, ir.Return(s.loc, ir.Var(s.loc, result.type, result))]

    def change(node: Node) -> Node:
        if type(node) is ir.Call and node.function in wrapped:
            wrapper = node.function.result
            assert type(wrapper) is Struct
            bare, node.type = node.type, wrapper
            return ir.Member(node.loc, bare, node, wrapper.fields[0])
        if type(node) is ir.Evaluate and type(node.value) is ir.Member:
            call = node.value.object
            node.value = call if type(call) is ir.Call and call.function in wrapped else node.value
        if type(node) is ir.Block and function in wrapped:
            node.body = [made for s in node.body for made in returned(s)]
        return node

    assert function.body is not None
    rewrite(function.body, change)


def _is_misread(t: Struct) -> bool:
    others = [
        place
        for place, part in _indexed_parts(t)
        if type(part) is Pointer and part.space != "private"
    ]
    return bool(others) and any(
        max(inner.start, other.start) < min(inner.stop, other.stop)
        for field in t.fields
        for inner in _private_pointers(field.type)
        for other in others
    )


def _private_pointers(t: Type) -> Iterator[range]:
    """The last indices that each private pointer within `t` may have."""
    for place, part in _indexed_parts(t):
        if type(part) is Pointer and part.space == "private":
            yield place
        yield from _private_pointers(part)


def _indexed_parts(t: Type) -> list[tuple[range, Type]]:
    """Each with the indices that the driver may give it: it adds a field for unusual padding."""
    if type(t) is Array:
        return [(range(t.length) if t.bound is None else _ANY, t.element)]
    if type(t) is not Struct:
        return []
    regular = not t.union and not any(map(_has_attributes, parts(t)))
    return [(range(i, i + 1) if regular else _ANY, f.type) for i, f in enumerate(t.fields)]


def _has_attributes(t: Type) -> bool:
    return type(t) is Struct and bool(
        t.align or has_packed_fields(t) or any(field.align for field in t.fields)
    )
