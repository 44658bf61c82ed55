"""Kept macros, printed so that any text that the host gives one means what it would in the source.

With -DTILE=2+2, `(TILE) * (TILE)` is 16 and `TILE * 2` is 6. So the unparenthesised operators
around a use, its *chain*, must be the same in the output, and nothing else may join them:

    const int n = TILE * 2;  f(n + 1, x * (TILE))        f((TILE * 2) + 1, x * (TILE))

Where a chain is lost, as when one of its operators becomes a call, the output checks that the
macro is a single term, for which no chain matters.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Final

from cxx2cl.emit.declarators import Declarators
from cxx2cl.emit.expressions import Expressions
from cxx2cl.emit.names import Named
from cxx2cl.emit.page import Page
from cxx2cl.emit.precedence import CONDITIONAL, Text
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.walk import children
from cxx2cl.preprocess.tokens import Token
from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record

_BINARY: Final = frozenset((*"*/%+-<>&^|", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"))
_PREFIXES: Final = frozenset((*"+-~!*&", "sizeof"))
_ENDS: Final = frozenset(
    (*",;:?=", *(f"{op}=" for op in (*"*/%+-&^|", "<<", ">>")), "return", "case", "else")
)
_ALTERNATIVES: Final = {
    **{"and": "&&", "or": "||", "not": "!", "not_eq": "!="},
    **{"bitand": "&", "bitor": "|", "xor": "^", "compl": "~"},
}
_FLOATING: Final = re.compile(r"\d*\.\d|\d+[.eE]")
_WORD: Final = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.?\d(?:[eEpP][+-]|[\w.])*|\w+"""
    r"|->|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S"
)


@record
class _Chain:
    shape: list[str] = fresh(factory=list)  # its operators and kept macros, in order
    uses: list[int] = fresh(factory=list)  # where those macros are among the words


def _chains(words: Sequence[str], kept: Collection[str]) -> list[_Chain]:
    """In the order of their starts."""
    found = [_Chain()]
    unclosed = found.copy()
    before: list[str] = []  # what applies to the next operand alone
    after_operand = False
    for index, written in enumerate(words):
        word, chain = _ALTERNATIVES.get(written, written), unclosed[-1]
        if word in ("(", "[", "{") or word in _ENDS:
            chain.shape += ["?"] * (word == "?")
            if word in _ENDS:
                unclosed.pop()
            found.append(_Chain())
            unclosed.append(found[-1])
            before, after_operand = [], False
        elif word in (")", "]", "}"):
            unclosed = unclosed[:-1] or unclosed
            before, after_operand = ["(cast)"] * (word == ")"), True
        elif word in _BINARY and after_operand:
            chain.shape.append(word)
            before, after_operand = [], False
        elif word in _PREFIXES:
            before, after_operand = [*before, word], False
        elif word not in ("++", "--"):
            if word in kept:
                chain.shape += [*before, word]
                chain.uses.append(index)
            elif "(cast)" in before or _FLOATING.match(word):
                chain.shape.append("(converted)")  # in `x * 2+2 / 8`, 8.0f would not do for 8
            before, after_operand = [], True
    return found


class KeptExpressions(Expressions):
    def __init__(
        self,
        names: dict[Named, str],
        declarators: Declarators,
        kept: Collection[str],
        source: list[Token],
    ) -> None:
        super().__init__(names, declarators)
        self._kept = kept
        self._chain_at: dict[Location | None, _Chain] = {
            source[index]: chain
            for chain in _chains([token.text for token in source], kept)
            if len(chain.shape) > 1
            for index in chain.uses
        }
        self._seen: set[ir.Expr] = set()
        self._bare: set[ir.Symbol] = set()  # the uses whose chains are printed as written
        self._whole: set[ir.Expr] = set()  # those chains
        self._unchained: set[str] = set()

    def value(self, e: ir.Expr) -> Text:
        self._settle(e)
        return self._enclosed(e, super().value(e))

    def exact(self, e: ir.Expr) -> Text:
        self._settle(e)
        return self._enclosed(e, super().exact(e))

    def write_checks(self, page: Page) -> None:
        for name in sorted(self._unchained):
            page.gap()
            page.verbatim(f"// If {name} is an expression, define it with parentheses around it.")
            alike = f"(~{name}) == ~({name}) && ({name} * 3L) == ({name}) * 3L"
            page.line(f"typedef char cxx2cl_needs_parentheses_in_{name}[{alike} ? 1 : -1];", None)

    def _enclosed(self, e: ir.Expr, printed: Text) -> Text:
        alone = type(e) is ir.Symbol and e.name in self._kept and e not in self._bare
        return (printed[0], min(printed[1], CONDITIONAL)) if alone or e in self._whole else printed

    def _settle(self, e: ir.Expr) -> None:
        self._unchained.update(use.name for use in self._loose(e))

    def _loose(self, e: ir.Expr) -> list[ir.Symbol]:
        """Find the chains in `e`, innermost first. Returns the uses that are in none of them."""
        if e in self._seen:
            return []
        self._seen.add(e)
        if type(e) is ir.Symbol:
            return [e] if e.written in self._chain_at else []
        if not isinstance(e, (ir.Binary, ir.Unary, ir.Cast, ir.Conditional)):
            return []
        operands = [child for child in children(e) if isinstance(child, ir.Expr)]
        loose = [use for operand in operands for use in self._loose(operand)]
        for chain in dict.fromkeys(self._chain_at[use.written] for use in loose):
            uses = [use for use in loose if self._chain_at[use.written] is chain]
            if len(uses) == len(chain.uses) and self._reproduces(e, chain, uses):
                self._whole.add(e)
                return [use for use in loose if use not in uses]
        return loose

    def _reproduces(self, e: ir.Expr, chain: _Chain, uses: list[ir.Symbol]) -> bool:
        self._bare.update(uses)
        printed = _chains(_WORD.findall(super().value(e)[0]), self._kept)[0]
        if printed.shape != chain.shape:
            self._bare.difference_update(uses)
        return printed.shape == chain.shape
