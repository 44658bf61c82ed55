"""Reads the files in order and obeys their directives."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from cxx2cl.options import Options
from cxx2cl.preprocess import builtin_macros, supplied, unknown_bytes
from cxx2cl.preprocess.device_tests import DeviceTests
from cxx2cl.preprocess.expansion import Expander, is_defined, new_table, too_many_tokens
from cxx2cl.preprocess.includes import Header, Headers, bundled, header_name, stand_in
from cxx2cl.preprocess.invalid_tokens import stray_error
from cxx2cl.preprocess.lexer import end_of, has_more_tokens, scan, without_trigraphs
from cxx2cl.preprocess.macros import (
    MacroTable,
    Symbol,
    define_operator,
    macro_name,
    parse_definition,
    same_definition,
)
from cxx2cl.preprocess.pragmas import Pragmas
from cxx2cl.preprocess.reader import CONTINUING, OPENING, Conditional, Reader, include_guard
from cxx2cl.preprocess.tokens import (
    DEFERRED,
    HIDDEN,
    NAME,
    NUMBER,
    STRAY,
    STRING,
    SYMBOL,
    Preprocessed,
    Token,
    made_at,
    spelling,
)
from cxx2cl.source.diagnostics import FatalError, Note, Reporter, SourceError
from cxx2cl.source.location import NOWHERE, Location, SourceFile

if TYPE_CHECKING:
    from cxx2cl.preprocess.library import Library

Handler = Callable[[Token, list[Token]], None]  # takes the directive's name and the rest of it

_HOST_CLASSES = "cxx2cl/host/classes"


def _is_test_for_gcc(directive: Token, tokens: list[Token]) -> bool:
    """Whether the condition is `defined(__GNUC__)`, alone or as one of several alternatives."""
    words = {token.text for token in tokens}
    plain = words.isdisjoint(("!", "&&", "<", "<=", "==")) and not directive.text.endswith("ndef")
    return plain and "__GNUC__" in words


class Preprocessor:
    def __init__(self, main: SourceFile, options: Options, reporter: Reporter) -> None:
        self.tested: set[str] = set()  # the names in the conditions that choose some code
        self._main = main
        self._options = options
        self._reporter = reporter
        self._macros = new_table()
        self._expander = Expander(self._macros, options.limits, reporter)
        self._headers = Headers(main, options)
        self._pragmas = Pragmas(self._expander, reporter, self._once)
        self._device = DeviceTests(self._macros, options, reporter)
        self._readers: list[Reader] = []
        self._output: list[Token] = []
        self._predefined: MacroTable = {}
        self._has_unknown_bytes = False  # some file read so far has one
        self._asks_for_features = False  # most programs do not, and need not wait for <version>
        self._library: Library | None = None  # from the first standard header on
        self._handlers: dict[str, Handler] = {
            "define": self._define,
            "undef": self._undef,
            "include": self._include,
            "include_next": self._include,
            **dict.fromkeys(sorted(OPENING), self._if),
            **dict.fromkeys(sorted(CONTINUING), self._else),
            "endif": self._endif,
            "line": self._line,
            "error": self._error,
            "warning": self._warning,
            "ident": lambda directive, tokens: None,
        }
        builtin_macros.define_builtins(self._macros, main, options)
        define_operator(self._macros, "_Pragma", self._pragmas.operator)
        define_operator(self._macros, "__has_include", self._has_include)
        define_operator(self._macros, "__has_include_next", self._has_include)

    def run(self) -> Preprocessed:
        main = self._headers.main
        self._predefine()
        for file in builtin_macros.command_line_files(self._options):
            self._read(main, file)
        for name in self._options.forced_includes:
            self._force_include(name)
        self._read(main, self._main)
        tokens = self._library.merged(self._output) if self._library else self._output
        tokens = self._finished(self._supplied(tokens) + tokens)
        return self._headers.result([*tokens, end_of(self._main)])

    def _supplied(self, program: list[Token]) -> list[Token]:
        """Definitions for the built-ins that `program` names and that 1.2 drivers lack."""
        names = supplied.needed(program, supplied.NATIVE in self._macros)
        if not names:
            return []
        # They come first, so nothing of the program may reach them: not even its macros.
        options = Options(standard=self._options.standard)
        return Preprocessor(self._main, options, self._reporter)._extract(supplied.HEADER, names)

    def _extract(self, header: str, names: set[str]) -> list[Token]:
        """The declarations of `names` in a standard header, with those that they need."""
        self._predefine()
        self._enter(bundled(header), NOWHERE)
        self._drain()
        assert self._library is not None
        return self._library.merged([], names)

    def _predefine(self) -> None:
        self._read(self._headers.main, builtin_macros.predefined_file(self._options))
        self._predefined = dict(self._macros)
        self._device.settled.clear()

    def _read(self, header: Header, file: SourceFile) -> None:
        self._readers.append(Reader(header, self._scan(file)))
        self._drain()

    def _scan(self, file: SourceFile) -> list[list[Token]]:
        expander = self._expander
        if has_more_tokens(file.text, expander.reserve):
            raise too_many_tokens(file.included_from, self._options.limits)
        self._asks_for_features |= "__cpp_lib_" in file.text
        groups = scan(file, None if self._options.cxx else without_trigraphs(file.text))
        if unknown_bytes.has_unknown_bytes(file.text):
            self._has_unknown_bytes = True
            unknown_bytes.refuse_two_readings(file, groups)
        expander.reserve = max(0, expander.reserve - sum(map(len, groups)))
        return groups

    def _drain(self) -> None:
        while (tokens := self._next_text()) is not None:
            self._output += self._expander.expand(tokens, self._next_text)
            self._expander.room = self._options.limits.tokens - len(self._output)

    def _next_text(self) -> list[Token] | None:
        """Obey directives up to the next tokens that are none."""
        while self._readers:
            group = self._readers[-1].next_group()
            if group and self._has_unknown_bytes:
                unknown_bytes.refuse_in_tokens(group)
            if group is None:
                for conditional in self._readers.pop().conditionals:
                    opening = conditional.opening
                    self._reporter.report(SourceError(opening, f"#{opening.text} has no #endif"))
            elif self._library and group[0].kind == DEFERRED:
                self._library.defer(group[0], len(self._output))
            elif group[0].text != "#":
                return group
            elif len(group) > 1:
                try:
                    if group[1].text == "pragma":
                        return self._pragmas.directive(group[0], group[2:])
                    self._handlers.get(group[1].text, self._unknown)(group[1], group[2:])
                except SourceError as error:
                    self._reporter.report(error)
        return None

    def _finished(self, tokens: list[Token]) -> list[Token]:
        """Leave only the kinds of token that the parser knows."""
        internal, line = {HIDDEN, SYMBOL, STRAY}, None
        strays = False
        for token in [token for token in tokens if token.kind in internal]:
            if token.kind != STRAY:
                token.kind = NAME
            elif line != (token.file, token.line):  # a pair of curly quotes is one mistake
                line, strays = (token.file, token.line), True
                self._reporter.report(stray_error(token))
        return [token for token in tokens if token.kind != STRAY] if strays else tokens

    def _unknown(self, directive: Token, tokens: list[Token]) -> None:
        if directive.kind == NUMBER:  # a line marker, as other preprocessors write them
            return self._line(directive, [directive, *tokens])
        from difflib import get_close_matches

        similar = get_close_matches(directive.text.lower(), [*self._handlers, "pragma"], 1)
        help = f"did you mean #{similar[0]}?" if similar else None
        raise SourceError(directive, f"#{directive.text} is not a preprocessor directive", help)

    def _define(self, directive: Token, tokens: list[Token]) -> None:
        macro = parse_definition(directive, tokens)
        old = self._macros.get(macro.name)
        if isinstance(old, Symbol) and old.kept:
            message = f"this definition is ignored: --keep-macro leaves '{macro.name}' open"
            help = Note("help", f"put it under #ifndef {macro.name}")
            return self._reporter.warn("macro-redefined", macro.location, message, help)
        if old and not old.location.file.system and not same_definition(old, macro):
            note = Note("note", "the earlier definition is here", old.location)
            message = f"macro '{macro.name}' is redefined"
            self._reporter.warn("macro-redefined", macro.location, message, note)
        self._macros[macro.name] = macro
        self._changed(macro.name)

    def _undef(self, directive: Token, tokens: list[Token]) -> None:
        name = macro_name(directive, tokens).text
        if is_defined(self._macros, name):
            del self._macros[name]
        self._changed(name)

    def _changed(self, name: str) -> None:
        self._device.settled.add(name)
        if self._library and self._readers[-1].header.bundled:
            self._library.copy_macro(name, self._macros)

    def _if(self, directive: Token, tokens: list[Token]) -> None:
        conditional = Conditional(directive, taken=False)
        self._readers[-1].conditionals.append(conditional)
        self._branch(conditional, directive, tokens)

    def _else(self, directive: Token, tokens: list[Token]) -> None:
        conditional = self._innermost(directive)
        if conditional.otherwise is not None:
            error = SourceError(directive, f"#{directive.text} comes after #else")
            self._reporter.report(error.note(conditional.otherwise, "the #else is here"))
        if directive.text == "else":
            conditional.otherwise = directive
            if tokens and tokens[0].text == "if":
                help = Note("help", "to test another condition, write #elif")
                self._reporter.warn("extra-tokens", tokens[0], "#else ignores this 'if'", help)
        self._branch(conditional, directive, tokens)

    def _endif(self, directive: Token, tokens: list[Token]) -> None:
        self._innermost(directive)
        self._readers[-1].conditionals.pop()

    def _innermost(self, directive: Token) -> Conditional:
        if not self._readers[-1].conditionals:
            raise SourceError(directive, f"#{directive.text} has no #if before it in this file")
        return self._readers[-1].conditionals[-1]

    def _branch(self, conditional: Conditional, directive: Token, tokens: list[Token]) -> None:
        reader = self._readers[-1]
        asks_for_gcc = reader.header is not self._headers.main and _is_test_for_gcc(
            directive, tokens
        )
        try:
            if not conditional.taken and self._holds(directive, tokens):
                conditional.taken = True
                # A library that refuses unknown compilers wants GCC's built-ins, which are here.
                if conditional.otherwise and conditional.for_gcc and reader.error_follows():
                    reader.replace_branch(conditional.for_gcc)
                return
        except SourceError as error:
            self._reporter.report(error)
            conditional.taken = True  # either branch could bring errors that only follow from it
        skipped = reader.skip_branch()
        if asks_for_gcc:
            conditional.for_gcc = conditional.for_gcc or skipped

    def _holds(self, directive: Token, tokens: list[Token]) -> bool:
        if directive.text == "else":
            return True
        if directive.text.endswith("def"):
            name = macro_name(directive, tokens).text
            if len(tokens) > 1:
                message = f"#{directive.text} tests only '{name}' and ignores the rest"
                self._reporter.warn("extra-tokens", tokens[1], message)
            self._note_tested(tokens)
            if self._choice_matters():
                self._device.check_name(tokens[0])
            return is_defined(self._macros, name) != directive.text.endswith("ndef")
        from cxx2cl.preprocess.conditions import holds

        errors = self._reporter.errors
        tokens = self._expander.expand_condition(tokens)
        if self._reporter.errors > errors:
            return False
        evaluate = partial(holds, directive, macros=self._macros, options=self._options)
        result = evaluate(tokens)
        self._note_tested(tokens)
        if self._choice_matters():
            self._device.check_condition(tokens, evaluate)
        return result

    def _note_tested(self, tokens: list[Token]) -> None:
        reader = self._readers[-1]
        if not reader.header.bundled and not reader.only_pragmas_follow():
            self.tested.update(token.text for token in tokens)
            self.tested.update(token.expansion.macro for token in tokens if token.expansion)

    def _choice_matters(self) -> bool:
        reader = self._readers[-1]
        return not reader.header.system and not reader.only_pragmas_follow()

    def _include(self, directive: Token, tokens: list[Token]) -> None:
        name, quoted = self._header_name(directive, tokens)
        includer = self._readers[-1].header
        header = self._headers.find(name, quoted, includer, directive.text == "include_next")
        header = header or stand_in(name)
        if header is None:
            raise self._headers.missing(tokens[0], name, quoted, includer)
        self._enter(header, tokens[0].site)
        in_library = includer is not self._headers.main and not includer.bundled
        if in_library and header.bundled and self._options.cxx and "." not in name:
            # On a host, <memory> has smart pointers, and <complex> brings strings and streams.
            self._enter(bundled(_HOST_CLASSES), tokens[0].site)

    def _force_include(self, name: str) -> None:
        where = Location(SourceFile("<command line>", ""), 1, 1, None, None)
        includer = Header("", "")  # the working folder is searched first
        header = self._headers.find(name, quoted=True, includer=includer, onward=False)
        if header is None:
            raise self._headers.missing(NOWHERE, name, quoted=True, includer=includer)
        self._enter(header, where)
        self._drain()

    def _enter(self, header: Header, where: Location) -> None:
        headers, limit = self._headers, self._options.limits.include_depth
        guard = headers.guards.get(header.identity)
        if header.identity in headers.once or (guard and guard in self._macros):
            return headers.note(header)
        if len(self._readers) > limit:
            error = FatalError(where, f"#include is nested more than {limit} deep")
            if any(reader.header.identity == header.identity for reader in self._readers):
                error.help(f"'{os.path.basename(header.path)}' includes itself; add #pragma once")
            raise error.help("raise the limit with --max-include-depth")
        file = headers.load(header, where)
        groups = self._scan_standard_header(file) if header.bundled else self._scan(file)
        if guard := include_guard(groups):
            headers.guards[header.identity] = guard
        self._readers.append(Reader(header, groups))
        if self._library and self._asks_for_features and self._options.cxx:
            self._asks_for_features = False
            self._enter(bundled("version"), where)

    def _scan_standard_header(self, file: SourceFile) -> list[list[Token]]:
        from cxx2cl.preprocess.library import Library

        self._library = self._library or Library(self._predefined, self._options, self._reporter)
        return self._library.scan(file)

    def _has_include(self, operator: Token, operand: list[Token]) -> list[Token]:
        name, quoted = self._header_name(operator, operand)
        includer = self._readers[-1].header if self._readers else self._headers.main
        found = self._headers.find(name, quoted, includer, operator.text.endswith("_next"))
        return [made_at(operator, NUMBER, "1" if found else "0")]

    def _header_name(self, where: Token, tokens: list[Token]) -> tuple[str, bool]:
        if tokens and tokens[0].kind == NAME:
            tokens = self._expander.expand(tokens)
        if tokens and tokens[0].kind == STRAY:
            raise stray_error(tokens[0])
        return header_name(where, tokens)

    def _once(self) -> None:
        if self._readers:
            self._headers.once.add(self._readers[-1].header.identity)

    def _line(self, directive: Token, tokens: list[Token]) -> None:
        words = self._expander.expand(tokens)
        digits = words[0].text if words else ""
        named = len(words) > 1
        if not (digits.isascii() and digits.isdigit() and len(digits) <= 10) or (
            named and (words[1].kind != STRING or words[1].text[0] != '"')
        ):
            raise SourceError(directive, 'expected #line NUMBER or #line NUMBER "FILE"')
        name = words[1].text[1:-1].replace("\\\\", "\\").replace('\\"', '"') if named else None
        self._readers[-1].renumber(tokens[-1], int(digits), name)

    def _error(self, directive: Token, tokens: list[Token]) -> None:
        raise SourceError(directive, f"#error {spelling(tokens)}".rstrip())

    def _warning(self, directive: Token, tokens: list[Token]) -> None:
        self._reporter.warn("#warnings", directive, f"#warning {spelling(tokens)}".rstrip())
