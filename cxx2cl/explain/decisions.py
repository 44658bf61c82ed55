"""A finished run, with the reasons behind its output."""

from __future__ import annotations

from cxx2cl.explain.outlines import Outlines
from cxx2cl.explain.remains import Remains
from cxx2cl.explain.workarounds import Blame, Workaround
from cxx2cl.pipeline import Pass, Run, Stage, retrace
from cxx2cl.spaces.report import Report, build
from cxx2cl.support.record import record


@record
class Decisions:
    run: Run
    report: Report
    outlines: Outlines
    remains: Remains
    workarounds: list[Workaround]


class _Watcher:
    outlines: Outlines
    blame: Blame

    def __call__(self, run: Run, step: Stage | Pass) -> None:
        if step.name == "ir":
            self.outlines = Outlines(run.module)
        elif step.name == "spaces":
            self.blame = Blame(run)
        elif isinstance(step, Pass) and step.path.startswith("drivers."):
            self.blame.after(step)


def decide(checked: Run) -> Decisions:
    """A plain run keeps no reasons, and so does not pay for them. This makes one that does."""
    watcher = _Watcher()
    run = retrace(checked, watcher)
    return Decisions(
        run, build(run.spaces), watcher.outlines, Remains(run), watcher.blame.workarounds()
    )
