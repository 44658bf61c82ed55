"""What follows from the dynamic type of an object: [class.virtual], [expr.dynamic.cast].

A subobject is named by the class of the whole object, and the path from there up to it.
"""

from __future__ import annotations

from typing import NamedTuple

from cxx2cl.source.location import Location
from cxx2cl.typed import tree
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Base, Class, Field, Function, base_paths

Path = list[Base]
Part = tuple[Base | Field, tree.Expr]


class Way(NamedTuple):
    """From one subobject to another: back along `down` to a `top`, and from there along `up`."""

    top: Class
    down: tuple[Base, ...]
    up: tuple[Base, ...] = ()


def offset_of(path: Path) -> int:
    return sum(step.offset for step in path)


def polymorphic_bases(cls: Class) -> list[Class]:
    """Direct and indirect ones, each once."""
    found = [cls]
    for known in found:
        found += [b.decl for b in known.bases if b.decl.polymorphic and b.decl not in found]
    return found[1:]


def vptr_paths(cls: Class) -> list[Path]:
    """The subobjects that declare a vptr, by offset."""
    if cls.vptr:
        return [[]]
    return [[b, *path] for b in cls.bases if b.decl.polymorphic for path in vptr_paths(b.decl)]


def own_vptr(cls: Class) -> tuple[Path, Field]:
    """The vptr that calls through a `cls` read."""
    path = []
    while cls.vptr is None:
        assert cls.primary is not None
        path.append(cls.primary)
        cls = cls.primary.decl
    return path, cls.vptr


def numbering(cls: Class, loc: Location) -> tree.Aggregate:
    """An initialiser that only makes `cls` the dynamic type of an object."""

    def of(part: Class, offset: int) -> tree.Aggregate:
        parts: list[Part] = [
            (b, of(b.decl, offset + b.offset)) for b in part.bases if b.decl.polymorphic
        ]
        if part.vptr:
            parts = [(part.vptr, tree.Literal(loc, ty.CLASS_ID, tree.PRVALUE, cls.numbers[offset]))]
        return tree.Aggregate(loc, part.type, tree.PRVALUE, parts)

    return of(cls, 0)


def final_overrider(cls: Class, path: Path, method: Function) -> tuple[Function, Way]:
    """`path` leads to the class of `method`, and the way from there to that of the overrider."""
    for depth, holder in enumerate(_classes_on(cls, path)):
        if method in holder.overriders:
            return holder.overriders[method], Way(holder, tuple(path[depth:]))
    return method, Way(path[-1].decl if path else cls, ())


def covariance(overrider: Function, method: Function) -> Path:
    """The way from what `overrider` returns up to what `method` does."""
    have, wanted = returned_class(overrider), returned_class(method)
    return base_paths(have, wanted)[0] if have and wanted else []


def returned_class(function: Function) -> Class | None:
    """The class that the result points or refers to."""
    t = function.type.result
    return ty.class_of(t.target) if isinstance(t, (ty.Pointer, ty.Reference)) else None


def cast_way(cls: Class, path: Path, target: Class | None) -> Way | None:
    """Where `dynamic_cast` leads, if it succeeds. No `target` is `void`."""
    holders = _classes_on(cls, path)
    if target is None:
        return Way(cls, tuple(path))
    if target in holders and _is_public(down := path[holders.index(target) :]):
        return Way(target, tuple(down))
    ups = base_paths(cls, target)
    if len(ups) != 1 or not _is_public(path + ups[0]):
        return None
    shared = sum(mine is theirs for mine, theirs in zip(path, ups[0], strict=False))
    return Way(holders[shared], tuple(path[shared:]), tuple(ups[0][shared:]))


def cast_source(cast: Function) -> Class:
    """The class that a function of the kind `dynamic_cast` starts from."""
    (t,) = cast.type.params
    assert isinstance(t, (ty.Pointer, ty.Reference)) and isinstance(t.target, ty.ClassType)
    return t.target.decl


def _classes_on(cls: Class, path: Path) -> list[Class]:
    return [cls, *(step.decl for step in path)]


def _is_public(path: Path) -> bool:
    return all(step.access == "public" for step in path)
