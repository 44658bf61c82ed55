"""The parts of a C++ name, and the ways to spell it."""

from __future__ import annotations

import functools
import re
from typing import Final

VIRTUAL: Final = "virtual "  # before a method's name, it names the function for its virtual calls

# A symbol ends before its parameters or its template arguments: `operator<<int>` is `operator<`.
_OPERATOR: Final = r"\boperator\s*(?:\(\)|\[\]|[^\w\s(]+?(?=$|[\s(]|<[^<=(]|<\(lambda))"


@functools.lru_cache(4096)
def _parts(name: str) -> tuple[list[tuple[str, str]], str]:
    """Each scope and then the name itself, with and without its arguments; and the parameters."""
    name = name.removeprefix(VIRTUAL)
    scopes: list[tuple[str, str]] = []
    full = plain = ""
    depth = 0
    for piece in re.finditer(rf"^\(lambda[^)]*\)|{_OPERATOR}|::|.", name):
        if depth == 0 and piece[0] == "(" and full:
            return [*scopes, (full, plain)], name[piece.start() :]
        if depth == 0 and piece[0] == "::":
            scopes.append((full, plain))
            full = plain = ""
            continue
        depth += piece[0] == "<"
        full += piece[0]
        plain += "" if depth else piece[0]
        depth -= piece[0] == ">"
    return [*scopes, (full, plain)], ""


def leaf(name: str) -> str:
    """`f` for `A<int>::f<2>(int) const`."""
    return _parts(name)[0][-1][1].partition(" #")[0]


def bare(name: str) -> str:
    """`A::f` for the same."""
    return "::".join(part for _, part in _parts(name)[0])


def is_constructor(name: str) -> bool:
    *scopes, own = bare(name).split("::")
    return bool(scopes) and scopes[-1].partition(" #")[0] == own


def spellings(name: str, *, scoped: bool = False) -> set[str]:
    """`A<int>::f(int) const` is also `A<int>::f(int)`, `A::f` and so on; unless `scoped`, `f`."""
    scopes, rest = _parts(name)
    tails = {"", rest, rest[: rest.rfind(")") + 1]}
    return {
        squeezed("::".join(parts[start:]) + tail)
        for parts in zip(*scopes, strict=True)
        for start in range(1 if scoped else len(scopes))
        for tail in tails
    }


def squeezed(name: str) -> str:
    return re.sub(r"\s+", "", name).removeprefix("::")
