"""What can fail and where, the number that stands for it, and the message that it prints."""

from __future__ import annotations

from typing import NamedTuple

from cxx2cl.ir import make
from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.legalize.work_group import along
from cxx2cl.source.location import Location


class Site(NamedTuple):
    cause: bytes
    place: str | None = None  # None in a standard header, until the user's code is reached

    def seen_from(self, loc: Location, *, is_root: bool) -> Site:
        """The site as the code at `loc` passes it on."""
        if self.place is not None or (is_standard(loc) and not is_root):
            return self
        return Site(self.cause, f"{loc.site.file.name}:{loc.site.line}")


def is_standard(loc: Location) -> bool:
    """Whether `loc` is in one of our headers. One from `-isystem` is the user's."""
    return loc.site.file.system and loc.site.file.name.startswith("<")


class Sites:
    def __init__(self) -> None:
        self._numbers: dict[Site, int] = {}

    def number(self, site: Site) -> int:
        return self._numbers.setdefault(site, len(self._numbers) + 1)


class Message(bytes):
    """A failure's format. `host/reporting.py` knows it by its class, from the user's own."""

    site: Site


def message(loc: Location, site: Site) -> ir.Stmt:
    """Only kernels print: PoCL 3.1 crashes on a static function that does, if it is not inlined."""
    text = f"{site.place}: ".encode(errors="surrogateescape") + site.cause
    text = Message(text.replace(b"%", b"%%") + b" [work-item %lu, %lu, %lu]\n")
    text.site = site
    string = make.decay(ir.String(loc, it.array_of(it.CHAR, len(text) + 1), text))
    ids = [ir.Cast(loc, it.ULONG, one, explicit=True) for one in along(loc, "get_global_id")]
    return ir.Evaluate(loc, ir.Builtin(loc, it.INT, "printf", [string, *ids]))
