"""Resolving written names, with their qualifiers and template arguments.

See [basic.lookup.qual], [temp.names].
"""

from __future__ import annotations

from cxx2cl.sema import advice
from cxx2cl.sema.declarations import classes, declarators
from cxx2cl.sema.names import access, lookup
from cxx2cl.sema.state import CONVERSION, Binding, Invalid, Pack, Scope, Template
from cxx2cl.sema.templates import arguments, instantiate, packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.support.record import record
from cxx2cl.syntax import nodes, unparse
from cxx2cl.typed.describe import qualified_name, quoted
from cxx2cl.typed.entities import Alias, Class, Entity, Enum, Namespace, TemplateArgument
from cxx2cl.typed.patterns import Applied, Placeholder, Undeduced, Unknown, dependent, parts, shape
from cxx2cl.typed.types import ClassType, EnumType, Type


@record
class Found:
    entities: list[Entity]  # empty when nothing has the name
    naming: Class | None = None  # the class in which a member was looked up
    inside: Scope | None = None  # what the qualifier names


class Dependent(Exception):
    """A qualifier depends on a template parameter, so the name cannot be resolved yet."""

    def __init__(self, qualifier: Type, part: nodes.NamePart) -> None:
        self.qualifier, self.part = qualifier, part

    def unknown(self, scope: Scope, name: nodes.Name) -> Type:
        """What stands for `name`. It is the same however the qualifier is spelled: [temp.type]."""
        if self.part not in name.parts or not _is_settled(self.qualifier):
            return packs.unknown(scope, name)
        rest = name.parts[name.parts.index(self.part) + 1 :]
        key = shape(self.qualifier), packs.structure(scope, rest)
        return dependent(Unknown(key, unparse.unparse(name)))


def _is_settled(argument: TemplateArgument) -> bool:
    """Whether each value in it has met its parameter, so that equal ones are one object."""
    inner = parts(argument) if isinstance(argument, Type) else ()
    return not isinstance(argument, arguments.Unconverted) and all(map(_is_settled, inner))


def find(scope: Scope, name: nodes.Name, types: bool = False) -> Found:
    inside = qualifier(scope, name) if len(name.parts) > 1 or name.rooted else None
    return find_part(scope, inside, name.parts[-1], types=types)


def require(scope: Scope, name: nodes.Name, types: bool = False) -> Found:
    found = find(scope, name, types)
    if not found.entities:
        raise advice.undeclared(scope, found.inside, name.parts[-1], types)
    return found


def find_part(scope: Scope, inside: Scope | None, part: nodes.NamePart, *, types: bool) -> Found:
    text = CONVERSION if part.type else part.text
    if inside is None:
        entities, naming = lookup.unqualified(scope, text, part.loc, types)
    else:
        entities, naming = lookup.qualified(scope, inside, text, part.loc, types), inside.cls
    if entities:
        first = entities[0]
        if isinstance(first, Invalid):
            raise lookup.failure(first, part.loc)
        if not lookup.is_function(first):
            if len(entities) > 1:
                _check_one_meaning(part, entities)
            if naming:
                access.check(scope, naming, first, part.loc)
    return Found(entities, naming, inside)


def _check_one_meaning(part: nodes.NamePart, entities: list[Entity]) -> None:
    if len({e.type if isinstance(e, (Alias, Class, Enum)) else e for e in entities}) > 1:
        error = SourceError(part.loc, f"'{part.text}' is ambiguous", "write its namespace too")
        for entity in entities:
            error.note(entity.loc, f"it could be '{qualified_name(entity)}'")
        raise error


def qualifier(scope: Scope, name: nodes.Name, start: Scope | None = None) -> Scope | None:
    """The scope that stands before the last `::`. The first part is sought in `start` first."""
    inside = scope.unit.top if name.rooted else None
    for part in name.parts[:-1]:
        if part.type:
            inside = scope_of(declarators.type_id(scope, part.type), part)
            continue
        found = find_part(scope, start, part, types=True) if start and not inside else None
        if not found or not found.entities:
            found = find_part(scope, inside, part, types=True)
        if not found.entities:
            raise advice.undeclared(scope, inside, part, types=True, whole=name)
        entity = found.entities[0]
        if isinstance(entity, Namespace):
            inside = entity.scope
        else:
            inside = scope_of(_type_or_error(scope, entity, part), part)
    return inside


