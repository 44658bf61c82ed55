"""Deducing a class template's arguments from an initialiser: [over.match.class.deduct]."""

from __future__ import annotations

from functools import partial
from typing import cast

from cxx2cl.sema import library
from cxx2cl.sema.declarations import classes, declarations, declarators, functions
from cxx2cl.sema.initialization import construction
from cxx2cl.sema.names import lookup
from cxx2cl.sema.overloads import overload
from cxx2cl.sema.state import Binding, Braced, Clause, FunctionState, Scope, Signature, Template
from cxx2cl.sema.templates import arguments, instantiate, packs, templates
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record, replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Alias, Function
from cxx2cl.typed.patterns import Undeduced, Unknown, dependent
from cxx2cl.typed.tree import Expr
from cxx2cl.typed.types import Type


@record
class Implied(nodes.Decl):
    """The guide that a constructor implies. With no `signature`, it is the one that copies."""

    primary: Template
    signature: nodes.FunctionOp | None
    explicit: bool = False


def deduced(
    scope: Scope,
    t: Undeduced,
    args: list[Expr],
    equals: bool,
    loc: Location,
    parentheses: bool = False,
) -> Type:
    primary = t.template
    if not isinstance(primary, Template) or primary.kind != "class":
        raise SourceError(loc, f"the template '{primary.name}' needs its arguments here")
    guides = [*_implied(primary), *primary.guides]
    resolution = overload.Resolution(scope, loc, args)
    if len(args) == 1 and isinstance(args[0], Braced) and not parentheses:
        items = args[0].items
        cls = ty.class_of(items[0].type) if len(items) == 1 else None
        if library.is_std(primary, "initializer_list") and items:
            return instantiate.initializer_list(scope, items[0].type.bare, loc)
        if not (cls and cls.state.template is primary):
            for guide in guides:
                if scope.unit.attempt(partial(construction.takes_list, guide)) is True:
                    resolution.add(guide)
        if not resolution.viable:
            resolution, equals = overload.Resolution(scope, loc, items), False
    if not resolution.viable:
        for guide in guides:
            if not (equals and cast(Implied, guide.declared.syntax).explicit):
                resolution.add(guide)
    function = resolution.best(f"the deduction guide for '{primary.name}'").function
    assert function is not None
    return ty.qualified_like(function.type.result, t)


def _implied(primary: Template) -> list[Template]:
    clause = primary.defined or primary.declared
    implied = clause.scope.unit.implied_guides
    if clause not in implied:
        made = [Implied(primary.loc, primary, None)]
        params: list[list[nodes.TemplateParam]] = [[]]
        for member in instantiate.class_syntax(clause).members or []:
            inner = member.decl if isinstance(member, nodes.TemplateDecl) else member
            if _is_constructor(inner, primary.name):
                specifiers, declarator, _ = functions.pieces(inner)
                op = cast(nodes.FunctionOp, declarator.ops[-1])
                made.append(Implied(inner.loc, primary, op, "explicit" in specifiers.words))
                params.append(member.params if isinstance(member, nodes.TemplateDecl) else [])
        if len(made) == 1:
            made.append(Implied(primary.loc, primary, nodes.FunctionOp(primary.loc, [])))
            params.append([])
        implied[clause] = [_guide(primary, clause, g, p) for g, p in zip(made, params, strict=True)]
    return implied[clause]


def _guide(
    primary: Template, clause: Clause, syntax: Implied, own: list[nodes.TemplateParam]
) -> Template:
    inherited = [replace(p, name=p.name or f"(parameter {i})") for i, p in enumerate(clause.params)]
    guide = templates.create(
        "guide", primary.name, syntax, Clause(inherited + own, syntax, clause.scope), primary.parent
    )
    guide.defaults |= primary.defaults
    return guide


