"""What `-g` adds, so that a driver's tools name the source's lines.

#line 12 "blur.clpp"
    out[i] = sum / 9.0f;  // blur.clpp:12

The comment is for the build logs of NVIDIA and Oclgrind, which ignore `#line` but quote the line.
"""

from __future__ import annotations

import os

from cxx2cl.emit import literals
from cxx2cl.emit.page import Page


def with_line_directives(page: Page) -> Page:
    marked = Page()
    name, number = "", 0  # where the driver takes the next line to be
    for text, origin in zip(page.lines, page.origins, strict=True):
        place = origin and origin.site
        if place and place.line > 0 and (place.file.name, place.line) != (name, number):
            named = f" {_quoted(place.file.name)}" if place.file.name != name else ""
            marked.verbatim(f"#line {place.line}{named}")
            name, number = place.file.name, place.line
        if place and place.line > 0 and not text.lstrip().startswith("#"):
            text += f"  // {_quoted(os.path.basename(place.file.name))[1:-1]}:{place.line}"
        marked.verbatim(text, origin)
        number += 1
        if text.startswith(("#el", "#endif")):  # the driver may have skipped the last directive
            name = ""
    return marked


def _quoted(name: str) -> str:
    return literals.string(name.encode(errors="surrogateescape"))
