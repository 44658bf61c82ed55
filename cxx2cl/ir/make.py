"""Makes IR expressions, and folds what nobody would write by hand.

    *&x   &*p   (A *)(B *)p   (long)1

become

    x     p     (A *)p        1L
"""

from __future__ import annotations

from cxx2cl.ir import nodes as ir
from cxx2cl.ir import types as it
from cxx2cl.ir.places import origin, outer
from cxx2cl.ir.walk import copy
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location

_NEGATED = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def var(loc: Location, variable: ir.Variable) -> ir.Expr:
    return ir.Var(loc, variable.type, variable)


def number(loc: Location, value: int, t: it.Type = it.INT) -> ir.Expr:
    return ir.Literal(loc, t, value)


def member(owner: ir.Expr, *path: it.Field) -> ir.Expr:
    for field in path:
        owner = ir.Member(owner.loc, field.type, owner, field)
    return owner


def element(base: ir.Expr, index: ir.Expr) -> ir.Expr:
    """`base[index]`, for an array or a pointer."""
    if type(base) is ir.Cast and is_decay(base):
        base = base.operand
    t = base.type
    if isinstance(t, it.Array):
        return ir.Index(base.loc, t.element, base, index)
    return ir.Index(base.loc, pointer_type(base).target, base, index)


