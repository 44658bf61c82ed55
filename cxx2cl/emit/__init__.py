"""IR to OpenCL C.

The survey finds what the module mentions, the namer names it, and the rest prints it.
"""

from __future__ import annotations

from cxx2cl.drivers.aliased_struct_arguments import aliased_arguments
from cxx2cl.drivers.constant_address_tables import hoist_addresses
from cxx2cl.drivers.first_member_copies import separate_copies
from cxx2cl.drivers.local_alignment import align_local_memory
from cxx2cl.drivers.mixed_pointer_results import wrap_mixed_results
from cxx2cl.drivers.narrow_products import hide_narrow_factors
from cxx2cl.drivers.objects_after_labels import scope_after_labels
from cxx2cl.emit.builtin_calls import through_int
from cxx2cl.emit.declarators import Declarators
from cxx2cl.emit.definitions import write_types
from cxx2cl.emit.expressions import Expressions
from cxx2cl.emit.names import Named, choose_names
from cxx2cl.emit.page import Page
from cxx2cl.emit.preamble import requirements, write_macros, write_preamble
from cxx2cl.emit.statements import Statements
from cxx2cl.emit.survey import Survey
from cxx2cl.ir.nodes import Attribute, Function, Module
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.location import Location
from cxx2cl.support.record import record

__all__ = ["Output", "emit"]


@record
class Output:
    code: str
    lines: list[Location | None]  # where each line of `code` came from
    names: dict[Named, str]  # of each function, struct, enum, field and variable
    needs: list[str]  # the extensions that a device must have, and "CL2.0" if 1.2 is not enough


def emit(module: Module, options: Options, reporter: Reporter) -> Output:
    for function in module.functions:
        hoist_addresses(function.body.body if function.body else [])
        if function.kernel and function.body:
            align_local_memory(function.body)
    _mark_overloads(module)
    survey = Survey(module)
    for function in _avoid_nvidia_faults(module, survey):
        survey.read(function)
    names = choose_names(module, survey, reporter)
    declarators = Declarators(names, survey.addressed)
    expressions = Expressions(names, declarators)

    # The parts are written last first, because each holds only what the later ones spelled.
    code = Page()
    statements = Statements(code, declarators, expressions, names, survey.unused)
    statements.constants(module.constants)
    for function in module.functions:
        statements.function(function)
    types = Page()
    write_types(types, survey, declarators, names)
    needs = requirements(survey, declarators.spelled)
    page = Page()
    write_preamble(page, module, survey, needs, options.driver_options)
    write_macros(page, survey.symbols | expressions.macros)

    page.append(types)
    page.append(code)
    return Output("\n".join(page.lines) + "\n", page.origins, names, needs)


def _avoid_nvidia_faults(module: Module, survey: Survey) -> list[Function]:
    """Returns the functions that changed. The survey says whether any can."""
    aliased = aliased_arguments(survey)
    passing = set(aliased.values())
    copying = [f for f, body in survey.bodies.items() if body.copies_structs or f in passing]
    changed = separate_copies(module, copying, aliased) if copying else []
    changed += wrap_mixed_results(survey)
    if survey.narrow_values:
        changed += hide_narrow_factors(module, survey.addressed)
    changed += [f for f, body in survey.bodies.items() if body.has_labels and scope_after_labels(f)]
    names = {call.name for call in survey.builtins if through_int(call)}
    changed += [f for f, body in survey.bodies.items() if not names.isdisjoint(body.builtins)]
    return list(dict.fromkeys(changed))


def _mark_overloads(module: Module) -> None:
    """The driver's own functions keep their names, so C must be told when several share one."""
    by_name: dict[str, list[Function]] = {}
    for function in module.functions:
        if function.body is None:
            by_name.setdefault(function.name.base, []).append(function)
    for group in by_name.values():
        for function in group if len(group) > 1 else ():
            if all(attribute.name != "overloadable" for attribute in function.attributes):
                function.attributes = [*function.attributes, Attribute("overloadable", [])]
