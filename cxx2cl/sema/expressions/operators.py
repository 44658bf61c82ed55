"""Operators: choosing between the user's overloads and the built-in meaning.

See [over.match.oper].
"""

from __future__ import annotations

import itertools

from cxx2cl.lint import slips
from cxx2cl.sema import advice, places
from cxx2cl.sema.declarations import bodies, classes
from cxx2cl.sema.expressions import arithmetic, calls, expressions, lambdas, member_pointers
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import lookup
from cxx2cl.sema.overloads import conversions, overload, ranks
from cxx2cl.sema.overloads.ranks import Conversion
from cxx2cl.sema.state import Braced, Overloads, Scope, Template
from cxx2cl.source.location import Location
from cxx2cl.syntax import nodes
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Base, Entity, Function
from cxx2cl.typed.tree import LVALUE, Comma, Expr
from cxx2cl.typed.types import ClassType, EnumType, Reference, Type

_ORDERED = frozenset({"<<", ">>", "&&", "||", ",", "[]", "->*"})
_MEMBER_ONLY = frozenset({"=", "[]", "()", "->"})


def check_binary(scope: Scope, node: nodes.Binary) -> Expr:
    left = expressions.check(scope, node.left)
    e = binary(scope, node.loc, node.op, left, expressions.check(scope, node.right), node)
    if type(e) is Comma and node.op == "," and not scope.unit.mode.unevaluated:
        slips.discarded(scope, node.left, left)
    return e


def binary(
    scope: Scope, loc: Location, op: str, left: Expr, right: Expr, node: nodes.Expr | None = None
) -> Expr:
    if left.type.builtin and right.type.builtin:
        return arithmetic.binary(scope, loc, op, left, right)
    t = left.type
    plain = op == "=" and isinstance(t, ClassType) and t.decl.state.plain
    if plain and (isinstance(right, Braced) or conversions.related(right, t) is not None):
        if t.volatile or right.type.volatile:
            scope.unit.overlook(loc, "the implicit 'operator=' takes nothing volatile")
        return arithmetic.assign(scope, loc, places.materialize(left), right, temporary=True)
    return _operator(scope, loc, op, [left, right], node)


def check_index(scope: Scope, node: nodes.Index) -> Expr:
    try:
        base = expressions.typed(scope, node.base)
    except advice.MemberOfPointer as error:
        raise advice.index_first(error, node) from None
    e = binary(scope, node.loc, "[]", base, expressions.check(scope, node.index))
    slips.subscript(scope, e)
    return e


def check_unary(scope: Scope, node: nodes.Unary) -> Expr:
    operand = node.operand
    if node.op == "&" and (pointer := member_pointers.to_field(scope, operand, node.loc)):
        return pointer
    e = expressions.check(scope, operand)
    if node.op == "&" and isinstance(e, Overloads):
        if isinstance(operand, nodes.Paren) and all(_is_method(f) for f in e.entities):
            scope.unit.overlook(node.loc, "a pointer to a method is written without parentheses")
        e.address = True
        return e
    if (
        node.op == "&"
        and isinstance(operand, nodes.Cast)
        and isinstance(operand.operand, nodes.BraceList)
    ):
        return places.address(node.loc, places.materialize(e))  # C's compound literal is an lvalue
    return unary(scope, node.loc, node.op, expressions.settled(scope, e), node)


def _is_method(entity: Entity) -> bool:
    return isinstance(entity, Function) and entity.this is not None


def unary(scope: Scope, loc: Location, op: str, e: Expr, node: nodes.Expr | None = None) -> Expr:
    return (
        arithmetic.unary(scope, loc, op, e)
        if e.type.builtin
        else _operator(scope, loc, op, [e], node)
    )


def check_postfix(scope: Scope, node: nodes.Postfix) -> Expr:
    e = expressions.typed(scope, node.operand)
    return _operator(scope, node.loc, node.op, [e, places.literal(node.loc, ty.INT, 0)], node)


def _builtin(scope: Scope, loc: Location, op: str, operands: list[Expr]) -> Expr:
    if len(operands) == 1:
        return arithmetic.unary(scope, loc, op, operands[0])
    if op in ("++", "--"):
        return arithmetic.step(scope, loc, op, operands[0], postfix=True)
    return arithmetic.binary(scope, loc, op, *operands)


def _operator(
    scope: Scope, loc: Location, op: str, operands: list[Expr], node: nodes.Expr | None
) -> Expr:
    has_class = any([isinstance(e.type, ClassType) for e in operands])  # noqa: C419
    if op == ".*" or not (has_class or any(isinstance(e.type, EnumType) for e in operands)):
        return _builtin(scope, loc, op, operands)
    resolution = _user_candidates(scope, loc, op, operands, has_class, node)
    always = op == "," or (op == "&" and len(operands) == 1)
    if not resolution.viable and (always or not has_class):
        return _builtin(scope, loc, op, operands)
    if (
        not resolution.viable
        and (plain := [lambdas.decayed(scope, e) for e in operands]) != operands
    ):
        return _operator(scope, loc, op, plain, node)
    if not always:
        _add_builtin_candidates(resolution, op)
    if not resolution.viable and not resolution.rejected:
        raise arithmetic.invalid(loc, op, operands)
    best = resolution.best(f"'operator{op}'")
    if best.function is None:
        return _builtin(scope, loc, op, _converted(scope, op, operands, best))
    return _call(scope, loc, op, best.function, operands)


def _call(scope: Scope, loc: Location, op: str, function: Function, operands: list[Expr]) -> Expr:
    order = "backward" if arithmetic.is_assignment(op) else "forward" if op in _ORDERED else None
    if function.this is None:
        return calls.finish(scope, loc, function, None, operands, None, order)
    first = operands[0]
    return calls.finish(scope, loc, function, first, operands[1:], ty.class_of(first.type), order)


