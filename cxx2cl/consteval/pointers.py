"""Pointer values: 0 for null, a place, an Indirect, or the entity of a function or member."""

from __future__ import annotations

from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.memory import Place, Storage, Value
from cxx2cl.source.location import Location
from cxx2cl.support.record import record
from cxx2cl.typed.entities import Base, Field, base_paths, field_path
from cxx2cl.typed.layout import size_of
from cxx2cl.typed.types import Array, ClassType, MemberPointer, Pointer, Type


@record
class Indirect:
    """A pointer that cannot be followed: it was cast to another type, or is past a lone object."""

    place: Place
    type: Type  # of the object at `place`
    past: bool


def similar(a: Type, b: Type) -> bool:
    """Whether two types differ only in qualifiers and spaces."""
    if isinstance(a, Pointer) and isinstance(b, Pointer):
        return similar(a.target, b.target)
    if isinstance(a, Array) and isinstance(b, Array):
        return a.length == b.length and similar(a.element, b.element)
    return a.bare is b.bare


def follow(pointer: Value, loc: Location) -> Place:
    if pointer.__class__ is tuple:
        node, slot = pointer
        if slot < len(node.items):
            return node, slot
        raise Failure(loc, f"index {slot} is outside an array of {slot} elements")
    if not isinstance(pointer, Indirect):
        raise Failure(loc, "this goes through a null pointer")
    if pointer.past:
        raise Failure(loc, "this goes through a pointer past the end of an object")
    raise Failure(loc, "a constant expression cannot use an object as another type")


def cast(pointer: Value, source: Type, target: Type) -> Value:
    """A pointer to `source`, as one to the dissimilar type `target`."""
    if isinstance(pointer, Indirect):
        return pointer.place if not pointer.past and similar(pointer.type, target) else pointer
    return Indirect(pointer, source, past=False) if isinstance(pointer, tuple) else pointer


def field_in(field: Field, t: Type, loc: Location) -> Field:
    """A pointer to a field is just that field, so the class of `t` must have it exactly once."""
    assert isinstance(t, MemberPointer) and isinstance(t.owner, ClassType)
    if len(base_paths(t.owner.decl, field_path(field)[0].parent)) != 1:
        raise Failure(loc, f"as a member of '{t.owner.decl.name}', '{field.name}' is not constant")
    return field


def _in_array(node: Storage) -> bool:
    return node.shape is not None and isinstance(node.shape.type, Array)


def advance(pointer: Value, count: int, target: Type, loc: Location) -> Value:
    if count == 0:
        return pointer
    if isinstance(pointer, tuple) and _in_array(pointer[0]):
        node, slot = pointer
        if 0 <= slot + count <= len(node.items):
            return node, slot + count
        raise Failure(
            loc, f"index {slot + count} is outside an array of {len(node.items)} elements"
        )
    if isinstance(pointer, tuple):
        if count == 1:
            return Indirect(pointer, target, past=True)
    elif not isinstance(pointer, Indirect):
        raise Failure(loc, "this does arithmetic on a null pointer")
    elif not similar(pointer.type, target):
        raise Failure(loc, "this does arithmetic on a pointer that was cast to another type")
    elif count == -1:
        return pointer.place
    raise Failure(loc, "this moves a pointer outside its object")


def derived(place: Place, base: Base, loc: Location) -> Place:
    """The object that has the one at `place` as its direct base `base`."""
    node, slot = place
    if node.parent is None or node.shape is None or node.shape.slots.get(base) != slot:
        raise Failure(loc, "this casts to a derived class that the object is not known to have")
    return node.parent, node.slot


def _locate(pointer: Value) -> tuple[Place, int, bool]:
    """The complete object, the offset in bytes, and whether the pointer is past some object."""
    offset, past = 0, False
    if isinstance(pointer, Indirect):
        offset, past = size_of(pointer.type) if pointer.past else 0, pointer.past
        pointer = pointer.place
    node, slot = pointer
    past = past or slot == len(node.items)
    while node.shape is not None:
        t = node.shape.type
        if isinstance(t, Array):
            offset += slot * size_of(t.element)
        else:
            offset += node.shape.members[slot].offset
        node, slot = node.parent, node.slot
    return (node, slot), offset, past


def equal(a: Value, b: Value, loc: Location) -> bool:
    if isinstance(a, Field) and isinstance(b, Field):
        return a is b or (a.parent is b.parent and a.parent.key == "union")
    if not isinstance(a, (tuple, Indirect)) or not isinstance(b, (tuple, Indirect)) or a == b:
        return bool(a == b)
    if isinstance(a, tuple) and isinstance(b, tuple) and a[0] is b[0] and _in_array(a[0]):
        return False
    (first, offset, past), (second, other_offset, other_past) = _locate(a), _locate(b)
    if first == second:
        return offset == other_offset
    if past or other_past or first[0].origin.unknown or second[0].origin.unknown:
        raise Failure(loc, "whether these two addresses are equal is known only at run time")
    return False


def bytes_apart(a: Value, b: Value, loc: Location) -> int:
    if a == b:
        return 0
    if isinstance(a, (tuple, Indirect)) and isinstance(b, (tuple, Indirect)):
        (first, offset, _), (second, other_offset, _) = _locate(a), _locate(b)
        if first == second:
            return offset - other_offset
    raise Failure(loc, "this compares or subtracts pointers into different objects")


def difference(a: Value, b: Value, size: int, loc: Location) -> int:
    """`a - b` for pointers to objects of `size` bytes."""
    if isinstance(a, tuple) and isinstance(b, tuple) and a[0] is b[0] and _in_array(a[0]):
        elements: int = a[1] - b[1]
        return elements
    count, rest = divmod(bytes_apart(a, b, loc), size)
    if rest:
        raise Failure(loc, "this subtracts pointers into different arrays")
    return count
