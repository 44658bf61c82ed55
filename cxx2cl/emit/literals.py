"""Numbers and strings, spelled so that every driver reads the same bits."""

from __future__ import annotations

import math
from struct import pack, unpack
from typing import Final

from cxx2cl.ir.types import BOOL, DOUBLE, FLOAT, HALF, INT, LONG, UINT, ULONG, Scalar

_SUFFIXES: Final = {UINT: "u", LONG: "L", ULONG: "UL"}
_ESCAPES: Final = {7: r"\a", 9: r"\t", 10: r"\n", 13: r"\r", 34: r"\"", 92: "\\\\"}


def integer(value: int, type: Scalar) -> str:
    """Of `type`, or of int if `type` is narrower."""
    if type is BOOL:
        return "true" if value else "false"
    # C has no negative literals, and these two have no positive counterpart.
    if type is INT and value == -(2**31):
        return "INT_MIN"
    if type is LONG and value == -(2**63):
        return "LONG_MIN"
    hexadecimal = type.kind == "unsigned" and value >= 2**31
    return (f"0x{value:X}" if hexadecimal else str(value)) + _SUFFIXES.get(type, "")


def floating(value: float, type: Scalar, constant: bool) -> str:
    """A literal, or a cast or sign before one. `constant` asks for a constant expression."""
    if type is HALF:
        return "(half)" + _single(value, constant)
    if type is not DOUBLE:
        return _single(value, constant)
    if math.isnan(value) and not constant:
        return f"as_double(0x{unpack('Q', pack('d', value))[0]:X}UL)"
    return repr(value) if math.isfinite(value) else "(double)" + _single(value, constant)


def product(value: float) -> str:
    """A finite double with no double literal: an integer, and exact factors for after its cast."""
    if rounded(value, FLOAT) == value and not 0 < abs(value) < 2.0**-126:
        return _single(value, constant=True)
    fraction, exponent = math.frexp(value)
    text, exponent = f"{int(fraction * 2**53)}L", exponent - 53
    while exponent:
        step = max(-126, min(127, exponent))
        text, exponent = f"{text} * 0x1p{step}f", exponent - step
    return text


def rounded(value: float, type: Scalar) -> float:
    """The nearest value of a floating type."""
    code = {2: "e", 4: "f", 8: "d"}[type.size]
    try:
        result: float = unpack(code, pack(code, value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return result


def string(value: bytes) -> str:
    # Octal escapes end after three digits; hexadecimal ones would swallow what follows.
    text = "".join(_ESCAPES.get(b) or (chr(b) if 32 <= b < 127 else f"\\{b:03o}") for b in value)
    while "??" in text:  # a trigraph
        text = text.replace("??", r"?\?")
    return f'"{text}"'


def _single(value: float, constant: bool) -> str:
    sign = "-" if math.copysign(1, value) < 0 else ""
    if math.isnan(value):
        # Clang's NAN is no constant expression, and its bits are not the usual ones.
        bits = unpack("I", pack("f", value))[0]
        return f"{sign}(0.0f / 0.0f)" if constant else f"as_float(0x{bits:X}u)"
    if math.isinf(value):
        # NVIDIA's INFINITY is no constant expression either.
        return f"{sign}(1.0f / 0.0f)" if constant else f"{sign}INFINITY"
    wanted = pack("f", value)
    for digits in range(6 if abs(value) > 1e-37 else 1, 9):
        near = float(f"{value:.{digits}g}")
        # The driver rounds the decimal once, and we twice. They agree unless `near` is a tie.
        if _packs_to(math.nextafter(near, 0), wanted) and _packs_to(near + near * 2**-52, wanted):
            return f"{near!r}f"
    return f"{float(f'{value:.9g}')!r}f"


def _packs_to(value: float, wanted: bytes) -> bool:
    return abs(value) < 2.0**128 - 2.0**103 and pack("f", value) == wanted
