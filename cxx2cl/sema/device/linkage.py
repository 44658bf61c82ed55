"""What is used and never defined. As for a linker, that matters only where a kernel reaches it.

See [basic.def.odr].
"""

from __future__ import annotations

from cxx2cl.sema import library
from cxx2cl.sema.declarations import static_values
from cxx2cl.sema.device import reach
from cxx2cl.sema.unit import Unit
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed.describe import qualified_name, signature
from cxx2cl.typed.entities import Function, Variable

Used = Function | Variable


def check(unit: Unit) -> None:
    if unit.reporter.errors:
        return
    missing = {e for used in list(unit.uses.values()) for e in used if _is_missing(e)}
    if not missing:
        return
    program = unit.program
    seen: set[Used] = set()
    roots: list[Used] = [*program.kernels, *program.meddlers]
    for root in roots:
        for entity, loc in _reached(unit, root, seen):
            if entity in missing:
                _report(unit, entity, loc)
    if unit.options.all_spaces or not program.kernels:
        program.functions = [f for f in program.functions if _links(unit, f, missing)]


def _is_missing(entity: Used) -> bool:
    if isinstance(entity, Function):
        return entity.body is None
    static_values.require_constant(entity)
    return entity.constant is None and entity.start is None


def _reached(unit: Unit, root: Used, seen: set[Used]) -> list[tuple[Used, Location]]:
    # A kernel under a second name is a copy, which shares the first one's state.
    found: list[tuple[Used, Location]] = [(root, root.loc)]
    for entity, _ in found:
        code = entity if isinstance(entity, Function) else entity.start and entity.start.initialiser
        uses = unit.uses.get(code.state, {}) if code else {}
        found += [(e, loc) for e, loc in uses.items() if e not in seen]
        seen.update(uses)
    return found


def _shown(entity: Used) -> str:
    return signature(entity) if isinstance(entity, Function) else qualified_name(entity)


def _report(unit: Unit, entity: Used, loc: Location) -> None:
    if library.is_native(entity):
        message = f"'{entity.name}' has no definition, so the driver must provide it"
        unit.warn("undefined-function", loc, message)
        return
    error = SourceError(loc, f"'{_shown(entity)}' is used, but never defined")
    part = "a body" if isinstance(entity, Function) else "a value"
    way_out = (
        f"linking is only for C functions: give it {part}, or include the file that defines it"
    )
    error.note(entity.loc, "it is declared here").help(way_out)
    # From a header, it is most likely in the host's program, so say how a kernel gets there.
    call = None
    if loc.site.file.on_use and isinstance(entity, Function):
        call = reach.chains(unit, unit.program.kernels).get(entity)
    with unit.entering(trace=call.outer if call else None):
        unit.report(error.unsupported())


def _links(unit: Unit, function: Function, missing: set[Used]) -> bool:
    for entity, _ in _reached(unit, function, set()):
        if entity in missing and not library.is_native(entity):
            message = f"'{_shown(function)}' is left out: '{_shown(entity)}' is never defined"
            unit.warn("undefined-function", function.loc, message)
            return False
    return True
