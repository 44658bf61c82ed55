"""Finding the tokens of the C++ that stand for a name or a call.

Code that the compiler made borrows a place, so a token counts only if it is spelled rightly.
"""

from __future__ import annotations

import re

from cxx2cl.explain.highlight import Token

Spot = tuple[int | None, int]  # a row of the page, if it is shown, and a column


class SourceTokens:
    def __init__(self, rows: list[list[Token]]) -> None:
        self._rows = rows
        self._indexes: dict[int, dict[int, int]] = {}

    def at(self, spot: Spot) -> list[Token]:
        """The token there, if there is one."""
        return self._from(spot, 1)

    def name(self, spot: Spot, spelling: str) -> list[Token]:
        return [token for token in self.at(spot) if token.kind and token.text == spelling]

    def definition(self, spot: Spot, name: str) -> list[Token]:
        """`name` has no scope. A lambda stands at its bracket."""
        if name == "operator()" and (bracket := self._symbol(spot, "[")):
            return bracket
        return self._symbol(spot, name)

    def call(self, spot: Spot, name: str) -> list[Token]:
        """A call that names its function, or that of an operator other than `()`."""
        symbol = re.fullmatch(r"operator(\W+?)\]?", name)
        return self._symbol(spot, name) or (self._symbol(spot, symbol[1]) if symbol else [])

    def construction(self, spot: Spot) -> list[Token]:
        """It stands at its variable, at the bracket after that, or at what it converts."""
        row, tokens = spot[0], self.at(spot)
        if row is not None and tokens and tokens[0].text in "({":
            index = self._indexes[row][spot[1]]
            return [t for t in self._rows[row][index - 1 : index] if t.kind == "name"] + tokens
        return [token for token in tokens if token.kind == "name"]

    def call_of_object(self, spot: Spot, taken: set[Token]) -> list[Token]:
        """The `(` after the expression that starts here, and any name just before it.

        Those that follow the `taken` names belong to other calls, as the first in `row(1)(2)`.
        """
        depth, before = 0, None
        for token in self._from(spot):
            if token.text == "(" and depth == 0 and before is not None and before not in taken:
                return [before, token] if before.kind == "name" else [token]
            if not token.kind:
                depth = max(0, depth + (token.text in "([") - (token.text in ")]"))
            before = token if token.text.strip() else before
        return []

    def _symbol(self, spot: Spot, text: str) -> list[Token]:
        """The lexer makes several tokens of `+=`."""
        found = []
        rest = text.replace(" ", "")
        for token in self._from(spot, 2 * len(text)):
            if not rest or not rest.startswith(token.text.strip()):
                break
            found.append(token)
            rest = rest.removeprefix(token.text.strip())
        return [] if rest else found

    def _from(self, spot: Spot, count: int = 200) -> list[Token]:
        row, column = spot
        if row is None:
            return []
        if row not in self._indexes:
            self._indexes[row] = {token.column: n for n, token in enumerate(self._rows[row])}
        first = self._indexes[row].get(column)
        return [] if first is None else self._rows[row][first : first + count]
