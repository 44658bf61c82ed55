"""Leaves out the declarations of the standard headers that a program cannot name.

A header's directives are obeyed where it is included, but its declarations are only noted. When the
program's own tokens are complete, the declarations that they name are tokenized, then those that
these name, and so on; each is put where its header was included. They see the library's macros
alone, so a program's `#define T float` cannot break them.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from cxx2cl.options import Options
from cxx2cl.preprocess.expansion import Expander
from cxx2cl.preprocess.lexer import scan
from cxx2cl.preprocess.macros import MacroTable, define_operator
from cxx2cl.preprocess.outline import Piece, outline
from cxx2cl.preprocess.pragmas import Pragmas
from cxx2cl.preprocess.tokens import DEFERRED, PUNCT, Token
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.location import SourceFile
from cxx2cl.support.record import record

# The compiler looks these up for braced lists and structured bindings.
IMPLICIT = ("initializer_list", "tuple_size", "tuple_element", "get")
# A literal with one of the library's suffixes. `2i` needs what a header declares as `""i`.
_SUFFIXED = r'(?s)(?:[\d.].*?|.*")(i[fl]?|sv)'


@record
class _Declaration:
    piece: Piece
    file: SourceFile
    macros: MacroTable
    position: int  # among the program's tokens
    tokens: list[Token] | None = None  # once it is needed


class Library:
    def __init__(self, predefined: MacroTable, options: Options, reporter: Reporter) -> None:
        self._options = options
        self._macros = dict(predefined)
        self._expander = Expander(self._macros, options.limits, reporter)
        self._pragmas = Pragmas(self._expander, reporter, lambda: None)
        define_operator(self._macros, "_Pragma", self._pragmas.operator)
        self._shared = False  # a declaration holds `_macros`, so it must be copied to change
        self._runs: dict[Token, list[Piece]] = {}
        self._declarations: list[_Declaration] = []

    def scan(self, file: SourceFile) -> list[list[Token]]:
        """The groups of a standard header, with a DEFERRED token for each run of declarations."""
        pieces = outline(file.text)
        if pieces is None:
            return scan(file)
        groups: list[list[Token]] = []
        for piece in pieces:
            if piece.directive:
                groups += scan(file, piece.text, piece.line)
                continue
            if not groups or groups[-1][0].kind != DEFERRED:
                groups.append([Token(file, piece.line, 1, None, None, DEFERRED, "", spaced=True)])
            self._runs.setdefault(groups[-1][0], []).append(piece)
        return groups

    def defer(self, run: Token, position: int) -> None:
        """Note that the declarations behind the DEFERRED token `run` belong at `position`."""
        self._shared = True
        self._declarations += [
            _Declaration(piece, run.file, self._macros, position) for piece in self._runs[run]
        ]

    def copy_macro(self, name: str, macros: MacroTable) -> None:
        """Follow a standard header's #define or #undef."""
        if self._shared:
            self._macros, self._shared = dict(self._macros), False
        if name in macros:
            self._macros[name] = macros[name]
        else:
            self._macros.pop(name, None)

    def merged(self, program: list[Token], wanted: Collection[str] = IMPLICIT) -> list[Token]:
        """`program` with the declarations that it needs, and those of `wanted`."""
        used = _names(program) | set(wanted)
        used.update(re.findall(r"\w+", " ".join(self._options.instantiate.values())))
        suffixed = [re.fullmatch(_SUFFIXED, text) for text in used if not text.isidentifier()]
        used.update(f'""{match[1]}' for match in suffixed if match)
        self._load_needed(used)
        tokens: list[Token] = []
        done = 0
        for declaration in self._declarations:
            if declaration.tokens is not None:
                tokens += program[done : declaration.position]
                tokens += declaration.tokens
                done = declaration.position
        return tokens + program[done:]

    def _load_needed(self, used: set[str]) -> None:
        classes = {n for d in self._declarations if d.piece.is_class for n in d.piece.names}
        waiting: dict[str, list[_Declaration]] = {}  # for a name that is not used so far
        pending = self._declarations[::-1]
        while pending:
            declaration = pending.pop()
            piece = declaration.piece
            if declaration.tokens is not None:
                continue
            if piece.names and used.isdisjoint(piece.names):
                missing = list(piece.names)
            else:
                missing = [name for name in piece.subjects if name in classes and name not in used]
            for name in missing:
                waiting.setdefault(name, []).append(declaration)
            if not missing:
                declaration.tokens = self._tokens(declaration)
                new = _names(declaration.tokens) - used
                used |= new
                for name in sorted(new):
                    pending += waiting.pop(name, ())

    def _tokens(self, declaration: _Declaration) -> list[Token]:
        self._expander.macros = declaration.macros
        tokens: list[Token] = []
        for group in scan(declaration.file, declaration.piece.text, declaration.piece.line):
            if group[0].text == "#":
                tokens += self._pragmas.directive(group[0], group[2:])
            else:
                tokens += self._expander.expand(group)
        return tokens


def _names(tokens: list[Token]) -> set[str]:
    """The names in `tokens` that could be those of a namespace's members."""
    names = {token.text for token in tokens[:1]}
    for index in range(1, len(tokens)):
        token = tokens[index]
        if token.kind != PUNCT and tokens[index - 1].text != ".":
            names.add(token.text)
    return names
