"""Takes the reductions that only hand on a value out of LALR tables.

Before the `)` of `f(x)`, the `x` is a `postfix`, then an `operand`, an `assignment` and a `clause`.
Such steps would be half of all reductions. Where they lead depends only on the state below and on
the next terminal, so a transition can go to a new state that does at once what the last would do.
"""

from __future__ import annotations

from typing import Any, TypeAlias

# For each symbol, the state to go to, or `~n` to reduce by rule `n`.
Actions: TypeAlias = dict[str, int]
# For each symbol, the original state whose action a new state takes.
_Blend: TypeAlias = dict[str, int]


class Shortcuts:
    def __init__(self, rows: list[Actions], rules: list[tuple[str, int, str, Any]]) -> None:
        """Each rule starts with its name, its length and its builder, if it has one."""
        self._rows = rows
        self._handed_on = {n: rule[0] for n, rule in enumerate(rules) if rule[1:3] == (1, "")}
        self._names = {rule[0] for rule in rules}
        self._blends: list[_Blend] = []
        self._numbers: dict[tuple[int, frozenset[tuple[str, int]]], int] = {}
        self._targets: dict[tuple[int, str], int] = {}

    def keep(self, state: int) -> int:
        """The new number of a state that stays as it is."""
        return self._number(state, dict.fromkeys(self._rows[state], state))

    def rows(self) -> list[Actions]:
        """The kept states and all that they lead to."""
        # `_blends` grows as new states are met.
        return [{s: self._action(by, s) for s, by in blend.items()} for blend in self._blends]

    def _number(self, state: int, blend: _Blend) -> int:
        number = self._numbers.setdefault((state, frozenset(blend.items())), len(self._blends))
        if number == len(self._blends):
            self._blends.append(blend)
        return number

    def _action(self, state: int, symbol: str) -> int:
        action = self._rows[state][symbol]
        if action < 0:
            return action
        if (state, symbol) not in self._targets:
            blend = self._blend(state, action)
            number = self.keep(action) if blend is None else self._number(action, blend)
            self._targets[state, symbol] = number
        return self._targets[state, symbol]

    def _blend(self, below: int, top: int) -> _Blend | None:
        """None if two of the blended states would start one rule, as their gotos then clash."""
        rows, blend = self._rows, {}
        for terminal in rows[top]:
            if terminal not in self._names:
                state = self._last_state(below, top, terminal)
                # On the way to an error the reductions stay, as its message depends on the state.
                blend[terminal] = state if terminal in rows[state] else top
        for state in dict.fromkeys(blend.values()):
            for name in rows[state]:
                if name in self._names and blend.setdefault(name, state) != state:
                    return None
        return blend

    def _last_state(self, below: int, state: int, terminal: str) -> int:
        rows = self._rows
        while name := self._handed_on.get(~rows[state].get(terminal, 0)):
            following = rows[below][name]
            if not rows[following]:
                break  # an end state, which lark must arrive at by a reduction
            state = following
        return state
