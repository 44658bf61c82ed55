"""Implicit conversion sequences: whether one exists, and its rank. See [over.best.ics].

This only ranks. `initialize` builds the conversion that wins.
"""

from __future__ import annotations

from cxx2cl.opencl.spaces import Space
from cxx2cl.sema import constants, library, places
from cxx2cl.sema.declarations import classes, enums
from cxx2cl.sema.expressions import calls, exception_specs, lambdas
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import lookup
from cxx2cl.sema.overloads import overload
from cxx2cl.sema.overloads.ranks import (
    CONVERSION,
    EXACT,
    LENIENT,
    PROMOTION,
    SPLAT,
    TO_VOID,
    UNSURE,
    USER,
    Conversion,
    covers,
)
from cxx2cl.sema.state import Braced, Overloads, Scope
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Function
from cxx2cl.typed.tree import LVALUE, Expr
from cxx2cl.typed.types import (
    Array,
    ClassType,
    EnumType,
    MemberPointer,
    Opaque,
    Pointer,
    Reference,
    Scalar,
    Type,
    Vector,
)


def implicit(scope: Scope, e: Expr, t: Type, user: bool = True) -> Conversion | None:
    if isinstance(t, Reference):
        return _reference(scope, e, t, user)
    t = t.bare
    if isinstance(e, Braced):
        return _list(scope, e, t, user)
    if isinstance(e, Overloads):
        return _overloads(scope, e, t, user)
    source = e.type
    if not isinstance(t, ClassType) and not isinstance(source, ClassType):
        return standard(e, t) or as_in_c(scope, e, t)
    if source.bare is t:
        return Conversion(EXACT)
    if isinstance(t, ClassType) and t.decl.state.fits_anything:
        return Conversion(USER if isinstance(source, ClassType) else EXACT)
    if path := lookup.derivation(source, t, e.loc):
        return Conversion(CONVERSION, distance=len(path))
    if user and (function := lambdas.as_function(scope, e, t)):
        return Conversion(USER, function=function)
    return overload.user_conversion(scope, e, t) if user else None


def _overloads(scope: Scope, e: Overloads, t: Type, user: bool) -> Conversion | None:
    if isinstance(t, ClassType):
        return overload.user_conversion(scope, e, t) if user else None
    if t is ty.BOOL:
        only = scope.unit.attempt(lambda: calls.sole_function(scope, e))
        return standard(only, t) if isinstance(only, Expr) else None
    function = calls.function_for(scope, e, t)
    if function is None:
        return None
    wanted = t.target if isinstance(t, (Pointer, MemberPointer)) else t
    dropped = ty.drops_noexcept(exception_specs.type_of(function), wanted)
    # Either kind of reference binds a function, and `&` is the nearer.
    return Conversion(EXACT, added=dropped, distance=isinstance(t, Reference) and t.rvalue)


def is_null(e: Expr) -> bool:
    """Whether this is a null pointer constant: [conv.ptr]."""
    if e.type.bare is ty.NULLPTR:
        return True
    if type(e) is tree.Zero:  # C's NULL
        return isinstance(e.type, Pointer) and e.type.target is ty.VOID
    # Only a written zero: not a template argument that happens to be one.
    return (
        type(e) is tree.Literal
        and e.value == 0
        and (e.text or " ")[0] == "0"
        and ty.is_integer(e.type)
    )


def promoted_type(e: Expr) -> Type:
    t = e.type.bare
    field = places.bit_field(e)
    if isinstance(t, EnumType):
        return t if t.decl.scoped else enums.promoted(t.decl)
    if not isinstance(t, Scalar) or not ty.is_integer(t):
        return t
    if field is not None and field.bits is not None and field.bits <= 32:
        return ty.INT if field.bits < 32 or t.signed else ty.UINT
    return ty.INT if t.size < 4 else ty.SCALARS[t.c_name] if t.rank == 4 else t


def is_number(t: Type) -> bool:
    """Whether `t` converts implicitly to any arithmetic type."""
    return ty.is_arithmetic(t) or (isinstance(t, EnumType) and not t.decl.scoped)


def standard(e: Expr, t: Type) -> Conversion | None:
    """Between types that are not classes; `t` is unqualified: [conv], [over.ics.scs]."""
    source = places.decayed_type(e.type)
    if isinstance(t, Pointer):
        return Conversion(CONVERSION) if is_null(e) and source is not t else _pointer(e, source, t)
    if source is t:
        return Conversion(EXACT)
    if is_number(source):
        return _number(e, source, t)
    if t is ty.BOOL and isinstance(source, (Pointer, MemberPointer)):
        return Conversion(CONVERSION, to_bool=True)
    if isinstance(t, MemberPointer) and isinstance(source, MemberPointer):
        path = [] if source.owner is t.owner else lookup.derivation(t.owner, source.owner, e.loc)
        dropped = ty.drops_noexcept(source.target, t.target)
        alike = dropped or source.target.bare is t.target.bare
        if path is None or not alike or not covers(t.target, source.target):
            return None
        return Conversion(CONVERSION if path else EXACT, t.target, len(path), added=dropped)
    if isinstance(t, Opaque) and isinstance(source, Opaque):
        return Conversion(EXACT) if t.name == source.name and t.access is None else None
    return Conversion(CONVERSION) if isinstance(t, MemberPointer) and is_null(e) else None


