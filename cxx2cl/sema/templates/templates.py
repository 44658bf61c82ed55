"""Declaring templates, their specialisations and their explicit instantiations.

See [temp.decls], [temp.expl.spec], [temp.explicit].
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

from cxx2cl.sema.declarations import (
    classes,
    declarations,
    fitness,
    functions,
    late_members,
    variables,
)
from cxx2cl.sema.device import call_specialization, kernels
from cxx2cl.sema.names import lookup, names
from cxx2cl.sema.state import Clause, Friend, OutOfLine, Scope, Signature, Template
from cxx2cl.sema.templates import arguments, deduce, instantiate, ordering
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.syntax import nodes
from cxx2cl.typed.describe import qualified_name, template_signature
from cxx2cl.typed.entities import Class, Entity, Function, Namespace, TemplateArgument, Variable
from cxx2cl.typed.patterns import shape
from cxx2cl.typed.types import ClassType

Params = list[nodes.TemplateParam]


def declare(scope: Scope, node: nodes.TemplateDecl) -> None:
    clauses: list[Params] = []
    syntax: nodes.Decl = node
    while isinstance(syntax, nodes.TemplateDecl):
        clauses.append(syntax.params)
        syntax = syntax.decl
    if isinstance(syntax, nodes.DeductionGuide):
        declare_guide(scope, syntax, clauses[-1])
        return
    kind, name = _subject(syntax)
    if kind == "class":
        fitness.check_class_template(scope, syntax)
    if kind == "enum":
        if not _defer_member(scope, [clause for clause in clauses if clause], syntax, name):
            raise SourceError(
                name.loc, "an enum cannot be a template", "make it a member of a class template"
            )
        return
    if _is_friend(syntax):
        _befriend(scope, kind, name, Clause(clauses[-1], syntax, scope.frozen()))
        return
    clauses = [clause for clause in clauses if clause]
    if _defer_member(scope, clauses, syntax, name):
        return
    inside = names.qualifier(scope, name)
    home = scope if inside is None else declarations.reopened(scope, inside)
    if not clauses:
        _specialize(scope, home, kind, name, syntax)
    elif name.parts[-1].args is not None and kind == "function" and not _is_constructor(home, name):
        raise SourceError(
            name.loc,
            "a function template cannot be partially specialised",
            "overload it: leave out the '<...>' after its name",
        )
    elif name.parts[-1].args is not None and kind != "function":
        _partial(home, name, Clause(clauses[-1], syntax, home.frozen()))
    else:
        _primary(
            home,
            kind,
            name,
            Clause(clauses[-1], syntax, home.frozen()),
            qualified=inside is not None,
        )


def _subject(syntax: nodes.Decl) -> tuple[str, nodes.Name]:
    """What kind of thing a template declares, and under which name."""
    name: nodes.Name | None = None
    kind = "function"
    if isinstance(syntax, nodes.AliasDecl):
        kind, name = "alias", nodes.Name(syntax.loc, [nodes.NamePart(syntax.loc, syntax.name)])
    elif isinstance(syntax, nodes.FunctionDef):
        name = syntax.declarator.name
    elif isinstance(syntax, nodes.SimpleDecl) and len(syntax.declarators) == 1:
        declarator = syntax.declarators[0].declarator
        kind, name = "function" if functions.declares(declarator) else "variable", declarator.name
    elif isinstance(syntax, nodes.SimpleDecl) and isinstance(
        syntax.specifiers.type, nodes.ClassSpec
    ):
        kind, name = "class", syntax.specifiers.type.name
    elif isinstance(syntax, nodes.SimpleDecl) and isinstance(
        syntax.specifiers.type, nodes.EnumSpec
    ):
        kind, name = "enum", syntax.specifiers.type.name
    if name is None:
        raise SourceError(syntax.loc, "a template declares one class, function, variable or alias")
    return kind, name


def _is_constructor(home: Scope, name: nodes.Name) -> bool:
    return home.cls is not None and home.cls.name == name.parts[-1].text


def _is_friend(syntax: nodes.Decl) -> bool:
    declares = isinstance(syntax, (nodes.SimpleDecl, nodes.FunctionDef))
    return declares and "friend" in syntax.specifiers.words  # type: ignore[attr-defined]


def is_definition(syntax: nodes.Decl) -> bool:
    if not isinstance(syntax, nodes.SimpleDecl):
        return True
    if syntax.declarators:
        return syntax.declarators[0].init is not None
    spec = syntax.specifiers.type
    return isinstance(spec, nodes.ClassSpec) and spec.members is not None


def create(
    kind: str, name: str, part: nodes.Node, clause: Clause, parent: Entity | None
) -> Template:
    template = Template(name, part.loc, parent, kind, clause, arguments.placeholders(clause.params))
    _merge(template, clause, part)
    return template


def _merge(template: Template, clause: Clause, part: nodes.Node) -> None:
    for index, param in enumerate(clause.params):
        if param.default is not None:
            template.defaults[index] = clause
    if template.declared.scope.templated and not clause.scope.templated:
        # A member template of a class template's instance is specialised afresh.
        if not template.specialized:
            template.defined, template.partials = None, []
        template.specialized = True
    if is_definition(clause.syntax):
        if template.defined and not template.defined.scope.templated:
            raise lookup.redefinition(template.name, part.loc, template)
        template.defined = clause
        if template.kind == "class":
            for earlier in (template.declared, *template.redeclared):
                written = instantiate.class_syntax(earlier).attributes
                fitness.require_repeated(written, instantiate.class_syntax(clause))
        if template.kind != "function":
            template.loc = part.loc
    elif clause is not template.declared:
        template.redeclared += (clause,)


def _primary(
    home: Scope, kind: str, name: nodes.Name, clause: Clause, *, qualified: bool
) -> Template:
    part = name.parts[-1]
    key, shown = functions.names_for(home, part) if kind == "function" else (part.text, part.text)
    made = create(kind, shown, part, clause, home.owner)
    if kind == "function" and (words := functions.overriding_words(clause.syntax)):
        raise SourceError(part.loc, f"a template cannot be '{words[0]}'")
    for other in home.home.names.get(key, []):
        if isinstance(other, Template) and other.kind == kind != "alias" and _same(made, other):
            _merge(other, clause, part)
            return other
    if qualified:
        raise SourceError(part.loc, f"no template '{part.text}' like this one was declared there")
    hidden = home.unit.hidden_templates.get((home.home, key))
    if hidden and not made.defined and (friend := _same_among(made, hidden, defined=True)):
        _merge(friend, clause, part)
        made = friend
    lookup.declare(home.home, made, key)
    classes.note_member(home, made)
    if kind in ("class", "variable"):  # a function sees itself only from its body, an alias never
        clause.scope.lookup_point = home.frozen().lookup_point
    if kind == "function" and not (home.templated or home.cls) and _is_read_at_once(made):
        instantiate.pattern_of(made)
    if kind == "function":
        call_specialization.note_overloads(home, home.home.names[key], made)
    return made


def _is_read_at_once(template: Template) -> bool:
    """To report a fault even if it is never used, or to notice overloads that differ in spaces."""
    clause = template.declared
    if not _on_use(template):
        return True
    if template.loc.file.bundled:
        return False
    return clause.scope.unit.space_aliases or late_members.writes_space(clause.syntax)


def _same(new: Template, old: Template) -> bool:
    kinds = [arguments.kinds(t.declared.params) for t in (new, old)]
    if new.kind != "function":
        if kinds[0] != kinds[1]:
            error = SourceError(
                new.loc, f"'{new.name}' was declared with other template parameters"
            )
            raise error.note(old.loc, "it was first declared here")
        return True
    in_class = (
        new.declared.scope.cls is not None and new.declared.scope.cls.state.position is not None
    )
    if kinds[0] != kinds[1] or in_class or (new.defined and old.defined and _on_use(new)):
        return False
    return _function_shape(new) == _function_shape(old)


def same_function(first: Template, second: Template) -> bool:
    """Whether two function templates of one name and scope are declared alike."""
    kinds = [arguments.kinds(t.declared.params) for t in (first, second)]
    return first is second or (
        kinds[0] == kinds[1] and _function_shape(first) == _function_shape(second)
    )


def _on_use(template: Template) -> bool:
    return template.loc.site.file.on_use


def _function_shape(template: Template) -> object:
    if template.shape is None:
        template.shape = shape(instantiate.pattern_of(template).type), _value_shapes(template)
    return template.shape


def _value_shapes(template: Template) -> object:
    own = arguments.own_arguments(template.placeholders)
    return shape(arguments.value_types(template.declared, own))


def _primary_named(scope: Scope, name: nodes.Name) -> Template:
    template = names.template_named(names.require(scope, name).entities[0])
    if not isinstance(template, Template) or template.kind not in ("class", "variable"):
        raise SourceError(name.loc, f"'{name.parts[-1].text}' is not a template to specialise")
    return template


def _partial(home: Scope, name: nodes.Name, clause: Clause) -> None:
    part = name.parts[-1]
    primary = _primary_named(home, nodes.Name(part.loc, [part]))
    made = create(primary.kind, primary.name, part, clause, primary.parent)
    scope = arguments.bind_clause(clause, arguments.own_arguments(made.placeholders))
    made.pattern = instantiate.specialized_arguments(scope, primary, clause)
    key = shape(made.pattern)
    for other in primary.partials:
        if shape(other.pattern) == key and _same_parameters(made, other):
            _merge(other, clause, part)
            return
    primary.partials.append(made)


def adopt_partials(template: Template) -> None:
    """Give an instance's member template the partial specialisations from outside the class."""
    if template.specialized:
        return
    for found, scope in instantiate.out_of_line(template, template.kind, None, partials=True):
        if found not in template.adopted:
            template.adopted.add(found)
            _partial(scope, found.name, Clause(found.clauses[-1], found.syntax, scope))


