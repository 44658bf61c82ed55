"""IR to IR: infer address spaces, and clone functions and structs for them.

1. `infer/` reads each function into a model of its memory, callees first, and summarises it.
2. `clone/` solves each function once for each way that it is called, from the kernels down, and
   writes the clones and their struct variants.
3. `tagged/` gives the helpers for where two spaces meet.
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.call_graph import remove_uncalled
from cxx2cl.ir.index import Index
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Reporter, SourceError
from cxx2cl.spaces.clone.clones import Clone, Cloner, in_use
from cxx2cl.spaces.clone.expressions import Output
from cxx2cl.spaces.clone.functions import write_clones
from cxx2cl.spaces.clone.shapes import Variants
from cxx2cl.spaces.infer.graph import name_of
from cxx2cl.spaces.infer.inference import infer
from cxx2cl.spaces.infer.transfers import Tracking
from cxx2cl.spaces.tagged.accesses import Accesses
from cxx2cl.spaces.tagged.tags import Tags
from cxx2cl.support.record import record, replace

__all__ = ["Solution", "resolve"]


@record
class Solution:
    """What inference found, from which `report` can say why."""

    clones: list[Clone]
    output: Output


def resolve(module: ir.Module, options: Options, reporter: Reporter) -> tuple[ir.Module, Solution]:
    """After an error the result is empty. It takes over some nodes of the input."""
    return _resolve(module, options, reporter, Tracking())


def _resolve(
    module: ir.Module, options: Options, reporter: Reporter, tracking: Tracking
) -> tuple[ir.Module, Solution]:
    program, refusals = infer(module, options.limits.clones, tracking)
    variants = Variants(program.components)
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
    if any(clone.unmet for clone in clones) and any(clone.graph.sealed for clone in clones):
        # An error shows the whole way of a pointer, so no summary may be cut.
        return _resolve(module, options, reporter, replace(tracking, puns=True))
    if _diagnose(clones, refusals, reporter):
        _settle_integers(kernels + exported, clones, output, reporter)
    if reporter.errors:
        return ir.Module([], []), Solution([], output)
    if output.tagged_integers and not tracking.addresses:
        # Only then is it seen whether a tagged number's bytes are read as a pointer.
        return _resolve(module, options, reporter, Tracking(bytes=True, addresses=True))

    by_function: dict[ir.Function, list[Clone]] = {function: [] for function in module.functions}
    for clone in clones:
        by_function[clone.graph.function].append(clone)
    for group in by_function.values():
        if group:
            write_clones(group, output)
    resolved = _module(module, exported, output)
    if output.accesses.accessors.opened:
        remove_uncalled(resolved, Index())
    if resolved.has_tags:
        from cxx2cl.spaces.tagged.induction_pointers import split_induction_pointers

        split_induction_pointers(resolved, tags)
    return resolved, Solution(clones, output)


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


def _settle_integers(
    roots: list[Clone], clones: list[Clone], output: Output, reporter: Reporter
) -> None:
    if any(clone.graph.to_integers or clone.graph.from_integers for clone in clones):
        from cxx2cl.spaces import integer_addresses

        output.tagged_integers = integer_addresses.need_tags(roots)
        for error in integer_addresses.refusals(roots, tagged=output.tagged_integers):
            reporter.report(error)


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
    for root, clone in zip(roots, exported, strict=True):
        root.external = clone.graph.function.external
    return replace(
        module,
        functions=functions,
        constants=constants,
        exported=roots,
        structs=structs,
        has_tags=bool(helpers),
    )
