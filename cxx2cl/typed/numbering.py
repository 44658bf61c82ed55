"""The numbers that stand for functions and classes on a device."""

from __future__ import annotations

import zlib
from collections.abc import Iterator

from cxx2cl.source.location import Location
from cxx2cl.typed import describe
from cxx2cl.typed import types as ty
from cxx2cl.typed.entities import Class, Entity, Function, TemplateArgument, Value


class Numbering:
    """A number is a hash of a name. So programs that share a buffer agree on it, and one that does
    not know it fails. It is odd and small, which an address that the host stored is not."""

    def __init__(self) -> None:
        self._taken: set[int] = set()
        self._names: dict[Entity, str] = {}

    def new(self, entity: Entity, copy: int = 0) -> int:
        number = _hash(self._name(entity) + f" {copy}" * bool(copy)) & 0x3FFFFFFF | 1
        while number in self._taken:
            number += 2
        self._taken.add(number)
        return number

    def _name(self, entity: Entity) -> str:
        """With what a message leaves out: which lambda, whose local class, and deep arguments."""
        if entity not in self._names:
            name = self._names[entity] = _shown(entity)
            if isinstance(entity, Class) and entity.closure:
                name += _place(entity.loc)
            for part in _parts(entity):
                whole = self._name(part)
                if whole != _shown(part) or isinstance(part, Function) or _arguments(part):
                    name += f" {_hash(whole)}"
            self._names[entity] = name
        return self._names[entity]


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogateescape"))


def _shown(entity: Entity) -> str:
    if isinstance(entity, Function):
        return describe.signature(entity)
    return describe.qualified_name(entity)


def _place(loc: Location) -> str:
    """The line's text stands for its file, whose name depends on how it was found."""
    line = "".join(loc.file.text.split("\n", loc.line)[loc.line - 1 : loc.line])
    return f" {loc.line}:{loc.column} {line}" + (
        _place(loc.expansion.site) if loc.expansion else ""
    )


def _arguments(entity: Entity) -> tuple[TemplateArgument, ...]:
    return (entity.args or ()) if isinstance(entity, Class | Function) else ()


def _parts(entity: Entity) -> Iterator[Entity]:
    if isinstance(entity.parent, Class | Function):
        yield entity.parent
    yield from _named_in(_arguments(entity))
    if isinstance(entity, Function):
        yield from _named_in(entity.type.params)


def _named_in(argument: TemplateArgument | int | None) -> Iterator[Entity]:
    match argument:
        case Entity():
            yield argument
        case ty.ClassType() | ty.EnumType():
            yield argument.decl
        case tuple():
            for item in argument:
                yield from _named_in(item)
        case Value():
            yield from _named_in(argument.value)
        case ty.Pointer() | ty.Reference():
            yield from _named_in(argument.target)
        case ty.Array():
            yield from _named_in(argument.element)
        case ty.MemberPointer():
            yield from _named_in((argument.owner, argument.target))
        case ty.FunctionType():
            yield from _named_in((argument.result, *argument.params))
