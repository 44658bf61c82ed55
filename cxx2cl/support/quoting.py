r"""Flags in one string. Quotes work as in a shell, but a Windows path keeps its backslashes.

    -I C:\src\inc\ -I "\\server\my share" -I my\ folder -DNAME=\"x\"

`shlex` takes a backslash as an escape either everywhere or nowhere.
"""

from __future__ import annotations

import re

_QUOTES = "'\""
_BLANKS = " \t\r\n"


def split_words(text: str) -> list[str]:
    """Raises ValueError if a quote is left open."""
    words: list[str] = []
    word: str | None = None
    quote = ""
    chars = list(reversed(text.replace("\r\n", "\n")))
    while chars:
        char = chars.pop()
        if char in _BLANKS and not quote:
            words += [] if word is None else [word]
            word = None
        elif char in (quote or _QUOTES):
            word, quote = word or "", "" if quote else char
        elif char == "\\" and chars and chars[-1] in _escapable(word or "", words, quote):
            if (escaped := chars.pop()) != "\n":
                word = (word or "") + escaped
        else:
            word = (word or "") + char
    if quote:
        raise ValueError("no closing quotation")
    return words if word is None else [*words, word]


def _escapable(word: str, earlier: list[str], quote: str) -> str:
    """The characters that a backslash escapes after this start of a word."""
    if quote == "'":
        return ""
    special = quote or _QUOTES + _BLANKS
    if word.startswith("-D") or earlier[-1:] == ["-D"]:
        return special + "\\"
    return "" if re.search(r"\\|[A-Za-z]:$", word) else special
