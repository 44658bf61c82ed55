"""IR to IR: infer address spaces, and clone functions and structs for them.

1. `constraints` reads each function into a model of its memory (`cells`), callees first, after
   `lifetimes` has split its variables. `puns` settles what casts do, and `summaries` what callers
   see.
2. `clones` solves each function once for each way that it is called, from the kernels down.
3. `functions` writes the clones, with struct variants from `shapes`, and with helpers from `tags`
   and `accesses` where two spaces meet.
4. `walks` and `wide_loads` make loops over tagged pointers fast.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cxx2cl.ir import nodes as ir
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Reporter, SourceError
from cxx2cl.spaces.clone.clones import Clone, Cloner, in_use
from cxx2cl.spaces.clone.expressions import Output
from cxx2cl.spaces.clone.functions import write_clones
from cxx2cl.spaces.clone.shapes import Variants
from cxx2cl.spaces.infer.graph import name_of
from cxx2cl.spaces.infer.inference import infer
from cxx2cl.spaces.tagged.accesses import Accesses
from cxx2cl.spaces.tagged.accessors import still_called
from cxx2cl.spaces.tagged.tags import Tags
from cxx2cl.support.record import replace

if TYPE_CHECKING:
    from cxx2cl.spaces.report import Report

__all__ = ["resolve", "resolve_with_report"]


def resolve(module: ir.Module, options: Options, reporter: Reporter) -> ir.Module:
    """After an error the result is empty. The input is unchanged, but shares nodes with it."""
    return _resolve(module, options, reporter)[0]


def resolve_with_report(
    module: ir.Module, options: Options, reporter: Reporter
) -> tuple[ir.Module, Report]:
    from cxx2cl.spaces.report import build

    resolved, clones, output = _resolve(module, options, reporter)
    return resolved, build(clones, output)


def _resolve(
    module: ir.Module, options: Options, reporter: Reporter
) -> tuple[ir.Module, list[Clone], Output]:
    program, refusals = infer(module, options.limits.clones)
    variants = Variants(program.families)
    tags = Tags()
    output = Output(
        variants, tags, Accesses(tags), {}, {variable: {} for variable in program.constants}
    )
    cloner = Cloner(variants, options.limits.clones)
    kernels = [cloner.kernel(graph) for graph in program.graphs.values() if graph.function.kernel]
    exported = []
    for function in module.exported:
        if not function.kernel:
            exported += _usable(cloner.exported(program.graphs[function]), reporter)
    clones = in_use(kernels + exported)
    if not _diagnose(clones, refusals, reporter):
        return ir.Module([], []), [], output

    by_function: dict[ir.Function, list[Clone]] = {function: [] for function in module.functions}
    for clone in clones:
        by_function[clone.graph.function].append(clone)
    for group in by_function.values():
        if group:
            write_clones(group, output)
    resolved = _module(module, exported, output)
    if resolved.has_tags:
        from cxx2cl.drivers.wide_loads import add_wide_loads
        from cxx2cl.spaces.tagged.induction_pointers import anchor_walks

        anchor_walks(resolved, tags)
        add_wide_loads(resolved, tags)
    return resolved, clones, output


def _usable(clones: list[Clone], reporter: Reporter) -> list[Clone]:
    """An exported clone that is an error is left out, unless no choice of spaces is to blame."""
    usable = [clone for clone in clones if not clone.failed]
    graph = clones[0].graph
    if not usable and not graph.inputs:
        return clones
    if not usable:
        message = f"'{name_of(graph.function)}' is left out: no default address spaces suit it"
        reporter.warn("omitted-function", graph.function.loc, message)
    return usable


def _diagnose(
    clones: list[Clone], refusals: dict[ir.Function, list[SourceError]], reporter: Reporter
) -> bool:
    """Report errors and warnings. Returns whether the clones can be written."""
    errors = [error for clone in clones for error in refusals[clone.graph.function]]
    errors += _driver_clashes(clones)
    failed = [clone for clone in clones if clone.unmet]
    for error in errors:
        reporter.report(error)
    if failed or reporter.enabled("dynamic-space"):
        from cxx2cl.spaces.causes import Causes
        from cxx2cl.spaces.messages import conflict, warn_tagged

        causes = Causes()
        for clone in failed:
            for demand in clone.unmet:
                reporter.report(conflict(clone, demand, causes))
        for pointer in causes.tagged_pointers(clones) if reporter.enabled("dynamic-space") else ():
            warn_tagged(pointer, reporter)
    return not errors and not failed


def _driver_clashes(clones: list[Clone]) -> list[SourceError]:
    """A function with no body keeps its name, so it can have only one signature."""
    seen, errors = set(), []
    for clone in clones:
        function = clone.graph.function
        if function in seen and function.body is None and clone.caller is not None:
            message = (
                f"'{name_of(function)}' has no body, and is called with different address spaces"
            )
            help = "write the spaces of its pointers in its declaration"
            errors.append(SourceError(clone.caller[1].call.loc, message, help))
        seen.add(function)
    return errors


def _module(module: ir.Module, exported: list[Clone], output: Output) -> ir.Module:
    structs = []
    for struct in module.structs:
        if struct not in output.variants.made:
            output.variants.c_type(struct, None)
        structs += [made for _, made in output.variants.made.get(struct, ())] or [struct]
    output.variants.name_structs()
    constants: list[ir.Variable] = []
    for variable in module.constants:
        copies = output.constants.get(variable)
        constants += [variable] if copies is None else copies.values()
    helpers = list(output.tags.helpers.values())
    functions = helpers + list(output.functions.values())
    roots = [output.functions[clone] for clone in exported]
    return replace(
        module,
        functions=still_called(functions, roots) if output.accesses.accessors.opened else functions,
        constants=constants,
        exported=roots,
        structs=structs,
        has_tags=bool(helpers),
    )
