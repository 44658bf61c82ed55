"""IR to OpenCL C. No node is changed here.

The survey finds what the module mentions, the namer names it, and the rest prints it.
"""

from __future__ import annotations

from cxx2cl.dialect.driver_flags import SINGLE_CONSTANTS
from cxx2cl.emit.declarators import Declarators
from cxx2cl.emit.definitions import write_types
from cxx2cl.emit.driver_macros import write_linkage, write_macros
from cxx2cl.emit.expressions import Expressions
from cxx2cl.emit.names import Named, choose_names
from cxx2cl.emit.page import Page
from cxx2cl.emit.preamble import requirements, write_preamble
from cxx2cl.emit.statements import Statements
from cxx2cl.emit.survey import Survey
from cxx2cl.ir.nodes import Module
from cxx2cl.options import Options
from cxx2cl.preprocess.tokens import Preprocessed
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
    guarded: dict[str, list[str]]  # the kernels that only a device with these macros gets


def emit(
    module: Module, options: Options, reporter: Reporter, source: Preprocessed | None = None
) -> Output:
    survey = Survey(module)
    names = choose_names(module, survey, reporter)
    declarators = Declarators(names, survey.addressed)
    kept = None
    if source and module.kept_macros:
        from cxx2cl.emit.kept_macros import KeptExpressions

        kept = KeptExpressions(names, declarators, module.kept_macros, source.tokens)
    expressions = kept or Expressions(names, declarators)
    expressions.single_constants = SINGLE_CONSTANTS in options.driver_options
    expressions.volatile_private = module.chooses_private_pointers

    guarding = None
    if source and source.guards:
        from cxx2cl.emit.guards import find_guards

        guarding = find_guards(
            module, survey, source, options, lambda part: emit(part, options, Reporter()).needs
        )
    guards = guarding.guards if guarding else {}

    # The parts are written last first, because each holds only what the later ones spelled.
    code = Page(guards, wraps=not options.debug)  # C allows no #line among a macro's arguments
    statements = Statements(code, declarators, expressions, names, survey)
    statements.constants(module.constants)
    exported = [names[f] for f in module.functions if f.kernel or f.external]
    relinked = write_linkage(code, survey, exported)
    for function in module.functions:
        statements.function(function)
    if relinked:
        code.define(None)
        code.gap()
        code.verbatim("#undef static")
    types = code.blank()
    write_types(types, survey, declarators, names)
    used = requirements(survey, declarators.spelled)
    needs = guarding.needs if guarding else used
    page = Page()
    write_preamble(page, module, survey, used, needs, options.driver_options)
    write_macros(page, module, survey, survey.symbols | expressions.macros)
    if kept:
        kept.write_checks(page)

    page.append(types)
    page.append(code)
    if options.debug:
        from cxx2cl.emit.debugging import with_line_directives

        page = with_line_directives(page)
    guarded = {names[f]: sorted(guards[f]) for f in module.functions if f.kernel and guards.get(f)}
    return Output("\n".join(page.lines) + "\n", page.origins, names, needs, guarded)
