"""Errors for text that is no token."""

from __future__ import annotations

from cxx2cl.preprocess.tokens import Token
from cxx2cl.source.diagnostics import SourceError

# What word processors and web pages put in the place of each ASCII character.
_LOOKALIKES = {
    '"': "\u201c\u201d\u201e\u201f\u2033\xab\xbb",
    "'": "\u2018\u2019\u201a\u201b\u2032\xb4`",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212",
    "*": "\xd7\u2217\xb7\u22c5",
    "/": "\xf7\u2044\u2215",
    "<=": "\u2264",
    ">=": "\u2265",
    "!=": "\u2260",
    "->": "\u2192",
}


def stray_error(token: Token) -> SourceError:
    text = token.text
    if text[0] in "\"'":
        return SourceError(token, f"missing the closing {text[0]} on this line")
    if '"' in text:
        return SourceError(token, "this raw string is never closed")
    character = next((c for c in text if not ("a" + c).isidentifier() and c != "$"), text[0])
    return SourceError(token, f"{_describe(character)} cannot stand here", _advice(character))


def _describe(character: str) -> str:
    import unicodedata

    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:
        return f"the byte 0x{code - 0xDC00:02X}"
    if character.isascii() and character.isprintable():
        return f"the character '{character}'"
    name = f"U+{code:04X} {unicodedata.name(character, '')}".rstrip()
    return f"the character {character} ({name})" if character.isprintable() else name


def _advice(character: str) -> str | None:
    import unicodedata

    if character == "\\":
        return "a backslash joins two lines only when it ends the first"
    plain = next((plain for plain, others in _LOOKALIKES.items() if character in others), None)
    if plain is None and unicodedata.decomposition(character).startswith(("<wide>", "<compat>")):
        plain = unicodedata.normalize("NFKC", character)
    return f"write {plain} instead" if plain and plain.isascii() else None
