"""Objects during evaluation.

Every object is a slot of a Storage, and a place is the pair of them. A slot holds:
- an int or a float for a scalar, or a Residual if only the driver knows it; a tuple for a vector;
- a pointer (see `pointers`), or for a reference the place that it binds;
- a Storage for a class or array, or ZERO if that is all zero and has not been looked into;
- None while it is uninitialised, or belongs to an outside variable that has not been read yet.
"""

from __future__ import annotations

from typing import Any, Final, TypeAlias

from cxx2cl.consteval.failure import Failure
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.typed import tree
from cxx2cl.typed.entities import Base, Field, Variable
from cxx2cl.typed.types import Array, ClassType, Type, Vector, class_of, innermost, is_floating

Value: TypeAlias = Any
Place: TypeAlias = "tuple[Storage, int]"

ZERO: Final = object()


@record
class Origin:
    """Where a complete object comes from."""

    frozen: bool  # it may not be written
    variable: Variable | None = None  # declared outside the evaluation, or being initialised
    string: tree.String | None = None
    temporary: tree.Materialize | None = None  # made by the initialiser itself, not in a call
    pending: bool = False  # the variable's value has not been fetched
    unknown: bool = False  # the variable is a reference, and this is whatever it binds


LOCAL: Final = Origin(frozen=False)
_ENDED: Final = Origin(frozen=True)


@record
class Shape:
    """The slots of an array, or of a class: its bases, then its fields."""

    type: Array | ClassType
    members: list[Base | Field]
    types: list[Type]
    slots: dict[Base | Field, int]
    bit_fields: dict[int, Field]
    union: bool


class Storage:
    """The slots of a class or array. With no shape, it holds complete objects, as a frame does."""

    __slots__ = ("active", "items", "origin", "parent", "shape", "slot")

    def __init__(
        self,
        items: list[Value],
        origin: Origin = LOCAL,
        shape: Shape | None = None,
        parent: Storage | None = None,
        slot: int = 0,
    ) -> None:
        self.items = items
        self.origin = origin
        self.shape = shape
        self.parent = parent
        self.slot = slot
        self.active: int | None = None  # of a union


def is_compound(t: Type) -> bool:
    return isinstance(t, (ClassType, Array))


def shape_of(t: Type) -> Shape:
    t = t.bare
    shape: Shape | None = t.derived.get(Shape)
    if shape is None:
        shape, cls = _make_shape(t), class_of(innermost(t))
        if cls is None or cls.complete:
            t.derived[Shape] = shape
    return shape


def _make_shape(t: Type) -> Shape:
    if isinstance(t, Array):
        return Shape(t, [], [], {}, {}, union=False)
    assert isinstance(t, ClassType)
    fields = [f for f in t.decl.fields if f.name or f.bits is None]
    members: list[Base | Field] = [*t.decl.bases, *filter(None, [t.decl.vptr]), *fields]
    types = [m.decl.type if isinstance(m, Base) else m.type for m in members]
    slots = {member: slot for slot, member in enumerate(members)}
    bit_fields = {slots[f]: f for f in fields if f.bits is not None}
    return Shape(t, members, types, slots, bit_fields, t.decl.key == "union")


def slot_count(shape: Shape) -> int:
    return shape.type.length or 0 if isinstance(shape.type, Array) else len(shape.members)


def zero_of(t: Type) -> Value:
    if isinstance(t, Vector):
        return (zero_of(t.element),) * t.lanes
    return ZERO if is_compound(t) else 0.0 if is_floating(t) else 0


def unfolded(value: Value, shape: Shape) -> list[Value]:
    """The slots of a class or array that is ZERO or None."""
    if value is None:
        return [None] * slot_count(shape)
    if isinstance(shape.type, Array):
        return [zero_of(shape.type.element)] * slot_count(shape)
    return [None if shape.union and i else zero_of(t) for i, t in enumerate(shape.types)]


def enter(node: Storage, slot: int, shape: Shape) -> Storage:
    """The Storage of the class or array in a slot, made if this is the first look inside."""
    value = node.items[slot]
    if isinstance(value, Storage):
        return value
    made = node.items[slot] = Storage(unfolded(value, shape), node.origin, shape, node, slot)
    if shape.union and value is ZERO and made.items:
        made.active = 0
    return made


def activate(union: Storage, member: int | None) -> Storage:
    """Make `member` the active one. Places inside the old member become unusable."""
    if union.active is not None and union.active != member:
        assert union.parent is not None and union.shape is not None
        union.parent.items[union.slot] = None
        _end(union)
        union = enter(union.parent, union.slot, union.shape)
    union.active = member
    return union


def _end(node: Storage) -> None:
    for item in node.items:
        if isinstance(item, Storage):
            _end(item)
    node.items = [None] * len(node.items)
    node.origin = _ENDED


def copy_into(node: Storage, slot: int, value: Value) -> int:
    """Copy a value over an object, keeping places inside it valid. Gives the work done."""
    old = node.items[slot]
    if isinstance(value, Storage):
        assert value.shape is not None
        shape, items, active = value.shape, value.items, value.active
    elif isinstance(old, Storage):
        assert old.shape is not None
        shape, items = old.shape, unfolded(value, old.shape)
        active = 0 if value is ZERO and items else None
    else:
        node.items[slot] = value
        return 1
    target = enter(node, slot, shape)
    if shape.union:
        target = activate(target, active)
    if isinstance(shape.type, Array) and not is_compound(shape.type.element):
        target.items[:] = items
        return 20 + len(items)
    work = 20
    for index, item in enumerate(items):
        work += copy_into(target, index, item)
    return work


def check_writable(node: Storage, loc: Location) -> None:
    origin = node.origin
    if origin is _ENDED:
        raise Failure(loc, "this writes to a union's member that is no longer the active one")
    if origin.frozen:
        what = f"'{origin.variable.name}'" if origin.variable else "a string literal"
        raise Failure(loc, f"a constant expression cannot change {what}")


class Lanes:
    """Stands for the `items` of a Storage, so that a swizzle is a place like any other."""

    __slots__ = ("_lanes", "_loc", "_node", "_slot")

    def __init__(self, node: Storage, slot: int, lanes: list[int], loc: Location) -> None:
        self._node, self._slot, self._lanes, self._loc = node, slot, lanes, loc

    def __getitem__(self, _: int) -> Value:
        vector = self._node.items[self._slot]
        return None if vector is None else pick(vector, self._lanes, self._loc)

    def __setitem__(self, _: int, value: Value) -> None:
        if self[0] is None:
            raise Failure(self._loc, "this sets part of a vector that is not initialised")
        vector = list(self._node.items[self._slot])
        for lane, item in zip(self._lanes, value if len(self._lanes) > 1 else [value], strict=True):
            vector[lane] = item
        self._node.items[self._slot] = tuple(vector)


def pick(vector: tuple[Value, ...], lanes: list[int], loc: Location) -> Value:
    for lane in lanes:
        if not 0 <= lane < len(vector):
            raise Failure(loc, f"a vector of {len(vector)} lanes has no lane {lane}")
    return vector[lanes[0]] if len(lanes) == 1 else tuple([vector[lane] for lane in lanes])
