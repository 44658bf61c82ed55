"""C++ types. They are interned: compare them with `is`.

A qualified type has the same class as its `bare` form, so `isinstance` needs no unwrapping.
An array's qualifiers are its element's. A space appears only where the user wrote one.
`size_t` is `ulong`, and a pointer takes eight bytes.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, Final, Self, TypeVar, cast

from cxx2cl.opencl.spaces import Space
from cxx2cl.opencl.typenames import IMAGE_TYPES, TYPE_ALIASES, VECTOR_TYPES
from cxx2cl.support.record import record, replace

if TYPE_CHECKING:
    from cxx2cl.typed.entities import Class, Enum
    from cxx2cl.typed.tree import Expr

T = TypeVar("T", bound="Type")

# `__generic T` differs from `T` only where it stands alone, as a template argument. An object, and
# the target of a pointer or a reference, drop it: there it means what no written space means.
GENERIC: Final = cast(Space, "generic")


class Type:
    __slots__ = ("bare", "builtin", "const", "dependent", "derived", "space", "volatile")
    const: bool
    volatile: bool
    space: Space | None
    bare: Self  # without const, volatile and space
    dependent: bool  # mentions a template parameter; no such type leaves sema
    builtin: bool  # mentions nothing that a program declares, so it outlives the run
    derived: dict[object, Any]  # the interned types that are made from this one


@record
class Scalar(Type):
    """`name` is the C++ type, `c_name` its OpenCL C spelling: `long long` is `long` there."""

    name: str
    c_name: str
    kind: str  # void, bool, int, float or null (std::nullptr_t)
    size: int
    signed: bool
    rank: int


@record
class Vector(Type):
    element: Scalar
    lanes: int


@record
class Opaque(Type):
    """An image, `sampler_t` or `event_t`."""

    name: str
    access: str | None  # an image's read_only, write_only or read_write


@record
class Pointer(Type):
    target: Type


@record
class Reference(Type):
    target: Type
    rvalue: bool


@record
class MemberPointer(Type):
    owner: Type
    target: Type


@record
class Array(Type):
    element: Type
    length: int | None
    bound: Expr | None  # the bound, when it uses a kept macro; `length` is then the default


@record
class FunctionType(Type):
    result: Type
    params: tuple[Type, ...]
    variadic: bool
    this_const: bool
    this_volatile: bool
    this_space: Space | None
    ref: str | None  # `&` or `&&`
    # In a pattern, a Type stands for a dependent condition. A Function's own type never has it,
    # because its condition is evaluated late: see `exception_specs.type_of`.
    noexcept: bool | Type


@record
class ClassType(Type):
    decl: Class


@record
class EnumType(Type):
    decl: Enum


def new_type(made: T, *parts: Type, builtin: bool = True, dependent: bool = False) -> T:
    """Finish an unqualified type that is built from `parts`."""
    made.const = made.volatile = False
    made.space = None
    made.bare = made
    for part in parts:
        dependent = dependent or part.dependent
        builtin = builtin and part.builtin
    made.dependent, made.builtin, made.derived = dependent, builtin, {}
    return made


def with_qualifiers(t: T, *, const: bool, volatile: bool, space: Space | None) -> T:
    """`t` with exactly these qualifiers. References and functions take none."""
    if (t.const, t.volatile, t.space) == (const, volatile, space):
        return t
    if isinstance(t, (Reference, FunctionType)):
        return t
    bare = t.bare
    if not (const or volatile or space):
        return bare
    key = (const, volatile, space)
    found: T | None = bare.derived.get(key)
    if found is None:
        made = new_type(replace(bare), bare)
        made.const, made.volatile, made.space, made.bare = const, volatile, space, bare
        if isinstance(made, Array):
            made.element = with_qualifiers(
                made.element, const=const, volatile=volatile, space=space
            )
        found = bare.derived.setdefault(key, made)
    return found


def qualified(t: T, const: bool = False, volatile: bool = False, space: Space | None = None) -> T:
    """`t` with these qualifiers added."""
    if not (const or volatile or space):
        return t
    return with_qualifiers(
        t, const=t.const or const, volatile=t.volatile or volatile, space=space or t.space
    )


def qualified_like(t: T, model: Type) -> T:
    return qualified(t, model.const, model.volatile, model.space)


def without_space(t: T) -> T:
    return with_qualifiers(t, const=t.const, volatile=t.volatile, space=None) if t.space else t


def without_generic(t: T) -> T:
    return without_space(t) if t.space == GENERIC else t


def _intern(owner: Type, key: object, made: T, *parts: Type) -> T:
    interned: T = owner.derived.setdefault(key, new_type(made, owner, *parts))
    return interned


def pointer_to(target: Type) -> Pointer:
    if target.space == GENERIC:
        target = without_space(target)
    return target.derived.get("*") or _intern(target, "*", Pointer(target))


def reference_to(target: Type, rvalue: bool = False) -> Reference:
    if isinstance(target, Reference):
        return reference_to(target.target, rvalue and target.rvalue)
    if target.space == GENERIC:
        target = without_space(target)
    key = "&&" if rvalue else "&"
    return target.derived.get(key) or _intern(target, key, Reference(target, rvalue))


def member_pointer(owner: Type, target: Type) -> MemberPointer:
    target = without_generic(target)
    return _intern(owner, ("::*", target), MemberPointer(owner, target), target)


def vector_of(element: Scalar, lanes: int) -> Vector:
    key = ("vector", lanes)
    return element.derived.get(key) or _intern(element, key, Vector(element, lanes))


def array_of(element: Type, length: int | None, bound: Expr | None = None) -> Array:
    bare = element.bare
    key = ("[]", length, bound)
    made: Array = bare.derived.get(key) or _intern(bare, key, Array(bare, length, bound))
    return qualified_like(made, element)


def function_type(
    result: Type,
    params: tuple[Type, ...],
    variadic: bool = False,
    this_const: bool = False,
    this_volatile: bool = False,
    this_space: Space | None = None,
    ref: str | None = None,
    noexcept: bool | Type = False,
) -> FunctionType:
    key = (result, params, variadic, this_const, this_volatile, this_space, ref, noexcept)
    parts = (*params, noexcept) if isinstance(noexcept, Type) else params
    # Kept on a type of this run, if there is one, so that it dies with the run.
    owner = next((p for p in parts if not p.builtin), result)
    return owner.derived.get(key) or _intern(owner, key, FunctionType(*key), result, *parts)


def with_signature(t: FunctionType, result: Type, params: tuple[Type, ...]) -> FunctionType:
    qualifiers = t.this_const, t.this_volatile, t.this_space, t.ref
    return function_type(result, params, t.variadic, *qualifiers, t.noexcept)


def with_noexcept(t: FunctionType, noexcept: bool | Type) -> FunctionType:
    qualifiers = t.this_const, t.this_volatile, t.this_space, t.ref
    return function_type(t.result, t.params, t.variadic, *qualifiers, noexcept)


def drops_noexcept(have: Type, want: Type) -> bool:
    """Whether `want` is the function type `have` without its `noexcept`."""
    return (
        type(have) is FunctionType
        and have.noexcept is True
        and with_noexcept(have, noexcept=False) is want
    )


def opaque(name: str, access: str | None = None) -> Opaque:
    return VOID.derived.get((name, access)) or _intern(VOID, (name, access), Opaque(name, access))


def _scalar(
    name: str, kind: str, size: int, *, signed: bool, rank: int, c_name: str = ""
) -> Scalar:
    return new_type(Scalar(name, c_name or name, kind, size, signed, rank))


VOID = _scalar("void", "void", 1, signed=False, rank=0)
NULLPTR = _scalar("std::nullptr_t", "null", 8, signed=False, rank=0, c_name="ulong")
BOOL = _scalar("bool", "bool", 1, signed=False, rank=1)
CHAR = _scalar("char", "int", 1, signed=True, rank=2)
SCHAR = _scalar("signed char", "int", 1, signed=True, rank=2, c_name="char")
UCHAR = _scalar("uchar", "int", 1, signed=False, rank=2)
SHORT = _scalar("short", "int", 2, signed=True, rank=3)
USHORT = _scalar("ushort", "int", 2, signed=False, rank=3)
INT = _scalar("int", "int", 4, signed=True, rank=4)
UINT = _scalar("uint", "int", 4, signed=False, rank=4)
LONG = _scalar("long", "int", 8, signed=True, rank=5)
ULONG = _scalar("ulong", "int", 8, signed=False, rank=5)
LONGLONG = _scalar("long long", "int", 8, signed=True, rank=6, c_name="long")
ULONGLONG = _scalar("unsigned long long", "int", 8, signed=False, rank=6, c_name="ulong")
HALF = _scalar("half", "float", 2, signed=True, rank=10)
FLOAT = _scalar("float", "float", 4, signed=True, rank=11)
DOUBLE = _scalar("double", "float", 8, signed=True, rank=12)
LONGDOUBLE = _scalar("long double", "float", 8, signed=True, rank=13, c_name="double")
CHAR16 = _scalar("char16_t", "int", 2, signed=False, rank=3, c_name="ushort")
CHAR32 = _scalar("char32_t", "int", 4, signed=False, rank=4, c_name="uint")
WCHAR = _scalar("wchar_t", "int", 4, signed=True, rank=4, c_name="int")

CLASS_ID = _scalar("class_id", "int", 8, signed=False, rank=5, c_name="ulong")  # of a vptr

INTEGERS = (CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG)
SCALARS = {t.name: t for t in (VOID, BOOL, *INTEGERS, HALF, FLOAT, DOUBLE)}


@cache
def type_named(name: str) -> Type:
    """One of OpenCL's own types: `uint`, `float4`, `size_t`, `image2d_t`."""
    name = TYPE_ALIASES.get(name, name)
    if name in VECTOR_TYPES:
        element, lanes = VECTOR_TYPES[name]
        return vector_of(SCALARS[element], lanes)
    return SCALARS.get(name) or opaque(name, "read_only" if name in IMAGE_TYPES else None)


