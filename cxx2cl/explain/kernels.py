"""What each kernel takes of a device."""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.emit import emit
from cxx2cl.emit.guards import part_for
from cxx2cl.emit.pointer_sizes import needs_wide_pointers
from cxx2cl.emit.survey import Survey
from cxx2cl.explain import model
from cxx2cl.explain.outlines import position
from cxx2cl.ir import nodes as ir
from cxx2cl.ir.numbers import known_number
from cxx2cl.ir.types import Array, Opaque, Pointer, Struct, Type, size_of
from cxx2cl.pipeline import Run
from cxx2cl.source.diagnostics import Reporter
from cxx2cl.source.location import Location


class Kernels:
    def __init__(self, run: Run, survey: Survey, locate: Callable[[Location], model.Place]) -> None:
        self._run = run
        self._survey = survey
        self._locate = locate
        # For each function: the bytes of private arrays down its heaviest chain, and that callee.
        self._heaviest: dict[ir.Function, tuple[int, ir.Function | None]] = {}
        for function in run.module.functions:  # callees come first
            callees = [call.function for call in run.context.index.of(function, ir.Call)]
            callee = max(callees, key=lambda callee: self._heaviest[callee][0], default=None)
            own = sum(size_of(variable.type) for variable in self._arrays(function))
            self._heaviest[function] = own + (self._heaviest[callee][0] if callee else 0), callee

    def describe(self, kernel: ir.Function, function: str) -> model.Kernel:
        names = self._run.output.names
        part = part_for([kernel], self._run.module, self._survey)
        tags = self._run.spaces.output.tags
        part.has_tags = not set(part.functions).isdisjoint(tags.helpers.values())
        local = [self._variable(v) for v in self._declared(kernel) if v.space == "local"]
        sized = [p for p in kernel.params if type(p.type) is Pointer and p.type.space == "local"]
        return {
            "c_name": names[kernel],
            "function": function,
            "local_bytes": sum(variable["bytes"] for variable in local),
            "local_variables": local,
            "local_parameters": [names[param] for param in sized],
            "private_bytes": self._heaviest[kernel][0],
            "private_arrays": self._private_arrays(kernel),
            "variables": self._program_variables(kernel, part),
            "work_group": _work_group(kernel),
            "needs": needs(part, Survey(part), emit(part, self._run.options, Reporter()).needs),
        }

    def _declared(self, function: ir.Function) -> list[ir.Variable]:
        declared = [s.variable for s in self._run.context.index.of(function, ir.Declare)]
        return [variable for variable in declared if variable not in self._survey.unused]

    def _arrays(self, function: ir.Function) -> list[ir.Variable]:
        variables = [*function.params, *self._declared(function)]
        return [v for v in variables if v.space == "private" and _holds_array(v.type)]

    def _private_arrays(self, kernel: ir.Function) -> list[model.Variable]:
        found: list[model.Variable] = []
        function: ir.Function | None = kernel
        while function is not None:
            found += map(self._variable, self._arrays(function))
            function = self._heaviest[function][1]
        return found

    def _program_variables(self, kernel: ir.Function, part: ir.Module) -> list[model.Variable]:
        """Those in the buffer are no longer variables of the module."""
        found = {(position(v.loc), v.name): self._variable(v) for v in part.constants}
        for static in self._run.module.statics:
            if static.name and kernel.name.base in static.kernels:
                variable = static.variable
                found[position(variable.loc), variable.name] = self._variable(variable, static.name)
        return [found[place] for place in sorted(found)]

    def _variable(self, variable: ir.Variable, name: str | None = None) -> model.Variable:
        return {
            "name": name or self._run.output.names[variable],
            "location": self._locate(variable.loc),
            "space": variable.space,
            "bytes": size_of(variable.type),
        }


def needs(module: ir.Module, survey: Survey, extensions: list[str]) -> list[str]:
    """What a device must have, beyond the least that OpenCL 1.2 allows."""
    images = any(type(t) is Opaque and t.name.startswith("image") for t in survey.types)
    wide = needs_wide_pointers(module, survey)
    return extensions + ["images"] * images + ["64-bit pointers"] * wide


def _holds_array(t: Type) -> bool:
    if type(t) is Struct:
        return any(_holds_array(field.type) for field in t.fields if not field.padding)
    return type(t) is Array


def _work_group(kernel: ir.Function) -> list[int] | None:
    """None too if a kept macro leaves the size open."""
    for attribute in kernel.attributes:
        if attribute.name.strip("_") == "reqd_work_group_size":
            sizes = [known_number(e) or 0 for e in attribute.args if isinstance(e, ir.Expr)]
            return sizes if all(sizes) else None
    return None