def binary(op: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    """A scalar operation on operands that have the right types already."""
    return ir.Binary(left.loc, it.BOOL if op in _NEGATED else left.type, op, left, right)


def assign(target: ir.Expr, value: ir.Expr) -> ir.Expr:
    return ir.Assign(target.loc, target.type, "=", target, convert(value, target.type))


def negation(condition: ir.Expr) -> ir.Expr:
    if isinstance(condition, ir.Unary) and condition.op == "!":
        return condition.operand
    if isinstance(condition, ir.Binary) and condition.op in _NEGATED:
        # With a NaN, `a < b` and `a >= b` are both false.
        ordered = condition.op not in ("==", "!=")
        if not (ordered and is_floating(condition.left.type)):
            return binary(_NEGATED[condition.op], condition.left, condition.right)
    return ir.Unary(condition.loc, it.BOOL, "!", condition)


def is_floating(t: it.Type) -> bool:
    if isinstance(t, it.Vector):
        t = t.element
    return isinstance(t, it.Scalar) and t.kind == "float"


def pointer_type(pointer: ir.Expr) -> it.Pointer:
    assert isinstance(pointer.type, it.Pointer)
    return pointer.type


def is_decay(e: ir.Expr) -> bool:
    return type(e) is ir.Cast and type(e.operand.type) is it.Array


def is_variable(e: object, variable: ir.Variable | None) -> bool:
    return type(e) is ir.Var and e.variable is variable


def is_floating_product(e: object) -> bool:
    """What a driver may fuse with a sum."""
    return type(e) is ir.Binary and e.op == "*" and is_floating(e.type)


def uncast(e: ir.Expr) -> ir.Expr:
    while type(e) is ir.Cast:
        e = e.operand
    return e


def qualifiers(place: ir.Expr) -> tuple[bool, bool]:
    """Whether C takes `place` as const, and as volatile."""
    volatile = False
    while (around := outer(place)) is not None:
        volatile = volatile or (type(place) is ir.Member and place.field.volatile)
        place = around
    whole = origin(place)
    return (False, volatile) if whole is None else (whole.const, volatile or whole.volatile)


def address(place: ir.Expr) -> ir.Expr:
    if type(place) is ir.Deref:
        return place.pointer
    if type(place) is ir.Swizzle:
        raise SourceError(place.loc, "a vector's lane has no address", "copy it to a variable")
    return ir.AddressOf(place.loc, it.pointer_to(place.type, None, *qualifiers(place)), place)


def deref(pointer: ir.Expr) -> ir.Expr:
    if type(pointer) is ir.AddressOf:
        return pointer.object
    return ir.Deref(pointer.loc, pointer_type(pointer).target, pointer)


def decay(array: ir.Expr) -> ir.Expr:
    assert isinstance(array.type, it.Array)
    decayed = it.pointer_to(array.type.element, None, *qualifiers(array))
    if type(array) is ir.Deref and type(cast := array.pointer) is ir.Cast:
        # The array is a view of a pointer to its first element.
        first = cast.operand.type
        if type(first) is it.Pointer and it.pointer_to(*_unspaced(first)) is decayed:
            return cast.operand
    return ir.Cast(array.loc, decayed, array)


def _unspaced(t: it.Pointer) -> tuple[it.Type, None, bool, bool]:
    return t.target, None, t.const, t.volatile


def convert(value: ir.Expr, t: it.Type) -> ir.Expr:
    """`value` as a `t`, with a Cast only where the IR asks for one."""
    source = value.type
    if source is t:
        return value
    if type(value) is ir.Null and type(t) is it.Pointer:
        return ir.Null(value.loc, t)
    if type(source) is it.Pointer and type(t) is it.Pointer and source.target is t.target:
        loses = (source.const and not t.const) or (source.volatile and not t.volatile)
        return ir.Cast(value.loc, t, value, explicit=True) if loses else value
    return ir.Cast(value.loc, t, value)


def repoint(pointer: ir.Expr, target: it.Type) -> ir.Expr:
    """The same address, with the same qualifiers, as a pointer to `target`."""
    t = pointer_type(pointer)
    wanted = it.pointer_to(target, None, t.const, t.volatile)
    while (
        type(pointer) is ir.Cast
        and type(pointer.operand.type) is it.Pointer
        and pointer_type(pointer).space is None
    ):
        pointer = pointer.operand
    if it.pointer_to(*_unspaced(pointer_type(pointer))) is wanted:
        return pointer
    return ir.Cast(pointer.loc, wanted, pointer, explicit=True)


def moved(pointer: ir.Expr, offset: int, target: it.Type) -> ir.Expr:
    """A pointer to the `target` that lies `offset` bytes from where `pointer` points."""
    if offset:
        step = number(pointer.loc, abs(offset))
        pointer = binary("+" if offset > 0 else "-", repoint(pointer, it.UCHAR), step)
    return repoint(pointer, target)


def length(loc: Location, t: it.Array) -> ir.Expr:
    """As an int. It names the kept macro, if the array's bound does."""
    return convert(copy(t.bound), it.INT) if t.bound else number(loc, t.length)


def counting_loop(counter: ir.Variable, start: int, end: ir.Expr, body: list[ir.Stmt]) -> ir.Stmt:
    """`for (T counter = start; counter < end; ++counter) body`."""
    loc, t = counter.loc, counter.type
    test = binary("<", var(loc, counter), end)
    step = ir.Step(loc, t, "++", var(loc, counter), postfix=False)
    first: list[ir.Stmt] = [ir.Declare(loc, counter, number(loc, start, t))]
    return ir.Loop(loc, "for", first, test, step, ir.Block(loc, body))


def zero(loc: Location, t: it.Type) -> ir.Expr:
    """The zero of `t`. For a struct or array it is an initialiser, braced at each level."""
    if isinstance(t, it.Pointer):
        return ir.Null(loc, t)
    if isinstance(t, it.Vector):
        return ir.VectorLiteral(loc, t, [zero(loc, t.element)])
    if isinstance(t, it.Array):
        return ir.Braces(loc, t, [zero(loc, t.element)])
    if isinstance(t, it.Struct):
        first = max(t.fields, key=lambda field: it.size_of(field.type)) if t.union else t.fields[0]
        return ir.Braces(loc, t, [zero(loc, first.type)], first if t.union else None)
    if isinstance(t, it.Opaque):
        return ir.Cast(loc, t, number(loc, 0))
    return ir.Literal(loc, t, 0.0 if is_floating(t) else 0)
