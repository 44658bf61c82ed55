"""Builders of the smallest typed nodes, and what is known of the objects that they name."""

from __future__ import annotations

from cxx2cl.opencl.spaces import Space
from cxx2cl.sema import library
from cxx2cl.source.diagnostics import SourceError
from cxx2cl.source.location import Location
from cxx2cl.support.record import fields
from cxx2cl.typed import tree, walk
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Base, Field, Variable
from cxx2cl.typed.tree import LVALUE, PRVALUE, XVALUE, Expr
from cxx2cl.typed.types import Array, FunctionType, Pointer, Reference, Type

THROW = "throw"  # the name of the built-in that a `throw` becomes
_EFFECTS = (
    *(tree.Call, tree.Construct, tree.BuiltinCall, tree.New, tree.StatementExpr),
    *(tree.Assign, tree.CompoundAssign, tree.Step, tree.Unavailable),
)


def literal(loc: Location, t: Type, number: int) -> tree.Literal:
    return tree.Literal(loc, t, PRVALUE, number)


def unavailable(loc: Location, message: str, way_out: str) -> Expr:
    """What is refused only if a kernel reaches it. In a header, so is every other fault."""
    if loc.site.file.on_use:
        raise SourceError(loc, message, way_out).unsupported()
    return tree.Unavailable(loc, ty.VOID, PRVALUE, message, way_out)


def variable(loc: Location, named: Variable) -> Expr:
    t = named.type
    return tree.VarRef(loc, t.target if type(t) is Reference else t, LVALUE, named)


def member(loc: Location, whole: Expr, field: Field) -> Expr:
    whole = materialize(whole)
    t, outer = field.type, whole.type
    if isinstance(t, Reference):
        return tree.Member(loc, t.target, LVALUE, whole, field)
    t = ty.qualified(t, outer.const and not field.mutable, outer.volatile, outer.space)
    if is_open_ended(field):
        return at_offset(loc, whole, literal(loc, ty.INT, field.offset), t)
    return tree.Member(loc, t, whole.category, whole, field)


def is_open_ended(field: Field) -> bool:
    return type(field.type) is Array and field.type.length == 0


def at_offset(loc: Location, whole: Expr, offset: Expr, t: Type) -> Expr:
    """The `t` that lies some bytes into an object."""
    raw = ty.pointer_to(ty.qualified_like(ty.CHAR, t))
    start = convert(address(loc, whole), raw, explicit=True)
    at = tree.Binary(loc, raw, PRVALUE, "+", start, offset)
    found = dereference(convert(at, ty.pointer_to(t), explicit=True))
    return found if whole.category == LVALUE else moved(found)


def to_base(whole: Expr, path: list[Base]) -> Expr:
    whole = materialize(whole)
    for step in path:
        t = ty.qualified_like(step.decl.type, whole.type)
        whole = tree.BaseOf(whole.loc, t, whole.category, whole, step)
    return whole


def dereference(pointer: Expr) -> Expr:
    assert isinstance(pointer.type, Pointer)
    return tree.Deref(pointer.loc, pointer.type.target, LVALUE, pointer)


def address(loc: Location, of: Expr) -> Expr:
    if isinstance(of, tree.EntityRef):
        return tree.EntityRef(loc, ty.pointer_to(of.type), PRVALUE, of.entity)
    return tree.AddressOf(loc, ty.pointer_to(of.type), PRVALUE, of)


def element(array: Expr, index: Variable | int) -> Expr:
    assert isinstance(array.type, Array)
    loc = array.loc
    at = literal(loc, ty.INT, index) if isinstance(index, int) else value(variable(loc, index))
    array = materialize(array)
    return tree.Index(loc, array.type.element, array.category, value(array), at)  # type: ignore[attr-defined]


def length_of(loc: Location, t: Array, as_type: Type) -> Expr:
    if t.bound is not None:
        return convert(clone(t.bound), as_type)
    return literal(loc, as_type, t.length or 0)


def count_up(loc: Location, index: Variable, over: Array, body: list[tree.Stmt]) -> tree.Loop:
    """`for (index = 0; index < the array's length; ++index) body`."""
    return loop(loc, index, 0, length_of(loc, over, index.type), body)


