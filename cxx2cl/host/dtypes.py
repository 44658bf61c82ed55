"""Layouts as numpy dtypes."""

from __future__ import annotations

from typing import Any

import numpy as np

from cxx2cl.host.structs import Layout, Member

SCALARS = {
    "bool": "?", "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4",
    "uint": "u4", "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8",
}  # fmt: skip


def dtype_of(layout: Layout) -> np.dtype[Any]:
    members = layout.storage()
    dtype = np.dtype(
        {
            "names": [member.name for member in members],
            "formats": [member_dtype(member) for member in members],
            "offsets": [member.offset for member in members],
            "itemsize": layout.size,
        }
    )
    return np.dtype(dtype, metadata=numbers) if (numbers := layout.numbers()) else dtype


def member_dtype(member: Member) -> np.dtype[Any]:
    return np.dtype((_element(member), tuple(member.shape)))


def dtype_name(dtype: np.dtype[Any]) -> str:
    """For messages."""
    if dtype.subdtype is not None:
        return dtype_name(dtype.base) + "".join(f"[{length}]" for length in dtype.shape)
    if dtype.names is None:
        return str(dtype)
    from pyopencl import cltypes

    if dtype in cltypes.vec_type_to_scalar_and_count:
        scalar, lanes = cltypes.vec_type_to_scalar_and_count[dtype]
        return next(name for name, code in SCALARS.items() if code == scalar) + str(lanes)
    return "{" + ", ".join(f"{name}: {dtype_name(dtype[name])}" for name in dtype.names[:12]) + "}"


def _element(member: Member) -> np.dtype[Any]:
    if isinstance(member.element, Layout):
        return dtype_of(member.element)
    scalar = np.dtype(SCALARS[member.element])
    if member.lanes == 1:
        return scalar
    from pyopencl import cltypes

    # pyopencl has no vectors of half.
    lanes = np.dtype((scalar, 4 if member.lanes == 3 else member.lanes))
    return getattr(cltypes, f"{member.element}{member.lanes}", lanes)
