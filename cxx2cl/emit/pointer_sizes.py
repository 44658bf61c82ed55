"""The check that refuses a device whose pointers are too small for this file.

A size is folded for 64-bit pointers. AMD's private and local pointers have 32 bits, as do all of a
32-bit device's. That matters only where memory that holds a pointer is seen in a second way.
"""

from __future__ import annotations

from collections.abc import Iterator

from cxx2cl.emit.page import Page
from cxx2cl.emit.survey import Survey
from cxx2cl.ir.nodes import Module
from cxx2cl.ir.types import Array, Pointer, Struct, Type, arithmetic, innermost, pointer_spaces
from cxx2cl.opencl.spaces import SPACES, Space


def write_pointer_check(page: Page, module: Module, survey: Survey) -> None:
    causes: dict[str, set[Space | None]] = {}
    for cause, spaces in _causes(module, survey):
        if spaces:
            causes.setdefault(cause, set()).update(spaces)
    for cause, spaces in causes.items():
        wide = " && ".join(f"sizeof(__{space} char *) == 8" for space in SPACES if space in spaces)
        page.gap()
        page.verbatim(f"// This file relies on 64-bit pointers {cause.replace('_', ' ')}.")
        page.line(f"typedef char cxx2cl_needs_64_bit_pointers_{cause}[{wide} ? 1 : -1];", None)


def needs_wide_pointers(module: Module, survey: Survey) -> bool:
    return any(spaces for _, spaces in _causes(module, survey))


def _causes(module: Module, survey: Survey) -> Iterator[tuple[str, set[Space | None]]]:
    if module.has_tags:
        yield "for_tags", {"global"}
    yield "for_sizeof", set(module.measured_spaces)
    for function in module.functions:
        for parameter in function.params if function.kernel else ():
            if type(parameter.type) is Pointer and parameter.type.space != "local":
                yield "for_the_layout_of_a_buffer", pointer_spaces(parameter.type.target)
    views = [
        [cast.type.target, source.target if isinstance(source, Pointer) else source.element]
        for cast in survey.pointer_casts
        if type(cast.type) is Pointer and isinstance(source := cast.operand.type, (Pointer, Array))
    ]
    unions = [t for t in survey.structs() if t.overlaps or (t.union and module.measures_pointers)]
    views += [_members(t) for t in unions if t.overlaps or _has_gap(t)]
    for types in views:
        if len(set(types)) > 1 and (module.measures_pointers or any(map(_is_numbers, types))):
            yield "to_read_them_as_bytes", set().union(*map(pointer_spaces, types))


def _members(union: Struct) -> list[Type]:
    return [field.type for field in union.fields if not field.padding]


def _has_gap(union: Struct) -> bool:
    """Whether a member is kept at its place by a number of bytes."""
    structs = [t for t in _members(union) if type(t) is Struct and not t.union]
    return any(field.padding for t in structs for field in t.fields)


def _is_numbers(t: Type) -> bool:
    """Bytes do not count: they are how storage is declared, and how an object is copied."""
    scalar = arithmetic(innermost(t))
    return scalar is not None and scalar.size == 8