def loop(
    loc: Location, index: Variable, first: int, limit: Expr, body: list[tree.Stmt]
) -> tree.Loop:
    """`for (index = first; index < limit; ++index) body`."""
    start = tree.Declare(loc, index, literal(loc, index.type, first))
    test = tree.Binary(loc, ty.BOOL, PRVALUE, "<", value(variable(loc, index)), limit)
    step = tree.Step(loc, index.type, LVALUE, "++", variable(loc, index), postfix=False)
    return tree.Loop(loc, "for", [start], None, test, step, tree.Block(loc, body))


def moved(glvalue: Expr) -> Expr:
    if glvalue.category == XVALUE:
        return glvalue
    return tree.Reinterpret(glvalue.loc, glvalue.type, XVALUE, glvalue)


def materialize(e: Expr) -> Expr:
    if e.category != PRVALUE:
        return e
    cls = ty.class_of(ty.innermost(e.type))
    if cls and cls.destructor:
        cls.state.scope.unit.use(cls.destructor, e.loc)
    return tree.Materialize(e.loc, e.type, XVALUE, e)


def decayed_type(t: Type) -> Type:
    if isinstance(t, Array):
        return ty.pointer_to(t.element)
    return ty.pointer_to(t) if isinstance(t, FunctionType) else t.bare


def value(e: Expr) -> Expr:
    """Read a glvalue; an array or function decays."""
    t = e.type
    if type(t) is Array:
        if t.length == 0 and isinstance(e, tree.Deref) and isinstance(e.pointer, tree.Convert):
            return convert(e.pointer.operand, ty.pointer_to(t.element), explicit=True)
        return tree.Decay(e.loc, ty.pointer_to(t.element), PRVALUE, materialize(e))
    if e.category == PRVALUE:
        return e
    if type(t) is FunctionType:
        return address(e.loc, e)
    return load(e)


def load(e: Expr) -> Expr:
    """A trivial copy of a glvalue, which is no copy if that is only a temporary."""
    if type(e) is tree.Materialize and not e.rounds():
        cls = ty.class_of(ty.innermost(e.type))
        if cls is None or cls.state.plain:
            return e.value
    if type(e) is tree.Reinterpret and e.object.type.bare is e.type.bare and not e.type.volatile:
        return load(e.object)
    return tree.Load(e.loc, e.type.bare, PRVALUE, e)


def convert(e: Expr, t: Type, *, explicit: bool = False) -> Expr:
    return e if e.type is t else tree.Convert(e.loc, t, PRVALUE, e, explicit)


def discard(e: Expr) -> Expr:
    cls = ty.class_of(ty.innermost(e.type))
    return materialize(e) if cls and cls.destructor else e


def dummy(loc: Location, t: Type) -> Expr:
    """What a call returning `t` would be. It is never evaluated."""
    target = ty.non_reference(t)
    place = dereference(tree.Zero(loc, ty.pointer_to(target), PRVALUE))
    if not isinstance(t, Reference):
        return tree.Load(loc, t if isinstance(t, ty.ClassType) else t.bare, PRVALUE, place)
    return moved(place) if t.rvalue and not isinstance(target, FunctionType) else place


def bit_field(e: Expr) -> Field | None:
    while isinstance(e, (tree.Load, tree.Assign, tree.CompoundAssign, tree.Step, tree.Comma)):
        if isinstance(e, tree.Step) and e.postfix:
            return None
        e = (
            e.object
            if isinstance(e, tree.Load)
            else e.right
            if isinstance(e, tree.Comma)
            else e.target
        )
    return e.field if isinstance(e, tree.Member) and e.field.bits is not None else None


def has_address(e: Expr) -> bool:
    if isinstance(e, (tree.Assign, tree.CompoundAssign, tree.Step)):
        return has_address(e.target)
    if isinstance(e, tree.Conditional):
        return has_address(e.then) and has_address(e.otherwise)
    if isinstance(e, tree.Comma):
        return has_address(e.right)
    return not isinstance(e, (tree.Swizzle, tree.Lane)) and bit_field(e) is None


