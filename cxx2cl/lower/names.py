"""C names for C++ entities. The emitter adds the details only as far as they tell two apart.

    geometry::Vec<float>::operator+=(float)

becomes

    geometry_Vec_operator_add_assign      with the details   float, float

A type of the standard library has its arguments from the start, as in `std_optional_float`, and
the emitter takes `std_` off if that name is free. No name says where in a file something stands.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final

from cxx2cl.ir.nodes import FORWARDED, NAMELESS
from cxx2cl.ir.types import Name
from cxx2cl.opencl.reserved import is_reserved_local
from cxx2cl.typed import describe
from cxx2cl.typed import types as st
from cxx2cl.typed.entities import (
    Base,
    Class,
    Entity,
    Enum,
    Enumerator,
    Field,
    Function,
    Namespace,
    TemplateArgument,
    Value,
    Variable,
)
from cxx2cl.typed.patterns import flatten

_LONGEST_DETAIL: Final = 48
_LONGEST_TYPE: Final = 40  # with its arguments; a longer one goes without them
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
    if _is_standard(function):
        details += map(_argument, function.type.params)
    else:
        details.append(_detail(function.type.params))
    if function.type.this_const:
        details.append("const")
    details = [detail for detail in details if detail]
    return Name(qualified(function), details, describe.signature(function), _word(function))


def type_name(decl: Class | Enum) -> Name:
    base, details = qualified(decl), _arguments(decl)
    if _is_standard(decl) and not isinstance(decl.parent, Function):
        whole = _argument(decl.type)
        if f"std_{whole}" != base:  # what it leaves out may still tell two apart
            details = [detail for detail in details if f"_{detail}_" not in f"_{whole}_"]
        base = f"std_{whole}"
    return Name(base, details, describe.type_name(decl.type), noun(decl))


def field_name(field: Field) -> str:
    """An anonymous union is read as `node.as.leaf`, and an anonymous struct as `v.parts.x`."""
    owner = field.parent
    if not field.name:
        inner = st.class_of(field.type)
        return "as" if inner and inner.key == "union" else "parts"
    if not _is_standard(owner):
        return field.name
    if owner.name == "__alternatives" and field.name == "first":
        held = st.class_of(field.type)
        return noun(held) if held else f"{_argument(field.type.bare)}_value"
    return field.name.strip("_") + _element_index(owner)


def base_name(base: Base) -> str:
    """Of one base among several."""
    index = _element_index(base.decl)
    return f"element{index}" if index else f"base_{own_name(base.decl)}"


def _element_index(decl: Class) -> str:
    """A tuple has a base for each element."""
    indexed = decl.name == "__element" and _is_standard(decl)
    return _argument(decl.args[0]) if indexed and decl.args else ""


def variable_name(variable: Variable) -> str:
    if variable.loc.file.system and re.fullmatch(r"(args|values)\d+", variable.name):
        return FORWARDED
    if not variable.name and isinstance(variable.parent, Function) and variable.parent.kernel:
        return "unused"
    return variable.name or NAMELESS


def noun(decl: Class | Enum) -> str:
    """What to call an object of this type."""
    name = (
        "lambda" if isinstance(decl, Class) and decl.closure and not decl.name else own_name(decl)
    )
    name = name.removesuffix("_t") or name
    name = name.lower() if name.isupper() else name[0].lower() + name[1:]
    return f"{name}_value" if is_reserved_local(name) else name


def _word(function: Function) -> str:
    """What a call does, for the names of the variables that come of it."""
    owner = function.parent
    if isinstance(owner, Class) and (function.kind != "function" or function.name == "operator()"):
        return noun(owner).removesuffix("_value")
    if re.match(r"operator\W", function.name):
        return _operator(function).removesuffix("_assign")
    return own_name(function)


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


def _is_standard(entity: Entity) -> bool:
    """Whether it is in `std`, and not a specialisation of the user's."""
    if not entity.loc.file.system:
        return False
    while entity.parent is not None:
        entity = entity.parent
    return entity.name == "std"


def own_name(entity: Entity) -> str:
    if _is_lambda_body(entity):
        return "call"
    if isinstance(entity, Function):
        standard_member = isinstance(entity.parent, Class) and _is_standard(entity)
        if entity.kind == "destructor":
            return "destructor"
        if entity.kind == "constructor" and entity.parent is not None:
            return "init" if standard_member else own_name(entity.parent)
        if re.match(r"operator\W", entity.name):
            return "operator_" * (not standard_member) + _operator(entity)
    if not entity.name:
        return _stand_in(entity)
    if entity.loc.file.system and entity.name.startswith("__"):
        return entity.name.removeprefix("__builtin").removeprefix("__cxx2cl").strip("_")
    return "string_view" if entity.name == "basic_string_view" else entity.name


def _stand_in(entity: Entity) -> str:
    """The name of a type that has none."""
    if isinstance(entity, Enum):
        return "_".join([*(e.name for e in entity.enumerators[:1]), "enum"])
    assert isinstance(entity, Class)
    if entity.closure:
        return "lambda" if entity.ordinal == 1 else f"lambda_{entity.ordinal}"
    if not isinstance(entity.parent, Class):
        return "record"
    holders = (f.name for f in entity.parent.fields if st.innermost(f.type).bare is entity.type)
    return next(holders, "") or entity.key