def _number(e: Expr, source: Type, t: Type) -> Conversion | None:
    if ty.is_arithmetic(t):
        if isinstance(source, EnumType) and source.decl.fixed and t is source.decl.underlying:
            return Conversion(PROMOTION)
        # `long double` is a double on the device, so the overloads for double serve it.
        wider = (source, t) in (
            (ty.FLOAT, ty.DOUBLE),
            (ty.HALF, ty.FLOAT),
            (ty.LONGDOUBLE, ty.DOUBLE),
        )
        if wider or promoted_type(e) is t:
            return Conversion(PROMOTION, distance=isinstance(source, EnumType))
        return Conversion(CONVERSION)
    if isinstance(t, Vector):
        return Conversion(SPLAT, distance=source is not t.element)
    if ty.is_floating(source):
        return None
    if isinstance(t, EnumType) and not t.decl.scoped:
        return Conversion(LENIENT, excuse="an integer becomes an enum without a cast")
    if isinstance(t, Opaque) and (t.name == "sampler_t" or (t.name == "event_t" and is_null(e))):
        return Conversion(CONVERSION)
    nulls = t is ty.NULLPTR or isinstance(t, MemberPointer)
    return Conversion(CONVERSION) if nulls and is_null(e) else None


def _pointer(e: Expr, source: Type, t: Pointer) -> Conversion | None:
    if not isinstance(source, Pointer):
        return None
    have, want = source.target, t.target
    if similar(have, want):
        made = Conversion(EXACT, want)
    elif want.bare is ty.VOID and not isinstance(have, ty.FunctionType):
        made = Conversion(CONVERSION, want, TO_VOID)
    elif path := lookup.derivation(have, want, e.loc):
        made = Conversion(CONVERSION, want, len(path))
    elif have.bare is ty.VOID:
        made = Conversion(LENIENT, want, excuse="a void pointer changes type without a cast")
    elif _same_but_for_sign(have.bare, want.bare):
        made = Conversion(
            LENIENT, want, excuse="a pointer changes its target's sign without a cast"
        )
    else:
        return None
    made.added = _added_qualifiers(have, want)
    if not covers(want, have):
        made.rank, made.excuse = LENIENT, "a pointer loses its target's const or volatile"
    return with_space(made, places.target_space(e), want)


def _added_qualifiers(have: Type, want: Type) -> int:
    const = want.const and not have.const and have.space != "constant"
    count = const + (want.volatile and not have.volatile) + ty.drops_noexcept(have, want)
    if isinstance(have, Pointer) and isinstance(want, Pointer):
        count += _added_qualifiers(have.target, want.target)
    return count


def as_in_c(scope: Scope, e: Expr, t: Type) -> Conversion | None:
    """C converts between any two pointers in one space, with a warning at most."""
    if scope.unit.cxx or not isinstance(t, Pointer):
        return None
    if not isinstance(places.decayed_type(e.type), Pointer):
        return None
    return with_space(Conversion(LENIENT, t.target), places.target_space(e), t.target)


def _same_but_for_sign(a: Type, b: Type) -> bool:
    if not (isinstance(a, Scalar) and isinstance(b, Scalar)):
        return False
    return a.kind == b.kind == "int" and a.size == b.size


def with_space(made: Conversion, have: Space | None, want: Type) -> Conversion | None:
    if want.space is None:
        if have == "constant" and not want.const:
            made.rank = max(made.rank, UNSURE)
    elif have is None:
        made.rank = max(made.rank, UNSURE)
    elif have != want.space:
        return None
    else:
        made.written_space = True
    return made


def similar(have: Type, want: Type, *, any_cv: bool = False) -> bool:
    """Whether a pointer to `have` may become one to `want`, their own qualifiers aside.

    See [conv.qual].
    """
    if ty.drops_noexcept(have, want):
        return True
    const_so_far = want.const
    while have.bare is not want.bare:
        if isinstance(have, Array) and isinstance(want, Array):
            if want.length is not None and want.bound is not have.bound:
                constants.refuse_kept(have.bound or want.bound)
            if want.length not in (have.length, None):
                return False
            have, want = have.element, want.element
            continue
        if not (isinstance(have, Pointer) and isinstance(want, Pointer)):
            return False
        have, want = have.target, want.target
        if have.space and want.space and have.space != want.space:
            return False
        changed = (have.const, have.volatile) != (want.const, want.volatile)
        allowed = any_cv or have.space == "constant" or (const_so_far and covers(want, have))
        if changed and not allowed:
            return False
        const_so_far = const_so_far and want.const
    return True


