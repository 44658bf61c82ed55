"""Layouts as numpy dtypes."""

from __future__ import annotations

from typing import Any

import numpy as np

from cxx2cl.host.layout import Layout, Member

_SCALARS = {
    "bool": "?", "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4",
    "uint": "u4", "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8",
}  # fmt: skip


def dtype_of(layout: Layout) -> np.dtype[Any]:
    members = layout.storage()
    return np.dtype(
        {
            "names": [member.name for member in members],
            "formats": [np.dtype((_element(m), tuple(m.shape))) for m in members],
            "offsets": [member.offset for member in members],
            "itemsize": layout.size,
        }
    )


def _element(member: Member) -> np.dtype[Any]:
    if isinstance(member.element, Layout):
        return dtype_of(member.element)
    scalar = np.dtype(_SCALARS[member.element])
    if member.lanes == 1:
        return scalar
    from pyopencl import cltypes

    # pyopencl has no vectors of half.
    lanes = np.dtype((scalar, 4 if member.lanes == 3 else member.lanes))
    return getattr(cltypes, f"{member.element}{member.lanes}", lanes)
