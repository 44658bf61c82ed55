"""The report as plain data. docs/explain.md promises this shape: only add to it."""

from __future__ import annotations

from typing import Final, TypedDict

from cxx2cl.opencl.spaces import Space

VERSION: Final = 1
LONGEST_CHAIN: Final = 16  # so that the report stays linear in the depth of calls


class Place(TypedDict):
    file: str
    line: int
    column: int


class Slot(TypedDict):
    """`this`, a parameter, a result or a member."""

    name: str
    spaces: list[Space]  # none if it is no pointer, several if it is tagged
    inferred: bool
    variant: str | None  # the struct variant that it is or points to


class Call(TypedDict):
    caller: str
    location: Place


class Clone(TypedDict):
    c_name: str
    signature: str
    this: Slot | None
    parameters: list[Slot]
    result: Slot
    calls: list[Call]  # outermost first; a long chain keeps its first call and its last ones
    depth: int  # the length of the whole chain


class Function(TypedDict):
    name: str
    member_of: str | None
    location: Place
    kernel: bool
    library: bool
    clones: list[Clone]
    written_out: list[Place]  # the calls that its body replaced


class Variant(TypedDict):
    c_name: str
    members: list[Slot]  # those that are or hold pointers


class Class(TypedDict):
    name: str
    location: Place
    library: bool
    variants: list[Variant]


class Step(TypedDict):
    text: str
    location: Place


class Cause(TypedDict):
    space: Space
    steps: list[Step]


class Tagged(TypedDict):
    subject: str
    function: str
    location: Place
    spaces: list[Space]
    causes: list[Cause]


class Explanation(TypedDict):
    version: int
    classes: list[Class]
    functions: list[Function]
    tagged: list[Tagged]
