"""The values and types of number, character and string literals: [lex.literal]."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.syntax.nodes import CharLiteral, NumberLiteral, StringLiteral
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Variable
from cxx2cl.typed.floats import round_float, round_ratio
from cxx2cl.typed.types import (
    CHAR,
    CHAR16,
    CHAR32,
    DOUBLE,
    FLOAT,
    HALF,
    INT,
    LONG,
    LONGDOUBLE,
    LONGLONG,
    UINT,
    ULONG,
    ULONGLONG,
    WCHAR,
    Scalar,
    array_of,
    qualified,
)

# Patterns are compiled on first use: most kernels need few of them.
_DECIMAL = r"(\d*)(\.\d*)?(?:[eE]([+-]?\d+))?"
_HEXADECIMAL = r"0[xX]([\da-fA-F]*)(\.[\da-fA-F]*)?(?:[pP]([+-]?\d+))?"
_ESCAPE = r"(?s)(\\(?:[0-7]{1,3}|x[\da-fA-F]*|u[\da-fA-F]{0,4}|U[\da-fA-F]{0,8}|.))"

_MAX_DIGITS = 4000
_FLOAT_TYPES = {"": DOUBLE, "l": LONGDOUBLE, "f": FLOAT, "h": HALF}
# By suffix: the types that an integer may have, in order. A decimal one skips the unsigned.
_INTEGER_TYPES = {
    "": (INT, UINT, LONG, ULONG),
    "l": (LONG, ULONG),
    "ll": (LONGLONG, ULONGLONG),
    "u": (UINT, ULONG),
    "ul": (ULONG,),
    "lu": (ULONG,),
    "ull": (ULONGLONG,),
    "llu": (ULONGLONG,),
}
_CHARACTER_TYPES = {"": CHAR, "u8": CHAR, "u": CHAR16, "U": CHAR32, "L": WCHAR}
_CONTROLS = {"a": 7, "b": 8, "t": 9, "n": 10, "v": 11, "f": 12, "r": 13, "e": 27, "E": 27}


def has_suffix(number: str) -> bool:
    """Whether a number has a user-defined suffix, or one of <complex>."""
    return "_" in number or number.endswith(("i", "if", "il"))


def split_suffix(text: str) -> tuple[str, str]:
    """A number, character or string token, apart from its user-defined suffix, and that suffix."""
    if text[0] in "0123456789.":
        digits, mark, rest = text.partition("_" if "_" in text or not has_suffix(text) else "i")
        return digits, mark + rest
    end = max(text.rfind("'"), text.rfind('"')) + 1
    return text[:end], text[end:]


def number(node: NumberLiteral) -> tree.Literal:
    text = node.text
    if len(text) < 10 and text.isascii() and text.isdigit() and (text[0] != "0" or text == "0"):
        return tree.Literal(node.loc, INT, tree.PRVALUE, int(text), text)
    try:
        read = _spelled(text)
    except SourceError:
        read = _number(node)  # again, for an error with a place
    return tree.Literal(node.loc, read.type, tree.PRVALUE, read.value, read.text)


@lru_cache(maxsize=1024)
def _spelled(text: str) -> tree.Literal:
    return _number(NumberLiteral(NOWHERE, text))


def _number(node: NumberLiteral) -> tree.Literal:
    text, user_suffix = split_suffix(node.text)
    if len(text) > _MAX_DIGITS:
        raise SourceError(node.loc, f"a number may have at most {_MAX_DIGITS} digits")
    hexadecimal = text[:2] in ("0x", "0X")
    if "'" in text:
        text = _without_separators(node.loc, text, hexadecimal)
    parts = re.match(_HEXADECIMAL if hexadecimal else _DECIMAL, text, re.ASCII)
    assert parts is not None
    if text[:2] in ("0b", "0B"):
        rest = text[2:].lstrip("0123456789")
        literal = _integer(node.loc, text.removesuffix(rest), rest, 2)
    elif parts[2] or parts[3]:
        literal = _floating(node.loc, parts, hexadecimal)
    else:
        base = 16 if hexadecimal else 8 if text[0] == "0" else 10
        literal = _integer(node.loc, parts[0], text[parts.end() :], base)
    if user_suffix:
        literal.text = None
        literal.type = ULONGLONG if isinstance(literal.value, int) else LONGDOUBLE
    return literal


def _without_separators(loc: Location, text: str, hexadecimal: bool) -> str:
    digit = r"[\da-fA-F]" if hexadecimal else r"\d"
    text = re.sub(f"(?<={digit})'(?={digit})", "", text)
    if "'" in text:
        raise SourceError(loc, "a digit separator must stand between two digits")
    return text


def _integer(loc: Location, digits: str, suffix: str, base: int) -> tree.Literal:
    types = _INTEGER_TYPES.get(suffix.lower())
    if types is None or "lL" in suffix or "Ll" in suffix:
        error = SourceError(loc, f"invalid suffix '{suffix}' on the integer {digits}")
        if suffix in ("f", "F", "h", "H") and base in (8, 10):
            error.help(f"a floating number needs a point: write {digits}.0{suffix}")
        raise error
    try:
        value = int(digits, base)
    except ValueError:
        name = {2: "binary", 8: "octal", 16: "hexadecimal"}[base]
        hint = "a number that starts with 0 is octal: remove the 0" if base == 8 else None
        raise SourceError(loc, f"'{digits}' is not a valid {name} number", hint) from None
    if value >> 64:
        raise SourceError(loc, f"the integer {digits} does not fit in 64 bits")
    # OpenCL C has no binary numbers, and its `long` is as wide as `long long`.
    text = None if base == 2 else digits + suffix.replace("ll", "l").replace("LL", "L")
    signed_only = base == 10 and types[0].signed
    for t in types:
        if value >> (8 * t.size - t.signed) == 0 and (t.signed or not signed_only):
            return tree.Literal(loc, t, tree.PRVALUE, value, text)
    return tree.Literal(loc, types[-1], tree.PRVALUE, value)


def _floating(loc: Location, parts: re.Match[str], hexadecimal: bool) -> tree.Literal:
    text, suffix = parts[0], parts.string[parts.end() :]
    fraction = (parts[2] or ".")[1:]
    if not parts[1] + fraction:
        raise SourceError(loc, f"the number {parts.string} has no digits")
    if hexadecimal and not parts[3]:
        raise SourceError(
            loc, "a hexadecimal floating number needs an exponent", f"write {text}p0{suffix}"
        )
    t = _FLOAT_TYPES.get(suffix.lower())
    if t is None:
        if suffix[0] in "eE" and not parts[3]:
            raise SourceError(loc, f"the exponent of {parts.string} has no digits")
        raise SourceError(loc, f"invalid suffix '{suffix}' on the floating number {text}")
    try:
        value = float.fromhex(text) if hexadecimal else float(text)
    except OverflowError:
        value = math.inf
    if t.size < 8 and not _near_a_tie(value, t.size):
        value = round_float(value, t.size)
    elif t.size < 8:
        digits = int(parts[1] + fraction, 16 if hexadecimal else 10)
        radix, digit_weight = (2, 4) if hexadecimal else (10, 1)
        exponent = int(parts[3] or 0) - digit_weight * len(fraction)
        scale = radix ** abs(exponent)
        above, below = (digits * scale, 1) if exponent >= 0 else (digits, scale)
        value = round_ratio(above, below, t.size)
    spelling = text if t.size == 8 else text + suffix
    return tree.Literal(loc, t, tree.PRVALUE, value, None if value == math.inf else spelling)


def _near_a_tie(value: float, size: int) -> bool:
    """Whether the digits that a double has lost could decide how it rounds."""
    below, above = math.nextafter(value, 0), math.nextafter(value, math.inf)
    return round_float(below, size) != round_float(above, size)


def character(node: CharLiteral) -> tree.Literal:
    text = split_suffix(node.text)[0]
    prefix, _, body = text[:-1].partition("'")
    t = _CHARACTER_TYPES[prefix]
    units: list[int] = []
    for part in _unescape(node.loc, body, 8 * t.size):
        if isinstance(part, int):
            units.append(part)
            continue
        encoded = list(part.encode("utf-8", "surrogateescape") if t is CHAR else map(ord, part))
        if len(encoded) > len(part) or max(encoded) >> (8 * t.size):
            raise SourceError(
                node.loc, f"{text} does not fit in a '{t.name}'", "use a string, or write U'...'"
            )
        units += encoded
    if not units:
        raise SourceError(node.loc, "a character literal cannot be empty")
    value = units[0]
    if len(units) > 1:
        if prefix or len(units) > 4:
            raise SourceError(
                node.loc, f"{text} holds too many characters", "a string takes double quotes"
            )
        t, value = INT, int.from_bytes(bytes(units), "big")
    value = _as(t, value)
    portable = re.fullmatch(r"'(?:[ -\[\]-~]|\\[abfnrtv0\\'\"])'", text)
    return tree.Literal(node.loc, t, tree.PRVALUE, value, text if portable else None)


def string_bytes(node: StringLiteral) -> bytes:
    """The bytes of adjacent string tokens, without the final NUL."""
    element, units = string_units(node)
    if element is not CHAR:
        message = "wide strings cannot stand here"
        raise SourceError(node.loc, message, "remove the L, u or U before the quote")
    return bytes(units)


def string_units(node: StringLiteral) -> tuple[Scalar, list[int]]:
    """The character type of adjacent string tokens, and their code units as unsigned numbers."""
    pieces = [split_suffix(piece)[0][:-1].partition('"') for piece in node.pieces]
    prefixes = {prefix.removesuffix("R") for prefix, _, _ in pieces} - {""}
    if len(prefixes) > 1:
        raise SourceError(node.loc, "these strings have different prefixes", "give them one")
    t, units = _CHARACTER_TYPES["".join(prefixes)], []
    for prefix, _, body in pieces:
        if prefix.endswith("R"):
            fence = body.index("(") + 1
            parts: list[int | str] = [body[fence:-fence]]
        else:
            parts = _unescape(node.loc, body, 8 * t.size)
        for part in parts:
            units += [part] if isinstance(part, int) else _encoded(node.loc, part, t)
    return t, units


def _encoded(loc: Location, text: str, t: Scalar) -> list[int]:
    if t is CHAR:
        return list(text.encode("utf-8", "surrogateescape"))
    try:
        data = text.encode(f"utf-{8 * t.size}-le")
    except UnicodeEncodeError:
        message = "this wide string holds bytes that are no text"
        raise SourceError(loc, message, "name the file's encoding with -finput-charset") from None
    return [int.from_bytes(data[at : at + t.size], "little") for at in range(0, len(data), t.size)]


def wide_string(loc: Location, element: Scalar, units: list[int]) -> Variable:
    """OpenCL C has none, so it is a constant array."""
    t = array_of(qualified(element, const=True), len(units) + 1)
    values = [_as(element, unit) for unit in (*units, 0)]
    items: list[tree.Expr] = [tree.Literal(loc, element, tree.PRVALUE, value) for value in values]
    made = Variable("text", loc, None, t, "static", constexpr=True, hidden=True)
    made.constant = tree.ArrayInit(loc, t.bare, tree.PRVALUE, items)
    return made


def units_of(e: tree.Expr) -> list[int] | None:
    """The characters of a string literal of any width, without the final NUL."""
    if isinstance(e, tree.String):
        return [_as(CHAR, byte) for byte in e.value]
    named = e.variable if isinstance(e, tree.VarRef) and e.variable.hidden else None
    if named is None or not isinstance(named.constant, tree.ArrayInit) or named.state:
        return None
    return [int(tree.number_in(item) or 0) for item in named.constant.items[:-1]]


def _as(t: Scalar, unit: int) -> int:
    return unit - (1 << 8 * t.size) if t.signed and unit >> 8 * t.size - 1 else unit


def _unescape(loc: Location, body: str, bits: int) -> list[int | str]:
    """Runs of text, and the code units of `bits` bits that escapes give."""
    parts = re.split(_ESCAPE, body) if "\\" in body else [body]
    return [_escape(loc, part, bits) if i % 2 else part for i, part in enumerate(parts) if part]


def _escape(loc: Location, escape: str, bits: int) -> int | str:
    mark, digits = escape[1], escape[2:]
    if mark in "uU":
        code = int(digits, 16) if len(digits) == (4 if mark == "u" else 8) else -1
        if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            raise SourceError(
                loc,
                f"'{escape}' names no Unicode character",
                "write \\u and four hexadecimal digits, or \\\\ for a backslash",
            )
        return chr(code)
    if mark not in "x01234567":
        return _CONTROLS.get(mark, mark)
    if escape == "\\x":
        raise SourceError(loc, "'\\x' needs hexadecimal digits", "write \\\\ for a backslash")
    code = int(digits, 16) if mark == "x" else int(escape[1:], 8)
    if code >> bits:
        raise SourceError(loc, f"the escape '{escape}' does not fit in {bits} bits")
    return code
