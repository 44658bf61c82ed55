"""Initialisation: turning checked expressions into exactly what a type needs. See [dcl.init]."""

from __future__ import annotations

from cxx2cl.sema import constants, library, places
from cxx2cl.sema.declarations import classes, enums
from cxx2cl.sema.device import call_specialization, reserved_types, vectors
from cxx2cl.sema.expressions import calls, expressions, lambdas, member_pointers, members
from cxx2cl.sema.initialization import aggregates, construction, special
from cxx2cl.sema.names import access, lookup
from cxx2cl.sema.overloads import conversions, overload
from cxx2cl.sema.overloads.ranks import Conversion
from cxx2cl.sema.state import Braced, Overloads, Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Base, Field, Variable, base_paths
from cxx2cl.typed.floats import round_float
from cxx2cl.typed.tree import PRVALUE, Expr
from cxx2cl.typed.types import Array, ClassType, EnumType, Pointer, Reference, Scalar, Type, Vector


def written_arguments(scope: Scope, init: nodes.Initializer) -> list[Expr]:
    if not init.equals and isinstance(init.value, nodes.Paren):
        return expressions.check_list(scope, init.value.items)
    return [expressions.check(scope, init.value)]


def from_syntax(scope: Scope, init: nodes.Initializer, t: Type) -> Expr:
    return from_arguments(scope, init, written_arguments(scope, init), t)


def from_arguments(scope: Scope, init: nodes.Initializer, args: list[Expr], t: Type) -> Expr:
    if init.equals:
        return copy(scope, args[0], t)
    if isinstance(init.value, nodes.BraceList) and isinstance(args[0], Braced):
        return from_list(scope, args[0], t, direct=True)
    return parenthesized(scope, init.loc, args, t)


def copy(scope: Scope, e: Expr, t: Type) -> Expr:
    """As in `T x = e`, and for arguments and results."""
    if isinstance(t, Reference):
        return reference(scope, e, t)
    t = t.bare
    if e.type.bare is t and not isinstance(t, (ClassType, Array)):
        return e if e.category == PRVALUE else places.load(e)
    if ty.is_arithmetic(t) and ty.is_arithmetic(e.type):
        if not scope.unit.cxx:
            reserved_types.check_conversion(e, t)
        return places.convert(places.value(e), t)
    if isinstance(e, Braced):
        return from_list(scope, e, t, direct=False)
    if isinstance(e, Overloads) and not isinstance(t, ClassType):
        return _standard(scope, calls.require_function(scope, e, t), t)
    if isinstance(t, Array):
        return aggregates.array_from(e, t)
    if isinstance(t, ClassType) and not t.decl.complete:
        classes.is_complete(t, e.loc)  # which refuses a class that a device lacks
    if isinstance(t, ClassType) and conversions.related(e, t) is not None:
        return construction.construct(scope, e.loc, t, [e], direct=False)
    if isinstance(t, ClassType) or isinstance(e.type, ClassType):
        return through(scope, e, t, overload.user_conversion(scope, e, t))
    return _standard(scope, e, t)


def parenthesized(scope: Scope, loc: Location, args: list[Expr], t: Type) -> Expr:
    """As in `T x(args)`."""
    if not args:
        return zeroed(scope, t, loc)
    if isinstance(t, ClassType):
        return construction.construct(scope, loc, t.bare, args, direct=True)
    if isinstance(t, Vector) and len(args) > 1:
        return vectors.literal(scope, loc, t.bare, args)
    if len(args) > 1:
        raise SourceError(loc, f"{quoted(t)} is initialised from one value, not {len(args)}")
    e = args[0]
    if isinstance(e, Braced) and not isinstance(t, Vector):
        scope.unit.overlook(loc, f"{quoted(t)} takes braces without parentheses around them")
    if isinstance(e.type, ClassType) and conversions.related(e, ty.non_reference(t)) is None:
        found = overload.user_conversion(scope, e, t.bare, direct=True)
        if found is not None or not isinstance(t, Reference):
            return through(scope, e, t.bare, found)
    if t.bare is ty.BOOL and e.type.bare is ty.NULLPTR:
        return places.literal(loc, ty.BOOL, 0)
    return copy(scope, e, t)


def condition(scope: Scope, e: Expr) -> Expr:
    if isinstance(e.type, Vector):
        raise SourceError(
            e.loc, f"a condition is a scalar, not {quoted(e.type)}", "use any() or all()"
        )
    return parenthesized(scope, e.loc, [e], ty.BOOL)


