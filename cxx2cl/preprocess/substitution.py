"""One use of a macro: arguments into the body, then `#` and `##`."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.preprocess.lexer import single_token
from cxx2cl.preprocess.macros import Macro, MacroTable, Symbol, closing_parenthesis
from cxx2cl.preprocess.tokens import CHAR, PRAGMA, STRING, SYMBOL, Token, copied, made_at
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Expansion

_PLACEMARKER = "placemarker"  # an empty operand of `##`


class Substitution:
    """Builds the tokens that replace one use. All are new objects."""

    def __init__(
        self,
        macro: Macro,
        use: Expansion,
        arguments: list[list[Token]],
        macros: MacroTable,
        expand: Callable[[list[Token]], list[Token]],
        spend: Callable[[int], None],
    ) -> None:
        self._macro = macro
        self._parameters = macro.parameters or {}
        self._use = use
        self._arguments = arguments  # one short, if the variable arguments were left out
        self._expanded: dict[int, list[Token]] = {}
        self._macros = macros
        self._expand = expand
        self._spend = spend

    def result(self) -> list[Token]:
        tokens, spaced = [], False
        for token in self._fill(self._macro.body):
            if token.kind == _PLACEMARKER:
                spaced = spaced or token.spaced
                continue
            if spaced:
                token.spaced, spaced = True, False
            tokens.append(token)
        return tokens

    def _fill(self, body: list[Token]) -> list[Token]:
        result: list[Token] = []
        parameters, use, index = self._parameters, self._use, 0
        while index < len(body):
            t = body[index]
            text = t.text
            if text == "##":
                index = self._paste_next(result, body, index)
            elif text in parameters or text == "#" or text == "__VA_OPT__":
                pasted = index + 1 < len(body) and body[index + 1].text == "##"
                tokens, index = self._operand(body, index, pasted)
                result += tokens
            else:
                result.append(Token(t.file, t.line, t.column, use, None, t.kind, text, t.spaced))
                index += 1
        return result

    def _operand(self, body: list[Token], index: int, raw: bool) -> tuple[list[Token], int]:
        """What the element of `body` at `index` stands for, never empty, and the next index."""
        token = body[index]
        index += 1
        if token.text in self._parameters:
            tokens = self._copy(self._parameters[token.text], raw)
        elif token.text == "#" and self._macro.parameters is not None:
            tokens, index = self._operand(body, index, raw=True)
            tokens = [self._stringify(token, tokens)]
        elif token.text == "__VA_OPT__" and self._macro.variadic:
            close = closing_parenthesis(body, index) or index
            present = self._argument(len(self._parameters) - 1, raw=False)
            tokens, index = self._fill(body[index + 1 : close]) if present else [], close + 1
        else:
            tokens = [self._made(token, token.kind, token.text)]
        tokens = tokens or [self._made(token, _PLACEMARKER, "")]
        tokens[0].spaced = token.spaced
        return tokens, index

    def _copy(self, position: int, raw: bool) -> list[Token]:
        tokens = self._argument(position, raw)
        self._spend(len(tokens))
        return copied(tokens)

    def _argument(self, position: int, raw: bool) -> list[Token]:
        if position == len(self._arguments):
            return []
        if raw:
            return self._arguments[position]
        if position not in self._expanded:
            self._expanded[position] = self._expand(self._arguments[position])
        return self._expanded[position]

    def _paste_next(self, result: list[Token], body: list[Token], index: int) -> int:
        """Apply the `##` at `index` to the end of `result`, and give the next index."""
        operator = body[index]
        while body[index].text == "##":
            index += 1
        last = len(self._parameters) - 1
        variable = self._macro.variadic and self._parameters.get(body[index].text) == last
        if variable and result[-1].text == ",":
            # GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if they are left out.
            if len(self._arguments) == last:
                result[-1] = self._made(result[-1], _PLACEMARKER, "")
            result += self._copy(last, raw=True)
            return index + 1
        right, index = self._operand(body, index, raw=True)
        result[-1] = self._paste(operator, result[-1], right[0])
        result += right[1:]
        return index

    def _paste(self, operator: Token, left: Token, right: Token) -> Token:
        if right.kind == _PLACEMARKER:
            return left
        if left.kind == _PLACEMARKER:
            right.spaced = left.spaced
            return right
        text = self._text(left, "##") + self._text(right, "##")
        self._spend(len(text) // 8)
        joined = single_token(text)
        if joined is None:
            raise SourceError(
                self._made(operator, operator.kind, "##"),
                f"pasting '{left.text}' and '{right.text}' does not give one token",
                "remove the '##' if they are meant to stay two tokens",
            )
        return made_at(left, *joined, left.spaced)

    def _stringify(self, operator: Token, tokens: list[Token]) -> Token:
        parts: list[str] = []
        spaced = False
        for token in tokens:
            spaced = spaced or token.spaced
            if token.kind == _PLACEMARKER:
                continue
            text = self._text(token, "#")
            if token.kind in (STRING, CHAR, PRAGMA):
                text = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            parts.append(" " + text if spaced and parts else text)
            spaced = False
        text = f'"{"".join(parts)}"'
        self._spend(len(text) // 8)
        string = self._made(operator, STRING, text)
        if single_token(text) is None:
            raise SourceError(string, f"'#' gives {text}, which is not a valid string")
        return string

    def _text(self, token: Token, operator: str) -> str:
        """The spelling of an operand. A name that was left for the driver gives its value."""
        symbol = self._macros.get(token.text) if token.kind == SYMBOL else None
        if not isinstance(symbol, Symbol):
            return token.text
        if symbol.kept:
            raise needs_value(token, f"'{operator}' in macro '{self._macro.name}'")
        return token.text if symbol.value is None else str(symbol.value)

    def _made(self, at: Token, kind: str, text: str) -> Token:
        return Token(at.file, at.line, at.column, self._use, None, kind, text, at.spaced)


def needs_value(name: Token, user: str) -> SourceError:
    """The error for a kept macro whose value must be known now."""
    return SourceError(
        name,
        f"{user} needs the value of '{name.text}', which --keep-macro leaves open",
        f"fix the value with -D {name.text}=... instead",
    )
