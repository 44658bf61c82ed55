"""Making classes, functions and variables from templates, on demand and once: [temp.inst]."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from cxx2cl.sema import constants
from cxx2cl.sema.declarations import classes, declarators, functions, variables
from cxx2cl.sema.expressions import type_queries
from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.state import Clause, OutOfLine, Scope, Signature, Template
from cxx2cl.sema.templates import arguments, deduce, ordering, templates
from cxx2cl.sema.unit import again
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed.describe import arguments as describe_arguments
from cxx2cl.typed.entities import Class, Entity, Function, TemplateArgument, Value, Variable
from cxx2cl.typed.patterns import (
    Applied,
    Expansion,
    Unknown,
    dependent,
    flatten,
    is_dependent,
    shape,
)
from cxx2cl.typed.types import Type

Arguments = tuple[TemplateArgument, ...]


def type_from(
    scope: Scope, template: Template, written: list[TemplateArgument], loc: Location
) -> Type:
    """The type that a class or alias template gives for these arguments."""
    if _spills(template, written):
        return _pending_type(template, tuple(written))
    args = arguments.complete(template, arguments.distribute(template, written, loc), loc)
    if template.kind == "alias":
        return _alias(template, args, loc)
    if is_dependent(args):
        return _pending_type(template, flatten(args))
    if template.kind == "builtin":
        return type_queries.builtin_type(scope, template.name, flatten(args), loc)
    for argument in flatten(args) if scope.unit.options.kept_macros else ():
        if isinstance(argument, Type):
            constants.refuse_kept(declarators.kept_bound(argument))
    cls = class_for(template, args)
    cls.state.defaulted = max(cls.state.defaulted, len(flatten(args)) - len(written))
    return cls.type


def _spills(template: Template, written: list[TemplateArgument]) -> bool:
    """Whether a pack of unknown length stands for parameters that are not a pack."""
    pairs = zip(template.placeholders, written, strict=False)
    return any(isinstance(a, Expansion) and not p.pack for p, a in pairs)


def _pending_type(template: Template, args: Arguments) -> Type:
    if template.kind == "class":
        return dependent(Applied(template, args))
    return dependent(Unknown((template, shape(args)), template.name + describe_arguments(args)))


def _alias(template: Template, args: Arguments, loc: Location) -> Type:
    found = template.instances.get(args)
    if isinstance(found, Type):
        return found
    syntax = template.declared.syntax
    assert isinstance(syntax, nodes.AliasDecl)
    scope = arguments.bind_clause(template.declared, args)
    scope.owner = template if isinstance(template.parent, Class) else scope.owner
    with scope.unit.instantiating(loc, template, args):
        made = declarators.type_id(scope, syntax.type)
    if not scope.pattern:
        template.instances[args] = made
    elif not made.dependent:
        return _pending_type(template, args)  # as with void_t, the arguments may yet fail
    return made


def class_for(template: Template, args: Arguments) -> Class:
    found = template.instances.get(args)
    if isinstance(found, Class):
        return found
    syntax = class_syntax(template.declared)
    cls = classes.create(template.declared.scope, template.name, template.loc, syntax.key)
    cls.args, cls.state.template = args, template
    cls.state.pending = lambda loc: _define_class(cls, template, args, loc)
    template.instances[args] = cls
    return cls


def class_syntax(clause: Clause) -> nodes.ClassSpec:
    assert isinstance(clause.syntax, nodes.SimpleDecl)
    spec = clause.syntax.specifiers.type
    assert isinstance(spec, nodes.ClassSpec)
    return spec


def _define_class(cls: Class, template: Template, args: Arguments, loc: Location) -> None:
    unit = template.declared.scope.unit
    with unit.instantiating(loc, cls, None):
        chosen, bound = choose(template, args, loc)
    if chosen.defined:
        clause = chosen.defined
        scope = arguments.bind_clause(clause, bound)
    elif found := next(out_of_line(cls, "class", bound), None):
        clause, scope = Clause([], found[0].syntax, found[1]), found[1]
    else:
        return
    cls.state.bound = bound
    cls.loc = chosen.loc
    classes.instantiate(cls, class_syntax(clause), scope, loc)


def choose(template: Template, args: Arguments, loc: Location) -> tuple[Template, Arguments]:
    """The most special partial specialisation that fits, or the primary, and its arguments."""
    scope = template.declared.scope
    if template.fault is not None:
        raise again(template.fault, loc, template.name)
    if scope.templated:
        templates.adopt_partials(template)
    fitting = []
    for partial in template.partials:
        bound = _fit(template, partial, args, loc)
        if bound is not None:
            fitting.append((partial, bound))
    for partial, bound in fitting:
        if all(
            other is partial
            or (
                ordering.covers(scope, other, partial)
                and not ordering.covers(scope, partial, other)
            )
            for other, _ in fitting
        ):
            return partial, bound
    if fitting:
        shown = template.name + describe_arguments(args)
        error = SourceError(loc, f"the partial specialisations for '{shown}' are ambiguous")
        for partial, _ in fitting:
            error.note(partial.loc, "this one fits")
        raise error
    return template, args


def _fit(primary: Template, partial: Template, args: Arguments, loc: Location) -> Arguments | None:
    scope = partial.declared.scope
    deduction = deduce.Deduction(scope, partial.placeholders)
    deduction.specializing = True
    if not deduction.match_list(flatten(partial.pattern), flatten(args)):
        return None

    def prove() -> Arguments | None:
        bound = arguments.complete(partial, deduction.result(partial), loc)
        inside = arguments.bind_clause(partial.declared, bound)
        if isinstance(cls := primary.instances.get(args), Class):
            inside.owner = cls  # the arguments may name what the class may, as someone's friend
        again = specialized_arguments(inside, primary, partial.declared)
        return bound if again == args or _alike(again, args) else None

    outcome = scope.unit.attempt(prove)
    return None if isinstance(outcome, SourceError) else outcome


def _alike(again: Arguments, args: Arguments) -> bool:
    # `T*` takes a pointer into any space, and `__constant` data counts as const.
    pairs = zip(flatten(again), flatten(args), strict=False)
    return len(flatten(again)) == len(flatten(args)) and all(
        a is b or deduce.spaceless(a) is deduce.spaceless(b) or _is_constant_form(a, b)
        for a, b in pairs
    )


def _is_constant_form(a: TemplateArgument, b: TemplateArgument) -> bool:
    mine, theirs = getattr(a, "target", None), getattr(b, "target", None)
    if type(a) is not type(b) or not (isinstance(mine, Type) and isinstance(theirs, Type)):
        return False
    return theirs.space == "constant" and mine.bare is theirs.bare


def specialized_name(syntax: nodes.Decl) -> nodes.Name:
    assert isinstance(syntax, nodes.SimpleDecl)
    if syntax.declarators:
        name = syntax.declarators[0].declarator.name
    else:
        assert isinstance(syntax.specifiers.type, nodes.ClassSpec)
        name = syntax.specifiers.type.name
    assert name is not None
    return name


def specialized_arguments(scope: Scope, primary: Template, clause: Clause) -> Arguments:
    """The arguments after the name in a specialisation's declaration."""
    part = specialized_name(clause.syntax).parts[-1]
    written = arguments.evaluate(scope, part.args or [])
    if _spills(primary, written):
        return tuple(written)
    return arguments.complete(primary, arguments.distribute(primary, written, part.loc), part.loc)


