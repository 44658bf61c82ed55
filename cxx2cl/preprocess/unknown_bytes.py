"""Refuses a byte that the file's charset lacks, wherever it could change the program.

Decoding keeps such a byte as a lone surrogate. In a comment or a skipped group it means nothing,
so a file with Windows-1252 or Shift-JIS remarks needs no flag.
"""

from __future__ import annotations

import re
from itertools import zip_longest

from cxx2cl.preprocess.lexer import scan
from cxx2cl.preprocess.tokens import Token
from cxx2cl.source.diagnostics import FatalError
from cxx2cl.source.location import Location, SourceFile

_UNKNOWN = r"[\udc80-\udcff]"
# In Shift-JIS, Big5 and GBK, a character's second byte may look like a backslash.
_DOUBTFUL_BACKSLASH = r"(?<=[^\x00-\x7f])\\"
# In Windows-1252 this byte is a space, and so it may stand in a directive that ends a group.
_DOUBTFUL_SPACE = r"\udca0(?=[ \t\udca0]{0,200}(?:#|if|el|endif))"
# The rest of these directives is for people.
_PROSE = r"# (error|warning|else|endif|pragma (region|endregion|mark|message))( .*)?"
_ADVICE = (
    "name the file's encoding, as in -finput-charset=cp1252 (Western) or -finput-charset=cp932 "
    "(Shift-JIS), or save it as UTF-8"
)


def has_unknown_bytes(text: str) -> bool:
    return not text.isascii() and re.search(_UNKNOWN, text) is not None


def refuse_in_tokens(group: list[Token]) -> None:
    """`group` is a directive or text that is about to count."""
    if re.fullmatch(_PROSE, " ".join([token.text for token in group[:3]])):
        return
    for token in group:
        if found := re.search(_UNKNOWN, token.text):
            raise _error(token, found[0], "is no character")


def refuse_two_readings(file: SourceFile, groups: list[list[Token]]) -> None:
    """Even a comment may hide the next line, if what ends it is taken for a backslash.

    The file must give the tokens `groups` whichever way its doubtful bytes are read.
    """
    other = re.sub(_DOUBTFUL_SPACE, " ", re.sub(_DOUBTFUL_BACKSLASH, "@", file.text))
    if other == file.text:
        return
    for ours, theirs in zip_longest(_places(groups), _places(scan(file, other))):
        if ours != theirs:
            raise _last_doubt(file, other, min(filter(None, (ours, theirs)))[0])


def _places(groups: list[list[Token]]) -> list[tuple[int, int, str, bool]]:
    return [(t.line, t.column, t.kind, t is group[0]) for group in groups for t in group]


def _last_doubt(file: SourceFile, other: str, last_line: int) -> FatalError:
    """The error for the last place, up to `last_line`, at which the two texts differ."""
    lines = zip(file.text.split("\n")[:last_line], other.split("\n"), strict=False)
    number, ours, theirs = max((n, a, b) for n, (a, b) in enumerate(lines, 1) if a != b)
    index = max(i for i, character in enumerate(ours) if character != theirs[i])
    where = Location(file, number, index + 1, None, None)
    if ours[index] != "\\":
        return _error(where, ours[index], "may be a space, but is no character")
    return FatalError(where, "this may be a backslash, or the second byte of a character", _ADVICE)


def _error(where: Location, byte: str, fault: str) -> FatalError:
    message = f"the byte 0x{ord(byte) - 0xDC00:02X} {fault} in the encoding that this is read in"
    return FatalError(where, message, _ADVICE)
