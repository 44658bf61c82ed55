"""`new`, which on a device only constructs in memory that the program has: [expr.new]."""

from __future__ import annotations

from functools import partial

from cxx2cl.sema import constants, places
from cxx2cl.sema.declarations import classes, declarators, fitness
from cxx2cl.sema.expressions import calls, expressions
from cxx2cl.sema.initialization import initialize, special
from cxx2cl.sema.names import lookup
from cxx2cl.sema.state import Braced, Overloads, Scope
from cxx2cl.sema.templates import deduce, guides
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import replace
from cxx2cl.syntax import nodes
from cxx2cl.typed import layout, tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.entities import Class, Variable
from cxx2cl.typed.patterns import UNTYPED, Undeduced
from cxx2cl.typed.tree import LVALUE, PRVALUE, Expr
from cxx2cl.typed.types import Array, Pointer, Reference, Type


def check_new(scope: Scope, node: nodes.New) -> Expr:
    loc, written = node.loc, node.type
    placement = expressions.check_list(scope, node.placement)
    declarator, count = written.declarator, None
    if declarator.ops and isinstance(last := declarator.ops[-1], nodes.ArrayOp) and last.size:
        count = expressions.integral(scope, last.size)
        declarator = replace(declarator, ops=[*declarator.ops[:-1], replace(last, size=None)])
    fitness.check(scope, "type", written.specifiers, declarator)
    base = declarators.base_type(scope, written.specifiers)
    t = ty.without_generic(declarators.declared(scope, base, written.specifiers, declarator))
    init = nodes.Initializer(loc, node.init, equals=False) if node.init else None
    args = initialize.written_arguments(scope, init) if init else []
    if isinstance(t, Undeduced):
        t = guides.deduced(scope, t, args, equals=False, loc=loc)
    elif declarators.has_auto(t) and len(args) == 1:
        items = args[0].items if isinstance(args[0], Braced) else args
        t = deduce.auto_type(scope, t, items[0]) if len(items) == 1 else t
    if isinstance(t, Reference) or t.dependent:
        raise SourceError(loc, f"'new' of {quoted(t)} is not supported", "write an object's type")
    own = None if node.rooted else ty.class_of(ty.innermost(t))  # whose allocators come first
    if isinstance(t, Array):
        count = count or (places.length_of(loc, t, ty.ULONG) if t.length else None)
        return _array(scope, loc, t.element, own, count, placement, args if init else None)
    classes.require_complete(t, loc)
    place = _allocate(scope, loc, t, own, placement)
    if init:
        build = partial(initialize.from_arguments, scope, init, args, t)
    else:
        build = partial(_default, scope, t, loc)
    with scope.unit.entering(destination=t.space):
        value = build()
    return _construct(place, t, value)


def _default(scope: Scope, t: Type, loc: Location) -> Expr:
    made = initialize.default(scope, t, loc)
    if t.const and isinstance(made, tree.Uninitialized) and not initialize.is_empty(t):
        scope.unit.overlook(loc, f"a new {quoted(t)} needs a value")
    return made


def _construct(place: Expr, t: Type, value: Expr) -> Expr:
    if not isinstance(place.type, Pointer):
        raise SourceError(place.loc, "'operator new' returns void*")
    pointer = ty.pointer_to(ty.qualified(t, space=place.type.target.space))
    return tree.New(
        value.loc, pointer, PRVALUE, places.convert(place, pointer, explicit=True), value
    )


def _is_plain(placement: list[Expr]) -> bool:
    """Whether C++'s own allocators take these arguments."""
    if not placement:
        return True
    return len(placement) == 1 and isinstance(places.decayed_type(placement[0].type), Pointer)


def _memory(scope: Scope, loc: Location, placement: list[Expr]) -> Expr:
    """The given pointer. Without one the heap is meant, which `noexcept` must see may throw."""
    if placement:
        return places.value(placement[0])
    result = ty.pointer_to(ty.VOID)
    if not scope.unit.mode.unevaluated:
        refusal = places.unavailable(
            loc,
            "a device has no heap, so 'new' cannot allocate",
            "declare a variable, or construct in memory that you have: new (pointer) T(...)",
        )
        return tree.Comma(loc, result, PRVALUE, refusal, tree.Zero(loc, result, PRVALUE))
    heap = calls.stand_in(scope, loc, ty.function_type(result, ()))
    return tree.Call(loc, result, PRVALUE, heap, None, [])


def _allocate(
    scope: Scope, loc: Location, t: Type, cls: Class | None, placement: list[Expr]
) -> Expr:
    entities = lookup.member(cls, "operator new", loc) if cls else []
    if not entities:
        if _is_plain(placement):
            return _memory(scope, loc, placement)
        cls, entities = None, lookup.qualified(scope, scope.unit.top, "operator new", loc)
    callee = Overloads(loc, UNTYPED, LVALUE, "operator new", entities, naming=cls)
    return calls.call(
        scope, loc, callee, [places.literal(loc, ty.ULONG, layout.size_of(t)), *placement]
    )


def _array(
    scope: Scope,
    loc: Location,
    element: Type,
    cls: Class | None,
    count: Expr | None,
    placement: list[Expr],
    args: list[Expr] | None,
) -> Expr:
    """The listed elements, and then a loop over the rest, since `count` need not be constant."""
    classes.require_complete(element, loc)
    if not _is_plain(placement) or (cls and lookup.member(cls, "operator new[]", loc)):
        raise scope.unit.unsupported(
            loc,
            "'new' of an array takes only a pointer: an allocator's size is the compiler's own",
            "allocate first, and then write new (pointer) T[n]",
        )
    if scope.unit.mode.sfinae:
        special.use_destructor(scope, element, loc)
    braces = args[0] if args else Braced(loc, UNTYPED, PRVALUE, [])
    if not isinstance(braces, Braced) or len(args or ()) > 1 or not (count or braces.items):
        raise SourceError(loc, "'new' of an array takes a length, and its values in braces")
    place = _memory(scope, loc, placement)
    assert isinstance(place.type, Pointer)
    pointer = ty.pointer_to(ty.qualified(element, space=place.type.target.space))
    first = Variable("first", loc, scope.owner, pointer, "auto")

    def read(variable: Variable) -> Expr:
        return places.value(places.variable(loc, variable))

    code: list[tree.Stmt] = [
        tree.Declare(loc, first, places.convert(place, pointer, explicit=True))
    ]
    total = Variable("count", loc, scope.owner, ty.ULONG, "auto")
    code += [tree.Declare(loc, total, places.convert(count, ty.ULONG))] if count else []
    given = 0
    if braces.items:
        listed = initialize.copy(scope, braces, ty.array_of(element, None))
        assert isinstance(listed.type, Array) and listed.type.length
        given = listed.type.length
        code.append(tree.Evaluate(loc, _construct(read(first), listed.type, listed)))
    known = tree.number_in(constants.try_fold(scope, count)) if count else given
    if known is not None and known < given:
        raise SourceError(loc, f"an array of {known} elements cannot take {given} values")
    if known != given:
        if args is None:
            each = _default(scope, element, loc)
        else:
            each = initialize.copy(scope, Braced(loc, UNTYPED, PRVALUE, []), element)
        index = Variable("i", loc, scope.owner, ty.ULONG, "auto")
        at = tree.Binary(loc, pointer, PRVALUE, "+", read(first), read(index))
        if not isinstance(each, tree.Uninitialized):
            step = tree.Evaluate(loc, _construct(at, element, each))
            code.append(places.loop(loc, index, given, read(total), [step]))
    return tree.StatementExpr(loc, pointer, PRVALUE, code, read(first))
