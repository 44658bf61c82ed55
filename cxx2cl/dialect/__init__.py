"""Every word, attribute, pragma, compiler built-in and driver flag that is read, and its fate.

Each is obeyed, harmless (no result depends on it) or refused. There is a table for each kind, and
the large ones are imported only by a program that needs them.
"""

from __future__ import annotations

from collections.abc import Iterable


def bare(word: str) -> str:
    """`aligned` for `__aligned__`."""
    return word[2:-2] if len(word) > 4 and word[:2] == "__" == word[-2:] else word


def slip_of(word: str, known: Iterable[str]) -> str | None:
    """The one of `known` that `word` misspells, if any."""
    import difflib  # only errors need it

    spellings = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower().strip("_"), spellings, 1, 0.8)
    return spellings[close[0]] if close else None