def _same_parameters(a: Template, b: Template) -> bool:
    alike = arguments.kinds(a.declared.params) == arguments.kinds(b.declared.params)
    return alike and _value_shapes(a) == _value_shapes(b)


def _defer_member(
    scope: Scope, clauses: list[Params], syntax: nodes.Decl, name: nodes.Name
) -> bool:
    """Put aside the definition of a class template's member, if that is what this is."""
    if not clauses or len(name.parts) == 1:
        return False
    own = arguments.own_arguments(arguments.placeholders(clauses[0]))
    pattern = arguments.bind(scope, clauses[0], own)
    for count in range(1, len(name.parts)):
        prefix = nodes.Name(name.loc, name.parts[:count], name.rooted)
        entity = names.require(pattern, prefix, types=True).entities[0]
        if isinstance(entity, Template) and names.as_type(pattern, prefix).dependent:
            part, kind = name.parts[-1], _subject(syntax)[0]
            partial = part.args is not None and kind != "function"
            member = OutOfLine(kind, clauses, syntax, name, scope.frozen(), partial)
            entity.members.setdefault(part.text, []).append(member)
            return True
    return False


def _specialize(scope: Scope, home: Scope, kind: str, name: nodes.Name, syntax: nodes.Decl) -> None:
    part = name.parts[-1]
    if kind == "function":
        function, signature = specialization(scope, home, name, syntax)
        if function.state.status != "declared" and not function.state.specialized:
            raise _too_late(part)
        functions.specialize(function, syntax, signature)
        if isinstance(syntax, nodes.FunctionDef):
            kernels.note_specialization(scope, function, syntax)
            if part.loc.site.file.on_use:
                signature.scope.lookup_point = scope.frozen().lookup_point
            else:
                scope.unit.use(function, part.loc)
        return
    if part.args is None:  # a member of one instance of a class template
        declarations.declare(scope, syntax)
        return
    primary = _primary_named(home, nodes.Name(part.loc, [part]))
    clause = Clause([], syntax, home)
    args = instantiate.specialized_arguments(scope, primary, clause)
    if kind == "variable":
        if isinstance(primary.instances.get(args), Variable):
            raise _too_late(part)
        primary.instances[args] = made = variables.from_template(home, syntax, args)
        scope.unit.explicit_statics.append(made)
        return
    cls = instantiate.class_for(primary, args)
    if (cls.complete or cls.state.fault) and not cls.state.bound and not is_definition(syntax):
        return  # it is only declared again
    if cls.complete:
        raise _too_late(part) if cls.state.bound else lookup.redefinition(part.text, part.loc, cls)
    cls.state.pending, cls.loc = None, part.loc
    if is_definition(syntax):
        outer = home if home.cls else primary.declared.scope.home
        classes.define(cls, instantiate.class_syntax(clause), outer)


