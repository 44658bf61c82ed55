"""Declarations of every kind, each sent to the module that knows it: [dcl.dcl]."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cxx2cl.sema import constants, faults
from cxx2cl.sema.declarations import (
    attributes,
    classes,
    declarators,
    fitness,
    functions,
    late_members,
    pragmas,
    variables,
)
from cxx2cl.sema.expressions import expressions, literals
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import dependence, lookup, names
from cxx2cl.sema.state import Scope
from cxx2cl.sema.templates import deduce, instantiate, packs, templates
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Alias, Class, Enum, Namespace
from cxx2cl.typed.types import ClassType, EnumType, FunctionType, Type

Statements = list[tree.Stmt]

_ENCLOSING = (nodes.Namespace, nodes.Linkage, nodes.Pragma)


def declare_all(scope: Scope, decls: list[nodes.Decl]) -> None:
    unit = scope.unit
    for node in decls:
        on_use = node.loc.site.file.on_use and type(node) not in _ENCLOSING
        privileged = scope.kind == "namespace" and _has_rights(scope, node)
        declared = False
        with unit.hold(on_use) as errors, unit.entering(privileged=privileged):
            declare(scope, node)
            declared = True
        if errors:
            faults.keep(scope, node, errors)
        if not declared:
            poison(scope, node)


def _has_rights(scope: Scope, node: nodes.Decl) -> bool:
    """A member or friend may name private types from the first word of its declaration on."""
    return isinstance(node, nodes.Instantiation) or any(
        len(name.parts) > 1 or name.parts[0].text in scope.unit.friend_names
        for name in names_declared(node)
    )


def names_declared(node: nodes.Stmt) -> list[nodes.Name]:
    while isinstance(node, nodes.TemplateDecl):
        node = node.decl
    found: list[nodes.Name | None] = []
    if isinstance(node, nodes.SimpleDecl):
        found = [item.declarator.name for item in node.declarators]
        if not found and isinstance(node.specifiers.type, (nodes.ClassSpec, nodes.EnumSpec)):
            found = [node.specifiers.type.name]
    elif isinstance(node, nodes.FunctionDef):
        found = [node.declarator.name]
    elif isinstance(node, nodes.AliasDecl):
        found = [nodes.Name(node.loc, [nodes.NamePart(node.loc, node.name)])]
    elif isinstance(node, nodes.Bindings):
        found = [nodes.Name(part.loc, [part]) for part in node.names]
    return [name for name in found if name]


def all_names(node: nodes.Decl) -> list[nodes.Name]:
    """Those of `names_declared`, and the others that a declaration adds to its scope."""
    texts: list[str] = []
    if isinstance(node, nodes.Using):
        used = [n.pattern if isinstance(n, nodes.PackExpansion) else n for n in node.names]
        texts = [name.parts[-1].text for name in used if isinstance(name, nodes.Name)]
    elif isinstance(node, nodes.Unread):
        texts = node.names
    elif isinstance(node, nodes.NamespaceAlias):
        texts = [node.name]
    elif isinstance(node, nodes.SimpleDecl) and isinstance(
        spec := node.specifiers.type, nodes.EnumSpec
    ):
        texts = [spec.name.parts[-1].text] if spec.name and spec.enumerators else []
        texts += [] if spec.scoped else [item.name for item in spec.enumerators or ()]
    others = [nodes.Name(node.loc, [nodes.NamePart(node.loc, text)]) for text in texts]
    return names_declared(node) + others


def declare(scope: Scope, node: nodes.Decl) -> Statements:
    """Declare what `node` declares. In a block, the result is the code that it runs."""
    return _HANDLERS[type(node)](scope, node) or []


def poison(scope: Scope, node: nodes.Stmt) -> None:
    """After an error in a declaration, keep its names from causing more."""
    for name in names_declared(node):
        if len(name.parts) == 1:
            lookup.poison(scope, name.parts[0].text, name.loc)


def reopened(scope: Scope, inside: Scope) -> Scope:
    """The scope in which to read the rest of a declaration that has a qualified name."""
    if inside.cls and inside.templated:
        late_members.declare_all(inside.cls)
        return instantiate.class_view(scope, inside.cls, {})
    view = inside.child("template")
    view.lookup_point, view.templated = scope.lookup_point, scope.templated
    return view


def _simple(scope: Scope, node: nodes.SimpleDecl) -> Statements:
    words = node.specifiers.words
    if "friend" in words and not node.declarators:
        classes.befriend(scope, node.specifiers)
        return []
    only = node.declarators[0].declarator if len(node.declarators) == 1 else None
    if only and functions.declares(only) and "typedef" not in words:
        functions.declare(scope, node)
        return []
    base = declarators.base_type(scope, node.specifiers, alone=not node.declarators)
    spec = node.specifiers.type
    if not node.declarators and isinstance(spec, nodes.ClassSpec) and spec.name is None:
        assert isinstance(base, ClassType)
        return variables.anonymous(scope, base, node)
    if not node.declarators:
        fitness.check(scope, "nothing", node.specifiers)
    code: Statements = []
    for item in node.declarators:
        if "typedef" in words:
            _typedef(scope, base, node.specifiers, item.declarator)
        elif functions.declares(item.declarator):
            functions.declare(scope, nodes.SimpleDecl(node.loc, node.specifiers, [item]))
        else:
            code += variables.declare(scope, base, node, item)
    return code


def _typedef(
    scope: Scope, base: Type, specifiers: nodes.Specifiers, declarator: nodes.Declarator
) -> None:
    if declarator.name is None or len(declarator.name.parts) > 1:
        raise SourceError(declarator.loc, "a typedef needs a plain name")
    fitness.check(scope, "typedef", specifiers, declarator)
    t = declarators.declared(scope, base, specifiers, declarator)
    declarators.refuse_undeduced(t, declarator.loc)
    declarators.refuse_auto(t, specifiers)
    name = declarator.name.parts[-1].text
    fresh = isinstance(t, (ClassType, EnumType)) and not t.decl.name
    if isinstance(t, (ClassType, EnumType)) and fresh:
        t.decl.name = name
    align = attributes.alignment(scope, specifiers.attributes + declarator.attributes)
    if align:
        classes.align_typedef(t, align, fresh, declarator.loc)
    spelling = declarators.spelling(scope, specifiers, declarator)
    alias = Alias(name, declarator.loc, scope.owner, t, spelling)
    _add_alias(scope, alias, nodes.TypeId(declarator.loc, specifiers, declarator))


def _add_alias(scope: Scope, alias: Alias, written: nodes.TypeId) -> None:
    dependence.note(scope, alias, written)
    if not scope.body and not scope.templated and deduce.spaceless(alias.type) is not alias.type:
        scope.unit.space_aliases = True
    if scope.body and declarators.copies_local(scope, written.specifiers, written.declarator):
        scope.unit.local_aliases.add(alias)
    for other in scope.home.names.get(alias.name, []):
        if isinstance(other, (Alias, Class, Enum)) and other.type is alias.type:
            return
    lookup.declare(scope.home, alias)
    classes.note_member(scope, alias)


def _alias(scope: Scope, node: nodes.AliasDecl) -> None:
    t = declarators.type_id(scope, node.type, subject="typedef")
    if isinstance(t, (ClassType, EnumType)) and not t.decl.name:
        t.decl.name = node.name
    written = node.type.specifiers.attributes + node.type.declarator.attributes
    if align := attributes.alignment(scope, written):
        classes.align_typedef(t, align, fresh=False, loc=node.loc)
    spelling = declarators.spelling(scope, node.type.specifiers, node.type.declarator)
    _add_alias(scope, Alias(node.name, node.loc, scope.owner, t, spelling), node.type)


def _namespace(scope: Scope, node: nodes.Namespace) -> None:
    if scope.kind != "namespace":
        raise SourceError(node.loc, "a namespace can stand only at program scope or in another")
    key = node.name or "(unnamed)"
    searched = [scope, *scope.inlines] if node.name else [scope]
    found = [e for s in searched for e in s.names.get(key, []) if isinstance(e, Namespace)]
    if found:
        namespace = found[0]
    else:
        namespace = Namespace(node.name or "", node.loc, scope.owner, scope.child("namespace"))
        namespace.scope.owner = namespace
        lookup.declare(scope, namespace, key)
        if node.inline or not node.name:
            scope.inlines += (namespace.scope,)
    declare_all(namespace.scope, node.body)


def _namespace_named(scope: Scope, name: nodes.Name) -> Namespace:
    found = names.find(scope, name, types=True).entities
    if not found and [part.text for part in name.parts] == ["std"]:
        _namespace(scope.unit.top, nodes.Namespace(name.loc, "std", inline=False, body=[]))
    entity = names.require(scope, name, types=True).entities[0]
    if not isinstance(entity, Namespace):
        raise SourceError(name.loc, f"'{name.parts[-1].text}' is not a namespace")
    return entity


def _namespace_alias(scope: Scope, node: nodes.NamespaceAlias) -> None:
    lookup.declare(scope, _namespace_named(scope, node.target), node.name)


def _using_namespace(scope: Scope, node: nodes.UsingNamespace) -> None:
    nominated = _namespace_named(scope, node.target).scope
    scope.usings += (nominated,)
    scope.unit.stamp(scope, nominated)


def _using(scope: Scope, node: nodes.Using) -> None:
    for item in node.names:
        name = item.pattern if isinstance(item, nodes.PackExpansion) else item
        assert isinstance(name, nodes.Name)
        for step in packs.scopes(scope, name, pack=name is not item):
            if scope.cls:
                classes.use_member(step, name)
                continue
            text = name.parts[-1].text
            found = names.require(step, name)
            if found.naming is not None:
                raise SourceError(
                    name.loc, "outside a class, 'using' cannot name a member", "use an alias"
                )
            for entity in found.entities:
                same = getattr(entity, "type", None)
                present = scope.names.get(text, [])
                if isinstance(same, FunctionType) or not any(
                    isinstance(e, (Alias, Class, Enum)) and e.type is same for e in present
                ):
                    lookup.declare(scope, entity, text)


def _static_assert(scope: Scope, node: nodes.StaticAssert) -> None:
    with scope.unit.entering(unevaluated=True):
        condition = initialize.condition(scope, expressions.check(scope, node.condition))
    if not constants.integer(scope, condition, "the condition of a static_assert"):
        text = literals.string_bytes(node.message).decode(errors="replace") if node.message else ""
        raise SourceError(node.loc, "static assertion failed" + (f": {text}" if text else ""))


def _linkage(scope: Scope, node: nodes.Linkage) -> None:
    if node.language not in ('"C"', '"C++"'):
        raise SourceError(node.loc, f"the linkage {node.language} is not known", 'write "C"')
    outer, scope.unit.c_linkage = scope.unit.c_linkage, node.language == '"C"'
    declare_all(scope, node.body)
    scope.unit.c_linkage = outer


def _unread(scope: Scope, node: nodes.Unread) -> None:
    raise SourceError.like(node.error)


def _access(scope: Scope, node: nodes.Access) -> None:
    raise SourceError(node.loc, f"'{node.level}:' belongs in a class")


_HANDLERS: dict[type, Callable[[Scope, Any], Statements | None]] = {
    nodes.SimpleDecl: _simple,
    nodes.FunctionDef: lambda scope, node: functions.declare(scope, node),
    nodes.Bindings: lambda scope, node: variables.bindings(scope, node),
    nodes.TemplateDecl: lambda scope, node: templates.declare(scope, node),
    nodes.Instantiation: lambda scope, node: templates.instantiate_explicitly(scope, node),
    nodes.DeductionGuide: lambda scope, node: templates.declare_guide(scope, node, []),
    nodes.Namespace: _namespace,
    nodes.NamespaceAlias: _namespace_alias,
    nodes.UsingNamespace: _using_namespace,
    nodes.Using: _using,
    nodes.AliasDecl: _alias,
    nodes.StaticAssert: _static_assert,
    nodes.Linkage: _linkage,
    nodes.Pragma: lambda scope, node: pragmas.declare(scope, node),
    nodes.Access: _access,
    nodes.Unread: _unread,
}
