"""Builders of classes, enumerations and namespaces: the things that have members."""

from __future__ import annotations

from cxx2cl.syntax.builders import names
from cxx2cl.syntax.builders.declarators import attributes_of, is_qualified
from cxx2cl.syntax.builders.state import Children, Items, State
from cxx2cl.syntax.nodes import (
    Access,
    BaseSpec,
    ClassSpec,
    Decl,
    Enumerator,
    EnumSpec,
    Linkage,
    Name,
    Namespace,
    SimpleDecl,
    Specifiers,
)
from cxx2cl.syntax.scopes import CLASS, CONSTANT, DEPENDENT, NAMESPACE, TEMPLATE, TYPE, Scope


class Classes:
    def __init__(self, state: State) -> None:
        self._state = state
        self._scopes = state.scopes

    def _scope_of(self, name: Name | None) -> Scope:
        """The scope that stands for the class or enumeration which is being defined."""
        scopes = self._scopes
        found = None
        if name and self._state.cxx:
            if is_qualified(name) or name.parts[0].args is not None:
                found = scopes.resolve_class(name).scope
            else:
                found = scopes.declare_class(name.parts[0].text)
        return found or Scope(CLASS, scopes.home, scopes.home)

    # Classes

    def class_head(self, children: Children) -> ClassSpec:
        key, marker, name, final = children
        return ClassSpec(key, key.text, name, [], None, attributes_of(marker), final is not None)

    def unnamed_class(self, children: Children) -> ClassSpec:
        return self.class_head([*children, None, None])

    def derived_class(self, children: Children) -> ClassSpec:
        spec: ClassSpec = children[0]
        self._scope_of(spec.name)  # its bases can mention it
        return spec

    def base(self, children: Children) -> BaseSpec:
        before, access, after, name, dots = children
        level = access.text if access else None
        return BaseSpec(name.loc, name, level, bool(before or after), dots is not None)

    def open_derived_class(self, children: Children) -> Items:
        spec, spec.bases, brace = children
        return self.open_class([spec, brace])

    def open_class(self, children: Children) -> Items:
        spec: ClassSpec = children[0]
        scopes, outer = self._scopes, self._scopes.current
        self._state.defined[spec] = family = self._scope_of(spec.name)
        templated = self._inside_template()
        if spec.name and is_qualified(spec.name):
            scopes.borrow(family.parent)
        scope = Scope(CLASS, scopes.current, outer)
        for base in spec.bases:
            if members := scopes.resolve_class(base.name).scope:
                dependent = templated and any(part.args for part in base.name.parts)
                scope.links[members] = DEPENDENT if dependent else 0
        if spec.name and self._state.cxx:
            scope.name = spec.name.parts[-1].text
            scopes.declare(scope, scope.name, TYPE, scope)
        scopes.current = scope
        return Items(children[1], scope, [], spec)

    def _inside_template(self) -> bool:
        scope: Scope | None = self._scopes.current
        while scope and not (scope.kind == TEMPLATE and scope.names):
            scope = scope.parent
        return scope is not None

    def class_definition(self, children: Children) -> ClassSpec:
        body: Items = children[0]
        spec: ClassSpec = body.head
        spec.members, spec.pack = body.items, self._state.packing.get(children[1])
        self._scopes.pop()
        self._scopes.merge(self._state.defined[spec], body.scope)
        return spec

    def access_label(self, children: Children) -> Decl:
        return Access(children[0], children[0].text)

    # Enumerations

    def enum_head(self, children: Children) -> EnumSpec:
        keyword, key, marker, name = children
        return EnumSpec(keyword, name, key is not None, None, None, attributes_of(marker))

    def unnamed_enum(self, children: Children) -> EnumSpec:
        return self.enum_head([children[0], None, children[1], None])

    def enum_open(self, children: Children) -> EnumSpec:
        spec: EnumSpec = children[0]
        if children[2]:
            spec.underlying = names.plain_type(children[2])
        self._state.defined[spec] = self._scope_of(spec.name)
        self._scopes.push(CLASS)
        return spec

    def enumerator(self, children: Children) -> Enumerator:
        word, _, value = children
        self._scopes.declare(self._scopes.current, word.text, CONSTANT)
        return Enumerator(word, word.text, value)

    def enum_definition(self, children: Children) -> EnumSpec:
        spec: EnumSpec = children[0]
        spec.enumerators = children[1] or []
        scopes, inside = self._scopes, self._scopes.current
        scopes.pop()
        scopes.merge(self._state.defined[spec], inside)
        if not spec.scoped:
            for text in inside.names:
                scopes.declare(scopes.home, text, CONSTANT)
        return spec

    def opaque_enum(self, children: Children) -> Decl:
        spec: EnumSpec = children[0]
        spec.underlying = names.plain_type(children[2])
        self._scope_of(spec.name)
        return SimpleDecl(spec.loc, Specifiers(spec.loc, [], spec, []), [])

    # Namespaces

    def open_namespace(self, children: Children) -> Items:
        inline, keyword, name, brace = children
        scopes, outer = self._scopes, self._scopes.current
        if scopes.home.kind != NAMESPACE:
            self._state.error(keyword, "a namespace can only be declared in another namespace")
        elif name and (name.rooted or any(part.args is not None for part in name.parts)):
            self._state.error(name.loc, "expected a plain name for the namespace")
        path = [part.text for part in name.parts] if name else [""]
        for text in path:
            around = scopes.current
            known = around.names.get(text)
            if known and known.kind == NAMESPACE and known.scope:
                scopes.current = known.scope
            else:
                scopes.declare(around, text, NAMESPACE, scopes.push(NAMESPACE))
        if inline or not name:
            around.links.setdefault(scopes.current, scopes.position)
        return Items(brace, scopes.current, [], (inline or keyword, path, outer))

    def namespace_definition(self, children: Children) -> Decl:
        start, path, self._scopes.current = children[0].head
        result = Namespace(start, path[-1] or None, start.type == "inline", children[0].items)
        for text in reversed(path[:-1]):
            result = Namespace(start, text, inline=False, body=[result])
        return result

    def open_linkage(self, children: Children) -> Items:
        return Items(children[2], self._scopes.current, [], children[1])

    def linkage_block(self, children: Children) -> Decl:
        language = children[0].head
        return Linkage(language, language.text, children[0].items)

    def linkage_declaration(self, children: Children) -> Decl:
        _, language, decl = children
        return Linkage(language, language.text, [decl] if decl else [])
