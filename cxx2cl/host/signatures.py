"""What a host must know of a program. It is plain data, which is pickled and cached."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import numpy as np

    from cxx2cl.host.structs import Layout, Member

Kind = Literal["value", "pointer", "reference", "span", "append", "image", "sampler", "unpacked"]
Home = Literal["buffer", "constant", "driver", "nowhere"]
_WIDTHS = {"span": 2, "append": 3}


@dataclass(frozen=True)
class Slot:
    """A kernel's parameter in the source, or a field of one that is unpacked."""

    name: str
    written: str  # its type in C++
    kind: Kind
    element: Member | None = None  # the value, or what is pointed to, unless that is unknown
    local: bool = False  # it points into local memory
    writes: bool = False  # the kernel may write through it
    extent: int | None = None  # of a span whose type tells its size
    parts: tuple[Slot, ...] = ()  # of an unpacked class

    @property
    def width(self) -> int:
        """How many parameters it is in OpenCL C."""
        if self.kind == "unpacked":
            return sum(part.width for part in self.parts)
        return _WIDTHS.get(self.kind, 1)


@dataclass(frozen=True)
class Signature:
    name: str
    slots: tuple[Slot, ...]
    hidden: tuple[str, ...]  # the C parameters after the user's, which `build` supplies


@dataclass(frozen=True)
class Classes:
    layouts: list[Layout]  # each after those that it contains, so that pickling is not deep
    own: list[str]  # the names of the user's

    def dtype(self, name: str) -> np.dtype[Any]:
        """The class with this name; its namespaces may be left out if no other has it."""
        from cxx2cl.host.dtypes import dtype_of

        wanted = "".join(name.split())
        names = {layout: layout.name.replace(" ", "") for layout in self.layouts}
        found = [layout for layout, text in names.items() if text == wanted]
        found = found or [layout for layout, text in names.items() if text.endswith(f"::{wanted}")]
        if len(found) == 1:
            return dtype_of(found[0])
        listed = ", ".join(([layout.name for layout in found] or self.own)[:20]) or "none"
        problem = "several classes are" if found else "no class is"
        raise KeyError(f"{problem} named {name}; the program has {listed}")


@dataclass(frozen=True)
class Site:
    """A check that may fail."""

    cause: str
    file: str
    line: int


@dataclass(frozen=True)
class Reporting:
    """A second program, with the twins of the kernels that may fail. See `reporting.py`."""

    code: str
    kernels: frozenset[str]
    sites: list[Site]  # the first has the number 1


@dataclass(frozen=True)
class Stored:
    """A program-scope or static variable."""

    member: Member  # with its name in C++, and its offset if it is in the buffer
    home: Home
    kernels: tuple[str, ...]  # those that reach it
    const: bool
    lazy: bool = False  # a static local, which is initialised when it is first reached
    value: bytes | None = None  # of a constant, if that is known


@dataclass(frozen=True)
class Globals:
    size: int  # of their buffer, if there is one
    variables: list[Stored]
    initialiser: Signature | None


@dataclass(frozen=True)
class Compiled:
    """All that `build` takes from the compiler."""

    code: str
    needs: list[str]
    warnings: list[str]
    signatures: dict[str, Signature]
    classes: Classes
    globals: Globals
    reporting: Reporting | None
