"""The page's left side: the source files one after another, each under a row with its name."""

from __future__ import annotations

from cxx2cl.explain.highlight import Token, tokenize
from cxx2cl.source.files import RenumberedFile
from cxx2cl.source.location import Location, SourceFile


class Sources:
    def __init__(self) -> None:
        self.rows: list[list[Token]] = []
        self.files: list[tuple[int, str]] = []  # each file's heading row, and its name
        # By text, because each inclusion and each #line makes another SourceFile.
        self._extents: dict[str, tuple[int, int]] = {}

    def add(self, file: SourceFile) -> None:
        if file.text not in self._extents:
            rows = tokenize(file.text)
            self._extents[file.text] = len(self.rows), len(rows)
            self.files.append((len(self.rows), file.name))
            self.rows += [[], *rows]

    def row(self, loc: Location | None) -> int | None:
        """The row of the text that caused `loc`. Its file is added if need be."""
        if loc is None or not loc.site.file.text:
            return None
        self.add(loc.site.file)
        return self.spelled(loc.site)

    def spelled(self, loc: Location) -> int | None:
        """The row where `loc` itself stands, perhaps in a macro's body, if its file is shown."""
        heading, length = self._extents.get(loc.file.text, (0, 0))
        line = loc.line - (loc.file.shift if isinstance(loc.file, RenumberedFile) else 0)
        return heading + line if 1 <= line <= length else None
