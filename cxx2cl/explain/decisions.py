"""A finished run, with the reasons behind its output."""

from __future__ import annotations

from cxx2cl.emit import Output, emit
from cxx2cl.ir.nodes import Module
from cxx2cl.pipeline import Run
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.spaces import resolve_with_report
from cxx2cl.spaces.report import Report
from cxx2cl.support.record import record


@record
class Decisions:
    """`module`, `report` and `output` speak of the same nodes; those of `run` are equal copies."""

    run: Run
    module: Module
    report: Report
    output: Output


def decide(run: Run) -> Decisions:
    """Repeat the last two stages. A plain run keeps no reasons, and so does not pay for them."""
    quiet = Reporter(("no-everything",))
    module, report = resolve_with_report(run.ir, run.options, quiet)
    return Decisions(run, module, report, emit(module, run.options, quiet))
