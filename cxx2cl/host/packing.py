"""A Python value as the bytes of a by-value parameter.

Each error is a clause that follows "parameter 'x' is float4, but".
"""

from __future__ import annotations

import ctypes
import dataclasses
import enum
import numbers
import re
import struct
from collections.abc import Mapping, Sequence
from typing import Any, Final

import numpy as np
from pyopencl.array import Array

from cxx2cl.host.dtypes import dtype_name
from cxx2cl.host.fitting import misfit
from cxx2cl.host.structs import Layout, Member
from cxx2cl.support.record import replace

_CODES: Final = {
    "bool": "?", "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i",
    "uint": "I", "long": "q", "ulong": "Q", "half": "e", "float": "f", "double": "d",
}  # fmt: skip
FORMATS: Final = {name: struct.Struct(f"={code}") for name, code in _CODES.items()}
FLOATS: Final = ("half", "float", "double")
PROBLEMS: Final = (TypeError, ValueError, OverflowError)


def is_scalar(member: Member) -> bool:
    return isinstance(member.element, str) and member.lanes == 1 and not member.shape


def pack(value: Any, member: Member) -> bytes:
    if _is_of(member, "std::optional<") and not _is_spelled(value):
        held = {"value": value, "has_value": True}
        return bytes(member.size) if value is None else _from_parts(held, member)
    if isinstance(value, enum.Enum):
        return pack(value.value, member)
    if isinstance(value, numbers.Complex) and _takes_as_complex(member, value):
        return _from_parts((value.real, value.imag), member)
    if isinstance(value, np.ndarray | np.generic):
        return _from_numpy(np.asarray(value), member)
    if isinstance(value, numbers.Real) and is_scalar(member):
        return _number(value, member)
    if isinstance(value, Mapping | tuple | list) and not is_scalar(member):
        return _from_parts(value, member)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        named = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return pack(named, member)
    try:
        view = memoryview(value)
    except TypeError:
        raise TypeError(f"it is given {described(value)}") from None
    if (typed := _with_its_type(value, view)) is not None:
        return _from_numpy(typed, member)
    if view.nbytes != member.size:
        raise TypeError(f"it is given {view.nbytes} bytes, not {member.size}")
    return view.tobytes()


def _takes_as_complex(member: Member, number: numbers.Complex) -> bool:
    is_complex = not isinstance(number, numbers.Real)
    return _is_of(member, "std::complex<") or (is_complex and not is_scalar(member))


def _with_its_type(value: object, view: memoryview) -> np.ndarray[Any, Any] | None:
    """A value of `ctypes` or `array` knows its type. Plain bytes do not."""
    if isinstance(value, ctypes.Structure | ctypes.Union):
        try:
            return np.frombuffer(view.tobytes(), np.dtype(type(value))).reshape(())
        except TypeError:  # numpy has no bit-fields or pointers
            return None
    return np.asarray(view) if re.fullmatch(r"[<>=@]?[hHiIlLqQefd]", view.format) else None


def _is_of(member: Member, template: str) -> bool:
    element = member.element
    return isinstance(element, Layout) and not member.shape and element.name.startswith(template)


def _is_spelled(value: Any) -> bool:
    """Whether `value` gives the members of an optional, and not just what it holds."""
    if isinstance(value, np.ndarray | np.generic):
        return "has_value" in (value.dtype.names or ())
    return isinstance(value, bytes) or (isinstance(value, Mapping) and "has_value" in value)


def described(value: object) -> str:
    if isinstance(value, Array):
        return f"a device array of {dtype_name(value.dtype)}"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"a numpy array of {dtype_name(value.dtype)}"
    if isinstance(value, np.ndarray | np.generic):
        return f"a value of type {dtype_name(value.dtype)}"
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _from_numpy(value: np.ndarray[Any, Any], member: Member) -> bytes:
    numeric = value.dtype.kind in "biuf"
    if numeric and is_scalar(member) and value.size == 1:
        number = value.item()
        if isinstance(number, float) and member.element not in FLOATS:
            raise TypeError(f"it is given {described(value)}, {number}")
        return _number(number, member)
    whole = np.dtype((value.dtype, value.shape))
    by_hand = value.dtype == np.uint8 and value.size == member.size
    why = misfit(whole, member)
    if why is None or (by_hand and isinstance(member.element, Layout)):
        return value.tobytes()
    if numeric and value.ndim and not is_scalar(member):
        return _from_parts(value.tolist(), member)
    raise TypeError(f"it is given {described(value)}" + f": {why}" * bool(why))


