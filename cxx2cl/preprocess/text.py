"""Tokens back to text, for -E."""

from __future__ import annotations

from cxx2cl.preprocess.lexer import stay_apart
from cxx2cl.preprocess.tokens import END, PRAGMA, Token


def to_text(tokens: list[Token]) -> str:
    """Source text that gives `tokens` again, with the lines and indentation that they had."""
    lines: list[list[Token]] = []
    place = None
    for token in tokens:
        site = token.site
        # A macro's arguments may lie on later lines than the rest of its result.
        same_line = place is not None and site.file is place.file and site.line <= place.line
        if token.kind == PRAGMA:
            lines.append([token])
            place = None
        elif same_line:
            lines[-1].append(token)
        elif token.kind != END:
            lines.append([token])
            place = site
    return "".join([_line(line) + "\n" for line in lines])


def on_one_line(tokens: list[Token]) -> str:
    """The tokens with their own spacing, and a space wherever two would run together."""
    parts: list[str] = []
    for token in tokens:
        if parts and (token.spaced or not stay_apart(parts[-1], token.text)):
            parts.append(" ")
        parts.append(token.text)
    return "".join(parts)


def _line(tokens: list[Token]) -> str:
    if tokens[0].kind == PRAGMA:
        return f"#pragma {tokens[0].text}"
    return " " * min(tokens[0].site.column - 1, 40) + on_one_line(tokens)
