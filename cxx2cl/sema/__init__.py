"""Syntax tree to typed tree: lookup, overloads, templates and constant evaluation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cxx2cl.source.diagnostics import FatalError

if TYPE_CHECKING:
    from cxx2cl.options import Options
    from cxx2cl.sema.unit import Unit
    from cxx2cl.source.diagnostics import Reporter
    from cxx2cl.syntax.nodes import TranslationUnit
    from cxx2cl.typed.entities import Program


def analyze(syntax: TranslationUnit, options: Options, reporter: Reporter) -> Program:
    # Imported here, so that later stages can import the typed tree without the checker.
    from cxx2cl.sema.declarations import bodies, declarations, static_values
    from cxx2cl.sema.device import kernels, linkage, reach, recursion
    from cxx2cl.sema.unit import Unit

    varying: set[str] = set()
    said = len(reporter.diagnostics)
    while True:
        unit = Unit(options, reporter, varying)
        try:
            declarations.declare_all(unit.top, syntax.decls)
            static_values.fold_waiting(unit)
            kernels.instantiate_requested(unit.top, syntax.parse_name)
            reach.settle_exports(unit)
            kernels.export_requested(unit.top)
            bodies.check_used(unit)
            static_values.define_addressed(unit)
        except FatalError:  # a fault may be why a limit was reached
            reach.report_faults(unit)
            raise
        _define_targets(unit)
        if unit.program.variables or options.writable:
            from cxx2cl.sema.device import statics

            if statics.define_waiting(unit):
                _define_targets(unit)
        if not unit.assumed:
            break
        from cxx2cl.sema.device import code_pointers

        if not (found := code_pointers.wrongly_assumed(unit) - varying):
            break
        varying |= found
        reporter.take_back(said)
    if unit.program.variables or options.writable:
        statics.finish(unit)
    reach.report_faults(unit)
    linkage.check(unit)
    recursion.fold_calls(unit)
    return unit.program


def _define_targets(unit: Unit) -> None:
    """Give a body to each function that an indirect call may reach."""
    if not (unit.indirect_calls or unit.dispatches):
        return
    from cxx2cl.sema.device import code_pointers

    code_pointers.define_targets(unit)
    if unit.dispatches:
        from cxx2cl.sema.device.virtual_targets import Targets

        overriders = Targets(unit)
        while overriders.define_more():
            code_pointers.define_targets(unit)
