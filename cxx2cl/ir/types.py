"""The IR's types: OpenCL C's own. Make them with the functions here, and compare them with `is`.

Types carry no qualifiers. What a pointer says of its target is on the pointer, and what a
variable or field says of itself is on that.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from cxx2cl.opencl.spaces import Space
from cxx2cl.opencl.typenames import ATOMIC_TYPES
from cxx2cl.source.location import Location
from cxx2cl.support.reach import reached_from
from cxx2cl.support.record import fresh, record

if TYPE_CHECKING:
    from cxx2cl.ir.nodes import Expr

T = TypeVar("T", bound="Type")


class Type:
    __slots__ = ("derived",)
    derived: dict[object, Any]  # the interned types that are made from this one


@record
class Name:
    """What to call something. The namer adds `details` in turn until the name is unique."""

    base: str  # the qualified name joined by `_`, with operators in words: Vec_operator_add
    details: list[str] = fresh(factory=list)  # template arguments, parameter types, spaces
    display: str = ""  # as in C++: View<float>::at(int) const
    word: str = ""  # for variables that come of it: `view` for the class, `at` for the method


@record
class Scalar(Type):
    name: str  # void, bool, char to ulong, half, float or double
    size: int
    kind: str  # void, bool, signed, unsigned or float


@record
class Vector(Type):
    element: Scalar
    lanes: int


@record
class Opaque(Type):
    name: str  # an image type, sampler_t or event_t
    access: str | None


@record
class Enum(Type):
    """A typedef of `underlying` with named constants. It behaves as `underlying` in every way."""

    name: Name
    underlying: Scalar
    constants: list[tuple[Name, int]]
    loc: Location


@record
class Pointer(Type):
    """`space` is None where none was written. After the spaces stage it never is."""

    target: Type
    space: Space | None
    const: bool
    volatile: bool


@record
class Array(Type):
    element: Type
    length: int
    bound: Expr | None  # printed in place of `length` when it uses a kept macro


@record
class Field:
    name: str  # unique in its struct
    type: Type
    loc: Location
    offset: int  # with 64-bit pointers
    volatile: bool = False
    align: int | None = None
    packed: bool = False
    padding: bool = False  # holds nothing of the user's
    reference: bool = False  # see Variable
    base: bool = False  # a base class, so its address may lead back to the whole
    why_global: str | None = None  # of a variable in the buffer, for messages


@record
class Struct(Type):
    """A struct or union. C's own layout of `fields` gives C++'s offsets and size.

    `fields` is empty only for a type that is declared and never defined.
    """

    name: Name
    loc: Location
    union: bool
    fields: list[Field]
    size: int = 0  # with 64-bit pointers
    align: int | None = None  # written as an attribute
    packed: bool = False
    comment: str | None = None
    origin: Struct | None = None  # what the spaces stage made this variant from
    vptrs: frozenset[Field] = frozenset()  # of a polymorphic class: its own, or its bases'
    disjoint: bool = False  # a union none of whose fields is read through another
    closure: bool = False
    plumbing: bool = False  # a closure or a system header's class, which the output need not show

    @property
    def overlaps(self) -> bool:
        """Whether one field's data can be read through another."""
        return self.union and not self.disjoint


def new_type(made: T) -> T:
    """Finish a type. A Struct or Enum must pass through here once."""
    made.derived = {}
    return made


def _intern(owner: Type, key: object, made: T) -> T:
    interned: T = owner.derived.setdefault(key, new_type(made))
    return interned


def pointer_to(
    target: Type, space: Space | None = None, const: bool = False, volatile: bool = False
) -> Pointer:
    key = (space, const, volatile)
    return target.derived.get(key) or _intern(target, key, Pointer(target, *key))


def array_of(element: Type, length: int, bound: Expr | None = None) -> Array:
    key = (length, bound)
    return element.derived.get(key) or _intern(element, key, Array(element, *key))


def vector_of(element: Scalar, lanes: int) -> Vector:
    return element.derived.get(lanes) or _intern(element, lanes, Vector(element, lanes))


def opaque(name: str, access: str | None = None) -> Opaque:
    return _intern(VOID, ("opaque", name, access, None), Opaque(name, access))


