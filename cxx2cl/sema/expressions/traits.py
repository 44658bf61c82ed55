"""The questions behind <type_traits>: `__is_class(T)`, `__is_constructible(T, A)` and the like.

See [meta.unary], [meta.rel].
"""

from __future__ import annotations

from collections.abc import Callable

from cxx2cl.sema import constants, places
from cxx2cl.sema.declarations import classes, declarators, functions
from cxx2cl.sema.expressions import exception_specs, members, operators
from cxx2cl.sema.initialization import initialize, special
from cxx2cl.sema.names import lookup
from cxx2cl.sema.state import CONSTRUCTOR, Scope, Template
from cxx2cl.sema.templates import arguments
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout, tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Class, Entity, Function
from cxx2cl.typed.tree import PRVALUE, Expr
from cxx2cl.typed.types import Array, ClassType, EnumType, Reference, Scalar, Type, Vector


def _is_trivial(e: Expr) -> bool:
    return not any(isinstance(x, (tree.Call, tree.Construct)) for x in walk.expressions(e))


def _declval(loc: Location, t: Type) -> Expr:
    if t.bare is ty.VOID or ty.is_method_type(t):
        raise SourceError(loc, "there is no value of this type")
    return places.dummy(loc, ty.reference_to(t, rvalue=True))


def _construct(scope: Scope, loc: Location, types: list[Type]) -> Expr:
    end = _destroy(scope, loc, types[:1])
    classes.require_concrete(types[0], loc)
    made = initialize.parenthesized(scope, loc, [_declval(loc, arg) for arg in types[1:]], types[0])
    return tree.Comma(loc, end.type, PRVALUE, made, end)


def _assign(scope: Scope, loc: Location, types: list[Type]) -> Expr:
    return operators.binary(scope, loc, "=", _declval(loc, types[0]), _declval(loc, types[-1]))


def _destroy(scope: Scope, loc: Location, types: list[Type]) -> Expr:
    t = types[0]
    if isinstance(t, Reference):
        return places.literal(loc, ty.INT, 0)
    classes.require_complete(t, loc)
    return members.destroy(scope, places.dummy(loc, ty.reference_to(ty.innermost(t))), loc)


def _convert(scope: Scope, loc: Location, types: list[Type]) -> Expr:
    if all(t.bare is ty.VOID for t in types):
        return places.literal(loc, ty.INT, 0)
    if isinstance(types[-1], ty.FunctionType):
        raise SourceError(loc, "no function returns a function")
    return initialize.copy(scope, _declval(loc, types[0]), types[-1])


_OPERATIONS = {
    "constructible": _construct,
    "assignable": _assign,
    "destructible": _destroy,
    "convertible": _convert,
    "convertible_to": _convert,
}


def _of_class(test: Callable[[Class], bool], *, otherwise: bool = False) -> Callable[[Type], bool]:
    def answer(t: Type) -> bool:
        inner = ty.innermost(t)
        if not isinstance(inner, ClassType):
            return (
                otherwise
                and not isinstance(t, (Reference, ty.FunctionType))
                and t.bare is not ty.VOID
            )
        classes.require_complete(inner, inner.decl.loc)
        return test(inner.decl) and (otherwise or inner is t)

    return answer


def _standard_layout(cls: Class) -> bool:
    holders = [
        c for c in (cls, *[b.decl for b in cls.bases]) if (c.fields if c is cls else not c.empty)
    ]
    parts = [b.decl for b in cls.bases] + [
        c for f in cls.fields if (c := ty.class_of(ty.innermost(f.type)))
    ]
    return (
        len(holders) < 2
        and not cls.is_dynamic
        and len({cls.state.access.get(field) for field in cls.fields}) < 2
        and not any(isinstance(field.type, Reference) for field in cls.fields)
        and all(_standard_layout(part) for part in parts)
    )


def _trivial_class(cls: Class) -> bool:
    return special.starts_trivially(cls) and special.is_trivially_copyable(cls)


def _builds_constants(constructor: Entity) -> bool:
    if isinstance(constructor, Template):
        return "constexpr" in functions.pieces(constructor.declared.syntax)[0].words
    assert isinstance(constructor, Function)
    state = constructor.state
    return state.special not in ("copy", "move") and (constructor.constexpr or state.defaulted)


def _literal_class(cls: Class) -> bool:
    if not special.ends_trivially(cls):
        return False
    special.declare_implicit(cls)
    makers = cls.state.scope.names.get(CONSTRUCTOR, [])
    parts = [base.decl.type for base in cls.bases] + [field.type for field in cls.fields]
    enough = any if cls.key == "union" and parts else all
    return enough(_is_literal(t) and not t.volatile for t in parts) and (
        cls.state.aggregate or cls.closure or any(map(_builds_constants, makers))
    )


def _is_literal(t: Type) -> bool:
    return (
        isinstance(t, Reference)
        or t.bare is ty.VOID
        or _of_class(_literal_class, otherwise=True)(t)
    )


