"""C names for C++ entities. The emitter adds the details only as far as they tell two apart.

    geometry::Vec<float>::operator+=(float)

becomes

    geometry_Vec_operator_add_assign      with the details   float, float
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final

from cxx2cl.ir.types import Name
from cxx2cl.typed import describe
from cxx2cl.typed.entities import (
    Class,
    Entity,
    Enum,
    Enumerator,
    Function,
    Namespace,
    TemplateArgument,
    Value,
    Variable,
)

_LONGEST_DETAIL: Final = 48
_NO_EXTENT: Final = 2**64 - 1  # as in std::span, where nobody writes it
_ARITHMETIC: Final = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod",
    "&": "bit_and", "|": "bit_or", "^": "xor", "<<": "shl", ">>": "shr",
}  # fmt: skip
_OTHER: Final = {
    "==": "eq", "!=": "ne", "<": "lt", ">": "gt", "<=": "le", ">=": "ge", "=": "assign",
    "!": "not", "~": "bit_not", "&&": "and", "||": "or", "++": "increment", "--": "decrement",
    "[]": "index", "()": "call", "->": "arrow", "->*": "arrow_star", ",": "comma",
}  # fmt: skip
_UNARY: Final = {"+": "plus", "-": "neg", "*": "deref", "&": "address"}


def function_name(function: Function) -> Name:
    details = _arguments(function)
    parameters = "_".join(words(describe.type_name(t)) for t in function.type.params)
    details.append(parameters[:_LONGEST_DETAIL].rstrip("_"))
    if function.type.this_const:
        details.append("const")
    return Name(qualified(function), [d for d in details if d], describe.signature(function))


def type_name(decl: Class | Enum) -> Name:
    return Name(qualified(decl), _arguments(decl), describe.type_name(decl.type))


def enumerator_name(enumerator: Enumerator) -> Name:
    owner: Entity | None = enumerator.parent
    if not enumerator.parent.scoped:
        owner = enumerator.parent.parent
    prefix = "" if isinstance(owner, Function) else qualified(owner)
    base = f"{prefix}_{enumerator.name}" if prefix else enumerator.name
    return Name(base, _arguments(enumerator), describe.qualified_name(enumerator))


def constant_name(variable: Variable) -> str:
    return variable.name if isinstance(variable.parent, Function) else qualified(variable)


def qualified(entity: Entity | None) -> str:
    parts: list[str] = []
    while entity is not None:
        unnamed = isinstance(entity, Namespace) and not entity.name
        if not unnamed and not (parts and _is_lambda_body(entity)):
            parts.append(own_name(entity))
        entity = entity.parent
    return "_".join(reversed(parts))


def _is_lambda_body(entity: Entity) -> bool:
    closure = isinstance(entity.parent, Class) and entity.parent.closure
    return closure and entity.name == "operator()"


def own_name(entity: Entity) -> str:
    if _is_lambda_body(entity):
        return "call"
    if isinstance(entity, Function):
        if entity.kind == "destructor":
            return "destructor"
        if entity.kind == "constructor" and entity.parent is not None:
            return own_name(entity.parent)
        if re.match(r"operator\W", entity.name):
            return "operator_" + _operator(entity)
    if isinstance(entity, Class) and entity.closure:
        return entity.name or "lambda"
    return entity.name or "anonymous"


def _operator(function: Function) -> str:
    symbol = function.name.removeprefix("operator").strip()
    operands = len(function.params) + (function.this is not None)
    if operands == 1 and symbol in _UNARY:
        return _UNARY[symbol]
    if symbol in ("++", "--") and operands == 2:
        return "post_" + _OTHER[symbol]
    if symbol.endswith("=") and symbol[:-1] in _ARITHMETIC:
        return _ARITHMETIC[symbol[:-1]] + "_assign"
    return _ARITHMETIC.get(symbol) or _OTHER.get(symbol) or words(symbol)


def _arguments(entity: Entity | None) -> list[str]:
    """A detail for the template arguments of `entity` and of each thing around it."""
    details = []
    while entity is not None:
        if isinstance(entity, Class) and entity.args:
            known = entity.type.derived  # each of its methods asks
            if "detail" not in known:
                known["detail"] = _detail(entity.args)
            details.append(known["detail"])
        elif isinstance(entity, Function) and entity.args:
            details.append(_detail(entity.args))
        entity = entity.parent
    return [detail for detail in reversed(details) if detail]


def _detail(args: tuple[TemplateArgument, ...]) -> str:
    shown = [a for a in args if not (type(a) is Value and a.value == _NO_EXTENT)]
    text = "_".join([words(describe.argument_name(arg)) for arg in shown])
    return text[:_LONGEST_DETAIL].strip("_")


@lru_cache(maxsize=4096)
def words(text: str) -> str:
    """C++ text as part of an identifier: `const View<int>&` gives `const_View_int_ref`."""
    text = text[: 4 * _LONGEST_DETAIL]
    for symbol, word in (("&&", " rref "), ("&", " ref "), ("*", " ptr "), ("-", " neg")):
        text = text.replace(symbol, word)
    return "_".join(re.findall(r"[^\W_]+", text))
