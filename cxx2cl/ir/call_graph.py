"""Who calls whom. A module lists callees before their callers, so one sweep finds all."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.index import Index
from cxx2cl.support.reach import reached_from


def callees(function: ir.Function, index: Index) -> list[ir.Function]:
    """One for each call."""
    return [call.function for call in index.of(function, ir.Call)]


def reached(starts: Iterable[ir.Function], index: Index) -> set[ir.Function]:
    """`starts`, and all that they may call."""
    return reached_from(starts, lambda function: callees(function, index))


def reaching(
    module: ir.Module, index: Index, is_goal: Callable[[ir.Function], object]
) -> list[ir.Function]:
    """The goals, and all that may call one, in the module's order."""
    found: dict[ir.Function, None] = {}
    for function in module.functions:
        if is_goal(function) or any(callee in found for callee in callees(function, index)):
            found[function] = None
    return list(found)


def roots(module: ir.Module) -> list[ir.Function]:
    """The functions that are needed though nothing calls them."""
    initialisers = [static.initialiser for static in module.statics if static.initialiser]
    return [*module.exported, *initialisers, *[f for f in module.functions if f.kernel]]


def remove_uncalled(module: ir.Module, index: Index) -> None:
    """Keep the roots, and all that they reach."""
    needed = set(roots(module))
    for function in reversed(module.functions):
        if function in needed:
            needed.update(callees(function, index))
    module.functions = [function for function in module.functions if function in needed]


def call_sites(module: ir.Module, index: Index) -> dict[ir.Function, list[ir.Call]]:
    sites: dict[ir.Function, list[ir.Call]] = {function: [] for function in module.functions}
    for _, call in index.everywhere(module, ir.Call):
        sites[call.function].append(call)
    return sites


def has_free_signature(module: ir.Module) -> set[ir.Function]:
    """The functions that only this module calls, whose parameters a pass may change."""
    defined = [f for f in module.functions if f.body is not None and not f.kernel]
    return set(defined).difference(module.exported)
