"""Reading a template's syntax for the parameters that it mentions, and expanding packs.

See [temp.variadic].
"""

from __future__ import annotations

from cxx2cl.sema.state import Binding, Pack, Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import fields
from cxx2cl.syntax import nodes, unparse
from cxx2cl.typed import patterns
from cxx2cl.typed.entities import Alias, Entity, TemplateArgument, Variable
from cxx2cl.typed.patterns import Expansion, Unknown
from cxx2cl.typed.types import Type


def children(node: object) -> list[nodes.Node]:
    found: list[nodes.Node] = []
    for field in fields(node)[1:]:
        value = getattr(node, field)
        if isinstance(value, nodes.Node):
            found.append(value)
        elif isinstance(value, list):
            found += [item for item in value if isinstance(item, nodes.Node)]
    return found


def mentioned(scope: Scope, node: nodes.Node) -> dict[str, bool]:
    """The unqualified names in `node`, each with whether it occurs outside any inner expansion."""
    found = scope.unit.mentioned_names.get(node)
    if found is None:
        found = scope.unit.mentioned_names[node] = {}
        for child in children(node) if isinstance(node, nodes.Param) else [node]:
            _collect(child, found, outside=True)
    return found


def _collect(node: nodes.Node, into: dict[str, bool], outside: bool) -> None:
    name = None
    inner = children(node)
    if isinstance(node, nodes.Name):
        name = None if node.rooted else node.parts[0].text.lstrip("~")
    elif isinstance(node, nodes.Member) and len(node.name.parts) == 1:
        inner, member = [node.base, *node.name.parts], node.name.parts[0].text
        name = member[1:] if member.startswith("~") else None
    elif isinstance(node, nodes.Declarator):
        inner = [*node.ops]
    elif isinstance(node, nodes.SizeofPack):
        name, outside = node.name, False
    elif isinstance(node, nodes.Capture):
        name, outside = None if node.init else node.name, outside and not node.pack
    elif isinstance(node, (nodes.PackExpansion, nodes.Fold)) or (
        isinstance(node, nodes.Param) and node.declarator.pack
    ):
        outside = False
    if name:
        into[name] = into.get(name, False) or outside
    for child in inner:
        _collect(child, into, outside)


def _parameter(start: Scope, name: str, whole: bool = False) -> Entity | None:
    """The nearest meaning of `name` outside namespaces; `whole` looks past expansion steps."""
    scope: Scope | None = start
    while scope is not None and scope.kind != "namespace":
        found = scope.names.get(name)
        if found and not (whole and scope.kind == "element"):
            return found[0]
        scope = scope.parent
    return None


def pack_named(scope: Scope, name: str) -> Pack | None:
    found = _parameter(scope, name, whole=True)
    return found if isinstance(found, Pack) else None


def _meaning(entity: Entity | None) -> TemplateArgument | None:
    if isinstance(entity, Binding):
        return entity.argument
    if isinstance(entity, Variable) or (isinstance(entity, Alias) and entity.type.dependent):
        return entity.type
    if isinstance(entity, Pack):
        return tuple([m for item in entity.items if (m := _meaning(item)) is not None])
    return None


def is_dependent(scope: Scope, node: nodes.Node) -> bool:
    if not scope.pattern:
        return False
    for name, outside in mentioned(scope, node).items():
        meaning = _meaning(_parameter(scope, name, whole=not outside))
        if meaning is not None and patterns.is_dependent(meaning):
            return True
    return False


def unknown(scope: Scope, node: nodes.Expr | nodes.TypeId) -> Type:
    return patterns.dependent(Unknown(structure(scope, node), unparse.unparse(node)))


def structure(scope: Scope, node: object) -> object:
    """A key for syntax in which parameters count by position, not by name."""
    if isinstance(node, list):
        return tuple([structure(scope, item) for item in node])
    if not isinstance(node, nodes.Node):
        return node
    values = [getattr(node, field) for field in fields(node)[1:]]
    if isinstance(node, (nodes.NamePart, nodes.SizeofPack)):
        meaning = _meaning(_parameter(scope, values[0]))
        if meaning is not None:
            values[0] = patterns.shape(meaning)
    return (type(node), *[structure(scope, value) for value in values])


def packs_in(scope: Scope, node: nodes.Node) -> dict[str, Pack]:
    named = [name for name, outside in mentioned(scope, node).items() if outside]
    return {name: pack for name in named if (pack := pack_named(scope, name))}


def steps(scope: Scope, node: nodes.Node) -> list[tuple[Scope, bool]]:
    """A scope for each element of the expansion `node...`, and whether that element is itself an
    expansion of unknown length, as it is in a pattern."""
    packs = packs_in(scope, node)
    if not packs:
        raise SourceError(node.loc, "there is no parameter pack here for '...' to expand")
    lengths = {len(pack.items) for pack in packs.values()}
    open_ended = [pack for pack in packs.values() if any(_is_open(i) for i in pack.items)]
    if open_ended and (len(lengths) > 1 or len(open_ended) < len(packs)):
        step = scope.child("element")
        filler = patterns.dependent(Unknown("...", "..."))
        step.names = {name: [Binding(name, node.loc, None, filler)] for name in packs}
        return [(step, True)]
    if len(lengths) > 1:
        sizes = " and ".join(f"'{name}' has {len(pack.items)}" for name, pack in packs.items())
        raise SourceError(node.loc, f"these packs differ in length: {sizes}")
    result = []
    for index in range(lengths.pop()):
        step = scope.child("element")
        is_open = False
        for name, pack in packs.items():
            item = pack.items[index]
            meaning = _meaning(item)
            if isinstance(meaning, Expansion):
                item, is_open = Binding(name, item.loc, None, meaning.pattern), True
            step.names[name] = [item]
        result.append((step, is_open))
    return result


def _is_open(item: Entity) -> bool:
    return isinstance(_meaning(item), Expansion)


def scopes(scope: Scope, node: nodes.Node, *, pack: bool) -> list[Scope]:
    """The scopes in which to read a list item that may be followed by `...`."""
    return [step for step, _ in steps(scope, node)] if pack else [scope]


def unexpanded(loc: Location, name: str) -> SourceError:
    return SourceError(loc, f"the pack '{name}' is not expanded", "add '...' after the pattern")
