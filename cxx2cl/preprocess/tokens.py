"""What the preprocessor hands to the parser."""

from __future__ import annotations

from cxx2cl.record import record
from cxx2cl.source.location import Location

# Token kinds. Keywords are names here; the parser tells them apart.
NAME = "name"
NUMBER = "number"  # a preprocessing number, with its suffix
CHAR = "char"  # with prefix, quotes and suffix, escapes undecoded
STRING = "string"  # likewise; adjacent strings are not yet joined
PUNCT = "punct"  # digraphs have their usual spelling; ">>" is one token
PRAGMA = "pragma"  # the text after `#pragma`, or of `_Pragma`, for the pragmas that go on
END = "end"  # the last token of the input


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
