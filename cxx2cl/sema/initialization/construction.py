"""Creating an object of a class by choosing a constructor: [over.match.ctor], [over.match.list]."""

from __future__ import annotations

from cxx2cl.sema import library, places
from cxx2cl.sema.declarations import bodies, classes
from cxx2cl.sema.device import call_specialization
from cxx2cl.sema.expressions import calls
from cxx2cl.sema.initialization import aggregates, initialize
from cxx2cl.sema.overloads import conversions, overload, ranks
from cxx2cl.sema.state import Braced, Scope, Template
from cxx2cl.sema.templates import instantiate
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Class, Entity, Function, base_paths
from cxx2cl.typed.patterns import Applied
from cxx2cl.typed.tree import PRVALUE, Expr
from cxx2cl.typed.types import ClassType


def construct(scope: Scope, loc: Location, t: ClassType, args: list[Expr], direct: bool) -> Expr:
    classes.require_complete(t, loc)
    shortcut = _without_constructor(scope, t, args)
    if shortcut is not None:
        return shortcut
    resolution = _candidates(scope, loc, t.decl, args, direct=direct)
    if direct and (converted := _by_conversion(scope, t, resolution)):
        return converted
    if (
        not resolution.viable
        and t.decl.state.aggregate
        and len(args) > 0
        and not scope.unit.mode.sfinae
    ):
        error = resolution.failure(f"the constructor of {quoted(t)}", [])
        raise error.help("it has no constructors of its own: initialise it with braces")
    return with_constructor(scope, loc, t, _chosen(resolution, t), args, None)


def _by_conversion(scope: Scope, t: ClassType, resolution: overload.Resolution) -> Expr | None:
    """Even an explicit conversion function may make the object, if no one constructor is best."""
    args = resolution.args
    source = ty.class_of(args[0].type) if len(args) == 1 else None
    if source is None or not classes.conversion_functions(source, resolution.loc):
        return None
    finalists = resolution.finalists()
    constructed = (
        args[0] in scope.unit.base_arguments or conversions.related(args[0], t) is not None
    )
    if len(finalists) == 1 and constructed:
        return None
    found = overload.user_conversion(scope, args[0], t, direct=True)
    if not (found and found.function and found.function.kind == "conversion"):
        return None
    if len(finalists) == 1 and not _beats(found.function, finalists[0], args[0], t):
        return None
    return initialize.through(scope, args[0], t, found)


def _beats(conversion: Function, constructor: overload.Candidate, e: Expr, t: ClassType) -> bool:
    """C++17 would call the constructor, but g++ and Clang both choose what fits `e` better."""
    own, other = conversions.for_object(e, conversion), constructor.conversions[-1]
    exact = conversion.type.result.bare is t
    return bool(exact and own and other and ranks.compare(own, other) > 0)


def _without_constructor(scope: Scope, t: ClassType, args: list[Expr]) -> Expr | None:
    if len(args) != 1:
        return None
    e = args[0]
    if e.type.bare is t and e.category == PRVALUE:
        return e
    if t.decl.state.plain and conversions.related(e, t) is not None:
        if e.type.volatile:
            scope.unit.overlook(e.loc, f"no constructor copies {quoted(e.type)}")
        return places.load(places.to_base(e, initialize.base_path(scope, e.type, t, e.loc)))
    return None


def _candidates(
    scope: Scope, loc: Location, cls: Class, args: list[Expr], *, direct: bool, listed: bool = False
) -> overload.Resolution:
    resolution = overload.Resolution(scope, loc, args)
    resolution.naming = cls
    for entity in overload.constructors_of(cls, loc):
        if direct or not overload.is_explicit(entity):
            # `X{{...}}` may copy an X, but must not convert its list to one only to copy that.
            copies = isinstance(entity, Function) and entity.state.special in ("copy", "move")
            inner = args[0] if copies and listed and len(args) == 1 else None
            if not isinstance(inner, Braced):
                resolution.add(entity)
            elif (
                len(inner.items) == 1 and conversions.related(inner.items[0], cls.type) is not None
            ):
                resolution.add(entity, user=False)
    if (
        len(args) == 1
        and base_paths(ty.class_of(args[0].type) or cls, cls)
        and ty.class_of(args[0].type)
    ):
        # An inherited constructor never copies from the class itself.
        resolution.viable = [c for c in resolution.viable if not c.borrowed] or resolution.viable
    return resolution


