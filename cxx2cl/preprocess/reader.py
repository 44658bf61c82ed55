"""One file being read: its groups of tokens, its open conditionals and its `#line`."""

from __future__ import annotations

from cxx2cl.preprocess.includes import Header
from cxx2cl.preprocess.tokens import NAME, Token
from cxx2cl.source.files import RenumberedFile
from cxx2cl.support.record import record

OPENING = frozenset({"if", "ifdef", "ifndef"})
CONTINUING = frozenset({"elif", "elifdef", "elifndef", "else"})


@record
class Conditional:
    opening: Token
    taken: bool  # one of its branches has been chosen
    otherwise: Token | None = None  # its #else
    for_gcc: list[list[Token]] | None = None  # the first skipped branch that GCC would take


class Reader:
    def __init__(self, header: Header, groups: list[list[Token]]) -> None:
        self.header = header
        self.conditionals: list[Conditional] = []
        self._groups = groups[::-1]
        self._renumbered: RenumberedFile | None = None

    def next_group(self) -> list[Token] | None:
        if not self._groups:
            return None
        group = self._groups.pop()
        if self._renumbered is not None:
            for token in group:
                token.file = self._renumbered
                token.line += self._renumbered.shift
        return group

    def skip_branch(self) -> list[list[Token]]:
        """Take out everything up to the directive that ends the current branch."""
        depth, skipped = 0, []
        while self._groups:
            name = _directive_name(self._groups[-1])
            if depth == 0 and (name in CONTINUING or name == "endif"):
                break
            depth += (name in OPENING) - (name == "endif")
            skipped.append(self._groups.pop())
        return skipped

    def replace_branch(self, groups: list[list[Token]]) -> None:
        self.skip_branch()
        self._groups += reversed(groups)

    def error_follows(self) -> bool:
        return bool(self._groups) and _directive_name(self._groups[-1]) == "error"

    def only_pragmas_follow(self) -> bool:
        """Whether the rest of the current conditional holds nothing but pragmas."""
        for group in reversed(self._groups):
            name = _directive_name(group)
            if name != "pragma" and name not in CONTINUING:
                return name == "endif"
        return False

    def renumber(self, last: Token, number: int, name: str | None) -> None:
        """Give the line after that of the token `last` this number, and the file this name."""
        file = last.file
        shift = number - last.line - 1 + (self._renumbered.shift if self._renumbered else 0)
        same = file.text, file.included_from, file.system, file.on_use, file.bundled
        self._renumbered = RenumberedFile(name or file.name, *same, shift)


def include_guard(groups: list[list[Token]]) -> str | None:
    """The macro `X`, if the whole file is one `#ifndef X` or `#if !defined(X)` with no `#else`."""
    groups = [group for group in groups if len(group) > 1 or group[0].text != "#"]
    if not groups or _directive_name(groups[0]) not in OPENING:
        return None
    words = [token for token in groups[0][1:] if token.text not in ("(", ")")]
    if [t.text for t in words[:-1]] not in (["ifndef"], ["if", "!", "defined"]):
        return None
    depth = 0
    for group in groups:
        name = _directive_name(group)
        depth += (name in OPENING) - (name == "endif")
        if depth == 0 or (depth == 1 and name in CONTINUING):
            whole = depth == 0 and group is groups[-1] and words[-1].kind == NAME
            return words[-1].text if whole else None
    return None


def _directive_name(group: list[Token]) -> str:
    return group[1].text if group[0].text == "#" and len(group) > 1 else ""