def _too_late(part: nodes.NamePart) -> SourceError:
    return SourceError(
        part.loc,
        f"this specialisation of '{part.text}' comes after its first use",
        "move it before that use",
    )


def specialization(
    scope: Scope, home: Scope, name: nodes.Name, syntax: nodes.Decl
) -> tuple[Function, Signature]:
    """The function that an explicit specialisation or instantiation names."""
    part = name.parts[-1]
    key, _ = functions.names_for(home, part)
    explicit = None if part.args is None else arguments.evaluate(scope, part.args)
    entities = names.find_part(home, None, nodes.NamePart(part.loc, key), types=False).entities
    kernel = any(isinstance(e, Template) and kernels.is_kernel(e.declared.syntax) for e in entities)
    signature = functions.signature_of(home, syntax, scope, kernel)
    fitting = [f for e in entities if (f := _fitting(scope, e, explicit, signature, part))]
    if function := ordering.most_specialized(scope, fitting):
        return function, signature
    problem = "several templates fit" if fitting else "no template fits"
    error = SourceError(part.loc, f"{problem} '{template_signature(part.text, signature.type)}'")
    for entity in entities:
        if isinstance(entity, Template) and entity.kind == "function":
            shown = template_signature(qualified_name(entity), instantiate.pattern_of(entity).type)
            error.note(entity.loc, f"candidate: {shown}")
    raise error.help("write the same parameter types as the template, with its arguments filled in")


