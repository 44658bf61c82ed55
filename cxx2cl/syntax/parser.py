"""Parses one translation unit: first its declarations, then the function bodies that were held."""

from __future__ import annotations

import re
from typing import Any

from cxx2cl.options import Options
from cxx2cl.preprocess.lexer import scan_fragment
from cxx2cl.preprocess.tokens import END, Token, made_at
from cxx2cl.source.diagnostics import FatalError, Reporter, SourceError
from cxx2cl.source.location import NOWHERE, Location
from cxx2cl.syntax import tables
from cxx2cl.syntax.builders import expressions, names
from cxx2cl.syntax.builders.classes import Classes
from cxx2cl.syntax.builders.declarations import Declarations
from cxx2cl.syntax.builders.declarators import Declarators
from cxx2cl.syntax.builders.state import HeldBody, State
from cxx2cl.syntax.builders.statements import Statements
from cxx2cl.syntax.feeder import Feeder
from cxx2cl.syntax.lookahead import Lookahead
from cxx2cl.syntax.machine import configure
from cxx2cl.syntax.nodes import Body, Decl, LoopPragma, Name, TranslationUnit
from cxx2cl.syntax.scopes import LOCAL
from cxx2cl.syntax.stream import Stream, prepare


class Parser:
    def __init__(self, tokens: list[Token], options: Options) -> None:
        limits = options.limits
        state = self.state = State(options.cxx, limits.nesting, limits.errors, self._parse_body)
        stateful = (expressions.Expressions, Statements, Declarators, Classes, Declarations)
        builders = [names, expressions, *(builder(state) for builder in stateful)]
        self.configurations = configure(tables.load(), builders)
        self._stream = prepare(tokens, state.cxx, state.max_nesting)
        self._ahead = self._lookahead(self._stream)

    def run(self, reporter: Reporter) -> TranslationUnit:
        try:
            return TranslationUnit(self._parse_unit(), self._parse_name)
        finally:
            for warning in self.state.warnings:
                reporter.warn(*warning)
            for _, error in sorted(self.state.errors, key=lambda entry: entry[0]):
                reporter.report(error)
            self.state.errors.clear()

    def _parse_unit(self) -> list[Decl]:
        state = self.state
        if self._stream.faults:
            for fault in self._stream.faults:
                state.add_error(fault)
            return []
        if self._stream.packs:
            from cxx2cl.syntax import packing

            packing.note_limits(state, self._stream.tokens)
        feeder = Feeder(self, self._stream, self._ahead, "translation_unit")
        decls: list[Decl] = []
        try:
            decls = feeder.parse(0, len(self._stream.tokens) - 1)
        except FatalError:
            raise
        except SourceError as error:
            state.add_error(error)
        for held in state.bodies:  # grows as local classes are met
            if not self._stream.tokens[held.start].site.file.on_use:
                self._complete(held)
        return decls

    def _parse_name(self, text: str) -> Name:
        scopes = self.state.scopes
        scopes.current, scopes.position = scopes.root, len(self._stream.tokens)
        name: Name = self._fragment(text, NOWHERE, "lone_name")
        if self.state.errors:
            raise self.state.errors.pop()[1]
        return name

    def loop_pragma(self, token: Token) -> LoopPragma:
        count = token.text.removeprefix("unroll")
        if found := re.fullmatch(r"clang loop unroll_count ?(\((?!.*\) ?\w).*\))", token.text):
            count = found[1]  # which may name a template parameter
        if count == token.text or not count.strip():
            return LoopPragma(token, token.text)
        return LoopPragma(token, "unroll", self._fragment(count, token, "lone_expression"))

    def _fragment(self, text: str, where: Location, start: str) -> Any:
        tokens = [*scan_fragment(text, where), made_at(where, END, "")]
        stream = prepare(tokens, self.state.cxx, self.state.max_nesting)
        if stream.faults:
            raise stream.faults[0]
        feeder = Feeder(self, stream, self._lookahead(stream), start, self.state.scopes.position)
        return feeder.parse(0, len(stream.tokens) - 1)

    def _lookahead(self, stream: Stream) -> Lookahead:
        return Lookahead(stream, self.state.scopes, self.state.cxx, self.state.max_nesting)

    def _complete(self, held: HeldBody) -> None:
        """Parse a held body, leaving its errors in the state."""
        state, scopes = self.state, self.state.scopes
        known = len(state.errors)
        scopes.current, scopes.position = held.scope, held.start
        scopes.push(LOCAL)
        state.declare_parameters(held.params)
        feeder = Feeder(self, self._stream, self._ahead, "function_body")
        try:
            held.outcome = feeder.parse(held.start, held.end)
        except FatalError:
            raise
        except SourceError as error:
            state.add_error(error)
        if len(state.errors) > known:
            held.outcome = state.errors[known][1]

    def _parse_body(self, held: HeldBody) -> Body:
        if held.outcome is None:
            self._complete(held)
            self.state.errors.clear()
        if isinstance(held.outcome, Body):
            return held.outcome
        assert held.outcome is not None
        raise SourceError.like(held.outcome)