def integer_of(size: int, *, signed: bool) -> Scalar:
    return next(t for t in INTEGERS if t.size == size and t.signed == signed)


def is_integer(t: Type) -> bool:
    """Whether `t` is an integer type or bool."""
    return isinstance(t, Scalar) and t.kind in ("int", "bool")


def is_floating(t: Type) -> bool:
    return isinstance(t, Scalar) and t.kind == "float"


def is_arithmetic(t: Type) -> bool:
    return isinstance(t, Scalar) and t.kind in ("int", "bool", "float")


def is_handle(t: Type) -> bool:
    """Whether `t` is an image or a sampler."""
    return type(t) is Opaque and t.name.startswith(("image", "sampler"))


def is_field_pointer(t: Type) -> bool:
    """At run time such a pointer is the field's offset plus one, so that null is zero."""
    return isinstance(t, MemberPointer) and not isinstance(t.target, FunctionType)


def non_reference(t: Type) -> Type:
    return t.target if isinstance(t, Reference) else t


def innermost(t: Type) -> Type:
    """The element type behind any number of array dimensions."""
    while isinstance(t, Array):
        t = t.element
    return t


def class_of(t: Type) -> Class | None:
    return t.decl if isinstance(t, ClassType) else None


def holds_mutable(t: Type) -> bool:
    inner = innermost(t)
    return isinstance(inner, ClassType) and inner.decl.holds_mutable


def is_function(t: Type) -> bool:
    return type(t) is FunctionType


def is_method_pointer(t: Type) -> bool:
    return type(t) is MemberPointer and type(t.target) is FunctionType


def is_method_type(t: Type) -> bool:
    """Whether `t` is a function type with qualifiers, which only a method can have."""
    return isinstance(t, FunctionType) and bool(t.this_const or t.this_volatile or t.ref)


def is_code(t: Type) -> bool:
    """Whether `t` is a function, a pointer to a function or a method, or a reference to either."""
    t = non_reference(t)
    return is_function(t.target if isinstance(t, (Pointer, MemberPointer)) else t)
