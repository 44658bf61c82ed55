"""The definitions of enums and structs, each before its first use."""

from __future__ import annotations

from cxx2cl.emit import literals
from cxx2cl.emit.conversions import INT_RANGE
from cxx2cl.emit.declarators import Declarators, layout_attribute
from cxx2cl.emit.names import Named
from cxx2cl.emit.page import WIDTH, Page
from cxx2cl.emit.survey import Survey
from cxx2cl.ir.types import INT, Array, Enum, Pointer, Struct, Type


def write_types(
    page: Page, survey: Survey, declarators: Declarators, names: dict[Named, str]
) -> None:
    structs = _Structs(page.blank(), declarators, names)
    for struct in survey.structs():
        structs.define(struct)
    for enum in survey.enums():
        _write_enum(page, enum, enum in declarators.spelled, names)
    page.define(None)
    page.append(structs.page)


def _write_enum(page: Page, enum: Enum, spelled: bool, names: dict[Named, str]) -> None:
    """A C enum's size is the driver's choice, so the type is a typedef beside its constants."""
    page.define(enum)
    page.gap()
    page.comment(enum.loc.comment, enum.loc)
    if spelled:
        page.line(f"typedef {enum.underlying.name} {names[enum]};", enum.loc)
    # C's constants are ints. A wider one is printed as a number wherever it is used.
    constants = [
        f"{names[name]} = {literals.integer(value, INT)}"
        for name, value in enum.constants
        if value in INT_RANGE
    ]
    line = f"enum {{ {', '.join(constants)} }};"
    if len(line) > WIDTH:
        page.open("enum", enum.loc)
        for constant in constants:
            page.line(f"{constant},", enum.loc)
        page.close(";")
    elif constants:
        page.line(line, enum.loc)


class _Structs:
    def __init__(self, page: Page, declarators: Declarators, names: dict[Named, str]) -> None:
        self.page = page
        self._types = declarators
        self._names = names
        self._declared: set[Struct] = set()
        self._defined: set[Struct] = set()

    def define(self, struct: Struct) -> None:
        if struct in self._defined:
            return
        self._defined.add(struct)
        parts = [part for field in struct.fields if (part := _struct_in(field.type))]
        for other, complete in parts:
            if complete:
                self.define(other)
        self.page.define(struct)
        self.page.gap()
        self.page.comment(struct.comment, struct.loc)
        for other, _ in parts:
            self._declare(other)
        if struct.fields:
            self._write(struct)
        else:
            self._declare(struct)

    def _declare(self, struct: Struct) -> None:
        if struct not in self._declared:
            self._declared.add(struct)
            name = self._names[struct]
            self.page.define(struct)
            self.page.line(f"typedef {_keyword(struct)} {name} {name};", struct.loc)

    def _write(self, struct: Struct) -> None:
        page, name = self.page, self._names[struct]
        head = _keyword(struct) + layout_attribute(struct.packed, struct.align)
        declared = struct in self._declared
        page.define(struct)
        page.open(f"{head} {name}" if declared else f"typedef {head}", struct.loc)
        for field in struct.fields:
            if field.loc is not struct.loc and not struct.plumbing:  # a capture stands at its use
                page.comment(field.loc.comment, field.loc)
            qualifiers = "volatile " if field.volatile else ""
            text = self._types.declare(field.type, self._names[field], qualifiers)
            page.line(f"{text}{layout_attribute(field.packed, field.align)};", field.loc)
        page.close(";" if declared else f" {name};", struct.loc)
        self._declared.add(struct)


def _keyword(struct: Struct) -> str:
    return "union" if struct.union else "struct"


def _struct_in(type: Type) -> tuple[Struct, bool] | None:
    """The struct that a field's type names, and whether C needs its definition there."""
    complete = True
    while isinstance(type, Pointer | Array):
        complete = isinstance(type, Array)
        type = type.target if isinstance(type, Pointer) else type.element
    return (type, complete) if isinstance(type, Struct) else None
