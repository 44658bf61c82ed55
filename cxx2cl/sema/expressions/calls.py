"""Calls of functions and of function objects: [expr.call], [over.call]."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from cxx2cl.sema import advice, constants, library, places
from cxx2cl.sema.declarations import bodies
from cxx2cl.sema.device import builtins, call_specialization
from cxx2cl.sema.expressions import (
    casts,
    exception_specs,
    expressions,
    literals,
    member_pointers,
    members,
    operators,
)
from cxx2cl.sema.initialization import initialize, special
from cxx2cl.sema.names import access, lookup, names
from cxx2cl.sema.overloads import conversions, overload
from cxx2cl.sema.state import BuiltinName, FunctionState, Overloads, Scope, Signature, Template
from cxx2cl.sema.templates import deduce, ordering
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout, tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Class, Function
from cxx2cl.typed.patterns import UNTYPED
from cxx2cl.typed.tree import LVALUE, PRVALUE, Expr
from cxx2cl.typed.types import ClassType, FunctionType, MemberPointer, Pointer, Reference, Type

_CASTS = ("move", "forward", "as_const")


def check_call(scope: Scope, node: nodes.Call) -> Expr:
    callee, loc = node.callee, node.loc
    if isinstance(callee, nodes.Member) and callee.name.parts[-1].text.startswith("~"):
        return members.destructor_call(scope, callee)
    inner = (
        callee.items[0] if isinstance(callee, nodes.Paren) and len(callee.items) == 1 else callee
    )
    if not isinstance(inner, nodes.Name):
        target = expressions.check(scope, callee)
        return call(scope, loc, target, expressions.check_list(scope, node.args))
    found, part = names.find(scope, inner), inner.parts[-1]
    entities = found.entities
    if entities and lookup.is_type_like(entities[0]):
        t = names.type_named(scope, entities[0], part)
        if t is not None:
            names.check_typename(scope, inner, written=False, is_type=True)
            built = casts.functional(scope, loc, t, expressions.check_list(scope, node.args))
            return special.check_temporary(scope, built)
    args = expressions.check_list(scope, node.args)
    if not entities or lookup.is_function(entities[0]):
        if inner is callee and found.inside is None and found.naming is None:
            written = [*node.args, part]
            more = lookup.for_call(scope, part.text, entities, args, written, loc)
            if more is not entities and not lookup.declared_in_block(scope, part.text):
                found.entities = more
        if not found.entities:
            made = (
                builtins.compiler_call(scope, loc, part.text, args)
                if found.inside is None
                else None
            )
            if made is None:
                raise advice.undeclared(scope, found.inside, part, types=False)
            return made
    return call(scope, part.loc, expressions.named(scope, found, part), args)


def call(scope: Scope, loc: Location, callee: Expr, args: list[Expr]) -> Expr:
    if isinstance(callee, Overloads):
        return _overloaded(scope, callee, args)
    if isinstance(callee.type, ClassType):
        made = operators.member_operator(scope, loc, "()", callee, args)
        if made is not None:
            return made
        pointers = [t for t in operators.conversion_targets(callee) if ty.is_code(t)]
        pointers = _fitting_pointers(scope, loc, pointers, args) if len(pointers) > 1 else pointers
        callee = initialize.copy(scope, callee, pointers[0]) if len(pointers) == 1 else callee
    t = places.decayed_type(callee.type)
    if not (isinstance(t, Pointer) and isinstance(t.target, FunctionType)):
        raise SourceError(loc, f"{expressions.describe_value(callee)} cannot be called")
    if isinstance(callee, tree.Deref):
        callee = callee.pointer
    if isinstance(callee, tree.EntityRef) or constants.try_fold(scope, places.value(callee)):
        entity = constants.entity(scope, places.value(callee), "a function pointer")
        if isinstance(entity, Function):
            made = _overloaded(scope, Overloads(loc, UNTYPED, LVALUE, entity.name, [entity]), args)
            if isinstance(made, tree.Call):
                made.may_throw = not t.target.noexcept
            return made
        if isinstance(scope.owner, Function):
            scope.unit.calling_null.append(scope.owner)
    return _indirect(scope, loc, stand_in(scope, loc, t.target), None, places.value(callee), args)


def _indirect(
    scope: Scope, loc: Location, unknown: Function, on: Expr | None, pointer: Expr, args: list[Expr]
) -> Expr:
    """A call through a pointer that is known only at run time."""
    t, count = unknown.type, len(unknown.type.params)
    if len(args) < count or (len(args) > count and not t.variadic):
        raise SourceError(loc, f"{quoted(pointer.type)} takes {count} arguments")
    if not scope.unit.mode.unevaluated:
        scope.unit.indirect_calls.add(t)
    converted = convert_arguments(scope, loc, unknown, args)
    shape = expressions.result_shape(t.result, loc, scope)
    return without_extras(scope, tree.Call(loc, *shape, unknown, on, converted, through=pointer))


def _fitting_pointers(
    scope: Scope, loc: Location, types: list[Type], args: list[Expr]
) -> list[Type]:
    """An object that converts to several function pointers is called as the best of them."""
    resolution, meaning = overload.Resolution(scope, loc, args), {}
    for t in types:
        if isinstance(t, Pointer) and isinstance(t.target, FunctionType):
            meaning[function := stand_in(scope, loc, t.target)] = t
            resolution.add(function)
    return [meaning[c.function] for c in resolution.finalists() if c.function]


def stand_in(scope: Scope, loc: Location, t: FunctionType) -> Function:
    """What a pointer names, where only its type is known."""
    state = FunctionState(Signature(t, [], [], scope, None), defaults=[None] * len(t.params))
    return Function("(function)", loc, None, ty.with_noexcept(t, noexcept=False), "function", state)


def _overloaded(scope: Scope, callee: Overloads, args: list[Expr]) -> Expr:
    loc, entities, on = callee.loc, callee.entities, callee.object
    if len(entities) == 1 and isinstance(entities[0], BuiltinName) and callee.explicit is None:
        return builtins.call(scope, loc, entities[0], args)
    if on is None and callee.naming is not None:
        on = members.optional_object(scope, callee.naming, loc)
    resolution = overload.Resolution(scope, loc, args)
    resolution.explicit, resolution.naming = callee.explicit, callee.naming
    resolution.add_all(entities, on)
    if (
        not resolution.viable
        and callee.object is None
        and not (scope.unit.mode.sfinae and callee.naming)
    ):
        # A function of the user's that is named like a built-in does not hide it.
        fallback = builtins.function_named(scope, callee.name)
        if fallback is not None and fallback not in entities:
            resolution.add(fallback)
    function = resolution.best(f"the call to '{callee.name}'").function
    assert function is not None
    if callee.through is not None and on is not None and isinstance(function.parent, Class):
        on = members.as_owner(on, None, function.parent, loc)
        return _indirect(scope, loc, function, on, callee.through, args)
    if function.this is None:
        made = finish(scope, loc, function, None, args, callee.naming)
        return members.after_evaluating(callee.object, made) if callee.object else made
    if on is None:
        assert callee.naming is not None
        if scope.unit.mode.sfinae:  # even unevaluated, a method needs an object
            raise members.needs_object(scope, function, loc)
        on = members.implicit_object(scope, callee.naming, function, loc)
    return finish(scope, loc, function, on, args, callee.naming, qualified=callee.qualified)


def convert_arguments(
    scope: Scope, loc: Location, function: Function, args: list[Expr]
) -> list[Expr]:
    if scope.unit.mode.destination != "private":
        with scope.unit.entering(destination="private"):
            return convert_arguments(scope, loc, function, args)
    converted = []
    for index, t in enumerate(function.type.params):
        if index < len(args):
            converted.append(initialize.copy(scope, _unpacked(args[index], t), t))
        else:
            converted.append(_default_argument(function, index, loc))
        if isinstance(t, ClassType):
            special.use_destructor(scope, t, loc)
    return converted + [_extra(scope, arg) for arg in args[len(converted) :]]


def _unpacked(arg: Expr, t: Type) -> Expr:
    """As in g++, a const reference gets a copy of a packed member, which may be misaligned."""
    if type(arg) is not tree.Member or not (isinstance(t, Reference) and t.target.const):
        return arg
    field, cls = arg.field, ty.class_of(arg.type)
    if not (field.packed or field.parent.packed) or isinstance(field.type, (ty.Array, Reference)):
        return arg
    misplaced = layout.field_align(field) < layout.align_of(field.type)
    copies = misplaced and conversions.binds_rvalues(t) and t.target.space is None
    return places.load(arg) if copies and (cls is None or cls.state.plain) else arg


def _extra(scope: Scope, arg: Expr) -> Expr:
    """An argument for `...`, which copies an object: [expr.call]."""
    arg = expressions.settled(scope, arg)
    if isinstance(arg.type, ClassType) and not scope.unit.mode.unevaluated:
        return initialize.copy(scope, arg, arg.type)
    return places.value(arg)


def _default_argument(function: Function, index: int, loc: Location) -> Expr:
    default = function.state.defaults[index]
    assert default is not None
    node, scope = default
    unit, key = scope.unit, (function, index)
    if key in unit.open_default_arguments:
        raise SourceError(loc, f"a default argument of '{function.name}' needs itself")
    unit.open_default_arguments.add(key)
    try:
        made = initialize.copy(scope, expressions.check(scope, node), function.type.params[index])
    finally:
        unit.open_default_arguments.remove(key)
    for part in walk.expressions(made):
        if (
            isinstance(part, tree.VarRef)
            and part.variable.storage == "param"
            and part.variable.name != "self"
        ):
            raise SourceError(part.loc, "a default argument cannot use a parameter or 'this'")
    return made


def finish(
    scope: Scope,
    loc: Location,
    function: Function,
    on: Expr | None,
    args: list[Expr],
    naming: Class | None,
    order: str | None = None,
    qualified: bool = False,
) -> Expr:
    """The call of a function that has been chosen. If its name is `qualified`, that is final."""
    if function.state.builtin:
        return builtins.finish(scope, loc, function, args)
    bodies.check_callable(scope, function, naming, loc)
    converted = convert_arguments(scope, loc, function, args)
    if on is not None:
        assert isinstance(function.parent, Class)
        if naming is not None:
            access.check_object(scope, on.type, function.state.template or function, loc)
        on = members.as_owner(on, naming, function.parent, loc)
        if function.type.this_space and on.type.space is None:
            on = tree.Reinterpret(
                loc, ty.qualified(on.type, space=function.type.this_space), on.category, on
            )
        if function.virtual and not qualified:
            from cxx2cl.sema.expressions import virtual_calls

            known = virtual_calls.known_target(scope, function, on)
            if known is None:
                scope.unit.dispatches = True
                shape = expressions.result_shape(function.type.result, loc, scope)
                made = tree.Call(loc, *shape, function, on, converted, order, virtual=True)
                return without_extras(scope, made)
            function, on = known
        if function.state.trivial:
            return tree.Assign(loc, on.type, LVALUE, on, places.load(converted[0]))
    if not library.is_std(function, *_CASTS):
        function, converted = call_specialization.call(scope, function, args, converted)
    t, category = expressions.result_shape(bodies.result_of(function, loc), loc, scope)
    if len(converted) == 1 and function.loc.site.file.system:
        # These are casts, and a call would only clutter the output.
        if library.is_std(function, *_CASTS):
            return tree.Reinterpret(
                loc,
                ty.qualified(t, space=converted[0].type.space),
                category,
                converted[0],
                called=True,
            )
        if library.is_std(function, "addressof"):
            return places.address(loc, converted[0])
    scope.unit.use(function, loc)
    return without_extras(scope, tree.Call(loc, t, category, function, on, converted, order))


def without_extras(scope: Scope, made: tree.Call | tree.Construct) -> Expr:
    """With no `va_list`, a body cannot read what `...` takes. So that is only evaluated."""
    function, count = made.function, len(made.function.type.params)
    if len(made.args) == count or scope.unit.mode.unevaluated:
        return made
    direct = isinstance(made, tree.Construct) or made.through is None
    if direct and function.state.definition is None and library.is_native(function):
        function.state.passed_extras |= function.state.status != "declared"
        return made
    made.args, extras = made.args[:count], made.args[count:]
    earlier = [made.object] if isinstance(made, tree.Call) and made.object else []
    earlier += made.args if made.order else []
    if any(map(places.has_effects, earlier)) and any(map(places.has_effects, extras)):
        raise SourceError(
            made.loc,
            "here an argument for C's '...' cannot have side effects",
            "put it in a variable first",
        )
    result: Expr = made
    for extra in reversed(extras):
        result = members.after_evaluating(extra, result)
    return result


def _reference(scope: Scope, e: Overloads, function: Function) -> Expr:
    bodies.check_callable(scope, function, e.naming, e.loc)
    bodies.result_of(function, e.loc)
    if function.this is not None:
        if not e.address or e.object is not None:
            raise SourceError(
                e.loc, f"the method '{e.name}' must be called", f"write '{e.name}(...)'"
            )
        assert isinstance(function.parent, Class)
        scope.unit.dispatches |= function.virtual
        member_pointers.check_unique(scope, e.naming, function.parent, e.loc)
        t = ty.member_pointer(function.parent.type, exception_specs.type_of(function))
        return tree.EntityRef(e.loc, t, PRVALUE, function)
    if function.state.weak and not function.state.definition:
        message = f"only a linker could tell whether the weak function '{e.name}' exists"
        raise scope.unit.unsupported(e.loc, message, "define it first, or remove 'weak'")
    named = tree.EntityRef(e.loc, exception_specs.type_of(function), LVALUE, function)
    return places.address(e.loc, named) if e.address else named


def sole_function(scope: Scope, e: Overloads) -> Expr | None:
    """The function, if the name can mean only one."""
    found: list[object] = []
    for entity in e.entities:
        if isinstance(entity, Template) and e.explicit is not None:
            made = scope.unit.attempt(
                partial(deduce.from_call, scope, entity, e.explicit, [], e.loc)
            )
            found += [made] if isinstance(made, Function) else []
        elif e.explicit is None:
            found.append(entity)
    return (
        _reference(scope, e, found[0])
        if len(found) == 1 and isinstance(found[0], Function)
        else None
    )


def function_in(e: Expr) -> Function | None:
    return e.entity if isinstance(e, tree.EntityRef) and isinstance(e.entity, Function) else None


def function_for(scope: Scope, e: Overloads, t: Type) -> Function | None:
    """The overload that a pointer or reference to a function selects."""
    wanted = t.target if isinstance(t, (Pointer, Reference, MemberPointer)) else t
    if isinstance(t, Reference) and isinstance(wanted, (Pointer, MemberPointer)):
        wanted = wanted.target
    if not isinstance(wanted, FunctionType):
        return None
    found = [f for f in e.entities if isinstance(f, Function) and e.explicit is None]
    for entity in e.entities if e.explicit is None else ():
        if isinstance(entity, BuiltinName) and not any(f.type is wanted for f in found):
            found += builtins.of_type(entity.name, wanted)
    for template in e.entities:
        if isinstance(template, Template):
            made = scope.unit.attempt(
                partial(deduce.from_type, scope, template, e.explicit, wanted, e.loc)
            )
            found += [made] if isinstance(made, Function) else []
    for function in found:
        if function.type.params == wanted.params:
            bodies.result_of(function, e.loc)
    fitting = [f for f in found if f.type is ty.with_noexcept(wanted, noexcept=False)]
    fitting = [f for f in fitting if not wanted.noexcept or exception_specs.is_noexcept(f)]
    return ordering.most_specialized(scope, fitting)


def require_function(scope: Scope, e: Overloads, t: Type | None) -> Expr:
    function = function_for(scope, e, t) if t else None
    made = _reference(scope, e, function) if function else sole_function(scope, e)
    if made is None:
        raise SourceError(
            e.loc,
            f"'{e.name}' is overloaded or a template, so it has no single address",
            "call it, or wrap it in a lambda",
        )
    return made if e.object is None else members.after_evaluating(e.object, made)


def literal_operator(
    scope: Scope, loc: Location, suffix: str, cooked: Callable[[], list[Expr]], digits: str | None
) -> Expr:
    name = f'operator""{suffix}'
    entities, naming = lookup.unqualified(scope, name, loc)
    if not entities:
        header = "string_view" if suffix == "sv" else "complex"
        hint = None if suffix[0] == "_" else f"include <{header}>, and use namespace std::literals"
        raise SourceError(loc, f"no literal operator has the suffix '{suffix}'", hint)
    callee = Overloads(loc, UNTYPED, LVALUE, name, entities, naming=naming)
    params = [f.type.params for f in entities if isinstance(f, Function)]
    numeric = [p[0] for p in params if len(p) == 1 and ty.is_arithmetic(p[0])]
    if digits is None or numeric:
        args = cooked()
        if not params and (units := literals.units_of(args[0])) is not None:
            # GNU's `template <class Char, Char...>`.
            element = ty.innermost(args[0].type).bare
            callee.explicit = [element, *[scope.unit.value(element, unit) for unit in units]]
            return _overloaded(scope, callee, [])
        if digits is None or any(
            ty.is_floating(t) == ty.is_floating(args[0].type) for t in numeric
        ):
            return _overloaded(scope, callee, args)
    if any(len(p) == 1 and isinstance(p[0], Pointer) for p in params):
        return _overloaded(scope, callee, [expressions.string(loc, digits.encode())])
    callee.explicit = [scope.unit.value(ty.CHAR, ord(c)) for c in digits]
    return _overloaded(scope, callee, [])
