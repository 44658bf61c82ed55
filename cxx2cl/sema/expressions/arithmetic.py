"""The built-in meaning of the operators, on scalars, vectors and pointers: [expr]."""

from __future__ import annotations

from cxx2cl.sema import places
from cxx2cl.sema.declarations import classes
from cxx2cl.sema.device import call_specialization, reserved_types, vectors
from cxx2cl.sema.expressions import expressions, member_pointers
from cxx2cl.sema.initialization import initialize
from cxx2cl.sema.names import lookup
from cxx2cl.sema.overloads import conversions
from cxx2cl.sema.state import Scope
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.describe import quoted
from cxx2cl.typed.patterns import UNTYPED
from cxx2cl.typed.tree import LVALUE, PRVALUE, Expr
from cxx2cl.typed.types import Array, EnumType, Pointer, Scalar, Type, Vector

COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">="})
SHIFTS = frozenset({"<<", ">>"})
INTEGER_ONLY = frozenset({"%", "&", "|", "^", "<<", ">>", "~"})


def is_assignment(op: str) -> bool:
    return op[-1] == "=" and op not in COMPARISONS


def invalid(loc: Location, op: str, operands: list[Expr]) -> SourceError:
    shown = " and ".join(
        [expressions.describe_value(e) for e in operands[: 1 if op in ("++", "--") else 2]]
    )
    error = SourceError(loc, f"'{op}' cannot be applied to {shown}")
    if any(isinstance(e.type, ty.ClassType) for e in operands):
        return error.help(f"define 'operator{op}' for it")
    if op == "%" and any(ty.is_floating(e.type) for e in operands):
        return error.help("use fmod()")
    return error


def promote(scope: Scope, e: Expr) -> Expr:
    """The integral promotions: [conv.prom]."""
    t = e.type
    if t is ty.INT or t is ty.FLOAT:
        return e
    if isinstance(t, EnumType) and not scope.unit.cxx and t.decl.underlying.size >= 4:
        return places.convert(e, t.decl.underlying)
    return places.convert(e, conversions.promoted_type(e))


def common_type(a: Scalar, b: Scalar) -> Scalar:
    """The usual arithmetic conversions, on promoted types: [expr]."""
    high, low = (a, b) if a.rank >= b.rank else (b, a)
    if high.kind == "float" or high.signed == low.signed or not high.signed:
        return high
    if high.size > low.size:
        return high
    return ty.ULONGLONG if high is ty.LONGLONG else ty.integer_of(high.size, signed=False)


def balance(scope: Scope, left: Expr, right: Expr) -> tuple[Expr, Expr]:
    left, right = promote(scope, left), promote(scope, right)
    if left.type is right.type:
        return left, right
    assert isinstance(left.type, Scalar) and isinstance(right.type, Scalar)
    t = common_type(left.type, right.type)
    return places.convert(left, t), places.convert(right, t)


def binary(scope: Scope, loc: Location, op: str, left: Expr, right: Expr) -> Expr:
    if left.type is UNTYPED:
        left = expressions.settled(scope, left)
    if op == "=":
        return assign(scope, loc, left, right)
    if right.type is UNTYPED:
        right = expressions.settled(scope, right)
    special = _SPECIAL.get(op)
    if special is not None:
        return special(scope, loc, op, left, right)
    if op[-1] == "=" and op not in COMPARISONS:
        return _compound(scope, loc, op, left, right)
    made = _values(scope, loc, op, places.value(left), places.value(right))
    return call_specialization.decided(scope, made, made.left.type) if op in ("==", "!=") else made