def arithmetic(type: Type) -> Scalar | None:
    """The scalar type that a number or enum behaves as."""
    if isinstance(type, Scalar):
        return None if type.kind == "void" else type
    return type.underlying if isinstance(type, Enum) else None


def integer_in(t: Type) -> Scalar | None:
    """The integer type of a number, an enum, or a vector's lanes."""
    scalar = t.element if type(t) is Vector else arithmetic(t)
    return scalar if scalar and scalar.kind in ("signed", "unsigned") else None


def innermost(t: Type) -> Type:
    """The element of an array of any rank, or else `t`."""
    while type(t) is Array:
        t = t.element
    return t


def parts(t: Type) -> set[Type]:
    """`t`, and the types of all that lies in it. What its pointers lead to does not."""
    return reached_from([t], _direct_parts)


def _direct_parts(t: Type) -> list[Type]:
    if type(t) is Struct:
        return [field.type for field in t.fields]
    return [t.element] if type(t) is Array else []


def holds(t: Type, kind: type[Type]) -> bool:
    """Whether `t` or one of its parts is of this kind."""
    return kind in map(type, parts(t))


def pointer_spaces(t: Type) -> set[Space | None]:
    """Where the pointers that lie in `t` point."""
    return {part.space for part in parts(t) if type(part) is Pointer}


def is_empty(t: Type) -> bool:
    """Whether `t` is a class that holds nothing."""
    return type(t) is Struct and bool(t.fields) and all(field.padding for field in t.fields)


def remembered(question: Callable[[Type], bool]) -> Callable[[Type], bool]:
    """Ask once for each struct, since they may nest a thousand deep. It must be finished."""

    def ask(t: Type) -> bool:
        if type(t) is not Struct:
            return question(t)
        if question not in t.derived:
            t.derived[question] = question(t)
        return bool(t.derived[question])

    return ask


@remembered
def is_padded(t: Type) -> bool:
    t = innermost(t)
    if type(t) is not Struct:
        return False
    fields = _direct_parts(t)
    return sum(map(size_of, fields)) != t.size or any(map(is_padded, fields))


def has_packed_fields(t: Type) -> bool:
    return type(t) is Struct and (t.packed or any(field.packed for field in t.fields))


def size_of(t: Type) -> int:
    """With 64-bit pointers."""
    if isinstance(t, (Scalar, Struct)):
        return t.size
    if isinstance(t, Vector):
        return t.element.size * (4 if t.lanes == 3 else t.lanes)
    if isinstance(t, Array):
        return t.length * size_of(t.element)
    if isinstance(t, Opaque) and t.name in ATOMIC_TYPES:
        return SCALARS[ATOMIC_TYPES[t.name]].size
    return t.underlying.size if isinstance(t, Enum) else 8


def align_of(t: Type) -> int:
    """With 64-bit pointers."""
    if isinstance(t, Array):
        return align_of(t.element)
    if not isinstance(t, Struct):
        return size_of(t)
    own = [1 if t.packed or field.packed else align_of(field.type) for field in t.fields]
    return max(t.align or 1, *own, *[field.align or 1 for field in t.fields], 1)


VOID = new_type(Scalar("void", 1, "void"))
BOOL = new_type(Scalar("bool", 1, "bool"))
CHAR = new_type(Scalar("char", 1, "signed"))
UCHAR = new_type(Scalar("uchar", 1, "unsigned"))
SHORT = new_type(Scalar("short", 2, "signed"))
USHORT = new_type(Scalar("ushort", 2, "unsigned"))
INT = new_type(Scalar("int", 4, "signed"))
UINT = new_type(Scalar("uint", 4, "unsigned"))
LONG = new_type(Scalar("long", 8, "signed"))
ULONG = new_type(Scalar("ulong", 8, "unsigned"))
HALF = new_type(Scalar("half", 2, "float"))
FLOAT = new_type(Scalar("float", 4, "float"))
DOUBLE = new_type(Scalar("double", 8, "float"))

SCALARS = {
    t.name: t
    for t in (VOID, BOOL, CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, HALF, FLOAT, DOUBLE)
}
