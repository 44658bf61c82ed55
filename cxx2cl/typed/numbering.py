"""The numbers that stand for functions and classes on a device."""

from __future__ import annotations

import zlib


def stable_number(name: str, taken: set[int]) -> int:
    """A hash of `name`, which is added to `taken`.

    So programs that share a buffer agree on it, and one that does not know it fails. It is odd and
    small, which an address that the host stored is not.
    """
    number = zlib.crc32(name.encode(errors="surrogateescape")) & 0x3FFFFFFF | 1
    while number in taken:
        number += 2
    taken.add(number)
    return number
