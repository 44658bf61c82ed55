"""The names that stand for several warnings. They are Clang's."""

from __future__ import annotations

from functools import cache
from typing import Final

_GROUPS: Final = {
    "all": """most parentheses switch misleading-indentation empty-body division-by-zero""",
    "most": """array-bounds char-subscripts divergent-barrier for-loop-analysis format reorder
        return-type self-assign tautological-compare uninitialized unused""",
    "extra": "sign-compare",
    "format": "format-extra-args",
    "parentheses": """logical-op-parentheses bitwise-op-parentheses shift-op-parentheses
        logical-not-parentheses dangling-else""",
    "reorder": "reorder-ctor",
    "uninitialized": "sometimes-uninitialized",
    "unused": "unused-variable unused-but-set-variable unused-function unused-label unused-value",
    "unused-value": "unused-comparison unused-result",
}


@cache
def names_of(flag: str) -> frozenset[str]:
    """`flag`, and each group that holds it."""
    groups = [names_of(group) for group, members in _GROUPS.items() if flag in members.split()]
    return frozenset({flag}).union(*groups)
