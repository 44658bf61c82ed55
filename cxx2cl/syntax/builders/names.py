"""Lists, names, specifiers and attributes: the builders that need no scopes."""

from __future__ import annotations

from typing import Any

from cxx2cl.dialect import bare
from cxx2cl.dialect.words import TYPES
from cxx2cl.preprocess.tokens import Token
from cxx2cl.syntax.builders.state import Children
from cxx2cl.syntax.machine import Marker
from cxx2cl.syntax.nodes import (
    Attribute,
    ClassSpec,
    Construct,
    Declarator,
    Decltype,
    EnumSpec,
    Name,
    NamePart,
    PackExpansion,
    Paren,
    Specifiers,
    TemplateArg,
    TypeId,
)
from cxx2cl.syntax.stream import STORED

# Lists


def first(children: Children) -> Children:
    return children


def after_comma(children: Children) -> Children:
    items: Children = children[0]
    items.append(children[2])
    return items


def another(children: Children) -> Children:
    items: Children = children[0]
    items.append(children[1])
    return items


def enclosed(children: Children) -> Any:
    return children[1]


def enclosed_list(children: Children) -> Children:
    return children[1] or []


def nothing(children: Children) -> None:
    return None


def pack_expansion(children: Children) -> PackExpansion:
    pattern, dots = children
    return PackExpansion(dots, pattern)


# Names


def simple_name(children: Children) -> Name:
    token = children[0]
    return Name(token, [NamePart(token, token.text)])


def template_name(children: Children) -> Name:
    token, args = children
    return Name(token, [NamePart(token, token.text, args)])


def one_part_name(children: Children) -> Name:
    return Name(children[0].loc, children)


def qualified_name(children: Children) -> Name:
    name: Name = children[0]
    name.parts.append(children[-1])
    return name


def root_scope(children: Children) -> Name:
    return Name(children[0], [], rooted=True)


def decltype_name(children: Children) -> Name:
    decltype: Decltype = children[0]
    named = plain_type(Specifiers(decltype.loc, [], decltype, []))
    return Name(decltype.loc, [NamePart(decltype.loc, "", None, named)])


def name_part(children: Children) -> NamePart:
    return NamePart(children[0], children[0].text, children[1])


def destructor_part(children: Children) -> NamePart:
    tilde, token, args = children
    return NamePart(tilde, "~" + token.text, args)


def operator_part(children: Children) -> NamePart:
    keyword, operator, args = children
    return NamePart(keyword, "operator" + operator, args)


def overloadable(children: Children) -> str:
    text = "".join([token.text for token in children if token])
    return " " + text if text[0].isalpha() else text


def conversion_part(children: Children) -> NamePart:
    keyword, specifiers, pointers = children
    target = TypeId(specifiers.loc, specifiers, pointers) if pointers else plain_type(specifiers)
    return NamePart(keyword, "operator", None, target)


# Specifiers


def plain_type(specifiers: Specifiers) -> TypeId:
    return TypeId(
        specifiers.loc, specifiers, Declarator(specifiers.loc, None, [], pack=False, attributes=[])
    )


def as_name(argument: TemplateArg) -> TemplateArg:
    """Undo the reading of a word as a type, where it names something else."""
    if type(argument) is TypeId and not argument.declarator.ops:
        named = argument.specifiers.type
        if type(named) is Name and not argument.specifiers.words:
            return named
    return argument


def first_specifier(children: Children) -> Specifiers:
    item = children[0]
    if type(item) is Marker:
        return Specifiers(item.loc, [], None, item.value)
    return Specifiers(item, [STORED.get(item.text, item.text)], None, [])


def add_specifier(children: Children) -> Specifiers:
    specifiers: Specifiers = children[0]
    item = children[1]
    if type(item) is not Marker:
        specifiers.words.append(STORED.get(item.text, item.text))
        return specifiers
    spec = specifiers.type
    typed = spec is not None or not TYPES.isdisjoint(specifiers.words)
    for written in item.value:
        if item.after_brace and isinstance(spec, ClassSpec | EnumSpec) and not written.standard:
            spec.attributes.append(written)
        else:
            written.of_type = typed and written.standard
            specifiers.attributes.append(written)
    return specifiers


def first_type(children: Children) -> Specifiers:
    return Specifiers(children[0].loc, [], children[0], [])


def add_type(children: Children) -> Specifiers:
    specifiers: Specifiers = children[0]
    specifiers.type = children[1]
    return specifiers


def decltype_specifier(children: Children) -> Decltype:
    keyword, _, operand, _ = children
    return Decltype(keyword, None if type(operand) is Token else operand)


def typeof_specifier(children: Children) -> Decltype:
    keyword, paren, operand, _ = children
    if type(operand) is TypeId:
        operand = Construct(operand.loc, operand, Paren(paren, []))
    return Decltype(keyword, operand, typeof=True)


# Attributes


def attribute(children: Children) -> Attribute:
    scope, _, word, args, _ = children
    name = bare(word.text)
    if name in ("mangled_name", "mode"):
        args = [as_name(arg) for arg in args or ()]
    return Attribute(scope or word, f"{bare(scope.text)}::{name}" if scope else name, args or [])


def gnu_attributes(children: Children) -> list[Attribute]:
    return [item for item in children[3] if item]


def standard_attributes(children: Children) -> list[Attribute]:
    scope, found = children[3], [item for item in children[5] if item]
    for item in found:
        item.standard = True
        if scope:
            item.name = f"{bare(scope.text)}::{item.name}"
    return found


def alignment_attribute(children: Children) -> list[Attribute]:
    return [Attribute(children[0], "alignas", children[2], standard=True)]
