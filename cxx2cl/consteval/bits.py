"""Values as bytes, for `as_type` and `std::bit_cast`. A byte that holds no value is None."""

from __future__ import annotations

import math

from cxx2cl.consteval.arithmetic import is_number, scalar_of
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Storage, Value, enter, shape_of, unfolded
from cxx2cl.consteval.symbolic import known
from cxx2cl.source.location import Location
from cxx2cl.typed.floats import FORMATS
from cxx2cl.typed.layout import size_of
from cxx2cl.typed.types import Array, ClassType, Scalar, Type, Vector

# A NaN's bits do not survive as a literal, so such casts are left to the device.
_NAN = "the bits of a NaN are not constant"


def bit_cast(
    value: Value, source: Type, target: Type, node: Storage, slot: int, loc: Location
) -> None:
    """Store `value`, read as a `target`, in a slot."""
    data: list[int | None] = [None] * max(size_of(source), size_of(target))
    _write(data, 0, value, source, loc)
    _read(data, 0, target, node, slot, loc)


def _parts(t: Type, loc: Location) -> list[tuple[int, Type]]:
    """The offset and type of each lane or slot."""
    if isinstance(t, (Vector, Array)):
        count = t.lanes if isinstance(t, Vector) else t.length or 0
        return [(i * size_of(t.element), t.element) for i in range(count)]
    if isinstance(t, ClassType):
        shape = shape_of(t)
        if not shape.union and not shape.bit_fields:
            return [(m.offset, part) for m, part in zip(shape.members, shape.types, strict=True)]
    raise Failure(loc, "the bits of a pointer, a union or a bit-field are not constant")


def _write(data: list[int | None], at: int, value: Value, t: Type, loc: Location) -> None:
    if value is None:
        return
    if is_number(t):
        scalar = scalar_of(t)
        data[at : at + scalar.size] = _encode(known(value), scalar, loc)
        return
    parts = _parts(t, loc)
    if not isinstance(t, Vector):
        value = value.items if isinstance(value, Storage) else unfolded(value, shape_of(t))
    for (offset, part), item in zip(parts, value, strict=True):
        _write(data, at + offset, item, part, loc)


def _read(
    data: list[int | None], at: int, t: Type, node: Storage, slot: int, loc: Location
) -> None:
    if is_number(t):
        scalar = scalar_of(t)
        node.items[slot] = _decode(data[at : at + scalar.size], scalar, loc)
        return
    parts = _parts(t, loc)
    vector = isinstance(t, Vector)
    inner = Storage([None] * len(parts)) if vector else enter(node, slot, shape_of(t))
    for index, (offset, part) in enumerate(parts):
        _read(data, at + offset, part, inner, index, loc)
    if vector:
        node.items[slot] = tuple(inner.items)


def _encode(value: Value, t: Scalar, loc: Location) -> bytes:
    if t.kind != "float":
        return int(value).to_bytes(t.size, "little", signed=t.signed)
    if math.isnan(value):
        raise Failure(loc, _NAN)
    return FORMATS[t.size].pack(value)


def _decode(data: list[int | None], t: Scalar, loc: Location) -> Value:
    held = bytes([byte for byte in data if byte is not None])
    if len(held) < t.size:
        raise Failure(loc, "this reads padding, or bytes that are not initialised")
    if t.kind == "float":
        value = FORMATS[t.size].unpack(held)[0]
        if math.isnan(value):
            raise Failure(loc, _NAN)
        return value
    value = int.from_bytes(held, "little", signed=t.signed)
    if t.kind == "bool" and value > 1:
        raise Failure(loc, f"{value} is not the value of a bool")
    return value