def _value_bits(t: Type) -> int:
    """How many bits of a `t` always differ where the values do."""
    if isinstance(t, Array):
        return _value_bits(t.element) * (t.length or 0)
    if isinstance(t, ClassType):
        bits = [_value_bits(base.decl.type) for base in t.decl.bases]
        bits += [
            _value_bits(f.type) if f.bits is None else f.bits * bool(f.name) for f in t.decl.fields
        ]
        return min(bits, default=0) if t.decl.key == "union" else sum(bits)
    exact = ty.is_integer(t) or isinstance(t, (EnumType, ty.Pointer, ty.MemberPointer, Reference))
    return 8 * layout.size_of(t) * exact


def _is_unique(t: Type) -> bool:
    t = ty.innermost(t)
    return _QUESTIONS["trivially_copyable"](t) and _value_bits(t) == 8 * layout.size_of(t)


_QUESTIONS: dict[str, Callable[[Type], bool]] = {
    "class": lambda t: isinstance(t, ClassType) and t.decl.key != "union",
    "union": lambda t: isinstance(t, ClassType) and t.decl.key == "union",
    "enum": lambda t: isinstance(t, EnumType),
    "empty": _of_class(lambda c: c.empty and c.key != "union"),
    "final": _of_class(lambda c: c.state.final),
    "polymorphic": _of_class(lambda c: c.polymorphic),
    "abstract": _of_class(lambda c: bool(c.unimplemented)),
    "__has_virtual_destructor": _of_class(lambda c: bool(c.destructor and c.destructor.virtual)),
    "aggregate": lambda t: (
        isinstance(t, (Array, Vector)) or _of_class(lambda c: c.state.aggregate)(t)
    ),
    "literal_type": _is_literal,
    "__has_unique_object_representations": _is_unique,
    "trivially_copyable": _of_class(lambda c: special.is_trivially_copyable(c), otherwise=True),
    "trivial": _of_class(_trivial_class, otherwise=True),
    "pod": _of_class(lambda c: _trivial_class(c) and _standard_layout(c), otherwise=True),
    "standard_layout": _of_class(_standard_layout, otherwise=True),
    "integral": ty.is_integer,
    "floating_point": ty.is_floating,
    "arithmetic": ty.is_arithmetic,
    "signed": lambda t: isinstance(t, Scalar) and ty.is_arithmetic(t) and t.signed,
    "unsigned": lambda t: isinstance(t, Scalar) and ty.is_arithmetic(t) and not t.signed,
    "void": lambda t: t.bare is ty.VOID,
    "pointer": lambda t: isinstance(t, ty.Pointer),
    "reference": lambda t: isinstance(t, Reference),
    "lvalue_reference": lambda t: isinstance(t, Reference) and not t.rvalue,
    "rvalue_reference": lambda t: isinstance(t, Reference) and t.rvalue,
    "array": lambda t: isinstance(t, Array),
    "function": lambda t: isinstance(t, ty.FunctionType),
    "const": lambda t: t.const,
    "volatile": lambda t: t.volatile,
    "member_pointer": lambda t: isinstance(t, ty.MemberPointer),
    "scalar": lambda t: (
        isinstance(t, (Scalar, EnumType, ty.Pointer, ty.MemberPointer)) and t.bare is not ty.VOID
    ),
    "vector": lambda t: isinstance(t, Vector),
}


def check_trait(scope: Scope, node: nodes.Intrinsic) -> Expr:
    found = arguments.evaluate(scope, node.args)
    types = [t for t in found if isinstance(t, Type)]
    if not types or len(types) < len(found):
        raise SourceError(node.loc, f"'{node.name}' takes types")
    name = node.name.removeprefix("__is_")
    wanted = 1 if name in _QUESTIONS else 2 if name in ("same", "same_as", "base_of") else None
    if wanted not in (None, len(types)):
        raise SourceError(node.loc, f"'{node.name}' takes {'one type' if wanted == 1 else 'two'}")
    return places.literal(node.loc, ty.BOOL, int(_trait(scope, node, types)))


def _trait(scope: Scope, node: nodes.Intrinsic, types: list[Type]) -> bool:
    name, loc, first, last = node.name.removeprefix("__is_"), node.loc, types[0], types[-1]
    if name in _QUESTIONS:
        return _QUESTIONS[name](first)
    if name in ("same", "same_as"):
        if first is not last:
            constants.refuse_kept(declarators.kept_bound(first) or declarators.kept_bound(last))
        return first is last
    if name == "base_of":
        same = first.bare is last.bare and _QUESTIONS["class"](first)
        return same or lookup.derivation(last, first, loc) is not None
    manner, _, operation = (
        name.partition("_") if name.startswith(("nothrow_", "trivially_")) else ("", "", name)
    )
    if operation not in _OPERATIONS:
        raise scope.unit.unsupported(
            loc, f"the trait '{node.name}' is not supported", "use <type_traits>"
        )
    made = scope.unit.attempt(lambda: _OPERATIONS[operation](scope.unit.top, loc, types))
    if isinstance(made, SourceError):
        return False
    return (
        exception_specs.cannot_throw(made)
        if manner == "nothrow"
        else not manner or _is_trivial(made)
    )
