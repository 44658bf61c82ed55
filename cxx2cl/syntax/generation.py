"""Has lark build the LALR tables from the grammar, and turns them into plain data."""

from __future__ import annotations

import re
from typing import Any

import lark
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift

from cxx2cl.syntax.shortcuts import Shortcuts
from cxx2cl.syntax.tables import STARTS


class _NoLexer(Lexer):
    """The preprocessor makes the tokens."""

    def __init__(self, conf: object) -> None:
        pass

    def lex(self, lexer_state: object, parser_state: object) -> Any:
        return iter(())


def compile_grammar(grammar: str) -> lark.Lark:
    return lark.Lark(
        grammar, parser="lalr", lexer=_NoLexer, start=list(STARTS), keep_all_tokens=True
    )


def build(grammar: str) -> dict[str, Any]:
    parser: Any = compile_grammar(grammar)
    table = parser.parser.parser._parse_table
    spellings = {terminal.name: _spellings(terminal.pattern) for terminal in parser.terminals}
    renamed = {name: texts[0] for name, texts in spellings.items() if len(texts) == 1}
    rules = [rule_fields(rule) for rule in parser.rules]
    shortcuts = Shortcuts(plain_rows(table, parser.rules), rules)
    # The new numbers follow the sorted symbols, where lark's own depend on hashes.
    starts = {start: shortcuts.keep(table.start_states[start]) for start in STARTS}
    ends = {start: shortcuts.keep(table.end_states[start]) for start in STARTS}
    rows = shortcuts.rows()
    symbols = sorted({symbol for row in rows for symbol in row})
    codes = {symbol: chr(n) for n, symbol in enumerate(symbols)}
    packed = [
        "".join([codes[s] + chr(a if a >= 0 else len(rows) + ~a) for s, a in row.items()])
        for row in rows
    ]
    return {
        "rows": packed,
        "symbols": [renamed.get(symbol, symbol) for symbol in symbols],
        "rules": rules,
        "starts": starts,
        "ends": ends,
        "terminals": {
            text: renamed.get(name, str(name))
            for name, texts in sorted(spellings.items())
            for text in texts
        },
    }


def _spellings(pattern: Any) -> list[str]:
    if pattern.type == "str":
        return [str(pattern.value)]
    choices = re.findall(r"(?:\\.|[^|\\])+", pattern.value.removeprefix("(?:").removesuffix(")"))
    return sorted(re.sub(r"\\(.)", r"\1", choice) for choice in choices)


def plain_rows(table: Any, rules: list[Any]) -> list[dict[str, int]]:
    numbers = {rule: n for n, rule in enumerate(rules)}
    return [
        {
            str(symbol): target if action is Shift else ~numbers[target]
            for symbol, (action, target) in sorted(table.states[state].items())
        }
        for state in range(len(table.states))
    ]


def rule_fields(rule: Any) -> tuple[str, int, str, tuple[int, ...]]:
    name = str(rule.origin.name)
    builder = str(rule.alias or ("" if rule.options.expand1 else name))
    holes = tuple(n for n, absent in enumerate(rule.options.empty_indices) if absent)
    return name, len(rule.expansion), builder, holes
