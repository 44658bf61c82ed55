"""Reporting the faults in the headers' functions that the program reaches, with the way there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cxx2cl.sema.declarations import bodies
from cxx2cl.sema.mode import Frame
from cxx2cl.sema.unit import Unit
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.typed.describe import signature
from cxx2cl.typed.entities import Function


def chains(unit: Unit, roots: Sequence[Function]) -> dict[Function, Frame | None]:
    """What the roots reach, each with a shortest chain of calls from the first root that does."""
    found: dict[Function, Frame | None] = {}
    for root in roots:
        pending = [] if root in found else [root]
        found.setdefault(root, None)
        for caller in pending:  # grows
            for used, loc in unit.uses.get(caller.state, {}).items():
                callee = (
                    used if isinstance(used, Function) else used.start and used.start.initialiser
                )
                if callee and callee not in found:
                    found[callee] = Frame(loc, callee, None, found[caller], 0)
                    pending.append(callee)
    return found


def report_faults(unit: Unit) -> None:
    """Code that is checked but not emitted may need a host. It may have no other fault."""
    if not unit.faulty:
        return
    program = unit.program
    emitted = program.kernels + (program.functions if _is_library(unit) else [])
    on_device = chains(unit, emitted)
    for function, chain in chains(unit, emitted + unit.roots).items():
        with unit.entering(trace=chain):
            if (for_host := _host_fault(function.faults)) is None:
                for error in function.faults:
                    unit.report(error)
            elif function in on_device:  # one reason is enough
                unit.report(for_host)


def _is_library(unit: Unit) -> bool:
    return unit.options.all_spaces or not unit.program.kernels


def _host_fault(faults: Iterable[SourceError]) -> SourceError | None:
    return next((error for error in faults if error.diagnostic.unsupported), None)


def settle_exports(unit: Unit) -> None:
    """A library holds the functions of the user's headers too, less those that need a host."""
    program = unit.program
    waiting = [f for f in program.functions if f.loc.site.file.on_use]
    left_out = set(waiting)
    if _is_library(unit):
        for function in waiting:
            bodies.check_body(function, function.loc)
        bodies.check_used(unit)
        left_out = {f for f in waiting if unit.faulty and _needs_host(unit, f)}
    program.functions = [f for f in program.functions if f not in left_out]


def host_need(unit: Unit, function: Function) -> SourceError | None:
    """Why `function`, or something that it calls, can run only on a host."""
    return _host_fault(error for f in chains(unit, [function]) for error in f.faults)


def _needs_host(unit: Unit, function: Function) -> bool:
    cause = host_need(unit, function)
    if cause is not None:
        message = f"'{signature(function)}' is left out: {cause.diagnostic.message}"
        unit.warn("undefined-function", function.loc, message)
    return cause is not None
