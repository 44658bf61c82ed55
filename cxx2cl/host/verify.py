"""Verification: a real driver builds the output and creates each kernel by name."""

from __future__ import annotations

import re
from typing import Any, Self

from cxx2cl.host.driver_log import excerpt, explain_log
from cxx2cl.host.process import HOW_TO_GET_A_DRIVER, DriverProcess
from cxx2cl.options import Options
from cxx2cl.pipeline import Run
from cxx2cl.record import fresh, record
from cxx2cl.source.diagnostics import Diagnostic, Note


@record
class Verdict:
    diagnostics: list[Diagnostic] = fresh(factory=list)
    progress: list[str] = fresh(factory=list)  # what was built where

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


class Verifier:
    """Verifies one program. Unless a driver is `required`, having none is only a warning."""

    def __init__(self, device: str | None, required: bool) -> None:
        self._device = device
        self._required = required or device is not None
        self._process = DriverProcess()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._process.__exit__()

    def verify(self, run: Run, options: Options, timeout: int | None) -> Verdict:
        kernels = [function.name.base for function in run.spaces.functions if function.kernel]
        program = {
            "code": run.output.code,
            "options": ["-cl-std=CL1.2", *options.driver_options],
            "kernels": kernels,
        }
        request = {"task": "verify", "device": self._device, "program": program}
        reply = self._process.ask(request, timeout or 60 + len(run.output.lines) // 100)
        verdict = Verdict()
        for result in reply.results:
            if result["error"] is None:
                what = ", ".join(kernels) or "a program with no kernel"
                verdict.progress.append(f"built {what} on {result['device']}")
            else:
                verdict.diagnostics += _refusal(run, result)
        if reply.no_driver is not None:
            verdict.diagnostics.append(self._unverified(reply.no_driver))
        if reply.breakdown is not None:
            advice = "try another --device, a longer --verify-timeout, or --no-verify"
            message = f"verification failed: {reply.breakdown}"
            verdict.diagnostics.append(Diagnostic("error", message, None, [Note("help", advice)]))
        return verdict

    def _unverified(self, why: str) -> Diagnostic:
        if self._required:
            advice = Note("help", HOW_TO_GET_A_DRIVER)
            return Diagnostic("error", f"cannot verify the output: {why}", None, [advice])
        advice = Note("help", f"{HOW_TO_GET_A_DRIVER}, or pass --no-verify")
        return Diagnostic("warning", f"the output is not verified: {why}", None, [advice])


def _refusal(run: Run, result: dict[str, Any]) -> list[Diagnostic]:
    device, log, kernel = result["device"], result["log"], result["kernel"]
    functions = run.spaces.functions
    if kernel is not None:
        where = next(f.loc for f in functions if f.kernel and f.name.base == kernel)
        message = f"{device} cannot create the kernel '{kernel}': {result['error']}"
        return [Diagnostic("error", message, where, excerpt(log))]
    lines = run.output.lines
    found = explain_log(device, log, run.output.code, lambda i: lines[i] if lines[i:] else None)
    if found:
        return found
    # A linker names no line, but it names the function that it lacks.
    words = set(re.findall(r"\w+", log))
    missing = next((f.loc for f in functions if f.body is None and f.name.base in words), None)
    message = f"{device} refused the output: {result['error']}"
    return [Diagnostic("error", message, missing, excerpt(log))]
