"""Short names for the page's grid, which keep what tells one from another."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from typing import Final

from cxx2cl.explain.names import VIRTUAL, leaf

_ROOM: Final = 28  # characters, in the narrowest grid
_SEEN: Final = _ROOM - len("class ")
_NOT_WORTH_CUTTING: Final = len(VIRTUAL)  # and so `std::` too


def labels(names: list[str]) -> dict[str, str]:
    """For names that are listed together: `ns::sum<Heavy, float>(...)` may be `...sum<...float`."""
    rivals: dict[str, list[list[str]]] = {}
    for name in names:
        rivals.setdefault(leaf(name), []).append(re.findall(r"\w+|\W+", name))
    found = {}
    for word, group in rivals.items():
        for tokens, forks in _forks(group, 0, []):
            name = "".join(tokens)
            found[name] = name if len(name) <= _ROOM else _shortened(tokens, word, forks)
    alike: Counter[str] = Counter()
    for name in [name for name in found if len(name) > _ROOM]:
        start = found[name][:_SEEN]
        alike[start] += 1
        found[name] = f"({alike[start]}) " * (alike[start] > 1) + found[name]
    return found


def _forks(group: list[list[str]], at: int, forks: list[int]) -> list[tuple[list[str], list[int]]]:
    """Each name, with the tokens where it parts from the others. They agree before `at`."""
    if all(tokens == group[0] for tokens in group):
        return [(group[0], forks)]
    while len({tuple(tokens[at : at + 1]) for tokens in group}) == 1:
        at += 1
    branches: dict[str, list[list[str]]] = {}
    for tokens in group:
        branches.setdefault("".join(tokens[at : at + 1]), []).append(tokens)
    return [found for rest in branches.values() for found in _forks(rest, at + 1, [*forks, at])]


def _shortened(tokens: list[str], word: str, forks: list[int]) -> str:
    """The name's own word, its forks, and what follows. Early forks go until the last one fits."""
    name = "".join(tokens)
    starts = [0, *itertools.accumulate(map(len, tokens)), len(name), len(name)]
    own = re.search(rf"(?<!\w){re.escape(word)}(?=[<(]|$| #)", name)
    spans = [own.span() if own else (0, _ROOM)]
    for fork in forks:  # punctuation says little without the word after it
        is_word = "".join(tokens[fork : fork + 1]).isalnum()
        spans.append((starts[fork], starts[fork + (1 if is_word else 2)]))
    start = _cut(name, spans, _NOT_WORTH_CUTTING)
    for first in range(1, len(spans)):
        if len(start) > _SEEN:
            start = _cut(name, [spans[0], *spans[first:]], 1)
    return start + name[max(end for _, end in spans) :]


def _cut(name: str, spans: list[tuple[int, int]], shortest: int) -> str:
    """Up to the end of `spans`, with an ellipsis for each gap that is longer than `shortest`."""
    text, done = "", 0
    for first, end in sorted(spans):
        text += name[done:end] if first - done <= shortest else f"\u2026{name[first:end]}"
        done = max(done, end)
    return text
