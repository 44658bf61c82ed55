"""Tokens to a syntax tree, through lark."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cxx2cl.options import Options
    from cxx2cl.preprocess.tokens import Token
    from cxx2cl.source.diagnostics import Reporter
    from cxx2cl.syntax.nodes import TranslationUnit


def parse(tokens: list[Token], options: Options, reporter: Reporter) -> TranslationUnit:
    """Parse `tokens`, reporting every syntax error outside the function bodies of headers."""
    # Imported here so that the nodes and the tables can be used without the parser.
    from cxx2cl.syntax.parser import Parser

    return Parser(tokens, options).run(reporter)
