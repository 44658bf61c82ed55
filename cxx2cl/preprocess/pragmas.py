"""`#pragma` and `_Pragma`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from cxx2cl.dialect import pragmas as table
from cxx2cl.dialect import slip_of
from cxx2cl.preprocess.expansion import Expander
from cxx2cl.preprocess.invalid_tokens import stray_error
from cxx2cl.preprocess.lexer import scan_fragment
from cxx2cl.preprocess.macros import Macro
from cxx2cl.preprocess.text import on_one_line
from cxx2cl.preprocess.tokens import PRAGMA, PUNCT, STRAY, STRING, Token, made_at
from cxx2cl.source.diagnostics import Reporter, SourceError

# What `#pragma GCC diagnostic` puts before a warning's name, to make options of it.
_SEVERITIES = {"ignored": ["no-"], "warning": ["", "no-error="], "error": ["error="]}


class Pragmas:
    def __init__(self, expander: Expander, reporter: Reporter, once: Callable[[], None]) -> None:
        self._expander = expander
        self._reporter = reporter
        self._once = once
        self._pushed: dict[str, list[Macro | None]] = {}
        self._warning_options: list[tuple[str, ...]] = [()]

    def directive(self, where: Token, tokens: list[Token]) -> list[Token]:
        """Obey the pragma that `tokens` spell, or give the tokens that carry it on."""
        words = [token.text for token in tokens if token.kind != PUNCT]
        if name := _named(words, table.AT_ONCE):
            self._obey(where, name, tokens)
        elif name := _named(words, table.PASSED_ON):
            return [self._passed_on(where, name, tokens)]
        elif not words or _named(words, table.HARMLESS):
            pass
        elif name := _named(words, table.REFUSED):
            if _counts(name, tokens):
                raise SourceError(where, f"#pragma {name} is not supported", table.REFUSED[name])
        elif words[:2] == ["clang", "fp"]:  # it may hold several settings
            settings = [words[:2] + words[i : i + 2] for i in range(2, len(words), 2)]
            return [made for setting in settings for made in _floating(where, setting)]
        elif words[0] == "float_control" or _named(words, table.FLOATING):
            return _floating(where, words)
        else:
            self._unknown(where, words)
        return []

    def _obey(self, where: Token, name: str, tokens: list[Token]) -> None:
        if name == "once":
            self._once()
        elif name == "GCC error":
            raise SourceError(where, on_one_line(tokens[2:]))
        elif name == "GCC warning":
            self._reporter.warn("#warnings", where, on_one_line(tokens[2:]))
        elif name.endswith("diagnostic"):
            self._diagnostic(where, [token.text for token in tokens[2:]])
        else:
            self._push_or_pop(tokens)

    def _diagnostic(self, where: Token, words: list[str]) -> None:
        stack = self._warning_options
        match words:
            case ["push"]:
                stack.append(stack[-1])
            case ["pop"] if len(stack) > 1:
                stack.pop()
            case [action, flag] if action in _SEVERITIES and flag.startswith('"-W'):
                stack[-1] += tuple(form + flag[3:-1] for form in _SEVERITIES[action])
        self._reporter.set_from(where, stack[-1])

    def _passed_on(self, where: Token, name: str, tokens: list[Token]) -> Token:
        size = len(name.split())
        head, rest = tokens[name.startswith("GCC") : size], tokens[size:]
        if name != "OPENCL EXTENSION":
            rest = self._expander.expand(rest)
            if stray := next((token for token in rest if token.kind == STRAY), None):
                raise stray_error(stray)
        if name == "pack" and any(token.text in self._expander.macros for token in rest):
            message = "#pragma pack needs a value that is known now"
            raise SourceError(where, message, "write a number, or define the macro with -D")
        pragma = made_at(where, PRAGMA, on_one_line(head + rest))
        pragma.comment = where.comment
        return pragma

    def _unknown(self, where: Token, words: list[str]) -> None:
        shown = " ".join(words[: 2 if words[0] in ("OPENCL", "STDC", "GCC", "clang") else 1])
        message = f"#pragma {shown} is unknown"
        # A contraction pragma is known by its second word too, which some write alone.
        meant = slip_of(shown, table.ESSENTIAL)
        if any(slip_of(word, ["FP_CONTRACT"]) for word in words[:2]):
            meant = "OPENCL FP_CONTRACT"
        elif sorted(words[0].lower()) == sorted("pack"):
            meant = "pack"
        if meant:
            raise SourceError(where, message, f"did you mean #pragma {meant}?")
        self._reporter.warn("unknown-pragmas", where, f"{message}, and is ignored")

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


def _named(words: list[str], names: Iterable[str]) -> str | None:
    """The one of `names` that a pragma starts with."""
    start = " ".join(words[:3]) + " "
    return next((name for name in names if start.startswith(name + " ")), None)


def _counts(name: str, tokens: list[Token]) -> bool:
    """Whether this use of a refused pragma could change a result."""
    from cxx2cl.dialect import attributes

    texts = [token.text for token in tokens]
    if name == "weak":
        return "=" in texts
    if name == "GCC optimize":
        return attributes.changes_results("".join(texts))
    if name == "clang attribute":
        named = {text.strip("_") for text in texts[: [*texts, "apply_to"].index("apply_to")]}
        counting = {*attributes.OBEYED, *attributes.SPACES, *attributes.REFUSED, "unpack"}
        return not named.isdisjoint(counting - {"always_inline", "noinline"})
    return True


def _floating(where: Token, words: list[str]) -> list[Token]:
    name = _named(words, table.FLOATING)
    values = table.FLOATING[name] if name else {}
    value = "".join(words[len(name.split()) :][:1]) if name else ""
    if value not in values:
        way_out = f"it can be {' or '.join(values)}" if values else "remove it"
        raise SourceError(where, f"#pragma {' '.join(words)} is not supported", way_out)
    text = values[value]
    return [made_at(where, PRAGMA, text)] if text else []
