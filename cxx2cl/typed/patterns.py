"""Types and arguments that mention template parameters.

They serve deduction and comparison only. Nothing is substituted into them: an instantiation reads
the template's syntax again with the parameters bound.
"""

from __future__ import annotations

from cxx2cl.support.record import record
from cxx2cl.typed.entities import Entity, TemplateArgument
from cxx2cl.typed.types import (
    Array,
    FunctionType,
    MemberPointer,
    Pointer,
    Reference,
    Scalar,
    Type,
    new_type,
)


@record
class Placeholder(Type):
    """A template parameter. `kind` is type, value or template."""

    name: str
    index: int
    kind: str
    pack: bool


@record
class Applied(Type):
    """A class template with dependent arguments, packs flattened."""

    template: Entity | Placeholder
    args: tuple[TemplateArgument, ...]


@record
class Sized(Type):
    """An array with a dependent bound."""

    element: Type
    length: TemplateArgument


@record
class Lanes(Type):
    """A vector with a dependent element or width."""

    element: Type
    length: TemplateArgument


@record
class Unknown(Type):
    """A type or value that deduces nothing, such as `typename T::x` or `N + 1`."""

    key: object  # equal for equivalent spellings
    text: str


@record
class Expansion(Type):
    pattern: TemplateArgument


@record
class Undeduced(Type):
    """A class template's name, in a declaration that deduces its arguments."""

    template: Entity


def dependent(made: Type) -> Type:
    return new_type(made, builtin=False, dependent=True)


AUTO = Placeholder("auto", -1, "type", pack=False)
DECLTYPE_AUTO = Placeholder("decltype(auto)", -2, "type", pack=False)
dependent(AUTO)
dependent(DECLTYPE_AUTO)
# The type of a brace list or a set of overloads.
UNTYPED = new_type(Scalar("<untyped>", "void", "untyped", 1, signed=False, rank=0))


def is_dependent(argument: TemplateArgument) -> bool:
    if isinstance(argument, tuple):
        return any([is_dependent(item) for item in argument])  # noqa: C419  # no C recursion
    return isinstance(argument, Type) and argument.dependent


def flatten(args: tuple[TemplateArgument, ...]) -> tuple[TemplateArgument, ...]:
    return tuple([x for arg in args for x in (arg if isinstance(arg, tuple) else (arg,))])


def parts(t: Type) -> tuple[TemplateArgument, ...]:
    """What a dependent type is built from."""
    if isinstance(t, (Pointer, Reference)):
        return (t.target,)
    if isinstance(t, Array):
        return (t.element,)
    if isinstance(t, Applied):
        return (t.template, *t.args)
    if isinstance(t, (Sized, Lanes)):
        return (t.element, t.length)
    if isinstance(t, Expansion):
        return (t.pattern,)
    if isinstance(t, MemberPointer):
        return (t.owner, t.target)
    if isinstance(t, FunctionType):
        return (t.result, *t.params, *([t.noexcept] if isinstance(t.noexcept, Type) else []))
    return ()


def placeholders_in(argument: TemplateArgument) -> list[Placeholder]:
    """The parameters that matching `argument` could deduce."""
    if isinstance(argument, Placeholder):
        return [argument.bare]
    if isinstance(argument, tuple):
        return [p for item in argument for p in placeholders_in(item)]
    if isinstance(argument, Type) and argument.dependent:
        return placeholders_in(parts(argument))
    return []


def shape(argument: TemplateArgument) -> object:
    """A key that is equal for patterns that differ only in the names of their parameters."""
    if isinstance(argument, tuple):
        return tuple([shape(item) for item in argument])
    if not isinstance(argument, Type) or not argument.dependent:
        return argument
    t = argument
    own: object = None
    if isinstance(t, Placeholder):
        own = t.index
    elif isinstance(t, Unknown):
        own = t.key
    elif isinstance(t, Reference):
        own = t.rvalue
    elif isinstance(t, Array):
        own = t.length
    elif isinstance(t, FunctionType):
        own = (t.variadic, t.this_const, t.this_volatile, t.this_space, t.ref, t.noexcept is True)
    return (type(t), t.const, t.volatile, t.space, own, shape(parts(t)))
