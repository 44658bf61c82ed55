"""Which tokens of the page's two sides are pointers or links.

A mark holds in one clone or struct variant, so a token of the C++ may have many.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from cxx2cl.explain.decisions import Decisions
from cxx2cl.explain.highlight import Token
from cxx2cl.explain.mentions import Mention, Mentions
from cxx2cl.explain.sources import Sources
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Pointer, Struct
from cxx2cl.source.location import Location

# The C name where it holds, a letter for each space, and the C name that it leads to.
Mark: TypeAlias = tuple[str, str, str]


class Marks:
    def __init__(self, decisions: Decisions, sources: Sources, output: list[list[Token]]) -> None:
        self.of: dict[Token, dict[Mark, None]] = {}
        self.extents: dict[str, tuple[int, int]] = {}  # each definition's first and last row
        self._names = decisions.run.output.names
        self._sources = sources
        self._columns: dict[int, dict[int, Token]] = {}
        self._defined = {
            name: owner
            for owner, name in self._names.items()
            if isinstance(owner, ir.Function | Struct)
        }
        mentions = Mentions(decisions)
        for name, first, last in self._definitions(output):
            owner = self._defined[name]
            self.extents[name] = first, last
            if isinstance(owner, Struct):
                found = mentions.of_struct(owner)
                self._mark_source(owner.loc, _written(owner.loc), (name, "", name))
            else:
                found = mentions.of_function(owner)
            self._mark_output(name, found, output[first : last + 1])
            for mention in found:
                within, letters, target = self._mark(name, mention)
                mark = within, letters if _is_lettered(mention) else "", target
                self._mark_source(mention.loc, _spelling(mention), mark)

    def _definitions(self, output: list[list[Token]]) -> Iterator[tuple[str, int, int]]:
        """The output has one declaration after another, each ending its last row."""
        first, depth, name, is_body = None, 0, "", False
        for index, row in enumerate(output):
            code = [t for t in row if t.kind not in ("comment", "directive") and t.text.strip()]
            for token in code:
                first = index if first is None else first
                if not token.kind:
                    depth += token.text.count("{") - token.text.count("}")
                    is_body |= depth > 0
                elif depth == 0 and token.kind != "string" and token.text in self._defined:
                    # A function's own name comes before the types of its parameters.
                    is_function = isinstance(self._defined.get(name), ir.Function)
                    name = name if is_function else token.text
            if first is not None and code and depth == 0 and code[-1].text.endswith(("}", ";")):
                owner = self._defined.get(name)
                is_struct = is_body and output[first][0].text in ("typedef", "struct", "union")
                if isinstance(owner, ir.Function) or (owner is not None and is_struct):
                    yield name, first, index
                first, name, is_body = None, "", False

    def _mark_output(self, within: str, found: list[Mention], rows: list[list[Token]]) -> None:
        expected: dict[str, list[Mark]] = {}
        for mention in found:
            if mention.named in self._names:
                mark = self._mark(within, mention)
                expected.setdefault(self._names[mention.named], []).append(mark)
        tokens: dict[str, list[Token]] = {}
        for token in (token for row in rows for token in row):
            if token.kind in ("name", "keyword"):
                tokens.setdefault(token.text, []).append(token)
        for name, same in tokens.items():
            marks = expected.get(name) or [(within, "", name if name in self._defined else "")]
            # The emitter may drop or repeat a mention. Then only unanimous marks are safe.
            if len(marks) != len(same):
                marks = marks[:1] * len(same) if len(set(marks)) == 1 else []
            for token, mark in zip(same, marks, strict=False):
                self._add(token, mark)

    def _mark_source(self, loc: Location, spelling: str, mark: Mark) -> None:
        """Code that the compiler made borrows a place, so the token there must be the name."""
        row = self._sources.spelled(loc)
        if row is None:
            return
        if row not in self._columns:
            self._columns[row] = {token.column: token for token in self._sources.rows[row]}
        token = self._columns[row].get(loc.column)
        if token is not None and token.kind and token.text == spelling:
            self._add(token, mark)

    def _add(self, token: Token, mark: Mark) -> None:
        if mark[1] or mark[2]:
            self.of.setdefault(token, {})[mark] = None

    def _mark(self, within: str, mention: Mention) -> Mark:
        target = self._names[mention.named] if isinstance(mention.named, ir.Function) else ""
        return within, "".join(space[0] for space in mention.spaces), target


def _is_lettered(mention: Mention) -> bool:
    """Whether a letter after this name in the C++ would be read rightly."""
    named = mention.named
    if _written(mention.loc) == "operator":
        return False  # the name goes on
    # This may be a reference to a pointer, and the letter would be taken for the pointer's.
    type = named.result if isinstance(named, ir.Function) else named.type
    return not (isinstance(type, Pointer) and isinstance(type.target, Pointer))


def _spelling(mention: Mention) -> str:
    """The name in the C++. A variable that was split by space has a suffix in the C."""
    named, written = mention.named, _written(mention.named.loc)
    if isinstance(named, ir.Function) or named.name.startswith(f"{written}_"):
        return written
    return named.name


def _written(loc: Location) -> str:
    return getattr(loc, "text", "")
