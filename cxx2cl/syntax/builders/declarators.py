"""Builders of declarators and of function and template parameters."""

from __future__ import annotations

from cxx2cl.opencl.spaces import SPACES
from cxx2cl.preprocess.tokens import Token
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record, replace
from cxx2cl.syntax.builders import names
from cxx2cl.syntax.builders.state import Children, State
from cxx2cl.syntax.machine import Marker
from cxx2cl.syntax.nodes import (
    ArrayOp,
    Attribute,
    BoolLiteral,
    Declarator,
    Expr,
    FunctionOp,
    Name,
    NamePart,
    Param,
    PointerOp,
    ReferenceOp,
    TemplateParam,
    TypeId,
)
from cxx2cl.syntax.scopes import CONSTANT, LOCAL, TEMPLATE, TYPE
from cxx2cl.syntax.stream import STORED


@record
class Suffix:
    """`[n]` or `(parameters)`, with the attributes that follow it."""

    op: ArrayOp | FunctionOp
    attributes: list[Attribute]


def is_qualified(name: Name) -> bool:
    return name.rooted or len(name.parts) > 1


def attributes_of(marker: Marker | None) -> list[Attribute]:
    return marker.value if marker else []


def _unnamed(where: Location) -> Declarator:
    return Declarator(where, None, [], pack=False, attributes=[])


def _is_void(param: Param) -> bool:
    declarator = param.declarator
    return param.specifiers.words == ["void"] and not declarator.ops and not declarator.name


