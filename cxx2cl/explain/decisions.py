"""A finished run, with the reasons behind its output."""

from __future__ import annotations

from cxx2cl.pipeline import Run
from cxx2cl.spaces.report import Report, build
from cxx2cl.support.record import record


@record
class Decisions:
    run: Run
    report: Report


def decide(run: Run) -> Decisions:
    """A plain run does not work out its reasons, and so does not pay for them."""
    return Decisions(run, build(run.spaces))