def copy_object(scope: Scope, e: Expr, t: Type, direct: bool = True) -> Expr:
    """A member's, capture's or binding's copy, for which arrays are copied too."""
    if not isinstance(t, Array):
        return parenthesized(scope, e.loc, [e], t) if direct else copy(scope, e, t)
    e = places.materialize(e)
    index = Variable("i", e.loc, scope.owner, ty.ULONG, "auto")
    each = copy_object(scope, places.element(e, index), t.element, direct)
    if isinstance(each, tree.Load):
        return places.load(e)
    return tree.ArrayInit(e.loc, t.bare, PRVALUE, [], each, index)


def default(scope: Scope, t: Type, loc: Location) -> Expr:
    """As in `T x;`."""
    if isinstance(t, Array):
        each = default(scope, t.element, loc)
        if not isinstance(each, tree.Uninitialized):
            return tree.ArrayInit(loc, t.bare, PRVALUE, [], each)
    elif isinstance(t, ClassType) and not t.decl.state.plain:
        return construction.construct(scope, loc, t.bare, [], direct=True)
    return tree.Uninitialized(loc, t.bare, PRVALUE)


def zeroed(scope: Scope, t: Type, loc: Location) -> Expr:
    """As in `T()`."""
    if isinstance(t, Reference):
        raise SourceError(loc, f"the reference {quoted(t)} needs an object to bind to")
    t = t.bare
    classes.require_complete(t, loc)
    if isinstance(t, Array):
        each = zeroed(scope, t.element, loc)
        if not is_zero(each):
            return tree.ArrayInit(loc, t, PRVALUE, [], each)
    elif isinstance(t, ClassType) and not t.decl.state.plain:
        made = construction.construct(scope, loc, t, [], direct=True)
        if isinstance(made, tree.Construct):
            made.zeroed = not made.function.state.user_provided
        if not isinstance(made, tree.Uninitialized):
            return made
    elif ty.is_arithmetic(t) or isinstance(t, EnumType):
        return tree.Literal(loc, t, PRVALUE, 0.0 if ty.is_floating(t) else 0)
    return tree.Zero(loc, t, PRVALUE)


def is_zero(e: Expr) -> bool:
    return isinstance(e, tree.Zero) or (
        isinstance(e, tree.Literal) and str(e.value) in ("0", "0.0")
    )


def is_empty(t: Type) -> bool:
    cls = ty.class_of(ty.innermost(t))
    return cls is not None and cls.complete and cls.empty


def check_const_has_value(scope: Scope, named: Variable | Field, e: Expr, loc: Location) -> None:
    if named.type.const and isinstance(e, tree.Uninitialized) and not is_empty(named.type):
        scope.unit.tolerate("uninitialized", loc, f"'{named.name}' is const, and gets no value")


def _failure(e: Expr, t: Type) -> SourceError:
    return expressions.with_advice(SourceError(e.loc, expressions.why_not(e, t)), e, t)


def _standard(scope: Scope, e: Expr, t: Type) -> Expr:
    found = conversions.standard(e, t) or conversions.as_in_c(scope, e, t)
    if found is None:
        raise _failure(e, t)
    if found.excuse:
        shown = f"{found.excuse}: {quoted(places.decayed_type(e.type))} to {quoted(t)}"
        scope.unit.tolerate("c-conversion", e.loc, shown)
    return converted(scope, places.value(e), t)


def converted(scope: Scope, e: Expr, t: Type, explicit: bool = False) -> Expr:
    """A prvalue as another type that is no class, once that is known to be allowed."""
    source = e.type
    if not scope.unit.cxx:
        reserved_types.check_conversion(e, t)
    if isinstance(t, Vector) and source is not t:
        # True fills a vector with -1, as a comparison of vectors does. In C, a test is an int.
        if source is ty.BOOL and (scope.unit.cxx or not isinstance(e, (tree.Binary, tree.Unary))):
            e = tree.Unary(e.loc, ty.INT, PRVALUE, "-", places.convert(e, ty.INT))
        return places.convert(places.convert(e, t.element), t, explicit=explicit)
    if isinstance(t, (Pointer, ty.MemberPointer, ty.Opaque)) or t is ty.NULLPTR:
        if conversions.is_null(e) and t is not ty.opaque("sampler_t"):
            return members.after_evaluating(e, tree.Zero(e.loc, t, PRVALUE))
        if isinstance(t, ty.MemberPointer):
            e = member_pointers.in_derived(scope, e, t, checked=not explicit)
        if isinstance(e, tree.EntityRef):
            return tree.EntityRef(e.loc, t, PRVALUE, e.entity)
        if isinstance(source, ty.Opaque):
            return e
        if t is ty.opaque("sampler_t") and not scope.unit.mode.unevaluated:
            constants.fold(scope, e, "a sampler's flags")
    if (
        isinstance(t, Pointer)
        and isinstance(source, Pointer)
        and lookup.derivation(source.target, t.target, e.loc)
    ):
        path = base_path(scope, source.target, t.target, e.loc)
        return tree.PointerCast(e.loc, t, PRVALUE, e, path)
    made = places.convert(e, t, explicit=explicit)
    return call_specialization.decided(scope, made, source) if t is ty.BOOL else made


