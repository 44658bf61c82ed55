"""Errors and warnings as data."""

from __future__ import annotations

from typing import Literal, Self

from cxx2cl.source.location import Location, SourceFile
from cxx2cl.support.record import fresh, record, replace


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

    @classmethod
    def like(cls, other: SourceError) -> Self:
        """A copy, because callers add notes to what they catch."""
        error = cls(None, other.diagnostic.message)
        error.diagnostic = replace(other.diagnostic, notes=[*other.diagnostic.notes])
        return error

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
        self.wants_more = _asks_for_more(warnings)  # than the default warnings
        self._pragmas: dict[SourceFile, list[tuple[tuple[int, int], tuple[str, ...]]]] = {}
        self._max_errors = max_errors
        self._seen: set[tuple[str, str]] = set()

    def report(self, error: SourceError) -> None:
        """Record an error and carry on; a fatal one is raised again."""
        if isinstance(error, FatalError):
            raise error
        self.add(error.diagnostic)

    def warn(
        self, flag: str, location: Location, message: str, *notes: Note, on_request: bool = False
    ) -> None:
        """With `on_request` it is off, until an option names it or one of its groups."""
        if location.site.file.system:
            return
        options = self._options + self._pragmas_at(location.site)
        if _is_on(flag, options, default=not on_request and flag not in OFF_BY_DEFAULT):
            fatal = _last(flag, options, ("error", "error={}"), ("no-error", "no-error={}"))
            self.add(Diagnostic("error" if fatal else "warning", message, location, [*notes], flag))

    def enabled(self, flag: str) -> bool:
        """Whether the command line leaves this warning on."""
        return _is_on(flag, self._options, default=flag not in OFF_BY_DEFAULT)

    def set_from(self, location: Location, options: tuple[str, ...]) -> None:
        """After a pragma at `location`, these options follow those of the command line."""
        self.wants_more |= _asks_for_more(options)
        place: Location | None = location.site
        while place is not None:  # it lasts past the end of a header
            self._pragmas.setdefault(place.file, []).append(((place.line, place.column), options))
            place = place.file.included_from

    def _pragmas_at(self, place: Location | None) -> tuple[str, ...]:
        while place is not None and self._pragmas:
            for start, options in reversed(self._pragmas.get(place.file, ())):
                if start < (place.line, place.column):
                    return options
            place = place.file.included_from
        return ()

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


def _asks_for_more(options: tuple[str, ...]) -> bool:
    return any(option != "error" and not option.startswith("no-") for option in options)


def _is_on(flag: str, options: tuple[str, ...], *, default: bool) -> bool:
    if "no-everything" in options:
        return False
    chosen = _last(flag, options, ("{}", "error={}", "everything"), ("no-{}",))
    return default if chosen is None else chosen


def _last(
    flag: str, options: tuple[str, ...], on: tuple[str, ...], off: tuple[str, ...]
) -> bool | None:
    """Which of these forms of option has the last word on `flag`, if any does."""
    if not options:
        return None
    from cxx2cl.source.warning_groups import names_of

    says = {form.format(name): form in on for form in on + off for name in names_of(flag)}
    return next((says[option] for option in reversed(options) if option in says), None)
