"""Feeds a range of tokens to the parser, choosing each terminal that spelling does not decide.

A handler takes the index of a token, feeds what stands there, and gives the next index.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from lark.exceptions import UnexpectedToken

from cxx2cl.preprocess import tokens as kinds
from cxx2cl.preprocess.tokens import PUNCT, Token, made_at
from cxx2cl.source.diagnostics import FatalError, SourceError
from cxx2cl.syntax.builders.state import State
from cxx2cl.syntax.classifier import CONSTRUCT, NAME, SOFT_KEYWORDS, TYPE_NAME, Classifier
from cxx2cl.syntax.lookahead import CLOSING_ANGLES, Lookahead, Skimmed
from cxx2cl.syntax.machine import Configuration, Machine, Marker
from cxx2cl.syntax.nodes import Attribute, FunctionOp, LoopPragma, Pragma
from cxx2cl.syntax.scopes import TYPE, VARIABLE
from cxx2cl.syntax.stream import CLOSERS, END, WORD, Stream, too_deep

# A scope may open or close, or a name be declared, at the reduction after one of these.
_BOUNDARIES = frozenset({";", "{", "}", ":"})
_NEEDS_LOOKUP = frozenset({"(", "{", "<", "ROOT"})
_WITHOUT_ATTRIBUTES = frozenset({"using", "namespace", "template", "static_assert"})
_LOOP_PRAGMAS = ("unroll", "nounroll", "clang loop")
_STATES_PER_LEVEL = 8  # the most that one level of nesting adds to the parser's stack


class Owner(Protocol):
    """What a feeder needs of the parser of the whole unit."""

    state: State
    configurations: dict[str, Configuration]

    def loop_pragma(self, token: Token) -> LoopPragma: ...


class Feeder:
    def __init__(
        self, owner: Owner, stream: Stream, ahead: Lookahead, start: str, origin: int = 0
    ) -> None:
        """`origin` is the position of the stream's first token in the translation unit."""
        self._owner = owner
        self._state = owner.state
        self._scopes = owner.state.scopes
        self._stream = stream
        self._tokens = stream.tokens
        self._ahead = ahead
        self._origin = origin
        self._machine = Machine(owner.configurations[start])
        self._feed = self._machine.feed
        self._classifier = Classifier(self._machine, ahead)

    def parse(self, i: int, end: int) -> Any:
        """Parse up to `end`. Raises SourceError for a fault that nothing can be resumed after."""
        tokens, feed, states = self._tokens, self._feed, self._machine.states
        handler_of = _HANDLERS.get
        limit = self._state.max_nesting
        deepest = _STATES_PER_LEVEL * (limit + 2)
        while True:
            try:
                while i < end:
                    token = tokens[i]
                    if handler := handler_of(token.type):
                        i = handler(self, i)
                    else:
                        feed(token)
                        i += 1
                    if len(states) > deepest:
                        raise too_deep(token, limit)
                return self._machine.finish(tokens[end])
            except FatalError:
                raise
            except (UnexpectedToken, SourceError) as failure:
                from cxx2cl.syntax.recovery import Recovery

                i = Recovery(self._machine, self._stream, self._state).resume(failure, i, end)

    def feed_as(self, terminal: str, i: int) -> int:
        token = self._tokens[i]
        token.type = terminal
        self._feed(token)
        return i + 1

    def _plain(self, i: int) -> int:
        self._feed(self._tokens[i])
        return i + 1

    def _arrive(self, i: int, terminal: str) -> None:
        """Bring the scopes up to date, before names at or after `i` are looked up."""
        if self._tokens[i - 1].type in _BOUNDARIES:
            self._machine.settle(terminal)
        self._scopes.position = self._origin + i

    # Names

    def _word(self, i: int) -> int:
        tokens, machine = self._tokens, self._machine
        token, follow = tokens[i], tokens[i + 1].type
        if tokens[i - 1].type in _BOUNDARIES:
            machine.settle(NAME)
        self._scopes.position = self._origin + i
        text = token.text
        if text in SOFT_KEYWORDS or (follow == "(" and text.startswith("__")):
            if terminal := self._classifier.keyword(i):
                return self.feed_as(terminal, i)
        elif follow not in _NEEDS_LOOKUP and TYPE_NAME not in machine.rows[machine.states[-1]]:
            token.type = NAME
            self._feed(token)
            return i + 1
        if follow not in ("<", "ROOT"):
            return self._name(i, Skimmed(self._scopes.lookup(text).kind, i + 1, i, [], None))
        before = i - 2 if tokens[i - 1].type == "template" else i - 1
        member = tokens[before].type in (".", "->") and not machine.accepts(TYPE_NAME)
        typed = not member and not machine.accepts("NUMBER")
        return self._name(i, self._ahead.name(i, member, typed))

    def _name(self, i: int, name: Skimmed) -> int:
        tokens = self._tokens
        role = self._classifier.role(i, name)
        for index, terminal in name.marks:
            tokens[index].type = terminal
        if role == CONSTRUCT:
            self._feed(Marker(CONSTRUCT, tokens[i]))
        if name.last >= 0:
            tokens[name.last].type = NAME if role == NAME else TYPE_NAME
        self._feed(tokens[i])
        return i + 1

    def _root(self, i: int) -> int:
        machine = self._machine
        if not machine.accepts("ROOT") and machine.accepts(":"):
            self._feed(Marker(":", self._tokens[i]))  # an empty section of `asm`
            return self.feed_as(":", i)
        return self._decltype(i)

    def _decltype(self, i: int) -> int:
        self._arrive(i, self._tokens[i].type)
        return self._name(i, self._ahead.name(i, typed=not self._machine.accepts("NUMBER")))

    def _typename(self, i: int) -> int:
        if self._starts_type_parameter(i):
            return self.feed_as("TYPE_KEY", i)
        self._arrive(i, "typename")
        if self._machine.accepts(CONSTRUCT):
            self._type_keyword(i, self._ahead.name(i).end)
        return self._plain(i)

    def _builtin(self, i: int) -> int:
        may_cast = self._tokens[i + 1].type in ("(", "{") and self._tokens[i].text != "auto"
        if may_cast and self._machine.accepts(CONSTRUCT):
            self._arrive(i, "BUILTIN")
            self._type_keyword(i, i + 1)
        self._feed(self._tokens[i])
        return i + 1

    def _type_keyword(self, i: int, end: int) -> None:
        if self._classifier.role(i, Skimmed(TYPE, end, -1, [], None)) == CONSTRUCT:
            self._feed(Marker(CONSTRUCT, self._tokens[i]))

    def _class_key(self, i: int) -> int:
        if self._tokens[i].text == "class" and self._starts_type_parameter(i):
            return self.feed_as("TYPE_KEY", i)
        return self._plain(i)

    def _starts_type_parameter(self, i: int) -> bool:
        if not self._machine.accepts("TYPE_KEY"):
            return False
        follow = self._tokens[i + 2 if self._tokens[i + 1].type == WORD else i + 1].type
        return follow in CLOSING_ANGLES or follow in (",", "=", "...")

    def _qualifier(self, i: int) -> int:
        machine = self._machine
        if self._tokens[i].text == "private" and machine.accepts("ACCESS"):
            labels = self._tokens[i + 1].type == ":"
            if labels or not machine.accepts("QUALIFIER"):
                return self.feed_as("ACCESS", i)
        return self._plain(i)

    # Punctuation

    def _less(self, i: int) -> int:
        machine = self._machine
        # After a name in an expression, skimming that name has decided already.
        previous = self._tokens[i - 1]
        compares = previous.type == NAME and (
            machine.accepts("<") or self._scopes.lookup(previous.text).kind == VARIABLE
        )
        if compares or not machine.accepts("OPEN_ANGLE"):
            return self._plain(i)
        return self.feed_as("OPEN_ANGLE", i)

    def _greater(self, i: int) -> int:
        if self._machine.accepts("CLOSE_ANGLE"):
            return self.feed_as("CLOSE_ANGLE", i)
        self._plain(i)
        return i + len(self._tokens[i].text)  # past the spare half of `>>`

    def _bracket(self, i: int) -> int:
        tokens = self._tokens
        if tokens[i + 1].type == "[":
            return self._attributes(i)
        if tokens[i - 1].type in ("{", ",", "]", NAME) and self._machine.accepts("OPEN_DESIGNATOR"):
            after = tokens[self._stream.partner[i] + 1].type
            if after in ("=", ".", "[") or not self._machine.accepts("["):
                return self.feed_as("OPEN_DESIGNATOR", i)
        return self._plain(i)

    def _colon(self, i: int) -> int:
        machine = self._machine
        if machine.accepts("RANGE_COLON"):
            return self.feed_as("RANGE_COLON", i)
        following = self._body(i)
        if self._tokens[following].type == "}" and machine.accepts("if"):
            # Compilers let a label end a block.
            empty = made_at(self._tokens[i], PUNCT, ";")
            empty.type = ";"
            self._feed(empty)
        return following

    def _body(self, i: int) -> int:
        """At `{`, `:` or `try`: hold the function body that starts here, if one does."""
        machine = self._machine
        if not machine.accepts("BODY"):
            return self._plain(i)
        machine.settle("BODY")
        ops = machine.values[-1].declarators[-1].declarator.ops
        end = self._end_of_body(i) if ops and type(ops[-1]) is FunctionOp else None
        if end is None:
            return self._plain(i)
        self._feed(Marker("BODY", self._tokens[i], (i, end)))
        return end

    def _end_of_body(self, start: int) -> int | None:
        tokens, skip = self._tokens, self._ahead.skip
        i = start
        while i > start or tokens[i].type != "{":
            if tokens[i].type in CLOSERS or tokens[i].type in (";", END):
                return None
            i = skip(i)
            # In `: a{1} {`, only the second brace follows a whole initialiser.
            if tokens[i].type == "{" and tokens[i - 1].type in (")", "}", "...", "try", ",", ":"):
                break
        i = skip(i)
        while tokens[start].type == "try" and tokens[i].type == "catch":
            i = skip(skip(i + 1))
        return i

    # Attributes and pragmas

    def _attributes(self, start: int) -> int:
        from cxx2cl.syntax import attributes  # most programs have none

        tokens, machine = self._tokens, self._machine
        end = self._ahead.after_attributes(start)
        if end == start:
            raise SourceError(tokens[start], f"expected '(' after '{tokens[start].text}'")
        terminal = "ATTRIBUTES"
        if machine.accepts("STATEMENT_ATTRIBUTES"):
            terminal = "STATEMENT_ATTRIBUTES"
        placed = machine.accepts(terminal) and tokens[end].type not in _WITHOUT_ATTRIBUTES
        if placed:
            self._arrive(start, terminal)
        found: list[Attribute] = []
        i = start
        while i < end:
            stop = attributes.mark_group(self._stream, i)
            group = Feeder(self._owner, self._stream, self._ahead, "attribute_group", self._origin)
            found += group.parse(group.feed_as(tokens[i].type, i), stop)
            i = stop
        for attribute in found:
            attributes.vet(self._state, attribute)
        if not placed:
            self._state.discard(found)
            return end
        spaces = {a: word for a in found if (word := attributes.space_keyword(a))}
        others = [attribute for attribute in found if attribute not in spaces]
        self._feed(Marker(terminal, tokens[start], others, tokens[start - 1].type == "}"))
        for attribute, word in spaces.items():
            if machine.accepts("QUALIFIER"):
                keyword = made_at(attribute.loc, kinds.NAME, word)
                keyword.type = "QUALIFIER"
                self._feed(keyword)
            else:
                self._state.discard([attribute])
        return end

    def _ignored_arguments(self, i: int) -> int:
        self._plain(i)
        return self._stream.partner[i] + 1

    def _pragma(self, i: int) -> int:
        token, machine = self._tokens[i], self._machine
        terminal = self._tokens[self._ahead.after_pragmas(i)].type
        loops = terminal in ("for", "while", "do", "__attribute__", "[")
        if loops and token.text.startswith(_LOOP_PRAGMAS) and machine.accepts("LOOP_PRAGMA"):
            self._arrive(i, "LOOP_PRAGMA")
            self._feed(Marker("LOOP_PRAGMA", token, self._owner.loop_pragma(token)))
        elif terminal not in ("else", "catch") and machine.accepts("PRAGMA"):
            self._feed(token)
        else:
            self._state.stray_pragmas.append(Pragma(token, token.text))
        return i + 1


_HANDLERS: dict[str, Callable[[Feeder, int], int]] = {
    WORD: Feeder._word,
    "ROOT": Feeder._root,
    "decltype": Feeder._decltype,
    "__typeof__": Feeder._decltype,
    "typename": Feeder._typename,
    "BUILTIN": Feeder._builtin,
    "CLASS_KEY": Feeder._class_key,
    "QUALIFIER": Feeder._qualifier,
    "<": Feeder._less,
    ">": Feeder._greater,
    ">>": Feeder._greater,
    "[": Feeder._bracket,
    ":": Feeder._colon,
    "{": Feeder._body,
    "try": Feeder._body,
    "__attribute__": Feeder._attributes,
    "alignas": Feeder._attributes,
    "IGNORED_ARGUMENTS": Feeder._ignored_arguments,
    "PRAGMA": Feeder._pragma,
}
