"""A driver's refusal as diagnostics at the user's lines."""

from __future__ import annotations

import re
from typing import Any

from cxx2cl.pipeline import Run
from cxx2cl.source.diagnostics import Diagnostic, Note

# Each has the file, the line and the message. `#line` would not do without -g either, since
# NVIDIA's messages ignore it.
_FORMATS = (
    r"error: (.*?):(\d+):\d+(?: <Spelling=.*?>)?: (.*)",  # PoCL
    r"(.*?):(\d+):\d+: (?:fatal )?error: (.*)",  # Clang's own: NVIDIA, Intel, ROCm, Oclgrind
    r'"(.*)", line (\d+): (?:catastrophic )?error: (.*)',  # AMD's older compiler
)
_ADDED_BY_PYOPENCL = ("Build on <pyopencl", "(options: ", "(source saved as ")
_MOST_ERRORS = 10
_MOST_LINES = 20


def refusal(run: Run, attempt: dict[str, Any]) -> list[Diagnostic]:
    """The errors for a failed `devices.attempt`."""
    log = [x for x in attempt["log"].splitlines() if x and not x.startswith(_ADDED_BY_PYOPENCL)]
    errors = _at_lines(run, attempt["device"], log) or [_as_a_whole(run, attempt, log)]
    if attempt["lacks"]:
        lacked = " and ".join(attempt["lacks"])
        errors[0].notes.append(Note("note", f"the program needs {lacked}, which the device lacks"))
    return errors


def _at_lines(run: Run, device: str, log: list[str]) -> list[Diagnostic]:
    generated = run.output.code.split("\n")
    errors = []
    for entry in log:
        found = next((m for pattern in _FORMATS if (m := re.match(pattern, entry))), None)
        if found and 0 < (number := _output_line(run, found[1], int(found[2]))) <= len(
            run.output.lines
        ):
            text = generated[number - 1].strip()[:200]
            note = Note("note", f"line {number} of the output is: {text}")
            message = f"{device} refused the output: {found[3]}"
            errors.append(Diagnostic("error", message, run.output.lines[number - 1], [note]))
    return errors[:_MOST_ERRORS]


def _output_line(run: Run, file: str, line: int) -> int:
    """After a `#line`, a driver may name the source's line in place of the output's."""
    for number, origin in enumerate(run.output.lines if run.options.debug else (), 1):
        if origin and origin.site.line == line and file.endswith(origin.site.file.name):
            return number
    return line


def _as_a_whole(run: Run, attempt: dict[str, Any], log: list[str]) -> Diagnostic:
    functions, names, kernel = run.module.functions, run.output.names, attempt["kernel"]
    undefined = [function for function in functions if function.body is None]
    notes = [Note("note", "\n".join(["the driver says:", *log[:_MOST_LINES]]))] if log else []
    if kernel is None:
        # A linker names no line, but it names the function that it lacks.
        words = set(re.findall(r"\w+", " ".join(log)))
        where = next((f.loc for f in undefined if names[f] in words), None)
        problem = "refused the output"
    else:
        where = next(f.loc for f in functions if f.kernel and names[f] == kernel)
        notes += [
            Note("note", f"'{names[f]}' has no body", f.loc) for f in undefined[:_MOST_ERRORS]
        ]
        problem = f"cannot create the kernel '{kernel}'"
    return Diagnostic("error", f"{attempt['device']} {problem}: {attempt['error']}", where, notes)
