"""Positions in the user's files."""

from __future__ import annotations

from cxx2cl.support.record import record


@record
class SourceFile:
    """One inclusion of a file."""

    name: str  # as shown in diagnostics
    text: str  # with "\n" line ends, and a lone surrogate for each unknown byte
    included_from: Location | None = None
    system: bool = False  # a standard header, or one found through -isystem
    on_use: bool = False  # a header whose faults count only where the program reaches them
    bundled: bool = False  # a standard header


@record
class Expansion:
    """One use of a macro."""

    macro: str
    site: Location


@record
class Location:
    """Where something is spelled. Tokens are locations, so nodes hold a token and copy nothing."""

    file: SourceFile
    line: int
    column: int
    expansion: Expansion | None  # set when the spelling is in a macro's body
    comment: str | None  # the comment that describes what starts here, without its markers

    @property
    def site(self) -> Location:
        """The place in the user's text that caused this: the outermost macro use."""
        location = self
        while location.expansion is not None:
            location = location.expansion.site
        return location

    def __str__(self) -> str:
        site = self.site
        return f"{site.file.name}:{site.line}:{site.column}"


def bare(loc: Location) -> Location:
    """The same place without its comment, which a new statement would repeat."""
    return Location(loc.file, loc.line, loc.column, loc.expansion, None) if loc.comment else loc


NOWHERE = Location(SourceFile("<built-in>", "", system=True), 0, 0, None, None)
