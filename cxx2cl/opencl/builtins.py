"""OpenCL's built-in functions as typed overloads."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Final

from cxx2cl.opencl import builtin_table as table
from cxx2cl.opencl.spaces import SPACES, Space
from cxx2cl.opencl.typenames import ELEMENT_SIZES
from cxx2cl.support.record import record

# The standard headers ask `__cxx2cl_known_up_to(parameter, limit)`, as the whole condition of an
# `if`: is the parameter a number that is known at compile time, and at most `limit`?
SIZE_TEST: Final = "__cxx2cl_known_up_to"

_SIGNED: Final = {1: "char", 2: "short", 4: "int", 8: "long"}

# How the names start of those that every work-item of a group must reach, if one does.
WHOLE_GROUP = ("barrier", "work_group_", "async_work_group_", "wait_group_events")


@record
class Param:
    type: str  # a scalar, vector or opaque type, or size_t; of the target if `pointer`
    pointer: bool = False
    const: bool = False  # of the target
    volatile: bool = False
    access: str | None = None  # of an image: read_only, write_only or read_write


@record
class Signature:
    result: str
    params: tuple[Param, ...]
    variadic: bool
    # An extension, or "CL2.0". `{space}` stands for the space of the first pointer argument.
    # What the types themselves need, such as cl_khr_fp64, is not listed.
    needs: str | None


@record
class _Row:
    pure: bool
    signature: str
    elements: str = ""
    lanes: str = ""
    spaces: str = ""
    needs: str = ""


def is_builtin(name: str) -> bool:
    return bool(_rows(name))


def is_pure(name: str) -> bool:
    """Whether this is a built-in that has no side effects and reads no memory."""
    rows = _rows(name)
    return bool(rows) and rows[0].pure


@cache
def overloads(name: str) -> list[Signature]:
    """One signature for each combination of types, whatever the spaces. The list is shared."""
    return [signature for row in _rows(name) for signature in _signatures(row)]


@cache
def pointer_spaces(name: str) -> list[tuple[Space, ...]]:
    """The allowed combinations of spaces of the pointer parameters, in their order."""
    by_letter = {space[0]: space for space in SPACES}
    combinations = dict.fromkeys(word for row in _rows(name) for word in row.spaces.split())
    return [tuple(by_letter[letter] for letter in word) for word in combinations]


def _rows(name: str) -> list[_Row]:
    rows = _written().get(name)
    if rows is None and name.startswith(table.GENERATED):
        rows = _generated(table.family(name)).get(name)
    return rows or []


@cache
def _written() -> dict[str, list[_Row]]:
    pure, impure = (text.replace("\n  ", " ").split("\n") for text in (table.PURE, table.IMPURE))
    return _index(pure, pure=True) | _index(impure, pure=False)


@cache
def _generated(family: str) -> dict[str, list[_Row]]:
    return _index(*table.generate(family))


def _index(lines: Iterable[str], pure: bool) -> dict[str, list[_Row]]:
    index: dict[str, list[_Row]] = {}
    for line in filter(None, lines):
        patterns, *columns = line.split(":")
        row = _Row(pure, *map(str.strip, columns))
        for pattern in patterns.split():
            for name in _expand(pattern):
                index.setdefault(name, []).append(row)
    return index


def _expand(pattern: str) -> list[str]:
    """`a{b,c}` gives `ab` and `ac`."""
    head, brace, rest = pattern.partition("{")
    if not brace:
        return [pattern]
    choices, _, tail = rest.partition("}")
    ends = _expand(tail)
    return [head + choice + end for choice in choices.split(",") for end in ends]


def _group(text: str) -> list[str]:
    return table.GROUPS.get(text, text).split()


@cache
def _signatures(row: _Row) -> list[Signature]:
    result, _, inside = row.signature.removesuffix(")").partition("(")
    written = inside.split(", ") if inside else []
    fixed = [text for text in written if text != "..."]
    return [
        Signature(
            _type_letters(element, lanes).get(result, result),
            tuple([_param(text, element, lanes) for text in fixed]),
            "..." in written,
            row.needs or None,
        )
        for element in _group(row.elements or "int")
        for lanes in map(int, _group(row.lanes or "1"))
    ]


@cache
def _param(text: str, element: str, lanes: int) -> Param:
    qualifier, _, name = text.removesuffix("*").rpartition(" ")
    name = _type_letters(element, lanes).get(name, name)
    if text.endswith("*"):
        return Param(
            name, pointer=True, const=qualifier == "const", volatile=qualifier == "volatile"
        )
    return Param(name, access=qualifier or None)


@cache
def _type_letters(element: str, lanes: int) -> dict[str, str]:
    n = str(lanes) if lanes > 1 else ""
    size = ELEMENT_SIZES[element]
    signed = _SIGNED[size] + n
    return {
        "T": element + n,
        "S": element,
        "N": f"int{n}",
        "M": f"uint{n}",
        "F": f"float{n}",
        "I": signed,
        "U": f"u{signed}",
        "R": signed if n else "int",
        "W": ("u" if element[0] == "u" else "") + _SIGNED[min(2 * size, 8)] + n,
    }


def names() -> list[str]:
    """The built-ins that are not generated, for suggestions."""
    return list(_written())
