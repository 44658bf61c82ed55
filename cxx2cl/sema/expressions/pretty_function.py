"""`__PRETTY_FUNCTION__`, in the form of g++, from which libraries read the names of types.

template <class T> struct Box { template <int N> static unsigned at(const T&); };

static unsigned int Box<T>::at(const short int&) [with int N = 2; T = short int]
"""

from __future__ import annotations

import re
from functools import partial

from cxx2cl.sema.state import Clause
from cxx2cl.sema.templates import arguments, instantiate
from cxx2cl.typed.describe import argument_name, parameters, qualified_name, type_name
from cxx2cl.typed.entities import Class, Entity, Function, TemplateArgument
from cxx2cl.typed.types import Type

_DEPTH = 32  # a library may tell types apart by these names, so little is left out
_SCALARS = {
    "uchar": "unsigned char",
    "short": "short int",
    "ushort": "short unsigned int",
    "uint": "unsigned int",
    "long": "long int",
    "ulong": "long unsigned int",
    "long long": "long long int",
    "unsigned long long": "long long unsigned int",
    "long double": "long double",
}
_SCALAR = rf"\b(?:{'|'.join(sorted(_SCALARS, key=len, reverse=True))})\b"


def spelling(function: Function) -> str:
    template = function.state.template
    t = instantiate.pattern_of(template).type if template else function.type
    words = ["static"] * (isinstance(function.parent, Class) and function.this is None)
    words += ["constexpr"] * function.constexpr
    words += [type_name(t.result, "", _DEPTH)] * (function.kind == "function")
    words.append(_qualifier(function.parent) + function.name + parameters(t, _DEPTH))
    bound = _bound(template.defined or template.declared, function.args or ()) if template else []
    for cls in arguments.levels(function):
        if cls.state.template:
            bound += _bound(
                cls.state.template.defined or cls.state.template.declared, cls.args or ()
            )
    words += [f"[with {'; '.join(bound)}]"] * bool(bound)
    text = re.sub(_SCALAR, lambda found: _SCALARS[found[0]], " ".join(words))
    return re.sub(r"(?<!operator)>(?=>)", "> ", text)


def _qualifier(entity: Entity | None) -> str:
    if entity is None or isinstance(entity, Function):
        return ""
    name = qualified_name(entity, _DEPTH)
    if isinstance(entity, Class) and (template := entity.state.template) and entity.state.bound:
        params = (template.defined or template.declared).params
        names = [f"{param.name or '<anonymous>'}{' ...' * param.pack}" for param in params]
        name = f"{_qualifier(entity.parent)}{entity.name}<{', '.join(names)}>"
    return f"{name}::"


def _bound(clause: Clause, args: tuple[TemplateArgument, ...]) -> list[str]:
    """As in `T = float` and `int ...Ns = {1, 2}`."""
    scope, shown = arguments.bind_clause(clause, args), []
    for param, argument in zip(clause.params, args, strict=False):
        name, value = param.name or "<anonymous>", argument_name(argument, _DEPTH)
        if param.value:
            t = scope.unit.attempt(partial(arguments.value_type, scope, param))
            name = f"{type_name(t) if isinstance(t, Type) else 'auto'} {'...' * param.pack}{name}"
        shown.append(f"{name} = {{{value}}}" if param.pack else f"{name} = {value}")
    return shown