def related(e: Expr, target: Type) -> int | None:
    """How many bases up from `e` a reference's target is, if it is the same object."""
    have = e.type
    if have.bare is target.bare or ty.drops_noexcept(have, target):
        return 0
    if isinstance(have, ClassType):
        path = lookup.derivation(have, target, e.loc)
        return len(path) if path else None
    if isinstance(have, Pointer) and isinstance(target, Pointer):
        # An unwritten pointer variable can be the very object that a written one is.
        alike = (have.target.const, have.target.volatile) == (
            target.target.const,
            target.target.volatile,
        )
        spaces = have.target.space is None or target.target.space is None
        return (
            0
            if alike and spaces and not target.const and similar(have.target, target.target)
            else None
        )
    return (
        0
        if isinstance(have, Array) and isinstance(target, Array) and similar(have, target)
        else None
    )


def binds_rvalues(t: Reference) -> bool:
    return t.rvalue or (t.target.const and not t.target.volatile)


def _reference(scope: Scope, e: Expr, t: Reference, user: bool) -> Conversion | None:
    """To a reference parameter: [over.ics.ref]."""
    target, binds = t.target, "&&" if t.rvalue else "&"
    if isinstance(e, Overloads) and isinstance(target, ty.FunctionType):
        return _overloads(scope, e, t, user)
    if isinstance(e, Braced) and len(e.items) == 1 and related(e.items[0], target) is not None:
        e = e.items[0]
    distance = related(e, target)
    if distance is not None:
        if isinstance(target, ty.FunctionType):
            return Conversion(EXACT, target, distance=t.rvalue)  # `&` is the nearer
        lvalue = e.category == LVALUE
        if not covers(target, e.type) or not (not t.rvalue if lvalue else binds_rvalues(t)):
            return None
        made = Conversion(CONVERSION if distance else EXACT, target, distance, binds=binds)
        return with_space(made, places.space_of(e) if places.has_address(e) else "private", target)
    if user and isinstance(e.type, ClassType):
        direct = overload.user_conversion(scope, e, t)
        if direct is not None:
            return direct
    if not binds_rvalues(t) or target.space not in (None, "private"):
        return None
    found = implicit(scope, e, target, user)
    if found is not None and t.rvalue and gives(found, e, target, LVALUE):
        return None
    if found is not None:
        last = found.after or found
        last.binds = binds
        last.target = last.target if isinstance(target, Pointer) else target
    return found


def gives(found: Conversion, e: Expr, target: Type, category: str) -> bool:
    """Whether a conversion function returns a `target` as it is, in this category."""
    if found.function is None or found.function.kind != "conversion":
        return False
    result = places.dummy(e.loc, found.function.type.result)
    return result.category == category and related(result, target) is not None


def for_object(e: Expr, function: Function) -> Conversion | None:
    """To a method's implicit object parameter: [over.match.funcs]."""
    signature = function.type
    want = ty.with_qualifiers(
        e.type,
        const=signature.this_const,
        volatile=signature.this_volatile,
        space=signature.this_space,
    )
    lvalue = e.category == LVALUE
    if not covers(want, e.type) or (signature.ref == "&&" and lvalue):
        return None
    if signature.ref == "&" and not lvalue and not want.const:
        return None
    return with_space(Conversion(EXACT, want, binds=signature.ref), places.space_of(e), want)


def _list(scope: Scope, e: Braced, t: Type, user: bool) -> Conversion | None:
    """From a brace list: [over.ics.list]."""
    element = t.element if isinstance(t, Array) else library.list_element(t)
    if element is not None and not e.designators:
        if isinstance(t, Array) and t.length is not None and len(e.items) > t.length:
            return None
        worst = Conversion(EXACT)
        for item in e.items:
            found = implicit(scope, item, element)
            if found is None:
                return None
            worst = found if found.rank > worst.rank else worst
        spare = t.length - len(e.items) if isinstance(t, Array) and t.length else 0
        return Conversion(worst.rank, added=spare, listed=not isinstance(t, Array))
    single = e.items[0] if len(e.items) == 1 and not e.designators else None
    if isinstance(t, (ClassType, Array, Vector)):
        if single is not None and related(single, t) is not None:
            return implicit(scope, single, t)
        if not user:
            return None
        complete = scope.unit.quietly(lambda: classes.is_complete(t, e.loc))
        if not complete or (complete is True and not initialize.list_fits(scope, e, t)):
            return None  # and a class that a device lacks may take any list
        return Conversion(USER, function=None, after=Conversion(EXACT, t))
    if single is not None and not isinstance(single, Braced):
        return implicit(scope, single, t, user)
    return None if e.items else Conversion(EXACT)
