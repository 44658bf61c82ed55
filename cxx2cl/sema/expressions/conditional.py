"""The conditional operator: [expr.cond]."""

from __future__ import annotations

from cxx2cl.sema import places
from cxx2cl.sema.device import vectors
from cxx2cl.sema.expressions import arithmetic, expressions, lambdas, operators
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.overloads import conversions, overload, ranks
from cxx2cl.sema.state import Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Variable
from cxx2cl.typed.tree import PRVALUE, XVALUE, Expr
from cxx2cl.typed.types import ClassType, Type, Vector


def check(scope: Scope, node: nodes.Conditional) -> Expr:
    condition = expressions.typed(scope, node.condition)
    then = expressions.typed(scope, node.then) if node.then else None
    otherwise = expressions.typed(scope, node.otherwise)
    if then is not None:
        return _build(scope, node.loc, condition, then, otherwise)
    if not places.has_effects(places.discard(condition)):
        return _build(scope, node.loc, condition, places.clone(condition), otherwise)
    return _evaluated_once(scope, node.loc, condition, otherwise)


def _evaluated_once(scope: Scope, loc: Location, a: Expr, b: Expr) -> Expr:
    """GNU's `a ?: b`, as `({ auto&& first = a; first ? first : b; })`."""
    if a.category != PRVALUE and not places.has_address(a):
        a = places.load(a)
    t = a.type if a.category == PRVALUE else ty.reference_to(a.type)
    first = Variable("first", loc, scope.owner, t, "auto")
    again = places.variable(loc, first)
    if a.category != tree.LVALUE:
        again = places.moved(again)
        again = initialize.copy(scope, again, t) if a.category == PRVALUE else again
    made = _build(scope, loc, places.variable(loc, first), again, b)
    # Temporaries would end with those braces, which is too early.
    parts = [*walk.expressions(places.discard(a)), *walk.expressions(b)]
    escapes = not isinstance(a.type, ty.Scalar) or a.category != PRVALUE
    if any(places.is_destroyed(x) or (escapes and type(x) is tree.Materialize) for x in parts):
        raise scope.unit.unsupported(
            loc,
            "'?:' with no middle operand is not supported on temporary objects",
            "put the first operand in a variable, and write 'a ? a : b'",
        )
    value = made if made.category == PRVALUE else places.address(loc, made)
    whole = tree.StatementExpr(loc, value.type, PRVALUE, [tree.Declare(loc, first, a)], value)
    if made.category == PRVALUE:
        return whole
    place = places.dereference(whole)
    return places.moved(place) if made.category == XVALUE else place


def _build(scope: Scope, loc: Location, condition: Expr, a: Expr, b: Expr) -> Expr:
    if isinstance(condition.type, Vector):
        return vectors.select(scope, loc, *[places.value(e) for e in (condition, a, b)])
    condition = initialize.condition(scope, condition)
    if places.is_throw(a) != places.is_throw(b):
        return _unless_thrown(loc, condition, a, b)
    if ty.is_handle(a.type):
        raise SourceError(
            loc,
            f"OpenCL cannot choose a {quoted(a.type.bare)} with '?:'",
            "choose between two whole reads instead",
        )
    if a.type.bare is not b.type.bare and (
        isinstance(a.type, ClassType) or isinstance(b.type, ClassType)
    ):
        a, b = _reconcile(scope, loc, a, b)
    if _one_object(a, b):
        x, y = a.type, b.type
        const = x.const or y.const or (x.space != y.space and "constant" in (x.space, y.space))
        t = ty.with_qualifiers(
            x,
            const=const,
            volatile=x.volatile or y.volatile,
            space=x.space if x.space == y.space else None,
        )
        return tree.Conditional(loc, t, a.category, condition, a, b)
    # A class keeps its const, which decides what the result binds to.
    const = isinstance(a.type, ClassType) and (a.type.const or b.type.const)
    a, b = _values(scope, loc, a, b)
    return tree.Conditional(loc, ty.qualified(a.type.bare, const), PRVALUE, condition, a, b)


def _unless_thrown(loc: Location, condition: Expr, a: Expr, b: Expr) -> Expr:
    """`c ? x : throw e` is `(c ? void() : throw e), x`, so it has the type and category of `x`."""
    nothing = places.convert(places.literal(loc, ty.INT, 0), ty.VOID)
    branches, result = ((a, nothing), b) if places.is_throw(a) else ((nothing, b), a)
    test = tree.Conditional(loc, ty.VOID, PRVALUE, condition, *branches)
    return tree.Comma(loc, result.type, result.category, test, result)


def _one_object(a: Expr, b: Expr) -> bool:
    if a.type.bare is not b.type.bare or not a.category == b.category != PRVALUE:
        return False
    ordered = ranks.covers(a.type, b.type) or ranks.covers(b.type, a.type)
    return ordered and not isinstance(a.type, ty.Opaque)


def _mismatch(loc: Location, a: Expr, b: Expr) -> SourceError:
    return SourceError(
        loc,
        f"the two results of '?:' have no common type: {quoted(a.type)} and {quoted(b.type)}",
        "cast one of them",
    )


def _target_like(scope: Scope, e: Expr, other: Expr) -> Type | None:
    """What `e` can become in order to match `other`."""
    t = ty.without_space(other.type)
    if other.category != PRVALUE and e.category == other.category:
        reference = ty.reference_to(t, other.category == XVALUE)
        if conversions.related(e, t) is not None and conversions.implicit(scope, e, reference):
            return reference
    if other.category != PRVALUE and ty.class_of(e.type) and conversions.related(e, t) is None:
        reference = ty.reference_to(t, other.category == XVALUE)
        found = overload.user_conversion(scope, e, reference)
        if found and conversions.gives(found, e, t, other.category):
            return reference
    if conversions.related(other, e.type) is not None:
        return None
    t = places.decayed_type(t)
    found = conversions.implicit(scope, e, t)
    return t if found and found.rank < ranks.LENIENT else None


def _reconcile(scope: Scope, loc: Location, a: Expr, b: Expr) -> tuple[Expr, Expr]:
    for_a, for_b = _target_like(scope, a, b), _target_like(scope, b, a)
    if for_a and for_b:
        raise SourceError(
            loc, "each result of '?:' converts to the other, which is ambiguous", "cast one of them"
        )
    if for_a:
        return initialize.copy(scope, a, for_a), b
    if for_b:
        return a, initialize.copy(scope, b, for_b)
    both = []
    for e in (lambdas.decayed(scope, a), lambdas.decayed(scope, b)):
        targets = operators.conversion_targets(e) if isinstance(e.type, ClassType) else [None]
        if len(targets) != 1:
            raise _mismatch(loc, a, b)
        both.append(initialize.copy(scope, e, targets[0]) if targets[0] else e)
    return both[0], both[1]


def _values(scope: Scope, loc: Location, a: Expr, b: Expr) -> tuple[Expr, Expr]:
    if isinstance(a.type, ClassType):
        return initialize.copy(scope, a, a.type), initialize.copy(scope, b, a.type)
    a, b = places.value(a), places.value(b)
    numbers = conversions.is_number(a.type) and conversions.is_number(b.type)
    if a.type is b.type and (scope.unit.cxx or not numbers):
        return a, b
    if numbers:
        return arithmetic.balance(scope, a, b)
    if isinstance(a.type, Vector) or isinstance(b.type, Vector):
        return vectors.balance(loc, "?:", a, b)
    t = arithmetic.composite_pointer(a, b)
    if t is None:
        raise _mismatch(loc, a, b)
    return initialize.converted(scope, a, t), initialize.converted(scope, b, t)