def variable(template: Template, written: list[TemplateArgument], loc: Location) -> Variable:
    args = arguments.complete(template, arguments.distribute(template, written, loc), loc)
    found = template.instances.get(args)
    if isinstance(found, Variable):
        return found
    with template.declared.scope.unit.instantiating(loc, template, args):
        chosen, bound = choose(template, args, loc)
        clause = chosen.defined or chosen.declared
        made = variables.from_template(arguments.bind_clause(clause, bound), clause.syntax, args)
    template.instances[args] = made
    return made


def pattern_of(template: Template) -> Signature:
    """A function template's signature, with its parameters standing for themselves."""
    if template.signature is None:
        template.signature = pattern_for(template, template.declared)
    return template.signature


def pattern_for(template: Template, clause: Clause) -> Signature:
    scope = arguments.bind_clause(clause, arguments.own_arguments(template.placeholders))
    scope.owner = template
    with scope.unit.entering(unevaluated=True):
        return functions.signature_of(scope, clause.syntax)


def function(
    template: Template, given: Sequence[TemplateArgument | None], loc: Location
) -> Function:
    """The declaration of a specialisation. Its body waits until it is used."""
    found = template.instances.get(tuple(given))  # type: ignore[arg-type]
    if isinstance(found, Function):
        return found
    unit = template.declared.scope.unit
    shown = tuple([a for a in given if a is not None])
    with unit.instantiating(loc, template, shown):
        args = arguments.complete(template, given, loc)
        made = template.instances.get(args) or _specialized_without_spaces(template, args)
        if not isinstance(made, Function):
            scope = arguments.bind_clause(template.declared, args)
            made = template.instances[args] = functions.from_template(scope, template, args)
        return made