def _values(scope: Scope, loc: Location, op: str, left: Expr, right: Expr) -> tree.Binary:
    a, b = left.type, right.type
    if a is b and (a is ty.INT or (a is ty.FLOAT and op not in INTEGER_ONLY)):  # the usual case
        return tree.Binary(loc, ty.BOOL if op in COMPARISONS else a, PRVALUE, op, left, right)
    if type(a) is Vector or type(b) is Vector:
        # Clang refuses a scalar that outranks the lanes; only a substitution is as strict.
        if scope.unit.mode.sfinae and op not in SHIFTS and (_outranks(a, b) or _outranks(b, a)):
            raise invalid(loc, op, [left, right])
        return vectors.binary(loc, op, left, right)
    if conversions.is_number(a) and conversions.is_number(b):
        if op in INTEGER_ONLY and (ty.is_floating(a) or ty.is_floating(b)):
            raise invalid(loc, op, [left, right])
        if op in SHIFTS:
            left, right = promote(scope, left), promote(scope, right)
        else:
            left, right = balance(scope, left, right)
        if not scope.unit.cxx:
            reserved_types.check_operation(op, left, right)
        return tree.Binary(
            loc, ty.BOOL if op in COMPARISONS else left.type, PRVALUE, op, left, right
        )
    if op in COMPARISONS:
        if not (isinstance(a, EnumType) and a is b):
            t = composite_pointer(left, right)
            if t is None or not (isinstance(t, Pointer) or op in ("==", "!=")):
                raise invalid(loc, op, [left, right])
            if op not in ("==", "!=") and not (isinstance(a, Pointer) and isinstance(b, Pointer)):
                scope.unit.overlook(loc, f"'{op}' cannot order a pointer and a null constant")
            left, right = (_comparable(scope, e, t) for e in (left, right))
            if ty.is_method_pointer(t):
                member_pointers.check_comparable(scope, loc, left, right)
        return tree.Binary(loc, ty.BOOL, PRVALUE, op, left, right)
    return _pointer_arithmetic(scope, loc, op, left, right)


def _outranks(a: Type, b: Type) -> bool:
    return isinstance(a, Scalar) and isinstance(b, Vector) and a.rank > b.element.rank


def _comparable(scope: Scope, e: Expr, t: Type) -> Expr:
    """A compared pointer keeps its own space and qualifiers."""
    if isinstance(e.type, Pointer) and isinstance(t, Pointer):
        t = ty.pointer_to(ty.qualified_like(t.target.bare, e.type.target))
    return initialize.converted(scope, e, t)


def composite_pointer(left: Expr, right: Expr) -> Type | None:
    """The type that two pointers, either perhaps null, both convert to."""
    a, b = left.type, right.type
    pointers = (Pointer, ty.MemberPointer)
    if conversions.is_null(right) and (isinstance(a, pointers) or a is ty.NULLPTR):
        return a
    if conversions.is_null(left) and (isinstance(b, pointers) or b is ty.NULLPTR):
        return b
    if isinstance(a, ty.MemberPointer) and isinstance(b, ty.MemberPointer):
        field = ty.qualified(a.target, b.target.const, b.target.volatile)
        options = [a, b, ty.member_pointer(a.owner, field), ty.member_pointer(b.owner, field)]
        return next(
            (t for t in options if all(conversions.standard(e, t) for e in (left, right))), None
        )
    if not (isinstance(a, Pointer) and isinstance(b, Pointer)):
        return None
    x, y = a.target, b.target
    if isinstance(x, ty.FunctionType) != isinstance(y, ty.FunctionType):
        return None
    if x.bare is y.bare or x.bare is ty.VOID or lookup.derivation(y, x, left.loc):
        target = x
    elif y.bare is ty.VOID or ty.drops_noexcept(x, y) or lookup.derivation(x, y, left.loc):
        target = y
    elif ty.drops_noexcept(y, x):
        target = x
    elif conversions.similar(x, y, any_cv=True):
        target = x if conversions.similar(y, ty.qualified(x, const=True)) else y
    else:
        return None
    const = x.const or y.const or (x.space != y.space and "constant" in (x.space, y.space))
    space = x.space if x.space == y.space else None
    return ty.pointer_to(
        ty.with_qualifiers(target, const=const, volatile=x.volatile or y.volatile, space=space)
    )


def _is_offset(t: Type) -> bool:
    return t.kind in ("int", "bool") if type(t) is Scalar else conversions.is_number(t)


def _require_sized(t: Pointer, loc: Location) -> None:
    if t.target.bare is ty.VOID:
        raise SourceError(
            loc, "a void pointer has no arithmetic", "cast it to a char pointer first"
        )
    classes.require_complete(t.target, loc)


