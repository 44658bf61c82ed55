"""Errors and warnings as data."""

from __future__ import annotations

from typing import Literal, Self

from cxx2cl.source.location import Location
from cxx2cl.support.record import fresh, record


@record
class Note:
    kind: Literal["note", "help"]
    message: str
    location: Location | None = None


@record
class Diagnostic:
    severity: Literal["error", "warning"]
    message: str
    location: Location | None
    notes: list[Note] = fresh(factory=list)
    flag: str | None = None  # a warning's name, as in -W<flag>
    unsupported: bool = False  # the code may well be valid, but needs what a device lacks


class SourceError(Exception):
    """Abandons one construct. A stage catches it where it can carry on, and reports it."""

    def __init__(self, location: Location | None, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic("error", message, location)
        if help:
            self.help(help)

    def note(self, location: Location | None, message: str) -> Self:
        self.diagnostic.notes.append(Note("note", message, location))
        return self

    def help(self, message: str) -> Self:
        self.diagnostic.notes.append(Note("help", message))
        return self

    def unsupported(self) -> Self:
        self.diagnostic.unsupported = True
        return self


class FatalError(SourceError):
    """Ends the run: nothing after it can be trusted. Stages and SFINAE let it through."""


OFF_BY_DEFAULT = frozenset({"dynamic-space"})


class Reporter:
    """Collects the diagnostics of one run and applies the -W options."""

    def __init__(self, warnings: tuple[str, ...] = (), max_errors: int = 20) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.errors = 0
        self._options = warnings  # what follows each -W; "-w" is "no-everything"
        self._max_errors = max_errors
        self._seen: set[tuple[str, str]] = set()

    def report(self, error: SourceError) -> None:
        """Record an error and carry on; a fatal one is raised again."""
        if isinstance(error, FatalError):
            raise error
        self.add(error.diagnostic)

    def warn(self, flag: str, location: Location, message: str, *notes: Note) -> None:
        if self.enabled(flag) and not location.site.file.system:
            on, off = {"error", f"error={flag}"}, {"no-error", f"no-error={flag}"}
            fatal = self._last(on, off, default=False)
            self.add(Diagnostic("error" if fatal else "warning", message, location, [*notes], flag))

    def enabled(self, flag: str) -> bool:
        if "no-everything" in self._options:
            return False
        on = {flag, f"error={flag}", "everything"}
        return self._last(on, {f"no-{flag}"}, flag not in OFF_BY_DEFAULT)

    def add(self, diagnostic: Diagnostic) -> None:
        # Each instantiation or clone of a function meets the same fault again.
        key = (str(diagnostic.location), diagnostic.message)
        if key in self._seen:
            return
        self._seen.add(key)
        if diagnostic.severity == "error":
            if self.errors == self._max_errors:
                raise FatalError(
                    None, f"stopped after {self.errors} errors", "raise the limit with --max-errors"
                )
            self.errors += 1
        self.diagnostics.append(diagnostic)

    def take_back(self, count: int) -> None:
        """Forget all but the first `count` diagnostics."""
        for diagnostic in self.diagnostics[count:]:
            self._seen.discard((str(diagnostic.location), diagnostic.message))
            self.errors -= diagnostic.severity == "error"
        del self.diagnostics[count:]

    def _last(self, on: set[str], off: set[str], default: bool) -> bool:
        return next((o in on for o in reversed(self._options) if o in on or o in off), default)
