"""Template arguments: reading them, fitting them to parameters, and binding them in a scope.

See [temp.arg].
"""

from __future__ import annotations

from collections.abc import Sequence

from cxx2cl.sema import constants
from cxx2cl.sema.declarations import declarators
from cxx2cl.sema.device import fence_flag_arguments
from cxx2cl.sema.expressions import expressions
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import dependence, names
from cxx2cl.sema.state import Binding, Clause, Pack, Scope, Template
from cxx2cl.sema.templates import deduce, guides, packs
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed.describe import argument_name, quoted
from cxx2cl.typed.entities import Class, Entity, Field, TemplateArgument, Value, field_path
from cxx2cl.typed.patterns import (
    DECLTYPE_AUTO,
    Expansion,
    Placeholder,
    Undeduced,
    Unknown,
    dependent,
    is_dependent,
)
from cxx2cl.typed.types import (
    BOOL,
    NULLPTR,
    ClassType,
    EnumType,
    MemberPointer,
    Pointer,
    Reference,
    Type,
    class_of,
    is_integer,
)


@record
class Unconverted(Value):
    """A written value, before the type of its parameter is known."""

    expr: tree.Expr
    scope: Scope
    syntax: nodes.Expr


def evaluate(scope: Scope, written: Sequence[nodes.TemplateArg]) -> list[TemplateArgument]:
    result: list[TemplateArgument] = []
    for node in written:
        if not isinstance(node, nodes.PackExpansion):
            result.append(_one(scope, node))
        elif whole := _whole_pack(scope, node.pattern):
            result += whole
        else:
            for step, is_open in packs.steps(scope, node.pattern):
                argument = _one(step, node.pattern)
                result.append(dependent(Expansion(argument)) if is_open else argument)
    return result


def _whole_pack(scope: Scope, pattern: nodes.TemplateArg) -> list[TemplateArgument]:
    """A quick way through a plain `Ts...`, which recursion over a pack expands at every step."""
    name = names.plain_name(pattern)
    if name is None or len(name.parts) > 1 or name.parts[0].args is not None:
        return []
    pack = packs.pack_named(scope, name.parts[0].text)
    return [item.argument for item in pack.items if type(item) is Binding] if pack else []


def _one(scope: Scope, node: nodes.TemplateArg) -> TemplateArgument:
    name = names.plain_name(node)
    if name is not None:
        try:
            entity = names.require(scope, name).entities[0]
        except names.Dependent as cause:
            return cause.unknown(scope, name)
        if isinstance(entity, Binding) and name.parts[-1].args is None:
            return entity.argument
        named = names.type_named(scope, entity, name.parts[-1])
        if isinstance(named, ClassType):
            named.decl.state.named_bare = isinstance(entity, Class) and name.parts[-1].args is None
        if named is not None:
            return named.template if isinstance(named, Undeduced) else named
        node = name
    if isinstance(node, nodes.TypeId):
        return declarators.type_id(scope, node)
    if packs.is_dependent(scope, node):
        return packs.unknown(scope, node)
    syntax = node
    with scope.unit.entering(unevaluated=True):
        value = expressions.check(scope, syntax)
    return Unconverted(value.type, None, value, scope, syntax)


def kind_of(param: nodes.TemplateParam) -> str:
    return "value" if param.value else "type" if param.params is None else "template"


def placeholders(params: list[nodes.TemplateParam]) -> list[Placeholder]:
    made = [Placeholder(p.name or "?", i, kind_of(p), p.pack) for i, p in enumerate(params)]
    for placeholder in made:
        dependent(placeholder)
    return made


def own_arguments(made: Sequence[Placeholder]) -> tuple[TemplateArgument, ...]:
    """The arguments that make each parameter stand for itself."""
    return tuple([(dependent(Expansion(p)),) if p.pack else p for p in made])


def bind(
    outer: Scope, params: list[nodes.TemplateParam], args: Sequence[TemplateArgument]
) -> Scope:
    scope = outer.child("template")
    scope.templated = True
    for param, argument in zip(params, args, strict=False):
        _bind_one(scope, param, argument)
    return scope


def bind_clause(clause: Clause, args: Sequence[TemplateArgument]) -> Scope:
    return bind(clause.scope, clause.params, args)


def _bind_one(scope: Scope, param: nodes.TemplateParam, argument: TemplateArgument) -> None:
    scope.pattern = scope.pattern or is_dependent(argument)
    name = param.name
    if name and isinstance(argument, tuple):
        items: list[Entity] = [Binding(name, param.loc, None, item) for item in argument]
        scope.names[name] = [Pack(name, param.loc, None, items)]
    elif name:
        scope.names[name] = [Binding(name, param.loc, None, argument)]
        if param.value:
            dependence.note(scope, scope.names[name][0], param.value)


