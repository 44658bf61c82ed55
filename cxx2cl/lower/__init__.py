"""The typed tree to the IR: everything that C++ has and C lacks is spelled out, but for spaces."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.lower.functions import Lowered
from cxx2cl.lower.unit import Unit
from cxx2cl.options import Options
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.support.reach import components, reached_from
from cxx2cl.typed.entities import Class, Entity, Function, Program

__all__ = ["lower"]


def lower(program: Program, options: Options, reporter: Reporter) -> ir.Module:
    """Lower what the kernels reach. With no kernel, or `all_spaces`, also the user's other code."""
    unit = Unit(program, options)
    everything = options.all_spaces or not program.kernels
    kernels = [unit.kernel(function) for function in program.kernels]
    offered = {f: unit.callee(f) for f in program.functions} if everything else {}
    if not program.kernels:
        _keep_c_linkage(unit, program.functions)
    for variable in program.meddlers:
        unit.statics.place(variable.loc, variable)
    unit.finish()
    statics, initialisers = unit.statics.made() if program.variables else ([], [])
    exported = _exported(offered)
    reached = reached_from([*kernels, *exported, *initialisers], _callees)
    functions = [lowered for lowered in unit.lowered.values() if lowered in reached]
    groups = [] if unit.in_order else components(functions, _callees)
    functions = [lowered for group in groups for lowered in group] or functions
    shapes = unit.types.shapes
    for error in (*shapes.errors, *(error for lowered in functions for error in lowered.errors)):
        reporter.report(error)
    return ir.Module(
        [lowered.function for lowered in functions],
        unit.constants.variables,
        [lowered.function for lowered in exported],
        _structs(unit, program.classes) if everything else [],
        list(program.pragmas),
        unit.kept_macros,
        program.pointer_size_observed or shapes.needs_wide_pointers,
        set(program.measured_spaces),
        statics,
        recursive=any(map(_is_cycle, groups)),
    )


def _callees(lowered: Lowered) -> list[Lowered]:
    return lowered.callees


def _is_cycle(group: list[Lowered]) -> bool:
    return len(group) > 1 or group[0] in group[0].callees


def _exported(offered: dict[Function, Lowered]) -> list[Lowered]:
    """A constexpr function that recurses, or cannot run on a device, is for the compiler alone."""
    failed: set[Lowered] = set()
    for group in components(offered.values(), _callees):
        unfit = any(lowered.errors or not failed.isdisjoint(lowered.callees) for lowered in group)
        if unfit or _is_cycle(group):
            failed.update(group)
    return [made for f, made in offered.items() if not (f.constexpr and made in failed)]


def _keep_c_linkage(unit: Unit, functions: list[Function]) -> None:
    """A file with no kernel is a library. Each of its users has its own copy of what is inline."""
    for function in functions:
        if function.c_linkage and not (function.inline or function.constexpr):
            made = unit.callee(function).function
            made.external, made.name.base = True, function.name


def _structs(unit: Unit, classes: list[Class]) -> list[it.Struct]:
    shapes, structs = unit.types.shapes, []
    for decl in classes:
        if decl.name and not decl.loc.site.file.system and _is_plain(decl):
            errors = len(shapes.errors)
            struct = shapes.of(decl).struct
            if len(shapes.errors) == errors:
                structs.append(struct)
    return structs


def _is_plain(entity: Entity | None) -> bool:
    """Whether `entity` belongs to no template and to no function."""
    while entity is not None:
        if isinstance(entity, Function) or (isinstance(entity, Class) and entity.args is not None):
            return False
        entity = entity.parent
    return True