def _pointer_arithmetic(
    scope: Scope, loc: Location, op: str, left: Expr, right: Expr
) -> tree.Binary:
    """Adding to and subtracting pointers: [expr.add]."""
    a, b = left.type, right.type
    if op in ("+", "-") and isinstance(a, Pointer):
        _require_sized(a, loc)
        if _is_offset(b):
            return tree.Binary(loc, a, PRVALUE, op, left, promote(scope, right))
        if (
            op == "-"
            and isinstance(b, Pointer)
            and conversions.similar(a.target, b.target, any_cv=True)
        ):
            x, y = a.target.bare, b.target.bare
            if not (conversions.similar(x, y) and conversions.similar(y, x)):
                scope.unit.overlook(loc, f"{quoted(a)} and {quoted(b)} point to different types")
            return tree.Binary(loc, ty.LONG, PRVALUE, op, left, right)
    elif op == "+" and isinstance(b, Pointer) and _is_offset(a):
        _require_sized(b, loc)
        return tree.Binary(loc, b, PRVALUE, op, promote(scope, left), right)
    raise invalid(loc, op, [left, right])


def _logical(scope: Scope, loc: Location, op: str, left: Expr, right: Expr) -> Expr:
    if isinstance(left.type, Vector) or isinstance(right.type, Vector):
        return vectors.binary(loc, op, places.value(left), places.value(right))
    left, right = initialize.condition(scope, left), initialize.condition(scope, right)
    return tree.Binary(loc, ty.BOOL, PRVALUE, op, left, right)


def _comma(scope: Scope, loc: Location, op: str, left: Expr, right: Expr) -> Expr:
    return tree.Comma(loc, right.type, right.category, places.discard(left), right)


def _index(scope: Scope, loc: Location, op: str, base: Expr, index: Expr) -> Expr:
    if isinstance(base.type, Vector) and _is_offset(index.type):
        return vectors.lane(scope, loc, base, promote(scope, places.value(index)))
    index_first = _is_offset(base.type)
    if index_first:
        base, index = index, base
    expiring = isinstance(base.type, Array) and base.category != LVALUE
    pointer = base if isinstance(base.type, ty.ClassType) else places.value(base)
    if not isinstance(pointer.type, Pointer):
        raise SourceError(
            loc, f"{quoted(base.type)} is not an array or a pointer, so it has no '[]'"
        )
    if not _is_offset(index.type):
        raise SourceError(index.loc, f"an index is an integer, not {quoted(index.type.bare)}")
    _require_sized(pointer.type, loc)
    at = promote(scope, places.value(index))
    category = tree.XVALUE if expiring else LVALUE
    return tree.Index(loc, pointer.type.target, category, pointer, at, index_first)


def _member_pointer(scope: Scope, loc: Location, op: str, left: Expr, right: Expr) -> Expr:
    on = left if op == ".*" else unary(scope, loc, "*", left)
    return member_pointers.apply(scope, loc, on, right)


_SPECIAL = {
    "&&": _logical,
    "||": _logical,
    ",": _comma,
    "[]": _index,
    ".*": _member_pointer,
    "->*": _member_pointer,
}


def require_writable(e: Expr, loc: Location, temporary: bool = False) -> None:
    t = e.type
    if e.category != LVALUE and not temporary:
        raise SourceError(loc, "this is a temporary value, so it cannot be changed")
    if t.space == "constant":
        raise SourceError(loc, "this is in __constant memory, which is read-only")
    if t.const:
        raise _read_only(e, loc)
    if isinstance(t, (Array, ty.FunctionType)) or t.bare is ty.VOID:
        raise SourceError(loc, f"{quoted(t)} cannot be assigned", "assign its elements one by one")
    if isinstance(t, ty.Opaque) and t.name != "event_t":
        raise SourceError(loc, f"OpenCL does not let {quoted(t)} be assigned")
    vectors.require_distinct_lanes(e)


def _read_only(e: Expr, loc: Location) -> SourceError:
    root = e
    while isinstance(root, (tree.Member, tree.BaseOf)):
        root = root.object
    name = (
        e.field.name
        if isinstance(e, tree.Member)
        else e.variable.name
        if isinstance(e, tree.VarRef)
        else ""
    )
    error = SourceError(
        loc, f"{repr(name) if name else 'this'} is {quoted(e.type)}, so it is read-only"
    )
    if isinstance(root, tree.Deref) and isinstance(root.pointer, tree.Load):
        this = root.pointer.object
        if isinstance(this, tree.VarRef) and this.variable.name == "this" and root.type.const:
            cls = ty.class_of(root.type)
            if cls and cls.closure:
                return error.help("mark the lambda 'mutable', or capture by reference")
            return error.help(
                "this is a const method: remove its 'const', or make the member mutable"
            )
    return error