def base_path(scope: Scope | None, derived: Type, base: Type, loc: Location) -> list[Base]:
    """The one way up to a base; it must be accessible from `scope`, if that is given."""
    assert isinstance(derived, ClassType) and isinstance(base, ClassType)
    paths = base_paths(derived.decl, base.decl)
    if len(paths) > 1 and len({_past_virtual(path) for path in paths}) > 1:
        raise SourceError(
            loc,
            f"{quoted(base.bare)} is an ambiguous base: {quoted(derived.bare)} has it twice",
            "cast to one of the classes in between first",
        )
    if scope is not None and not derived.decl.state.open:
        # Of the ways to a virtual base, the most open one counts.
        way = min(paths, key=lambda path: sum(step.access != "public" for step in path))
        access.check_path(scope, derived.decl, way, loc)
    return paths[0]


def _past_virtual(path: list[Base]) -> tuple[object, ...]:
    """Equal for the paths to one subobject, since a virtual base is shared."""
    last = max([i for i, step in enumerate(path) if step.virtual], default=None)
    return tuple(path) if last is None else (path[last].decl, *path[last + 1 :])


def through(scope: Scope, e: Expr, t: Type, found: Conversion | None) -> Expr:
    """`e` as a `t`, through the constructor or conversion function that was found."""
    if found is None:
        if function := lambdas.as_function(scope, e, t):
            return members.after_evaluating(e, tree.EntityRef(e.loc, t, PRVALUE, function))
        classes.require_complete(ty.non_reference(t), e.loc)
        raise _failure(e, t)
    function = found.function
    if function is None:
        raise SourceError(
            e.loc,
            f"the conversion from {quoted(e.type)} to {quoted(t)} is ambiguous",
            "call the constructor or conversion that you mean",
        )
    if function.kind == "constructor":
        assert isinstance(t, ClassType)
        return construction.with_constructor(scope, e.loc, t, function, [e], None)
    return copy(scope, calls.finish(scope, e.loc, function, e, [], ty.class_of(e.type)), t)


def reference(scope: Scope, e: Expr, t: Reference) -> Expr:
    """The glvalue that a reference binds to: [dcl.init.ref]."""
    target = t.target
    if isinstance(e, Overloads) and not isinstance(target, ClassType):
        e = calls.require_function(scope, e, t)
    if (
        isinstance(e, Braced)
        and len(e.items) == 1
        and conversions.related(e.items[0], target) is not None
    ):
        e = e.items[0]
    distance = conversions.related(e, target)
    if distance is not None:
        return _bind_related(scope, e, t, distance)
    if isinstance(e.type, ClassType) and (found := overload.user_conversion(scope, e, t)):
        return through(scope, e, t, found)
    if not conversions.binds_rvalues(t) or target.space not in (None, "private"):
        raise _failure(e, t)
    if (
        isinstance(e.type, ClassType)
        and scope.unit.mode.sfinae
        and not conversions.implicit(scope, e, t)
    ):
        raise _failure(e, t)
    made = special.check_temporary(scope, copy(scope, e, target))
    return _viewed(places.materialize(made), target)


def _bind_related(scope: Scope, e: Expr, t: Reference, distance: int) -> Expr:
    if conversions.implicit(scope, e, t, user=False) is None:
        raise _failure(e, t)
    if e.category != PRVALUE and not places.has_address(e):
        if not conversions.binds_rvalues(t):
            raise SourceError(
                e.loc,
                f"a vector lane or bit-field has no address, so {quoted(t)} cannot bind to it",
                "copy it to a variable, and assign it back afterwards",
            )
        e = places.load(e)
    e = places.materialize(e)
    if distance:
        e = places.to_base(e, base_path(scope, e.type, t.target, e.loc))
    return _viewed(e, t.target)


def _viewed(e: Expr, target: Type) -> Expr:
    """Only a change that lowering must see gets a node: another type, or a written space."""
    if e.type.bare is target.bare and target.space in (None, e.type.space):
        return e
    if isinstance(target, ty.FunctionType) or (isinstance(target, Array) and target.length is None):
        return e
    return tree.Reinterpret(e.loc, target, e.category, e)


