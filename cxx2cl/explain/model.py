"""The report as plain data. docs/explain.md promises this shape: only add to it."""

from __future__ import annotations

from typing import Final, Literal, TypedDict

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


class Line(TypedDict):
    """Of the output."""

    line: int
    text: str


Fate = Literal["inlined", "simplified", "recursive"]


class Replacement(TypedDict):
    """A call that is no call in the output."""

    location: Place
    fate: Fate
    direct: bool  # or else the call there is of the library, which leads to this one
    code: list[Line]  # what is left of it


class Indirect(TypedDict):
    locations: list[Place]
    reaches: list[str]


class Recursion(TypedDict):
    cycle: list[str]
    depth: int | None  # None for a loop that needs no stack
    frame_bytes: int
    stack_bytes: int


class Function(TypedDict):
    name: str
    member_of: str | None
    location: Place
    kernel: bool
    library: bool
    clones: list[Clone]
    written_out: list[Place]  # the calls that its body replaced
    replaced: list[Replacement]
    indirect: Indirect | None  # if it stands for virtual calls, or calls through a pointer
    recursion: Recursion | None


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
    member_of: str | None
    location: Place
    spaces: list[Space]
    causes: list[Cause]


class Variable(TypedDict):
    name: str
    location: Place
    space: Space
    bytes: int


class Kernel(TypedDict):
    c_name: str
    function: str
    local_bytes: int
    local_variables: list[Variable]
    local_parameters: list[str]  # the host gives their sizes
    private_bytes: int
    private_arrays: list[Variable]  # along the chain of calls that has most
    variables: list[Variable]  # at program scope, or static
    work_group: list[int] | None
    needs: list[str]


class Workaround(TypedDict):
    reason: str
    rule: str | None  # the pass that wrote it
    functions: list[str]
    code: list[Line]


class Explanation(TypedDict):
    version: int
    classes: list[Class]
    functions: list[Function]
    tagged: list[Tagged]
    kernels: list[Kernel]
    workarounds: list[Workaround]
    needs: list[str]  # of a device that builds the whole file
