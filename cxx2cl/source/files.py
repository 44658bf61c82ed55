"""Bytes to text, for files as people save them."""

from __future__ import annotations

import codecs
import functools
import os

import webencodings

from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.location import Location, SourceFile
from cxx2cl.support.record import record

_ASCII = "".join(map(chr, range(32, 127))).replace("\\", "\\u0041")


@record
class RenumberedFile(SourceFile):
    """The part of a file after `#line`. Line `n` of it is line `n - shift` of `text`."""

    shift: int = 0


def read_source(
    path: str, limit: int, included_from: Location | None = None, charset: str = "utf-8"
) -> SourceFile:
    """Read a file of at most `limit` bytes."""
    if os.path.isdir(path):
        raise FatalError(included_from, f"cannot read '{path}': it is a folder, not a file")
    try:
        with open(path, "rb") as stream:
            data = bytearray()
            while len(data) <= limit and (piece := stream.read(1 << 20)):
                data += piece
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise FatalError(included_from, f"cannot read '{path}': {reason.lower()}") from None
    if len(data) > limit:
        raise FatalError(
            included_from,
            f"'{path}' is larger than the input limit of {limit} bytes",
            "raise the limit with --max-input-bytes",
        )
    return decode_source(path, bytes(data), included_from, charset)


def decode_source(
    name: str, data: bytes, included_from: Location | None = None, charset: str = "utf-8"
) -> SourceFile:
    """A file with the text of `data`."""
    try:
        return SourceFile(name, decode(data, charset), included_from)
    except ValueError as error:
        raise FatalError(included_from, f"cannot read '{name}': {error}") from None


def decode(data: bytes, charset: str = "utf-8") -> str:
    """Text with "\\n" line ends. Raises ValueError, with the reason, for what is no text.

    A byte order mark overrides `charset`. A byte that is no character becomes a lone surrogate.
    """
    if len(data) % 2 and data.endswith((b"\0", b"\x1a")):
        data = data[:-1]  # one byte of padding is half a character of UTF-16
    encoding = webencodings.Encoding(charset, codecs.lookup(charset))
    try:
        text: str = webencodings.decode(data, encoding, "surrogateescape")[0]
    except UnicodeDecodeError as error:
        raise ValueError(
            f"byte {error.start} is not valid {error.encoding.upper()}; a byte order mark or "
            "-finput-charset names the encoding"
        ) from None
    text = text.rstrip("\0\x1a\r\n") + "\n" if _ends_in_padding(text) else text
    if "\0" in text:
        raise ValueError(_why_not_text(data))
    # "\r\r\n" is what a second conversion to CRLF leaves.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def is_charset(name: str) -> bool:
    """Whether source can be read in the codec `name`: UTF-16, or one that keeps ASCII as it is."""
    try:
        is_wide = codecs.lookup(name).name.startswith("utf-16")
        return is_wide or _ASCII.encode().decode(name, "surrogateescape") == _ASCII
    except (LookupError, ValueError):
        return False


def source_line(location: Location) -> str | None:
    """The text of the line that `location` is on, if there is one."""
    file = location.file
    number = location.line - (file.shift if isinstance(file, RenumberedFile) else 0)
    lines = _lines(file.text) if file.text else []
    return lines[number - 1] if 0 < number <= len(lines) else None


@functools.lru_cache(maxsize=8)  # a file may have thousands of warnings
def _lines(text: str) -> list[str]:
    return text.split("\n")


def _ends_in_padding(text: str) -> bool:
    return text.rstrip("\r\n").endswith(("\0", "\x1a"))


def _why_not_text(data: bytes) -> str:
    """Words for the error only: nothing is read on the strength of this."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "it is UTF-32; save it as UTF-8"
    even, odd = data[0:512:2].count(0), data[1:512:2].count(0)
    if max(even, odd) > 8 * min(even, odd) + len(data[:512]) // 8:
        flag = f"-finput-charset=utf-16{'be' if even > odd else 'le'}"
        return f"it looks like UTF-16 without a byte order mark; save it as UTF-8, or give {flag}"
    if data.count(0) == 1:
        return f"line {len(data[: data.index(0) + 1].splitlines())} has a NUL byte; remove it"
    return "it is a binary file, not source text"
