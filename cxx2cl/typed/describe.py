"""Types and entities as C++ text, for messages and names."""

from __future__ import annotations

from cxx2cl.typed import patterns
from cxx2cl.typed.entities import Class, Entity, Function, TemplateArgument, Value, Variable
from cxx2cl.typed.types import (
    BOOL,
    Array,
    ClassType,
    EnumType,
    FunctionType,
    MemberPointer,
    Opaque,
    Pointer,
    Reference,
    Scalar,
    Type,
    Vector,
)

# Runaway templates make names of any length, so deep arguments are left out.
DEPTH = 6
_NAMED = frozenset({Scalar, Vector, Opaque, ClassType, EnumType})


def type_name(t: Type, declarator: str = "", depth: int = DEPTH) -> str:
    if t is t.bare and type(t) in _NAMED:
        return _simple(t, depth) + declarator
    if isinstance(t, (Pointer, Reference, MemberPointer)):
        if isinstance(t, MemberPointer):
            mark = f" {type_name(t.owner, '', depth)}::*"
        else:
            mark = "*" if isinstance(t, Pointer) else "&&" if t.rvalue else "&"
        inner = mark + "".join([f" {word}" for word in _qualifiers(t)]) + declarator
        if isinstance(t.target, (Array, FunctionType, patterns.Sized)):
            inner = f" ({inner.strip()})"
        return type_name(t.target, inner, depth)
    if isinstance(t, Array):
        return type_name(t.element, f"{declarator}[{'' if t.length is None else t.length}]", depth)
    if isinstance(t, patterns.Sized):
        return type_name(t.element, f"{declarator}[{argument_name(t.length)}]", depth)
    if isinstance(t, FunctionType):
        return type_name(t.result, declarator + parameters(t, depth), depth)
    return " ".join([*_qualifiers(t), _simple(t, depth)]) + declarator


def _qualifiers(t: Type) -> list[str]:
    words = [f"__{t.space}" if t.space else "", "const" * t.const, "volatile" * t.volatile]
    return [word for word in words if word]


def _simple(t: Type, depth: int) -> str:
    if isinstance(t, Scalar):
        return t.name
    if isinstance(t, Vector):
        return f"{t.element.c_name}{t.lanes}"
    if isinstance(t, Opaque):
        return f"{t.access} {t.name}" if t.access else t.name
    if isinstance(t, (ClassType, EnumType)):
        return qualified_name(t.decl, depth)
    if isinstance(t, patterns.Applied):
        return t.template.name + arguments(t.args, depth)
    if isinstance(t, patterns.Expansion):
        return argument_name(t.pattern, depth) + "..."
    if isinstance(t, patterns.Lanes):
        return f"(vector of {argument_name(t.length)} {type_name(t.element)})"
    if isinstance(t, patterns.Unknown):
        return t.text
    if isinstance(t, patterns.Undeduced):
        return t.template.name
    assert isinstance(t, patterns.Placeholder)
    return t.name


def parameters(t: FunctionType, depth: int = DEPTH) -> str:
    listed = [type_name(p, "", depth) for p in t.params] + ["..."] * t.variadic
    after = ["const" * t.this_const, f"__{t.this_space}" if t.this_space else "", t.ref]
    after += ["noexcept"] * bool(t.noexcept)
    return f"({', '.join(listed)})" + "".join([f" {word}" for word in after if word])


def argument_name(argument: TemplateArgument, depth: int = DEPTH) -> str:
    if isinstance(argument, Type):
        return type_name(argument, "", depth)
    if isinstance(argument, tuple):
        return ", ".join([argument_name(item, depth) for item in argument])
    if isinstance(argument, Entity):
        return qualified_name(argument, depth)
    return _value(argument, depth)


def _value(argument: Value, depth: int) -> str:
    value = argument.value
    if value is None:
        return "nullptr"
    if isinstance(value, Entity):
        return qualified_name(value, depth)
    if argument.type is BOOL:
        return "true" if value else "false"
    if isinstance(argument.type, EnumType):
        for enumerator in argument.type.decl.enumerators:
            if enumerator.value == value:
                return enumerator.name
    return str(value)


def arguments(args: tuple[TemplateArgument, ...] | None, depth: int = DEPTH) -> str:
    if args is None:
        return ""
    if depth <= 0:
        return "<...>"
    return f"<{', '.join([argument_name(a, depth - 1) for a in patterns.flatten(args)])}>"


def qualified_name(entity: Entity, depth: int = DEPTH) -> str:
    name = entity.name or "(unnamed)"
    if isinstance(entity, Class) and entity.closure:
        return f"(lambda at line {entity.loc.site.line})"
    if isinstance(entity, Class) and entity.args:
        name += arguments(patterns.flatten(entity.args)[: -entity.state.defaulted or None], depth)
    elif isinstance(entity, (Function, Variable)):
        name += arguments(entity.args, depth)
    parent = entity.parent
    while parent and not parent.name:
        parent = parent.parent
    if parent is None or isinstance(parent, Function):
        return name
    return f"{qualified_name(parent, depth)}::{name}"


def signature(function: Function) -> str:
    """As in `View<float>::at(int) const`."""
    return qualified_name(function) + parameters(function.type)


def template_signature(name: str, pattern: FunctionType) -> str:
    return name + parameters(pattern)


def quoted(t: Type) -> str:
    return f"'{type_name(t)}'"
