"""The page's left side: the user's files, and then what is used of the system headers.

Each file or excerpt stands under a row with its name.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable

from cxx2cl.explain.highlight import Token, tokenize
from cxx2cl.explain.model import Place
from cxx2cl.source.files import RenumberedFile
from cxx2cl.source.location import Location, SourceFile


class PlaceOnPage(Place):
    row: int | None


class Sources:
    def __init__(self, own: Iterable[SourceFile], used: Iterable[Location]) -> None:
        self.rows: list[list[Token]] = []
        self.files: list[tuple[int, str, int]] = []  # each heading's row, name and first line
        # By text, because each inclusion and each #line makes another SourceFile.
        self._rows: dict[str, dict[int, int]] = {}
        for file in own:
            if file.text not in self._rows:
                self._add(file, file.text, first=1)
        others: dict[str, tuple[SourceFile, set[int]]] = {}
        for loc in used:
            if loc.file.text and loc.file.text not in self._rows:
                others.setdefault(loc.file.text, (loc.file, set()))[1].add(_line(loc))
        for file, lines in sorted(others.values(), key=lambda other: other[0].name):
            texts = file.text.split("\n")
            for first, last in _paragraphs(texts, lines):
                self._add(file, "\n".join(texts[first - 1 : last]), first)

    def _add(self, file: SourceFile, text: str, first: int) -> None:
        rows, heading = tokenize(text), len(self.rows)
        known = self._rows.setdefault(file.text, {})
        known.update((first + offset, heading + 1 + offset) for offset in range(len(rows)))
        self.files.append((heading, file.name, first))
        self.rows += [[], *rows]

    def row(self, loc: Location) -> int | None:
        """The row where `loc` itself stands, perhaps in a macro's body, if that is shown."""
        return self._rows.get(loc.file.text, {}).get(_line(loc))


def _line(loc: Location) -> int:
    return loc.line - (loc.file.shift if isinstance(loc.file, RenumberedFile) else 0)


def _paragraphs(texts: list[str], wanted: set[int]) -> list[tuple[int, int]]:
    """The first and last line of each run of paragraphs that hold a wanted line."""
    found: list[tuple[int, int]] = []
    for _, group in itertools.groupby(enumerate(texts, 1), lambda line: not line[1].strip()):
        lines = [number for number, _ in group]
        if wanted.intersection(lines):
            follows = found and found[-1][1] + 2 >= lines[0]
            found.append((found.pop()[0] if follows else lines[0], lines[-1]))
    return found
