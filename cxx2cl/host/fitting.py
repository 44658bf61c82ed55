"""Whether the bytes of a numpy dtype mean what the device takes them to mean.

Both sides become a map with one mark for each byte: the kind and size of the scalar that it is in.
"""

from __future__ import annotations

import math
from typing import Any, Final

import numpy as np

from cxx2cl.host.dtypes import SCALARS
from cxx2cl.host.structs import Layout, Member

_PADDING: Final = 0
_ANYTHING: Final = 1  # a bit-field, a pointer, or where the members of a union differ
_KINDS: Final = "biufS"
_FOREIGN: Final = 255


def misfit(given: np.dtype[Any], wanted: Member) -> str | None:
    """Why `given` cannot stand for `wanted`, in words that may be empty. None if it can."""
    structured = isinstance(wanted.element, Layout)
    if given.itemsize != wanted.size:
        return f"it has {given.itemsize} bytes, not {wanted.size}" if structured else ""
    if given.kind == "V" and given.names is None and given.subdtype is None:
        return None  # plain bytes
    if isinstance(wanted.element, Layout) and (moved := _moved(given.base, wanted.element)):
        return moved
    have, want = _given_map(given), _wanted_map(wanted)
    for offset, (mark, needed) in enumerate(zip(have, want, strict=True) if have != want else ()):
        if needed > _ANYTHING and mark not in (needed, _ANYTHING, *_ALSO.get(needed, ())):
            return _blame(wanted, offset) if structured else ""
    return None


def _moved(given: np.dtype[Any], layout: Layout) -> str | None:
    """A field that both sides name must lie in the same place."""
    for member in layout.members:
        if member.bits is None and given.fields and member.name in given.fields:
            field, offset = given.fields[member.name][:2]
            if offset != member.offset:
                return f"its '{member.name}' is at byte {offset}, not {member.offset}"
            if isinstance(member.element, Layout) and (inner := _moved(field.base, member.element)):
                return inner
    return None


def _blame(wanted: Member, offset: int) -> str:
    assert isinstance(wanted.element, Layout)
    offset %= wanted.element.size
    for member in wanted.element.members:
        if member.offset <= offset < member.offset + member.size:
            return f"at byte {member.offset} it lacks '{member.name}', of type {member.written}"
    return ""


def _marks(scalar: np.dtype[Any]) -> bytes:
    if scalar.kind == "c":
        return 2 * _marks(np.zeros((), scalar).real.dtype)
    if scalar.kind == "S":
        return bytes([_TEXT]) * scalar.itemsize
    if scalar.kind not in _KINDS or not scalar.isnative or scalar.itemsize > 8:
        return bytes([_ANYTHING if scalar.kind == "V" else _FOREIGN]) * scalar.itemsize
    mark = 2 * (1 + 4 * _KINDS.index(scalar.kind) + scalar.itemsize.bit_length())
    return bytes([mark] + [mark + 1] * (scalar.itemsize - 1))


_TEXT: Final = 254
_BOOL, _CHAR, _UCHAR = (_marks(np.dtype(code))[0] for code in ("?", "i1", "u1"))
# Hosts hold flags and text in whichever type of one byte is at hand.
_ALSO: Final = {_BOOL: (_CHAR, _UCHAR), _CHAR: (_BOOL, _UCHAR, _TEXT), _UCHAR: (_BOOL, _TEXT)}


def _given_map(dtype: np.dtype[Any]) -> bytes:
    if dtype.subdtype is not None:
        return _given_map(dtype.base) * math.prod(dtype.shape)
    if dtype.names is None or dtype.fields is None:
        return _marks(dtype)
    fields = [dtype.fields[name] for name in dtype.names]
    return _overlaid(dtype.itemsize, [(field[1], _given_map(field[0])) for field in fields])


def _wanted_map(member: Member) -> bytes:
    element = member.element
    if member.bits is not None or member.address:
        return bytes([_ANYTHING]) * member.size
    if isinstance(element, Layout):
        one = _overlaid(element.size, [(m.offset, _wanted_map(m)) for m in element.members])
    else:
        lane = _marks(np.dtype(SCALARS[element]))
        one = lane * member.lanes + bytes(len(lane) if member.lanes == 3 else 0)
    return one * math.prod(member.shape)


def _overlaid(size: int, parts: list[tuple[int, bytes]]) -> bytes:
    whole = bytearray(size)
    for offset, part in parts:
        under = whole[offset : offset + len(part)]
        if any(under):
            pairs = zip(under, part, strict=False)
            part = bytes(a or b if a == b or _PADDING in (a, b) else _ANYTHING for a, b in pairs)
        whole[offset : offset + len(part)] = part
    return bytes(whole[:size])
