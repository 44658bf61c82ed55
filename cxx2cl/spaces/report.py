"""What the stage decided and why, as data for `cxx2cl explain`."""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir.types import Field, Pointer, Struct, Type, innermost
from cxx2cl.opencl.spaces import Space
from cxx2cl.spaces import Solution
from cxx2cl.spaces.causes import Causes, TaggedPointer
from cxx2cl.spaces.clone.clones import Clone
from cxx2cl.spaces.clone.functions import signature
from cxx2cl.spaces.clone.shapes import Shape, pointer_shape
from cxx2cl.spaces.masks import spaces
from cxx2cl.support.record import record


@record
class PointerSpaces:
    spaces: list[Space]  # several if the pointer is tagged
    inferred: bool  # no space was written


@record
class CloneReport:
    # Its `origin` is what it was made from. An accessor that was seen through is not in the module.
    function: ir.Function
    params: list[PointerSpaces | None]  # None for what is no pointer
    result: PointerSpaces | None
    # A call that needs this clone. Following `caller` ends at a kernel or an exported function.
    caller: CloneReport | None = None
    call: ir.Call | None = None


@record
class VariantReport:
    struct: Struct  # in the resolved module; its `origin` is what it was made from
    members: list[tuple[Field, PointerSpaces]]  # its pointers and arrays of pointers


@record
class Report:
    clones: list[CloneReport]  # in the order of the module
    variants: list[VariantReport]
    tagged: list[TaggedPointer]
    # The clones' locals and parameters that are tagged pointers or arrays of them, copies included.
    tagged_variables: dict[ir.Variable, list[Space]]


def build(solution: Solution) -> Report:
    clones, output = solution.clones, solution.output
    reports = {clone: _clone(clone, function) for clone, function in output.functions.items()}
    for clone, report in reports.items():
        if clone.caller is not None:
            report.caller, report.call = reports[clone.caller[0]], clone.caller[1].call
    variants = []
    for origin, made in output.variants.made.items():
        for variant, struct in made:
            fields = {field.name: field for field in struct.fields}  # a later pass may add some
            members = [
                (fields[old.name], pointer)
                for old in origin.fields
                if (pointer := _pointer(old.type, variant.members.get(old)))
            ]
            variants.append(VariantReport(struct, members))
    variables = {variable: spaces(mask) for variable, mask in output.tagged_variables.items()}
    return Report(list(reports.values()), variants, Causes().tagged_pointers(clones), variables)


def _clone(clone: Clone, function: ir.Function) -> CloneReport:
    original = clone.graph.function
    *shapes, result = signature(clone)
    params = [_pointer(p.type, shape) for p, shape in zip(original.params, shapes, strict=True)]
    return CloneReport(function, params, _pointer(original.result, result))


def _pointer(type: Type, shape: Shape) -> PointerSpaces | None:
    type = innermost(type)
    if not isinstance(type, Pointer):
        return None
    if type.space is not None:
        return PointerSpaces([type.space], inferred=False)
    return PointerSpaces(spaces(pointer_shape(shape)[0]), inferred=True)
