"""`#pragma` and `_Pragma`."""

from __future__ import annotations

import re
from collections.abc import Callable

from cxx2cl.preprocess.expansion import Expander
from cxx2cl.preprocess.invalid_tokens import stray_error
from cxx2cl.preprocess.lexer import scan_fragment
from cxx2cl.preprocess.macros import Macro
from cxx2cl.preprocess.text import on_one_line
from cxx2cl.preprocess.tokens import PRAGMA, STRAY, STRING, Token, made_at
from cxx2cl.source.diagnostics import Reporter, SourceError

# The pragmas that go on to the parser, and whether macros are expanded in the rest of each.
_PASSED = {
    ("OPENCL",): False,
    ("STDC",): False,
    ("nounroll",): False,
    ("unroll",): True,
    ("pack",): True,
    ("clang", "loop"): True,
}


class Pragmas:
    def __init__(self, expander: Expander, reporter: Reporter, once: Callable[[], None]) -> None:
        self._expander = expander
        self._reporter = reporter
        self._once = once
        self._pushed: dict[str, list[Macro | None]] = {}

    def directive(self, where: Token, tokens: list[Token]) -> list[Token]:
        """Obey the pragma that `tokens` spell, or give the token that carries it on."""
        words = tuple(token.text for token in tokens[:2])
        if words == ("GCC", "unroll"):
            return self.directive(where, tokens[1:])
        if words == ("clang", "fp") and "contract" in (texts := [t.text for t in tokens]):
            state = "OFF" if "off" in texts[texts.index("contract") :][:3] else "ON"
            return [made_at(where, PRAGMA, f"OPENCL FP_CONTRACT {state}")]
        for size in (1, 2):
            if words[:size] in _PASSED:
                rest = tokens[size:]
                if _PASSED[words[:size]]:
                    rest = self._expander.expand(rest)
                    if stray := next((token for token in rest if token.kind == STRAY), None):
                        raise stray_error(stray)
                pragma = made_at(where, PRAGMA, on_one_line(tokens[:size] + rest))
                pragma.comment = where.comment
                return [pragma]
        if words == ("once",):
            self._once()
        elif words[:1] in (("push_macro",), ("pop_macro",)):
            self._push_or_pop(tokens)
        elif words == ("GCC", "error"):
            raise SourceError(where, on_one_line(tokens[2:]))
        return []

    def operator(self, name: Token, operand: list[Token]) -> list[Token]:
        """`_Pragma("...")`."""
        operand = self._expander.expand_argument(operand)
        if len(operand) != 1 or operand[0].kind != STRING:
            raise SourceError(name, "_Pragma takes one string")
        prefix, _, text = operand[0].text[:-1].partition('"')
        if prefix.endswith("R"):
            text = text[text.find("(") + 1 : text.rfind(")")]
        else:
            text = re.sub(r'\\(["\\])', r"\1", text)
        return self.directive(name, scan_fragment(text, name))

    def _push_or_pop(self, tokens: list[Token]) -> None:
        action = tokens[0].text
        match = re.fullmatch(r'\("([\w$]+)"\)', "".join([token.text for token in tokens[1:]]))
        if match is None:
            raise SourceError(tokens[0], f'expected #pragma {action}("NAME")')
        name, macros = match[1], self._expander.macros
        saved = self._pushed.setdefault(name, [])
        if action == "push_macro":
            saved.append(macros.get(name))
        elif not saved:
            message = f"pop_macro finds no push_macro of '{name}'"
            self._reporter.warn("ignored-pragmas", tokens[0], message)
        elif macro := saved.pop():
            macros[name] = macro
        else:
            macros.pop(name, None)