def distribute(
    template: Template, written: Sequence[TemplateArgument], loc: Location
) -> list[TemplateArgument | None]:
    """Give each parameter its share of a flat list; None where there is none."""
    given: list[TemplateArgument | None] = []
    rest = list(written)
    for placeholder in template.placeholders:
        if placeholder.pack:
            count = len(rest)
            if placeholder is not template.placeholders[-1]:
                param = template.declared.params[placeholder.index]
                steps = _expanded(template.declared.scope, param)
                count = count if steps is None else len(steps)
            given.append(tuple(rest[:count]) or None)
            rest = rest[count:]
        else:
            given.append(rest.pop(0) if rest else None)
    if rest:
        error = SourceError(loc, f"too many template arguments for '{template.name}'")
        raise error.note(template.loc, f"it takes {len(template.placeholders)}")
    return given


def complete(
    template: Template,
    given: Sequence[TemplateArgument | None],
    loc: Location,
    partly: bool = False,
) -> tuple[TemplateArgument, ...]:
    """Check and convert each argument, and fill in the defaults; `partly` stops at a gap."""
    scope = bind_clause(template.declared, ())
    result: list[TemplateArgument] = []
    for index, (param, argument) in enumerate(zip(template.declared.params, given, strict=True)):
        if argument is None and partly:
            break
        if argument is None:
            argument = () if param.pack else _default(template, index, result, loc)
        context = guides.parameter_scope(scope, template.declared, index) if param.value else scope
        if isinstance(argument, tuple):
            scope.unit.check_pack(len(argument), loc)
            argument = _fit_pack(context, param, argument, loc, partly)
        else:
            argument = _fit(context, param, argument, loc)
        _bind_one(scope, param, argument)
        result.append(argument)
    return tuple(result)


def _default(
    template: Template, index: int, earlier: list[TemplateArgument], loc: Location
) -> TemplateArgument:
    clause = template.defaults.get(index)
    if clause is None:
        name = template.placeholders[index].name
        if template.kind in ("function", "guide"):
            raise SourceError(loc, f"the template parameter '{name}' cannot be deduced")
        error = SourceError(loc, f"too few template arguments for '{template.name}'")
        raise error.note(template.declared.params[index].loc, f"'{name}' has no argument")
    default = clause.params[index].default
    assert default is not None
    return _one(guides.parameter_scope(bind_clause(clause, earlier), clause, index), default)


def _fit_pack(
    scope: Scope,
    param: nodes.TemplateParam,
    items: tuple[TemplateArgument, ...],
    loc: Location,
    partly: bool,
) -> tuple[TemplateArgument, ...]:
    steps = _expanded(scope, param)
    if steps is None:
        if param.value and not items:  # `enable_if_t<..., int>...` must fail with no argument too
            value_type(scope, param)
        return tuple([_fit(scope, param, item, loc) for item in items])
    if scope.pattern or is_dependent(items):
        return items
    if len(items) > len(steps) or (len(items) < len(steps) and not partly):
        error = SourceError(loc, f"this pack takes {len(steps)} arguments, not {len(items)}")
        raise error.note(param.loc, "it expands another pack")
    return tuple([_fit(step, param, item, loc) for step, item in zip(steps, items, strict=False)])


def _expanded(scope: Scope, param: nodes.TemplateParam) -> list[Scope] | None:
    """A scope for each parameter that `Ts... Vs` stands for, if `Ts` is a pack."""
    node = param.value or param
    if not param.pack or kind_of(param) == "type" or not packs.packs_in(scope, node):
        return None
    return packs.scopes(scope, node, pack=True)


def kinds(params: list[nodes.TemplateParam]) -> tuple[object, ...]:
    """A key that is equal for two lists that take the same kinds of argument."""
    return tuple([(kind_of(p), p.pack, kinds(p.params or [])) for p in params])


def _takes(template: Template, wanted: list[nodes.TemplateParam]) -> bool:
    """Whether `template` can be used as a template parameter with these parameters would be."""
    given = template.placeholders
    for index, param in enumerate(wanted):
        if param.pack:
            return all(p.kind == kind_of(param) for p in given[index:])
        at = min(index, len(given) - 1) if given[-1].pack else index
        if at >= len(given) or given[at].kind != kind_of(param):
            return False
    return all(p.pack or p.index in template.defaults for p in given[len(wanted) :])


