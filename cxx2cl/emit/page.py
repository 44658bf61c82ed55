"""Lines of output, each with its place in the source."""

from __future__ import annotations

from typing import Final

from cxx2cl.source.location import Location

WIDTH: Final = 100
INDENT: Final = "    "


class Page:
    def __init__(self) -> None:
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
        if len(self.indent) + len(text) <= WIDTH:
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

    def gap(self) -> None:
        """A blank line, unless something has only just begun."""
        if self.lines and self.lines[-1] and not self.lines[-1].endswith(("{", ":", ":;")):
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

    def trim(self) -> None:
        if self.lines and not self.lines[-1]:
            del self.lines[-1], self.origins[-1]

    def append(self, other: Page) -> None:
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
