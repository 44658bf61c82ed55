"""Says what a syntax error is, in the user's terms, and finds where parsing can go on."""

from __future__ import annotations

from cxx2cl.dialect.words import REFUSED_NAMES
from cxx2cl.preprocess.tokens import NAME, PUNCT, Token, made_at
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax.builders.state import Items, State
from cxx2cl.syntax.lookahead import MODIFIERS
from cxx2cl.syntax.machine import Machine
from cxx2cl.syntax.nodes import Unread
from cxx2cl.syntax.scopes import CLASS, LOCAL, TYPE, UNKNOWN
from cxx2cl.syntax.stream import CLOSERS, CXX_KEYWORDS, END, WORD, Stream

_IDENTIFIERS = frozenset({WORD, "NAME", "TYPE_NAME", "SCOPE_NAME"})
_AFTER_VARIABLE = frozenset({"=", ";", ",", ")", "[", ".", "->", "BINARY", "STEP", "SIGN"})
_ONLY_IN_STATEMENTS = frozenset({"if", "for", "while", "do", "switch", "return", "=", "BINARY"})
_AFTER_NAME = frozenset("(=;{:[,")
_CXX20 = frozenset(
    {"concept", "requires", "consteval", "constinit", "co_await", "co_return", "co_yield"}
)
_CUDA = {
    "__global__": "kernel",
    "__shared__": "local",
    "__constant__": "constant",
}
_ADVICE = {
    "else": "an 'else' must directly follow the statement of its 'if'; check for a stray ';'",
    "template": "a template can only be declared in a namespace or a class",
    "namespace": "a namespace cannot be declared in a function or a class",
    "__device__": "this is CUDA; every function here runs on the device, so remove it",
    "__host__": "this is CUDA; every function here runs on the device, so remove it",
    "_Generic": "'_Generic' is not supported; use overloaded functions",
    **{cuda: f"this is CUDA; write '{word}'" for cuda, word in _CUDA.items()},
    **dict.fromkeys(_CXX20, "this is C++20, and the language here is C++17"),
}
# What to ask for when the parser would take this terminal. The first that fits is used.
_WANTED = (
    ("if", "a statement"),
    ("namespace", "a declaration"),
    ("TYPE_KEY", "a template parameter"),
    ("NUMBER", "an expression"),
    ("BUILTIN", "a type"),
    ("NAME", "a name"),
    ("TYPE_NAME", "a type"),
    ("ATTRIBUTE_NAME", "an attribute"),
)
_CLOSING = ((")", ")"), ("]", "]"), ("CLOSE_ANGLE", ">"), ("}", "}"), (";", ";"), (":", ":"))
_OTHER = (("{", "{"), ("(", "("), ("OPEN_ANGLE", "<"), ("while", "while"), ("catch", "catch"))


