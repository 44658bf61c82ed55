"""Builders of declarations. They enter each declared name in the scopes."""

from __future__ import annotations

from cxx2cl.opencl.spaces import SPACES
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import tables
from cxx2cl.syntax.builders.declarators import attributes_of, is_qualified
from cxx2cl.syntax.builders.state import Children, Items, State
from cxx2cl.syntax.nodes import (
    AliasDecl,
    Attribute,
    Bindings,
    ClassSpec,
    Decl,
    Declarator,
    DeductionGuide,
    EnumSpec,
    FunctionDef,
    FunctionOp,
    InitDeclarator,
    Initializer,
    Instantiation,
    Name,
    NamePart,
    NamespaceAlias,
    PackExpansion,
    Paren,
    ReferenceOp,
    SimpleDecl,
    Specifiers,
    StaticAssert,
    TemplateDecl,
    Using,
    UsingNamespace,
)
from cxx2cl.syntax.scopes import (
    CLASS,
    CONSTANT,
    FUNCTION,
    NAMESPACE,
    TEMPLATE,
    TYPE,
    VARIABLE,
    Symbol,
)

_NAME_LIKE = frozenset({*SPACES, "kernel"})
_CONSTANT_WORDS = frozenset({"const", "constexpr", "constant"})


def _function_of(declarator: Declarator) -> FunctionOp | None:
    last = declarator.ops[-1] if declarator.ops else None
    return last if type(last) is FunctionOp else None


