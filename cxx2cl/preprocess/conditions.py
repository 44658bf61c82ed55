"""The arithmetic of `#if`, in 64 bits."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable

from cxx2cl.options import Options
from cxx2cl.preprocess.invalid_tokens import stray_error
from cxx2cl.preprocess.macros import MacroTable, Symbol
from cxx2cl.preprocess.substitution import needs_value
from cxx2cl.preprocess.tokens import CHAR, END, HIDDEN, NAME, NUMBER, STRAY, SYMBOL, Token, made_at
from cxx2cl.source.diagnostics import FatalError, SourceError

Value = tuple[int, bool]  # the number, and whether its type is unsigned

_LEVELS = (",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS) for name in names.split()}
_WORDS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "compl": "~",
    "not_eq": "!=",
}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_ESCAPES = {"a": 7, "b": 8, "e": 27, "f": 12, "n": 10, "r": 13, "t": 9, "v": 11}


def holds(directive: Token, tokens: list[Token], macros: MacroTable, options: Options) -> bool:
    """Whether the condition `tokens`, already expanded, is true."""
    if not tokens:
        raise SourceError(directive, f"#{directive.text} has no condition")
    return _Condition(tokens, macros, options).evaluate()


class _Condition:
    """Precedence climbing. An operand that is not `live` is parsed, but its value cannot fail."""

    def __init__(self, tokens: list[Token], macros: MacroTable, options: Options) -> None:
        self._pending = [made_at(tokens[-1], END, ""), *reversed(tokens)]
        self._macros = macros
        self._words = _WORDS if options.cxx else {}
        self._limit = options.limits.nesting
        self._depth = 0

    def evaluate(self) -> bool:
        value = self._binary(0, live=True)
        if self._pending[-1].kind != END:
            raise self._expected("an operator")
        return value[0] != 0

    def _next(self) -> str:
        text = self._pending[-1].text
        return self._words.get(text, text)

    def _binary(self, lowest: int, live: bool) -> Value:
        left = self._unary(live)
        while (level := _PRECEDENCE.get(name := self._next(), -1)) >= lowest:
            token = self._pending.pop()
            if name == "?":
                self._descend(token)
                left = self._choice(left[0] != 0, live)
                self._depth -= 1
            elif name in ("&&", "||"):
                decided = (left[0] != 0) == (name == "||")
                right = self._binary(level + 1, live and not decided)
                left = int((left if decided else right)[0] != 0), False
            else:
                right = self._binary(level + 1, live)
                if name in ("/", "%") and right[0] == 0 and live:
                    raise SourceError(token, "division by zero in a preprocessor condition")
                left = _apply(name, left, right)
        return left

    def _choice(self, condition: bool, live: bool) -> Value:
        first = self._binary(0, live and condition)
        self._expect(":")
        second = self._binary(_PRECEDENCE["?"], live and not condition)
        return _wrap((first if condition else second)[0], first[1] or second[1])

    def _unary(self, live: bool) -> Value:
        name = self._next()
        if name not in ("(", "+", "-", "~", "!"):
            return self._primary(live)
        self._descend(self._pending.pop())
        number, unsigned = self._binary(0, live) if name == "(" else self._unary(live)
        self._depth -= 1
        if name == "(":
            self._expect(")")
        if name == "!":
            return int(number == 0), False
        return _wrap({"-": -number, "~": ~number}.get(name, number), unsigned)

    def _descend(self, token: Token) -> None:
        self._depth += 1
        if self._depth > self._limit:
            message = f"this condition is nested more than {self._limit} deep"
            raise FatalError(token, message, "raise the limit with --max-nesting")

    def _primary(self, live: bool) -> Value:
        token = self._pending[-1]
        if token.kind not in (NUMBER, CHAR, NAME, HIDDEN, SYMBOL) or token.text in self._words:
            raise self._expected("a value")
        self._pending.pop()
        if token.kind == NUMBER:
            return _integer(token)
        if token.kind == CHAR:
            return _character(token)
        symbol = self._macros.get(token.text)
        if isinstance(symbol, Symbol):
            return _symbol(token, symbol, live)
        if self._next() == "(":
            raise SourceError(
                token,
                f"'{token.text}' is not a function-like macro, so #if cannot evaluate it",
                "for a test that needs the compiler, use static_assert or if constexpr",
            )
        return int(token.text == "true"), False

    def _expect(self, text: str) -> None:
        if self._next() != text:
            raise self._expected(f"'{text}'")
        self._pending.pop()

    def _expected(self, what: str) -> SourceError:
        token = self._pending[-1]
        if token.kind == STRAY:
            return stray_error(token)
        place = "at the end of" if token.kind == END else f"before '{token.text}' in"
        help = "to compare, write '=='" if token.text == "=" else None
        return SourceError(token, f"expected {what} {place} the condition", help)


def _wrap(number: int, unsigned: bool) -> Value:
    number &= (1 << 64) - 1
    return (number if unsigned or number < 1 << 63 else number - (1 << 64)), unsigned


def _apply(name: str, left: Value, right: Value) -> Value:
    if name == ",":
        return right
    if name in ("<<", ">>"):
        count = min(abs(right[0]), 64)
        leftwards = (name == "<<") == (right[0] >= 0)
        return _wrap(left[0] << count if leftwards else left[0] >> count, left[1])
    unsigned = left[1] or right[1]
    a, b = _wrap(left[0], unsigned)[0], _wrap(right[0], unsigned)[0]
    if name in _COMPARISONS:
        return int(_COMPARISONS[name](a, b)), False
    if name in _ARITHMETIC:
        return _wrap(_ARITHMETIC[name](a, b), unsigned)
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0
    return _wrap(quotient if name == "/" else a - quotient * b, unsigned)


def _symbol(token: Token, symbol: Symbol, live: bool) -> Value:
    if symbol.value is not None:
        return _wrap(symbol.value, symbol.unsigned)
    if not live:
        return 0, False
    if symbol.kept:
        raise needs_value(token, "#if")
    raise SourceError(
        token,
        f"#if cannot use '{token.text}': it is not an integer that is the same on every device",
        f"test it in the kernel with 'if', or ask whether it exists with defined({token.text})",
    )


def _integer(token: Token) -> Value:
    text = token.text.replace("'", "").lower()
    digits = text.rstrip("ul")
    suffix = text[len(digits) :]
    base = {"0x": 16, "0b": 2}.get(digits[:2], 8 if digits[0] == "0" else 10)
    try:
        if suffix.removeprefix("u") not in ("", "l", "ll") and suffix not in ("lu", "llu"):
            raise ValueError(suffix)
        number = int(digits.replace("_", "?"), base)
    except ValueError:
        raise SourceError(token, "#if takes only integers of at most 64 bits") from None
    if number >> 64:
        raise SourceError(token, "this number does not fit in 64 bits")
    return number, "u" in suffix or number >= 1 << 63


def _character(token: Token) -> Value:
    prefix, _, rest = token.text.partition("'")
    body = rest[:-1]
    if not prefix:
        body = body.encode("utf-8", "surrogateescape").decode("latin-1")
    pieces = re.findall(r"\\(?:x[\da-fA-F]+|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{1,3}|.)|.", body)
    codes = [_code(piece) for piece in pieces]
    if not codes or not rest.endswith("'") or (len(codes) > 1 if prefix else max(codes) > 255):
        raise SourceError(token, f"{token.text} is not a character that #if can use")
    if prefix:
        return _wrap(codes[0], prefix in ("u", "U"))
    return int.from_bytes(bytes(codes[-4:]), "big", signed=len(codes) not in (2, 3)), False


def _code(piece: str) -> int:
    if len(piece) == 1:
        return ord(piece)
    if piece[1] in "01234567":
        return int(piece[1:], 8)
    return int(piece[2:], 16) if len(piece) > 2 else _ESCAPES.get(piece[1], ord(piece[1]))
