"""Rounding to half, float and double. A value of any of them is held in a Python float."""

from __future__ import annotations

import math
from struct import Struct

# By size in bytes: the significand's bits, the least unit's exponent, the exponent that overflows.
_LIMITS = {2: (11, -24, 16), 4: (24, -149, 128), 8: (53, -1074, 1024)}
FORMATS = {2: Struct("<e"), 4: Struct("<f"), 8: Struct("<d")}


def round_float(value: float, size: int) -> float:
    """The nearest value of the floating type that takes `size` bytes."""
    form = FORMATS[size]
    try:
        rounded: float = form.unpack(form.pack(value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def round_ratio(numerator: int, denominator: int, size: int) -> float:
    """The nearest value to a ratio, rounded once. Going through double would round twice."""
    if numerator <= 0:
        return -round_ratio(-numerator, denominator, size) if numerator else 0.0
    precision, least, overflow = _LIMITS[size]
    exponent = numerator.bit_length() - denominator.bit_length()
    if numerator << max(-exponent, 0) >= denominator << max(exponent, 0):
        exponent += 1
    unit = max(exponent - precision, least)
    divisor = denominator << max(unit, 0)
    units, rest = divmod(numerator << max(-unit, 0), divisor)
    if 2 * rest > divisor or (2 * rest == divisor and units & 1):
        units += 1
    return math.inf if units.bit_length() + unit > overflow else math.ldexp(units, unit)
