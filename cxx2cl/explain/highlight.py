"""Code as rows of tokens, each with a kind that the style sheet knows."""

from __future__ import annotations

import functools
import re
from typing import Any, ClassVar, Final

from pygments.lexer import include
from pygments.lexers.c_cpp import CppLexer
from pygments.token import Comment, Keyword, Name, Number, Punctuation, String, Whitespace

from cxx2cl.opencl.spaces import SPACES
from cxx2cl.support.record import record

_KINDS: Final = (
    (Comment.Preproc, "directive"),
    (Comment.PreprocFile, "string"),
    (Comment, "comment"),
    (Keyword.Type, "type"),
    (Keyword, "keyword"),
    (Name.Builtin, "keyword"),
    (String, "string"),
    (Number, "number"),
    (Name, "name"),
)
_TYPE: Final = (
    r"(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?|(image\w+|sampler|event)_t"
)
_KEYWORDS: Final = ("kernel", "read_only", "write_only", "read_write", "attribute__")


@record
class Token:
    column: int  # from 1
    text: str
    kind: str  # empty for white space and punctuation


class _Lexer(CppLexer):
    """Without the search for function heads, which takes quadratic time on some code."""

    tokens: ClassVar[Any] = {
        "root": [
            (r"\s*\n", Whitespace),  # or each blank line would scan all those after it
            include("whitespace"),
            include("statements"),
            (r"[{};]", Punctuation),
        ]
    }


def tokenize(text: str) -> list[list[Token]]:
    """A row for each line. The lexer only says where tokens start, so no text can be lost."""
    text = text if text.endswith("\n") else text + "\n"
    lexer: Any = _Lexer  # its stubs are untyped
    starts = [(start, type) for start, type, _ in lexer().get_tokens_unprocessed(text)]
    rows: list[list[Token]] = [[]]
    done, column = 0, 1
    for (_, type), (end, _) in zip(starts, [*starts[1:], (len(text), None)], strict=True):
        for index, part in enumerate(text[done:end].split("\n")):
            if index:
                rows.append([])
                column = 1
            if part:
                rows[-1].append(Token(column, part, _kind(type, part)))
                column += len(part)
        done = max(done, end)
    return rows[:-1]


@functools.lru_cache(4096)
def _kind(type: Any, text: str) -> str:
    kind = next((kind for parent, kind in _KINDS if type in parent), "")
    if kind in ("name", "keyword"):
        word = text.removeprefix("__")
        if word in _KEYWORDS:
            return "keyword"
        # Plain `private` is nearly always the access specifier.
        if word in SPACES and text != "private":
            return word
        if re.fullmatch(_TYPE, text):
            return "type"
    return kind