class Recovery:
    def __init__(self, machine: Machine, stream: Stream, state: State) -> None:
        self._machine = machine
        self._tokens = stream.tokens
        self._partner = stream.partner
        self._state = state

    def resume(self, failure: Exception, i: int, end: int) -> int:
        """Record the error at token `i`, and give the index to go on from."""
        if isinstance(failure, SourceError):
            return self._skip(failure, i, end)
        if i < end and not self._unknown_word(i) and self._lacks_semicolon(i):
            self._state.add_error(self._missing_semicolon(self._tokens[i - 1]))
            semicolon = made_at(self._tokens[i - 1], PUNCT, ";")
            semicolon.type = ";"
            self._machine.feed(semicolon)
            if self._tokens[i].type in ("NAME", "TYPE_NAME"):
                self._tokens[i].type = WORD
            return i
        return self._skip(self._explain(i), i, end)

    # Explaining

    def _lacks_semicolon(self, i: int) -> bool:
        token, previous = self._tokens[i], self._tokens[i - 1]
        if i == 0 or not self._machine.accepts(";") or self._machine.accepts("namespace"):
            return False
        if self._machine.accepts("NUMBER") and token.type != "}":
            return False
        if self._machine.accepts("if") or self._unfinished_class(i):
            return False
        breaks_line = token.site.line != previous.site.line
        return token.type in ("}", END) or (breaks_line and token.type not in ("{", "STRAY"))

    def _missing_semicolon(self, previous: Token) -> SourceError:
        return SourceError(_just_after(previous), f"expected ';' after {_quoted(previous)}")

    def _unfinished_class(self, i: int) -> Token | None:
        """The `}` of a class without a `;`, whose specifiers ran on into the next declaration."""
        tokens = self._tokens
        j = i - 1
        while j > 0 and (tokens[j].type in MODIFIERS or (j == i - 1 and tokens[j].type == "NAME")):
            j -= 1
        if j <= 0 or tokens[j].type != "}":
            return None
        if j < i - 1 and tokens[j + 1].site.line == tokens[j].site.line:
            return None
        declarations = (getattr(value, "specifiers", value) for value in self._machine.values[-2:])
        types = (getattr(specifiers, "type", None) for specifiers in declarations)
        defined = any(hasattr(t, "members") or hasattr(t, "enumerators") for t in types)
        return tokens[j] if defined else None

    def _explain(self, i: int) -> SourceError:
        token, previous = self._tokens[i], self._tokens[i - 1]
        if word := self._refused_name(i):
            return SourceError(word, f"'{word.text}' is not supported", REFUSED_NAMES[word.text])
        if brace := self._unfinished_class(i):
            return self._missing_semicolon(brace)
        if token.text == "^" and (self._machine.accepts("NUMBER") or previous.type == "("):
            return SourceError(token, "blocks are not supported", "use a lambda")
        if keyword := self._keyword_as_name(i):
            return _misused_keyword(keyword)
        if word := self._unknown_word(i):
            advice = _ADVICE.get(word.text, "if it is a macro, define it before this line")
            return SourceError(word, f"unknown word '{word.text}' before a type", advice)
        error = self._expected(i)
        nearby = [token, *reversed(self._tokens[max(i - 4, 0) : i])]
        for suspect in nearby:
            if suspect.text in _ADVICE and (suspect is token or suspect.type in _IDENTIFIERS):
                return error.help(_ADVICE[suspect.text])
        if not self._state.cxx and any(t.text in CXX_KEYWORDS or t.text == "::" for t in nearby):
            return error.help("the input is read as OpenCL C; for C++, use -cl-std=CLC++2021")
        if token.type in _ONLY_IN_STATEMENTS and self._state.scopes.current.kind != LOCAL:
            starts = token.kind == NAME or previous.type == "TYPE_NAME"
            return error.help("a statement can only stand in a function") if starts else error
        return error

    def _refused_name(self, i: int) -> Token | None:
        """Another compiler's type word, shortly before the error, that is not defined here."""
        for token in reversed(self._tokens[max(i - 8, 0) : i + 1]):
            if token.type in (";", "{", "}") and token is not self._tokens[i]:
                break
            if token.text in REFUSED_NAMES and self._state.scopes.lookup(token.text).kind != TYPE:
                return token
        return None

    def _unknown_word(self, i: int) -> Token | None:
        """A word that was taken for the type of a declaration which has another type."""
        tokens, lookup = self._tokens, self._state.scopes.lookup
        j = i - 1
        if j > 0 and tokens[j].type == "NAME" and lookup(tokens[j].text).kind == TYPE:
            j -= 1
        elif tokens[i].type not in ("BUILTIN", "CLASS_KEY", "enum"):
            return None
        while j > 0 and tokens[j].type in MODIFIERS:
            j -= 1
        plain = j >= 0 and tokens[j].type == "TYPE_NAME" and tokens[j - 1].type != "::"
        return tokens[j] if plain and lookup(tokens[j].text).kind == UNKNOWN else None

    def _keyword_as_name(self, i: int) -> Token | None:
        token, previous = self._tokens[i], self._tokens[i - 1]
        if _is_keyword(token) and self._tokens[i + 1].type in _AFTER_VARIABLE:
            declares = self._machine.accepts("NAME") and not self._machine.accepts("NUMBER")
            return token if declares or token.type in ("QUALIFIER", "SPECIFIER") else None
        if i > 0 and _is_keyword(previous) and token.type in _AFTER_VARIABLE - {")", ";", ","}:
            reserved = previous.type in MODIFIERS or previous.text in CXX_KEYWORDS
            return previous if reserved and previous.type != "this" else None
        return None

    def _expected(self, i: int) -> SourceError:
        token, previous = self._tokens[i], self._tokens[i - 1]
        accepts = self._machine.accepts
        found = ", but nothing follows" if token.type == END else f" before {_quoted(token)}"
        for terminal, wanted in _WANTED:
            if accepts(terminal):
                context = self._machine.context(terminal) or {}
                if "parameter" in context and terminal != "TYPE_KEY":
                    wanted = "a parameter"
                elif terminal == "BUILTIN" and accepts("NAME") and not accepts("TYPE_NAME"):
                    wanted = "a name"
                return SourceError(token, f"expected {wanted}{found}")
        if accepts("BODY") and previous.type == ")":
            return SourceError(token, f"expected ';' or a function body{found}")
        for terminal, text in _CLOSING + _OTHER:
            if accepts(terminal):
                if text == ";":
                    return self._missing_semicolon(previous)
                comma = "',' or " if text in ")>}" and accepts(",") else ""
                return SourceError(token, f"expected {comma}'{text}'{found}")
        if token.type == END:
            return SourceError(token, "the input ends too early")
        return SourceError(token, f"{_quoted(token)} cannot stand here")

    # Skipping

    def _skip(self, error: SourceError, i: int, end: int) -> int:
        """Drop the statement, member or declaration that holds token `i`."""
        machine = self._machine
        if not machine.values and machine.accepts("namespace"):
            machine.settle(";")
        depth = len(machine.values)
        while depth and type(machine.values[depth - 1]) is not Items:
            depth -= 1
        if not depth:
            raise error
        items: Items = machine.values[depth - 1]
        in_block = items.scope.kind == LOCAL
        first, following = self._item_at(self._first_inside(items.brace, i), i, in_block)
        if following >= end and items.brace is not None:
            raise error
        names = None if in_block else self._names_in_header(first, following, items.scope.kind)
        if names is not None:
            items.items.append(Unread(self._tokens[i], names, error))
        else:
            self._state.add_error(error)
        self._state.scopes.current = items.scope
        machine.unwind(depth)
        return following

    def _first_inside(self, brace: Token | None, i: int) -> int:
        if brace is None:
            return 0
        while self._tokens[i - 1] is not brace:
            i -= 1
        return i

    def _names_in_header(self, first: int, end: int, kind: str) -> list[str] | None:
        """All that a header's item may declare; None if that is in doubt, or is a kernel."""
        tokens, names, i = self._tokens, [], first
        while i < end:
            token, before, after = tokens[i], tokens[i - 1].type, tokens[i + 1].type
            if not token.site.file.on_use or token.text in ("kernel", "__kernel", "friend"):
                return None
            if kind != CLASS and token.text in ("operator", "namespace", "enum", "static_assert"):
                return None
            if (
                kind != CLASS
                and token.type in _IDENTIFIERS
                and (after in _AFTER_NAME or before == "CLASS_KEY")
            ):
                if before in ("::", "ROOT") and after == "(":
                    return None
                names.append(token.text)
            i = self._partner.get(i, i) + 1
        return names if names or kind == CLASS else None  # a member spoils its whole class

    def _item_at(self, i: int, fault: int, in_block: bool) -> tuple[int, int]:
        """Walk from `i` over whole brackets, to the item that ends first at or after `fault`."""
        tokens, first = self._tokens, i
        while tokens[i].type not in CLOSERS and tokens[i].type != END:
            last = self._partner.get(i, i)
            ends = tokens[last].type in (";", "}")
            i = last + 1
            goes_on = tokens[i].type in (";", ",", "else", "catch") or (
                tokens[i].type == "{" and not in_block  # as in `A() : a{1} {}`
            )
            if ends and last >= fault and not goes_on:
                break
            first = i if ends and not goes_on else first
        return first, i


def _is_keyword(token: Token) -> bool:
    return token.kind == NAME and token.type not in _IDENTIFIERS


def _misused_keyword(token: Token) -> SourceError:
    way_out = "choose another name"
    if token.text in CXX_KEYWORDS:
        way_out += ", or read the file as OpenCL C with -cl-std=CL1.2"
    return SourceError(token, f"'{token.text}' is a keyword, so it cannot be a name", way_out)


def _quoted(token: Token) -> str:
    text = token.text.partition("\n")[0]
    return f"'{text}'" if len(text) <= 40 else f"'{text[:37]}...'"


def _just_after(token: Token) -> Location:
    width = len(token.text.partition("\n")[0])
    return Location(token.file, token.line, token.column + width, token.expansion, None)