class Declarations:
    def __init__(self, state: State) -> None:
        self._state = state
        self._scopes = state.scopes

    def open_file(self, children: Children) -> Items:
        return Items(None, self._scopes.root, [])

    def translation_unit(self, children: Children) -> list[Decl]:
        file: Items = children[0]
        return file.items

    def empty_declaration(self, children: Children) -> None:
        if children[0] and children[0].words:
            self._state.error(children[1], "expected a type before ';'")
        elif children[0]:
            self._state.discard(children[0].attributes)

    # Variables, functions and typedefs

    def declaring(self, children: Children) -> SimpleDecl:
        """Add a declarator to its specifiers, or to the declaration that a comma continues."""
        before, declarator = children
        if type(before) is Specifiers:
            decl = SimpleDecl(before.loc, before, [InitDeclarator(declarator.loc, declarator)])
        else:
            decl, attributes = before
            declarator.attributes += attributes
            decl.declarators.append(InitDeclarator(declarator.loc, declarator))
        name = declarator.name
        if name and len(name.parts) == 1 and not name.rooted and name.parts[0].args is None:
            self._declare(name.parts[0].text, decl.specifiers, declarator)
        return decl

    def _declare(self, text: str, specifiers: Specifiers, declarator: Declarator) -> None:
        scopes, words = self._scopes, specifiers.words
        home = scopes.home
        if "typedef" in words:
            scopes.declare_alias(home, text, self._aliased(specifiers, declarator))
        elif "friend" in words or (home.kind == CLASS and not self._state.cxx):
            return
        elif _function_of(declarator):
            scopes.note_template(text, scopes.method_templates)
            scopes.declare(home, text, FUNCTION)
        elif scopes.current.kind == TEMPLATE:
            scopes.note_template(text, scopes.other_member_templates)
            scopes.declare(home, text, FUNCTION)
        else:
            scopes.declare(home, text, VARIABLE if _CONSTANT_WORDS.isdisjoint(words) else CONSTANT)

    def _aliased(self, specifiers: Specifiers, declarator: Declarator) -> Symbol:
        if declarator.ops:
            return Symbol(TYPE)
        symbol = self._state.named_type(specifiers)
        symbol.vector |= any(a.name.endswith("ext_vector_type") for a in declarator.attributes)
        return symbol

    def add_virtual_specifier(self, children: Children) -> SimpleDecl:
        decl: SimpleDecl = children[0]
        word = children[1]
        if function := _function_of(decl.declarators[-1].declarator):
            function.qualifiers.append(word.text)
        else:
            self._state.error(word, f"only a member function can be '{word.text}'")
        return decl

    def asm_label(self, children: Children) -> SimpleDecl:
        decl: SimpleDecl = children[0]
        label = Attribute(children[1], "asm", [children[3]])
        decl.declarators[-1].declarator.attributes += [label, *attributes_of(children[5])]
        return decl

    def declared(self, children: Children) -> SimpleDecl:
        decl: SimpleDecl = children[0]
        decl.declarators[-1].init = children[1]
        self._scopes.give_back()
        return decl

    def declared_comma(self, children: Children) -> tuple[SimpleDecl, list[Attribute]]:
        return children[0], attributes_of(children[2])

    def direct_initialized(self, children: Children) -> SimpleDecl:
        before, pointers, declarator, paren, args, _ = children
        if pointers:
            declarator.ops[:0] = pointers.ops
            declarator.attributes[:0] = pointers.attributes
        if self._scopes.home.kind == CLASS:
            self._state.error(
                args[0].loc,
                "expected a parameter",
                "to give a member a default value, use '=' or braces",
            )
        init = Initializer(paren, Paren(paren, args), equals=False)
        return self.declared([self.declaring([before, declarator]), init])

    def initializer(self, children: Children) -> Initializer:
        return Initializer(children[0], children[1], equals=True)

    def brace_initializer(self, children: Children) -> Initializer:
        return Initializer(children[0].loc, children[0], equals=False)

    def bit_field(self, children: Children) -> SimpleDecl:
        decl: SimpleDecl = children[0]
        _, colon, width, marker = children
        self._scopes.give_back()
        if self._scopes.current.kind != CLASS:
            self._state.error(colon, "expected ';' before ':'", "only a member can be a bit-field")
        decl.declarators[-1].bits = width
        decl.declarators[-1].declarator.attributes += attributes_of(marker)
        return decl

    def unnamed_bit_field(self, children: Children) -> SimpleDecl:
        before, colon, width = children
        decl = self.declaring([before, Declarator(colon, None, [])])
        return self.bit_field([decl, colon, width, None])

    def type_declaration(self, children: Children) -> Decl:
        """`struct A;`, `struct A {};`, `friend class A;` or an anonymous union."""
        specifiers: Specifiers = children[0]
        spec, scopes = specifiers.type, self._scopes
        if isinstance(spec, ClassSpec | EnumSpec) and self._state.cxx:
            if spec.name is None and type(spec) is ClassSpec:
                for text, symbol in self._state.defined[spec].names.items():
                    scopes.declare_alias(scopes.home, text, symbol)
            elif spec.name and "friend" not in specifiers.words and not is_qualified(spec.name):
                part = spec.name.parts[0]
                if part.args is None:
                    scopes.declare_class(part.text)
        last = specifiers.words[-1] if specifiers.words else ""
        if last in _NAME_LIKE and not isinstance(spec, ClassSpec | EnumSpec):
            message = f"'{last}' is a keyword, so it cannot be a name"
            self._state.error(children[1], message, "choose another name")
        return SimpleDecl(specifiers.loc, specifiers, [])

    def bindings(self, children: Children) -> Bindings:
        specifiers, pointers, bracket, words, _ = children
        reference = pointers.ops[0] if pointers else None
        if pointers and (len(pointers.ops) > 1 or type(reference) is not ReferenceOp):
            self._state.error(bracket, "expected a name before '['")
        specifiers.attributes += pointers.attributes if pointers else []
        for word in words:
            self._scopes.declare(self._scopes.home, word.text, VARIABLE)
        parts = [NamePart(word, word.text) for word in words]
        return Bindings(specifiers.loc, specifiers, reference, parts, None)

    def bindings_declaration(self, children: Children) -> Decl:
        decl: Bindings = children[0]
        init = children[1]
        decl.init = Initializer(init.loc, init, equals=False) if type(init) is Paren else init
        return decl

    # Functions

    def special_declarator(self, children: Children) -> SimpleDecl:
        modifiers, declarator, suffix = children
        declarator.ops.append(suffix.op)
        declarator.attributes += suffix.attributes
        specifiers = modifiers or Specifiers(declarator.name.loc, [], None, [])
        return SimpleDecl(specifiers.loc, specifiers, [InitDeclarator(declarator.loc, declarator)])

    def special_declaration(self, children: Children) -> Decl:
        decl, equals, value, _ = children
        self._check_type(decl)
        return self.declared([decl, value and Initializer(equals, value, equals=True)])

    def _check_type(self, decl: SimpleDecl) -> None:
        """Refuse a function without a return type, unless it is one that has none."""
        name = decl.declarators[0].declarator.name
        if decl.specifiers.type or name is None or _has_type_word(decl.specifiers):
            return
        part = name.parts[-1]
        if is_qualified(name) or part.type or part.text[0] == "~":
            return
        if part.text != self._scopes.home.name:
            self._state.error(
                part.loc,
                f"'{part.text}' has no return type",
                f"write one, or if '{part.text}' is a macro, define it before this line",
            )

    def deduction_guide(self, children: Children) -> Decl:
        decl, _, result, _ = children
        declarator = decl.declarators[0].declarator
        self._scopes.give_back()
        declarator.ops[0].trailing = result
        self._state.discard(decl.specifiers.attributes + declarator.attributes)
        explicit = "explicit" in decl.specifiers.words
        return DeductionGuide(decl.loc, declarator.name, declarator.ops[0], explicit)

    def function_definition(self, children: Children) -> Decl:
        decl, marker = children
        declarator = self._sole_function(decl)
        start, end = marker.value
        body = self._state.hold(start, end, decl.declarators[-1].declarator.ops[-1].params)
        self._scopes.give_back()
        return FunctionDef(decl.loc, decl.specifiers, declarator, body)

    def defaulted_function(self, children: Children) -> Decl:
        decl, _, keyword, _ = children
        declarator = self._sole_function(decl)
        if not _function_of(declarator):
            self._state.error(keyword, f"only a function can be '= {keyword.text}'")
        self._scopes.give_back()
        return FunctionDef(decl.loc, decl.specifiers, declarator, keyword.text)

    def _sole_function(self, decl: SimpleDecl) -> Declarator:
        declarator = decl.declarators[-1].declarator
        if len(decl.declarators) > 1:
            self._state.error(declarator.loc, "a function's definition must stand on its own")
        self._check_type(decl)
        return declarator

    # Templates

    def template_declaration(self, children: Children) -> Decl | None:
        (keyword, params), decl = children
        self._scopes.pop()
        if not isinstance(decl, _TEMPLATED):
            self._state.error(keyword, "expected a class, function, variable or alias template")
            return None
        return TemplateDecl(keyword, params, decl)

    def instantiation(self, children: Children) -> Decl | None:
        extern, keyword, decl = children
        if type(decl) is not SimpleDecl:
            self._state.error(keyword, "expected '<' after 'template'")
            return None
        return Instantiation(extern or keyword, decl, extern is not None)

    # Aliases

    def alias_declaration(self, children: Children) -> Decl:
        keyword, word, marker, _, target, _ = children
        scopes = self._scopes
        target.declarator.attributes += attributes_of(marker)
        scopes.note_template(word.text, scopes.other_member_templates)
        aliased = self._aliased(target.specifiers, target.declarator)
        scopes.declare_alias(scopes.home, word.text, aliased)
        return AliasDecl(keyword, word.text, target)

    def used_name(self, children: Children) -> Name | PackExpansion:
        typename, dots, scopes = children[0], children[2], self._scopes
        name: Name = children[1]
        if not is_qualified(name):
            raise SourceError(name.loc, "expected '=' or a qualified name after 'using'")
        text = name.parts[-1].text
        symbol = scopes.resolve(name)
        inherits_constructors = len(name.parts) > 1 and name.parts[-2].text == text
        if not (inherits_constructors and scopes.home.kind == CLASS):
            scopes.declare_alias(scopes.home, text, Symbol(TYPE) if typename else symbol)
        return PackExpansion(dots, name) if dots else name

    def using_declaration(self, children: Children) -> Decl:
        return Using(children[0], children[1])

    def using_directive(self, children: Children) -> Decl:
        keyword, _, target, _ = children
        if members := self._scopes.resolve_class(target).scope:
            self._scopes.home.links.setdefault(members, self._scopes.position)
        return UsingNamespace(keyword, target)

    def namespace_alias(self, children: Children) -> Decl:
        keyword, word, _, target, _ = children
        scopes = self._scopes
        scopes.declare(scopes.home, word.text, NAMESPACE, scopes.resolve_class(target).scope)
        return NamespaceAlias(keyword, word.text, target)

    def static_assertion(self, children: Children) -> Decl:
        return StaticAssert(children[0], children[2], children[4])


_TEMPLATED = (SimpleDecl, FunctionDef, AliasDecl, DeductionGuide, TemplateDecl)


def _has_type_word(specifiers: Specifiers) -> bool:
    terminals = tables.load().terminals
    return any(terminals.get(word) == "BUILTIN" for word in specifiers.words)
