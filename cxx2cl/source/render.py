"""Diagnostics as text for people, and as data for editors."""

from __future__ import annotations

import unicodedata
from typing import Any

from cxx2cl.source.diagnostics import Diagnostic, Note
from cxx2cl.source.files import source_line
from cxx2cl.source.location import Location

_WIDTH = 120  # columns of a source line that are shown
_MESSAGE = 1000  # characters of a message's line that are shown
_CHAIN = 6  # steps of a chain of macros or includes that are shown
_COLOURS = {"error": "1;31", "warning": "1;35", "note": "1;36", "help": "1;32", "bold": "1"}


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    """The lines of one diagnostic, with no newline after the last."""
    page = _Page(colour)
    flag = f" [-W{diagnostic.flag}]" if diagnostic.flag else ""
    page.entry(diagnostic.severity, diagnostic.message + flag, _site(diagnostic.location))
    for note in _macro_chain(diagnostic.location):
        page.entry(note.kind, note.message, note.location)
    for note in _include_chain(diagnostic.location):
        page.heading(note.kind, note.message, note.location)
    for note in diagnostic.notes:
        page.entry(note.kind, note.message, _site(note.location))
    return "\n".join(page.lines)


def to_json(diagnostic: Diagnostic) -> dict[str, Any]:
    """The same content as `render`. Lines and columns count characters, from 1."""
    chains = _macro_chain(diagnostic.location) + _include_chain(diagnostic.location)
    notes = [(note, note.location) for note in chains]
    notes += [(note, _site(note.location)) for note in diagnostic.notes]
    return {
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        **_position(_site(diagnostic.location)),
        "flag": diagnostic.flag,
        "notes": [{"kind": n.kind, "message": n.message, **_position(at)} for n, at in notes],
    }


def _position(location: Location | None) -> dict[str, object]:
    if location is None:
        return {"file": None, "line": None, "column": None}
    return {"file": location.file.name, "line": location.line, "column": location.column}


def _site(location: Location | None) -> Location | None:
    return location.site if location is not None and location.site.line > 0 else None


def _macro_chain(location: Location | None) -> list[Note]:
    """Where the text is spelled in each macro, the outermost first."""
    notes = []
    while location is not None and location.expansion is not None:
        notes.append(Note("note", f"in the macro '{location.expansion.macro}'", location))
        location = location.expansion.site
    return _shortened(notes[::-1], "macros")


def _include_chain(location: Location | None) -> list[Note]:
    notes = []
    file = location.site.file if location is not None else None
    while file is not None and file.included_from is not None:
        notes.append(Note("note", f"'{file.name}' is included here", file.included_from))
        file = file.included_from.file
    return _shortened(notes, "includes")


def _shortened(notes: list[Note], what: str) -> list[Note]:
    if len(notes) <= _CHAIN + 1:
        return notes
    gap = Note("note", f"and so on, through {len(notes) - _CHAIN} more {what}")
    return [*notes[: _CHAIN // 2], gap, *notes[-_CHAIN // 2 :]]


class _Page:
    def __init__(self, colour: bool) -> None:
        self.lines: list[str] = []
        self._colour = colour

    def entry(self, kind: str, message: str, location: Location | None) -> None:
        self.heading(kind, message, location)
        line = source_line(location) if location is not None else None
        if location is not None and line is not None and line.strip():
            shown, indent = _excerpt(line, location.column - 1)
            self.lines.append(f"{location.line:5} | {shown}")
            margin = " " * len(f"{location.line:5}")
            self.lines.append(f"{margin} | {' ' * indent}{self._paint('help', '^')}")

    def heading(self, kind: str, message: str, location: Location | None) -> None:
        # Later lines are indented, so that no text of the user's can pass for a diagnostic.
        message = "\n  ".join([_visible(_elided(line)) for line in message.split("\n")])
        if kind in ("error", "warning"):
            message = self._paint("bold", message)
        place = ""
        if location is not None:
            place = f"{_visible(location.file.name)}:{location.line}:{location.column}:"
            place = self._paint("bold", place) + " "
        self.lines.append(f"{place}{self._paint(kind, kind + ':')} {message}")

    def _paint(self, style: str, text: str) -> str:
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if self._colour else text


def _elided(line: str) -> str:
    """A runaway template's name can fill a thousand screens."""
    half = _MESSAGE // 2
    return line if len(line) <= _MESSAGE else f"{line[:half]} ... {line[-half:]}"


def _excerpt(line: str, index: int) -> tuple[str, int]:
    """The part of `line` to show, and the terminal column of its character at `index`."""
    index = min(max(index, 0), len(line))
    start = max(0, min(index - _WIDTH // 2, len(line) - _WIDTH))
    before = "..." * (start > 0) + _visible(line[start:index])
    after = _visible(line[index : start + _WIDTH]) + "..." * (len(line) > start + _WIDTH)
    return (before + after).rstrip(), sum(_columns(character) for character in before)


def _visible(text: str) -> str:
    """`text` with nothing that a terminal would obey or could not show."""
    return text if text.isprintable() else "".join([_shown(character) for character in text])


def _shown(character: str) -> str:
    code = ord(character)
    if character.isprintable():
        return character
    if character == "\t":
        return "    "
    if character == "\f" or unicodedata.category(character) == "Zs":
        return " "
    return f"<{code - 0xDC00:02X}>" if 0xDC80 <= code <= 0xDCFF else f"<U+{code:04X}>"


def _columns(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
