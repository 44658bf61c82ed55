"""Short names for the page's grid, which keep what tells one from another."""

from __future__ import annotations

import itertools
import re
from typing import Final

from cxx2cl.explain.names import VIRTUAL, leaf

_ROOM: Final = 28  # characters, in the narrowest grid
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
    """The name's own word, each fork with the token after it, and all that follows those."""
    name = "".join(tokens)
    starts = [0, *itertools.accumulate(map(len, tokens)), len(name), len(name)]
    own = re.search(rf"(?<!\w){re.escape(word)}(?=[<(]|$| #)", name)
    kept = set(range(*own.span())) if own else set(range(_ROOM))
    for fork in forks:
        kept.update(range(starts[fork], starts[fork + 2]))
    kept.update(range(max(kept), len(name)))
    runs = itertools.groupby(enumerate(name), lambda character: character[0] in kept)
    texts = [(is_kept, "".join(character for _, character in run)) for is_kept, run in runs]
    return "".join(
        t if is_kept or len(t) <= _NOT_WORTH_CUTTING else "\u2026" for is_kept, t in texts
    )
