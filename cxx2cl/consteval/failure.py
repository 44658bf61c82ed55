"""Why an evaluation stopped. The evaluator turns these into diagnostics."""

from __future__ import annotations

from cxx2cl.source.location import Location
from cxx2cl.typed.entities import Function


class Failure(Exception):
    """The expression is not constant."""

    def __init__(self, loc: Location, reason: str, help: str | None = None) -> None:
        self.loc = loc
        self.reason = reason
        self.help = help
        self.calls: list[tuple[Location, Function]] = []  # innermost first


class Exhausted(Failure):
    """A limit was reached."""
