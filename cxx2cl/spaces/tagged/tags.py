"""Pointers whose space is known only at run time.

A tagged pointer is declared `__global T*`, with its real space in the top three bits. A global
address has them all clear or all set, so it is its own tagged form, and so is null. C's own
arithmetic, comparisons and struct layout then work unchanged; only an access calls a helper.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Final

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import (
    BOOL,
    INT,
    LONG,
    ULONG,
    Array,
    Enum,
    Name,
    Pointer,
    Struct,
    Type,
    Vector,
    new_type,
    pointer_to,
)
from cxx2cl.opencl.spaces import Space
from cxx2cl.source.location import NOWHERE, Location, SourceFile
from cxx2cl.spaces.masks import GLOBAL, c_space, spaces, word

_TAGS: Final[dict[Space, int]] = {"private": 1, "local": 2, "constant": 3}
_TAG_BITS: Final = 3
_TAG_SHIFT: Final = 64 - _TAG_BITS

_EXPLANATION: Final = (
    "A tagged pointer is declared __global, and keeps its real address space in its top three\n"
    "bits. Any value there but these tags means that it really is __global."
)
# No place in the source, but unlike NOWHERE not a system header, whose comments are left out.
_EXPLAINED: Final = Location(SourceFile(NOWHERE.file.name, ""), 0, 0, None, None)


def in_space(type: Type, space: Space) -> Pointer:
    assert isinstance(type, Pointer)
    return pointer_to(type.target, space, type.const, type.volatile)


def type_word(type: Type) -> str:
    if isinstance(type, Pointer):
        return f"{type_word(type.target)}_pointer"
    if isinstance(type, Array):
        return f"{type_word(type.element)}_array"
    if isinstance(type, Vector):
        return f"{type.element.name}{type.lanes}"
    return type.name.base if isinstance(type, Struct | Enum) else getattr(type, "name", "")


def parameter(name: str, type: Type) -> ir.Variable:
    return ir.Variable(name, type, NOWHERE)


def use(variable: ir.Variable) -> ir.Var:
    return ir.Var(NOWHERE, variable.type, variable)


def call(function: ir.Function, args: list[ir.Expr]) -> ir.Expr:
    return ir.Call(args[0].loc, function.result, function, args)


def helper(name: Name, result: Type, params: list[ir.Variable], *body: ir.Stmt) -> ir.Function:
    return ir.Function(name, NOWHERE, result, params, ir.Block(NOWHERE, [*body]))


def _cast(e: ir.Expr, type: Type) -> ir.Expr:
    return ir.Cast(e.loc, type, e, explicit=True)


def _binary(op: str, left: ir.Expr, right: ir.Expr | int, type: Type | None = None) -> ir.Expr:
    right = ir.Literal(NOWHERE, INT, right) if isinstance(right, int) else right
    return ir.Binary(NOWHERE, type or left.type, op, left, right)


def _giving(name: Name, params: list[ir.Variable], value: ir.Expr) -> ir.Function:
    return helper(name, value.type, params, ir.Return(NOWHERE, value))


class Tags:
    """Makes tagged pointers and takes them apart, writing each helper when it is first needed."""

    def __init__(self) -> None:
        self.helpers: dict[Hashable, ir.Function] = {}  # each after those that it calls
        self._names = {space: Name(f"TAG_{space.upper()}") for space in _TAGS}
        constants = [(self._names[space], tag) for space, tag in _TAGS.items()]
        self._enum = new_type(Enum(Name("PointerTag"), INT, constants, NOWHERE))

    def function(self, key: Hashable, write: Callable[[], ir.Function]) -> ir.Function:
        if key not in self.helpers:
            self.helpers[key] = write()
        return self.helpers[key]

    def tagged(self, pointer: ir.Expr, space: Space) -> ir.Expr:
        type = pointer.type
        return call(
            self.function(("tag", type), lambda: self._write_tagged(type, space)), [pointer]
        )

    def narrowed(self, pointer: ir.Expr, mask: int, wanted: int) -> ir.Expr:
        """The plain pointer if it is in the `wanted` space, or else null."""
        type = pointer.type
        key = ("narrow", type, wanted, mask if wanted == GLOBAL else 0)
        return call(self.function(key, lambda: self._write_narrowed(type, mask, wanted)), [pointer])

    def address(self, pointer: ir.Expr) -> ir.Expr:
        bits = pointer if pointer.type is ULONG else _cast(pointer, ULONG)
        return call(self.function("address", self._write_address), [bits])

    def from_number(self, number: ir.Expr, type: Pointer) -> ir.Expr:
        """The plain pointer of this type, from the number of a tagged one."""
        bits = number if number.type is ULONG else _cast(number, ULONG)
        return call(self.function(("number", type), lambda: self._write_from_number(type)), [bits])

    def untagged(self, pointer: ir.Variable, space: Space) -> ir.Expr:
        """The plain form of a pointer that is known to be in `space`."""
        if space == "global":
            return use(pointer)
        return _cast(self.address(use(pointer)), in_space(pointer.type, space))

    def is_in(self, pointer: ir.Variable, space: Space, mask: int) -> ir.Expr:
        """Whether a pointer that is in one of the spaces of `mask` is in `space`."""
        if space != "global":
            return self._compare("==", pointer, space)
        test, *others = [self._compare("!=", pointer, other) for other in spaces(mask & ~GLOBAL)]
        for other in others:
            test = _binary("&&", test, other)
        return test

    def _compare(self, op: str, pointer: ir.Variable, space: Space) -> ir.Expr:
        tag = call(self.function("tag", self._write_tag), [_cast(use(pointer), ULONG)])
        return _binary(op, tag, self._literal(space), BOOL)

    def _literal(self, space: Space) -> ir.Expr:
        return ir.Literal(NOWHERE, self._enum, _TAGS[space], None, self._names[space])

    def _write_tag(self) -> ir.Function:
        bits = parameter("bits", ULONG)
        tag = ir.Cast(NOWHERE, self._enum, _binary(">>", use(bits), _TAG_SHIFT))
        return _giving(Name("pointer_tag"), [bits], tag)

    def _write_address(self) -> ir.Function:
        # The shift is signed because some devices' addresses have all their top bits set.
        bits = parameter("bits", ULONG)
        address = _binary(">>", _cast(_binary("<<", use(bits), _TAG_BITS), LONG), _TAG_BITS)
        return _giving(Name("pointer_address"), [bits], ir.Cast(NOWHERE, ULONG, address))

    def _write_with_tag(self) -> ir.Function:
        address, tag = parameter("address", ULONG), parameter("tag", self._enum)
        low = _binary(">>", _binary("<<", use(address), _TAG_BITS), _TAG_BITS)
        high = _binary("<<", _cast(use(tag), ULONG), _TAG_SHIFT)
        function = _giving(Name("with_tag"), [address, tag], _binary("|", low, high))
        function.comment, function.loc = _EXPLANATION, _EXPLAINED
        return function

    def _write_tagged(self, type: Type, space: Space) -> ir.Function:
        # Only the driver knows which local or private address is null: it need not be zero.
        pointer, result = parameter("p", type), in_space(type, "global")
        with_tag = self.function("with_tag", self._write_with_tag)
        bits = call(with_tag, [_cast(use(pointer), ULONG), self._literal(space)])
        present = ir.Cast(NOWHERE, BOOL, use(pointer))
        value = ir.Conditional(
            NOWHERE, result, present, _cast(bits, result), ir.Null(NOWHERE, result)
        )
        return _giving(Name(f"tag_{space}", _details(type)), [pointer], value)

    def _write_from_number(self, type: Pointer) -> ir.Function:
        bits = parameter("bits", ULONG)
        present, plain = ir.Cast(NOWHERE, BOOL, use(bits)), _cast(self.address(use(bits)), type)
        value = ir.Conditional(NOWHERE, type, present, plain, ir.Null(NOWHERE, type))
        return _giving(Name(f"{type.space}_from_number", _details(type)), [bits], value)

    def _write_narrowed(self, type: Type, mask: int, wanted: int) -> ir.Function:
        space = c_space(wanted)
        pointer, result = parameter("p", type), in_space(type, space)
        test, plain = self.is_in(pointer, space, mask), self.untagged(pointer, space)
        value = ir.Conditional(NOWHERE, result, test, plain, ir.Null(NOWHERE, result))
        return _giving(Name(f"if_{space}", [*_details(type), word(mask)]), [pointer], value)


def _details(type: Type) -> list[str]:
    assert isinstance(type, Pointer)
    qualifiers = ["const"] * type.const + ["volatile"] * type.volatile
    return [type_word(type.target), *(["_".join(qualifiers)] if qualifiers else [])]
