"""Sets of address spaces, as bits. The empty set is that of a pointer that can only be null."""

from __future__ import annotations

from typing import Final

from cxx2cl.opencl.spaces import SPACES, Space

GLOBAL: Final = 1
LOCAL: Final = 2
PRIVATE: Final = 4
CONSTANT: Final = 8
WRITABLE: Final = GLOBAL | LOCAL | PRIVATE
ANY: Final = WRITABLE | CONSTANT

BIT: Final[dict[Space, int]] = {space: 1 << place for place, space in enumerate(SPACES)}
_SPACE: Final[dict[int, Space]] = {bit: space for space, bit in BIT.items()}


def is_mixed(mask: int) -> bool:
    return mask & (mask - 1) != 0


def bits(mask: int) -> list[int]:
    return [bit for bit in _SPACE if mask & bit]


def spaces(mask: int) -> list[Space]:
    return [_SPACE[bit] for bit in bits(mask)]


def c_space(mask: int) -> Space:
    """The space in the C type. Tagged pointers and null ones are declared `__global`."""
    return _SPACE.get(mask, "global")


def letter(mask: int) -> str:
    return "d" if is_mixed(mask) else c_space(mask)[0]


def word(mask: int) -> str:
    """For a C name: `global_or_local`."""
    return "_or_".join(spaces(mask or GLOBAL))


def phrase(mask: int) -> str:
    """For a message: `__global, __local or __private`."""
    *others, last = [f"__{space}" for space in spaces(mask or GLOBAL)]
    return f"{', '.join(others)} or {last}" if others else last