def _fit(
    scope: Scope, param: nodes.TemplateParam, argument: TemplateArgument, loc: Location
) -> TemplateArgument:
    if isinstance(argument, (Expansion, Unknown)):
        return argument
    kind = kind_of(param)
    if isinstance(argument, Placeholder):
        fits = argument.kind == kind
    elif kind == "value" and isinstance(argument, Value):
        converted = _convert(scope, param, argument, loc)
        if isinstance(converted, Value) and is_integer(converted.type):
            fence_flag_arguments.keep_apart(scope, param, converted, loc)
        return converted
    elif kind == "template":
        # Inside a class template, its own name stands for the template too.
        state = argument.decl.state if isinstance(argument, ClassType) else None
        if state and state.template and state.named_bare:
            argument = state.template
        fits = isinstance(argument, Template)
        if isinstance(argument, Template) and param.params and not _takes(argument, param.params):
            error = SourceError(loc, f"the template '{argument.name}' has the wrong parameters")
            raise error.note(param.loc, "it must fit this declaration")
    else:
        fits = kind == "type" and isinstance(argument, Type)
    if not fits:
        shown = "a value" if isinstance(argument, Value) else f"'{argument_name(argument)}'"
        what = f"'{param.name}'" if param.name else "this parameter"
        error = SourceError(loc, f"the template argument for {what} must be a {kind}, not {shown}")
        raise error.note(param.loc, "the parameter is declared here")
    return argument


def value_type(scope: Scope, param: nodes.TemplateParam) -> Type:
    assert param.value is not None
    return declarators.parameter_type(scope, param.value).bare


def value_types(clause: Clause, args: Sequence[TemplateArgument]) -> tuple[Type, ...]:
    """The types of a declaration's non-type parameters."""
    scope = bind_clause(clause, args)
    values = [param for param in clause.params if param.value]
    found: list[Type] = []
    for param in values:
        steps = _expanded(scope, param)
        found += [value_type(step, param) for step in ([scope] if steps is None else steps)]
    return tuple(found)


def _convert(
    scope: Scope, param: nodes.TemplateParam, argument: Value, loc: Location
) -> TemplateArgument:
    target = value_type(scope, param)
    if argument.type is target and not isinstance(argument, Unconverted):
        return argument
    if isinstance(argument, Unconverted):
        value, context = argument.expr, argument.scope
    else:
        value, context = expressions.of_value(argument, loc), scope
    if target is DECLTYPE_AUTO and isinstance(argument, Unconverted):
        target = expressions.declared_type(context, argument.syntax, value).bare
    elif declarators.has_auto(target):
        target = deduce.auto_type(context, target, value).bare
    elif target.dependent:
        if not (is_integer(value.type) or isinstance(value.type, EnumType)):
            return dependent(Unknown("value", "value"))
        target = value.type.bare
    with scope.unit.entering(unevaluated=True):
        converted = initialize.copy(context, value, target)
    if isinstance(target, (Pointer, MemberPointer, Reference)) or target is NULLPTR:
        if is_integer(value.type) and not isinstance(target, Reference):
            scope.unit.overlook(loc, "a null pointer as a template argument is 'nullptr'")
        entity = constants.entity(context, converted, "a template argument")
        owner = class_of(target.owner) if isinstance(target, MemberPointer) else None
        member = field_path(entity)[0] if isinstance(entity, Field) else entity
        if scope.unit.mode.sfinae and member and owner and member.parent is not owner:
            raise SourceError(loc, f"'{member.name}' is a member of a base of '{owner.name}'")
        return scope.unit.value(target, entity)
    if not (is_integer(target) or isinstance(target, EnumType)):
        raise SourceError(
            param.loc,
            f"a template parameter cannot have the type {quoted(target)}",
            "use an integer, or pass a type that holds the constant",
        )
    folded = constants.fold(context, converted, "a template argument")
    if not isinstance(folded, tree.Literal) and (
        flags := fence_flag_arguments.argument(scope, folded, target)
    ):
        return flags
    number = constants.integer(context, folded, "a template argument")
    if (target is not BOOL or scope.unit.mode.sfinae) and initialize.narrows(
        context, value, target
    ):
        raise SourceError(value.loc, f"this template argument does not fit in {quoted(target)}")
    return scope.unit.value(target, number)


def levels(entity: Entity) -> list[Class]:
    """The class template instances around `entity`, outermost first."""
    found: list[Class] = []
    parent = entity.parent
    while isinstance(parent, Class):
        if parent.state.bound is not None:
            found.insert(0, parent)
        parent = parent.parent
    return found