def list_fits(scope: Scope, e: Braced, t: Type) -> bool:
    """Whether a brace list can initialise `t`. Narrowing does not count in overload resolution."""
    unit = scope.unit

    def build() -> None:
        with unit.entering(ranking=True):
            from_list(scope, e, t, direct=False)

    return unit.succeeds(build)


def from_list(scope: Scope, e: Braced, t: Type, direct: bool) -> Expr:
    """List-initialisation: [dcl.init.list]."""
    if isinstance(t, Reference):
        return reference(scope, e, t)
    t = t.bare
    if isinstance(t, ClassType):
        classes.require_complete(t, e.loc)
        return _class_from_list(scope, e, t, direct)
    if isinstance(t, Array):
        return aggregates.build(scope, e, t)
    if e.designators:
        raise SourceError(e.loc, f"{quoted(t)} has no members to designate")
    if not e.items:
        return zeroed(scope, t, e.loc)
    if isinstance(t, Vector):
        return vectors.from_braces(scope, e, t)
    if len(e.items) > 1:
        raise SourceError(e.items[1].loc, f"too many initialisers for {quoted(t)}")
    item = e.items[0]
    if direct and isinstance(t, EnumType) and t.decl.fixed and ty.is_integer(item.type):
        return places.convert(listed(scope, item, t.decl.underlying), t, explicit=True)
    if isinstance(item, Braced):
        scope.unit.overlook(item.loc, f"{quoted(t)} takes one pair of braces")
    if direct and (isinstance(item.type, ClassType) or item.type.bare is ty.NULLPTR):
        check_narrowing(scope, item, t)
        return parenthesized(scope, e.loc, [item], t)
    return listed(scope, item, t)


def _class_from_list(scope: Scope, e: Braced, t: ClassType, direct: bool) -> Expr:
    single = e.items[0] if len(e.items) == 1 and not e.designators else None
    same = single is not None and conversions.related(single, t) is not None
    element = library.list_element(t)
    if element is not None and not same:
        return aggregates.initializer_list(scope, e, t, element)
    if t.decl.state.aggregate and not same:
        return aggregates.build(scope, e, t)
    if e.designators:
        raise SourceError(e.loc, f"{quoted(t)} has constructors, so it takes no designators")
    return construction.from_list(scope, e, t, direct)


def listed(scope: Scope, e: Expr, t: Type) -> Expr:
    """One element of a brace list."""
    made = copy(scope, e, t)
    check_narrowing(scope, e, t)
    return made


def check_narrowing(scope: Scope, e: Expr, t: Type) -> None:
    unit = scope.unit
    if unit.cxx and not unit.mode.ranking and narrows(scope, e, ty.non_reference(t).bare):
        message = f"{quoted(e.type.bare)} is narrowed to {quoted(t.bare)} in braces"
        unit.tolerate("narrowing", e.loc, message)


def narrows(scope: Scope, e: Expr, t: Type) -> bool:
    """Whether this is a narrowing conversion: [dcl.init.list]."""
    source = e.type.bare
    if isinstance(source, ClassType) and ty.is_arithmetic(t) and scope.unit.mode.sfinae:
        made = parenthesized(scope, e.loc, [e], t)
        return isinstance(made, tree.Convert) and narrows(scope, made.operand, t)
    if t is ty.BOOL and isinstance(places.decayed_type(source), (Pointer, ty.MemberPointer)):
        return scope.unit.mode.sfinae
    if isinstance(source, EnumType):
        source = source.decl.underlying if source.decl.fixed else enums.promoted(source.decl)
    if source is t or not (isinstance(source, Scalar) and isinstance(t, Scalar)):
        return False
    if not (ty.is_arithmetic(source) and ty.is_arithmetic(t)):
        return False
    if source.kind == "float" and (t.kind != "float" or t.size >= source.size):
        return t.kind != "float"
    if t.kind != "float":
        bits = 1 if source is ty.BOOL else source.size * 8
        low, high = (-1 << bits - 1, (1 << bits - 1) - 1) if source.signed else (0, (1 << bits) - 1)
        if enums.fits(low, t) and enums.fits(high, t):
            return False
    folded = constants.try_fold(scope, places.value(e))
    number = tree.number_in(folded)
    if number is None:
        return folded is None
    if t.kind != "float":
        return not enums.fits(int(number), t)
    rounded = round_float(float(number), t.size)
    return rounded != number if source.kind != "float" else abs(rounded) > abs(number) * 2