def _chosen(resolution: overload.Resolution, t: ClassType) -> Function:
    function = resolution.best(f"the constructor of {quoted(t)}").function
    assert function is not None
    return function


def takes_list(entity: Entity) -> bool:
    if isinstance(entity, Template):
        signature = instantiate.pattern_of(entity)
        params, defaults = signature.type.params, signature.defaults
    else:
        assert isinstance(entity, Function)
        params, defaults = entity.type.params, entity.state.defaults
    if not params or not all(defaults[1:]):
        return False
    first = ty.non_reference(params[0])
    if isinstance(first, Applied):
        return library.is_std(first.template, "initializer_list")
    return library.list_element(first) is not None


def from_list(scope: Scope, e: Braced, t: ClassType, direct: bool) -> Expr:
    cls, loc = t.decl, e.loc
    constructors = overload.constructors_of(cls, loc) if not cls.state.plain else []
    resolution = overload.Resolution(scope, loc, [e])
    if e.items or not _candidates(scope, loc, cls, [], direct=True).viable:
        for entity in constructors:
            if takes_list(entity):
                resolution.add(entity)
    if not resolution.finalists():
        if not e.items:
            if (
                not direct
                and not _candidates(scope, loc, cls, [], direct=False).viable
                and scope.unit.mode.sfinae
            ):
                raise SourceError(loc, f"{quoted(t)} has no default constructor that is implicit")
            return initialize.zeroed(scope, t, loc)
        shortcut = _without_constructor(scope, t, e.items)
        if shortcut is not None:
            return shortcut
        resolution = _candidates(scope, loc, cls, e.items, direct=True, listed=True)
        if direct and resolution.viable and (converted := _by_conversion(scope, t, resolution)):
            return converted
    function = _chosen(resolution, t)
    if function.state.explicit and not direct:
        error = SourceError(loc, f"this constructor of {quoted(t)} is explicit")
        raise error.note(function.loc, "it is declared here").help(
            "write the type before the braces"
        )
    for arg, param in zip(resolution.args, function.type.params, strict=False):
        initialize.check_narrowing(scope, arg, param)
    return with_constructor(scope, loc, t, function, resolution.args, "forward")


def with_constructor(
    scope: Scope,
    loc: Location,
    t: ClassType,
    function: Function,
    args: list[Expr],
    order: str | None,
) -> Expr:
    owner = function.parent
    assert isinstance(owner, Class)
    if not scope.unit.mode.as_base:
        classes.require_concrete(t, loc)
    if owner is not t.decl:
        inside = t.decl.state.scope.child("block")
        # The base's own access rules hold, but only a substitution is strict about that.
        built = _call(
            scope,
            scope if scope.unit.mode.sfinae else inside,
            loc,
            owner.type,
            function,
            args,
            order,
        )
        return aggregates.around_base(inside, loc, t, built)
    return _call(scope, scope, loc, t, function, args, order)


def _call(
    scope: Scope,
    rights: Scope,
    loc: Location,
    t: ClassType,
    function: Function,
    args: list[Expr],
    order: str | None,
) -> Expr:
    bodies.check_callable(rights, function, t.decl, loc)
    converted = calls.convert_arguments(scope, loc, function, args)
    if function.state.special in ("copy", "move") and (
        made := _converted_in_place(converted[0], t)
    ):
        return made
    if function.state.trivial:
        return places.load(converted[0]) if converted else tree.Uninitialized(loc, t, PRVALUE)
    function, converted = call_specialization.call(scope, function, args, converted)
    scope.unit.use(function, loc)
    return calls.without_extras(
        scope, tree.Construct(loc, t, PRVALUE, function, converted, order=order)
    )


def _converted_in_place(source: Expr, t: ClassType) -> Expr | None:
    """A conversion function's result is the object itself, and is not copied into it."""
    value = source.value if isinstance(source, tree.Materialize) else None
    converts = isinstance(value, tree.Call) and value.function.kind == "conversion"
    return value if converts and source.type.bare is t else None
