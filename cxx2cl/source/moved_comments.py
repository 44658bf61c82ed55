"""The user's comments, when the statement that they describe is rewritten or goes away.

Each comment stays the location where it was written, so it is printed once however often it moves.
"""

from __future__ import annotations

from cxx2cl.source.location import Location
from cxx2cl.support.record import record

Comments = tuple[Location, ...]


@record
class Carrier(Location):
    """The place of a statement that shows comments from elsewhere."""

    before: Comments  # with its own
    after: Comments  # of what ended its block


def before(loc: Location) -> Comments:
    if type(loc) is Carrier:
        return loc.before
    return (loc,) if loc.comment and not loc.file.system else ()


def after(loc: Location) -> Comments:
    return loc.after if type(loc) is Carrier else ()


def carrying(loc: Location, first: Comments = (), last: Comments = ()) -> Location:
    """`loc`, with `first` before its own comments and `last` after its statement."""
    if not first and not last:
        return loc
    above = tuple(dict.fromkeys(first + before(loc)))
    below = tuple(dict.fromkeys(after(loc) + last))
    if above == before(loc) and below == after(loc):
        return loc
    text = above[0].comment if above else None
    return Carrier(loc.file, loc.line, loc.column, loc.expansion, text, above, below)


def moved(loc: Location, to: Location) -> Location:
    """The place `to`, with the comments of `loc` and not its own."""
    bare = (
        Location(to.file, to.line, to.column, to.expansion, None) if to.comment or after(to) else to
    )
    return carrying(bare, before(loc), after(loc))


def written_at(loc: Location, text: str | None) -> Comments:
    """The comment of a definition, which is kept apart from its place."""
    if not text or loc.file.system:
        return ()
    return (Location(loc.file, loc.line, loc.column, loc.expansion, text),)
