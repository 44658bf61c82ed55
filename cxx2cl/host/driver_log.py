"""A driver's build log as diagnostics at the user's lines."""

from __future__ import annotations

import re
from collections.abc import Callable

from cxx2cl.source.diagnostics import Diagnostic, Note
from cxx2cl.source.location import Location

# `#line` would be simpler, but NVIDIA's messages ignore it.
_FORMATS = (
    r"^error: .*?:(\d+):\d+(?: <Spelling=.*?>)?: (.*)",  # PoCL
    r"^.*?:(\d+):\d+: (?:fatal )?error: (.*)",  # Clang's own: NVIDIA, Intel, ROCm, Oclgrind
    r'^".*", line (\d+): (?:catastrophic )?error: (.*)',  # AMD's older compiler
)
_MOST_ERRORS = 10
_MOST_LINES = 20


def explain_log(
    device: str, log: str, code: str, origin: Callable[[int], Location | None]
) -> list[Diagnostic]:
    """The errors that name a line. `origin` gives the source of a line of `code`, from 0."""
    generated = code.split("\n")
    diagnostics = []
    for entry in log.splitlines():
        found = next((m for pattern in _FORMATS if (m := re.match(pattern, entry))), None)
        if found and 0 < (number := int(found[1])) <= len(generated):
            text = generated[number - 1].strip()[:200]
            note = Note("note", f"line {number} of the output is: {text}")
            message = f"{device} refused the output: {found[2]}"
            diagnostics.append(Diagnostic("error", message, origin(number - 1), [note]))
    return diagnostics[:_MOST_ERRORS]


def excerpt(log: str) -> list[Note]:
    """The log as it is, without what pyopencl adds to it."""
    added = ("Build on <pyopencl", "(options: ", "(source saved as ")
    lines = [line for line in log.splitlines() if line.strip() and not line.startswith(added)]
    return [Note("note", "\n".join(["the driver says:", *lines[:_MOST_LINES]]))] if lines else []