def _fitting(
    scope: Scope,
    entity: Entity,
    explicit: list[TemplateArgument] | None,
    signature: Signature,
    part: nodes.NamePart,
) -> Function | None:
    found: object = entity if explicit is None else None
    if isinstance(entity, Template) and entity.kind == "function":
        found = scope.unit.attempt(
            lambda: deduce.from_type(scope, entity, explicit, signature.type, part.loc)
        )
    elif not isinstance(entity.parent, Class):
        return None
    if isinstance(found, Function) and functions.same_signature(found, signature, spaces=False):
        return found
    return None


def instantiate_explicitly(scope: Scope, node: nodes.Instantiation) -> None:
    kind, name = _subject(node.decl)
    if kind == "class":
        fitness.check_class_template(scope, node.decl)
        named = names.as_type(scope, name)
        if isinstance(named, ClassType) and not node.extern:
            classes.require_complete(named, name.loc)
            kernels.note_class(scope, named.decl, name.loc)
    elif kind == "function" and not node.extern:
        inside = names.qualifier(scope, name)
        home = scope if inside is None else declarations.reopened(scope, inside)
        function, _ = specialization(scope, home, name, node.decl)
        kernels.note_specialization(scope, function, node.decl)
        if not function.kernel:
            scope.unit.requested.append((function, name.loc))
    elif kind == "variable" and not node.extern:
        variables.instantiate_explicitly(scope, name)


def declare_guide(scope: Scope, node: nodes.DeductionGuide, params: Params) -> None:
    primary = _primary_named(scope, node.name)
    clause = Clause(params, node, scope.frozen())
    primary.guides.append(create("guide", primary.name, node, clause, scope.owner))


def _befriend(scope: Scope, kind: str, name: nodes.Name, clause: Clause) -> None:
    cls = scope.cls
    part = name.parts[-1]
    if cls is None:
        raise SourceError(part.loc, "'friend' belongs in a class")
    namespace = scope.namespace
    if kind == "class" and not any(step.args is not None for step in name.parts[:-1]):
        found = names.find(scope, name, types=True).entities
        template = names.template_named(found[0]) if found else None
        if not isinstance(template, Template):
            template = _primary(
                namespace,
                kind,
                name,
                Clause(clause.params, clause.syntax, namespace),
                qualified=False,
            )
        cls.state.friends.append(template)
        return
    parent = namespace.owner if isinstance(namespace.owner, Namespace) else None
    made = create(kind, part.text, part, clause, parent)
    cls.state.friend_functions.setdefault(part.text, []).append(Friend(clause.syntax, scope, made))
    scope.unit.friend_names.add(part.text)
    if not is_definition(clause.syntax):
        return
    if declared := _same_among(made, namespace.names.get(part.text, []), defined=False):
        _merge(declared, clause, part)
    else:
        scope.unit.hidden_templates.setdefault((namespace, part.text), []).append(made)
    cls.state.hidden_friends.setdefault(part.text, []).append(declared or made)


def _same_among(made: Template, others: Sequence[Entity], *, defined: bool) -> Template | None:
    """One declaration of a function template may be a friend's, in a class: [temp.friend]."""
    unit = made.declared.scope.unit
    for other in others:
        if not isinstance(other, Template) or other.kind != "function":
            continue
        if (
            bool(other.defined) == defined
            and unit.attempt(functools.partial(same_function, made, other)) is True
        ):
            return other
    return None
