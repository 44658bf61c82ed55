"""Bytes to text, for files as people save them."""

from __future__ import annotations

import codecs
import functools
import os
import re

from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.location import Location, SourceFile
from cxx2cl.support.record import record

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

# Shift-JIS must be told from Western text, because a character's second byte may be a backslash.
# Western text never has these: a kana, or a control or rare sign that begins two kanji.
_SURELY_JAPANESE = (
    rb"\x82[\x9f-\xf1]|\x83[\x40-\x96]"
    rb"|[\x81\x88-\x90\x95\x98\x9b\x9d][\x40-\xfc][\x81-\x83\x88-\x9f][\x40-\xfc]"
)
# It seldom has these: such a sign before a letter, or two high bytes that are no letters.
_LIKELY_JAPANESE = (
    rb"[\x81-\x84\x87-\x89\x8b\x8d\x8f\x90\x95\x98\x9b\x9d][\x40-\x7e\xc0-\xfc]"
    rb"|[\x81-\x9f][\x80-\xbf]"
)
# As in "café\n". In Shift-JIS this would be one of the rarest kanji.
_ACCENT_AND_BACKSLASH = rb"(?<![\x81-\x9f])[\xe0-\xfc]\\(?![\x80-\xff])"
# Read as Western text, this would join the next line to a comment.
_FINAL_BACKSLASH = rb"[\x81-\x9f\xe0-\xfc]\\[ \t]*$"
_SHIFT_JIS_CHARACTER = rb"(?s)[\x81-\x9f\xe0-\xfc][\x40-\x7e\x80-\xfc]|."


@record
class RenumberedFile(SourceFile):
    """The part of a file after `#line`. Line `n` of it is line `n - shift` of `text`."""

    shift: int = 0


def read_source(path: str, limit: int, included_from: Location | None = None) -> SourceFile:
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
    return decode_source(path, bytes(data), included_from)


def decode_source(name: str, data: bytes, included_from: Location | None = None) -> SourceFile:
    """Decode a file. Encoding a part of it with `.encoding` and surrogateescape gives its bytes."""
    try:
        text, encoding = _decode(data)
    except UnicodeDecodeError as error:
        message = f"cannot read '{name}': byte {error.start} is not valid {error.encoding.upper()}"
        raise FatalError(included_from, message) from None
    text = text.rstrip("\0\x1a\r\n") + "\n" if _ends_in_padding(text) else text
    if "\0" in text or (encoding != "utf-8" and _is_noise(data)):
        raise FatalError(included_from, f"cannot read '{name}': {_why_not_text(data)}")
    if "\r" in text:
        # "\r\r\n" is what a second conversion to CRLF leaves.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    file = SourceFile(name, text, included_from, False, encoding)
    _refuse_doubtful_splices(file)
    return file


def source_line(location: Location) -> str | None:
    """The text of the line that `location` is on, if there is one."""
    file = location.file
    number = location.line - (file.shift if isinstance(file, RenumberedFile) else 0)
    lines = _lines(file.text) if file.text else []
    return lines[number - 1] if 0 < number <= len(lines) else None


@functools.lru_cache(maxsize=8)  # a file may have thousands of warnings
def _lines(text: str) -> list[str]:
    return text.split("\n")


def _decode(data: bytes) -> tuple[str, str]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            if len(data) % 2 and data.endswith((b"\0", b"\x1a")):
                data = data[:-1]  # padding from a tool that took the file for narrow text
            return data.decode(encoding), "utf-8"  # a kernel's strings are never wide
    if data.startswith(codecs.BOM_UTF8):
        return data.decode("utf-8-sig", "surrogateescape"), "utf-8"
    try:
        return data.decode("utf-8"), "utf-8"
    except UnicodeDecodeError:
        pass
    if _is_shift_jis(data):
        return _shift_jis(data), "cp932"
    return data.decode("cp1252", "surrogateescape"), "cp1252"


def _is_shift_jis(data: bytes) -> bool:
    valid = "\ufffd" not in data.decode("cp932", "replace")
    if valid and re.search(_SURELY_JAPANESE, data):
        return True
    lines = [line.partition(b"//") for line in data.splitlines() if b"\\" in line]
    if any(re.search(_ACCENT_AND_BACKSLASH, code) for code, _, _ in lines):
        return False
    if any(re.search(_FINAL_BACKSLASH, comment) for _, _, comment in lines):
        return True
    unopened_quote = b"\x94\\" in data and b"\x93" not in data  # so it is a common kanji
    return valid and bool(unopened_quote or re.search(_LIKELY_JAPANESE, data))


def _refuse_doubtful_splices(file: SourceFile) -> None:
    """In Big5 or GBK too, a comment's last character may look as if it hid the next line."""
    if file.text.isascii():
        return
    guessed = r"[\udc80-\udcff]" if file.encoding == "utf-8" else r"[^\x00-\x7f\xa0]"
    for found in re.finditer(guessed + r"\\[ \t]*\n", file.text):
        start = file.text.rfind("\n", 0, found.start()) + 1
        if "//" in file.text[start : found.start()]:
            line, column = file.text.count("\n", 0, start) + 1, found.start() - start + 2
            raise FatalError(
                Location(file, line, column, None, None),
                "this may be a backslash that makes the next line a comment, or half a character",
                "save the file as UTF-8",
            )


def _shift_jis(data: bytes) -> str:
    """Some characters have two codes; those whose code would not come back stay as bytes."""
    parts = []
    for code in re.findall(_SHIFT_JIS_CHARACTER, data):
        text = code.decode("cp932", "surrogateescape")
        exact = text.encode("cp932", "surrogateescape") == code or code.endswith(b"\\")
        parts.append(text if exact else code.decode("ascii", "surrogateescape"))
    return "".join(parts)


def _ends_in_padding(text: str) -> bool:
    return text.rstrip("\r\n").endswith(("\0", "\x1a"))


def _is_noise(data: bytes) -> bool:
    """A tenth of compressed or random bytes are controls that text has no use for."""
    start = data[:4096]
    return len(re.findall(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]", start)) > 2 + len(start) // 32


def _why_not_text(data: bytes) -> str:
    start = data[:16]
    if any(half and not any(half) for half in (start[::2], start[1::2])) and any(start):
        return "it looks like UTF-16 without a byte order mark; save it as UTF-8"
    return "it is a binary file, not source text"
