"""Verification: a real driver builds the output and creates each kernel by name."""

from __future__ import annotations

from typing import Self

from cxx2cl.host.driver_log import refusal
from cxx2cl.host.process import HOW_TO_GET_A_DRIVER, DriverProcess
from cxx2cl.options import Options
from cxx2cl.pipeline import Run
from cxx2cl.source.diagnostics import Diagnostic, Note
from cxx2cl.support.record import fresh, record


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
        kernels = [run.output.names[f] for f in run.module.functions if f.kernel]
        request = {
            "task": "verify",
            "device": self._device,
            "code": run.output.code,
            "needs": run.output.needs,
            "options": options.driver_options,
            "kernels": kernels,
            "guarded": run.output.guarded,
        }
        reply = self._process.ask(request, timeout or 60 + len(run.output.lines) // 100)
        verdict = Verdict()
        for result in reply.results:
            if result["error"] is None:
                built = [name for name in kernels if name not in result["left out"]]
                what = ", ".join(built) or "a program with no kernel"
                verdict.progress.append(f"built {what} on {result['device']}")
                for name in result["left out"]:
                    guard = " and ".join(run.output.guarded[name])
                    verdict.progress.append(f"left out {name} there: it needs {guard}")
            elif result["lacks"] and not self._required:
                why = f"it needs {' and '.join(result['lacks'])}, which {result['device']} lacks"
                verdict.diagnostics.append(self._unverified(why, "choose another --device"))
            else:
                verdict.diagnostics += refusal(run, result)
        if reply.no_driver is not None:
            verdict.diagnostics.append(self._unverified(reply.no_driver, HOW_TO_GET_A_DRIVER))
        if reply.breakdown is not None:
            advice = "try another --device, a longer --verify-timeout, or --no-verify"
            message = f"verification failed: {reply.breakdown}"
            verdict.diagnostics.append(Diagnostic("error", message, None, [Note("help", advice)]))
        return verdict

    def _unverified(self, why: str, remedy: str) -> Diagnostic:
        if self._required:
            advice = Note("help", remedy)
            return Diagnostic("error", f"cannot verify the output: {why}", None, [advice])
        advice = Note("help", f"{remedy}, or pass --no-verify")
        return Diagnostic("warning", f"the output is not verified: {why}", None, [advice])
