"""Virtual calls and `dynamic_cast`. As on a device, they read the number in the object."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from cxx2cl.consteval import calls, memory, pointers
from cxx2cl.consteval.failure import Failure
from cxx2cl.consteval.machine import Machine
from cxx2cl.consteval.memory import Place, Storage, Value
from cxx2cl.source.location import Location
from cxx2cl.typed import polymorphism, tree
from cxx2cl.typed.entities import Base, Class, Field
from cxx2cl.typed.polymorphism import Path, Way
from cxx2cl.typed.types import ClassType, Pointer

if TYPE_CHECKING:
    from cxx2cl.consteval.compiler import Compiler


def call(c: Compiler, expr: tree.Call) -> Callable[..., Value]:
    if expr.function.kind == "dynamic_cast":
        return _cast(c, expr)
    method, owner, machine, loc = expr.function, expr.function.parent, c.machine, expr.loc
    assert isinstance(owner, Class)
    steps = calls.arguments(c, expr)

    def run(frame: Storage, place: Place | None = None) -> Value:
        callee = Storage([place] + [None] * (1 + len(method.type.params)))
        for init, slot in steps:
            init(frame, callee, slot)
        this = callee.items[calls.THIS]
        overrider, way = polymorphism.final_overrider(*_whole(machine, this, owner, loc), method)
        if overrider.pure:
            raise Failure(loc, f"this calls the pure virtual method '{overrider.name}'")
        callee.items[calls.THIS] = _moved(machine, this, way, loc)
        result = calls.invoke(machine, overrider, callee, loc)
        returned, path = (
            polymorphism.returned_class(overrider),
            polymorphism.covariance(overrider, method),
        )
        if returned and path and result:
            return _part(machine, pointers.follow(result, loc), returned, path, loc)
        return result

    return run


def _cast(c: Compiler, expr: tree.Call) -> Callable[..., Value]:
    cast, machine, loc = expr.function, c.machine, expr.loc
    source, target = polymorphism.cast_source(cast), polymorphism.returned_class(cast)
    gives_null = isinstance(cast.type.result, Pointer)
    operand = (c.value if gives_null else c.place)(expr.args[0])

    def run(frame: Storage) -> Value:
        pointer = operand(frame)
        if not pointer:
            return 0
        place = pointers.follow(pointer, loc)
        way = polymorphism.cast_way(*_whole(machine, place, source, loc), target)
        if way is None:
            if gives_null:
                return 0
            raise Failure(loc, "uncaught exception: std::bad_cast")
        place = _moved(machine, place, way, loc)
        return place if target else pointers.Indirect(place, way.top.type, past=False)

    return run


def _whole(machine: Machine, place: Place, cls: Class, loc: Location) -> tuple[Class, Path]:
    """The dynamic type of the `cls` at `place`, and the path from that up to it."""
    primaries, vptr = polymorphism.own_vptr(cls)
    number = machine.read(*_part(machine, place, cls, [*primaries, vptr], loc), loc)
    path: Path = []
    while cls.numbers[polymorphism.offset_of(path)] != number:
        node, slot = place
        shape = node.shape
        if not (shape and node.parent and isinstance(shape.type, ClassType)) or not isinstance(
            step := shape.members[slot], Base
        ):
            raise Failure(loc, "this object has not been constructed")
        cls, path, place = shape.type.decl, [step, *path], (node.parent, node.slot)
    return cls, path


def _moved(machine: Machine, place: Place, way: Way, loc: Location) -> Place:
    for base in reversed(way.down):
        place = pointers.derived(place, base, loc)
    return _part(machine, place, way.top, way.up, loc)


def _part(
    machine: Machine, place: Place, cls: Class, path: Iterable[Base | Field], loc: Location
) -> Place:
    for step in path:
        shape = memory.shape_of(cls.type)
        place = machine.enter(*place, shape, loc), shape.slots[step]
        cls = step.decl if isinstance(step, Base) else cls
    return place