def _is_constructor(node: nodes.Decl, name: str) -> bool:
    if isinstance(node, nodes.SimpleDecl) and len(node.declarators) != 1:
        return False
    if not isinstance(node, (nodes.SimpleDecl, nodes.FunctionDef)):
        return False
    declarator = (
        node.declarator if isinstance(node, nodes.FunctionDef) else node.declarators[0].declarator
    )
    named = declarator.name is not None and declarator.name.parts[-1].text == name
    return named and functions.declares(declarator)


def signature_of(scope: Scope, syntax: nodes.DeductionGuide | Implied) -> Signature:
    if isinstance(syntax, nodes.DeductionGuide):
        return declarators.signature(scope, syntax.signature, ty.VOID)
    result = _own_type(scope, syntax)
    if syntax.signature is None:
        return Signature(ty.function_type(result, (result,)), [], [None], scope, None)
    inside = _inside(scope, syntax.primary, syntax.signature, result)
    return declarators.signature(inside, syntax.signature, result)


def parameter_scope(scope: Scope, clause: Clause, index: int) -> Scope:
    """Where a template parameter is read: those of a constructor see the class's members."""
    syntax = clause.syntax
    if not isinstance(syntax, Implied) or index < len(syntax.primary.placeholders):
        return scope
    return _inside(scope, syntax.primary, clause.params[index], _own_type(scope, syntax))


def _own_type(scope: Scope, syntax: Implied) -> Type:
    primary, loc = syntax.primary, syntax.loc
    written: list[nodes.TemplateArg] = []
    for index, param in enumerate((primary.defined or primary.declared).params):
        name = nodes.Name(loc, [nodes.NamePart(loc, param.name or f"(parameter {index})")])
        written.append(nodes.PackExpansion(loc, name) if param.pack else name)
    return instantiate.type_from(scope, primary, arguments.evaluate(scope, written), loc)


def _inside(scope: Scope, primary: Template, user: nodes.Node, own: Type) -> Scope:
    """A stand-in for the class's scope, with the members that `user` names.

    Aliases are read again, so that they deduce. Any other member deduces nothing.
    """
    spec, loc = instantiate.class_syntax(primary.defined or primary.declared), user.loc
    assert spec.name is not None
    inside, name = scope.child("block"), spec.name.parts[-1].text
    inside.names[name] = [ty.class_of(own) or Alias(name, loc, None, own)]
    wanted = set(packs.mentioned(scope, user)) - {name}
    aliases: list[nodes.Decl] = []
    for member in reversed(spec.members or []):
        declared = wanted & {n.parts[-1].text for n in declarations.names_declared(member)}
        if declared and _is_alias(member):
            aliases.insert(0, member)
            wanted |= set(packs.mentioned(scope, member)) - {name}
            continue
        for text in declared:
            if isinstance(own, ty.ClassType):
                classes.require_complete(own, loc)
                inside.names[text] = lookup.member(own.decl, text, loc)
            else:
                inside.names[text] = [Binding(text, loc, None, dependent(Unknown(text, text)))]

    def declare(alias: nodes.Decl) -> None:
        with scope.unit.entering(privileged=True):  # as the class is
            declarations.declare(inside, alias)

    for alias in aliases:
        scope.unit.attempt(partial(declare, alias))
    return inside


def _is_alias(node: nodes.Decl) -> bool:
    if not isinstance(node, nodes.SimpleDecl):
        return isinstance(node, nodes.AliasDecl)
    defines = isinstance(node.specifiers.type, (nodes.ClassSpec, nodes.EnumSpec))
    return "typedef" in node.specifiers.words and not defines


def function_for(template: Template, syntax: nodes.Decl, signature: Signature) -> Function:
    state = FunctionState(signature, defaults=list(signature.defaults), template=template)
    if not isinstance(syntax, Implied):
        state.guide_rank = 3
    elif syntax.signature is None:
        state.guide_rank = 2
    else:
        state.guide_rank = int(len(template.placeholders) == len(syntax.primary.placeholders))
    if not template.placeholders:
        state.template = None
    return Function(template.name, template.loc, template.parent, signature.type, "function", state)