def scope_of(t: Type, part: nodes.NamePart) -> Scope:
    if isinstance(t, Undeduced):
        raise SourceError(part.loc, f"the template '{part.text}' needs its arguments here")
    if t.dependent:
        raise Dependent(t, part)
    if isinstance(t, EnumType):
        return t.decl.scope
    if not isinstance(t, ClassType):
        raise SourceError(part.loc, f"{quoted(t)} has no members, so it cannot stand before '::'")
    state = t.decl.state
    if not t.decl.complete:
        classes.try_complete(t.decl, part.loc)
        if not (state.defining or state.members_known):
            classes.require_complete(t, part.loc)
    return state.scope


def as_type(scope: Scope, name: nodes.Name) -> Type:
    part = name.parts[-1]
    if part.type and not part.text:
        return declarators.type_id(scope, part.type)
    try:
        found = require(scope, name, types=True)
    except Dependent as cause:
        return cause.unknown(scope, name)
    return _type_or_error(scope, found.entities[0], part)


def _type_or_error(scope: Scope, entity: Entity, part: nodes.NamePart) -> Type:
    named = type_named(scope, entity, part)
    if named is None:
        raise SourceError(part.loc, f"'{part.text}' is not a type").note(
            entity.loc, "it is declared here"
        )
    return named


def template_named(entity: Entity) -> Template | Placeholder | None:
    """The template that `entity` is, or is bound to, or is the injected name of."""
    if isinstance(entity, Binding):
        bound = entity.argument
        if isinstance(bound, Placeholder) and bound.kind == "template":
            return bound
        return bound if isinstance(bound, Template) else None
    if isinstance(entity, Alias) and isinstance(entity.type, Applied):  # in a deduction guide
        own = entity.type.template
        return own if isinstance(own, Template) and own.name == entity.name else None
    if isinstance(entity, Class):
        return entity.state.template
    return entity if isinstance(entity, Template) else None


def type_named(scope: Scope, entity: Entity, part: nodes.NamePart) -> Type | None:
    """The type that `entity` with the part's template arguments is, if it is one."""
    if isinstance(entity, Pack):
        raise packs.unexpanded(part.loc, part.text)
    if part.args is None and isinstance(entity, (Alias, Class, Enum)):
        return entity.type
    template = template_named(entity)
    if isinstance(template, Placeholder):
        return dependent(Applied(template, tuple(arguments.evaluate(scope, part.args or []))))
    if template is not None:
        if not lookup.is_type_like(template):
            return None
        if part.args is None:
            return dependent(Undeduced(template))
        written = arguments.evaluate(scope, part.args)
        return instantiate.type_from(scope, template, written, part.loc)
    if (
        part.args is not None
        and isinstance(entity, Binding)
        and isinstance(entity.argument, Unknown)
    ):
        return packs.unknown(scope, nodes.Name(part.loc, [part]))
    if part.args is not None and lookup.is_type_like(entity):
        raise SourceError(part.loc, f"'{part.text}' is not a template")
    if isinstance(entity, Binding) and isinstance(entity.argument, Type):
        bound = entity.argument
        return None if isinstance(bound, Placeholder) and bound.kind == "value" else bound
    return None


def plain_name(node: nodes.TemplateArg) -> nodes.Name | None:
    """The name, if that is all there is to a node that could be a type or a value."""
    if isinstance(node, nodes.TypeId):
        named = node.specifiers.type
        specifiers, declarator = node.specifiers, node.declarator
        more = specifiers.words or specifiers.attributes or declarator.ops or declarator.attributes
        if isinstance(named, nodes.Name) and not more:
            return named
    return node if isinstance(node, nodes.Name) else None


def type_or_expression(scope: Scope, node: nodes.TemplateArg) -> Type | nodes.Expr:
    """Settle what the parser could not."""
    name = plain_name(node)
    if name is None:
        return declarators.type_id(scope, node) if isinstance(node, nodes.TypeId) else node
    entities = find(scope, name).entities
    named = type_named(scope, entities[0], name.parts[-1]) if entities else None
    check_typename(scope, name, isinstance(node, nodes.TypeId), named is not None)
    return named or name


def check_typename(scope: Scope, name: nodes.Name, written: bool, is_type: bool) -> None:
    """`T::x` is a type exactly if `typename` stands before it. Only a substitution insists."""
    if scope.unit.mode.sfinae and written != is_type and len(name.parts) > 1 and not name.rooted:
        first = lookup.unqualified(scope, name.parts[0].text, name.loc, types=True)[0]
        if first and isinstance(first[0], Binding):
            problem = "is a type, and 'typename' is missing" if is_type else "is not a type"
            raise SourceError(name.loc, f"'{name.parts[-1].text}' {problem}")
