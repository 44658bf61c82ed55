"""Lines of output, each with its place in the source."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Final

from cxx2cl.preprocess.tokens import Guard
from cxx2cl.source.location import Location

WIDTH: Final = 100
INDENT: Final = "    "


class Page:
    def __init__(self, guards: Mapping[object, Guard] | None = None, *, wraps: bool = True) -> None:
        self._wraps = wraps
        self._guards = guards or {}
        self._guard: Guard = frozenset()
        self.lines: list[str] = []
        self.origins: list[Location | None] = []
        self.indent = ""
        self._commented: set[tuple[str, int, str]] = set()

    def verbatim(self, text: str, origin: Location | None = None) -> None:
        """One line, however long."""
        self.lines.append(self.indent + text)
        self.origins.append(origin)

    def line(self, text: str, origin: Location | None, hang: str = 2 * INDENT) -> None:
        """A line of code. If it is too long it goes on below, indented by `hang`."""
        if len(self.indent) + len(text) <= WIDTH or not self._wraps:
            self.lines.append(self.indent + text)
            self.origins.append(origin)
            return
        from cxx2cl.emit.wrapping import wrap

        lines = wrap(text, len(self.indent), len(hang), WIDTH)
        self.lines += lines
        self.origins += [origin] * len(lines)

    def pragma(self, text: str, origin: Location | None = None) -> None:
        plain = "".join(c if c.isascii() and c.isprintable() else " " for c in text)
        self.verbatim(f"#pragma {plain}".rstrip("\\ "), origin)

    def open(self, head: str, origin: Location | None) -> None:
        self.line(f"{head} {{" if head else "{", origin)
        self.indent += INDENT

    def close(self, tail: str = "", origin: Location | None = None) -> None:
        self.dedent()
        self.line("}" + tail, origin)

    def dedent(self) -> None:
        self.indent = self.indent.removesuffix(INDENT)

    def define(self, owner: object) -> None:
        """What follows is the definition of `owner`, which an extension may guard."""
        guard = self._guards.get(owner, frozenset())
        if guard == self._guard:
            return
        if self._guard:
            self.trim()
            self.verbatim("#endif")
        self.gap()
        if len(guard) > 1:
            self.verbatim("#if " + " && ".join(f"defined({name})" for name in sorted(guard)))
        elif guard:
            self.verbatim(f"#ifdef {min(guard)}")
        self._guard = guard

    def gap(self) -> None:
        """A blank line, unless something has only just begun."""
        last = self.lines[-1] if self.lines else ""
        if last and not last.endswith(("{", ":", ":;")) and not last.startswith("#if"):
            self.lines.append("")
            self.origins.append(None)

    def comment(self, text: str | None, origin: Location) -> None:
        """The user's comment, unless another clone or statement has already shown it."""
        if not text or origin.file.system:
            return
        key = (origin.file.name, origin.line, text)
        if key in self._commented:
            return
        self._commented.add(key)
        if lines := _comment_lines(text):
            if not (self.lines and self.lines[-1].lstrip().startswith("//")):
                self.gap()
            for line in lines:
                self.verbatim(f"// {line}".rstrip())

    def comments(self, places: Iterable[Location]) -> None:
        for place in places:
            self.comment(place.comment, place)

    def blank(self) -> Page:
        """An empty page with the same guards."""
        return Page(self._guards, wraps=self._wraps)

    def trim(self) -> None:
        if self.lines and not self.lines[-1]:
            del self.lines[-1], self.origins[-1]

    def append(self, other: Page) -> None:
        other.define(None)
        other.trim()
        if other.lines:
            self.gap()
            self.lines += other.lines
            self.origins += other.origins


def _comment_lines(text: str) -> list[str]:
    """Text that is safe after `//`. Nothing, if ASCII cannot say it."""
    if not text.isascii():
        from cxx2cl.emit.transliteration import transliterate

        text = transliterate(text)
        if not text.isascii():
            return []
    lines = []
    for line in text.strip().expandtabs(4).splitlines():
        if not line.isprintable():
            line = "".join(c if c.isprintable() else " " for c in line)
        # A final backslash, or its trigraph, would turn the next line of code into comment.
        lines.append(line.replace("??/", "? ?/").rstrip("\\ "))
    return lines
