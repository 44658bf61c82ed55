"""The methods of a header's class template, which an instance declares when one is looked up.

Each of Eigen's expressions is an instance with some 500 methods, of which a program calls a few.
"""

from __future__ import annotations

from cxx2cl.opencl.spaces import SPACES
from cxx2cl.sema.declarations import bodies, classes, declarations, functions
from cxx2cl.sema.state import Scope
from cxx2cl.sema.templates import deduce, packs
from cxx2cl.syntax import nodes
from cxx2cl.typed.entities import Class

_AT_ONCE = frozenset({"friend", "typedef", "kernel"})


def names(scope: Scope, cls: Class, node: nodes.ClassSpec) -> list[str | None]:
    """For each member, the name whose lookup it can wait for."""
    unit, members = scope.unit, node.members or []
    if not (scope.templated and node.loc.site.file.on_use) or _needs_all(scope, cls):
        return [None] * len(members)
    if node not in unit.late_names:
        found = [_name(member, cls.name) for member in members]
        at_once = [member for member, name in zip(members, found, strict=True) if name is None]
        taken = {n.parts[-1].text for member in at_once for n in declarations.all_names(member)}
        unit.late_names[node] = [None if name in taken else name for name in found]
    constructors = {base.decl.name for base in cls.bases}  # as in `using Parent::Base`
    return [None if name in constructors else name for name in unit.late_names[node]]


def _needs_all(scope: Scope, cls: Class) -> bool:
    # Overloads that differ in spaces must be known before any call is checked.
    if scope.unit.space_aliases or any(deduce.spaceless(a) != a for a in cls.args or ()):
        return True
    return bodies.is_local(cls) or any(base.decl.polymorphic for base in cls.bases)


def _name(node: nodes.Decl, own: str) -> str | None:
    while isinstance(node, nodes.TemplateDecl):
        node = node.decl
    if isinstance(node, nodes.Using):
        name = node.names[0]
        if len(node.names) > 1 or not isinstance(name, nodes.Name) or len(name.parts) < 2:
            return None
        part = name.parts[-1]
        if part.text == name.parts[-2].text:
            return None
    elif functions.is_declared_by(node):
        specifiers, _, part = functions.pieces(node)
        if functions.overriding_words(node) or not _AT_ONCE.isdisjoint(specifiers.words):
            return None
        if writes_space(node):
            return None
    else:
        return None
    special = part.type or part.text in (own, "operator=") or part.text.startswith("~")
    return None if special else part.text


def writes_space(node: nodes.Node) -> bool:
    """Whether a declaration, outside its body, names an address space."""
    words = node.words if isinstance(node, nodes.Specifiers) else getattr(node, "qualifiers", ())
    return any(word in SPACES for word in words) or any(map(writes_space, packs.children(node)))


def declare(cls: Class, name: str) -> None:
    state = cls.state
    outer = state.level, state.position
    with state.scope.unit.apart():
        for position, level, node in state.late.pop(name):
            state.level, state.position = level, position
            try:
                declarations.declare_all(state.scope, [node])
            finally:
                state.level, state.position = outer
        classes.drop_hidden(state.scope, state.scope.names.get(name, []))


def declare_all(cls: Class) -> None:
    while cls.state.late:
        declare(cls, next(iter(cls.state.late)))
