"""What the preprocessor hands to the parser."""

from __future__ import annotations

from cxx2cl.source.location import Location, SourceFile
from cxx2cl.support.record import fresh, record

# Token kinds. Keywords are names here; the parser tells them apart.
NAME = "name"
NUMBER = "number"  # a preprocessing number, with its suffix
CHAR = "char"  # with prefix, quotes and suffix, escapes undecoded
STRING = "string"  # likewise; adjacent strings are not yet joined
PUNCT = "punct"  # digraphs have their usual spelling; ">>" is one token
PRAGMA = "pragma"  # the text after `#pragma`, or of `_Pragma`, for the pragmas that go on
END = "end"  # the last token of the input

# These kinds never leave the preprocessor.
STRAY = "stray"  # text that is no token; an error unless it is skipped or stringified
HIDDEN = "hidden"  # a macro's name, met inside that macro, which is never expanded again
DEFERRED = "deferred"  # declarations of a standard header, not yet tokenized
SYMBOL = "symbol"  # a macro's name that stands for its value, which only the driver will supply


Guard = frozenset[str]  # the extensions without which a device does not get some code


@record
class Token(Location):
    kind: str
    text: str
    spaced: bool  # white space stands before it
    type: str = ""  # the grammar's terminal; the parser sets it


@record
class Preprocessed:
    """No token object occurs twice in `tokens`, so the parser may mark them."""

    tokens: list[Token]
    files: list[str]  # the path of every file read, the main one first
    system_files: set[str]  # those of `files` that are system headers
    # What else the result depends on, for a cache of it.
    headers: dict[str, SourceFile] = fresh(factory=dict)  # each included path, as it was read
    absent: list[str] = fresh(factory=list)  # paths that were tried and not found
    present: list[str] = fresh(factory=list)  # paths that were found and not read
    guards: dict[object, Guard] = fresh(factory=dict)  # by the `position` of each guarded name


def position(at: Location) -> object:
    """What a token shares with the locations that are copied from it."""
    return at.file, at.line, at.column, at.expansion


def made_at(where: Location, kind: str, text: str, spaced: bool = True) -> Token:
    """A new token in the place of `where`."""
    return Token(where.file, where.line, where.column, where.expansion, None, kind, text, spaced)


def copied(tokens: list[Token]) -> list[Token]:
    return [
        Token(t.file, t.line, t.column, t.expansion, t.comment, t.kind, t.text, t.spaced)
        for t in tokens
    ]


def spelling(tokens: list[Token]) -> str:
    """The tokens on one line, with a space wherever the source has white space."""
    return "".join([" " + t.text if t.spaced else t.text for t in tokens]).lstrip(" ")