def assign(scope: Scope, loc: Location, target: Expr, value: Expr, temporary: bool = False) -> Expr:
    """The built-in assignments: [expr.ass]."""
    require_writable(target, loc, temporary)
    if (
        isinstance(target, tree.VarRef)
        and target.variable.state
        and isinstance(target.variable.type, Pointer)
    ):
        state = target.variable.state
        state.space = state.space if state.space == places.target_space(value) else None
    return tree.Assign(loc, target.type, LVALUE, target, initialize.copy(scope, value, target.type))


def _compound(scope: Scope, loc: Location, op: str, target: Expr, value: Expr) -> Expr:
    require_writable(target, loc)
    t, current = target.type.bare, places.load(target)
    if isinstance(t, ty.ClassType) or isinstance(value.type, ty.ClassType):
        raise invalid(loc, op, [target, value])
    combined = _values(scope, loc, op[:-1], current, places.value(value))
    if not conversions.is_number(t) or not conversions.is_number(combined.type):
        if combined.type is not t or combined.left is not current:
            raise invalid(loc, op, [target, value])
    elif isinstance(t, EnumType):
        scope.unit.tolerate(
            "c-conversion", loc, f"'{op}' stores an integer in the enum {quoted(t)}"
        )
    return tree.CompoundAssign(
        loc, target.type, LVALUE, op[:-1], target, combined.right, combined.left.type
    )


def step(scope: Scope, loc: Location, op: str, target: Expr, postfix: bool) -> Expr:
    t = target.type.bare
    if isinstance(t, Pointer):
        _require_sized(t, loc)
    elif isinstance(t, Vector) and t.element.kind == "float":
        raise invalid(loc, op, [target]).help(f"write '{op[0]}= 1'")
    elif t is ty.BOOL or not (conversions.is_number(t) or isinstance(t, Vector)):
        raise invalid(loc, op, [target])
    elif isinstance(t, EnumType):
        scope.unit.tolerate(
            "c-conversion", loc, f"'{op}' stores an integer in the enum {quoted(t)}"
        )
    require_writable(target, loc)
    if postfix:
        return tree.Step(loc, t, PRVALUE, op, target, postfix=True)
    return tree.Step(loc, target.type, LVALUE, op, target, postfix=False)


def unary(scope: Scope, loc: Location, op: str, e: Expr) -> Expr:
    if op in ("++", "--"):
        return step(scope, loc, op, e, postfix=False)
    if op == "&":
        return _address(loc, e)
    if isinstance(e.type, ty.ClassType):
        raise invalid(loc, op, [e])
    e = places.value(e)
    t = e.type
    if op == "*":
        if not isinstance(t, Pointer) or t.target.bare is ty.VOID:
            raise SourceError(loc, f"{quoted(t)} cannot be dereferenced")
        return tree.Deref(loc, t.target, LVALUE, e)
    if op == "!":
        if isinstance(t, Vector):
            return tree.Unary(loc, vectors.mask_type(t), PRVALUE, op, e)
        return tree.Unary(loc, ty.BOOL, PRVALUE, op, initialize.condition(scope, e))
    if op == "+" and isinstance(t, Pointer):
        return e
    element = t.element if isinstance(t, Vector) else t
    if not conversions.is_number(element) or (op == "~" and ty.is_floating(element)):
        raise invalid(loc, op, [e])
    e = promote(scope, e)
    return tree.Unary(loc, e.type, PRVALUE, op, e)


def _address(loc: Location, e: Expr) -> Expr:
    if e.category != LVALUE:
        raise SourceError(loc, "a temporary value has no address", "store it in a variable first")
    if not places.has_address(e):
        raise SourceError(loc, "a vector lane or bit-field has no address", "copy it to a variable")
    if ty.is_handle(e.type):
        raise SourceError(loc, f"OpenCL gives {quoted(e.type)} no address", "pass it by value")
    return places.address(loc, e)
