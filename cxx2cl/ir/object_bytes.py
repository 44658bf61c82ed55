"""A constant base that is laid over its derived class, as the bytes that keep its room there.

    constant Strided rows = {{258, 1}, 4};      // the base {short, char} lends its tail padding

becomes

    __constant Strided rows = {{{2, 1, 1}, 4}};

Braces can set only one member of a union, and the other parts are not in the base.
"""

from __future__ import annotations

import struct

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.source.diagnostics import SourceError

_FLOATS = {2: "<e", 4: "<f", 8: "<d"}


def data_of(value: ir.Expr) -> bytes:
    data = bytearray(it.size_of(value.type))
    _write(data, 0, value)
    return bytes(data)


def bytes_of(value: ir.Expr, array: it.Type) -> ir.Expr:
    data = data_of(value)
    items = [make.number(value.loc, byte, it.UCHAR) for byte in data[: it.size_of(array)]]
    return ir.Braces(value.loc, array, items)


def _write(data: bytearray, offset: int, value: ir.Expr) -> None:
    t, size = value.type, it.size_of(value.type)
    if type(value) is ir.Cast and type(value.operand) is ir.Literal and not make.is_floating(t):
        value = ir.Literal(value.loc, t, value.operand.value)  # a unit of bit-fields
    if type(value) is ir.Literal and make.is_floating(t):
        struct.pack_into(_FLOATS[size], data, offset, value.value)
    elif type(value) is ir.Literal:
        data[offset : offset + size] = (int(value.value) % (1 << 8 * size)).to_bytes(size, "little")
    elif type(value) is ir.String:
        data[offset : offset + size] = value.value[:size].ljust(size, b"\0")
    elif type(value) is ir.Braces and isinstance(t, it.Struct):
        fields = [value.field] if value.field else t.fields
        for field, item in zip(fields, value.items, strict=False):
            _write(data, offset + field.offset, item)
    elif type(value) is ir.Braces:
        for position, item in enumerate(value.items):
            _write(data, offset + position * it.size_of(item.type), item)
    elif type(value) is ir.VectorLiteral and isinstance(t, it.Vector):
        splat = len(value.parts) == 1 and value.parts[0].type is t.element
        for part in value.parts * t.lanes if splat else value.parts:
            _write(data, offset, part)
            offset += t.element.size * (part.type.lanes if type(part.type) is it.Vector else 1)
    elif type(value) is not ir.Null:
        raise SourceError(
            value.loc,
            "a constant cannot hold an address or a driver's macro in a base class whose tail "
            "padding holds other members",
            "make the base a member, or order its members so that it ends in no padding",
        )
