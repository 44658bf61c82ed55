"""Whether an expression's type depended on a template parameter, asked in an instantiation.

A call with no such argument binds where it is written, so it does not see later functions. Only a
call that finds a later one asks. In doubt, the answer is that it did depend.

See [temp.dep.expr].
"""

from __future__ import annotations

from collections.abc import Sequence

from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.state import Binding, Captured, Pack, Scope, Template
from cxx2cl.sema.templates import packs
from cxx2cl.syntax import nodes
from cxx2cl.typed.entities import Entity, Value
from cxx2cl.typed.patterns import Undeduced

_FIXED_TYPE = (nodes.SizeQuery, nodes.SizeofPack, nodes.Noexcept)
_IN_DOUBT = (nodes.Lambda, nodes.StatementExpr, nodes.ClassSpec, nodes.PackExpansion, nodes.Fold)


def note(
    scope: Scope, entity: Entity, written: nodes.Node, value: nodes.Node | None = None
) -> None:
    """Remember the syntax of an entity's type, and of its initialiser."""
    if scope.templated:
        scope.unit.written[entity] = scope, written, value


def any_dependent(scope: Scope, expressions: Sequence[nodes.Node]) -> bool:
    return scope.templated and any(
        _Search(scope).finds(scope, e, values=False) for e in expressions
    )


class _Search:
    def __init__(self, scope: Scope) -> None:
        self._written = scope.unit.written
        self._seen: set[tuple[Entity, bool]] = set()

    def finds(self, scope: Scope, node: nodes.Node, values: bool) -> bool:
        """With `values`, a dependent value counts too, as it does in a template argument."""
        if isinstance(node, _IN_DOUBT):
            return True
        if isinstance(node, nodes.This):
            return self._in_template(scope.owner)
        if isinstance(node, nodes.SizeofPack) or (isinstance(node, _FIXED_TYPE) and not values):
            return values
        inner = packs.children(node)
        if isinstance(node, nodes.Name) and node.parts[0].text and not node.rooted:
            part = node.parts[0]
            found, naming = lookup.unqualified(scope, part.text, part.loc, len(node.parts) > 1)
            # A class template's own name, or a member that may come from a dependent base.
            if any(e.parent is not naming for e in found) and self._in_template(naming):
                return True
            if any(self._entity(entity, values) for entity in found):
                return True
        elif isinstance(node, (nodes.Cast, nodes.Construct)) and not values:
            deduced = isinstance(node, nodes.Construct) and self._is_deduced(scope, node.type)
            inner = inner if deduced else [node.type]
        elif isinstance(node, nodes.Member):
            inner = [node.base, *node.name.parts]
        elif isinstance(node, nodes.Declarator):
            inner = [*node.ops]
        elif isinstance(node, nodes.Param):
            inner = [node.specifiers, node.declarator]
        values = values or isinstance(node, (nodes.NamePart, nodes.ArrayOp, nodes.Attribute))
        return any(self.finds(scope, child, values) for child in inner)

    def _entity(self, entity: Entity, values: bool) -> bool:
        while isinstance(entity, Captured) and entity.original:
            entity = entity.original
        if (entity, values) in self._seen:
            return False
        self._seen.add((entity, values))
        if isinstance(entity, Pack):
            return True
        if isinstance(entity, Binding) and (values or not isinstance(entity.argument, Value)):
            return True
        if entity not in self._written:
            return isinstance(entity, Binding) or self._in_template(entity.parent)
        scope, written, value = self._written[entity]
        if self.finds(scope, written, values=False):
            return True
        if isinstance(entity, Binding):
            return self._is_deduced(scope, written)
        follows = values or self._is_deduced(scope, written)
        return value is not None and follows and self.finds(scope, value, values)

    def _is_deduced(self, scope: Scope, written: nodes.Node) -> bool:
        """Whether a declaration takes its type from its initialiser."""
        assert isinstance(written, (nodes.TypeId, nodes.Param))
        named = written.specifiers.type
        if isinstance(named, nodes.Name) and named.parts[-1].args is None:
            return isinstance(names.as_type(scope, named), Undeduced)
        plain_decltype = isinstance(named, nodes.Decltype) and named.operand is None
        return plain_decltype or "auto" in written.specifiers.words

    def _in_template(self, entity: Entity | None) -> bool:
        while entity is not None:
            if getattr(entity, "args", None) is not None or isinstance(entity, Template):
                return True
            entity = entity.parent
        return False