def _operator(function: Function) -> str:
    symbol = function.name.removeprefix("operator").strip()
    operands = len(function.params) + (function.this is not None)
    if operands == 1 and symbol in _UNARY:
        return _UNARY[symbol]
    if symbol in ("++", "--") and operands == 2:
        return "post_" + _OTHER[symbol]
    if symbol.endswith("=") and symbol[:-1] in _ARITHMETIC:
        return _ARITHMETIC[symbol[:-1]] + "_assign"
    return _ARITHMETIC.get(symbol) or _OTHER.get(symbol) or _conversion(function, symbol)


def _conversion(function: Function, symbol: str) -> str:
    return _argument(function.type.result) if function.kind == "conversion" else words(symbol)


def _arguments(entity: Entity | None) -> list[str]:
    """A detail for the template arguments of `entity` and of each thing around it.

    The library's get one each, so that all those that rivals share are left out.
    """
    details: list[str] = []
    standard = entity is not None and _is_standard(entity)
    while entity is not None:
        if isinstance(entity, Class | Function) and entity.args:
            shown = _shown(entity.args)
            details[:0] = map(_argument, shown) if standard else [_detail(shown)]
        entity = entity.parent
    return [detail for detail in details if detail]


def _shown(args: tuple[TemplateArgument, ...]) -> list[TemplateArgument]:
    return [a for a in flatten(args) if not (type(a) is Value and a.value == _NO_EXTENT)]


def _detail(args: Sequence[TemplateArgument]) -> str:
    """The first argument, and as many more as fit whole."""
    text = ""
    for word in map(_argument, args):
        if text and len(text) + len(word) >= _LONGEST_DETAIL:
            break
        text = f"{text}_{word}" if text else word
    return text


def _argument(arg: TemplateArgument) -> str:
    """As part of an identifier: `const View<int>&` gives `const_View_int_ref`."""
    if isinstance(arg, st.Type):
        known: dict[object, str] = arg.derived
        if "words" not in known:
            known["words"] = _type(arg)
        return known["words"]
    entity = arg.value if type(arg) is Value else arg
    return _entity(entity) if isinstance(entity, Entity) else words(describe.argument_name(arg))


def type_words(t: st.Type) -> str:
    return _argument(t)


def _type(t: st.Type) -> str:
    if isinstance(t, st.Array):
        parts = [_argument(t.element), str(t.length or "")]
    elif isinstance(t, st.FunctionType):
        parts = [_argument(t.result), _detail(t.params)]
    elif isinstance(t, st.Reference):
        parts = [_argument(t.target), "rref" if t.rvalue else "ref"]
    elif isinstance(t, st.Pointer):
        parts = [_argument(t.target), "ptr", *_qualifiers(t)]
    elif isinstance(t, st.MemberPointer):
        parts = [_argument(t.target), _argument(t.owner), "ptr"]
    elif isinstance(t, st.ClassType | st.EnumType):
        parts = [*_qualifiers(t), _entity(t.decl)]
    else:
        return words(describe.type_name(t))
    text = "_".join(filter(None, parts))
    return text if len(text) <= 2 * _LONGEST_DETAIL else parts[0]


def _qualifiers(t: st.Type) -> list[str]:
    return [t.space or "", "const" * t.const, "volatile" * t.volatile]


def _entity(entity: Entity) -> str:
    """With its scopes and arguments, while that stays short."""
    name, around = words(own_name(entity)), entity.parent
    while isinstance(around, Namespace) and not around.name:
        around = around.parent
    if isinstance(entity, Class) and entity.closure:
        if entity.name or not isinstance(around, Function):
            return name
        return f"{words(_word(around))}_{name}"
    if isinstance(around, Class):
        name = f"{_argument(around.type)}_{name}"
    elif around is not None and not isinstance(around, Function) and not _is_standard(around):
        name = f"{_entity(around)}_{name}"
    if not isinstance(entity, Class) or not entity.args or name == "string_view":
        return name
    shown = _shown(flatten(entity.args)[: -entity.state.defaulted or None])
    if entity.name.startswith("__") and _is_standard(entity):
        shown = [arg for arg in shown if not _is_machinery(arg)]
    whole = "_".join([name, *map(_argument, shown)])
    return whole if len(whole) <= _LONGEST_TYPE else name


def _is_machinery(arg: TemplateArgument) -> bool:
    """Whether the library passes `arg` only to choose among its own definitions."""
    if type(arg) is Value:
        return arg.type is st.BOOL
    return type(arg) is st.ClassType and arg.decl.name == "integer_sequence"


@lru_cache(maxsize=4096)
def words(text: str) -> str:
    """C++ text as part of an identifier: `-1` gives `neg1`."""
    for symbol, word in (("&&", " rref "), ("&", " ref "), ("*", " ptr "), ("-", " neg")):
        text = text.replace(symbol, word)
    return "_".join(re.findall(r"[^\W_]+", text))