class Declarators:
    def __init__(self, state: State) -> None:
        self._state = state
        self._scopes = state.scopes

    def simple_declarator(self, children: Children) -> Declarator:
        word, marker = children
        name = Name(word, [NamePart(word, word.text)])
        return Declarator(word, name, [], pack=False, attributes=marker.value if marker else [])

    def compound_declarator(self, children: Children) -> Declarator:
        name, marker = children
        if is_qualified(name):
            self._scopes.borrow(self._scopes.resolve(name, -1).scope)
        return Declarator(
            name.parts[-1].loc, name, [], pack=False, attributes=attributes_of(marker)
        )

    def pack_declarator(self, children: Children) -> Declarator:
        declarator = self.simple_declarator(children[1:])
        declarator.pack = True
        return declarator

    def destructor_declarator(self, children: Children) -> Declarator:
        return Declarator(children[0].loc, names.one_part_name(children), [])

    def grouped_declarator(self, children: Children) -> Declarator:
        declarator: Declarator = children[1]
        declarator.attributes += attributes_of(children[3])
        return declarator

    def grouped_pack(self, children: Children) -> Declarator:
        declarator: Declarator = children[1]
        declarator.pack = True
        return declarator

    def first_suffix(self, children: Children) -> Declarator:
        suffix = children[0]
        return Declarator(
            suffix.op.loc, None, [suffix.op], pack=False, attributes=suffix.attributes
        )

    def add_suffix(self, children: Children) -> Declarator:
        declarator: Declarator = children[0]
        declarator.ops.insert(0, children[1].op)
        declarator.attributes += children[1].attributes
        return declarator

    def add_pointers(self, children: Children) -> Declarator:
        declarator: Declarator = children[1]
        declarator.ops[:0] = children[0].ops
        declarator.attributes[:0] = children[0].attributes
        return declarator

    def trailing_arrow(self, children: Children) -> Declarator:
        declarator: Declarator = children[0]
        function = declarator.ops[0] if declarator.ops else None
        if type(function) is not FunctionOp:
            raise SourceError(children[1], "only a parameter list can have '->' and a type")
        self._scopes.push(LOCAL)
        self._state.declare_parameters(function.params)
        return declarator

    def add_trailing_type(self, children: Children) -> Declarator:
        declarator: Declarator = children[0]
        children[0].ops[0].trailing = children[1]
        self._scopes.pop()
        return declarator

    def type_id(self, children: Children) -> TypeId:
        specifiers, declarator = children
        return TypeId(specifiers.loc, specifiers, declarator or _unnamed(specifiers.loc))

    # Pointers

    def pointer(self, children: Children) -> PointerOp | ReferenceOp:
        token = children[0]
        return PointerOp(token, []) if token.text == "*" else ReferenceOp(token, token.text == "&&")

    def member_pointer(self, children: Children) -> PointerOp:
        owner, star = children
        if not owner.parts:
            raise SourceError(star, "expected a name before '*'")
        return PointerOp(star, [], owner)

    def first_pointer(self, children: Children) -> Declarator:
        return Declarator(children[0].loc, None, children, pack=False, attributes=[])

    def next_pointer(self, children: Children) -> Declarator:
        declarator: Declarator = children[0]
        declarator.ops.append(children[1])
        return declarator

    def qualify_pointer(self, children: Children) -> Declarator:
        declarator: Declarator = children[0]
        item = children[1]
        if type(item) is Marker:
            declarator.attributes += [replace(written, of_type=True) for written in item.value]
        else:
            children[0].ops[-1].qualifiers.append(STORED.get(item.text, item.text))
        return declarator

    # Suffixes

    def array_suffix(self, children: Children) -> Suffix:
        bracket, qualifiers, size, _, marker = children
        for word in qualifiers or ():
            if STORED.get(word.text, word.text) in SPACES:
                self._state.error(
                    word, f"'{word.text}' cannot stand here", "put it before the type"
                )
        return Suffix(ArrayOp(bracket, size), attributes_of(marker))

    def function_suffix(self, children: Children) -> Suffix:
        paren, params, _, dots, _, qualifiers = children
        self._scopes.pop()
        if len(params) == 1 and _is_void(params[0]) and not dots:
            params = []
        return self._qualified(FunctionOp(paren, params, dots is not None, []), qualifiers)

    def empty_function_suffix(self, children: Children) -> Suffix:
        paren, dots, _, qualifiers = children
        return self._qualified(FunctionOp(paren, [], dots is not None, []), qualifiers)

    def bare_qualifiers(self, children: Children) -> Suffix:
        item = children[0][0]
        return self._qualified(FunctionOp(getattr(item, "loc", item), []), children[0])

    def _qualified(self, function: FunctionOp, qualifiers: Children | None) -> Suffix:
        suffix = Suffix(function, [])
        for item in qualifiers or ():
            if type(item) is Token:
                function.qualifiers.append(STORED.get(item.text, item.text))
            elif type(item) is Marker:
                suffix.attributes += item.value
            else:
                function.noexcept = item
        return suffix

    def noexcept_specifier(self, children: Children) -> Expr:
        condition: Expr = children[2] or BoolLiteral(children[0], value=True)
        return condition

    def throw_specifier(self, children: Children) -> Expr:
        if children[2]:
            self._state.error(children[0], "exceptions are not supported", "remove 'throw(...)'")
        return BoolLiteral(children[0], value=True)

    # Parameters

    def parameter(self, children: Children) -> Param:
        specifiers, declarator, _, default = children
        if declarator is None:
            declarator = _unnamed(specifiers.loc)
        elif declarator.name and is_qualified(declarator.name):
            self._scopes.give_back()
            self._state.error(declarator.name.loc, "a parameter's name cannot be qualified")
        return Param(specifiers.loc, specifiers, declarator, default)

    def unnamed_pack(self, children: Children) -> Param:
        specifiers, pointers, dots = children
        declarator = pointers or _unnamed(dots)
        declarator.pack = True
        return Param(specifiers.loc, specifiers, declarator)

    def first_parameter(self, children: Children) -> list[Param]:
        self._scopes.push(LOCAL)
        self._state.declare_parameters(children)
        return children

    def next_parameter(self, children: Children) -> list[Param]:
        self._state.declare_parameters(children[2:])
        return names.after_comma(children)

    def template_open(self, children: Children) -> Token:
        self._scopes.push(TEMPLATE)
        keyword: Token = children[0]
        return keyword

    def template_head(self, children: Children) -> tuple[Token, list[TemplateParam]]:
        return children[0], children[1] or []

    def type_parameter(self, children: Children) -> TemplateParam:
        keyword, dots, word, _, default = children
        if word:
            self._scopes.declare(self._scopes.current, word.text, TYPE)
        return TemplateParam(word or keyword, word and word.text, dots is not None, default)

    def template_template_parameter(self, children: Children) -> TemplateParam:
        self._scopes.pop()
        param = self.type_parameter(children[1:])
        param.params = children[0][1]
        return param

    def value_parameter(self, children: Children) -> TemplateParam:
        param: Param = children[0]
        declarator = param.declarator
        text = declarator.name.parts[-1].text if declarator.name else None
        if text:
            self._scopes.declare(self._scopes.current, text, CONSTANT)
        return TemplateParam(declarator.loc, text, declarator.pack, param.default, param)