def _user_candidates(
    scope: Scope,
    loc: Location,
    op: str,
    operands: list[Expr],
    has_class: bool,
    node: nodes.Expr | None,
) -> overload.Resolution:
    name, first = f"operator{op}", operands[0]
    resolution = overload.Resolution(scope, loc, operands)
    resolution.operator = True
    if isinstance(first.type, ClassType) and (
        classes.is_complete(first.type, loc) or first.type.decl.state.defining
    ):
        resolution.naming = first.type.decl
        for entity in lookup.member(first.type.decl, name, loc):
            resolution.add(entity, first)
        resolution.naming = None
        if op not in _MEMBER_ONLY and (path := lookup.holder_of(first.type.decl, name)):
            _rank_as_base(resolution, path)
    if op in _MEMBER_ONLY:
        return resolution
    found = lookup.outside_classes(scope, name, loc)
    entities = lookup.for_call(scope, name, found, operands, [node] if node else None, loc)
    resolution.add_all(entities if has_class else [e for e in entities if _takes_enum(e, operands)])
    return resolution


def _rank_as_base(resolution: overload.Resolution, path: list[Base]) -> None:
    """Against a non-member, an inherited operator pays for converting its object to the base."""
    for candidate in resolution.viable:
        step = candidate.conversions[0]
        if step and step.target:
            step.rank, step.distance = max(step.rank, ranks.CONVERSION), len(path)
            step.target = ty.qualified_like(path[-1].decl.type, step.target)


def _takes_enum(entity: Entity, operands: list[Expr]) -> bool:
    if not isinstance(entity, Function):
        return isinstance(entity, Template)
    pairs = zip(entity.type.params, operands, strict=False)
    return any(
        isinstance(e.type, EnumType) and ty.non_reference(p).bare is e.type.bare for p, e in pairs
    )


def member_operator(
    scope: Scope, loc: Location, op: str, on: Expr, args: list[Expr]
) -> Expr | None:
    """`()` or `->`, if the class has one."""
    classes.require_complete(on.type, loc)
    resolution = _user_candidates(scope, loc, op, [on, *args], has_class=True, node=None)
    if not resolution.viable and not resolution.rejected:
        return None
    function = resolution.best(f"'operator{op}'").function
    assert function is not None
    return _call(scope, loc, op, function, [on, *args])


def conversion_targets(e: Expr) -> list[Type]:
    """What the implicit conversion functions of `e`'s class give, other than classes."""
    assert isinstance(e.type, ClassType)
    found: dict[Type, None] = {}
    for entity in classes.conversion_functions(e.type.decl, e.loc):
        if isinstance(entity, Function) and not entity.state.explicit:
            t = places.decayed_type(ty.non_reference(bodies.result_of(entity, e.loc)))
            if not isinstance(t, ClassType):
                found[t] = None
    return list(found)


def _options(op: str, position: int, e: Expr) -> list[Type | None]:
    """What one operand could become for a built-in operator; None leaves it as it is."""
    if not isinstance(e.type, ClassType):
        return [None]
    if op in ("!", "&&", "||"):
        return [ty.BOOL]
    targets = conversion_targets(e)
    if position == 0 and (op in ("++", "--") or arithmetic.is_assignment(op)):
        return [] if op == "=" else [ty.reference_to(t) for t in targets]
    return [*targets]


def _add_builtin_candidates(resolution: overload.Resolution, op: str) -> None:
    """The built-in operators, as candidates: [over.built]."""
    scope, operands = resolution.scope, resolution.args
    choices = [_options(op, position, e) for position, e in enumerate(operands)]
    first = operands[0].type.bare
    if op == "=" and not isinstance(first, ClassType):
        choices[1] = [first]
    elif op in arithmetic.COMPARISONS:  # a conversion template can give the other side's pointer
        for own, other in zip(choices, reversed(operands), strict=True):
            t = places.decayed_type(other.type)
            if not own and isinstance(t, (ty.Pointer, ty.MemberPointer)):
                own.append(t)
    for chosen in itertools.product(*choices):
        steps = [_rank(scope, op, e, t, operands) for e, t in zip(operands, chosen, strict=True)]
        trial = [
            e if t is None else places.dummy(e.loc, t)
            for e, t in zip(operands, chosen, strict=True)
        ]
        if all(steps) and scope.unit.succeeds(lambda: _builtin(scope, resolution.loc, op, trial)):  # noqa: B023
            resolution.viable.append(overload.Candidate(None, steps, operands=chosen))


def _rank(
    scope: Scope, op: str, e: Expr, t: Type | None, operands: list[Expr]
) -> Conversion | None:
    if t is not None:
        return overload.user_conversion(scope, e, t, direct=op in ("!", "&&", "||"))
    if op == "[]" and ty.is_integer(e.type):
        return conversions.standard(e, ty.LONG)
    alike = op in arithmetic.COMPARISONS and operands[0].type.bare is operands[-1].type.bare
    exact = alike or (e.category == LVALUE and arithmetic.is_assignment(op) and e is operands[0])
    if exact or not conversions.is_number(e.type):
        return Conversion(ranks.EXACT)
    return conversions.standard(e, conversions.promoted_type(e))


def _converted(scope: Scope, op: str, operands: list[Expr], best: overload.Candidate) -> list[Expr]:
    result = []
    for e, t in zip(operands, best.operands, strict=True):
        if t is not None:
            contextual = t is ty.BOOL and not isinstance(t, Reference)
            e = (
                initialize.condition(scope, e)
                if contextual and op in ("!", "&&", "||")
                else initialize.copy(scope, e, t)
            )
        result.append(e)
    return result
