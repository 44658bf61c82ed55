"""Macro expansion and rescanning.

The tokens still to be read are a stack. A macro's result is pushed on it, above a marker, and the
macro is active until that marker is popped. The active macros are thus the hide set of every token
that is read meanwhile, and a name found in it is marked HIDDEN for good. Sharing one set keeps deep
expansions linear, and gives GCC's and Clang's answer where the standard leaves a choice.
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.options import Limits
from cxx2cl.preprocess.macros import Computed, Macro, MacroTable, Symbol
from cxx2cl.preprocess.substitution import Substitution
from cxx2cl.preprocess.tokens import END, HIDDEN, NAME, NUMBER, SYMBOL, Token, copied, made_at
from cxx2cl.source.diagnostics import FatalError, Reporter, SourceError
from cxx2cl.source.location import NOWHERE, Expansion, Location

Refill = Callable[[], list[Token] | None]

_MARKER = made_at(NOWHERE, END, "")
_COST_OF_A_USE = 4  # in tokens, so that the limit also bounds macros that give nothing
_HEADER_DISCOUNT = 4  # one header of Boost's makes millions of tokens on the way to a few


def new_table() -> MacroTable:
    """A table with no macros. Its two entries let the main loop get by with one test a token."""
    return {_MARKER.text: Macro(_MARKER.text), "defined": Macro("defined")}


def is_defined(macros: MacroTable, name: str) -> bool:
    return name in macros and name != "defined"


def too_many_tokens(where: Location | None, limits: Limits) -> FatalError:
    message = f"the program and its macros' results pass the limit of {limits.tokens} tokens"
    return FatalError(where, message, "raise the limit with --max-tokens")


class Expander:
    def __init__(self, macros: MacroTable, limits: Limits, reporter: Reporter) -> None:
        self.macros = macros
        self._limits = limits
        self._reporter = reporter
        self._active: list[Macro] = []
        self._depth = 0  # of arguments within arguments
        self._in_condition = False
        self._outermost: Location = NOWHERE
        self._budget = self._granted = limits.macro_tokens  # for the outermost use
        # Each use fills its budget up from here, which bounds the time that all of them take.
        self.reserve = limits.tokens
        self.room = limits.tokens  # how many more tokens the result may have

    def expand(self, tokens: list[Token], refill: Refill | None = None) -> list[Token]:
        """Expand `tokens`, which are used up. `refill` gives more, if arguments run past them."""
        macros, result = self.macros, []
        pending = tokens[::-1]
        while pending:
            token = pending.pop()
            if token.text not in macros:
                result.append(token)
            elif token is _MARKER:
                self._active.pop().active = False
                if len(result) > self.room:
                    raise too_many_tokens(self._outermost, self._limits)
            else:
                try:
                    if token.kind != NAME or not self._replace(token, pending, refill):
                        result.append(token)
                except SourceError as error:
                    self._reporter.report(error)
        return result

    def expand_condition(self, tokens: list[Token]) -> list[Token]:
        """Expand the tokens of `#if`, where `defined` is an operator."""
        self._in_condition = True
        try:
            return self.expand(tokens)
        finally:
            self._in_condition = False

    def _replace(self, name: Token, pending: list[Token], refill: Refill | None) -> bool:
        """Push what `name` stands for; False if it stays as it is."""
        macro = self.macros[name.text]
        if macro.active or type(macro) is Symbol:
            name.kind = HIDDEN if macro.active else SYMBOL
            return False
        if name.text == "defined":
            if self._in_condition:
                pending.append(self._defined(name, pending))
            return self._in_condition
        if name.text == "_Pragma" and self._depth:
            return False  # it takes effect where the argument lands
        if not self._active and not self._depth:
            self._outermost = name
            drawn = min(self._limits.macro_tokens - self._budget, self.reserve)
            self.reserve -= drawn // _HEADER_DISCOUNT if name.file.on_use else drawn
            self._budget = self._granted = self._budget + drawn
        arguments: list[list[Token]] = []
        if macro.parameters is not None:
            following = self._peek(pending)
            if following is None or following.text != "(":
                return False
            arguments = self._arguments(macro, name, pending, refill)
        self._push(macro, name, self._result(macro, name, arguments), pending)
        return True

    def _result(self, macro: Macro, name: Token, arguments: list[list[Token]]) -> list[Token]:
        self._spend(len(macro.body) + _COST_OF_A_USE)
        if isinstance(macro, Computed) and macro.compute:
            return macro.compute(name, arguments[0] if arguments else [])
        use = Expansion(macro.name, name)
        if macro.plain:
            return [
                Token(t.file, t.line, t.column, use, None, t.kind, t.text, t.spaced)
                for t in macro.body
            ]
        return Substitution(
            macro, use, arguments, self.macros, self.expand_argument, self._spend
        ).result()

    def _push(self, macro: Macro, name: Token, result: list[Token], pending: list[Token]) -> None:
        if result:
            result[0].spaced = name.spaced
            result[0].comment = name.comment or result[0].comment
            macro.active = True
            self._active.append(macro)
            pending.append(_MARKER)
            pending += reversed(result)
        elif following := self._peek(pending):
            following.spaced = following.spaced or name.spaced
            following.comment = following.comment or (
                name.comment if name.line == following.line else None
            )

    def expand_argument(self, tokens: list[Token]) -> list[Token]:
        """Expand `tokens` on their own, and leave them as they are."""
        macros = self.macros
        for token in tokens:
            if token.text in macros:
                break
        else:
            return tokens
        if self._depth >= self._limits.nesting:
            raise FatalError(
                self._outermost,
                f"macro arguments are nested more than {self._limits.nesting} deep",
                "raise the limit with --max-nesting",
            )
        self._spend(len(tokens))
        self._depth += 1
        try:
            return self.expand(copied(tokens))
        finally:
            self._depth -= 1

    def _peek(self, pending: list[Token]) -> Token | None:
        while pending and pending[-1] is _MARKER:
            pending.pop()
            self._active.pop().active = False
        return pending[-1] if pending else None

    def _arguments(
        self, macro: Macro, name: Token, pending: list[Token], refill: Refill | None
    ) -> list[list[Token]]:
        """Take the arguments off `pending`, which has the `(` on top."""
        pending.pop()
        macros, depth = self.macros, 0
        last = len(macro.parameters or ()) if macro.variadic else 0
        argument: list[Token] = []
        arguments = [argument]
        while True:
            while not pending:
                more = refill() if refill else None
                if more is None:
                    raise SourceError(name, f"the arguments of macro '{name.text}' have no ')'")
                pending += reversed(more)
            token = pending.pop()
            text = token.text
            if text in macros:
                if token is _MARKER:
                    self._active.pop().active = False
                    continue
                if macros[text].active and token.kind == NAME:
                    token.kind = HIDDEN
            elif text == "(":
                depth += 1
            elif text == ")":
                if not depth:
                    return _counted(macro, name, arguments)
                depth -= 1
            elif text == "," and not depth and len(arguments) != last:
                argument = []
                arguments.append(argument)
                continue
            argument.append(token)

    def _defined(self, operator: Token, pending: list[Token]) -> Token:
        def take() -> Token:
            return pending.pop() if self._peek(pending) else _MARKER

        name = take()
        parenthesised = name.text == "("
        if parenthesised:
            name = take()
        if name.kind not in (NAME, HIDDEN, SYMBOL):
            raise SourceError(operator, "'defined' needs the name of a macro")
        if parenthesised and take().text != ")":
            raise SourceError(name, f"expected ')' after 'defined({name.text}'")
        answer = made_at(operator, NUMBER, "1" if is_defined(self.macros, name.text) else "0")
        answer.expansion = Expansion(name.text, name)  # says which macro was asked about
        return answer

    def _spend(self, tokens: int) -> None:
        self._budget -= tokens
        if self._budget < 0:
            if self._granted < self._limits.macro_tokens:
                raise too_many_tokens(self._outermost, self._limits)
            raise FatalError(
                self._outermost,
                f"macro expansion passes the limit of {self._limits.macro_tokens} tokens",
                "raise the limit with --max-macro-tokens",
            )


def _counted(macro: Macro, name: Token, arguments: list[list[Token]]) -> list[list[Token]]:
    wanted = len(macro.parameters or ()) - macro.variadic
    if wanted == 0 and arguments == [[]]:
        return []
    if len(arguments) == wanted or (macro.variadic and len(arguments) > wanted):
        return arguments
    count = f"{'at least ' * macro.variadic}{wanted} argument{'s' * (wanted != 1)}"
    error = SourceError(name, f"macro '{macro.name}' takes {count}, but has {len(arguments)} here")
    error.note(macro.location, f"'{macro.name}' is defined here")
    if len(arguments) > wanted and any(t.text in "<{[" for part in arguments for t in part):
        error.help("a comma inside <>, {} or [] also ends an argument; add parentheses around it")
    raise error