def _specialized_without_spaces(template: Template, args: Arguments) -> Function | None:
    """If specialisations are all that a template has, the one for `T*` serves `__global T*`."""
    if template.defined is None:
        other = template.instances.get(tuple([deduce.spaceless(a) for a in args]))
        if isinstance(other, Function) and other.state.specialized:
            return other
    return None


def find_body(function: Function) -> None:
    """Give a templated function the definition that it has by now."""
    template = function.state.template
    if template and template.defined:
        assert function.args is not None
        scope = arguments.bind_clause(template.defined, function.args)
        scope.owner = function
        syntax = template.defined.syntax
        functions.attach(function, syntax, functions.signature_of(scope, syntax))
        return
    if template and template.specialized:
        return
    matches = []
    for found, scope in out_of_line(function, "function", function.args):
        scope.owner = function
        signature = scope.unit.attempt(
            lambda: functions.signature_of(scope, found.syntax)  # noqa: B023  # called at once
        )
        if isinstance(signature, Signature) and functions.same_signature(function, signature):
            matches.append((found, signature))
    # Member templates may differ only in what they return, as with enable_if.
    result = function.type.result
    fitting = [m for m in matches if result.dependent or m[1].type.result.bare is result.bare]
    if len(fitting) > 1 or (matches and not fitting):
        found, signature = (fitting or matches)[-1]
        problem = "is defined twice" if fitting else "was declared with another return type"
        signature.scope.unit.report(SourceError(found.name.loc, f"'{function.name}' {problem}"))
    for found, signature in fitting[:1]:
        functions.attach(function, found.syntax, signature)


def out_of_line(
    entity: Entity, kind: str, own: Arguments | None, partials: bool = False
) -> Iterator[tuple[OutOfLine, Scope]]:
    """The definitions outside a class template that could be `entity`'s, each with its scope."""
    levels = arguments.levels(entity)
    if not levels or not isinstance(entity.parent, Class):
        return
    outermost = levels[0].state.template
    assert outermost is not None
    bound = [cls.state.bound or () for cls in levels] + ([] if own is None else [own])
    key = "operator" if entity.name.startswith("operator ") else entity.name
    home = entity.parent.state.scope
    for found in outermost.members.get(key, []):
        clauses = found.clauses[:-1] if partials else found.clauses
        if found.partial != partials or [*map(len, clauses)] != [*map(len, bound)]:
            continue
        if found.kind != kind or (own is not None and not _same_kinds(found.clauses[-1], own)):
            continue
        outside = found.scope
        for clause, args in zip(clauses, bound, strict=True):
            outside = arguments.bind(outside, clause, args)
        inside = class_view(
            found.scope, entity.parent, dict(zip(levels, found.clauses, strict=False))
        )
        if own is not None:
            inside = arguments.bind(inside, found.clauses[-1], own)
            # Member templates may differ only in a parameter's type, as with enable_if.
            member = Clause(found.clauses[-1], found.syntax, inside)
            if not home.unit.succeeds(functools.partial(arguments.value_types, member, ())):
                continue
        outside.owner = entity.parent
        if home.unit.attempt(lambda: names.qualifier(outside, found.name)) is home:  # noqa: B023
            yield found, inside


def class_view(scope: Scope, cls: Class, clauses: dict[Class, list[nodes.TemplateParam]]) -> Scope:
    """A class's scope for a definition in `scope`, which has its own names for the parameters."""
    if isinstance(cls.parent, Class):
        outer = class_view(scope, cls.parent, clauses)
    else:
        outer = cls.state.scope.namespace.child("template")
        outer.lookup_point, outer.templated = scope.lookup_point, scope.templated
    if cls in clauses:
        outer = arguments.bind(outer, clauses[cls], cls.state.bound or ())
    view = outer.child("class", cls)
    view.names = cls.state.scope.names
    return view.child("template")


def _same_kinds(params: list[nodes.TemplateParam], args: Arguments) -> bool:
    pairs = zip(params, args, strict=True)
    return all(
        p.pack if isinstance(a, tuple) else not p.pack and isinstance(a, Value) == bool(p.value)
        for p, a in pairs
    )


def initializer_list(scope: Scope, element: TemplateArgument, loc: Location) -> Type:
    template = lookup.std_template(scope, "initializer_list", loc)
    if template is None:
        raise SourceError(
            loc, "this brace list needs std::initializer_list", "add #include <initializer_list>"
        )
    return type_from(scope, template, [element], loc)