def _number(value: Any, member: Member) -> bytes:
    name = str(member.element)
    if name not in FLOATS and not isinstance(value, numbers.Integral):
        raise TypeError(f"it is given {described(value)}, {value}")
    try:
        return FORMATS[name].pack(value)
    except (struct.error, OverflowError):
        raise OverflowError(f"{value} is outside the range of {name}") from None


def _from_parts(value: Mapping[str, Any] | Sequence[Any], member: Member) -> bytes:
    parts = _parts(member)
    union = isinstance(member.element, Layout) and not member.shape and _overlap(parts)
    numbered = [int(part.name[1:]) for part in parts if re.fullmatch(r"f\d+", part.name)]
    if numbered != sorted(numbered) and not isinstance(value, Mapping):  # as in a tuple's heir
        raise TypeError("its members are not stored in order, so they must be named in a dict")
    whole = 0
    if isinstance(member.element, Layout) and not member.shape:
        whole = sum(m.number << 8 * m.offset for m in member.element.members if m.number)
    for part, item in matched(value, {part.name: part for part in parts}, some=union):
        try:
            bits = int.from_bytes(_bytes_of(item, part), "little")
        except PROBLEMS as error:
            raise type(error)(f"for its '{part.name}', {error}") from None
        whole |= bits << 8 * part.offset
    return whole.to_bytes(member.size, "little")


def matched(
    value: Mapping[str, Any] | Sequence[Any], parts: Mapping[str, Any], *, some: bool = False
) -> list[tuple[Any, Any]]:
    """Each of `parts` with its item in a dict or a tuple. With `some`, a dict may lack a few."""
    names = ", ".join(list(parts)[:20])
    labels = getattr(value, "_fields", ())  # of a named tuple
    if any(label in parts and label != name for label, name in zip(labels, parts, strict=False)):
        value = dict(zip(labels, value, strict=True))
    if not isinstance(value, Mapping):
        if some:
            raise TypeError(f"its members overlap, so they must be named in a dict: {names}")
        if len(value) != len(parts):
            raise TypeError(f"it is given {len(value)} values, not {len(parts)}")
        return list(zip(parts.values(), value, strict=True))
    if unknown := [name for name in value if name not in parts]:
        raise TypeError(f"it has no member {unknown[0]!r}; it has {names}")
    if not some and (missing := [name for name in parts if name not in value]):
        raise TypeError(f"it is given no {missing[0]!r}")
    return [(part, value[name]) for name, part in parts.items() if name in value]


def _parts(member: Member) -> list[Member]:
    if member.shape:
        count, step = member.shape[0], member.size // max(member.shape[0], 1)
        one = replace(member, size=step, shape=member.shape[1:])
    elif not isinstance(member.element, Layout):
        count, step = member.lanes, FORMATS[member.element].size
        one = replace(member, size=step, lanes=1)
    else:
        members = [m for m in member.element.members if not m.address and m.number is None]
        if _is_of(member, "std::tuple<"):  # it stores its last element first
            return sorted(members, key=lambda part: (len(part.name), part.name))
        return _parts(members[0]) if members and _is_of(member, "std::array<") else members
    return [replace(one, name=f"[{i}]", offset=i * step) for i in range(count)]


def _overlap(parts: list[Member]) -> bool:
    starts = [(part.offset, part.bits[0] if part.bits else 0) for part in parts if part.size]
    return len(set(starts)) < len(starts)


def _bytes_of(item: Any, part: Member) -> bytes:
    if part.bits is None:
        return pack(item, part)
    first, width = part.bits
    form = FORMATS[str(part.element)]
    [number] = form.unpack(pack(item, replace(part, size=form.size, bits=None)))
    lowest = -(1 << width - 1) if form.format.islower() else 0
    if not lowest <= number < lowest + (1 << width):
        raise OverflowError(f"{number} does not fit in {width} bits")
    return int((number % (1 << width)) << first).to_bytes(part.size, "little")