def space_of(e: Expr) -> Space | None:
    """Where an object is, if that is written or plain to see. It chooses between overloads."""
    while not e.type.space:
        if e.category == PRVALUE or isinstance(e, tree.Materialize):
            return "private"
        if isinstance(e, tree.VarRef):
            named = e.variable
            if isinstance(named.type, Reference):
                return named.state.space if named.state else None
            if named.storage != "static":
                return "private"
            fixed = named.constant is not None or named.type.const
            return "constant" if fixed and named.start is None else "global"
        if isinstance(e, (tree.Deref, tree.Index)):
            return target_space(e.pointer)
        if isinstance(e, tree.Member) and isinstance(e.field.type, Reference):
            return None
        if not isinstance(e, (tree.Member, tree.BaseOf, tree.Reinterpret)):
            return "constant" if isinstance(e, tree.String) else None
        e = e.object
    return e.type.space


def target_space(e: Expr) -> Space | None:
    """Where a pointer, or an array that decays, points."""
    if isinstance(e.type, Array):
        return space_of(e)
    if not isinstance(e.type, Pointer):
        return None
    if e.type.target.space:
        return e.type.target.space
    if isinstance(e, tree.Load):
        e = e.object
    if isinstance(e, tree.Decay):
        return space_of(e.array)
    if isinstance(e, tree.AddressOf):
        return space_of(e.object)
    if isinstance(e, tree.Binary):
        return target_space(e.left) or target_space(e.right)
    if (
        isinstance(e, tree.VarRef)
        and e.variable.state
        and not isinstance(e.variable.type, Reference)
    ):
        return e.variable.state.space
    return None


def extend_lifetimes(e: Expr) -> None:
    """Mark the temporaries that a variable's initialiser binds references to."""
    if e.category == PRVALUE and type(e.type) in (ty.Scalar, ty.Vector):
        return
    # Only a destructor can tell that a temporary lives too long.
    if isinstance(e, tree.Reinterpret) and e.called and any(map(is_destroyed, walk.expressions(e))):
        return
    if isinstance(e, tree.Materialize):
        e.extended = True
        extend_lifetimes(e.value)
    elif isinstance(e, (tree.BaseOf, tree.DerivedOf, tree.Reinterpret)) or (
        isinstance(e, tree.Member) and not isinstance(e.field.type, Reference)
    ):
        extend_lifetimes(e.object)
    elif isinstance(e, tree.Index) and isinstance(e.pointer, tree.Decay):
        extend_lifetimes(e.pointer.array)
    elif isinstance(e, tree.Conditional):
        extend_lifetimes(e.then)
        extend_lifetimes(e.otherwise)
    elif isinstance(e, tree.Comma):
        extend_lifetimes(e.right)
    elif isinstance(e, tree.ArrayInit) and isinstance(ty.innermost(e.type), ty.ClassType):
        for item in e.items:
            extend_lifetimes(item)
    elif isinstance(e, tree.Aggregate):
        listed = library.list_element(e.type) is not None
        for _, part in e.parts:
            extend_lifetimes(part.array if listed and isinstance(part, tree.Decay) else part)


def has_effects(e: Expr) -> bool:
    """Whether it matters how often `e` is evaluated."""
    return any(
        isinstance(x, _EFFECTS)
        or is_destroyed(x)
        or (type(x) is tree.Load and x.object.type.volatile)
        for x in walk.expressions(e)
    )


def is_throw(e: Expr) -> bool:
    return type(e) is tree.BuiltinCall and e.name == THROW


def is_destroyed(e: Expr) -> bool:
    """Whether `e` is a temporary with a destructor."""
    cls = ty.class_of(ty.innermost(e.type)) if isinstance(e, tree.Materialize) else None
    return cls is not None and cls.destructor is not None


def clone(e: Expr) -> Expr:
    """A copy of an expression with no effects, since nodes are not shared."""
    values = [getattr(e, name) for name in fields(e)]
    return type(e)(*[_cloned(item) for item in values])  # type: ignore[arg-type]


def _cloned(item: object) -> object:
    if isinstance(item, (list, tuple)):
        return type(item)([_cloned(x) for x in item])
    return clone(item) if isinstance(item, Expr) else item
