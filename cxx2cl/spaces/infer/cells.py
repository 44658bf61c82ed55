"""A model of one function's memory, in which places that must have the same C type are one cell.

    struct View { int* data; };           v ──data──> ● ──target──> ○
    View v; View* p = &v;                 ^
                                          └──target── p

A cell that holds a pointer is also a space variable. Copying a pointer is a one-way flow between
two such cells, and merges their targets. Members appear only when the code names them, so a large
struct costs no more than the part that is used.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.ir.nodes import Expr, Function, Variable
from cxx2cl.ir.types import Field, Pointer, Struct, Type, innermost
from cxx2cl.source.location import Location
from cxx2cl.spaces.infer.struct_components import Components, struct_behind
from cxx2cl.support.record import record

# A cell's flags. Merging cells joins them.
VARIABLE: Final = 1  # it holds a pointer, or an integer that may have been one
OPEN: Final = 2  # it holds a pointer with no written space
NEEDED: Final = 4  # its spaces matter to the function's C code, so they choose the clone
STORED: Final = 8  # a pointer is stored in it
EXPOSED: Final = 16  # its pointers can be reached as bytes, or through an unrelated type
COPIED: Final = 32  # a whole struct is read from it through a pointer
FOREIGN: Final = 64  # its address was made from an integer
SCRIBBLED: Final = 128  # a computed number is stored in it
NUMBERED: Final = 256  # an integer that may be an address, which has no tag, is stored in it
ZEROED: Final = 512  # braces fill it, so a pointer that they leave out is null
# An empty base shows none of its object's bytes, until a cast leads from it to something else.
TO_EMPTY: Final = 1024
FROM_EMPTY: Final = 2048
LEAKED: Final = 4096  # its address is cast to an integer
PINNED: Final = 8192  # it is used as a pointer with a written space

Label = Variable | Field | Function | Expr  # what a message calls a pointer


class Cell:
    __slots__ = (
        "casts",
        "flags",
        "index",
        "label",
        "link",
        "members",
        "parents",
        "reader",
        "target",
        "views",
    )

    def __init__(self, label: Label | None = None) -> None:
        self.link: Cell | None = None  # what it was merged into
        self.flags = 0
        self.label = label
        self.target: Cell | None = None
        self.members: dict[Field, Cell] = {}
        self.views: dict[Struct, None] = {}  # the structs with pointers that it is used as
        self.casts: dict[Type, None] = {}  # the types with pointers that a cast takes it for
        self.parents: list[tuple[Cell, Field]] = []
        self.reader: Expr | None = None  # where a pointer is read from it
        self.index = -1  # its place among the function's variables, once merging is over

    def root(self) -> Cell:
        if self.link is None:
            return self
        root = self
        while root.link is not None:
            root = root.link
        cell = self
        while cell.link is not None:
            cell.link, cell = root, cell.link
        return root


@record
class Origin:
    """A pointer whose space is known on the spot."""

    mask: int
    at: Expr | Variable
    assumed: bool = False  # it was read from memory that the host filled
    address: bool = False  # it is the address of `at`, and not its value


Source = Cell | Origin


@record
class Step:
    """One link in the chain that carries a pointer from its origin to a use."""

    loc: Location
    text: str
    replayed: bool = False  # it stands for a whole way through a callee


Flow = tuple[Source, Cell, Step]


class Memory:
    """Makes and merges the cells of one function."""

    def __init__(self, components: Components) -> None:
        self.components = components
        self.variables: list[Cell] = []
        self.punned: list[Cell] = []
        self.by_number: list[Cell] = []  # those that are FOREIGN or LEAKED
        self.flows: list[Flow] = []
        self.copies: list[tuple[Cell, Cell]] = []  # a number goes unchanged from one to the other
        self.merges = 0

    def new(self, type: Type, label: Label | None = None) -> Cell:
        cell = Cell(label)
        self.view(cell, type)
        return cell

    def mark(self, cell: Cell, flags: int) -> None:
        cell = cell.root()
        gained = flags & ~cell.flags
        cell.flags |= flags
        if gained & VARIABLE:
            self.variables.append(cell)
        if gained & (EXPOSED | FOREIGN | FROM_EMPTY):
            self.punned.append(cell)
        if gained & (FOREIGN | LEAKED):
            self.by_number.append(cell)

    def cast(self, cell: Cell, type: Type) -> None:
        cell = cell.root()
        if not cell.casts:
            self.punned.append(cell)
        cell.casts[type] = None

    def view(self, cell: Cell, type: Type) -> Cell:
        """Note that `cell` is used as `type`. Returns the cell at the end of its pointers."""
        while isinstance(type := innermost(type), Pointer):
            self.mark(cell, VARIABLE if type.space else VARIABLE | OPEN | NEEDED)
            cell, type = self.target(cell), type.target
        if isinstance(type, Struct) and self.components.holds_pointer(type):
            cell.root().views[type] = None
        return cell

    def target(self, cell: Cell) -> Cell:
        cell = cell.root()
        if cell.target is None:
            cell.target = Cell()
        return cell.target

    def member(self, cell: Cell, field: Field) -> Cell:
        cell = cell.root()
        found = cell.members.get(field)
        if found is not None:
            return found
        components = self.components
        owner, inner = components.owner[field], struct_behind(field.type)
        recursive = inner is not None and components.of(inner) is components.of(owner)
        if owner.overlaps and components.holds_pointer(owner):
            self.mark(cell, EXPOSED)
        made = cell.members[field] = cell if owner.overlaps else Cell(field)
        made.parents.append((cell, field))
        end = self.view(made, field.type)
        if recursive:
            self.merge(end, cell)
        return made

    def merge(self, first: Cell, second: Cell) -> None:
        pending = [(first, second)]
        while pending:
            kept, lost = pending.pop()
            kept, lost = kept.root(), lost.root()
            if kept is lost:
                continue
            self.merges += 1
            kept.label = lost.label = kept.label or lost.label
            if len(kept.members) + len(kept.parents) < len(lost.members) + len(lost.parents):
                kept, lost = lost, kept
            lost.link = kept
            kept.flags |= lost.flags
            kept.reader = kept.reader or lost.reader
            kept.views |= lost.views
            kept.casts |= lost.casts
            kept.parents += lost.parents
            if kept.target is None:
                kept.target = lost.target
            elif lost.target is not None:
                pending.append((kept.target, lost.target))
            for field, member in lost.members.items():
                pending.append((kept.members.setdefault(field, member), member))


Links = list[tuple[Field | None, Cell]]  # a cell's members, and its target under the key None


def reachable(starts: list[Cell]) -> dict[Cell, Links]:
    """The cells that members and pointers lead to, each after one that leads to it."""
    found: dict[Cell, Links] = {start.root(): [] for start in starts}
    pending = list(found)
    for cell in pending:
        links = found[cell]
        for field, member in cell.members.items():
            links.append((field, member.root()))
        if cell.target is not None:
            links.append((None, cell.target.root()))
        for _, below in links:
            if below not in found:
                found[below] = []
                pending.append(below)
    return found
